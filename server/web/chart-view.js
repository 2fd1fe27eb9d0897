// A line for each column, against the row.
import { h } from "./ui/dom.js";
import { formatCount, rounded } from "./format.js";
import { every, run, withRank } from "./source.js";

/** @typedef {{x: number, y: number}} Point */

/** These colours read well on both light and dark. */
const LINES = "#6c72f5 #14b0a0 #f08c2e #e5569a #3aa5f0 #8fb52c #a970ea #d9534a".split(" ");
const LABELS = "#80869b";
const GRID = "#80869b26";

const MOST_READ = 2e6;
const MOST_BUCKETS = 800;

/**
 * The lowest and highest point of each bucket of rows, so that no spike is lost. A bucket with no
 * finite value leaves a gap.
 * @param {(row: number) => number} valueAt
 * @param {import("./source.js").Run} rows
 */
function decimate(valueAt, { count, step }) {
  const bucket = count > 2 * MOST_BUCKETS ? Math.ceil(count / MOST_BUCKETS) : 1;
  /** @type {Point[]} */
  const points = [];
  for (let start = 0; start < count; start += bucket) {
    let [low, high, lowRow, highRow] = [Infinity, -Infinity, start, start];
    for (let row = start; row < Math.min(count, start + bucket); row++) {
      const value = valueAt(row);
      if (!Number.isFinite(value)) continue;
      if (value < low) [low, lowRow] = [value, row];
      if (value > high) [high, highRow] = [value, row];
    }
    for (const row of new Set([Math.min(lowRow, highRow), Math.max(lowRow, highRow)]))
      points.push({ x: row * step, y: low <= high ? valueAt(row) : NaN });
  }
  return points;
}

/**
 * @param {Point[]} data
 * @param {number} column
 */
function lineOf(data, column) {
  const isJoined = (/** @type {number} */ i) => Number.isFinite(data[i]?.y);
  return {
    label: `column ${column}`,
    data,
    borderColor: LINES[column],
    backgroundColor: LINES[column],
    borderWidth: data.length > 500 ? 1.25 : 2,
    borderJoinStyle: /** @type {const} */ ("round"),
    pointRadius: data.map((_, i) =>
      data.length <= 40 || !(isJoined(i - 1) || isJoined(i + 1)) ? 2.5 : 0,
    ),
  };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @returns {import("chart.js").Chart<"line", Point[]>}
 */
function emptyChart(canvas) {
  Chart.defaults.color = LABELS;
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  const grid = { color: GRID, drawBorder: false, drawTicks: false };
  return new Chart(canvas, {
    type: "line",
    data: { datasets: [] },
    options: {
      animation: false,
      parsing: false,
      maintainAspectRatio: false,
      locale: "en",
      interaction: { mode: "nearest", axis: "x", intersect: false },
      scales: {
        x: {
          type: "linear",
          min: 0,
          grid: { ...grid, display: false },
          ticks: {
            precision: 0,
            maxRotation: 0,
            maxTicksLimit: 8,
            autoSkipPadding: 16,
            padding: 8,
            includeBounds: false,
          },
        },
        y: { grid, ticks: { padding: 8, maxTicksLimit: 7 } },
      },
      plugins: {
        legend: { align: "end", labels: { usePointStyle: true, boxWidth: 6, boxHeight: 6 } },
        tooltip: { callbacks: { label: ({ parsed }) => ` ${rounded(parsed.y, 7)}` } },
      },
    },
  });
}

/** @type {import("./viewer.js").ViewMaker} */
export function chartView() {
  const canvas = h("canvas", { role: "img", "aria-label": "Line chart" });
  /** @type {ReturnType<typeof emptyChart> | undefined} */
  let chart;
  return {
    element: h("div", { class: "chart" }, canvas),
    async show(source, signal) {
      const matrix = withRank(source, 2);
      const [height, width] = matrix.shape;
      const lines = Math.min(width, LINES.length);
      const rows = every(height, Math.ceil((height * lines) / MOST_READ));
      const values = await matrix.read([rows, run(0, lines)]);
      signal.throwIfAborted();

      const shown = (chart ??= emptyChart(canvas));
      shown.data.datasets = Array.from({ length: lines }, (_, column) => {
        const points = decimate((row) => Number(values[row * lines + column]), rows);
        const hidden = column < shown.data.datasets.length && !shown.isDatasetVisible(column);
        return { ...lineOf(points, column), hidden };
      });
      Object.assign(shown.options.plugins?.legend ?? {}, { display: lines > 1 });
      Object.assign(shown.options.scales?.x ?? {}, { max: Math.max(1, height - 1) });
      shown.update();
      return [
        rows.step > 1 ? `Sampled: one row in ${formatCount(rows.step)}.` : "",
        lines < width ? `The first ${lines} of ${formatCount(width)} columns.` : "",
      ]
        .join(" ")
        .trim();
    },
    close: () => chart?.destroy(),
  };
}
