// Numbers and shapes, as people read them.

/** @param {number} count */
export const formatCount = (count) => count.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} one
 */
export const plural = (count, one, many = `${one}s`) =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/**
 * @param {number} value
 * @param {number} digits the most that are significant
 */
export const rounded = (value, digits) => String(Number(value.toPrecision(digits)));

/** @param {number} bytes */
export function formatBytes(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${rounded(bytes / 1000 ** power, 3)} ${["B", "kB", "MB", "GB"][power]}`;
}

/** @param {number} ms */
export function formatDuration(ms) {
  if (ms < 1) return `${Math.round(ms * 1000)} µs`;
  return ms < 1000 ? `${rounded(ms, 3)} ms` : `${rounded(ms / 1000, 3)} s`;
}

/**
 * Such as `float32 [?, 3]`, where `?` is what is not yet known.
 * @param {{dtype?: string | null, shape?: (number | null)[] | null, columns?: object}} output
 */
export function formatType({ dtype, shape, columns }) {
  if (columns && !dtype) return "table";
  return `${dtype ?? "?"} [${shape ? shape.map((size) => size ?? "?").join(", ") : "…"}]`;
}

/** @param {number} value of a float32, which is given the fewest digits that still name it */
function shortestFloat32(value) {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return Number(value.toPrecision(9));
}

/**
 * An element, with the digits that the server printed.
 * @param {import("./tensor.js").Value} value
 * @param {string} dtype
 */
export function formatValue(value, dtype) {
  if (dtype === "bool") return String(Boolean(value));
  if (dtype === "float32" && typeof value === "number" && value % 1 && Math.fround(value) === value)
    value = shortestFloat32(value);
  const text = Object.is(value, -0) ? "-0" : String(value);
  if (typeof value !== "number" || !dtype.includes("float") || /[.e]/.test(text)) return text;
  return Math.abs(value) < 1e16 ? `${text}.0` : value.toExponential();
}

/**
 * Writes all of a column's times to one precision, which is the least that loses nothing.
 * @param {ArrayLike<import("./tensor.js").Value>} times in ISO 8601
 */
function timeFormatter(times) {
  let [digits, hasClock] = [0, false];
  for (let i = 0; i < times.length; i++) {
    const [, clock = "", fraction = ""] =
      /T([\d:]+)(?:\.(\d*?)0*(?!\d))?/.exec(`${times[i]}`) ?? [];
    digits = Math.max(digits, fraction.length);
    hasClock ||= /[1-9]/.test(clock + fraction) || /T.*[Z+-]/.test(`${times[i]}`);
  }
  /** @type {(all: string, clock: string, fraction?: string) => string} */
  const shorten = (_, clock, fraction = "") =>
    hasClock ? ` ${clock}${fraction.slice(0, digits && digits + 1)}` : "";
  return (/** @type {import("./tensor.js").Value} */ time) =>
    `${time}`.replace(/T([\d:]+)(\.\d+)?/, shorten);
}

/**
 * Gives the text of each of a column's rows.
 * @param {{dtype: string, data: ArrayLike<import("./tensor.js").Value>}} column
 * @returns {(row: number) => string}
 */
export function columnFormatter({ dtype, data }) {
  if (!dtype.startsWith("datetime64")) return (row) => formatValue(data[row], dtype);
  const format = timeFormatter(data);
  return (row) => format(data[row]);
}
