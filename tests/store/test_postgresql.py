"""One replica and its database: starting, outages, lost connections and durability."""

import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.support.forms import NPY, npy
from tests.support.harness import Server, refusal, whole_log
from tests.support.postgres import LISTENER, PASSWORD, PostgresTest, frozen, new_schema, schema_url
from tests.support.probes import metric, wait_until
from tests.support.wire import Wire, request_bytes

KEY = {"Idempotency-Key": "k"}
STORE_CALLS = [
    ("GET", "/variables/v"),
    ("GET", "/variables"),
    ("GET", "/graphs/g/run"),
    ("POST", "/assign_add", {"name": "v", "value": 1}),
    ("PUT", "/variables/w", 1),
]


class StartTest(PostgresTest):
    def assert_refused(self, store, reason, *flags):
        status, said = refusal("--store", store, *flags)
        self.assertEqual(status, 1, said)
        self.assertIn(reason, said)
        self.assertNotIn("s3cr3t", said)
        self.assertNotIn("w0rd", said)

    def test_wrong_settings_are_named_and_the_password_is_not(self):
        url, place = self.cluster.url, f"127.0.0.1:{self.cluster.port}"
        for store, reason in [
            (url(login=f"app:{PASSWORD}2"), "password authentication failed"),
            (url(login="app"), "no password supplied"),
            (url(database="absent"), '"absent" does not exist'),
            (url("-csearch_path=absent"), "no schema"),
            (url("-cno_such=1"), "no_such"),
            (self.store + "&sslmode=perhaps", "sslmode"),
            (self.store + "&no_such=1", "URL"),
            (url(login="app:s3cr3t@w0rd"), "%40"),
            (url(login="app:s3cr3t/w0rd"), "URL"),
            (url(login="app:s3cr3t%w0rd"), "URL"),
            (f"postgresql://app:{PASSWORD}/app", "URL"),
            (f"postgresql://{place}?password=s3cr3t@w0rd", "URL"),
            (f"postgresql:/app:{PASSWORD}@{place}/app", "URL"),
            (f"host=127.0.0.1 password={PASSWORD}", "URL"),
        ]:
            with self.subTest(store):
                self.assert_refused(store, reason)
        self.assert_refused(self.store, "at least 3", "--store-connections", 2)
        self.sql(f"ALTER SCHEMA {self.schema} OWNER TO admin")
        self.sql(f"GRANT USAGE ON SCHEMA {self.schema} TO app")
        self.assert_refused(self.store, "permission denied")

    def test_a_role_that_may_only_use_the_tables(self):
        self.sql(f"ALTER SCHEMA {self.schema} OWNER TO admin")
        Server("--store", self.socket_url("admin")).close()
        self.sql(
            f"GRANT USAGE ON SCHEMA {self.schema} TO app;"
            f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA {self.schema} TO app"
        )
        self.start()
        self.put("v", [1], KEY)
        self.delete("v")

    def test_a_newer_format(self):
        self.start()
        self.sql("UPDATE tensord_totals SET format = 3")
        self.assert_refused(self.store, "format version 3")
        self.disconnect()
        self.assertIn(b"format version 3", self.put("v", 1, status=503).body)

    def test_replicas_that_start_together_make_the_tables_once(self):
        """Each finds no tables, and then all wait for the lock that guards their making."""
        with ThreadPoolExecutor(4) as threads:
            with self.holding_lock(0x544E5344):
                starting = [threads.submit(self.launch) for _ in range(4)]
                self.await_waiters(4)
            replicas = [self.enterContext(replica.result()) for replica in starting]
        for replica in replicas:
            self.send("POST", "/append", {"name": "v", "value": 1}, client=replica)
        self.assertEqual(self.get("v", client=replicas[0]).tolist(), [1] * 4)
        self.assertEqual(self.sql("SELECT format FROM tensord_totals"), [(2,)])

    def test_schemas_are_separate_stores(self):
        self.start()
        self.store = schema_url(new_schema()).replace("postgresql:", "postgres:")
        other = self.enterContext(self.launch())
        with ThreadPoolExecutor() as threads, self.stalled_writes():
            threads.submit(self.put, "stalled", 1)
            self.await_waiters(1)
            self.put("stalled", 2, client=other, status=201)
        self.assertEqual((self.get("stalled"), self.get("stalled", client=other)), (1, 2))

    def test_notices_are_not_printed(self):
        self.start("--log-level", "off")
        self.trigger("records", "RAISE WARNING 'chatter'")
        self.put("v", 1)
        self.disconnect()
        self.assertRegex(whole_log(self.server), r"\Alistening on \S+\n\Z")


class OutageTest(PostgresTest):
    def assert_unavailable(self):
        """Many more requests than there are threads for them."""

        def call(client, request):
            reply = self.send(*request, client=client, status=503)
            self.assertEqual(reply.json()["code"], "store_unavailable")
            self.assertNotIn(PASSWORD.encode(), reply.body)

        self.in_parallel([lambda client, each=each: call(client, each) for each in STORE_CALLS * 8])
        self.assertEqual(self.call("mean", input=[1, 3])["data"], 2)
        for path in ["/healthz", "/readyz", "/metrics"]:
            self.send("GET", path)

    def await_store(self):
        wait_until(lambda: self.server.send("GET", "/variables").status == 200)

    def test_a_database_that_is_away_even_at_the_start(self):
        self.cluster.stop()
        self.start()
        self.assert_unavailable()
        self.cluster.start()
        self.put("v", 1, status=201)
        self.cluster.stop()
        self.assert_unavailable()
        self.cluster.start()
        self.assert_holds("v", 1.0)
        log = whole_log(self.server)
        self.assertIn("starting without the store", log)
        self.assertNotIn(PASSWORD, log)

    def test_a_frozen_database(self):
        self.start("--timeout", 2)
        wait_until(lambda: self.server.send("PUT", "/variables/v", 1).status < 300)
        with self.cluster.frozen():
            self.assert_unavailable()
        self.await_store()
        self.assertEqual((list(self.listing()), self.get("v")), (["v"], 1))

    def test_it_starts_and_stops_while_the_database_is_frozen(self):
        """With the requests' limit at 300 seconds, which they must not wait for."""
        with self.cluster.frozen():
            self.start()
            wire = Wire(self.server.port).write(request_bytes("PUT", "/variables/v", 1))
            self.addCleanup(wire.close)
            self.server.process.terminate()
            self.assertEqual(wire.read_reply()[0], 503)
            self.server.process.wait(60)

    def test_a_database_that_takes_no_new_connections(self):
        self.start("--timeout", 1)
        with frozen(self.cluster.process.pid):
            self.assert_unavailable()
        self.await_store()

    def test_even_a_delete_gives_up_on_a_server_that_the_listener_has_lost(self):
        self.start()
        self.put("v", 1)
        with ThreadPoolExecutor() as threads, self.stalled_writes(name="deleted"):
            reply = threads.submit(self.server.send, "DELETE", "/variables/v")
            self.await_waiters(1)
            self.disconnect(LISTENER)
            self.assertEqual(reply.result().json()["code"], "store_unavailable")
        self.assert_holds("v", 1.0)

    def test_stale_connections_cost_no_request(self):
        self.start()
        for count in [1, 2, 3]:
            self.call("append", name="v", value=1)
            self.assert_holds("v", np.ones(count))
            self.disconnect(f"NOT {LISTENER}")

    def test_what_is_cached_is_not_trusted_after_the_database_goes_back(self):
        """The second row is lost, as in a failover, and another takes its place."""
        self.start()
        self.put("v", [1])
        self.sql("CREATE TABLE r AS TABLE records; CREATE TABLE c AS TABLE chunks")
        self.call("append", name="v", value=2)
        self.assert_holds("v", [1.0, 2.0])
        self.sql(
            "TRUNCATE records, chunks; INSERT INTO records TABLE r;"
            "INSERT INTO chunks OVERRIDING SYSTEM VALUE TABLE c"
        )
        self.cluster.stop()
        self.cluster.start()
        self.call("append", name="v", value=3)
        self.assert_holds("v", [1.0, 3.0])


class CommitTest(PostgresTest):
    def lose_connection(self, at_commit):
        self.start()
        with ThreadPoolExecutor() as threads, self.stalled_writes(at_commit):
            reply = threads.submit(self.server.send, "PUT", "/variables/stalled", 1, KEY)
            self.await_waiters(1)
            self.disconnect("wait_event = 'advisory'")
            problem = reply.result().json()
        self.assertEqual(self.listing(), {})
        self.put("stalled", b"1", KEY, status=201)
        return problem["status"], problem["code"]

    def test_a_connection_lost_before_the_commit(self):
        self.assertEqual(self.lose_connection(at_commit=False), (503, "store_unavailable"))

    def test_a_connection_lost_during_the_commit(self):
        self.assertEqual(self.lose_connection(at_commit=True), (500, "outcome_unknown"))

    def test_a_commit_is_synchronous_whatever_the_url_says(self):
        for asked, used in [("off", "on"), ("remote_apply", "remote_apply")]:
            self.store = schema_url(self.schema, f"-csynchronous_commit={asked}")
            self.start()
            check = f"ASSERT current_setting('synchronous_commit') = '{used}'"
            self.trigger("records", check, at_commit=True)
            self.put(asked, 1)
            self.sql("DROP FUNCTION hook CASCADE")
        self.cluster.stop(signal.SIGQUIT)
        self.cluster.start()
        self.assertEqual(list(self.listing()), ["off", "remote_apply"])

    def test_disk_full_is_507_and_changes_nothing(self):
        self.start()
        self.put("v", [1])
        for at_commit in [False, True]:
            self.trigger("chunks", "RAISE disk_full", at_commit)
            reply = self.put("v", npy(np.zeros(500_000)), NPY, status=507)
            self.assertEqual(reply.json()["code"], "store_full")
            self.sql("DROP FUNCTION hook CASCADE")
            self.assert_holds("v", [1.0])
        self.assertEqual(self.put("v", [2]).json()["version"], 2)
        self.assert_sound()
        self.assertEqual(
            self.sql("SELECT bytes FROM tensord_totals"), [(metric(self.server, "store_bytes"),)]
        )
