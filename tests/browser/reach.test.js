// Everything can be reached on a small screen, and by keyboard alone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./harness.js";
import { CSV, drop, go, press, PYTHON, shows, showsText, usePlayground } from "./playground.js";

const playground = usePlayground();

const LONG = "a_name_that_goes_on_and_on_without_a_break_in_it";
const ROWS = `day,${LONG},b,c,d\n2024-03-30,1,2,3,4\n2024-03-31,2,3,4,5\n`;

async function storeExamples() {
  await playground.put(`/tables/${LONG}`, ROWS, CSV);
  await playground.put("/variables/v", [1, 2]);
  await playground.put(`/graphs/${LONG}`, `def f(n: int = 2):\n    return ${LONG}.head(n)`, PYTHON);
  const nodes = { x: { op: "placeholder" }, y: { op: "abs", x: { ref: "x" } } };
  await playground.put("/graphs/g", { nodes });
}

/** What sticks out of the screen, unless it is in something that scrolls sideways. */
const overhanging = (page, width) =>
  page.locator("button:visible, input:visible, .card, .top a, .idea, h1, dialog").evaluateAll(
    (all, width) =>
      all
        .filter((each) => each.getBoundingClientRect().right > width)
        .map((each) => each.textContent || each.tagName)
        .concat(document.documentElement.scrollWidth > width ? "the page" : []),
    width,
  );

for (const width of [390, 320])
  test(`every page fits ${width} pixels, and a result comes into sight`, async () => {
    await storeExamples();
    const phone = { viewport: { width, height: 640 }, isMobile: true, hasTouch: true };
    await playground.visit("ops", phone, async (page) => {
      await page.getByRole("link", { name: "unsorted_segment_quantile" }).tap();
      await showsText(page, "200 in");
      assert.equal(await page.getByRole("searchbox").isVisible(), false);
      await page.locator(".back").tap();
      await page.getByRole("searchbox").waitFor();

      for (const route of ["data", `tables/${LONG}`, "variables/v", "graphs", "graphs?edit"]) {
        await go(page, route);
        assert.deepEqual(await overhanging(page, width), [], route);
      }
      for (const route of [
        "ops/unsorted_segment_quantile",
        "graphs/g",
        "programs",
        `graphs/${LONG}`,
      ]) {
        await go(page, route);
        await page.getByRole("button", { name: "Run", exact: true }).tap();
        await showsText(page, "200 in");
        const isInSight = (viewer) => viewer.getBoundingClientRect().top < innerHeight - 80;
        await eventually(() => page.locator(".viewer").evaluate(isInSight), true);
        assert.deepEqual(await overhanging(page, width), [], route);
      }
      await press(page, "Publish");
      assert.deepEqual(await overhanging(page, width), []);
      await page.keyboard.press("Escape");
      await drop(page, `${LONG}.csv`, ROWS);
      await showsText(page, "2 rows, 5 columns.");
      assert.deepEqual(await overhanging(page, width), []);
    });
  });

test("a file is corrected, charted and published by keyboard alone", () =>
  playground.visit("data", {}, async (page) => {
    /** Presses Tab until that has the focus. */
    async function tabTo(target) {
      await target.waitFor();
      for (let presses = 0; !(await target.evaluate((each) => each === document.activeElement));) {
        assert.ok(++presses < 60, `${target} cannot be reached`);
        await page.keyboard.press("Tab");
      }
    }
    async function enter(role, name) {
      await tabTo(page.getByRole(role, { name }).last());
      await page.keyboard.press("Enter");
    }

    const chooser = page.waitForEvent("filechooser");
    await enter("button", "Choose a file");
    const buffer = Buffer.from("zip,sold\n10115,3\n80331,4\n10115,5\n");
    await (await chooser).setFiles({ name: "zips.csv", mimeType: "text/csv", buffer });
    await tabTo(page.getByLabel("Type of zip"));
    await page.keyboard.press("ArrowUp");
    await enter("button", "Store");
    await enter("link", "Mean sold by zip");
    await tabTo(page.getByLabel("Program", { exact: true }));
    await enter("button", "Watch");
    await showsText(page, "Live");
    await enter("button", "Table");
    await shows(page, "tbody td", "10115", "4.0", "80331", "4.0");
    await enter("button", "Publish");
    await page.keyboard.type("by-zip\n");
    await showsText(page, '<tensord-chart graph="by-zip"');
  }));
