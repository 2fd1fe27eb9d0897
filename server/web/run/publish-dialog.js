// Gives the HTML that puts a stored graph's live chart on another page.
import { chartSnippet } from "../chart/snippet.js";
import { ROOT } from "../client/api.js";
import { storedKey } from "../client/key.js";
import { createCopyBox } from "../copy/copy-dialog.js";
import { openDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { field, textInput } from "../ui/widgets.js";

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
  openDialog(`Publish ${graph}`, content, box.actions, box.copy);
}
