"""--cors-origin: what a browser is told, and of which origins."""

import unittest

from tests.support.harness import Server, refusal
from tests.support.wire import Wire, request_bytes

APP, OTHER, FOREIGN = "http://localhost:5173", "https://app.example", "https://else.example"
KEY = {"Authorization": "Bearer full"}
MEAN = {"input": [1, 2]}


def asking(origin, **more):
    headers = {"Origin": origin, "Access-Control-Request-Method": "PUT"}
    return headers | {f"Access-Control-Request-{k.replace('_', '-')}": v for k, v in more.items()}


def items(reply, header):
    return {item.strip() for item in reply.headers.get(header, "").split(",")}


class CorsTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        flags = ["--store", ":memory:", "--api-key", "full", "--max-body", "1K"]
        cls.server = cls.enterClassContext(Server(*flags, "--cors-origin", f"{APP},{OTHER}"))

    def assert_readable(self, reply, status, origin=APP):
        self.assertEqual(reply.status, status, reply.body)
        self.assertEqual(reply.headers.get_all("Access-Control-Allow-Origin"), [origin])
        exposed = {"ETag", "Server-Timing", "X-Request-Id", "Retry-After", "Idempotent-Replayed"}
        self.assertLessEqual(exposed, items(reply, "Access-Control-Expose-Headers"))
        self.assertIn("Origin", items(reply, "Vary"))
        self.assertNotIn("Access-Control-Allow-Credentials", reply.headers)

    def test_a_preflight_needs_no_key_on_any_path(self):
        for path in ("/variables/v", "/mean", "/healthz", "/no/such/route"):
            headers = asking(OTHER, Headers="authorization,if-match")
            reply = self.server.send("OPTIONS", path, None, headers)
            self.assert_readable(reply, 204, OTHER)
            methods = items(reply, "Access-Control-Allow-Methods")
            self.assertEqual(methods, {"GET", "HEAD", "POST", "PUT", "DELETE"})
            self.assertEqual(
                reply.headers["Access-Control-Allow-Headers"], "authorization,if-match"
            )
            self.assertEqual(reply.headers["Access-Control-Max-Age"], "7200")
            self.assertNotIn("Access-Control-Allow-Private-Network", reply.headers)

    def test_only_a_listed_origin_may_reach_a_private_network(self):
        for origin, expected in ((APP, "true"), (FOREIGN, None)):
            reply = self.server.send(
                "OPTIONS", "/mean", None, asking(origin, Private_Network="true")
            )
            self.assertEqual(reply.headers["Access-Control-Allow-Private-Network"], expected)

    def test_what_only_looks_like_a_preflight_needs_a_key(self):
        self.assert_readable(self.server.send("OPTIONS", "/mean", None, {"Origin": APP}), 401)
        self.assert_readable(self.server.send("OPTIONS", "/mean", MEAN, asking(APP)), 401)
        self.assert_readable(self.server.send("POST", "/mean", MEAN, asking(APP)), 401)

    def test_only_header_names_are_echoed(self):
        for names in ("a: b", "<b>", "caf\xe9", "a\x01b", "a," * 5000):
            reply = self.server.send("OPTIONS", "/mean", None, asking(APP, Headers=names))
            self.assert_readable(reply, 400)
            self.assertNotIn("Access-Control-Allow-Headers", reply.headers)

    def test_a_page_can_read_answers_and_errors(self):
        for status, *request in [
            (200, "POST", "/mean", MEAN),
            (200, "GET", "/healthz", None),
            (400, "POST", "/mean", b"{"),
            (404, "GET", "/no/such/route", None),
            (405, "GET", "/mean", None),
            (413, "POST", "/mean", b" " * 2000),
            (422, "POST", "/mean", {}),
        ]:
            with self.subTest(request):
                self.assert_readable(self.server.send(*request, KEY | {"Origin": APP}), status)

    def test_so_too_an_early_refusal_and_a_stream(self):
        headers = f"Origin: {APP}\r\nAuthorization: Bearer full\r\n"
        for status, request in [
            (413, request_bytes("POST", "/mean", b"", 9999, headers + "Expect: 100-continue\r\n")),
            (200, request_bytes("GET", "/graphs/g/watch", headers=headers)),
        ]:
            wire = Wire(self.server.port)
            self.addCleanup(wire.close)
            head = wire.write(request).read_head().decode()
            self.assertEqual(int(head[9:12]), status)
            self.assertIn(f"Access-Control-Allow-Origin: {APP}\r\n", head)

    def test_vary_keeps_what_else_the_answer_depends_on(self):
        self.server.send("PUT", "/variables/v", [1], KEY)
        reply = self.server.send("GET", "/variables/v", None, KEY)
        self.assertLessEqual({"Accept", "Origin"}, items(reply, "Vary"))
        self.assertNotIn("Access-Control-Allow-Origin", reply.headers)
        held = KEY | {"Origin": APP, "If-None-Match": reply.headers["ETag"]}
        self.assert_readable(self.server.send("GET", "/variables/v", None, held), 304)

    def test_any_other_origin_is_refused(self):
        near = [f"{OTHER}.evil.example", f"{OTHER}:8443", "http://app.example", APP[:-1], "null"]
        for origin in (FOREIGN, f"{APP},{OTHER}", "*", "", *near):
            for method, headers in (("GET", KEY | {"Origin": origin}), ("OPTIONS", asking(origin))):
                with self.subTest(origin=origin, method=method):
                    reply = self.server.send(method, "/ops", None, headers)
                    self.assertEqual(reply.status, 403)
                    self.assertIn("--cors-origin", reply.json()["detail"])
                    self.assertNotIn("Access-Control-Allow-Origin", reply.headers)

    def test_a_star_allows_every_origin_but_no_foreign_host(self):
        with Server("--store", ":memory:", "--cors-origin", "*", "--no-auth") as server:
            for origin in (FOREIGN, "null", "<b>"):
                self.assert_readable(
                    server.send("POST", "/mean", MEAN, {"Origin": origin}), 200, "*"
                )
            rebound = {"Origin": FOREIGN, "Host": "else.example"}
            self.assert_readable(server.send("POST", "/mean", MEAN, rebound), 403, "*")


class OriginSettingTest(unittest.TestCase):
    def test_a_spelling_that_could_never_match_is_corrected(self):
        for given, advice in [
            (f"{APP}/", f'"{APP}"'),
            (f"{APP}/app/index.html?x=1", f'"{APP}"'),
            ("HTTPS://App.Example", f'"{OTHER}"'),
            (f"{OTHER}:443", f'"{OTHER}"'),
            ("http://app.example:80/", '"http://app.example"'),
            ("localhost:5173", "SCHEME://HOST"),
            ("https://*.example", "SCHEME://HOST"),
            ("https://me@app.example", "SCHEME://HOST"),
            ("null", "SCHEME://HOST"),
        ]:
            with self.subTest(given):
                status, printed = refusal("--cors-origin", f"{APP},{given}")
                self.assertEqual(status, 2)
                self.assertIn(f'--cors-origin is "{given}": expected {advice}', printed)

    def test_every_form_of_origin_is_taken(self):
        origins = ["http://[::1]:3000", "http://10.0.0.1:443", "capacitor://localhost"]
        with Server("--store", ":memory:", "--cors-origin", ",".join(origins)) as server:
            for origin in origins:
                reply = server.send("POST", "/mean", MEAN, {"Origin": origin})
                self.assertEqual(reply.headers["Access-Control-Allow-Origin"], origin)
