// Reads, saves and deletes a stored graph or program, and never loses another's change unasked.
import { jsonOf, pathOf, Problem, send, textOf } from "../client/api.js";
import { listStored } from "../client/stored.js";
import { prettyJson } from "../editor/json-text.js";
import { deleteButton } from "../ui/deletion.js";
import { confirmDanger, toast } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { differenceView } from "./difference.js";
import { member } from "./graph-model.js";

/**
 * @typedef {object} Graph
 * @property {string} text a program's code, or the JSON of a graph of nodes
 * @property {string} etag
 * @property {boolean} isProgram
 * @property {string[]} [fetch] of a program that was stored with one
 */

const PYTHON = "text/x-python";
const LINE_WIDTH = 100;

/** @param {string} json one line is laid out, and any other layout is kept */
export const readableJson = (json) =>
  json.trim().includes("\n") ? json : prettyJson(json, LINE_WIDTH);

/**
 * @param {string} name
 * @param {AbortSignal} [signal]
 * @returns {Promise<Graph>}
 */
export async function loadGraph(name, signal) {
  const response = await send({ method: "GET", path: pathOf("graphs", name) }, signal);
  const etag = response.headers.get("ETag") ?? "";
  if (response.headers.get("Content-Type")?.startsWith(PYTHON))
    return { text: await textOf(response), etag, isProgram: true };
  const json = await jsonOf(response.clone());
  const [code, fetch] = [member(json, "code"), member(json, "fetch")];
  if (code !== undefined) return { text: code, etag, isProgram: true, fetch };
  return { text: readableJson(await textOf(response)), etag, isProgram: false };
}

/**
 * @param {string} name
 * @param {AbortSignal} [signal]
 */
export const loadGraphIfAny = (name, signal) =>
  loadGraph(name, signal).catch((error) => {
    if (error instanceof Problem && error.status === 404) return undefined;
    throw error;
  });

/**
 * @param {string} name
 * @param {Graph} graph whose `etag` is that of what it replaces, or empty if it is new
 * @returns {import("../client/api.js").Call}
 */
export const saveCall = (name, { text, etag, isProgram, fetch }) => ({
  method: "PUT",
  path: pathOf("graphs", name),
  headers: {
    ...(isProgram && !fetch && { "Content-Type": PYTHON }),
    ...(etag ? { "If-Match": etag } : { "If-None-Match": "*" }),
  },
  body: fetch ? JSON.stringify({ code: text, fetch }) : text,
});

/** @param {string} name */
async function versionOf(name) {
  return (await listStored("graphs")).find((graph) => graph.name === name)?.version;
}

/** @param {string} text */
const warning = (text) => h("p", { class: "warning", role: "alert" }, text);

/**
 * @param {string} name
 * @param {Graph} mine
 * @returns {Promise<string | undefined>} the ETag to replace, unless the user keeps what is stored
 */
async function resolveConflict(name, mine) {
  const [theirs, version] = await Promise.all([loadGraphIfAny(name), versionOf(name)]);
  const advice = h("p", {}, "Nothing was overwritten. If you cancel, your text stays as a draft.");
  if (!theirs) {
    const news = warning("Another tab or client has deleted it since you began.");
    return (await confirmDanger(`${name} is gone`, [news, advice], "Save anyway")) ? "" : undefined;
  }
  const news = mine.etag
    ? `Another tab or client has saved version ${version} since you began.`
    : `That name is taken, by version ${version} of another.`;
  const difference = differenceView([theirs.text, mine.text], ["Only in theirs", "Only in yours"]);
  const title = mine.etag ? `${name} has changed` : `${name} exists`;
  const isChosen = await confirmDanger(title, [warning(news), difference, advice], "Overwrite");
  return isChosen ? theirs.etag : undefined;
}

/**
 * It goes on if the page is left, so that its outcome is always known.
 * @param {string} name
 * @param {Graph} graph as for saveCall
 * @returns {Promise<Graph | undefined>} nothing if the user gave way to what is stored
 */
export async function saveGraph(name, graph) {
  try {
    const response = await send(saveCall(name, graph));
    await jsonOf(response);
    toast(`Saved ${name}`);
    return { ...graph, etag: response.headers.get("ETag") ?? "" };
  } catch (error) {
    if (!(error instanceof Problem && error.status === 412)) throw error;
    const etag = await resolveConflict(name, graph);
    return etag === undefined ? undefined : saveGraph(name, { ...graph, etag });
  }
}

/**
 * @param {string} name
 * @param {Graph} seen what the page shows
 * @param {(view: HTMLElement) => void} showProblem
 */
export function deleteGraphButton(name, seen, showProblem) {
  async function inspect() {
    const { etag, text } = await loadGraph(name);
    if (etag === seen.etag) return { etag, warnings: [] };
    const news = `Another tab or client has saved version ${await versionOf(name)} since you looked.`;
    const difference = differenceView([seen.text, text], ["They removed", "They added"]);
    return { etag, warnings: [warning(news), difference] };
  }
  return deleteButton("graphs", name, inspect, showProblem);
}
