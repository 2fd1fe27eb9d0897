// The page of a program, whether it is new or stored: its workbench, and saving and publishing it.
import { pathOf } from "../client/api.js";
import { dropDraft, openDraft } from "../frame/drafts.js";
import { goTo, linkTo } from "../frame/routes.js";
import { deleteGraphButton, saveGraph } from "../graphs/stored-graph.js";
import { openPublishDialog } from "../run/publish-dialog.js";
import { confirmDanger, openDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { report } from "../ui/problem-view.js";
import { badge, button, field, iconButton, nameInput, pageHeader } from "../ui/widgets.js";
import { dataCard, lead, STARTER } from "./invitation.js";
import { createWorkbench, loadVocabulary } from "./workbench.js";

/** @import { Graph } from "../graphs/stored-graph.js" */

/** @param {string} id of a program that has no name yet */
export const draftLink = (id) => linkTo("programs", "", { draft: id });

/** @param {string} suggestion */
async function askForName(suggestion) {
  let name = "";
  const input = nameInput(suggestion);
  const hint = h("p", { class: "hint" }, "Any client can then run it or watch it by that name.");
  const submit = button("Save", null, { type: "submit", class: "button primary" });
  const dialog = openDialog("Save the program", [field("Name", input), hint], [submit], () => {
    name = input.value;
    dialog.close();
  });
  input.select();
  await dialog.closed;
  return name;
}

/**
 * @param {import("../app.js").Visit} visit
 * @param {{id: string} | {stored?: Graph}} subject a new one's id, or what its name holds
 */
export async function showProgram(visit, subject) {
  const { signal } = visit;
  const vocabulary = await loadVocabulary(signal);
  let name = visit.name;
  /** @type {Graph} with no ETag until it is saved */
  let saved = ("stored" in subject && subject.stored) || {
    text: STARTER,
    etag: "",
    isProgram: true,
  };
  const id = "id" in subject ? subject.id : "";
  const link = () => (name ? linkTo("graphs", name) : draftLink(id));
  const draft = openDraft(visit, link(), { code: saved.text });
  const header = h("div");
  const notice = h("div");
  /** @type {Promise<boolean> | undefined} */
  let saving;

  const isEdited = () => draft.get("code") !== saved.text;
  const isStored = () => Boolean(saved.etag) && !isEdited();
  /** The version that the edits began from. */
  const base = () => draft.get("base") || saved.etag;

  const { editor, feeds, runner, ...bench } = createWorkbench(signal, {
    draft,
    vocabulary,
    fetch: saved.fetch,
    storedPath: () => (isStored() ? pathOf("graphs", name) : undefined),
    onEdit(code) {
      const wasEdited = isEdited();
      draft.update({ code, base: code === saved.text ? "" : base() });
      if (isEdited() !== wasEdited) showHeader();
      visit.relist(name || id);
    },
  });

  /** @param {boolean} isCopy */
  async function nameAndSave(isCopy) {
    const newName = (!isCopy && name) || (await askForName(name || "chart"));
    const graph = { ...saved, text: editor.text(), etag: newName === name ? base() : "" };
    const outcome = newName && (await saveGraph(newName, graph));
    if (!outcome) return false;
    [name, saved] = [newName, outcome];
    draft.rebase(link(), { code: saved.text }, { base: isEdited() ? saved.etag : "" });
    fill(notice);
    showHeader();
    visit.reload(name);
    return true;
  }

  /** @returns {Promise<boolean>} whether it was saved */
  const save = (isCopy = false) =>
    (saving ??= nameAndSave(isCopy)
      .catch((error) => {
        report(error, (view) => fill(notice, view));
        return false;
      })
      .finally(() => (saving = undefined)));

  async function publish() {
    if (isStored() || (await save()))
      openPublishDialog(name, feeds.json(), runner.results.charts());
  }

  async function discard() {
    if (saved.etag) return editor.setText(saved.text);
    const consequence = h("p", {}, "It has not been saved, and cannot be restored.");
    if (!(await confirmDanger("Discard this draft?", [consequence], "Discard"))) return;
    dropDraft(link());
    goTo(linkTo("programs"));
  }

  const shortcuts = { "aria-keyshortcuts": "Control+S Meta+S" };
  const saveButton = button("Save", "save", { onclick: () => save(), ...shortcuts });
  const publishButton = button("Publish", "share", { onclick: publish });

  function showHeader() {
    const { activeElement: focused } = document;
    const state = isStored() ? badge("Saved") : isEdited() && badge("Not saved", "warm");
    const actions = [
      isEdited() && iconButton(saved.etag ? "Revert" : "Discard", "reset", discard),
      saved.etag && iconButton("Save a copy", "copy", () => save(true)),
      saved.etag && deleteGraphButton(name, saved, (view) => fill(notice, view)),
      saveButton,
      publishButton,
    ];
    fill(header, pageHeader(name || "New program", [state], actions));
    if (!signal.aborted) document.title = `${name || "New program"} · tensord`;
    [saveButton, publishButton].find((each) => each === focused)?.focus();
  }

  showHeader();
  visit.show(
    header,
    !name && lead(),
    notice,
    bench.element,
    runner.results.element,
    !name && dataCard(vocabulary),
  );
  visit.relist(name || id);
  await bench.start();
}
