// The first rows of a file as the server reads them, under a choice of type for each column.
import { jsonOf, send } from "../client/api.js";
import { columnFormatter } from "../format.js";
import { decodeTable, parseAnswer } from "../tensor.js";
import { fill, h } from "../ui/dom.js";
import { tableSize } from "./entries.js";

/** @import { Column } from "../tensor.js" */

const ROWS_SHOWN = 5;
const COLUMNS_SHOWN = 200;

const TYPES = {
  string: "Text",
  int64: "Whole number",
  float64: "Number",
  datetime64: "Date or time",
  bool: "True or false",
};

/** One item of the option `dtypes`. A name may hold commas and colons. */
const STATED = /(.*?):(string|bool|[a-z]+\d+(?:\[\w+\])?)(?:,|$)/gs;

/**
 * @param {string} dtypes a value of that option
 * @returns {Map<string, string>}
 */
const statedIn = (dtypes) =>
  new Map([...dtypes.matchAll(STATED)].map(([, name, to]) => [name, to]));

/**
 * The dtype that reads a column's numbers as times since 1970. Its unit is the one that puts them
 * between 1973 and 5138. Numbers of under nine digits, such as 20240331, are left to the server.
 * @param {Column} column
 */
function timeTypeOf({ data }) {
  const largest = Math.max(0, ...Array.from(data, (value) => Math.abs(Number(value)) || 0));
  const unit = ["s", "ms", "us", "ns"].findLast((_, i) => largest >= 1e8 * 1000 ** i);
  return unit && `datetime64[${unit}]`;
}

/** @param {ReturnType<typeof import("./upload-options.js").createOptions>} options */
export function createPreview(options) {
  const head = h("tr");
  const body = h("tbody");
  const summary = h("p", { class: "hint", role: "status" });
  const grid = h("table", {}, h("thead", {}, head), body);
  const frame = h("div", { role: "region", "aria-label": "Preview", tabindex: 0 }, grid);
  const element = h("div", { class: "table-preview" }, frame, summary);
  /** @type {Map<string, HTMLSelectElement>} They stay while the names do, and so keep the focus. */
  let selects = new Map();
  /** @type {Map<string, string | undefined>} by column, from when it was last not times */
  const timeTypes = new Map();

  /** @param {string} name */
  function createSelect(name) {
    const choices = Object.entries(TYPES).map(([value, label]) => new Option(label, value));
    const select = h("select", { "aria-label": `Type of ${name}` }, choices);
    select.addEventListener("change", () => {
      const dtype = (select.value === "datetime64" && timeTypes.get(name)) || select.value;
      const stated = statedIn(options.get("dtypes")).set(name, dtype);
      options.set("dtypes", [...stated].map((item) => item.join(":")).join());
    });
    return select;
  }

  /** @param {Column[]} columns */
  function showHead(columns) {
    const names = columns.map(({ name }) => name);
    if (JSON.stringify(names) !== JSON.stringify([...selects.keys()])) {
      selects = new Map(names.map((name) => [name, createSelect(name)]));
      fill(
        head,
        [...selects].map(([name, select]) => h("th", {}, h("div", {}, name), select)),
      );
    }
    for (const column of columns) {
      const { name, dtype } = column;
      const found = dtype.startsWith("datetime64") ? "datetime64" : dtype;
      if (found !== "datetime64") timeTypes.set(name, timeTypeOf(column));
      const select = selects.get(name) ?? createSelect(name);
      if (![...select.options].some(({ value }) => value === found)) select.add(new Option(found));
      select.value = found;
    }
  }

  /** @param {Column[]} columns */
  function showRows(columns) {
    const texts = columns.map(columnFormatter);
    const length = Math.min(ROWS_SHOWN, columns[0].data.length);
    const cellsOf = (/** @type {number} */ row) => texts.map((text) => h("td", {}, text(row)));
    fill(
      body,
      Array.from({ length }, (_, row) => h("tr", {}, cellsOf(row))),
    );
  }

  return {
    element,
    /**
     * After a refusal only the types stay, so that a choice can be taken back.
     * @param {File} file
     * @param {AbortSignal} signal
     */
    async show(file, signal) {
      element.ariaBusy = "true";
      fill(summary, "Reading the file…");
      try {
        const call = { method: "POST", path: "preview", body: file, ...options.request() };
        const preview = await jsonOf(await send(call, signal), parseAnswer);
        signal.throwIfAborted();
        const all = decodeTable(preview.head);
        const columns = all.slice(0, COLUMNS_SHOWN);
        showHead(columns);
        showRows(columns);
        const cut = all.length > COLUMNS_SHOWN ? ` The first ${COLUMNS_SHOWN} are shown.` : "";
        fill(summary, `${tableSize({ rows: preview.rows, columns: all })}.${cut}`);
      } catch (error) {
        if (!signal.aborted) for (const part of [body, summary]) fill(part);
        throw error;
      } finally {
        if (!signal.aborted) element.ariaBusy = "false";
      }
    },
  };
}
