// What a program's page has in place of a graph's drawing and feeds, since it has no nodes to show.
import { h } from "../ui/dom.js";
import { member } from "./graph-model.js";
import { field, textInput } from "../ui/widgets.js";

export const PYTHON = "text/x-python";

/** @param {Response} response */
export const isPython = ({ headers }) => Boolean(headers.get("Content-Type")?.startsWith(PYTHON));

/**
 * @param {Response} response
 * @param {string} text its body, which is a stored graph
 * @returns {string | undefined} nothing for a graph of nodes
 */
export const codeOf = (response, text) =>
  isPython(response) ? text : member(JSON.parse(text), "code");

/** @param {string} code */
export const createListing = (code) => ({
  element: h("pre", { class: "code listing", tabindex: 0 }, code),
  showTypes() {},
  mark() {},
});

/** The feeds are written as a query, which a run and a watch both take. */
export function createQueryFeeds() {
  const input = textInput({ placeholder: "x=1,2,3&k=2" });
  return {
    rows: [h("div", { class: "feed" }, field("Feeds, as a query", input))],
    query: () => Object.fromEntries(new URLSearchParams(input.value.trim())),
    body: () => undefined,
    mark() {},
  };
}
