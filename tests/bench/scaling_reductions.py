"""Reductions, sorted segments and casts."""

import numpy as np


def cases(n, rng):
    values = rng.standard_normal(n)
    ids = np.arange(n)
    return {
        "mean-all": ("mean", {"input": values}),
        "mean-narrow-axis-0": ("mean", {"input": values[: n - n % 4].reshape(-1, 4), "axis": 0}),
        "max-narrow-axis-1": ("max", {"input": values[: n - n % 4].reshape(-1, 4), "axis": 1}),
        "mean-whose-sum-overflows": ("mean", {"input": np.full(n, 1e308)}),
        "segment_mean-short-runs": ("segment_mean", {"data": values, "segment_ids": ids // 3}),
        "segment_sum-one-run": ("segment_sum", {"data": values, "segment_ids": ids * 0}),
        "cast": ("cast", {"x": values, "dtype": "float16"}),
    }
