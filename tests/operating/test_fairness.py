"""No client holds up another.

Nothing here is timed. The work in the way would take far longer than a client waits, so an answer
shows that it was not waited for. tests/bench/latency.py has the times.
"""

import io
import json
import threading
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from signal import SIGCONT, SIGSTOP

import numpy as np

from tests.support.events import Events
from tests.support.forms import NPY, npy
from tests.support.harness import Client, Server
from tests.support.probes import metric, wait_until
from tests.support.wire import Wire, long_run, request_bytes

MIB = 1 << 20
SQUARE = {"op": "ones", "shape": [64, 64], "dtype": "int64"}
SHORT = {"op": "sum", "input": {"op": "matmul", "a": SQUARE, "b": SQUARE}}


class Case(unittest.TestCase):
    def start(self, *flags):
        self.server = self.enterContext(Server("--timeout", 3600, "--min-rate", 1, *flags))

    def connect(self):
        return self.enterContext(closing(Wire(self.server.port)))

    def metric(self, name):
        return metric(self.server, name)


class Connections(Case):
    def test_any_number_that_are_ready_at_once_are_served(self):
        self.start("--threads", 1)
        for count in 1, 2, 64, *(n + d for n in (128, 256, 384, 512) for d in (-1, 0, 1)):
            with self.subTest(count), ExitStack() as stack:
                wires = [stack.enter_context(closing(Wire(self.server.port))) for _ in range(count)]
                probe = request_bytes("GET", "/healthz")
                for wire in wires:
                    wire.socket.settimeout(20)
                    wire.write(probe).read_reply()
                self.server.process.send_signal(SIGSTOP)
                for wire in wires:
                    wire.write(probe)
                self.server.process.send_signal(SIGCONT)
                self.assertEqual([wire.read_reply()[0] for wire in wires], [200] * count)


class Threads(Case):
    def start_long_requests(self, count):
        for _ in range(count):
            self.connect().write(request_bytes("POST", "/run", long_run(2000)))
        wait_until(lambda: self.metric("memory_used_bytes") > count * 13_000_000)

    def assert_short_one_is_answered(self):
        self.assertEqual(
            self.server.succeed("POST", "/identity", {"input": SHORT}).json()["data"], 64**3
        )

    def test_a_short_request_passes_long_ones(self):
        for threads, count in (1, 1), (2, 1), (2, 2), (1, 5):
            with self.subTest(threads=threads, count=count):
                self.start("--threads", threads)
                self.start_long_requests(count)
                self.assert_short_one_is_answered()
                self.assertEqual(self.metric("requests_in_flight"), count + 1)
                self.doCleanups()

    def test_a_short_request_passes_one_long_op(self):
        self.start("--threads", 2)
        square = {"op": "ones", "shape": [12_000, 12_000], "dtype": "int8"}
        self.connect().write(request_bytes("POST", "/matmul", {"a": square, "b": square}))
        wait_until(lambda: self.metric("memory_used_bytes") > 3 * 12_000**2)
        self.assert_short_one_is_answered()
        self.assertEqual(self.metric("requests_in_flight"), 2)

    def test_requests_and_watches_pass_a_long_watch(self):
        self.start("--threads", 1)
        self.server.succeed("PUT", "/graphs/long", long_run(20_000))
        self.server.succeed("PUT", "/graphs/short", {"nodes": {"out": SHORT}})
        self.enterContext(closing(Events(self.server.port, "/graphs/long/watch")))
        wait_until(lambda: self.metric("compute_queue_length") == 0)
        wait_until(lambda: self.metric("memory_used_bytes") > 13_000_000)
        self.assert_short_one_is_answered()
        with closing(Events(self.server.port, "/graphs/short/watch")) as events:
            self.assertEqual(events.summary(), 64**3)

    def test_sharing_does_not_make_a_backlog_run_out_of_memory(self):
        self.start("--threads", 1, "--max-memory", "32M")
        values = {"op": "random_uniform", "shape": [600_000], "dtype": "float64", "seed": 1}
        body = {"input": {"op": "sort", "input": values}}
        expected = self.server.succeed("POST", "/sum", body).body
        wires = [self.connect().write(request_bytes("POST", "/sum", body)) for _ in range(12)]
        self.assertEqual([wire.read_reply() for wire in wires], [(200, expected)] * 12)


class Appends(Case):
    def read_while_appending(self, rows, row, query, expected):
        """Gives what the eight readers were told, and the variable ends with 60 more rows."""
        self.start("--max-memory", "16M")
        self.server.succeed("PUT", "/variables/v", rows, NPY)
        done = threading.Event()

        def read(_):
            seen = Counter()
            with closing(Client(self.server.port)) as client:
                while not done.is_set() or not seen:
                    reply = client.send("POST", *query)
                    seen[reply.json().get("data", reply.status)] += 1
            return seen

        with ThreadPoolExecutor(8) as pool:
            readers = pool.map(read, range(8))
            try:
                for _ in range(60):
                    self.server.succeed("POST", "/append", {"name": "v", **row})
                    self.server.succeed("POST", *query)
            finally:
                done.set()
            self.assertLessEqual(set(sum(readers, Counter())), set(expected))

    def test_readers_of_a_variable_that_fills_most_of_the_budget(self):
        row = {"value": {"op": "ones", "shape": [1, 2500]}}
        query = "/sum", {"input": {"variable": "v"}}
        sums = range(524 * 2500, 585 * 2500, 2500)
        self.read_while_appending(npy(np.ones((524, 2500))), row, query, sums)

    def test_readers_of_a_window_that_moves(self):
        row = {"value": {"op": "ones", "shape": [1, 2500]}, "keep_last": 524}
        query = "/sum", {"input": {"variable": "v"}}
        self.read_while_appending(npy(np.ones((524, 2500))), row, query, [524 * 2500])

    def test_readers_of_text(self):
        rows = io.BytesIO()
        np.save(rows, np.full(5000, b"x" * 1000))
        lengths = {"op": "string_length", "input": {"variable": "v"}}
        sums = range(5_000_000, 5_000_061)
        self.read_while_appending(
            rows.getvalue(), {"value": ["y"]}, ("/sum", {"input": lengths}), sums
        )


def mean_of_twos(size):
    """A body of that many bytes, with a tensor of two fifths as many."""
    return json.dumps({"input": [2] * (size // 20)}, separators=(",".ljust(19), ":")).encode()


class Uploads(Case):
    def start_slow_upload(self, size, is_chunked=False):
        """Sends half of a body, and gives a function that sends the rest and reads the answer."""
        body, before = mean_of_twos(size), self.metric("memory_used_bytes")
        request = request_bytes("POST", "/mean", body)
        if is_chunked:
            head = b"POST /mean HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
            request = head + b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
        wire = self.connect().write(request[: size // 2])
        wait_until(lambda: self.metric("memory_used_bytes") > before + size // 3)
        return lambda: json.loads(wire.write(request[size // 2 :]).read_reply()[1])

    def post(self, size, is_chunked):
        body = mean_of_twos(size)
        self.server.connection.request("POST", "/mean", iter([body]) if is_chunked else body)
        return json.load(self.server.connection.getresponse())

    def test_what_fits_beside_a_slow_upload_goes_ahead(self):
        self.start("--max-memory", "64M")
        for slow_is_chunked in False, True:
            finish = self.start_slow_upload(22 * MIB, slow_is_chunked)
            for size in 200_000, MIB, 10 * MIB, 22 * MIB:
                for is_chunked in False, True:
                    with self.subTest(slow=slow_is_chunked, size=size, chunked=is_chunked):
                        self.assertEqual(self.post(size, is_chunked).get("data"), 2)
            self.assertEqual(finish()["data"], 2)

    def test_what_fits_passes_one_that_waits(self):
        self.start("--max-memory", "64M")
        finish = self.start_slow_upload(30 * MIB)
        request = request_bytes("POST", "/mean", mean_of_twos(40 * MIB))
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(lambda wire: wire.write(request).read_reply(), self.connect())
            wait_until(lambda: self.metric("admission_queue_length") == 1)
            self.assertEqual(self.post(MIB, False)["data"], 2)
            self.assertFalse(waiting.done())
            self.assertEqual(finish()["data"], 2)
            waiting.result()

    def test_what_fits_beside_a_long_run_with_a_large_body_goes_ahead(self):
        self.start("--max-memory", "128M")
        body = json.dumps(long_run(2000)).encode().ljust(45 * MIB)
        self.connect().write(request_bytes("POST", "/run", body))
        wait_until(lambda: self.metric("memory_used_bytes") > 57 * MIB)
        self.assertEqual(self.post(10 * MIB, False)["data"], 2)

    def test_slow_uploads_that_end_together_all_succeed(self):
        self.start("--max-memory", "32M", "--threads", 4)
        finishes = [self.start_slow_upload(6 * MIB) for _ in range(4)]
        with ThreadPoolExecutor() as pool:
            answers = list(pool.map(lambda finish: finish().get("data"), finishes))
        self.assertEqual(answers, [2] * 4)

    def test_an_upload_that_was_squeezed_in_gives_way(self):
        self.start("--max-memory", "64M")
        finish = self.start_slow_upload(20 * MIB)
        late = self.connect().write(request_bytes("POST", "/mean", b"{", 40 * MIB))
        wait_until(lambda: self.metric("memory_used_bytes") > 60 * MIB)
        sent = 1
        with ThreadPoolExecutor() as pool:
            first = pool.submit(finish)
            while not first.done() and sent < 38 * MIB:
                late.write(b" " * MIB)
                sent += MIB
                threading.Event().wait(0.05)
        self.assertEqual(first.result()["data"], 2)
        self.assertEqual(late.write(b" " * (40 * MIB - sent)).read_reply()[0], 503)

    def test_what_fits_beside_two_slow_uploads_goes_ahead(self):
        self.start("--max-memory", "64M")
        finishes = [self.start_slow_upload(22 * MIB) for _ in range(2)]
        for is_chunked in False, True:
            self.assertEqual(self.post(8 * MIB, is_chunked).get("data"), 2)
        self.assertEqual([finish().get("data") for finish in finishes], [2, 2])

    def test_only_the_youngest_that_was_squeezed_in_gives_way(self):
        self.start("--max-memory", "64M")
        finish = self.start_slow_upload(20 * MIB)
        older, younger = self.connect(), self.connect()
        body = b'{"input": 2}'.ljust(20 * MIB)
        for wire in older, younger:
            before = self.metric("memory_used_bytes")
            wire.write(request_bytes("POST", "/mean", body[:99], len(body)))
            wait_until(lambda before=before: self.metric("memory_used_bytes") > before + 19 * MIB)
        sent = 99
        with ThreadPoolExecutor() as pool:
            first = pool.submit(finish)
            while not wait([first], timeout=0.01).done:
                piece = body[sent:-1][: MIB // 8]  # it must not end, however long that takes
                younger.write(piece)
                sent += len(piece)
        self.assertEqual(first.result().get("data"), 2)
        self.assertEqual(younger.write(body[sent:]).read_reply()[0], 503)
        self.assertEqual(older.write(body[99:]).read_reply()[0], 200)
