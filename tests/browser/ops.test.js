import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./harness.js";
import {
  go, linesOf, MARKUP, pixelAt, press, rowsOf, shows, showsText, usePlayground,
} from "./playground.js";

const playground = usePlayground();

async function run(page, body) {
  await page
    .getByLabel("Request body")
    .fill(typeof body === "string" ? body : JSON.stringify(body));
  await page.keyboard.press("Control+Enter");
}

const chosenView = ".viewer [aria-pressed=true]:visible";

test("an op is found, edited and run by keyboard alone, and its link brings it back", () =>
  playground.visit("ops", {}, async (page) => {
    await showsText(page, "Post a tensor");
    await page.keyboard.press("/");
    await page.keyboard.type("no such thing");
    await showsText(page, "Nothing matches");
    await page.keyboard.press("Control+A");
    await page.keyboard.type("SegmentMean");
    await shows(
      page,
      ".list a span",
      "segment_mean",
      "sparse_segment_mean",
      "unsorted_segment_mean",
    );
    await page.keyboard.press("Control+A");
    await page.keyboard.type("sum");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await shows(page, "h1", "sum");
    await shows(page, ".arguments dt code", "input", "axis", "keep_dims", "skip_nan");
    await showsText(page, "If absent: every axis");

    await page.keyboard.press("Tab");
    await page.keyboard.press("Control+A");
    await page.keyboard.type('{\n"input": [20, 22]}');
    assert.equal(await page.getByLabel("Request body").inputValue(), '{\n  "input": [20, 22]}');
    await page.keyboard.press("Meta+Enter");
    await shows(page, ".scalar", "42.0");
    assert.match(await page.locator(".timing").textContent(), /^decode \d.*compute \d.*encode \d/);

    await page.reload();
    await press(page, "Run");
    await shows(page, ".scalar", "42.0");
    await press(page, "Reset");
    assert.match(await page.getByLabel("Request body").inputValue(), /"axis"/);
  }));

test("the first page's examples draw themselves", () =>
  playground.visit("ops", {}, async (page) => {
    await page.getByText("Smooth three random walks").click();
    await eventually(async () => (await linesOf(page))?.length, 3);
    await page.goBack();
    await page.getByText("Cross two waves").click();
    await shows(page, chosenView, "Heat map");
  }));

test("opening a page writes nothing, whatever its link holds", () =>
  playground.visit("ops/assign", {}, async (page) => {
    await showsText(page, "Ready to run");
    const body = JSON.stringify({ input: { op: "assign", name: "sly", value: 1 } });
    await go(page, `ops/identity?${new URLSearchParams({ body })}`);
    await showsText(page, "Ready to run");
    assert.deepEqual(await playground.get("/variables"), { variables: [] });
  }));

test("an error points at the argument at fault", () =>
  playground.visit("ops/reduce_mean", { refusals: [400, 404, 422] }, async (page) => {
    const faults = [
      ['{"input": [[1, 2]], "axis": 5}', '"axis": 5'],
      ['{"input": [[1, NaN], [3]]}', "[3]"],
      ['{"input": {"dtype": "uint8", "data": [1, 300]}}', "300"],
      ['{"input": {"op": "add", "x": 1}}', '"input": {"op": "add", "x": 1}'],
      ['{"input": 1, "a/b~\\u0063": 2}', '"a/b~\\u0063": 2'],
      ['{"input": 1,\n "😀😀😀": 1 true}', "true"],
      ['{"input": [1, 2', "2"],
    ];
    for (const [body, marked] of faults) {
      await run(page, body);
      await shows(page, ".editor mark", marked);
    }
    await run(page, { input: [1], keepDims: 3 });
    await shows(page, ".at-fault dt code", "keep_dims");
    await run(page, { input: 1, [MARKUP]: 1 });
    await showsText(page.getByRole("alert"), `mean does not take "${MARKUP}"`);
    await run(page, { input: [1] });
    await shows(page, ".scalar", "1.0");
    await shows(page, "mark, .problem, .at-fault");

    await go(page, "ops/meen");
    await showsText(page, 'Did you mean "mean"?');
  }));

test("a table shows each kind of element exactly", () =>
  playground.visit("ops/identity", {}, async (page) => {
    const cases = [
      ['[1, -0.0, NaN, "-Infinity", 1e300, 1e17]', "1.0 -0.0 NaN -Infinity 1e+300 1e+17"],
      [
        '{"dtype": "int64", "data": [9007199254740993, -9223372036854775808]}',
        "9007199254740993 -9223372036854775808",
      ],
      ['{"dtype": "uint64", "data": [18446744073709551615]}', "18446744073709551615"],
      ['{"dtype": "float32", "data": [0.1]}', "0.1"],
      ["[true, false]", "true false"],
      [
        JSON.stringify([MARKUP, 'int64",12345678901234567]']),
        `${MARKUP} int64",12345678901234567]`,
      ],
    ];
    for (const [input, cells] of cases) {
      await run(page, `{"input": ${input}}`);
      await eventually(
        async () => (await page.locator("tbody td").allTextContents()).join(" "),
        cells,
      );
    }
    await run(page, { input: [[], []] });
    await showsText(page, "No elements");

    await run(page, {
      input: { op: "reshape", input: { op: "range", start: 0, limit: 12 }, shape: [3, 2, 1, 2] },
    });
    await page.getByLabel("axis 0").fill("2");
    await page.getByLabel("axis 1").fill("7");
    await eventually(() => rowsOf(page), [["0", "10.0", "11.0"]]);

    await go(page, "ops/sparse_transpose");
    await run(page, { input: { dense_shape: [3, 2], indices: [[2, 1]], values: [5] } });
    await eventually(() => rowsOf(page), [["0", "1", "2", "5.0"]]);
    await press(page, "Table");
    await shows(page, "tbody td", "0.0", "0.0", "0.0", "0.0", "0.0", "5.0");
  }));

test("several outputs are each shown, and an answer too large to show is refused", () =>
  playground.visit("ops/top_k", {}, async (page) => {
    await shows(page, ".viewer strong", "values", "indices");
    await shows(page, "tbody td", "9.0", "7.0", "1", "3");

    await go(page, "ops/unstack");
    await run(page, { input: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] });
    await press(page, "Show more (2 left)");
    await shows(page.getByRole("figure", { name: "outputs[9]" }), ".scalar", "9.0");

    await go(page, "ops/fill");
    await run(page, { dims: [70_000], value: "x".repeat(1000) });
    await showsText(page, "Too large to show");
  }));

test("the view suits the shape, and draws the values", () =>
  playground.visit("ops/identity", {}, async (page) => {
    const ramp = Array.from({ length: 20 }, (_, i) => (i === 1 ? "NaN" : i));
    await run(page, { input: ramp });
    await eventually(() => linesOf(page), [ramp.map((y, x) => [x, Number(y)])]);

    await run(page, { input: ramp.map(() => ramp) });
    await shows(page, chosenView, "Heat map");
    await shows(page, ".scale", "019");
    assert.deepEqual(await pixelAt(page, 0, 3), [30, 27, 92, 255]);
    assert.deepEqual(await pixelAt(page, 1, 3), [0, 0, 0, 0]);
    await page.locator("canvas").hover({ position: { x: 4, y: 4 } });
    await showsText(page, "[0, 0] = 0");

    const row = ramp.map((_, x) => [x, 100, 200]);
    await run(page, { input: { dtype: "uint8", data: ramp.map(() => row) } });
    await shows(page, chosenView, "Image");
    await eventually(() => pixelAt(page, 7, 0), [7, 100, 200, 255]);

    await run(page, { input: [[0, 10, 50]] });
    await shows(page, chosenView, "Table");
    await press(page, "Image");
    await showsText(page, "Black is 0, white 50.");
    assert.deepEqual(await pixelAt(page, 1, 0), [51, 51, 51, 255]);
  }));

test("an op is found by what people call it, and advice is such as the page can follow", () =>
  playground.visit("ops/meen", { refusals: [404] }, async (page) => {
    await showsText(page.getByRole("alert"), "The Ops tab lists them all");
    for (const [word, op] of [
      ["average", "mean"],
      ["group average", "segment_mean"],
      ["group", "unsorted_segment_sum"],
    ]) {
      await page.getByRole("searchbox").fill(word);
      await page.locator(".list").getByText(op, { exact: true }).waitFor();
    }
  }));
