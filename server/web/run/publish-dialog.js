// Gives the HTML that puts a stored graph's live chart on another page.
import { chartSnippet } from "../chart/snippet.js";
import { pathOf, ROOT } from "../client/api.js";
import { storedKey } from "../client/key.js";
import { createCopyBox } from "../copy/copy-dialog.js";
import { openDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { report } from "../ui/problem-view.js";
import { field, textInput } from "../ui/widgets.js";
import { watch } from "../watch.js";

/** @param {string} graph */
function conditions(graph) {
  const cors = h("code", {}, "--cors-origin https://your.site");
  const line = h("code", {}, `KEY graphs=${graph}`);
  return h(
    "ul",
    { class: "hint conditions" },
    h("li", {}, "The server must let that page in: start it with ", cors, "."),
    h(
      "li",
      {},
      "If the server has keys, visitors can read the one in the page. A line ",
      line,
      " in its read-key file makes a key that runs only this.",
    ),
  );
}

/**
 * Watches it as the chart would, until there is a result. One that writes, reads a source or lacks
 * a feed has none.
 * @param {string} graph
 * @param {string} feeds
 * @param {Promise<void>} closed
 */
function rehearsal(graph, feeds, closed) {
  const element = h("div");
  const watching = new AbortController();
  const call = {
    method: "POST",
    path: `${pathOf("graphs", graph)}/run`,
    body: `{"feed": ${feeds}}`,
  };
  /** @param {unknown} error */
  const onProblem = (error) =>
    report(error, (view) => fill(element, h("strong", {}, "Its chart would fail:"), view));
  const onResult = () => {
    fill(element);
    watching.abort();
  };
  watch(call, watching.signal, { onResult, onProblem, onLost() {} }).catch(onProblem);
  closed.then(() => watching.abort());
  return element;
}

/**
 * The playground's own key is never put in.
 * @param {string} graph
 * @param {string} feeds a JSON object
 * @param {ReturnType<ReturnType<typeof import("../results.js").createResults>["charts"]>} charts
 */
export function openPublishDialog(graph, feeds, charts) {
  const box = createCopyBox();
  const title = textInput({ oninput: show });
  const key = textInput({ oninput: show, placeholder: "If there are keys" });
  const warning = h("div");

  function show() {
    const common = { server: ROOT, graph, feeds, title: title.value, key: key.value.trim() };
    const snippets = (charts[0] ? charts : [{}]).map((each) =>
      chartSnippet({ ...common, ...each }),
    );
    const lines = snippets.flatMap((snippet) => snippet.split("\n"));
    box.show(lines.filter((line, i) => i === 0 || line !== lines[0]).join("\n"));
    const advice = "That is this playground's key. Visitors could do all that you can.";
    const isOwn = key.value.trim() === storedKey();
    fill(warning, isOwn && h("p", { class: "warning", role: "alert" }, advice));
  }

  show();
  const content = [
    h("p", {}, "Paste this into any page. The chart follows the data as it changes."),
    h("div", { class: "pair" }, field("Title", title), field("Public key", key)),
    warning,
    box.element,
    conditions(graph),
  ];
  const { closed } = openDialog(`Publish ${graph}`, content, box.actions, box.copy);
  warning.before(rehearsal(graph, feeds, closed));
}
