"""The kernel gathers a large body in batches. However the body is cut, its end is still seen."""

import contextlib
import json
import random
import tempfile
import unittest
from pathlib import Path

from tests.support.harness import Client, Server
from tests.support.tls import SecureClient, self_signed

MIB = 1 << 20


class UploadBatchesTest(unittest.TestCase):
    def check_bodies(self, client):
        rng = random.Random(1)
        for size in (2 * MIB, 2 * MIB + 70_000, 3 * MIB + 1, 5 * MIB - 1, 7 * MIB):
            body = json.dumps({"input": [size]}).encode().rjust(size)
            cuts = sorted([0, size - 1, size, *rng.sample(range(size), 20)])
            pieces = (body[begin:end] for begin, end in zip(cuts, cuts[1:]))
            client.connection.request("POST", "/mean", pieces, {"Content-Length": size})
            self.assertEqual(json.load(client.connection.getresponse())["data"], size)
            # A short request on the same connection does not wait for a batch.
            self.assertEqual(client.send("POST", "/mean", {"input": [1]}).json()["data"], 1)

    def test_plain(self):
        with Server() as server, contextlib.closing(Client(server.port)) as client:
            self.check_bodies(client)

    def test_tls(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        flags, context = self_signed(folder)
        with (
            Server(*flags) as server,
            contextlib.closing(SecureClient(server.port, context)) as client,
        ):
            self.check_bodies(client)
