// An op's page: its arguments, an example to edit, and the result.
import { getJson } from "../client/api.js";
import { folded, loadOps, writesState } from "../client/catalogue.js";
import { copyButton } from "../copy/copy-dialog.js";
import { h } from "../ui/dom.js";
import { createEditor } from "../editor/editor.js";
import { prettyJson, rangeAtFault, stepsOf } from "../editor/json-text.js";
import { createResults } from "../results.js";
import { linkTo, remember } from "../frame/routes.js";
import { TOUR_BODIES, welcome } from "./welcome.js";
import { badge, button, card, emptyState, mainButton, pageHeader } from "../ui/widgets.js";

/** @import { Argument, Op } from "../client/catalogue.js" */

const LONGEST_IN_LINK = 4000;

/** @type {Map<string, string>} what was typed, by op */
const drafts = new Map();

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
function showOp(op, { parameters, signal, show }) {
  const example = prettyJson(JSON.stringify(op.example));
  const editor = createEditor(
    "Request body",
    parameters.get("body") ?? drafts.get(op.name) ?? example,
    {
      onInput: () => drafts.set(op.name, editor.text()),
    },
  );
  const rows = op.arguments.map(argumentRow);
  const waiting = emptyState("play", "Ready to run", "The result appears here, with its timing.");
  const results = createResults(waiting, signal, (problem) => {
    editor.mark(problem && rangeAtFault(editor.text(), problem));
    const blamed = folded(stepsOf(problem?.pointer ?? "")[0] ?? "");
    for (const row of rows) row.classList.toggle("at-fault", row.dataset.name === blamed);
  });
  const call = () => ({ method: "POST", path: op.name, body: editor.text() });

  function run() {
    const body = editor.text();
    const isWorthKeeping = body !== example && body.length <= LONGEST_IN_LINK;
    remember(linkTo("ops", op.name, isWorthKeeping ? { body } : {}));
    results.run(call());
  }

  function reset() {
    drafts.delete(op.name);
    editor.setText(example);
    remember(linkTo("ops", op.name));
  }

  const request = card(
    "Request",
    [h("code", { class: "route" }, h("b", {}, "POST"), ` /${op.name}`)],
    editor.element,
    h(
      "footer",
      {},
      button("Reset", "reset", { class: "button quiet", onclick: reset }),
      copyButton(call),
      mainButton("Run", "play", run),
    ),
  );
  const dtypes = h(
    "p",
    { class: "dtypes" },
    op.dtypes.map((dtype) => h("code", {}, dtype)),
  );
  show(
    pageHeader(op.name, [badge(op.family), writesState(op) && badge("Writes a variable", "warm")]),
    h("p", { class: "lead" }, prose(op.summary)),
    h(
      "div",
      { class: "workbench" },
      request,
      results.element,
      card("Arguments", [], h("dl", { class: "arguments" }, rows), dtypes),
    ),
  );
  // Any other body waits to be read, since a link could nest in it an op that writes.
  if ([example, TOUR_BODIES.get(op.name)].includes(editor.text()) && !writesState(op)) run();
}

/** @type {import("../app.js").Section} */
export const opsSection = {
  title: "Ops",
  list: async (signal) =>
    (await loadOps(signal)).map((op) => ({
      name: op.name,
      group: op.family,
      detail: op.summary.replaceAll("`", ""),
      keywords: [op.alias, ...op.arguments.map(({ name }) => name)].join(" "),
    })),
  async open(visit) {
    const { name, signal } = visit;
    const ops = await loadOps(signal);
    if (!name) return visit.show(...welcome(ops.length));
    // The server knows an op's other spellings, and suggests one for a name that is wrong.
    const known = ops.find((op) => op.name === name);
    showOp(known ?? (await getJson(`ops/${encodeURIComponent(name)}`, signal)), visit);
  },
};
