// What a new program's page starts with: a text that needs no data, and the way to one's own.
import { dataEntries } from "../data/entries.js";
import { pickFiles } from "../data/files.js";
import { linkTo } from "../frame/routes.js";
import { h } from "../ui/dom.js";
import { button, card } from "../ui/widgets.js";

const MAX_LISTED = 12;

export const STARTER = `day = pd.date_range("2024-01-01", periods=365, name="day")
pd.Series(np.sin(np.arange(365) / 29), day, name="wave")`;

export function lead() {
  const choose = h("button", { type: "button", class: "link", onclick: pickFiles }, "choose one");
  const words = "NumPy and pandas, run beside your data. Drop a file anywhere or ";
  return h("p", { class: "lead" }, words, choose, ", write one line, and publish the chart.");
}

/** @param {import("../client/stored.js").StoredData} stored */
export function dataCard(stored) {
  const entries = dataEntries(stored);
  const tiles = entries
    .slice(0, MAX_LISTED)
    .map(({ name, link, detail }) =>
      h("a", { class: "idea", href: link }, h("strong", {}, name), h("span", {}, detail)),
    );
  const more = h("a", { class: "idea", href: linkTo("data") }, h("strong", {}, "All the data…"));
  const advice = tiles[0]
    ? "A program reads each by its name. Open one for programs that fit it."
    : "Drop a CSV, JSON or Arrow file on this page. It becomes a table, with programs that fit it.";
  return card(
    "Your data",
    [button("Choose a file", "upload", { onclick: pickFiles })],
    h("p", { class: "note" }, advice),
    tiles[0] && h("div", { class: "ideas" }, tiles, entries.length > MAX_LISTED && more),
  );
}
