"""Reading parts of variables and tables that are larger than memory, in one snapshot."""

import contextlib
import itertools
import json
import select
import threading

import numpy as np

from tests.support.forms import NPY, npy, op, variable
from tests.support.harness import Client
from tests.support.large import MIB, LargeTest
from tests.support.postgres import PostgresTest
from tests.support.probes import memory_of, metric, wait_until


class RegionTest(LargeTest):
    def random_index(self, size):
        start, stop = sorted(self.rng.integers(0, size + 1, 2).tolist())
        step = int(self.rng.choice([1, 1, 2, 3, 17, max(1, size // 3)]))
        choices = [slice(None), start % size, slice(start, stop, step), slice(stop, start, -step)]
        return choices[self.rng.integers(len(choices))]

    def random_slice(self, array, most):
        while True:
            index = tuple(self.random_index(size) for size in array.shape)
            if np.size(array[index]) <= most:
                parts = ((i.start, i.stop, i.step) if isinstance(i, slice) else [i] for i in index)
                return index, ",".join(":".join(map(str, part)) for part in parts)

    def test_slices_and_rows_match_numpy(self):
        self.start("--max-memory", "8M")
        arrays = {
            "cube": self.rng.random((70, 190, 210), np.float32),
            "wide": self.rng.integers(0, 1 << 60, (5, 270_001)),
            "narrow": self.rng.integers(0, 255, (3_000_017, 3), np.uint8),
            "deep": self.rng.integers(0, 999, (41, 7, 1, 130, 3, 9), np.int16),
            "words": self.texts(45_000).reshape(-1, 3),
        }
        for name, array in arrays.items():
            self.fill(name, array, min(len(array), 13))
        for (name, array), _ in itertools.product(arrays.items(), range(12)):
            most = 2000 if name == "words" else 100_000
            index, text = self.random_slice(array, most)
            self.assert_holds(name, array[index], text)
            got = self.evaluate("index", input=variable(name), slice=text)
            np.testing.assert_array_equal(got, array[index], f"{name}[{text}]")
            rows = self.rng.integers(0, len(array), self.rng.integers(most // array[0].size + 1))
            got = self.evaluate("gather", params=variable(name), indices=rows)
            np.testing.assert_array_equal(got, array[rows], name)

    def test_positions_count_from_the_rows_that_are_kept(self):
        self.start("--max-memory", "4M")
        array = np.arange(1_500_000, dtype=np.int32).reshape(-1, 1000)
        self.fill("v", array[:-1], 9)
        self.call("append", name="v", value=array[-1:], keep_last=1234)
        self.assert_holds("v", array[-1234:, 7], ":,7")
        self.assertEqual(self.run_code("v[a:b, 3].sum()", a=1, b=9), array[-1233:-1225, 3].sum())

    def test_a_slice_takes_memory_for_its_result(self):
        self.start("--max-memory", "16M")
        cube = self.rng.random((400, 200, 200), np.float32)
        self.fill("cube", cube, 20)
        self.start("--max-memory", "1G")
        self.run_code("np.arange(3).sum()")
        before = memory_of(self.server.process, "VmHWM")
        self.assert_holds("cube", cube[:, 50, 60], ":,50,60")
        self.assertEqual(self.run_code("cube[:, y, ::7].max()", y=3), cube[:, 3, ::7].max())
        self.assertLess(metric(self.server, "memory_used_bytes"), MIB)
        self.assertLess(memory_of(self.server.process, "VmHWM") - before, cube.nbytes / 2)

    def test_what_outgrows_memory_midway_streams_and_gives_the_same_bits_again(self):
        self.start("--max-memory", "8M")
        x = self.rng.random((1400, 1000), np.float32)
        self.fill("x", x, 7)
        code = "(x - x.mean(0)).std(1)"
        first = self.run_code(code)
        np.testing.assert_allclose(first, (x - x.mean(0)).std(1), rtol=1e-5)
        self.run_code("x.max()")
        self.assertGreater(metric(self.server, "memory_used_bytes"), x.nbytes)
        np.testing.assert_array_equal(self.run_code(code), first)

    def test_what_is_cached_does_not_decide_whether_a_request_streams(self):
        self.start("--max-memory", "8M")
        x = self.rng.random((1400, 1000), np.float32)
        self.fill("x", x, 7)
        code = "y = np.sort(x[:250], axis=None)\n(y * y[::-1]).sum()"
        first = self.run_code(code)
        self.run_code("x.max()")
        self.assertEqual(self.run_code(code), first)
        self.run_code("x.max()")
        self.assert_holds("x", x[::2, ::2], "::2,::2")

    def test_a_variable_that_is_fed_streams_too(self):
        self.start("--max-memory", "4M")
        x = self.rng.integers(0, 1000, (1500, 1000), np.int32)
        self.fill("v", x, 12)
        self.assertEqual(self.run_code("x.max(1).sum()", x=variable("v")), x.max(1).sum())
        self.assertEqual(self.run_code("x[5, 6]", x=variable("v", slice="::-1")), x[-6, 6])

    def test_a_writer_streams_what_it_reads(self):
        self.start("--max-memory", "4M")
        x = self.rng.integers(0, 1000, (1500, 1000), np.int32)
        self.fill("x", x, 12)
        self.call("assign", name="top", value=op("max", input=variable("x"), axis=0))
        self.assert_holds("top", x.max(0))

    def test_a_program_reads_only_the_rows_and_columns_that_it_uses(self):
        self.start("--max-memory", "2M")
        for start in range(0, 300_000, 10_000):
            rows = "".join(f"{i},{i % 7}.5,k{i % 3}\n" for i in range(start, start + 10_000))
            self.send("POST", "/tables/t", f"a,b,c\n{rows}".encode(), {"Content-Type": "text/csv"})
        self.assertEqual(self.run_code("t.a.max() + t.b.max()"), 299_999 + 6.5)
        self.assertEqual(self.run_code("t.c.iloc[250_000]"), "k1")
        csv = self.send("GET", "/tables/t?rows=::-149999", headers={"Accept": "text/csv"}).body
        self.assertEqual(csv.split()[1:], [b'299999,0.5,"k2"', b'150000,4.5,"k0"', b'1,1.5,"k1"'])


class SnapshotTest(LargeTest):
    """Each write keeps something true of the whole, which no mix of two versions would."""

    shape = (1250, 1000)
    flags = ()

    def read_while_writing(self, write, code, want, readers=2):
        """Reads begin until there have been 20 writes, which go on until each is answered."""
        enough, finished = threading.Event(), threading.Semaphore(0)

        def read(client):
            try:
                answers = [self.run_code(code, client)]
                while not enough.is_set():
                    answers.append(self.run_code(code, client))
                return np.unique(answers).tolist()
            finally:
                finished.release()

        def keep_writing(client):
            try:
                for count in range(1, 21):
                    write(client, count)
            finally:
                enough.set()
            for _ in range(readers):
                while not finished.acquire(blocking=False):
                    write(client, count := count + 1)

        _, *answers = self.in_parallel([keep_writing] + [read] * readers)
        self.assertEqual(answers, [[want]] * readers)

    def test_updates(self):
        self.start("--max-memory", "4M", *self.flags)
        self.fill("v", np.zeros(self.shape, np.int32), 10)

        def write(client, count):
            rows = np.repeat(np.int32([[count], [-count]]), self.shape[1], 1)
            body = {"name": "v", "indices": [0, self.shape[0] - 1], "updates": rows}
            self.send("POST", "/scatter_update", body, client=client)

        self.read_while_writing(write, "v.sum() + (v - v.sum(0)).sum()", 0, readers=5)

    def test_assigns(self):
        self.start("--max-memory", "4M", *self.flags)
        self.fill("zeros", np.zeros(self.shape, np.int32), 10)
        self.put("v", np.zeros(50_000, np.int64))

        def write(client, count):
            self.run_code("len(td.assign('v', np.full(50_000, int(n))))", client, n=count)

        self.read_while_writing(write, "int(v[0]) - v[int(zeros.sum()) + 7]", 0)

    def test_appends_that_drop_rows(self):
        self.start("--max-memory", "4M", *self.flags)
        rows, width = self.shape
        self.fill("v", np.repeat(np.arange(rows, dtype=np.int32)[:, None], width, 1), 10)

        def write(client, count):
            added = np.arange(270, dtype=np.int32) + rows + 270 * (count - 1)
            body = npy(np.repeat(added[:, None], width, 1))
            self.send("POST", f"/append?name=v&keep_last={rows}", body, NPY, client=client)

        self.read_while_writing(write, "(v - v.min()).sum()", width * rows * (rows - 1) // 2)


class LongReadTest(LargeTest):
    def test_it_holds_up_no_writer_and_no_other_reader(self):
        self.start("--max-memory", "16M")
        self.fill("v", np.zeros((4500, 1000), np.int32), 10)
        endless = json.dumps({"code": "s = 0\nfor _ in range(1000):\n    s = (v - s).max()\ns"})
        readers = [
            self.enterContext(contextlib.closing(Client(self.server.port))) for _ in range(5)
        ]
        for reader in readers:
            reader.connection.request("POST", "/run", endless)

        def write_and_read():
            body = {"name": "v", "indices": np.arange(4000, 4500), "updates": next(counts)}
            self.send("POST", "/scatter_update", body)
            self.assert_holds("v", np.full(2, body["updates"], np.int32), "-2:,0")
            return self.snapshots_are_kept()

        counts = itertools.count(1)
        wait_until(write_and_read)
        for _ in range(3):
            write_and_read()
        answered, _, _ = select.select([reader.connection.sock for reader in readers], [], [], 0)
        self.assertEqual(answered, [])

    def snapshots_are_kept(self):
        return (self.folder / "tensord.db-wal").stat().st_size > 24 * MIB


class PostgresLongReadTest(PostgresTest, LongReadTest):
    def snapshots_are_kept(self):
        return len(self.backends("xact_start < now() - interval '0.3 s'")) == 3


class MemorySnapshotTest(SnapshotTest):
    def make_store(self):
        return ":memory:"


class PostgresRegionTest(PostgresTest, RegionTest):
    pass


class PostgresSnapshotTest(PostgresTest, SnapshotTest):
    pass


class OneReaderSnapshotTest(PostgresTest, SnapshotTest):
    flags = ("--store-connections", 3)
    test_assigns = test_appends_that_drop_rows = None
