// The main paths, in each browser: from a file that it has never seen to a published live chart.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { allReadoutsOf, reads, startSite } from "./charts.js";
import { eventually, launchBrowser, launchFirefox, withPage } from "./harness.js";
import {
  CSV,
  drop,
  go,
  press,
  programOf,
  shows,
  showsText,
  usePlaygroundIn,
} from "./playground.js";

/** Newest first, as a bank or a shop exports it. */
const ORDERS = `Order date,Shop,Total (€)
3/20/2024,North,"1,200.50"
3/2/2024,South,300.00
2/14/2024,North,80.25
1/31/2024,South,10.00
1/5/2024,North,30.00
`;
const MONTHLY = 'orders.resample("MS", on="Order date")[["Total (€)"]].sum()';

const site = await startSite();
after(site.close);

for (const [name, launch] of Object.entries({ Chromium: launchBrowser, Firefox: launchFirefox }))
  describe(name, () => {
    const playground = usePlaygroundIn(launch, ["--cors-origin", site.url]);
    const append = (row) =>
      playground.server.send("POST", "/tables/orders", `${ORDERS.split("\n")[0]}\n${row}\n`, CSV);

    test("a dropped CSV becomes a live chart on another site", async () => {
      let snippet;
      await playground.visit("", { refusals: [422] }, async (page) => {
        await showsText(page, "365 rows, 2 columns");
        await drop(page, "orders.csv", ORDERS);
        await showsText(page, "5 rows, 3 columns.");
        await page.keyboard.press("Enter");
        await page.getByRole("link", { name: "Total (€) over time" }).click();
        await reads(page, "End", ["2024-03-20", "Total (€) 1200.5"]);

        await page.locator(".CodeMirror").click();
        await page.keyboard.press("Control+a");
        await page.keyboard.type('orders.resample("MS", on="Or');
        await shows(page, ".CodeMirror-hint span", "Order date");
        await page.keyboard.press("Enter");
        await page.keyboard.type('")[["To');
        await shows(page, ".CodeMirror-hint span", "Total (€)");
        await page.keyboard.press("Enter");
        await page.keyboard.type('"]].sum()');
        assert.equal(await programOf(page), MONTHLY);
        await press(page, "Watch");
        await eventually(
          () => allReadoutsOf(page),
          [
            ["2024-01-01", "Total (€) 40.0"],
            ["2024-02-01", "Total (€) 80.25"],
            ["2024-03-01", "Total (€) 1500.5"],
          ],
        );
        await append("2024-04-09,North,7.5");
        await reads(page, "End", ["2024-04-01", "Total (€) 7.5"]);

        await press(page, "Bars");
        await press(page, "Publish");
        await page.getByLabel("Name").fill("monthly");
        await page.keyboard.press("Enter");
        await page.getByLabel("Title").fill('Sales <b>"net"</b>');
        snippet = await page.getByRole("dialog").locator("pre").textContent();
        assert.match(snippet, /kind="bar"/);
      });
      const options = { origins: [playground.server.url] };
      await withPage(playground.browser, site.page(snippet), options, async (page) => {
        await showsText(page, 'Sales <b>"net"</b>');
        await reads(page, "End", ["2024-04-01", "Total (€) 7.5"]);
        await append("2024-05-01,South,9");
        await reads(page, "End", ["2024-05-01", "Total (€) 9.0"]);
      });
    });

    test("an op is edited, reset and restored, and a graph is saved and run", () =>
      playground.visit("ops/sum", {}, async (page) => {
        const body = page.getByLabel("Request body");
        await body.fill('{"input": [20, 22]}');
        await page.reload();
        await press(page, "Reset");
        await page.keyboard.press("Control+z");
        await page.keyboard.press("Control+Enter");
        await shows(page, ".scalar", "42.0");

        await go(page, "graphs?edit");
        await press(page, "Save");
        await page.getByLabel("Feed x").fill("[[1, 2, 3], [3, 6, 9]]");
        await press(page, "Run");
        await shows(page, "tbody td", "-1.0", "-1.0", "-1.0", "1.0", "1.0", "1.0");
      }));
  });
