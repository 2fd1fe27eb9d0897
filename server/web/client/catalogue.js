// The server's description of its ops and functions.
import { getJson } from "./api.js";

/**
 * @typedef {object} Argument
 * @property {string} name
 * @property {string} kind
 * @property {string} summary
 * @property {boolean} required
 * @property {unknown} [default]
 * @property {string} [absent] what leaving it out means
 * @property {string[]} [choices]
 */
/**
 * @typedef {object} Op
 * @property {string} name
 * @property {string} [alias]
 * @property {string} family
 * @property {string} summary
 * @property {string[]} dtypes
 * @property {Argument[]} arguments
 * @property {object} example
 */

/** @type {Op[] | undefined} */
let ops;

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Op[]>}
 */
export const loadOps = async (signal) => (ops ??= (await getJson("ops", signal)).ops);

/** @type {import("../programs/completion.js").Callable[] | undefined} */
let functions;

/**
 * All that a program may call. The ops are those of `td`.
 * @param {AbortSignal} signal
 */
export async function loadFunctions(signal) {
  if (functions) return functions;
  const [listed, all] = await Promise.all([getJson("functions", signal), loadOps(signal)]);
  const ofTd = all.map((op) => ({
    name: op.name,
    owner: "td",
    parameters: op.arguments.map(({ name }) => name),
  }));
  return (functions = [...listed.functions, ...ofTd]);
}

/**
 * As the server matches names: without case or underscores.
 * @param {string} text
 */
export const folded = (text) => text.toLowerCase().replaceAll("_", "");

/** @param {Op} op */
export const writesState = (op) => op.family === "State";
