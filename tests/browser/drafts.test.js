// What is typed is never lost, and the address shows what the page does.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, withPage } from "./harness.js";
import {
  go,
  holdRequest,
  press,
  programOf,
  PYTHON,
  shows,
  showsText,
  usePlayground,
  writeProgram,
} from "./playground.js";

const playground = usePlayground();

const ONE = '{"nodes": {"x": {"op": "placeholder"}, "n": 1}}';

const holds = (page, label, text) =>
  eventually(() => page.getByLabel(label).last().inputValue(), text);
const storedText = async (name) => (await playground.server.send("GET", `/graphs/${name}`)).text();

/** Opens the page's address where there are no drafts, once it matches. */
async function share(page, pattern, use) {
  await page.waitForURL(pattern);
  await withPage(playground.browser, page.url(), {}, use);
}

test("an op's body is as it was left, after Back, and after Reset and undo", () =>
  playground.visit("ops/sum", { refusals: [422] }, async (page) => {
    const body = page.getByLabel("Request body");
    const example = await body.inputValue();
    await body.fill('{"input": [1]}');
    await press(page, "Run");
    await body.fill('{"input": [1], "axis": 5}');
    await go(page, "variables");
    await page.goBack();
    await holds(page, "Request body", '{"input": [1], "axis": 5}');

    await press(page, "Run");
    await shows(page, ".at-fault dt code", "axis");
    await press(page, "Reset");
    await holds(page, "Request body", example);
    await showsText(page, "Ready to run");
    await shows(page, ".problem, .at-fault, mark, .viewer");
    await page.keyboard.press("Control+z");
    await holds(page, "Request body", '{"input": [1], "axis": 5}');
  }));

test("a shared address has the same request, or says that it cannot", () =>
  playground.visit("ops/prod", {}, async (page) => {
    await page.getByLabel("Request body").fill('{"input": [6, 7]}');
    await go(page, "ops/mean");
    await go(page, "ops/prod");
    await share(page, /prod\?body/, (other) => holds(other, "Request body", '{"input": [6, 7]}'));

    await page.getByLabel("Request body").fill(`{"input": [${"1, ".repeat(2000)}5]}`);
    await showsText(page, "too long for the page's address");
    await share(page, /omitted/, async (other) => {
      await showsText(other.getByRole("alert"), "not what its sender saw");
      await showsText(other, "Ready to run");
    });
    await page.reload();
    await press(page, "Run");
    await shows(page, ".scalar", "5.0");
  }));

test("a late error leaves the caret, and the newer text, alone", () =>
  playground.visit("ops/max", { refusals: [422], intercepts: true }, async (page) => {
    await showsText(page, "200 in");
    await page.getByLabel("Request body").fill('{"axis": 5, "input": 1}');
    const held = await holdRequest(page, "**/max", "POST");
    await page.keyboard.press("Control+Enter");
    await held.arrival();
    await page.keyboard.type("a");
    held.release();
    await page.getByRole("alert").waitFor();
    await page.keyboard.type("b");
    await holds(page, "Request body", '{"axis": 5, "input": 1}ab');
  }));

test("edits and feeds outlast a save, a reload and the tab", async () => {
  await playground.put("/graphs/kept", ONE);
  await playground.visit("graphs/kept", {}, async (page) => {
    await page.getByLabel("Feed x").fill("[7, 8]");
    await page.getByRole("link", { name: "Edit", exact: true }).click();
    await page.getByRole("textbox", { name: "Definition" }).fill(ONE.replace("1", "2"));
    await press(page, "Save");
    await holds(page, "Feed x", "[7, 8]");

    await go(page, "graphs/kept?edit");
    await page.getByRole("textbox", { name: "Definition" }).fill("{half");
    await page.reload();
    await holds(page, "Definition", "{half");
    await go(page, "programs");
    await writeProgram(page, "6 * 7");

    await page.goto("about:blank");
    const next = await page.context().newPage();
    await next.goto(playground.server.url);
    await shows(next, ".scalar", "42");
    await playground.server.send("DELETE", "/graphs/kept");
    await next.reload();
    await next.getByRole("link", { name: "kept not saved" }).click();
    await holds(next, "Definition", "{half");
  });
});

test("what is typed during a slow save stays, and can be saved in turn", async () => {
  await playground.put("/graphs/slow", ONE);
  await playground.visit("graphs/slow?edit", { intercepts: true }, async (page) => {
    const definition = page.getByRole("textbox", { name: "Definition" });
    await definition.fill(ONE.replace("1", "2"));
    let held = await holdRequest(page, "**/graphs/slow", "PUT");
    await press(page, "Save");
    await held.arrival();
    await definition.fill(ONE.replace("1", "3"));
    held.release();
    await showsText(page, "is not saved yet");
    await page.reload();
    await press(page, "Save");
    await eventually(() => storedText("slow"), ONE.replace("1", "3"));
    await shows(page, "h1", "slow");

    await go(page, "programs");
    await writeProgram(page, "1");
    held = await holdRequest(page, "**/graphs/chart", "PUT");
    await press(page, "Save");
    await page.keyboard.press("Enter");
    await held.arrival();
    await writeProgram(page, "12");
    held.release();
    await shows(page, ".page-header .title > *", "chart", "Not saved");
    await page.reload();
    await eventually(() => programOf(page), "12");
    await press(page, "Save");
    await eventually(() => storedText("chart"), "12");
  });
});

test("a save into a conflict shows the other's change, and can overwrite it", async () => {
  await playground.put("/graphs/shared", "a = 1\nb = 2\na + b", PYTHON);
  await playground.visit("graphs/shared", { refusals: [412] }, async (page) => {
    await writeProgram(page, "a = 1\nb = 2\na * b");
    await playground.put("/graphs/shared", "a = 5\nb = 2\na + b", PYTHON);
    await page.reload();
    await press(page, "Save");
    await showsText(page, /has saved version \d+ since you began/);
    await shows(page, "pre del", "a = 5", "a + b");
    await shows(page, "pre ins", "a = 1", "a * b");
    await page.keyboard.press("Enter");
    assert.equal(await storedText("shared"), "a = 5\nb = 2\na + b");
    await press(page, "Save");
    await press(page, "Overwrite");
    await eventually(() => storedText("shared"), "a = 1\nb = 2\na * b");
  });
});

test("deleting a graph that has changed warns, however late the change comes", async () => {
  await playground.put("/graphs/doomed", "1", PYTHON);
  await playground.visit("graphs/doomed", { refusals: [412] }, async (page) => {
    const dialog = page.getByRole("dialog");
    await shows(page, ".scalar", "1");
    await playground.put("/graphs/doomed", "2", PYTHON);
    await press(page, "Delete");
    await shows(dialog, "pre ins", "2");
    await playground.put("/graphs/doomed", "3", PYTHON);
    await press(dialog, "Delete");
    await shows(dialog, "pre ins", "3");
    assert.equal(await storedText("doomed"), "3");
    await press(dialog, "Delete");
    await showsText(page, "Deleted doomed");
  });
});

test("a double click on Run writes once, as does a second press while it is under way", async () => {
  await playground.put("/variables/count", "0");
  await playground.put("/graphs/bump", {
    nodes: { n: { op: "assign_add", name: "count", value: 1 } },
  });
  await playground.visit("graphs/bump", { intercepts: true }, async (page) => {
    const run = page.getByRole("button", { name: "Run", exact: true });
    const sent = [];
    page.on("request", (request) => request.method() === "POST" && sent.push(request));
    await run.hover();
    await page.mouse.down();
    await page.mouse.up();
    await shows(page, ".scalar", "1.0");
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });

    const held = await holdRequest(page, "**/run", "POST");
    await page.keyboard.press("Control+Enter");
    await held.arrival();
    await page.keyboard.press("Control+Enter");
    held.release();
    await shows(page, ".scalar", "2.0");
    assert.equal(sent.length, 2);
  });
});
