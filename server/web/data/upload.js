// Stores a dropped or chosen file as a variable.
import { pathOf, send } from "../client/api.js";
import { copyButton } from "../copy/copy-dialog.js";
import { openDialog, toast } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { formatBytes, formatType } from "../format.js";
import { report } from "../ui/problem-view.js";
import { goTo, linkTo } from "../frame/routes.js";
import { listStored } from "../client/stored.js";
import { createOptions } from "./upload-options.js";
import { button, field, nameInput } from "../ui/widgets.js";

/** By extension, since Windows calls a CSV file an Excel one and no system knows npy. */
const MEDIA_TYPES = new Map([
  ["csv", "text/csv"],
  ["tsv", "text/csv"],
  ["npy", "application/x-npy"],
  ["png", "image/png"],
  ["jpg", "image/jpeg"],
  ["jpeg", "image/jpeg"],
  ["json", "application/json"],
]);

/** @param {string} fileName */
const suggestedName = (fileName) =>
  fileName
    .replace(/\.\w+$/, "")
    .replace(/[^\w.-]+/g, "_")
    .replace(/^[.-]+/, "")
    .slice(0, 128) || "data";

/** @param {File} file */
function firstLines(file) {
  const element = h("pre", { class: "code preview", tabindex: 0, "aria-label": "First lines" });
  const show = (/** @type {string} */ text) => fill(element, text.split(/\r\n?|\n/, 4).join("\n"));
  file
    .slice(0, 2000)
    .text()
    .then(show, () => show("The file cannot be read."));
  return element;
}

/** @param {File} file */
async function storeFile(file) {
  const extension = file.name.split(".").pop()?.toLowerCase() ?? "";
  const mediaType = MEDIA_TYPES.get(extension);
  if (!mediaType) return toast(`${file.name} is not a CSV, npy, PNG, JPEG or JSON file`);

  const uploading = new AbortController();
  const name = nameInput(suggestedName(file.name));
  const options = createOptions(mediaType === "text/csv");
  const notice = h("div");
  const progress = h("progress", { hidden: true, "aria-label": "Upload" });
  const submit = button("Store", null, { type: "submit", class: "button primary" });
  let mayReplace = false;

  /** @param {string} warning says what storing would replace, or is empty */
  function warn(warning) {
    mayReplace = Boolean(warning);
    fill(notice, warning && h("p", { class: "warning", role: "alert" }, warning));
    fill(submit, warning ? "Replace" : "Store");
    submit.className = warning ? "button danger" : "button primary";
  }

  /** @returns {import("../client/api.js").Call} */
  const call = () => ({
    method: "PUT",
    path: pathOf("variables", name.value),
    query: options.query(),
    headers: { "Content-Type": mediaType, ...(!mayReplace && { "If-None-Match": "*" }) },
    body: file,
  });

  /** Asking first saves sending a large file twice. If-None-Match covers the time between. */
  async function isNameFree() {
    const all = await listStored("variables", uploading.signal);
    const old = all.find((variable) => variable.name === name.value);
    if (old) warn(`${old.name} exists, as ${formatType(old)}. Replace it, or change the name.`);
    return !old;
  }

  async function upload() {
    submit.disabled = name.readOnly = true;
    try {
      if (!mayReplace && !(await isNameFree())) return;
      fill(notice);
      Object.assign(progress, { hidden: false, value: 0 });
      const response = await send(call(), uploading.signal, (part) => (progress.value = part));
      const stored = await response.json();
      dialog.close();
      toast(`Stored ${stored.name} as ${formatType(stored)}`);
      goTo(linkTo("variables", stored.name));
    } catch (error) {
      report(error, (view, problem) => {
        const advice = "The server also hangs up on a file that is far over its --max-body.";
        const isCut = problem.code === "unreachable";
        fill(notice, view, isCut ? h("p", { class: "hint" }, advice) : options.suggest(problem));
      });
    } finally {
      submit.disabled = name.readOnly = false;
      progress.hidden = true;
    }
  }

  name.addEventListener("input", () => warn(""));
  name.autofocus = true;
  const content = [
    h("p", { class: "file" }, h("strong", {}, file.name), formatBytes(file.size)),
    mediaType === "text/csv" && firstLines(file),
    field("Variable name", name),
    notice,
    options.element,
    progress,
  ];
  const dialog = openDialog("Store a file", content, [copyButton(call), submit], upload);
  await dialog.closed;
  uploading.abort();
}

/** @param {Iterable<File>} files */
async function storeFiles(files) {
  for (const file of [...files]) await storeFile(file);
}

export function pickFiles() {
  const accept = [...MEDIA_TYPES.keys()].map((extension) => `.${extension}`).join();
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
