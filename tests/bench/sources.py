"""Times three reductions of a 2 GB Zarr store, beside xarray with Dask's threads on the same cores.

    ./dev bench sources [ROW...]

xarray writes the store, with its default codec, to a temporary folder. If $BENCH_STORE names a
folder, the store is written there once and then reused. Both sides find its files in the page
cache, decode every chunk that they need, and have done the same work before. So each round starts
a server that mounts the store under two names, which share no cached chunk, and times the second.
The first is shown too, and has no target: it also pays for the process's first use of its memory.
xarray's dataset is open already. The sides take turns, and every answer is checked first.
Exits 1 when the rows' geometric mean is under its target.
"""

import os
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path

import dask.array
import numpy as np
import pandas as pd
import psutil
import xarray as xr

from tests.sources.mounting import compute, serve

ROUNDS, TARGET = 5, 2

# Twenty-two years of daily values on a grid of one degree.
TIMES = pd.date_range("2000-01-01", "2021-12-31")
LATITUDES, LONGITUDES = np.arange(-89.5, 90), np.arange(0.5, 360)
CHUNKS = (365, 60, 90)

# Each row's program, and the same in xarray.
ROWS = {
    "area-mean": (
        "weights = np.cos(np.deg2rad(era.lat))\n"
        "(era.air.mean(axis=2) * weights).sum(axis=1) / weights.sum()",
        lambda era: era.air.weighted(np.cos(np.deg2rad(era.lat))).mean(["lat", "lon"]),
    ),
    "climatology": (
        "month = era.time.astype('datetime64[M]').astype(int) % 12\n"
        "td.unsorted_segment_mean(era.air, month, 12)",
        lambda era: era.air.groupby("time.month").mean(),
    ),
    "pixel-series": ("era.air[:, 141, 10]", lambda era: era.air[:, 141, 10]),
}


def temperatures(days, latitudes, longitudes):
    """Warm tropics, seasons, waves that travel east, and noise."""
    rng = np.random.default_rng([days[0, 0, 0], int(latitudes[0, 0] + 90), int(longitudes[0])])
    north, east = np.deg2rad(latitudes), np.deg2rad(longitudes)
    field = 250 + 50 * np.cos(north) - 15 * np.sin(north) * np.cos(2 * np.pi * days / 365.25)
    field = field.astype(np.float32) + (5 * np.sin(4 * east - days / 3)).astype(np.float32)
    return field + rng.standard_normal(field.shape, np.float32)


def write_store(path):
    days, latitudes, longitudes = (
        dask.array.from_array(axis, size)
        for axis, size in zip([np.arange(len(TIMES)), LATITUDES, LONGITUDES], CHUNKS)
    )
    air = dask.array.map_blocks(
        temperatures, days[:, None, None], latitudes[:, None], longitudes, meta=np.float32([[[]]])
    )
    coordinates = {"time": TIMES, "lat": LATITUDES, "lon": LONGITUDES}
    xr.Dataset({"air": (list(coordinates), air, {"units": "K"})}, coordinates).to_zarr(path)


def measure(call, pid):
    """Seconds on the clock, and of the process's CPU time."""
    process = psutil.Process(pid)
    start, used = time.perf_counter(), sum(process.cpu_times()[:2])
    call()
    return time.perf_counter() - start, sum(process.cpu_times()[:2]) - used


def measure_server(store, code):
    """Seconds for a new server's first request, and then what `measure` gives for its second."""
    with serve({"first": store, "era": store}) as server:
        pid = server.process.pid
        first, _ = measure(lambda: compute(server, code.replace("era.", "first.")), pid)
        return first, *measure(lambda: compute(server, code), pid)


def compare(row, store, era):
    """Prints a row, and gives how many times faster our side's median is."""
    code, in_xarray = ROWS[row]

    def theirs():
        return in_xarray(era).compute(scheduler="threads").values

    with serve({"era": store}) as server:
        np.testing.assert_allclose(compute(server, code), theirs(), rtol=1e-5)
    rounds = [(*measure_server(store, code), *measure(theirs, os.getpid())) for _ in range(ROUNDS)]
    first, our_time, our_cpu, their_time, their_cpu = map(statistics.median, zip(*rounds))
    print(
        f"{row:13} tensord {our_time:6.3f} s (CPU {our_cpu:4.2f}, first request {first:5.3f})"
        f"  xarray {their_time:6.3f} s (CPU {their_cpu:4.2f})  {their_time / our_time:5.2f}x",
        flush=True,
    )
    return their_time / our_time


def main(names):
    if unknown := set(names) - set(ROWS):
        sys.exit(f"there is no row {', '.join(unknown)}: expected {', '.join(ROWS)}")
    warnings.filterwarnings("ignore", "Consolidated metadata")
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(os.environ.get("BENCH_STORE", scratch)).resolve() / "era.zarr"
        if not store.exists():
            write_store(partial := store.with_suffix(".partial"))
            partial.rename(store)
        era = xr.open_zarr(store)
        print(f"air is {era.air.shape}, {era.air.nbytes / 1e9:.2f} GB, in chunks of {CHUNKS}")
        ratios = {row: compare(row, store, era) for row in names or ROWS}
    if ratios.keys() != ROWS.keys():
        return 0
    mean = statistics.geometric_mean(ratios.values())
    print(f"The geometric mean is {mean:.2f}x, target {TARGET}x")
    return int(mean < TARGET)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
