// The frame: shows the page that the address names, and handles what works on every page.
import { byId, fill, h } from "./ui/dom.js";
import { graphsSection } from "./graphs/graphs-section.js";
import { icon } from "./ui/icons.js";
import { askForKey } from "./client/key.js";
import { opsSection } from "./ops/ops-section.js";
import { report } from "./ui/problem-view.js";
import { currentRoute, linkTo, refresh } from "./frame/routes.js";
import { createSidebar } from "./frame/sidebar.js";
import { acceptDrops } from "./data/upload.js";
import { variablesSection } from "./data/variables-section.js";
import { button, iconButton, skeleton } from "./ui/widgets.js";

/**
 * What a page is given. `show` puts its content in place, and `signal` aborts once it is left.
 * @typedef {object} Visit
 * @property {string} name
 * @property {URLSearchParams} parameters
 * @property {AbortSignal} signal
 * @property {(...content: import("./ui/dom.js").Child[]) => void} show
 */
/**
 * @typedef {object} Section
 * @property {string} title
 * @property {(signal: AbortSignal) => Promise<import("./frame/sidebar.js").Entry[]>} list
 * @property {(visit: Visit) => Promise<void>} open
 * @property {() => HTMLElement} [action] stands beside the search box
 */

const SECTIONS = new Map([
  ["ops", opsSection],
  ["variables", variablesSection],
  ["graphs", graphsSection],
]);
const THEME_ITEM = "tensord.theme";

const page = byId("page");
let visiting = new AbortController();
/** @type {ReturnType<typeof createSidebar> | undefined} */
let sidebar;
let hasFailed = false;

const tabs = [...SECTIONS].map(([id, { title }]) => h("a", { href: linkTo(id) }, title));

async function showRoute() {
  visiting.abort();
  const { signal } = (visiting = new AbortController());
  const { section: given, name, parameters } = currentRoute();
  const id = SECTIONS.has(given) ? given : "ops";
  const section = SECTIONS.get(id) ?? opsSection;
  const isDetail = Boolean(name || parameters.size);

  document.title = `${name || section.title} · tensord`;
  document.body.classList.toggle("detail", isDetail);
  for (const tab of tabs) tab.ariaCurrent = tab.hash === linkTo(id) ? "page" : null;
  if (sidebar?.section !== id) {
    sidebar = createSidebar(id, section.action?.());
    fill(byId("sidebar"), sidebar.element);
  }

  /** @type {Visit["show"]} */
  const show = (...content) => {
    signal.throwIfAborted();
    const back = h("a", { class: "back", href: linkTo(id) }, icon("back"), section.title);
    fill(page, h("div", { class: "page" }, isDetail && back, content));
  };
  show(skeleton());
  if (isDetail) page.focus({ preventScroll: true });
  scrollTo(0, 0);
  hasFailed = false;
  let entries;
  try {
    entries = await section.list(signal);
    signal.throwIfAborted();
    sidebar.show(entries, name);
    await section.open({ name, parameters, signal, show });
  } catch (error) {
    if (signal.aborted) return;
    hasFailed = true;
    if (!entries) sidebar.show(null, name);
    const retry = button("Try again", "reset", { onclick: refresh });
    report(error, (view) => show(view, h("div", {}, retry)));
  }
}

/** @param {KeyboardEvent} event */
function handleShortcut(event) {
  if (document.querySelector("dialog")) return;
  const target = /** @type {HTMLElement} */ (event.target);
  const isModified = event.ctrlKey || event.metaKey;
  const main = page.querySelector("[aria-keyshortcuts]");
  if (event.key === "Enter" && isModified && main instanceof HTMLElement) main.click();
  else if (event.key === "/" && !isModified && !target.matches("input, textarea")) sidebar?.focus();
  else return;
  event.preventDefault();
}

/** A page that did open stays as it is, with whatever was typed into it. */
async function changeKey() {
  if ((await askForKey("A server that has keys needs one for each call.")) && hasFailed) refresh();
}

/** @param {string} theme light, dark, or empty for the system's */
function setTheme(theme) {
  document.documentElement.style.colorScheme = theme;
  localStorage.setItem(THEME_ITEM, theme);
}

function toggleTheme() {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  setTheme(localStorage.getItem(THEME_ITEM) === opposite ? "" : opposite);
}

setTheme(localStorage.getItem(THEME_ITEM) ?? "");
fill(byId("sections"), tabs);
fill(
  byId("tools"),
  iconButton("API key", "key", changeKey),
  iconButton("Light or dark", "theme", toggleTheme),
);
acceptDrops(document.body);
addEventListener("keydown", handleShortcut);
addEventListener("hashchange", showRoute);
showRoute();
