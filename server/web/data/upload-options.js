// The options that settle how a file is read, and a button for each value that a refusal offers.
import { stepsOf } from "../editor/json-text.js";
import { h } from "../ui/dom.js";
import { button, field, textInput } from "../ui/widgets.js";

/** @import { DataKind } from "./files.js" */

/** With a hint for each. */
const CSV_OPTIONS = {
  columns: "a,b",
  delimiter: "comma, tab…",
  decimal: "point, comma",
  header: "true, false",
  blank_rows: "keep, skip",
  skip_rows: "0",
  skip_footer: "0",
  header_rows: "2 with units",
  comment: "#",
  missing: "?,-999",
  charset: "utf-8",
};

/** @type {Record<string, string>} */
const MEANINGS = {
  "date_order=dmy": "Day first",
  "date_order=mdy": "Month first",
  "date_order=ymd": "Year first",
  "decimal=point": "Like 1,234.5",
  "decimal=comma": "Like 1.234,5",
  "header=true": "It is a header",
  "header=false": "It is data",
  "charset=windows-1252": "As Excel saves it",
};

/** @type {(isCsv: boolean, kind: DataKind) => Record<string, string>} */
const hintsFor = (isCsv, kind) => ({
  ...(isCsv && CSV_OPTIONS),
  ...(kind === "tables"
    ? { date_order: "dmy, mdy, ymd", dtypes: "zip:string,v:float32" }
    : { ...(isCsv && { column: "a for a vector" }), dtype: "float32…" }),
});

/**
 * @param {string} mediaType
 * @param {DataKind} kind
 * @param {() => void} onChange
 */
export function createOptions(mediaType, kind, onChange) {
  const hints = Object.entries(hintsFor(mediaType === "text/csv", kind));
  const inputs = new Map(
    hints.map(([name, placeholder]) => [name, textInput({ name, placeholder, oninput: onChange })]),
  );
  const fields = [...inputs].map(([name, input]) => field(name, input));
  const summary = h("summary", {}, "Options");
  const element = h("details", {}, summary, h("div", { class: "options" }, fields));

  /** @param {string} name */
  const get = (name) => inputs.get(name)?.value ?? "";

  /** @type {(name: string, value: string) => void} */
  function set(name, value) {
    Object.assign(inputs.get(name) ?? {}, { value });
    onChange();
  }

  /** @type {(offer: {name: string, value: string}, onChoose: () => void) => HTMLElement} */
  function offerButton({ name, value }, onChoose) {
    const text = `${name}=${value}`;
    const onclick = () => {
      set(name, value);
      onChoose();
    };
    const element = button(text, null, { onclick });
    if (MEANINGS[text]) element.prepend(h("b", {}, MEANINGS[text]));
    return element;
  }

  return {
    element,
    get,
    set,
    /** The parts of a call that they make. */
    request: () => ({
      query: Object.fromEntries(
        [...inputs].flatMap(([name, { value }]) =>
          value && name !== "charset" ? [[name, value]] : [],
        ),
      ),
      headers: {
        "Content-Type": get("charset")
          ? `${mediaType}; charset=${encodeURIComponent(get("charset").trim())}`
          : mediaType,
      },
    }),
    /**
     * Marks the option that a problem blames, and gives the buttons for what it offers.
     * @param {import("../client/api.js").Problem} problem
     * @param {boolean} isUtf8 whether the file is
     * @param {() => void} onChoose
     */
    suggest({ pointer = "", options }, isUtf8, onChoose) {
      const [blamed] = stepsOf(pointer);
      for (const [name, input] of inputs) input.ariaInvalid = String(name === blamed);
      const charsets = isUtf8 || get("charset") ? [] : [{ name: "charset", value: "windows-1252" }];
      const offers = [...options, ...charsets].filter(({ name }) => inputs.has(name));
      element.open ||= inputs.has(blamed) || !offers[0];
      const buttons = offers.map((offer) => offerButton(offer, onChoose));
      return h("div", { class: "actions offers" }, buttons);
    },
  };
}
