"""HTTPS, with certificates that openssl makes."""

import contextlib
import http.client
import socket
import ssl
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np

from tests.support.forms import NPY, from_npy, npy
from tests.support.harness import Client, Server, refusal
from tests.support.tls import FOR_LOOPBACK, SecureClient, make_certificate, openssl

MEAN = {"input": [1, 2]}


class TlsTest(unittest.TestCase):
    """Clients trust only the root, so each handshake also shows that the whole chain is sent."""

    @classmethod
    def setUpClass(cls):
        cls.folder = folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        make_certificate(folder, "root")
        make_certificate(folder, "middle", "-CA root.pem -CAkey root.key")
        make_certificate(folder, "leaf", f"-CA middle.pem -CAkey middle.key {FOR_LOOPBACK}")
        chain = (folder / "leaf.pem").read_text() + (folder / "middle.pem").read_text()
        (folder / "chain.pem").write_text(chain, "utf-8-sig", newline="\r\n")  # as Notepad saves
        flags = ["--tls-cert", folder / "chain.pem", "--tls-key", folder / "leaf.key"]
        cls.server = cls.enterClassContext(Server("--threads", 2, "--timeout", 300, *flags))

    def connect(self, version=None):
        context = ssl.create_default_context(cafile=self.folder / "root.pem")
        if version:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                context.minimum_version = context.maximum_version = version
            context.set_ciphers("ALL:@SECLEVEL=0")  # or the client itself would refuse old ones
        return self.enterContext(contextlib.closing(SecureClient(self.server.port, context)))

    def test_it_says_that_it_serves_https(self):
        self.assertIn("listening on https://127.0.0.1:", self.server.log.read_text())

    def test_one_connection_serves_many_requests(self):
        for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
            client, sockets = self.connect(version), set()
            for i in range(10):
                self.assertEqual(client.send("POST", "/mean", {"input": [i]}).json()["data"], i)
                self.assertEqual(client.send("POST", "/mean", {}).status, 422)
                self.assertLess(client.send("PUT", "/variables/v", [i]).status, 300)
                sockets.add(client.connection.sock)
            self.assertEqual([s.version() for s in sockets], [version.name.replace("_", ".")])

    def test_large_bodies_and_answers_arrive_whole(self):
        client = self.connect()
        for count in (2031, 2032, 2033, 4080, 8176, 20_000, 2_000_000):  # some fill whole records
            values = np.arange(count, dtype=np.int64)
            reply = client.send("POST", "/negative?format=npy", npy(values), NPY)
            self.assertTrue(np.array_equal(from_npy(reply.body), -values), count)
        reply = client.send("POST", "/negative", {"x": list(range(300_000)), "dtype": "int32"})
        self.assertTrue(np.array_equal(reply.json()["data"], -np.arange(300_000)))

    def test_old_versions_are_refused(self):
        for version in (ssl.TLSVersion.TLSv1, ssl.TLSVersion.TLSv1_1):
            with self.assertRaisesRegex(OSError, "EOF|reset|ALERT_PROTOCOL_VERSION"):
                self.connect(version).connection.connect()
        self.assertEqual(self.connect().send("POST", "/mean", MEAN).status, 200)

    def test_plain_http_gets_no_answer(self):
        client = self.enterContext(contextlib.closing(Client(self.server.port)))
        with self.assertRaises((ConnectionError, http.client.BadStatusLine)):
            client.send("GET", "/healthz")

    def test_unfinished_handshakes_hold_up_nobody(self):
        for _ in range(4):
            stalled = self.enterContext(socket.create_connection(("127.0.0.1", self.server.port)))
            stalled.sendall(b"\x16\x03\x01\x02\x00\x01")
        self.assertEqual(self.connect().send("POST", "/mean", MEAN).status, 200)

    def test_bad_files_are_explained(self):
        openssl(self.folder, "pkey -in leaf.key -aes128 -passout pass:word -out locked.key")
        openssl(self.folder, "x509 -in leaf.pem -outform DER -out leaf.der")
        (self.folder / "empty").touch()
        unfit = "expected a PEM certificate in"
        for certificate, key, message in [
            ("leaf.pem", None, "needs both --tls-cert and --tls-key"),
            (None, "leaf.key", "needs both --tls-cert and --tls-key"),
            ("absent", "leaf.key", "absent: No such file or directory (--tls-cert)"),
            ("leaf.pem", "absent", "No such file or directory (--tls-key)"),
            (".", "leaf.key", "Is a directory (--tls-cert)"),
            ("leaf.der", "leaf.key", "leaf.der: it is not text"),
            ("empty", "empty", unfit),
            ("leaf.key", "leaf.pem", unfit),
            ("leaf.pem", "root.key", unfit),
            ("leaf.pem", "locked.key", "unencrypted"),
        ]:
            with self.subTest(certificate=certificate, key=key):
                files = {"cert": certificate, "key": key}
                flags = [f"--tls-{kind}={self.folder / n}" for kind, n in files.items() if n]
                status, output = refusal(*flags)
                self.assertEqual(status, 1)
                self.assertIn(message, output)

    def test_a_private_key_given_for_its_file_is_not_printed(self):
        text = (self.folder / "leaf.key").read_text()
        certificate = ("--tls-cert", self.folder / "leaf.pem")
        status, output = refusal(*certificate, prefix=["env", f"TENSORD_TLS_KEY={text}"])
        self.assertEqual(status, 1)
        self.assertIn("--tls-key", output)
        self.assertNotIn(text.splitlines()[1], output)
