"""variance, std, logsumexp, euclidean_norm and the quantiles."""

import itertools
import math
import warnings

import numpy as np

from tests.support.differential import FLOATS, NUMBERS, DifferentialTest

# Long runs, short runs, narrow and wide columns, and axes that do not merge.
LAYOUTS = [
    ((300_001,), None),
    ((3001, 3), 1),
    ((9001, 3), 0),
    ((70, 301), 0),
    ((70, 301), 1),
    ((300, 50), 1),
    ((5, 37, 6, 11), (0, 2)),
    ((5, 37, 6, 11), (1, 3)),
    ((7, 3), ()),
]
# NumPy 1 breaks the ties of closest_observation the other way, so a program tests that one.
METHODS = [
    "linear",
    "lower",
    "higher",
    "midpoint",
    "nearest",
    "inverted_cdf",
    "averaged_inverted_cdf",
    "hazen",
    "weibull",
    "interpolated_inverted_cdf",
    "median_unbiased",
    "normal_unbiased",
]
ULP = {dtype: float(np.finfo(dtype).eps) for dtype in FLOATS}


def logsumexp(x, axis):
    peak = np.max(x, axis, keepdims=True)
    peak[~np.isfinite(peak)] = 0
    return np.log(np.exp(x - peak).sum(axis)) + np.squeeze(peak, axis)


def euclidean_norm(x, axis):
    return np.sqrt((x * x).sum(axis))


class StatisticsTest(DifferentialTest):
    def setUp(self):
        super().setUp()
        self.enterContext(warnings.catch_warnings(action="ignore"))

    def check(self, op, reference, x, axis, **options):
        want = np.asarray(reference(x.astype(np.longdouble), axis)).astype(x.dtype)
        with self.subTest(op=op, dtype=x.dtype.name, shape=x.shape, axis=axis):
            got = self.call(op, input=x, axis=axis, **options)
            slack = ULP[x.dtype.name] * (8 if x.dtype == np.float64 else 1)
            self.assert_same(got, want, rtol=slack, atol=slack if op == "logsumexp" else 0)

    def check_all(self, x, axis):
        self.check("variance", np.var, x, axis)
        self.check("std", np.std, x, axis)
        self.check("logsumexp", logsumexp, x, axis)
        self.check("euclidean_norm", euclidean_norm, x, axis)

    def test_every_layout(self):
        for shape, axis in LAYOUTS:
            for dtype in FLOATS if math.prod(shape) < 100_000 else ["float32"]:
                self.check_all(self.values(dtype, shape), axis)

    def test_extremes(self):
        for dtype in FLOATS:
            self.check_all(self.values(dtype, (500, 4), extremes=True), 1)
            self.check_all(self.values(dtype, (40, 150), extremes=True), 0)

    def test_skip_nan(self):
        for shape, axis in LAYOUTS[1:]:
            x = self.values("float64", shape)
            x[self.rng.random(shape) < 0.4] = np.nan
            x[: len(x) // 2] = np.nan
            self.check("variance", np.nanvar, x, axis, skip_nan=True)
            self.check("std", np.nanstd, x * 1e300, axis, skip_nan=True)

    def test_a_large_mean_costs_no_digits(self):
        steps = self.rng.integers(0, 8, 300_000).astype(float)
        self.assert_same(self.call("variance", input=steps + 1e15), steps.var(), rtol=1e-14)

    def test_equal_elements_do_not_vary(self):
        for value in 0.1, 1e308, 1e-310, 0.0:
            for op in "variance", "std":
                self.assertEqual(self.call(op, input=np.full(9999, value)), 0)

    def test_results_that_fit_survive_their_squares(self):
        x = self.values("float64", (5000, 3)) * [1e300, 1, 1e-300]
        self.check("std", np.std, x, 0)
        self.check("euclidean_norm", euclidean_norm, x, 0)
        self.check("variance", np.var, x[:, 1] * 1e153, 0)

    def test_logsumexp_keeps_small_terms(self):
        self.assert_same(self.call("logsumexp", input=[0, -40]), math.exp(-40), rtol=1e-15)

    def test_nothing_and_integers(self):
        empty = np.zeros((0, 2))
        for op, identity in ("std", np.nan), ("logsumexp", -np.inf), ("euclidean_norm", 0.0):
            self.assert_same(self.call(op, input=empty, axis=0), np.full(2, identity))
        self.assert_same(self.call("reduce_variance", input=np.int8([-128, 127])), 127.5**2)

    def test_ddof(self):
        for shape, axis in LAYOUTS[:-1]:
            x = self.values("float64", shape)
            self.check("std", lambda x, axis: np.std(x, axis, ddof=1), x, axis, ddof=1)
            self.check("variance", lambda x, axis: np.var(x, axis, ddof=1.5), x, axis, ddof=1.5)
        self.assert_same(self.call("std", input=[1, 2, 3], ddof=1), 1.0)
        self.assert_same(self.call("std", input=[-1e300, 0, 1e300], ddof=1), 1e300, rtol=1e-15)

    def test_no_degrees_of_freedom(self):
        rows = [[1, 3, 5], [1, 3, None], [1, None, None]]
        got = self.call("variance", input=rows, axis=1, skip_nan=True, ddof=2)
        self.assert_same(got, [8, np.nan, np.nan])
        self.assert_same(self.call("variance", input=[], ddof=1), np.nan)


class QuantilesTest(DifferentialTest):
    def setUp(self):
        super().setUp()
        self.enterContext(warnings.catch_warnings(action="ignore"))

    def check(self, x, q, axis, skip_nan=False):
        reference = np.nanquantile if skip_nan else np.quantile
        want = np.asarray(reference(x.astype(float), q, axis)).astype(x.dtype)
        with self.subTest(dtype=x.dtype.name, shape=x.shape, axis=axis, q=q):
            got = self.call("quantile", input=x, q=q, axis=axis, skip_nan=skip_nan)
            self.assert_same(got, want, rtol=ULP[x.dtype.name], atol=1e-15)

    def test_every_layout(self):
        for shape, axis in LAYOUTS[:-1]:
            for dtype in FLOATS if math.prod(shape) < 100_000 else ["float64"]:
                x = self.values(dtype, shape)
                want = np.asarray(np.median(x.astype(float), axis)).astype(dtype)
                self.assert_same(self.call("median", input=x, axis=axis), want)
                self.check(x, [0.95, 0, 0.3, 1, 0.3], axis)

    def test_every_method(self):
        q = [0, 0.05, 0.25, 0.5, 0.7, 0.95, 1]
        for method, length in itertools.product(METHODS, [1, 2, 10, 11, 1001]):
            x = self.values("float64", (3, length))
            with self.subTest(method=method, length=length):
                got = self.call("quantile", input=x, q=q, axis=1, method=method)
                self.assert_same(got, np.quantile(x, q, 1, method=method), atol=1e-14)

    def test_bounds_of_every_dtype(self):
        q = np.array([[0.3, 0], [0.9, 0.5]])
        for dtype in ["bool", *NUMBERS]:
            x = self.values(dtype, (1002, 3), extremes=dtype not in FLOATS)
            ranks, ordered = 1001 * q, np.sort(x, 0)
            with self.subTest(dtype=dtype):
                got = self.call("quantile_bounds", input=x, q=q, axis=0)
                self.assert_same(got["lower"], ordered[ranks.astype(int)])
                self.assert_same(got["upper"], ordered[ranks.astype(int) + 1])
                self.assert_same(got["fraction"], np.dstack([ranks % 1] * 3))

    def test_bounds_of_nan_and_of_nothing(self):
        rows = {"input": [[4, None, 2], [None, None, None]], "q": 0.5, "axis": 1}
        self.assert_same(self.call("quantile_bounds", **rows)["lower"], [np.nan, np.nan])
        self.assert_same(self.call("quantile_bounds", skip_nan=True, **rows)["upper"], [4, np.nan])
        self.refused("quantile_bounds", "bad_shape", input=[], q=0.5)
        self.refused("quantile_bounds", "bad_value", input=[1], q=np.float32([0.5, 1.5]))

    def test_many_quantiles(self):
        self.check(self.values("float32", (3, 5000)), self.rng.random(1500).tolist(), 1)

    def test_unlucky_data(self):
        steps = np.arange(200_000.0)
        for x in steps, steps[::-1], steps * 0, steps % 2, 1.001**steps, np.append(steps, 1e300):
            self.check(x, [0.01, 0.5], None)

    def test_nan(self):
        x = self.values("float64", (200, 40))
        x[self.rng.random(x.shape) < 0.03] = np.nan
        x[0] = np.nan
        self.check(x, [0.2, 1], 1)
        self.check(x, [0.2, 1], 1, skip_nan=True)

    def test_infinities_and_overflow(self):
        inf = np.inf
        x = np.array(
            [[1, inf], [inf, inf], [-inf, 1], [-inf, inf], [-1e308, 1e308], [1e308, 1e308]]
        )
        want = [x[:, 0], [inf, inf, -inf, np.nan, 0, 1e308], x[:, 1]]
        self.assert_same(self.call("quantile", input=x, q=[0, 0.5, 1], axis=1), want)

    def test_shapes(self):
        x = self.values("int32", (2, 3, 4))
        got = self.call("quantile", input=x, q=[0.25], axis=[0, 2], keep_dims=True)
        self.assert_same(got, np.quantile(x, [0.25], (0, 2), keepdims=True))
        self.assert_same(self.call("median", input=x, axis=[]), x.astype(float))
        self.assert_same(self.call("quantile", input=x, q=[], axis=0), np.zeros((0, 3, 4)))
        self.assert_same(self.call("median", input=np.zeros((0, 2)), axis=0), [np.nan, np.nan])

    def test_segments(self):
        for rows, segments, rest in (200_000, 3, ()), (2000, 700, (2,)), (60, 4, (5, 20)):
            data = self.values("float64", (rows, *rest))
            ids = self.rng.integers(-1, segments, rows)
            groups = [data[ids == i] for i in range(segments + 1)]
            want = [np.quantile(g, 0.9, 0) if len(g) else np.full(rest, -1.0) for g in groups]
            options = {"num_segments": segments + 1, "empty_value": -1, "q": 0.9}
            got = self.call("unsorted_segment_quantile", data=data, segment_ids=ids, **options)
            self.assert_same(got, want, atol=1e-14)

    def test_segments_with_nan_or_no_rows(self):
        op, rows = "unsorted_segment_quantile", {"data": [1, None, 3], "segment_ids": [1, 1, 2]}
        self.assert_same(self.call(op, q=0.5, **rows), [0, np.nan, 3])
        self.assert_same(self.call(op, q=0.5, skip_nan=True, **rows), [0.0, 1, 3])
        self.assert_same(self.call(op, q=0.5, data=[], segment_ids=[], num_segments=1), [0.0])

    def test_errors(self):
        problem = self.refused("quantile", "bad_value", input=[1], q=[0.5, 95])
        self.assertEqual(problem["pointer"], "/q/1")
        self.assertIn("percentile", problem["detail"])
        self.refused("quantile", "bad_value", input=[1], q="NaN")
        self.refused("quantile", "missing_argument", input=[1])
        self.refused("median", "bad_axis", input=[1], axis=1)
        op = "unsorted_segment_quantile"
        self.refused(op, "bad_value", data=[1], segment_ids=[0], q=-0.1)
        self.refused(op, "bad_shape", data=[1], segment_ids=[0], q=[0.1, 0.2])
        self.refused(op, "bad_value", data=[1], segment_ids=[3], num_segments=3, q=0.5)
