// Draws a graph, with each node's dtype and shape. Pressing a node adds it to the fetches.
import { h, svg } from "./dom.js";
import { formatCount } from "./format.js";
import { layOut } from "./graph-layout.js";
import { emptyState } from "./widgets.js";

/** @import { Slot } from "./graph-layout.js" */
/** @import { GraphNode } from "./graph-model.js" */

const MOST_DRAWN = 300;
const NODE_HEIGHT = 68;
const LAYER_HEIGHT = 106;
const MARGIN = 20;
const PADDING = 14;
const CHARACTER_WIDTH = 7.6;
const MOST_CHARACTERS = 28;

/** @param {string} text */
const shortened = (text) =>
  text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS - 1)}…` : text;

/** @param {Slot} slot */
function edgesBelow(slot) {
  const top = slot.layer * LAYER_HEIGHT;
  const [from, to] = [top + NODE_HEIGHT, top + LAYER_HEIGHT];
  const middle = (from + to) / 2;
  const lane = slot.node ? "" : `M${slot.x} ${top}V${from}`;
  const curves = slot.below.map(({ x, node }) => {
    const arrow = node ? `M${x - 4} ${to - 6}l4 5 4-5` : "";
    return `M${slot.x} ${from}C${slot.x} ${middle} ${x} ${middle - 8} ${x} ${to - 5}V${to}${arrow}`;
  });
  return lane + curves.join("");
}

/**
 * @param {GraphNode[]} nodes
 * @param {(node: GraphNode) => string} typeOf
 * @param {(name: string) => void} onPress
 */
export function drawGraph(nodes, typeOf, onPress) {
  /** @type {Map<string, SVGElement>} */
  const boxes = new Map();

  /** @param {GraphNode} node */
  const linesOf = (node) => [node.caption, node.name, typeOf(node)];

  /** @param {GraphNode} node */
  const widthOf = (node) =>
    Math.max(...linesOf(node).map((line) => shortened(line).length)) * CHARACTER_WIDTH +
    2 * PADDING;

  /** @param {Slot} slot */
  function boxOf({ node, x, layer, width }) {
    if (!node) return null;
    const press = () => onPress(node.name);
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      if (![" ", "Enter"].includes(event.key) || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      press();
    };
    const box = svg(
      "g",
      {
        class: `node ${node.kind}`,
        transform: `translate(${x - width / 2} ${layer * LAYER_HEIGHT})`,
        ...(node.isNamed && { role: "button", tabindex: 0, onclick: press, onkeydown }),
      },
      svg("title", {}, `${node.name}: ${node.caption}, ${typeOf(node)}`),
      svg("rect", { width, height: NODE_HEIGHT, rx: 10 }),
      linesOf(node).map((line, i) => svg("text", { x: PADDING, y: 20 + i * 18 }, shortened(line))),
    );
    if (node.isNamed) boxes.set(node.name, box);
    return box;
  }

  function picture() {
    const layers = layOut(nodes, widthOf);
    const slots = layers.flat();
    const left = Math.min(...layers.map(([{ x, width }]) => x - width / 2)) - MARGIN;
    const right =
      slots.reduce((most, { x, width }) => Math.max(most, x + width / 2), left) + MARGIN;
    const height = (layers.length - 1) * LAYER_HEIGHT + NODE_HEIGHT + 2 * MARGIN;
    const width = right - left;
    const drawn = svg(
      "svg",
      {
        viewBox: `${left} ${-MARGIN} ${width} ${height}`,
        width,
        role: "group",
        "aria-label": "Nodes",
      },
      svg("path", { class: "edges", d: slots.map(edgesBelow).join("") }),
      slots.map(boxOf),
    );
    drawn.style.minWidth = `${width * 0.75}px`; // below which it scrolls, and stays legible
    return drawn;
  }

  const advice = `It has ${formatCount(nodes.length)} nodes. It can still be edited, run and watched.`;
  const content =
    nodes.length > MOST_DRAWN ? emptyState("graph", "Too large to draw", advice) : picture();
  return {
    element: h("div", { class: "drawing" }, content),
    /** @type {(fetches: string[], blamed?: string) => void} */
    mark(fetches, blamed) {
      for (const [name, box] of boxes) {
        box.setAttribute("aria-pressed", String(fetches.includes(name)));
        box.classList.toggle("at-fault", name === blamed);
      }
    },
  };
}
