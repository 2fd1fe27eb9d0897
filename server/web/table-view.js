// A table that holds only the cells in sight, and reads a block around them as it scrolls.
import { fill, h } from "./ui/dom.js";
import { formatValue } from "./format.js";
import { run, withRank } from "./source.js";

/** @import { Run, Source } from "./source.js" */

/** In pixels, as in viewer.css. */
const ROW_HEIGHT = 30;
const CHARACTER_WIDTH = 7.9;
const CELL_PADDING = 26;
const MOST_CHARACTERS = 32;

/** Browsers cap an element's size, so past this a pixel of scrolling stands for more. */
const LONGEST_SCROLL = 8e6;

/** Which of the rows, or of the columns, are in sight. */
class Axis {
  size = 0;
  first = 0;
  /** How many fit whole. */
  fitting = 1;
  /** How far it can scroll, and how far it has, in pixels. */
  reach = 0;
  offset = 0;

  get lastFirst() {
    return Math.max(0, this.size - this.fitting);
  }

  get end() {
    return Math.min(this.size, this.first + this.fitting + 1);
  }

  /**
   * @param {number} size
   * @param {number} cell
   * @param {number} room
   */
  measure(size, cell, room) {
    this.size = size;
    this.fitting = Math.max(1, Math.floor(room / cell));
    this.reach = Math.min(this.lastFirst * cell, LONGEST_SCROLL);
    this.moveBy(0);
  }

  /** @param {number} cells */
  moveBy(cells) {
    this.first = Math.max(0, Math.min(this.first + cells, this.lastFirst));
    this.offset = this.reach && (this.first / this.lastFirst) * this.reach;
  }

  /** @param {number} offset */
  scrollTo(offset) {
    if (Math.abs(offset - this.offset) < 1 || !this.reach) return;
    this.offset = offset;
    this.first = Math.round(Math.max(0, Math.min(1, offset / this.reach)) * this.lastFirst);
  }

  /** @param {number} margin */
  around(margin) {
    const start = Math.max(0, this.first - margin);
    return run(start, Math.min(this.size, this.end + margin) - start);
  }

  /** @param {Run} held */
  isWithin({ start, count }) {
    return this.first >= start && this.end <= start + count;
  }

  /**
   * @template T
   * @param {(index: number) => T} make
   */
  map(make) {
    return Array.from({ length: this.end - this.first }, (_, i) => make(this.first + i));
  }
}

/** @type {import("./viewer.js").ViewMaker} */
export function tableView(onError) {
  const rows = new Axis();
  const columns = new Axis();
  const table = h("table");
  const extent = h("div", {}, h("div", { class: "pinned" }, table));
  const element = h("div", { class: "table", tabindex: 0, role: "region" }, extent);
  element.setAttribute("aria-label", "Values");

  /** @type {Source} */
  let source;
  /** @type {{runs: Run[], texts: string[]} | undefined} */
  let block;
  let isVector = false;
  let isLoading = false;
  let characters = 5;

  const isCovered = () => block && rows.isWithin(block.runs[0]) && columns.isWithin(block.runs[1]);

  /** @type {(row: number, column: number) => HTMLElement} */
  function cell(row, column) {
    const [i, j] = [row, column].map((at, axis) => at - (block?.runs[axis].start ?? Infinity));
    const width = block?.runs[1].count ?? 0;
    const text = j >= 0 && j < width ? block?.texts[i * width + j] : undefined;
    if (text === undefined) return h("td", { class: "pending" });
    const isOdd = source.dtype !== "string" && /^(NaN|-?Infinity)$/.test(text);
    return h("td", { class: isOdd && "non-finite", title: text.length > characters && text }, text);
  }

  function paint() {
    /** @param {number} column */
    const heading = (column) => source.columns?.[column] ?? (isVector ? "value" : `${column}`);
    const headings = columns.map((column) => h("th", { scope: "col" }, heading(column)));
    const lines = rows.map((row) =>
      h(
        "tr",
        { "aria-rowindex": row + 2 },
        h("th", { scope: "row" }, `${row}`),
        columns.map((column) => cell(row, column)),
      ),
    );
    fill(table, h("thead", {}, h("tr", {}, h("td"), headings)), h("tbody", {}, lines));
    if (!isCovered() && !isLoading) load().catch(onError);
  }

  function layOut() {
    if (!source || !element.isConnected) return;
    const [height, width] = source.shape;
    const indexWidth = Math.ceil(`${height}`.length * CHARACTER_WIDTH) + CELL_PADDING;
    const cellWidth = Math.ceil(characters * CHARACTER_WIDTH) + CELL_PADDING;
    const setPixels = (/** @type {Record<string, number>} */ lengths) => {
      for (const name in lengths) element.style.setProperty(`--${name}`, `${lengths[name]}px`);
    };
    setPixels({ index: indexWidth, cell: cellWidth, content: (height + 1) * ROW_HEIGHT });
    columns.measure(width, cellWidth, element.clientWidth - indexWidth);
    setPixels({ across: columns.reach, width: element.clientWidth });
    rows.measure(height, ROW_HEIGHT, element.clientHeight - ROW_HEIGHT);
    setPixels({ down: rows.reach, height: element.clientHeight });
    element.scrollTo(columns.offset, rows.offset);
    paint();
  }

  async function load() {
    const from = source;
    const runs = [rows.around(100), columns.around(20)];
    isLoading = true;
    const values = await from.read(runs).finally(() => (isLoading = false));
    if (from !== source) return;
    block = { runs, texts: Array.from(values, (value) => formatValue(value, from.dtype)) };
    const before = characters;
    for (const { length } of [...block.texts, ...(from.columns ?? [`${from.shape[1]}`])])
      characters = Math.min(MOST_CHARACTERS, Math.max(characters, length));
    if (characters === before) paint();
    else layOut(); // which sets the scroll, and so would stop a finger's fling
  }

  element.addEventListener("scroll", () => {
    rows.scrollTo(element.scrollTop);
    columns.scrollTo(element.scrollLeft);
    paint();
  });
  element.addEventListener("keydown", (event) => {
    /** @type {Record<string, [Axis, number]>} */
    const moves = {
      ArrowUp: [rows, -1],
      ArrowDown: [rows, 1],
      ArrowLeft: [columns, -1],
      ArrowRight: [columns, 1],
      PageUp: [rows, -rows.fitting],
      PageDown: [rows, rows.fitting],
      Home: [rows, -Infinity],
      End: [rows, Infinity],
    };
    if (!moves[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [axis, cells] = moves[event.key];
    axis.moveBy(cells);
    layOut();
  });
  const resizes = new ResizeObserver(() => requestAnimationFrame(layOut));
  resizes.observe(element);

  return {
    element,
    async show(next) {
      isVector = next.shape.length < 2;
      source = withRank(next, 2);
      element.classList.toggle("text", source.dtype === "string");
      table.setAttribute("aria-rowcount", `${source.shape[0] + 1}`);
      block = undefined;
      isLoading = true; // so that laying out does not start a load of its own
      layOut();
      await load();
      return "";
    },
    close: () => resizes.disconnect(),
  };
}
