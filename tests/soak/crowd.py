"""64 clients send 20 MB requests to a server with 256M for a minute, while eight more stop reading.

Every answer must be right or 503, every client must succeed, and the server must stay under 384 MB.
"""

import json
import socket
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.support.harness import Server
from tests.support.probes import memory_of, metric
from tests.support.wire import Wire, request_bytes

CLIENTS, STALLED, SECONDS, MAX_RESIDENT = 64, 8, 60, 384_000_000


def calls(server):
    """A short answer and a long one, each checked against NumPy once and then by its bytes."""
    table = np.random.default_rng(1).standard_normal((1000, 1000))
    for path, arguments, want in (
        ("/mean", {"axis": 1}, table.mean(1)),
        ("/reshape", {"shape": [-1, 500]}, table.reshape(-1, 500)),
    ):
        body = json.dumps({"input": table.tolist(), **arguments}).encode()
        assert len(body) >= 20_000_000
        answer = server.send("POST", path, body).body
        np.testing.assert_allclose(json.loads(answer)["data"], want, rtol=0, atol=1e-15)
        yield request_bytes("POST", path, body), answer


def insist(port, request, answer, end):
    """Goes on past the end until its last request has succeeded."""
    wire, statuses, status = Wire(port), Counter(), 503
    while time.monotonic() < end or status == 503:
        assert time.monotonic() < end + 120, "a client that retried never succeeded"
        status, body = wire.write(request).read_reply()
        assert status == 503 or (status, body) == (200, answer), (status, body[:200])
        statuses[status] += 1
        time.sleep(status == 503)
    wire.close()
    return statuses


def stall(port, request, end):
    """Asks for a long answer, reads none of it, and starts again once it has been cut off."""
    while time.monotonic() < end:
        wire = Wire(port).write(request)
        if wire.socket.recv(12, socket.MSG_PEEK).endswith(b"503"):
            wire.close()
            continue
        while time.monotonic() < end and is_established(wire):
            time.sleep(0.1)
        wire.close()


def is_established(wire):
    return wire.socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 1) == b"\1"  # the state


def main():
    with Server("--max-memory", "256M") as server, ThreadPoolExecutor(CLIENTS + STALLED) as pool:
        mix, end = list(calls(server)), time.monotonic() + SECONDS
        stalled = [pool.submit(stall, server.port, mix[1][0], end) for _ in range(STALLED)]
        clients = [pool.submit(insist, server.port, *mix[i % 2], end) for i in range(CLIENTS)]
        results = [client.result() for client in clients]
        for future in stalled:
            future.result()
        peak, total = memory_of(server.process, "VmHWM"), sum(results, Counter())
        server.connection.close()  # it may have been idle for too long
        print(f"{total[200]} right answers and {total[503]} of 503")
        print(f"the least lucky client had {min(result[200] for result in results)} right answers")
        print(f"{metric(server, 'slow_clients_total'):.0f} stalled readers were cut off")
        print(f"peak resident memory {peak / 1e6:.0f} MB, of {MAX_RESIDENT / 1e6:.0f} allowed")
    return peak >= MAX_RESIDENT


if __name__ == "__main__":
    sys.exit(main())
