// Where an axis has ticks, and what they say.

/** @import { XAxis } from "./arrange.js" */
/** @typedef {{value: number, label: string}} Tick */

const [SECOND, MINUTE, HOUR, DAY] = [1e3, 60e3, 3600e3, 86400e3];
const MONTH = 30.44 * DAY;

/** Round steps of less than a month, in milliseconds. */
const STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12, 24, 48, 7 * 24, 14 * 24].map((hours) => hours * HOUR),
];
const MONTH_STEPS = [
  1,
  2,
  3,
  6,
  ...[1, 10, 100, 1e3, 1e4, 1e5].flatMap((n) => [12 * n, 24 * n, 60 * n]),
];
const MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const FIRST_MONDAY = 4 * DAY;

const MAX_CATEGORY_LENGTH = 20;

/**
 * The last position whose value is at most this one, or else the first.
 * @type {(sorted: Float64Array, value: number) => number}
 */
function positionOf(sorted, value) {
  let [low, high] = [0, sorted.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (sorted[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * Round times by the clock on the wall, at least `least` apart.
 * @type {(from: number, to: number, least: number) => number[]}
 */
function roundTimes(from, to, least) {
  const step = STEPS.find((each) => each >= least);
  const months = MONTH_STEPS.find((each) => each * MONTH >= least) ?? Infinity;
  const start = new Date(from);
  const month = Math.floor((start.getUTCFullYear() * 12 + start.getUTCMonth()) / months) * months;
  /** @param {number} i */
  const timeAt = (i) =>
    step
      ? FIRST_MONDAY + (Math.floor((from - FIRST_MONDAY) / step) + i) * step
      : new Date(0).setUTCFullYear(0, month + i * months);
  const times = [];
  for (let i = 0; timeAt(i) <= to; i++) if (timeAt(i) >= from) times.push(timeAt(i));
  return times;
}

/**
 * Each says as much as tells it from the one before.
 * @param {number[]} times
 */
function timeLabels(times) {
  const dates = times.map((time) => new Date(time));
  const isOn = (/** @type {number} */ unit) => times.every((time) => time % unit === 0);
  const isMonthly = times.length > 1 && isOn(DAY) && dates.every((date) => date.getUTCDate() === 1);
  const isYearly = isMonthly && dates.every((date) => !date.getUTCMonth());
  const clockLength = isOn(MINUTE) ? 5 : isOn(SECOND) ? 8 : 12;
  return dates.map((date, i) => {
    const [year, month] = [date.getUTCFullYear(), MONTH_NAMES[date.getUTCMonth()]];
    const day = `${date.getUTCDate()} ${month}`;
    const newYear = year === dates[i - 1]?.getUTCFullYear() ? "" : ` ${year}`;
    if (isMonthly) return isYearly ? `${year}` : month + newYear;
    if (isOn(DAY)) return day + newYear;
    const clock = date.toISOString().split("T")[1].slice(0, clockLength);
    return Math.floor(times[i] / DAY) === Math.floor(times[i - 1] / DAY)
      ? clock
      : `${day} ${clock}`;
  });
}

/**
 * Ticks in the zone of the times themselves, and no finer than they are.
 * @type {(x: XAxis, least: number, count: number) => Tick[]}
 */
export function timeTicks({ values, offsets }, least, count) {
  const offsetAt = (/** @type {number} */ time) => offsets?.[positionOf(values, time)] ?? 0;
  const [from, to] = [values[0], values[values.length - 1]].map((time) => time + offsetAt(time));
  const round = roundTimes(from, to, Math.max((to - from) / count, 0.9 * least));
  const times = round.length > 1 ? round : [...new Set([from, to])];
  return timeLabels(times).map((label, i) => ({
    value: times[i] - offsetAt(times[i] - offsetAt(times[i])),
    label,
  }));
}

/** @type {(x: XAxis, count: number) => Tick[]} */
export function categoryTicks({ values, textAt }, count) {
  const ticks = [];
  for (let stop = 0; stop < values.length; stop += Math.ceil(values.length / count)) {
    const letters = [...textAt(stop).slice(0, 2 * MAX_CATEGORY_LENGTH + 2)];
    if (letters.length > MAX_CATEGORY_LENGTH)
      letters.splice(MAX_CATEGORY_LENGTH - 1, Infinity, "…");
    if (values[stop] !== ticks.at(-1)?.value)
      ticks.push({ value: values[stop], label: letters.join("") });
  }
  return ticks;
}

/**
 * The shorter of 1,200,000 and 1.2M, for all the ticks of an axis. A year has no comma.
 * @param {number[]} values
 * @param {number} exponent of the power of ten that they have been divided by
 */
export function numberLabels(values, exponent) {
  const largest = Math.max(...values.map(Math.abs));
  const tidy = values.map((value) => (Math.abs(value) < largest * 1e-14 ? 0 : value + 0));
  /** @param {Intl.NumberFormatOptions} style */
  const written = (style) =>
    tidy.map(new Intl.NumberFormat("en", { maximumSignificantDigits: 15, ...style }).format);
  const plain = written({ useGrouping: largest >= 1e4 });
  /** @type {(_: string, power: string) => string} */
  const shifted = (_, power) => `e${Number(power) + exponent}`;
  const scientific = written({ notation: "scientific" }).map((text) =>
    text.replace(/E(.*)/, shifted),
  );
  if (exponent) return scientific.map((text, i) => (tidy[i] ? text : "0"));
  const compact = written({ notation: "compact" });
  return largest >= 1e5 && compact.every((text) => text.length <= 6) ? compact : plain;
}
