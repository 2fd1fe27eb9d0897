// Shows code, and puts it on the clipboard.
import { storedKey } from "../client/key.js";
import { openDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { button, segmented } from "../ui/widgets.js";
import { WRITERS } from "./snippets.js";

/** @import { Call } from "../client/api.js" */

let language = "curl";

/** For a dialog, whose submission should call `copy`. */
export function createCopyBox() {
  const element = h("pre", { class: "code", tabindex: 0 });
  const status = h("span", { class: "hint", role: "status" });
  const submit = button("Copy", null, { type: "submit", class: "button primary", autofocus: true });

  // Left to itself, a browser copies a no-break space as a plain one.
  element.addEventListener("copy", (event) => {
    const range = getSelection()?.getRangeAt(0);
    event.clipboardData?.setData("text/plain", String(range));
    event.preventDefault();
  });

  return {
    element,
    actions: [status, submit],
    /** @param {string} code */
    show(code) {
      fill(element, code);
      fill(status);
    },
    // navigator.clipboard is missing from a page that came by plain HTTP from another machine.
    copy() {
      submit.focus();
      getSelection()?.selectAllChildren(element);
      fill(status, document.execCommand("copy") ? "Copied" : "Selected: now copy it");
    },
  };
}

/** @param {Call} call */
function openCopyDialog(call) {
  const box = createCopyBox();
  const languages = segmented("Language", Object.keys(WRITERS), show);

  /** @param {string} chosen */
  function show(chosen) {
    language = chosen;
    languages.show(language);
    box.show(WRITERS[language](call, Boolean(storedKey())));
  }

  show(language);
  openDialog("Copy as code", [languages.element, box.element], box.actions, box.copy);
}

/** @param {() => Call} currentCall */
export function copyButton(currentCall) {
  const onclick = () => openCopyDialog(currentCall());
  return button("Copy as code", "code", { class: "button quiet", onclick });
}
