// Takes files that are dropped on the page or chosen, and finds what each can be stored as.
import { toast } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { storeFile } from "./upload.js";

/** @typedef {"tables" | "variables"} DataKind */
/** @typedef {{mediaType: string, kinds: DataKind[]}} FileType the first kind is the usual one */

/** @type {(mediaType: string, ...kinds: DataKind[]) => FileType} */
const typeOf = (mediaType, ...kinds) => ({ mediaType, kinds });

const CSV = typeOf("text/csv", "tables", "variables");
const LINES = typeOf("application/x-ndjson", "tables");
const ARROW = typeOf("application/vnd.apache.arrow.stream", "tables"); // also read if it is a file
const JPEG = typeOf("image/jpeg", "variables");
const JSON_TENSOR = typeOf("application/json", "variables", "tables");

/** By extension, since Windows calls a CSV file an Excel one and no system knows npy. */
const TYPES = new Map(
  Object.entries({
    csv: CSV,
    tsv: CSV,
    txt: CSV,
    json: JSON_TENSOR,
    jsonl: LINES,
    ndjson: LINES,
    arrow: ARROW,
    arrows: ARROW,
    feather: ARROW,
    ipc: ARROW,
    npy: typeOf("application/x-npy", "variables"),
    png: typeOf("image/png", "variables"),
    jpg: JPEG,
    jpeg: JPEG,
  }),
);

/** How JSON starts. An object is a table or a record, unless it opens as a tensor's form does. */
const HOLDS_OBJECT = /^\s*(\[\s*)?\{/;
const TENSOR_FORM =
  /^\s*\{\s*"(dtype|shape|data|b64|dense_shape|indices|values|op|variable)"\s*:(?!\s*(\[\s*)?\{)/;

/** @param {File} file */
async function fileTypeOf(file) {
  const type = TYPES.get(file.name.split(".").pop()?.toLowerCase() ?? "");
  if (type !== JSON_TENSOR) return type;
  const start = await file
    .slice(0, 1000)
    .text()
    .catch(() => "");
  const isTable = HOLDS_OBJECT.test(start) && !TENSOR_FORM.test(start);
  return isTable ? { ...type, kinds: type.kinds.toReversed() } : type;
}

/** @param {Iterable<File>} files */
async function storeFiles(files) {
  for (const file of [...files]) {
    const type = await fileTypeOf(file);
    if (type) await storeFile(file, type);
    else toast(`${file.name} is not a CSV, JSON, Arrow, npy, PNG or JPEG file`);
  }
}

export function pickFiles() {
  const accept = [...TYPES.keys()].map((extension) => `.${extension}`).join();
  const input = h("input", { type: "file", accept, multiple: true });
  input.addEventListener("change", () => storeFiles(input.files ?? []));
  input.click();
}

/** @param {HTMLElement} target has the class `dropping` while a file is over it */
export function acceptDrops(target) {
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
    target.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      target.classList.toggle("dropping", type === "dragover");
      if (type === "drop") storeFiles(event.dataTransfer.files);
    });
}
