// Modal dialogs, and messages that pass.
import { byId, h } from "./dom.js";
import { button, dangerButton, iconButton } from "./widgets.js";

/** @import { Child } from "./dom.js" */

/**
 * Opens a modal form. Escape closes it, and `closed` resolves however it ends.
 * @param {string} title
 * @param {Child[]} content
 * @param {Child[]} actions
 * @param {() => unknown} onSubmit
 */
export function openDialog(title, content, actions, onSubmit, size = "") {
  const dialog = h("dialog", { class: size, "aria-label": title });
  const form = h(
    "form",
    {},
    h("h2", {}, title),
    content,
    h("footer", {}, actions),
    iconButton("Close", "close", () => dialog.close()),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    onSubmit();
  });
  dialog.append(form);
  /** @type {Promise<void>} */
  const closed = new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.remove())),
  );
  document.body.append(dialog);
  dialog.showModal();
  return { closed, close: () => dialog.close() };
}

/**
 * Cancel has the focus, so that a stray Enter does no harm.
 * @param {string} title
 * @param {Child[]} content
 * @param {string} verb on the button that goes ahead
 */
export async function confirmDanger(title, content, verb) {
  let isConfirmed = false;
  const actions = [
    button("Cancel", null, { autofocus: true, onclick: () => dialog.close() }),
    dangerButton(verb, () => {
      isConfirmed = true;
      dialog.close();
    }),
  ];
  const dialog = openDialog(title, content, actions, () => {});
  await dialog.closed;
  return isConfirmed;
}

/** @param {string} message shown for a few seconds */
export function toast(message) {
  const element = h("div", { class: "toast" }, message);
  byId("toasts").append(element);
  setTimeout(() => element.remove(), 4000);
}
