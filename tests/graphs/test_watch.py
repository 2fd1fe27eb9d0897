"""GET /graphs/NAME/watch."""

import json
import random
import tempfile
import threading
import unittest
from pathlib import Path

from tests.support.events import Events
from tests.support.harness import Client, Server, whole_log
from tests.support.probes import metric, wait_until
from tests.support.tls import SecureClient, self_signed
from tests.support.wire import Wire, long_run, request_bytes

V = {"variable": "v"}
SUM = {"op": "sum", "input": V}
SCALED = {"op": "multiply", "x": SUM, "y": {"ref": "k"}}
K = {"op": "placeholder", "default": 1}
RANDOM = {"op": "add", "x": SUM, "y": {"op": "random_uniform", "shape": [], "dtype": "float64"}}


def padding(count):
    """Takes four bytes of an event for each."""
    return {"op": "zeros", "shape": [count], "dtype": "float64"}


class WatchCase(unittest.TestCase):
    def start(self, *flags, key=None):
        self.server = self.enterContext(Server("--store", ":memory:", "--threads", 2, *flags))
        self.key = {"Authorization": f"Bearer {key}"} if key else {}

    def write(self, method, path, body=None):
        reply = self.server.send(method, path, body, self.key)
        self.assertLess(reply.status, 300, reply.body)

    def set(self, value, name="v"):
        self.write("PUT", f"/variables/{name}", value)

    def define(self, out, name="g", **others):
        fetch = ["out", *(node for node in others if node != "k")]
        self.write("PUT", f"/graphs/{name}", {"nodes": {"out": out, **others}, "fetch": fetch})

    def watch(self, query="", name="g", **options):
        events = Events(self.server.port, f"/graphs/{name}/watch{query}", **options)
        self.addCleanup(events.close)
        return events

    def metric(self, name):
        return metric(self.server, name)

    def await_metric(self, name, value):
        wait_until(lambda: self.metric(name) == value)


class EventsTest(WatchCase):
    def setUp(self):
        self.start()

    def test_an_event_is_the_answer_of_run_now_and_after_each_change(self):
        self.set([1, 2])
        self.define(SCALED, k=K, words=["two\nlines", "\r"], rows=V)
        query = "?k=10&layout=flat&nonfinite=null"
        events = self.watch(query, headers={"Accept-Encoding": "gzip"})
        headers = events.response.headers
        self.assertEqual(headers["Content-Type"], "text/event-stream")
        self.assertEqual(
            (headers["Cache-Control"], headers["X-Accel-Buffering"]), ("no-store", "no")
        )
        for value in (3, "NaN", None):
            answer = self.server.send("GET", f"/graphs/g/run{query}").body.decode()
            self.assertEqual(events.block(), ["event: result", f"data: {answer}"])
            if value:
                self.write("POST", "/append", {"name": "v", "value": value})

    def test_it_follows_graphs_and_variables_that_come_and_go(self):
        events = self.watch()
        self.assertEqual(
            events.next(), ("problem", self.server.send("GET", "/graphs/g/run").json())
        )
        for change, expected in [
            (lambda: self.define(SUM), "not_found"),
            (lambda: self.set([1, 2]), 3),
            (lambda: self.set([1, 2]), 3),
            (lambda: self.set(["a"]), "bad_dtype"),
            (lambda: self.set([5]), 5),
            (lambda: self.write("DELETE", "/variables/v"), "not_found"),
            (lambda: self.define({"variable": "w"}), "not_found"),
            (lambda: self.set(7, "w"), 7),
            (lambda: self.write("DELETE", "/graphs/g"), "not_found"),
            (lambda: self.define(8), 8),
        ]:
            change()
            self.assertEqual(events.summary(), expected)

    def test_other_writes_cause_no_run(self):
        self.set([1])
        graph = {"nodes": {"out": SUM, "unfetched": {"variable": "w"}}, "fetch": ["out"]}
        self.write("PUT", "/graphs/g", graph)
        events = self.watch()
        self.assertEqual(events.summary(), 1)
        self.set(1, "w")
        self.set(1, "g")
        self.define(1, "v")
        self.set([2])
        self.assertEqual(events.summary(), 2)
        self.assertEqual(self.metric("watch_runs_total"), 2)

    def test_a_watched_graph_never_writes(self):
        self.set(1)
        add = {"op": "assign_add", "name": "v", "value": 1}
        self.define(add)
        self.define(K, "fed")
        self.assertEqual(self.watch().summary(), "bad_method")
        feed = json.dumps(add, separators=(",", ":"))
        self.assertEqual(self.watch(f"?out={feed}", "fed").next()[0], "problem")
        self.assertEqual(self.server.send("GET", "/variables/v").json()["data"], 1)

    def test_what_no_write_could_mend_is_refused_outright(self):
        for method, path, body, status in [
            ("GET", "/graphs/-g/watch", None, 422),
            ("GET", "/graphs/g/watch?format=npy", None, 406),
            ("GET", "/graphs/g/watch?format=xml", None, 406),
            ("GET", "/graphs/g/watch?layout=round", None, 422),
            ("GET", "/graphs/g/watch", {"feed": {"k": 1}}, 422),
            ("POST", "/graphs/g/watch", None, 405),
        ]:
            self.assertEqual(self.server.send(method, path, body).json()["status"], status, path)
        self.define(SUM)
        self.assertEqual(self.watch("?k=1").summary(), "unknown_argument")

    def test_head_gives_the_headers_and_ends(self):
        reply = self.server.send("HEAD", "/graphs/g/watch")
        self.assertEqual((reply.status, reply.headers["Content-Type"]), (200, "text/event-stream"))
        wire = Wire(self.server.port)
        self.addCleanup(wire.close)
        wire.write(request_bytes("HEAD", "/graphs/g/watch") + request_bytes("GET", "/healthz"))
        self.assertEqual([wire.read_head()[:12] for _ in range(2)], [b"HTTP/1.1 200"] * 2)
        self.assertEqual(self.metric("watch_runs_total"), 0)

    def test_http_1_0_as_from_a_proxy(self):
        self.define(SUM)
        wire = Wire(self.server.port)
        self.addCleanup(wire.close)
        wire.write(b"GET /graphs/g/watch HTTP/1.0\r\n\r\n").read_head()
        for name in (b"problem", b"result"):
            lines = [wire.reader.readline() for _ in range(3)]
            self.assertEqual((lines[0], lines[2]), (b"event: %s\n" % name, b"\n"))
            self.set([1])

    def test_the_same_graph_and_feed_share_one_run(self):
        self.set([0])
        self.define(RANDOM, k=K)
        queries = [
            "?k=2&layout=flat",
            "?layout=flat&k=2&format=json",
            "?k=2&accessToken=a&layout=flat",
        ]
        crowd = [self.watch(queries[i % 3]) for i in range(30)]
        other = self.watch("?k=3&layout=flat")
        for step in (1, 2):
            (drawn,) = {events.summary()[0] for events in crowd}
            self.assertNotEqual(other.summary()[0], drawn)
            self.assertEqual(self.metric("watch_runs_total"), 2 * step)
            self.set([step])
        self.assertEqual((self.metric("watchers"), self.metric("watch_computations")), (31, 2))

    def test_clients_that_leave_are_forgotten(self):
        self.define(SCALED, k=K)
        before = self.metric("memory_used_bytes")
        for events in [self.watch(f"?k={i % 5}") for i in range(20)]:
            events.next()
            events.close()
        for name in ("watchers", "watch_computations", "watch_event_bytes"):
            self.await_metric(name, 0)
        self.await_metric("connections", 1)
        self.await_metric("memory_used_bytes", before)
        self.assertEqual(self.metric('requests_total{op="/graphs/*/watch"}'), 20)
        self.assertEqual(self.metric('errors_total{op="/graphs/*/watch",code="abandoned"}'), 0)

    def test_no_write_is_missed_or_seen_out_of_order(self):
        """Watches begin, and the graph turns to other variables, while those are being written."""
        chance, watchers = random.Random(6), []
        for step in range(1, 150):
            name = f"v{step}"
            self.set(2 * step, name)
            self.define({"op": "add", "x": {"variable": name}, "y": {"ref": "k"}}, k=K)
            wire = Wire(self.server.port)
            self.addCleanup(wire.close)
            wire.write(request_bytes("PUT", f"/variables/{name}", 2 * step + 1))
            events = self.watch(f"?k=0.{'0' * chance.randrange(1, 5)}")
            self.assertGreaterEqual(first := events.summary(), 2 * step)
            for older in watchers + [events] * (first == 2 * step):
                seen = older.until(2 * step + 1)
                self.assertEqual(seen, sorted(set(seen)))
            watchers.append(events)
            if len(watchers) > 3:
                watchers.pop(chance.randrange(4)).close()

    def test_concurrent_writers_end_in_the_last_value(self):
        def add():
            client = Client(self.server.port)
            for _ in range(100):
                client.send("POST", "/assign_add", {"name": "v", "value": 1})
            client.close()

        self.set(0)
        self.define(V)
        crowd = [self.watch() for _ in range(10)]
        threads = [threading.Thread(target=add) for _ in range(3)]
        for thread in threads:
            thread.start()
        for events in crowd:
            seen = events.until(300)
            self.assertEqual(seen, sorted(set(seen)))
        for thread in threads:
            thread.join()


class PressureTest(WatchCase):
    def test_a_slow_client_gets_the_newest_and_no_backlog(self):
        self.start()
        self.set([0])
        self.define(SUM, pad=padding(10_000))
        slow, quick = self.watch(receive_buffer=4096), self.watch()
        for value in range(1, 101):
            self.set([value])
            quick.until(value)
        self.assertLess(self.metric("watch_event_bytes"), 100_000)
        self.assertLessEqual(len(slow.until(100)), 6)

    def test_stalled_clients_are_cut_off_once_their_events_fill_a_share_of_memory(self):
        self.start("--max-memory", "16M", "--heartbeat", 3600)
        self.define(1, "quiet")
        quiet = self.watch(name="quiet")
        self.assertEqual(quiet.summary(), 1)
        self.define(SUM, pad=padding(200_000))
        for value in range(7):
            self.set([value])
            self.watch(receive_buffer=4096).response.read(1)
        wait_until(lambda: self.metric("watch_event_bytes") <= 4 << 20)
        self.assertGreater(self.metric("slow_clients_total"), 0)
        self.define(2, "quiet")
        self.assertEqual(quiet.summary(), 2)  # which has been as silent for as long

    def test_idle_watches_keep_only_a_share_of_memory(self):
        self.start("--max-memory", "16M")
        self.set([1])
        self.define(SCALED, k=K, pad=padding(200_000))
        crowd = {}
        for k in range(8):
            crowd[k] = self.watch(f"?k={k}")
            self.assertEqual(crowd[k].summary(), k)
        wait_until(lambda: self.metric("watch_event_bytes") <= 4 << 20)
        for k in crowd:
            late = self.watch(f"?k={k}")
            self.assertEqual(late.summary(), k)
            late.close()
        self.define(SCALED, k={"op": "placeholder"}, pad=1)
        self.assertEqual({events.next()[1]["pad"]["data"] for events in crowd.values()}, {1})

    def test_it_catches_up_by_itself_after_overload(self):
        self.start("--max-memory", "16M", "--min-rate", 1, "--timeout", 1_000_000)
        self.set([1])
        self.define(SUM, pad={"op": "sum", "input": {"op": "range", "start": 0, "limit": 1e6}})
        hog = Wire(self.server.port).write(request_bytes("POST", "/mean", b"{", 13 << 20))
        self.addCleanup(hog.close)
        wait_until(lambda: self.metric("memory_used_bytes") > 13 << 20)
        events = self.watch()
        self.assertEqual(events.summary(), "overloaded")
        failures = 'errors_total{op="/graphs/*/run",code="overloaded"}'
        wait_until(lambda: hog.write(b" ") and self.metric(failures) > 1)
        hog.close()
        self.assertEqual(events.summary(), 1)

    def test_long_watches_hold_up_neither_requests_nor_brief_watches(self):
        self.start("--timeout", 3600)
        for i in range(6):
            self.write("PUT", f"/graphs/long{i}", long_run(2000))
        crowd = [self.watch(name=f"long{i}") for i in range(6)]
        wait_until(lambda: self.metric("memory_used_bytes") > 12_000_000)
        self.define(SUM)  # which takes a compute thread
        events = self.watch()
        self.set([4])
        events.until(4)
        for events in crowd:
            events.close()
        wait_until(lambda: self.metric("memory_used_bytes") < 1_000_000)  # the work has stopped

    def fill_the_long_slots(self):
        """For a server with one thread. Gives the eight watches."""
        self.write("PUT", "/graphs/long", {"nodes": long_run(2000)["nodes"] | {"k": K}})
        blockers = [self.watch(f"?k={k}", "long") for k in range(8)]
        wait_until(lambda: self.metric("compute_queue_length") >= 7)
        # This needs the one heavy slot, which is free once the last blocker has proved long.
        self.define({"op": "string_length", "input": "text takes a compute thread"}, "brief")
        self.assertEqual(self.watch(name="brief").summary(), 27)
        return blockers

    def test_more_long_watches_than_slots_hold_up_no_brief_one(self):
        self.start("--timeout", 3600, "--threads", 1, "--heartbeat", 0.1)
        self.fill_the_long_slots()
        for k in range(8, 12):
            self.watch(f"?k={k}", "long")
        self.set([1])
        self.define(SUM, words={"op": "string_length", "input": "text takes a compute thread"})
        events = self.watch()
        for value in range(1, 4):
            self.assertEqual(events.summary(), value)
            self.set([value + 1])

    def test_a_burst_of_writes_makes_one_run(self):
        self.start("--timeout", 3600, "--threads", 1, "--heartbeat", 0.1)
        self.set([0])
        nodes = long_run(8)["nodes"]
        self.write("PUT", "/graphs/g", {"nodes": nodes | {"slow": nodes["out"], "out": SUM}})
        events = self.watch()
        self.assertEqual(events.summary(), 0)
        blockers = self.fill_the_long_slots()
        runs = self.metric("watch_runs_total")
        for value in range(1, 51):
            self.set([value])
        for blocker in blockers:
            blocker.close()
        self.assertEqual(events.summary(), 50)
        self.assertEqual(self.metric("watch_runs_total"), runs + 1)

    def test_watchers_leave_connections_for_others(self):
        self.start("--max-connections", 16, "--cors-origin", "*", "--no-auth")
        crowd = [self.watch() for _ in range(14)]
        self.assertEqual({events.summary() for events in crowd}, {"not_found"})
        refused = self.watch(headers={"Origin": "https://app.example"}).response
        self.assertEqual(
            (refused.status, refused.headers["Access-Control-Allow-Origin"]), (503, "*")
        )
        self.assertIn("--max-connections", json.load(refused)["detail"])
        wait_until(lambda: self.metric("connections") == 15)
        probe = Client(self.server.port)
        self.addCleanup(probe.close)
        self.assertEqual(probe.send("GET", "/healthz").status, 200)


class ConnectionTest(WatchCase):
    def test_heartbeats_fill_a_silence(self):
        self.start("--heartbeat", 0.1)
        self.define(1)
        events = self.watch()
        self.assertEqual(events.summary(), 1)
        self.assertEqual([events.block() for _ in range(3)], [[": heartbeat"]] * 3)

    def test_a_token_must_be_a_read_key_and_is_never_shown(self):
        self.start("--api-key", "full-secret", "--read-key", "read+secret", key="full-secret")
        self.define(1)
        self.assertEqual(self.watch("?access_token=read%2Bsecret").summary(), 1)
        self.assertEqual(self.watch(headers=self.key).summary(), 1)
        self.assertNotIn("secret", str(self.watch("?access_token=read%2Bsecret&x=1").next()))
        for path, status in [
            ("g/watch", 401),
            ("g/watch?access_token=", 401),
            ("g/watch?access_token=read+secret", 401),
            ("g/watch?access_token=read%2Bsecret%00", 401),
            ("g/watch?access_token=full-secret", 403),
            ("g/watch?access_token=read%2Bsecret&format=npy", 406),
            ("g/run?access_token=read%2Bsecret", 401),
            ("g?access_token=read%2Bsecret", 401),
        ]:
            reply = self.server.send("GET", f"/graphs/{path}")
            self.assertEqual(reply.status, status, path)
            self.assertNotIn("secret", f"{reply.headers}{reply.body}")
        log = whole_log(self.server)
        self.assertEqual(log.count('"path":"/graphs/g/watch","status":200'), 3)
        self.assertNotIn("secret", log)

    def test_sigterm_ends_streams_whatever_they_are_doing(self):
        self.start("--timeout", 3600)
        self.define(1)
        self.define(padding(1_000_000), "large")
        self.write("PUT", "/graphs/long", long_run(2000))
        idle = self.watch()
        self.assertEqual(idle.summary(), 1)
        self.watch(name="large", receive_buffer=4096).response.read(1)
        waiting = self.watch(name="long")
        self.server.process.terminate()
        self.assertEqual((idle.response.read(), waiting.response.read()), (b"", b""))
        self.assertEqual(self.server.process.wait(60), 0)

    def test_so_does_a_second_signal_during_the_delay(self):
        self.start("--shutdown-delay", 3600)
        events = self.watch()
        events.next()
        self.server.process.terminate()
        wait_until(lambda: self.server.send("GET", "/readyz").status == 503)
        self.define(1)
        self.assertEqual(events.summary(), 1)
        self.server.process.terminate()
        self.assertEqual(self.server.process.wait(60), 0)

    def test_over_tls(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        flags, context = self_signed(folder)
        self.start(*flags)
        self.server.connection = SecureClient(self.server.port, context).connection
        self.define(SUM, pad=padding(100_000))
        events, leaving = self.watch(context=context), self.watch(context=context)
        self.assertEqual((events.summary(), leaving.summary()), ("not_found", "not_found"))
        leaving.close()
        self.await_metric("watchers", 1)
        for value in range(5):
            self.set([value])
            self.assertEqual(events.summary(), value)
        self.server.process.terminate()
        self.assertEqual(events.response.read(), b"")
