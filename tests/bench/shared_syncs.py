"""Rows of tests/bench/state.py: what an append costs one client and 32, when a sync takes 5 ms."""

import contextlib
import functools
import itertools
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.harness import USUAL_HEADERS, Client, Server
from tests.support.postgres import Cluster
from tests.support.syncs import with_syncs

SYNC_SECONDS, CLIENTS, ROUNDS, ROUND_SECONDS = 0.005, 32, 3, 0.4
SLOW_SYNCS = with_syncs(os.devnull, SYNC_SECONDS)
numbers = itertools.count()


@contextlib.contextmanager
def on_sqlite():
    with (
        tempfile.TemporaryDirectory() as folder,
        Server("--store", Path(folder, "tensord.db"), prefix=SLOW_SYNCS) as server,
    ):
        yield server


@functools.cache
def slow_cluster():
    return Cluster(prefix=SLOW_SYNCS, settings="fsync = on")


def on_postgresql():
    return Server("--store", slow_cluster().url())


def append_to_variable(client, name, headers):
    return client.succeed("POST", "/append", {"name": name, "value": [[1, 2, 3, 4]]}, headers)


def append_to_table(client, name, headers):
    row = {"at": "2026-01-01T00:00:00", "sensor": "north", "value": 1.5}
    return client.succeed("POST", f"/tables/{name}", [row], headers)


def count_appends(server, append, names, has_key):
    """Gives the seconds of one round with a client for each name, and how many it made."""

    def keep_appending(name):
        versions = set()
        with contextlib.closing(Client(server.port)) as client:
            while time.perf_counter() < start + ROUND_SECONDS:
                key = {"Idempotency-Key": f"key-{next(numbers)}"} if has_key else {}
                versions.add((name, append(client, name, USUAL_HEADERS | key).json()["version"]))
        return versions

    with ThreadPoolExecutor(len(names)) as threads:
        start = time.perf_counter()
        count = len(set().union(*threads.map(keep_appending, names)))
        return time.perf_counter() - start, count


def measure(start_server, append, name_count, has_key):
    """The seconds for each append, with one client and with all."""
    names = [f"n{next(numbers)}" for _ in range(name_count)] * (CLIENTS // name_count)
    with start_server() as server:
        rounds = [
            [count_appends(server, append, some, has_key) for some in (names[:1], names)]
            for _ in range(ROUNDS)
        ]
    totals = [map(sum, zip(*case)) for case in zip(*rounds)]
    return [seconds / count for seconds, count in totals]


ROWS = {
    f"{store}-{count}-{kind}{'-keyed' * has_key}": (
        functools.partial(measure, start_server, append, count, has_key),
        "1 client",
        f"{CLIENTS} clients",
        1 / 5,
    )
    for store, start_server in [("sqlite", on_sqlite), ("postgresql", on_postgresql)]
    for kind, append in [("variable", append_to_variable), ("table", append_to_table)]
    for count in [1, CLIENTS]
    for has_key in [False, True]
}
