"""The store's file: whose it is, its limits, full disks, old formats, backup and restore."""

import contextlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import threading
import time

import numpy as np

from tests.support.forms import NPY, npy, op, variable
from tests.support.harness import BINARY, ROOT
from tests.support.stateful import FROZEN, StoreTest

KIB, MIB = 1 << 10, 1 << 20


class RefusalTest(StoreTest):
    def files(self):
        """All but SQLite's index of the log, which any reader may build again."""
        kept = [path for path in self.folder.iterdir() if not path.name.endswith("-shm")]
        return {path.name: path.read_bytes() for path in kept if path.is_file()}

    def assert_refused(self, reason):
        before = self.files()
        command = [BINARY, "--port", "0", "--store", self.store]
        result = subprocess.run(command, capture_output=True, text=True, timeout=60)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn(reason, result.stderr)
        self.assertTrue(self.files() == before, "the files changed")

    def test_a_newer_format(self):
        self.start()
        self.stop()
        self.sql("PRAGMA user_version = 3")
        self.assert_refused("format version 3")

    def test_a_newer_format_that_is_only_in_the_log(self):
        self.start()
        self.sql("PRAGMA user_version = 3")
        self.kill()
        self.assertEqual(self.store.read_bytes()[60:64], b"\0\0\0\2")
        self.assert_refused("format version 3")

    def test_other_programs_files(self):
        self.sql("CREATE TABLE records (name TEXT)")
        self.assert_refused("other program")
        for content in [b"x", b"date,wind\n" * 1000]:
            self.store.write_bytes(content)
            self.assert_refused("other program")
        self.assertEqual(list(self.folder.iterdir()), [self.store])

    def test_what_is_no_file(self):
        os.mkfifo(self.store)
        self.assert_refused("not an ordinary file")

    def test_a_store_that_is_in_use(self):
        self.start()
        self.put("v", 1)
        self.assert_refused("another tensord")
        self.call("assign_add", name="v", value=1)
        self.assert_holds("v", 2.0)


class ContentTest(StoreTest):
    def test_the_frozen_store_reads_and_takes_writes(self):
        self.restore_frozen_store(1)
        self.sql(f"UPDATE records SET version = {int(time.time())} WHERE kind = 3")
        self.start()
        for path, want in json.loads((FROZEN / "format-1.json").read_text("utf-8")).items():
            self.assertEqual(self.send("GET", path).json(), want, path)
        self.assertEqual(self.put("gone", b"1", {"Idempotency-Key": "frozen"}).json()["version"], 1)
        self.assertEqual(self.put("gone", 1, status=201).json()["version"], 4)
        self.call("append", name="window", value=[[30, 900]], keep_last=5)
        self.start()
        self.assert_holds("window", np.arange(26, 31, dtype="int32") ** 2, ":,1")

    def test_small_appends_merge_and_trimmed_rows_go(self):
        self.start()
        for i in range(300):
            self.call("append", name="all", value=i)
            self.call("append", name="last", value=i, keep_last=10)
        rows = self.sql(
            "SELECT count(*), sum(size) FROM chunks GROUP BY variable ORDER BY variable"
        )
        self.assertLessEqual(rows[0][0], np.log2(300))
        self.assertLessEqual(rows[1][1], 8 * 50)

    def test_damage_is_reported_and_can_be_deleted(self):
        self.start()
        values = {"short": [1, 2], "lost": [1, 2], "text": ["a", "b"], "sound": [1, 2]}
        for name, value in values.items():
            self.put(name, value)
        self.stop()
        self.sql("UPDATE chunks SET bytes = '0', size = 1 WHERE variable IN ('short', 'text')")
        self.sql("DELETE FROM chunks WHERE variable = 'lost'")
        self.start()
        for name in ["short", "lost", "text"]:
            self.assertIn(b"damaged", self.send("GET", f"/variables/{name}", status=500).body)
            self.delete(name)
        self.assert_holds("sound", [1.0, 2.0])

    def test_a_long_graph_and_a_long_list(self):
        self.start()
        text = json.dumps({"nodes": {"a": list(range(500_000))}}).encode()
        self.send("PUT", "/graphs/long", text)
        self.assertEqual(self.send("GET", "/graphs/long").body, text)
        names = [f"{'aB_0'[i % 4]}{'-.z'[i % 3]}{i}" for i in range(2100)]
        nodes = {f"n{i}": op("assign", name=name, value=i) for i, name in enumerate(names)}
        self.send("POST", "/run", {"nodes": nodes})
        self.assertEqual(list(self.listing()), sorted(names))
        self.start()
        self.assertEqual(self.call("stack", values=[*map(variable, names)])["data"], [*range(2100)])


class RepeatedReadTest(StoreTest):
    def test_only_the_first_read_after_a_write_asks_the_database(self):
        paths = ["/graphs/g/run", "/graphs/g", "/variables/v", "/variables/v?slice=1:"]
        with self.traced("fcntl,/^send") as trace:  # SQLite takes a lock for each snapshot
            self.put("v", [1, 2, 3])
            self.send("PUT", "/graphs/g", {"nodes": {"n": op("sum", input=variable("v"))}})
            answers = [self.send("GET", path).body for path in paths * 2]
        self.assertEqual(answers[4:], answers[:4])
        before_each = trace.read_text().split("HTTP/1.1 200")[:-1]
        self.assertEqual(["-shm" in calls for calls in before_each], [True] + [False] * 7)

    def test_more_names_than_are_remembered_keep_their_own_values(self):
        self.start()
        names = {f"v{i}": i for i in range(700)}
        nodes = {name: op("assign", name=name, value=value) for name, value in names.items()}
        self.send("POST", "/run", {"nodes": nodes})
        for _ in range(2):
            self.assertEqual({name: self.get(name) for name in names}, names)
            total = self.call("sum", input=op("stack", values=[variable(name) for name in names]))
            self.assertEqual(total["data"], sum(names.values()))

    def test_graphs_around_the_longest_that_is_remembered(self):
        self.start()
        for length in 4095, 4096, 4097:
            text = b'{"nodes":{"n":"%s"}}' % (b"x" * (length - 18))
            self.send("PUT", f"/graphs/{'g' * 128}", text)
            for _ in range(2):
                self.assertEqual(self.send("GET", f"/graphs/{'g' * 128}").body, text)

    def test_what_was_deleted_is_forgotten(self):
        self.start()
        self.put("a", 1)
        self.put("b", 2)
        both = {"x": variable("a"), "y": variable("b")}
        self.assertEqual([self.call("add", **both)["data"] for _ in range(2)], [3, 3])
        self.delete("a")
        self.assert_holds("b", 2.0)
        self.send("POST", "/add", both, status=404)


class InMemoryTest(StoreTest):
    def test_a_store_in_memory_leaves_no_file(self):
        self.store = ":memory:"
        self.start()
        self.put("v", 0)
        add = {"name": "v", "value": 1}
        self.in_parallel([lambda client: self.send("POST", "/assign_add", add, client=client)] * 8)
        self.assert_holds("v", 8.0)
        self.assertEqual(os.listdir(self.server.folder.name), ["log"])


class FullCase(StoreTest):
    """Variables are named by number, and `self.held` has what each should hold."""

    def setUp(self):
        super().setUp()
        self.held = {}

    def write(self, size, status=(201, 507)):
        name, array = f"v{self.rng.integers(1 << 60)}", self.rng.integers(0, 256, size, "uint8")
        reply = self.put(name, npy(array), NPY, status=status)
        if reply.status == 507:
            self.assertEqual(reply.json()["code"], "store_full")
            self.assertNotIn("ETag", reply.headers)
        else:
            self.held[name] = array
        return reply.status != 507

    def fill(self):
        for size in [200 * KIB, 20 * KIB, 500, 0]:
            self.assertFalse(all(self.write(size) for _ in range(1000)), "it never fills")

    def assert_nothing_lost(self):
        self.assertEqual(set(self.listing()), set(self.held))
        for name, array in self.held.items():
            self.assert_holds(name, array)

    def drop(self, names):
        for name in names:
            self.delete(name)
            del self.held[name]

    def check_recovery(self, *flags, prefix=()):
        self.start(*flags, prefix=prefix)
        for stop in [self.stop, self.kill]:
            self.write(8 * MIB, 507)
            self.fill()
            first = next(iter(self.held))
            self.send("POST", f"/append?name={first}", npy(np.zeros(MIB, "uint8")), NPY, 507)
            self.assert_nothing_lost()
            stop()
            self.start(*flags, prefix=prefix)
            self.assert_nothing_lost()
            self.drop(sorted(self.held, key=lambda name: len(self.held[name]))[::2])
            self.write(100 * KIB, 201)
        self.stop()
        self.assert_sound()


class LimitTest(FullCase):
    def test_max_store(self):
        self.check_recovery("--max-store", "1M")

    def test_a_store_over_its_limit_can_shrink(self):
        self.start()
        self.put("v", np.zeros(1000))
        self.put("w", 1)
        self.start("--max-store", "1K")
        problem = self.send("POST", "/append", {"name": "v", "value": 1}, status=507).json()
        self.assertIn("--max-store", problem["detail"])
        for step in [1, -1] * 30 + [1]:  # each draws a new lineage, and none may take more room
            self.call("assign_add", name="v", value=step)
        self.delete("w", {"Idempotency-Key": "k" * 200})
        self.put("v", [1])
        self.call("append", name="v", value=2)


class DiskTest(FullCase):
    def mount_small_disk(self):
        command = ["mount", "-t", "tmpfs", "-o", "size=3m", "tmpfs", self.folder]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            self.skipTest(f"a small disk cannot be mounted here: {result.stderr.strip()}")
        self.addCleanup(subprocess.run, ["umount", self.folder], check=True)
        self.addCleanup(self.stop)

    def take_all_free_space(self):
        with self.assertRaises(OSError), (self.folder / "other").open("ab") as other:
            other.write(bytes(4 * MIB))
        self.assertEqual(shutil.disk_usage(self.folder).free, 0)

    def test_a_limit_on_file_size(self):
        self.check_recovery(prefix=["prlimit", f"--fsize={2 * MIB}"])

    def test_a_full_disk(self):
        self.mount_small_disk()
        self.check_recovery()

    def test_another_file_fills_the_disk(self):
        self.mount_small_disk()
        for interrupt in [lambda: None, self.stop, self.kill]:
            self.start()
            for size in [300 * KIB, 10, 10]:
                self.write(size, 201)
            interrupt()
            self.take_all_free_space()
            if not self.server:
                self.start()
            self.write(MIB, 507)
            self.assert_nothing_lost()
            self.drop(list(self.held))
            self.write(100 * KIB, 201)
            (self.folder / "other").unlink()
            self.write(400 * KIB, 201)
            self.drop(list(self.held))


@contextlib.contextmanager
def long_reader(store):
    """Holds a snapshot from outside the server, as a backup does."""
    with contextlib.closing(sqlite3.connect(f"file:{store}?mode=ro", uri=True)) as database:
        database.execute("BEGIN")
        database.execute("SELECT * FROM totals").fetchall()
        yield database


class LogTest(StoreTest):
    SIZE = 4 * MIB
    BOUND = 16 * MIB + 2 * SIZE * 1.02  # pages have headers, and the log's frames do too

    def log_size(self):
        return (self.folder / "tensord.db-wal").stat().st_size

    def rewrite(self, times, client=None):
        """Gives the size of the log after each write."""
        body, sizes = npy(np.zeros(self.SIZE, "uint8")), []
        for _ in range(times):
            self.put("written", body, NPY, client=client)
            sizes.append(self.log_size())
        return sizes

    def beside_readers(self, job):
        """A slice of a variable that is not in memory is read from the file each time."""
        self.start()
        self.put("read", npy(np.arange(MIB)), NPY)
        self.start()
        is_done = threading.Event()

        def read(client):
            while not is_done.is_set():
                got = self.get("read", "1:900000:100", client)
                self.assertTrue(np.array_equal(got, np.arange(1, 900_000, 100)))

        def write(client):
            try:
                return job(client)
            finally:
                is_done.set()

        return self.in_parallel([read] * 8 + [write])[-1]

    def test_it_stays_short_under_readers_that_never_pause(self):
        self.assertLess(max(self.beside_readers(lambda c: self.rewrite(30, c))), self.BOUND)

    def test_writes_go_on_through_a_backup_and_then_it_shrinks(self):
        def write(client):
            with long_reader(self.store) as backup:
                during = self.rewrite(12, client)
                names = backup.execute("SELECT name FROM records WHERE kind = 1").fetchall()
                self.assertEqual(names, [("read",)])
            return during, self.rewrite(12, client)

        during, after = self.beside_readers(write)
        self.assertGreater(during[-1], self.BOUND)
        self.assertLess(max(after[1:]), self.BOUND)

    def test_no_write_sleeps_for_a_backup(self):
        """SQLite waits for a lock by sleeping, and nothing else makes a writer sleep."""
        self.start()
        self.put("v", 0)
        self.stop()
        limits = {"flags": ("--max-store", "6M"), "prefix": ("prlimit", f"--fsize={30 * MIB}")}
        with self.traced("/nanosleep,fdatasync", **limits) as trace, long_reader(self.store):
            self.rewrite(5)
            for size, reason in (self.SIZE, b"--max-store"), (16 * MIB, b"disk is full"):
                refused = self.put("more", npy(np.zeros(size, "uint8")), NPY, status=507)
                self.assertIn(reason, refused.body)
                self.call("assign_add", name="v", value=1)
            self.assert_holds("v", 2.0)
            calls = trace.read_text()
        committers = set(re.findall(r"^(\d+) +fdatasync\(.*-wal>", calls, re.M))
        self.assertTrue(committers)
        self.assertFalse(committers & set(re.findall(r"^(\d+) +\w*nanosleep", calls, re.M)))


class BackupTest(StoreTest):
    def follow_manual(self, heading):
        manual = (ROOT / "docs" / "store.md").read_text("utf-8")
        commands = re.search(rf"^## {heading}$.*?```sh\n(.*?)```", manual, re.M | re.S)[1]
        subprocess.run(["sh", "-ec", commands], cwd=self.folder, check=True)

    def test_a_backup_taken_during_writes_restores_one_moment(self):
        self.start()
        self.put("count", 0)
        self.put("rows", np.zeros((0, 500)))
        tag = self.put("large", npy(np.arange(MIB)), NPY).headers["ETag"]
        row = op("add", x=np.zeros((1, 500)), y=op("assign_add", name="count", value=1))
        is_writing, is_backed_up = threading.Event(), threading.Event()

        def write(client):
            while not is_backed_up.is_set():
                self.send("POST", "/append", {"name": "rows", "value": row}, client=client)
                is_writing.set()

        def back_up(_):
            try:
                is_writing.wait(60)
                self.follow_manual("Backup")
            finally:
                is_backed_up.set()

        self.in_parallel([write, back_up])
        lost = self.put("large", 1)
        self.kill()
        self.follow_manual("Restore")
        self.start()
        self.assertGreater(self.get("count"), 0)
        self.assert_holds("rows", np.arange(self.get("count")) + 1, ":,-1")
        self.assert_holds("large", np.arange(MIB))
        again = self.put("large", variable("count"), {"If-Match": tag})
        self.assertEqual(again.json()["version"], lost.json()["version"])
        self.assertNotEqual(again.headers["ETag"], lost.headers["ETag"])
