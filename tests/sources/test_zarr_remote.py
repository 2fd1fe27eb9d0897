"""Zarr stores behind a web server or an S3 endpoint, which may be slow, down, wrong or changing."""

import json
import ssl
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import parse_qs, quote_plus, urlsplit

import numpy as np

from tests.sources.mounting import MountTest, compute, listed, read, run
from tests.sources.object_server import ObjectServer, serve_remote
from tests.sources.zarr_stores import array, group, under, write
from tests.support.harness import Client, refusal, whole_log
from tests.support.probes import wait_until
from tests.support.tls import FOR_LOOPBACK, make_certificate

GRID = np.arange(1, 65, dtype="i4").reshape(8, 8)
SECRET = "hunter2"


def store(data=GRID):
    return group({"a": array(data, [4, 4]), "s": array(data, [2, 2], shards=[4, 8])})


def is_chunk(handler):
    return "/c/" in handler.key


class RemoteTest(MountTest):
    def start(self, objects, *flags):
        self.web = self.enterContext(ObjectServer(under("era", objects)))
        url = self.web.url.replace("//", f"//me:{SECRET}@") + f"/era/?sig={SECRET}"
        self.server = self.enterContext(serve_remote({"z": url}, *flags))

    def assert_refused(self, name, status, words):
        reply = self.server.send("GET", f"/variables/z.{name}")
        self.assertEqual(reply.status, status, reply.body[:300])
        self.assertIn(words, reply.json()["detail"])
        self.assertNotRegex(reply.body.decode(), rf"{SECRET}|127\.0\.0\.1")


class WebTest(RemoteTest):
    def test_only_what_is_needed_is_fetched_and_then_only_revalidated(self):
        self.start(store())
        for name, fetched, again in ("a", [200], [304]), ("s", [206, 206], [304]):
            for expected in fetched, again:
                self.assert_same(read(self.server, f"z.{name}", "5,5"), GRID[5, 5])
                self.assertEqual(self.web.take_statuses("/c/"), expected)
        for path, headers in self.web.requests:
            self.assertRegex(path, rf"^/era/[a-z./0-9]+\?sig={SECRET}$")
            self.assertEqual(headers["Authorization"], "Basic bWU6aHVudGVyMg==")

    def test_a_change_is_seen_whatever_the_server_offers(self):
        self.start(store())
        for step in range(8):
            self.web.has_etags, self.web.has_ranges = step < 4, step % 4 < 2
            self.web.objects = under("era", store(GRID + step))
            self.assert_same(read(self.server, "z.a"), GRID + step)
            self.assert_same(read(self.server, "z.s"), GRID + step)

    def test_chunks_are_fetched_together(self):
        self.start(store())
        together = threading.Barrier(4, timeout=30)
        self.web.interfere = lambda handler: is_chunk(handler) and together.wait() < 0
        self.assert_same(compute(self.server, "z.a.max()"), GRID.max())

    def test_listing_needs_consolidated_metadata_whose_keys_lead_nowhere_else(self):
        self.start(store())
        self.assertIn("consolidate_metadata", self.server.send("GET", "/variables").body.decode())
        names = ["a", "gone", "../other", "a/../../x", "/abs", "x?y#z", "%2e%2e/x", "..\\x"]
        root = json.loads(store()["zarr.json"])
        root["consolidated_metadata"] = {"metadata": {name: {} for name in names}}
        self.web.objects["era/zarr.json"] = json.dumps(root).encode()
        wait_until(lambda: [*listed(self.server)] == ["z.a"])
        asked = {path.removesuffix(f"?sig={SECRET}") for path, _ in self.web.requests}
        folders = {path.rpartition("/")[0] for path in asked}
        self.assertEqual(
            folders, {"/era", "/era/a", "/era/gone", "/era/x%3Fy%23z", "/era/%252e%252e/x"}
        )

    def test_a_redirect_is_not_followed(self):
        self.start(store())
        other = self.enterContext(ObjectServer(self.web.objects))
        for status in 301, 302, 307:
            self.web.interfere = lambda handler, status=status: (
                is_chunk(handler)
                and (handler.answer(status, headers={"Location": other.url + handler.path}))
            )
            self.assert_refused("a", 502, "redirect")
        self.assertEqual(other.requests, [])

    def test_a_wrong_answer_is_never_a_fill_value(self):
        self.start(store())
        for name, answer, words in [
            ("a", [403], "403"),
            ("a", [204], "204"),
            ("a", [304], "304"),
            ("a", [200, b"<html>Not found</html>"], "damaged"),
            ("a", [200, bytes(10**6)], "more than"),
            ("s", [206, bytes(132), {"Content-Range": "bytes 0-131/999"}], "another range"),
            ("s", [416], "416"),
        ]:
            self.web.interfere = lambda handler, a=answer: is_chunk(handler) and handler.answer(*a)
            self.assert_refused(name, 502, words)

    def test_chunks_that_vanish_with_their_array_are_not_missing(self):
        self.start(store())
        del self.web.objects["era/a/c/0/0"]
        self.assert_same(read(self.server, "z.a", "0,3:5"), np.array([0, 5], "i4"))
        self.web.interfere = lambda handler: is_chunk(handler) and self.web.objects.clear()
        self.assert_refused("a", 503, "changed")

    def test_a_shard_that_changes_after_its_index_is_not_mixed(self):
        self.start(store())

        def change(handler):
            if handler.headers.get("Range", "bytes=-").split("=")[1][0] != "-":
                self.web.objects = under("era", store(GRID[::-1]))

        self.web.interfere = change
        self.assert_refused("s", 503, "changed")

    def test_a_chunk_that_changes_between_passes_is_not_mixed(self):
        def rows(value):
            objects = array(np.full((1, 2**17), value), [1, 2**17], shape=[24, 2**17])
            return group({"a": objects | {f"c/{i}/0": objects["c/0/0"] for i in range(24)}})

        self.start(rows(1.0), "--max-memory=16M")
        counts, later = Counter(), under("era", rows(2.0))

        def change(handler):
            counts[handler.key] += is_chunk(handler)
            if counts[handler.key] == 2:
                self.web.objects = later

        self.web.interfere = change
        reply = run(self.server, "(z.a > z.a.mean()).sum()")
        self.assertEqual((reply.status, reply.json()["code"]), (503, "source_unavailable"))

    def test_a_scan_leaves_what_was_cached(self):
        objects = array(np.ones((1, 2**17)), [1, 2**17], shape=[64, 2**17])
        objects |= {f"c/{i}/0": objects["c/0/0"] for i in range(64)}
        self.start(store() | under("big", objects), "--max-memory=32M")
        read(self.server, "z.a")
        self.assert_same(compute(self.server, "z.big.sum()"), 2.0**23)
        self.assertEqual(self.web.take_statuses("big/c/"), [200] * 64)
        read(self.server, "z.a")
        self.assertEqual(self.web.take_statuses("a/c/"), [304] * 4)

    def test_a_certificate_must_be_trusted(self):
        make_certificate(self.folder, "web", FOR_LOOPBACK)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.folder / "web.pem", self.folder / "web.key")
        web = self.enterContext(ObjectServer(store(), context))
        with serve_remote({"z": web.url}, CA_BUNDLE=self.folder / "web.pem") as server:
            self.assert_same(read(server, "z.a"), GRID)
        with serve_remote({"z": web.url}) as self.server:
            self.assert_refused("a", 502, "AWS_CA_BUNDLE")


class OutageTest(RemoteTest):
    def test_a_passing_fault_is_retried_and_a_lasting_one_is_503(self):
        self.start(store())
        attempts = Counter()

        def falter(handler):
            attempts[handler.key] += is_chunk(handler)
            handler.close_connection = attempts[handler.key] == 2
            if handler.close_connection:
                return handler.answer(200, b"cut", {"Content-Length": 50})
            return attempts[handler.key] == 1 and handler.answer(503)

        self.web.interfere = falter
        self.assert_same(read(self.server, "z.a"), GRID)
        self.web.interfere = lambda handler: is_chunk(handler) and handler.answer(500)
        self.assert_refused("a", 503, "500")  # though it is cached
        self.assertNotIn(SECRET, whole_log(self.server))

    def test_a_stalled_source_holds_up_no_other_and_the_deadline_ends_the_wait(self):
        web = self.enterContext(ObjectServer(store()))
        over = threading.Event()
        web.interfere = lambda handler: is_chunk(handler) and over.wait(60)
        sources = {"z": web.url, "near": write(self.folder, store())}
        server = self.enterContext(serve_remote(sources, "--threads=1", "--timeout=2"))
        self.addCleanup(over.set)

        def ask(_):
            with closing(Client(server.port)) as client:
                return run(client, "z.a.sum()").status

        with ThreadPoolExecutor(3) as pool:
            stalled = pool.map(ask, range(3))
            wait_until(lambda: sum("/c/" in path for path, _ in web.requests) >= 12)
            self.assert_same(read(server, "near.a"), GRID)
            self.assertEqual([*stalled], [504] * 3)


class BucketTest(RemoteTest):
    def start(self, objects, **aws):
        self.web = self.enterContext(ObjectServer(under("data/a=1 é", objects)))
        self.server = self.enterContext(
            serve_remote({"z": "s3://data/a=1 é/"}, endpoint=self.web.url, **aws)
        )

    def refuse_missing(self, status, code):
        body = f"<Error><Code>{code}</Code><AWSAccessKeyId>{SECRET}</AWSAccessKeyId></Error>"
        self.web.interfere = lambda handler: (
            handler.key not in self.web.objects and (handler.answer(status, body.encode()))
        )

    def test_requests_are_signed_only_if_there_are_credentials(self):
        self.start(store())
        self.assert_same(read(self.server, "z.s"), GRID)
        self.assertEqual({headers["Authorization"] for _, headers in self.web.requests}, {None})
        aws = {"SECRET_ACCESS_KEY": SECRET, "SESSION_TOKEN": "t", "DEFAULT_REGION": "eu-west-2"}
        self.start(store(), ACCESS_KEY_ID="me", **aws)
        self.assert_same(read(self.server, "z.s"), GRID)
        for path, headers in self.web.requests:
            self.assertTrue(path.startswith("/data/a%3D1%20%C3%A9/"), path)
            self.assertRegex(headers["Authorization"], r"=me/\d+/eu-west-2/s3/.*security-token")

    def test_a_listing_comes_in_pages(self):
        self.start(store())

        def list_page(handler):
            if not (query := parse_qs(urlsplit(handler.path).query)):
                return False
            is_first = "continuation-token" not in query
            prefix = quote_plus(query["prefix"][0] + ("a/" if is_first else "s/"))
            page = f"<ListBucketResult><CommonPrefixes><Prefix>{prefix}</Prefix></CommonPrefixes>"
            page += "<NextContinuationToken>1/+=</NextContinuationToken>" * is_first
            return handler.answer(200, f"{page}</ListBucketResult>".encode())

        self.web.interfere = list_page
        self.assertEqual([*listed(self.server)], ["z.a", "z.s"])

    def test_only_no_such_key_means_a_missing_chunk(self):
        self.start(group({"a": array(GRID, [4, 4], version=2) | {".zattrs": b"{}"}}, 2))
        del self.web.objects["data/a=1 é/a/0.0"]
        self.refuse_missing(404, "NoSuchKey")
        self.assert_same(read(self.server, "z.a", "0,3:5"), np.array([0, 5], "i4"))
        self.refuse_missing(403, "AccessDenied")
        self.assert_same(read(self.server, "z.a", "4:"), GRID[4:])
        self.assert_refused("a", 502, "s3:ListBucket")
        self.web.objects.clear()
        self.refuse_missing(404, "NoSuchBucket")
        self.assert_refused("a", 502, "NoSuchBucket")

    def test_a_malformed_location_is_refused_and_not_quoted(self):
        prefix = ["env", "AWS_ENDPOINT_URL_S3=http://127.0.0.1:1"]
        for location in (
            f"s3://me:{SECRET}@b/x",
            "s3://b/../c",
            "s3://",
            f"ftp://me:{SECRET}@127.0.0.1/x",
        ):
            status, said = refusal(f"--source=z={location}", prefix=prefix)
            self.assertNotEqual(status, 0)
            self.assertIn("s3://bucket/prefix", said)
            self.assertNotIn(SECRET, said)
