// Runs the code that the playground copies.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { once } from "node:events";
import path from "node:path";
import { test } from "node:test";
import { drop, MARKUP, press, shows, showsText, usePlayground } from "./playground.js";

const KEY = "secret-0123456789abcdef";
const AUTHORIZED = { Authorization: `Bearer ${KEY}` };
const AWKWARD = `it's ''' """ \\ \\n $HOME $(echo) \${x} \`id\` !! %s & é😀\t\n${MARKUP}`;
const INTERPRETERS = {
  curl: ["sh", "copied.sh"],
  Python: [process.env.PYTHON ?? "/usr/bin/python3", "copied.py"],
  JavaScript: [process.execPath, "copied.mjs"],
};

const playground = usePlayground("--api-key", KEY);

const visitWithKey = (route, use) =>
  playground.visit(route, { refusals: [401], permissions: ["clipboard-read"] }, async (page) => {
    await page.getByLabel("Key", { exact: true }).fill(KEY);
    await page.keyboard.press("Enter");
    await page.locator("h1").waitFor();
    await use(page);
  });

/** Copies the page's request in each language, runs it, and checks its output up to `last`. */
async function runCopies(page, check, last) {
  const { folder } = playground.server;
  await press(page, "Copy as code");
  for (const [language, [program, file]] of Object.entries(INTERPRETERS)) {
    await press(page, language);
    await press(page, "Copy");
    await showsText(page, "Copied");
    const code = await page.evaluate(() => navigator.clipboard.readText());
    assert.ok(!code.includes(KEY));
    await writeFile(path.join(folder, file), code);

    const env = { PATH: process.env.PATH, TENSORD_KEY: KEY };
    const child = spawn(program, [file], { cwd: folder, env, detached: true });
    const printed = { stdout: "", stderr: "" };
    for (const stream of Object.keys(printed))
      child[stream].setEncoding("utf8").on("data", (text) => (printed[stream] += text));
    const stop = () =>
      printed.stdout.includes(last) && process.kill(-child.pid) && child.stdout.destroy();
    if (last) child.stdout.on("data", stop);
    await once(child, "close");
    assert.ok(printed.stdout, `${language}: ${printed.stderr}`);
    await check(printed.stdout);
  }
  await page.keyboard.press("Escape");
}

test("a copied op sends any text unchanged", () =>
  visitWithKey("ops/identity", async (page) => {
    const long = "é".repeat(70_000);
    for (const input of [AWKWARD, AWKWARD.replace("'''", "\u00a0"), long + AWKWARD]) {
      await page.getByLabel("Request body").fill(JSON.stringify({ input }, null, 2));
      await runCopies(page, (output) => assert.equal(JSON.parse(output).data, input));
    }
  }));

test("a copied upload sends the file, whatever its name", () =>
  visitWithKey("variables", async (page) => {
    const [name, content] = ['-it\'s "$x" é.csv', "a&b,c\n1,2\n"];
    await writeFile(path.join(playground.server.folder, name), content);
    await drop(page, name, content);
    await press(page, "Tensor");
    await page.getByLabel("Variable name").fill("copied");
    await page.getByText("Options").click();
    await page.getByLabel("column", { exact: true }).fill("a&b");
    await runCopies(page, async () => {
      const stored = await playground.server.send(
        "GET",
        "/variables/copied",
        undefined,
        AUTHORIZED,
      );
      assert.deepEqual((await stored.json()).data, [1]);
      await playground.server.send("DELETE", "/variables/copied", undefined, AUTHORIZED);
    });
  }));

test("a copied watch prints events as they come", async () => {
  await playground.put(
    "/graphs/echo",
    { nodes: { s: { op: "placeholder", dtype: "string" } } },
    AUTHORIZED,
  );
  await visitWithKey("graphs/echo", async (page) => {
    await page.getByLabel("Feed s").fill(JSON.stringify([AWKWARD]));
    await press(page, "Watch");
    await shows(page, "tbody td", AWKWARD);
    const check = (output) =>
      assert.deepEqual(JSON.parse(/^data: ?(.*)/m.exec(output)[1]).s.data, [AWKWARD]);
    await runCopies(page, check, "]}}\n");
  });
});
