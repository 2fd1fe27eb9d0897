"""sort, argsort, top_k, unique, argmax and argmin."""

import numpy as np

from tests.support.differential import FLOATS, NUMBERS, DifferentialTest

DTYPES = ["bool", *NUMBERS]
LAYOUTS = [((3000,), 0), ((300, 5), 1), ((20, 200), 1), ((400, 3), 0), ((2, 30, 70), 1)]


def argsort(x, axis, descending=False):
    if not descending:
        return np.argsort(x, axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


class OrderTest(DifferentialTest):
    def texts(self, shape):
        """With ties, long shared starts, and texts that are the start of others."""
        parts = np.array(["", "a", "b", "é", "\0", "😀", "1234567", "2012-01-30T00:00"], object)
        return self.rng.choice(parts, (4, *shape)).sum(0)

    def unlucky(self, count):
        steps = np.arange(count)
        powers = np.int64(1) << steps % 63
        return [steps, steps[::-1], steps * 0, np.append(steps % 1000, 2**62), powers + steps % 3]

    def assert_identical(self, got, want):
        """Down to the sign of a zero or a NaN."""
        self.assert_same(got, want)
        if got.dtype != object:
            self.assertEqual(got.tobytes(), want.tobytes())


class SortTest(OrderTest):
    def check(self, x, axis, direction):
        order = argsort(x, axis, direction == "descending")
        arguments = {"values": x, "axis": axis, "direction": direction}
        with self.subTest(dtype=x.dtype.name, shape=x.shape, direction=direction):
            self.assert_same(self.call("argsort", **arguments), order)
            self.assert_identical(
                self.call("sort", **arguments), np.take_along_axis(x, order, axis)
            )

    def check_top(self, x, k):
        order = argsort(x, -1, descending=True)[..., :k]
        with self.subTest(dtype=x.dtype.name, shape=x.shape, k=k):
            got = self.call("top_k", input=x, k=k)
            self.assert_same(got["indices"], order)
            self.assert_identical(got["values"], np.take_along_axis(x, order, -1))
            got = self.call("top_k", input=x, k=k, smallest=True)
            self.assert_same(got["indices"], argsort(x, -1)[..., :k])

    def test_every_dtype(self):
        for dtype in DTYPES:
            for i, (shape, axis) in enumerate(LAYOUTS):
                x = self.values(dtype, shape, extremes=True)
                self.check(x, axis, "descending" if i % 2 else "ascending")
                self.check_top(x, (shape[-1] + 2) // 3)

    def test_signed_nans_keep_their_order(self):
        self.check(np.array([np.nan, 0.0, -np.nan, -0.0, 1, np.nan]), 0, "descending")

    def test_long_lines(self):
        self.check(self.values("float32", 300_000, extremes=True), 0, "descending")
        self.check(self.values("float64", 140_000), 0, "ascending")
        for k in 1, 2000, 50_000:
            self.check_top(self.values("float32", 140_000), k)

    def test_keys_of_every_width_in_lines_about_each_digit(self):
        for length in (25, 31, 32, 33, 255, 256, 4095, 4097):
            ranges = 2 ** np.arange(1, 50, 1 if length < 256 else 5)[:, None]
            self.check(self.rng.integers(-ranges, ranges, (len(ranges), length)), 1, "ascending")

    def test_unlucky_data(self):
        for x in self.unlucky(140_000):
            self.check(x, 0, "ascending")
            self.check_top(x, 700)

    def test_strings(self):
        for shape, axis in LAYOUTS[:4]:
            x = self.texts(shape)
            self.check(x, axis, "ascending")
            self.check(x, axis, "descending")
            self.check_top(x, 2)

    def test_top_k_can_put_nan_last(self):
        got = self.call("top_k", input=[None, "-Infinity", 2, None], k=3, skip_nan=True)
        self.assert_same(got["indices"], [2, 1, 0])

    def test_errors_and_empty_tensors(self):
        self.assertEqual(self.refused("top_k", "bad_value", input=[1], k=2)["pointer"], "/k")
        self.refused("top_k", "bad_value", input=[1], k=-1)
        self.refused("top_k", "bad_shape", input=1)
        self.refused("sort", "bad_axis", values=[1], axis=1)
        self.refused("sort", "bad_value", values=[1], direction="up")
        self.assertEqual(self.call("top_k", input=[[1]], k=0)["values"].shape, (1, 0))
        self.assertEqual(self.call("argsort", values=np.zeros((10**12, 0))).shape, (10**12, 0))


class UniqueTest(OrderTest):
    def check(self, x):
        places = {}
        ids = np.array([places.setdefault(value, len(places)) for value in x.tolist()], np.int64)
        got = self.call("unique", x=x)
        self.assert_same(got["idx"], ids)
        self.assert_same(got["count"], np.bincount(ids))
        self.assert_identical(got["y"], x[np.unique(ids, return_index=True)[1]])

    def test_every_dtype(self):
        for dtype in DTYPES:
            self.check(self.values(dtype, 5000, extremes=True))
        self.check(self.texts((5000,)))

    def test_a_growing_table(self):
        self.check(np.arange(70_000) << 40)
        self.check(self.rng.integers(0, 30_000, 70_000))

    def test_shapes(self):
        self.check(np.zeros(0))
        self.refused("unique", "bad_shape", x=[[1]])


class ExtremesTest(OrderTest):
    def check(self, x, axis):
        with self.subTest(dtype=x.dtype.name, shape=x.shape, axis=axis):
            self.assert_same(self.call("argmax", input=x, axis=axis), np.argmax(x, axis))
            self.assert_same(self.call("argmin", input=x, axis=axis), np.argmin(x, axis))

    def test_every_dtype(self):
        for shape, axis in LAYOUTS:
            for dtype in DTYPES:
                self.check(self.values(dtype, shape, extremes=True), axis)
            self.check(self.texts(shape), axis)

    def test_long_lines(self):
        for shape, axis in ((200_001,), 0), ((2, 50_001, 3), 1), ((300, 1030), 0):
            self.check(self.values("float32", shape), axis)
            self.check(self.values("int8", shape), axis)
        self.check(self.rng.integers(0, 10**6, 70_000).astype(str).astype(object), 0)

    def test_a_first_extreme_at_every_place_about_a_stretch(self):
        for dtype in ["uint8", "float16", "float32", "int64"]:
            for length in (23, 24, 255, 256, 257, 513):
                steps = np.triu(np.ones((length + 1, length), dtype))
                self.check(np.concatenate([steps, 1 - steps]), 1)

    def test_zeros_tie(self):
        for zeros in [0.0, -0.0], [-0.0, 0.0]:
            self.check(np.repeat(zeros, 300), 0)

    def test_skip_nan(self):
        for dtype in FLOATS:
            for shape, axis in [*LAYOUTS, ((70_000,), 0)]:
                x = self.values(dtype, shape)
                np.moveaxis(x, axis, 0)[: shape[axis] * 19 // 20] = np.nan
                for op, reference in ("argmax", np.nanargmax), ("argmin", np.nanargmin):
                    got = self.call(op, input=x, axis=axis, skip_nan=True)
                    self.assert_same(got, reference(x, axis))
        self.assertEqual(self.call("argmax", input=[None, "-Infinity"], skip_nan=True), 1)
        self.assertEqual(self.call("argmax", input=np.full(300, np.nan), skip_nan=True), 0)

    def test_errors(self):
        self.refused("argmax", "bad_shape", input=[])
        self.refused("argmin", "bad_axis", input=1)
