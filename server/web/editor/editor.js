// A JSON editor: a plain textarea, transparent, over a coloured copy of its text.
import { fill, h } from "../ui/dom.js";
import { tokensOf } from "./json-text.js";

/** Colouring more than this would slow typing. */
const MAX_COLOURED_LENGTH = 20_000;

/**
 * @param {string} json
 * @returns {(Node | string)[]}
 */
export function coloured(json) {
  if (json.length > MAX_COLOURED_LENGTH) return [json];
  const parts = [];
  let done = 0;
  for (const { 0: token, index } of tokensOf(json)) {
    if ("{}[]:,".includes(token)) continue;
    const end = index + token.length;
    const kind = token[0] !== '"' ? "number" : json[end] === ":" ? "key" : "string";
    parts.push(json.slice(done, index), h("span", { class: `json-${kind}` }, token));
    done = end;
  }
  return [...parts, json.slice(done)];
}

/**
 * @param {string} label
 * @param {string} initial
 * @param {{onInput?: () => void, placeholder?: string}} [options]
 */
export function createEditor(label, initial, { onInput, placeholder } = {}) {
  const backdrop = h("pre", { "aria-hidden": "true" });
  const input = h("textarea", {
    "aria-label": label,
    placeholder,
    rows: 1,
    spellcheck: "false",
    autocapitalize: "off",
    autocorrect: "off",
  });
  const element = h("div", { class: "editor" }, h("div", {}, backdrop, input));

  /** @param {import("./json-text.js").Range} [fault] marked until the text next changes */
  function paint(fault) {
    const text = `${input.value}\n`;
    input.setAttribute("aria-invalid", String(Boolean(fault)));
    if (!fault) return fill(backdrop, coloured(text));
    const mark = h("mark", {}, text.slice(fault.start, fault.end));
    fill(backdrop, coloured(text.slice(0, fault.start)), mark, coloured(text.slice(fault.end)));
    const [box, { top, bottom }] = [element.getBoundingClientRect(), mark.getBoundingClientRect()];
    if (bottom < box.top || top > box.bottom) element.scrollTop += top - box.top - box.height / 2;
  }

  /** @param {string} text goes in as if it were typed, so that it can be undone */
  function setText(text) {
    input.select();
    input.focus({ preventScroll: true });
    document.execCommand("insertText", false, text);
  }

  input.addEventListener("input", () => {
    paint();
    onInput?.();
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
    const before = input.value.slice(0, input.selectionStart);
    const line = before.slice(before.lastIndexOf("\n") + 1);
    const indent = " ".repeat(line.search(/[^ ]|$/) + (/[{[]$/.test(line) ? 2 : 0));
    // Unlike setRangeText, this can be undone.
    if (document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
  });
  input.value = initial;
  paint();

  return { element, text: () => input.value, setText, mark: paint };
}
