// The feeds that a graph's placeholders ask for.
import { formatType } from "../format.js";
import { countOf } from "../tensor.js";
import { member } from "./graph-model.js";

/** @import { GraphNode } from "./graph-model.js" */

/**
 * A small value of that type, or nothing.
 * @param {{dtype: string, shape: (number | null)[] | null}} type
 */
function sampleOf({ dtype, shape }) {
  const sizes = (shape ?? [null]).map((size) => size ?? 3);
  if (countOf(sizes.map((size) => size || 1)) > 100) return "";
  let next = 1;
  const element = () =>
    /^bool$/i.test(dtype) ? "true" : /^string$/i.test(dtype) ? '"a"' : `${next++}`;
  /** @type {(axis: number) => string} */
  const nest = (axis) =>
    axis === sizes.length
      ? element()
      : `[${Array.from({ length: sizes[axis] }, () => nest(axis + 1)).join(", ")}]`;
  return nest(0);
}

/**
 * @param {GraphNode} placeholder
 * @returns {import("../run/feeds.js").Feed & {sample: string}}
 */
export function feedOf({ name, json }) {
  const dtype = member(json, "dtype") ?? "float64";
  const shape = Array.isArray(member(json, "shape")) ? member(json, "shape") : null;
  const hasDefault = member(json, "default") !== undefined;
  return {
    name,
    type: formatType({ dtype, shape }),
    hint: hasDefault ? "Its default" : "A tensor, as JSON",
    takesText: /^string$/i.test(dtype),
    sample: hasDefault ? "" : sampleOf({ dtype, shape }),
  };
}
