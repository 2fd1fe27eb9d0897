// The page on which a graph of nodes is created or edited, as JSON.
import { copyButton } from "../copy/copy-dialog.js";
import { createEditor } from "../editor/editor.js";
import { rangeAtFault } from "../editor/json-text.js";
import { dropDraft, openDraft } from "../frame/drafts.js";
import { goTo, linkTo } from "../frame/routes.js";
import { fill, h } from "../ui/dom.js";
import { report } from "../ui/problem-view.js";
import { button, card, field, mainButton, nameInput, pageHeader } from "../ui/widgets.js";
import { readableJson, saveCall, saveGraph } from "./stored-graph.js";

/** @import { Graph } from "./stored-graph.js" */

const STARTER = {
  nodes: {
    x: { op: "placeholder", shape: [null, 3] },
    mean: { op: "mean", input: { ref: "x" }, axis: 0 },
    spread: { op: "std", input: { ref: "x" }, axis: 0 },
    centred: { op: "subtract", x: { ref: "x" }, y: { ref: "mean" } },
    scores: { op: "divide", x: { ref: "centred" }, y: { ref: "spread" } },
  },
};

/** @param {string} name empty for a new graph */
export const definitionLink = (name) => linkTo("graphs", name, { edit: "" });

/**
 * @param {import("../app.js").Visit} visit
 * @param {Graph} [stored] nothing for a new graph
 */
export function showDefinition(visit, stored) {
  let { name: savedName } = visit;
  let saved = stored ?? { text: readableJson(JSON.stringify(STARTER)), etag: "", isProgram: false };
  const firstName = savedName || "standardise";
  const draft = openDraft(visit, definitionLink(savedName), { text: saved.text, name: firstName });
  const name = nameInput(draft.get("name"));
  const editor = createEditor("Definition", draft.get("text"), { onInput: keep });
  const notice = h("div");
  const heading = h("div");
  let isSaving = false;

  /** The version that the edits began from. */
  const base = () => draft.get("base") || saved.etag;

  function keep() {
    const text = editor.text();
    draft.update({ text, name: name.value, base: text === saved.text ? "" : base() });
  }

  const edited = () => ({
    ...saved,
    text: editor.text(),
    etag: name.value === savedName ? base() : "",
  });

  const showHeading = () =>
    fill(heading, pageHeader(savedName ? `Edit ${savedName}` : "New graph", []));

  /** @type {(newName: string, graph: Graph) => void} */
  function adopt(newName, graph) {
    [savedName, saved] = [newName, graph];
    const isTypedOn = editor.text() !== graph.text;
    const original = { text: graph.text, name: newName };
    draft.rebase(definitionLink(newName), original, { base: isTypedOn ? graph.etag : "" });
    if (visit.signal.aborted) return;
    if (!isTypedOn) return goTo(linkTo("graphs", newName));
    fill(notice, h("p", { class: "note" }, "What you typed during the save is not saved yet."));
    showHeading();
    visit.reload(newName);
  }

  async function save() {
    if (isSaving || !name.reportValidity()) return;
    const [newName, graph] = [name.value, edited()];
    isSaving = true;
    try {
      const outcome = await saveGraph(newName, graph);
      if (outcome) adopt(newName, outcome);
    } catch (error) {
      report(error, (view, problem) => {
        fill(notice, view);
        if (editor.text() === graph.text) editor.mark(rangeAtFault(graph.text, problem));
      });
    } finally {
      isSaving = false;
    }
  }

  function discard() {
    dropDraft(definitionLink(savedName));
    goTo(linkTo("graphs", saved.etag && savedName));
  }

  name.addEventListener("input", keep);
  showHeading();
  const footer = h(
    "footer",
    {},
    button("Discard", null, { class: "button quiet", onclick: discard }),
    copyButton(() => saveCall(name.value, edited())),
    mainButton("Save", null, save),
  );
  const content = [editor.element, draft.notice, notice, footer];
  visit.show(
    heading,
    h("div", { class: "definition" }, card("Definition", [field("Name", name)], content)),
  );
}
