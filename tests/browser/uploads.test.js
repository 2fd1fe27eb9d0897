// Storing files, and replacing and deleting what is stored.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { eventually, ROOT, startHttpProxy, withPage } from "./harness.js";
import {
  CSV,
  drop,
  MARKUP,
  pixelAt,
  press,
  shows,
  showsText,
  usePlayground,
} from "./playground.js";

const playground = usePlayground();

const visitData = (options, use) =>
  playground.visit("data", options, async (page) => {
    await shows(page, "h1", "Data");
    await use(page);
  });

async function encoded(format, input) {
  const response = await playground.server.send("POST", `/identity?format=${format}`, { input });
  return response.arrayBuffer();
}

const previewed = (page, ...cells) => shows(page, ".table-preview td", ...cells);
const offer = (page, text) => page.locator(".offers button", { hasText: text }).click();

async function dtypesOf(table) {
  const { columns } = await playground.get(`/tables/${table}`);
  return Object.values(columns).map(({ dtype }) => dtype);
}

test("a chosen CSV becomes a table, shown under its columns' names", () =>
  visitData({}, async (page) => {
    await showsText(page, "No data yet.");
    const chooser = page.waitForEvent("filechooser");
    await press(page, "Choose a file");
    await (await chooser).setFiles(path.join(ROOT, "examples/seattle-weather.csv"));
    await showsText(page, "1,461 rows, 6 columns.");
    assert.deepEqual(await playground.get("/tables"), { tables: [] });
    await press(page, "Store");
    await shows(page, "h1", "seattle_weather");
    await shows(page, ".list a", "seattle_weather1,461 rows, 6 columns");
    await page.getByRole("columnheader", { name: "temp_max" }).waitFor();
  }));

test("a preview's doubts are settled by its buttons, and its types corrected", () =>
  visitData({ refusals: [400, 422] }, async (page) => {
    const text = `día,"a:b,c",${MARKUP.replaceAll('"', "'")}\n01/02/2024,10115,1\n03/04/2024,80331,?\n`;
    await drop(page, "Année 2024.csv", Buffer.from(text, "latin1"));
    await offer(page, "As Excel saves it");
    await offer(page, "Day first");
    await offer(page, "missing=?");
    await previewed(page, "2024-02-01", "10115", "1.0", "2024-04-03", "80331", "NaN");

    await page.getByLabel("Type of a:b,c").selectOption("Text");
    await page.getByLabel("Type of <img").selectOption("Whole number");
    await showsText(page.getByRole("alert"), "does not fit int64");
    await previewed(page);
    await page.getByLabel("Type of <img").selectOption("Number");
    await showsText(page, "2 rows, 3 columns.");
    await press(page, "Store");
    await shows(page, "h1", "Annee_2024");
    assert.deepEqual(await dtypesOf("Annee_2024"), ["datetime64[us]", "string", "float64"]);
  }));

test("JSON records, JSON Lines and Arrow become tables, under names that a program can spell", async () => {
  await playground.put("/tables/origin?header=true", "b,2024\nx,1\n", CSV);
  const arrow = await playground.server.send("GET", "/tables/origin?format=arrow");
  const files = [
    ["売上.json", '[{"b": "x", "2024": 1.5}]', "data", "1.5"],
    ["lists.json", '{"b": ["x"], "2024": [3.5]}', "lists", "3.5"],
    ["lines.json", '{"b": "x", "2024": 4.5}\n', "lines", "4.5"],
    ["2024.jsonl", '{"b": "x", "2024": 2.5}\n', "data_2024", "2.5"],
    ["class.feather", await arrow.arrayBuffer(), "data_class", "1"],
  ];
  await visitData({}, async (page) => {
    for (const [file, content, name, value] of files) {
      await drop(page, file, content);
      await shows(page, ".table-preview th div", "b", "2024");
      await previewed(page, "x", value);
      await press(page, "Store");
      await shows(page, "h1", name);
    }
  });
});

test("the rows that an API has wrapped are chosen by a button, and keep their digits", () =>
  visitData({ refusals: [422] }, async (page) => {
    const items = `[{"id": 9007199254740993, "by": {"name": "a"}}, {"id": 2, "by": {"name": "b"}}]`;
    await drop(page, "api.json", `{"data": {"items": ${items}, "faults": [{"code": "late"}]}}`);
    await offer(page, "Read 1 row from data.faults");
    await previewed(page, "late");
    await offer(page, "Read 2 rows from data.items");
    await shows(page, ".table-preview th div", "id", "by.name");
    await shows(page, ".offers [aria-pressed=true]", "Read 2 rows from data.items");
    assert.equal(await page.getByRole("dialog").getByText("Copy as code").isVisible(), false);
    await page.keyboard.press("Enter");
    await shows(page, "h1", "api");
    await shows(page, ".viewer tbody td", "9007199254740993", "a", "2", "b");
  }));

test("numbers that are made times count the unit that their size suggests", () =>
  visitData({}, async (page) => {
    await drop(page, "epochs.csv", "s,ms,day\n1709251200,1709337600000,20240303\n");
    await previewed(page, "1709251200", "1709337600000", "20240303");
    for (const name of ["s", "ms", "day"])
      await page.getByLabel(`Type of ${name}`).selectOption("Date or time");
    await previewed(page, "2024-03-01", "2024-03-02", "2024-03-03");
  }));

test("a CSV in UTF-16 is read by its mark, and one in Windows-1252 by a button", () =>
  visitData({ refusals: [400] }, async (page) => {
    const text = "Ort\tGäste\nKöln\t2";
    const little = Buffer.from(`\ufeff${text}`, "utf16le");
    for (const bytes of [little, Buffer.from(little).swap16(), Buffer.from(text, "latin1")]) {
      await drop(page, "guests.txt", bytes);
      if (bytes.length === text.length) await page.getByText("As Excel saves it").click();
      await shows(page, ".table-preview th div", "Ort", "Gäste");
      await previewed(page, "Köln", "2");
      await shows(page, ".first-lines", text);
      await page.keyboard.press("Escape");
      await page.getByRole("dialog").waitFor({ state: "detached" });
    }
    await drop(page, "fonts.csv", "name,charset\nx,03/04/2024\ny,\"1\" 2\n");
    await page.locator(".offers").waitFor({ state: "attached" });
    await shows(page, ".offers button");
  }));

test("a CSV becomes a tensor of the very columns that are offered", () =>
  visitData({ refusals: [400, 422] }, async (page) => {
    const many = Array.from({ length: 20 }, (_, i) => `a rather long name ${i}`);
    for (const names of [["Sales to date", "Sales"], many]) {
      await drop(page, `wide${names.length}.csv`, `Date,${names}\nMonday,${[...names.keys()]}\n`);
      await press(page, "Tensor");
      await press(page, "Store");
      await press(page, `columns=${names}`);
      await page.keyboard.press("Enter");
      await shows(page, ".viewer .type", `float64 [1, ${names.length}]`);
    }

    await drop(page, "report.csv", "Report\nx|y\n1,5|2\n");
    await press(page, "Tensor");
    await page.getByText("Options").click();
    const options = {
      delimiter: "pipe",
      decimal: "dash",
      header: "true",
      skip_rows: "1",
      column: "x",
    };
    for (const [name, value] of Object.entries({ ...options, dtype: "float32" }))
      await page.getByLabel(name, { exact: true }).fill(value);
    await press(page, "Store");
    await page.locator("[name=decimal][aria-invalid=true]").fill("comma");
    await press(page, "Store");
    await shows(page, ".viewer .type, tbody td", "float32 [1]", "1.5");
  }));

test("a dropped npy, PNG, JPEG or JSON file is stored, on any page", () =>
  playground.visit("ops/mean", {}, async (page) => {
    await shows(page, "h1", "mean");
    await drop(
      page,
      "big.NPY",
      await encoded("npy", { dtype: "int64", data: ["9007199254740993"] }),
    );
    await press(page, "Store");
    await shows(page, "tbody td", "9007199254740993");

    const orange = { op: "broadcast_to", input: [255, 128, 0], shape: [8, 9, 3], dtype: "uint8" };
    await drop(page, "orange.png", await encoded("png", orange));
    await press(page, "Store");
    await eventually(() => pixelAt(page, 8, 7), [255, 128, 0, 255]);

    const jpeg = await page.screenshot({
      type: "jpeg",
      clip: { x: 0, y: 0, width: 24, height: 16 },
    });
    await drop(page, "shot.jpg", jpeg);
    await press(page, "Store");
    await shows(page, ".viewer .type", "float32 [16, 24, 3]");

    await drop(page, `${MARKUP}.json`, JSON.stringify([MARKUP]));
    await shows(page, ".file strong", `${MARKUP}.json`);
    await press(page, "Store");
    await shows(page, "tbody td", MARKUP);

    await drop(page, `${MARKUP}.xlsx`, "PK");
    await showsText(page, `${MARKUP}.xlsx is not a CSV`);
  }));

test("an upload shows its progress, and closing the dialog abandons it", () =>
  playground.visit("variables", {}, async (page) => {
    await shows(page, "h1", "Data");
    const network = await page.context().newCDPSession(page);
    const trickle = { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: 500 };
    await network.send("Network.enable");
    await network.send("Network.emulateNetworkConditions", trickle);
    await drop(page, "slow.json", `[${"1,".repeat(20_000)}1]`);
    await press(page, "Store");
    const isPartWay = (bar) => bar.value > 0 && bar.value < 1;
    await eventually(() => page.getByRole("progressbar").evaluate(isPartWay), true);
    const failure = page.waitForEvent("requestfailed", (request) => request.method() === "PUT");
    await page.keyboard.press("Escape");
    await failure;
    assert.equal((await playground.get("/variables/slow")).code, "not_found");
  }));

test("an upload that has all gone is seen through, though its dialog is closed", async () => {
  await playground.put("/variables/late", [1]);
  // The answer waits in a proxy, as it would behind a slow commit.
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const proxy = await startHttpProxy(
    playground.server.url,
    (method) => method === "PUT" && released,
  );
  await withPage(playground.browser, `${proxy.url}/#/variables/late`, {}, async (page) => {
    await shows(page, "tbody td", "1.0");
    await drop(page, "late.json", "[2]");
    await press(page, "Store");
    await press(page, "Replace");
    await eventually(() => page.getByRole("progressbar").evaluate((bar) => bar.value), 1);
    await page.keyboard.press("Escape");
    await showsText(page, "Still storing late");
    release();
    await showsText(page, "Stored late");
    await shows(page, "tbody td", "2.0");
  }).finally(proxy.close);
});

test("a variable is replaced or deleted only on purpose", () =>
  visitData({ refusals: [412], intercepts: true }, async (page) => {
    // Another client takes the name after the playground has found it free.
    const takeName = async (route) => {
      await playground.put("/variables/kept", [1]);
      await playground.put("/graphs/reader", { code: "kept.sum()" });
      await route.continue();
    };
    await page.route("**/variables/kept", takeName, { times: 1 });
    await drop(page, "kept.json", "[2, 3]");
    await page.getByLabel("Variable name").press("Enter");
    await showsText(page, "kept exists, as float64 [1]");
    const asked = page.waitForResponse("**/graphs?uses=kept");
    await page.keyboard.press("Enter");
    await asked;
    assert.deepEqual((await playground.get("/variables/kept")).data, [1]);
    await press(page, "Replace");
    await shows(page, "tbody td", "2.0", "3.0");

    const dialog = page.getByRole("dialog");
    await playground.put("/variables/kept", [4]);
    await press(page, "Delete");
    await showsText(dialog, "It is used by reader.");
    await showsText(dialog, "since this page showed version 2, and is at 3");
    await page.keyboard.press("Enter");
    assert.deepEqual((await playground.get("/variables/kept")).data, [4]);
    await press(page, "Delete");
    await press(dialog, "Delete");
    await shows(page, "h1", "Data");
    await page.goBack();
    await showsText(page, 'There is no variable "kept".');
  }));
