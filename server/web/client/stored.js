// The lists of what the server keeps.
import { getJson } from "./api.js";

/** @typedef {{name: string, version: number}} StoredGraph */
/**
 * @typedef {object} StoredVariable
 * @property {string} name
 * @property {number} [version] which an array of a source lacks
 * @property {string} dtype
 * @property {number[]} shape
 * @property {true} [sparse]
 * @property {string} [source] the mounted store that it is an array of, which cannot be written
 * @property {string[]} [dimensions] the names of a source's axes
 * @property {Record<string, unknown>} [attributes] a source's
 */
/**
 * @typedef {object} StoredTable
 * @property {string} name
 * @property {number} version
 * @property {number} rows
 * @property {import("../tensor.js").Field[]} columns
 */
/** @typedef {{graphs: StoredGraph, variables: StoredVariable, tables: StoredTable}} Kinds */
/**
 * @typedef {object} StoredData
 * @property {StoredTable[]} tables
 * @property {StoredVariable[]} variables
 * @property {{name: string, error?: string}[]} sources whose arrays are among the variables
 */

/**
 * @template {keyof Kinds} Kind
 * @param {Kind} kind
 * @param {AbortSignal} [signal]
 * @returns {Promise<Kinds[Kind][]>}
 */
export const listStored = async (kind, signal) => (await getJson(kind, signal))[kind];

/**
 * Tables and variables share their names.
 * @param {AbortSignal} [signal]
 * @returns {Promise<StoredData>}
 */
export async function listData(signal) {
  const [tables, { variables, sources = [] }] = await Promise.all([
    listStored("tables", signal),
    getJson("variables", signal),
  ]);
  return { tables, variables, sources };
}

/**
 * The graphs and programs that name a table or a variable.
 * @param {string} name
 * @returns {Promise<StoredGraph[]>}
 */
export const listUsers = async (name) =>
  (await getJson("graphs", undefined, { uses: name })).graphs;
