import { openDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { storedKey } from "../client/key.js";
import { WRITERS } from "./snippets.js";
import { button, segmented } from "../ui/widgets.js";

/** @import { Call } from "../client/api.js" */

let language = "curl";

/** @param {Call} call */
function openCopyDialog(call) {
  const code = h("pre", { class: "code", tabindex: 0 });
  const status = h("span", { class: "hint", role: "status" });
  const languages = segmented("Language", Object.keys(WRITERS), show);

  /** @param {string} chosen */
  function show(chosen) {
    language = chosen;
    languages.show(language);
    fill(code, WRITERS[language](call, Boolean(storedKey())));
    fill(status);
  }

  // navigator.clipboard is missing from a page that came by plain HTTP from another machine.
  function copy() {
    getSelection()?.selectAllChildren(code);
    fill(status, document.execCommand("copy") ? "Copied" : "Selected: now copy it");
  }

  // Left to itself, a browser copies a no-break space as a plain one.
  code.addEventListener("copy", (event) => {
    const range = getSelection()?.getRangeAt(0);
    event.clipboardData?.setData("text/plain", String(range));
    event.preventDefault();
  });

  show(language);
  const submit = button("Copy", null, { type: "submit", class: "button primary", autofocus: true });
  openDialog("Copy as code", [languages.element, code], [status, submit], copy);
}

/** @param {() => Call} currentCall */
export function copyButton(currentCall) {
  const onclick = () => openCopyDialog(currentCall());
  return button("Copy as code", "code", { class: "button quiet", onclick });
}
