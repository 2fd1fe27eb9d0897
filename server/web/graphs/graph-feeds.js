// An editor for each of a graph's placeholders.
import { h } from "../ui/dom.js";
import { createEditor } from "../editor/editor.js";
import { formatType } from "../format.js";
import { member } from "./graph-model.js";
import { rangeAtFault, stepsOf } from "../editor/json-text.js";
import { countOf } from "../tensor.js";

/** @import { GraphNode } from "./graph-model.js" */

/** @param {GraphNode} placeholder */
const declaredType = ({ json }) => ({
  dtype: member(json, "dtype") ?? "float64",
  shape: Array.isArray(member(json, "shape")) ? member(json, "shape") : null,
});

/**
 * A small value that suits a placeholder, or nothing.
 * @param {GraphNode} placeholder
 */
function sampleFor(placeholder) {
  const { dtype, shape } = declaredType(placeholder);
  /** @type {number[]} */
  const sizes = (shape ?? [null]).map((/** @type {number?} */ size) => size ?? 3);
  if (countOf(sizes.map((size) => size || 1)) > 100) return "";
  let next = 1;
  const element = () =>
    /^bool$/i.test(dtype) ? "true" : /^string$/i.test(dtype) ? '"a"' : `${next++}`;
  /** @type {(axis: number) => string} */
  const nest = (axis) =>
    axis === sizes.length
      ? element()
      : `[${Array.from({ length: sizes[axis] }, () => nest(axis + 1)).join(", ")}]`;
  return nest(0);
}

/** @param {GraphNode[]} placeholders */
export function createFeeds(placeholders) {
  const feeds = placeholders.map((node) => {
    const hasDefault = member(node.json, "default") !== undefined;
    const placeholder = hasDefault ? "Its default" : "A tensor, as JSON";
    const editor = createEditor(`Feed ${node.name}`, hasDefault ? "" : sampleFor(node), {
      placeholder,
    });
    return { node, editor };
  });
  const given = () => feeds.filter(({ editor }) => editor.text().trim());

  /**
   * A run's body, and where each feed's text starts in it. The text goes in as it was typed, so that
   * the server reads its numbers and finds its faults.
   * @param {string[] | undefined} fetch
   */
  function compose(fetch) {
    const starts = new Map();
    let body = `{${fetch ? `"fetch": ${JSON.stringify(fetch)}, ` : ""}"feed": {`;
    for (const { node, editor } of given()) {
      body += `${starts.size ? ", " : ""}${JSON.stringify(node.name)}: `;
      starts.set(node, body.length);
      body += editor.text();
    }
    return { body: `${body}}}`, starts };
  }

  const rows = feeds.map(({ node, editor }) => {
    const type = h("code", { class: "type" }, formatType(declaredType(node)));
    return h(
      "div",
      { class: "feed" },
      h("div", { class: "facts" }, h("strong", {}, node.name), type),
      editor.element,
    );
  });

  return {
    rows,
    /** @param {string[] | undefined} fetch */
    body: (fetch) => compose(fetch).body,
    /** @param {string[] | undefined} fetch */
    query: (fetch) => ({
      ...Object.fromEntries(given().map(({ node, editor }) => [node.name, editor.text().trim()])),
      ...(fetch && { fetch: JSON.stringify(fetch) }),
    }),
    /** @type {(fetch: string[] | undefined, problem?: import("../client/api.js").Problem) => void} */
    mark(fetch, problem) {
      const { body, starts } = compose(fetch);
      const [part, name] = stepsOf(problem?.pointer ?? "");
      const range = problem && rangeAtFault(body, problem);
      const blamed =
        part === "feed"
          ? feeds.find(({ node }) => node.name === name)
          : !part && range && given().findLast(({ node }) => starts.get(node) <= range.start);
      for (const feed of feeds) {
        const [start = 0, { length }] = [starts.get(feed.node), feed.editor.text()];
        const within = (/** @type {number} */ at) => Math.max(0, Math.min(at - start, length));
        const fault = range ? { start: within(range.start), end: within(range.end) } : undefined;
        feed.editor.mark(feed === blamed ? fault : undefined);
      }
    },
  };
}
