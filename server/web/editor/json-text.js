// JSON as the user wrote it. JSON.parse would lose the positions, round 64-bit integers and refuse
// a bare NaN.

/** @typedef {{start: number, end: number}} Range */
/**
 * A value. `start` is that of its key, if it has one. Only arrays and objects have `items`.
 * @typedef {Range & {key?: string, token: string, items?: Span[]}} Span
 */

/** A phone's editor has a column for about this many pixels of the screen. */
const PIXELS_PER_COLUMN = 12;

/**
 * Strings, punctuation and bare words. It accepts any text.
 * @param {string} text
 */
export const tokensOf = (text) =>
  text.matchAll(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[{}[\]:,]|[^\s{}[\]:,"]+/g);

/**
 * @param {string} text
 * @returns {Span | undefined}
 */
function outline(text) {
  /** @type {Span[][]} the items of each array and object that is open, after a list for the root */
  const open = [[]];
  /** @type {Span | undefined} */
  let key;
  for (const { 0: token, index: start } of tokensOf(text)) {
    const end = start + token.length;
    const items = open[open.length - 1];
    if (token === ":") {
      key = items.pop();
    } else if (token === "]" || token === "}") {
      if (open.length > 1) open.pop();
      const closed = open[open.length - 1].at(-1);
      if (closed) closed.end = end;
    } else if (token !== ",") {
      /** @type {Span} */
      const span = { start: key?.start ?? start, end, key: key?.token, token };
      if (token === "[" || token === "{") open.push((span.items = []));
      items.push(span);
      key = undefined;
    }
  }
  return open[0][0];
}

/**
 * @param {Span} span
 * @param {string} indent
 * @param {number} width
 * @returns {string}
 */
function print({ key, token, items }, indent, width) {
  const head = key ? `${key}: ${token}` : token;
  if (!items) return head;
  const close = token === "[" ? "]" : "}";
  const parts = items.map((item) => print(item, `${indent}  `, width));
  const line = head + parts.join(", ") + close;
  const isRow = token === "[" && items.every((item) => !item.items);
  const fits = indent && indent.length + line.length <= width;
  if (isRow || fits || !parts.length) return line;
  return `${head}\n${parts.map((part) => `${indent}  ${part}`).join(",\n")}\n${indent}${close}`;
}

/**
 * Changes only the spaces.
 * @param {string} json
 * @param {number} width of the lines that it aims for, on a screen that has room
 */
export function prettyJson(json, width = 58) {
  const root = outline(json);
  return root ? print(root, "", Math.min(width, innerWidth / PIXELS_PER_COLUMN)) : json;
}

/** @param {string} pointer as in RFC 6901 */
export const stepsOf = (pointer) =>
  pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));

/** @param {Span} span of text that the server may have refused */
function keyOf({ key }) {
  try {
    return key && JSON.parse(key);
  } catch {
    return undefined;
  }
}

/**
 * What a pointer names or, if that is missing, what should have held it.
 * @param {string} text
 * @param {string} pointer
 */
function rangeAtPointer(text, pointer) {
  const root = outline(text);
  let span = root;
  for (const step of stepsOf(pointer)) {
    const next =
      span?.token === "["
        ? span.items?.[Number(step)]
        : span?.items?.find((item) => keyOf(item) === step);
    if (!next) break;
    span = next;
  }
  return span === root ? undefined : span;
}

/**
 * The token there, or the last one if the text has ended.
 * @param {string} text
 * @param {number} line from 1
 * @param {number} column from 1, in code points
 */
function rangeAtPosition(text, line, column) {
  const lines = text.split("\n", line);
  lines.push([...(lines.pop() ?? "")].slice(0, column - 1).join(""));
  const at = lines.join("\n").length;
  let range;
  for (const { 0: token, index: start } of tokensOf(text)) {
    range = { start, end: start + token.length };
    if (range.end > at) break;
  }
  return range;
}

/**
 * The part of a request's body that a problem blames.
 * @param {string} text
 * @param {import("../client/api.js").Problem} problem
 * @returns {Range | undefined}
 */
export function rangeAtFault(text, { pointer, message }) {
  const position = /^the body is not valid JSON at line (\d+), column (\d+)/.exec(message);
  if (position) return rangeAtPosition(text, Number(position[1]), Number(position[2]));
  return pointer ? rangeAtPointer(text, pointer) : undefined;
}
