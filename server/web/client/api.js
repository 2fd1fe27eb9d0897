// Every call to the server.
import { formatBytes } from "../format.js";
import { askForKey, storedKey } from "./key.js";

/**
 * @typedef {object} Call
 * @property {string} method
 * @property {string} path from the server's root, without the first slash
 * @property {Record<string, string>} [query]
 * @property {Record<string, string>} [headers]
 * @property {string | File} [body]
 * @property {boolean} [isStream] it answers with server-sent events
 */

/** Found from this file's address, so that a proxy may add a prefix. */
export const ROOT = new URL("../..", import.meta.url);

/** Parsing a longer answer would freeze the tab. */
const MAX_ANSWER_BYTES = 64e6;

/**
 * @typedef {object} ProblemFields
 * @property {string} title
 * @property {string} detail
 * @property {number} [status]
 * @property {string} [code]
 * @property {string} [pointer]
 * @property {number} [line] in a program
 * @property {number} [column]
 * @property {{name: string, value: string}[]} [options] each of which settles a doubt about a file
 */

/** The server's refusal, or anything else that a user should be told in the same way. */
export class Problem extends Error {
  /** @param {ProblemFields} fields */
  constructor({ title, detail, status, code, pointer, line, column, options = [] }) {
    super(detail);
    this.title = title;
    this.status = status;
    this.code = code;
    this.pointer = pointer;
    this.line = line;
    this.column = column;
    this.options = options;
  }
}

const unreachable = () =>
  new Problem({
    title: "No answer",
    code: "unreachable",
    detail: "The server cannot be reached. Is it running?",
  });

/**
 * @param {"variables" | "tables" | "graphs"} kind
 * @param {string} name
 */
export const pathOf = (kind, name) => `${kind}/${encodeURIComponent(name)}`;

/** @param {Call} call */
export function urlOf({ path, query }) {
  const url = new URL(path, ROOT);
  url.search = String(new URLSearchParams(query));
  return url.href;
}

/** @param {Call} call */
export function headersOf({ body, headers }) {
  return { ...(typeof body === "string" && { "Content-Type": "application/json" }), ...headers };
}

/**
 * As fetch, which cannot tell how much of a body has gone.
 * @param {string} url
 * @param {{method: string, headers: Record<string, string>, body?: string | File, signal?: AbortSignal}} init
 * @param {(fraction: number) => void} onProgress
 * @returns {Promise<Response>}
 */
function fetchWithProgress(url, { method, headers, body, signal }, onProgress) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(method, url);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 1);
    request.onload = () => resolve(new Response(request.response, { status: request.status }));
    request.onerror = request.onabort = reject;
    signal?.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}

/** @param {Response} response */
async function problemOf(response) {
  const { status } = response;
  const fields = await response.json().catch(() => ({})); // a proxy's error is not JSON
  return new Problem({ status, title: "Refused", detail: `The status was ${status}.`, ...fields });
}

/**
 * Gives a successful response, and asks for a key if that takes one. Otherwise it throws a Problem,
 * or the signal's reason.
 * @param {Call} call
 * @param {AbortSignal} [signal]
 * @param {(fraction: number) => void} [onProgress]
 * @returns {Promise<Response>}
 */
export async function send(call, signal, onProgress) {
  const key = storedKey();
  const headers = { ...headersOf(call), ...(key && { Authorization: `Bearer ${key}` }) };
  const init = { method: call.method, headers, body: call.body, signal };
  const response = await (
    onProgress ? fetchWithProgress(urlOf(call), init, onProgress) : fetch(urlOf(call), init)
  ).catch(() => null);
  signal?.throwIfAborted();
  if (!response) throw unreachable();
  if (response.ok) return response;
  const problem = await problemOf(response);
  signal?.throwIfAborted();
  const reason = key ? "The server refused that key." : "This server needs a key.";
  if (response.status === 401 && (storedKey() !== key || (await askForKey(reason))))
    return send(call, signal, onProgress);
  throw problem;
}

/**
 * @param {Response} response
 * @param {(text: string) => any} parse
 */
export async function jsonOf(response, parse = JSON.parse) {
  const text = await textOf(response);
  try {
    return parse(text);
  } catch {
    throw new Problem({
      title: "Not an answer from tensord",
      detail: `The reply is not JSON. Is a proxy in the way? It starts: ${text.slice(0, 100)}`,
    });
  }
}

/**
 * @param {string} path
 * @param {AbortSignal} [signal]
 * @param {Record<string, string>} [query]
 */
export const getJson = async (path, signal, query) =>
  jsonOf(await send({ method: "GET", path, query }, signal));

/**
 * A response's text, piece by piece as it arrives.
 * @param {Response} response
 */
export async function* piecesOf(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let piece; reader && !(piece = await reader.read()).done;) yield piece.value;
  } catch (error) {
    throw error instanceof TypeError ? unreachable() : error;
  } finally {
    reader?.cancel().catch(() => {}); // it rejects if reading did
  }
}

/** @param {number} length of an answer so far */
function checkAnswerLength(length) {
  if (length > MAX_ANSWER_BYTES)
    throw new Problem({
      title: "Too large to show",
      detail:
        `The request succeeded, but its answer passes ${formatBytes(MAX_ANSWER_BYTES)}. Store ` +
        "the result as a variable, which can be browsed at any size, or copy the request as code.",
    });
}

/** @param {Response} response */
export async function textOf(response) {
  let text = "";
  for await (const piece of piecesOf(response)) checkAnswerLength((text += piece).length);
  return text;
}
