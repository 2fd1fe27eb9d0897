// A tensor or a table that is read a window at a time, whether it lies in this page or on the server.
import { pathOf, Problem, send, textOf } from "./client/api.js";
import { countOf, decodeTable, decodeTensor, isText, parseAnswer } from "./tensor.js";
import { readSlice } from "./views/slice.js";

/** @import { Column, Field, Output, Value } from "./tensor.js" */

/** @typedef {{start: number, count: number, step: number}} Run positions along one axis */
/** @typedef {{start: number, step: number}} Origin where an axis's positions lie in the whole */
/**
 * @typedef {object} Source
 * @property {string} dtype or "table"
 * @property {number[]} shape
 * @property {(runs: Run[]) => Promise<ArrayLike<Value>>} read takes a run for each axis
 * @property {Field[]} [fields] a table's columns
 * @property {(rows: Run, columns: number[]) => Promise<Column[]>} [pick] reads some of those
 * @property {Origin[]} [origins] for each axis of a slice
 * @property {Promise<void>} [changed] resolves if a read finds another version than the first did
 * @property {Source} [entries] a sparse tensor's indices and values, as a table
 */

/** Smaller windows, which are those that a table prints, come with the server's own digits. */
const MIN_BINARY = 20_000;

/** @returns {Run} */
export const run = (/** @type {number} */ start, count = 1, step = 1) => ({ start, count, step });

/**
 * Every `step`-th position of an axis.
 * @param {number} size
 * @param {number} step
 */
export const every = (size, step) => run(0, Math.ceil(size / step), step);

/** @param {Run} run */
const positionsOf = ({ start, count, step }) =>
  Array.from({ length: count }, (_, i) => start + i * step);

/**
 * The number that a position of a slice has in the whole.
 * @type {(source: Source, axis: number, position: number) => number}
 */
export const numberOf = ({ origins }, axis, position) =>
  (origins?.[axis]?.start ?? 0) + position * (origins?.[axis]?.step ?? 1);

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
 * @param {Field[]} fields
 * @param {number} height
 * @param {NonNullable<Source["pick"]>} pick
 * @returns {Source}
 */
function pickingSource(fields, height, pick) {
  /** @param {Run[]} runs */
  async function read([rows, across]) {
    const columns = await pick(rows, positionsOf(across));
    const valueAt = (/** @type {number} */ i) =>
      columns[i % across.count].data[Math.floor(i / across.count)];
    return Array.from({ length: rows.count * across.count }, (_, i) => valueAt(i));
  }
  return { dtype: "table", shape: [height, fields.length], fields, pick, read };
}

/** @param {Column[]} columns of a table that lies in this page, as decodeTable gives them */
export function tableSource(columns) {
  return pickingSource(columns, columns[0]?.data.length ?? 0, async (rows, picked) =>
    picked.map((i) => ({ ...columns[i], data: positionsOf(rows).map((r) => columns[i].data[r]) })),
  );
}

/** @param {Required<Output>} tensor */
function entriesOf({ dtype, shape, data, indices }) {
  const axes = shape.map((_, axis) => ({
    name: `axis ${axis}`,
    dtype: "int64",
    data: indices.map((index) => index[axis]),
  }));
  return tableSource([...axes, { name: "value", dtype, data }]);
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

const outdated = () =>
  new Problem({
    title: "It has changed",
    detail: "Its dtype or shape is no longer what this page shows. Refresh to see it.",
  });

/**
 * Gets parts of one stored thing, and notices when they come from different versions.
 * @param {string} path
 * @param {AbortSignal} [signal]
 */
function partReader(path, signal) {
  /** @type {string | undefined} */
  let firstTag;
  let onChange = () => {};
  return {
    /** @type {Promise<void>} */
    changed: new Promise((resolve) => (onChange = resolve)),
    /** @param {Record<string, string>} query */
    async get(query) {
      const response = await send({ method: "GET", path, query }, signal);
      const tag = /[0-9a-f]{16}/.exec(response.headers.get("ETag") ?? "")?.[0];
      if (tag !== (firstTag ??= tag)) onChange();
      return parseAnswer(await textOf(response));
    },
  };
}

/**
 * A variable, or a slice of one. Only the windows that are read cross the network.
 * @param {{name: string, dtype: string, shape: number[]}} variable
 * @param {string} slice in the server's notation
 * @param {AbortSignal} [signal]
 * @returns {Promise<Source>}
 */
export async function variableSource({ name, dtype, shape }, slice, signal) {
  const { get, changed } = partReader(pathOf("variables", name), signal);
  const body = JSON.stringify({ input: { variable: name, slice } });
  // The server checks the slice, and says what is wrong with it.
  const check = async () => (await send({ method: "POST", path: "shape", body }, signal)).json();
  const sliced = slice ? (await check()).data : shape;
  const { origins, narrow } = readSlice(slice, shape);
  const pair = dtype.startsWith("complex") ? [2] : []; // shown as a last axis

  /** @param {Run[]} runs */
  async function read(runs) {
    const stored = runs.slice(0, sliced.length);
    const layout = windowSize(runs) >= MIN_BINARY && !isText(dtype) ? "b64" : "flat";
    const part = decodeTensor(await get({ slice: narrow(stored), layout }));
    if (part.dtype !== dtype || part.data.length !== windowSize(stored) * countOf(pair))
      throw outdated();
    if (!pair.length) return part.data;
    const within = [run(0, windowSize(stored)), runs[sliced.length]];
    return readDense([windowSize(stored), 2], (i) => part.data[i], within);
  }

  return { dtype, shape: [...sliced, ...pair], read, origins, changed };
}

/**
 * A stored table. Only the rows and columns that are read cross the network.
 * @param {{name: string, rows: number, columns: Field[]}} table as GET /tables lists it
 * @param {AbortSignal} [signal]
 * @returns {Source}
 */
export function storedTableSource({ name, rows: height, columns: fields }, signal) {
  const { get, changed } = partReader(`tables/${encodeURIComponent(name)}`, signal);
  const source = pickingSource(fields, height, async ({ start, count, step }, picked) => {
    const wanted = picked.map((i) => fields[i]);
    const rows = `${start}:${Math.min(height, start + count * step)}:${step}`;
    const columns = decodeTable(
      await get({ rows, columns: JSON.stringify(wanted.map(({ name }) => name)) }),
    );
    if (columns.some(({ dtype, data }, i) => dtype !== wanted[i].dtype || data.length !== count))
      throw outdated();
    return columns;
  });
  return { ...source, changed };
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
  const origins = source.origins?.slice(position.length);
  return { ...source, shape, origins, read: (runs) => source.read([...fixed, ...runs]) };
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

/**
 * Some columns of a table, a matrix or a vector, under the names that people see.
 * @param {Source} source
 * @param {Run} rows
 * @param {Run} across
 * @returns {Promise<Column[]>}
 */
export async function readColumns(source, rows, across) {
  if (source.pick) return source.pick(rows, positionsOf(across));
  const values = await withRank(source, 2).read([rows, across]);
  return positionsOf(across).map((column, j) => ({
    name: headingOf(source, column),
    dtype: source.dtype,
    data: Array.from({ length: rows.count }, (_, i) => values[i * across.count + j]),
  }));
}

/** @type {(source: Source, column: number) => string} */
export const headingOf = (source, column) =>
  source.fields?.[column].name ??
  (source.shape.length < 2 ? "value" : `${numberOf(source, 1, column)}`);
