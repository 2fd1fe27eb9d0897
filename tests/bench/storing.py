"""Times storing a table of a million rows, beside pandas 3 only reading the same bytes.

    ./dev bench storing [ROW...]

tensord's time is a whole PUT, with the upload and the commit to SQLite. pandas reads from memory.
Every table is checked before it is timed. Exits 1 when a row is under its target.
"""

import functools
import io
import sys

import numpy as np
import pandas as pd

from tests.bench.programs import compare, timed
from tests.support.harness import USUAL_HEADERS, Server

COUNT, ROUNDS, TARGET = 1_000_000, 5, 2
RECORDS = {"orient": "records", "date_format": "iso"}

# Each row's media type, and how pandas writes and reads it.
ROWS = {
    "csv": (
        "text/csv",
        functools.partial(pd.DataFrame.to_csv, index=False),
        functools.partial(pd.read_csv, parse_dates=["time"]),
    ),
    "records": (
        "application/json",
        functools.partial(pd.DataFrame.to_json, **RECORDS),
        functools.partial(pd.read_json, convert_dates=["time"]),
    ),
    "lines": (
        "application/x-ndjson",
        functools.partial(pd.DataFrame.to_json, lines=True, **RECORDS),
        functools.partial(pd.read_json, lines=True, convert_dates=["time"]),
    ),
}


def readings() -> pd.DataFrame:
    rng = np.random.default_rng(7)
    return pd.DataFrame(
        {
            "time": pd.date_range("2024-01-01", periods=COUNT, freq="s", unit="us"),
            "sensor": rng.choice([f"s{i:02}" for i in range(50)], COUNT),
            "celsius": rng.normal(20, 5, COUNT).round(2),
            "load": rng.random(COUNT),
        }
    )


def meets_target(server: Server, frame: pd.DataFrame, row: str) -> bool:
    media_type, write, read = ROWS[row]
    body = write(frame).encode()
    store = functools.partial(
        server.succeed, "PUT", "/tables/readings", body, {"Content-Type": media_type}
    )
    store()
    stored = server.succeed("GET", "/tables/readings?format=csv").body
    found = pd.read_csv(io.BytesIO(stored), parse_dates=["time"])
    pd.testing.assert_frame_equal(found, frame, rtol=0, atol=1e-10)  # to_json keeps ten places
    theirs = timed(lambda: read(io.BytesIO(body)))
    return compare(row, timed(store), "pandas", theirs, ROUNDS, TARGET) >= TARGET


def main(names: list[str]) -> int:
    if unknown := set(names) - set(ROWS):
        sys.exit(f"there is no row {', '.join(unknown)}: expected {', '.join(ROWS)}")
    frame = readings()
    with Server(headers=USUAL_HEADERS) as server:
        met = [meets_target(server, frame, row) for row in names or ROWS]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
