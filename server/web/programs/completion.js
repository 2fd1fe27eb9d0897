// What may come next in a program: a function, a stored name or a column. It goes by the text just
// before the caret, and infers no types.
import { isIdentifier, quoted, referenceTo } from "./python-text.js";

/** @typedef {{label: string, detail: string, text?: string}} Completion `text` is what goes in */
/**
 * As GET /functions lists them.
 * @typedef {object} Callable
 * @property {string} name
 * @property {string} owner
 * @property {string[]} parameters
 * @property {boolean} [method] also one of an array
 * @property {boolean} [attribute]
 */
/** @typedef {import("../client/stored.js").StoredData & {functions: Callable[]}} Vocabulary */

const MAX_OFFERED = 100;
const MODULES = ["np", "pd", "scipy", "td"];

/** @type {[RegExp, string[]][]} the owners of the members that may follow some text */
const OWNERS = [
  [/\.dt$/, ["Series.dt"]],
  [/\.str$/, ["Series.str"]],
  [/\.groupby\([^()]*\)(\[.*\]|\.\w+)?$/, ["GroupBy"]],
  [/\.resample\([^()]*\)(\[.*\]|\.\w+)?$/, ["Resampler"]],
  [/\.(rolling|expanding)\([^()]*\)$/, ["Rolling"]],
  [/\.ewm\([^()]*\)$/, ["ExponentialMovingWindow"]],
  [/$/, ["DataFrame", "Series", "ndarray"]],
];

/** @type {(label: string, callable: Callable) => Completion} */
function callableAs(label, { parameters, attribute }) {
  const shown = parameters.filter((name) => name !== "self");
  return { label, detail: attribute ? "" : `(${shown.join(", ")})` };
}

/** @param {Vocabulary} vocabulary */
const storedNames = ({ tables, variables }) => [
  ...tables.map((table) => ({ stored: table, detail: "table" })),
  ...variables.map((variable) => ({ stored: variable, detail: variable.dtype })),
];

/**
 * Those of the tables that the program names, or of all if it names none.
 * @type {(code: string, vocabulary: Vocabulary) => Completion[]}
 */
function columnsFor(code, { tables }) {
  const words = new Set([...(code.match(/\w+/g) ?? []), ...(code.match(/[\w.-]+/g) ?? [])]);
  const named = tables.filter(({ name }) => words.has(name));
  return (named[0] ? named : tables).flatMap(({ columns }) =>
    columns.map(({ name, dtype }) => ({ label: name, detail: dtype })),
  );
}

/**
 * The next parts of dotted names, such as `linalg` and `mean` after `np`.
 * @type {(path: string, vocabulary: Vocabulary) => Completion[]}
 */
function partsAfter(path, { functions, variables }) {
  const dotted = [
    ...functions
      .filter(({ owner, name }) => MODULES.includes(owner) && !name.startsWith("ndarray."))
      .map((each) => callableAs(`${each.owner}.${each.name}`, each)),
    ...variables.flatMap(({ name, dtype, source }) =>
      source ? { label: name, detail: dtype } : [],
    ),
  ];
  return dotted
    .filter(({ label }) => label.startsWith(`${path}.`))
    .map(({ label, detail }) => {
      const [next, ...deeper] = label.slice(path.length + 1).split(".");
      return { label: next, detail: deeper[0] ? "…" : detail };
    });
}

/** @type {(owner: string, functions: Callable[]) => Completion[]} */
const membersOf = (owner, functions) =>
  functions.flatMap((each) => {
    if (each.owner === owner) return callableAs(each.name, each);
    const isMethod = each.owner === "np" && (each.method || each.name.startsWith("ndarray."));
    if (owner !== "ndarray" || !isMethod) return [];
    const parameters = each.parameters.slice(1);
    return callableAs(each.name.replace("ndarray.", ""), { ...each, parameters });
  });

/** @type {(object: string, code: string, vocabulary: Vocabulary) => Completion[]} */
function afterDot(object, code, vocabulary) {
  const path = /[\w.]*$/.exec(object)?.[0] ?? "";
  const parts = partsAfter(path, vocabulary);
  if (parts[0] || /^\d+$/.test(path)) return parts;
  if (vocabulary.variables.some(({ name }) => name === path))
    return membersOf("ndarray", vocabulary.functions);
  const [, owners = []] = OWNERS.find(([pattern]) => pattern.test(object)) ?? [];
  const hasColumns = /DataFrame|GroupBy|Resampler/.test(owners[0]);
  return [
    ...(hasColumns ? columnsFor(code, vocabulary).filter(({ label }) => isIdentifier(label)) : []),
    ...owners.flatMap((owner) => membersOf(owner, vocabulary.functions)),
  ];
}

/** @type {(opening: string, code: string, vocabulary: Vocabulary) => Completion[]} */
function inString(opening, code, vocabulary) {
  const found = /variables\[\s*.$/.test(opening)
    ? storedNames(vocabulary).map(({ stored, detail }) => ({ label: stored.name, detail }))
    : columnsFor(code, vocabulary);
  const escaped = (/** @type {string} */ text) => quoted(text).slice(1, -1);
  const isSingle = opening.endsWith("'");
  return found.map((each) => ({
    ...each,
    text: isSingle ? escaped(each.label).replaceAll("'", "\\'") : escaped(each.label),
  }));
}

/** @param {Vocabulary} vocabulary */
const globalNames = (vocabulary) => [
  ...storedNames(vocabulary).map(({ stored, detail }) => ({
    label: stored.name,
    detail,
    text: referenceTo(stored),
  })),
  ...MODULES.map((label) => ({ label, detail: "module" })),
];

/**
 * Each label once, with the one that is typed whole first.
 * @type {(all: Completion[], typed: string) => Completion[]}
 */
function matching(all, typed) {
  const fits = all.filter(({ label }) => label.toLowerCase().startsWith(typed.toLowerCase()));
  const distinct = [...new Map(fits.toReversed().map((each) => [each.label, each])).values()];
  const rank = (/** @type {Completion} */ each) => (each.label === typed ? -1 : fits.indexOf(each));
  return distinct.sort((a, b) => rank(a) - rank(b)).slice(0, MAX_OFFERED);
}

/**
 * @param {string} line up to the caret
 * @param {string} code the whole program
 * @param {Vocabulary} vocabulary
 * @returns {{typed: string, completions: Completion[]}} each of which replaces what is typed
 */
export function complete(line, code, vocabulary) {
  const [closed = ""] = /^(?:[^"'#]|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')*/.exec(line) ?? [];
  const rest = line.slice(closed.length);
  if (rest.startsWith("#")) return { typed: "", completions: [] };
  const typed = rest ? rest.slice(1) : (/\w*$/.exec(line)?.[0] ?? "");
  const before = line.slice(0, line.length - typed.length);
  const all = rest
    ? inString(before, code, vocabulary)
    : before.endsWith(".")
      ? afterDot(before.slice(0, -1), code, vocabulary)
      : globalNames(vocabulary);
  return { typed, completions: matching(all, typed) };
}
