// A stored graph's page: its drawing, its feeds, and its result, once or live.
import { getJson, pathOf, send, textOf } from "../client/api.js";
import { copyButton } from "../copy/copy-dialog.js";
import { fill, h } from "../ui/dom.js";
import { formatType, plural } from "../format.js";
import { createDrawing } from "./graph-drawing.js";
import { createFeeds } from "./graph-feeds.js";
import { readGraph } from "./graph-model.js";
import { icon } from "../ui/icons.js";
import { stepsOf } from "../editor/json-text.js";
import { report } from "../ui/problem-view.js";
import { codeOf, createListing, createQueryFeeds } from "./program-parts.js";
import { createResults } from "../results.js";
import { linkTo, refresh } from "../frame/routes.js";
import { deleteButton, listStored } from "../client/stored.js";
import { outputsOf } from "../tensor.js";
import { watch } from "../watch.js";
import { badge, button, card, emptyState, mainButton, pageHeader } from "../ui/widgets.js";

/** @import { Problem } from "../client/api.js" */
/** @import { GraphNode } from "./graph-model.js" */

/** @param {Problem | undefined} problem */
function nodeAtFault(problem) {
  const [part, name] = stepsOf(problem?.pointer ?? "");
  return part === "nodes" || part === "feed" ? name : undefined;
}

/**
 * What the server infers for each node, from today's variables. Nothing is run or written.
 * @param {string} path
 * @param {AbortSignal} signal
 */
async function inferTypes(path, signal) {
  const [{ nodes, version }, variables, tables] = await Promise.all([
    getJson(`${path}/shapes`, signal),
    listStored("variables", signal),
    listStored("tables", signal),
  ]);
  /** @param {GraphNode} node */
  const typeOf = ({ name, isNamed }) => {
    const known = isNamed ? nodes[name] : variables.find((variable) => variable.name === name);
    if (!known) return tables.some((table) => table.name === name) ? "table" : "missing";
    const types = outputsOf(known).map(([, description]) => formatType(description));
    return types.join(", ");
  };
  return { typeOf, version };
}

/** @param {import("../app.js").Visit} visit */
export async function showGraph({ name, signal, show }) {
  const path = pathOf("graphs", name);
  const response = await send({ method: "GET", path }, signal);
  const text = await textOf(response);
  const code = codeOf(response, text);
  const isProgram = code !== undefined;
  const { nodes, fetches: usual } = readGraph(isProgram ? { nodes: {} } : JSON.parse(text));
  const feeds = isProgram
    ? createQueryFeeds()
    : createFeeds(nodes.filter(({ kind }) => kind === "placeholder"));
  const notice = h("div");
  const drawing = isProgram ? createListing(code) : createDrawing(nodes, toggleFetch);
  let fetches = usual;
  let isWatching = false;
  /** Inferences asked for, counting the one under way. */
  let wanted = 0;
  /** @type {number | undefined} */
  let drawnVersion;
  /** @type {string | undefined} */
  let blamed;

  const chosen = () => (fetches === usual ? undefined : fetches);
  const runCall = () => ({
    method: "POST",
    path: `${path}/run`,
    body: feeds.body(chosen()),
    query: isProgram ? feeds.query(chosen()) : {},
  });
  const watchCall = () => ({
    method: "GET",
    path: `${path}/watch`,
    query: feeds.query(chosen()),
    isStream: true,
  });

  /** @param {(view: HTMLElement) => void} [showProblem] */
  async function showTypes(showProblem) {
    try {
      const { typeOf, version } = await inferTypes(path, signal);
      const isOutdated = version !== (drawnVersion ??= version);
      const reload = button("Reload", "reset", { class: "button quiet", onclick: refresh });
      fill(
        notice,
        isOutdated && h("p", { class: "note" }, "The graph has been replaced. ", reload),
      );
      drawing.showTypes(typeOf);
    } catch (error) {
      report(error, (view, problem) => {
        showProblem?.(view);
        blamed = nodeAtFault(problem);
        drawing.showTypes(() => "?");
      });
    }
    drawing.mark(fetches, blamed);
  }

  /** Shapes follow the variables. However fast results come, one inference runs at a time. */
  async function updateTypes() {
    if (wanted++ > 0) return;
    while (wanted > 0) {
      wanted = 1;
      await showTypes();
      wanted--;
    }
  }

  /** @param {string} node */
  function toggleFetch(node) {
    fetches = fetches.includes(node) ? fetches.filter((each) => each !== node) : [...fetches, node];
    if (fetches.length === 0) fetches = usual;
    drawing.mark(fetches, blamed);
    if (isWatching) startWatching();
  }

  const advice = "Run it once, or watch it follow its variables.";
  const results = createResults(
    emptyState("live", "Nothing run yet", advice),
    signal,
    (problem) => {
      feeds.mark(chosen(), problem);
      blamed = nodeAtFault(problem);
      drawing.mark(fetches, blamed);
      const isGone = problem?.code === "not_found" && !problem.pointer;
      if (!isGone) updateTypes();
    },
  );

  /** @param {boolean} isOn */
  function setWatching(isOn) {
    isWatching = isOn;
    fill(watchButton, icon(isOn ? "stop" : "live"), isOn ? "Stop" : "Watch");
  }

  async function startWatching() {
    const until = results.restart();
    let count = 0;
    setWatching(true);
    results.setStatus("Connecting", "busy");
    try {
      await watch(watchCall(), until, {
        onResult(text) {
          results.showAnswer(text);
          results.setStatus(`Live · ${plural(++count, "result")}`, "live");
        },
        onProblem(problem) {
          results.showError(problem);
          results.setStatus("Live · waiting for a change", "live");
        },
        onLost: () => results.setStatus("Reconnecting", "busy"),
      });
    } catch (error) {
      if (until.aborted) return;
      setWatching(false);
      results.showError(error);
    }
  }

  function stopWatching() {
    results.restart();
    setWatching(false);
    results.setStatus("");
  }

  /** On a phone the result lies below the drawing and the feeds. */
  const reveal = () => results.element.scrollIntoView({ block: "nearest" });

  function run() {
    setWatching(false);
    results.run(runCall());
    reveal();
  }

  function toggleWatching() {
    if (isWatching) return stopWatching();
    startWatching();
    reveal();
  }

  const watchButton = button("Watch", "live", { onclick: toggleWatching });
  const refusal = h("div"); // apart from the notice, which each live result rewrites
  const actions = [
    h("a", { class: "button", href: linkTo("graphs", name, { edit: "" }) }, icon("edit"), "Edit"),
    deleteButton("graphs", name, (view) => fill(refusal, view)),
  ];
  const copy = copyButton(() => (isWatching ? watchCall() : runCall()));
  const noFeeds = !feeds.rows[0] && h("p", { class: "note" }, "It has no placeholder to feed.");
  const namedCount = nodes.filter(({ isNamed }) => isNamed).length;
  await showTypes((view) => fill(notice, view));
  show(
    pageHeader(name, [badge(isProgram ? "program" : plural(namedCount, "node"))], actions),
    h(
      "div",
      { class: "graph-bench" },
      card(
        isProgram ? "Program" : "Graph",
        isProgram ? [] : [h("span", { class: "hint" }, "Press a node to fetch it")],
        refusal,
        notice,
        drawing.element,
      ),
      card(
        "Feed",
        [],
        feeds.rows,
        noFeeds,
        h("footer", {}, copy, watchButton, mainButton("Run", "play", run)),
      ),
      results.element,
    ),
  );
}
