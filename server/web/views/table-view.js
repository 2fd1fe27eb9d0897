// A table that holds only the cells in sight, and reads a block around them as it scrolls.
import { fill, h } from "../ui/dom.js";
import { columnFormatter } from "../format.js";
import { headingOf, numberOf, readColumns } from "../source.js";
import { Axis } from "./table-axis.js";

/** @import { Run, Source } from "../source.js" */

/** In pixels, as in viewer.css. */
const ROW_HEIGHT = 30;
const CHARACTER_WIDTH = 7.9;
const CELL_PADDING = 26;

/** A column grows to its longest text, or else to the room that the table has. */
const MIN_CHARACTERS = 5;
const USUAL_CHARACTERS = 32;

/** @param {number} characters */
const pixelsFor = (characters) => Math.ceil(characters * CHARACTER_WIDTH) + CELL_PADDING;

/** @param {string} text in which Chinese, Japanese, Korean and emoji take two places */
const placesOf = (text) => text.length + (text.match(/[\u2e80-\ud7ff\uff00-\uff60]/g)?.length ?? 0);

/** @type {import("../viewer.js").ViewMaker} */
export function tableView(onError) {
  const rows = new Axis();
  const columns = new Axis();
  const table = h("table");
  const extent = h("div", {}, h("div", { class: "pinned" }, table));
  const element = h("div", { class: "table", tabindex: 0, role: "region" }, extent);
  element.setAttribute("aria-label", "Values");

  /** @type {Source} */
  let source;
  /** @type {{runs: Run[], texts: string[][]} | undefined} by column */
  let block;
  let isLoading = false;
  /** @type {Map<number, number>} the longest text seen in each column. A matrix's share the first. */
  const lengths = new Map();
  /** @type {(column: number) => number} in pixels */
  let widthOf = () => 0;
  let room = 0;

  const isCovered = () => block && rows.isWithin(block.runs[0]) && columns.isWithin(block.runs[1]);
  const groupOf = (/** @type {number} */ column) => (source.fields ? column : 0);
  const dtypeOf = (/** @type {number} */ column) => (source.fields?.[column] ?? source).dtype;

  /** @type {(cell: HTMLElement, column: number) => HTMLElement} */
  function placed(cell, column) {
    cell.style.width = `${widthOf(column)}px`;
    cell.classList.toggle("text", /^(string|datetime64)/.test(dtypeOf(column)));
    return cell;
  }

  /** @type {(row: number, column: number) => HTMLElement} */
  function cell(row, column) {
    const text = block?.texts[column - block.runs[1].start]?.[row - block.runs[0].start];
    if (text === undefined) return h("td", { class: "pending" });
    const isOdd = dtypeOf(column) !== "string" && /^(Na[NT]|-?Infinity)$/.test(text);
    const isCut = pixelsFor(placesOf(text)) > widthOf(column);
    return h("td", { class: isOdd && "non-finite", title: isCut && text }, text);
  }

  /** @param {number} column */
  function heading(column) {
    const field = source.fields?.[column];
    const title = field && [`${field.name}:`, field.dtype, field.timezone].join(" ").trim();
    return h("th", { scope: "col", title }, headingOf(source, column));
  }

  function paint() {
    columns.fit(widthOf, room);
    const headings = columns.map((column) => placed(heading(column), column));
    const lines = rows.map((row) =>
      h(
        "tr",
        { "aria-rowindex": row + 2 },
        h("th", { scope: "row" }, `${numberOf(source, 0, row)}`),
        columns.map((column) => placed(cell(row, column), column)),
      ),
    );
    fill(table, h("thead", {}, h("tr", {}, h("td"), headings)), h("tbody", {}, lines));
    if (!isCovered() && !isLoading) load().catch(onError);
  }

  /** Long texts are cut only if the columns do not all fit, and then no more than they must be. */
  function chooseWidths() {
    const width = source.shape[1] ?? 1;
    /** @type {(most: number) => (column: number) => number} */
    const cutAt = (most) => (column) =>
      Math.min(room, pixelsFor(Math.min(most, lengths.get(groupOf(column)) ?? MIN_CHARACTERS)));
    /** @param {number} most */
    const fits = (most) =>
      width * CELL_PADDING < room &&
      Array.from({ length: width }, (_, i) => cutAt(most)(i)).reduce((a, b) => a + b) <= room;
    let most = USUAL_CHARACTERS;
    while (pixelsFor(most) < room && fits(most + 1)) most++;
    widthOf = cutAt(most);
  }

  function layOut() {
    if (!source || !element.clientWidth) return;
    const [height, width = 1] = source.shape;
    const lastNumber = Math.max(numberOf(source, 0, 0), numberOf(source, 0, height - 1));
    const indexWidth = pixelsFor(`${lastNumber}`.length);
    const setPixels = (/** @type {Record<string, number>} */ pixels) => {
      for (const name in pixels) element.style.setProperty(`--${name}`, `${pixels[name]}px`);
    };
    setPixels({ index: indexWidth, content: (height + 1) * ROW_HEIGHT });
    room = element.clientWidth - indexWidth;
    chooseWidths();
    columns.measure(width, widthOf, room);
    setPixels({ across: columns.reach, width: element.clientWidth });
    rows.measure(height, () => ROW_HEIGHT, element.clientHeight - ROW_HEIGHT);
    setPixels({ down: rows.reach, height: element.clientHeight });
    element.scrollTo(columns.offset, rows.offset);
    paint();
  }

  async function load() {
    const from = source;
    const runs = [rows.around(100), columns.around(20)];
    isLoading = true;
    const read = await readColumns(from, runs[0], runs[1]).finally(() => (isLoading = false));
    if (from !== source) return;
    const texts = read.map((column) => {
      const textAt = columnFormatter(column);
      return Array.from(column.data, (_, row) => textAt(row));
    });
    block = { runs, texts };
    let hasGrown = false;
    read.forEach(({ name }, j) => {
      const group = groupOf(runs[1].start + j);
      const longest = Math.max(MIN_CHARACTERS, ...[name, ...texts[j]].map(placesOf));
      if (longest <= (lengths.get(group) ?? 0)) return;
      lengths.set(group, longest);
      hasGrown = true;
    });
    if (!hasGrown) return paint();
    const wasAtEnd = columns.first > 0 && columns.first === columns.lastFirst;
    layOut(); // which sets the scroll, and so would stop a finger's fling
    if (wasAtEnd) move(columns, Infinity);
  }

  /** @type {(axis: Axis, cells: number) => void} */
  function move(axis, cells) {
    axis.moveBy(cells);
    layOut();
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
    move(...moves[event.key]);
  });
  const resizes = new ResizeObserver(() => requestAnimationFrame(layOut));
  resizes.observe(element);

  return {
    element,
    async show(next) {
      const layout = (/** @type {Source | undefined} */ each) =>
        `${each?.dtype} ${each?.fields?.map(({ name }) => name)}`;
      if (layout(next) !== layout(source)) lengths.clear();
      source = next;
      rows.size = source.shape[0];
      columns.size = source.shape[1] ?? 1;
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
