// The playground rewords the server's advice by pattern. Each pattern must fit a refusal that the
// server really gives, so that a new wording there is noticed here. No browser is needed.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { IN_THE_PAGE, inPageTerms } from "../../server/web/ui/advice.js";
import { startServer } from "./harness.js";
import { CSV } from "./playground.js";

const server = await startServer("--store", ":memory:");
after(server.close);

test("advice for a request becomes advice for the page", async () => {
  await server.send("PUT", "/variables/v", [1, 2]);
  await server.send("PUT", "/tables/t", [{ a: 1 }]);
  await server.send("PUT", "/graphs/writes", { code: "td.assign('v', 1)" });
  const arrow = await (await server.send("GET", "/tables/t?format=arrow")).blob();
  const npy = await (await server.send("GET", "/variables/v?format=npy")).blob();
  const details = [];
  for (const request of [
    ["POST", "/run", { code: "pd.no_such_thing()" }],
    ["POST", "/run", { code: "def f(x):\n  return x" }],
    ["GET", "/variables/absent"],
    ["GET", "/tables/absent"],
    ["GET", "/graphs/absent"],
    ["GET", "/graphs/writes/run"],
    ["POST", "/abs", { x: { op: "no_such_thing" } }],
    ["POST", "/assign_add", { name: "absent", value: 1 }],
    ["POST", "/assign", { name: "v", value: [1, 2, 3] }],
    ["PUT", "/variables/w", arrow],
    ["PUT", "/tables/u", npy],
    ["PUT", "/tables/u", Buffer.from("a,b\nx,1\né,2\n", "latin1"), CSV],
  ])
    details.push((await (await server.send(...request)).json()).detail);
  const unused = IN_THE_PAGE.filter(([advice]) => !details.some((detail) => advice.test(detail)));
  assert.deepEqual(unused, []);
  for (const detail of details)
    assert.doesNotMatch(inPageTerms(detail), /GET|PUT|POST|Content-Type/);
});
