import { byId, h } from "./dom.js";
import { button, iconButton } from "./widgets.js";

/** @import { Child } from "./dom.js" */

/**
 * Opens a modal form. Escape closes it, and `closed` resolves however it ends.
 * @param {string} title
 * @param {Child[]} content
 * @param {Child[]} actions
 * @param {() => unknown} onSubmit
 */
export function openDialog(title, content, actions, onSubmit) {
  const dialog = h("dialog", { "aria-label": title });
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
 * @param {string} name
 * @param {string} consequence
 */
export async function confirmDeletion(name, consequence) {
  let isConfirmed = false;
  const actions = [
    button("Cancel", null, { onclick: () => dialog.close() }),
    button("Delete", null, { type: "submit", class: "button danger" }),
  ];
  const dialog = openDialog(`Delete ${name}?`, [h("p", {}, consequence)], actions, () => {
    isConfirmed = true;
    dialog.close();
  });
  await dialog.closed;
  return isConfirmed;
}

/** @param {string} message shown for a few seconds */
export function toast(message) {
  const element = h("div", { class: "toast" }, message);
  byId("toasts").append(element);
  setTimeout(() => element.remove(), 4000);
}
