// The points that stand for a series: few enough to draw at once, and of a size that Chart.js can
// take differences of.

/** @import { Kind, Series } from "./arrange.js" */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {{low: number, high: number, exponent: number, unit: number}} Extent in units */

/** About a pixel each. */
const COLUMNS = 800;
const CELLS = [320, 120];

/**
 * The range of the finite values. Very large and very small ones are measured in a power of ten.
 * @param {Float64Array[]} arrays
 * @returns {Extent}
 */
export function extentOf(arrays) {
  let [low, high] = [Infinity, -Infinity];
  for (const values of arrays)
    for (const value of values)
      if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  if (low > high) [low, high] = [0, 0];
  const power = Math.floor(Math.log10(Math.max(-low, high) || 1));
  const exponent = power >= 15 || power < -10 ? Math.max(power, -300) : 0;
  const unit = Number(`1e${exponent}`);
  return { low: low / unit, high: high / unit, exponent, unit };
}

/** @type {(value: number, extent: Extent, count: number) => number} */
const cellOf = (value, { low, high }, count) =>
  Math.floor(((value - low) / (high - low || 1)) * (count - 1));

/**
 * Of each column of pixels: the lowest and the highest point, so that no spike is lost, and a gap
 * if the column ends in one.
 * @type {(points: Point[], xs: Extent) => Point[]}
 */
function outline(points, xs) {
  const kept = [];
  for (let start = 0, end = 0; start < points.length; start = end) {
    const column = cellOf(points[start].x, xs, COLUMNS);
    let [low, high] = [start, start];
    for (; end < points.length && cellOf(points[end].x, xs, COLUMNS) === column; end++) {
      if (points[end].y < points[low].y || Number.isNaN(points[low].y)) low = end;
      if (points[end].y > points[high].y || Number.isNaN(points[high].y)) high = end;
    }
    for (const i of new Set([Math.min(low, high), Math.max(low, high)])) kept.push(points[i]);
    if (Number.isNaN(points[end - 1].y)) kept.push(points[end - 1]);
  }
  return kept;
}

/**
 * One point of each cell of a fine grid.
 * @type {(points: Point[], xs: Extent, ys: Extent) => Point[]}
 */
function scatter(points, xs, ys) {
  const taken = new Set();
  return points.filter(({ x, y }) => {
    const cell = cellOf(x, xs, CELLS[0]) * CELLS[1] + cellOf(y, ys, CELLS[1]);
    return !taken.has(cell) && taken.add(cell);
  });
}

/** @type {(kind: Kind, stops: Float64Array, series: Series, xs: Extent, ys: Extent) => Point[]} */
export function pointsOf(kind, stops, { rows, values }, xs, ys) {
  /** @type {Point[]} */
  const points = [];
  values.forEach((value, stop) => {
    const y = Number.isFinite(value) ? value / ys.unit : NaN;
    if (rows[stop] >= 0) points.push({ x: stops[stop] / xs.unit, y });
  });
  if (points.length <= 2 * COLUMNS) return points;
  return kind === "points" ? scatter(points, xs, ys) : outline(points, xs);
}
