// Every program that the playground offers for a table or a variable must run. No browser is needed.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { profileProgram, tableIdeas } from "../../server/web/data/table-ideas.js";
import { variableIdeas } from "../../server/web/data/variable-ideas.js";
import { startServer } from "./harness.js";

const NAMES = [
  "t",
  "a-b.c",
  "2024",
  "class",
  "sum",
  "np",
  "x",
  "window",
  "smooth",
  "dated",
  "edges",
];
const COLUMNS = [
  ...[
    "rows",
    "count",
    "value",
    "index",
    "mean",
    "from",
    "Year",
    "0",
    " ",
    "a b",
    "é😀",
    "a,b",
    "__class__",
  ],
  ...['say "hi"', "it's", "back\\slash", "line\nend", "{x}", "#", "\u2028"],
];
const VALUES = {
  "datetime64[s]": ["2024-03-31T10:00:00", "NaT", "2023-01-01T00:00:00"],
  "datetime64[D]": ["2024-03-31", "2024-03-01", "2024-03-02"],
  "timedelta64[s]": [1, 2, "NaT"],
  float64: [1.5, "NaN", "Infinity"],
  float32: ["NaN", "NaN", "NaN"],
  float16: [1, 2, 3],
  bfloat16: [1, 2, 3],
  int64: [3, 3, 3],
  uint8: [0, 255, 7],
  bool: [true, false, true],
  string: ["a", "", "b"],
  complex128: [
    [1, 2],
    [3, 4],
    [5, 6],
  ],
};

let server;
before(async () => (server = await startServer("--store", ":memory:")));
after(() => server.close());

async function succeed(method, route, body) {
  const response = await server.send(method, route, body);
  const text = await response.text();
  assert.ok(response.ok, `${JSON.stringify(body)?.slice(0, 600)}\n${text}`);
  return text && JSON.parse(text);
}

async function runAll(ideas) {
  assert.ok(ideas.length > 0);
  for (const { code } of ideas) await succeed("POST", "/run", { code });
}

async function ideasFor(table) {
  const code = profileProgram(table);
  const answer = code ? await succeed("POST", "/run", { code }) : {};
  const profile = Object.entries(answer).map(([name, { data }]) => [name, Number(data)]);
  return tableIdeas(table, Object.fromEntries(profile));
}

test("the first one for a table draws an unbroken line through time", async () => {
  const every = (hours, length) =>
    Array.from({ length }, (_, i) => new Date(i * hours * 3_600_000).toISOString());
  for (const [name, times, each] of [
    ["t", every(1, 48), "hour"],
    ["t", every(24, 3), "day"],
    ["t", every(24, 400), "month"],
    ["t", every(24 * 7, 20), "month"],
    ["t", every(24 * 92, 12), "year"],
    ["t", every(24 * 366, 10), "year"],
    ["Year", [2022, 2021, 2020], "year"],
  ]) {
    const records = [...times, ...times].map((time, v) => ({ [name]: time, v }));
    const [{ title, code }] = await ideasFor(await succeed("PUT", "/tables/spaced", records));
    assert.equal(title, `Mean for each ${each}`);
    const { result } = await succeed("POST", "/run", { code });
    assert.ok(result.columns.v.data.every(Number.isFinite), code);
  }
});

test("for tables of any names and dtypes", async () => {
  let seed = 1;
  const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
  const dtypes = Object.keys(VALUES).filter((dtype) => !/^(complex|bfloat)/.test(dtype));
  for (let i = 0; i < 200; i++) {
    const rows = pick([0, 1, 3, 3, 3]);
    const columns = Array.from({ length: pick([1, 2, 3, 5]) }, () => {
      const dtype = pick(dtypes);
      return [pick(COLUMNS), { dtype, data: VALUES[dtype].slice(0, rows) }];
    });
    const body = { columns: Object.fromEntries(columns) };
    const table = await succeed("PUT", `/tables/${pick(NAMES)}`, body);
    await runAll(await ideasFor(table));
    await succeed("DELETE", `/tables/${table.name}`);
  }
});

test("for variables of any dtype and shape", async () => {
  const tensors = Object.entries(VALUES).flatMap(([dtype, data]) =>
    [data[0], data, [data, data], [[data]], []].map((nested) => ({ dtype, data: nested })),
  );
  const sparse = { dense_shape: [1e9, 2], indices: [[1, 1]], values: [5] };
  const large = { op: "zeros", shape: [3, 1100, 1000], dtype: "uint8" };
  for (const [i, tensor] of [...tensors, sparse, large].entries())
    await runAll(
      variableIdeas(await succeed("PUT", `/variables/${NAMES[i % NAMES.length]}`, tensor)),
    );
});

test("one that takes only a long table's last rows says so", () => {
  const columns = [
    { name: "t", dtype: "datetime64[s]" },
    { name: "v", dtype: "float64" },
  ];
  const titleFor = (rows) => tableIdeas({ name: "log", rows, columns }, {})[1].title;
  assert.equal(titleFor(100_000), "v over time");
  assert.equal(titleFor(100_001), "v over time, in the last 100,000 rows");
});
