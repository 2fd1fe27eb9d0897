// The small parts that every page uses.
import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Attributes, Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */

/**
 * @param {string} label
 * @param {IconName | null} iconName
 * @param {Attributes} attributes
 */
export function button(label, iconName, attributes) {
  const content = [iconName && icon(iconName), h("span", {}, label)];
  return h("button", { type: "button", class: "button", ...attributes }, content);
}

/**
 * @param {string} label
 * @param {IconName} iconName
 * @param {() => unknown} onclick
 */
export function iconButton(label, iconName, onclick) {
  const attributes = { type: "button", class: "button quiet square", title: label, onclick };
  return h("button", { ...attributes, "aria-label": label }, icon(iconName));
}

/**
 * A double click is one press, even if its first half brought the button under the pointer.
 * @param {() => unknown} onPress
 */
const singleClick = (onPress) => (/** @type {MouseEvent} */ event) => event.detail > 1 || onPress();

/**
 * @param {string} label
 * @param {() => unknown} onPress
 */
export const dangerButton = (label, onPress) =>
  button(label, null, { class: "button danger", onclick: singleClick(onPress) });

/**
 * A button that Ctrl+Enter presses too.
 * @param {string} label
 * @param {IconName | null} iconName
 * @param {() => unknown} onclick
 */
export function mainButton(label, iconName, onclick) {
  const element = button(label, iconName, {
    class: "button primary",
    "aria-keyshortcuts": "Control+Enter Meta+Enter",
    onclick: singleClick(onclick),
  });
  const keys = navigator.userAgent.includes("Mac") ? "⌘ ↵" : "Ctrl ↵";
  element.append(h("kbd", { "aria-hidden": "true" }, keys));
  return element;
}

/**
 * @param {string} title
 * @param {Child[]} actions
 * @param {(Child | Child[])[]} content
 */
export function card(title, actions, ...content) {
  const header = h("header", {}, h("h2", {}, title), h("div", { class: "actions" }, actions));
  return h("section", { class: "card", "aria-label": title }, header, ...content);
}

/**
 * @param {string} title
 * @param {Child[]} badges
 * @param {Child[]} actions
 */
export function pageHeader(title, badges, actions = []) {
  const heading = h("div", { class: "title" }, h("h1", {}, title), badges);
  return h("header", { class: "page-header" }, heading, h("div", { class: "actions" }, actions));
}

/** @param {string} text */
export const badge = (text, kind = "") => h("span", { class: `badge ${kind}` }, text);

/**
 * @param {IconName} iconName
 * @param {string} title
 * @param {string} advice
 * @param {Child} [action]
 */
export function emptyState(iconName, title, advice, action) {
  const words = [h("strong", {}, title), h("p", {}, advice)];
  return h("div", { class: "empty" }, h("span", { class: "tile" }, icon(iconName)), words, action);
}

export function skeleton() {
  const bars = [h("i"), h("i"), h("i")];
  return h("div", { class: "skeleton", role: "status", "aria-label": "Loading" }, bars);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export const field = (label, control) =>
  h("label", { class: "field" }, h("span", {}, label), control);

/** @param {Attributes} attributes */
export const textInput = (attributes) =>
  h("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

/** @param {string} value */
export const nameInput = (value) =>
  textInput({
    value,
    required: true,
    pattern: "[A-Za-z0-9_][A-Za-z0-9_.\\-]{0,127}",
    title: "Up to 128 letters, digits, _ . and -, starting with neither . nor -",
  });

/**
 * A row of buttons, of which one is pressed.
 * @param {string} label
 * @param {string[]} names
 * @param {(name: string) => void} onChoose
 */
export function segmented(label, names, onChoose) {
  const buttons = names.map((name) =>
    h("button", { type: "button", onclick: () => onChoose(name) }, name),
  );
  return {
    element: h("div", { class: "segmented", role: "group", "aria-label": label }, buttons),
    /** @param {string} chosen */
    show(chosen, offered = names) {
      buttons.forEach((each, i) => {
        each.hidden = !offered.includes(names[i]);
        each.setAttribute("aria-pressed", String(names[i] === chosen));
      });
    },
  };
}
