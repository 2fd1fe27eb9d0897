"""Ten times the work may cost at most 15 times the time and 11 times the memory.

Each scaling_FAMILY.py gives `cases(n, rng)`: {row: (op, arguments)}, with work in proportion to n.
A row runs on a fresh server at each size. Its time is the best `compute` of Server-Timing, which
leaves out reading the request and writing the answer. Its memory is the server's peak.
"""

import argparse
import base64
import importlib
import json
import re
import sys
from pathlib import Path

import numpy as np

from tests.support.harness import USUAL_HEADERS, Server
from tests.support.probes import memory_of

GROWTH, MAX_TIME, MAX_MEMORY = 10, 15, 11
RUNS = 3
LIMITS = ["--max-body", "8G", "--max-memory", "16G", "--timeout", 600]
SHORTEST_MS = 0.1  # an op that only makes a view is quicker, and its time is noise


def pieces_of(value):
    """Its JSON, in pieces. At these sizes json.dumps would take longer than the ops."""
    if isinstance(value, np.ndarray):
        yield f'{{"dtype":"{value.dtype}","shape":{list(value.shape)},"b64":"'.encode()
        yield base64.b64encode(np.ascontiguousarray(value))
        yield b'"}'
    elif isinstance(value, dict):
        for i, (key, item) in enumerate(value.items()):
            yield f'{"," if i else "{"}"{key}":'.encode()
            yield from pieces_of(item)
        yield b"}"
    elif isinstance(value, list) and value:
        for i, item in enumerate(value):
            yield b"," if i else b"["
            yield from pieces_of(item)
        yield b"]"
    else:
        yield json.dumps(value).encode()


def compute_ms(server, op, pieces):
    length = {"Content-Length": sum(map(len, pieces))}
    server.connection.request("POST", f"/{op}?layout=b64", pieces, length)
    reply = server.connection.getresponse()
    if reply.status >= 300:
        raise RuntimeError(f"{op} answers {reply.read().decode()}")
    scratch = bytearray(1 << 20)
    while reply.readinto(scratch):
        continue
    if reply.length:
        raise RuntimeError(f"{op}'s answer stops {reply.length} bytes short")
    return float(re.search(r"compute;dur=([\d.]+)", reply.headers["Server-Timing"])[1])


def measure(op, arguments):
    body = list(pieces_of(arguments))
    with Server(*LIMITS, headers=USUAL_HEADERS) as server:
        best = min(compute_ms(server, op, body) for _ in range(RUNS))
        return best, memory_of(server.process, "VmHWM") / 2**20


def report(name, small, large):
    time, memory = large[0] / max(small[0], SHORTEST_MS), large[1] / small[1]
    met = time <= MAX_TIME and memory <= MAX_MEMORY
    print(
        f"{name:44} {small[0]:8.1f} {large[0]:8.1f} ms {time:5.1f}x"
        f" {small[1]:7.0f} {large[1]:7.0f} MB {memory:5.1f}x{'' if met else '  OVER'}",
        flush=True,
    )
    return met


def run_family(family, size, filters):
    """Whether each chosen row met the limits."""
    cases = importlib.import_module(f"scaling_{family}").cases
    small = {
        row: measure(*case)
        for row, case in cases(size, np.random.default_rng(1)).items()
        if any(text in f"{family}/{row}" for text in filters)
    }
    large = cases(GROWTH * size, np.random.default_rng(1)) if small else {}
    return [report(f"{family}/{row}", small[row], measure(*large.pop(row))) for row in small]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filters", nargs="*", default=[""], help="text within FAMILY/ROW")
    parser.add_argument("--size", type=int, default=4_000_000, help="the smaller n")
    options = parser.parse_args()
    print(f"n = {options.size:,} and {GROWTH * options.size:,}")
    met = []
    for path in sorted(Path(__file__).parent.glob("scaling_*.py")):
        met += run_family(path.stem.removeprefix("scaling_"), options.size, options.filters)
    print(f"{sum(met)} of {len(met)} rows keep within {MAX_TIME}x time and {MAX_MEMORY}x memory")
    return int(not met or not all(met))


if __name__ == "__main__":
    sys.exit(main())
