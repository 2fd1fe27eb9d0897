// The server's description of its ops.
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

/**
 * As the server matches names: without case or underscores.
 * @param {string} text
 */
export const folded = (text) => text.toLowerCase().replaceAll("_", "");

/** @param {Op} op */
export const writesState = (op) => op.family === "State";
