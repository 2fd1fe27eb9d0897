"""Keys, and the checks of Origin and Host."""

import json
import re
import tempfile
import unittest
from pathlib import Path

from tests.support.harness import Server, refusal, whole_log

SMALL = ("--store", ":memory:", "--threads", 2)
FULL, READ = "secret-full", "secret-read"  # every key here holds the word "secret"
ADD = {"op": "assign_add", "name": "v", "value": 1}
MEAN = {"input": [1, 2]}

GRAPHS = {
    "reads": {"nodes": {"x": {"op": "placeholder"}, "v": {"variable": "v"}}, "fetch": ["x", "v"]},
    "writes": {"nodes": {"w": ADD}},
    "could": {"nodes": {"v": {"variable": "v"}, "w": ADD}, "fetch": ["v"]},
}

READS = [
    ("GET", "/metrics", None),
    ("GET", "/ops", None),
    ("GET", "/ops/assign", None),
    ("GET", "/variables", None),
    ("GET", "/variables/v", None),
    ("HEAD", "/variables/v", None),
    ("GET", "/graphs", None),
    ("GET", "/graphs/writes", None),
    ("GET", "/graphs/reads/run?x=1", None),
    ("POST", "/graphs/reads/run", {"feed": {"x": 1}}),
    ("POST", "/graphs/could/run", {}),
    ("POST", "/run", GRAPHS["could"]),
    ("POST", "/mean", MEAN),
    ("POST", "/mean", {"input": {"variable": "v"}}),
]

WRITES = [
    ("PUT", "/variables/new", [1]),
    ("DELETE", "/variables/new", None),
    ("PUT", "/graphs/new", GRAPHS["reads"]),
    ("DELETE", "/graphs/new", None),
    ("POST", "/assign", {"name": "made", "value": 1}),
    ("POST", "/AssignAdd?name=v&value=1", None),
    ("POST", "/assign_sub", {"name": "v", "value": 1}),
    ("POST", "/scatter_update", {"name": "v", "indices": [0], "updates": [9]}),
    ("POST", "/append", {"name": "v", "value": 3}),
    ("POST", "/mean", {"input": ADD}),
    ("POST", "/shape", {"input": {"op": "negative", "x": ADD}}),
    ("POST", "/concat", {"values": [[1], ADD], "axis": 0}),
    ("POST", "/run", GRAPHS["writes"]),
    ("POST", "/run", {"nodes": {"x": {"op": "placeholder"}}, "feed": {"x": ADD}}),
    ("POST", "/run", {"nodes": {"x": {"op": "placeholder", "default": ADD}}}),
    ("POST", "/graphs/writes/run", {}),
    ("POST", "/graphs/could/run", {"fetch": ["w"]}),
    ("POST", "/graphs/reads/run", {"feed": {"x": ADD}}),
]


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def verdict(reply):
    return reply.status, reply.json().get("code")


class RightsTest(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Server(*SMALL, "--api-key", FULL, "--read-key", READ))
        self.server.send("PUT", "/variables/v", [1, 2], bearer(FULL))
        for name, graph in GRAPHS.items():
            reply = self.server.send("PUT", f"/graphs/{name}", graph, bearer(FULL))
            self.assertEqual(reply.status, 201, reply.body)

    def stored(self):
        paths = ("/variables", "/variables/v", "/graphs")
        return [self.server.send("GET", path, None, bearer(FULL)).json() for path in paths]

    def test_either_key_reads_everything(self):
        for key in (FULL, READ):
            for request in READS:
                with self.subTest(key=key, request=request):
                    self.assertEqual(self.server.send(*request, bearer(key)).status, 200)

    def test_only_a_full_key_writes(self):
        for request in WRITES:
            with self.subTest(request):
                before = self.stored()
                refused = self.server.send(*request, bearer(READ))
                self.assertEqual(verdict(refused), (403, "forbidden"))
                self.assertEqual(self.stored(), before)
                allowed = self.server.send(*request, bearer(FULL))
                self.assertIn(allowed.status, (200, 201, 204), allowed.body)
                self.assertNotEqual(self.stored(), before)

    def test_a_get_never_writes(self):
        before = self.stored()
        feed = json.dumps(ADD, separators=(",", ":"))
        for key in (FULL, READ):
            for path in ("writes/run", "could/run?fetch=w", f"reads/run?x={feed}"):
                reply = self.server.send("GET", f"/graphs/{path}", None, bearer(key))
                self.assertIn(reply.status, (403, 405, 422), path)
        self.assertEqual(self.stored(), before)

    def test_a_read_key_cannot_replay_a_write(self):
        request, once = ("POST", "/mean", {"input": ADD}), {"Idempotency-Key": "once"}
        self.assertEqual(self.server.send(*request, bearer(FULL) | once).status, 200)
        self.assertEqual(self.server.send(*request, bearer(READ) | once).status, 403)

    def test_only_the_probes_are_open(self):
        for method in ("GET", "HEAD"):
            for path in ("/healthz", "/readyz"):
                self.assertEqual(self.server.send(method, path).status, 200)
        odd = ["/nothing", "/healthz/x", "/healthz/../metrics", "/metrics?/healthz"]
        odd += [f"/variables/v?access_token={READ}"]
        before = self.stored()
        for request in [*READS, *WRITES, ("POST", "/healthz"), *(("GET", path) for path in odd)]:
            with self.subTest(request):
                reply = self.server.send(*request)
                self.assertEqual((reply.status, reply.headers["WWW-Authenticate"]), (401, "Bearer"))
        self.assertEqual(self.stored(), before)

    def test_a_body_needs_a_key_on_any_route(self):
        for path in ("/healthz", "/"):
            self.assertEqual(self.server.send("GET", path, b"[1]").status, 401)

    def test_a_key_must_match_exactly_and_is_never_shown(self):
        near = [FULL[:-1], FULL + "l", FULL.title(), f"{FULL},{READ}", FULL * 99, ""]
        for value in [*(f"Bearer {key}" for key in near), FULL, f"Basic {FULL}", ""]:
            with self.subTest(value):
                reply = self.server.send("POST", "/mean", MEAN, {"Authorization": value})
                self.assertEqual(verdict(reply), (401, "unauthorized"))
                self.assertNotIn("secret", f"{reply.headers}{reply.body}".lower())
        reply = self.server.send("GET", "/metrics", None, {"authorization": f"bearer  {FULL} "})
        self.assertEqual(reply.status, 200)
        self.assertNotIn(b"secret", reply.body)
        self.server.send("GET", f"/graphs/reads/watch?access_token={READ}x")
        log = whole_log(self.server)
        self.assertIn("/graphs/reads/watch", log)
        self.assertNotIn("secret", log.lower())


class KeySettingsTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def file(self, content):
        path = self.folder / str(len(list(self.folder.iterdir())))
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    def assert_rights(self, flags, full="", read="", none="", prefix=()):
        """Each letter stands for a key."""
        with Server(*SMALL, *flags, prefix=prefix) as server:
            for keys, want in ((full, (200, 404)), (read, (200, 403)), (none, (401, 401))):
                for key in keys:
                    got = tuple(
                        server.send(method, path, None, bearer(f"secret-{key}")).status
                        for method, path in (("GET", "/variables"), ("DELETE", "/variables/v"))
                    )
                    self.assertEqual(got, want, key)
            self.assertNotIn("secret", whole_log(server))

    def test_flags(self):
        flags = ["--api-key", "secret-a, secret-b", "--api-key=secret-c", "--api-key secret-d"]
        self.assert_rights([*flags, "--read-key", "secret-e,secret-f"], "abcd", "ef", "z")

    def test_variables(self):
        prefix = [
            "env",
            "TENSORD_API_KEY=secret-a,secret-b\n",
            "TENSORD_READ_KEY=secret-c,secret-d",
        ]
        self.assert_rights([], "ab", "cd", "z", prefix)

    def test_the_settings_file(self):
        config = self.file({"api-key": ["secret-a", "secret-b"], "read_key": "secret-c,secret-d"})
        self.assert_rights(["--config", config], "ab", "cd", "z")

    def test_key_files_add_to_the_lists(self):
        full = self.file(b"\xef\xbb\xbfsecret-a\r\n\r\n#secret-z\r\n\tsecret-b \r\n")
        read = self.file(b"# the dashboard\nsecret-d\nsecret-e")
        flags = ["--api-key-file", full, "--api-key", "secret-c", "--read-key-file", read]
        self.assert_rights(flags, "abc", "de", "z")

    def test_a_flag_replaces_the_keys_of_a_variable_and_of_the_settings_file(self):
        flags = ["--api-key", "secret-a", "--config", self.file({"api-key": ["secret-b"]})]
        self.assert_rights(flags, "a", none="bc", prefix=["env", "TENSORD_API_KEY=secret-c"])

    def test_a_key_of_both_kinds_only_reads(self):
        self.assert_rights(["--api-key", "secret-a", "--read-key", "secret-a"], read="a")

    def test_no_auth_does_not_switch_keys_off(self):
        self.assert_rights(["--no-auth", "--read-key", "secret-a"], read="a", none="z")

    def test_a_server_that_is_open_by_accident_does_not_start(self):
        names = [f"TENSORD_{kind}_KEY{file}" for kind in ("API", "READ") for file in ("", "_FILE")]
        for flags, variables, words in [
            (["--cors-origin", "https://a.example,*"], [], "--cors-origin '*'"),
            *(([], [f"{name}="], f"{name} is set but empty") for name in names),
        ]:
            prefix = ["env", *variables]
            status, output = refusal(*flags, prefix=prefix)
            self.assertEqual(status, 2, output)
            self.assertRegex(output, f"{re.escape(words)}.* pass --no-auth")
            self.assert_rights([*flags, "--api-key", "secret-a"], "a", none="z", prefix=prefix)
            with Server(*SMALL, *flags, "--no-auth", prefix=prefix) as server:
                self.assertEqual(server.send("GET", "/variables").status, 200)

    def test_the_longest_key_counts_to_its_end(self):
        key = "k" * 255
        with Server(*SMALL, "--api-key", key) as server:
            for offered, status in ((key, 200), (key + "k", 401), (key[:-1] + "j", 401)):
                reply = server.send("GET", "/variables", None, bearer(offered))
                self.assertEqual(reply.status, status)

    def test_a_mistake_is_explained_without_the_key(self):
        many = "".join(f"secret-{i}\n" for i in range(257)).encode()
        for *flags, message in [
            ("--host", "0.0.0.0", "--api-key or --api-key-file, or pass --no-auth"),
            ("--api-key", "secret-a", "secret-b", "argument 7 is not a flag"),
            ("--api-key", "--no-auth", "--api-key needs a value"),
            ("--api-key", "--read-key", "secret-a", "--api-key needs a value"),
            ("--api-keys=secret-a", 'no setting "api-keys"'),
            ("--api-key", "", "none empty"),
            ("--api-key", "secret-a,,secret-b", "none empty"),
            ("--read-key", "secret-a,secret b", "--read-key, item 2"),
            ("--read-key", "secret-a,graphs=g", "item 2: expected a key, and not NAME=VALUE"),
            ("--api-key", "secret" * 43, "up to 255"),
            ("--api-key-file", "secret-a", "No such file or directory (--api-key-file)"),
            ("--api-key-file", self.file(b"\n# secret-a\n"), "holds no key"),
            ("--api-key-file", self.file(b"secret-a\r\n\r\nsecret-b # new\r\n"), "line 3"),
            ("--api-key-file", self.file(b"secret-a,secret-b\n"), "line 1"),
            ("--api-key-file", self.file(b'"secret-a"\n'), "line 1"),
            ("--api-key-file", self.file("secret-a\n".encode("utf-16")), "not text in UTF-8"),
            ("--api-key-file", self.file(many), "at most 256 keys"),
            ("--config", self.file({"api-key": False}), "expected text"),
            ("--config", self.file({"api-key": ["secret-a", None]}), "expected text"),
            ("--config", self.file(b'{"api-key": ["secret-a" "secret-b"]}'), ":1:34: "),
            ("--config", self.file(b"secret\n"), ":1:6: "),
            ("--allow-host", "https://tensors.example", "no scheme"),
        ]:
            with self.subTest(flags):
                status, output = refusal(*flags)
                self.assertEqual(status, 2)
                self.assertIn(message, output)
                self.assertNotIn("secret", output)


class BrowserTest(unittest.TestCase):
    """The names are only ever sent as headers, to the server on loopback."""

    def assert_status(self, server, headers, status):
        with self.subTest(headers):
            self.assertEqual(server.send("POST", "/mean", MEAN, headers).status, status)
            self.assertEqual(server.send("GET", "/healthz", None, headers).status, 200)

    def test_a_keyless_server_takes_only_its_own_host_names(self):
        with Server(*SMALL, "--allow-host", "tensors.example,proxy.example:8443") as server:
            for status, hosts in {
                200: "localhost LocalHost:1 app.localhost 127.0.0.1 127.1.2.3:80 [::1] [::1]:80 "
                "tensors.example Tensors.Example:9 proxy.example:8443",
                403: "other.example localhost.example notlocalhost 127.0.0.1.example 127.example "
                "192.0.2.1 [::2] [ a.tensors.example proxy.example proxy.example:80",
            }.items():
                for host in hosts.split():
                    self.assert_status(server, {"Host": host}, status)
            reply = server.send("GET", "/variables", None, {"Host": "other.example"})
            self.assertEqual(verdict(reply), (403, "forbidden"))
            self.assertIn("--allow-host", reply.json()["detail"])

    def test_a_server_with_keys_takes_any_host_and_still_checks_origin(self):
        with Server(*SMALL, "--api-key", FULL) as server:
            headers = bearer(FULL) | {"Host": "a.example"}
            self.assert_status(server, headers, 200)
            self.assert_status(server, headers | {"Origin": "https://a.example"}, 200)
            self.assert_status(server, headers | {"Origin": "https://b.example"}, 403)

    def test_origin_must_have_the_host_and_port_of_host(self):
        with Server(*SMALL) as server:
            for origin, host, status in [
                ("http://localhost:8080", "localhost:8080", 200),
                ("https://LOCALHOST:8080", "localhost:8080", 200),
                ("http://localhost", "localhost:80", 200),
                ("https://localhost", "localhost:443", 200),
                ("http://[::1]:8080", "[::1]:8080", 200),
                ("http://localhost:3000", "localhost:8080", 403),
                ("http://localhost", "localhost:8080", 403),
                ("http://localhost", "localhost:443", 403),
                ("http://127.0.0.1:8080", "localhost:8080", 403),
                ("http://localhost.example", "localhost", 403),
                ("http://rebound.example", "rebound.example", 403),
                ("null", "localhost", 403),
                ("", "localhost", 403),
            ]:
                self.assert_status(server, {"Origin": origin, "Host": host}, status)

    def test_a_form_on_another_site_changes_nothing(self):
        headers = {"Origin": "https://other.example", "Content-Type": "text/plain"}
        with Server(*SMALL) as server:
            reply = server.send("POST", "/assign", {"name": "v", "value": 1}, headers)
            self.assertEqual(verdict(reply), (403, "forbidden"))
            self.assertEqual(server.send("GET", "/variables").json(), {"variables": []})
