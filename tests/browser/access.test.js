// Ways in: with a key, through a proxy, on a phone, in the dark.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { eventually, withPage } from "./harness.js";
import { go, press, shows, showsText, usePlayground } from "./playground.js";

const WRITE_KEY = "writing-0123456789abcdef";
const READ_KEY = "reading-0123456789abcdef";
const AS_WRITER = { Authorization: `Bearer ${WRITE_KEY}` };

const playground = usePlayground("--api-key", WRITE_KEY, "--read-key", READ_KEY);

async function giveKey(page, key) {
  await page.getByLabel("Key", { exact: true }).fill(key);
  await page.keyboard.press("Enter");
}

async function storeExamples() {
  await playground.put("/variables/v", [1, 2], AS_WRITER);
  await playground.put(
    "/graphs/g",
    { nodes: { total: { op: "sum", input: { variable: "v" } } } },
    AS_WRITER,
  );
}

test("a key is asked for, kept for the tab, and never put in a URL", async () => {
  await storeExamples();
  await playground.visit("graphs/g", { refusals: [401, 403] }, async (page) => {
    const urls = [];
    page.on("request", (request) => urls.push(request.url()));
    await showsText(page, "This server needs a key.");
    await page.keyboard.press("Escape");
    await press(page, "Try again");
    await giveKey(page, "wrong");
    await showsText(page, "The server refused that key.");
    await giveKey(page, READ_KEY);
    await showsText(page.locator(".node text"), "float64 [2]");

    await page.reload();
    await press(page, "Watch");
    await shows(page, ".scalar", "3.0");
    await playground.put("/variables/v", [5, 6], AS_WRITER);
    await shows(page, ".scalar", "11.0");

    await press(page, "Delete");
    await press(page.getByRole("dialog"), "Delete");
    await showsText(page, "forbidden");
    await playground.put("/variables/v", [5, 6, 7], AS_WRITER);
    await showsText(page.locator(".node text"), "float64 [3]");
    await press(page, "Use another key");
    await giveKey(page, WRITE_KEY);
    await press(page, "Delete");
    await press(page.getByRole("dialog"), "Delete");
    await showsText(page, "No programs yet.");
    const lasting = await page.evaluate(() => JSON.stringify(localStorage) + document.cookie);
    assert.doesNotMatch([...urls, page.url(), lasting].join(), /0123456789abcdef/);

    await press(page, "API key");
    await press(page, "Forget key");
    await showsText(page, "This server needs a key.");
    await page.keyboard.press("Escape");
    await showsText(page, "Try again");
    await press(page, "API key");
    await giveKey(page, READ_KEY);
    await shows(page, "h1", "New program");
  });
});

test("it works under a proxy's prefix", async (context) => {
  const proxy = http.createServer(({ url, method, headers }, response) => {
    if (!url.startsWith("/tools/tensors/")) return response.writeHead(404).end();
    const target = playground.server.url + url.slice("/tools/tensors".length);
    const upstream = http.request(target, { method, headers: { ...headers, ...AS_WRITER } });
    upstream.on("response", (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    response.req.pipe(upstream);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  context.after(() => proxy.close());
  const root = `http://127.0.0.1:${proxy.address().port}/tools/tensors/`;
  await withPage(playground.browser, `${root}#/ops/mean`, {}, async (page) => {
    await shows(page, "tbody td", "2.0", "3.0");
    await press(page, "Copy as code");
    await showsText(page, `'${root}mean'`);
  });
});

test("forgetting the key takes the values and names out of sight", async () => {
  await playground.put("/variables/salaries", [4321], AS_WRITER);
  await playground.visit("variables/salaries", { refusals: [401] }, async (page) => {
    await giveKey(page, READ_KEY);
    await shows(page, "tbody td", "4321.0");
    await press(page, "API key");
    await press(page, "Forget key");
    await showsText(page, "This server needs a key.");
    const all = () => document.documentElement.textContent + location.hash;
    assert.doesNotMatch(await page.evaluate(all), /salaries|4321/);
  });
});

test("it works with the browser's storage blocked, and asks before work would go", () =>
  playground.visit("ops", { refusals: [401] }, async (page) => {
    await page.addInitScript(() => {
      const refuse = () => {
        throw new DOMException("Access is denied", "SecurityError");
      };
      for (const name of ["localStorage", "sessionStorage"])
        Object.defineProperty(window, name, { get: refuse });
    });
    await page.reload();
    await giveKey(page, READ_KEY);
    await press(page, "Light or dark");
    await go(page, "ops/sum");
    await page.getByLabel("Request body").fill('{"input": [3, 4]}');
    await go(page, "ops/mean");
    await go(page, "ops/sum");
    await press(page, "Run");
    await shows(page, ".scalar", "7.0");
    const prompt = page.waitForEvent("dialog");
    await page.close({ runBeforeUnload: true });
    assert.equal((await prompt).type(), "beforeunload");
    await (await prompt).dismiss();
  }));

test("a reply that is not JSON is an error, for a run and for a page", () =>
  playground.visit("ops/mean", { extraHTTPHeaders: AS_WRITER, intercepts: true }, async (page) => {
    await showsText(page, "200 in");
    const signIn = (route) => route.fulfill({ contentType: "text/html", body: "<h1>Sign in</h1>" });
    await page.route(/\/(mean|tables)$/, signIn);
    await press(page, "Run");
    await showsText(page.getByRole("alert"), "It starts: <h1>Sign in</h1>");
    await go(page, "data");
    await showsText(page.getByRole("alert"), "It starts: <h1>Sign in</h1>");
  }));

test("it follows the system's light or dark, until told otherwise", () =>
  playground.visit("ops", { colorScheme: "dark", extraHTTPHeaders: AS_WRITER }, async (page) => {
    const isDark = () =>
      page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
    await eventually(isDark, true);
    await press(page, "Light or dark");
    await eventually(isDark, false);
    await page.reload();
    await eventually(isDark, false);
    await press(page, "Light or dark");
    await eventually(isDark, true);
  }));
