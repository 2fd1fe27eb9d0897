// A field for each placeholder of a graph, or each parameter of a program.
import { createEditor } from "../editor/editor.js";
import { rangeAtFault, stepsOf } from "../editor/json-text.js";
import { fill, h } from "../ui/dom.js";

/**
 * @typedef {object} Feed
 * @property {string} name
 * @property {string} type for people
 * @property {string} hint shown while its field is empty
 * @property {boolean} takesText so that 7 is not a number
 */

const SCALAR = /^\s*(-?(\d+(\.\d+)?(e[-+]?\d+)?|Infinity)|NaN|true|false|null)\s*$/i;

/** @param {string} feed the name of its text in a draft */
export const feedItem = (feed) => `feed.${feed}`;

/**
 * JSON stays as it was typed, so that the server reads its numbers and finds its faults. As in a
 * query, numbers need no brackets and text needs no quotes.
 * @param {string} text
 * @param {boolean} takesText
 */
function asJson(text, takesText) {
  if (/^\s*["[{]/.test(text)) return text;
  const items = text.split(",").map((item) => item.replace(/^(\s*-?)\./, "$10."));
  if (takesText || !items.every((item) => SCALAR.test(item))) return JSON.stringify(text.trim());
  const json = items.join().replace(/True|False/g, (word) => word.toLowerCase());
  return items.length > 1 ? `[${json}]` : json;
}

/**
 * @param {import("../frame/drafts.js").Draft} draft which holds their texts
 * @param {() => void} onEdit
 */
export function createFeeds(draft, onEdit) {
  const element = h("div", { class: "feeds" });
  /** @type {(Feed & {editor: ReturnType<typeof createEditor>, row: HTMLElement})[]} */
  let fields = [];

  /** @param {Feed} feed */
  function createField(feed) {
    const item = feedItem(feed.name);
    const editor = createEditor(`Feed ${feed.name}`, draft.get(item), {
      placeholder: feed.hint,
      onInput() {
        draft.update({ [item]: editor.text() });
        onEdit();
      },
    });
    const type = h("code", { class: "type" }, feed.type);
    const facts = h("div", { class: "facts" }, h("strong", {}, feed.name), type);
    return { ...feed, editor, row: h("div", { class: "feed" }, facts, editor.element) };
  }

  const given = () => fields.filter(({ editor }) => editor.text().trim());

  /** @param {(typeof fields)[0]} field */
  const jsonOf = ({ editor, takesText }) => asJson(editor.text(), takesText);

  /** An object of the feeds, in JSON, and where each one's value starts in it. */
  function compose() {
    const starts = new Map();
    let json = "{";
    for (const field of given()) {
      json += `${starts.size ? ", " : ""}${JSON.stringify(field.name)}: `;
      starts.set(field, json.length);
      json += jsonOf(field);
    }
    return { json: `${json}}`, starts };
  }

  /** @param {object} others */
  function opening(others) {
    const members = JSON.stringify(others).slice(1, -1);
    return `{${members}${members && ", "}"feed": `;
  }

  /** @param {object} others the rest of a run's body */
  const body = (others) =>
    given()[0] ? `${opening(others)}${compose().json}}` : JSON.stringify(others);

  /** @type {(others: object, problem?: import("../client/api.js").Problem) => void} */
  function mark(others, problem) {
    const { starts } = compose();
    const [part, name] = stepsOf(problem?.pointer ?? "");
    const range = problem && rangeAtFault(body(others), problem);
    const offset = opening(others).length;
    const blamed =
      part === "feed"
        ? fields.find((field) => field.name === name)
        : !part && range && given().findLast((field) => offset + starts.get(field) <= range.start);
    for (const field of fields) {
      const text = field.editor.text();
      const within = (/** @type {number} */ at) =>
        Math.max(0, Math.min(at - offset - starts.get(field), text.length));
      const fault =
        range && jsonOf(field) === text
          ? { start: within(range.start), end: within(range.end) }
          : { start: 0, end: text.length };
      field.editor.mark(field === blamed ? fault : undefined);
    }
  }

  return {
    element,
    body,
    mark,
    json: () => compose().json,
    isEmpty: () => !given()[0],
    /**
     * The fields stay as they are, with the focus, unless the feeds differ.
     * @param {Feed[]} feeds
     * @returns {boolean} whether they did
     */
    show(feeds) {
      const keyOf = (/** @type {Feed[]} */ all) =>
        JSON.stringify(all, ["name", "type", "hint", "takesText"]);
      if (keyOf(feeds) === keyOf(fields)) return false;
      fields = feeds.map(createField);
      fill(element, ...fields.map(({ row }) => row));
      return true;
    },
  };
}
