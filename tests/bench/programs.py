"""Times stored programs beside the same text under NumPy 2 or pandas 3, and what storing saves.

    ./dev bench programs [ROW...]

tensord's time is a whole request, as a client sees it. NumPy runs in this process, and pays for no
HTTP or JSON. The two sides take turns, and every answer is checked before it is timed.
A table row is then timed beside the same query in Polars, which sets no target.
Exits 1 when a row is under its target, or the geometric mean of a kind of rows under its own.
"""

import functools
import json
import statistics
import sys
import textwrap
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
import polars as pl
import scipy

from tests.programs.outputs import difference, in_numpy, in_tensord, store
from tests.support.forms import NPY, npy, op, placeholder, ref
from tests.support.harness import USUAL_HEADERS, Server
from tests.support.throughput import apply_load

ROW_TARGET = 0.7
CHAIN_LENGTH = 10_000

# The last line of each is its answer.
PROGRAMS = {
    "outliers": """
        z = (samples - samples.mean(axis=0)) / samples.std(axis=0)
        (np.abs(z) > 3).sum(axis=0)
        """,
    "nearest-ten": """
        similarity = vectors @ query / np.linalg.norm(vectors, axis=1)
        np.argsort(-similarity)[:10]
        """,
    "haversine": """
        latitude, longitude = samples[:, 0], samples[:, 1]
        north = np.sin(np.diff(latitude) / 2) ** 2
        east = np.cos(latitude[1:]) ** 2 * np.sin(np.diff(longitude) / 2) ** 2
        np.arcsin(np.sqrt(np.clip(north + east, 0, 1))).sum()
        """,
    "k-means": """
        points = samples[:100_000]
        centres = points[:8]
        for step in range(5):
            nearest = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
            centres = np.stack([points[nearest == i].mean(axis=0) for i in range(8)])
        centres
        """,
    "descent": """
        features = samples[:20_000]
        weights = np.zeros(8)
        for step in range(200):
            error = 1 / (1 + np.exp(-(features @ weights))) - (features[:, 0] > 0)
            weights = weights - features.T @ error / len(features)
        weights
        """,
    "percentiles": "np.percentile(samples, [5, 50, 95], axis=0)",
    "histogram": "np.histogram(samples[samples > -1], bins=50)[0]",
}

SCIENCE = {
    "least-squares": "np.linalg.lstsq(samples[:, 1:], samples[:, 0])[0]",
    "components": "np.linalg.eigvalsh(np.cov(vectors[:50_000], rowvar=False))",
    "spectrum": "np.abs(np.fft.rfft(samples[:, 0])).argmax()",
    "spectrogram": "(np.abs(np.fft.rfft(samples.reshape(-1, 1000))) ** 2).mean(0)",
    "smooth": "np.convolve(samples[:, 0], np.hanning(101), 'valid').std()",
    "blur": "scipy.ndimage.gaussian_filter(samples.reshape(2000, -1), 3).std()",
}

# Each is one expression, and then the same query in Polars.
VALUE, TIME = pl.col("value"), pl.col("time")
QUERIES: dict[str, tuple[str, Callable[[pl.DataFrame], pl.DataFrame]]] = {
    "per-sensor": (
        "log.groupby('sensor').value.agg(['mean', 'std', 'max'])",
        lambda log: (
            log.group_by("sensor")
            .agg(mean=VALUE.mean(), std=VALUE.std(), max=VALUE.max())
            .sort("sensor")
        ),
    ),
    "hourly": (
        "log.groupby([log.time.dt.floor('h'), 'sensor']).value.mean()",
        lambda log: (
            log.group_by(TIME.dt.truncate("1h"), "sensor").agg(VALUE.mean()).sort("time", "sensor")
        ),
    ),
    "daily-p95": (
        "log.groupby(log.time.dt.floor('D')).value.quantile(0.95)",
        lambda log: (
            log.group_by(TIME.dt.truncate("1d")).agg(VALUE.quantile(0.95, "linear")).sort("time")
        ),
    ),
    "one-sensor": (
        "log[log.sensor == 's07'].set_index('time').value.resample('h').mean()",
        lambda log: log.filter(sensor="s07").group_by_dynamic("time", every="1h").agg(VALUE.mean()),
    ),
    "rolling": (
        "(lambda r: (((log.value - r.mean()) / r.std()).abs() > 3).sum())(log.value.rolling(100))",
        lambda log: log.select(
            (((VALUE - VALUE.rolling_mean(100)) / VALUE.rolling_std(100)).abs() > 3).sum()
        ),
    ),
    "top-ten": ("log.nlargest(10, 'value')", lambda log: log.top_k(10, by="value")),
}

MEAN_TARGETS = {
    "array": (PROGRAMS.keys(), 2),
    "table": (QUERIES.keys(), 3),
    "science": (SCIENCE.keys(), 1.2),
}

Side = Callable[[], float]  # takes one measurement, in seconds


@functools.cache
def variables() -> dict[str, np.ndarray]:
    rng = np.random.default_rng(7)
    return {
        "samples": rng.standard_normal((1_000_000, 8)),
        "vectors": rng.standard_normal((150_000, 384), dtype=np.float32),
        "query": rng.standard_normal(384, dtype=np.float32),
    }


@functools.cache
def log_columns() -> dict[str, np.ndarray]:
    rng, rows = np.random.default_rng(7), 3_000_000
    return {
        "time": np.datetime64("2024-01-01", "ms") + 400 * np.arange(rows),
        "sensor": rng.choice([f"s{i:02}" for i in range(50)], rows),
        "value": rng.normal(20, 4, rows),
    }


def timed(call: Callable[[], object]) -> Side:
    def side() -> float:
        time.sleep(0.15)  # for OpenBLAS's threads to stop spinning
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return side


def compare(row: str, ours: Side, peer: str, theirs: Side, rounds: int, target: float) -> float:
    """Prints a row, and gives how many times faster our side's median is."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    our_time, their_time = (statistics.median(side) for side in zip(*pairs))
    ratio = their_time / our_time
    verdict = f"  target {target}x{'' if ratio >= target else '  UNDER'}" if target else ""
    print(
        f"{row:14} stored {our_time * 1e3:9.3f} ms  {peer:6} {their_time * 1e3:9.3f} ms"
        f"  {ratio:6.2f}x{verdict}",
        flush=True,
    )
    return ratio


def check(found: dict, expected: np.ndarray) -> None:
    np.testing.assert_equal(found["dtype"], expected.dtype.name)
    np.testing.assert_equal(tuple(found["shape"]), expected.shape)
    np.testing.assert_allclose(found["data"], expected, rtol=1e-9, atol=1e-12)


def array_sides(server: Server, row: str) -> tuple[Side, Side]:
    code = textwrap.dedent((PROGRAMS | SCIENCE)[row]).strip()
    statements, _, answer = code.rpartition("\n")
    compiled = compile(f"{statements}\nanswer = {answer}", row, "exec")

    def run_in_numpy() -> np.ndarray:
        names = {"np": np, "scipy": scipy, **variables()}
        exec(compiled, names)
        return names["answer"]

    server.succeed("PUT", f"/graphs/{row}", {"code": code})
    run_stored = functools.partial(server.succeed, "GET", f"/graphs/{row}/run")
    check(run_stored().json()["result"], run_in_numpy())
    return timed(run_stored), timed(run_in_numpy)


def stored_query(server: Server, row: str) -> Side:
    code, tables = QUERIES[row][0], {"log": log_columns()}
    if server.send("GET", "/tables/log?rows=0:1").status == 404:
        store(server, tables)
    np.testing.assert_equal(difference(in_tensord(server, code), in_numpy(code, tables)), None)
    server.succeed("PUT", f"/graphs/{row}", {"code": code})
    return timed(functools.partial(server.succeed, "GET", f"/graphs/{row}/run"))


def table_sides(server: Server, row: str) -> tuple[Side, Side]:
    compiled, names = compile(QUERIES[row][0], row, "eval"), {"log": pd.DataFrame(log_columns())}
    return stored_query(server, row), timed(lambda: eval(compiled, names))


def polars_side(row: str) -> Side:
    return timed(functools.partial(QUERIES[row][1], pl.DataFrame(log_columns())))


def one_line_sides(server: Server, row: str) -> tuple[Side, Side]:
    """A program that takes the mean of 12 numbers, and the op that does."""
    x = np.arange(12.0).reshape(3, 4)
    server.succeed("PUT", f"/graphs/{row}", {"code": "x.mean(0)"})
    program = f"/graphs/{row}/run", json.dumps({"feed": {"x": x.tolist()}}).encode()
    mean = "/mean", json.dumps({"input": x.tolist(), "axis": 0}).encode()
    check(server.succeed("POST", *program).json()["result"], x.mean(0))
    check(server.succeed("POST", *mean).json(), x.mean(0))
    return (
        lambda: apply_load(server.url + program[0], program[1]).seconds_each,
        lambda: apply_load(server.url + mean[0], mean[1]).seconds_each,
    )


def long_chain_sides(server: Server, row: str) -> tuple[Side, Side]:
    """A JSON graph that is stored, and the same one sent with each request."""
    nodes = {f"n{i}": op("add", x=ref(f"n{i - 1}"), y=1) for i in range(1, CHAIN_LENGTH)}
    graph, feed = {"nodes": {"n0": placeholder()} | nodes}, {"feed": {"n0": 1}}
    server.succeed("PUT", f"/graphs/{row}", graph)
    stored, posted = (
        functools.partial(server.succeed, "POST", path, json.dumps(body).encode())
        for path, body in [(f"/graphs/{row}/run", feed), ("/run", graph | feed)]
    )
    for call in stored, posted:
        check(call().json()[f"n{CHAIN_LENGTH - 1}"], np.float64(CHAIN_LENGTH))
    return timed(stored), timed(posted)


# Each row's sides, the name of the second, its rounds and its target.
ROWS = {
    **dict.fromkeys(PROGRAMS | SCIENCE, (array_sides, "NumPy", 7, ROW_TARGET)),
    **dict.fromkeys(QUERIES, (table_sides, "pandas", 7, ROW_TARGET)),
    "one-line": (one_line_sides, "/mean", 5, 0.8),
    "long-chain": (long_chain_sides, "posted", 15, 4),
}


def main(names: list[str]) -> int:
    if unknown := set(names) - set(ROWS):
        sys.exit(f"there is no row {', '.join(unknown)}: expected {', '.join(ROWS)}")
    ratios, met = {}, []
    with Server(headers=USUAL_HEADERS) as server:
        for name, array in variables().items():
            server.succeed("PUT", f"/variables/{name}", npy(array), NPY)
        for row in names or ROWS:
            make_sides, peer, rounds, target = ROWS[row]
            ours, theirs = make_sides(server, row)
            ratios[row] = compare(row, ours, peer, theirs, rounds, target)
            met.append(ratios[row] >= target)
            if row in QUERIES:
                compare("", ours, "Polars", polars_side(row), rounds, 0)
    print(f"{sum(met)} of {len(met)} rows meet their target")
    for kind, (rows, mean_target) in MEAN_TARGETS.items():
        if ratios.keys() >= rows:
            mean = statistics.geometric_mean(ratios[row] for row in rows)
            met.append(mean >= mean_target)
            print(f"The {kind} rows' geometric mean is {mean:.2f}x, target {mean_target}x")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
