// The query options that settle how a file is read.
import { h } from "./dom.js";
import { stepsOf } from "./json-text.js";
import { button, field, textInput } from "./widgets.js";

/** With a hint for each. */
const CSV_OPTIONS = {
  columns: "a,b for a matrix",
  column: "a for a vector",
  delimiter: "comma, tab…",
  decimal: "point, comma",
  header: "true, false",
  blank_rows: "keep, skip",
  skip_rows: "0",
  skip_footer: "0",
};

/** Such as `skip_rows=2` in "Give skip_rows=2 to leave it out, or …". */
const ADVICE = /\b(\w+)=(.+?)(?= (?:for|if|or|to) |, |\. |$)/g;

/** @param {boolean} isCsv */
export function createOptions(isCsv) {
  const hints = Object.entries({ ...(isCsv && CSV_OPTIONS), dtype: "float32…" });
  const inputs = hints.map(([name, placeholder]) => textInput({ name, placeholder }));
  const fields = inputs.map((input) => field(input.name, input));
  const summary = h("summary", {}, "Options");
  const element = h("details", {}, summary, h("div", { class: "options" }, fields));

  /** @param {RegExpExecArray} advice */
  function shortcutTo([label, name, value]) {
    const input = inputs.find((each) => each.name === name);
    const isCutShort = value.endsWith("...");
    if (!input || isCutShort) return null;
    const onclick = () => Object.assign(input, { value }).focus();
    return button(label, null, { onclick });
  }

  return {
    element,
    query: () =>
      Object.fromEntries(inputs.flatMap(({ name, value }) => (value ? [[name, value]] : []))),
    /**
     * Marks the option that a problem blames, and gives a button for each value that it offers.
     * @param {import("./api.js").Problem} problem
     */
    suggest({ pointer = "", message }) {
      for (const input of inputs) input.ariaInvalid = String(stepsOf(pointer)[0] === input.name);
      element.open ||= isCsv;
      const shortcuts = [...message.matchAll(ADVICE)].map(shortcutTo);
      return h("div", { class: "actions shortcuts" }, shortcuts);
    },
  };
}
