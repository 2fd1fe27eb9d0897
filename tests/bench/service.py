"""Times whole requests to tensord beside the same requests to peer.py, and prints the ratios.

    ./dev bench service [ROW...]

Rounds alternate between the two sides, and every answer is checked before it is timed.
Exits 1 when a row is under its target.
"""

import gzip
import http.client
import json
import os
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import orjson

from tests.support.forms import npy
from tests.support.harness import USUAL_HEADERS, Server
from tests.support.throughput import seconds_per_request

JSON, NPY = "application/json", "application/x-npy"
RNG = np.random.default_rng(7)


@dataclass
class Call:
    path: str
    body: bytes
    expected: np.ndarray
    content_type: str = JSON


def dumps(value) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def send(url: str, method: str, path: str, body=b"", headers=None) -> tuple[bytes, float]:
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)
    start = time.perf_counter()
    connection.request(method, path, body, USUAL_HEADERS | (headers or {}))
    response = connection.getresponse()
    payload = response.read()
    if response.getheader("Content-Encoding") == "gzip":
        payload = gzip.decompress(payload)
    seconds = time.perf_counter() - start
    connection.close()
    if response.status >= 300:
        sys.exit(f"{method} {path}: {response.status} {payload[:300]!r}")
    return payload, seconds


def latency(url: str, call: Call) -> float:
    return send(url, "POST", call.path, call.body, {"Content-Type": call.content_type})[1]


def check(url: str, call: Call) -> None:
    payload, _ = send(url, "POST", call.path, call.body, {"Content-Type": call.content_type})
    np.testing.assert_allclose(orjson.loads(payload)["data"], call.expected, rtol=1e-4, atol=1e-5)


def under_load(url: str, call: Call) -> float:
    return seconds_per_request(url + call.path, call.body)


def segment_means(data: np.ndarray, ids: np.ndarray) -> np.ndarray:
    return np.array([data[ids == segment].mean(0) for segment in range(ids[-1] + 1)])


def service_rows() -> dict[str, tuple[float, Callable, Call]]:
    """Each row's target, its way of measuring and its request."""
    tiny = np.arange(12.0).reshape(3, 4)
    page = RNG.uniform(0, 1000, (100, 100)).round(2)
    big = RNG.standard_normal((1000, 1000), dtype=np.float32)
    doubles = RNG.standard_normal((1000, 1000))
    table = RNG.uniform(0, 1000, (125_000, 8)).round(2)
    ids = np.sort(RNG.integers(0, 1000, len(table)))
    huge = RNG.standard_normal((4096, 4096), dtype=np.float32)
    typed = {"dtype": "float32", "data": big}
    from_python = json.dumps({"input": doubles.tolist(), "axis": 1}).encode()
    segments = dumps({"data": table, "segment_ids": ids})
    reshape = dumps({"tensor": typed, "shape": [-1, 500]})
    reshape_python = json.dumps({"tensor": doubles.tolist(), "shape": [-1, 500]}).encode()
    counts = RNG.integers(0, 100_000, (1000, 1000), dtype=np.int32)
    reshape_counts = dumps({"tensor": {"dtype": "int32", "data": counts}, "shape": [-1, 500]})
    return {
        "tiny": (4, under_load, Call("/mean", dumps({"input": tiny, "axis": 0}), tiny.mean(0))),
        "10k": (4, under_load, Call("/mean", dumps({"input": page, "axis": 0}), page.mean(0))),
        "mean-1m-f32": (8, latency, Call("/mean", dumps({"input": typed, "axis": 0}), big.mean(0))),
        "mean-1m-python": (6, latency, Call("/mean", from_python, doubles.mean(1))),
        "segment_mean-1m": (9, latency, Call("/segment_mean", segments, segment_means(table, ids))),
        "reshape-1m": (5, latency, Call("/reshape", reshape, big.reshape(-1, 500))),
        "reshape-1m-python": (
            5,
            latency,
            Call("/reshape", reshape_python, doubles.reshape(-1, 500)),
        ),
        "reshape-1m-int": (5, latency, Call("/reshape", reshape_counts, counts.reshape(-1, 500))),
        "npy-64mb": (3, latency, Call("/mean?axis=0", npy(huge), huge.mean(0), NPY)),
    }


@contextmanager
def peer() -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    workers = len(os.sched_getaffinity(0))
    options = f"--port {port} --workers {workers} --loop uvloop --http httptools"
    options += " --no-access-log --log-level error"
    process = subprocess.Popen(
        [sys.executable, "-B", "-m", "uvicorn", "peer:app", *options.split()],
        cwd=Path(__file__).parent,
    )
    url = f"http://127.0.0.1:{port}"
    try:
        for _ in range(100):
            time.sleep(0.2)
            try:
                send(url, "GET", "/healthz")
                break
            except OSError:
                continue
        time.sleep(1)  # the other workers
        yield url
    finally:
        process.terminate()
        process.wait()


def report(name: str, target: float, rounds: list[tuple[float, float]]) -> bool:
    ours, theirs = (statistics.median(side) for side in zip(*rounds))
    met = theirs / ours >= target
    print(
        f"{name:18} tensord {ours * 1e3:9.3f} ms  FastAPI {theirs * 1e3:9.3f} ms"
        f"  {theirs / ours:6.2f}x  target {target}x{'' if met else '  UNDER'}",
        flush=True,
    )
    return met


def main(names: list[str]) -> int:
    rows, met = service_rows(), []
    if unknown := set(names) - set(rows):
        sys.exit(f"there is no row {', '.join(unknown)}: expected {', '.join(rows)}")
    with Server() as server, peer() as peer_url:
        for name in names or rows:
            target, measure, call = rows[name]
            check(server.url, call)
            check(peer_url, call)
            count = 3 if measure is under_load else 9
            rounds = [(measure(server.url, call), measure(peer_url, call)) for _ in range(count)]
            met.append(report(name, target, rounds))
    print(f"{sum(met)} of {len(met)} rows meet their target")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
