// A tensor that is read a window at a time, whether it lies in this page or on the server.
import { pathOf, Problem, send, textOf } from "./client/api.js";
import { countOf, decodeTensor, isText, parseAnswer } from "./tensor.js";

/** @import { Output, Value } from "./tensor.js" */

/** @typedef {{start: number, count: number, step: number}} Run positions along one axis */
/**
 * @typedef {object} Source
 * @property {string} dtype
 * @property {number[]} shape
 * @property {(runs: Run[]) => Promise<ArrayLike<Value>>} read takes a run for each axis
 * @property {string[]} [columns] names, in place of numbers
 * @property {Source} [entries] a sparse tensor's indices and values, as a table
 */

/** Smaller windows, which are those that a table prints, come with the server's own digits. */
const LEAST_BINARY = 20_000;

/** @returns {Run} */
export const run = (/** @type {number} */ start, count = 1, step = 1) => ({ start, count, step });

/**
 * Every `step`-th position of an axis.
 * @param {number} size
 * @param {number} step
 */
export const every = (size, step) => run(0, Math.ceil(size / step), step);

/** @param {Run[]} runs */
const windowSize = (runs) => countOf(runs.map(({ count }) => count));

/**
 * @param {number[]} shape
 * @param {(offset: number) => Value} valueAt
 * @param {Run[]} runs
 */
function readDense(shape, valueAt, runs) {
  /** @type {Value[]} */
  const values = [];
  /** @type {(axis: number, offset: number) => unknown} */
  const visit = (axis, offset) => {
    if (axis === shape.length) return values.push(valueAt(offset));
    const { start, count, step } = runs[axis];
    for (let i = 0; i < count; i++) visit(axis + 1, offset * shape[axis] + start + i * step);
  };
  visit(0, 0);
  return values;
}

/**
 * @param {Required<Output>} tensor
 * @param {Run[]} runs
 */
function readSparse({ dtype, data, indices }, runs) {
  const values = Array(windowSize(runs)).fill({ string: "", bool: false }[dtype] ?? 0);
  indices.forEach((index, entry) => {
    const offset = runs.reduce((outer, { start, count, step }, axis) => {
      const i = (index[axis] - start) / step;
      return Number.isInteger(i) && i >= 0 && i < count ? outer * count + i : NaN;
    }, 0);
    if (offset >= 0) values[offset] = data[entry];
  });
  return values;
}

/**
 * @param {Required<Output>} tensor
 * @returns {Source}
 */
function entriesOf({ dtype, shape, data, indices }) {
  const columns = [...shape.map((_, axis) => `axis ${axis}`), "value"];
  const size = [indices.length, columns.length];
  /** @param {number} offset */
  const valueAt = (offset) => {
    const entry = Math.floor(offset / columns.length);
    const index = indices[entry][offset % columns.length];
    return index === undefined ? data[entry] : BigInt(index);
  };
  return { dtype, shape: size, columns, read: async (runs) => readDense(size, valueAt, runs) };
}

/**
 * @param {Output} tensor
 * @returns {Source}
 */
export function localSource(tensor) {
  const { dtype, shape, data, indices } = tensor;
  if (!indices)
    return { dtype, shape, read: async (runs) => readDense(shape, (i) => data[i], runs) };
  const sparse = { ...tensor, indices };
  const read = async (/** @type {Run[]} */ runs) => readSparse(sparse, runs);
  return { dtype, shape, read, entries: entriesOf(sparse) };
}

/**
 * A variable, or a slice of one. Only the windows that are read cross the network.
 * @param {{name: string, dtype: string, shape: number[]}} variable
 * @param {string} slice in the server's notation, which only the server reads
 * @param {AbortSignal} signal
 * @returns {Promise<Source>}
 */
export async function variableSource({ name, dtype, shape }, slice, signal) {
  const input = { variable: name, slice };
  /** @type {(path: string, body: object, query?: Record<string, string>) => Promise<Response>} */
  const post = (path, body, query) =>
    send({ method: "POST", path, query, body: JSON.stringify(body) }, signal);

  /** @param {Run[]} runs */
  async function read(runs) {
    const part = runs
      .map(({ start, count, step }) => `${start}:${start + count * step}:${step}`)
      .join();
    const layout = windowSize(runs) >= LEAST_BINARY && !isText(dtype) ? "b64" : "flat";
    const path = pathOf("variables", name);
    const response = await (slice
      ? post("index", { input, slice: part || "..." }, { layout })
      : send({ method: "GET", path, query: { slice: part || "...", layout } }, signal));
    const tensor = decodeTensor(parseAnswer(await textOf(response)));
    if (tensor.dtype !== dtype || tensor.data.length !== windowSize(runs))
      throw new Problem({
        title: "The variable has changed",
        detail: "Its dtype or shape is no longer what this page shows. Refresh to see it.",
      });
    return tensor.data;
  }

  const sliced = slice ? (await (await post("shape", { input })).json()).data : shape;
  return { dtype, shape: sliced, read };
}

/**
 * The last axes of a source, at one position of those before them.
 * @param {Source} source
 * @param {number[]} position
 * @returns {Source}
 */
export function sourceAt(source, position) {
  const shape = source.shape.slice(position.length);
  const fixed = position.map((index) => run(index));
  return { ...source, shape, read: (runs) => source.read([...fixed, ...runs]) };
}

/**
 * A source with further axes of size 1 at its end.
 * @param {Source} source
 * @param {number} rank
 * @returns {Source}
 */
export function withRank(source, rank) {
  const shape = Array.from({ length: rank }, (_, axis) => source.shape[axis] ?? 1);
  return { ...source, shape, read: (runs) => source.read(runs.slice(0, source.shape.length)) };
}
