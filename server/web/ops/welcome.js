// The ops' first page, with requests that show what the playground can draw.
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { prettyJson } from "../editor/json-text.js";
import { linkTo } from "../frame/routes.js";

const wave = (/** @type {string} */ op, /** @type {number} */ stop) => ({
  op,
  x: { op: "linspace", start: 0, stop, num: 96 },
});

/** @type {{iconName: import("../ui/icons.js").IconName, title: string, text: string, op: string, body?: object}[]} */
const TOURS = [
  {
    iconName: "play",
    title: "Take a mean",
    text: "A tensor is a JSON array. Pick an axis, and run.",
    op: "mean",
  },
  {
    iconName: "chart",
    title: "Smooth three random walks",
    text: "Ops nest, so one request does all the steps.",
    op: "moving_mean",
    body: {
      input: { op: "cumsum", input: { op: "random_normal", shape: [2000, 3], seed: 4 }, axis: 0 },
      window: 12,
      axis: 0,
    },
  },
  {
    iconName: "grid",
    title: "Cross two waves",
    text: "An outer product, drawn as a heat map.",
    op: "einsum",
    body: { equation: "i,j->ij", inputs: [wave("sin", 9), wave("cos", 14)] },
  },
];

/** @type {Map<string, string>} the bodies of the tours, by op, which are safe to run unread */
export const TOUR_BODIES = new Map(
  TOURS.flatMap(({ op, body }) => (body ? [[op, prettyJson(JSON.stringify(body))]] : [])),
);

/**
 * @param {string} href
 * @param {import("../ui/icons.js").IconName} iconName
 * @param {string} title
 * @param {string} text
 */
function tile(href, iconName, title, text) {
  const picture = h("span", { class: "tile" }, icon(iconName));
  return h("a", { class: "card", href }, picture, h("strong", {}, title), h("span", {}, text));
}

/** @param {number} opCount */
export function welcome(opCount) {
  const tours = TOURS.map(({ iconName, title, text, op }) => {
    const body = TOUR_BODIES.get(op);
    return tile(linkTo("ops", op, body ? { body } : {}), iconName, title, text);
  });
  const lead = `Try any of this server's ${opCount} ops, then copy the request into your own code.`;
  return [
    h("div", { class: "hero" }, h("h1", {}, "Post a tensor. See the answer."), h("p", {}, lead)),
    h("div", { class: "tours" }, h("h2", {}, "Start with an example"), tours),
    h(
      "div",
      { class: "tours further" },
      h("h2", {}, "Then bring your data"),
      tile(linkTo("data"), "upload", "Store a file", "Drop a CSV, JSON, Arrow, npy or image file."),
      tile(linkTo("graphs"), "graph", "Build a graph", "Name the steps, and watch it update live."),
    ),
  ];
}
