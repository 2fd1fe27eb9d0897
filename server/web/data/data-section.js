// The section of what the server keeps or has mounted: tables, variables and sources.
import { Problem } from "../client/api.js";
import { listData } from "../client/stored.js";
import { h } from "../ui/dom.js";
import { button, emptyState, iconButton, pageHeader } from "../ui/widgets.js";
import { dataEntries } from "./entries.js";
import { pickFiles } from "./files.js";
import { showTable } from "./table-page.js";
import { showVariable } from "./variable-page.js";

/** @type {import("../client/stored.js").StoredData} as last listed */
let stored = { tables: [], variables: [], sources: [] };

function overview() {
  const choose = button("Choose a file", null, { class: "button primary", onclick: pickFiles });
  const advice = "CSV, JSON, Arrow, npy, PNG or JPEG. Drop it anywhere on any page.";
  const lead = "A table has named columns, and a variable is a tensor. Programs read both by name.";
  return [
    pageHeader("Data", []),
    h("p", { class: "lead" }, lead),
    h(
      "div",
      { class: "invitation" },
      emptyState("upload", "Drop a file to store it", advice, choose),
    ),
  ];
}

/** @type {import("../app.js").Section} */
export const dataSection = {
  title: "Data",
  kinds: ["data", "tables", "variables"],
  actions: () => [iconButton("Store a file", "upload", pickFiles)],
  async load(signal) {
    stored = await listData(signal);
  },
  entries: () => dataEntries(stored),
  async open(visit) {
    if (!visit.name) return visit.show(...overview());
    const table = stored.tables.find(({ name }) => name === visit.name);
    const variable = stored.variables.find(({ name }) => name === visit.name);
    if (table) return showTable(table, visit);
    if (variable) return showVariable(variable, stored.variables, visit);
    const { error } = stored.sources.find(({ name }) => name === visit.name.split(".")[0]) ?? {};
    if (error) throw new Problem({ title: "The source cannot be read", detail: error });
    const noun = visit.kind === "tables" ? "table" : "variable";
    throw new Problem({ title: "Not Found", detail: `There is no ${noun} "${visit.name}".` });
  },
};
