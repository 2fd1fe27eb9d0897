// Shows how two texts differ, line by line.
import { h } from "../ui/dom.js";

/** @typedef {{line: string, side: "both" | "old" | "new"}} Row */

/** Past this many pairs of lines, those between the common ends are all shown as changed. */
const MAX_COMPARED = 4e6;
const CONTEXT = 2;
const MAX_SHOWN = 400;

/** @type {(lines: string[], side: Row["side"]) => Row[]} */
const rowsOf = (lines, side) => lines.map((line) => ({ line, side }));

/**
 * Keeps a longest common subsequence.
 * @type {(a: string[], b: string[]) => Row[]}
 */
function align(a, b) {
  if (a.length * b.length > MAX_COMPARED) return [...rowsOf(a, "old"), ...rowsOf(b, "new")];
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--)
    for (let j = b.length - 1; j >= 0; j--)
      common[i][j] =
        a[i] === b[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
  /** @type {Row[]} */
  const rows = [];
  let [i, j] = [0, 0];
  while (i < a.length && j < b.length) {
    const side = a[i] === b[j] ? "both" : common[i + 1][j] >= common[i][j + 1] ? "old" : "new";
    rows.push({ line: side === "new" ? b[j] : a[i], side });
    if (side !== "new") i++;
    if (side !== "old") j++;
  }
  return [...rows, ...rowsOf(a.slice(i), "old"), ...rowsOf(b.slice(j), "new")];
}

/** @type {(a: string[], b: string[]) => Row[]} */
function compare(a, b) {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return [
    ...rowsOf(a.slice(0, head), "both"),
    ...align(a.slice(head, a.length - tail), b.slice(head, b.length - tail)),
    ...rowsOf(a.slice(a.length - tail), "both"),
  ];
}

/**
 * @param {[string, string]} texts the old and the new
 * @param {[string, string]} labels for the lines that only one has
 */
export function differenceView([before, after], labels) {
  const rows = compare(before.trimEnd().split("\n"), after.trimEnd().split("\n"));
  /** @param {number} i */
  const isNearChange = (i) =>
    rows.slice(Math.max(0, i - CONTEXT), i + CONTEXT + 1).some(({ side }) => side !== "both");
  const tags = /** @type {const} */ ({ both: "span", old: "del", new: "ins" });
  const lines = rows.flatMap((row, i) =>
    isNearChange(i) ? row : isNearChange(i - 1) ? { ...row, line: "…" } : [],
  );
  if (lines.length === 0) return h("p", {}, "The texts are the same.");
  const shown = lines.slice(0, MAX_SHOWN).map(({ line, side }) => h(tags[side], {}, line));
  return h(
    "div",
    { class: "difference" },
    h("p", { class: "hint" }, h("del", {}, labels[0]), h("ins", {}, labels[1])),
    h("pre", { class: "code", tabindex: 0 }, shown, lines.length > MAX_SHOWN && "…"),
  );
}
