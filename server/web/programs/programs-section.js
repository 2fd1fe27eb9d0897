// The first section: programs that are being written, and the stored programs and graphs.
import { listStored } from "../client/stored.js";
import { draftLinks, storedDraft } from "../frame/drafts.js";
import { goTo, linkTo, routeOf } from "../frame/routes.js";
import { definitionLink, showDefinition } from "../graphs/definition-page.js";
import { showGraph } from "../graphs/graph-page.js";
import { loadGraph, loadGraphIfAny } from "../graphs/stored-graph.js";
import { h } from "../ui/dom.js";
import { button, emptyState, iconButton, pageHeader } from "../ui/widgets.js";
import { draftLink, showProgram } from "./program-page.js";

/** @import { Visit } from "../app.js" */

/** Later ones sort later. */
const newId = () => Date.now().toString(36);

const createProgram = () => goTo(draftLink(newId()));
const createGraph = () => goTo(definitionLink(""));

/** The pages that hold unsaved text, with the newest program first. */
function unsaved() {
  const drafts = draftLinks().sort().reverse();
  return drafts.flatMap((link) => {
    const { kind, name, parameters } = routeOf(link);
    const { code, text = code } = storedDraft(link);
    const id = parameters.get("draft");
    return kind === "ops" || text === undefined ? [] : { link, name, id, text };
  });
}

/** @param {import("../client/stored.js").StoredGraph[]} graphs */
function entriesOf(graphs) {
  const drafts = unsaved();
  const edited = new Set(drafts.map(({ name }) => name));
  return [
    ...drafts
      .filter((draft) => !graphs.some(({ name }) => name === draft.name))
      .map(({ link, name, id, text }) => ({
        group: "Drafts",
        link,
        name: name || id || link,
        label: name || (id ? text.trim().split("\n")[0].slice(0, 80) || "Empty" : "New graph"),
        detail: "not saved",
      })),
    ...graphs.map(({ name, version }) => ({
      group: "Saved",
      link: linkTo("graphs", name),
      name,
      detail: `version ${version}${edited.has(name) ? ", with an unsaved edit" : ""}`,
    })),
  ];
}

function overview() {
  const advice =
    "Write NumPy or pandas, or name each step in JSON and join the steps by reference.";
  const actions = h(
    "div",
    { class: "actions" },
    button("New program", "plus", { class: "button primary", onclick: createProgram }),
    button("New graph", "graph", { onclick: createGraph }),
  );
  const lead = "Both are stored computations. Run one with a feed, or watch it follow its data.";
  return [
    pageHeader("Programs and graphs", []),
    h("p", { class: "lead" }, lead),
    h("div", { class: "invitation" }, emptyState("code", "Start one", advice, actions)),
  ];
}

/**
 * A draft outlives the graph that it is of, which another client may have deleted.
 * @param {Visit} visit
 */
async function openStored(visit) {
  const { name, parameters, signal } = visit;
  const draft = unsaved().find((each) => each.name === name);
  const stored = await (draft ? loadGraphIfAny : loadGraph)(name, signal);
  if (stored ? stored.isProgram : draft?.link !== definitionLink(name)) {
    parameters.delete("edit");
    await showProgram(visit, { stored });
  } else if (stored && !parameters.has("edit")) await showGraph(visit, stored);
  else showDefinition(visit, stored);
}

/** @type {import("../client/stored.js").StoredGraph[]} as last listed */
let graphs = [];

/** @type {import("../app.js").Section} */
export const programsSection = {
  title: "Programs",
  kinds: ["programs", "graphs"],
  actions: () => [
    iconButton("Add a program", "plus", createProgram),
    iconButton("Add a graph", "graph", createGraph),
  ],
  async load(signal) {
    graphs = await listStored("graphs", signal);
  },
  entries: () => entriesOf(graphs),
  async open(visit) {
    const { kind, name, parameters } = visit;
    if (name) return openStored(visit);
    if (kind === "graphs")
      return parameters.has("edit") ? showDefinition(visit) : visit.show(...overview());
    const newest = parameters.size ? undefined : unsaved().find(({ id }) => id)?.id;
    await showProgram(visit, { id: parameters.get("draft") ?? newest ?? newId() });
  },
};
