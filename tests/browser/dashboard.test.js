// The commands of docs/dashboard.md give a page that shows the right numbers, and follows them.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { allReadoutsOf, figuresOf, LOST, reads, stateOf } from "./charts.js";
import { ROOT, eventually, launchBrowser, startServer, withPage } from "./harness.js";

const read = (file) => readFile(path.join(ROOT, file), "utf8");
const GUIDE = await read("docs/dashboard.md");

// Commands, then what they print. "..." ends an answer that is cut short.
const STEP = /^```sh\n([^`]*)```\n(?:```json\n(.*)\n```)?/gm;
const [startTensord, servePage, putTable, putProgram, append, ...others] = GUIDE.matchAll(STEP);
assert.deepEqual(others, []);

const DAYS = (await read("examples/seattle-weather.csv"))
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => line.split(","))
  .map(([date, rain, high, low]) => [date, +high, +low, +rain]);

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

const shell = (script) => execFileSync("sh", ["-ec", script], { cwd: folder, encoding: "utf8" });

/** As the guide does, and points the page at it. */
async function start(...moreFlags) {
  const [makeKey, flags] = startTensord[1].replace("\\\n", "").trim().split("./dev run ");
  shell(makeKey);
  const words = flags.replace("http://localhost:8000", origin).split(/ +/);
  const server = await startServer(
    ...words.map((word) => (word.endsWith(".keys") ? path.join(folder, word) : word)),
    ...moreFlags,
  );
  const page = "examples/dashboard/index.html";
  const html = (await read(page)).replace("http://localhost:8080", server.url);
  await writeFile(path.join(folder, page), html);
  return server;
}

function run(server, ...steps) {
  for (const [, commands, shown] of steps) {
    const printed = shell(`export no_proxy='*'\n${commands.replace("localhost:8080", server.url)}`);
    const start = shown.replace(/\.\.\.$/, "");
    assert.equal(printed.slice(0, start.length), start);
  }
}

/** Further options are those of withPage. */
async function withDashboard({ steps = [putTable, putProgram], ...options }, use) {
  const server = await start();
  try {
    run(server, ...steps);
    const pageOptions = { ...options, origins: [server.url] };
    await withPage(browser, origin, pageOptions, (page) => use(page, server));
  } finally {
    await server.close();
  }
}

const output = (page, name) => page.locator(`[output=${name}]`);

async function compareChart(chart, expected, tolerance) {
  const found = await allReadoutsOf(chart);
  assert.equal(found.length, expected.length);
  expected.forEach(([x, ...values], i) => {
    const [shown, ...lines] = found[i];
    const errors = values.map((value, j) => Math.abs(lines[j].split(" ").at(-1) - value));
    assert.ok(shown === x && Math.max(...errors) <= tolerance, `${found[i]}: ${expected[i]}`);
  });
}

/** Each element draws in its own time. */
const checkChart = (...given) => eventually(() => compareChart(...given), undefined);

/** For rows of a date, two lines and a bar, oldest first. */
async function checkDashboard(page, labels, days) {
  const [date, ...latest] = days.at(-1);
  const figures = labels.flatMap((label, i) => [label, latest[i].toLocaleString("en"), date]);
  await eventually(() => figuresOf(output(page, "latest")), figures);
  await eventually(() => figuresOf(output(page, "count")), [days.length.toLocaleString("en")]);
  await eventually(() => page.getByRole("status").allTextContents(), Array(5).fill("Live"));
  const recent = days.slice(-90).map((day) => day.slice(0, 3));
  await checkChart(output(page, "recent"), recent, 0);

  const [means, totals] = [[], []];
  for (const month of new Set(days.map(([date]) => date.slice(0, 7)))) {
    const rows = days.filter(([date]) => date.startsWith(month));
    const sum = (column) => rows.reduce((total, row) => total + row[column], 0);
    means.push([`${month}-01`, sum(1) / rows.length, sum(2) / rows.length]);
    totals.push([`${month}-01`, sum(3)]);
  }
  await checkChart(output(page, "means"), means, 0.0001);
  await checkChart(output(page, "totals"), totals, 0.0001);
}

const LABELS = ["High (°C)", "Low (°C)", "Rain (mm)"];

test("it shows the file's numbers, and then an appended day, by a key that can do no more", () =>
  withDashboard({}, async (page, server) => {
    await checkDashboard(page, LABELS, DAYS);
    run(server, append);
    await checkDashboard(page, LABELS, [...DAYS, ["2016-01-01", 14.5, 6, 21.3]]);

    const key = await page.locator("script").getAttribute("data-key");
    const keys = await read("examples/dashboard/read.keys");
    assert.ok(GUIDE.includes(keys.split("\n").find((line) => line.startsWith(key))));
    for (const route of ["/tables/readings", "/graphs/dashboard", "/run?code=readings"]) {
      const reply = await server.send("GET", route, undefined, { Authorization: `Bearer ${key}` });
      assert.equal(reply.status, 403);
    }
  }));

test("a file with the newest row first and months before days needs only another program", () =>
  withDashboard({}, async (page, server) => {
    await checkDashboard(page, LABELS, DAYS);
    const dayAt = (i) => new Date(Date.UTC(2024, 10, 20 + i));
    const days = Array.from({ length: 100 }, (_, i) => [dayAt(i), 500 + i * 7, i % 13, 1200.5 + i]);
    const lines = days.map(([day, visitors, orders, revenue]) => {
      const date = day.toLocaleDateString("en-US", { timeZone: "UTC" });
      return `${date},${visitors},${orders},"$${revenue.toLocaleString("en")}"\n`;
    });
    const csv = `Day,Visitors,Orders,Revenue\n${lines.reverse().join("")}`;
    const own = /```python\n([^`]*)```/.exec(GUIDE)[1];
    const program = (await read("examples/dashboard/program.py")).replace(
      /^time.*\n.*\n.*\n/m,
      () => own,
    );
    await writeFile(path.join(folder, "own.csv"), csv);
    await writeFile(path.join(folder, "own.py"), program);
    run(server, ["", putTable[1].replace("examples/seattle-weather.csv", "own.csv"), '{"name"']);
    await eventually(async () => (await stateOf(output(page, "recent")))[0], "Failed");
    run(server, ["", putProgram[1].replace("examples/dashboard/program.py", "own.py"), '{"name"']);
    const rows = days.map(([day, ...values]) => [day.toISOString().slice(0, 10), ...values]);
    await checkDashboard(page, ["Visitors", "Orders", "Revenue ($)"], rows);
  }));

test("it may be opened before anything is stored, and fits a phone", () =>
  withDashboard({ steps: [], viewport: { width: 340, height: 700 } }, async (page, server) => {
    await output(page, "count")
      .getByText(/^404 .*graph.*dashboard/)
      .waitFor();
    run(server, putTable, putProgram);
    await checkDashboard(page, LABELS, DAYS);
    const overhang = (root) => root.scrollWidth - root.clientWidth;
    await eventually(() => page.locator("html").evaluate(overhang), 0);
  }));

test("it says that the connection is lost, keeps its charts, and comes back", async () => {
  const store = ["--store", path.join(folder, "kept.db")];
  let server = await start(...store);
  try {
    run(server, putTable, putProgram);
    const { url } = server;
    await withPage(browser, origin, { origins: [url], tolerated: [LOST] }, async (page) => {
      const recent = output(page, "recent");
      await eventually(() => stateOf(recent), ["Live", ""]);
      await server.close();
      server = undefined;
      const advice = `${url}/ cannot be reached. Is it running, with --cors-origin ${origin}?`;
      await eventually(() => stateOf(recent), ["Reconnecting", advice]);
      await reads(recent, "End", ["2015-12-31", "High (°C) 5.6", "Low (°C) -2.1"]);
      server = await start(...store, "--port", new URL(url).port);
      run(server, append);
      await reads(recent, "End", ["2016-01-01", "High (°C) 14.5", "Low (°C) 6.0"]);
      assert.deepEqual(await stateOf(recent), ["Live", ""]);
    });
  } finally {
    await server?.close();
  }
});
