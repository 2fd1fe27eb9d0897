// Live charts keep going: however many there are, in however many tabs, and whatever fails.
import assert from "node:assert/strict";
import { test } from "node:test";
import { figuresOf, LOST, startProxy, stateOf, useSite } from "./charts.js";
import { eventually } from "./harness.js";

const range = (count) => [...Array(count).keys()];

const site = useSite(
  "page graphs=times-* rate=20 concurrency=4",
  "lone graphs=times-* watches=1",
  ...range(8).map((i) => `own-${i} graphs=times-${i}`),
);

const element = (i, more = "") => `<tensord-chart graph="times-${i}" ${more}></tensord-chart>`;
const setFactor = (value) => site.put("/variables/factor", `${value}`, "application/json");

async function store(count) {
  await setFactor(1);
  await Promise.all(range(count).map((i) => site.put(`/graphs/times-${i}`, `factor * ${i}`)));
}

const showsTimes = (page, numbers, factor) =>
  eventually(
    () => figuresOf(page),
    numbers.map((i) => `${i * factor}`),
  );

async function streams() {
  const metrics = await (await site.send("GET", "/metrics")).text();
  return Number(/^tensord_watchers (\d+)/m.exec(metrics)[1]);
}

/** Every page of a headless browser is visible. */
const setHidden = (page, value) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  }, value);

test("eight tabs of a dozen graphs share one stream, and outlive the tab that holds it", async () => {
  await store(19);
  const numbersOf = (tab) => range(12).map((i) => i + tab);
  const htmlOf = (tab) =>
    numbersOf(tab)
      .map((i) => element(i))
      .join("");
  await site.visit(htmlOf(0), {}, async (first) => {
    const tabs = [first];
    for (const tab of range(8).slice(1)) {
      tabs.push(await first.context().newPage());
      await tabs[tab].goto(site.addressOf(htmlOf(tab)));
    }
    const check = async (from, factor) => {
      await setFactor(factor);
      for (const tab of range(8).slice(from)) await showsTimes(tabs[tab], numbersOf(tab), factor);
      await eventually(streams, 1);
    };
    await check(0, 2);
    await first.goto("about:blank");
    await check(1, 3);
    await tabs[1].close();
    await check(2, 4);

    for (const tab of tabs.slice(2)) await setHidden(tab, true);
    await eventually(streams, 0);
    await setFactor(5);
    await setHidden(tabs[7], false);
    await showsTimes(tabs[7], numbersOf(7), 5);
    await tabs[7].evaluate(() => document.body.replaceChildren());
    await eventually(streams, 0);
  });
});

test("more keys than the browser has connections take turns", async () => {
  await store(8);
  const html = range(8).map((i) => element(i, `key="own-${i}"`));
  await site.visit(html.join(""), {}, async (page) => {
    await showsTimes(page, range(8), 1);
    await setFactor(2);
    await showsTimes(page, range(8), 2);
  });
});

test("a stream that a proxy has stopped forwarding is noticed, and replaced", async () => {
  await store(2);
  const proxy = await startProxy(site.server.url);
  const options = { origins: [proxy.url], tolerated: [LOST] };
  await site
    .visit("", options, async (page) => {
      await page.clock.install();
      await page.goto(site.addressOf(element(1, `server="${proxy.url}" key="page"`)));
      await showsTimes(page, [1], 1);
      proxy.stall();
      await setFactor(2);
      await page.clock.pauseAt(await page.evaluate(() => Date.now() + 13_000));
      await eventually(async () => {
        await page.clock.runFor(20);
        return stateOf(page);
      }, ["Reconnecting", `Nothing is coming from ${proxy.url}/.`]);
      await page.clock.resume();
      await showsTimes(page, [1], 2);
      assert.deepEqual(await stateOf(page), ["Live", ""]);
    })
    .finally(proxy.close);
});

test("a refusal is shown, and passes by itself", async () => {
  await store(3);
  const startOf = async (page) => `${await stateOf(page)}`.replace(/(\d{3}) .*/, "$1");
  await site.visit(element(1, 'key="later"'), { refusals: [401, 429] }, async (page) => {
    await eventually(() => startOf(page), "Failed,401");
    await site.addKey("later graphs=times-1");
    await eventually(() => stateOf(page), ["Live", ""]);

    const other = await site.send("GET", "/graphs/times-2/watch", undefined, "lone");
    await page.locator("tensord-chart").evaluate((chart) => chart.setAttribute("key", "lone"));
    await eventually(() => startOf(page), "Reconnecting,429");
    await other.body.cancel();
    await eventually(() => stateOf(page), ["Live", ""]);

    await site.send("DELETE", "/graphs/times-1");
    await eventually(() => startOf(page), "Failed,404");
    await site.put("/graphs/times-1", "factor * 7");
    await showsTimes(page, [7], 1);
  });
});
