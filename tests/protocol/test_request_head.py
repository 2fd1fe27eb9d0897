"""The request line and the headers: their spellings, their limits, and conditions."""

import contextlib
import json
import re
import tempfile
import unittest
from pathlib import Path

from tests.support.harness import Server
from tests.support.tls import SecureClient, self_signed
from tests.support.wire import Wire, request_bytes

LIMIT = 32 << 10


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(Server("--store", ":memory:"))

    def exchange(self, request):
        """The status and the body, on a connection of its own."""
        with contextlib.closing(Wire(self.server.port)) as wire:
            wire.socket.settimeout(20)
            return wire.write(request).read_reply()

    def send(self, method, path, body=b"", *lines):
        return self.exchange(
            request_bytes(method, path, body, headers="".join(f"{line}\r\n" for line in lines))
        )

    def put(self, name, value):
        return self.server.succeed("PUT", f"/variables/{name}", value).headers["ETag"]

    def value(self, name):
        return self.server.send("GET", f"/variables/{name}").json().get("data")


class Spellings(Case):
    def test_space_around_a_value_is_not_part_of_it(self):
        self.put("kept", [1])
        for space in " ", "\t", "  \t ":
            status, _ = self.send("PUT", "/variables/kept", [2], f"If-None-Match:{space}*{space}")
            self.assertEqual((status, self.value("kept")), (412, [1]))
        for key in "k", "k ", "\tk\t":
            self.send("POST", "/append", {"name": "kept", "value": 5}, f"Idempotency-Key: {key}")
        self.assertEqual(self.value("kept"), [1, 5])

    def test_a_space_before_the_colon_is_refused(self):
        self.put("spaced", [1])
        self.assertEqual(self.send("PUT", "/variables/spaced", [2], "If-None-Match : *")[0], 400)
        self.assertEqual(self.value("spaced"), [1])

    def test_a_repeated_list_is_read_whole(self):
        tag = self.put("listed", [1])
        for lines, status in [
            (['If-None-Match: "a"', f"if-none-match: {tag}"], 304),
            (['If-Match: "a"', "If-Match:", f"If-Match: {tag}"], 200),
            (["Accept: text/nonsense", "Accept: text/csv"], 200),
            (["Accept-Encoding: br", "Accept-Encoding: identity;q=0"], 406),
            (["Content-Encoding: identity", "Content-Encoding: br"], 415),
        ]:
            self.assertEqual(self.send("GET", "/variables/listed", b"", *lines)[0], status, lines)
        lines = 'If-None-Match: "a"', "If-None-Match: *"
        self.assertEqual(self.send("PUT", "/variables/listed", [2], *lines)[0], 412)

    def test_a_repeated_single_value_must_agree(self):
        for name, value, other in [
            ("Content-Type", "application/json", "text/csv"),
            ("Idempotency-Key", "one", "two"),
            ("Authorization", "Bearer a", "Bearer b"),
            ("Origin", "http://localhost", "http://elsewhere.example"),
        ]:
            first = f"{name}: {value}"
            self.assertLess(self.send("PUT", "/variables/s", [1], first, first + " ")[0], 300)
            status, body = self.send("PUT", "/variables/s", [2], first, f"{name}: {other}")
            self.assertEqual((status, self.value("s")), (400, [1]))
            self.assertIn(name, json.loads(body)["detail"])

    def test_a_target_in_absolute_form(self):
        for base in self.server.url, "HTTPS://localhost":
            status, body = self.send("POST", f"{base}/%6Dean?axis=1", {"input": [[1, 3]]})
            self.assertEqual((status, json.loads(body)["data"]), (200, [2]))
            self.assertIn(b"<!doctype html>", self.send("GET", base)[1].lower())
        status, body = self.send("GET", "http://elsewhere.example/variables")
        self.assertEqual((status, json.loads(body)["code"]), (403, "forbidden"))

    def test_a_query_is_decoded(self):
        for query, expected in [
            ("input=a+b%2B%26%3D&&", "a b+&="),
            ("&%69nput=a=b%zz%", "a=b%zz%"),
            ("input=a%00b", "a\0b"),
        ]:
            self.assertEqual(
                json.loads(self.send("POST", f"/identity?{query}")[1])["data"], expected
            )
        self.assertEqual(self.send("GET", "/healthz?")[0], 200)


class Limits(Case):
    def padded_put(self, size, line, body):
        """A write whose head takes `size` bytes, with `line` stretched at its {}."""
        bare = request_bytes("PUT", "/variables/p", body, headers=line.format("") + "\r\n")
        padding = "a" * (size - bare.index(b"\r\n\r\n") - 4)
        return request_bytes("PUT", "/variables/p", body, headers=line.format(padding) + "\r\n")

    def test_every_size_is_served_or_refused_and_a_refusal_writes_nothing(self):
        many = "".join(f"X-{i}: 1\r\n" for i in range(125)) + "X-Padding: {}"
        cookies = "Cookie: " + "a=1; " * 3000 + "b={}"
        sizes = [17_000, 32_200, *range(LIMIT - 2, LIMIT + 3), *range(33_000, 52_000, 97)]
        for line in "X-Padding: {}", many, cookies:
            for size in *sizes, 100_000, 3_000_000:
                for spaces in 0, 70_000:
                    self.put("p", 0)
                    body = b" " * spaces + b"1"
                    status, _ = self.exchange(self.padded_put(size, line, body))
                    expected = (200, 1) if size <= LIMIT else (431, 0)
                    self.assertEqual((status, self.value("p")), expected, (line[:9], size, spaces))

    def test_a_refusal_names_the_limit(self):
        for path, lines, status, words in [
            ("/healthz", ["Cookie: a=" + "b" * 33_000], 431, "32768"),
            ("/healthz", [f"X-{i}: 1" for i in range(127)], 431, "128"),
            ("/healthz?" + "a" * 33_000, [], 414, "32768"),
            ("/healthz?" + "a&" * 1001, [], 414, "1000"),
        ]:
            answered, body = self.send("GET", path, b"", *lines)
            self.assertEqual((answered, json.loads(body)["code"]), (status, "too_large"))
            self.assertIn(words, json.loads(body)["detail"])

    def test_every_count_of_headers_is_answered(self):
        for count in *range(120, 135), *range(135, 900, 3):
            status, _ = self.send("PUT", "/variables/h", [count], *["A: 1"] * (count - 2))
            self.assertEqual(status >= 300 and status, count > 128 and 431, count)
        self.assertEqual(self.value("h"), [128])

    def test_every_count_of_parameters_is_answered(self):
        nodes = {f"p{i}": {"op": "placeholder", "default": 0} for i in range(1000)}
        total = {"op": "sum", "input": {"op": "stack", "values": [{"ref": p} for p in nodes]}}
        self.server.succeed("PUT", "/graphs/g", {"nodes": nodes | {"out": total}, "fetch": ["out"]})
        for count in 470, 900, 1000:
            query = "&".join(f"p{i}=1" for i in range(count))
            answer = json.loads(self.send("GET", f"/graphs/g/run?{query}")[1])
            self.assertEqual(answer["out"]["data"], count)
        for count in range(1001, 40_000, 331):
            self.assertIn(self.send("GET", "/healthz?" + "a&" * count)[0], (414, 431), count)

    def test_an_endless_chunk_header_ends_the_connection(self):
        head = b"POST /sum HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
        with contextlib.closing(Wire(self.server.port)) as wire:
            wire.socket.settimeout(20)
            self.assertLess(wire.write(head + b"1;" + b"a" * 70_000).read_to_end(), 1000)

    def test_trailers_count(self):
        head = b"PUT /variables/t HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
        for size in 10, *range(33_000, 52_000, 197):
            self.put("t", 0)
            status, _ = self.exchange(head + b"1\r\n1\r\n0\r\nX: %s\r\n\r\n" % (b"a" * size))
            self.assertEqual((status, self.value("t")), (200, 1) if size == 10 else (431, 0))


class Conditions(Case):
    def test_a_client_that_pages_cannot_mix_versions(self):
        written = self.put("pages", [1, 2, 3, 4])
        self.server.succeed("PUT", "/graphs/r", {"nodes": {"out": {"variable": "pages"}}})
        reads = [
            ("GET", "/variables/pages?slice=2:", None),
            ("HEAD", "/variables/pages?format=npy", None),
            ("POST", "/identity", {"input": {"variable": "pages", "slice": "2:"}}),
            ("GET", "/graphs/r/run", None),
            ("POST", "/graphs/r/run", None),
        ]
        first = self.server.send("GET", "/variables/pages?slice=:2&format=csv").headers["ETag"]
        for status in 200, 412:
            for read in reads:
                for tag in written, first:
                    self.assertEqual(
                        self.server.send(*read, {"If-Match": tag}).status, status, read
                    )
                self.assertEqual(self.server.send(*read, {"If-Match": "*"}).status, 200)
            self.put("pages", [5, 6, 7, 8])

    def test_any_read_with_a_tag_takes_it(self):
        self.server.succeed("PUT", "/graphs/c", {"nodes": {"out": 1}})
        for path in "/graphs/c", "/graphs/c/run", "/":
            tag = self.server.send("GET", path).headers["ETag"]
            for headers, status in [
                ({"If-Match": tag}, 200),
                ({"If-Match": '"other"'}, 412),
                ({"If-Match": tag, "If-None-Match": tag}, 304),
                ({"If-Match": '"other"', "If-None-Match": tag}, 412),
            ]:
                self.assertEqual(self.server.send("GET", path, None, headers).status, status, path)
        self.assertEqual(self.send("GET", "/variables/absent", b"", 'If-Match: "a"')[0], 404)

    def test_a_304_states_no_length_and_keeps_the_connection(self):
        again = request_bytes(
            "GET", "/variables/n", headers=f"If-None-Match: {self.put('n', 1)}\r\n"
        )
        with contextlib.closing(Wire(self.server.port)) as wire:
            wire.write(again * 3 + request_bytes("GET", "/healthz"))
            for _ in range(3):
                head = wire.read_head()
                self.assertTrue(head.startswith(b"HTTP/1.1 304 Not Modified\r\n"), head)
                self.assertIsNone(re.search(rb"(?i)content-length|transfer-encoding", head))
            self.assertEqual(wire.read_reply()[0], 200)


class OverTls(unittest.TestCase):
    def test_what_is_written_past_the_library_is_encrypted_too(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        flags, context = self_signed(folder)
        server = self.enterContext(Server(*flags))
        client = self.enterContext(contextlib.closing(SecureClient(server.port, context)))
        tag = client.send("PUT", "/variables/v", 1).headers["ETag"]
        for _ in range(2):
            reply = client.send("GET", "/variables/v", None, {"If-None-Match": tag})
            self.assertEqual((reply.status, reply.headers["Content-Length"]), (304, None))
        reply = client.send("GET", "/healthz", None, {"Cookie": "a" * 33_000})
        self.assertEqual((reply.status, reply.json()["code"]), (431, "too_large"))
