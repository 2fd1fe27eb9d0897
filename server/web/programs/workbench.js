// A program's editor, its parameters and its result.
import { loadFunctions } from "../client/catalogue.js";
import { listData } from "../client/stored.js";
import { createFeeds } from "../run/feeds.js";
import { createRunner } from "../run/runner.js";
import { fill, h } from "../ui/dom.js";
import { report } from "../ui/problem-view.js";
import { emptyState } from "../ui/widgets.js";
import { createCodeEditor } from "./code-editor.js";
import { readSignature } from "./signature.js";

/** The text is checked after this much quiet. */
const CHECKING_MS = 400;

/** @param {AbortSignal} signal */
export async function loadVocabulary(signal) {
  const [stored, functions] = await Promise.all([listData(signal), loadFunctions(signal)]);
  return { ...stored, functions };
}

/**
 * @typedef {object} Program
 * @property {import("../frame/drafts.js").Draft} draft whose text `code` it is
 * @property {import("./completion.js").Vocabulary} vocabulary
 * @property {string[]} [fetch]
 * @property {(code: string) => void} onEdit which must put it in the draft
 * @property {() => string | undefined} storedPath if the very text is stored
 */

/**
 * @param {AbortSignal} signal the page's
 * @param {Program} program
 */
export function createWorkbench(signal, { draft, vocabulary, fetch, onEdit, storedPath }) {
  const editor = createCodeEditor(draft.get("code"), vocabulary, edited);
  const feeds = createFeeds(draft, () => runner.edited());
  const remark = h("p", { class: "note remark", role: "status" });
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let checking;
  /** @type {{code: string, signature: ReturnType<typeof inspect>} | undefined} */
  let checked;

  const others = () => ({ code: editor.text(), fetch });
  const call = () => ({ method: "POST", path: "run", body: feeds.body(others()) });

  /**
   * Shows its fields, or its syntax error. It gives nothing for a text that has been edited since.
   * @param {string} code
   */
  async function inspect(code) {
    try {
      const signature = code.trim() ? await readSignature(code, vocabulary, signal) : undefined;
      if (code !== editor.text()) return undefined;
      feeds.show(signature?.feeds ?? []);
      fill(remark, signature?.writes[0] && `Running it writes ${signature.writes.join(", ")}.`);
      return signature;
    } catch (error) {
      report(error, (_, problem) => {
        if (code !== editor.text() || !problem.line) return;
        editor.mark(problem);
        fill(remark, `Line ${problem.line}: ${problem.message}`);
      });
      return undefined;
    }
  }

  /** Brings the fields up to date with the text. */
  function check() {
    clearTimeout(checking);
    const code = editor.text();
    if (checked?.code !== code) checked = { code, signature: inspect(code) };
    return checked.signature;
  }

  function edited() {
    checked = undefined;
    onEdit(editor.text());
    fill(remark);
    clearTimeout(checking);
    checking = setTimeout(check, CHECKING_MS);
    runner.edited();
  }

  const runner = createRunner({
    signal,
    placeholder: emptyState(
      "chart",
      "Nothing run yet",
      "Run it once, or watch it follow its data.",
    ),
    prepare: check,
    call,
    callToCopy() {
      const path = storedPath();
      return path ? { method: "POST", path: `${path}/run`, body: feeds.body({}) } : call();
    },
    mark(problem) {
      editor.mark(problem);
      feeds.mark(others(), problem);
    },
  });
  signal.addEventListener("abort", () => clearTimeout(checking));

  const footer = h("footer", {}, runner.copyButton, runner.watchButton, runner.runButton);
  const parts = [editor.element, remark, feeds.element, draft.notice, footer];
  return {
    editor,
    feeds,
    runner,
    element: h("section", { class: "card", "aria-label": "Editor" }, parts),
    /**
     * Call it once the element is in the page. A program runs unasked only if it cannot write,
     * which a feed from a link could do too.
     */
    async start() {
      editor.attach();
      const signature = await check();
      const isHarmless = signature && !signature.writes[0] && feeds.isEmpty();
      if (isHarmless && !signature.needsFeeds && !draft.isIncomplete) runner.runIfIdle();
    },
  };
}
