// Sends a file to be stored. Whether or not the user waits for it, the page tells what became of it.
import { jsonOf, send } from "../client/api.js";
import { listData } from "../client/stored.js";
import { formatType } from "../format.js";
import { goTo, linkTo, refresh, routeOf } from "../frame/routes.js";
import { toast } from "../ui/dialog.js";
import { report } from "../ui/problem-view.js";
import { tableSize } from "./entries.js";

/** @import { StoredTable, StoredVariable } from "../client/stored.js" */

/** After a cancelled upload, whose last bytes may just have gone. */
const CHECKS_MS = [500, 2000, 10_000];

/** @param {StoredTable | StoredVariable} stored */
export const describe = (stored) =>
  "columns" in stored ? `a table of ${tableSize(stored)}` : formatType(stored);

/**
 * @param {string} name
 * @param {AbortSignal} [signal]
 */
export async function findData(name, signal) {
  const { tables, variables } = await listData(signal);
  return [...tables, ...variables].find((each) => each.name === name);
}

/** @type {(stored: StoredTable | StoredVariable, isAwaited: boolean) => void} */
function announce(stored, isAwaited) {
  toast(`Stored ${stored.name} as ${describe(stored)}`);
  if (isAwaited) goTo(linkTo("columns" in stored ? "tables" : "variables", stored.name));
  else if (/data|tables|variables/.test(routeOf(location.hash).kind)) refresh();
}

/** @type {(name: string, version: number | undefined) => Promise<void>} */
async function announceIfChanged(name, version) {
  for (const ms of CHECKS_MS) {
    await new Promise((resolve) => setTimeout(resolve, ms));
    const stored = await findData(name).catch(() => undefined);
    if (stored && stored.version !== version) return announce(stored, false);
  }
}

/**
 * @typedef {object} Transfer
 * @property {string} name
 * @property {number} [version] of what it replaces
 * @property {AbortSignal} leaving cancels it, unless the server has it all and may have stored it
 * @property {(fraction: number) => void} onProgress
 * @property {() => void} onStored
 */

/**
 * It throws only while the user waits.
 * @param {import("../client/api.js").Call} call
 * @param {Transfer} transfer
 */
export async function transferFile(call, { name, version, leaving, onProgress, onStored }) {
  const sending = new AbortController();
  let sent = 0;
  const leave = () => (sent < 1 ? sending.abort() : toast(`Still storing ${name}`));
  leaving.addEventListener("abort", leave);
  try {
    const response = await send(call, sending.signal, (part) => onProgress((sent = part)));
    const stored = await jsonOf(response);
    const isAwaited = !leaving.aborted;
    leaving.removeEventListener("abort", leave);
    onStored();
    announce(stored, isAwaited);
  } catch (error) {
    if (!leaving.aborted) throw error;
    if (sending.signal.aborted) announceIfChanged(name, version);
    else report(error, (_, { message }) => toast(`${name} was not stored: ${message}`));
  } finally {
    leaving.removeEventListener("abort", leave);
  }
}
