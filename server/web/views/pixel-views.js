// The heat map and the image. Both paint one pixel for each position, and let CSS scale the canvas.
import { fill, h } from "../ui/dom.js";
import { formatCount, formatValue, rounded } from "../format.js";
import { every, numberOf, withRank } from "../source.js";

/** @import { Run } from "../source.js" */
/** @import { Value } from "../tensor.js" */
/** @import { ViewMaker } from "../viewer.js" */

const MAX_SIDE = 1024;

/** From the lowest value to the highest, rising steadily in lightness. */
const RAMP = [
  [30, 27, 92],
  [72, 74, 196],
  [44, 150, 200],
  [72, 208, 168],
  [250, 240, 130],
];

/** RAMP in 256 steps. */
const SHADES = Array.from({ length: 256 }, (_, shade) => {
  const position = (shade / 256) * (RAMP.length - 1);
  const [from, to] = RAMP.slice(Math.floor(position));
  return [...from.map((level, i) => level + (to[i] - level) * (position % 1)), 255];
});

/**
 * The lowest and the highest finite value. With none, the first is the greater.
 * @param {ArrayLike<Value>} values
 */
function extremesOf(values) {
  let [low, high] = [Infinity, -Infinity];
  for (let i = 0; i < values.length; i++) {
    const value = Number(values[i]);
    if (!Number.isFinite(value)) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  return [low, high];
}

/**
 * Where a value lies from `low` to `high`, as 0 to 1. Halving keeps the widest range finite.
 * @type {(value: Value, low: number, high: number) => number}
 */
const fractionOf = (value, low, high) =>
  high > low ? (Number(value) / 2 - low / 2) / (high / 2 - low / 2) : Number(value) - low + 0.5;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Run[]} runs the rows and the columns
 * @param {(pixel: number, channel: number) => number} levelAt red, green, blue or alpha, to 255
 */
function paint(canvas, [rows, columns], levelAt) {
  const image = new ImageData(columns.count, rows.count);
  const { data } = image;
  for (let i = 0; i < data.length; i++) data[i] = levelAt(i >> 2, i & 3);
  Object.assign(canvas, { width: image.width, height: image.height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/** @param {Run[]} runs */
function samplingNote([rows, columns]) {
  const parts = [
    rows.step > 1 && `one row in ${formatCount(rows.step)}`,
    columns.step > 1 && `one column in ${formatCount(columns.step)}`,
  ].filter(Boolean);
  return parts.length ? `Sampled: ${parts.join(" and ")}.` : "";
}

/** @type {Record<string, [number, number]>} rows and columns */
const MOVES = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-10, 0],
  PageDown: [10, 0],
  Home: [-Infinity, -Infinity],
  End: [Infinity, Infinity],
};

/**
 * The ends of a scale, with enough digits to tell them apart.
 * @type {(low: number, high: number) => string[]}
 */
function endsOf(low, high) {
  const ends = (/** @type {number} */ digits) =>
    [low, high].map((end) => (Number.isInteger(end) ? `${end}` : rounded(end, digits)));
  return ends([4, 8, 12].find((digits) => new Set(ends(digits)).size > 1) ?? 17);
}

/** @type {ViewMaker} */
export function heatMapView() {
  const label = "Heat map. The arrow keys read its values.";
  const canvas = h("canvas", { role: "img", tabindex: 0, "aria-label": label });
  const cursor = h("b", { hidden: true });
  const ramp = h("i");
  ramp.style.background = `linear-gradient(90deg, ${RAMP.map((rgb) => `rgb(${rgb})`)})`;
  const scale = h("span", { class: "scale" });
  const readout = h("span", { "aria-live": "polite" });
  /** @type {((at: number[]) => string) | undefined} */
  let describe;
  let at = [0, 0];

  /** @param {number[]} position a row and a column of pixels, which may lie outside */
  function point(position) {
    if (!describe) return;
    const sizes = [canvas.height, canvas.width];
    at = position.map((index, axis) => Math.max(0, Math.min(Math.floor(index), sizes[axis] - 1)));
    const [top, left] = at.map((index, axis) => `${(100 * index) / sizes[axis]}%`);
    const [height, width] = sizes.map((size) => `${100 / size}%`);
    Object.assign(cursor.style, { top, left, height, width });
    cursor.hidden = false;
    fill(readout, describe(at));
  }

  function leave() {
    cursor.hidden = true;
    fill(readout);
  }

  canvas.onpointermove = canvas.onpointerdown = ({ offsetX, offsetY }) =>
    point([
      (offsetY / canvas.clientHeight) * canvas.height,
      (offsetX / canvas.clientWidth) * canvas.width,
    ]);
  canvas.onpointerleave = ({ pointerType }) => pointerType === "mouse" && leave();
  canvas.onfocus = () => point(at);
  canvas.onblur = leave;
  canvas.onkeydown = (event) => {
    if (!MOVES[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    point(at.map((index, axis) => index + MOVES[event.key][axis]));
  };

  const footer = h("footer", {}, readout, scale);
  return {
    element: h("div", { class: "heat-map" }, h("div", {}, canvas, cursor), footer),
    async show(source, signal) {
      const matrix = withRank(source, 2);
      const runs = matrix.shape.map((size) => every(size, Math.ceil(size / MAX_SIDE)));
      const values = await matrix.read(runs);
      signal.throwIfAborted();

      const [low, high] = extremesOf(values);
      paint(canvas, runs, (pixel, channel) => {
        const shade = SHADES[Math.round(255 * fractionOf(values[pixel], low, high))];
        return shade ? shade[channel] : 0;
      });
      const [lowest, highest] = endsOf(low, high);
      fill(scale, low <= high ? [lowest, ramp, highest] : "No finite values");
      describe = (at) => {
        const index = source.shape.map((_, i) => numberOf(source, i, at[i] * runs[i].step));
        const value = formatValue(values[at[0] * canvas.width + at[1]], source.dtype);
        return `[${index.join(", ")}] = ${value}`;
      };
      if (!cursor.hidden) point(at);
      return samplingNote(runs);
    },
  };
}

/**
 * The values of black and white: the usual ones of the dtype, if the image keeps to them.
 * @param {string} dtype
 * @param {ArrayLike<Value>} values
 */
function levelsOf(dtype, values) {
  const [low, high] = extremesOf(values);
  const white = { uint8: 255, uint16: 65535 }[dtype] ?? 1;
  const slack = white / 1000; // for the rounding in an op such as resize
  const isStretched = low < -slack || high > white + slack;
  return isStretched ? { low, high, isStretched } : { low: 0, high: white, isStretched };
}

/** @type {ViewMaker} */
export function imageView() {
  const canvas = h("canvas", { role: "img", "aria-label": "Image" });
  return {
    element: h("div", { class: "image" }, canvas),
    async show(source, signal) {
      const image = withRank(source, 3);
      const [height, width, channels] = image.shape;
      const step = Math.ceil(Math.max(height, width) / MAX_SIDE);
      const runs = [every(height, step), every(width, step), every(channels, 1)];
      const values = await image.read(runs);
      signal.throwIfAborted();

      const { low, high, isStretched } = levelsOf(source.dtype, values);
      const hasAlpha = channels % 2 === 0;
      paint(canvas, runs, (pixel, channel) => {
        if (channel === 3 && !hasAlpha) return 255;
        const held = channel === 3 ? channels - 1 : channels < 3 ? 0 : channel;
        return 255 * fractionOf(values[pixel * channels + held], low, high);
      });
      canvas.classList.toggle("coarse", Math.max(height, width) <= 160);
      const levels = isStretched ? `Black is ${rounded(low, 4)}, white ${rounded(high, 4)}.` : "";
      return `${samplingNote(runs)} ${levels}`.trim();
    },
  };
}
