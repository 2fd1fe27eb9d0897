// An op's page: its arguments, an example to edit, and the result.
import { getJson } from "../client/api.js";
import { folded, loadOps, writesState } from "../client/catalogue.js";
import { createEditor } from "../editor/editor.js";
import { prettyJson, rangeAtFault, stepsOf } from "../editor/json-text.js";
import { openDraft } from "../frame/drafts.js";
import { linkTo } from "../frame/routes.js";
import { createRunner } from "../run/runner.js";
import { h } from "../ui/dom.js";
import { badge, button, card, emptyState, pageHeader } from "../ui/widgets.js";
import { searchWords } from "./search-words.js";
import { TOUR_BODIES, welcome } from "./welcome.js";

/** @import { Argument, Op } from "../client/catalogue.js" */

/** @type {Op[]} */
let ops = [];

/** @param {string} text in which backticks mark code */
const prose = (text) => text.split("`").map((part, i) => (i % 2 ? h("code", {}, part) : part));

/** @param {Argument} argument */
function argumentRow({ name, kind, summary, required, default: fallback, absent, choices }) {
  const otherwise =
    fallback === undefined
      ? absent && `If absent: ${absent}`
      : `Default: ${JSON.stringify(fallback)}`;
  return h(
    "div",
    { "data-name": folded(name) },
    h("dt", {}, h("code", {}, name), h("small", {}, required ? `${kind}, required` : kind)),
    h(
      "dd",
      {},
      prose(summary),
      choices && h("small", {}, `One of ${choices.join(", ")}`),
      otherwise && h("small", {}, prose(otherwise)),
    ),
  );
}

/**
 * @param {Op} op
 * @param {import("../app.js").Visit} visit
 */
function showOp(op, visit) {
  const example = prettyJson(JSON.stringify(op.example));
  const draft = openDraft(visit, linkTo("ops", op.name), { body: example });
  const editor = createEditor("Request body", draft.get("body"), {
    onInput() {
      draft.update({ body: editor.text() });
      runner.edited();
    },
  });
  const rows = op.arguments.map(argumentRow);
  const runner = createRunner({
    signal: visit.signal,
    placeholder: emptyState("play", "Ready to run", "The result appears here, with its timing."),
    call: () => ({ method: "POST", path: op.name, body: editor.text() }),
    mark(problem) {
      editor.mark(problem && rangeAtFault(editor.text(), problem));
      const blamed = folded(stepsOf(problem?.pointer ?? "")[0] ?? "");
      for (const row of rows) row.classList.toggle("at-fault", row.dataset.name === blamed);
    },
  });

  function reset() {
    editor.setText(example);
    runner.clear();
  }

  const resetButton = button("Reset", "reset", { class: "button quiet", onclick: reset });
  const request = card(
    "Request",
    [h("code", { class: "route" }, h("b", {}, "POST"), ` /${op.name}`)],
    editor.element,
    draft.notice,
    h("footer", {}, resetButton, runner.copyButton, runner.runButton),
  );
  const dtypes = h(
    "p",
    { class: "dtypes" },
    op.dtypes.map((dtype) => h("code", {}, dtype)),
  );
  visit.show(
    pageHeader(op.name, [badge(op.family), writesState(op) && badge("Writes a variable", "warm")]),
    h("p", { class: "lead" }, prose(op.summary)),
    h(
      "div",
      { class: "workbench" },
      request,
      runner.results.element,
      card("Arguments", [], h("dl", { class: "arguments" }, rows), dtypes),
    ),
  );
  // Any other body waits to be read, since a link could nest in it an op that writes.
  const isKnown = [example, TOUR_BODIES.get(op.name)].includes(editor.text());
  if (isKnown && !writesState(op) && !draft.isIncomplete) runner.runIfIdle();
}

/** @type {import("../app.js").Section} */
export const opsSection = {
  title: "Ops",
  kinds: ["ops"],
  async load(signal) {
    ops = await loadOps(signal);
  },
  entries: () =>
    ops.map((op) => ({
      name: op.name,
      link: linkTo("ops", op.name),
      group: op.family,
      detail: op.summary.replaceAll("`", ""),
      isTerse: true,
      keywords: [op.alias, searchWords(op.name), ...op.arguments.map(({ name }) => name)].join(" "),
    })),
  async open(visit) {
    const { name, signal } = visit;
    if (!name) return visit.show(...welcome(ops.length));
    // The server knows an op's other spellings, and suggests one for a name that is wrong.
    const known = ops.find((op) => op.name === name);
    showOp(known ?? (await getJson(`ops/${encodeURIComponent(name)}`, signal)), visit);
  },
};
