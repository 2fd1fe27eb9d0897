// A few programs that fit a variable or a source's array, and read no more than a modest part of it.
import { quoted, referenceTo } from "../programs/python-text.js";
import { countOf } from "../tensor.js";
import { histogramOf } from "./ideas.js";

/** @import { StoredVariable } from "../client/stored.js" */
/** @import { Idea } from "./ideas.js" */

const MAX_READ = 1_000_000;

/** Of a source, which is reduced a few chunks at a time. */
const MAX_SCANNED = 20_000_000;
const MAX_STEPS = 100_000;

/**
 * A slice of the first axes that leaves no more than `most` elements, or nothing if none is needed.
 * @type {(shape: number[], most: number) => string}
 */
export function modestSlice(shape, most) {
  const sizes = shape.map(() => 1);
  for (let axis = shape.length - 1, room = most; axis >= 0; room /= sizes[axis--] || 1)
    sizes[axis] = Math.min(shape[axis], Math.max(1, Math.floor(room)));
  const ranges = sizes.map((size, axis) => (size < shape[axis] ? `:${size}` : ":"));
  return ranges.slice(0, ranges.findLastIndex((range) => range !== ":") + 1).join(", ");
}

/** @type {(v: string, variable: StoredVariable) => Idea[]} */
function ideasAlongAxes(v, { shape, dimensions }) {
  const moving = `pd.Series(${v}.astype(float)).rolling(7, min_periods=1).mean()`;
  if (shape.length === 1) return [{ title: "Moving average", code: moving }];
  const others = shape.length === 2 ? "1" : `(${[...shape.keys()].slice(1).join(", ")})`;
  const step = dimensions?.[0] ?? "row";
  return [
    { title: `Mean of each ${step}`, code: `np.nanmean(${v}, axis=${others})` },
    { title: `Mean over every ${step}`, code: `np.nanmean(${v}, axis=0)` },
  ];
}

/** @type {(ideas: Idea[], isPart: boolean) => Idea[]} */
const admitting = (ideas, isPart) =>
  ideas.map(({ title, code }) => ({ title: isPart ? `${title}, in a part` : title, code }));

/** @type {(variable: StoredVariable) => Idea[]} */
export function variableIdeas(variable) {
  const slice = variable.sparse ? "" : modestSlice(variable.shape, MAX_READ);
  return admitting(ideasOfPart(variable, slice), slice !== "");
}

/** @type {(variable: StoredVariable, slice: string) => Idea[]} */
function ideasOfPart(variable, slice) {
  const { dtype, shape, sparse } = variable;
  const whole = referenceTo(variable);
  if (sparse) return [{ title: "Its sum", code: `td.sparse_reduce_sum(${whole})` }];
  const v = `${whole}${slice && `[${slice}]`}${dtype === "bfloat16" ? ".astype(np.float32)" : ""}`;
  if (shape.length === 0 || shape.includes(0)) return [{ title: "Its value", code: v }];
  const first = { title: "The first values", code: `${v}.ravel()[:20]` };
  if (dtype.startsWith("complex")) return [{ title: "Magnitudes", code: `np.abs(${v})` }, first];
  if (!/int|float|bool/.test(dtype))
    return [{ title: "Distinct values", code: `np.unique(${v})` }, first];
  const figures = ["min", "mean", "max"].map((name) => `"${name}": np.nan${name}(${v})`);
  return [
    ...ideasAlongAxes(v, variable),
    { title: "The spread of its values", code: histogramOf(v, whole) },
    { title: "Lowest, mean and highest", code: `{${figures.join(", ")}}` },
  ];
}

/**
 * The array that labels an axis, by the convention that it has the axis's name.
 * @type {(array: StoredVariable, axis: number, all: StoredVariable[]) => StoredVariable | undefined}
 */
function coordinateOf({ name, shape, dimensions }, axis, all) {
  const wanted = `${name.slice(0, name.lastIndexOf("."))}.${dimensions?.[axis]}`;
  const labels = (/** @type {StoredVariable} */ each) =>
    /^(datetime|u?int|float[36])/.test(each.dtype);
  return all.find(
    (each) => each.name === wanted && `${each.shape}` === `${shape[axis]}` && labels(each),
  );
}

/** @type {(array: StoredVariable, all: StoredVariable[]) => Idea[]} */
export function sourceIdeas(array, all) {
  const [length, ...others] = array.shape;
  const coordinate = coordinateOf(array, 0, all);
  const stepSize = countOf(others);
  const isField =
    /^(u?int|float[36])/.test(array.dtype) && stepSize > 0 && stepSize <= MAX_SCANNED;
  if (!coordinate || !others[0] || !isField) return variableIdeas(array);

  const steps = Math.min(length, MAX_STEPS, Math.floor(MAX_SCANNED / stepSize));
  const rows = steps < length ? `:${steps}` : ":";
  /** @param {StoredVariable} each */
  const part = (each) => `${referenceTo(each)}${steps < length ? `[${rows}]` : ""}`;
  const [step, own] = [coordinate, array].map(({ name }) => name.slice(name.lastIndexOf(".") + 1));
  /** @param {string} values */
  const against = (values) =>
    `pd.DataFrame({${quoted(step)}: ${part(coordinate)}, ${quoted(own)}: ${values}})`;
  const middle = others.map((size) => Math.floor(size / 2)).join(", ");
  const axes = others.map((_, axis) => axis + 1).join(", ");
  const series = [
    { title: `One point, by ${step}`, code: against(`${referenceTo(array)}[${rows}, ${middle}]`) },
    { title: `Mean, by ${step}`, code: against(`np.nanmean(${part(array)}, axis=(${axes}))`) },
  ];
  return [...admitting(series, steps < length), ...variableIdeas(array).slice(1, 3)];
}
