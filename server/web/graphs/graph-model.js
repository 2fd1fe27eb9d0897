// Finds the nodes and edges in a graph's definition.
import { folded } from "../client/catalogue.js";

/**
 * @typedef {object} GraphNode
 * @property {string} name
 * @property {"placeholder" | "variable" | "constant" | "op"} kind
 * @property {string} caption what it does, in a word
 * @property {GraphNode[]} inputs
 * @property {boolean} isNamed false for a variable that is read from within another node
 * @property {any} json its part of the definition
 */

/**
 * A key of an object, matched as the server would.
 * @param {any} json
 * @param {string} key
 */
export function member(json, key) {
  if (!json || typeof json !== "object" || Array.isArray(json)) return undefined;
  return json[Object.keys(json).find((each) => folded(each) === key) ?? key] ?? undefined;
}

/**
 * @param {string} name
 * @param {any} json
 * @returns {GraphNode}
 */
function nodeOf(name, json, isNamed = true) {
  const op = member(json, "op") ?? (member(json, "ref") === undefined ? "" : "ref");
  const variable = member(json, "variable");
  const node = { name, json, isNamed, inputs: [] };
  if (folded(op) === "placeholder") return { ...node, kind: "placeholder", caption: "placeholder" };
  if (op) return { ...node, kind: "op", caption: op };
  if (!variable) return { ...node, kind: "constant", caption: "constant" };
  return {
    ...node,
    kind: "variable",
    caption: name === variable ? "variable" : `variable ${variable}`,
  };
}

/**
 * @param {any} definition that the server has accepted
 * @returns {{nodes: GraphNode[], fetches: string[]}} with the fetches of a run that names none
 */
export function readGraph(definition) {
  const entries = Object.entries(member(definition, "nodes"));
  const named = new Map(entries.map(([name, json]) => [name, nodeOf(name, json)]));
  /** @type {Map<string, GraphNode>} */
  const variables = new Map();

  /** @type {(json: any, found: Set<GraphNode | undefined>) => void} */
  function findInputs(json, found) {
    if (!json || typeof json !== "object") return;
    const [ref, variable] = [member(json, "ref"), member(json, "variable")];
    if (ref !== undefined) found.add(named.get(ref));
    else if (variable === undefined)
      for (const part of Object.values(json)) findInputs(part, found);
    else {
      if (!variables.has(variable)) variables.set(variable, nodeOf(variable, json, false));
      found.add(variables.get(variable));
    }
  }

  for (const node of named.values()) {
    const found = new Set();
    if (node.kind !== "variable") findInputs(node.json, found);
    node.inputs = [...found];
  }
  const used = new Set([...named.values()].flatMap(({ inputs }) => inputs));
  const unused = [...named.values()].filter((node) => !used.has(node)).map(({ name }) => name);
  const fetches = [member(definition, "fetch") ?? unused].flat();
  return { nodes: [...variables.values(), ...named.values()], fetches };
}
