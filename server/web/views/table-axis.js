// Which of a table's rows, or of its columns, are in sight.
import { run } from "../source.js";

/** Browsers cap an element's size, so past this a pixel of scrolling stands for more. */
const MAX_SCROLL_LENGTH = 8e6;

/**
 * How many of some cells fit whole. One always does.
 * @type {(lengthOf: (index: number) => number, count: number, room: number) => number}
 */
function countFitting(lengthOf, count, room) {
  let fitting = 0;
  while (fitting < count && room > 0 && (room -= lengthOf(fitting)) >= 0) fitting++;
  return Math.max(1, fitting);
}

export class Axis {
  size = 0;
  first = 0;
  /** The first in sight once the last is whole. */
  lastFirst = 0;
  /** How many fit whole. */
  fitting = 1;
  /** How far it can scroll, and how far it has, in pixels. */
  reach = 0;
  offset = 0;

  get end() {
    return Math.min(this.size, this.first + this.fitting + 1);
  }

  /**
   * @param {number} size
   * @param {(index: number) => number} lengthOf a cell, in pixels
   * @param {number} room
   */
  measure(size, lengthOf, room) {
    this.size = size;
    this.lastFirst = Math.max(0, size - countFitting((i) => lengthOf(size - 1 - i), size, room));
    this.reach = Math.min(this.lastFirst * lengthOf(0), MAX_SCROLL_LENGTH);
    this.moveBy(0);
    this.fit(lengthOf, room);
  }

  /** @type {(lengthOf: (index: number) => number, room: number) => void} */
  fit(lengthOf, room) {
    this.fitting = countFitting((i) => lengthOf(this.first + i), this.size - this.first, room);
  }

  /** @param {number} cells */
  moveBy(cells) {
    this.first = Math.max(0, Math.min(this.first + cells, this.lastFirst));
    this.offset = this.reach && (this.first / this.lastFirst) * this.reach;
  }

  /** @param {number} offset */
  scrollTo(offset) {
    if (Math.abs(offset - this.offset) < 1 || !this.reach) return;
    this.offset = offset;
    this.first = Math.round(Math.max(0, Math.min(1, offset / this.reach)) * this.lastFirst);
  }

  /** @param {number} margin */
  around(margin) {
    const start = Math.max(0, this.first - margin);
    return run(start, Math.min(this.size, this.end + margin) - start);
  }

  /** @param {import("../source.js").Run} held */
  isWithin({ start, count }) {
    return this.first >= start && this.end <= start + count;
  }

  /**
   * @template T
   * @param {(index: number) => T} make
   */
  map(make) {
    return Array.from({ length: this.end - this.first }, (_, i) => make(this.first + i));
  }
}
