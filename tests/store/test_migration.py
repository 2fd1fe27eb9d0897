"""The frozen stores open on both databases, and format 1 is migrated whatever cuts that short."""

import itertools
import json
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.support.harness import BINARY
from tests.support.postgres import AWAIT_LOCK, PostgresTest
from tests.support.stateful import FROZEN, StoreTest, sqlite_format


class FrozenCase(StoreTest):
    def assert_whole(self, number):
        self.start()
        for path, want in json.loads((FROZEN / f"format-{number}.json").read_text("utf-8")).items():
            self.assertEqual(self.send("GET", path).json(), want, path)
        self.assertEqual(self.stored_format(), 2)
        self.assert_sound()


class FrozenTest(FrozenCase):
    def test_format_1_is_migrated_and_takes_tables(self):
        self.restore_frozen_store(1)
        self.assert_whole(1)
        self.send("PUT", "/tables/t", [{"a": "x"}], status=201)
        self.assert_whole(1)
        self.assertEqual(self.send("GET", "/tables/t?layout=records").json(), [{"a": "x"}])

    def test_format_2_reads_and_takes_appends(self):
        self.restore_frozen_store(2)
        self.assert_whole(2)
        row = {"at": "2024-10-27T02:30:00+01:00", "place": "Zürich", "value": 0.5, "ok": True}
        self.send("POST", "/tables/readings?keep_last=2", [row])
        self.start()
        rows = self.send("GET", "/tables/readings?layout=records").json()
        self.assertEqual((len(rows), rows[-1]), (2, row))

    def test_copy_leaves_its_source_unmigrated(self):
        self.restore_frozen_store(1)
        subprocess.run(
            [BINARY, "copy", self.store, self.folder / "copy.db"], check=True, capture_output=True
        )
        self.assertEqual(self.stored_format(), 1)

    def test_a_record_that_is_not_understood_is_refused(self):
        self.start()
        self.put("v", [1])
        self.stop()
        [(sound,)] = self.sql("SELECT count(*) FROM chunks")
        for value in [
            b"float128 1 0 -1 1",
            b"float64 1 0 -1 1\0more",
            b"table 1 0 -1 1",
            b"table 1 0 -1 1\0a\0float128\0",
            b"table 1 0 -1 1\0a\0float64\0\0b",
            b"table 1 0 -1 1\0a\0float64\0UTC",
            b"table 1 0 -1 1\0a\0float64\0\0a\0float64\0",
            b"table 1 0 -1 1 1\0a\0float64\0",
        ]:
            self.sql(f"UPDATE records SET value = {self.blob(value)} WHERE name = 'v'")
            self.start()
            for request in (
                ("GET", "/variables/v"),
                ("GET", "/tables/v"),
                ("PUT", "/variables/v", 1),
            ):
                self.assertIn(b"a newer tensord", self.send(*request, status=500).body)
            self.stop()
        self.assertEqual(self.sql("SELECT count(*) FROM chunks"), [(sound,)])

    def blob(self, value):
        return f"x'{value.hex()}'"


class PostgresFrozenTest(PostgresTest, FrozenTest):
    def blob(self, value):
        return f"decode('{value.hex()}', 'hex')"


class KillTest(FrozenCase):
    def is_killed_at(self, call, count):
        """Starts a server that dies as it makes that system call for the `count`th time."""
        inject = f"inject={call}:signal=KILL:when={count}"
        command = ["strace", "-o", os.devnull, "-e", inject, BINARY, "--port", "0", "--store"]
        with subprocess.Popen(
            [*command, self.store],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as tracer:
            said = tracer.stdout.readline()
            if said.startswith(b"strace:"):
                self.skipTest(f"processes cannot be traced here: {said.decode()}")
            if said:
                os.killpg(tracer.pid, signal.SIGKILL)
            tracer.stdout.read()  # which ends once the server has gone too
        return not said

    def test_at_each_write_and_sync(self):
        formats = set()
        for call in "pwrite64", "fdatasync":
            for count in itertools.count(1):
                self.stop()
                self.restore_frozen_store(1)
                if not self.is_killed_at(call, count):
                    break
                left = self.folder / f"{call}-{count}"
                left.mkdir()
                for file in self.folder.glob("tensord.db*"):
                    shutil.copy(file, left)
                formats.add(sqlite_format(left / "tensord.db"))
                self.assert_whole(1)
        self.assertEqual(formats, {1, 2})


class PostgresKillTest(PostgresTest, FrozenCase):
    def test_before_and_during_the_commit(self):
        for at_commit in False, True:
            self.stop()
            self.restore_frozen_store(1)
            self.trigger("tensord_totals", AWAIT_LOCK, at_commit, "UPDATE")
            command = [BINARY, "--port", "0", "--store", self.store]
            with self.holding_lock(7), subprocess.Popen(command) as server:
                try:
                    self.await_waiters(1)
                finally:
                    server.kill()
                self.await_waiters(0)
            self.assertEqual(self.stored_format(), 1)
            self.assert_whole(1)

    def test_replicas_that_start_together_all_serve(self):
        self.restore_frozen_store(1)
        self.trigger("tensord_totals", AWAIT_LOCK, event="UPDATE")
        with ThreadPoolExecutor(2) as threads:
            with self.holding_lock(7):
                starting = [threads.submit(self.launch) for _ in range(2)]
                self.await_waiters(1)
                self.await_waiters(1, "transactionid")
            replicas = [self.enterContext(replica.result()) for replica in starting]
        for replica in replicas:
            self.send("GET", "/variables/scalar", client=replica)
        self.assertEqual(self.stored_format(), 2)
