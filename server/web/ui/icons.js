import { svg } from "./dom.js";

/** Strokes on a grid of 20 by 20. */
const PATHS = {
  alert: "M10 2.5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15M10 6v4.5M10 13.5v.1",
  back: "M12 4l-6 6 6 6",
  chart: "M3 3v14h14M6 13l3-4 3 2 4-6",
  close: "M5 5l10 10M15 5 5 15",
  code: "M7 6l-4 4 4 4M13 6l4 4-4 4",
  download: "M10 3v10M6 9l4 4 4-4M3 13v4h14v-4",
  copy: "M7 7h10v10H7zM13 7V3H3v10h4",
  edit: "M3.5 16.5l1-4 9-9 3 3-9 9zM11.5 5.5l3 3",
  graph: "M3 3h5v4H3zM12 3h5v4h-5zM7.5 13h5v4h-5zM5.5 7v3h9V7M10 10v3",
  grid: "M3 3h14v14H3zM3 7.7h14M3 12.3h14M7.7 3v14M12.3 3v14",
  key: "M6.5 10a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7M9 11l7.5-7.5M14 6l2.5 2.5",
  live: "M2 10h3.5L8 4l4 12 2.5-6H18",
  play: "M6 4l10 6-10 6z",
  plus: "M10 4v12M4 10h12",
  reset: "M3.5 4v4h4M3.8 8a6.5 6.5 0 1 1 0 4",
  save: "M3.5 3.5h10l3 3v10h-13zM6.5 3.5v4h6v-4M6.5 16.5v-5h7v5",
  search: "M9 3.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11M13 13l4 4",
  share: "M11 3h6v6M17 3l-8 8M14 12v5H3V6h5",
  stop: "M5 5h10v10H5z",
  theme: "M16.5 12A7 7 0 0 1 8 3.5a7 7 0 1 0 8.5 8.5",
  trash: "M3.5 6h13M8 6V3.5h4V6M5.5 6l.7 10.5h7.6L14.5 6",
  upload: "M10 13V3M6 7l4-4 4 4M3 13v4h14v-4",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}
