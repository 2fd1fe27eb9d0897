// The dialog that stores a file as a table or a variable.
import { pathOf, Problem } from "../client/api.js";
import { copyButton } from "../copy/copy-dialog.js";
import { formatBytes, plural } from "../format.js";
import { isPlainName } from "../programs/python-text.js";
import { openDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { report } from "../ui/problem-view.js";
import { button, dangerButton, field, nameInput, segmented } from "../ui/widgets.js";
import { decoded, isUtf8, markedCharset } from "./charset.js";
import { findRows } from "./json-rows.js";
import { usersWarning } from "./page-parts.js";
import { createPreview } from "./table-preview.js";
import { describe, findData, transferFile } from "./transfer.js";
import { createOptions } from "./upload-options.js";

/** @import { DataKind, FileType } from "./files.js" */

const LABELS = { tables: "Table", variables: "Tensor" };

/** An option that is being typed is previewed after this much quiet. */
const SETTLING_MS = 200;

/** Searching JSON for its rows takes many times its size in memory. */
const MAX_SEARCHED_BYTES = 20e6;

/**
 * One that a program can spell.
 * @param {string} fileName
 */
function suggestedName(fileName) {
  const unaccented = fileName
    .replace(/\.\w+$/, "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "");
  const name = (unaccented.match(/[A-Za-z0-9]+/g) ?? ["data"]).join("_").slice(0, 100);
  return isPlainName(name) ? name : `data_${name}`;
}

/** @type {(file: File, charset: string) => Promise<string>} */
const firstLines = (file, charset) =>
  decoded(file.slice(0, 2000), charset).then(
    (text) => text.split(/\r\n?|\n/, 4).join("\n"),
    () => "The file cannot be read.",
  );

/**
 * A button for each table that a JSON file holds within it.
 * @param {File} file
 * @param {(records: File) => void} onChoose
 */
async function partButtons(file, onChoose) {
  const text = file.size > MAX_SEARCHED_BYTES ? "" : await file.text().catch(() => "");
  const buttons = findRows(text).map(({ path, count, json }) => {
    const label = `Read ${plural(count, "row")}${path ? ` from ${path}` : ", flattened"}`;
    const onclick = () => {
      for (const each of buttons) each.ariaPressed = String(each === element);
      onChoose(new File([json()], file.name));
    };
    const element = button(label, null, { onclick, "aria-pressed": "false" });
    return element;
  });
  return buttons;
}

/**
 * Resolves once the dialog is closed.
 * @param {File} file
 * @param {FileType} type
 */
export async function storeFile(file, { mediaType, kinds }) {
  const isCsv = mediaType === "text/csv";
  const charset = isCsv ? await markedCharset(file).catch(() => "") : "";
  const mayBeUtf8 = !isCsv || isUtf8(file);
  const start = h("pre", { class: "code first-lines", tabindex: 0, "aria-label": "First lines" });
  const closing = new AbortController();
  const name = nameInput(suggestedName(file.name));
  const [naming, reading, notice, settings] = [h("div"), h("div"), h("div"), h("div")];
  const progress = h("progress", { hidden: true, "aria-label": "Upload" });
  const submit = button("Store", null, { type: "submit", class: "button primary" });
  const switcher = segmented("Store as", Object.values(LABELS), (label) =>
    choose(label === LABELS.tables ? "tables" : "variables"),
  );
  const parts = h("div", { class: "actions offers" });
  const copy = copyButton(call);
  let [kind] = kinds;
  /** What is sent: the file, or the records that were chosen from within it. */
  let body = file;
  /** @type {ReturnType<typeof createOptions>} */
  let options;
  /** @type {ReturnType<typeof createPreview> | undefined} */
  let preview;
  let previewing = new AbortController();
  let isSending = false;

  /** @param {unknown} error */
  const showError = (error) =>
    report(error, async (view, problem) => {
      const advice = "The server also hangs up on a file that is far over its --max-body.";
      const isCut = problem.code === "unreachable";
      fill(notice, view, isCut && h("p", { class: "hint" }, advice));
      if (!isCut) view.after(options.suggest(problem, await mayBeUtf8, () => submit.focus()));
      const mayHoldRows = mediaType.endsWith("json") && kind === "tables" && problem.status === 422;
      if (mayHoldRows && !parts.firstChild) fill(parts, await partButtons(file, choosePart));
    });

  /** @param {File} records */
  function choosePart(records) {
    if (isSending) return;
    choose("tables", records);
    submit.focus();
  }

  function reread() {
    previewing.abort();
    const until = AbortSignal.any([closing.signal, (previewing = new AbortController()).signal]);
    fill(notice);
    if (isCsv) firstLines(file, options.get("charset")).then((text) => fill(start, text));
    setTimeout(() => until.aborted || preview?.show(body, until).catch(showError), SETTLING_MS);
  }

  /** @param {DataKind} chosen */
  function choose(chosen, content = file) {
    [kind, body] = [chosen, content];
    if (body === file) fill(parts);
    copy.hidden = body !== file; // the code would send the file as it is
    options = createOptions(mediaType, kind, reread);
    preview = kind === "tables" ? createPreview(options) : undefined;
    switcher.show(LABELS[kind], kinds.length > 1 ? undefined : []);
    fill(naming, field(kind === "tables" ? "Table name" : "Variable name", name));
    fill(reading, isCsv && start, preview?.element);
    fill(settings, options.element);
    options.set("charset", charset); // which reads the file
  }

  /** @returns {import("../client/api.js").Call} */
  function call(mayReplace = false) {
    const { query, headers } = options.request();
    const conditions = mayReplace ? undefined : { "If-None-Match": "*" };
    const path = pathOf(kind, name.value);
    return { method: "PUT", path, query, headers: { ...headers, ...conditions }, body };
  }

  /**
   * Asking first saves sending a large file twice. If-None-Match covers the time between. Only its
   * own button replaces, so that no second Enter can.
   */
  async function warnIfTaken() {
    const old = await findData(name.value, closing.signal);
    if (!old) return false;
    const isAlike = "columns" in old === (kind === "tables") && !("source" in old);
    const advice = isAlike ? "Replace it, or change the name." : "Change the name.";
    fill(
      notice,
      h(
        "p",
        { class: "warning", role: "alert" },
        `${old.name} exists, as ${describe(old)}. ${advice}`,
      ),
      isAlike && (await usersWarning(old.name)),
      isAlike && dangerButton("Replace", () => upload(old.version)),
    );
    return true;
  }

  /** @param {number} [version] that it replaces */
  async function upload(version) {
    if (isSending) return;
    submit.ariaDisabled = String((isSending = name.readOnly = true));
    try {
      if (version === undefined && (await warnIfTaken())) return;
      closing.signal.throwIfAborted();
      previewing.abort();
      fill(notice);
      Object.assign(progress, { hidden: false, value: 0 });
      await transferFile(call(version !== undefined), {
        name: name.value,
        version,
        leaving: closing.signal,
        onProgress: (fraction) => (progress.value = fraction),
        onStored: dialog.close,
      });
    } catch (error) {
      if (previewing.signal.aborted) reread();
      const isTaken = error instanceof Problem && error.status === 412;
      if (!(isTaken && (await warnIfTaken().catch(() => false)))) showError(error);
    } finally {
      submit.ariaDisabled = String((isSending = name.readOnly = false));
      progress.hidden = true;
    }
  }

  name.addEventListener("input", () => notice.querySelector(".warning") && fill(notice));
  name.autofocus = true;
  choose(kind);
  const about = h("p", { class: "file" }, h("strong", {}, file.name), formatBytes(file.size));
  const top = h("div", { class: "page-header" }, about, switcher.element);
  const content = [top, naming, reading, notice, parts, settings, progress];
  const dialog = openDialog("Store a file", content, [copy, submit], upload, "wide");
  await dialog.closed;
  closing.abort();
}
