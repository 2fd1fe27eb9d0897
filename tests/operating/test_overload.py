"""Memory, slow and departed clients, and connections. tests/soak has the long versions."""

import contextlib
import json
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from tests.support.harness import Client, Server
from tests.support.probes import metric, wait_until
from tests.support.wire import Wire, request_bytes, start_long_write

MIB = 1 << 20


def padded_mean(length):
    return json.dumps({"input": [1, 2, 6]}).encode().replace(b"[", b"[" + b" " * length)


class Case(unittest.TestCase):
    def start(self, *flags):
        self.server = Server(*flags)
        self.addCleanup(self.server.close)

    def connect(self):
        wire = Wire(self.server.port)
        self.addCleanup(wire.close)
        return wire

    def wait_for(self, name, value):
        wait_until(lambda: metric(self.server, name) == value)

    def wait_until_idle(self):
        self.wait_for("requests_in_flight", 1)  # the scrape itself
        self.assertLess(metric(self.server, "memory_used_bytes"), 100_000)

    def hold_the_budget(self, length):
        holder = self.connect().write(request_bytes("POST", "/mean", b"{", length))
        wait_until(lambda: metric(self.server, "memory_used_bytes") >= length)
        return holder


class Admission(Case):
    def test_what_can_never_fit_is_413_without_a_wait(self):
        self.start("--max-memory", "8M")
        self.hold_the_budget(4 * MIB)
        for path, body in ("/mean", padded_mean(9 * MIB)), ("/ones", {"shape": [2_000_000]}):
            problem = self.server.send("POST", path, body).json()
            self.assertEqual(problem["code"], "too_large")
            self.assertIn("--max-memory", problem["detail"])

    def test_requests_wait_their_turn_and_small_ones_do_not(self):
        self.start("--max-memory", "8M", "--min-rate", 1)
        holder = self.hold_the_budget(7 * MIB)
        with ThreadPoolExecutor() as pool:
            wires = [self.connect() for _ in range(3)]
            request = request_bytes("POST", "/mean", padded_mean(2 * MIB))
            replies = pool.map(lambda wire: wire.write(request).read_reply(), wires)
            self.wait_for("admission_queue_length", 3)
            self.assertEqual(self.server.send("POST", "/mean", padded_mean(0)).json()["data"], 3)
            holder.close()
            self.assertEqual([json.loads(body)["data"] for _, body in replies], [3] * 3)
        self.wait_until_idle()

    def test_a_wait_in_vain_is_503_and_the_connection_lives_on(self):
        self.start("--max-memory", "8M", "--min-rate", 1, "--timeout", 1e8)
        holder, done = self.hold_the_budget(7 * MIB), threading.Event()

        def trickle():
            while not done.wait(0.2):
                holder.write(b" " * 100)

        with ThreadPoolExecutor() as pool:
            pool.submit(trickle)
            try:
                reply = self.server.send("POST", "/mean", padded_mean(MIB))
            finally:
                done.set()
        self.assertEqual((reply.status, reply.json()["code"]), (503, "overloaded"))
        self.assertIn("Retry-After", reply.headers)
        self.assertEqual(self.server.send("GET", "/healthz").status, 200)

    def test_of_two_that_each_need_most_of_the_budget_one_succeeds(self):
        self.start("--max-memory", "64M", "--threads", 2)
        ones = {"op": "ones", "shape": [3_000_000]}
        request = request_bytes("POST", "/sum", {"input": {"op": "negative", "x": ones}})
        wires = self.connect(), self.connect()
        for _ in range(10):
            statuses = [wire.read_reply()[0] for wire in [wire.write(request) for wire in wires]]
            self.assertIn(sorted(statuses), ([200, 200], [200, 503]))
        self.wait_until_idle()

    def test_a_chunked_body_is_refused_while_others_hold_the_memory(self):
        def send_chunked():
            self.server.connection.request("POST", "/mean", iter([padded_mean(MIB)]))
            return json.load(self.server.connection.getresponse())

        self.start("--max-memory", "8M", "--min-rate", 1)
        holder = self.hold_the_budget(7 * MIB)
        self.assertEqual(send_chunked()["code"], "overloaded")
        holder.close()
        self.wait_until_idle()
        self.assertEqual(send_chunked()["data"], 3)

    def test_a_crowd_gets_right_answers_or_503(self):
        self.start("--max-memory", "16M")
        body = json.dumps({"tensor": [0.5] * 200_000, "shape": [-1, 4]}).encode()
        expected = self.server.send("POST", "/reshape", body).body
        self.assertEqual(json.loads(expected)["data"], [[0.5] * 4] * 50_000)

        def insist(_):
            client = Client(self.server.port)
            while (reply := client.send("POST", "/reshape", body)).status == 503:
                time.sleep(0.05)
            client.close()
            return reply.body == expected

        with ThreadPoolExecutor(24) as pool:
            self.assertEqual(list(pool.map(insist, range(48))), [True] * 48)
        self.wait_until_idle()


class Clients(Case):
    def test_a_stalled_upload_and_a_stalled_download_are_cut_off(self):
        self.start()
        uploader = self.hold_the_budget(MIB)
        reader = self.connect().write(request_bytes("POST", "/ones", {"shape": [8_000_000]}))
        self.wait_for("slow_clients_total", 2)
        self.wait_until_idle()
        self.assertEqual(uploader.read_to_end(), 0)
        self.assertLess(reader.read_to_end(), 32_000_000)

    def test_a_slow_upload_above_the_rate_is_served(self):
        self.start("--min-rate", "1K")
        request, wire = request_bytes("POST", "/mean", padded_mean(60_000)), self.connect()
        for at in range(0, len(request), 1000):
            wire.write(request[at : at + 1000])
            time.sleep(0.1)
        self.assertEqual(json.loads(wire.read_reply()[1])["data"], 3)

    def test_clients_that_leave_part_way_are_forgotten(self):
        self.start("--min-rate", 1)
        for _ in range(20):
            self.connect().write(request_bytes("POST", "/mean", b'{"input":[', MIB)).close()
            self.connect().write(b"POST /mean HTTP/1.1\r\nHost: loc").close()
        self.wait_for('errors_total{op="none",code="abandoned"}', 20)
        self.wait_for("connections", 1)
        self.wait_until_idle()
        self.assertEqual(metric(self.server, "slow_clients_total"), 0)

    def test_leaving_stops_the_work_and_the_write(self):
        self.start("--timeout", 3600)
        start_long_write(self.server, self.connect()).close()
        self.wait_for('errors_total{op="/run",code="abandoned"}', 1)
        self.wait_until_idle()
        self.assertEqual(self.server.send("GET", "/variables/v").status, 404)
        self.assertEqual(self.server.send("PUT", "/variables/v", [1]).status, 201)

    def test_the_deadline_stops_one_long_op(self):
        self.start("--timeout", 1)
        square = {"op": "ones", "shape": [6000, 6000], "dtype": "int8"}
        reply = self.server.send("POST", "/matmul", {"a": square, "b": square})
        self.assertEqual((reply.status, reply.json()["code"]), (504, "deadline"))
        self.wait_until_idle()

    def test_at_the_limit_the_longest_idle_connection_makes_room(self):
        def is_served(wire):
            with contextlib.suppress(ConnectionError):
                return wire.write(request_bytes("GET", "/healthz")).read_reply()[0] == 200
            return False

        self.start("--max-connections", 4, "--threads", 1)  # so that they fall idle in order
        oldest, *others = wires = [self.connect() for _ in range(4)]
        self.assertTrue(all(map(is_served, wires)))
        oldest.write(b"GET /healthz HTTP/1.1\r\nHost: loc")
        wait_until(lambda: is_served(self.connect()))  # each must first have been idle a moment
        self.assertTrue(all(map(is_served, others)))
        self.assertEqual(oldest.read_to_end(), 0)

    def test_at_the_limit_busy_connections_stay(self):
        self.start("--max-connections", 2, "--min-rate", 1)
        request = request_bytes(
            "POST", "/mean", padded_mean(10), headers="Expect: 100-continue\r\n"
        )
        head, body = request.split(b"\r\n\r\n")
        busy = [self.connect().write(head + b"\r\n\r\n") for _ in range(2)]
        for wire in busy:
            self.assertIn(b" 100 ", wire.read_head())  # not sent once the body has begun
            wire.write(body[:-5])
        self.assertEqual(self.connect().read_to_end(), 0)
        self.assertEqual([wire.write(body[-5:]).read_reply()[0] for wire in busy], [200, 200])


class ConnectionMemory(Case):
    """libmicrohttpd has a fixed amount for each connection, and copes badly when it runs out."""

    def test_an_answer_of_thousands_of_pieces(self):
        self.start("--timeout", 600)
        reply = self.server.send("POST", "/zeros", {"shape": [40_000_000], "dtype": "int8"})
        self.assertTrue(reply.body.endswith(b'"data":[' + b"0," * 39_999_999 + b"0]}"))
        count = 20_000
        pieces = {"value": {"op": "range", "limit": count}, "num_or_size_splits": count}
        outputs = self.server.send("POST", "/split", pieces).json()["outputs"]
        self.assertEqual([output["data"] for output in outputs], [[i] for i in range(count)])

    def test_headers_of_every_length_get_an_answer_or_a_close(self):
        self.start()
        answered = 0
        for length in range(29_000, 33_000, 16):
            headers = f"Connection: close\r\nX-Padding: {'a' * length}\r\n"
            wire = Wire(self.server.port)
            with contextlib.suppress(ConnectionError):
                wire.write(request_bytes("POST", "/ones", {"shape": [60_000]}, headers=headers))
                answered += wire.read_to_end() > 240_000
            wire.close()
        self.assertGreater(answered, 0)
        self.wait_until_idle()
