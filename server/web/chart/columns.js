// A column's values as positions on an axis.

/** @import { Column, Field } from "../tensor.js" */

const ISO_TIME =
  /^([+-]?\d+)(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d)(?::(\d\d)(?::([\d.]+))?)?)?)?)?(?:Z|([+-])(\d\d):(\d\d)(?::(\d\d))?)?$/;

/** @type {Record<string, number>} in seconds */
const UNITS = { D: 86400, h: 3600, m: 60, s: 1, ms: 1e-3, us: 1e-6, ns: 1e-9 };
/** @type {Record<string, string>} */
const UNIT_NAMES = { Y: "years", M: "months", W: "weeks", D: "days", h: "hours", m: "minutes" };

/** @param {Field} field */
export const isTime = ({ dtype }) => dtype.startsWith("datetime64");

/** @param {Field} field */
export const isNumeric = ({ dtype }) => !/^(string|datetime64|complex)/.test(dtype);

/** @param {Field} field */
export const isWhole = ({ dtype }) => dtype.includes("int");

/**
 * Whether it holds times, be it as text such as `2024-03`.
 * @param {Column} column
 */
export function holdsTimes(column) {
  if (column.dtype !== "string") return isTime(column);
  const isDate = (/** @type {string} */ text) =>
    /^[12]\d{3}-(0[1-9]|1[0-2])\b/.test(text) && ISO_TIME.test(text);
  return column.data.length > 0 && Array.prototype.every.call(column.data, isDate);
}

/**
 * Each row's instant, and its zone's offset from UTC, in milliseconds. A time with no zone is taken
 * as UTC, so that it shows as it is written wherever the reader is.
 * @param {Column} column
 */
export function timesOf({ data }) {
  const instants = new Float64Array(data.length).fill(NaN);
  const offsets = new Float64Array(data.length);
  const date = new Date(0);
  for (let row = 0; row < data.length; row++) {
    const parts = ISO_TIME.exec(`${data[row]}`);
    if (!parts) continue;
    const at = (/** @type {number} */ i, usual = 0) => Number(parts[i] ?? usual);
    const span = (/** @type {number} */ i) => (at(i) * 3600 + at(i + 1) * 60 + at(i + 2)) * 1000;
    offsets[row] = parts[7] === "-" ? -span(8) : span(8);
    instants[row] = date.setUTCFullYear(at(1), at(2, 1) - 1, at(3, 1)) + span(4) - offsets[row];
  }
  return { instants, offsets };
}

/**
 * Each row's number, and NaN for a gap. Durations come in the unit that suits the longest, which
 * `label` then names.
 * @param {Column} column
 */
export function numbersOf({ name, dtype, data }) {
  const numbers = Float64Array.from(data, (value) => (value === null ? NaN : Number(value)));
  const stored = /^timedelta64\[(.*)\]/.exec(dtype)?.[1];
  if (!stored) return { numbers, label: name };
  const longest = numbers.reduce((most, count) => Math.max(most, Math.abs(count) || 0), 0);
  const unit = Object.keys(UNITS).find((each) => longest * UNITS[stored] >= 2 * UNITS[each]);
  const shown = unit ?? stored;
  return {
    numbers: unit ? numbers.map((count) => count / (UNITS[unit] / UNITS[stored])) : numbers,
    label: `${name} (${UNIT_NAMES[shown] ?? shown})`,
  };
}
