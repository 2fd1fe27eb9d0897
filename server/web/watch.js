// Reads server-sent events with fetch, since EventSource could send a key only in the URL.
import { checkAnswerLength, piecesOf, Problem, send } from "./client/api.js";

const RETRY_MS = 1000;

/** @param {Response} response */
async function* eventsOf(response) {
  let line = "";
  let event = { type: "", data: "" };
  for await (const piece of piecesOf(response)) {
    const [rest, ...starts] = piece.split("\n");
    checkAnswerLength((line += rest).length);
    for (const start of starts) {
      if (line.startsWith("event:")) event.type = line.slice("event:".length).trim();
      if (line.startsWith("data:")) event.data += line.slice("data:".length).trim();
      if (!line) {
        if (event.data) yield event;
        event = { type: "", data: "" };
      }
      line = start;
    }
  }
}

/** @param {unknown} error */
const mayPass = (error) =>
  error instanceof Problem && (error.code === "unreachable" || Number(error.status) >= 500);

/**
 * @param {import("./client/api.js").Call} call of a run
 * @returns {import("./client/api.js").Call}
 */
function watchCallOf({ path, query, body }) {
  const { code, fetch, feed = {} } = JSON.parse(typeof body === "string" && body ? body : "{}");
  const feeds = Object.entries(feed).map(([name, value]) => [name, JSON.stringify(value)]);
  const rest = { ...(code && { code }), ...(fetch && { fetch: `${fetch}` }) };
  return {
    method: "GET",
    path: path.replace(/run$/, "watch"),
    query: { ...query, ...rest, ...Object.fromEntries(feeds) },
  };
}

/**
 * Follows a graph until the signal aborts, and reconnects when the stream is lost. It ends only by
 * throwing: a refusal that another try would not mend, or the signal's reason.
 * @param {import("./client/api.js").Call} call a run's: `run` or `graphs/NAME/run`, with any
 *     query, and any body of JSON
 * @param {AbortSignal} signal
 * @param {{onResult(text: string): void, onProblem(problem: Problem): void, onLost(): void}} handlers
 */
export async function watch(call, signal, { onResult, onProblem, onLost }) {
  for (;;) {
    try {
      for await (const { type, data } of eventsOf(await send(watchCallOf(call), signal))) {
        signal.throwIfAborted();
        if (type === "result") onResult(data);
        if (type === "problem") onProblem(new Problem(JSON.parse(data)));
      }
    } catch (error) {
      if (!mayPass(error)) throw error;
    }
    signal.throwIfAborted();
    onLost();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
