// Browsing a mounted Zarr store, one of whose arrays is far larger than memory.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { sourceIdeas } from "../../server/web/data/variable-ideas.js";
import { reads } from "./charts.js";
import { eventually } from "./harness.js";
import {
  go,
  MARKUP,
  press,
  rowsOf,
  shows,
  showsText,
  usePlayground,
  writeProgram,
} from "./playground.js";

const store = mkdtempSync(path.join(tmpdir(), "tensord-zarr-"));
after(() => rmSync(store, { recursive: true }));

/** With `values` it is one chunk. Without, it has none, and so is all 7. */
function writeArray(name, dimensions, shape, { values, chunks = shape, attributes }) {
  const folder = path.join(store, name);
  const metadata = {
    zarr_format: 3,
    node_type: "array",
    shape,
    data_type: "int32",
    chunk_grid: { name: "regular", configuration: { chunk_shape: chunks } },
    chunk_key_encoding: { name: "v2" },
    fill_value: 7,
    codecs: [{ name: "bytes", configuration: { endian: "little" } }],
    dimension_names: dimensions,
    attributes,
  };
  mkdirSync(folder);
  writeFileSync(path.join(folder, "zarr.json"), JSON.stringify(metadata));
  if (values)
    writeFileSync(path.join(folder, shape.map(() => 0).join(".")), new Int32Array(values));
}

writeFileSync(path.join(store, "zarr.json"), '{"zarr_format": 3, "node_type": "group"}');
writeArray("time", ["time"], [2], {
  values: [0, 1],
  attributes: { units: "days since 2024-03-30" },
});
writeArray("air", ["time", "y", "x"], [2, 1, 3], {
  values: [1, 2, 3, 4, 5, 9],
  attributes: { long_name: MARKUP, valid_range: [0, 10] },
});
writeArray("2m-vast", ["step", "row", "column"], [1000, 1e6, 1e6], { chunks: [1, 100, 10_000] });

const playground = usePlayground("--source", `era=${store}`);

test("an array is listed, described, charted against its times, and completed", () =>
  playground.visit("data", { refusals: [422] }, async (page) => {
    await shows(page, ".list h2", "Source era");
    await page.getByRole("link", { name: "era.air" }).click();
    await shows(page, "dd", "time (2) × y (1) × x (3)", MARKUP, "[0,10]");
    await shows(page, "tbody td", "1", "2", "3");
    assert.equal(await page.getByRole("button", { name: "Delete" }).count(), 0);
    await page.getByRole("link", { name: "Mean, by time" }).click();
    await reads(page, "End", ["2024-03-31", "air 6.0"]);
    await shows(page, ".feed");

    await writeProgram(page, "1 + era");
    await page.keyboard.type(".a");
    await shows(page, ".CodeMirror-hint span", "air");
  }));

test("a vast array is read only in part", () =>
  playground.visit("variables/era.2m-vast", {}, async (page) => {
    await shows(page, ".viewer .type", "int32 [1000, 4, 1000000]");
    await press(page, "Table");
    await eventually(async () => (await rowsOf(page))[3]?.slice(0, 2), ["3", "7"]);
    await go(page, "variables/era.2m-vast?slice=999,-1,-2:");
    await shows(page, "tbody td", "7", "7");
    await showsText(page, "read-only, from the source era");
  }));

test("each program that is offered for an array runs", async () => {
  const { variables } = await playground.get("/variables");
  assert.equal(variables.length, 3);
  for (const { code } of variables.flatMap((array) => sourceIdeas(array, variables))) {
    const response = await playground.server.send("POST", "/run", { code });
    assert.ok(response.ok, `${code}\n${await response.text()}`);
  }
});
