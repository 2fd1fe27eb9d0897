// Draws a graph, with each node's dtype and shape. Pressing a node adds it to the fetches.
import { fill, h, svg } from "../ui/dom.js";
import { layOut } from "./graph-layout.js";
import { emptyState } from "../ui/widgets.js";

/** @import { Slot } from "./graph-layout.js" */
/** @import { GraphNode } from "./graph-model.js" */

export const MAX_DRAWN = 300;
const NODE_HEIGHT = 68;
const LAYER_HEIGHT = 112;
const MIN_SCALE = 0.75;
const MARGIN = 20;
const PADDING = 14;
const CHARACTER_WIDTH = 7.6;
const MAX_CHARACTERS = 28;

/** @param {string} text */
const shortened = (text) =>
  text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS - 1)}…` : text;

/** @param {string[]} lines */
const widthOf = (lines) =>
  Math.max(...lines.map((line) => shortened(line).length)) * CHARACTER_WIDTH + 2 * PADDING;

/**
 * @param {GraphNode} node
 * @param {() => void} onclick
 */
function boxOf({ kind, isNamed }, onclick) {
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (![" ", "Enter"].includes(event.key) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    onclick();
  };
  return svg(
    "g",
    { class: `node ${kind}`, ...(isNamed && { role: "button", tabindex: 0, onclick, onkeydown }) },
    svg("title", {}),
    svg("rect", { height: NODE_HEIGHT, rx: 10 }),
    [20, 38, 56].map((y) => svg("text", { x: PADDING, y })),
  );
}

/**
 * @param {SVGElement | undefined} box
 * @param {Slot} slot
 * @param {string[]} lines
 */
function place(box, { x, width, layer }, lines) {
  if (!box) return;
  const [title, frame, ...texts] = box.children;
  box.setAttribute("transform", `translate(${x - width / 2} ${layer * LAYER_HEIGHT})`);
  frame.setAttribute("width", `${width}`);
  fill(title, lines.join("\n"));
  texts.forEach((text, i) => fill(text, shortened(lines[i])));
}

/**
 * Where an edge meets a node. The edges on one side are spread along it, in the order of their ends.
 * @param {Slot} slot
 * @param {Slot[]} ends
 * @param {Slot} end
 */
function portOf({ x, width }, ends, end) {
  const rank = ends.filter((other) => other.x < end.x).length;
  return x + 0.8 * width * ((rank + 0.5) / ends.length - 0.5);
}

/** @param {Slot} slot */
function edgesBelow(slot) {
  const top = slot.layer * LAYER_HEIGHT;
  const [from, to] = [top + NODE_HEIGHT, top + LAYER_HEIGHT];
  const bend = (from + to) / 2 - 4;
  const lane = slot.node ? "" : `M${slot.x} ${top}V${from}`;
  const curves = slot.below.map((next) => {
    const [start, x] = [portOf(slot, slot.below, next), portOf(next, next.above, slot)];
    const arrow = next.node ? `M${x - 3.5} ${to - 5}l3.5 4 3.5-4` : "";
    return `M${start} ${from}C${start} ${bend} ${x} ${bend} ${x} ${to - 8}V${to}${arrow}`;
  });
  return lane + curves.join("");
}

/**
 * Scrolls the drawing, and not the page, to a node.
 * @type {(drawing: HTMLElement, box: Element | null) => void}
 */
function reveal(drawing, box) {
  if (!box) return;
  const [outer, inner] = [drawing.getBoundingClientRect(), box.getBoundingClientRect()];
  drawing.scrollBy(
    inner.left - outer.left - (outer.width - inner.width) / 2,
    inner.top - outer.top - (outer.height - inner.height) / 2,
  );
}

/**
 * @param {GraphNode[]} nodes
 * @param {(name: string) => void} onPress
 */
export function createDrawing(nodes, onPress) {
  const element = h("div", { class: "drawing" });
  if (nodes.length > MAX_DRAWN) {
    const advice = `Graphs of up to ${MAX_DRAWN} nodes are drawn. This one still runs.`;
    fill(element, emptyState("graph", "Too large to draw", advice));
    return { element, showTypes() {}, mark() {} };
  }

  // The elements last, so that new shapes move neither the focus nor the scroll.
  const boxes = new Map(nodes.map((node) => [node, boxOf(node, () => onPress(node.name))]));
  const edges = svg("path", { class: "edges" });
  const picture = svg("svg", { role: "group", "aria-label": "Nodes" }, edges, [...boxes.values()]);
  /** @type {Element | null} */
  let revealed = null;
  fill(element, picture);

  return {
    element,
    /** @param {(node: GraphNode) => string} typeOf */
    showTypes(typeOf) {
      const linesOf = (/** @type {GraphNode} */ node) => [node.caption, node.name, typeOf(node)];
      const layers = layOut(nodes, (node) => widthOf(linesOf(node)));
      const slots = layers.flat();
      for (const slot of slots)
        if (slot.node) place(boxes.get(slot.node), slot, linesOf(slot.node));
      edges.setAttribute("d", slots.map(edgesBelow).join(""));

      const left = Math.min(...layers.map(([{ x, width }]) => x - width / 2)) - MARGIN;
      const right = slots.reduce((most, { x, width }) => Math.max(most, x + width / 2), left);
      const width = right + MARGIN - left;
      const height = (layers.length - 1) * LAYER_HEIGHT + NODE_HEIGHT + 2 * MARGIN;
      picture.setAttribute("viewBox", `${left} ${-MARGIN} ${width} ${height}`);
      picture.style.width = `clamp(${width * MIN_SCALE}px, 100%, ${width}px)`;
    },
    /** @type {(fetches: string[], blamed?: string) => void} */
    mark(fetches, blamed) {
      for (const [{ name, isNamed }, box] of boxes) {
        box.ariaPressed = isNamed ? String(fetches.includes(name)) : null;
        box.classList.toggle("at-fault", isNamed && name === blamed);
      }
      const culprit = picture.querySelector(".at-fault");
      if (culprit !== revealed && element.isConnected) reveal(element, (revealed = culprit));
    },
  };
}
