"""What the tests of variables share: a store that outlasts its server, and short ways to use it."""

import contextlib
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import numpy as np

from tests.support.forms import decoded, encoded
from tests.support.harness import ROOT, Client, Server, exit_status

FROZEN = ROOT / "tests" / "store"


def sqlite_format(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


class StoreTest(unittest.TestCase):
    """Each test has a folder, and starts servers on the store in it, one at a time."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.store = self.make_store()
        self.rng = np.random.default_rng(1)
        self.server = None
        self.addCleanup(self.stop)

    def make_store(self):
        return self.folder / "tensord.db"

    def restore_frozen_store(self, number):
        for file in self.folder.glob("tensord.db*"):
            file.unlink()
        shutil.copyfile(FROZEN / f"format-{number}.db", self.store)

    def stored_format(self):
        return sqlite_format(self.store)

    def start(self, *flags, prefix=()):
        """Stops any server first, so no variable is in memory afterwards."""
        self.stop()
        self.server = self.launch(*flags, prefix=prefix)

    def launch(self, *flags, prefix=()):
        return Server(
            "--store", self.store, "--threads", 2, "--timeout", 300, *flags, prefix=prefix
        )

    def stop(self, expected_status=0):
        server, self.server = self.server, None
        if server:
            server.close(expected_status)

    @contextlib.contextmanager
    def traced(self, calls, flags=(), prefix=()):
        """Runs a server under strace. Yields a file that afterwards holds those system calls."""
        trace = self.folder / "trace"
        strace = ["strace", "-f", "-y", "-o", trace, "-e", calls]
        result = subprocess.run([*strace, "true"], capture_output=True, text=True)
        if result.returncode != 0:
            self.skipTest(f"processes cannot be traced here: {result.stderr.strip()}")
        # The leak check cannot run under a tracer.
        no_leak_check = f"ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}:detect_leaks=0"
        self.start(*flags, prefix=[*strace, "-E", no_leak_check, *prefix])
        tracer = self.server.process
        server = int(Path(f"/proc/{tracer.pid}/task/{tracer.pid}/children").read_text())
        try:
            yield trace
        finally:
            os.kill(server, signal.SIGTERM)
            exit_status(tracer)

    def kill(self):
        self.server.process.kill()
        self.server.process.wait()
        self.stop(-9)

    def send(self, method, path, body=None, headers=None, status=(200, 201, 204), client=None):
        """Arrays may stand anywhere in the body. Checks the status."""
        reply = (client or self.server).send(method, path, encoded(body), headers)
        allowed = status if isinstance(status, tuple) else (status,)
        self.assertIn(reply.status, allowed, f"{method} {path}: {reply.body[:500]}")
        return reply

    def put(self, name, value, headers=None, **options):
        return self.send("PUT", f"/variables/{name}", value, headers, **options)

    def delete(self, name, headers=None, **options):
        return self.send("DELETE", f"/variables/{name}", None, headers, **options)

    def call(self, op_name, **arguments):
        return self.send("POST", f"/{op_name}", arguments).json()

    def get(self, name, part="", client=None):
        path = f"/variables/{name}?layout=b64&slice={quote(part)}"
        return decoded(self.send("GET", path, client=client).json())

    def listing(self):
        return {row.pop("name"): row for row in self.send("GET", "/variables").json()["variables"]}

    def assert_holds(self, name, want, part=""):
        got = self.get(name, part)
        want = np.asarray(want, object if isinstance(want, str) else None)
        self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape), f"{name}[{part}]")
        self.assertTrue(np.array_equal(got, want), f"{name}[{part}] is {got}, not {want}")

    def in_parallel(self, jobs):
        """Calls each with a connection of its own, and returns the results."""

        def run(job):
            with contextlib.closing(Client(self.server.port)) as client:
                return job(client)

        self.server.connection.close()  # or the server may, for idling
        with ThreadPoolExecutor(len(jobs)) as threads:
            return list(threads.map(run, jobs))

    def sql(self, statement):
        with contextlib.closing(sqlite3.connect(self.store, isolation_level=None)) as database:
            return database.execute(statement).fetchall()

    def assert_sound(self):
        self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])
