"""A server whose key files a test rewrites."""

import json
import signal
import tempfile
import time
from pathlib import Path

from tests.support.harness import Server

FULL = "secret-full"


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def reload(server, count=1):
    """Sends SIGHUP, and gives the `count` lines that the server logs about it."""

    def events():
        whole_lines = server.log.read_text().split("\n")[:-1]
        return [json.loads(line) for line in whole_lines if '"event":' in line]

    before, deadline = len(events()), time.monotonic() + 120
    server.process.send_signal(signal.SIGHUP)
    while len(logged := events()[before:]) < count:
        assert server.process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)
    return logged


class KeyedServer(Server):
    """Its own requests have a full key. `lines` are its read-key file."""

    def __init__(self, lines, *flags):
        self.key_folder = tempfile.TemporaryDirectory()
        self.key_file = Path(self.key_folder.name) / "read.keys"
        self.key_file.write_text(lines)
        keys = ("--api-key", FULL, "--read-key-file", self.key_file)
        super().__init__("--store", ":memory:", "--threads", 2, *keys, *flags, headers=bearer(FULL))

    def rewrite(self, lines):
        self.key_file.write_text(lines)
        return reload(self)[0]

    def close(self, expected_status=0):
        self.key_folder.cleanup()
        super().close(expected_status)
