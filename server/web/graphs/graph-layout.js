// Lays a graph out in layers, from the top down. An edge that skips layers gets a lane through each,
// so that it never passes behind a node.

/** @import { GraphNode } from "./graph-model.js" */

/**
 * A node's place in a layer, or a lane's.
 * @typedef {object} Slot
 * @property {GraphNode} [node]
 * @property {number} layer
 * @property {number} x of its middle
 * @property {number} width
 * @property {Slot[]} above
 * @property {Slot[]} below
 */

const GAP = 20;
const SWEEPS = 4;

/**
 * Each node goes below its inputs, and one with none just above its first reader.
 * @param {GraphNode[]} nodes
 */
function assignLayers(nodes) {
  /** @type {Map<GraphNode, number>} */
  const depths = new Map();
  /** @type {(node: GraphNode) => number} */
  const depthOf = (node) => {
    const depth = depths.get(node) ?? Math.max(-1, ...node.inputs.map(depthOf)) + 1;
    depths.set(node, depth);
    return depth;
  };
  /** @param {GraphNode} node */
  const layerOf = (node) => {
    const readers = nodes.filter(({ inputs }) => inputs.includes(node));
    return node.inputs[0] || !readers[0] ? depthOf(node) : Math.min(...readers.map(depthOf)) - 1;
  };
  return nodes.map(layerOf);
}

/**
 * Moves each slot toward the middle of its neighbours, as far as those beside it allow.
 * @param {Slot[]} layer
 * @param {"above" | "below"} side
 */
function settle(layer, side) {
  for (const slot of layer)
    if (slot[side][0]) slot.x = slot[side].reduce((sum, { x }) => sum + x, 0) / slot[side].length;
  layer.sort((a, b) => a.x - b.x);
  const spacing = (/** @type {number} */ i) => (layer[i - 1].width + layer[i].width) / 2 + GAP;
  const [rightward, leftward] = [layer.map(({ x }) => x), layer.map(({ x }) => x)];
  for (let i = 1; i < layer.length; i++)
    rightward[i] = Math.max(rightward[i], rightward[i - 1] + spacing(i));
  for (let i = layer.length - 1; i > 0; i--)
    leftward[i - 1] = Math.min(leftward[i - 1], leftward[i] - spacing(i));
  layer.forEach((slot, i) => (slot.x = (rightward[i] + leftward[i]) / 2));
}

/**
 * @param {GraphNode[]} nodes with no cycle
 * @param {(node: GraphNode) => number} widthOf
 * @returns {Slot[][]} the layers
 */
export function layOut(nodes, widthOf) {
  /** @type {Slot[][]} */
  const layers = [];
  /** @type {(layer: number, node?: GraphNode) => Slot} */
  const addSlot = (layer, node) => {
    const slot = { node, layer, x: 0, width: node ? widthOf(node) : 0, above: [], below: [] };
    (layers[layer] ??= []).push(slot);
    return slot;
  };
  /** @type {(upper: Slot, lower: Slot) => Slot} */
  const connect = (upper, lower) => {
    upper.below.push(lower);
    lower.above.push(upper);
    return lower;
  };

  const slots = assignLayers(nodes).map((layer, i) => addSlot(layer, nodes[i]));
  for (const reader of slots)
    for (const input of reader.node?.inputs ?? []) {
      let upper = slots[nodes.indexOf(input)];
      while (upper.layer < reader.layer - 1)
        upper = upper.below.find(({ node }) => !node) ?? connect(upper, addSlot(upper.layer + 1));
      connect(upper, reader);
    }

  for (const layer of layers) settle(layer, "above");
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const layer of layers.toReversed()) settle(layer, "below");
    for (const layer of layers) settle(layer, "above");
  }
  return layers;
}
