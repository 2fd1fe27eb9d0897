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
 * @param {{dtype: string | null, shape: (number | null)[] | null}} tensor
 */
export function formatType({ dtype, shape }) {
  return `${dtype ?? "?"} [${shape ? shape.map((size) => size ?? "?").join(", ") : "…"}]`;
}

/**
 * An element, with the digits that the server printed.
 * @param {import("./tensor.js").Value} value
 * @param {string} dtype
 */
export function formatValue(value, dtype) {
  const text = Object.is(value, -0) ? "-0" : String(value);
  if (typeof value !== "number" || !dtype.includes("float") || /[.e]/.test(text)) return text;
  return Math.abs(value) < 1e16 ? `${text}.0` : value.toExponential();
}
