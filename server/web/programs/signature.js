// Asks the server what a program's text takes, without running it.
import { jsonOf, send } from "../client/api.js";

/**
 * As POST /signature lists it.
 * @typedef {{name: string, takes: string, if_absent: "default" | "variable" | "error"}} Parameter
 */

/** @type {Record<string, [type: string, example: string]>} */
const KINDS = {
  int64: ["int", "Such as 7"],
  float64: ["float", "Such as 0.5"],
  bool: ["bool", "true or false"],
  string: ["str", "Any text"],
  table: ["DataFrame", 'Such as [{"a": 1}, {"a": 2}]'],
  any: ["", "Such as 1, 2, 3"],
};

/**
 * @param {Parameter} parameter
 * @returns {import("../run/feeds.js").Feed}
 */
function feedOf({ name, takes, if_absent }) {
  const [type, example] = KINDS[takes];
  const hint = if_absent === "default" ? "Its default" : example;
  return { name, type, hint, takesText: takes === "string" };
}

/**
 * A free name that is stored needs no feed.
 * @param {string} code
 * @param {import("../client/stored.js").StoredData} stored
 * @param {AbortSignal} signal
 */
export async function readSignature(code, { tables, variables, sources }, signal) {
  const call = { method: "POST", path: "signature", body: JSON.stringify({ code }) };
  /** @type {{feeds: Parameter[], writes: string[]}} */
  const { feeds, writes } = await jsonOf(await send(call, signal));
  const names = new Set([...tables, ...variables, ...sources].map(({ name }) => name));
  const open = feeds.filter(({ name, if_absent }) => if_absent !== "variable" || !names.has(name));
  return {
    feeds: open.map(feedOf),
    needsFeeds: open.some(({ if_absent }) => if_absent !== "default"),
    writes,
  };
}
