"""The arrays that a case's free names stand for."""

import numpy as np

RECORDED_SEED = 1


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
