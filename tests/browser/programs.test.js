// The editor of programs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./harness.js";
import {
  CSV,
  go,
  holdRequest,
  MARKUP,
  press,
  programOf,
  PYTHON,
  shows,
  showsText,
  usePlayground,
  writeProgram,
} from "./playground.js";

const playground = usePlayground();

const SALES = "day,n\n2024-03-30,1\n2024-03-31,2\n";

const cellsOf = (page, name, ...cells) =>
  shows(page.getByRole("figure", { name }), "tbody td", ...cells);

const hintsOf = (page, ...labels) => shows(page, ".CodeMirror-hint span", ...labels);

test("a stored program has a field for each parameter, and is saved as it is typed", async () => {
  const code = "def f(x, k: int = 2, unit: str = 'm'):\n    return {unit: np.cumsum(x) * k}";
  await playground.put("/graphs/sums", code, PYTHON);
  await playground.visit("graphs/sums?edit", { refusals: [422] }, async (page) => {
    await shows(page, ".feed .facts", "x", "kint", "unitstr");
    assert.equal(await programOf(page), code);
    await shows(page, ".cm-keyword", "def", "return");
    await press(page, "Run");
    await showsText(page.getByRole("alert"), "x is not fed, and has no default: fill in its field");

    await page.getByLabel("Feed x").fill("1, 2, .5");
    await page.getByLabel("Feed unit").fill("7");
    await page.getByLabel("Feed k").fill("many");
    await press(page, "Run");
    await shows(page, ".feed mark", "many");
    await page.getByLabel("Feed k").fill("");
    await press(page, "Run");
    await cellsOf(page, "7", "2.0", "6.0", "7.0");
    await press(page, "Copy as code");
    await showsText(page.getByRole("dialog"), "/graphs/sums/run");
    await page.keyboard.press("Escape");

    await writeProgram(page, "x.sum() + extra");
    await shows(page, ".feed strong", "x", "extra");
    await page.keyboard.press("Control+s");
    await shows(page, ".page-header .badge", "Saved");
    const stored = await playground.server.send("GET", "/graphs/sums");
    assert.equal(await stored.text(), "x.sum() + extra");
  });
});

test("functions, stored names and columns are completed", async () => {
  const awkward = `it's "${MARKUP}"`;
  await playground.put("/tables/rain", [{ station: "a", stock: 1, [awkward]: 5 }]);
  await playground.put("/variables/rain-2", [1]);
  await playground.visit("programs", { refusals: [422] }, async (page) => {
    for (const [typed, labels, completed] of [
      ["np.linalg.eigv", ["eigvals", "eigvalsh"], "np.linalg.eigvals"],
      ["td.segment_me", ["segment_mean"], "td.segment_mean"],
      ["rain-", [], "rain-"],
      ["rai", ["rain", "rain-2"], "rain"],
      ["variables['rain-", ["rain-2"], "variables['rain-2']"],
      ["rain.sta", ["station"], "rain.station"],
      [
        "rain.groupby('station').stock.ngr",
        ["ngroup", "ngroups"],
        "rain.groupby('station').stock.ngroup",
      ],
      ["rain['it", [awkward], `rain['${awkward.replace(/['"]/g, "\\$&")}']`],
    ]) {
      await writeProgram(page, " ");
      await page.keyboard.press("Backspace");
      await page.keyboard.type(typed);
      if (labels.length === 0) await page.keyboard.press("Escape");
      await hintsOf(page, ...labels);
      if (labels.length > 0) await page.keyboard.press("Enter");
      assert.equal(await programOf(page), completed);
    }
    await page.keyboard.press("Control+Enter");
    await shows(page, "tbody td", "5.0");
  });
});

test("an error is underlined at its place, and moves no caret", async () => {
  await playground.put("/tables/shop", SALES, CSV);
  await playground.visit("programs", { refusals: [422], intercepts: true }, async (page) => {
    const underlined = async () => (await page.locator(".at-fault").allTextContents()).join("");
    await writeProgram(page, "a = 1\n'😀' + )");
    await showsText(page.locator(".remark"), "Line 2");
    await eventually(underlined, ")");
    for (const [code, blamed] of [
      ["a = np.ones(3)\n1 + np.nanmeen(a)", "np.nanmeen"],
      ["shop.resample('D', on='day').sum().rollin(3)", "rollin"],
      ["shop.tail(1)['m']", "'m'"],
    ]) {
      await writeProgram(page, code);
      await page.keyboard.press("Control+Enter");
      await eventually(underlined, blamed);
    }
    assert.doesNotMatch(await page.getByRole("alert").textContent(), /GET/);

    await writeProgram(page, "np.nope + 1");
    const held = await holdRequest(page, "**/run", "POST");
    await page.keyboard.press("Control+Enter");
    await held.arrival();
    await page.keyboard.type("2");
    held.release();
    await showsText(page.getByRole("alert"), "np.nope is not supported. ");
    await page.keyboard.type("3");
    assert.deepEqual([await programOf(page), await underlined()], ["np.nope + 123", ""]);
  });
});

test("a link's program runs unasked only if it cannot write", () =>
  playground.visit("programs?code=6*7", {}, async (page) => {
    await shows(page, ".scalar", "42");
    const runs = [];
    page.on("request", (request) => request.url().endsWith("/run") && runs.push(request));
    await go(page, `programs?${new URLSearchParams({ code: "td.assign('sly', 1)" })}`);
    await showsText(page, "Running it writes sly.");
    const sly = JSON.stringify({ op: "assign", name: "sly", value: 1 });
    await go(
      page,
      `programs?${new URLSearchParams({ code: "def f(x=1): return x", "feed.x": sly })}`,
    );
    await page.getByLabel("Feed x").fill("5");
    await press(page, "Run");
    await shows(page, ".scalar", "5.0");
    assert.equal(runs.length, 1);
  }));

test("a watch follows the text and the feeds as they are edited", () =>
  playground.visit("programs", { refusals: [422] }, async (page) => {
    await writeProgram(page, "def f(k: int = 1):\n    return k * 10");
    await press(page, "Watch");
    await shows(page, ".scalar", "10");
    await page.getByLabel("Feed k").fill("[2");
    await page.getByRole("alert").waitFor();
    await page.getByLabel("Feed k").fill("2");
    await shows(page, ".scalar:visible", "20");
    await writeProgram(page, "k + 1");
    await shows(page, ".scalar:visible", "3.0");
    await showsText(page, "Live");
  }));

test("a program in JSON follows a table, and shows its columns", async () => {
  await playground.put("/tables/sales", SALES, CSV);
  await playground.put("/graphs/latest", { code: "sales.tail(1)" });
  await playground.visit("graphs/latest", {}, async (page) => {
    await eventually(() => programOf(page), "sales.tail(1)");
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

test("publishing warns of a chart that would fail, and takes the feeds that are given", async () => {
  await playground.put("/graphs/needy", "def f(x):\n    return x * 2", PYTHON);
  await playground.visit("graphs/needy", {}, async (page) => {
    await press(page, "Publish");
    await showsText(page.getByRole("dialog"), "x is not fed");
    await page.keyboard.press("Escape");
    await page.getByLabel("Feed x").fill("1, 2");
    await press(page, "Publish");
    await showsText(page.getByRole("dialog"), `feeds='{"x": [1, 2]}'`);
  });
});

test("publishing drops a choice that the edited program has outgrown, or says why it cannot draw", async () => {
  await playground.put("/tables/stock", "shop,a,b\nx,1,2\ny,3,4\n", CSV);
  await playground.put("/graphs/stocked", "stock", PYTHON);
  await playground.visit("graphs/stocked", {}, async (page) => {
    const dialog = page.getByRole("dialog");
    await page.getByLabel("Series").selectOption("b");
    await press(page, "Points");
    await writeProgram(page, 'stock[["shop", "a"]]');
    await press(page, "Publish");
    await showsText(dialog, '<tensord-chart graph="stocked" kind="points">');
    await page.keyboard.press("Escape");

    await writeProgram(page, 'stock[["shop"]]');
    await press(page, "Publish");
    await shows(dialog, ".warning", "The answer has no column of numbers to draw.");
  });
});
