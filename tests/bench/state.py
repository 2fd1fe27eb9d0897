"""Costs that must not grow with a variable's size, its history, or faster than a graph does,
and the cost of a sync, which concurrent writes must share.

Each row times two cases as a client sees them, and holds their ratio to a target. The two take
turns, so that a change in the machine's load falls on both.
"""

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.bench import shared_syncs
from tests.support.forms import NPY, npy
from tests.support.harness import USUAL_HEADERS, Server

WIDTH = 4
RAM_DISK = Path("/dev/shm")


def timed(server, method, path, body=None, headers=None):
    """Seconds, and the answer."""
    start = time.perf_counter()
    reply = server.succeed(method, path, body, headers)
    return time.perf_counter() - start, reply


def expect(got, want):
    if got != want:
        raise RuntimeError(f"a wrong answer: {got!r:.200}")


def append_row(server, name, row):
    return timed(server, "POST", "/append", {"name": name, "value": [row]})[0]


def append():
    """The mean of an append and a read of the last row, on 1,000 rows and on 10 million."""
    sizes, rounds, appends = [1000, 10_000_000], 10, 200
    seconds = [0, 0]
    flags = ["--max-body", "1G", "--max-memory", "2G", "--timeout", 600]
    with (
        Server(*flags, headers=USUAL_HEADERS) as small,
        Server(*flags, headers=USUAL_HEADERS) as large,
    ):
        timed(large, "PUT", "/variables/v", npy(np.ones((sizes[1], WIDTH))), NPY)
        for _ in range(rounds):
            timed(small, "PUT", "/variables/v", npy(np.ones((sizes[0], WIDTH))), NPY)
            for i in range(appends):
                for case, server in enumerate([small, large]):
                    seconds[case] += append_row(server, "v", [i] * WIDTH)
                    reading, reply = timed(server, "GET", "/variables/v?slice=-1")
                    seconds[case] += reading
                    expect(reply.json()["data"], [i] * WIDTH)
    return [total / (rounds * appends) for total in seconds]


def read_cold(store, want):
    """From a new process, with the file out of the page cache."""
    with store.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    with Server("--store", store, headers=USUAL_HEADERS) as server:
        seconds, reply = timed(server, "GET", "/variables/v?format=npy")
    expect(reply.body[-len(want) :], want)
    return seconds


def write_store(path, write):
    """In memory where it can be, since 100,000 syncs take minutes, and then copied to disk."""
    with tempfile.TemporaryDirectory(dir=RAM_DISK if RAM_DISK.is_dir() else None) as folder:
        with Server("--store", Path(folder, path.name), headers=USUAL_HEADERS) as server:
            write(server)
        shutil.copyfile(Path(folder, path.name), path)


def cold_read():
    """The median read of 100,000 rows that were stored at once, and appended one by one."""
    rows = np.random.default_rng(1).random((100_000, WIDTH))
    with tempfile.TemporaryDirectory() as folder:
        stores = [Path(folder, "at-once.db"), Path(folder, "appended.db")]
        write_store(stores[0], lambda server: timed(server, "PUT", "/variables/v", npy(rows), NPY))
        write_store(
            stores[1], lambda server: [append_row(server, "v", row) for row in rows.tolist()]
        )
        runs = [[read_cold(store, rows.tobytes()) for store in stores] for _ in range(9)]
    return [statistics.median(case) for case in zip(*runs)]


def chain(length):
    """Last node first, so that it must be put in order."""
    nodes = {
        f"n{i}": {"op": "add", "x": {"ref": f"n{i - 1}"}, "y": 1} for i in range(length - 1, 0, -1)
    }
    return json.dumps({"nodes": nodes | {"n0": 1}}).encode()


def graph():
    """The median run of a chain of 1,000 nodes, and of 10,000."""
    bodies = {length: chain(length) for length in [1000, 10_000]}
    runs = {length: [] for length in bodies}
    with Server(headers=USUAL_HEADERS) as server:
        for _ in range(21):
            for length, body in bodies.items():
                seconds, reply = timed(server, "POST", "/run", body)
                expect(reply.json()[f"n{length - 1}"]["data"], length)
                runs[length].append(seconds)
    return [statistics.median(case) for case in runs.values()]


ROWS = {
    "append": (append, "1,000 rows", "10,000,000 rows", 2),
    "cold-read": (cold_read, "stored at once", "100,000 appends", 3),
    "graph": (graph, "1,000 nodes", "10,000 nodes", 15),
} | shared_syncs.ROWS


def report(row):
    measure, easy_case, hard_case, target = ROWS[row]
    easy, hard = measure()
    met = hard / easy <= target
    print(
        f"{row:28} {easy_case:>15} {1000 * easy:7.2f} ms {hard_case:>16} {1000 * hard:7.2f} ms"
        f" {hard / easy:6.2f}x, at most {target}x{'' if met else '  OVER'}",
        flush=True,
    )
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    rows = parser.parse_args().rows
    if not set(rows) <= set(ROWS):
        parser.error(f"the rows are {', '.join(ROWS)}")
    met = [report(row) for row in rows]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
