// Deletes something stored, once the user has seen what that would cost.
import { pathOf, Problem, send } from "../client/api.js";
import { dropDraft } from "../frame/drafts.js";
import { goTo, linkTo } from "../frame/routes.js";
import { confirmDanger, toast } from "./dialog.js";
import { h } from "./dom.js";
import { report } from "./problem-view.js";
import { iconButton } from "./widgets.js";

/**
 * What is stored at the moment of asking.
 * @typedef {object} Findings
 * @property {import("./dom.js").Child[]} warnings
 * @property {string} [etag] if it has another by the time of the answer, the user is asked again
 */

/**
 * @param {"graphs" | "tables" | "variables"} kind
 * @param {string} name
 * @param {() => Promise<Findings>} inspect
 * @returns {Promise<boolean>} whether it was deleted
 */
async function confirmAndDelete(kind, name, inspect) {
  const { warnings, etag } = await inspect();
  const consequence = h("p", {}, "It is removed for every client, and cannot be restored.");
  if (!(await confirmDanger(`Delete ${name}?`, [...warnings, consequence], "Delete"))) return false;
  try {
    const headers = etag ? { "If-Match": etag } : undefined;
    await send({ method: "DELETE", path: pathOf(kind, name), headers });
    return true;
  } catch (error) {
    if (!(error instanceof Problem && error.status === 412)) throw error;
    return confirmAndDelete(kind, name, inspect);
  }
}

/**
 * @param {"graphs" | "tables" | "variables"} kind
 * @param {string} name
 * @param {() => Promise<Findings>} inspect
 * @param {(view: HTMLElement) => void} showProblem
 */
export function deleteButton(kind, name, inspect, showProblem) {
  let isAsking = false;
  return iconButton("Delete", "trash", async () => {
    if (isAsking) return;
    isAsking = true;
    try {
      if (!(await confirmAndDelete(kind, name, inspect))) return;
      dropDraft(linkTo(kind, name));
      dropDraft(linkTo(kind, name, { edit: "" }));
      toast(`Deleted ${name}`);
      goTo(linkTo(kind));
    } catch (error) {
      report(error, showProblem);
    } finally {
      isAsking = false;
    }
  });
}
