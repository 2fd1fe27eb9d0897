// Keeps one stream of POST /watch open: it notices a dead one, and tries again after any failure.
// It uses fetch, since EventSource can send neither a body nor a key in a header.

/** @typedef {{root: string, key: string}} Server its address ends in a slash */
/**
 * `result` and `problem` are the server's events. `failure` is the whole stream's: a refusal, or
 * with the code `unreachable` a lost connection. The `data` of the last two is a problem's JSON.
 * @typedef {object} WatchEvent
 * @property {string} type
 * @property {string} data
 * @property {boolean} [mayRepeat] it gives the present state, which need not be new
 */

/** The server is never silent for more than five seconds. */
const MAX_SILENCE_MS = 12_000;
const CHECK_MS = 1000;
const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 8000;

/** Parsing a longer answer would freeze the tab. */
const MAX_ANSWER_LENGTH = 64e6;
const TOO_LARGE = JSON.stringify({
  title: "Too large to show",
  code: "too_large",
  detail: `The answer passes ${MAX_ANSWER_LENGTH / 1e6} MB. Have the program give fewer rows.`,
});

/** A stream has one key, and a browser has six connections. Any more streams take turns. */
const MAX_STREAMS = 3;

/** @type {object[]} a ticket for each stream that is open, and then for each that waits */
const queue = [];

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {string} detail */
const unreachable = (detail) => ({ title: "No answer", code: "unreachable", detail });

/**
 * @param {ReadableStream<BufferSource>} body
 * @param {() => void} onBytes
 * @returns {AsyncGenerator<Record<string, string>>} each event's fields
 */
async function* eventsOf(body, onBytes) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let line = "";
  /** @type {Record<string, string>} */
  let fields = {};
  for (let piece; !(piece = await reader.read()).done;) {
    onBytes();
    const [rest, ...starts] = piece.value.split("\n");
    if (line.length <= MAX_ANSWER_LENGTH) line += rest;
    for (const start of starts) {
      const name = line.slice(0, line.indexOf(":"));
      if (line.length > MAX_ANSWER_LENGTH)
        Object.assign(fields, { event: "problem", data: TOO_LARGE });
      else if (name) fields[name] = line.slice(name.length + 2);
      if (!line && fields.data) yield fields;
      if (!line) fields = {};
      line = start;
    }
  }
}

/** @param {Response} response one that is no stream */
async function refusalOf(response) {
  const { status } = response;
  if (response.ok)
    return unreachable("The reply is not a stream of events. Is a proxy in the way?");
  const fields = await response.json().catch(() => ({})); // a proxy's error is not JSON
  return { title: "Refused", detail: `The status was ${status}.`, ...fields, status };
}

/**
 * Reads one connection to its end. Gives the problem that ended it, or nothing if it gave way to
 * another stream.
 * @param {Server} server
 * @param {string[]} watches each as JSON
 * @param {AbortSignal} signal
 * @param {(watch: string, event: WatchEvent) => void} onEvent
 */
async function connect({ root, key }, watches, signal, onEvent) {
  const unanswered = new Set(watches);
  const ending = new AbortController();
  let heardAt = Date.now();
  const checks = setInterval(() => {
    if (Date.now() - heardAt > MAX_SILENCE_MS) ending.abort("silence");
    else if (queue.length > MAX_STREAMS && unanswered.size === 0) ending.abort("turn");
  }, CHECK_MS);
  try {
    const response = await fetch(`${root}watch`, {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        ...(key && { Authorization: `Bearer ${key}` }),
      },
      body: `{"watches":[${watches}]}`,
      signal: AbortSignal.any([signal, ending.signal]),
    });
    if (!response.body || !response.headers.get("Content-Type")?.startsWith("text/event-stream"))
      return await refusalOf(response);
    for await (const { id, event, data } of eventsOf(response.body, () => (heardAt = Date.now()))) {
      signal.throwIfAborted();
      const watch = watches[Number(id)];
      onEvent(watch, { type: event, data, mayRepeat: unanswered.delete(watch) });
    }
    return unreachable(`${root} has ended the stream.`);
  } catch {
    if (ending.signal.reason === "turn") return undefined;
    if (ending.signal.aborted) return unreachable(`Nothing is coming from ${root}.`);
    const { origin } = location;
    const cors = new URL(root).origin === origin ? "" : `, with --cors-origin ${origin}`;
    return unreachable(`${root} cannot be reached. Is it running${cors}?`);
  } finally {
    clearInterval(checks);
  }
}

/**
 * Reports each watch's events until the signal aborts.
 * @param {Server} server
 * @param {string[]} watches each as JSON
 * @param {AbortSignal} signal
 * @param {(watch: string, event: WatchEvent) => void} onEvent
 */
export async function stream(server, watches, signal, onEvent) {
  let retryMs = FIRST_RETRY_MS;
  while (!signal.aborted) {
    const ticket = {};
    queue.push(ticket);
    while (queue.indexOf(ticket) >= MAX_STREAMS && !signal.aborted) await pause(100);
    const problem = await connect(server, watches, signal, (watch, event) => {
      retryMs = FIRST_RETRY_MS;
      onEvent(watch, event);
    });
    queue.splice(queue.indexOf(ticket), 1);
    if (!problem || signal.aborted) continue;
    const failure = { type: "failure", data: JSON.stringify(problem), mayRepeat: true };
    for (const watch of watches) onEvent(watch, failure);
    await pause(retryMs * (1 + Math.random() / 2)); // so that a crowd does not come back at once
    retryMs = Math.min(2 * retryMs, MAX_RETRY_MS);
  }
}
