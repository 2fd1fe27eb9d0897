// What variables and graphs have in common.
import { getJson, pathOf, send } from "./api.js";
import { confirmDeletion, toast } from "../ui/dialog.js";
import { report } from "../ui/problem-view.js";
import { goTo, linkTo } from "../frame/routes.js";
import { iconButton } from "../ui/widgets.js";

/**
 * Only a variable has the last three.
 * @typedef {{name: string, version: number, dtype: string, shape: number[], sparse?: true}} Stored
 */

/**
 * @param {"variables" | "graphs" | "tables"} kind
 * @param {AbortSignal} signal
 * @returns {Promise<Stored[]>}
 */
export const listStored = async (kind, signal) => (await getJson(kind, signal))[kind];

/**
 * @param {"variables" | "graphs"} kind
 * @param {string} name
 * @param {(view: HTMLElement) => void} showProblem
 */
export function deleteButton(kind, name, showProblem) {
  return iconButton("Delete", "trash", async () => {
    if (!(await confirmDeletion(name, "It is removed for every client, and cannot be restored.")))
      return;
    try {
      await send({ method: "DELETE", path: pathOf(kind, name) });
      toast(`Deleted ${name}`);
      goTo(linkTo(kind));
    } catch (error) {
      report(error, showProblem);
    }
  });
}
