// The playground's views of a result or a variable show what is there.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { reads, readoutOf } from "./charts.js";
import { eventually } from "./harness.js";
import { linesOf, MARKUP, press, rowsOf, shows, showsText, usePlayground } from "./playground.js";

const playground = usePlayground();

const CSV = { "Content-Type": "text/csv" };

/** A page with nothing but a Result card. `call(method, path, body)` uses one of its methods. */
const withResults = (options, use) =>
  playground.visit("variables", options, async (page) => {
    await page.getByRole("heading", { level: 1 }).waitFor();
    await page.evaluate(async () => {
      const { createResults } = await import("/playground/results.js");
      window.results = createResults(new Text(), new AbortController().signal, () => {});
      document.querySelector("main").replaceChildren(window.results.element);
    });
    const call = (method, path, body) =>
      page.evaluate(
        ([method, call]) => void window.results[method](call),
        [method, { method: "POST", path, body: JSON.stringify(body) }],
      );
    await use(page, call);
  });

test("a table is charted by the x, series and kind that are chosen, and downloads as text", async () => {
  const odd = `"${MARKUP.replaceAll('"', '""')}"`;
  const csv = `Day,2024,=cost,Note\n3/14/2024,5,-1.5,=1+1\n3/13/2024,7,,${odd}\n3/1/2024,6,2,@é\n`;
  await playground.put("/tables/shop?header=true", csv, CSV);
  await withResults({}, async (page, call) => {
    await call("run", "run", { code: "shop" });
    await reads(page, "Home", ["2024-03-01", "2024 6", "=cost 2.0"]);
    await page.getByLabel("X axis").selectOption("Note");
    await reads(page, "Home", ["=1+1", "2024 5", "=cost -1.5"]);
    await press(page, "Points");
    await press(page, "=cost");
    await press(page, "Table");
    await shows(page, "thead th", "Day", "2024", "=cost", "Note");
    assert.deepEqual((await rowsOf(page))[1], ["1", "2024-03-13", "7", "NaN", MARKUP]);
    const options = await page.evaluate(() => JSON.parse(JSON.stringify(window.results.charts())));
    assert.deepEqual(options, [{ x: "Note", kind: "points", series: ["2024"] }]);

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      press(page, "Download CSV"),
    ]);
    assert.equal(
      await readFile(await download.path(), "utf8"),
      `\ufeffDay,2024,'=cost,Note\r\n2024-03-14,5,-1.5,'=1+1\r\n2024-03-13,7,,${odd}\r\n2024-03-01,6,2.0,'@é\r\n`,
    );
  });
});

test("a table is split by a key of whole numbers, until another choice is made", async () => {
  await playground.put("/tables/seasons", "y,m,v\n2020,1,5\n2020,2,6\n2021,1,7\n2021,2,8\n", CSV);
  await withResults({}, async (page, call) => {
    await call("run", "run", { code: "seasons" });
    await reads(page, "End", ["2", "2020 6", "2021 8"]);
    assert.equal(await page.getByLabel("Split by").inputValue(), "y");
    await page.getByLabel("Split by").selectOption("Nothing");
    await reads(page, "End", ["2", "y 2021", "v 8"]);
    await page.getByLabel("Split by").selectOption("y");
    await page.getByLabel("X axis").selectOption("y");
    await reads(page, "End", ["2021", "1 7", "2 8"]);
  });
});

test("a state op shows what it stored, and a reply that is not JSON is an error", () =>
  withResults({ intercepts: true }, async (page, call) => {
    await call("run", "assign", { name: "kept", value: [4, 5] });
    await shows(page, ".stored", "Stored kept as version 1.");
    await shows(page, "tbody td", "4.0", "5.0");
    await page.route("**/mean", (route) => route.fulfill({ body: "<h1>Sign in</h1>" }));
    await call("run", "mean", {});
    await showsText(page, /not JSON.*<h1>Sign in/);
  }));

test("a chart outlives extreme values and a hidden line, and a heat map is read exactly", () =>
  withResults({ hasTouch: true }, async (page, call) => {
    const sparse = { data: [5, 7, 9], segment_ids: [0, 3, 11], num_segments: 12 };
    await call("run", "unsorted_segment_max", sparse);
    await reads(page, "End", ["Row 11", "value 9.0"]);

    await call("run", "identity", { input: Array(12).fill([12345684, 1700000060]) });
    await press(page, "0");
    await reads(page, "Home", ["Row 0", "1 1700000060.0"]);
    await call("run", "identity", { input: Array(12).fill(3) });
    await eventually(async () => (await linesOf(page)).map((line) => line[0]), [[0, 3]]);
    await page.locator("canvas").tap({ position: { x: 5, y: 100 } });
    assert.deepEqual(await readoutOf(page), ["Row 0", "value 3.0"]);

    await call("run", "identity", {
      input: [
        [0.1, 12345684],
        [1700000060, 2],
      ],
    });
    await press(page, "Heat map");
    const readout = "[aria-live]:not(#toasts):visible";
    await page.locator("canvas").press("ArrowRight");
    await shows(page.getByRole("figure"), readout, "[0, 1] = 12345684.0");
    await page.locator("canvas").tap({ position: { x: 5, y: 300 } });
    await shows(page.getByRole("figure"), readout, "[1, 0] = 1700000060.0");
  }));

test("a watch takes any feed that a run does, and a new call replaces it", async () => {
  await playground.put("/variables/base", [1]);
  await playground.put("/graphs/total", { code: "base[0] + format.sum()" });
  await withResults({}, async (page, call) => {
    await call("follow", "graphs/total/run", { feed: { format: Array(20_000).fill(2) } });
    await shows(page, ".scalar", "40001.0");
    await call("follow", "graphs/total/run", { feed: { format: [5] } });
    await shows(page, ".scalar", "6.0");
    await playground.put("/variables/base", [2]);
    await shows(page, ".scalar", "7.0");
    await shows(page, ".card .status", "Live · 2 results");
  });
});

test("a slice keeps its row numbers, and a replaced variable gets a notice", async () => {
  const counting = (start) => ({ op: "range", start, limit: start + 5000, dtype: "int32" });
  await playground.put("/variables/counts", counting(0));
  await playground.visit("variables/counts?slice=100:110", {}, async (page) => {
    await eventually(async () => (await rowsOf(page)).at(-1), ["109", "109"]);
    await press(page, "Chart");
    await reads(page, "Home", ["Row 100", "value 100"]);
  });
  await playground.visit("variables/counts", {}, async (page) => {
    await press(page, "Table");
    await eventually(async () => (await rowsOf(page))[0], ["0", "0"]);
    assert.equal(await page.locator(".changed").count(), 0);
    await playground.put("/variables/counts", counting(7));
    await page.getByRole("region", { name: "Values" }).press("End");
    await showsText(page, "It has changed since this page opened");
    await eventually(async () => (await rowsOf(page)).at(-1), ["4999", "5006"]);
  });
});

test("a table cuts no text that has room, and scrolls to its last column as cells widen", () =>
  withResults({}, async (page, call) => {
    const cut = (cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth).length;
    const text = "a sentence that is much longer than most of the cells of a table";
    await call("run", "identity", { input: [text, "日本語のテキスト"] });
    await showsText(page.locator("tbody"), text);
    assert.equal(await page.locator("tbody td").evaluateAll(cut), 0);

    const row = Array.from({ length: 200 }, (_, i) => (i < 150 ? i : -Math.PI * 1e-100));
    await call("run", "identity", { input: [row.with(199, 7)] });
    await press(page, "Table");
    await showsText(page.locator("tbody"), "1.0");
    await page.locator(".table").evaluate((table) => table.scrollTo(1e9, 0));
    await eventually(async () => (await rowsOf(page))[0].slice(-2), [`${row[198]}`, "7.0"]);
    assert.equal(await page.locator("tbody td").evaluateAll(cut), 0);
  }));
