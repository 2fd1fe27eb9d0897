// Saves what a viewer shows as a CSV file.
import { Problem } from "../client/api.js";
import { columnFormatter, formatCount } from "../format.js";
import { readColumns, run } from "../source.js";
import { h } from "../ui/dom.js";

const MAX_CELLS = 5e6;

/** Long enough for a browser to have begun the download. */
const URL_LIFETIME_MS = 60_000;

/**
 * A spreadsheet runs a cell that starts as a formula does, even in quotes, but not after a `'`.
 * @param {string} text
 */
function textCell(text) {
  const isFormula = /^(\s*[=+\-@]|[\t\r])/.test(text) && !/^[+-]?[\d.]+$/.test(text);
  const safe = isFormula ? `'${text}` : text;
  return /[",;\t\r\n]|^\s|\s$/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** @param {import("../tensor.js").Column[]} columns */
function csvOf(columns) {
  const writers = columns.map((column) => {
    const textAt = columnFormatter(column);
    return (/** @type {number} */ row) =>
      column.dtype === "string" ? textCell(textAt(row)) : textAt(row).replace(/^Na[NT]$/, "");
  });
  const lines = Array.from(columns[0].data, (_, row) => writers.map((write) => write(row)).join());
  const header = columns.map(({ name }) => textCell(name)).join();
  // Readers skip an empty line, and Excel takes a file with no byte order mark for a legacy one.
  const text = [header, ...lines].map((line) => `${line || '""'}\r\n`).join("");
  return /\P{ASCII}/u.test(text) ? `\ufeff${text}` : text;
}

/**
 * @param {import("../source.js").Source} source of up to two axes
 * @param {string} name of the file, without its extension
 */
export async function downloadCsv(source, name) {
  const [height = 1, width = 1] = source.shape;
  if (height * width > MAX_CELLS)
    throw new Problem({
      title: "Too large to download here",
      detail:
        `This page writes up to ${formatCount(MAX_CELLS)} cells. Take a part, or copy the ` +
        "request as code and add format=csv to its query.",
    });
  const text = csvOf(await readColumns(source, run(0, height), run(0, width)));
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  h("a", { href, download: `${name}.csv` }).click();
  setTimeout(URL.revokeObjectURL, URL_LIFETIME_MS, href);
}
