"""Arithmetic, functions, logic and normalisation."""

import numpy as np


def cases(n, rng):
    x = rng.standard_normal(n, "float32")
    rows = x[: n // 4 * 4].reshape(-1, 4)
    return {
        "add-narrow-row": ("add", {"x": rows, "y": rows[0]}),
        "multiply-column": ("multiply", {"x": rows, "y": rows[:, :1].copy()}),
        "pow-vast-exponents": ("pow", {"x": np.full(n, 3, "int32"), "y": 2**31 - 1}),
        "exp": ("exp", {"x": x}),
        "sin-vast-angles": ("sin", {"x": x * np.float32(1e30)}),
        "abs-complex": ("abs", {"x": x + 1j * x}),
        "less-scalar": ("less", {"x": x, "y": 0}),
        "softmax-narrow-rows": ("softmax", {"logits": rows}),
        "l2_normalize-strided": ("l2_normalize", {"x": rows, "axis": 0}),
    }
