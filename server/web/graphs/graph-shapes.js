// What the server infers for each node of a stored graph, from today's variables. Nothing is run.
import { getJson, pathOf, Problem } from "../client/api.js";
import { listData } from "../client/stored.js";
import { stepsOf } from "../editor/json-text.js";
import { formatType } from "../format.js";
import { outputsOf } from "../tensor.js";

/** @import { GraphNode } from "./graph-model.js" */

/** Each costs a request. */
const MAX_CLASHES = 8;

/** @param {Problem | undefined} problem */
export function nodeAtFault(problem) {
  const [part, name] = stepsOf(problem?.pointer ?? "");
  return part === "nodes" || part === "feed" ? name : undefined;
}

/**
 * The nodes that are not the named one, and do not need it.
 * @type {(nodes: GraphNode[], name: string | undefined) => GraphNode[]}
 */
function apartFrom(nodes, name) {
  const gone = new Set(nodes.filter((node) => node.name === name));
  for (const lost of gone) for (const node of nodes) if (node.inputs.includes(lost)) gone.add(node);
  return nodes.filter((node) => !gone.has(node));
}

/**
 * A clash in one branch does not hide the shapes of the others.
 * @param {string} graph
 * @param {GraphNode[]} nodes the named ones, if they are drawn
 * @param {AbortSignal} signal
 * @returns {Promise<{known: Record<string, any>, version?: number, clash?: Problem}>}
 */
async function inferNodes(graph, nodes, signal) {
  let clash;
  for (let tries = 0; tries <= MAX_CLASHES && (!clash || nodes[0]); tries++) {
    /** @type {Record<string, string>} */
    const query = clash ? { fetch: JSON.stringify(nodes.map(({ name }) => name)) } : {};
    try {
      const shapes = await getJson(`${pathOf("graphs", graph)}/shapes`, signal, query);
      return { known: shapes.nodes, version: shapes.version, clash };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      clash ??= error;
      const others = apartFrom(nodes, nodeAtFault(error));
      nodes = others.length < nodes.length ? others : [];
    }
  }
  return { known: {}, clash };
}

/**
 * @param {string} graph
 * @param {GraphNode[]} nodes those that are drawn
 * @param {AbortSignal} signal
 */
export async function inferTypes(graph, nodes, signal) {
  const named = nodes.filter(({ isNamed }) => isNamed);
  const [{ known, version, clash }, { variables, tables }] = await Promise.all([
    inferNodes(graph, named, signal),
    named.length < nodes.length ? listData(signal) : { variables: [], tables: [] },
  ]);
  /** @param {any} json */
  const typesOf = (json) =>
    outputsOf(json)
      .map(([, description]) => formatType(description))
      .join(", ");
  /** @param {GraphNode} node */
  const typeOf = ({ name, isNamed }) => {
    if (isNamed) return Object.hasOwn(known, name) ? typesOf(known[name]) : "?";
    const variable = variables.find((each) => each.name === name);
    if (variable) return formatType(variable);
    return tables.some((table) => table.name === name) ? "table" : "missing";
  };
  return { typeOf, version, clash };
}
