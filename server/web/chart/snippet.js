// The HTML that puts a live chart on any page.

/** @param {string} text */
const escaped = (text) =>
  text.replaceAll("&", "&amp;").replaceAll('"', "&quot;").replaceAll("<", "&lt;");

/** @type {(name: string, text: string) => string} */
const attribute = (name, text) =>
  text.includes('"') && !text.includes("'")
    ? `${name}='${escaped(text).replaceAll("&quot;", '"')}'`
    : `${name}="${escaped(text)}"`;

/**
 * @typedef {object} Publication
 * @property {string | URL} server its root, such as `https://example.org/tensord/`
 * @property {string} graph
 * @property {string} [key] one that may be public
 * @property {string} [title]
 * @property {string} [feeds] a JSON object, such as `{"days": 30}`, or a query, such as `days=30`
 * @property {string} [output]
 */

/** @param {Publication & import("./arrange.js").ChartOptions} options */
export function chartSnippet({ server, graph, key, title, feeds, output, x, series, by, kind }) {
  const isPlain = series?.every((name) => /^[^\s,[]([^,]*[^\s,])?$/.test(name));
  const given = {
    graph,
    key: key || undefined,
    title: title || undefined,
    feeds: feeds && feeds !== "{}" ? feeds : undefined,
    output: output || undefined,
    x,
    series: series && (isPlain ? series.join() : JSON.stringify(series)),
    by,
    kind,
  };
  const attributes = Object.entries(given).flatMap(([name, text]) =>
    text === undefined ? [] : attribute(name, text),
  );
  const script = new URL("tensord-chart.js", `${server}`.replace(/\/?$/, "/"));
  return (
    `<script ${attribute("src", script.href)} defer></script>\n` +
    `<tensord-chart ${attributes.join(" ")}></tensord-chart>`
  );
}
