"""Sorting, top_k and unique."""

import numpy as np


def cases(n, rng):
    x = rng.standard_normal(n, np.float32)
    rising = np.arange(n, dtype=np.int32)
    return {
        "sort": ("sort", {"values": x}),
        "argsort of falling values": ("argsort", {"values": rising[::-1]}),
        "top_k of rising values": ("top_k", {"input": rising, "k": 100}),
        "unique of distinct values": ("unique", {"x": rising * 32}),
    }
