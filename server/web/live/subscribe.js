// The way in to live results, for the playground and for <tensord-chart>.
import { Switchboard } from "./switchboard.js";

/** @import { Server, WatchEvent } from "./stream.js" */
/** @typedef {{graph?: string, query?: Record<string, string>, body?: string}} Watch as POST /watch takes */

/** The server's limits, or a share of them. Passing one would have the whole stream refused. */
const MAX_WATCH_LENGTH = 2e6;
const MAX_PARAMETERS = 64;
const NAME = /^\w[\w.-]{0,127}$/;

/** @type {Map<string, Switchboard>} by server and key */
const switchboards = new Map();

/** @type {(key: string, watch: Watch, length: number) => string | false} */
function mistakeIn(key, { graph, query = {} }, length) {
  if (/[^ -~]/.test(key)) return "The key has a character that no key has. Copy it again.";
  if (graph !== undefined && !NAME.test(graph))
    return `"${graph}" cannot be a graph's name, which has only letters, digits, _ . and -.`;
  if ("format" in query) return "In a query, format is not a feed. Give the feeds as JSON.";
  if (Object.keys(query).length > MAX_PARAMETERS)
    return `A watch's query may have ${MAX_PARAMETERS} feeds. Give them as JSON.`;
  return (
    length > MAX_WATCH_LENGTH &&
    `A watch's feeds may take ${MAX_WATCH_LENGTH / 1e6} MB. Store a larger one as a variable.`
  );
}

/**
 * Skips to the newest event while the page is busy, and rests for as long as the last one took.
 * @param {(event: WatchEvent) => void} listener
 * @param {AbortSignal} signal
 */
function paced(listener, signal) {
  /** @type {WatchEvent | undefined} */
  let pending;
  let freeAt = 0;
  function deliver() {
    const [event, started] = [pending, performance.now()];
    pending = undefined;
    if (event && !signal.aborted) listener(event);
    freeAt = 2 * performance.now() - started;
  }
  return (/** @type {WatchEvent} */ event) => {
    if (!pending) setTimeout(deliver, freeAt - performance.now());
    pending = event;
  };
}

/**
 * Reports a run's events until the signal aborts, whatever fails meanwhile.
 * @param {Server} server
 * @param {Watch} watch
 * @param {AbortSignal} signal
 * @param {(event: WatchEvent) => void} onEvent
 */
export function subscribe(server, watch, signal, onEvent) {
  const text = JSON.stringify(watch, (_, value) =>
    typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value,
  );
  const listener = paced(onEvent, signal);
  const detail = mistakeIn(server.key, watch, text.length);
  const refusal = { title: "Cannot be watched", code: "bad_value", detail };
  if (detail) listener({ type: "failure", data: JSON.stringify(refusal) });
  if (detail || signal.aborted) return;

  const name = `${server.root} ${server.key}`;
  const switchboard = switchboards.get(name) ?? new Switchboard(server);
  switchboards.set(name, switchboard);
  switchboard.add(text, listener);
  signal.addEventListener("abort", () => {
    switchboard.remove(text, listener);
    if (!switchboard.isIdle) return;
    switchboard.close();
    switchboards.delete(name);
  });
}
