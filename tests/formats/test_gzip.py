"""Compressed bodies and answers."""

import gzip
import json
import unittest
import zlib

import numpy as np
import zstandard

from tests.support.forms import NPY, from_npy, npy
from tests.support.harness import Server
from tests.support.probes import memory_of

GZIP = {"Content-Encoding": "gzip"}
ACCEPT = {"Accept-Encoding": "gzip, deflate, br"}
PROXIED = {"X-Forwarded-For": "203.0.113.7"}
ZEROS = {"shape": [9000]}
MEAN = b'{"input": [1, 2, 6]}'


class Compression(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--max-body", "8M", "--compression", "always")
        cls.addClassCleanup(cls.server.close)

    def assert_refused(self, reply, status, code, words):
        self.assertEqual((reply.status, reply.json()["code"]), (status, code))
        self.assertIn(words, reply.json()["detail"])

    def test_each_coding_of_a_body(self):
        halves = gzip.compress(MEAN[:7]) + gzip.compress(b"") + gzip.compress(MEAN[7:])
        for coding, body in [
            ("gzip", gzip.compress(MEAN)),
            ("GZip", halves),
            ("x-gzip", gzip.compress(MEAN)),
            ("deflate", zlib.compress(MEAN)),
            ("identity", MEAN),
        ]:
            reply = self.server.send("POST", "/mean", body, {"Content-Encoding": coding})
            self.assertEqual(reply.json()["data"], 3.0, coding)

    def test_bodies_of_any_size_and_ratio(self):
        rng = np.random.default_rng(1)
        for count in [0, 1, 4000, 4096 - 128, 70_000, 262_144, 3_000_000]:
            for distinct in 1, 256:
                array = rng.integers(0, distinct, count, dtype=np.uint8)
                body = gzip.compress(npy(array), 1)
                reply = self.server.send("POST", "/reshape?shape=-1&format=npy", body, GZIP | NPY)
                np.testing.assert_array_equal(from_npy(reply.body), array)

    def test_damaged_bodies(self):
        whole = gzip.compress(MEAN)
        for length in range(1, len(whole)):
            reply = self.server.send("POST", "/mean", whole[:length], GZIP)
            self.assert_refused(reply, 400, "bad_format", "cut short")
        wrong_checksum = whole[:-8] + bytes(4) + whole[-4:]
        for body in MEAN, wrong_checksum, whole + b"more":
            reply = self.server.send("POST", "/mean", body, GZIP)
            self.assert_refused(reply, 400, "bad_format", "Content-Encoding")
        reply = self.server.send("POST", "/mean", whole, {"Content-Type": "text/csv"})
        self.assert_refused(reply, 400, "bad_format", "Content-Encoding: gzip")
        reply = self.server.send("POST", "/mean", whole, {"Content-Encoding": "gzip, br"})
        self.assert_refused(reply, 415, "bad_media_type", "expected gzip")

    def test_the_limit_is_on_the_expanded_size(self):
        fits = MEAN.ljust(8 << 20)
        self.assertEqual(self.server.send("POST", "/mean", gzip.compress(fits), GZIP).status, 200)
        reply = self.server.send("POST", "/mean", gzip.compress(fits + b" "), GZIP)
        self.assert_refused(reply, 413, "too_large", "--max-body")

    def test_a_body_past_the_limit_takes_little_memory(self):
        with Server() as server:
            before = memory_of(server.process, "VmHWM")
            reply = server.send("POST", "/mean", gzip.compress(bytes(1 << 20)) * 300, GZIP)
            self.assert_refused(reply, 413, "too_large", "256M (--max-body)")
            self.assertLess(memory_of(server.process, "VmHWM") - before, 128 << 20)

    def test_answers_expand_to_the_plain_ones(self):
        for size in 400, 3000, 50_000, 400_000:
            for path, request in [
                ("/random_uniform", {"shape": [size], "seed": 1}),
                ("/zeros", {"shape": [size]}),
                ("/zeros?format=npy", {"shape": [size]}),
                ("/split", {"value": {"op": "range", "limit": size}, "num_or_size_splits": 50}),
            ]:
                plain = self.server.send("POST", path, request)
                packed = self.server.send("POST", path, request, ACCEPT)
                self.assertEqual(plain.status, 200, plain.body[:300])
                self.assertIsNone(plain.headers["Content-Encoding"])
                self.assertEqual(packed.headers["Content-Encoding"], "gzip")
                self.assertLess(len(packed.body), 0.6 * len(plain.body))
                stream = zlib.decompressobj(wbits=31)  # one member, as browsers need
                self.assertEqual(stream.decompress(packed.body), plain.body)
                self.assertEqual((stream.eof, stream.unused_data), (True, b""))
                framed = self.server.send("POST", path, request, {"Accept-Encoding": "zstd"})
                self.assertEqual(framed.headers["Content-Encoding"], "zstd")
                self.assertLess(len(framed.body), 0.6 * len(plain.body))
                frame = zstandard.ZstdDecompressor().decompressobj()  # which reads only one
                self.assertEqual(frame.decompress(framed.body), plain.body)
                for reply in plain, packed, framed:
                    self.assertIn("Accept-Encoding", ", ".join(reply.headers.get_all("Vary")))

    def test_what_would_not_pay_is_sent_plain(self):
        noise = {"dtype": "float32", "seed": 1}
        for path, request, headers in [
            ("/mean", json.loads(MEAN), ACCEPT),
            ("/random_normal?format=npy", noise | {"shape": [1000]}, ACCEPT),
            ("/random_normal?format=npy", noise | {"shape": [300_000]}, ACCEPT),
            ("/random_normal?layout=b64", noise | {"shape": [300_000]}, ACCEPT),
            ("/zeros", {"shape": [9000]}, {"Accept-Encoding": "br, gzip;q=0"}),
        ]:
            reply = self.server.send("POST", path, request, headers)
            self.assertEqual((reply.status, reply.headers["Content-Encoding"]), (200, None))

    def test_what_is_accepted(self):
        for accepted, expected in [
            ("*", "gzip"),
            ("br;q=1, GZIP ; q=0.5", "gzip"),
            ("*, gzip;q=0", None),
            ("identity, *;q=0", None),
            ("gzip, deflate, br, zstd", "zstd"),
            ("gzip, zstd;q=0.5", "gzip"),
            ("*, zstd;q=0", "gzip"),
            ("notgzip", None),
            ("", None),
        ]:
            headers = {"Accept-Encoding": accepted}
            reply = self.server.send("POST", "/zeros", {"shape": [9000]}, headers)
            self.assertEqual(reply.headers["Content-Encoding"], expected, accepted)

    def test_a_client_that_refuses_identity_never_gets_it(self):
        noise = {"shape": [300_000], "dtype": "float32", "seed": 1}
        expanders = {"gzip": gzip.decompress, "zstd": zstandard.decompress}
        with Server() as server:
            for path, request in ("/mean", json.loads(MEAN)), ("/random_normal?format=npy", noise):
                plain = server.send("POST", path, request).body
                for coding, expand in expanders.items():
                    headers = {"Accept-Encoding": f"{coding}, identity;q=0"}
                    self.assertEqual(
                        expand(server.send("POST", path, request, headers).body), plain
                    )

    def test_by_default_only_what_goes_through_a_proxy_leaves_loopback_compressed(self):
        proxies = PROXIED, {"Via": "1.1 edge"}, {"forwarded": "for=unknown"}
        for flags, direct, proxied in [
            ((), None, "gzip"),
            (("--compression", "always"), "gzip", "gzip"),
            (("--compression", "never"), None, None),
        ]:
            with Server(*flags) as server:
                for headers, expected in ({}, direct), *((proxy, proxied) for proxy in proxies):
                    reply = server.send("POST", "/zeros", ZEROS, ACCEPT | headers)
                    self.assertEqual(reply.headers["Content-Encoding"], expected, (flags, headers))
                    phases = r"decode;dur=\S+, compute;dur=\S+, encode;dur=[\d.]+"
                    phases += r", compress;dur=[\d.]+" if expected else ""
                    self.assertRegex(reply.headers["Server-Timing"], f"^{phases}$")

    def test_never_refuses_a_client_that_insists(self):
        with Server("--compression", "never") as server:
            reply = server.send("POST", "/zeros", ZEROS, {"Accept-Encoding": "gzip, identity;q=0"})
            self.assert_refused(reply, 406, "bad_media_type", "--compression")

    def test_each_coding_has_a_tag_of_its_own_that_conditions_take(self):
        def read(coding, **conditions):
            headers = {name.replace("_", "-"): tag for name, tag in conditions.items()}
            reply = self.server.send(
                "GET", "/variables/e", None, headers | {"Accept-Encoding": coding}
            )
            return reply.status, reply.headers["ETag"]

        self.server.send("PUT", "/variables/e", [0] * 9000)
        tags = {coding: read(coding)[1] for coding in ("identity", "gzip", "zstd")}
        self.assertEqual(len(set(tags.values())), 3)
        for coding, tag in tags.items():
            self.assertEqual(read(coding, If_None_Match=tag), (304, tag))
            self.assertEqual(read(coding, If_None_Match=", ".join(tags.values())), (304, tag))
            self.assertEqual(read("identity", If_Match=tag), (200, tags["identity"]))
        for status in 200, 412:
            reply = self.server.send("PUT", "/variables/e", [1], {"If-Match": tags["zstd"]})
            self.assertEqual(reply.status, status)

    def test_a_304_varies_as_its_200_did(self):
        for size in 1, 9000:
            self.server.send("PUT", "/variables/v", [0] * size)
            first = self.server.send("GET", "/variables/v", None, ACCEPT)
            held = ACCEPT | {"If-None-Match": first.headers["ETag"]}
            again = self.server.send("GET", "/variables/v", None, held)
            self.assertEqual((again.status, again.headers["Vary"]), (304, first.headers["Vary"]))

    def test_an_answer_with_no_room_to_pack_is_sent_plain(self):
        with Server("--max-memory", "8M", "--compression", "always") as server:
            reply = server.send("POST", "/zeros?format=npy", {"shape": [700_000]}, ACCEPT)
            self.assertEqual((reply.status, reply.headers["Content-Encoding"]), (200, None))
            self.assertEqual(from_npy(reply.body).shape, (700_000,))

    def test_a_repeat_need_not_accept_what_the_first_did(self):
        request = {"op": "assign", "name": "r", "value": {"op": "zeros", "shape": [9000]}}
        graph, key = {"nodes": {"r": request}}, {"Idempotency-Key": "k"}
        first = self.server.send("POST", "/run", graph, key | ACCEPT)
        again = self.server.send("POST", "/run", graph, key)
        self.assertEqual(again.headers["Idempotent-Replayed"], "true")
        self.assertEqual(gzip.decompress(first.body), again.body)
