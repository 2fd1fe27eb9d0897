"""POST /watch: several watches in one stream."""

import json
import re
import tempfile
import unittest
from pathlib import Path

from tests.support.events import Events
from tests.support.harness import Server
from tests.support.probes import wait_until

FULL = {"Authorization": "Bearer full"}
KEYS = "page graphs=sales-* rate=50 concurrency=2 watches=20\n"


class WatchMany(unittest.TestCase):
    def setUp(self):
        keys = Path(self.enterContext(tempfile.TemporaryDirectory())) / "read.keys"
        keys.write_text(KEYS)
        flags = ["--api-key", "full", "--read-key-file", keys, "--max-memory", "128M"]
        flags += ["--max-connections", 64, "--heartbeat", 0.2]
        self.server = self.enterContext(Server("--store", ":memory:", *flags))
        self.put("/variables/v", [1, 2])
        self.put("/graphs/sales-sum", {"code": "def f(k=1):\n    return v.sum() * k"})
        self.put("/graphs/secret", {"code": "v"})

    def put(self, path, body):
        self.assertLess(self.server.send("PUT", path, body, FULL).status, 300)

    def watch(self, *watches, key="full"):
        headers = {"Authorization": f"Bearer {key}"}
        events = Events(self.server.port, "/watch", headers, body={"watches": watches})
        self.addCleanup(events.close)
        return events

    def outcomes(self, events, count):
        """The next events' results, or their problems' codes, by id."""
        found = (events.next_numbered() for _ in range(count))
        return {n: data.get("code") or data["result"]["data"] for n, _, data in found}

    def refusal(self, events):
        return events.response.status, json.load(events.response)["code"]

    def topics(self):
        metrics = self.server.send("GET", "/metrics", None, FULL)
        return int(re.search(rb"\ntensord_watch_computations (\d+)", metrics.body)[1])

    def test_each_watch_takes_what_a_run_does_and_follows_writes(self):
        events = self.watch(
            {"graph": "sales-sum"},
            {"graph": "sales-sum", "query": {"k": "10"}},
            {"graph": "sales-sum", "body": '{"feed": {"k": 100}}'},
            {"query": {"code": "v.max()"}},
            {"body": json.dumps({"code": "v[0] + format.sum()", "feed": {"format": [1] * 20_000}})},
            {"graph": "sales-sum"},
            {"query": {"code": "7"}},
        )
        self.assertEqual(self.outcomes(events, 7), dict(enumerate([3, 30, 300, 2, 20_001, 3, 7])))
        self.assertEqual(self.topics(), 6)
        self.put("/variables/v", [5, 6])
        self.assertEqual(self.outcomes(events, 6), dict(enumerate([11, 110, 1100, 6, 20_005, 11])))
        self.assertEqual(events.block(), [": heartbeat"])
        events.close()
        wait_until(lambda: self.topics() == 0)

    def test_a_mistake_is_only_its_own_watchs(self):
        events = self.watch(
            {"graph": "later"},
            {"graph": "sales-sum", "body": "{"},
            {"query": {"code": "1 +"}},
            {"query": {"code": "td.assign('v', 0)"}},
            {},
            {"graph": "sales-sum", "query": {"format": "csv"}},
        )
        expected = ["not_found", "bad_json", "bad_program", "bad_method", "missing_argument", 3]
        self.assertEqual(self.outcomes(events, 6), dict(enumerate(expected)))
        self.put("/graphs/later", {"code": "v[1]"})
        self.assertEqual(self.outcomes(events, 1), {0: 2})

    def test_a_scoped_key_reaches_only_its_graphs_though_a_wider_key_watches_the_same(self):
        watches = [
            {"graph": "sales-sum", "body": '{"feed": {"k": 2}}'},
            {"graph": "secret"},
            {"query": {"code": "v"}},
            {"body": '{"code": "v"}'},
            {"graph": "sales-sum", "body": '{"feed": {"k": {"variable": "v"}}}'},
        ]
        self.assertEqual(self.outcomes(self.watch(*watches), 5)[1], [1, 2])
        expected = dict(enumerate([6, *["forbidden"] * 4]))
        self.assertEqual(self.outcomes(self.watch(*watches, key="page"), 5), expected)
        self.assertEqual(self.refusal(self.watch(*watches, key="none")), (401, "unauthorized"))

    def test_different_watches_count_towards_the_keys_limit_and_the_servers(self):
        many = [{"graph": "sales-sum", "query": {"k": str(k)}} for k in range(257)]
        self.assertEqual(self.refusal(self.watch(*many[:21], key="page")), (429, "rate_limited"))
        self.assertEqual(self.topics(), 0)
        for _ in range(2):
            outcomes = self.outcomes(self.watch(*many[:20], key="page"), 20)
            self.assertEqual(outcomes, {k: 3 * k for k in range(20)})
        self.assertEqual(self.refusal(self.watch(*many)), (413, "too_large"))
        self.assertEqual(self.refusal(self.watch(*many[:256])), (503, "overloaded"))
        self.assertEqual(self.topics(), 20)

    def test_bodies_keep_to_their_share_of_memory(self):
        def padded(k, size):
            return {"graph": "sales-sum", "body": f'{{"feed": {{"k": {k}}}}}' + " " * size}

        self.assertEqual(self.refusal(self.watch(padded(0, 9 << 20))), (413, "too_large"))
        held = [self.watch(padded(k, 6 << 20)) for k in (1, 2)]
        self.assertEqual([self.outcomes(events, 1) for events in held], [{0: 3}, {0: 6}])
        self.assertEqual(self.refusal(self.watch(padded(3, 6 << 20))), (503, "overloaded"))
        held[0].close()
        wait_until(lambda: self.topics() == 1)
        self.assertEqual(self.outcomes(self.watch(padded(3, 6 << 20)), 1), {0: 9})

    def test_a_malformed_list_is_refused(self):
        for watches, pointer in [
            ([], "/watches"),
            ("monthly", "/watches"),
            (["monthly"], "/watches/0"),
            ([{"graph": "a"}, {"graph": "a/b"}], "/watches/1/graph"),
            ([{"grahp": "a"}], "/watches/0/grahp"),
            ([{"query": "k=1"}], "/watches/0/query"),
            ([{"query": {"k": 1}}], "/watches/0/query/k"),
            ([{"body": {"feed": {}}}], "/watches/0/body"),
        ]:
            with self.subTest(watches):
                reply = self.server.send("POST", "/watch", {"watches": watches}, FULL)
                self.assertEqual((reply.status, reply.json()["pointer"]), (422, pointer))
