"""The arrays and the tables that a case's free names stand for."""

import csv
import re
from pathlib import Path

import numpy as np

RECORDED_SEED = 1
WEATHER = Path(__file__).resolve().parents[2] / "examples/seattle-weather.csv"


def inputs(seed):
    """The same bytes under any NumPy: RandomState's stream is frozen, and rounding drops the last
    bits, in which mathematical libraries differ."""
    rng = np.random.RandomState(seed)

    def normal(*shape):
        return rng.standard_normal(shape).round(10)

    x, root = normal(60, 4), normal(5, 5)
    return {
        "x": x,
        "y": 1.5 * x[:, 0] - 2 * x[:, 1] + 0.5 * x[:, 3] + 3 + 0.3 * normal(60),
        "v": np.sin(0.3 * np.arange(200)).round(10) + 0.2 * normal(200),
        "gaps": np.where(rng.random_sample(x.shape) < 0.15, np.nan, x),
        "ids": np.sort(np.arange(60) % 8),
        "labels": rng.permutation(np.arange(60) % 5),
        "vectors": normal(50, 16).astype(np.float32),
        "query": normal(16).astype(np.float32),
        "photo": rng.randint(0, 256, (24, 32, 3)).astype(np.uint8),
        "cube": (280 + 10 * normal(24, 6, 8)).astype(np.float32),
        "counts": rng.randint(-100, 100, (6, 5)).astype(np.int8),
        "spd": sum(np.outer(column, column) for column in root.T) + np.eye(5),
    }


def weather():
    with WEATHER.open(encoding="utf-8", newline="") as file:
        names, *rows = csv.reader(file)
    dtypes = {"date": "datetime64[us]", "weather": str}
    return {
        name: np.array(cells).astype(dtypes.get(name, float))
        for name, cells in zip(names, zip(*rows))
    }


def tables(seed):
    """Each is a dict of columns. The readings span a change of Europe's clocks."""
    rng, rows = np.random.RandomState(seed), 200
    seconds = np.sort(rng.choice(4 * 86400, rows, replace=False)).astype("timedelta64[s]")
    values = (20 + 4 * rng.standard_normal(rows)).round(10)
    return {
        "weather": weather(),
        "readings": {
            "time": np.datetime64("2024-03-29T20:00", "us") + seconds,
            "sensor": rng.choice(["attic", "cellar", "Küche", "roof"], rows),
            "value": np.where(rng.random_sample(rows) < 0.05, np.nan, values),
            "errors": rng.randint(0, 3, rows, np.int64),
        },
        "sites": {
            "sensor": np.array(["roof", "attic", "cellar", "shed"]),
            "floor": np.array([3, 2, -1, 0]),
            "offset": rng.random_sample(4),
        },
    }


def named_in(code, named):
    """Those of a dict's items whose names are words of a program."""
    words = set(re.findall(r"\w+", code))
    return {name: value for name, value in named.items() if name in words}
