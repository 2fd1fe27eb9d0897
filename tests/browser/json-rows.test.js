// The rows that are found within JSON. No browser is needed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { findRows } from "../../server/web/data/json-rows.js";

const found = (text) => findRows(text).map(({ path, json }) => [path, json().replaceAll("\n", "")]);

test("rows are found in a wrapper, in each usual layout", () => {
  const records = '[{"t":"a","v":1},{"t":"b","v":2}]';
  assert.deepEqual(found(`{"next": null, "data": ${records}}`), [["data", records]]);
  assert.deepEqual(found(`[{"page": 1}, ${records}]`), [["1", records]]);
  assert.deepEqual(found('{"n": 2, "hourly": {"t": ["a", "b"], "v": [1, 2]}}'), [
    ["hourly", records],
  ]);
  assert.deepEqual(found('{"t": {"0": "a", "1": "b"}, "v": {"0": 1, "1": 2}}'), [["", records]]);
  assert.deepEqual(found('{"v": {"2021": 1, "2020": 2}}'), [
    ["", '[{"index":2021,"v":1},{"index":2020,"v":2}]'],
  ]);
  assert.deepEqual(found('{"n": 2, "rates": {"a": {"v": 1}, "b": {"v": 2}}}'), [
    ["rates", '[{"key":"a","v":1},{"key":"b","v":2}]'],
  ]);
  assert.deepEqual(found('{"prices": [[5, 1], [6, 2]]}'), [
    ["prices", '[{"0":5,"1":1},{"0":6,"1":2}]'],
  ]);
});

test("nested values are flattened, with every digit, escape and key as it was", () => {
  const lines = String.raw`{"z": 1.10, "7": {"__proto__": 18446744073709551615}, "l": [1, {"a": "]"}]}
    {"z": NaN, "q\"": "\\\", {"}`;
  const first = String.raw`{"z":1.10,"7.__proto__":18446744073709551615,"l":"[1,{\"a\":\"]\"}]"}`;
  assert.deepEqual(found(lines), [["", String.raw`[${first},{"z":NaN,"q\"":"\\\", {"}]`]]);
});

test("nothing is offered for a table, for columns of unequal length, or for a cut file", () => {
  for (const text of [
    '[{"a": 1}, {"a": 2}]',
    '{"a": [1, 2]}',
    '{"columns": {"a": [1, 2]}}',
    '{"n": 2, "data": {"a": [1, 2], "b": [3]}}',
    '{"data": [{"a": 1}, {"a": 2}',
    '{"a": {"b": 1}}\n{"a": {"b": "x',
    "7",
    "",
  ])
    assert.deepEqual(found(text), [], text);
});
