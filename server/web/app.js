// The frame: shows the page that the address names, and handles what works on every page.
import { Problem } from "./client/api.js";
import { askForKey, onKeyForgotten } from "./client/key.js";
import { lasting } from "./client/storage.js";
import { dataSection } from "./data/data-section.js";
import { acceptDrops } from "./data/files.js";
import { wouldLoseDrafts } from "./frame/drafts.js";
import { goTo, linkTo, refresh, routeOf } from "./frame/routes.js";
import { createSidebar } from "./frame/sidebar.js";
import { opsSection } from "./ops/ops-section.js";
import { programsSection } from "./programs/programs-section.js";
import { byId, fill, h } from "./ui/dom.js";
import { icon } from "./ui/icons.js";
import { report } from "./ui/problem-view.js";
import { button, iconButton, skeleton } from "./ui/widgets.js";

/**
 * What a page is given.
 * @typedef {import("./frame/routes.js").Route & PageControls} Visit
 * @typedef {object} PageControls
 * @property {AbortSignal} signal aborts once the page is left
 * @property {(...content: import("./ui/dom.js").Child[]) => void} show puts its content in place
 * @property {(current: string) => void} relist shows the section's list afresh, with that name marked
 * @property {(current: string) => Promise<void>} reload first reads it from the server again
 */
/**
 * @typedef {object} Section
 * @property {string} title
 * @property {string[]} kinds of address that it shows. The first is its own.
 * @property {(signal: AbortSignal) => Promise<void>} load reads what it lists
 * @property {() => import("./frame/sidebar.js").Entry[]} entries
 * @property {(visit: Visit) => Promise<void>} open
 * @property {() => HTMLElement[]} [actions] stand beside the search box
 */

const SECTIONS = [programsSection, dataSection, opsSection];
const THEME_ITEM = "tensord.theme";

const page = byId("page");
let visiting = new AbortController();
/** @type {ReturnType<typeof createSidebar> | undefined} */
let sidebar;
let hasFailed = false;

const tabs = SECTIONS.map(({ title, kinds }) => h("a", { href: linkTo(kinds[0]) }, title));

/** @param {Section} section */
function enter(section) {
  tabs.forEach((tab, i) => (tab.ariaCurrent = SECTIONS[i] === section ? "page" : null));
  if (sidebar?.section !== section) {
    sidebar = createSidebar(section);
    fill(byId("sidebar"), sidebar.element);
  }
  return sidebar;
}

/**
 * @param {unknown} error that kept a page from opening. A fault of the playground is thrown on.
 * @param {Visit["show"]} show
 */
function showFailure(error, show) {
  hasFailed = true;
  const retry = button("Try again", "reset", { onclick: refresh });
  const isExpected = error instanceof Problem;
  const problem = isExpected ? error : new Problem({ title: "Not shown", detail: `${error}` });
  report(problem, (view) => show(view, h("div", {}, retry)));
  if (!isExpected) throw error;
}

async function showRoute() {
  visiting.abort();
  const { signal } = (visiting = new AbortController());
  const route = routeOf(location.hash);
  const section = SECTIONS.find(({ kinds }) => kinds.includes(route.kind)) ?? SECTIONS[0];
  const isDetail = Boolean(route.name) || route.parameters.has("edit");
  const list = enter(section);
  document.title = `${route.name || section.title} · tensord`;
  document.body.classList.toggle("detail", isDetail);

  /** @type {Visit["show"]} */
  const show = (...content) => {
    signal.throwIfAborted();
    const href = linkTo(section.kinds[0]);
    const back = h("a", { class: "back", href }, icon("back"), section.title);
    fill(page, h("div", { class: "page" }, isDetail && back, content));
  };
  /** @type {Visit["relist"]} */
  const relist = (current) => {
    if (!signal.aborted) list.show(section.entries(), current);
  };
  /** @param {string} current */
  const load = (current) => section.load(signal).then(() => relist(current));
  /** @type {Visit["reload"]} The list is no reason to disturb the page. */
  const reload = (current) => load(current).catch((error) => report(error, () => {}));

  show(skeleton());
  if (isDetail) page.focus({ preventScroll: true });
  scrollTo(0, 0);
  hasFailed = false;
  let isListed = false;
  try {
    await load(route.name);
    signal.throwIfAborted();
    isListed = true;
    await section.open({ ...route, signal, show, relist, reload });
  } catch (error) {
    if (signal.aborted) return;
    if (!isListed) list.show(null, "");
    showFailure(error, show);
  }
}

/** @param {KeyboardEvent} event */
function handleShortcut(event) {
  if (document.querySelector("dialog")) return;
  const target = /** @type {HTMLElement} */ (event.target);
  const isTyping = target.matches("input, textarea, select") || target.isContentEditable;
  const isModified = event.ctrlKey || event.metaKey;
  const shortcut = isModified && `Control+${CSS.escape(event.key)}`;
  const pressed = shortcut && page.querySelector(`[aria-keyshortcuts~="${shortcut}" i]`);
  if (pressed instanceof HTMLElement) {
    if (!event.repeat) pressed.click();
  } else if (event.key === "/" && !isModified && !isTyping) sidebar?.focus();
  else return;
  event.preventDefault();
}

/** A page that did open stays as it is, with its result. */
async function changeKey() {
  if ((await askForKey("A server that has keys needs one for each call.")) && hasFailed) refresh();
}

/** Nothing that the key let the page read stays in sight. */
function startAfresh() {
  const { kinds } = sidebar?.section ?? SECTIONS[0];
  sidebar = undefined;
  goTo(linkTo(kinds[0]));
}

/** @param {string} theme light, dark, or empty for the system's */
function setTheme(theme) {
  document.documentElement.style.colorScheme = theme;
  lasting.set(THEME_ITEM, theme);
}

function toggleTheme() {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  setTheme(lasting.get(THEME_ITEM) === opposite ? "" : opposite);
}

setTheme(lasting.get(THEME_ITEM) ?? "");
fill(byId("sections"), tabs);
fill(
  byId("tools"),
  iconButton("API key", "key", changeKey),
  iconButton("Light or dark", "theme", toggleTheme),
);
acceptDrops(document.body);
onKeyForgotten(startAfresh);
addEventListener("keydown", handleShortcut);
addEventListener("beforeunload", (event) => wouldLoseDrafts() && event.preventDefault());
addEventListener("hashchange", showRoute);
showRoute();
