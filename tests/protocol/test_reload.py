"""Key files' lines, and reading those files and the certificate again on SIGHUP."""

import contextlib
import os
import ssl
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.events import Events
from tests.support.harness import Client, Server, refusal, whole_log
from tests.support.keys import FULL, KeyedServer, bearer, reload
from tests.support.tls import FOR_LOOPBACK, SecureClient, make_certificate

BAD_LINES = [
    ("secret-b secret-c", "and then only graphs="),
    ("secret-b graph=g", "and then only graphs="),
    ("secret-b graphs = g", "and then only graphs="),
    ("secret-b graphs=g # public", "A comment takes a line of its own"),
    ("secret-b graphs=g graphs=h", "each option only once"),
    *(
        (stray, "a key before the options")
        for stray in ("graphs=g", "rate=", "graph=g", "  Graphs=g", "graphs:g", "--limit=5")
    ),
    *((f"secret-b{joint}graphs=g", "a key before the options") for joint in ("", ";", "1:")),
    ("READ_KEY=secret-b", "not NAME=VALUE"),
    ("'secret-b' graphs=g", "or quotes"),
    ("---", "a letter or a digit"),
    ("secret-a graphs=g", "only once, but an earlier line"),
    ("secret-full graphs=g", "only once, but an earlier line"),
    *((f"secret-b graphs={names}", "graphs' names") for names in ("", "g,", "g, h", '"g"', "g?")),
    ("secret-b graphs=" + "g" * 129, "graphs' names"),
    *((f"secret-b rate={n}", "a whole number") for n in ("", 0, -1, 0.5, "5/s", 2**64 + 1)),
]


class KeyReloadTest(unittest.TestCase):
    def start(self, lines):
        self.server = self.enterContext(KeyedServer(lines))
        self.server.succeed("PUT", "/variables/v", 1)
        for name in "gh":
            self.server.succeed("PUT", f"/graphs/{name}", {"code": "{'out': v}"})

    def reach(self, key):
        paths = ("/graphs/g/run", "/graphs/h/run", "/variables")
        return [self.server.send("GET", path, None, bearer(key)).status for path in paths]

    def test_a_bad_line_stops_the_start_and_a_reload_keeps_the_old_keys(self):
        self.start("secret-old graphs=g\n")
        path = self.server.key_file
        for line, words in BAD_LINES:
            with self.subTest(line):
                logged = self.server.rewrite(f"secret-a\r\n\r\n{line}\r\n")
                self.assertEqual((logged["level"], logged["event"]), ("error", "kept the old keys"))
                self.assertIn(f"{path}, line 3: expected", logged["detail"])
                self.assertIn(words, logged["detail"])
                started = refusal("--api-key", "secret-full", "--read-key-file", path)
                self.assertEqual(started, (2, f"tensord: {logged['detail']}\n"))
        path.unlink()
        self.assertIn("No such file", reload(self.server)[0]["detail"])
        os.mkfifo(path)
        self.assertIn("not a regular file", reload(self.server)[0]["detail"])
        self.assertEqual(self.reach("secret-old"), [200, 403, 403])
        self.assertEqual(self.reach("secret-a"), [401] * 3)
        self.assertNotIn("secret", whole_log(self.server))

    def test_files_are_read_as_editors_and_generators_write_them(self):
        keys = ["c2VjcmV0LWE=", "secret==", "user:secret", "s3cret=b", "'secret", "xq=7!", "aBcD=9"]
        self.start("\ufeff" + "".join(f" {key}\tgraphs=g  rate=99 \r\n" for key in keys))
        for key in keys:
            self.assertEqual(self.reach(key), [200, 403, 403], key)

    def test_a_key_that_writes_may_have_limits_and_no_scope(self):
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "keys"
        path.write_text("secret-a graphs=g\n")
        self.assertIn("put this line in the --read-key-file", refusal("--api-key-file", path)[1])
        path.write_text("secret-a rate=100 concurrency=1\n" * 2)
        with Server("--store", ":memory:", "--api-key-file", path) as server:
            server.succeed("PUT", "/variables/v", 1, bearer("secret-a"))
            path.write_text("")
            self.assertEqual(reload(server)[0]["event"], "kept the old keys")
            self.assertEqual(server.send("GET", "/variables").status, 401)
            server.succeed("GET", "/variables", None, bearer("secret-a"))

    def test_keys_come_go_and_change_and_only_those_lose_their_watches(self):
        self.start("kept graphs=g\nplain\ngone\nscoped\nnarrowed graphs=g,h\n")
        watches = {}
        for key in ("kept", "plain", "gone", "scoped", "narrowed"):
            events = Events(self.server.port, f"/graphs/g/watch?access_token={key}")
            watches[key] = self.enterContext(contextlib.closing(events))
            self.assertEqual(events.summary(), 1)
        several = Events(
            self.server.port, "/watch", bearer("narrowed"), body={"watches": [{"graph": "h"}]}
        )
        self.assertEqual(
            self.enterContext(contextlib.closing(several)).next_numbered()[1], "result"
        )
        logged = self.server.rewrite(
            "new\nplain\nscoped graphs=g\nnarrowed graphs=h\nkept graphs=g"
        )
        self.assertEqual((logged["level"], logged["event"]), ("info", "reloaded the keys"))
        self.server.succeed("PUT", "/variables/v", 2)
        for key in ("kept", "plain"):
            self.assertEqual(watches[key].summary(), 2)
        for key in ("gone", "scoped", "narrowed"):
            self.assertIsNone(watches[key].block())
        self.assertIsNone(several.block())
        self.assertEqual(self.reach("new"), [200] * 3)
        self.assertEqual(self.reach("gone"), [401] * 3)
        self.assertEqual(self.reach("scoped"), [200, 403, 403])
        self.assertEqual(self.reach("narrowed"), [403, 200, 403])

    def test_a_files_last_key_can_be_revoked(self):
        self.start("page graphs=g\n")
        logged = self.server.rewrite("# page graphs=g\n")
        self.assertEqual((logged["level"], logged["event"]), ("warn", "reloaded the keys"))
        self.assertEqual(self.reach("page"), [401] * 3)

    def test_a_file_that_stops_within_a_line_is_not_loaded(self):
        def assert_kept(text):
            logged = self.server.rewrite(text)
            self.assertEqual(logged["event"], "kept the old keys", text)
            self.assertIn("may be half written: expected a line break", logged["detail"])
            self.assertEqual(self.reach("page"), [200, 403, 403])

        line, added = "page graphs=g,*-open", "new graphs=g"
        self.start(line)
        for length in range(1, len(line)):
            assert_kept(line[:length])
        self.assertEqual(self.server.rewrite(f"{line}\n")["event"], "reloaded the keys")
        for length in range(1, len(added) + 1):
            assert_kept(f"{line}\n{added[:length]}")
        self.assertEqual(self.reach("new"), [401] * 3)

    def test_a_file_whose_last_line_never_ends_can_be_changed(self):
        self.start("first graphs=g")
        for text, key in [("second graphs=g", "second"), ("a\r\nthird graphs=g", "third")]:
            self.assertEqual(self.server.rewrite(text)["event"], "reloaded the keys")
            self.assertEqual(self.reach(key), [200, 403, 403])

    def test_a_read_key_never_becomes_a_full_key(self):
        self.start("other\n")
        self.server.rewrite(f"other\n{FULL}\n")
        for text in ("other\n", ""):
            logged = self.server.rewrite(text)
            self.assertEqual(logged["event"], "kept the old keys")
            self.assertIn("would become a full key", logged["detail"])
            self.assertEqual(self.server.send("PUT", "/variables/v", 2).status, 403)

    def test_requests_and_watches_go_on_through_reloads(self):
        self.start("page graphs=g\n")
        is_over = threading.Event()

        def ask():
            statuses = set()
            with contextlib.closing(Client(self.server.port)) as client:
                while not statuses or not is_over.is_set():
                    for name in "gh":
                        reply = client.send("GET", f"/graphs/{name}/run", None, bearer("page"))
                        statuses.add((name, reply.status))
            return statuses

        with ThreadPoolExecutor() as pool:
            askers = [pool.submit(ask) for _ in range(2)]
            try:
                for i in range(15):
                    events = Events(self.server.port, "/graphs/g/watch", bearer("page"))
                    self.enterContext(contextlib.closing(events))
                    self.server.rewrite(f"page graphs=g,n{i} concurrency=8 rate=1000000\n")
            finally:
                is_over.set()
        for asker in askers:
            self.assertEqual(asker.result(), {("g", 200), ("h", 403)})

    def test_a_server_with_nothing_to_reload_goes_on(self):
        with Server("--store", ":memory:") as server:
            self.assertEqual(reload(server)[0]["event"], "reloaded nothing")
            server.succeed("GET", "/variables")


class CertificateReloadTest(unittest.TestCase):
    def test_a_chain_that_is_cut_is_refused_and_one_that_is_gone_is_warned_of(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        make_certificate(folder, "root")
        make_certificate(folder, "middle", "-CA root.pem -CAkey root.key")
        make_certificate(folder, "leaf", f"-CA middle.pem -CAkey middle.key {FOR_LOOPBACK}")
        leaf, middle = ((folder / f"{name}.pem").read_text() for name in ("leaf", "middle"))
        context, chain = ssl.create_default_context(cafile=folder / "root.pem"), folder / "chain"
        chain.write_text(leaf + middle.rstrip())
        flags = ["--tls-cert", chain, "--tls-key", folder / "leaf.key", "--store", ":memory:"]
        server = self.enterContext(Server(*flags, "--threads", 2))
        for length in (1, 5, 20, 27, 28, 300):
            chain.write_text(leaf + middle[:length])
            self.assertEqual(reload(server)[0]["event"], "kept the old certificate", length)
        with contextlib.closing(SecureClient(server.port, context)) as client:
            client.succeed("GET", "/variables")
        chain.write_text(leaf)
        logged = reload(server)[0]
        self.assertEqual((logged["level"], logged["event"]), ("warn", "reloaded the certificate"))
        self.assertIn("with no chain", logged["detail"])

    def test_new_connections_get_the_newest_good_certificate(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        for name in ("first", "second"):
            make_certificate(folder, name, FOR_LOOPBACK)
            context.load_verify_locations(folder / f"{name}.pem")

        def install(certificate, key, read_key):
            (folder / "cert").write_text((folder / certificate).read_text())
            (folder / "key").write_text((folder / key).read_text())
            (folder / "keys").write_text(read_key)

        def connect(key):
            client = self.enterContext(contextlib.closing(SecureClient(server.port, context)))
            client.succeed("GET", "/variables", None, bearer(key))
            return client, client.connection.sock.getpeercert()["subject"][0][0][1]

        install("first.pem", "first.key", "a")
        flags = ["--tls-cert", folder / "cert", "--tls-key", folder / "key"]
        flags += ["--read-key-file", folder / "keys", "--store", ":memory:", "--threads", 2]
        server = self.enterContext(Server(*flags))
        early, name = connect("a")
        self.assertEqual(name, "first")
        for certificate, key, read_key, event, name in [
            ("second.pem", "first.key", "b", "kept the old certificate", "first"),
            ("second.key", "second.key", "c", "kept the old certificate", "first"),
            ("second.pem", "second.key", "d", "reloaded the certificate", "second"),
            ("second.pem", "second.key", "e", "reloaded the certificate", "second"),
        ]:
            install(certificate, key, read_key)
            logged = reload(server, 2)[1]
            self.assertEqual(logged["event"], event)
            self.assertEqual("expected a PEM" in logged.get("detail", ""), name == "first")
            self.assertEqual([connect(read_key)[1] for _ in range(2)], [name] * 2)
            early.succeed("GET", "/variables", None, bearer(read_key))
