// A variable's page: any slice of it, in any view.
import { pathOf } from "../client/api.js";
import { copyButton } from "../copy/copy-dialog.js";
import { prettyJson } from "../editor/json-text.js";
import { formatType, plural } from "../format.js";
import { linkTo, remember } from "../frame/routes.js";
import { variableSource } from "../source.js";
import { countOf } from "../tensor.js";
import { fill, h } from "../ui/dom.js";
import { report } from "../ui/problem-view.js";
import { badge, button, field, pageHeader, textInput } from "../ui/widgets.js";
import { createViewer } from "../viewer.js";
import { dataActions, ideasView } from "./page-parts.js";
import { modestSlice, sourceIdeas, variableIdeas } from "./variable-ideas.js";

/** @import { StoredVariable } from "../client/stored.js" */

/** A view samples all of its two axes, which for a source means fetching every chunk in them. */
const MAX_IN_VIEW = 4_000_000;

/** @param {number[]} shape */
function firstSlice(shape) {
  const last = modestSlice(shape.slice(-2), MAX_IN_VIEW);
  return last && [...shape.slice(0, -2).map(() => ":"), last].join(", ");
}

/** @param {StoredVariable} array of a source */
function descriptionOf({ shape, dimensions = [], attributes = {} }) {
  const axes = dimensions.map((name, axis) => `${name ?? `axis ${axis}`} (${shape[axis]})`);
  const facts = [
    ...(axes[0] ? [["dimensions", axes.join(" × ")]] : []),
    ...Object.entries(attributes),
  ];
  const rows = facts.map(([name, value]) =>
    h(
      "div",
      {},
      h("dt", {}, name),
      h("dd", {}, typeof value === "string" ? value : JSON.stringify(value)),
    ),
  );
  return rows[0] && h("dl", { class: "attributes", tabindex: 0, "aria-label": "Attributes" }, rows);
}

/**
 * @param {StoredVariable} variable
 * @param {StoredVariable[]} all among which a source's array has its coordinates
 * @param {import("../app.js").Visit} visit
 */
export function showVariable(variable, all, { parameters, signal, show }) {
  const { name, shape, version, sparse, source: mount } = variable;
  const input = textInput({
    value: parameters.get("slice") ?? (mount ? firstSlice(shape) : ""),
    placeholder: shape.length > 1 ? "0:100, ::2" : "0:100",
  });
  const viewer = createViewer("", name);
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
    mount ? badge(`read-only, from the source ${mount}`) : badge(`version ${version}`),
    sparse && badge("sparse"),
  ];
  const actions = dataActions("variables", variable, (view) => fill(notice, view));
  const copy = copyButton(() => ({
    method: "GET",
    path: pathOf("variables", name),
    query: query(),
  }));
  const toolbar = h("header", {}, slicer, h("div", { class: "actions" }, tryLink, copy));
  show(
    pageHeader(name, badges, actions),
    mount && descriptionOf(variable),
    h("section", { class: "card roomy" }, toolbar, notice, viewer.element),
    ideasView(mount ? sourceIdeas(variable, all) : variableIdeas(variable)),
  );
  return showSlice();
}
