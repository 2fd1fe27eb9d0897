// What the pages of tables and variables have in common.
import { listStored, listUsers } from "../client/stored.js";
import { linkTo, refresh } from "../frame/routes.js";
import { deleteButton } from "../ui/deletion.js";
import { h } from "../ui/dom.js";
import { iconButton } from "../ui/widgets.js";

const MAX_NAMED = 10;

/** @param {string} text */
const warning = (text) => h("p", { class: "warning", role: "alert" }, text);

/** @param {string} name */
export async function usersWarning(name) {
  const users = (await listUsers(name)).map((graph) => graph.name);
  const more = users.length > MAX_NAMED ? ` and ${users.length - MAX_NAMED} more` : "";
  return users[0] && warning(`It is used by ${users.slice(0, MAX_NAMED).join(", ")}${more}.`);
}

/**
 * @param {"tables" | "variables"} kind
 * @param {{name: string, version?: number, source?: string}} shown
 * @param {(view: HTMLElement) => void} showProblem
 */
export function dataActions(kind, { name, version, source }, showProblem) {
  async function inspect() {
    const [users, all] = await Promise.all([usersWarning(name), listStored(kind)]);
    const now = all.find((each) => each.name === name)?.version ?? version;
    const news = `It has changed since this page showed version ${version}, and is at ${now}.`;
    return { warnings: [now !== version && warning(news), users] };
  }
  return [
    iconButton("Refresh", "reset", refresh),
    !source && deleteButton(kind, name, inspect, showProblem),
  ];
}

/** @param {import("./ideas.js").Idea[]} ideas each of which opens in the editor */
export function ideasView(ideas) {
  const tiles = ideas.map(({ title, code }) =>
    h(
      "a",
      { class: "idea", href: linkTo("programs", "", { code }) },
      h("strong", {}, title),
      h("code", {}, code),
    ),
  );
  const heading = h("h2", {}, "Start a program");
  return h("nav", { class: "ideas", "aria-label": "Programs to try" }, heading, tiles);
}
