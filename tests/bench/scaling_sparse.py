"""The sparse ops, on a matrix with 10 entries a row."""

import numpy as np


def cases(n, rng):
    entries, width = n // 4, 100_000
    rows = np.arange(entries) // 10
    columns = np.arange(entries) % 10 * (width // 10) + rng.integers(0, width // 10, entries)
    matrix = {
        "dense_shape": [entries // 10 + 1, width],
        "indices": np.stack([rows, columns], 1).astype("int32"),
        "values": rng.random(entries, np.float32),
    }
    return {
        "transpose": ("sparse_transpose", {"input": matrix}),
        "reduce_sum": ("sparse_reduce_sum", {"input": matrix, "axis": 0}),
        "add, every entry paired": ("sparse_add", {"a": matrix, "b": matrix}),
        "matmul": ("sparse_dense_matmul", {"a": matrix, "b": rng.random((width, 8), np.float32)}),
    }
