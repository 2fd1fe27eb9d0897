import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./harness.js";
import { go, MARKUP, press, shows, showsText, usePlayground } from "./playground.js";

const playground = usePlayground();

/** Each node's caption, name and type. */
const labelsOf = async (page) =>
  (await page.locator(".node title").allTextContents()).map((title) => title.split("\n"));

const append = (name, value) => playground.server.send("POST", "/append", { name, value });

test("a graph is created, drawn with its shapes, fed and run", () =>
  playground.visit("graphs", { refusals: [400, 422] }, async (page) => {
    await press(page, "New graph");
    await page.getByLabel("Name").fill("scores");
    await page.keyboard.press("Control+Enter");
    await eventually(
      () => labelsOf(page),
      [
        ["placeholder", "x", "float64 [?, 3]"],
        ["mean", "mean", "float64 [3]"],
        ["std", "spread", "float64 [3]"],
        ["subtract", "centred", "float64 [?, 3]"],
        ["divide", "scores", "float64 [?, 3]"],
      ],
    );
    const [x, mean, spread, centred, scores] = await page
      .locator(".node rect")
      .evaluateAll((boxes) => boxes.map((box) => box.getBoundingClientRect().toJSON()));
    for (const [upper, lower] of [
      [x, mean],
      [x, spread],
      [mean, centred],
      [centred, scores],
    ])
      assert.ok(upper.bottom < lower.top);
    assert.ok(mean.right < spread.left || spread.right < mean.left);

    const feed = page.getByLabel("Feed x");
    await feed.fill("[[1, 2, 3], [3, 6, 9]]");
    await page.locator(".node").nth(1).press("Space");
    await press(page, "Run");
    await shows(page, ".viewer strong", "scores", "mean");
    await shows(page.getByRole("figure", { name: "mean" }), "tbody td", "2.0", "4.0", "6.0");

    for (const [text, marked] of [
      ["[[1, 2, 3], [4]]", "[4]"],
      ["[[1, 2 three]]", "three"],
      ["[1]", "[1]"],
    ]) {
      await feed.fill(text);
      await press(page, "Run");
      await shows(page, ".feed mark", marked);
    }
    await shows(page, ".node.at-fault text:nth-of-type(2)", "x");

    await press(page, "Delete");
    await press(page.getByRole("dialog"), "Delete");
    await showsText(page, "No programs yet.");
  }));

test("an edit keeps every digit, and never overwrites another's", async () => {
  await playground.put(
    "/graphs/edited",
    '{"nodes":{"n":{"dtype":"int64","data":9007199254740993}}}',
  );
  await playground.visit("graphs/edited", { refusals: [412, 422] }, async (page) => {
    await page.getByRole("link", { name: "Edit", exact: true }).click();
    const editor = page.getByRole("textbox", { name: "Definition" });
    const text = await editor.inputValue();
    await editor.fill(text.replace('"n"', '"m": {"ref": "nowhere"}, "n"'));
    await press(page, "Save");
    await shows(page, "mark", '"ref": "nowhere"');
    await editor.fill(text.replace('"n"', '"m"'));
    await press(page, "Save");
    await press(page, "Run");
    await shows(page, ".viewer strong, .scalar", "m", "9007199254740993");

    await go(page, "graphs/edited?edit");
    await playground.put("/graphs/edited", { nodes: { theirs: 1 } });
    await press(page, "Save");
    await showsText(page, "Nothing was overwritten");
    await press(page, "Cancel");
    await go(page, "graphs?edit");
    await page.getByLabel("Name").fill("edited");
    await press(page, "Save");
    await showsText(page, "Nothing was overwritten");
    assert.deepEqual(await playground.get("/graphs/edited"), { nodes: { theirs: 1 } });
  });
});

test("looking at a graph only reads, and its names stay text", async () => {
  await playground.put("/variables/counts", [1, 2]);
  const nodes = {
    [MARKUP]: { op: "placeholder", dtype: "string", default: MARKUP },
    best: { OP: "top_k", input: { op: "abs", x: { Variable: "counts" } } },
    bump: { op: "assign_add", name: "counts", value: { ref: "best", output: "values" } },
  };
  await playground.put("/graphs/writer", { nodes });
  await playground.visit("graphs", {}, async (page) => {
    const methods = new Set();
    page.on("request", (request) => methods.add(request.method()));
    await go(page, "graphs/writer");
    assert.deepEqual(await labelsOf(page), [
      ["variable", "counts", "float64 [2]"],
      ["placeholder", MARKUP, "string […]"],
      ["top_k", "best", "float64 [1], int64 [1]"],
      ["assign_add", "bump", "float64 [2]"],
    ]);
    assert.deepEqual([...methods], ["GET"]);
    await press(page, "Run");
    await shows(page, ".feed strong, .viewer strong, .scalar", MARKUP, MARKUP, MARKUP, "bump");
    await shows(page, "tbody td", "3.0", "4.0");
  });
});

test("a long graph is drawn, and a vast one says that it is not", async () => {
  const chain = (length) => {
    const link = (i) => (i ? { op: "add", x: { ref: `n${i - 1}` }, y: { ref: "n0" } } : 1);
    return { nodes: Object.fromEntries(Array.from({ length }, (_, i) => [`n${i}`, link(i)])) };
  };
  await playground.put("/graphs/long", chain(300));
  await playground.put("/graphs/vast", chain(5000));
  await playground.visit("graphs/long", {}, async (page) => {
    await eventually(() => page.locator(".node").count(), 300);
    await go(page, "graphs/vast");
    await showsText(page, "Too large to draw");
    await press(page, "Run");
    await shows(page, ".scalar", "5000.0");
  });
});

test("a watched graph follows its variable, through a problem and a lost connection", async () => {
  await append("readings", [1, 2]);
  const nodes = {
    k: { op: "placeholder", shape: [] },
    scaled: { op: "multiply", x: { variable: "readings" }, y: { ref: "k" } },
  };
  await playground.put("/graphs/live", { nodes });
  const options = { refusals: [404], tolerated: [/ERR_CONNECTION_RESET/], intercepts: true };
  await playground.visit("graphs/live", options, async (page) => {
    await page.route("**/watch?*", (route) => route.abort("connectionreset"), { times: 1 });
    await page.getByLabel("Feed k").fill("1e+1");
    await press(page, "Watch");
    await shows(page, "tbody td", "10.0", "20.0");
    await append("readings", [3]);
    await shows(page, "tbody td", "10.0", "20.0", "30.0");
    await eventually(async () => (await labelsOf(page))[2][2], "float64 [3]");

    await press(page, "Heat map");
    await playground.server.send("DELETE", "/variables/readings");
    await showsText(page.getByRole("alert"), "readings");
    await append("readings", [4, 5]);
    await shows(page, ".scale", "4050");

    await playground.put("/graphs/live", { nodes });
    await showsText(page, "The graph has been replaced.");
    const closed = page.waitForEvent("requestfailed", (request) =>
      request.url().includes("/watch"),
    );
    await press(page, "Stop");
    await closed;
  });
});

test("a watched graph that is deleted is not asked for its shapes", async () => {
  const graph = { nodes: { one: { op: "abs", x: -1 } } };
  await playground.put("/graphs/passing", graph);
  await playground.visit("graphs/passing", {}, async (page) => {
    await shows(page, "h1", "passing");
    const inferred = page.waitForResponse("**/shapes");
    await press(page, "Watch");
    await inferred;
    await playground.server.send("DELETE", "/graphs/passing");
    await showsText(page.getByRole("alert"), 'no graph "passing"');
    await playground.put("/graphs/passing", graph);
    await showsText(page, "The graph has been replaced.");
  });
});

test("Run and Watch take the same feeds, and a watch follows a feed that is changed", async () => {
  const nodes = { format: { op: "placeholder" }, total: { op: "sum", input: { ref: "format" } } };
  await playground.put("/graphs/same", { nodes });
  await playground.visit("graphs/same", {}, async (page) => {
    const feed = page.getByLabel("Feed format");
    await feed.fill("1,2,4");
    await press(page, "Run");
    await shows(page, ".scalar", "7.0");
    await feed.fill(JSON.stringify(Array(20_000).fill(2)));
    await press(page, "Watch");
    await shows(page, ".scalar", "40000.0");
    await feed.fill("5,6");
    await shows(page, ".scalar", "11.0");
    await showsText(page, "Live");
  });
});

test("a clash in one branch hides no other's shapes, nor a bad feed's node", async () => {
  const links = Array.from({ length: 20 }, (_, i) => [`n${i + 1}`, { op: "abs", x: { ref: `n${i}` } }]);
  const nodes = {
    x: { op: "placeholder", shape: [2] },
    twice: { op: "multiply", x: { ref: "x" }, y: 2 },
    n0: { variable: "three" },
    ...Object.fromEntries(links),
    clash: { op: "add", x: { ref: "n20" }, y: [1, 2] },
    after: { op: "abs", x: { ref: "clash" } },
  };
  await playground.put("/graphs/branches", { nodes, fetch: "twice" });
  await playground.put("/variables/three", [1, 2, 3]);
  await playground.visit("graphs/branches", { refusals: [422] }, async (page) => {
    const unknown = async () => (await labelsOf(page)).flatMap(([, name, type]) => (type === "?" ? name : []));
    const blamedInSight = () =>
      page.locator(".node.at-fault").evaluate((node) => {
        const [inner, outer] = [node, node.closest(".drawing")].map((each) => each.getBoundingClientRect());
        return inner.top >= outer.top && inner.bottom <= outer.bottom && node.children[3].textContent;
      });
    await eventually(unknown, ["clash", "after"]);
    await eventually(blamedInSight, "clash");

    const inferred = page.waitForResponse("**/shapes?*");
    await page.getByLabel("Feed x").fill("[1, 2, 3]");
    await press(page, "Run");
    await inferred;
    await shows(page, ".feed mark", "[1, 2, 3]");
    await eventually(blamedInSight, "x");
    assert.deepEqual(await unknown(), ["clash", "after"]);
  });
});
