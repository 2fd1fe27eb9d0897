// What a chart makes of its columns. These modules need no page, so Node runs them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { arrange } from "../../server/web/chart/arrange.js";
import { extentOf, pointsOf } from "../../server/web/chart/points.js";
import { numberLabels, timeTicks } from "../../server/web/chart/ticks.js";
import { readSlice } from "../../server/web/views/slice.js";

const TIME = "datetime64[us]";

const frame = (columns) => ({
  columns: Object.entries(columns).map(([name, [dtype, ...data]]) => ({ name, dtype, data })),
});

function summary(columns, options = {}) {
  const { kind, x, series, notes } = arrange(frame(columns), options);
  const stops = [...x.values.keys()].map(x.textAt);
  const lines = series.map(({ label, values }) => `${label}: ${values.join(" ")}`);
  return [`${kind} over ${x.type} ${stops.join("|")}`, ...lines, ...notes];
}

test("x, its order and the series come from the columns", () => {
  const v = ["float64", 3, "NaN", 1];
  assert.deepEqual(
    summary({ v, t: [TIME, "2024-03-02T00:00:00.000", "NaT", "2023-01-05T12:00:00.500"] }),
    [
      "line over time 2023-01-05 12:00:00.5|2024-03-02 00:00:00.0",
      "v: 1 3",
      "Left out: 1 row with no t.",
    ],
  );
  assert.deepEqual(summary({ v, s: ["string", "b", "a", "b"] }), [
    "bar over category b|a|b",
    "v: 3 NaN 1",
  ]);
  assert.deepEqual(summary({ n: ["int64", 7, 9, 8], v }), ["line over number 7|8|9", "v: 3 1 NaN"]);
  assert.deepEqual(summary({ w: ["float64", 7, 9, "Infinity"], v }, { x: "", series: ["w"] }), [
    "line over number Row 0|Row 1|Row 2",
    "w: 7 9 Infinity",
    "Not drawn: 1 infinite value.",
  ]);
  assert.deepEqual(summary({ y: ["int32", 2020, 2020, 2021], s: ["string", "a", "b", "b"], v }), [
    "line over number 2020|2021",
    "a: 3 NaN",
    "b: NaN 1",
  ]);
  assert.equal(summary({ d: ["timedelta64[s]", 5400, 9000] })[1], "d (hours): 1.5 2.5");
});

test("a second key of whole numbers is not drawn as a series", () => {
  const v = ["float64", 1, 2, 3, 4];
  const year = ["int64", 2020, 2021, 2020, 2021];
  const land = ["string", "a", "a", "b", "b"];
  const byLand = ["line over number 2020|2021", "a: 1 2", "b: 3 4"];
  assert.deepEqual(summary({ land, year, v }), byLand);
  assert.deepEqual(summary({ land, year, v }, { by: "land" }), byLand);
  assert.deepEqual(summary({ year, month: ["int32", 1, 1, 2, 2], v }), [
    "line over number 1|2",
    "2020: 1 3",
    "2021: 2 4",
  ]);
  const t = [TIME, "2024-01-01", "2024-01-01", "2024-01-02", "2024-01-02"];
  assert.deepEqual(summary({ t, sensor: ["int8", 7, 8, 7, 8], v }).slice(1), ["7: 1 3", "8: 2 4"]);

  // Counts are no key: they seldom repeat, come last, or have been asked for.
  const sold = ["int64", 5, 6, 7, 8];
  assert.deepEqual(summary({ land, sold, v }).slice(1), ["sold: 5 6 7 8", "v: 1 2 3 4"]);
  assert.equal(summary({ land, v, year })[0], "bar over category a|a|b|b");
  assert.equal(summary({ land, year, v }, { series: ["year"] })[0], "bar over category a|a|b|b");
});

test("of rows that come newest first, the first is the latest of its day", () => {
  const v = ["float64", 3, 2, 1];
  assert.equal(summary({ t: [TIME, "2024-01-02", "2024-01-02", "2024-01-01"], v })[1], "v: 1 2 3");
  assert.equal(summary({ t: [TIME, "2024-01-02", "2024-01-02", "2024-01-02"], v })[1], "v: 3 2 1");
});

test("bars that hide one another get a note", () => {
  const columns = { t: [TIME, "2024-01-01", "2024-01-02", "2024-01-01"], v: ["float64", 1, 2, 3] };
  const note = "Rows with the same t overlap: their bars are not added up.";
  assert.deepEqual(summary(columns, { kind: "bar" }).slice(2), [note]);
  assert.deepEqual(summary(columns).slice(2), []);
  const split = { ...columns, s: ["string", "a", "a", "b"] };
  assert.deepEqual(summary(split, { kind: "bar" }).slice(3), []);
});

test("a time axis has round ticks on the clock of its own zone", () => {
  const ticksOf = (count, ...times) => {
    const { x } = arrange(frame({ t: [TIME, ...times], v: ["int8", ...times.keys()] }), {});
    return timeTicks(x, 0, count).map(
      ({ value, label }) => `${label} = ${new Date(value).toISOString()}`,
    );
  };
  assert.deepEqual(
    ticksOf(3, "2024-03-31T00:00+01:00", "2024-03-31T03:00+02:00", "2024-03-31T07:00+02:00"),
    [
      "31 Mar 00:00 = 2024-03-30T23:00:00.000Z",
      "03:00 = 2024-03-31T01:00:00.000Z",
      "06:00 = 2024-03-31T04:00:00.000Z",
    ],
  );
  const labelsOf = (...given) => ticksOf(...given).map((tick) => tick.split(" = ")[0]);
  assert.deepEqual(labelsOf(4, "2023-10-15", "2024-02-10"), ["Nov 2023", "Dec", "Jan 2024", "Feb"]);
  assert.deepEqual(labelsOf(4, "0050", "1999"), ["500", "1000", "1500"]);
  assert.deepEqual(labelsOf(4, "2024-01-01"), ["1 Jan 2024"]);
});

test("an axis's numbers are short, and differ", () => {
  assert.deepEqual(numberLabels([0, 5e5, 1.5e6], 0), ["0", "500K", "1.5M"]);
  assert.deepEqual(numberLabels([1700000060, 1700000061], 0), ["1,700,000,060", "1,700,000,061"]);
  assert.deepEqual(numberLabels([2020, 0.1 + 0.2], 0), ["2020", "0.3"]);
  assert.deepEqual(numberLabels([-0.5, -0, 2], 308), ["-5e307", "0", "2e308"]);
});

test("a long line keeps its extremes and its gaps, in order", () => {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  for (let round = 0; round < 5; round++) {
    const data = Array.from({ length: 2000 + Math.floor(random() * 30_000) }, random);
    const gap = Math.floor(random() * (data.length - 500));
    data.fill(NaN, gap, gap + 500);
    const { x, series } = arrange({ columns: [{ name: "v", dtype: "float64", data }] }, {});
    const ys = extentOf([series[0].values]);
    const points = pointsOf("line", x.values, series[0], extentOf([x.values]), ys);
    assert.ok(points.length <= 2400);
    assert.ok(points.every(({ x, y }, i) => Object.is(y, data[x]) && x >= (points[i - 1]?.x ?? 0)));
    for (const kept of [ys.low, ys.high, NaN]) assert.ok(points.map(({ y }) => y).includes(kept));
  }
});

test("a window of a slice is a slice of the whole", () => {
  const window = { start: 1, count: 2, step: 3 };
  for (const [slice, expected] of [
    ["", "1:7:3,1:7:3"],
    ["100:110", "101:107:3,1:7:3"],
    ["-1, -20::2", "-1,32:44:6"],
    ["..., 4", "1:7:3,4"],
    ["::-1, 4::-1", "198:192:-3,3::-3"],
    ["None, 999::-1, 0", "198:192:-3,0"],
  ])
    assert.equal(readSlice(slice, [200, 50]).narrow([window, window]), expected, slice);
});
