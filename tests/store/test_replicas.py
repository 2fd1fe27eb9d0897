"""Two replicas on one PostgreSQL, by themselves and behind HAProxy."""

import contextlib
import http.client
import itertools
import os
import re
import shutil
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.support.events import Events
from tests.support.forms import NPY, npy, op, variable
from tests.support.harness import Client, free_port
from tests.support.postgres import AWAIT_LOCK, LISTENER, PostgresTest, frozen
from tests.support.probes import metric, wait_until

INCREMENT = {"name": "v", "value": op("add", x=variable("v"), y=1)}
IN_TURN = "state = 'idle in transaction'"


class PairCase(PostgresTest):
    """`self.server` and `self.other`."""

    def start_pair(self, *flags):
        self.start(*flags)
        self.other = self.enterContext(self.launch(*flags))

    def in_background(self, server, *request):
        """Gives the future reply."""

        def send():
            with contextlib.closing(Client(server.port)) as client:
                return client.send(*request)

        threads = ThreadPoolExecutor(1)
        self.addCleanup(threads.shutdown)
        return threads.submit(send)

    def on_both(self, jobs):
        """Each job runs twice at once, with a connection to either replica."""

        def run(job, server):
            with contextlib.closing(Client(server.port)) as client:
                return job(client)

        pairs = list(itertools.product(jobs, [self.server, self.other]))
        with ThreadPoolExecutor(len(pairs)) as threads:
            return list(threads.map(run, *zip(*pairs)))

    def repeat(self, times, *request):
        return lambda client: [self.send(*request, client=client) for _ in range(times)]


class ReadingTest(PairCase):
    def statements(self, action):
        """What PostgreSQL logs for the requests of an action, with each one's parameters."""
        start = self.cluster.log.stat().st_size
        action()
        logged = self.cluster.log.read_bytes()[start:].decode()
        return re.findall(r"^tensord\|LOG:  (?:exe|sta).*(?:\n.*\|DETAIL:.*)?", logged, re.M)

    def start_logged_pair(self):
        self.sql("ALTER ROLE app SET log_statement = 'all'")
        self.addCleanup(self.sql, "ALTER ROLE app RESET log_statement")
        self.sql("ALTER ROLE app SET log_parameter_max_length = 20")
        self.start_pair()

    def assert_fetches(self, read, size):
        [fetch] = [entry for entry in self.statements(read) if "substr(bytes" in entry]
        self.assertIn(f"$2 = '{size}'", fetch)

    def test_a_cached_read_is_one_statement_and_an_append_costs_its_rows(self):
        self.start_logged_pair()
        rows = np.arange(400_000.0).reshape(-1, 4)
        self.put("v", npy(rows), NPY, client=self.other)
        self.put("w", 2, client=self.other)

        def read():
            total = self.call("sum", input=op("multiply", x=variable("v"), y=variable("w")))
            self.assertEqual(total["data"], 2 * rows.sum())

        self.assertGreater(len(self.statements(read)), 4)
        self.assertEqual(len(self.statements(lambda: [read() for _ in range(20)])), 20)
        self.send("POST", "/append", {"name": "v", "value": rows[:3]}, client=self.other)
        rows = np.concatenate([rows, rows[:3]])
        self.assert_fetches(read, rows[:3].nbytes)

    def test_so_does_an_append_to_a_table_in_the_columns_that_are_read(self):
        self.start_logged_pair()
        self.send("PUT", "/tables/t", [{"n": i, "text": f"row {i}"} for i in range(1000)])
        with contextlib.closing(Events(self.server.port, "/watch?code=t.n.sum()")) as events:
            self.assertEqual(events.next()[1]["result"]["data"], 499_500)
            self.send("POST", "/tables/t", [{"n": 500, "text": "new"}], client=self.other)
            self.assertEqual(events.next()[1]["result"]["data"], 500_000)

        def read():
            texts = self.send("GET", "/tables/t?columns=text&layout=records").json()
            self.assertEqual(texts[-2:], [{"text": "row 999"}, {"text": "new"}])

        self.assert_fetches(read, 4 + len("new"))

    def test_so_does_an_append_of_strings(self):
        self.start_logged_pair()
        texts = [f"text {i}" for i in range(1000)]
        self.put("v", texts)
        for new, keep in [(["a" * 90, ""], 2000), (["b" * 20], 500), ([""], 1)]:
            append = {"name": "v", "value": new, "keep_last": keep}
            self.send("POST", "/append", append, client=self.other)
            texts = (texts + new)[-keep:]
            self.assert_fetches(
                lambda texts=texts: self.assertEqual(self.get("v").tolist(), texts),
                sum(4 + len(text) for text in new),
            )

    def test_each_reads_what_the_other_acknowledged(self):
        self.start_pair()
        for i, (writer, reader) in enumerate(
            [(self.server, self.other), (self.other, self.server)] * 20
        ):
            self.put("v", [i], client=writer)
            self.assertEqual(self.get("v", client=reader).tolist(), [i])
            self.send("POST", "/append", {"name": "v", "value": -i}, client=reader)
            self.assertEqual(self.get("v", client=writer).tolist(), [i, -i])
        self.delete("v", client=self.other)
        self.send("GET", "/variables/v", status=404)

    def test_each_runs_the_graph_that_the_other_stored(self):
        self.start_pair()
        for step, (writer, reader) in enumerate(
            [(self.server, self.other), (self.other, self.server)] * 3
        ):
            if step % 3 == 2:
                writer.succeed("DELETE", "/graphs/g")
            writer.succeed("PUT", "/graphs/g", {"nodes": {"y": op("add", x=[10] * step, y=step)}})
            for server in reader, reader, writer:
                answer = server.succeed("GET", "/graphs/g/run").json()
                self.assertEqual(answer["y"]["data"], [10 + step] * step)

    def test_a_reader_that_must_fetch_still_has_one_snapshot(self):
        self.start_pair()
        nodes = {name: op("assign_add", name=name, value=1) for name in "ab"}
        difference = {"input": op("abs", x=op("subtract", x=variable("a"), y=variable("b")))}
        for name in nodes:
            self.put(name, np.zeros(100))
        write = self.repeat(60, "POST", "/run", {"nodes": nodes})
        _, _, *reads = self.on_both([write, self.repeat(150, "POST", "/max", difference)])
        self.assertEqual({reply.json()["data"] for some in reads for reply in some}, {0})


class WritingTest(PairCase):
    def test_there_is_no_write_skew(self):
        """Run one after another, each leaves the larger of the two one higher."""
        self.start_pair()
        value = op("add", x=op("maximum", x=variable("a"), y=variable("b")), y=1)
        padding = {f"n{i}": op("assign", name=f"n{i}", value=i) for i in range(60)}
        self.put("a", 0)
        self.put("b", 0)

        def overtake(client):
            name = "a" if client.connection.port == self.server.port else "b"
            for i in range(50):  # with many names, it locks the whole store instead
                nodes = {"n": op("assign", name=name, value=value)} | ({} if i % 25 else padding)
                self.send("POST", "/run", {"nodes": nodes}, client=client)

        self.on_both([overtake] * 3)
        self.assertEqual(max(self.get("a"), self.get("b")), 300)

    def test_opposite_orders_do_not_deadlock_even_on_the_fewest_connections(self):
        self.start_pair("--store-connections", 3)
        runs = [
            {"nodes": {name: op("append", name=name, value=1) for name in names}}
            for names in ["ab", "ba", "bc", "ca", "d"]
        ]
        self.on_both([self.repeat(15, "POST", "/run", run) for run in runs])
        self.assertEqual([len(self.get(name)) for name in "abcd"], [90, 90, 60, 30])
        self.assertLessEqual(len(self.backends()), 6)
        self.assert_sound()

    def test_one_key_writes_once(self):
        self.start_pair()
        for round_ in range(10):
            names = iter(range(6))

            def put(client, round_=round_, names=names):
                key = {"Idempotency-Key": f"é{round_}".encode()}
                return client.send("PUT", f"/variables/v{round_}-{next(names)}", 1, key).status

            self.assertEqual(sorted(self.on_both([put] * 3)), [201] + [422] * 5)

    def test_a_delete_waits_for_another_and_the_counter_never_falls(self):
        self.start_pair()
        for name in ["low", "high", "high", "high"]:
            self.put(name, 1)
        with self.stalled_writes(name="deleted"):
            first = self.in_background(self.server, "DELETE", "/variables/high")
            self.await_waiters(1)
            second = self.in_background(self.other, "DELETE", "/variables/low")
            self.await_waiters(2)
        self.assertEqual((first.result().status, second.result().status), (204, 204))
        self.assertEqual(self.put("high", 1).json()["version"], 4)

    def test_waiting_writers_hold_up_no_reader_and_no_other_writer(self):
        self.start_pair("--store-connections", 4)
        self.put("v", 1)
        with self.stalled_writes():
            request = ("POST", "/append", {"name": "stalled", "value": 1})
            replies = [
                self.in_background(each, *request) for each in [self.server, self.other] * 10
            ]
            self.await_waiters(2)
            for replica in [self.server, self.other]:
                self.send("POST", "/assign", INCREMENT, client=replica)
            copy = ("PUT", "/variables/copy", op("size", input=variable("stalled")))
            replies += [self.in_background(self.other, *copy) for _ in range(10)]
            self.assertEqual(self.get("v", client=self.other), 3)
            self.assertLessEqual(len(self.backends()), 8)
        self.assertLessEqual({reply.result().status for reply in replies}, {200, 201})
        self.assert_holds("stalled", np.ones(20))

    def test_a_writer_that_waits_too_long_gets_504(self):
        self.start()
        self.other = self.enterContext(self.launch("--timeout", 4))
        with self.stalled_writes():
            first = self.in_background(self.server, "PUT", "/variables/stalled", 1)
            self.await_waiters(1)
            self.put("stalled", 2, client=self.other, status=504)
            self.await_waiters(1)
        self.assertEqual((first.result().status, self.get("stalled")), (201, 1))

    @contextlib.contextmanager
    def frozen_in_its_turn(self):
        """The other replica freezes, and is then given the lock on v. Gives its future reply."""
        with contextlib.ExitStack() as thaw:
            with self.stalled_writes(name="v"):
                first = self.in_background(self.server, "PUT", "/variables/v", 1)
                self.await_waiters(1)
                second = self.in_background(self.other, "PUT", "/variables/v", 2)
                self.await_waiters(2)
                thaw.enter_context(frozen(self.other.process.pid))
            self.assertEqual(first.result().status, 201)
            yield second

    def test_a_writer_that_has_lost_its_locks_cannot_commit(self):
        self.start_pair()
        with self.frozen_in_its_turn() as reply:
            wait_until(lambda: self.backends(IN_TURN))
            self.disconnect(IN_TURN)
            self.put("v", 10)
        self.assertEqual(reply.result().json()["code"], "store_unavailable")
        self.assert_holds("v", 10.0)

    def test_a_frozen_replica_loses_its_locks(self):
        self.start()
        self.other = self.enterContext(self.launch("--timeout", 6))
        with self.frozen_in_its_turn() as reply:
            self.put("v", 10)
        self.assertIn(reply.result().status, [503, 504])
        self.assert_holds("v", 10.0)

    def test_even_one_that_froze_with_a_statement_half_read(self):
        """Over a Unix socket, whose buffer is much smaller than a chunk."""
        self.start()
        self.store = self.socket_url("app")
        self.other = self.enterContext(self.launch())
        self.put("v", npy(np.zeros(1 << 17)), NPY)
        with contextlib.ExitStack() as thaw:
            with self.stalled_reads():
                reply = self.in_background(self.other, "POST", "/assign", INCREMENT)
                self.await_waiters(1)
                thaw.enter_context(frozen(self.other.process.pid))
            wait_until(lambda: self.backends("wait_event = 'ClientWrite'"))
            self.delete("v")
        self.assertEqual(reply.result().status, 503)

    def test_a_replica_that_freezes_as_it_commits_holds_up_no_other_name(self):
        self.start()
        self.other = self.enterContext(self.launch("--timeout", 3600))
        self.trigger("tensord_totals", AWAIT_LOCK, event="UPDATE")
        with contextlib.ExitStack() as thaw:
            with self.holding_lock(7):
                reply = self.in_background(self.other, "PUT", "/variables/v", 1)
                self.await_waiters(1)
                thaw.enter_context(frozen(self.other.process.pid))
            self.put("w", 2)
            self.assert_holds("v", 1.0)
        self.assertEqual(reply.result().status, 201)

    def test_two_writers_cannot_both_take_the_last_room(self):
        self.start_pair("--max-store", "10K")
        with self.stalled_writes(at_commit=True):
            first = self.in_background(self.server, "PUT", "/variables/stalled", [0] * 1000)
            self.await_waiters(1)
            second = self.in_background(self.other, "PUT", "/variables/v", [0] * 1000)
            self.await_waiters(1, "transactionid")
        self.assertEqual((first.result().status, second.result().status), (201, 507))
        self.assertIn("10K (--max-store)", second.result().json()["detail"])
        self.assertEqual(list(self.listing()), ["stalled"])
        self.assert_sound()

    def test_the_limit_and_the_metric_cover_both(self):
        self.start_pair("--max-store", "100K")
        names = iter(range(100))

        def fill(client):
            for name in names:
                if self.put(f"v{name}", [0] * 1000, client=client, status=(201, 507)).status == 507:
                    break

        self.on_both([fill] * 4)
        self.assertEqual(len(self.listing()), 12)
        self.delete(min(self.listing()))
        self.assert_sound()
        [(stored,)] = self.sql("SELECT bytes FROM tensord_totals")
        for replica in [self.server, self.other]:
            wait_until(lambda replica=replica: metric(replica, "store_bytes") == stored)


class WatchTest(PairCase):
    def setUp(self):
        super().setUp()
        self.start_pair()
        self.put("v", 0)
        self.define(variable("v"))
        self.events = [Events(each.port, "/graphs/g/watch") for each in [self.server, self.other]]
        for events in self.events:
            self.addCleanup(events.close)
        self.await_value(0)

    def define(self, node):
        self.send("PUT", "/graphs/g", {"nodes": {"out": node}})

    def await_value(self, value):
        for events in self.events:
            events.until(value)

    def test_watchers_wake_on_every_replica(self):
        self.put("v", 1, client=self.other)
        self.await_value(1)
        self.define(op("negative", x=variable("v")))
        self.await_value(-1)

    def test_they_catch_up_after_a_restart(self):
        with frozen(self.other.process.pid):
            self.cluster.stop()
            self.cluster.start()
            self.put("v", 1)
        self.await_value(1)
        self.put("v", 2)
        self.await_value(2)

    def test_they_catch_up_when_the_listener_goes_silent(self):
        with frozen(*self.backends(LISTENER)):
            self.put("v", 1)
            self.await_value(1)


HAPROXY = """
defaults
    mode http
    retries 0
    no option redispatch
    timeout connect 60s
    timeout client 120s
    timeout server 120s
listen tensord
    bind 127.0.0.1:{port}
    balance roundrobin
    option httpchk GET /readyz
    timeout check 60s
    default-server check inter 50ms fall 1 rise 1
    server a 127.0.0.1:{ports[0]}
    server b 127.0.0.1:{ports[1]}
"""


class ProxyTest(PostgresTest):
    def start_cluster(self, *flags):
        self.flags, self.ports, self.port = flags, [free_port(), free_port()], free_port()
        self.replicas, self.done = [None, None], 0
        self.counting, self.is_over = threading.Lock(), threading.Event()
        self.addCleanup(lambda: [replica.close() for replica in self.replicas if replica])
        for i in range(2):
            self.start_replica(i)
        haproxy = shutil.which("haproxy", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
        self.assertTrue(haproxy, "haproxy is missing")
        settings = self.folder / "haproxy.cfg"
        settings.write_text(HAPROXY.format(port=self.port, ports=self.ports))
        with (self.folder / "haproxy.log").open("w") as log:
            proxy = self.enterContext(
                subprocess.Popen([haproxy, "-db", "-f", settings], stdout=log, stderr=log)
            )
        self.addCleanup(proxy.terminate)
        self.put("v", 0, client=self.replicas[0])
        with contextlib.closing(Client(self.port)) as client:
            wait_until(lambda: self.attempt(client, "GET", "/readyz"))

    def start_replica(self, i):
        self.replicas[i] = self.launch("--port", self.ports[i], "--log-level", "off", *self.flags)

    def end_replica(self, i, expected_status=0):
        replica, self.replicas[i] = self.replicas[i], None
        replica.close(expected_status)

    def attempt(self, client, *request):
        """The reply, or None for a failure that is worth a retry."""
        with contextlib.suppress(ConnectionError, http.client.HTTPException):
            reply = client.send(*request)
            return reply if reply.status < 500 else None
        client.close()
        return None

    def under_load(self, work, disturb):
        """Runs `work(client, number)` on 16 connections to the proxy, and gives their results."""

        def run(number):
            with contextlib.closing(Client(self.port)) as client:
                return work(client, number)

        for replica in self.replicas:
            replica.connection.close()  # or the replica may, for idling
        with ThreadPoolExecutor(16) as threads:
            self.workers = [threads.submit(run, number) for number in range(16)]
            try:
                disturb()
            finally:
                self.is_over.set()
            return [result for worker in self.workers for result in worker.result()]

    def increment(self, reply):
        self.assertEqual(reply.status, 200, reply.body)
        with self.counting:
            self.done += 1
        return reply.json()["version"]

    def await_done(self, count):
        wait_until(lambda: self.done >= count or all(each.done() for each in self.workers), 300)

    def assert_counted(self, versions, count):
        self.assertEqual(sorted(versions), list(range(2, count + 2)))
        for replica in self.replicas:
            self.assertEqual(self.get("v", client=replica), count)
            self.assertGreater(self.served_by(replica), 0)

    def served_by(self, replica):
        return metric(replica, 'requests_total{op="assign"}')

    def test_no_update_is_lost(self):
        self.start_cluster()

        def work(client, _):
            return [self.increment(client.send("POST", "/assign", INCREMENT)) for _ in range(200)]

        self.assert_counted(self.under_load(work, lambda: None), 3200)

    def test_nor_when_a_replica_is_killed_and_the_database_restarts(self):
        self.start_cluster()
        failures = []

        def work(client, number):
            for i in range(200):
                if i == 180:  # or the work might be over before the trouble is
                    self.is_over.wait()
                key, end = {"Idempotency-Key": f"{number}-{i}"}, time.monotonic() + 120
                while not (reply := self.attempt(client, "POST", "/assign", INCREMENT, key)):
                    self.assertLess(time.monotonic(), end)
                    failures.append(key)
                    time.sleep(0.05)
                yield self.increment(reply)

        def disturb():
            self.await_done(400)
            self.replicas[0].process.kill()
            self.end_replica(0, -signal.SIGKILL)
            self.start_replica(0)
            for done, how in [(1000, signal.SIGQUIT), (1800, signal.SIGINT)]:
                self.await_done(done)
                self.cluster.stop(how)
                self.cluster.start()

        self.assert_counted(self.under_load(lambda *who: list(work(*who)), disturb), 3200)
        self.assertTrue(failures)
        self.assert_sound()

    def test_a_rolling_restart_fails_no_request(self):
        self.start_cluster("--shutdown-delay", 3)

        def work(client, _):
            versions = []
            while not self.is_over.wait(0.1):
                versions.append(self.increment(client.send("POST", "/assign", INCREMENT)))
                self.get("v", client=client)
            return versions

        def roll():
            self.await_done(50)
            for i in range(2):
                self.end_replica(i)
                self.start_replica(i)
                wait_until(lambda i=i: self.served_by(self.replicas[i]) > 20)

        versions = self.under_load(work, roll)
        self.assert_counted(versions, len(versions))
        for replica in self.replicas:  # a second signal skips the delay
            replica.process.send_signal(signal.SIGINT)
