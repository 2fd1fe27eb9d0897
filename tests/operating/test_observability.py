"""The metrics, the alert rules and the log."""

import contextlib
import json
import re
import socket
import subprocess
import unittest
from datetime import UTC, datetime, timedelta

from tests.support.harness import BINARY, ROOT, Client, Server, whole_log
from tests.support.probes import metric, scrape, wait_until
from tests.support.wire import request_bytes

SMALL = ("--store", ":memory:", "--threads", "2")
ALERTS = ROOT / "config" / "alerts.yml"
MEAN = {"input": [1, 2]}


def send_raw(server, request):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(request + b"\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        return b"".join(iter(lambda: connection.recv(65536), b""))


def send_a_mixture(server):
    for _ in range(3):
        server.send("POST", "/mean", MEAN)
    server.send("POST", "/Mean", MEAN | {"axis": 5})
    server.send("POST", "/mean", b"{")
    server.send("POST", "/run?format=xml", MEAN)
    server.send("POST", "/run", b"1,2", {"Content-Type": "text/csv"})
    server.send("PUT", "/variables/a", list(range(1000)))
    server.send("GET", "/variables/b")
    server.send("GET", "/ops", None, {"Origin": "null"})


def logged(server):
    first, *lines = whole_log(server).splitlines()
    assert first.startswith("listening on "), first
    return [json.loads(line) for line in lines]


class MetricsTest(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Server(*SMALL, "--max-memory", "64M", "--max-store", "1G"))

    def assert_promtool_passes(self, *arguments, text=None):
        done = subprocess.run(
            ["promtool", *arguments], input=text, capture_output=True, check=False
        )
        self.assertEqual(done.returncode, 0, (done.stdout + done.stderr).decode())

    def test_they_count_what_happened(self):
        before = scrape(self.server)
        send_a_mixture(self.server)
        metrics = scrape(self.server)
        counted = {k: v for k, v in metrics.items() if re.match("(requests|errors)_total", k)}
        self.assertEqual(
            counted,
            {
                'requests_total{op="mean"}': 5,
                'requests_total{op="/run"}': 2,
                'requests_total{op="/variables/*"}': 2,
                'requests_total{op="/metrics"}': 1,
                'requests_total{op="none"}': 1,
                'errors_total{op="mean",code="bad_axis"}': 1,
                'errors_total{op="mean",code="bad_json"}': 1,
                'errors_total{op="/run",code="bad_media_type"}': 2,
                'errors_total{op="/variables/*",code="not_found"}': 1,
                'errors_total{op="none",code="forbidden"}': 1,
            },
        )
        gauges = {
            "requests_in_flight": 1,
            "connections": 1,
            "compute_threads": 2,
            "memory_limit_bytes": 64 << 20,
            "store_limit_bytes": 1 << 30,
        }
        self.assertEqual({name: metrics[name] for name in gauges}, gauges)
        self.assertGreaterEqual(metrics["store_bytes"] - before["store_bytes"], 8000)

    def test_the_histogram_agrees_with_the_log(self):
        send_a_mixture(self.server)
        metrics, name = scrape(self.server), "request_duration_seconds"
        times = [
            line["ms"] / 1000 for line in logged(self.server) if line["path"].lower() == "/mean"
        ]
        self.assertEqual(metrics[name + '_count{op="mean"}'], 5)
        self.assertAlmostEqual(metrics[name + '_sum{op="mean"}'], sum(times), places=5)
        for bound in ["0.0005", "0.001", "0.005", "0.025", "0.1", "0.5", "2.5", "10", "30", "+Inf"]:
            count = metrics[f'{name}_bucket{{op="mean",le="{bound}"}}']
            self.assertGreaterEqual(count, sum(t + 2e-6 < float(bound) for t in times))
            self.assertLessEqual(count, sum(t <= float(bound) for t in times))

    def test_odd_paths_and_methods_add_no_series(self):
        def series_after(word):
            for path in ("/{}", "/{0}/{0}", "/ops/{}", "/variables/{}", "/graphs/{}/run", "/%22{}"):
                for method in ("GET", word.upper()):
                    self.server.send(method, path.format(word))
            scrape(self.server)
            return set(scrape(self.server))

        series = series_after("first")
        for word in ("second", "x" * 100, "z9"):
            self.assertEqual(series_after(word), series)
        self.assertNotIn("first", str(series).lower())

    def test_each_op_has_series_of_its_own(self):
        names = [op["name"] for op in self.server.send("GET", "/ops").json()["ops"]]
        for name in names:
            self.server.send("POST", f"/{name}", b"{")
        metrics = scrape(self.server)
        self.assertEqual({metrics[f'requests_total{{op="{name}"}}'] for name in names}, {1})

    def test_the_alerts_and_the_manual_name_what_is_served(self):
        send_a_mixture(self.server)
        served = {"tensord_" + series.split("{")[0] for series in scrape(self.server)}
        alerted = set(re.findall(r"\btensord_\w+", ALERTS.read_text()))
        self.assertTrue(alerted)
        self.assertEqual(alerted - served, set())
        documented = re.findall(r"`(tensord_\w+)", (ROOT / "docs" / "operating.md").read_text())
        families = {re.sub("_(bucket|sum|count)$", "", name) for name in served}
        self.assertEqual(set(documented), families)

    def test_promtool_accepts_the_metrics(self):
        send_a_mixture(self.server)
        reply = self.server.send("GET", "/metrics")
        self.assertEqual(reply.headers["Content-Type"], "text/plain; version=0.0.4; charset=utf-8")
        self.assert_promtool_passes("check", "metrics", text=reply.body)

    def test_promtool_accepts_the_alerts_and_sees_them_fire(self):
        self.assert_promtool_passes("check", "rules", ALERTS)
        self.assert_promtool_passes("test", "rules", ALERTS.with_name("alerts_test.yml"))


class LogTest(unittest.TestCase):
    def test_each_request_has_one_line(self):
        with Server(*SMALL) as server:
            replies = [
                server.send("POST", "/mean?axis=0", b'{"input":[1]}', {"X-Request-Id": "mine"}),
                server.send("POST", "/mean", b"{"),
                server.send("HEAD", "/healthz"),
            ]
            lines = logged(server)
        ids = [reply.headers["X-Request-Id"] for reply in replies]
        self.assertEqual([line.pop("id") for line in lines], ids)
        self.assertRegex(" ".join(ids), r"^mine ([0-9a-f]{16}) (?!\1)[0-9a-f]{16}$")
        for line, reply in zip(lines, replies):
            age = datetime.now(UTC) - datetime.fromisoformat(line.pop("time"))
            self.assertLess(abs(age), timedelta(minutes=20))
            self.assertGreaterEqual(line.pop("ms"), 0)
            self.assertEqual(line.pop("client"), "127.0.0.1")
            self.assertEqual(line.pop("bytes_out"), len(reply.body))
        self.assertEqual(lines[1].pop("code"), "bad_json")
        self.assertEqual(
            lines,
            [
                {"level": "info", "method": "POST", "path": "/mean", "status": 200, "bytes_in": 13},
                {"level": "warn", "method": "POST", "path": "/mean", "status": 400, "bytes_in": 1},
                {
                    "level": "info",
                    "method": "HEAD",
                    "path": "/healthz",
                    "status": 200,
                    "bytes_in": 0,
                },
            ],
        )

    def test_hostile_text_stays_text(self):
        forged = '","status":200}\\'
        with Server(*SMALL, "--threads", 1) as server:
            send_raw(server, b"GET /%22%7D%0A%7B%5C%1B[2J%7F%FF HTTP/1.1")
            send_raw(server, b"GET /" + b"%0A" * 5000 + b" HTTP/1.1")
            send_raw(server, b'G"\\T' + b"X" * 50 + b" /healthz HTTP/1.1")
            kept = server.send("GET", "/healthz", None, {"X-Request-Id": forged})
            for unfit in (b"a\x1b[2J", b"\xff", b"x" * 257, b""):
                answer = send_raw(server, b"GET /healthz HTTP/1.1\r\nX-Request-Id: " + unfit)
                self.assertRegex(answer, rb"\r\nX-Request-Id: [0-9a-f]{16}\r\n")
            self.assertRegex(whole_log(server), r"\A[ -~\n]+\Z")
            lines = logged(server)
        self.assertEqual([line["status"] for line in lines], [404, 404, 405] + [200] * 5)
        self.assertEqual(lines[0]["path"], '/"}\n{\\\x1b[2J\x7f\xff')
        self.assertEqual(lines[1]["path"], "/" + "\n" * 254)
        self.assertEqual(lines[2]["method"], 'G"\\T' + "X" * 11)
        self.assertEqual((lines[3]["id"], kept.headers["X-Request-Id"]), (forged, forged))

    def test_each_level_keeps_what_is_as_grave(self):
        everything = [("info", 200), ("warn", 404), ("error", 507)]
        for skipped, level in enumerate(("info", "warn", "error", "off")):
            with Server(*SMALL, "--log-level", level, "--max-store", "1K") as server:
                server.send("GET", "/healthz")
                server.send("GET", "/nothing")
                server.send("PUT", "/variables/v", list(range(1000)))
                lines = logged(server)
            self.assertEqual([(x["level"], x["status"]) for x in lines], everything[skipped:])
            for line in lines:
                self.assertEqual("--max-store" in line.get("detail", ""), line["status"] == 507)

    def test_a_client_that_leaves_is_logged_and_counted(self):
        series = 'errors_total{op="none",code="abandoned"}'
        with Server(*SMALL) as server:
            with socket.create_connection(("127.0.0.1", server.port)) as connection:
                connection.sendall(request_bytes("POST", "/mean", b"{", length=9))
            wait_until(lambda: metric(server, series) == 1)
            lines = [line for line in logged(server) if line["path"] == "/mean"]
        self.assertEqual([(x["status"], x["code"]) for x in lines], [(499, "abandoned")])


class LogPipeTest(unittest.TestCase):
    def setUp(self):
        command = [BINARY, "--port", "0", *SMALL]
        self.process = self.enterContext(subprocess.Popen(command, stderr=subprocess.PIPE))
        self.addCleanup(self.process.kill)
        port = int(self.process.stderr.readline().rsplit(b":", 1)[1])
        self.client = self.enterContext(contextlib.closing(Client(port)))

    def overflow(self):
        """Gives the number of lines kept, less the last scrape's own. Each is about 3K."""
        path, headers = "/" + "%22" * 254, {"X-Request-Id": '"' * 256}
        for batch in range(1, 100):
            for _ in range(50):
                self.assertEqual(self.client.send("GET", path, None, headers).status, 404)
            if dropped := scrape(self.client)["log_dropped_lines_total"]:
                return 51 * batch - 1 - int(dropped)
        raise AssertionError("no line was dropped")

    def assert_serves_and_stops(self):
        self.assertEqual(self.client.send("POST", "/mean", MEAN).json()["data"], 1.5)
        self.client.close()
        self.process.terminate()
        self.assertEqual(self.process.wait(60), 0)

    def test_one_that_nobody_reads_holds_up_neither_requests_nor_the_exit(self):
        self.overflow()
        self.assert_serves_and_stops()

    def test_one_that_is_closed_does_not_either(self):
        self.process.stderr.close()
        wait_until(lambda: metric(self.client, "log_dropped_lines_total") > 0)
        self.assert_serves_and_stops()

    def test_each_line_is_either_whole_or_counted_as_dropped(self):
        for _ in range(self.overflow()):
            self.assertIn(json.loads(self.process.stderr.readline())["status"], (200, 404))
        self.client.close()
        self.process.terminate()
        self.assertIn([json.loads(x)["path"] for x in self.process.stderr], ([], ["/metrics"]))
