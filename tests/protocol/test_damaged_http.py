"""Requests whose HTTP itself is damaged. Whatever they get, the server must carry on."""

import contextlib
import random
import socket
import unittest

from tests.support.harness import Server
from tests.support.probes import metric, wait_until
from tests.support.wire import Wire, request_bytes

CHUNKED = b"POST /sum HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
SOUND = [
    request_bytes("POST", "/mean?axis=0&keep_dims", {"input": [[1, 2]]}, headers="Cookie: a=b\r\n"),
    request_bytes("POST", "/ones", {"shape": [50_000]}, headers="Expect: 100-continue\r\n"),
    request_bytes("PUT", "/variables/v", [1] * 50_000),
    request_bytes("HEAD", "/variables/v?slice=1:"),
    CHUNKED + b'9\r\n{"input":\r\n4;x=y\r\n[1]}\r\n0\r\nTrailer: a\r\n\r\n',
    b"GET /ops/mean HTTP/1.0\r\nConnection: keep-alive\r\n\r\n",
]
SPLINTERS = [b"\r\n", b"\n", b"\r", b"\0", b" ", b":", b"%", b"%00", b"&", b"\xff", b"-1", b"\r\n "]
SPLINTERS += [b"9" * 20, b"f" * 16, b"Content-Length: 3\r\n", b"Transfer-Encoding: chunked\r\n"]


def damaged(rng):
    request = bytearray(rng.choice(SOUND))
    for _ in range(rng.randint(0, 3)):
        at = rng.randrange(min(len(request), 160))
        splinter = rng.choice(SPLINTERS) * rng.choice([1, 1, 1, 1, 2, 900, 30_000])
        request[at : at + rng.randrange(3)] = splinter[:70_000]
    return bytes(request)


class DamagedHttp(unittest.TestCase):
    def test_the_server_carries_on(self):
        rng = random.Random(1)
        with Server("--store", ":memory:", "--max-body", "1M") as server:
            for _ in range(1500):
                wire = Wire(server.port)
                wire.socket.settimeout(0.005)
                with contextlib.suppress(OSError):
                    wire.write(b"".join(damaged(rng) for _ in range(rng.randint(1, 3))))
                    wire.socket.recv(100, socket.MSG_PEEK)
                wire.close()
            wait_until(lambda: metric(server, "connections") == 1)
            self.assertEqual(server.send("POST", "/mean", {"input": [1, 2]}).json()["data"], 1.5)
            self.assertGreater(metric(server, 'requests_total{op="mean"}'), 50)
