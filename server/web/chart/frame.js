// Finds the columns to draw in a run's answer.
import { decodeColumn, decodeTable, decodeTensor, isTable } from "../tensor.js";
import { ChartError, MAX_SERIES } from "./arrange.js";

/** @import { ChartOptions, Frame } from "./arrange.js" */
/** @typedef {[name: string, json: any]} Output */

/** @param {Output} output */
const rankOf = ([, json]) => (isTable(json) ? -1 : (json.shape ?? json.dense_shape).length);

/** @type {(outputs: Output[], name: string) => Output} */
function outputNamed(outputs, name) {
  const output = outputs.find(([each]) => each === name);
  if (output) return output;
  const names = outputs.slice(0, 20).map(([each]) => `"${each}"`);
  throw new ChartError(`There is no output "${name}". The answer has ${names.join(", ")}.`);
}

/** @type {(json: any, options: ChartOptions) => import("../tensor.js").Column[]} */
function matrixColumns(json, { x, series }) {
  const { dtype, shape, data } = decodeTensor(json);
  const [height, width] = shape;
  const names = [x, ...(series ?? Array(MAX_SERIES + 1).keys())].map(String);
  return [...new Set(names)]
    .filter((name) => /^\d+$/.test(name) && Number(name) < width)
    .map((name) => ({
      name,
      dtype,
      data: Array.from({ length: height }, (_, row) => data[row * width + Number(name)]),
    }));
}

/**
 * Without a name it takes the first table, or else the vectors of one length together, the first
 * matrix, or the scalars together. `x` may also name another output that is a vector.
 * @param {Output[]} outputs
 * @param {string | undefined} name
 * @param {ChartOptions} options
 * @returns {Frame & {isScalar?: boolean}}
 */
export function frameOf(outputs, name, options) {
  const candidates = name ? [outputNamed(outputs, name)] : outputs;
  const first = [-1, 1, 2, 0]
    .map((rank) => candidates.find((output) => rankOf(output) === rank))
    .find(Boolean);
  if (!first || first[1].dense_shape)
    throw new ChartError("A chart takes a table, or a dense tensor of up to two axes.");
  const [rank, json] = [rankOf(first), first[1]];
  if (rank < 0) return { columns: decodeTable(json) };

  const isAlike = (/** @type {Output} */ [, { shape }]) =>
    `${shape}` === `${json.shape.slice(0, 1)}`;
  const alike = outputs.filter(
    (output) =>
      isAlike(output) && (output[0] === options.x || (rank < 2 && candidates.includes(output))),
  );
  const columns = alike.map(([each, tensor]) => decodeColumn(each, tensor));
  if (rank < 2) return { columns, isScalar: rank === 0 };
  return { columns: [...columns, ...matrixColumns(json, options)], isMatrix: true };
}
