"""scatter_update writes only what changes, and caches fetch only that."""

import functools
import itertools
import re
import subprocess
from pathlib import Path

import numpy as np

from tests.support.forms import op, ref, variable
from tests.support.harness import BINARY, Server
from tests.support.large import MIB, CountingRelay, LargeTest
from tests.support.postgres import PostgresTest
from tests.support.probes import memory_of, metric


class ModelTest(LargeTest):
    """Random updates among appends and reads, beside the same ones in NumPy."""

    def follow(self, make_rows, count, steps):
        self.start()
        self.model, self.make_rows = make_rows(count), make_rows
        self.put("v", self.model)
        moves = [self.update] * 3 + [self.read_all] * 3
        moves += [self.fill_rows, self.append, self.run_several, self.fetch_result, self.gather]
        for _ in range(steps):
            self.rng.choice(moves)()
        self.read_all()
        self.start()
        self.read_all()
        self.assert_sound()
        self.delete("v")
        self.assertEqual(self.sql("SELECT count(*) FROM records WHERE name = 'v'"), [(0,)])

    def next_update(self):
        indices = self.rng.integers(0, len(self.model), self.rng.choice([0, 1, 1, 2, 9]))
        indices = np.concatenate([indices, indices[:1]]) if self.rng.random() < 0.3 else indices
        updates = self.make_rows(len(indices))
        for index, row in zip(indices, updates):
            self.model[index] = row
        return {"name": "v", "indices": indices, "updates": updates}

    def next_append(self):
        rows = self.make_rows(self.rng.choice([1, 5]))
        keep = len(self.model) - int(self.rng.integers(-5, 9))
        self.model = np.concatenate([self.model, rows])[-keep:]
        return {"name": "v", "value": rows, "keep_last": keep}

    def update(self):
        self.call("scatter_update", **self.next_update())

    def append(self):
        self.call("append", **self.next_append())

    def fill_rows(self):
        indices = self.rng.integers(0, len(self.model), (2, 2))
        value = self.make_rows(1).reshape(-1)[:1].reshape(())
        self.model[indices] = value
        self.call("scatter_update", name="v", indices=indices, updates=value)

    def run_several(self):
        lines, feed = [], {}
        for i in range(4):
            if self.rng.random() < 0.5:
                _, feed[f"i{i}"], feed[f"x{i}"] = self.next_update().values()
                lines.append(f"w = td.scatter_update('v', i{i}, x{i})")
            else:
                _, feed[f"x{i}"], keep = self.next_append().values()
                lines.append(f"w = td.append('v', x{i}, keep_last={keep})")
        is_used = self.rng.random() < 0.3
        got = self.run_code("\n".join([*lines, "w" if is_used else "len(w)"]), **feed)
        np.testing.assert_array_equal(got, self.model if is_used else len(self.model))

    def fetch_result(self):
        written = op("scatter_update", **self.next_update())
        np.testing.assert_array_equal(self.evaluate("index", input=written, slice=":"), self.model)

    def gather(self):
        rows = self.rng.integers(0, len(self.model), 20)
        got = self.evaluate("gather", params=variable("v"), indices=rows)
        np.testing.assert_array_equal(got, self.model[rows])

    def read_all(self):
        self.assert_holds("v", self.model)

    def test_a_small_vector(self):
        self.follow(lambda count: self.rng.integers(0, 1 << 15, count, "int16"), 300, 80)

    def test_rows_that_straddle_chunks(self):
        self.follow(lambda count: self.rng.random((count, 1501)), 400, 50)

    def test_strings(self):
        self.follow(lambda count: (self.texts(2 * count) * 12).reshape(-1, 2), 500, 40)

    def test_a_sparse_variable_becomes_dense(self):
        sparse = {"dense_shape": [3, 2], "indices": [[0, 1]], "values": [7]}
        for write in [
            lambda: self.call("scatter_update", name="v", indices=[2], updates=5),
            lambda: self.run_code("td.scatter_update('v', [2], 5)\n0"),
        ]:
            self.start()
            self.put("v", sparse)
            self.start()
            write()
            self.assertEqual(self.get("v").tolist(), [[0, 7], [0, 0], [5, 5]])

    def test_concurrent_updates_lose_none(self):
        self.start()
        self.put("v", np.zeros((600, 1000), np.int64))

        def write(row, client):
            for count in range(1, 9):
                body = {"name": "v", "indices": [row], "updates": count}
                self.send("POST", "/scatter_update", body, client=client)
                self.assertEqual(self.run_code("v.max(1)[row]", client, row=row), count)

        self.in_parallel([functools.partial(write, 75 * i) for i in range(8)])
        self.assertEqual(self.run_code("v.sum()"), 8 * 8 * 1000)


class CostTest(LargeTest):
    def setUp(self):
        super().setUp()
        self.model = self.rng.random((10_000, 768), np.float32)

    def process_bytes(self, field):
        counts = Path(f"/proc/{self.server.process.pid}/io").read_text()
        return int(re.search(rf"{field}: (\d+)", counts)[1])

    def bytes_written(self):
        return self.process_bytes("wchar")

    def update(self, row, **options):
        self.model[row] = self.rng.random(768, np.float32)
        body = {"name": "v", "indices": [row], "updates": self.model[row : row + 1]}
        return self.send("POST", "/scatter_update", body, **options)

    def test_one_row_of_a_variable_that_is_larger_than_memory(self):
        self.start("--max-memory", "8M")
        self.fill("v", self.model, 20)
        self.start("--max-memory", "8M")
        write = op("scatter_update", name="v", indices=[341], updates=2)
        graph = {"nodes": {"write": write, "shape": op("shape", input=ref("write"))}}
        for request in [
            lambda: self.update(9_999),
            lambda: self.send("POST", "/run", graph | {"fetch": ["shape"]}),
            lambda: self.run_code("td.scatter_update('v', [5000], v[1:2] + 1)\n0"),
            lambda: self.run_code("len(td.append('v', v[:1]))"),
            lambda: self.send("POST", "/run", {"code": "td.scatter_update('v', [7], 3)"}),
        ]:
            before = self.bytes_written()
            request()
            self.assertLess(self.bytes_written() - before, 5 * MIB)
        reply = self.send("POST", "/run", {"code": "td.scatter_update('v', [0], 1),"}, status=413)
        self.assertTrue(reply.json()["detail"].endswith("leave it unused"), reply.body)
        self.model[7], self.model[341], self.model[5000] = 3, 2, self.model[1] + 1
        want = np.concatenate([self.model, self.model[:1]])
        np.testing.assert_array_equal(self.run_code("v.min(1)"), want.min(1))
        self.assert_holds("v", want[340:343], "340:343")

    def test_the_cache_catches_up_in_place(self):
        self.start()
        self.fill("v", self.model, 20)
        self.start()
        self.run_code("v.max()")
        peak, read = memory_of(self.server.process, "VmHWM"), self.process_bytes("rchar")
        for row in [0, 341, 341, 9_999]:
            self.update(row)
            np.testing.assert_array_equal(self.run_code("v.max(1)"), self.model.max(1))
        self.assertLess(self.process_bytes("rchar") - read, self.model.nbytes / 2)
        self.assertLess(memory_of(self.server.process, "VmHWM") - peak, self.model.nbytes / 2)

    def test_a_loop_of_updates_writes_each_chunk_once(self):
        self.start()
        self.put("v", np.zeros(200_000, np.int64))
        before = self.bytes_written()
        self.run_code("for i in range(100):\n    td.scatter_update('v', [i % 70 * 2000], i)\n0")
        self.assertLess(self.bytes_written() - before, 5 * MIB)
        self.assertEqual(self.run_code("v.sum()"), sum(range(30, 100)))

    def test_a_cache_that_the_log_has_left_behind_reads_all(self):
        self.start()
        self.put("v", np.zeros(30 * MIB, np.uint8))
        for i in range(70):
            self.call("scatter_update", name="v", indices=np.arange(30) * MIB + i, updates=1)
        self.assertEqual(self.run_code("v.sum()"), 70 * 30)
        [(size,)] = self.sql("SELECT length(value) FROM records WHERE kind = 5")
        self.assertEqual(size, 68 * 30 * 24)

    def test_tags_keys_and_a_full_store(self):
        self.model = self.model[:1000]
        self.start()
        tag = self.put("v", self.model).headers["ETag"]
        stored = metric(self.server, "store_bytes")
        self.start("--max-store", "1M")
        self.assertNotEqual(self.update(7, headers={"If-Match": tag}).headers["ETag"], tag)
        self.assertEqual(metric(self.server, "store_bytes"), stored)
        body = {"name": "v", "indices": [8], "updates": 0}
        self.send("POST", "/scatter_update", body, {"If-Match": tag}, status=412)
        self.send("POST", "/scatter_update", body, {"Idempotency-Key": "k"}, status=507)
        self.assert_holds("v", self.model)
        self.stop()
        copy = self.folder / "copy.db"
        subprocess.run([BINARY, "copy", self.store, copy], check=True, capture_output=True)
        with Server("--store", copy) as other:
            np.testing.assert_array_equal(self.get("v", client=other), self.model)


class TextTest(LargeTest):
    def test_a_cached_copy_that_cannot_catch_up_is_in_no_reader_s_way(self):
        long = ["x" * 100_000]
        for how, count in itertools.product(["append", "scatter_update"], [30, 40, 100]):
            with self.subTest(how=how, count=count):
                self.start("--max-memory", "8M")
                self.put("v", ["a" * 1500] * 1000)
                for first in range(1, count, 10):
                    if how == "append":
                        self.call(how, name="v", value=long * 10)
                    else:
                        rows = np.arange(first, first + 10)
                        self.call(how, name="v", indices=rows, updates=long * 10)
                got = self.evaluate("gather", params=variable("v"), indices=[0])
                self.assertEqual(got.tolist(), ["a" * 1500])
                kept = 1000 if how == "append" else 1000 - count
                lengths = op("string_length", input=variable("v"))
                self.assertEqual(self.evaluate("sum", input=lengths), kept * 1500 + count * 100_000)

    def test_one_write_stores_no_more_of_it_than_fits_in_memory(self):
        self.start("--max-memory", "8M")
        self.put("v", ["a"] * 100)
        text, rows = "x" * 100_000, np.arange(100)
        repeated = op("tile", input=[text], multiples=[100])
        for request in [
            ("PUT", "/variables/v", repeated),
            ("POST", "/append", {"name": "v", "value": repeated}),
            ("POST", "/scatter_update", {"name": "v", "indices": rows, "updates": repeated}),
            ("POST", "/scatter_update", {"name": "v", "indices": rows, "updates": text}),
        ]:
            self.assertIn("9.537M of text", self.send(*request, status=413).json()["detail"])
        for part in np.split(rows, 2):
            self.call("scatter_update", name="v", indices=part, updates=text)
        self.assert_holds("v", np.array([text] * 2, object), "49:51")


class PostgresModelTest(PostgresTest, ModelTest):
    pass


class PostgresCostTest(PostgresTest, CostTest):
    test_a_cache_that_the_log_has_left_behind_reads_all = None  # which would write 2 GiB here

    def bytes_written(self):
        return self.cluster.sql("SELECT pg_current_wal_insert_lsn() - '0/0'")[0][0]

    def test_another_replica_fetches_only_what_changed(self):
        self.start()
        words = self.texts(30_000)
        self.fill("v", self.model, 20)
        self.put("words", words)
        relay = self.enterContext(CountingRelay(self.cluster.port))
        url = self.cluster.url(f"-csearch_path={self.schema}", ports=[relay.port])
        other = self.enterContext(Server("--store", url))
        self.run_code("v.max()", other)
        self.get("words", client=other)
        before = relay.received
        self.assertGreater(before, self.model.nbytes)
        for row in [5, 7_000, 341, 5]:
            self.update(row)
        self.call("append", name="v", value=self.model[:2], keep_last=9_000)
        want = np.concatenate([self.model, self.model[:2]])[-9_000:]
        np.testing.assert_array_equal(self.run_code("v.max(1)", other), want.max(1))
        self.assertLess(relay.received - before, MIB / 16)
        words[20_000] = "new"
        self.call("scatter_update", name="words", indices=[20_000], updates=["new"])
        np.testing.assert_array_equal(self.get("words", client=other), words)
        self.assertLess(relay.received - before, 1.5 * MIB)
