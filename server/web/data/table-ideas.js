// A few programs that fit a table, by its columns' dtypes and its size.
import { formatCount } from "../format.js";
import { quoted, referenceTo } from "../programs/python-text.js";
import { histogramOf, localNames } from "./ideas.js";

/** @import { StoredTable } from "../client/stored.js" */
/** @import { Idea } from "./ideas.js" */
/**
 * What profileProgram answers: `seconds` between the first and last time, how many different
 * `times` there are, and under a text column's position how many values it has.
 * @typedef {Record<string, number>} Profile
 */

const MAX_IDEAS = 4;
const MAX_SERIES = 3;
const MAX_BARS = 30;
const MAX_CHARTED = 100_000;
const MAX_READ = 1_000_000;
const DAY = 86_400;

/** The bins for `resample`, each with the least span that fills several, and its least length. */
const BINS = [
  { rule: "YS", each: "year", span: 20 * 365 * DAY, length: 365 * DAY },
  { rule: "MS", each: "month", span: 180 * DAY, length: 28 * DAY },
  { rule: "D", each: "day", span: 5 * DAY, length: DAY },
  { rule: "h", each: "hour", span: DAY / 4, length: 3600 },
  { rule: "min", each: "minute", span: 0, length: 60 },
];

/** @param {string} dtype pandas groups no float16 */
const isNumber = (dtype) => /^(u?int|float32|float64)/.test(dtype);

/** @param {string[]} names */
const listOf = (names) => `[${names.map(quoted).join(", ")}]`;

/** @param {StoredTable} table of which a chart takes no more */
const lastRows = ({ rows }) => (rows > MAX_CHARTED ? `.tail(${MAX_CHARTED})` : "");

/** @type {(title: string, table: StoredTable) => string} for a program that takes lastRows */
const ofLastRows = (title, table) =>
  lastRows(table) ? `${title}, in the last ${formatCount(MAX_CHARTED)} rows` : title;

/** @param {string} key of the groups, which the counts cannot share a name with */
const sizesBy = (key) => `.size().rename("${key === "rows" ? "count" : "rows"}")`;

/**
 * Numbers that only label a row come last.
 * @param {StoredTable} table
 */
function columnsByKind({ columns }) {
  /** @param {(dtype: string) => boolean} fits */
  const named = (fits) => columns.filter(({ dtype }) => fits(dtype)).map(({ name }) => name);
  /** @param {string} name */
  const isLabel = (name) => Number(/(^|[ _])(id|index|year|zip|code)$|^unnamed/i.test(name));
  return {
    time: named((dtype) => dtype.startsWith("datetime64")).at(0),
    numbers: named(isNumber).sort((a, b) => isLabel(a) - isLabel(b)),
    texts: named((dtype) => dtype === "string").slice(0, 8),
  };
}

/**
 * Empty if there is nothing to learn, or it would take long.
 * @param {StoredTable} table
 */
export function profileProgram(table) {
  const { time, texts } = columnsByKind(table);
  const column = (/** @type {string} */ name) => `${referenceTo(table)}[${quoted(name)}]`;
  const outputs = texts.map((name, i) => `"${i}": ${column(name)}.nunique()`);
  if (time !== undefined)
    outputs.push(
      `"seconds": (${column(time)}.max() - ${column(time)}.min()).total_seconds()`,
      `"times": ${column(time)}.nunique()`,
    );
  return outputs[0] && table.rows > 0 && table.rows <= MAX_READ ? `{${outputs.join(", ")}}` : "";
}

/**
 * Bins much shorter than the step between times would be mostly empty, and break the line.
 * @param {Profile} profile
 */
function binFor({ seconds, times }) {
  const step = seconds / Math.max(1, times - 1);
  const fits = BINS.findLast(
    ({ length }, i) => (i === 0 || seconds < BINS[i - 1].span) && step < 2 * length,
  );
  return fits ?? (seconds > 0 ? BINS[0] : BINS[1]);
}

/** @type {(table: StoredTable, time: string, numbers: string[], profile: Profile) => Idea[]} */
function ideasOverTime(table, time, numbers, profile) {
  const [t, when, some] = [referenceTo(table), quoted(time), numbers.slice(0, MAX_SERIES)];
  const { rule, each } = binFor(profile);
  const rows = `${t}.sort_values(${when})${lastRows(table)}`;
  const binned = `${t}.resample("${rule}", on=${when})`;
  if (!some[0]) return [{ title: `Rows each ${each}`, code: `${binned}${sizesBy(time)}` }];
  const [smooth, window, dated] = localNames(t, "smooth", "window", "dated");
  const moving = [
    `def ${smooth}(${window}: int = 7):`,
    `${dated} = ${rows}.set_index(${when})`,
    `return ${dated}[${listOf(some)}].rolling(${window}, min_periods=1).mean()`,
  ];
  return [
    { title: `Mean for each ${each}`, code: `${binned}[${listOf(some)}].mean()` },
    {
      title: ofLastRows(`${some[0]} over time`, table),
      code: `${rows}[${listOf([time, some[0]])}]`,
    },
    { title: ofLastRows("Moving average", table), code: moving.join("\n    ") },
  ];
}

/**
 * For a table whose only times are the numbers of years.
 * @type {(t: string, numbers: string[]) => Idea[]}
 */
function ideasByYear(t, numbers) {
  const year = numbers.find((name) => /(^|[ _])year$/i.test(name));
  const some = numbers.filter((name) => name !== year).slice(0, MAX_SERIES);
  if (year === undefined || some.length === 0) return [];
  const code = `${t}.groupby(${quoted(year)})[${listOf(some)}].mean()`;
  return [{ title: "Mean for each year", code }];
}

/** @type {(t: string, key: string, numbers: string[], distinct: number) => Idea[]} */
function ideasByGroup(t, key, [number], distinct) {
  const groups = `${t}.groupby(${quoted(key)})`;
  const top = distinct <= MAX_BARS ? "" : `.nlargest(${MAX_BARS})`;
  const counts = { title: `Rows by ${key}`, code: `${groups}${sizesBy(key)}${top}` };
  if (number === undefined) return [counts];
  const means = `${groups}[${quoted(number)}].mean()${top}`;
  return [{ title: `Mean ${number} by ${key}`, code: means }, counts];
}

/** @type {(table: StoredTable, numbers: string[]) => Idea[]} */
function ideasOfNumbers(table, [x, y]) {
  if (x === undefined) return [];
  const t = referenceTo(table);
  const spread = {
    title: `The spread of ${x}`,
    code: histogramOf(`${t}[${quoted(x)}].to_numpy()`, t),
  };
  if (y === undefined) return [spread];
  const pairs = `${t}[${listOf([x, y])}]${lastRows(table)}.sort_values(${quoted(x)})`;
  return [{ title: ofLastRows(`${y} against ${x}`, table), code: pairs }, spread];
}

/** @type {(table: StoredTable, profile: Profile) => Idea[]} */
export function tableIdeas(table, profile) {
  const t = referenceTo(table);
  const { time, numbers, texts } = columnsByKind(table);
  const fewest = Math.max(
    0,
    texts.findIndex((_, i) => profile[i] > 1 && profile[i] <= MAX_BARS),
  );
  const inTime =
    time === undefined ? ideasByYear(t, numbers) : ideasOverTime(table, time, numbers, profile);
  const inGroups = texts[0] ? ideasByGroup(t, texts[fewest], numbers, profile[fewest]) : [];
  const last = { title: "The last rows", code: `${t}.tail(20)` };
  return [...inTime, ...inGroups, ...ideasOfNumbers(table, numbers), last].slice(0, MAX_IDEAS);
}
