"""Small writes that come together share a commit, and each still behaves as it would alone."""

import contextlib
import http.client
import json
import os
import subprocess

import numpy as np

from tests.support.events import Events
from tests.support.forms import op, variable
from tests.support.harness import Client, Reply
from tests.support.postgres import AWAIT_LOCK, PostgresTest
from tests.support.probes import metric
from tests.support.stateful import StoreTest
from tests.support.syncs import with_syncs

CLIENTS, SYNC_SECONDS = 32, 0.04


def append(name, value, headers=None, **options):
    return "POST", "/append", {"name": name, "value": value, **options}, headers


def keyed(number):
    return {"Idempotency-Key": f"key-{number}"}


def in_order(replies):
    """The positions of the writes that succeeded, by the version that each made."""
    done = [i for i, reply in enumerate(replies) if reply.status < 300]
    return sorted(done, key=lambda i: replies[i].json()["version"])


class BatchCase(StoreTest):
    def begin(self, method, path, body=None, headers=None, server=None):
        """Sends a request, and gives its connection without waiting."""
        connection = Client((server or self.server).port).connection
        self.addCleanup(connection.close)
        connection.request(method, path, body and json.dumps(body), headers or {})
        return connection

    def finish(self, connection):
        with contextlib.closing(connection):
            return Reply(connection.getresponse())

    def together(self, requests):
        return [*map(self.finish, [self.begin(*request) for request in requests])]

    def assert_versions(self, replies, first):
        versions = [replies[i].json()["version"] for i in in_order(replies)]
        self.assertEqual(versions, [*range(first, first + len(versions))])


class SqliteTest(BatchCase):
    def start_slowly(self, *flags, seconds=SYNC_SECONDS, fails=False):
        """Each commit takes that long, and may then be lost."""
        self.trace = self.folder / "trace"
        if subprocess.run([*with_syncs(os.devnull, 0), "true"], capture_output=True).returncode:
            self.skipTest("processes cannot be traced here")
        if not self.server:
            self.start()  # so that making the store is not slow
        self.start(*flags, prefix=with_syncs(self.trace, seconds, "EIO" if fails else None))

    def count_syncs(self):
        return self.trace.read_text().count("-wal>")

    def sharing_syncs(self, requests):
        before = self.count_syncs()
        replies = self.together(requests)
        self.assertIn(self.count_syncs() - before, range(1, len(requests) // 2))
        self.assertLessEqual({reply.status for reply in replies}, {200, 201})
        return replies

    def test_appends_to_one_variable(self):
        self.start_slowly()
        for name, headers, row in [("v", lambda _: None, float), ("text", keyed, str)]:
            requests = [append(name, row(i), headers(i)) for i in range(CLIENTS)]
            replies = self.sharing_syncs(requests)
            self.assert_versions(replies, 1)
            order = in_order(replies)
            self.assertEqual(self.get(name).tolist(), [*map(row, order)])
            self.assertEqual([replies[i].json()["shape"][0] for i in order], [*range(1, 33)])
            self.assertEqual(len({reply.headers["ETag"] for reply in replies}), CLIENTS)
            self.send(
                "GET", f"/variables/{name}", None, {"If-Match": replies[order[-1]].headers["ETag"]}
            )
        for first, repeat in zip(replies, self.together(requests)):
            self.assertEqual(
                (repeat.body, repeat.headers["Idempotent-Replayed"]), (first.body, "true")
            )

    def test_programs_that_append(self):
        self.start_slowly()
        code = "td.append('v', x)\nx"
        self.sharing_syncs([("POST", "/run", {"code": code, "feed": {"x": [1.0]}})] * CLIENTS)
        self.assert_holds("v", np.ones(CLIENTS))

    def test_appends_to_one_table(self):
        self.start_slowly()
        for name, query, kept in [("all", "", CLIENTS), ("last", "?keep_last=5", 5)]:
            rows = [{"n": i, "text": "x" * (i + 1)} for i in range(CLIENTS)]
            replies = self.sharing_syncs(
                [("POST", f"/tables/{name}{query}", [row]) for row in rows]
            )
            self.assert_versions(replies, 1)
            stored = self.send("GET", f"/tables/{name}?layout=records").json()
            self.assertEqual(stored, [rows[i] for i in in_order(replies)][-kept:])
        self.assert_sound()

    def test_writes_to_different_names(self):
        self.start_slowly()
        self.sharing_syncs([("PUT", f"/variables/v{i}", [i]) for i in range(CLIENTS)])
        self.sharing_syncs([append(f"v{i}", -i, keyed(i)) for i in range(CLIENTS)])
        self.assertEqual(
            [self.get(f"v{i}").tolist() for i in range(CLIENTS)], [[i, -i] for i in range(CLIENTS)]
        )

    def test_writes_that_read_what_the_last_one_wrote(self):
        self.start_slowly()
        self.put("count", 0)
        self.sharing_syncs([append("log", op("assign_add", name="count", value=1))] * CLIENTS)
        self.assert_holds("log", np.arange(CLIENTS) + 1.0)

    def draw_write(self, number):
        """A request, and what it does to the rows, or None if it must fail."""
        row, many = [number, -number], [[number, 0]] * 5000
        doubled = op("multiply", x=variable("v"), y=2)
        writes = [
            (append("v", [row]), lambda rows: np.vstack([rows, row])),
            (append("v", [row] * 3, keyed(number)), lambda rows: np.vstack([rows, *[row] * 3])),
            (append("v", [row], keep_last=4), lambda rows: np.vstack([rows, row])[-4:]),
            (append("v", []), lambda rows: rows),
            (("PUT", "/variables/v", [row]), lambda _: np.array([row])),
            (("POST", "/assign_add", {"name": "v", "value": row}), lambda rows: rows + row),
            (("PUT", "/variables/v", doubled), lambda rows: rows * 2),
            (
                ("POST", "/scatter_update", {"name": "v", "indices": [0], "updates": [row]}),
                lambda rows: np.vstack([row, rows[1:]]),
            ),
            (append("v", many), lambda rows: np.vstack([rows, many])),
            (append("v", [[1, 2, 3]]), None),
        ]
        return writes[self.rng.choice(len(writes), p=[0.28] + [0.08] * 9)]

    def test_any_mix_of_writes_is_as_if_one_followed_another(self):
        self.start_slowly(seconds=0.005)
        rows = np.zeros((1, 2))
        self.put("v", rows)
        for round_ in range(8):
            requests, effects = zip(*[self.draw_write(100 * round_ + i) for i in range(20)])
            version = self.listing()["v"]["version"]
            replies = self.together(requests)
            self.assertEqual(
                [reply.status for reply in replies], [200 if effect else 422 for effect in effects]
            )
            self.assert_versions(replies, version + 1)
            for i in in_order(replies):
                rows = effects[i](rows)
            self.assert_holds("v", rows.astype(float))
        self.start()
        self.assert_holds("v", rows.astype(float))
        self.assert_sound()

    def test_one_of_those_with_a_condition_or_a_key_writes(self):
        self.start_slowly()
        conditions = [{"If-Match": self.put("v", [0]).headers["ETag"]}, {"If-None-Match": "*"}]
        requests = [
            append(name, 1, headers) for name, headers in zip("vwx", [*conditions, keyed(1)])
        ]
        replies = self.together([append("company", 1), *requests * 8])[1:]
        for some, status in (replies[0::3], 200), (replies[1::3], 201):
            self.assertEqual(sorted(reply.status for reply in some), [status] + [412] * 7)
        self.assertEqual(len({reply.body for reply in replies[2::3]}), 1)
        self.assertEqual([self.get(name).tolist() for name in "vwx"], [[0, 1], [1], [1]])

    def test_only_those_that_do_not_fit_are_refused(self):
        self.start_slowly("--max-store", "10K", seconds=0.01)
        self.put("v", [])
        values = [[i] * (2000 if i % 5 == 3 else 1) for i in range(20)]
        replies = self.together([append("v", value) for value in values])
        self.assertEqual([reply.status for reply in replies], [200, 200, 200, 507, 200] * 4)
        self.assert_versions(replies, 2)
        self.assertEqual(self.get("v").tolist(), in_order(replies))
        self.assert_sound()

    def test_clients_that_leave_fail_no_other(self):
        self.start_slowly(seconds=0.15)
        connections = [self.begin(*append("v", i)) for i in range(8)]
        for connection in connections[2::4]:
            connection.close()
        stayed = {i: self.finish(each).json() for i, each in enumerate(connections) if i % 4 != 2}
        rows = self.get("v").tolist()
        self.assertEqual(
            {i: rows[answer["version"] - 1] for i, answer in stayed.items()}, {i: i for i in stayed}
        )
        self.assertEqual(len(set(rows)), len(rows))

    def test_those_that_run_out_of_time_write_nothing(self):
        self.start_slowly("--timeout", 0.5, seconds=0.2)
        replies = self.together([append("v", i) for i in range(250)])
        self.assertEqual({reply.status for reply in replies} - {200, 201}, {504})
        self.assert_versions(replies, 1)
        self.start()
        self.assertEqual(self.get("v").tolist() if self.listing() else [], in_order(replies))

    def test_nobody_sees_a_write_whose_sync_fails(self):
        self.start()
        unchanged = {"If-Match": self.put("v", [1]).headers["ETag"]}
        self.send("PUT", "/graphs/g", {"nodes": {"out": variable("v")}})
        self.start_slowly(seconds=0.02, fails=True)
        writes = [
            append("v", 2),
            ("POST", "/assign_add", {"name": "v", "value": 1}),
            append("v", 3, unchanged),  # which must not get 412
            ("PUT", "/variables/new", 1, {"If-None-Match": "*"}),
            append("keyed", 1, keyed(1)),  # which must not be replayed
        ]
        with contextlib.closing(Events(self.server.port, "/graphs/g/watch")) as events:
            self.assertEqual(events.summary(), [1])
            connections = [self.begin(*write) for write in writes * 4]
            for connection in connections:
                self.assert_holds("v", [1.0])
                self.assertEqual(self.finish(connection).json()["code"], "outcome_unknown")
            self.assertEqual(list(self.listing()), ["v"])
            self.server.process.terminate()
            for block in iter(events.block, None):
                self.assertNotIn("event: result", block)

    def test_a_kill_loses_nothing_that_was_answered(self):
        self.start_slowly()
        connections = [self.begin(*append("v", i)) for i in range(150)]
        versions = {i: self.finish(connections[i]).json()["version"] for i in range(20)}
        self.kill()
        for i in range(20, 150):
            with contextlib.suppress(ConnectionError, http.client.HTTPException):
                versions[i] = self.finish(connections[i]).json()["version"]
        self.start()
        rows = self.get("v").tolist()
        self.assertEqual([rows[version - 1] for version in versions.values()], list(versions))
        self.assertEqual(len(set(rows)), self.listing()["v"]["version"])


class PostgresqlTest(PostgresTest, SqliteTest):
    test_those_that_run_out_of_time_write_nothing = None  # so slow a commit counts as an outage

    def start_slowly(self, *flags, seconds=SYNC_SECONDS, fails=False):
        self.start(*flags)
        self.sql("CREATE SEQUENCE syncs MINVALUE 0; GRANT ALL ON syncs TO app")
        self.trigger(
            "records",
            "IF current_setting('test.synced', true) = 'yes' THEN RETURN NULL; END IF;"
            f"PERFORM set_config('test.synced', 'yes', true), nextval('syncs'), pg_sleep({seconds})"
            + ("; PERFORM pg_terminate_backend(pg_backend_pid())" if fails else ""),
            at_commit=True,
        )

    def count_syncs(self):
        [(count,)] = self.sql("SELECT last_value + is_called::int FROM syncs")
        return count


class ReplicaTest(PostgresTest, BatchCase):
    def setUp(self):
        super().setUp()
        self.start()
        self.other = self.enterContext(self.launch())
        self.trigger("records", f"IF new.name LIKE 'stalled%' THEN {AWAIT_LOCK}; END IF")

    def stall(self, count, server=None):
        """Sends one more write that waits in the database, where `count` then do."""
        connection = self.begin("PUT", f"/variables/stalled{count}", [1], server=server)
        self.await_waiters(count)
        return connection

    def test_batches_on_both_lose_no_row(self):
        servers = [self.server, self.other]
        connections = [self.begin(*append("v", i), server=servers[i % 2]) for i in range(100)]
        replies = [*map(self.finish, connections)]
        self.assertEqual(len(in_order(replies)), 100)
        self.assert_versions(replies, 1)
        for server in servers:
            self.assertEqual(self.get("v", client=server).tolist(), in_order(replies))
        self.assert_sound()

    def test_a_name_that_another_has_locked_holds_up_no_other_member(self):
        with self.holding_lock(7):
            self.stall(1)
            self.stall(2, self.other)
            waiting = self.begin(*append("stalled2", 2))
            self.assertEqual(len(in_order(self.together([append("v", 1)] * 8))), 8)
            self.await_waiters(3)
        self.assertEqual(self.finish(waiting).json()["version"], 2)
        self.assert_holds("stalled2", [1.0, 2.0])

    def test_what_another_does_while_a_write_is_pending_comes_first(self):
        self.put("v", [1])
        with self.holding_lock(7):
            self.stall(1)
            self.stall(2)  # in a batch, so the next writes stay pending
            pending = [self.begin("PUT", "/variables/new", 1), self.begin(*append("v", 3))]
            self.assert_holds("v", [1.0])
            self.send(*append("v", 2), client=self.other)
            for _ in range(3):
                self.put("new", 0, client=self.other)
            self.delete("new", client=self.other)
        self.assertEqual([self.finish(each).json()["version"] for each in pending], [4, 3])
        self.assert_holds("v", [1.0, 2.0, 3.0])

    def test_an_update_that_another_came_before_keeps_the_cached_copy(self):
        def update(row):
            return "POST", "/scatter_update", {"name": "v", "indices": [row], "updates": 1}

        rows = np.zeros((1000, 100))
        self.put("v", rows)
        with self.holding_lock(7):
            self.stall(1)
            self.stall(2)
            pending = self.begin(*update(0))
            self.assert_holds("v", rows)
            self.send(*update(1), client=self.other)
        self.assertEqual(self.finish(pending).json()["version"], 3)
        self.assertGreater(metric(self.server, "memory_used_bytes"), rows.nbytes)
        rows[:2] = 1
        self.assert_holds("v", rows)

    def test_later_writes_overtake_a_batch_that_hangs(self):
        with self.holding_lock(7):
            self.stall(1)
            self.stall(2)
            self.sql("SELECT pg_sleep(1)")
            self.put("v", 1)
