// A viewer's chart, with the choice of its x, its series and its kind.
import { arrange, MAX_SERIES } from "../chart/arrange.js";
import { isNumeric, isTime, isWhole } from "../chart/columns.js";
import { createPlot } from "../chart/plot.js";
import { formatCount } from "../format.js";
import { every, numberOf, readColumns, run } from "../source.js";
import { fill, h } from "../ui/dom.js";
import { segmented } from "../ui/widgets.js";

/** @import { ChartOptions, Kind } from "../chart/arrange.js" */
/** @import { Source } from "../source.js" */
/** @import { Field } from "../tensor.js" */

const MAX_READ = 2e6;

/** @type {Record<string, Kind>} */
const KINDS = { Lines: "line", Bars: "bar", Points: "points" };

/**
 * The columns that a chart is likely to need: those that were chosen, and the first of each sort.
 * @param {Field[]} fields
 * @param {ChartOptions} options
 */
function neededColumns(fields, { x, by, series = [] }) {
  const needed = new Set([
    fields[0],
    fields.find(isTime),
    ...fields.filter(({ dtype }) => dtype === "string").slice(0, 3),
    ...fields.filter(isNumeric).slice(0, MAX_SERIES + 1),
    ...fields.filter(({ name }) => [x, by, ...series].includes(name)),
  ]);
  return fields.flatMap((field, i) => (needed.has(field) ? [i] : []));
}

/**
 * Reads what a chart needs, and says what that leaves out.
 * @param {Source} source
 * @param {ChartOptions} options
 */
async function readFrame(source, options) {
  const [height, width = 1] = source.shape;
  const picked = source.fields && neededColumns(source.fields, options);
  const count = picked?.length ?? Math.min(width, MAX_SERIES);
  const rows = every(height, Math.ceil((height * count) / MAX_READ));
  const columns = await (picked && source.pick
    ? source.pick(rows, picked)
    : readColumns(source, rows, run(0, count)));
  const rowNumber = (/** @type {number} */ row) => numberOf(source, 0, row * rows.step);
  const notes = [
    rows.step > 1 && `Sampled: one row in ${formatCount(rows.step)}.`,
    !picked && count < width && `The first ${count} of ${formatCount(width)} columns.`,
  ];
  return { frame: { columns, rowNumber, isMatrix: !picked }, notes };
}

/**
 * A labelled list, whose options are kept while they stay the same, since it may be open.
 * @param {string} label
 * @param {(value: string) => void} onChoose
 */
function chooser(label, onChoose) {
  const select = h("select", { "aria-label": label });
  select.onchange = () => onChoose(select.value);
  const element = h("label", {}, label, select);
  let listed = "";
  return {
    element,
    /** @type {(blank: string, names: string[], value: string) => void} */
    show(blank, names, value) {
      if (listed !== (listed = JSON.stringify([blank, names])))
        fill(
          select,
          new Option(blank, ""),
          names.map((name) => new Option(name, name)),
        );
      select.value = value;
      element.hidden = names.length === 0;
    },
  };
}

/** @type {import("../viewer.js").ViewMaker} */
export function chartView(onError, onNote) {
  /** @type {ChartOptions} */
  let options = {};
  /** @type {() => Promise<string>} */
  let redraw;
  let knownColumns = "";
  let draws = 0;

  /** @param {ChartOptions} changes */
  function choose(changes) {
    options = { ...options, ...changes };
    redraw().then(onNote, onError);
  }

  /** @param {string} key a column that can no longer be a series */
  const without = (key) => {
    const series = options.series?.filter((name) => name !== key);
    return series?.length ? series : undefined;
  };
  const kinds = segmented("Kind", Object.keys(KINDS), (name) => choose({ kind: KINDS[name] }));
  const xs = chooser("X axis", (x) =>
    choose({ x, series: without(x), by: x && options.by === x ? undefined : options.by }),
  );
  const ys = chooser("Series", (name) => choose({ series: name ? [name] : undefined }));
  const groups = chooser("Split by", (by) => choose({ by, series: without(by) }));
  const controls = [kinds, xs, ys, groups].map(({ element }) => element);
  const plot = createPlot();

  /** @type {(source: Source, signal: AbortSignal) => Promise<string>} */
  async function draw(source, signal) {
    const turn = ++draws;
    const { frame, notes } = await readFrame(source, options);
    signal.throwIfAborted();
    if (turn !== draws) throw new DOMException("A later choice stands", "AbortError");
    const chart = arrange(frame, options);
    const fields = source.fields ?? frame.columns;
    const namesOf = (/** @type {Field[]} */ some) => some.map(({ name }) => name);
    const others = fields.filter(({ name }) => name !== chart.x.column);
    const numbers = others.filter(isNumeric);
    const offered = namesOf(numbers).filter((name) => name !== chart.by);
    const keys = others.filter(
      (field) =>
        field.dtype === "string" ||
        field.name === chart.by ||
        (!frame.isMatrix && isWhole(field) && field !== numbers.at(-1)),
    );
    kinds.show(Object.keys(KINDS).find((name) => KINDS[name] === chart.kind) ?? "");
    xs.show("Row number", fields.length > 1 ? namesOf(fields) : [], chart.x.column);
    const all = offered.length > MAX_SERIES ? `The first ${MAX_SERIES}` : "All";
    ys.show(all, offered.length > 1 ? offered : [], options.series?.[0] ?? "");
    groups.show("Nothing", namesOf(keys), chart.by);
    plot.draw(chart);
    return [...notes, ...chart.notes].filter(Boolean).join(" ");
  }

  return {
    element: h(
      "div",
      { class: "chart" },
      h("div", { class: "chart-options" }, controls),
      plot.element,
    ),
    show(source, signal) {
      const columns = source.fields?.map(({ name, dtype }) => [name, dtype]) ?? source.shape[1];
      if (knownColumns !== (knownColumns = JSON.stringify(columns ?? 1)))
        options = { kind: options.kind };
      redraw = () => draw(source, signal);
      return redraw();
    },
    options: () => ({ ...options, series: plot.visibleColumns() ?? options.series }),
    close: plot.close,
  };
}
