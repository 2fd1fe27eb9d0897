"""Reaching PostgreSQL: over TLS, and among several hosts and addresses."""

import contextlib
import functools
import os
import socket
import subprocess

import numpy as np

from tests.support.forms import NPY, npy
from tests.support.harness import BINARY, free_port, refusal
from tests.support.postgres import LISTENER, PASSWORD, Cluster, PostgresTest
from tests.support.probes import wait_until
from tests.support.tls import FOR_LOOPBACK, make_certificate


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


@functools.cache
def cluster_at_third_address():
    """It listens on 127.0.0.3 alone, with a certificate for the name db.test."""
    cluster = Cluster()
    make_certificate(cluster.data, "server", "-addext subjectAltName=DNS:db.test")
    os.chown(cluster.data / "server.key", cluster.data.stat().st_uid, -1)
    for setting in ["listen_addresses = '127.0.0.3'", "ssl = on", "ssl_cert_file = 'server.pem'"]:
        cluster.sql(f"ALTER SYSTEM SET {setting}")
    cluster.stop()
    cluster.start()
    return cluster


class AddressesTest(PostgresTest):
    """The server has a hosts file of its own, where db.test is 127.0.0.1 and then the database."""

    def make_store(self):
        self.cluster = cluster_at_third_address()
        self.cluster.sql("DROP TABLE IF EXISTS tensord_records, tensord_chunks, tensord_totals")
        self.schema = "public"
        return self.url(f"db.test:{self.cluster.port}")

    def setUp(self):
        super().setUp()
        self.name_addresses("127.0.0.1", "127.0.0.3")
        script = 'mount --bind "$0" /etc/hosts && RESOLV_MULTI=on exec "$@"'
        self.with_hosts = ["unshare", "-rm", "sh", "-c", script, self.folder / "hosts"]
        result = subprocess.run([*self.with_hosts, "true"], capture_output=True, text=True)
        if result.returncode != 0:
            self.skipTest(f"no private hosts file can be had here: {result.stderr.strip()}")

    def url(self, hosts, login=f"app:{PASSWORD}"):
        certificate = self.cluster.data / "server.pem"
        (self.folder / "root.pem").write_bytes(certificate.read_bytes())
        return f"postgresql://{login}@{hosts}/app?sslmode=verify-full&sslrootcert={self.folder}/root.pem"

    def name_addresses(self, *addresses):
        (self.folder / "hosts").write_text("".join(f"{a} db.test other.test\n" for a in addresses))

    def listen_silently(self, port=None, backlog=100):
        """It takes connections, and never says a word."""
        address = ("127.0.0.1", port or self.cluster.port)
        return self.enterContext(socket.create_server(address, backlog=backlog))

    def count_callers(self, listener):
        listener.setblocking(False)
        count = 0
        with contextlib.suppress(BlockingIOError):
            while True:
                listener.accept()[0].close()
                count += 1
        return count

    def write_and_read(self):
        """Takes a writer's connection and a reader's."""
        self.put("v", [1, 2])
        self.assert_holds("v", [1.0, 2.0])

    def reconnect(self):
        old = self.backends(LISTENER)
        self.disconnect()
        wait_until(lambda: self.backends(LISTENER) not in ([], old))

    def test_a_silent_address_is_tried_only_once(self):
        silent = self.listen_silently()
        self.start(prefix=self.with_hosts)
        self.write_and_read()
        self.reconnect()
        self.write_and_read()
        self.assertEqual(self.count_callers(silent), 1)
        self.assertNotIn("without the store", self.server.log.read_text())

    def test_an_address_that_drops_packets(self):
        full = self.listen_silently(backlog=0)
        self.enterContext(socket.create_connection(full.getsockname()))
        self.start(prefix=self.with_hosts)
        self.write_and_read()

    def test_an_address_that_refused_and_then_falls_silent(self):
        self.start(prefix=self.with_hosts)
        silent = self.listen_silently()
        self.write_and_read()
        self.assertEqual(self.count_callers(silent), 0)

    def test_it_follows_a_name_that_moves(self):
        self.name_addresses("127.0.0.1")
        self.start(prefix=self.with_hosts)
        self.put("v", 1, status=503)
        self.listen_silently()
        self.name_addresses("127.0.0.1", "127.0.0.3")
        wait_until(lambda: self.backends(LISTENER))
        self.write_and_read()

    def test_copy_passes_each_silent_address_of_several_hosts(self):
        ports = [free_port(), self.cluster.port]
        silent = [self.listen_silently(port) for port in ports]
        target = self.url(",".join(f"db.test:{port}" for port in ports))
        self.store = self.folder / "source.db"
        self.start()
        self.put("v", 1)
        self.stop()
        command = [*self.with_hosts, BINARY, "copy", self.store, target]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        self.assertIn("copied 1 variable", done.stdout, done.stderr)
        self.assertEqual([*map(self.count_callers, silent)], [1, 1])

    def test_the_certificate_must_have_the_name(self):
        self.store = self.url(f"other.test:{self.cluster.port}")
        self.start(prefix=self.with_hosts)
        self.assertIn(b"does not match host name", self.put("v", 1, status=503).body)

    def test_the_password_file_goes_by_the_name(self):
        passwords = self.folder / "passwords"
        passwords.write_text(f"db.test:*:*:app:{PASSWORD}\n")
        passwords.chmod(0o600)
        self.store = self.url(f"db.test:{self.cluster.port}", "app") + f"&passfile={passwords}"
        self.start(prefix=self.with_hosts)
        self.write_and_read()
