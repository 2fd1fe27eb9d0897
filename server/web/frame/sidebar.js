// The searchable list of what a section holds.
import { folded } from "../client/catalogue.js";
import { fill, h } from "../ui/dom.js";
import { formatCount } from "../format.js";
import { icon } from "../ui/icons.js";
import { goTo } from "./routes.js";
import { skeleton, textInput } from "../ui/widgets.js";

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {string} link
 * @property {string} group
 * @property {string} detail
 * @property {string} [label] in place of its name
 * @property {boolean} [isTerse] it shows its detail only in a search
 * @property {string} [keywords] searched too
 */

const MAX_LISTED = 300;

/**
 * The entries that have every word, with the closest names first.
 * @param {Entry[]} entries
 * @param {string} query
 */
function search(entries, query) {
  const words = folded(query).trim().split(/\s+/);
  const whole = words.join("");
  /** @param {Entry} entry */
  const distance = ({ name, keywords = "" }) =>
    folded(name).includes(whole)
      ? folded(name).indexOf(whole) + name.length
      : folded(keywords).includes(whole)
        ? 500 + name.length
        : 1000;
  /** @param {Entry} entry */
  const textOf = ({ name, label = name, group, detail, keywords }) =>
    folded([label, group, detail, keywords].join(" "));
  return entries
    .filter((entry) => words.every((word) => textOf(entry).includes(word)))
    .sort((a, b) => distance(a) - distance(b));
}

/** @param {import("../app.js").Section} section */
export function createSidebar(section) {
  const things = section.title.toLowerCase();
  /** @type {Entry[]} */
  let entries = [];
  let selected = "";
  const label = `Search ${things}`;
  const input = textInput({ type: "search", placeholder: "Search", "aria-label": label });
  const list = h("nav", { class: "list", "aria-label": `All ${things}` }, skeleton());
  const box = h("div", { class: "search" }, icon("search"), input, h("kbd", {}, "/"));
  const element = h("div", {}, h("header", {}, box, section.actions?.()), list);

  function paint() {
    const query = input.value.trim();
    const found = query ? search(entries, query) : entries;
    const rows = found.slice(0, MAX_LISTED).flatMap((entry, i) => [
      !query && entry.group !== found[i - 1]?.group && h("h2", {}, entry.group),
      h(
        "a",
        // The list is one stop for Tab, and the arrow keys move within it.
        { href: entry.link, "aria-current": entry.name === selected && "page", tabindex: -1 },
        h("span", {}, entry.label ?? entry.name),
        (query || !entry.isTerse) && h("small", {}, entry.detail),
      ),
    ]);
    const left = found.length - MAX_LISTED;
    const nothing = query ? `Nothing matches “${query}”.` : `No ${things} yet.`;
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
      if (list.scrollHeight > list.clientHeight)
        list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    },
  };
}
