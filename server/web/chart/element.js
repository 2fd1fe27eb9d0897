// <tensord-chart graph="monthly">: a stored graph's result, drawn live on any page (docs/charts.md).
// This is the entry of /tensord-chart.js, which cmake/chart_script.cmake makes.
/* global ELEMENT_CSS */
import { subscribe } from "../live/subscribe.js";
import { outputsOf, parseAnswer } from "../tensor.js";
import { fill, h } from "../ui/dom.js";
import { ChartError } from "./arrange.js";
import { compose } from "./compose.js";
import { createPlot } from "./plot.js";

/** @import { ChartOptions, Kind } from "./arrange.js" */

/** @type {Record<string, Kind>} by the attribute's value, less any final s */
const KINDS = { line: "line", bar: "bar", point: "points", figure: "figure" };

/** Those that choose the run, and then those that only say how it is drawn. */
const WATCH_ATTRIBUTES = ["server", "key", "graph", "feeds"];
const DRAWING_ATTRIBUTES = ["output", "x", "series", "by", "kind", "title"];

const STATUSES = {
  connecting: "Connecting",
  live: "Live",
  failed: "Failed",
  reconnecting: "Reconnecting",
};

const script = document.currentScript ?? document.querySelector('script[src*="tensord-chart.js"]');
const SCRIPT_ROOT = new URL(
  ".",
  /** @type {HTMLScriptElement} */ (script)?.src || document.baseURI,
);
const SCRIPT_KEY = script?.getAttribute("data-key")?.trim() ?? "";

/** A constructed sheet needs no 'unsafe-inline' in the page's Content Security Policy. */
const STYLES = new CSSStyleSheet();
STYLES.replaceSync(ELEMENT_CSS);

/** @type {(text: string, attribute: string) => any} */
function parseJson(text, attribute) {
  try {
    return JSON.parse(text);
  } catch {
    throw new ChartError(`The attribute ${attribute} is not valid JSON: ${text.slice(0, 100)}`);
  }
}

/** @param {string} text `a,b`, or a JSON list */
const seriesOf = (text) =>
  text.startsWith("[")
    ? parseJson(text, "series").map(String)
    : text.split(",").flatMap((name) => name.trim() || []);

/** @param {string} text a JSON object, which goes as it is written, or a query */
const feedsOf = (text) =>
  text.startsWith("{")
    ? { body: `{"feed":${text}}` }
    : { query: Object.fromEntries(new URLSearchParams(text)) };

class TensordChart extends HTMLElement {
  static observedAttributes = [...WATCH_ATTRIBUTES, ...DRAWING_ATTRIBUTES];

  #title = h("strong", { part: "title" });
  #status = h("span", { class: "status", part: "status", role: "status" });
  #problem = h("p", { class: "problem", part: "problem", role: "alert" });
  #figures = h("div", { class: "figures" });
  #note = h("p", { class: "note", part: "note" });
  #plot = createPlot();
  // An empty title keeps the browser from showing the element's own over the chart.
  #frame = h("figure", { title: "" }, h("figcaption", {}, this.#title, this.#status));

  /** @type {AbortController | undefined} */
  #watching;
  /** @type {[string, any][] | undefined} of the last result */
  #outputs;
  /** @type {keyof STATUSES} of the watch */
  #state = "connecting";
  /** Why the watch has no new result, and why the last one cannot be drawn. */
  #trouble = { watch: "", drawing: "" };

  constructor() {
    super();
    this.#plot.element.hidden = true;
    this.#frame.append(this.#problem, this.#figures, this.#plot.element, this.#note);
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [STYLES];
    root.append(this.#frame);
  }

  connectedCallback() {
    this.#watch();
    this.#draw();
  }

  disconnectedCallback() {
    this.#watching?.abort();
    this.#watching = undefined;
    this.#plot.close();
  }

  /** @type {(name: string, before: string | null, now: string | null) => void} */
  attributeChangedCallback(name, before, now) {
    if (!this.#watching || before === now) return;
    if (WATCH_ATTRIBUTES.includes(name)) this.#watch();
    this.#draw();
  }

  /** @param {string} name */
  #text(name) {
    return this.getAttribute(name)?.trim() ?? "";
  }

  #watch() {
    this.#watching?.abort();
    this.#watching = new AbortController();
    this.#outputs = undefined;
    this.#report("connecting");
    const [server, ownKey, graph, feeds] = WATCH_ATTRIBUTES.map((name) => this.#text(name));
    const key = ownKey || (server ? "" : SCRIPT_KEY);
    const address = server ? server.replace(/\/?$/, "/") : SCRIPT_ROOT;
    if (!graph) return this.#report("failed", 'Name a stored graph, as in graph="monthly".');
    if (!URL.canParse(address, document.baseURI))
      return this.#report("failed", `The attribute server is not an address: ${server}`);
    const root = new URL(address, document.baseURI).href;
    const watch = { graph, ...feedsOf(feeds) };
    subscribe({ root, key }, watch, this.#watching.signal, (event) => this.#take(event));
  }

  /** @param {import("../live/stream.js").WatchEvent} event */
  #take({ type, data }) {
    if (type === "result") {
      this.#outputs = outputsOf(parseAnswer(data));
      this.#report("live");
      return this.#draw();
    }
    const { status, title, detail, code } = JSON.parse(data);
    const advice = "Give the element a key that this server has, in its attribute key.";
    const reason = status ? `${status} ${title}: ${status === 401 ? advice : detail}` : detail;
    const mayPass = code === "unreachable" || status === 429 || status >= 500;
    this.#report(type === "failure" && mayPass ? "reconnecting" : "failed", reason);
  }

  /** @type {(state: keyof STATUSES, reason?: string) => void} */
  #report(state, reason = "") {
    this.#state = state;
    this.#trouble.watch = reason;
    const shown = state === "live" && this.#trouble.drawing ? "failed" : state;
    const problem = reason || this.#trouble.drawing;
    this.#frame.className = shown;
    // A screen reader speaks each change, so the same words are not written again.
    if (this.#status.textContent !== STATUSES[shown]) fill(this.#status, STATUSES[shown]);
    if (this.#problem.textContent !== problem) fill(this.#problem, problem);
  }

  /** @returns {ChartOptions} */
  #options() {
    const [kind, series] = [this.#text("kind"), this.#text("series")];
    const known = Object.keys(KINDS).find((name) => name === kind.toLowerCase().replace(/s$/, ""));
    if (kind && !known)
      throw new ChartError(
        `The attribute kind is "${kind}": expected line, bar, points or figure.`,
      );
    return {
      x: this.getAttribute("x") ?? undefined,
      by: this.getAttribute("by") ?? undefined,
      series: series ? seriesOf(series) : undefined,
      kind: known ? KINDS[known] : undefined,
    };
  }

  #draw() {
    fill(this.#title, this.getAttribute("title") ?? (this.#text("output") || this.#text("graph")));
    let view;
    try {
      view = this.#outputs && compose(this.#outputs, this.#text("output"), this.#options());
      this.#trouble.drawing = "";
    } catch (error) {
      if (!(error instanceof ChartError)) throw error;
      this.#trouble.drawing = error.message;
    }
    this.#report(this.#state, this.#trouble.watch);
    fill(this.#figures, view?.figures);
    fill(this.#note, view?.notes?.join(" "));
    // While a chart waits for another answer it keeps its room, so that the page does not jump.
    if (view) this.#plot.element.hidden = !view.chart;
    this.#plot.element.classList.toggle("blank", !view);
    if (view?.chart) this.#plot.draw(view.chart);
    else this.#plot.close();
  }
}

customElements.define("tensord-chart", TensordChart);
