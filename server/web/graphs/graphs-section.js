// The graphs' section, and the page on which one is created or edited.
import { pathOf, send, textOf } from "../client/api.js";
import { copyButton } from "../copy/copy-dialog.js";
import { toast } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { createEditor } from "../editor/editor.js";
import { showGraph } from "./graph-page.js";
import { prettyJson, rangeAtFault } from "../editor/json-text.js";
import { report } from "../ui/problem-view.js";
import { isPython, PYTHON } from "./program-parts.js";
import { goTo, linkTo } from "../frame/routes.js";
import { listStored } from "../client/stored.js";
import {
  button,
  card,
  emptyState,
  field,
  iconButton,
  mainButton,
  nameInput,
  pageHeader,
} from "../ui/widgets.js";

const LINE_WIDTH = 100;

const STARTER = {
  nodes: {
    x: { op: "placeholder", shape: [null, 3] },
    mean: { op: "mean", input: { ref: "x" }, axis: 0 },
    spread: { op: "std", input: { ref: "x" }, axis: 0 },
    centred: { op: "subtract", x: { ref: "x" }, y: { ref: "mean" } },
    scores: { op: "divide", x: { ref: "centred" }, y: { ref: "spread" } },
  },
};

/** @type {Map<string, {text: string, etag: string | null, isCode?: boolean}>} unsaved edits, and what they are of */
const drafts = new Map();

const createGraph = () => goTo(linkTo("graphs", "", { edit: "" }));

function overview() {
  const create = button("New graph", "plus", { class: "button primary", onclick: createGraph });
  const advice = "Name each step, and join the steps by reference. The server infers their shapes.";
  const lead =
    "A graph is a stored computation. Run it with a feed, or watch it follow its variables.";
  return [
    pageHeader("Graphs", []),
    h("p", { class: "lead" }, lead),
    h("div", { class: "invitation" }, emptyState("graph", "Build a graph", advice, create)),
  ];
}

/**
 * @param {string} name empty for a new graph
 * @param {AbortSignal} signal
 */
async function loadDefinition(name, signal) {
  if (!name) return { text: prettyJson(JSON.stringify(STARTER), LINE_WIDTH), etag: null };
  const response = await send({ method: "GET", path: pathOf("graphs", name) }, signal);
  const text = await textOf(response);
  const isCode = isPython(response);
  return {
    isCode,
    text: isCode || text.trim().includes("\n") ? text : prettyJson(text, LINE_WIDTH),
    etag: response.headers.get("ETag"),
  };
}

/** @param {import("../app.js").Visit} visit */
async function editGraph({ name: original, signal, show }) {
  const { text, etag, isCode } = drafts.get(original) ?? (await loadDefinition(original, signal));
  const name = nameInput(original || "standardise");
  const editor = createEditor("Definition", text, {
    onInput: () => drafts.set(original, { text: editor.text(), etag, isCode }),
  });
  const notice = h("div");

  /** @returns {import("../client/api.js").Call} one that replaces only the version that was read */
  const call = () => ({
    method: "PUT",
    path: pathOf("graphs", name.value),
    headers: {
      ...(isCode && { "Content-Type": PYTHON }),
      ...(etag && name.value === original ? { "If-Match": etag } : { "If-None-Match": "*" }),
    },
    body: editor.text(),
  });

  /** @param {string} destination */
  function leave(destination) {
    drafts.delete(original);
    goTo(linkTo("graphs", destination));
  }

  async function save() {
    if (!name.reportValidity()) return;
    try {
      const saved = await (await send(call(), signal)).json();
      toast(`Saved ${saved.name}`);
      leave(saved.name);
    } catch (error) {
      report(error, (view, problem) => {
        const advice = "Nothing was overwritten. Save under another name, or discard your text.";
        fill(notice, view, problem.status === 412 && h("p", { class: "note" }, advice));
        editor.mark(rangeAtFault(editor.text(), problem));
      });
    }
  }

  const discard = button("Discard", null, {
    class: "button quiet",
    onclick: () => leave(original),
  });
  const footer = h("footer", {}, discard, copyButton(call), mainButton("Save", null, save));
  show(
    pageHeader(original ? `Edit ${original}` : "New graph", []),
    h(
      "div",
      { class: "definition" },
      card("Definition", [field("Name", name)], editor.element, notice, footer),
    ),
  );
}

/** @type {import("../app.js").Section} */
export const graphsSection = {
  title: "Graphs",
  action: () => iconButton("Add a graph", "plus", createGraph),
  list: async (signal) =>
    (await listStored("graphs", signal)).map(({ name, version }) => ({
      name,
      detail: `version ${version}`,
    })),
  async open(visit) {
    if (visit.parameters.has("edit")) await editGraph(visit);
    else if (visit.name) await showGraph(visit);
    else visit.show(...overview());
  },
};
