// Decides what a chart shows: which column is x, in what order, and which are its series.
import { columnFormatter, plural } from "../format.js";
import { holdsTimes, isNumeric, isWhole, numbersOf, timesOf } from "./columns.js";

/** @import { Column } from "../tensor.js" */

/** @typedef {"line" | "bar" | "points" | "figure"} Kind */
/**
 * What is left out is taken from the columns.
 * @typedef {object} ChartOptions
 * @property {string} [x] a column, or "" for the row's number
 * @property {string[]} [series] columns of numbers
 * @property {string} [by] a column with a series for each of its values, or "" for none
 * @property {Kind} [kind]
 */
/**
 * @typedef {object} Frame
 * @property {Column[]} columns
 * @property {(row: number) => number} [rowNumber] if it is not the row's position
 * @property {boolean} [isMatrix] its columns are all alike, so none is x unless it is chosen
 */
/**
 * The places along x that have values are its stops.
 * @typedef {object} XAxis
 * @property {"time" | "category" | "number"} type
 * @property {string} column or "" for the row's number
 * @property {string} label
 * @property {Float64Array} values of the stops, in rising order
 * @property {Float64Array} [offsets] of times from UTC
 * @property {(stop: number) => string} textAt
 */
/**
 * @typedef {object} Series
 * @property {string} label
 * @property {string} column
 * @property {Int32Array} rows at each stop, or -1 if the series has no row there
 * @property {Float64Array} values at each stop. One that is not finite is a gap.
 * @property {(stop: number) => string} textAt exact
 */
/** @typedef {{kind: Kind, x: XAxis, series: Series[], by: string, notes: string[]}} Arrangement */

/** As many as have a colour of their own, unless more are asked for. */
export const MAX_SERIES = 8;
const MAX_SPLIT_SERIES = 24;

/** Options that do not suit the answer. The message says what would. */
export class ChartError extends Error {}

/** @type {(columns: Column[], name: string) => Column} */
function columnNamed(columns, name) {
  const column = columns.find((each) => each.name === name);
  if (column) return column;
  const names = columns.slice(0, 20).map((each) => `"${each.name}"`);
  throw new ChartError(`There is no column "${name}". The answer has ${names.join(", ")}.`);
}

/**
 * Whether it looks like what the rows were grouped or sorted by.
 * @param {Column} column
 */
function isKey(column) {
  const { dtype, data } = column;
  if (/^(string|bool)/.test(dtype)) return true;
  if (isWhole(column) && new Set(Array.from(data)).size === data.length) return true;
  const steps = Array.from(data, (value, row) => Number(value) - Number(data[row - 1])).slice(1);
  const isSorted = steps.every((step) => step >= 0) || steps.every((step) => step <= 0);
  return isSorted && steps.some(Boolean) && (data.length > 2 || isWhole(column));
}

/** @type {(a: ReturnType<typeof codesOf>, b: ReturnType<typeof codesOf>) => boolean} */
const noPairRepeats = (a, b) =>
  new Set(a.codes.map((code, row) => code * b.distinct.length + b.codes[row])).size ===
  a.codes.length;

/**
 * Whether two columns are the keys of a table in long form: no pair of their values repeats, most
 * pairs occur, and a column of numbers comes after both.
 * @type {(columns: Column[], one: Column, other: Column) => boolean}
 */
function areKeys(columns, one, other) {
  const last = columns.findLastIndex(isNumeric);
  if (one === other || columns.indexOf(one) >= last || columns.indexOf(other) >= last) return false;
  const [a, b] = [codesOf(one.data), codesOf(other.data)];
  const [height, width] = [a.distinct.length, b.distinct.length];
  if (height < 2 || width < 2 || height * width >= 2 * a.codes.length) return false;
  return noPairRepeats(a, b);
}

/**
 * The years of `country, year, value`, or the months of `year, month, value`.
 * @type {(columns: Column[], free: Column[]) => Column | undefined}
 */
function secondKey(columns, free) {
  const [first] = columns;
  const second = free.find((column) => column !== first && isWhole(column));
  if (!second || !areKeys(columns, first, second)) return undefined;
  const isFew = isWhole(first) && codesOf(first.data).distinct.length <= MAX_SPLIT_SERIES;
  return first.dtype === "string" || isFew ? second : undefined;
}

/** @type {(frame: Frame, options: ChartOptions) => Column | undefined} */
function chooseX({ columns, isMatrix }, { x, by, series = [] }) {
  if (x !== undefined) return x ? columnNamed(columns, x) : undefined;
  if (isMatrix || columns.length < 2) return undefined;
  const free = columns.filter(({ name }) => name !== by && !series.includes(name));
  const leavesNumbers = columns.slice(1).some(isNumeric);
  return (
    free.find(holdsTimes) ??
    secondKey(columns, free) ??
    (free[0] === columns[0] && leavesNumbers && isKey(free[0]) ? free[0] : undefined) ??
    free.find(({ dtype }) => dtype === "string")
  );
}

/**
 * Numbers the distinct values in the order in which they first come.
 * @param {ArrayLike<unknown>} data
 */
function codesOf(data) {
  /** @type {Map<unknown, number>} */
  const seen = new Map();
  /** @param {unknown} value */
  const codeOf = (value) => seen.get(value) ?? seen.set(value, seen.size).size - 1;
  return { codes: Float64Array.from(data, codeOf), distinct: [...seen.keys()] };
}

/**
 * Rows that repeat x but differ in a column of text, or in another key, are in long form, as a
 * `groupby` of two keys gives them.
 * @type {(frame: Frame, x: Column | undefined, options: ChartOptions) => Column | undefined}
 */
function chooseSplit({ columns, isMatrix }, x, { by, series = [] }) {
  if (by !== undefined) return by ? columnNamed(columns, by) : undefined;
  const texts = columns.filter((column) => column !== x && column.dtype === "string");
  const whole = columns.find((each) => each !== x && isWhole(each) && !series.includes(each.name));
  const keys = [...texts, ...(whole && !isMatrix ? [whole] : [])];
  const places = x && keys.length > 0 && codesOf(x.data);
  if (!places || places.distinct.length === places.codes.length) return undefined;
  const text = texts.find(({ data }) => {
    const groups = codesOf(data);
    return groups.distinct.length <= MAX_SPLIT_SERIES && noPairRepeats(places, groups);
  });
  return text ?? keys.find((key) => areKeys(columns, x, key));
}

/**
 * An axis with a stop for each row, in the rows' order.
 * @type {(frame: Frame, x: Column | undefined, isSplit: boolean) => XAxis}
 */
function axisOfRows({ columns, rowNumber = Number }, x, isSplit) {
  const positions = Float64Array.from(columns[0].data, (_, row) => row);
  if (!x) {
    const values = positions.map(rowNumber);
    return { type: "number", column: "", label: "", values, textAt: (row) => `Row ${values[row]}` };
  }
  const named = { column: x.name, label: x.name, textAt: columnFormatter(x) };
  if (holdsTimes(x)) {
    const { instants, offsets } = timesOf(x);
    const label = x.timezone ? `${x.name} (${x.timezone})` : x.name;
    return { ...named, type: "time", label, values: instants, offsets };
  }
  if (!isNumeric(x) || x.dtype === "bool")
    return { ...named, type: "category", values: isSplit ? codesOf(x.data).codes : positions };
  const { numbers, label } = numbersOf(x);
  return { ...named, type: "number", label, values: numbers };
}

/**
 * Sorts the rows by x. Those of different groups share a stop if they have the same x. Rows that
 * come newest first are reversed, ties and all.
 * @param {Float64Array} xs
 * @param {Float64Array | undefined} groups
 * @param {number} count of the groups to keep
 */
function findStops(xs, groups, count) {
  const order = Int32Array.from(xs.keys()).filter((row) => Number.isFinite(xs[row]));
  const neverRises = order.every((row, i) => i === 0 || xs[row] <= xs[order[i - 1]]);
  if (neverRises && xs[order[0]] > xs[order[order.length - 1]]) order.reverse();
  else order.sort((a, b) => xs[a] - xs[b] || a - b);
  const rows = Array.from({ length: count }, () => new Int32Array(order.length).fill(-1));
  /** @type {number[]} a row of each stop */
  const firsts = [];
  for (const row of order) {
    const taken = rows[groups?.[row] ?? 0];
    const last = firsts.length - 1;
    if (!taken) continue;
    if (xs[row] !== xs[firsts[last]] || taken[last] >= 0) firsts.push(row);
    taken[firsts.length - 1] = row;
  }
  const unplaced = xs.length - order.length;
  return { firsts, rows: rows.map((each) => each.subarray(0, firsts.length)), unplaced };
}

/** @type {(columns: Column[], used: (Column | undefined)[], names?: string[]) => Column[]} */
function chooseSeries(columns, used, names) {
  const chosen = names?.map((name) => columnNamed(columns, name));
  const wrong = chosen?.find((column) => !isNumeric(column));
  if (wrong) throw new ChartError(`"${wrong.name}" holds no numbers, so it cannot be a series.`);
  return chosen ?? columns.filter((column) => isNumeric(column) && !used.includes(column));
}

/**
 * @param {Frame} frame
 * @param {ChartOptions} options
 * @returns {Arrangement}
 */
export function arrange(frame, options) {
  const x = chooseX(frame, options);
  const by = chooseSplit(frame, x, options);
  const all = chooseSeries(frame.columns, [x, by], options.series);
  const columns = options.series ? all : all.slice(0, MAX_SERIES);
  const axis = axisOfRows(frame, x, Boolean(by));
  const { codes, distinct = [""] } = by ? codesOf(by.data) : {};
  const maxGroups = Math.ceil(MAX_SPLIT_SERIES / Math.max(1, columns.length));
  const groups = distinct.slice(0, maxGroups);
  const { firsts, rows, unplaced } = findStops(axis.values, codes, groups.length);

  const series = columns.flatMap((column) => {
    const { numbers, label } = numbersOf(column);
    const format = columnFormatter(column);
    const isDuration = column.dtype.startsWith("timedelta64");
    return groups.map((group, i) => ({
      label: !by ? label : columns.length > 1 ? `${label}, ${group}` : `${group}`,
      column: column.name,
      rows: rows[i],
      values: Float64Array.from(rows[i], (row) => numbers[row] ?? NaN),
      textAt: (/** @type {number} */ stop) =>
        isDuration ? `${numbers[rows[i][stop]]}` : format(rows[i][stop]),
    }));
  });
  const atStops = (/** @type {Float64Array} */ values) =>
    Float64Array.from(firsts, (row) => values[row]);
  const infinite = series.flatMap(({ values }) => [
    ...values.filter((value) => Math.abs(value) === Infinity),
  ]).length;
  const kind = options.kind ?? (axis.type === "category" ? "bar" : "line");
  const stops = atStops(axis.values);
  const overlaps = kind === "bar" && stops.some((value, stop) => value === stops[stop - 1]);
  const notes = [
    columns.length < all.length && `The first ${columns.length} columns of numbers.`,
    groups.length < distinct.length &&
      `The first ${groups.length} of ${plural(distinct.length, "value")} of ${by?.name}.`,
    unplaced > 0 && `Left out: ${plural(unplaced, "row")} with no ${axis.column}.`,
    infinite > 0 && `Not drawn: ${plural(infinite, "infinite value")}.`,
    overlaps && `Rows with the same ${axis.column} overlap: their bars are not added up.`,
  ];
  return {
    kind,
    x: {
      ...axis,
      values: stops,
      offsets: axis.offsets && atStops(axis.offsets),
      textAt: (stop) => axis.textAt(firsts[stop]),
    },
    series,
    by: by?.name ?? "",
    notes: notes.flatMap((note) => note || []),
  };
}
