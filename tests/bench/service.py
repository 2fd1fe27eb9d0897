"""Times whole requests to tensord beside the same requests to peer.py and peer.js.

    ./dev bench service [ROW...]

A ratio is to the faster peer. Under it is the CPU time that each server took for a request.
Rounds alternate between the sides, and every answer is checked before it is timed. $BUN names Bun.
Exits 1 when a row is under its target.
"""

import ctypes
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
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np
import orjson

from tests.support.forms import npy
from tests.support.harness import USUAL_HEADERS, Server
from tests.support.throughput import Load, apply_load

JSON, NPY = "application/json", "application/x-npy"
RNG = np.random.default_rng(7)


@dataclass
class Call:
    path: str
    body: bytes
    expected: np.ndarray
    content_type: str = JSON


@dataclass
class Side:
    name: str
    url: str
    pids: list[int]


class Timing(NamedTuple):
    """For one request."""

    seconds: float
    cpu_seconds: float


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


def latency(url: str, call: Call) -> Load:
    return Load(1, send(url, "POST", call.path, call.body, {"Content-Type": call.content_type})[1])


def check(url: str, call: Call) -> None:
    payload, _ = send(url, "POST", call.path, call.body, {"Content-Type": call.content_type})
    np.testing.assert_allclose(orjson.loads(payload)["data"], call.expected, rtol=1e-4, atol=1e-5)


def under_load(url: str, call: Call) -> Load:
    return apply_load(url + call.path, call.body)


def cpu_seconds(pid: int) -> float:
    """What a process and its children have taken so far, in the kernel too."""
    libc, clock = ctypes.CDLL(None), ctypes.c_int()
    if libc.clock_getcpuclockid(pid, ctypes.byref(clock)) != 0:
        sys.exit(f"the server with pid {pid} has ended")
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text("ascii").split()
    return time.clock_gettime(clock.value) + sum(cpu_seconds(int(child)) for child in children)


def timed(measure: Callable[[str, Call], Load], side: Side, call: Call) -> Timing:
    before = sum(map(cpu_seconds, side.pids))
    load = measure(side.url, call)
    spent = sum(map(cpu_seconds, side.pids)) - before
    return Timing(load.seconds_each, spent / load.requests)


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
    typed_mean = dumps({"input": typed, "axis": 0})
    return {
        "tiny": (0.9, under_load, Call("/mean", dumps({"input": tiny, "axis": 0}), tiny.mean(0))),
        "10k": (3, under_load, Call("/mean", dumps({"input": page, "axis": 0}), page.mean(0))),
        "mean-1m-f32": (6, latency, Call("/mean", typed_mean, big.mean(0))),
        "mean-1m-python": (4.5, latency, Call("/mean", from_python, doubles.mean(1))),
        "segment_mean-1m": (4, latency, Call("/segment_mean", segments, segment_means(table, ids))),
        "reshape-1m": (4, latency, Call("/reshape", reshape, big.reshape(-1, 500))),
        "reshape-1m-python": (
            4,
            latency,
            Call("/reshape", reshape_python, doubles.reshape(-1, 500)),
        ),
        "reshape-1m-int": (4, latency, Call("/reshape", reshape_counts, counts.reshape(-1, 500))),
        "npy-64mb": (3.5, latency, Call("/mean?axis=0", npy(huge), huge.mean(0), NPY)),
    }


def peer_commands(name: str, port: int) -> list[list[str]]:
    """Either peer has a worker for each core."""
    workers = len(os.sched_getaffinity(0))
    if name == "Bun":
        return [[os.environ["BUN"], "peer.js", str(port)]] * workers
    options = f"--port {port} --workers {workers} --loop uvloop --http httptools"
    options += " --no-access-log --log-level error"
    return [[sys.executable, "-B", "-m", "uvicorn", "peer:app", *options.split()]]


@contextmanager
def peer(name: str) -> Iterator[Side]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    folder, url = Path(__file__).parent, f"http://127.0.0.1:{port}"
    processes = [subprocess.Popen(command, cwd=folder) for command in peer_commands(name, port)]
    try:
        for _ in range(100):
            time.sleep(0.2)
            try:
                send(url, "GET", "/healthz")
                break
            except OSError:
                continue
        time.sleep(1)  # the other workers
        yield Side(name, url, [process.pid for process in processes])
    finally:
        for process in processes:
            process.terminate()
            process.wait()


def report(name: str, target: float, sides: list[Side], rounds: list[list[Timing]]) -> bool:
    """The first side is tensord."""
    timings = [Timing(*map(statistics.median, zip(*side))) for side in zip(*rounds)]
    ratio = min(timing.seconds for timing in timings[1:]) / timings[0].seconds
    times = "  ".join(f"{s.name} {t.seconds * 1e3:8.3f} ms" for s, t in zip(sides, timings))
    cpu = "  ".join(f"{s.name} {t.cpu_seconds * 1e3:8.3f} ms" for s, t in zip(sides, timings))
    met = ratio >= target
    print(f"{name:18} {times}  {ratio:5.2f}x  target {target}x{'' if met else '  UNDER'}")
    print(f"{'  CPU time':18} {cpu}", flush=True)
    return met


def main(names: list[str]) -> int:
    rows, met = service_rows(), []
    if unknown := set(names) - set(rows):
        sys.exit(f"there is no row {', '.join(unknown)}: expected {', '.join(rows)}")
    with Server() as server, peer("FastAPI") as fastapi, peer("Bun") as bun:
        sides = [Side("tensord", server.url, [server.process.pid]), fastapi, bun]
        for name in names or rows:
            target, measure, call = rows[name]
            for side in sides:
                check(side.url, call)
            count = 3 if measure is under_load else 9
            rounds = [[timed(measure, side, call) for side in sides] for _ in range(count)]
            met.append(report(name, target, sides, rounds))
    print(f"{sum(met)} of {len(met)} rows meet their target")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
