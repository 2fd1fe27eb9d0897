"""Stores that xarray wrote, in a real MinIO, which $MINIO names. It needs the oracle's Python."""

import json
import os
import subprocess
import tempfile
from urllib.parse import quote

from tests.sources import live_zarr
from tests.sources.mounting import read
from tests.sources.object_server import serve_remote
from tests.support.harness import free_port
from tests.support.probes import wait_until

KEYS = {"ACCESS_KEY_ID": "tensord", "SECRET_ACCESS_KEY": "a/secret+key:1"}
PREFIX = "runs/year=2020 é"


class Minio:
    def __init__(self, folder):
        self.url = f"http://127.0.0.1:{free_port()}"
        settings = {"MINIO_ROOT_USER": KEYS["ACCESS_KEY_ID"], "MINIO_BROWSER": "off"}
        settings |= {"MINIO_ROOT_PASSWORD": KEYS["SECRET_ACCESS_KEY"], "MINIO_UPDATE": "off"}
        command = [os.environ["MINIO"], "server", "--quiet", "--address", self.url[7:], "data"]
        self.process = subprocess.Popen(
            command, cwd=folder, env=settings | {"HOME": folder}, stdout=subprocess.DEVNULL
        )

    def put(self, path, body=b""):
        """True if it succeeds."""
        command = ["curl", "-sf", "--noproxy", "*", "-XPUT", "--data-binary", "@-"]
        command += ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", ":".join(KEYS.values())]
        command += ["-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", f"{self.url}/{path}"]
        return subprocess.run(command, input=body, capture_output=True, check=False).returncode == 0

    def upload(self, prefix, folder):
        for key, data in live_zarr.objects_in(folder).items():
            assert self.put(quote(f"{prefix}/{key}"), data), key

    def stop(self):
        self.process.kill()
        self.process.wait()


class MinioTest(live_zarr.LiveTest):
    def setUp(self):
        super().setUp()
        self.minio = Minio(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(self.minio.stop)
        wait_until(lambda: self.minio.put("data"))

    def mount(self, sources, **aws):
        return self.enterContext(serve_remote(sources, endpoint=self.minio.url, **aws))

    def assert_refused(self, server, name, status, words):
        reply = server.send("GET", f"/variables/{name}")
        self.assertEqual(reply.status, status, reply.body[:300])
        self.assertIn(words, reply.json()["detail"])

    def test_with_credentials(self):
        forms = {"two": (2,), "sharded": (3, (8, 5, 6))}
        for name, form in forms.items():
            live_zarr.write_weather(self.folder / name, *form, consolidated=False)
        self.minio.upload(f"data/{PREFIX}", self.folder)
        sources = {name: f"s3://data/{PREFIX}/{name}" for name in forms}
        server = self.mount(sources | {"lost": "s3://lost/x"}, **KEYS)
        for name in forms:
            self.assert_is_weather(server, name, self.folder / name)
        self.assert_refused(server, "two.nothing", 404, "no such array")
        self.assert_refused(server, "lost.air", 502, "NoSuchBucket")
        self.assert_refused(self.mount(sources), "two.air", 502, "AccessDenied")
        wrong = self.mount(sources, **KEYS | {"SECRET_ACCESS_KEY": "wrong"})
        self.assert_refused(wrong, "two.air", 502, "AWS_SECRET_ACCESS_KEY")

        warmer = live_zarr.weather()[["air"]] + 1
        warmer.to_zarr(self.folder / "sharded", mode="r+", consolidated=False)
        self.minio.upload(f"data/{PREFIX}/sharded/air", self.folder / "sharded/air")
        self.assert_same(read(server, "sharded.air"), warmer.air.values)
        self.minio.stop()
        self.assert_refused(server, "sharded.air", 503, "connect")

    def test_a_public_bucket_that_cannot_be_listed(self):
        statement = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject"}
        policy = {
            "Version": "2012-10-17",
            "Statement": [statement | {"Resource": "arn:aws:s3:::data/*"}],
        }
        self.assertTrue(self.minio.put("data?policy=", json.dumps(policy).encode()))
        live_zarr.write_weather(self.folder / "z", 3, write_empty_chunks=True)
        self.minio.upload("data", self.folder / "z")
        self.assert_is_weather(self.mount({"z": "s3://data"}), "z", self.folder / "z")
