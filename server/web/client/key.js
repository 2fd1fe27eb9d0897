// The API key, which lasts as long as the tab and goes only into the Authorization header.
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { button, field, textInput } from "../ui/widgets.js";
import { forThisTab } from "./storage.js";

const ITEM = "tensord.key";

export const storedKey = () => forThisTab.get(ITEM);

let onForgotten = () => {};

/** @param {() => void} listener */
export const onKeyForgotten = (listener) => (onForgotten = listener);

/** @type {Promise<boolean> | null} */
let asking = null;

/**
 * Resolves to whether a key was given. Requests that are refused together share one dialog.
 * @param {string} reason
 */
export function askForKey(reason) {
  return (asking ??= showKeyDialog(reason).finally(() => (asking = null)));
}

/** @param {string} reason */
async function showKeyDialog(reason) {
  let isGiven = false;
  const input = textInput({
    type: "password",
    required: true,
    pattern: "[ -~]+",
    title: "A key is printable ASCII",
  });
  const forget = () => {
    forThisTab.remove(ITEM);
    dialog.close();
    dialog.closed.then(() => setTimeout(onForgotten)); // once a new dialog can open
  };
  const content = [
    h("p", {}, reason),
    field("Key", input),
    h("p", { class: "hint" }, "It is kept until this tab closes, and left out of copied code."),
  ];
  const actions = [
    storedKey() && button("Forget key", null, { onclick: forget }),
    button("Use key", null, { type: "submit", class: "button primary" }),
  ];
  const dialog = openDialog("API key", content, actions, () => {
    forThisTab.set(ITEM, input.value.trim());
    isGiven = true;
    dialog.close();
  });
  await dialog.closed;
  return isGiven;
}
