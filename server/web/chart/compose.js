// What <tensord-chart> makes of a run's answer.
import { arrange, ChartError } from "./arrange.js";
import { latestFigures, scalarFigures } from "./figures.js";
import { frameOf } from "./frame.js";

/**
 * It throws a ChartError if the options do not suit the answer, or there is nothing to draw.
 * @param {import("./frame.js").Output[]} outputs
 * @param {string | undefined} name of the one to draw
 * @param {import("./arrange.js").ChartOptions} options
 * @returns {{figures?: Node[], chart?: import("./arrange.js").Arrangement, notes?: string[]}}
 */
export function compose(outputs, name, options) {
  const frame = frameOf(outputs, name, options);
  if (frame.isScalar) return { figures: scalarFigures(frame.columns) };
  if (frame.columns.length && !frame.columns[0].data.length) return { notes: ["No rows yet."] };
  const chart = frame.columns.length ? arrange(frame, options) : undefined;
  if (!chart?.series.length) throw new ChartError("The answer has no column of numbers to draw.");
  return chart.kind === "figure"
    ? { figures: latestFigures(chart) }
    : { chart, notes: chart.notes };
}
