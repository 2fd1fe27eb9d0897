"""Matrix products. Only one dimension grows, so the multiplications are in proportion to n."""


def cases(n, rng):
    data = rng.random(n // 256 * 256, "float32")
    tall, narrow, small = data.reshape(-1, 256), data.reshape(-1, 4), data.reshape(-1, 4, 4)
    whole = rng.integers(-100, 100, [n // 32, 32], "int32")
    return {
        "matmul, tall": ("matmul", {"a": tall, "b": tall[:256]}),
        "matmul, deep and narrow": ("matmul", {"a": narrow, "b": narrow, "transpose_a": True}),
        "matmul, int32": ("matmul", {"a": whole, "b": whole[:32]}),
        "svd, many small matrices": ("svd", {"input": small[: n // 256]}),
        "matrix_solve_ls, tall": ("matrix_solve_ls", {"matrix": narrow, "rhs": narrow[:, :1] ** 2}),
        "einsum, many small matrices": (
            "einsum",
            {"equation": "bij,bkj->kib", "inputs": [small] * 2},
        ),
    }
