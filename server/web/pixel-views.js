// The heat map and the image. Both paint one pixel for each position, and let CSS scale the canvas.
import { fill, h } from "./ui/dom.js";
import { formatCount, rounded } from "./format.js";
import { every, withRank } from "./source.js";

/** @import { Run } from "./source.js" */
/** @import { Value } from "./tensor.js" */
/** @import { ViewMaker } from "./viewer.js" */

const LONGEST_SIDE = 1024;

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

/** @type {ViewMaker} */
export function heatMapView() {
  const canvas = h("canvas", { role: "img", "aria-label": "Heat map" });
  const ramp = h("i");
  ramp.style.background = `linear-gradient(90deg, ${RAMP.map((rgb) => `rgb(${rgb})`)})`;
  const scale = h("span", { class: "scale" });
  const readout = h("span");
  return {
    element: h("div", { class: "heat-map" }, canvas, h("footer", {}, readout, scale)),
    async show(source, signal) {
      const matrix = withRank(source, 2);
      const runs = matrix.shape.map((size) => every(size, Math.ceil(size / LONGEST_SIDE)));
      const values = await matrix.read(runs);
      signal.throwIfAborted();

      const [low, high] = extremesOf(values);
      paint(canvas, runs, (pixel, channel) => {
        const shade = SHADES[Math.round(255 * fractionOf(values[pixel], low, high))];
        return shade ? shade[channel] : 0;
      });
      fill(scale, low <= high ? [rounded(low, 4), ramp, rounded(high, 4)] : "No finite values");
      canvas.onpointerleave = () => fill(readout);
      canvas.onpointermove = canvas.onpointerdown = ({ offsetX, offsetY }) => {
        const at = [offsetY / canvas.clientHeight, offsetX / canvas.clientWidth].map((part, axis) =>
          Math.max(0, Math.min(Math.floor(part * runs[axis].count), runs[axis].count - 1)),
        );
        const index = source.shape.map((_, axis) => at[axis] * runs[axis].step).join(", ");
        fill(readout, `[${index}] = ${rounded(Number(values[at[0] * canvas.width + at[1]]), 7)}`);
      };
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
      const step = Math.ceil(Math.max(height, width) / LONGEST_SIDE);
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
