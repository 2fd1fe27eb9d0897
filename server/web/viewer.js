// Shows one tensor, in whichever view suits its shape until the user picks another.
import { chartView } from "./chart-view.js";
import { fill, h } from "./ui/dom.js";
import { formatType, formatValue, plural } from "./format.js";
import { heatMapView, imageView } from "./pixel-views.js";
import { report } from "./ui/problem-view.js";
import { sourceAt } from "./source.js";
import { tableView } from "./table-view.js";
import { countOf, isText } from "./tensor.js";
import { badge, emptyState, field, segmented } from "./ui/widgets.js";

/** @import { Source } from "./source.js" */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(source: Source, signal: AbortSignal) => Promise<string>} show may be called again.
 *     It resolves to a note of anything that the view leaves out.
 * @property {() => void} [close]
 */
/** @typedef {(onError: (error: unknown) => void) => View} ViewMaker */

/** @type {ViewMaker} */
function scalarView() {
  const element = h("div", { class: "scalar" });
  return {
    element,
    async show(source, signal) {
      const values = await source.read([]);
      signal.throwIfAborted();
      fill(element, formatValue(values[0], source.dtype));
      return "";
    },
  };
}

/** @type {ViewMaker} */
function nothingView() {
  const element = emptyState("grid", "No elements", "One of its axes has size 0.");
  return { element, show: async () => "" };
}

/** @type {Record<string, ViewMaker>} */
const VIEWS = {
  Entries: tableView,
  Table: tableView,
  Chart: chartView,
  "Heat map": heatMapView,
  Image: imageView,
  Value: scalarView,
  Nothing: nothingView,
};

/** @param {number[]} shape */
const hasChannels = (shape) => shape.length >= 3 && shape[shape.length - 1] <= 4;

/** @param {Source} source */
function offeredViews({ dtype, shape, entries }) {
  if (countOf(shape) === 0) return ["Nothing"];
  if (shape.length === 0) return ["Value"];
  const names = entries?.shape[0] ? ["Entries", "Table"] : ["Table"];
  if (isText(dtype)) return names;
  return [...names, "Chart", "Heat map", ...(shape.length >= 2 ? ["Image"] : [])];
}

/**
 * @param {Source} source
 * @param {string[]} offered
 */
function usualView({ shape, entries }, offered) {
  const [rows, columns = 1] = shape.slice(-2);
  if (!offered.includes("Chart") || entries) return offered[0];
  if (hasChannels(shape) && Math.min(shape[shape.length - 3], rows) >= 8) return "Image";
  if (rows <= 11 && columns <= 16) return "Table";
  return columns <= 8 ? "Chart" : "Heat map";
}

/** @param {string} title */
export function createViewer(title) {
  /** @type {Source} */
  let source;
  /** @type {{name: string, view: View} | undefined} */
  let current;
  let chosen = "";
  let drawing = new AbortController();
  /** @type {HTMLInputElement[]} a position for each axis that the view cannot show */
  let pickers = [];

  const facts = h("div", { class: "facts" });
  const positions = h("div", { class: "positions" });
  const stage = h("div", { class: "stage" });
  const note = h("p", { class: "note" });
  const switcher = segmented("View", Object.keys(VIEWS), (name) => {
    chosen = name;
    draw();
  });
  const header = h("header", {}, facts, switcher.element);

  function close() {
    drawing.abort();
    current?.view.close?.();
    current = undefined;
  }

  /** @param {unknown} error */
  const showError = (error) =>
    report(error, (view) => {
      close();
      fill(stage, view);
      stage.ariaBusy = "false";
    });

  /** @param {number[]} sizes */
  function pickPosition(sizes) {
    if (pickers.length !== sizes.length) {
      pickers = sizes.map(() => h("input", { type: "number", min: 0, value: 0, oninput: draw }));
      fill(positions, ...pickers.map((picker, axis) => field(`axis ${axis}`, picker)));
    }
    return pickers.map((picker, axis) => {
      picker.max = `${sizes[axis] - 1}`;
      const index = Math.max(0, Math.min(Math.trunc(Number(picker.value)), sizes[axis] - 1));
      if (picker.value) picker.value = `${index}`;
      return index;
    });
  }

  async function draw() {
    const offered = offeredViews(source);
    const name = offered.includes(chosen) ? chosen : usualView(source, offered);
    switcher.show(name, offered.length > 1 ? offered : []);
    if (current?.name !== name) {
      close();
      current = { name, view: VIEWS[name](showError) };
      fill(stage, current.view.element);
      fill(note);
    }
    drawing.abort();
    const { signal } = (drawing = new AbortController());
    const whole = (name === "Entries" && source.entries) || source;
    const rank = name === "Image" && hasChannels(whole.shape) ? 3 : 2;
    const position = pickPosition(name === "Nothing" ? [] : whole.shape.slice(0, -rank));
    stage.ariaBusy = "true";
    try {
      const omissions = await current.view.show(sourceAt(whole, position), signal);
      signal.throwIfAborted();
      fill(note, omissions);
      stage.ariaBusy = "false";
    } catch (error) {
      if (!signal.aborted) showError(error);
    }
  }

  return {
    element: h("figure", { class: "viewer", "aria-label": title }, header, positions, stage, note),
    close,
    /** @param {Source} next call this once the element is in the page */
    show(next) {
      source = next;
      fill(
        facts,
        title && h("strong", {}, title),
        h("code", { class: "type" }, formatType(source)),
        source.entries && badge(`sparse, ${plural(source.entries.shape[0], "entry", "entries")}`),
      );
      draw();
    },
  };
}
