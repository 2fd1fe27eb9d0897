// Single values, shown large.
import { columnFormatter } from "../format.js";
import { h } from "../ui/dom.js";
import { isNumeric, numbersOf } from "./columns.js";

/** @typedef {{label: string, exact: string, value?: number, caption?: string}} Figure */

/**
 * A whole number has all its digits. Any other has two decimals, or four digits if it is small.
 * @param {Figure} figure
 */
function readable({ exact, value }) {
  if (value === undefined || exact === "true" || exact === "false") return exact;
  if (Number.isNaN(value)) return "–";
  const size = Math.abs(value);
  if (size >= 1e21 || (size > 0 && size < 1e-6)) return `${Number(value.toPrecision(4))}`;
  const number = /^-?\d+$/.test(exact) ? BigInt(exact) : value;
  const digits = size < 1 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 2 };
  const isYear = Number.isInteger(value) && value >= 1900 && value <= 2100;
  return new Intl.NumberFormat("en", { ...digits, useGrouping: !isYear }).format(number);
}

/**
 * A press swaps the rounded value for the exact one.
 * @param {Figure} figure
 */
function figureView(figure) {
  const { label, exact, caption } = figure;
  const onclick = () =>
    (value.textContent = value.textContent === exact ? readable(figure) : exact);
  /** @type {HTMLElement} */
  const value = h(
    "button",
    { type: "button", part: "figure", title: exact, onclick },
    readable(figure),
  );
  return h("div", {}, label && h("span", {}, label), value, caption && h("small", {}, caption));
}

/** @param {import("../tensor.js").Column[]} columns each of one scalar */
export const scalarFigures = (columns) =>
  columns.map((column) => {
    const { numbers, label } = numbersOf(column);
    const isDuration = column.dtype.startsWith("timedelta64");
    return figureView({
      label: columns.length > 1 || isDuration ? label : "",
      exact: isDuration ? `${numbers[0]}` : columnFormatter(column)(0),
      value: isNumeric(column) ? numbers[0] : undefined,
    });
  });

/**
 * Each series' value at its greatest x, which over time is its latest.
 * @param {import("./arrange.js").Arrangement} chart
 */
export const latestFigures = ({ x, series }) =>
  series.map(({ label, rows, values, textAt }) => {
    const stop = rows.findLastIndex((row) => row >= 0);
    const caption = x.column && stop >= 0 ? x.textAt(stop) : "";
    return figureView({ label, exact: stop < 0 ? "" : textAt(stop), value: values[stop], caption });
  });
