"""Rearranging, joining and indexing. Reshaping moves no element, so it has no row."""

import math

import numpy as np


def cases(n, rng):
    x = rng.random(n, np.float32)
    side = math.isqrt(n)
    square = x[: side * side].reshape(side, side)
    narrow = x[: n // 4 * 4].reshape(-1, 4)
    rows = rng.integers(0, len(narrow), len(narrow))
    return {
        "transpose-square": ("transpose", {"x": square}),
        "transpose-narrow": ("transpose", {"x": narrow}),
        "reverse-narrow": ("reverse", {"tensor": narrow, "axis": 1}),
        "pad-reflect": ("pad", {"tensor": square, "paddings": [[9, 9]] * 2, "mode": "reflect"}),
        "stack-last-axis": ("stack", {"values": list(narrow.T), "axis": 1}),
        "split-columns": ("split", {"value": narrow, "num_or_size_splits": 2, "axis": 1}),
        "index-every-other": ("index", {"input": square, "slice": "::-1, ::2"}),
        "gather-random-rows": ("gather", {"params": narrow, "indices": rows}),
        "boolean_mask-random": ("boolean_mask", {"tensor": x, "mask": x < 0.5}),
        "scatter_nd-one-place": (
            "scatter_nd",
            {"indices": np.zeros((n, 1), np.int64), "updates": x, "shape": [n]},
        ),
    }
