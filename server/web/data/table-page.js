// A table's page: its rows under their columns' names, and programs that fit it.
import { jsonOf, pathOf, Problem, send } from "../client/api.js";
import { copyButton } from "../copy/copy-dialog.js";
import { storedTableSource } from "../source.js";
import { fill, h } from "../ui/dom.js";
import { badge, pageHeader } from "../ui/widgets.js";
import { createViewer } from "../viewer.js";
import { tableSize } from "./entries.js";
import { profileProgram, tableIdeas } from "./table-ideas.js";
import { dataActions, ideasView } from "./page-parts.js";

/** @import { StoredTable } from "../client/stored.js" */

/**
 * Without one, the programs are merely less apt.
 * @type {(table: StoredTable, signal: AbortSignal) => Promise<import("./table-ideas.js").Profile>}
 */
async function profileOf(table, signal) {
  const code = profileProgram(table);
  if (!code) return {};
  try {
    const call = { method: "POST", path: "run", body: JSON.stringify({ code }) };
    const outputs = Object.entries(await jsonOf(await send(call, signal)));
    return Object.fromEntries(outputs.map(([name, { data }]) => [name, Number(data)]));
  } catch (error) {
    if (error instanceof Problem) return {};
    throw error;
  }
}

/**
 * @param {StoredTable} table
 * @param {import("../app.js").Visit} visit
 */
export async function showTable(table, { signal, show }) {
  const { name, version } = table;
  const viewer = createViewer("", name);
  const notice = h("div");
  const badges = [badge(tableSize(table), "mono"), badge(`version ${version}`)];
  const actions = [
    copyButton(() => ({ method: "GET", path: pathOf("tables", name) })),
    ...dataActions("tables", table, (view) => fill(notice, view)),
  ];
  show(
    pageHeader(name, badges, actions),
    ideasView(tableIdeas(table, await profileOf(table, signal))),
    h("section", { class: "card roomy", "aria-label": "Rows" }, notice, viewer.element),
  );
  signal.addEventListener("abort", viewer.close);
  viewer.show(storedTableSource(table, signal));
}
