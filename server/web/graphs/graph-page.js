// The page of a stored graph of nodes: its drawing, its feeds, and its result, once or live.
import { pathOf } from "../client/api.js";
import { plural } from "../format.js";
import { openDraft, storedDraft } from "../frame/drafts.js";
import { linkTo, refresh } from "../frame/routes.js";
import { createFeeds, feedItem } from "../run/feeds.js";
import { openPublishDialog } from "../run/publish-dialog.js";
import { createRunner } from "../run/runner.js";
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { report } from "../ui/problem-view.js";
import { badge, button, card, emptyState, pageHeader } from "../ui/widgets.js";
import { definitionLink } from "./definition-page.js";
import { createDrawing, MAX_DRAWN } from "./graph-drawing.js";
import { readGraph } from "./graph-model.js";
import { inferTypes, nodeAtFault } from "./graph-shapes.js";
import { feedOf } from "./placeholders.js";
import { deleteGraphButton } from "./stored-graph.js";

/**
 * However often it is called, one call of `work` runs at a time, and the last is not missed.
 * @param {() => Promise<void>} work
 */
function coalesced(work) {
  let wanted = 0;
  return async () => {
    if (wanted++ > 0) return;
    for (; wanted > 0; wanted--) {
      wanted = 1;
      await work();
    }
  };
}

/**
 * @param {import("../app.js").Visit} visit
 * @param {import("./stored-graph.js").Graph} stored
 */
export async function showGraph(visit, stored) {
  const { name, signal } = visit;
  const { nodes, fetches: usual } = readGraph(JSON.parse(stored.text));
  const placeholders = nodes.filter(({ kind }) => kind === "placeholder").map(feedOf);
  const samples = placeholders.map((feed) => [feedItem(feed.name), feed.sample]);
  const draft = openDraft(visit, linkTo("graphs", name), Object.fromEntries(samples));
  const feeds = createFeeds(draft, () => runner.edited());
  const drawing = createDrawing(nodes, toggleFetch);
  const notice = h("div");
  const refusal = h("div"); // apart from the notice, which each live result rewrites
  let fetches = usual;
  /** @type {number | undefined} */
  let drawnVersion;
  /** @type {{run?: string, shapes?: string}} what the last run blames comes first */
  const blamed = {};

  const chosen = () => (fetches === usual ? {} : { fetch: fetches });
  const markNodes = () => drawing.mark(fetches, blamed.run ?? blamed.shapes);

  /** Shapes follow the variables. */
  const showTypes = coalesced(async () => {
    try {
      const drawn = nodes.length > MAX_DRAWN ? [] : nodes;
      const { typeOf, version = drawnVersion, clash } = await inferTypes(name, drawn, signal);
      const isOutdated = version !== (drawnVersion ??= version);
      const reload = button("Reload", "reset", { class: "button quiet", onclick: refresh });
      const replaced = h("p", { class: "note" }, "The graph has been replaced. ", reload);
      fill(notice, isOutdated && replaced);
      if (clash && nodeAtFault(clash) !== blamed.run) report(clash, (view) => notice.append(view));
      blamed.shapes = nodeAtFault(clash);
      drawing.showTypes(typeOf);
      markNodes();
    } catch (error) {
      report(error, (view) => fill(notice, view));
    }
  });

  /** @param {string} node */
  function toggleFetch(node) {
    fetches = fetches.includes(node) ? fetches.filter((each) => each !== node) : [...fetches, node];
    if (fetches.length === 0) fetches = usual;
    markNodes();
    runner.edited();
  }

  const advice = "Run it once, or watch it follow its variables.";
  const runner = createRunner({
    signal,
    placeholder: emptyState("live", "Nothing run yet", advice),
    call: () => ({
      method: "POST",
      path: `${pathOf("graphs", name)}/run`,
      body: feeds.body(chosen()),
    }),
    mark(problem) {
      feeds.mark(chosen(), problem);
      blamed.run = nodeAtFault(problem);
      markNodes();
    },
    onOutcome(problem) {
      const isGone = problem?.code === "not_found" && !problem.pointer;
      if (!isGone) showTypes();
    },
  });

  const publish = () => openPublishDialog(name, feeds.json(), runner.results.charts());
  const actions = [
    h("a", { class: "button", href: definitionLink(name) }, icon("edit"), "Edit"),
    button("Publish", "share", { onclick: publish }),
    deleteGraphButton(name, stored, (view) => fill(refusal, view)),
  ];
  const badges = [
    badge(plural(nodes.filter(({ isNamed }) => isNamed).length, "node")),
    "text" in storedDraft(definitionLink(name)) && badge("Has an unsaved edit", "warm"),
  ];
  const hint = h("span", { class: "hint" }, "Press a node to fetch it");
  const noFeeds = !placeholders[0] && h("p", { class: "note" }, "It has no placeholder to feed.");
  const footer = h("footer", {}, runner.copyButton, runner.watchButton, runner.runButton);
  feeds.show(placeholders);
  drawing.showTypes(() => "?");
  await showTypes();
  visit.show(
    pageHeader(name, badges, actions),
    h(
      "div",
      { class: "graph-bench" },
      card("Graph", [hint], refusal, notice, drawing.element),
      card("Feed", [], feeds.element, noFeeds, draft.notice, footer),
      runner.results.element,
    ),
  );
  markNodes();
}
