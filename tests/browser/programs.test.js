import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./harness.js";
import { go, press, shows, showsText, usePlayground } from "./playground.js";

const playground = usePlayground();

const PYTHON = { "Content-Type": "text/x-python" };
const CSV = { "Content-Type": "text/csv" };
const SALES = "day,n\n2024-03-30,1\n2024-03-31,2\n";

const cellsOf = (page, name, ...cells) =>
  shows(page.getByRole("figure", { name }), "tbody td", ...cells);

test("a Python text is shown, fed, run, and edited as it is", async () => {
  const code = "np.cumsum(x[1:,0]) * k";
  await playground.put("/graphs/sums", code, PYTHON);
  await playground.visit("graphs/sums", { refusals: [422] }, async (page) => {
    await shows(page, ".listing", code);
    await page.getByLabel("Feeds, as a query").fill("x=[[1],[2],[3]]&k=2");
    await press(page, "Run");
    await cellsOf(page, "result", "4.0", "10.0");

    await go(page, "graphs/sums?edit");
    const editor = page.getByRole("textbox", { name: "Definition" });
    assert.equal(await editor.inputValue(), code);
    await editor.fill("y = x\ny +");
    await press(page, "Save");
    await showsText(page, "line 2");
    await editor.fill("y = x\ny + 1");
    await press(page, "Copy as code");
    await showsText(page.getByRole("dialog"), "text/x-python");
    await page.keyboard.press("Escape");
    await press(page, "Save");
    await shows(page, ".listing", "y = x\ny + 1");
  });
});

test("a program in JSON follows a table, and shows its columns", async () => {
  await playground.put("/tables/sales", SALES, CSV);
  await playground.put("/graphs/latest", { code: "sales.tail(1)" });
  await playground.visit("graphs/latest", {}, async (page) => {
    await shows(page, ".listing", "sales.tail(1)");
    await press(page, "Watch");
    await cellsOf(page, "result", "2024-03-31", "2");
    await playground.server.send("POST", "/tables/sales", "day,n\n2024-04-01,7\n", CSV);
    await cellsOf(page, "result", "2024-04-01", "7");
  });
});

test("a table that a graph reads is not called missing", async () => {
  await playground.put("/tables/orders", SALES, CSV);
  const total = { op: "sum", input: { variable: "orders", column: "n" } };
  await playground.put("/graphs/total", { nodes: { total } });
  await playground.visit("graphs/total", {}, (page) =>
    eventually(
      () => page.locator(".node title").allTextContents(),
      ["variable\norders\ntable", "sum\ntotal\nint64 []"],
    ),
  );
});

test("times and durations are shown as the server writes them", async () => {
  await playground.put("/variables/times", { dtype: "datetime64[D]", data: ["2024-03-30", "NaT"] });
  await playground.put("/variables/waits", { dtype: "timedelta64[s]", data: [90, "NaT"] });
  await playground.visit("variables/times", {}, async (page) => {
    await shows(page, "tbody td", "2024-03-30", "NaT");
    await go(page, "variables/waits");
    await shows(page, "tbody td", "90", "NaT");
  });
});
