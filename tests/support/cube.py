"""A stored cube that is larger than the server's memory, and programs that must stream over it."""

import numpy as np

from tests.programs.outputs import difference, evaluate, in_tensord
from tests.support.forms import NPY, npy

SIDE, MONTHS_AT_ONCE = 64, 120

PROGRAMS = {
    "a pixel's series": "cube[:, 5, 7]",
    "a strided box": "cube[-1:10:-97, 3:9, ::-20]",
    "rows by a list": "cube[[900, 3, 3, 41]][:, 0]",
    "a slice of a chain": "(np.sqrt(abs(cube)) + 1).T[2, 3]",
    "a mean": "cube.mean()",
    "an area mean": "cube.mean(axis=(1, 2))",
    "a weighted mean": "w = np.linspace(1, 2, 64)[:, None]\n(cube * w).sum((1, 2)) / w.sum()",
    "a map of spreads": "cube.std(0)",
    "a reduction of a large one": "cube.max(2).mean(0)",
    "a climatology": "cube.reshape(-1, 12, 64, 64).mean(0)",
    "a climatology by masks": "m = np.arange(len(cube)) % 12\ncube[m == 3].mean(0)",
    "anomalies": "(cube - cube.mean(0)).var()",
    "differences": "abs(np.diff(cube, axis=0)).max()",
    "a roll": "abs(cube - np.roll(cube, (1, 32), (0, 2))).max(0)",
    "a border": "np.pad(cube, 1).sum(0), np.pad(cube, ((2, 2), (0, 0), (1, 0)), 'reflect').max(0)",
    "a tiled cycle": "(cube - np.tile(cube[:12], (len(cube) // 12, 1, 1))).std(0)",
    "a finer grid": "cube.repeat(2, 1).max(0)",
    "a masked map": "x = cube.copy()\nx[:, cube[0] > 20] = 0\nx.mean((1, 2))",
    "a z-score count": "(abs(cube - cube.mean()) / cube.std() > 3).sum()",
    "a choice": "np.nanmean(np.where(cube > 20, np.nan, cube), axis=0)",
    "a histogram": "np.histogram(cube, bins=20)",
    "the greatest": "np.sort(cube.ravel())[-5:], cube.argmax()",
    "a product": "(cube.reshape(len(cube), -1) @ np.linspace(0, 1, 4096))[:9]",
    "a branch on a pass": "cube[0, 0] if cube.min() < 0 else cube[1, 1]",
}


def store_cube(server, months):
    """It is appended in parts, as no request could hold it. Gives the array."""
    cube = np.random.default_rng(1).normal(15, 8, (months, SIDE, SIDE))
    for start in range(0, months, MONTHS_AT_ONCE):
        server.succeed("POST", "/append?name=cube", npy(cube[start:][:MONTHS_AT_ONCE]), NPY)
    return cube


def fault_of(server, code, cube):
    """How the server's answer differs from NumPy's, if it does."""
    value = evaluate(code, {"np": np, "cube": cube})
    outputs = dict(enumerate(value)) if isinstance(value, tuple) else {"result": value}
    return difference(in_tensord(server, code), {str(k): np.array(v) for k, v in outputs.items()})
