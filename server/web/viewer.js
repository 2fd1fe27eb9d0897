// Shows one tensor or table, in whichever view suits its shape until the user picks another.
import { isNumeric } from "./chart/columns.js";
import { fill, h } from "./ui/dom.js";
import { formatType, formatValue, plural } from "./format.js";
import { report } from "./ui/problem-view.js";
import { numberOf, sourceAt } from "./source.js";
import { countOf } from "./tensor.js";
import { badge, button, emptyState, field, segmented } from "./ui/widgets.js";
import { chartView } from "./views/chart-view.js";
import { downloadCsv } from "./views/download.js";
import { heatMapView, imageView } from "./views/pixel-views.js";
import { tableView } from "./views/table-view.js";

/** @import { Source } from "./source.js" */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(source: Source, signal: AbortSignal) => Promise<string>} show may be called again.
 *     It resolves to a note of anything that the view leaves out.
 * @property {() => import("./chart/arrange.js").ChartOptions} [options] what the user has chosen
 * @property {() => void} [close]
 */
/** @typedef {(onError: (error: unknown) => void, onNote: (note: string) => void) => View} ViewMaker */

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
function offeredViews({ dtype, shape, entries, fields }) {
  if (fields) return shape[0] && fields.some(isNumeric) ? ["Table", "Chart"] : ["Table"];
  if (countOf(shape) === 0) return ["Nothing"];
  if (shape.length === 0) return ["Value"];
  const names = entries?.shape[0] ? ["Entries", "Table"] : ["Table"];
  if (/^(string|datetime64)/.test(dtype)) return names;
  return [...names, "Chart", "Heat map", ...(shape.length >= 2 ? ["Image"] : [])];
}

/**
 * @param {Source} source
 * @param {string[]} offered
 */
function usualView({ shape, entries, fields, changed }, offered) {
  const [rows, columns = 1] = shape.slice(-2);
  if (!offered.includes("Chart") || entries) return offered[0];
  if (fields) return rows > 1 && !changed && columns <= 9 ? "Chart" : "Table";
  if (hasChannels(shape) && Math.min(shape[shape.length - 3], rows) >= 8) return "Image";
  if (rows <= 11 && columns <= 16) return "Table";
  return columns <= 8 ? "Chart" : "Heat map";
}

const changeNotice = () =>
  h(
    "p",
    { class: "changed", role: "alert" },
    "It has changed since this page opened. These values are the new ones. Refresh to see it whole.",
  );

/**
 * @param {string} title
 * @param {string} [fileName] of a download, without its extension
 */
export function createViewer(title, fileName = title || "result") {
  /** @type {Source} */
  let source;
  /** @type {{name: string, view: View} | undefined} */
  let current;
  /** @type {Source} the part that the view has */
  let shown;
  /** @type {View | undefined} It outlasts a visit to another view, and so do its options. */
  let chart;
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
  const warning = h("div");
  const download = button("CSV", "download", {
    class: "button quiet",
    "aria-label": "Download CSV",
    onclick: () =>
      downloadCsv(shown, fileName).catch((error) => report(error, (view) => fill(warning, view))),
  });
  const header = h("header", {}, facts, h("div", { class: "actions" }, switcher.element, download));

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

  /** @param {string} omissions of a view that has finished drawing */
  function showNote(omissions) {
    fill(note, omissions);
    stage.ariaBusy = "false";
  }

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
      picker.title = `Position ${numberOf(source, axis, index)} of the whole`;
      return index;
    });
  }

  async function draw() {
    const offered = offeredViews(source);
    const name = offered.includes(chosen) ? chosen : usualView(source, offered);
    switcher.show(name, offered.length > 1 ? offered : []);
    if (current?.name !== name) {
      close();
      const make = () => VIEWS[name](showError, showNote);
      current = { name, view: name === "Chart" ? (chart ??= make()) : make() };
      fill(stage, current.view.element);
      fill(note);
    }
    drawing.abort();
    const { signal } = (drawing = new AbortController());
    const whole = (name === "Entries" && source.entries) || source;
    const rank = name === "Image" && hasChannels(whole.shape) ? 3 : 2;
    const position = pickPosition(name === "Nothing" ? [] : whole.shape.slice(0, -rank));
    shown = sourceAt(whole, position);
    download.hidden = name === "Nothing" || name === "Image";
    stage.ariaBusy = "true";
    try {
      const omissions = await current.view.show(shown, signal);
      signal.throwIfAborted();
      showNote(omissions);
    } catch (error) {
      if (!signal.aborted) showError(error);
    }
  }

  const parts = [header, warning, positions, stage, note];
  return {
    element: h("figure", { class: "viewer", "aria-label": title }, parts),
    close,
    /** What the user has chosen for the chart. The rest is left to the answer. */
    chartOptions: () => chart?.options?.() ?? {},
    /** @param {Source} next call this once the element is in the page */
    show(next) {
      source = next;
      fill(warning);
      next.changed?.then(() => source === next && fill(warning, changeNotice()));
      const [height, width] = source.shape;
      const size = source.fields && `${plural(height, "row")}, ${plural(width, "column")}`;
      fill(
        facts,
        title && h("strong", {}, title),
        h("code", { class: "type" }, size || formatType(source)),
        source.entries && badge(`sparse, ${plural(source.entries.shape[0], "entry", "entries")}`),
      );
      draw();
    },
  };
}
