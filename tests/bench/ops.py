"""Times every op at about a million elements, beside NumPy or else TensorFlow in this process.

    ./dev bench ops [ROW...] [--isa ISA] [--threads N]

The inputs are stored variables, and tensord's time is the `compute` of Server-Timing. Its answer is
checked against the peer's first. Rounds alternate, and each side's least time counts. A time under
0.05 ms counts as 0.05 ms, since an op that only makes a view takes less.
Exits 1 when an op has no row, or a row that is not explained takes over 1.5 times the peer's time.
"""

import argparse
import math
import re
import sys
import time
from fnmatch import fnmatch

import numpy as np
from ops_rows import EXPLAINED, UNTIMED, Row, Sparse, all_rows, from_tensorflow, to_tensorflow

from tests.support.forms import decoded, encoded
from tests.support.harness import USUAL_HEADERS, Server

MAX_RATIO = 1.5
SHORTEST_MS = 0.05
CALLS = 4  # in a round, so that the last finds its data in the cache
SECONDS, SECONDS_IF_OVER = 0.1, 0.6  # after which a row starts no more rounds


def stored(server: Server, value, names: dict[int, str]):
    """An argument, with a variable in the place of each tensor. Rows share their variables."""
    if isinstance(value, list):
        return [stored(server, item, names) for item in value]
    if not isinstance(value, np.ndarray | Sparse):
        return value
    if id(value) not in names:
        names[id(value)] = f"v{len(names)}"
        form = value._asdict() if isinstance(value, Sparse) else value
        server.succeed("PUT", f"/variables/{names[id(value)]}", encoded(form))
    return {"variable": names[id(value)]}


def check(row: Row, ours, theirs) -> None:
    if isinstance(ours, dict) and "dense_shape" in ours:
        ours = [np.array(ours["indices"]), np.array(ours["values"])]
    if isinstance(ours, dict):
        ours = next(iter(ours.values())) if "outputs" in ours else list(ours.values())
    if isinstance(ours, list):
        for pair in zip(ours, theirs, strict=True):
            check(row, *pair)
        return
    ours, theirs = row.summary(ours), row.summary(np.asarray(theirs))
    if ours.shape != theirs.shape:
        sys.exit(f"{row.name} has shape {ours.shape}, and its peer {theirs.shape}")
    if ours.dtype.kind in "biuO":
        np.testing.assert_array_equal(ours, theirs.astype(ours.dtype), row.name)
    else:
        margin = max(
            row.margin, 8 * float(np.finfo(ours.dtype if ours.dtype.kind == "f" else "e").eps)
        )
        ours, theirs = ours.astype(float), theirs.astype(float)
        scale = min(1, np.abs(theirs[np.isfinite(theirs)]).max(initial=0))  # or 0 could pass
        np.testing.assert_allclose(ours, theirs, margin, margin * scale, err_msg=row.name)


def ratio_of(ours: float, theirs: float) -> float:
    return max(ours, SHORTEST_MS) / max(theirs, SHORTEST_MS)


def measure(server: Server, row: Row, names: dict[int, str]) -> tuple[float, float]:
    """The milliseconds of tensord and of the peer."""
    node = {key: stored(server, value, names) for key, value in row.arguments.items()}
    server.succeed("PUT", "/graphs/row", {"nodes": {"y": {"op": row.op, **node}}})
    inputs = list(row.arguments.values())
    inputs = to_tensorflow(inputs) if row.is_tensorflow else inputs
    path = "/graphs/row/run?layout=b64"
    answer = decoded(server.succeed("GET", path).json())["y"]
    check(row, answer, from_tensorflow(row.peer(*inputs)))
    fits_npy = isinstance(answer, np.ndarray) and answer.dtype.kind in "biuf"
    headers = {"Accept": "application/x-npy"} if fits_npy else {}

    def ours() -> float:
        timing = server.succeed("HEAD", path, None, headers).headers["Server-Timing"]
        return float(re.search(r"compute;dur=([\d.]+)", timing)[1])

    def theirs() -> float:
        start = time.perf_counter()
        row.peer(*inputs)
        return 1e3 * (time.perf_counter() - start)

    least, start = (math.inf, math.inf), time.monotonic()
    while True:
        times = [min(side() for _ in range(CALLS)) for side in (ours, theirs)]
        least = tuple(map(min, least, times))
        if time.monotonic() - start > (
            SECONDS if ratio_of(*least) <= MAX_RATIO else SECONDS_IF_OVER
        ):
            return least


def report(row: Row, ours: float, theirs: float) -> bool:
    ratio = ratio_of(ours, theirs)
    verdict = "" if ratio <= MAX_RATIO else "  " + EXPLAINED.get(row.name, "OVER")
    peer = "TensorFlow" if row.is_tensorflow else "NumPy"
    print(
        f"{row.name:36} {ours:8.3f} ms  {peer:10} {theirs:8.3f} ms {ratio:6.2f}x{verdict}",
        flush=True,
    )
    return ratio <= MAX_RATIO or row.name in EXPLAINED


def check_coverage(server: Server, rows: list[Row]) -> None:
    ops = {op["name"] for op in server.succeed("GET", "/ops").json()["ops"]}
    if missing := ops - {row.op for row in rows} - set(UNTIMED):
        sys.exit(f"ops_rows.py has no row for {', '.join(sorted(missing))}")
    if stale := (set(UNTIMED) - ops) | (set(EXPLAINED) - {row.name for row in rows}):
        sys.exit(f"ops_rows.py gives a reason for {', '.join(sorted(stale))}, which is gone")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=["*"], help="an op, or a pattern: '*/float16'")
    parser.add_argument("--isa")
    parser.add_argument("--threads")
    options = vars(parser.parse_args())
    patterns, rows, names = options.pop("rows"), all_rows(), {}
    chosen = [row for row in rows if any(row.op == p or fnmatch(row.name, p) for p in patterns)]
    flags = [word for key, value in options.items() if value for word in (f"--{key}", value)]
    np.seterr(all="ignore")
    with Server("--store", ":memory:", *flags, headers=USUAL_HEADERS) as server:
        check_coverage(server, rows)
        met = [report(row, *measure(server, row, names)) for row in chosen]
    tally = f"{sum(met)} of {len(met)} rows"
    print(f"{tally} are within {MAX_RATIO} times their peer's time, or explained")
    return int(not met or not all(met))


if __name__ == "__main__":
    sys.exit(main())
