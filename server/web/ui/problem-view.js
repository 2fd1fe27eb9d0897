// Shows a refusal.
import { Problem } from "../client/api.js";
import { inPageTerms } from "./advice.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { askForKey, storedKey } from "../client/key.js";
import { button } from "./widgets.js";

/**
 * Shows a Problem. Work that was abandoned shows nothing, and any other error, being a fault of the
 * playground, is thrown on.
 * @param {unknown} error
 * @param {(view: HTMLElement, problem: Problem) => void} show
 */
export function report(error, show) {
  if (error instanceof Problem) show(problemView(error), error);
  else if (!(error instanceof DOMException && error.name === "AbortError")) throw error;
}

/** @param {Problem} problem */
function problemView({ title, message, status, code, pointer, line }) {
  const facts = [status, code, line ? `line ${line}` : pointer]
    .filter(Boolean)
    .map((fact) => h("code", {}, `${fact}`));
  const changeKey = () => askForKey("Writing takes the server's API key, not a read key.");
  return h(
    "div",
    { class: "problem", role: "alert" },
    icon("alert"),
    h(
      "div",
      {},
      h("div", { class: "facts" }, h("strong", {}, title), facts),
      h("p", {}, inPageTerms(message)),
      status === 403 && storedKey() && button("Use another key", "key", { onclick: changeKey }),
    ),
  );
}
