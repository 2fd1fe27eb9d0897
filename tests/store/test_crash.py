"""An acknowledged write survives SIGKILL, and has been synced so that it would a power cut."""

import http.client
import itertools
import re
import threading
import time

import numpy as np

from tests.support.forms import op
from tests.support.stateful import StoreTest

WIDTHS = [1, 3000, 200_000]  # within a page, across pages, across chunks


class CrashTest(StoreTest):
    kills = 50

    def write_until_killed(self, width, client, has_written):
        """Each write adds 1 to a whole vector, and appends its new value to a log."""
        total = op("max", input=op("assign_add", name=f"vector{width}", value=1))
        body = {"name": f"log{width}", "value": total}
        try:
            while True:
                key = {"Idempotency-Key": f"{width}-{self.acknowledged[width]}"}
                self.send("POST", "/append", body, key, client=client)
                self.acknowledged[width] += 1
                has_written.set()
        except (ConnectionError, http.client.HTTPException):
            pass

    def crash_during_writes(self):
        has_written = {width: threading.Event() for width in WIDTHS}

        def kill(_):
            has_written[self.rng.choice(WIDTHS)].wait(60)
            time.sleep(self.rng.random() * 0.02)
            self.server.process.kill()

        writers = [
            lambda client, width=width: self.write_until_killed(width, client, has_written[width])
            for width in WIDTHS
        ]
        self.in_parallel([*writers, kill])
        self.kill()

    def test_no_acknowledged_write_is_lost_or_torn(self):
        """The write in flight may have landed. Its repeat, after the restart, then adds nothing."""
        self.start()
        self.acknowledged = dict.fromkeys(WIDTHS, 0)
        for width in WIDTHS:
            self.put(f"vector{width}", np.zeros(width))
            self.put(f"log{width}", [])
        for _ in range(self.kills):
            self.crash_during_writes()
            self.start()
            for width, acknowledged in self.acknowledged.items():
                count = len(self.get(f"log{width}"))
                self.assertIn(count, [acknowledged, acknowledged + 1])
                self.assert_holds(f"log{width}", np.arange(count) + 1.0)
                self.assert_holds(f"vector{width}", np.full(width, float(count)))
        self.assertGreaterEqual(sum(self.acknowledged.values()), self.kills)
        self.stop()
        self.assert_sound()


def events(trace):
    """W for a write to the log, S for a sync of it that has succeeded, A for an answer of 2xx."""
    syncing = set()
    for thread, call in (line.split(None, 1) for line in trace.splitlines()):
        if re.match(r"pwrite64\(\d+<[^>]*-wal>", call):
            yield "W"
        elif re.match(r"f(data)?sync\(\d+<[^>]*-wal>", call):
            syncing.add(thread)
        elif '"HTTP/1.1 2' in call:
            yield "A"
        if thread in syncing and "unfinished" not in call:
            syncing.remove(thread)
            yield "S" if call.endswith("= 0") else ""


class SyncTest(StoreTest):
    def test_a_sync_comes_before_each_acknowledgement(self):
        writes = [
            ("PUT", "/variables/v", np.zeros(200_000)),
            ("POST", "/append", {"name": "v", "value": 1}),
            (
                "POST",
                "/run",
                {"nodes": {"n": op("max", input=op("assign_add", name="v", value=1))}},
            ),
            ("PUT", "/graphs/g", {"nodes": {"n": 1}}),
            ("DELETE", "/graphs/g", None),
            ("DELETE", "/variables/v", None),
        ] * 3
        with self.traced("pwrite64,/sync$,/^send,write,writev") as trace:
            for write in writes:
                self.send(*write)
        order = "".join(event for event, _ in itertools.groupby(events(trace.read_text())))
        *before_each, _ = order.split("A")
        self.assertEqual([part[-2:] for part in before_each], ["WS"] * len(writes))
