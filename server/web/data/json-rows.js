// Finds the rows in JSON that the server does not take as a table: those that an API has wrapped,
// and those with nested values.

/**
 * Each key and scalar is the text that the file has for it, so that no digit or order is lost.
 * @typedef {string | any[] | Record<string, any>} Value
 */
/** @typedef {[key: string, value: Value][]} Row */
/** @typedef {{path: string, count: number, json: () => string}} Part its `json` is flat records */

const MAX_DEPTH = 4;
const MAX_PARTS = 8;
const SCALAR = /"[^"\\]*(?:\\.[^"\\]*)*"|[^\s{}[\]:,"]+/g;

/** @param {Value} value */
const isScalar = (value) => typeof value === "string";
/** @param {Value} value */
const isObject = (value) => !isScalar(value) && !Array.isArray(value);
/** @param {Value} value */
const isList = (value) => Array.isArray(value) && value.every(isScalar);

/** @type {(value: Value) => Row} an array's keys are its positions */
const membersOf = (value) =>
  Array.isArray(value) ? value.map((item, i) => [`"${i}"`, item]) : Object.entries(value);

/** @type {(outer: string, inner: string) => string} */
const dotted = (outer, inner) => (outer ? `${outer.slice(0, -1)}.${inner.slice(1)}` : inner);

/** @type {(value: Value) => string} */
function textOf(value) {
  if (isScalar(value)) return value;
  if (Array.isArray(value)) return `[${value.map(textOf)}]`;
  return `{${Object.entries(value).map(([key, item]) => `${key}:${textOf(item)}`)}}`;
}

/** @type {(row: Row, outer?: string) => string[]} */
const flatMembers = (row, outer = "") =>
  row.flatMap(([key, value]) =>
    isObject(value)
      ? flatMembers(membersOf(value), dotted(outer, key))
      : `${dotted(outer, key)}:${isScalar(value) ? value : JSON.stringify(textOf(value))}`,
  );

/**
 * Rows come as a list, as an object of columns, or as an object of records under their keys.
 * @type {(value: Value) => Row[] | undefined}
 */
function rowsOf(value) {
  const members = membersOf(value);
  const items = members.map(([, item]) => item);
  if (!items.length) return undefined;
  if (Array.isArray(value))
    return items.every(isObject) || items.every(isList) ? items.map(membersOf) : undefined;
  if (items.some(isScalar)) return undefined;
  const inner = items.map(membersOf);
  const keys = inner[0].map(([key]) => key);
  const isAlike = (/** @type {Row} */ each) =>
    each.length === keys.length &&
    each.every(([key, cell], i) => key === keys[i] && isScalar(cell));
  if (!keys.length || !inner.every(isAlike)) return undefined;
  if (!keys.every((key) => /^"\d+"$/.test(key)))
    return members.map(([key], i) => [['"key"', key], ...inner[i]]);
  // Numbered cells are columns. pandas numbers them by its index, which may be more than a count.
  const hasIndex = keys.some((key, row) => key !== `"${row}"`);
  return keys.map((key, row) => {
    /** @type {Row} */
    const cells = members.map(([name], i) => [name, inner[i][row][1]]);
    return hasIndex ? [['"index"', key.slice(1, -1)], ...cells] : cells;
  });
}

/** @type {(value: Value, path: string, depth: number) => Part[]} */
function partsOf(value, path, depth) {
  if (isScalar(value) || isList(value) || depth > MAX_DEPTH) return [];
  const rows = rowsOf(value);
  const json = () => `[${rows?.map((row) => `{${flatMembers(row)}}`).join(",\n")}]`;
  const own = rows ? [{ path: path.slice(1, -1), count: rows.length, json }] : [];
  // A list of one record may be only another wrapper.
  if (rows && rows.length > 1) return own;
  const within = membersOf(value).flatMap(([key, item]) =>
    partsOf(item, dotted(path, key), depth + 1),
  );
  return [...own, ...within];
}

/**
 * @param {string} text JSON, or JSON Lines
 * @returns {Value}
 */
function parse(text) {
  const spelt = text.replace(SCALAR, (token) => JSON.stringify(token));
  try {
    return JSON.parse(spelt);
  } catch {
    return spelt.split("\n").flatMap((line) => (line.trim() ? [JSON.parse(line)] : []));
  }
}

/** @param {Value} root */
function isTableAlready(root) {
  const items = membersOf(root).map(([, item]) => item);
  if (Array.isArray(root))
    return items.every((item) => isObject(item) && Object.values(item).every(isScalar));
  return items.every(isList) || Object.keys(root).join() === '"columns"';
}

/**
 * The longest first. There are none in text that is not JSON, or that needs no help.
 * @param {string} text
 */
export function findRows(text) {
  try {
    const root = parse(text);
    const parts = isScalar(root) || isTableAlready(root) ? [] : partsOf(root, "", 0);
    return parts.sort((a, b) => b.count - a.count).slice(0, MAX_PARTS);
  } catch (error) {
    if (error instanceof SyntaxError) return [];
    throw error;
  }
}
