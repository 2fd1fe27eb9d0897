"""rgb_to_grayscale and resize."""

import itertools

import numpy as np

from tests.support.differential import FLOATS, NUMBERS, DifferentialTest


def weights(method, old, new):
    """Whole numbers, of shape [new, old], in proportion to each old pixel's part in a new one."""
    i, j = np.ogrid[:new, :old]
    if method == "area":
        overlap = np.minimum((i + 1) * old, (j + 1) * new) - np.maximum(i * old, j * new)
        return overlap.clip(0).astype(float)
    centre = ((2 * i + 1) * old - new).clip(0, 2 * new * (old - 1))
    return (2 * new - abs(centre - 2 * new * j)).clip(0).astype(float)


def stored(values, dtype):
    return (values if dtype in FLOATS else np.rint(values)).astype(dtype)


def resized(images, size, method):
    sums, total = images.astype(float), 1
    for axis, new in zip((-3, -2), size, strict=True):
        old = images.shape[axis]
        if method == "nearest":
            centres = (np.arange(new, dtype="f") + 0.5) * (np.float32(old) / np.float32(new))
            sums = sums.take(np.minimum(centres.astype(int), old - 1), axis)
        else:
            matrix = weights(method, old, new)
            sums = np.moveaxis(np.tensordot(matrix, sums, [1, axis]), 0, axis)
            total *= matrix[0].sum()
    return stored(sums / total, images.dtype.name)


class Images(DifferentialTest):
    def check_resize(self, images, size):
        rtol = np.finfo(images.dtype).eps if images.dtype.kind == "f" else 0
        for method in ("bilinear", "nearest", "area"):
            with self.subTest(shape=images.shape, size=size, method=method, dtype=images.dtype):
                got = self.call("resize", images=images, size=size, method=method)
                self.assert_same(got, resized(images, size, method), rtol, 1e-13 if rtol else 0)

    def test_grayscale(self):
        for dtype in NUMBERS:
            for shape in ([2, 3, 4], [0, 5, 3], [2, 150, 151, 3]):
                images = self.values(dtype, shape, extremes=dtype in FLOATS)
                red, green, blue = (images[..., [i]].astype(float) for i in range(3))
                want = stored(0.2989 * red + 0.5870 * green + 0.1140 * blue, dtype)
                self.assert_same(self.call("rgb_to_grayscale", images=images), want)
        white = np.full([1, 1, 3], 255, "uint8")
        self.assert_same(self.call("rgb_to_grayscale", images=white), white[..., :1])

    def test_resize_of_each_dtype(self):
        for dtype in NUMBERS:
            self.check_resize(self.values(dtype, [2, 9, 14, 3]), [4, 21])

    def test_resize_between_shapes(self):
        for shape, size in (
            ([130, 171, 3], [200, 233]),
            ([2, 200, 233, 1], [67, 31]),
            ([31, 5, 4], [31, 90]),
            ([31, 50, 2], [7, 50]),
            ([3, 4, 1500], [5, 2]),
            ([1, 3000, 1], [700, 1]),
            ([3000, 1, 1], [1, 700]),
            ([1, 1, 3], [4, 4]),
            ([4, 4, 3], [4, 4]),
        ):
            for dtype in ("uint8", "float64"):
                self.check_resize(self.values(dtype, shape), size)

    def test_the_aspect_ratio_is_preserved(self):
        for sides, size, fitted in [
            ([30, 40], [15, 100], [15, 20]),
            ([30, 40], [100, 80], [60, 80]),
            ([10, 4], [100, 1], [2, 1]),  # 2.5 goes to the even side
            ([14, 4], [100, 1], [4, 1]),
            ([3, 3], [2**63 - 1, 2], [2, 2]),
        ]:
            images = self.values("uint8", [2, *sides, 3])
            got = self.call("resize", images=images, size=size, preserve_aspect_ratio=True)
            self.assert_same(got, resized(images, fitted, "bilinear"))

    def test_the_preserved_ratio_is_rounded_in_float32(self):
        differences = 0
        for height, width, bound in itertools.product(range(11, 30, 2), (6, 14, 22), (7, 13, 15)):
            fitted = np.rint(np.float32(bound) / np.float32(width) * np.float32(height))
            differences += fitted != np.rint(bound * height / width)
            images = np.zeros([height, width, 1])
            got = self.call("resize", images=images, size=[999, bound], preserve_aspect_ratio=True)
            self.assertEqual(got.shape, (fitted, bound, 1))
        self.assertGreater(differences, 0)

    def test_nearest_is_exact_on_long_sides_and_wide_integers(self):
        row = (np.arange(70_001) + 2**62).reshape(1, -1, 1)
        want = row[:, (2 * np.arange(999) + 1) * 70_001 // (2 * 999)]
        self.assert_same(self.call("resize", images=row, size=[1, 999], method="nearest"), want)

    def test_extremes_stay_in_their_own_pixels(self):
        row = np.array([1, np.inf, 2, np.nan, 1e308, 1e308]).reshape(1, 6, 1)
        got = self.call("resize", images=row, size=[1, 3], method="area")
        self.assert_same(got.ravel(), [np.inf, np.nan, 1e308], rtol=1e-15)
        got = self.call("resize", images=row, size=[1, 2])
        self.assert_same(got.ravel(), [np.inf, 1e308], rtol=1e-15)
        for dtype in ("uint8", "int64", "uint64"):
            full = np.full([3, 3, 1], np.iinfo(dtype).max, dtype)
            self.assert_same(self.call("resize", images=full, size=[2, 2]), full[:2, :2])

    def test_mistakes(self):
        image = np.zeros([2, 2, 3])
        for op, code, pointer, arguments in (
            ("rgb_to_grayscale", "bad_shape", "/images", {"images": image[0]}),
            ("rgb_to_grayscale", "bad_shape", "/images", {"images": image[..., :2]}),
            ("resize", "bad_shape", "/images", {"images": image[:0], "size": [1, 1]}),
            ("resize", "bad_shape", "/size", {"images": image, "size": 3}),
            ("resize", "bad_value", "/size", {"images": image, "size": [3, 0]}),
            ("resize", "bad_value", "/method", {"images": image, "size": [1, 1], "method": "x"}),
        ):
            with self.subTest(op=op, pointer=pointer):
                self.assertEqual(self.refused(op, code, **arguments)["pointer"], pointer)
        self.refused("resize", "too_large", images=image, size=[2**62, 2**62])
        fitted = {"preserve_aspect_ratio": True}
        self.refused("resize", "too_large", images=image, size=[2**63 - 1] * 2, **fitted)
        self.refused("resize", "bad_value", images=np.zeros([1, 9, 1]), size=[2, 2], **fitted)
