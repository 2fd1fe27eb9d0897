"""reduceat, wrapping_sum and assert."""

import numpy as np

from tests.support.differential import INTEGERS, NUMBERS, DifferentialTest

UFUNCS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}

# Rows, their shape and ranges: long ones, tiny ones and wide rows.
LAYOUTS = [(300_000, (), 3), (150_000, (), 70_000), (9000, (3,), 40), (300, (2, 650), 7)]


class RangesTest(DifferentialTest):
    def check(self, data, indices, reduction):
        with self.subTest(dtype=data.dtype.name, shape=data.shape, reduction=reduction):
            got = self.call("reduceat", data=data, indices=indices, reduction=reduction)
            self.assert_same(got, UFUNCS[reduction].reduceat(data, indices, dtype=data.dtype))

    def test_ranges_that_follow_one_another(self):
        for rows, rest, count in LAYOUTS:
            data = self.values("int64", (rows, *rest)) | 1
            for reduction in UFUNCS:
                self.check(data, np.sort(self.rng.choice(rows, count, replace=False)), reduction)

    def test_ranges_that_overlap_or_run_backwards(self):
        for rows, rest, count in LAYOUTS:
            data = self.values("int8", (rows, *rest)).astype(float)
            self.check(data, self.rng.integers(0, rows, min(count, 9)), "sum")
            self.check(data, np.sort(self.rng.integers(0, rows, count)), "sum")

    def test_extremes_of_every_dtype(self):
        for dtype in NUMBERS:
            data = self.values(dtype, (200, 3), extremes=True)
            for reduction in "min", "max":
                self.check(data, self.rng.integers(0, 200, 30), reduction)

    def test_mean(self):
        got = self.call("reduceat", data=[9, 1, 2, 6], indices=[1, 3], reduction="mean")
        self.assert_same(got, [1.5, 6])

    def test_errors_and_empty_tensors(self):
        self.refused("reduceat", "bad_value", data=[1, 2], indices=[2])
        self.refused("reduceat", "bad_value", data=[1, 2], indices=[-1])
        self.refused("reduceat", "bad_shape", data=[1, 2], indices=0)
        self.refused("reduceat", "bad_value", data=np.int8([100, 100]), indices=[0])
        alternating = np.tile([0, 999_999], 10_000)
        self.refused("reduceat", "too_large", data=np.zeros(10**6, "int8"), indices=alternating)
        self.assert_same(self.call("reduceat", data=np.ones((2, 3)), indices=[]), np.ones((0, 3)))


class WrappingSumTest(DifferentialTest):
    def test_every_dtype(self):
        for dtype in ["bool", *INTEGERS]:
            for shape, axis in [((300_001,), None), ((9001, 3), 0), ((70, 301), 1), ((0, 2), 0)]:
                x = self.values(dtype, shape, extremes=True)
                with self.subTest(dtype=dtype, shape=shape):
                    got = self.call("wrapping_sum", input=x, axis=axis)
                    self.assert_same(got, x.sum(axis, np.int64))


class AssertTest(DifferentialTest):
    def test_one_false_element_refuses(self):
        condition = np.ones((300, 1001), bool)
        self.assert_same(self.call("assert", input=[1, 2], condition=condition), [1.0, 2])
        condition[299, 500] = False
        problem = self.refused("assert", "bad_value", input=1, condition=condition, message="5%s")
        self.assertEqual((problem["detail"], problem["pointer"]), ("5%s", "/condition"))

    def test_an_empty_condition_holds(self):
        self.assert_same(self.call("assert", input=3, condition=np.ones(0, bool)), 3.0)

    def test_a_message_is_never_cut(self):
        problem = self.refused("assert", "bad_value", input=1, condition=True, message="é" * 101)
        self.assertEqual(problem["pointer"], "/message")
