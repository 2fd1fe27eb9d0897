"""The playground's files, as they are served. tests/browser drives the page itself."""

import re
import unittest

from tests.support.harness import ROOT, Server

MEDIA_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
WEB = ROOT / "server" / "web"
SOURCES = [path for path in WEB.rglob("*") if path.suffix in MEDIA_TYPES]


def route_of(source):
    return "/" if source.name == "index.html" else f"/playground/{source.relative_to(WEB)}"


class Playground(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--store", ":memory:", "--api-key", "0123456789abcdef")
        cls.addClassCleanup(cls.server.close)

    def test_each_file_is_served_as_it_is_without_a_key(self):
        self.assertGreater(len(SOURCES), 10)
        for source in SOURCES:
            with self.subTest(source.name):
                reply = self.server.send("GET", route_of(source))
                self.assertEqual((reply.status, reply.body), (200, source.read_bytes()))
                self.assertEqual(reply.headers["Content-Type"], MEDIA_TYPES[source.suffix])
                self.assertEqual(reply.headers["X-Content-Type-Options"], "nosniff")

    def test_chart_js_is_built_in_with_its_licence(self):
        start = self.server.send("GET", "/playground/chart.js").body[:200]
        self.assertRegex(start, rb"(?s)Chart\.js v3\.9.*MIT License")

    def test_codemirror_is_built_in_with_its_licence(self):
        start = self.server.send("GET", "/playground/codemirror.js").body[:200]
        self.assertRegex(start, rb"(?s)CodeMirror, copyright.*MIT license")

    def test_the_policy_allows_nothing_inline_or_from_elsewhere(self):
        policy = self.server.send("GET", "/").headers["Content-Security-Policy"]
        self.assertIn("default-src 'none'", policy)
        self.assertEqual(set(re.findall(r"-src ([^;]+)", policy)), {"'none'", "'self'"})

    def test_a_file_is_sent_again_only_if_it_differs(self):
        first = self.server.send("GET", "/playground/app.js")
        self.assertEqual(first.headers["Cache-Control"], "no-cache")
        held = {"If-None-Match": first.headers["ETag"]}
        again = self.server.send("GET", "/playground/app.js", headers=held)
        self.assertEqual((again.status, again.body), (304, b""))
        self.assertEqual(self.server.send("GET", "/playground/icon.svg", headers=held).status, 200)

    def test_nothing_else_is_served(self):
        for name in ["missing.js", "index.html", "files.h", "..", "app.js.map", "ui/app.js"]:
            with self.subTest(name):
                reply = self.server.send("GET", f"/playground/{name}")
                self.assertEqual((reply.status, reply.json()["code"]), (404, "not_found"))
