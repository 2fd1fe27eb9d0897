// A variable's page: any slice of it, in any view.
import { pathOf, Problem } from "../client/api.js";
import { copyButton } from "../copy/copy-dialog.js";
import { fill, h } from "../ui/dom.js";
import { formatType, plural } from "../format.js";
import { prettyJson } from "../editor/json-text.js";
import { report } from "../ui/problem-view.js";
import { linkTo, refresh, remember } from "../frame/routes.js";
import { variableSource } from "../source.js";
import { deleteButton, listStored } from "../client/stored.js";
import { countOf } from "../tensor.js";
import { pickFiles } from "./upload.js";
import { createViewer } from "../viewer.js";
import { badge, button, emptyState, field, iconButton, pageHeader, textInput } from "../ui/widgets.js";

/** @import { Stored } from "../client/stored.js" */

/** @type {Stored[]} as last listed */
let variables = [];

function overview() {
  const choose = button("Choose a file", null, { class: "button primary", onclick: pickFiles });
  const advice = "CSV, npy, PNG, JPEG or JSON. Drop it anywhere on any page.";
  const use = h("code", {}, '{"variable": "name"}');
  return [
    pageHeader("Variables", []),
    h(
      "p",
      { class: "lead" },
      "A variable is a tensor that the server keeps. Any op reads one as ",
      use,
      ". Tables are not listed here: GET /tables lists them.",
    ),
    h(
      "div",
      { class: "invitation" },
      emptyState("upload", "Drop a file to store it", advice, choose),
    ),
  ];
}

/**
 * @param {Stored} variable
 * @param {import("../app.js").Visit} visit
 */
function showVariable(variable, { parameters, signal, show }) {
  const { name, shape, version, sparse } = variable;
  const input = textInput({
    value: parameters.get("slice") ?? "",
    placeholder: shape.length > 1 ? "0:100, ::2" : "0:100",
  });
  const viewer = createViewer("");
  const notice = h("div");
  const tryLink = h("a", { class: "button quiet" }, "Use in an op");
  let slicing = new AbortController();

  /** @returns {Record<string, string>} */
  const query = () => (input.value.trim() ? { slice: input.value.trim() } : {});

  async function showSlice() {
    slicing.abort();
    slicing = new AbortController();
    remember(linkTo("variables", name, query()));
    const body = prettyJson(JSON.stringify({ input: { variable: name, ...query() } }));
    tryLink.href = linkTo("ops", "mean", { body });
    try {
      const until = AbortSignal.any([signal, slicing.signal]);
      const source = await variableSource(variable, input.value.trim(), until);
      fill(notice);
      input.ariaInvalid = "false";
      viewer.element.hidden = false;
      viewer.show(source);
    } catch (error) {
      report(error, (view) => {
        fill(notice, view);
        input.ariaInvalid = "true";
        viewer.element.hidden = true;
      });
    }
  }

  const slicer = h(
    "form",
    { class: "slicer" },
    field("Slice", input),
    button("Apply", null, { type: "submit" }),
  );
  slicer.addEventListener("submit", (event) => {
    event.preventDefault();
    showSlice();
  });
  signal.addEventListener("abort", viewer.close);
  const badges = [
    badge(formatType(variable), "mono"),
    badge(plural(countOf(shape), "element")),
    badge(`version ${version}`),
    sparse && badge("sparse"),
  ];
  const actions = [
    iconButton("Refresh", "reset", refresh),
    deleteButton("variables", name, (view) => fill(notice, view)),
  ];
  const copy = copyButton(() => ({
    method: "GET",
    path: pathOf("variables", name),
    query: query(),
  }));
  const toolbar = h("header", {}, slicer, h("div", { class: "actions" }, tryLink, copy));
  show(
    pageHeader(name, badges, actions),
    h("section", { class: "card roomy" }, toolbar, notice, viewer.element),
  );
  return showSlice();
}

/** @type {import("../app.js").Section} */
export const variablesSection = {
  title: "Variables",
  action: () => iconButton("Store a file", "upload", pickFiles),
  async list(signal) {
    variables = await listStored("variables", signal);
    return variables.map((variable) => ({ name: variable.name, detail: formatType(variable) }));
  },
  async open(visit) {
    if (!visit.name) return visit.show(...overview());
    const variable = variables.find(({ name }) => name === visit.name);
    if (!variable)
      throw new Problem({ title: "Not Found", detail: `There is no variable "${visit.name}".` });
    await showVariable(variable, visit);
  },
};
