"""cumsum, cumprod, cummin, cummax and moving_mean."""

import itertools

import numpy as np

from tests.support.differential import FLOATS, INTEGERS, DifferentialTest

SMALL = [((500, 3), 1), ((700, 3), 0), ((5, 1100), 0), ((3, 40, 7), 1)]
CUT = [((200_001,), 0), ((2, 50_001, 3), 1), ((520, 1030), 0)]


def scanned(ufunc, x, axis, exclusive, reverse):
    rows = np.moveaxis(x, axis, 0)[:: -1 if reverse else 1]
    wide = np.longdouble if x.dtype.kind == "f" else x.dtype
    result = ufunc.accumulate(rows, 0, wide).astype(x.dtype)
    if exclusive:
        result = np.concatenate([np.full_like(result[:1], ufunc.identity), result[:-1]])
    return np.moveaxis(result[:: -1 if reverse else 1], 0, axis)


def moving_mean(x, window, axis):
    """Of whole numbers and NaNs, so that differences of running sums are exact."""
    rows = np.moveaxis(x.astype(float), axis, 0)
    sums, counts = np.nancumsum(rows, 0), np.cumsum(~np.isnan(rows), 0)
    for running in sums, counts:
        running[window:] -= running[:-window].copy()
    return np.moveaxis(sums / counts, 0, axis).astype(x.dtype)


class ScansTest(DifferentialTest):
    def check(self, op, x, axis, exclusive, reverse):
        ufunc = np.add if op == "cumsum" else np.multiply
        got = self.call(op, x=x, axis=axis, exclusive=exclusive, reverse=reverse)
        with self.subTest(op=op, dtype=x.dtype.name, shape=x.shape, flags=(exclusive, reverse)):
            want = scanned(ufunc, x, axis, exclusive, reverse)
            if x.dtype.kind == "f":
                self.assert_same(got, want, max(np.finfo(x.dtype).eps, 1e-13), atol=1e-14)
            else:
                self.assert_same(got, want)

    def test_every_dtype(self):
        flags = itertools.cycle([(False, False), (True, False), (False, True), (True, True)])
        for dtype in INTEGERS + FLOATS:
            for shape, axis in SMALL:
                x = self.values(dtype, shape, extremes=dtype in INTEGERS)
                self.check("cumsum", x, axis, *next(flags))
                self.check(
                    "cumprod", x | 1 if dtype in INTEGERS else 1 + x / 64, axis, *next(flags)
                )
            next(flags)

    def test_extremes(self):
        for op, ufunc in ("cummin", np.minimum), ("cummax", np.maximum):
            for dtype, (shape, axis) in itertools.product(INTEGERS + FLOATS, SMALL + CUT[:1]):
                x = self.values(dtype, shape, extremes=len(shape) > 1)
                with self.subTest(op=op, dtype=dtype, shape=shape):
                    self.assert_same(self.call(op, x=x, axis=axis), ufunc.accumulate(x, axis))
        got = self.call("cummax", x=np.int8([1, 5, -2]), exclusive=True, reverse=True)
        self.assert_same(got, np.int8([5, -2, -128]))

    def test_long_lines(self):
        for shape, axis in CUT:
            self.check("cumsum", self.values("int8", shape), axis, True, True)
            self.check("cumsum", self.values("float32", shape), axis, False, False)
        self.check("cumprod", self.values("int32", 200_001) | 1, 0, False, True)

    def test_sums_are_wider_than_the_dtype(self):
        got = self.call("cumsum", x=np.full(300_000, 0.1))
        self.assert_same(got, np.arange(1, 300_001) * 0.1)

    def test_only_a_running_value_overflows(self):
        x = np.zeros(200_000)
        x[[0, 70_000, 70_001]] = -1.5e308, 1.5e308, 1.5e308
        self.check("cumsum", x, 0, False, False)
        x[150_000:150_002] = np.inf, -np.inf
        self.check("cumsum", x, 0, False, False)
        self.assertFalse(self.call("cumprod", x=np.arange(200_000.0)).any())

    def test_moving_mean_at_any_window(self):
        cases = [(layout, window) for layout in SMALL for window in (1, 2, 30, 10**18)]
        cases += [(CUT[0], window) for window in (7, 1024, 1025, 70_000)] + [(CUT[1], 3000)]
        for ((shape, axis), window), dtype in zip(cases, itertools.cycle(FLOATS)):
            x = self.values("int8", shape).astype(dtype)
            skip_nan = window % 2 == 0
            x[(self.rng.random(shape) < 0.2) & skip_nan] = np.nan
            with self.subTest(shape=shape, window=window, dtype=dtype):
                got = self.call("moving_mean", input=x, window=window, axis=axis, skip_nan=skip_nan)
                self.assert_same(got, moving_mean(x, window, axis))

    def test_an_odd_element_reaches_only_its_windows(self):
        for odd, window in itertools.product([np.nan, np.inf, 1e300], [3, 2500]):
            x = np.full(9000, 0.1)
            want = x.copy()
            x[4000], want[4000 : 4000 + window] = odd, odd / window
            self.assert_same(self.call("moving_mean", input=x, window=window), want)

    def test_a_moving_mean_that_fits_does_not_overflow(self):
        x = np.array([1e-320, 1e308, 1e308, 1e308])
        self.assert_same(self.call("moving_mean", input=x, window=2), [1e-320, 5e307, 1e308, 1e308])

    def test_errors_and_empty_tensors(self):
        self.assertEqual(
            self.refused("moving_mean", "bad_value", input=[1], window=0)["pointer"], "/window"
        )
        self.refused("cumsum", "bad_axis", x=1)
        self.refused("cumprod", "bad_dtype", x=["a"])
        empty = np.zeros((10**12, 0))
        self.assert_same(self.call("cumsum", x=empty), empty)
        self.assert_same(self.call("moving_mean", input=empty, window=2), empty)
