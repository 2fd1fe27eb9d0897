// What the playground's tests share.
import assert from "node:assert/strict";
import { after, before } from "node:test";
import { eventually, launchBrowser, startServer, withPage } from "./harness.js";

/** As markup it would add an element, and log an error for the image. */
export const MARKUP = `<img id=x src=x onerror="alert('&amp;')">`;

/** Gives the tests of a file one server and one browser. */
export const usePlayground = (...flags) => usePlaygroundIn(launchBrowser, flags);

export function usePlaygroundIn(launch, flags) {
  const playground = {
    /** Opens `#/route`, with the options of withPage. */
    visit: (route, options, use) =>
      withPage(playground.browser, `${playground.server.url}/#/${route}`, options, async (page) => {
        await use(page);
        assert.equal(await page.locator("img#x").count(), 0, "text became markup");
      }),
    async put(route, body, headers) {
      const response = await playground.server.send("PUT", route, body, headers);
      assert.ok(response.ok, await response.text());
    },
    get: async (route) => (await playground.server.send("GET", route)).json(),
  };
  before(async () => {
    playground.server = await startServer("--store", ":memory:", ...flags);
    playground.browser = await launch();
  });
  after(async () => {
    await playground.browser?.close();
    await playground.server?.close();
  });
  return playground;
}

/** Presses a button, in the topmost dialog if there is one. */
export const press = (scope, name) =>
  scope.getByRole("button", { name, exact: true }).last().click();

/** Follows a link within the page, and waits for the page that it names. */
export async function go(page, route) {
  await page.evaluate(
    (hash) =>
      new Promise((resolve) => {
        addEventListener("hashchange", resolve, { once: true });
        location.hash = hash;
      }),
    `#/${route}`,
  );
  await page.locator("main .skeleton").waitFor({ state: "detached" });
}

/** Waits until the elements that match have these texts. */
export const shows = (scope, selector, ...texts) =>
  eventually(() => scope.locator(selector).allTextContents(), texts);

export const showsText = (scope, text) => scope.getByText(text).first().waitFor();

/** The rows in sight, each starting with its number. */
export const rowsOf = (scope) =>
  scope
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

/** The points of each line of the chart, as [x, y]. */
export const linesOf = (page) =>
  page.evaluate(() =>
    Chart.getChart(document.querySelector(".chart canvas"))?.data.datasets.map(({ data }) =>
      data.map(({ x, y }) => [x, y]),
    ),
  );

export const pixelAt = (page, x, y) =>
  page
    .locator("canvas")
    .evaluate((canvas, at) => [...canvas.getContext("2d").getImageData(...at, 1, 1).data], [x, y]);

/** Drops a file on the page, as from a file manager. */
export function drop(page, name, content) {
  return page.evaluate(
    ([name, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      const init = { dataTransfer, bubbles: true, cancelable: true };
      for (const type of ["dragover", "drop"])
        document.body.dispatchEvent(new DragEvent(type, init));
    },
    [name, [...Buffer.from(content)]],
  );
}

export const PYTHON = { "Content-Type": "text/x-python" };
export const CSV = { "Content-Type": "text/csv" };

export const programOf = (page) =>
  page.locator(".CodeMirror").evaluate((editor) => editor.CodeMirror.getValue());

/** Replaces the program, as pasting does. */
export async function writeProgram(page, code) {
  await page.locator(".CodeMirror").click();
  await page.keyboard.press("Control+A");
  await page.keyboard.insertText(code);
  await eventually(() => programOf(page), code);
}

/**
 * Holds up the next request that matches, until `release` is called. `arrival` waits until the page
 * has sent it.
 */
export async function holdRequest(page, pattern, method) {
  let release;
  let hasArrived = false;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(pattern, async (route) => {
    if (!hasArrived && route.request().method() === method) {
      hasArrived = true;
      await released;
    }
    await route.continue();
  });
  return { release, arrival: () => eventually(() => hasArrived, true) };
}
