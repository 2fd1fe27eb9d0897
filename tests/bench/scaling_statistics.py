"""Statistics, quantiles, positions of extremes and scans."""

import numpy as np


def cases(n, rng):
    x = rng.standard_normal(n, np.float32)
    rising = np.arange(n, dtype=np.float32)
    segments = {"data": x, "segment_ids": rng.integers(0, 1000, n, np.int32), "q": 0.95}
    return {
        "variance of narrow columns": ("variance", {"input": x.reshape(-1, 4), "axis": 0}),
        "logsumexp of rising values": ("logsumexp", {"input": rising}),
        "median": ("median", {"input": x}),
        "quantiles of two values": ("quantile", {"input": np.sign(x), "q": [0.1, 0.5, 0.9]}),
        "unsorted_segment_quantile": ("unsorted_segment_quantile", segments),
        "argmax of rising values": ("argmax", {"input": rising}),
        "convolve with a growing kernel": ("convolve", {"input": x, "kernel": x[: n // 10]}),
        "uniform_filter of a growing window": ("uniform_filter", {"input": x, "size": n // 10}),
        "rank_filter": ("rank_filter", {"input": x, "size": 9}),
        "iir_filter": ("iir_filter", {"input": x, "b": [1, 0], "a": [1, -0.5]}),
        "find_peaks on a slope": ("find_peaks", {"input": np.arange(n) + 3.0 * x, "prominence": 1}),
        "cumsum": ("cumsum", {"x": x}),
        "moving_mean of a growing window": ("moving_mean", {"input": x, "window": n // 10}),
        "rolling_std of a growing window": ("rolling_std", {"input": x, "before": n // 10}),
        "rolling_quantile of rising values": (
            "rolling_quantile",
            {"input": rising, "before": n // 10},
        ),
    }
