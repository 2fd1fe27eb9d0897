"""Times stored programs beside the same text under NumPy 2, and what storing a graph saves.

    ./dev bench programs [ROW...]

tensord's time is a whole request, as a client sees it. NumPy runs in this process, and pays for no
HTTP or JSON. The two sides take turns, and every answer is checked before it is timed.
Exits 1 when a row is under its target, or the geometric mean of all the array rows under its own.
"""

import functools
import json
import statistics
import sys
import textwrap
import time
from collections.abc import Callable

import numpy as np

from tests.support.forms import NPY, npy, op, placeholder, ref
from tests.support.harness import USUAL_HEADERS, Server
from tests.support.throughput import seconds_per_request

MEAN_TARGET, ROW_TARGET = 2, 0.7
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

Side = Callable[[], float]  # takes one measurement, in seconds


@functools.cache
def variables() -> dict[str, np.ndarray]:
    rng = np.random.default_rng(7)
    return {
        "samples": rng.standard_normal((1_000_000, 8)),
        "vectors": rng.standard_normal((150_000, 384), dtype=np.float32),
        "query": rng.standard_normal(384, dtype=np.float32),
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
    print(
        f"{row:14} stored {our_time * 1e3:9.3f} ms  {peer:6} {their_time * 1e3:9.3f} ms"
        f"  {ratio:6.2f}x  target {target}x{'' if ratio >= target else '  UNDER'}",
        flush=True,
    )
    return ratio


def check(found: dict, expected: np.ndarray) -> None:
    np.testing.assert_equal(found["dtype"], expected.dtype.name)
    np.testing.assert_equal(tuple(found["shape"]), expected.shape)
    np.testing.assert_allclose(found["data"], expected, rtol=1e-9, atol=1e-12)


def array_sides(server: Server, row: str) -> tuple[Side, Side]:
    code = textwrap.dedent(PROGRAMS[row]).strip()
    statements, _, answer = code.rpartition("\n")
    compiled = compile(f"{statements}\nanswer = {answer}", row, "exec")

    def in_numpy() -> np.ndarray:
        names = {"np": np, **variables()}
        exec(compiled, names)
        return names["answer"]

    server.succeed("PUT", f"/graphs/{row}", {"code": code})
    in_tensord = functools.partial(server.succeed, "GET", f"/graphs/{row}/run")
    check(in_tensord().json()["result"], in_numpy())
    return timed(in_tensord), timed(in_numpy)


def one_line_sides(server: Server, row: str) -> tuple[Side, Side]:
    """A program that takes the mean of 12 numbers, and the op that does."""
    x = np.arange(12.0).reshape(3, 4)
    server.succeed("PUT", f"/graphs/{row}", {"code": "x.mean(0)"})
    program = f"/graphs/{row}/run", json.dumps({"feed": {"x": x.tolist()}}).encode()
    mean = "/mean", json.dumps({"input": x.tolist(), "axis": 0}).encode()
    check(server.succeed("POST", *program).json()["result"], x.mean(0))
    check(server.succeed("POST", *mean).json(), x.mean(0))
    return (
        lambda: seconds_per_request(server.url + program[0], program[1]),
        lambda: seconds_per_request(server.url + mean[0], mean[1]),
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
ROWS = dict.fromkeys(PROGRAMS, (array_sides, "NumPy", 7, ROW_TARGET)) | {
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
    print(f"{sum(met)} of {len(met)} rows meet their target")
    if ratios.keys() >= PROGRAMS.keys():
        mean = statistics.geometric_mean(ratios[row] for row in PROGRAMS)
        met.append(mean >= MEAN_TARGET)
        print(f"The array rows' geometric mean is {mean:.2f}x, target {MEAN_TARGET}x")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
