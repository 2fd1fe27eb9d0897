"""The segment ops and binning."""

import numpy as np


def cases(n, rng):
    data = rng.random(n, np.float32)
    few, many = (rng.integers(0, count, n, np.int32) for count in (1000, n // 4))
    picks = {"data": data[:64_000].reshape(1000, 64), "indices": few[: n // 16]}
    return {
        "segment_mean, runs of 4": (
            "segment_mean",
            {"data": data, "segment_ids": np.arange(n, dtype="int32") // 4},
        ),
        "unsorted sum, 1000 ids": ("unsorted_segment_sum", {"data": data, "segment_ids": few}),
        "unsorted mean, n/4 ids": ("unsorted_segment_mean", {"data": data, "segment_ids": many}),
        "unsorted max, n/4 ids": ("unsorted_segment_max", {"data": data, "segment_ids": many}),
        "sparse sum, one id": (
            "sparse_segment_sum",
            picks | {"segment_ids": np.zeros(n // 16, "int8")},
        ),
        "bincount, constant": ("bincount", {"arr": np.zeros(n, "int8")}),
        "histogram": ("histogram_fixed_width", {"values": data, "value_range": [0, 1]}),
        "searchsorted": (
            "searchsorted",
            {"sorted_sequence": np.sort(data[:100_000]), "values": data},
        ),
    }
