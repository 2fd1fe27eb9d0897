import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./harness.js";
import {
  go, linesOf, MARKUP, press, rowsOf, shows, showsText, usePlayground,
} from "./playground.js";

const playground = usePlayground();

const range = (limit, dtype) => ({ op: "range", start: 0, limit, dtype });

test("a variable of any rank is sliced, by its link or its field", async () => {
  await playground.put("/variables/grid", {
    op: "reshape",
    input: range(12, "int32"),
    shape: [3, 4],
  });
  await playground.put("/variables/one", "7");
  await playground.put("/variables/few", { dense_shape: [1e9, 2], indices: [[1, 1]], values: [5] });
  await playground.visit("variables/grid?slice=1:,::-2", { refusals: [422] }, async (page) => {
    await shows(page, "tbody td", "7", "5", "11", "9");
    await page.getByLabel("Slice").fill(MARKUP);
    await page.keyboard.press("Enter");
    await showsText(page.getByRole("alert"), "<img");
    await page.getByLabel("Slice").fill("2, 1");
    await page.keyboard.press("Enter");
    await shows(page, ".scalar", "9");
    await page.getByText("Use in an op").click();
    await press(page, "Run");
    await showsText(page, "200 in");
    await shows(page, ".scalar", "9");

    await go(page, "variables/one");
    await shows(page, ".scalar", "7.0");
    await go(page, "variables/few");
    await press(page, "Table");
    await eventually(async () => (await rowsOf(page))[1], ["1", "0.0", "5.0"]);
  });
});

test("a million elements are drawn from few points and rows, and keep their spike", async () => {
  await playground.put("/variables/long", range(1e6, "float32"));
  await playground.server.send("POST", "/scatter_update", {
    name: "long",
    indices: [654_321],
    updates: [-5e6],
  });
  await playground.visit("variables/long", {}, async (page) => {
    await eventually(
      async () => (await linesOf(page))?.[0].find(([, y]) => y < 0),
      [654_321, -5e6],
    );
    assert.ok((await linesOf(page))[0].length <= 1600);

    const answers = [];
    page.on("response", (response) => answers.push(response.body()));
    await press(page, "Table");
    await page.getByRole("region", { name: "Values" }).press("End");
    await eventually(async () => (await rowsOf(page)).at(-1), ["999999", "999999.0"]);
    await page.keyboard.press("Home");
    await page.keyboard.press("ArrowDown");
    await eventually(async () => (await rowsOf(page))[0], ["1", "1.0"]);
    await page.locator(".table").evaluate((table) => table.scrollTo(0, table.scrollHeight / 2));
    await eventually(async () => {
      const [[row, value]] = await rowsOf(page);
      return Math.abs(row - 5e5) < 100 && value === `${row}.0`;
    }, true);
    assert.ok((await rowsOf(page)).length < 30);
    assert.ok(Buffer.concat(await Promise.all(answers)).length < 20_000);
  });
});

test("a larger variable is sampled, and says so", async () => {
  const column = { op: "reshape", input: range(3000, "int16"), shape: [3000, 1] };
  await playground.put("/variables/vast", {
    op: "broadcast_to",
    input: column,
    shape: [3000, 2000],
  });
  await playground.visit("variables/vast", {}, async (page) => {
    await shows(page, ".note", "Sampled: one row in 3 and one column in 2.");
    await shows(page, ".scale", "02997");
    await press(page, "Chart");
    await shows(page, ".note", "The first 8 of 2,000 columns.");
    await press(page, "Table");
    await page.locator(".table tbody td:not(.pending)").first().waitFor();
    await page.locator(".table").evaluate((table) => table.scrollTo(1e9, 1e9));
    await eventually(() => page.locator("thead th").last().textContent(), "1999");
    await eventually(async () => (await rowsOf(page)).at(-1).at(-1), "2999");
  });
});

test("every numeric dtype is read from its bytes", () =>
  playground.visit("variables", {}, async (page) => {
    const signed = ["int8", "int16", "int32", "int64"];
    const cases = [
      ["bool", 1],
      ...signed.map((dtype) => [dtype, -100]),
      ...signed.map((dtype) => [`u${dtype}`, 200]),
      ...["float16", "bfloat16", "float32", "float64"].map((dtype) => [dtype, -1.5]),
      ["float16", 2 ** -20],
    ];
    for (const [i, [dtype, value]] of cases.entries()) {
      const filled = { op: "fill", dims: [20_000], value };
      await playground.put(`/variables/bytes${i}`, { op: "cast", input: filled, dtype });
      const request = page.waitForRequest(/layout=b64/);
      await go(page, `variables/bytes${i}`);
      await request;
      await eventually(async () => (await linesOf(page))?.[0].at(-1)[1], value);
    }
  }));
