// A chart with its legend, and a cursor that reads exact values by pointer, tap or keyboard. All but
// the marks and the axes is HTML, so that it is text to a screen reader and has the page's style.
import { fill, h } from "../ui/dom.js";
import { colourOf, createCanvas } from "./canvas.js";

/** @import { Arrangement, Series } from "./arrange.js" */

const MAX_TITLE_LENGTH = 200;

/** @type {(index: number, attributes?: import("../ui/dom.js").Attributes) => HTMLElement} */
function swatch(index, attributes) {
  const element = h("i", attributes);
  element.style.background = colourOf(index);
  return element;
}

export function createPlot() {
  /** @type {Arrangement | undefined} */
  let chart;
  /** @type {Set<string>} the labels of the series that the legend has turned off */
  const hidden = new Set();
  let knownLabels = "";
  /** The stop that is being read, or -1. */
  let at = -1;

  const canvas = h("canvas", { role: "img", tabindex: 0 });
  const legend = h("div", { class: "plot-legend", role: "group", "aria-label": "Legend" });
  const cursor = h("div", { class: "plot-cursor" });
  const readout = h("div", { class: "plot-readout", "aria-live": "polite" });
  const surface = createCanvas(canvas, () => point(at));
  const shown = () => chart?.series.filter(({ label }) => !hidden.has(label)) ?? [];

  /** @param {number} stop */
  function point(stop) {
    const area = surface.area();
    at = Math.min(stop, (chart?.x.values.length ?? 0) - 1);
    cursor.hidden = at < 0;
    if (!chart || !area || at < 0) return fill(readout);
    const { x, series } = chart;
    const present = shown().filter(({ rows }) => rows[at] >= 0);
    const left = surface.pixelOf("x", x.values[at]);
    /** @param {Series} each */
    const dot = (each) => {
      const element = swatch(series.indexOf(each), { hidden: !Number.isFinite(each.values[at]) });
      element.style.top = `${surface.pixelOf("y", each.values[at]) - area.top}px`;
      return element;
    };
    fill(cursor, chart.kind !== "bar" && present.map(dot));
    cursor.style.cssText = `left: ${left}px; top: ${area.top}px; height: ${area.height}px`;
    /** @param {Series} each */
    const line = (each) =>
      h(
        "p",
        {},
        swatch(series.indexOf(each)),
        h("span", {}, each.label),
        " ",
        h("b", {}, each.textAt(at)),
      );
    fill(readout, h("strong", {}, x.textAt(at).slice(0, MAX_TITLE_LENGTH)), present.map(line));
    const room = canvas.clientWidth - readout.offsetWidth;
    const beside = left < canvas.clientWidth / 2 ? left + 12 : left - 12 - readout.offsetWidth;
    readout.style.left = `${Math.max(0, Math.min(beside, room))}px`;
  }

  /**
   * Among points, the nearest. Else the nearest across, with height only to settle a tie.
   * @param {PointerEvent} event
   */
  function pointAt({ offsetX, offsetY }) {
    if (!chart) return;
    const series = shown();
    const acrosses = chart.x.values.map((value) => Math.abs(surface.pixelOf("x", value) - offsetX));
    const reach =
      chart.kind === "points" ? Infinity : acrosses.reduce((a, b) => Math.min(a, b), Infinity);
    let [nearest, least] = [-1, Infinity];
    acrosses.forEach((across, stop) => {
      if (across > reach || across > least) return;
      for (const { values } of series) {
        const down = Math.abs(surface.pixelOf("y", values[stop]) - offsetY);
        const distance = Math.hypot(across, down < Infinity ? down : canvas.height);
        if (distance < least) [nearest, least] = [stop, distance];
      }
    });
    point(nearest);
  }

  /** @param {KeyboardEvent} event */
  function moveByKey(event) {
    const count = chart?.x.values.length ?? 0;
    const page = Math.ceil(count / 10);
    const stops = { ArrowLeft: at - 1, ArrowRight: at + 1, PageUp: at - page, PageDown: at + page };
    const stop = { ...stops, Home: 0, End: count }[event.key];
    if (event.key === "Escape") point(-1);
    if (stop === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    point(Math.max(0, stop));
  }

  canvas.onpointermove = canvas.onpointerdown = pointAt;
  canvas.onpointerleave = ({ pointerType }) => pointerType === "mouse" && point(-1);
  canvas.onfocus = () => point(Math.max(0, at));
  canvas.onblur = () => point(-1);
  canvas.onkeydown = moveByKey;

  /** @type {(series: Series, index: number) => HTMLElement} */
  function legendEntry({ label }, index) {
    const onclick = () => {
      if (!hidden.delete(label) && shown().length > 1) hidden.add(label);
      entry.ariaPressed = String(!hidden.has(label));
      if (chart) surface.draw(chart, shown());
    };
    const attributes = { type: "button", "aria-pressed": "true", title: label, onclick };
    const entry = h("button", attributes, swatch(index), h("span", {}, label));
    return entry;
  }

  const area = h("div", { class: "plot-area" }, h("div", {}, canvas), cursor, readout);
  return {
    element: h("div", { class: "plot" }, legend, area),
    close: surface.close,
    /** @param {Arrangement} next call this once the element is in the page */
    draw(next) {
      chart = next;
      const labels = chart.series.map(({ label }) => label);
      if (knownLabels !== (knownLabels = JSON.stringify(labels))) {
        hidden.clear();
        fill(legend, chart.series.map(legendEntry));
      }
      const subject = `${labels.join(", ")} by ${chart.x.label || "row"}`;
      canvas.ariaLabel = `Chart of ${subject}. The arrow keys read its values.`;
      surface.draw(chart, shown());
      point(at);
    },
    /** The columns that are still drawn, if the legend has turned any off. */
    visibleColumns: () =>
      hidden.size ? [...new Set(shown().map(({ column }) => column))] : undefined,
  };
}
