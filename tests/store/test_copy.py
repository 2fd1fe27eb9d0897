"""tensord copy FROM TO."""

import json
import shutil
import subprocess
import sys
import threading

import numpy as np

from tests.support.forms import NPY, npy, op, variable
from tests.support.harness import BINARY, Server
from tests.support.postgres import PASSWORD, PostgresTest, new_schema, schema_url
from tests.support.probes import metric
from tests.support.stateful import FROZEN

MIB = 1 << 20

# A child's peak starts at its parent's, and the tests' own would hide any. So a small one runs it.
PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class CopyTest(PostgresTest):
    def copy(self, *places, status=0, prefix=()):
        done = subprocess.run(
            [*prefix, BINARY, "copy", *places], capture_output=True, text=True, timeout=300
        )
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotIn(PASSWORD, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def serve(self, store):
        self.store = store
        self.start()

    def answers(self, paths):
        replies = [self.send("GET", path) for path in paths]
        return [(reply.body, reply.headers["ETag"]) for reply in replies]

    def test_everything_survives_each_direction(self):
        stores = [self.folder / "a.db", self.store, schema_url(new_schema())]
        stores += [self.folder / "b.db", self.folder / "c.db"]
        shutil.copyfile(FROZEN / "format-1.db", stores[0])
        self.serve(stores[0])
        key = {"Idempotency-Key": "k" * 255}
        self.put("long", ["a" * (3 * MIB), "b"])
        first = self.put("large", npy(np.arange(MIB // 2)), NPY | key)
        self.send("PUT", "/graphs/long", {"nodes": {"a": [0] * MIB}})
        paths = [*json.loads((FROZEN / "format-1.json").read_text("utf-8"))]
        paths += ["/variables/long", "/variables/large?format=npy", "/graphs/long"]
        want = self.answers(paths)
        for source, target in zip(stores, stores[1:]):
            self.stop()
            said = self.copy(source, target)
            self.serve(target)
            stored = int(metric(self.server, "store_bytes"))
            self.assertRegex(
                said, rf"^copied 20 variables, 2 graphs, \d receipts?, {stored} bytes$"
            )
            self.assertTrue(self.answers(paths) == want)
            again = self.put("large", npy(np.arange(MIB // 2)), NPY | key, status=201)
            self.assertEqual(
                (again.body, again.headers["Idempotent-Replayed"]), (first.body, "true")
            )
        self.assertEqual(self.put("gone", 1).json()["version"], 4)
        self.assert_sound()

    def test_tables_and_programs_survive_each_direction(self):
        stores = [self.folder / "a.db", self.store, self.folder / "b.db"]
        shutil.copyfile(FROZEN / "format-2.db", stores[0])
        want = json.loads((FROZEN / "format-2.json").read_text("utf-8"))
        for source, target in zip(stores, stores[1:]):
            self.stop()
            self.copy(source, target)
            self.serve(target)
            self.assertEqual({path: self.send("GET", path).json() for path in want}, want)

    def test_a_live_source_gives_one_moment(self):
        self.start()
        names = [f"v{i}" for i in range(30)]
        run = {"nodes": {name: op("append", name=name, value=1) for name in names}}
        self.send("POST", "/run", run)
        is_copied = threading.Event()

        def write(client):
            while not is_copied.is_set():
                self.send("POST", "/run", run, client=client)

        def copy(_):
            try:
                self.copy(self.store, self.folder / "a.db")
            finally:
                is_copied.set()

        self.in_parallel([write, copy])
        self.serve(self.folder / "a.db")
        rows = self.call("stack", values=[*map(variable, names)])["data"]
        self.assertEqual(np.unique(rows).tolist(), [1])

    def test_memory_does_not_grow_with_the_store(self):
        def peak(source, target):
            prefix = ["env", "ASAN_OPTIONS=quarantine_size_mb=1", sys.executable, "-Sc", PRINT_PEAK]
            return int(self.copy(source, target, prefix=prefix).splitlines()[1])

        def peaks(name):
            file = self.folder / name
            return np.array([peak(source, file), peak(file, schema_url(new_schema()))])

        source = self.store
        self.start()
        self.put("v", op("ones", shape=[MIB // 2]))
        small = peaks("small.db")
        self.put("v", op("ones", shape=[8 * MIB]))
        self.assertLess(max(peaks("large.db") - small), 32 * MIB)

    def test_a_failure_leaves_the_target_empty(self):
        source = shutil.copyfile(FROZEN / "format-1.db", self.folder / "a.db")
        self.start()
        self.trigger("records", "IF new.kind = 2 THEN RAISE disk_full; END IF")
        self.assertIn("nothing was copied", self.copy(source, self.store, status=1))
        self.assertEqual(self.sql("TABLE records; TABLE chunks"), [])
        self.sql("DROP FUNCTION hook CASCADE")
        self.copy(source, self.store)

        self.put("large", op("ones", shape=[MIB]))
        small_disk = ["prlimit", f"--fsize={2 * MIB}"]
        self.assertIn(
            "full", self.copy(self.store, self.folder / "b.db", status=1, prefix=small_disk)
        )
        self.assertIn("19 variables", self.copy(self.store, self.folder / "b.db"))

    def test_a_target_must_be_empty(self):
        source = shutil.copyfile(FROZEN / "format-1.db", self.folder / "a.db")
        for target in [self.store, self.folder / "b.db"]:
            self.serve(target)
            for _ in range(9):
                self.put("mine", 1)
            self.stop()
            self.assertIn('the variable "mine"', self.copy(source, target, status=1))
            self.start()
            self.assertEqual(list(self.listing()), ["mine"])
            self.delete("mine")
            self.stop()
            self.copy(source, target)
            self.start()
            self.assertEqual(self.put("mine", 1).json()["version"], 10)

    def test_a_source_must_be_there(self):
        target = self.folder / "b.db"
        for source, reason in [
            (self.folder / "a.db", "no store"),
            (self.store, "no store"),
            (":memory:", "keeps nothing"),
            (self.cluster.url(login=f"app:{PASSWORD}2"), "authentication"),
        ]:
            self.assertIn(reason, self.copy(source, target, status=1))
        self.assertEqual(self.sql("SELECT to_regclass('tensord_totals') IS NULL"), [("t",)])
        with Server() as running:
            in_use = f"{running.folder.name}/tensord.db"
            self.assertIn("has it open", self.copy(in_use, target, status=1))
        self.cluster.stop()
        self.assertIn("cannot connect", self.copy(self.store, target, status=1))
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assertIn("Usage", self.copy(target, status=2))
