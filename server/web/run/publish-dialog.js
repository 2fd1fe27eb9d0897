// Gives the HTML that puts a stored graph's live chart on another page.
import { ChartError } from "../chart/arrange.js";
import { compose } from "../chart/compose.js";
import { chartSnippet } from "../chart/snippet.js";
import { pathOf, ROOT } from "../client/api.js";
import { storedKey } from "../client/key.js";
import { createCopyBox } from "../copy/copy-dialog.js";
import { outputsOf, parseAnswer } from "../tensor.js";
import { openDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { report } from "../ui/problem-view.js";
import { field, textInput } from "../ui/widgets.js";
import { watch } from "../watch.js";

/** @import { Output } from "../chart/frame.js" */
/** @typedef {import("../chart/arrange.js").ChartOptions & {output?: string}} Choice */

/** @type {(outputs: Output[], choice: Choice) => string} why it cannot be drawn, or else "" */
function faultOf(outputs, choice) {
  try {
    compose(outputs, choice.output, choice);
    return "";
  } catch (error) {
    if (error instanceof ChartError) return error.message;
    throw error;
  }
}

/**
 * The choices were made for an earlier answer, whose outputs and columns may have gone.
 * @type {(outputs: Output[], choices: Choice[]) => Choice[]}
 */
function stillSuiting(outputs, choices) {
  const kept = choices
    .filter(({ output }) => !output || outputs.some(([name]) => name === output))
    .map((each) => (faultOf(outputs, each) ? { output: each.output, kind: each.kind } : each));
  return kept[0] ? kept : [{}];
}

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
 * @param {(outputs: Output[]) => string[]} check gives the reasons that they cannot be drawn
 */
function rehearsal(graph, feeds, closed, check) {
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
  /** @param {string} answer */
  const onResult = (answer) => {
    const faults = check(outputsOf(parseAnswer(answer)));
    const views = faults.map((fault) => h("p", { class: "warning", role: "alert" }, fault));
    fill(element, views[0] && h("strong", {}, "Its chart would fail:"), views);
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
 * @param {Choice[]} chosen
 */
export function openPublishDialog(graph, feeds, chosen) {
  let charts = chosen[0] ? chosen : [{}];
  const box = createCopyBox();
  const title = textInput({ oninput: show });
  const key = textInput({ oninput: show, placeholder: "If there are keys" });
  const warning = h("div");

  function show() {
    const common = { server: ROOT, graph, feeds, title: title.value, key: key.value.trim() };
    const snippets = charts.map((each) => chartSnippet({ ...common, ...each }));
    const lines = snippets.flatMap((snippet) => snippet.split("\n"));
    box.show(lines.filter((line, i) => i === 0 || line !== lines[0]).join("\n"));
    const advice = "That is this playground's key. Visitors could do all that you can.";
    const isOwn = key.value.trim() === storedKey();
    fill(warning, isOwn && h("p", { class: "warning", role: "alert" }, advice));
  }

  /** @param {Output[]} outputs */
  function check(outputs) {
    const before = JSON.stringify(charts);
    charts = stillSuiting(outputs, charts);
    if (JSON.stringify(charts) !== before) show(); // which would undo a selection
    return charts.flatMap((each) => {
      const fault = faultOf(outputs, each);
      return fault ? (each.output ? `${each.output}: ${fault}` : fault) : [];
    });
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
  warning.before(rehearsal(graph, feeds, closed, check));
}
