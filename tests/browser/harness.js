// Starts the tensord that $TENSORD names, and drives pages in the Chromium on PATH or at $CHROMIUM,
// or in the Firefox there or at $FIREFOX.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import http from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { chromium, firefox } from "playwright-core";

export const ROOT = path.resolve(import.meta.dirname, "../..");
const BINARY = path.resolve(process.env.TENSORD ?? path.join(ROOT, "build/tensord"));
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

/**
 * Runs a server on a free port, in a scratch folder. Closing it checks that it exits cleanly.
 * `send(method, path, body, headers)` gives a Response; a plain object or array goes as JSON.
 */
export async function startServer(...flags) {
  const folder = await mkdtemp(path.join(tmpdir(), "tensord-"));
  const child = spawn(BINARY, ["--port", "0", ...flags], { cwd: folder });
  const exit = once(child, "close");
  let log = "";
  const url = await new Promise((resolve, reject) => {
    child.stdout.resume();
    child.stderr.on("data", (text) => {
      log += text;
      const ready = /listening on (\S+)\n/.exec(log);
      if (ready) resolve(ready[1]);
    });
    exit.then(() => reject(new Error(`tensord did not start: ${log}`)), reject);
  });
  return {
    url,
    folder,
    send(method, route, body, headers) {
      const isJson = Array.isArray(body) || body?.constructor === Object;
      return fetch(url + route, { method, headers, body: isJson ? JSON.stringify(body) : body });
    },
    reload: () => child.kill("SIGHUP"),
    async close() {
      child.kill();
      const [status] = await exit;
      await rm(folder, { recursive: true });
      assert.equal(status, 0, log.slice(-6000));
    },
  };
}

function findProgram(variable, ...names) {
  const folders = process.env.PATH.split(path.delimiter);
  const places = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const found = process.env[variable] ?? places.find(existsSync);
  assert.ok(found, `put ${names[0]} on PATH, or name it in $${variable}`);
  return found;
}

/** A stock build, over WebDriver BiDi. It cannot emulate a phone or a colour scheme, and
 * playwright-core 1.66 cannot open a page in Firefox 153 ESR at all. */
export const launchFirefox = () =>
  firefox.launch({
    channel: "moz-firefox",
    executablePath: findProgram("FIREFOX", "firefox-esr", "firefox"),
  });

export function launchBrowser() {
  return chromium.launch({
    executablePath: findProgram("CHROMIUM", "chromium"),
    ignoreDefaultArgs: ["--hide-scrollbars"], // they take room that a layout must allow for
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/**
 * Gives `use` a fresh page at `url`. Then fails if the page logged an error, threw, or asked for
 * anything outside its own origin and `origins`.
 *
 * Chromium logs an error for each 4xx or 5xx answer: list in `refusals` the statuses that the test
 * brings about, and in `tolerated` patterns for any other line.
 *
 * A test that calls `page.route` must set `intercepts`, which starts interception before the page
 * loads: for a moment after a later start, Chromium still lets requests past. It is not the default,
 * as it turns off the cache and CORS preflights. Further options are Playwright's, for a context.
 */
export async function withPage(browser, url, options, use) {
  const { origins = [], refusals = [], tolerated = [], intercepts, ...contextOptions } = options;
  const allowed = [url, ...origins].map((address) => new URL(address).origin);
  const expected = [...refusals.map((status) => RegExp(`a status of ${status} `)), ...tolerated];
  const faults = [];
  const reducedMotion = browser.browserType() === chromium ? "reduce" : null;
  const context = await browser.newContext({ reducedMotion, ...contextOptions });
  try {
    context.setDefaultTimeout(PATIENCE_MS);
    context.on("request", (request) => {
      if (!request.url().startsWith("data:") && !allowed.includes(new URL(request.url()).origin))
        faults.push(`a request to another origin: ${request.url()}`);
    });
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => {
      if (message.type() === "error" && !expected.some((line) => line.test(message.text())))
        faults.push(`${message.text()} (${message.location().url})`);
    });
    if (intercepts) await page.route("**/*", (route) => route.continue());
    else page.route = () => assert.fail("set the option `intercepts`");
    await page.goto(url);
    await use(page);
  } finally {
    await context.close();
    // A fault of the page usually explains why `use` failed, so it is reported first.
    assert.deepEqual(faults, []);
  }
}

/** Polls until `read` gives `expected`. */
export async function eventually(read, expected) {
  for (const deadline = Date.now() + PATIENCE_MS; ;) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 25));
    }
  }
}

/** Forwards to a server. Each answer waits for what `delay(method)` gives. */
export async function startHttpProxy(target, delay) {
  const proxy = http.createServer((request, response) => {
    const { url, method, headers } = request;
    const upstream = http.request(target + url, { method, headers }, async (answer) => {
      await delay(method);
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    request.pipe(upstream);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${proxy.address().port}`,
    close: () => proxy.close().closeAllConnections(),
  };
}
