// Follows what a run would answer, with the playground's key.
import { Problem, urlOf } from "./client/api.js";
import { askForKey, storedKey } from "./client/key.js";
import { subscribe } from "./live/subscribe.js";

/** @import { Call } from "./client/api.js" */
/** @typedef {{onResult(text: string): void, onProblem(problem: Problem): void, onLost(): void}} Handlers */

/**
 * @param {Call} call
 * @returns {import("./live/subscribe.js").Watch}
 */
function watchOf({ path, query, headers, body }) {
  const name = /^graphs\/(.*)\/\w+$/.exec(path)?.[1];
  const graph = name && decodeURIComponent(name);
  const text = typeof body === "string" ? body : undefined;
  const isCode = text && headers?.["Content-Type"] === "text/x-python";
  return isCode ? { graph, query: { ...query, code: text } } : { graph, query, body: text };
}

/**
 * The call that follows the same run, for copying as code.
 * @param {Call} call a run's
 * @returns {Call}
 */
export function watchCallOf(call) {
  const { graph, query = {}, body } = watchOf(call);
  if (body && body.trim() !== "{}") {
    const watches = [{ graph, ...(Object.keys(query).length && { query }), body }];
    return { method: "POST", path: "watch", body: JSON.stringify({ watches }), isStream: true };
  }
  return { method: "GET", path: call.path.replace(/run$/, "watch"), query, isStream: true };
}

/** @param {Problem} problem */
const mayPass = ({ code, status = 0 }) => code === "unreachable" || status === 429 || status >= 500;

/**
 * Rejects with a refusal that another try would not mend, or with the signal's reason.
 * @type {(call: Call, key: string, signal: AbortSignal, handlers: Handlers) => Promise<never>}
 */
function follow(call, key, signal, { onResult, onProblem, onLost }) {
  const refused = new AbortController();
  const until = AbortSignal.any([signal, refused.signal]);
  const root = urlOf({ method: "GET", path: "" });
  subscribe({ root, key }, watchOf(call), until, ({ type, data }) => {
    if (type === "result") return onResult(data);
    const problem = new Problem(JSON.parse(data));
    if (type === "problem") return onProblem(problem);
    if (!mayPass(problem)) return refused.abort(problem);
    if (problem.status) onProblem(problem);
    onLost();
  });
  return new Promise((_, reject) => {
    until.throwIfAborted();
    until.addEventListener("abort", () => reject(until.reason));
  });
}

/**
 * Follows a run until the signal aborts, and reconnects when the stream is lost or dead. It ends
 * only by throwing: a refusal that another try would not mend, or the signal's reason.
 * @param {Call} call a run's: `run` or `graphs/NAME/run`, with any query, and a body of JSON or Python
 * @param {AbortSignal} signal
 * @param {Handlers} handlers
 */
export async function watch(call, signal, handlers) {
  for (;;) {
    const key = storedKey();
    await follow(call, key ?? "", signal, handlers).catch(async (error) => {
      const reason = key ? "The server refused that key." : "This server needs a key.";
      if (error.status !== 401 || (storedKey() === key && !(await askForKey(reason)))) throw error;
    });
  }
}
