// The searchable list of a section's ops, variables or graphs.
import { folded } from "../client/catalogue.js";
import { fill, h } from "../ui/dom.js";
import { formatCount } from "../format.js";
import { icon } from "../ui/icons.js";
import { goTo, linkTo } from "./routes.js";
import { skeleton, textInput } from "../ui/widgets.js";

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {string} detail
 * @property {string} [group] entries that have one show their detail only in a search
 * @property {string} [keywords] searched too
 */

const MOST_LISTED = 300;

/**
 * The entries that have every word, with the closest names first.
 * @param {Entry[]} entries
 * @param {string} query
 */
function search(entries, query) {
  const words = folded(query).trim().split(/\s+/);
  const whole = words.join("");
  /** @param {Entry} entry */
  const distance = ({ name }) =>
    folded(name).includes(whole) ? folded(name).indexOf(whole) + name.length : 1000;
  return entries
    .filter((entry) => words.every((word) => folded(Object.values(entry).join(" ")).includes(word)))
    .sort((a, b) => distance(a) - distance(b));
}

/**
 * @param {string} section
 * @param {import("../ui/dom.js").Child} action
 */
export function createSidebar(section, action) {
  /** @type {Entry[]} */
  let entries = [];
  let selected = "";
  const label = `Search ${section}`;
  const input = textInput({ type: "search", placeholder: label, "aria-label": label });
  const list = h("nav", { class: "list", "aria-label": `All ${section}` }, skeleton());
  const box = h("div", { class: "search" }, icon("search"), input, h("kbd", {}, "/"));
  const element = h("div", {}, h("header", {}, box, action), list);

  function paint() {
    const query = input.value.trim();
    const found = query ? search(entries, query) : entries;
    const rows = found.slice(0, MOST_LISTED).flatMap(({ name, detail, group }, i) => [
      !query && group !== found[i - 1]?.group && h("h2", {}, group),
      h(
        "a",
        // The list is one stop for Tab, and the arrow keys move within it.
        { href: linkTo(section, name), "aria-current": name === selected && "page", tabindex: -1 },
        h("span", {}, name),
        (query || !group) && h("small", {}, detail),
      ),
    ]);
    const left = found.length - MOST_LISTED;
    const nothing = query ? `Nothing matches “${query}”.` : `No ${section} yet.`;
    const remark =
      left > 0 ? `Search to see the other ${formatCount(left)}.` : !found[0] && nothing;
    fill(list, rows, remark && h("p", { class: "hint" }, remark));
    const stop = list.querySelector("[aria-current]") ?? list.querySelector("a");
    stop?.removeAttribute("tabindex");
  }

  input.addEventListener("input", () => {
    paint();
    list.scrollTop = 0;
  });
  element.addEventListener("keydown", (event) => {
    const links = [...list.querySelectorAll("a")];
    if (event.key === "Enter" && event.target === input && links[0]) {
      event.preventDefault();
      goTo(links[0].hash);
    }
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [input, ...links];
    stops[stops.findIndex((stop) => stop === event.target) + step]?.focus();
  });

  return {
    element,
    section,
    focus: () => input.select(),
    /** @type {(all: Entry[] | null, name: string) => void} null if they could not be read */
    show(all, name) {
      if (!all) return fill(list);
      [entries, selected] = [all, name];
      paint();
      list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    },
  };
}
