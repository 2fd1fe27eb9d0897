"""Reaching PostgreSQL: over TLS, and among several hosts."""

import os

import numpy as np
from forms import NPY, npy
from harness import free_port, refusal
from postgres import PASSWORD, Cluster, PostgresTest
from probes import wait_until
from tls import FOR_LOOPBACK, make_certificate


class TlsTest(PostgresTest):
    def test_a_verified_connection(self):
        data = self.cluster.data
        make_certificate(data, "server", FOR_LOOPBACK)
        make_certificate(self.folder, "stranger", FOR_LOOPBACK)
        os.chown(data / "server.key", data.stat().st_uid, -1)
        self.sql("ALTER SYSTEM SET ssl = on; ALTER SYSTEM SET ssl_cert_file = 'server.pem'")
        self.cluster.stop()
        self.cluster.start()
        verified = f"{self.store}&sslmode=verify-full&sslrootcert="

        self.store = f"{verified}{self.folder}/stranger.pem"
        self.start()
        self.assertIn(b"certificate verify failed", self.put("v", 1, status=503).body)

        self.store, array = f"{verified}{data}/server.pem", np.arange(500_000)
        self.start()
        self.put("v", npy(array), NPY)
        self.start()
        self.assert_holds("v", array)
        self.assertEqual(self.backends("pid IN (SELECT pid FROM pg_stat_ssl WHERE NOT ssl)"), [])


class HostsTest(PostgresTest):
    def test_each_host_says_why_it_failed(self):
        ports = [free_port(), self.cluster.port]
        status, said = refusal("--store", self.cluster.url(login=f"app:{PASSWORD}2", ports=ports))
        self.assertEqual(status, 1)
        self.assertRegex(said, r"\A.*Connection refused; .*password authentication failed.*\n\Z")
        self.assertNotIn(PASSWORD, said)

    def test_it_passes_over_a_standby_and_follows_a_failover_from_a_frozen_primary(self):
        old, new = self.cluster, Cluster(standby_of=self.cluster)
        options = f"-csearch_path={self.schema}"
        self.store = old.url(options, ports=[free_port(), new.port, old.port])
        self.start()
        self.put("v", [1])
        self.stop()

        self.store = old.url(options, ports=[old.port, free_port(), new.port])
        self.start()
        self.call("append", name="v", value=2)
        self.assert_holds("v", [1.0, 2.0])
        version = f"SELECT version FROM {self.schema}.tensord_records"
        wait_until(lambda: new.sql(version) == [(2,)])
        with old.frozen():
            self.delete("v", status=503)
            new.sql("SELECT pg_promote()")
            wait_until(lambda: self.server.send("GET", "/variables").status == 200)
            self.call("append", name="v", value=3)
            self.assert_holds("v", [1.0, 2.0, 3.0])
