// For the tests of charts: reading one as a person would, and the servers around it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { appendFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before } from "node:test";
import { eventually, launchBrowser, startServer, withPage } from "./harness.js";

/** What Chromium logs when a server goes away. */
export const LOST = /net::ERR_(CONNECTION_(REFUSED|RESET)|INCOMPLETE_CHUNKED|EMPTY_RESPONSE)/;

/** The cursor's x, and then each series' label and value. */
export const readoutOf = (chart) => chart.locator(".plot-readout > *").allTextContents();

/** Presses a key on a chart, until its readout is as expected. */
export const reads = (chart, key, expected) =>
  eventually(async () => {
    await chart.locator("canvas").press(key);
    return readoutOf(chart);
  }, expected);

/** The readout of every stop, from left to right. */
export const allReadoutsOf = (chart) =>
  chart.locator("canvas").evaluate((canvas) => {
    const readout = canvas.closest(".plot").querySelector(".plot-readout");
    const press = (key) => {
      canvas.dispatchEvent(new KeyboardEvent("keydown", { key }));
      return [...readout.children].map((line) => line.textContent);
    };
    const rows = [press("Home")];
    for (let row; `${(row = press("ArrowRight"))}` !== `${rows.at(-1)}`;) rows.push(row);
    return rows;
  });

/** Whether the first series' colour is painted in each of some equal strips, from left to right. */
export const inkOf = (chart, strips) =>
  chart.locator("canvas").evaluate((canvas, strips) => {
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const ink = Array(strips).fill(false);
    for (let i = 0; i < data.length; i += 4)
      if (data[i + 3] > 100 && data[i + 2] > 230 && data[i] < 130)
        ink[Math.floor((((i / 4) % width) / width) * strips)] = true;
    return ink;
  }, strips);

export const figuresOf = (chart) => chart.locator(".figures > div > *").allTextContents();

/** An element's status, and its problem. */
export const stateOf = (chart) => chart.locator(".status, .problem").allTextContents();

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** Another site. `page(html, headers)` gives the address of a new page of it. */
export async function startSite() {
  const pages = [];
  const server = createServer((request, response) => {
    const [html = "", headers] = pages[request.url.slice(1)] ?? [];
    response.writeHead(200, { "Content-Type": "text/html; charset=utf-8", ...headers });
    response.end(`<!doctype html><meta name="viewport" content="width=device-width">${html}`);
  });
  const url = await listen(server);
  return {
    url,
    page: (html, headers) => `${url}/${pages.push([html, headers]) - 1}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** Gives a file's tests a browser, a site, and a server that lets it in with these read keys. */
export function useSite(...keyLines) {
  let pages, browser, keyFile;
  const site = {
    send: (method, route, body, key = "full", headers) =>
      site.server.send(method, route, body, { Authorization: `Bearer ${key}`, ...headers }),
    async put(route, body, type = "text/x-python") {
      const response = await site.send("PUT", route, body, "full", { "Content-Type": type });
      assert.ok(response.ok, await response.text());
    },
    async addKey(line) {
      await appendFile(keyFile, `\n${line}`);
      site.server.reload();
    },
    /** A page that has the charts' script, with the key `page`, unless `script` is false. */
    addressOf(html, { headers, script = true } = {}) {
      const tag = `<script src="${site.server.url}/tensord-chart.js" data-key="page"></script>`;
      return pages.page(script ? tag + html : html, headers);
    },
    /** Further options are those of withPage. */
    visit(html, { headers, script, origins = [], ...options }, use) {
      const url = site.addressOf(html, { headers, script });
      return withPage(browser, url, { ...options, origins: [site.server.url, ...origins] }, use);
    },
  };
  before(async () => {
    keyFile = path.join(await mkdtemp(path.join(tmpdir(), "keys-")), "read.keys");
    await writeFile(keyFile, keyLines.join("\n"));
    pages = await startSite();
    const keys = ["--api-key", "full", "--read-key-file", keyFile];
    site.server = await startServer("--store", ":memory:", "--cors-origin", pages.url, ...keys);
    browser = await launchBrowser();
  });
  after(async () => {
    await browser?.close();
    pages?.close();
    await site.server?.close();
    await rm(path.dirname(keyFile), { recursive: true });
  });
  return site;
}

/** A proxy. After `stall()`, the connections that are open forward nothing more, yet stay open. */
export async function startProxy(target) {
  const pairs = [];
  const server = createTcpServer((client) => {
    const upstream = connect(new URL(target).port, "127.0.0.1");
    const pair = [client, upstream];
    for (const socket of pair)
      socket.on("error", () => {}).on("close", () => pair.forEach((each) => each.destroy()));
    client.pipe(upstream).pipe(client);
    pairs.push(pair);
  });
  return {
    url: await listen(server),
    stall: () => pairs.forEach(([client, upstream]) => upstream.unpipe(client)),
    close() {
      server.close();
      pairs.flat().forEach((socket) => socket.destroy());
    },
  };
}
