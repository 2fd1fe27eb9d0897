// The editor of a program: CodeMirror, with completion and an underline at an error's place.
import { h } from "../ui/dom.js";
import { complete } from "./completion.js";

/** @import { Completion, Vocabulary } from "./completion.js" */

/** What an error's column starts: a dotted name, a string, or else one character. */
const BLAMED = /^(?:[\p{L}\p{N}_.]+|"[^"]*"?|'[^']*'?|.)/u;

/** A longer line is data, and completing in it would slow typing. */
const MAX_COMPLETED_LENGTH = 2000;

/** @param {Completion} completion */
const hintOf = ({ label, detail, text = label }) => ({
  text,
  render: (/** @type {HTMLElement} */ row) =>
    row.append(h("span", {}, label), h("small", {}, detail)),
});

/**
 * @param {string} initial
 * @param {Vocabulary} vocabulary
 * @param {() => void} onEdit
 */
export function createCodeEditor(initial, vocabulary, onEdit) {
  const element = h("div", { class: "code-editor" });
  const editor = CodeMirror(element, {
    value: initial,
    mode: "python",
    theme: "tensord",
    screenReaderLabel: "Program",
    placeholder: "np.linspace(0, 1, 50) ** 2",
    indentUnit: 4,
    lineNumbers: true,
    lineWrapping: true,
    matchBrackets: true,
    autoCloseBrackets: true,
    dragDrop: false, // a dropped file is stored
    extraKeys: {
      Tab: false, // it moves the focus
      "Shift-Tab": false,
      "Ctrl-Space": () => offer(true),
      "Ctrl-/": "toggleComment",
      "Cmd-/": "toggleComment",
    },
  });
  /** @type {{clear(): void} | undefined} */
  let underline;

  /** @param {boolean} isAsked otherwise a name that is already whole is left alone */
  function hints(isAsked) {
    const to = editor.getCursor();
    if (to.ch > MAX_COMPLETED_LENGTH) return undefined;
    const line = editor.getLine(to.line).slice(0, to.ch);
    const { typed, completions } = complete(line, editor.getValue(), vocabulary);
    const isBegun = typed !== "" || /[."']$/.test(line);
    const isWhole = (completions[0]?.text ?? completions[0]?.label) === typed;
    const isWanted = isAsked || (isBegun && !isWhole);
    const list = isWanted ? completions.map(hintOf) : [];
    return { list, from: { line: to.line, ch: to.ch - typed.length }, to };
  }

  /** @param {boolean} isAsked */
  function offer(isAsked) {
    editor.showHint({ hint: () => hints(isAsked), completeSingle: false, closeCharacters: /$^/ });
  }

  editor.on("changes", (_, changes) => {
    underline?.clear();
    onEdit();
    const isTyped = changes.every(({ origin, text }) => origin === "+input" && text.length === 1);
    if (isTyped) queueMicrotask(() => offer(false));
  });

  return {
    element,
    text: () => editor.getValue(),
    /** Call it once the element is in the page. */
    attach: () => editor.refresh(),
    /** @param {string} text it can be undone */
    setText(text) {
      editor.setValue(text);
      editor.focus();
      editor.setCursor({ line: editor.lineCount(), ch: 0 });
    },
    /**
     * Underlines a place until the text next changes, and leaves the caret where it is.
     * @param {{line?: number, column?: number}} [place] from 1, and in code points
     */
    mark({ line, column = 1 } = {}) {
      underline?.clear();
      if (!line) return;
      let row = Math.min(line, editor.lineCount()) - 1;
      while (row > 0 && !editor.getLine(row)) [row, column] = [row - 1, Infinity];
      const characters = [...editor.getLine(row)];
      const ch = characters.slice(0, Math.min(column, characters.length) - 1).join("").length;
      const length = BLAMED.exec(editor.getLine(row).slice(ch))?.[0].length ?? 0;
      const [from, to] = [ch, ch + length].map((at) => ({ line: row, ch: at }));
      underline = editor.markText(from, to, { className: "at-fault" });
    },
  };
}
