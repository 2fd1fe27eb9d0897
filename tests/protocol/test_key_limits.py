"""A key's limits on requests a second, on requests at once and on watches."""

import contextlib
import socket
import time
import unittest

from tests.support.events import Events
from tests.support.keys import KeyedServer, bearer
from tests.support.probes import wait_until

KEYS = """
slow rate=3
narrow graphs=g concurrency=2
few\tgraphs=g  watches=2 concurrency=1
public graphs=g
reader
"""
RUN, WATCH = "/graphs/g/run", "/graphs/g/watch"


class LimitTest(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(
            KeyedServer(KEYS, "--max-connections", 64, "--timeout", 300, "--max-memory", "256M")
        )
        self.server.succeed("PUT", "/variables/v", 1)
        self.server.succeed("PUT", "/graphs/g", {"code": "def f(k=1):\n return {'out': v * k}"})

    def status(self, key, path=RUN):
        return self.server.send("GET", path, None, bearer(key)).status

    def watch(self, key, query=""):
        events = Events(self.server.port, WATCH + query, bearer(key))
        return self.enterContext(contextlib.closing(events))

    def assert_limited(self, reply, option):
        self.assertEqual((reply.status, reply.headers["Retry-After"]), (429, "1"))
        self.assertEqual(reply.json()["code"], "rate_limited")
        self.assertIn(option, reply.json()["detail"])

    def stall(self, key):
        """A request that has been let in, and has yet to send its body."""
        peer = self.enterContext(socket.create_connection(("127.0.0.1", self.server.port), 120))
        head = f"POST {RUN} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {key}\r\n"
        peer.sendall(f"{head}Content-Length: 2\r\nExpect: 100-continue\r\n\r\n".encode())
        self.assertEqual(peer.recv(25, socket.MSG_WAITALL), b"HTTP/1.1 100 Continue\r\n\r\n")
        return peer

    def test_the_rate_allows_a_burst_and_then_so_many_a_second(self):
        start, statuses = time.monotonic(), []
        while statuses.count(429) < 20:
            statuses.append((reply := self.server.send("GET", RUN, None, bearer("slow"))).status)
            self.assertEqual(self.status("reader"), 200)
            self.assertLessEqual(statuses.count(200), 3 + 3 * (time.monotonic() - start))
        self.assertEqual((statuses[:3], set(statuses)), ([200] * 3, {200, 429}))
        self.assert_limited(reply, "rate=")
        self.assertEqual(self.status("slow", "/healthz"), 200)
        time.sleep(int(reply.headers["Retry-After"]))
        self.assertEqual([self.status("slow") for _ in range(3)], [200] * 3)

    def test_concurrency_counts_requests_until_they_end_in_any_way(self):
        answered, dropped = self.stall("narrow"), self.stall("narrow")
        self.assert_limited(self.server.send("GET", RUN, None, bearer("narrow")), "concurrency=")
        reply = self.server.send("POST", "/v2/models/graph.g/infer", {}, bearer("narrow"))
        self.assertEqual((reply.status, list(reply.json())), (429, ["error"]))
        self.assertEqual(self.status("public"), 200)
        self.server.rewrite(KEYS + "new\n")
        self.assertEqual(self.status("narrow"), 429)
        answered.sendall(b"{}")
        self.assertEqual(answered.recv(12, socket.MSG_WAITALL), b"HTTP/1.1 200")
        for path, status in [(RUN, 200), ("/ops", 403), (RUN + "?k=[", 400)] * 3:
            self.assertEqual(self.status("narrow", path), status)
        self.stall("narrow")
        self.assertEqual(self.status("narrow"), 429)
        dropped.close()
        wait_until(lambda: self.status("narrow") == 200, 120)

    def test_open_watches_have_a_limit_of_their_own(self):
        first, second = self.watch("few"), self.watch("few", "?k=2")
        self.assertEqual((first.summary(), second.summary()), (1, 2))
        self.assert_limited(self.server.send("GET", WATCH, None, bearer("few")), "watches=")
        self.assertEqual(self.status("few"), 200)
        first.close()
        wait_until(lambda: self.watch("few").response.status == 200, 120)

    def test_a_key_with_options_leaves_half_of_the_connections_to_others(self):
        statuses = [self.watch("public").response.status for _ in range(33)]
        self.assertEqual(statuses, [200] * 32 + [429])
        self.assertEqual(self.watch("reader").summary(), 1)

    def test_a_keys_watches_hold_only_its_share_of_memory_for_their_feeds(self):
        def stream(key, k):
            watch = {"graph": "g", "query": {"k": f"[{k}{' ' * 7_000_000}]"}}
            events = Events(self.server.port, "/watch", bearer(key), body={"watches": [watch]})
            return self.enterContext(contextlib.closing(events))

        streams = [stream("public", k) for k in range(3)]
        self.assertEqual([each.response.status for each in streams], [200, 200, 429])
        self.assertEqual([stream("reader", k).response.status for k in range(3)], [200, 200, 503])
        streams[0].close()
        wait_until(lambda: stream("public", 2).response.status == 200, 120)

    def test_runs_of_watches_beyond_the_concurrency_wait_and_are_not_lost(self):
        watches = {k: self.watch("narrow", f"?k={k}") for k in range(1, 21)}
        for value in range(2, 6):
            self.server.succeed("PUT", "/variables/v", value)
            watches.popitem()[1].close()
        for k, watch in watches.items():
            watch.until(5 * k)

    def test_a_keys_further_watches_wait_for_its_own_and_hold_up_no_other(self):
        code = "def f(k: int = 0):\n a = np.ones((2000, 2000) if k else (1, 1)) * v\n"
        code += " for _ in range(k): a = np.sin(a)\n return {'out': a.max()}"
        self.server.succeed("PUT", "/graphs/g", {"code": code})
        endless = [self.watch("narrow", f"?k={k}") for k in (9000, 9001)]
        waiting = self.watch("narrow")
        self.assertEqual(self.watch("reader").summary(), 1)
        metrics = self.server.succeed("GET", "/metrics").body.decode()
        self.assertIn("\ntensord_watch_runs_total 1\n", metrics)
        endless[0].close()
        self.assertEqual(waiting.summary(), 1)
