// <tensord-chart> on another site's page, with a scoped key.
import assert from "node:assert/strict";
import { test } from "node:test";
import { chartSnippet } from "../../server/web/chart/snippet.js";
import { allReadoutsOf, figuresOf, inkOf, reads, readoutOf, stateOf, useSite } from "./charts.js";
import { eventually } from "./harness.js";
import { MARKUP } from "./playground.js";

const site = useSite("page graphs=sales*,shown* rate=50 concurrency=4");

const SALES =
  "Day,Shop,Sold,Paid\n3/14/2024,b,4,1700000060\n3/13/2024,a,,12345684\n1/1/2024,a,1,0.1\n";

const chartOf = (page) => page.locator("tensord-chart");
const set = (chart, attributes) =>
  chart.evaluate(
    (element, all) => all.forEach((each) => element.setAttribute(...each)),
    Object.entries(attributes),
  );
const fails = (chart, pattern) =>
  eventually(
    async () => (await stateOf(chart)).map((text) => text.replace(pattern, "it")),
    ["Failed", "it"],
  );

test("one script draws under a strict policy, and leaves the page's own Chart alone", async () => {
  await site.put("/tables/sales", SALES, "text/csv");
  await site.put("/graphs/sales", "sales");
  const { url } = site.server;
  const policy = `default-src 'none'; script-src 'nonce-own' ${url}; connect-src ${url}; require-trusted-types-for 'script'`;
  const own = `<script nonce="own">var Chart = "own", define = () => { throw 1 }; define.amd = true</script>`;
  const snippet = chartSnippet({ server: url, graph: "sales", key: "page" });
  const headers = { "Content-Security-Policy": policy };
  await site.visit(
    own + snippet + snippet.split("\n")[0],
    { headers, script: false },
    async (page) => {
      const chart = chartOf(page);
      await reads(chart, "Home", ["2024-01-01", "Sold 1.0", "Paid 0.1"]);
      assert.deepEqual((await allReadoutsOf(chart)).slice(1), [
        ["2024-03-13", "Sold NaN", "Paid 12345684.0"],
        ["2024-03-14", "Sold 4.0", "Paid 1700000060.0"],
      ]);
      assert.equal(await page.evaluate(() => window.Chart), "own");
      assert.equal((await chart.locator(".plot").boundingBox()).height, 280);
    },
  );
});

test("it has its usual height, or the one that it is given, on a page with no doctype", () =>
  site.visit("", {}, async (page) => {
    await page.setContent(`<tensord-chart graph="sales" key="page"></tensord-chart>`);
    assert.equal(await page.evaluate(() => document.compatMode), "BackCompat");
    const chart = chartOf(page);
    const heightOf = async (part) => (await chart.locator(part).boundingBox()).height;
    await reads(chart, "Home", ["2024-01-01", "Sold 1.0", "Paid 0.1"]);
    assert.equal(await heightOf(".plot"), 280);
    for (const height of [500, 200]) {
      await set(chart, { style: `height: ${height}px` });
      await eventually(() => heightOf("figure"), height);
    }
  }));

test("each attribute applies when it changes, and a wrong one is explained", async () => {
  await site.put("/tables/sales", SALES, "text/csv");
  const code = "def f(k: int = 1):\n  return {'rows': sales.assign(Sold=sales.Sold * k), 'k': k}";
  await site.put("/graphs/sales-k", code);
  await site.visit(`<tensord-chart graph="sales-k"></tensord-chart>`, {}, async (page) => {
    const chart = chartOf(page);
    await set(chart, { series: "Sold", feeds: '{"k": 10}', title: "Ten" });
    await reads(chart, "End", ["2024-03-14", "Sold 40.0"]);
    assert.equal(await chart.locator("figcaption strong").textContent(), "Ten");
    await set(chart, { feeds: "k=3", kind: "bars" });
    await reads(chart, "End", ["2024-03-14", "Sold 12.0"]);
    await eventually(() => inkOf(chart, 4), [true, false, false, true]);
    await set(chart, { x: "Shop", by: "" });
    await reads(chart, "Home", ["b", "Sold 12.0"]);
    await set(chart, { x: "Day", by: "Shop" });
    await reads(chart, "End", ["2024-03-14", "b 12.0"]);
    await set(chart, { by: "", kind: "figure", series: '["Paid"]' });
    await eventually(() => figuresOf(chart), ["Paid", "1,700,000,060", "2024-03-14"]);

    for (const [name, wrong, pattern, right] of [
      ["x", "day", /There is no column "day". The answer has "Day", "Shop".*/, "Day"],
      ["series", "Shop", /"Shop" holds no numbers.*/, "Sold"],
      ["series", "[Sold", /.*series is not valid JSON.*/, "Sold"],
      ["kind", "pie", /.*"pie": expected line, bar.*/, "line"],
      ["output", "all", /There is no output "all". The answer has "rows", "k"\./, "k"],
      ["feeds", "{k}", /400 .*JSON.*/, "k=7"],
      ["feeds", "k=1.5", /422 .*"k".*/, "k=7"],
      ["feeds", "format=1", /.*format is not a feed.*/, "k=7"],
      ["graph", "a b", /"a b" cannot be a graph's name.*/, "sales-k"],
      ["graph", "secret", /403 .*"secret" is not among the graphs.*/, "sales-k"],
    ]) {
      await set(chart, { [name]: wrong });
      await fails(chart, pattern);
      await set(chart, { [name]: right });
      await eventually(() => stateOf(chart), ["Live", ""]);
    }
    assert.deepEqual(await figuresOf(chart), ["7"]);
  });
});

test("users' text stays text, and a tap reads it on a phone", async () => {
  const name = `${MARKUP}, it's`;
  await site.put(
    "/tables/odd",
    JSON.stringify([{ who: MARKUP, 2024: 1, [name]: 2 }]),
    "application/json",
  );
  await site.put("/graphs/shown-odd", "odd");
  const options = { graph: "shown-odd", key: "page", title: name, series: [name, "2024"] };
  const html = chartSnippet({ server: site.server.url, ...options });
  const phone = { viewport: { width: 390, height: 700 }, hasTouch: true, script: false };
  await site.visit(html, phone, async (page) => {
    const chart = chartOf(page);
    await eventually(() => chart.getByRole("button").allTextContents(), [name, "2024"]);
    await chart.locator("canvas").tap();
    await eventually(() => readoutOf(chart), [MARKUP, `${name} 2.0`, "2024 1.0"]);
    assert.equal(await chart.locator("figcaption strong").textContent(), name);
    const { x, width } = await chart.locator(".plot-readout").boundingBox();
    assert.ok(x >= 0 && x + width <= 390);
    assert.equal(await page.locator("img").count(), 0);
    await chart.getByRole("button").first().press("Enter");
    await reads(chart, "Home", [MARKUP, "2024 1.0"]);
  });
});

test("any numbers are drawn and read exactly, however many or extreme", async () => {
  const cases = [
    ["np.array([1e308, -1e308, 4])", "Row 2", "4.0"],
    ["np.array([1, np.inf, -1.7976931348623157e308])", "Row 2", "-1.7976931348623157e+308"],
    ["np.array([0, 5e-324])", "Row 1", "5e-324"],
    ["np.array([0.3, 0.1 + 0.2])", "Row 1", "0.30000000000000004"],
    ["np.array([1e14, 1e14 + 0.02])", "Row 1", "100000000000000.02"],
    ["np.array([2**63 - 2, 2**63 - 1])", "Row 1", "9223372036854775807"],
    ["pd.DataFrame({'x': [1e308, -1e308], 'result': [1, 2]})", "1e+308", "1", "x"],
    [
      "pd.DataFrame({'x': [1e17, 1e17 + 16], 'result': [1, 2]})",
      "1.0000000000000002e+17",
      "2",
      "x",
    ],
    ["np.arange(100000) % 1000", "Row 99999", "999"],
  ];
  await Promise.all(cases.map(([code], i) => site.put(`/graphs/shown-${i}`, code)));
  await site.visit("<tensord-chart></tensord-chart>", {}, async (page) => {
    const chart = chartOf(page);
    for (const [i, [, row, value, x = ""]] of cases.entries())
      for (const kind of ["line", "bar", "points"]) {
        await set(chart, { graph: `shown-${i}`, kind, x });
        await reads(chart, "End", [row, `result ${value}`]);
        assert.ok((await inkOf(chart, 1))[0], `${kind} of ${cases[i][0]}`);
      }
  });
});

test("scalars are figures, and a graph's vectors and matrices are columns", async () => {
  await site.put("/graphs/shown-a", "{'mean': 1234.5678, 'big': np.int64(2**53 + 1), 'who': 'a'}");
  await site.put(
    "/graphs/shown-b",
    "{'m': np.array(['2024-02', '2024-01']), 'v': np.eye(2), 'w': np.arange(2)}",
  );
  await site.put("/graphs/shown-c", "pd.DataFrame({'a': np.zeros(0), 'b': np.zeros(0)})");
  await site.visit(`<tensord-chart graph="shown-a"></tensord-chart>`, {}, async (page) => {
    const chart = chartOf(page);
    const figures = ["mean", "1,234.57", "big", "9,007,199,254,740,993", "who", "a"];
    await eventually(() => figuresOf(chart), figures);
    await chart.getByRole("button").first().press("Enter");
    assert.equal((await figuresOf(chart))[1], "1234.5678");
    await set(chart, { graph: "shown-b" });
    await reads(chart, "Home", ["2024-01", "w 1"]);
    await set(chart, { output: "v", x: "m" });
    await reads(chart, "Home", ["2024-01", "0 0.0", "1 1.0"]);
    await set(chart, { graph: "shown-c", output: "" });
    await chart.getByText("No rows yet.").waitFor();
  });
});
