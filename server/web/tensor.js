// Reads the tensors and tables in an answer.

/** @typedef {number | string | boolean | bigint} Value Number() suits any but a string tensor's. */
/** @typedef {{dtype: string, shape: number[], data: ArrayLike<Value>}} Tensor row-major */
/** @typedef {Tensor & {indices?: number[][]}} Output `data` holds a sparse one's values */
/** @typedef {{name: string, dtype: string, timezone?: string}} Field a column's description */
/** @typedef {Field & {data: ArrayLike<Value>}} Column */

/**
 * Whether its elements come as text, or may.
 * @param {string} dtype
 */
export const isText = (dtype) => /^(string|datetime64|timedelta64)/.test(dtype);

/** @param {number[]} shape */
export const countOf = (shape) => shape.reduce((count, size) => count * size, 1);

/** Marks a key such as "2024", which an object would otherwise move to its front. */
const IN_PLACE = "\0";

/**
 * As JSON.parse, but an integer that a number might round becomes a string, and `outputsOf` and
 * `decodeTable` find the names in their order.
 * @param {string} text from the server, whose floats all have a point or an exponent
 */
export function parseAnswer(text) {
  const stringOrLongInteger = /"[^"\\]*(?:\\.[^"\\]*)*":?|(?<=[[,:])-?\d{16,}(?=[\],}])/g;
  /** @param {string} token */
  const protect = (token) =>
    token[0] === '"' ? token.replace(/^"(?=\d+":$)/, '"\\u0000') : `"${token}"`;
  const isAtRisk = /int64"|timedelta64|"\d+":/.test(text);
  return JSON.parse(isAtRisk ? text.replace(stringOrLongInteger, protect) : text);
}

/**
 * @param {object} json from parseAnswer
 * @returns {[string, any][]}
 */
const membersOf = (json) =>
  Object.entries(json).map(([key, value]) => [key[0] === IN_PLACE ? key.slice(1) : key, value]);

/** @param {number} bits */
function float16(bits) {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  const sign = bits >> 15 ? -1 : 1;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 2 ** (exponent - 15) * (1 + fraction) : 2 ** -14 * fraction);
}

/** @type {Record<string, (bytes: ArrayBuffer) => ArrayLike<Value>>} */
const READERS = {
  bool: (bytes) => new Uint8Array(bytes),
  int8: (bytes) => new Int8Array(bytes),
  int16: (bytes) => new Int16Array(bytes),
  int32: (bytes) => new Int32Array(bytes),
  int64: (bytes) => new BigInt64Array(bytes),
  uint8: (bytes) => new Uint8Array(bytes),
  uint16: (bytes) => new Uint16Array(bytes),
  uint32: (bytes) => new Uint32Array(bytes),
  uint64: (bytes) => new BigUint64Array(bytes),
  float16: (bytes) => new Float32Array(new Uint16Array(bytes)).map(float16),
  bfloat16: (bytes) =>
    new Float32Array(new Uint32Array(new Uint16Array(bytes)).map((bits) => bits << 16).buffer),
  float32: (bytes) => new Float32Array(bytes),
  float64: (bytes) => new Float64Array(bytes),
  complex64: (bytes) => new Float32Array(bytes),
  complex128: (bytes) => new Float64Array(bytes),
};

/** @param {string} b64 */
function bytesOf(b64) {
  const binary = atob(b64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes.buffer;
}

/**
 * @param {any} json a tensor in any form that the server answers with
 * @returns {Output}
 */
export function decodeTensor({ dtype, shape, data, b64, dense_shape, indices, values }) {
  if (dense_shape) return { dtype, shape: dense_shape.map(Number), data: values, indices };
  const flat = b64 === undefined ? [data].flat(Infinity) : READERS[dtype](bytesOf(b64));
  const pair = dtype.startsWith("complex") ? [2] : []; // shown as a last axis
  return { dtype, shape: [...shape.map(Number), ...pair], data: flat };
}

/** @param {any} json */
const isTensor = (json) => json?.dtype === null || typeof json?.dtype === "string";

/**
 * Whether an output is a table: in the typed form, or as a description.
 * @param {any} json
 */
export const isTable = (json) =>
  json?.columns instanceof Object &&
  !isTensor(json.columns) &&
  Object.keys(json).length === 1 &&
  Object.values(json.columns).every(isTensor);

/**
 * A vector as a column. Complex numbers become text, as Python writes them.
 * @param {string} name
 * @param {any} json
 * @returns {Column}
 */
export function decodeColumn(name, json) {
  const { dtype, shape, data } = decodeTensor(json);
  const written = (/** @type {unknown} */ _, /** @type {number} */ row) =>
    `${data[2 * row]}+${data[2 * row + 1]}j`.replace("+-", "-");
  const isComplex = dtype.startsWith("complex");
  const values = isComplex ? Array.from({ length: countOf(shape) / 2 }, written) : data;
  return { name, dtype, timezone: json.timezone, data: values };
}

/** @param {{columns: object}} json a table in the typed form */
export const decodeTable = ({ columns }) =>
  membersOf(columns).map(([name, json]) => decodeColumn(name, json));

/**
 * The tensors and tables, or descriptions of them, in an answer. Their names are such as
 * `top.values` or `outputs[1]`, and a lone one's is empty.
 * @param {any} json
 * @returns {[string, any][]}
 */
export function outputsOf(json, name = "") {
  if (!(json instanceof Object)) return [];
  if (isTensor(json) || isTable(json)) return [[name, json]];
  return membersOf(json).flatMap(([key, value]) =>
    outputsOf(value, Array.isArray(json) ? `${name}[${key}]` : name ? `${name}.${key}` : key),
  );
}
