// An arrangement as Chart.js draws it. Every axis is linear to Chart.js, with ticks from ticks.js.
import { extentOf, pointsOf } from "./points.js";
import { categoryTicks, numberLabels, timeTicks } from "./ticks.js";

/** @import { Arrangement, Kind, Series, XAxis } from "./arrange.js" */
/** @import { Extent, Point } from "./points.js" */
/** @import { Scale } from "chart.js" */

/** These colours read well on both light and dark. */
const COLOURS = "#6c72f5 #14b0a0 #f08c2e #e5569a #3aa5f0 #8fb52c #a970ea #d9534a".split(" ");
const LABELS = "#7b8197";
const GRID = "#80869b29";

/** Pixels for each tick. */
const TICK_ROOM = { time: 72, category: 16, number: 80 };

/** @param {number} index of a series. Past the list, hues go round by the golden angle. */
export const colourOf = (index) => COLOURS[index] ?? `hsl(${(index * 137.5) % 360}, 50%, 55%)`;

/** @type {(kind: Kind, data: Point[], colour: string) => object} */
function styleOf(kind, data, colour) {
  const colours = { borderColor: colour, backgroundColor: colour };
  if (kind === "bar")
    return { ...colours, borderRadius: 2, maxBarThickness: 72, inflateAmount: 0.33 };
  if (kind === "points") {
    const pointRadius = data.length > 1000 ? 1.5 : 3;
    return { ...colours, showLine: false, pointRadius, pointBorderWidth: 0 };
  }
  const isJoined = (/** @type {number} */ i) => Number.isFinite(data[i]?.y);
  return {
    ...colours,
    borderWidth: data.length > 500 ? 1.25 : 2,
    borderJoinStyle: "round",
    pointRadius: data.map((_, i) =>
      data.length <= 40 || !(isJoined(i - 1) || isJoined(i + 1)) ? 2 : 0,
    ),
  };
}

/** @param {Float64Array} sorted */
function leastGap(sorted) {
  const gaps = sorted.map((value, i) => value - sorted[i - 1]).filter((gap) => gap > 0);
  return gaps.reduce((least, gap) => Math.min(least, gap), gaps[0] ?? 0);
}

/** @param {Extent} extent */
const labelNumbers = ({ exponent }) => ({
  afterTickToLabelConversion(/** @type {Scale} */ { ticks }) {
    const values = ticks.map(({ value }) => value);
    numberLabels(values, exponent).forEach((label, i) => (ticks[i].label = label));
  },
});

/** @type {(x: XAxis, kind: Kind, extent: Extent, font: object) => object} */
function xScale(x, kind, extent, font) {
  const { low, high, unit } = extent;
  const gap = leastGap(x.values.map((value) => value / unit));
  const hasMargin = kind === "bar" || x.type === "category" || low === high;
  const margin = hasMargin ? (gap || Math.max(1, Math.abs(low) / 1e9)) / 2 : 0;
  /** @type {string[]} */
  let labels = [];
  const ownTicks = {
    afterBuildTicks(/** @type {Scale} */ scale) {
      const count = Math.max(2, scale.chart.width / TICK_ROOM[x.type]);
      const ticks = x.type === "time" ? timeTicks(x, gap * unit, count) : categoryTicks(x, count);
      labels = ticks.map(({ label }) => label);
      scale.ticks = ticks.map(({ value }) => ({ value: value / unit }));
    },
    afterTickToLabelConversion: (/** @type {Scale} */ { ticks }) =>
      ticks.forEach((tick, i) => (tick.label = labels[i])),
  };
  return {
    type: "linear",
    offset: false,
    min: low - margin,
    max: high + margin,
    grid: { display: false, offset: false, drawBorder: false, drawTicks: false },
    title: { display: Boolean(x.label), text: x.label, color: LABELS, font, padding: 0 },
    ticks: {
      color: LABELS,
      font,
      padding: 6,
      callback: String,
      maxRotation: x.type === "category" ? 60 : 0,
      autoSkipPadding: x.type === "number" ? 16 : 2,
      includeBounds: false,
      ...(x.type === "number" && { maxTicksLimit: 9 }),
      ...(!extent.exponent && x.values.every(Number.isInteger) && { precision: 0 }),
    },
    ...(x.type === "number" || !x.values.length ? labelNumbers(extent) : ownTicks),
  };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {() => void} onLayout called whenever pixels stand for other values
 */
export function createCanvas(canvas, onLayout) {
  /** @type {import("chart.js").Chart<any, Point[]> | undefined} */
  let chart;
  let units = { x: 1, y: 1 };

  function close() {
    chart?.destroy();
    chart = undefined;
  }

  /** @type {(arrangement: Arrangement, shown: Series[]) => void} */
  function draw({ kind, x, series }, shown) {
    const xs = extentOf([x.values]);
    const ys = extentOf(shown.map(({ values }) => values));
    units = { x: xs.unit, y: ys.unit };
    const type = kind === "bar" ? "bar" : "line";
    const datasets = shown.map((each) => {
      const data = pointsOf(kind, x.values, each, xs, ys);
      const style = styleOf(kind, data, colourOf(series.indexOf(each)));
      return { label: each.label, data, clip: false, ...style };
    });
    const font = { family: getComputedStyle(canvas).fontFamily, size: 12 };
    const y = {
      type: "linear",
      beginAtZero: kind === "bar",
      grid: { color: GRID, drawBorder: false, drawTicks: false },
      ticks: { color: LABELS, font, padding: 8, maxTicksLimit: 7, callback: String },
      ...labelNumbers(ys),
    };
    /** @type {object} */
    const options = {
      animation: false,
      parsing: false,
      events: [],
      maintainAspectRatio: false,
      layout: { padding: { top: 4, right: 6 } },
      scales: { x: xScale(x, kind, xs, font), y },
      plugins: { legend: { display: false }, tooltip: { enabled: false } },
    };
    if (/** @type {any} */ (chart?.config)?.type !== type) close();
    const plugins = [{ id: "layout", afterRender: () => queueMicrotask(onLayout) }];
    chart ??= new Chart(canvas, { type, data: { datasets: [] }, options, plugins });
    chart.options = options;
    chart.data.datasets = datasets;
    chart.update();
  }

  return {
    draw,
    close,
    /** @type {(axis: "x" | "y", value: number) => number} */
    pixelOf: (axis, value) => chart?.scales[axis].getPixelForValue(value / units[axis]) ?? NaN,
    area: () => chart?.chartArea,
  };
}
