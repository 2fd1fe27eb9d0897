// The commands of docs/dashboard.md give a page that shows the right numbers, and follows them.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { ROOT, eventually, launchBrowser, startServer, withPage } from "./harness.js";

const read = (file) => readFile(path.join(ROOT, file), "utf8");

// Commands, then what they print. "..." ends an answer that is cut short.
const STEP = /^```sh\n([^`]*)```\n(?:```json\n(.*)\n```)?/gm;
const steps = [...(await read("docs/dashboard.md")).matchAll(STEP)];
const [startTensord, servePage, putDates, putReadings, putGraph, append, ...others] = steps;
assert.deepEqual(others, []);

const DAYS = (await read("examples/seattle-weather.csv"))
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => line.split(","))
  .map(([date, rain, high, low]) => [date, +high, +low, +rain]);
const NEW_DAY = ["2016-01-01", 14.5, 6, 21.3];
const KEYED = ["--api-key", "k".repeat(32)];
const LOST = /net::ERR_(CONNECTION_(REFUSED|RESET)|INCOMPLETE_CHUNKED_ENCODING|EMPTY_RESPONSE)/;

let browser, folder, pageServer, origin;

before(async () => {
  folder = await mkdtemp(path.join(tmpdir(), "dashboard-"));
  await cp(path.join(ROOT, "examples"), path.join(folder, "examples"), { recursive: true });
  const [program, ...flags] = servePage[1].trim().replace("8000", "0").split(" ");
  const env = { ...process.env, PYTHONUNBUFFERED: "1" };
  pageServer = spawn(program, flags, { cwd: folder, env, stdio: ["ignore", "pipe", "ignore"] });
  const [line] = await once(createInterface(pageServer.stdout), "line");
  origin = `http://localhost:${/port (\d+)/.exec(line)[1]}`;
  browser = await launchBrowser();
});

after(async () => {
  pageServer?.kill();
  await browser?.close();
  await rm(folder, { recursive: true });
});

/** As the guide does, and points the page at it. */
async function start(...moreFlags) {
  const [, flags] = /^\.\/dev run (.*)\n$/.exec(startTensord[1]);
  const server = await startServer(
    ...flags.replace("http://localhost:8000", origin).split(" "),
    ...moreFlags,
  );
  const page = "examples/dashboard/index.html";
  const html = (await read(page)).replace("http://localhost:8080", server.url);
  await writeFile(path.join(folder, page), html);
  return server;
}

function run(server, ...steps) {
  for (const [, commands, shown] of steps) {
    const script = `export no_proxy='*'\n${commands.replace("localhost:8080", server.url)}`;
    const printed = execFileSync("sh", ["-ec", script], { cwd: folder, encoding: "utf8" });
    const start = shown.replace(/\.\.\.$/, "");
    assert.equal(start === shown ? printed : printed.slice(0, start.length), start);
  }
}

/** Further options are those of withPage. */
async function withDashboard(options, use) {
  const { flags = [], steps = [putDates, putReadings, putGraph], ...others } = options;
  const server = await start(...flags);
  try {
    run(server, ...steps);
    const pageOptions = { ...others, origins: [server.url] };
    await withPage(browser, origin, pageOptions, (page) => use(page, server));
  } finally {
    await server.close();
  }
}

const texts = (page, ...ids) => Promise.all(ids.map((id) => page.textContent(`#${id}`)));

/** A row for each label: the values that the heights of its points and its bar stand for. */
function charted(page, id) {
  return page.evaluate((id) => {
    const chart = Chart.getChart(id);
    const series = chart.data.datasets.map((_, i) => chart.getDatasetMeta(i));
    return chart.data.labels.map((label, i) => [
      label,
      ...series.map(({ data, yScale }) => yScale.getValueForPixel(data[i].y)),
    ]);
  }, id);
}

function checkRows(found, expected) {
  assert.equal(found.length, expected.length);
  expected.forEach(([label, ...values], i) => {
    const isNear = values.every((value, j) => Math.abs(found[i][j + 1] - value) < 1e-9);
    assert.ok(found[i][0] === label && isNear, `found ${found[i]}: expected ${expected[i]}`);
  });
}

async function checkCharts(page, days) {
  checkRows(await charted(page, "daily"), days.slice(-60));
  const months = [...new Set(days.map(([date]) => date.slice(0, 7)))].map((month) => {
    const rows = days.filter(([date]) => date.startsWith(month));
    const mean = (column) => rows.reduce((sum, row) => sum + row[column], 0) / rows.length;
    return [month, mean(1), mean(2), mean(3)];
  });
  checkRows(await charted(page, "monthly"), months);
}

test("it shows the file's numbers, and then an appended day", () =>
  withDashboard({}, async (page, server) => {
    const tiles = () => texts(page, "status", "days", "until", "high", "low", "rain");
    await eventually(tiles, ["Live", "1,461", "2015-12-31", "5.6 °C", "-2.1 °C", "0.0 mm"]);
    await checkCharts(page, DAYS);
    run(server, append);
    await eventually(tiles, ["Live", "1,462", "2016-01-01", "14.5 °C", "6.0 °C", "21.3 mm"]);
    await checkCharts(page, [...DAYS, NEW_DAY]);
  }));

test("it shows a problem until that is mended", () =>
  withDashboard({}, async (page, server) => {
    await eventually(() => texts(page, "status"), ["Live"]);
    await server.send("DELETE", "/variables/readings");
    const { detail } = await (await server.send("GET", "/graphs/weather/run")).json();
    await eventually(() => texts(page, "status", "problem"), ["Failed", detail]);
    assert.ok(await page.isVisible("#problem"));

    await server.send("PUT", "/variables/dates", ["<b>today</b>"]);
    await server.send("PUT", "/variables/readings", [[1, null, 3]]);
    const tiles = () => texts(page, "status", "until", "high", "low");
    await eventually(tiles, ["Live", "<b>today</b>", "1.0 °C", "– °C"]);
    assert.ok(await page.isHidden("#problem"));
  }));

test("it may be opened before the graph is stored", () =>
  withDashboard({ steps: [] }, async (page, server) => {
    await eventually(() => texts(page, "status"), ["Failed"]);
    assert.match(await page.textContent("#problem"), /graph.*weather/);
    run(server, putDates, putReadings, putGraph);
    await eventually(() => texts(page, "status", "days"), ["Live", "1,461"]);
  }));

test("it says that the connection is lost, and comes back", async () => {
  const store = ["--store", path.join(folder, "kept.db")];
  let server = await start(...store);
  try {
    run(server, putDates, putReadings, putGraph);
    const { url } = server;
    await withPage(browser, origin, { origins: [url], tolerated: [LOST] }, async (page) => {
      await eventually(() => texts(page, "status"), ["Live"]);
      await server.close();
      server = undefined;
      await eventually(() => texts(page, "status", "days"), ["Reconnecting", "1,461"]);
      await withPage(browser, origin, { origins: [url], tolerated: [LOST] }, (late) =>
        eventually(() => texts(late, "status"), ["Offline"]),
      );
      server = await start(...store, "--port", new URL(url).port);
      run(server, append);
      await eventually(() => texts(page, "status", "days"), ["Live", "1,462"]);
    });
  } finally {
    await server?.close();
  }
});

test("it asks again for a stream that is refused", () =>
  withDashboard({ flags: KEYED, steps: [], refusals: [401] }, async (page) => {
    await eventually(() => texts(page, "status"), ["Reconnecting"]);
    await page.waitForRequest(/\/watch/);
  }));

test("it fits a phone, and its charts follow the colour scheme", () =>
  withDashboard({ viewport: { width: 340, height: 700 } }, async (page) => {
    await eventually(() => texts(page, "status"), ["Live"]);
    const overhang = (root) => root.scrollWidth - root.clientWidth;
    await eventually(() => page.locator("html").evaluate(overhang), 0);
    const line = () =>
      page.evaluate(() => Chart.getChart("daily").getDatasetMeta(0).dataset.options.borderColor);
    assert.equal(await line(), "#cf4f17");
    await page.emulateMedia({ colorScheme: "dark" });
    await eventually(line, "#fb9a5b");
  }));
