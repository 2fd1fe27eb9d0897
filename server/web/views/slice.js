// A slice in the server's notation, such as `100:110, ::2`, which the server has already checked.

/** @import { Origin, Run } from "../source.js" */

/**
 * @param {string} range such as `-10::2`
 * @param {number} size of its axis
 * @returns {Origin}
 */
function originOf(range, size) {
  const [first, , stride] = range.split(":").map((part) => part.trim());
  const step = Number(stride || 1);
  const start = first ? Number(first) + (Number(first) < 0 ? size : 0) : step < 0 ? size : 0;
  return { start: Math.max(0, Math.min(start, step < 0 ? size - 1 : size)), step };
}

/** @type {(origin: Origin, run: Run) => string} */
function rangeOf(origin, run) {
  const [start, step] = [origin.start + run.start * origin.step, run.step * origin.step];
  const stop = start + run.count * step;
  return `${start}:${stop < 0 ? "" : stop}:${step}`;
}

/**
 * Gives where each axis of a slice lies in the whole, and `narrow`, which writes the slice of the
 * whole that holds a window of this one.
 * @param {string} slice
 * @param {number[]} shape of the whole
 */
export function readSlice(slice, shape) {
  const given = slice.split(",").flatMap((item) => item.trim() || []);
  const isNewAxis = (/** @type {string} */ item) => /^[a-z]/i.test(item);
  if (!given.includes("...")) given.push("...");
  const omitted = shape.length + 1 - given.filter((item) => !isNewAxis(item)).length;
  const items = given.flatMap((item) => (item === "..." ? Array(omitted).fill(":") : item));

  /** @type {Origin[]} */
  const origins = [];
  /** @type {((runs: Run[]) => string)[]} */
  const writers = [];
  for (const item of items) {
    const axis = origins.length;
    if (isNewAxis(item)) {
      origins.push({ start: 0, step: 1 });
    } else if (item.includes(":")) {
      origins.push(originOf(item, shape[writers.length]));
      writers.push((runs) => rangeOf(origins[axis], runs[axis]));
    } else {
      writers.push(() => item);
    }
  }
  const narrow = (/** @type {Run[]} */ runs) => writers.map((write) => write(runs)).join() || "...";
  return { origins, narrow };
}
