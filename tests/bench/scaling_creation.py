"""Creation and random numbers."""


def cases(n, rng):
    return {
        "fill": ("fill", {"dims": [n], "value": 7, "dtype": "float32"}),
        "range": ("range", {"limit": n, "dtype": "int32"}),
        "random_normal": ("random_normal", {"shape": [n], "seed": 1, "dtype": "float32"}),
        # Nearly half of the words are drawn again.
        "random_uniform, unlucky bounds": (
            "random_uniform",
            {"shape": [n], "maxval": 2**63 + 1, "seed": 1, "dtype": "uint64"},
        ),
    }
