// The query options that settle how a file is read.
import { h } from "../ui/dom.js";
import { stepsOf } from "../editor/json-text.js";
import { button, field, textInput } from "../ui/widgets.js";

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
  header_rows: "2 with units",
  comment: "#",
  missing: "?,-999",
};

/** Such as `skip_rows=2` in "Give skip_rows=2 to leave it out, or …". Values are URL-encoded. */
const ADVICE = /\b(\w+)=(.+?)(?= (?:for|if|or|to|with) |, |\. |$)/g;

/** @param {boolean} isCsv */
export function createOptions(isCsv) {
  const hints = Object.entries({ ...(isCsv && CSV_OPTIONS), dtype: "float32…" });
  const inputs = hints.map(([name, placeholder]) => textInput({ name, placeholder }));
  const fields = inputs.map((input) => field(input.name, input));
  const summary = h("summary", {}, "Options");
  const element = h("details", {}, summary, h("div", { class: "options" }, fields));

  /** @param {RegExpExecArray} advice */
  function shortcutTo([, name, encoded]) {
    const input = inputs.find((each) => each.name === name);
    const isCutShort = encoded.endsWith("...");
    if (!input || isCutShort) return null;
    const value = new URLSearchParams(`value=${encoded}`).get("value");
    const onclick = () => Object.assign(input, { value }).focus();
    return button(`${name}=${value}`, null, { onclick });
  }

  return {
    element,
    query: () =>
      Object.fromEntries(inputs.flatMap(({ name, value }) => (value ? [[name, value]] : []))),
    /**
     * Marks the option that a problem blames, and gives a button for each value that it offers.
     * @param {import("../client/api.js").Problem} problem
     */
    suggest({ pointer = "", message }) {
      for (const input of inputs) input.ariaInvalid = String(stepsOf(pointer)[0] === input.name);
      element.open ||= isCsv;
      const shortcuts = [...message.matchAll(ADVICE)].map(shortcutTo);
      return h("div", { class: "actions shortcuts" }, shortcuts);
    },
  };
}
