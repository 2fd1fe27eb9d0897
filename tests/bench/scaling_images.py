"""Images."""

import math


def cases(n, rng):
    side = math.isqrt(n // 3)
    image = rng.integers(0, 256, [side, side, 3], "uint8")
    row = image.reshape(1, -1, 1)
    return {
        "rgb_to_grayscale": ("rgb_to_grayscale", {"images": image}),
        "resize, bilinear": ("resize", {"images": image, "size": [side * 2 // 3, side * 3 // 2]}),
        "resize, area": ("resize", {"images": image, "size": [32, 32], "method": "area"}),
        "resize, a row to a column": (
            "resize",
            {"images": row, "size": [row.size, 1], "method": "area"},
        ),
    }
