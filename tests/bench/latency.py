"""Times /healthz, a tiny /mean and a 64 by 64 /matmul while long ops keep every thread busy.

Exits 1 if a 99th percentile passes its target, with or without 2,000 idle or trickling connections.
"""

import os
import resource
import sys
import threading
import time

from tests.support.harness import USUAL_HEADERS, Server
from tests.support.probes import metric, wait_until
from tests.support.wire import Wire, request_bytes

SAMPLES, CROWD = 1000, 2000
HEADERS = "".join(f"{name}: {value}\r\n" for name, value in USUAL_HEADERS.items())
SQUARE = [[(i * j) % 7 for j in range(64)] for i in range(64)]
PROBES = [  # with their targets, in seconds
    ("GET", "/healthz", b"", 0.05),
    ("POST", "/mean", {"input": [[1, 2], [3, 4]], "axis": 0}, 0.05),
    ("POST", "/matmul", {"a": SQUARE, "b": SQUARE, "dtype": "int64"}, 0.1),
]


def measure(server, condition):
    """Every other request opens a connection of its own, as a probe does."""
    met, kept = True, Wire(server.port)
    for method, name, body, target in PROBES:
        request, times = request_bytes(method, name, body, headers=HEADERS), []
        for i in range(SAMPLES):
            start = time.perf_counter()
            wire = Wire(server.port) if i % 2 else kept
            assert wire.write(request).read_reply()[0] == 200
            times.append(time.perf_counter() - start)
            if wire is not kept:
                wire.close()
            time.sleep(0.002)
        median, tail = sorted(times)[SAMPLES // 2], sorted(times)[SAMPLES * 99 // 100]
        verdict = "" if tail <= target else "  OVER"
        figures = f"median {median * 1e3:5.2f} ms  p99 {tail * 1e3:5.2f} ms"
        print(f"{condition:24} {name:9} {figures}{verdict}")
        met &= tail <= target
    assert metric(server, "compute_queue_length") > 0, "the long ops ended too soon"
    kept.close()
    return met


def trickle(wires, done):
    while not done.wait(0.5):
        for wire in wires:
            wire.write(b" ")


def main():
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    # So low a rate lets the trickling uploads stay, where the default would cut them off.
    with Server("--timeout", 3600, "--min-rate", 1) as server:
        square = {"op": "ones", "shape": [5000, 5000], "dtype": "int64"}
        product = {"op": "matmul", "a": {"op": "matmul", "a": square, "b": square}, "b": square}
        work = request_bytes("POST", "/sum", {"input": product})
        wires = [Wire(server.port).write(work) for _ in range(len(os.sched_getaffinity(0)) + 2)]
        wait_until(lambda: metric(server, "compute_queue_length") == 2)
        met = measure(server, "busy")

        starts = (
            b"",
            b"GET /healthz HTTP/1.1\r\nX-Slow: a",
            request_bytes("POST", "/mean", b"", 9999),
        )
        crowd = [Wire(server.port).write(starts[i % 3]) for i in range(CROWD)]
        done = threading.Event()
        thread = threading.Thread(
            target=trickle, args=(crowd[1::3] + crowd[2::3], done), daemon=True
        )
        thread.start()
        met &= measure(server, f"busy, {CROWD} connections")
        assert metric(server, "connections") > CROWD
        done.set()
        thread.join()
        for wire in wires + crowd:
            wire.close()
    return not met


if __name__ == "__main__":
    sys.exit(main())
