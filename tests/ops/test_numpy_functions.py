"""The ops that approximate: each is measured in ulp against a wider float."""

import math

import numpy as np

from tests.support.differential import FLOATS, DifferentialTest
from tests.support.forms import decoded, encoded
from tests.support.harness import Server

FUNCTIONS = {
    **{name: getattr(np, name) for name in ["sqrt", "reciprocal", "exp", "expm1", "log", "log1p"]},
    **{name: getattr(np, name) for name in ["sin", "cos", "tan", "sinh", "cosh", "tanh"]},
    **{name: getattr(np, name) for name in ["cbrt", "exp2", "log2", "log10"]},
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "erf": lambda x: np.array([math.erf(value) for value in x.astype(float)]),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "softplus": lambda x: np.logaddexp(x, 0),
}
OF_TWO_OPERANDS = [
    "pow",
    "atan2",
    "hypot",
    "logaddexp",
    "floormod",
    "truncatemod",
    "exact_floordiv",
]
NORMALISATIONS = ["softmax", "log_softmax", "l2_normalize"]


def wide(array):
    return array.astype(np.longdouble if array.dtype == "float64" else "float64")


class UlpTest(DifferentialTest):
    def assert_within(self, ulps, got, exact, *operands):
        """NaNs and infinities must be those of the exact result, once it is rounded."""
        self.assertEqual((got.dtype, got.shape), (operands[0].dtype, exact.shape))
        rounded = exact.astype(got.dtype)
        below_largest = np.nextafter(np.finfo(got.dtype).max, got.dtype.type(0))
        error = abs(wide(got) - exact) / wide(np.spacing(np.minimum(abs(rounded), below_largest)))
        wrong = ~((error <= ulps) | (got == rounded) | (np.isnan(got) & np.isnan(exact)))
        found = [np.broadcast_to(a, got.shape)[wrong][:4] for a in (*operands, got, exact, error)]
        self.assertFalse(wrong.any(), f"operands, result, exact result and ulp: {found}")


class FunctionsTest(UlpTest):
    def arguments(self, dtype, count):
        """Of every magnitude, and crowded where functions overflow, underflow or cross zero."""
        limits = np.finfo(dtype)
        edges = np.log([limits.max, limits.tiny, limits.smallest_subnormal], dtype=float)
        parts = [
            [0, 1, 0.5, 2, np.inf, np.nan, limits.max, limits.tiny, limits.smallest_subnormal],
            np.frombuffer(self.rng.bytes(count * limits.bits // 8), dtype),
            self.rng.random(count),
            self.rng.random(count) * 20,
            self.rng.random(count // 8) * limits.max,
            self.rng.random(count // 8) * limits.tiny * 8,
            np.arange(count // 8) * np.pi / 2,
            1 + np.arange(-20, 20) * limits.eps,
            (edges + np.linspace(-1, 1, count // 8)[:, None]).ravel(),
            edges[0] - np.geomspace(limits.eps, 1e-3, 20) * edges[0],
        ]
        positive = np.concatenate(parts).astype(dtype)
        return np.append(positive, -positive)

    def test_one_operand(self):
        every_half = np.arange(65536, dtype="uint16").view("float16")
        for x in [every_half, self.arguments("float32", 4000), self.arguments("float64", 2000)]:
            for op, reference in FUNCTIONS.items():
                with self.subTest(op=op, dtype=x.dtype):
                    ulps = 1 if x is every_half else 4
                    self.assert_within(ulps, self.call(op, x=x), reference(wide(x)), x)

    def test_two_operands(self):
        for dtype in FLOATS:
            y = self.arguments(dtype, 16)
            x = y[:, None]
            with self.subTest(op="pow", dtype=dtype):
                self.assert_within(4, self.call("pow", x=x, y=y), wide(x) ** wide(y), x, y)
            with self.subTest(op="atan2", dtype=dtype):
                exact = np.arctan2(wide(y), wide(x))
                self.assert_within(4, self.call("atan2", y=y, x=x), exact, y, x)
            with self.subTest(op="hypot", dtype=dtype):
                exact = np.hypot(wide(x), wide(y))
                self.assert_within(1, self.call("hypot", x=x, y=y), exact, x, y)

    def test_logaddexp(self):
        """Below zero its two terms cancel, so there the error is bounded only absolutely."""
        for dtype in FLOATS:
            y = self.arguments(dtype, 16)
            x = abs(y[:, None]) + 1
            exact = np.logaddexp(wide(x), wide(y))
            self.assert_within(4, self.call("logaddexp", x=x, y=y), exact, x, y)
            x, eps = y[:, None], np.finfo(dtype).eps
            exact = np.logaddexp(wide(x), wide(y))
            np.testing.assert_allclose(wide(self.call("logaddexp", x=x, y=y)), exact, eps, 2 * eps)

    def test_whole_logarithms_and_roots_are_exact(self):
        for dtype, digits, bits in ("float32", 10, 126), ("float64", 22, 1022):
            n = np.arange(-bits, bits + 1)
            powers = np.ldexp(1.0, n).astype(dtype)
            self.assert_same(self.call("exp2", x=n.astype(dtype)), powers)
            self.assert_same(self.call("log2", x=powers), n.astype(dtype))
            tens = np.array([float(10**k) for k in range(digits + 1)], dtype)
            self.assert_same(self.call("log10", x=tens), np.arange(digits + 1, dtype=dtype))
            roots = np.arange(-200, 200, dtype=dtype)
            self.assert_same(self.call("cbrt", x=roots * roots * roots), roots)

    def test_float32_through_doubles_is_nearly_correctly_rounded(self):
        x = np.append(self.arguments("float32", 4000), np.float32(2**20) + np.float32([-1, 0]))
        ops = "expm1 log1p sinh cosh tan atan erf cbrt log2 log10 exp2 asinh acosh atanh"
        for op in ops.split():
            with self.subTest(op=op):
                got, exact = self.call(op, x=x), FUNCTIONS[op](wide(x))
                self.assert_within(0.6, got, exact, x)
                zero = (x == 0) & ~np.isnan(exact)
                self.assert_same(np.signbit(got[zero]), np.signbit(exact[zero]))
        y = np.append(self.arguments("float32", 16), np.float32([3, -3, 2**24 - 1, 2**23 - 0.5]))
        x = y[:, None]
        for op, reference, names in ("pow", np.power, "xy"), ("atan2", np.arctan2, "yx"):
            with self.subTest(op=op):
                got, exact = self.call(op, **dict(zip(names, (x, y)))), reference(wide(x), wide(y))
                self.assert_within(0.6, got, exact, x, y)
                self.assert_same(np.signbit(got[got == 0]), np.signbit(exact[got == 0]))

    def test_whole_powers_are_exact(self):
        x, y = np.arange(-20.0, 21)[:, None], np.arange(13.0)
        self.assert_same(self.call("pow", x=x, y=y), (x.astype(int) ** y.astype(int)).astype(float))
        self.assert_same(self.call("pow", x=x, y=[[[2]]]), (x * x)[None])

    def test_every_length_of_a_last_vector(self):
        x = self.values("float32", 40)
        whole = self.call("tanh", x=x)
        for length in range(len(x)):
            self.assert_same(self.call("tanh", x=x[:length]), whole[:length])

    def test_the_baseline_gives_the_same_bits(self):
        with Server("--isa", "baseline", "--threads", 1) as baseline:
            for dtype in ["float32", "float64"]:
                x = self.arguments(dtype, 400)
                calls = {op: {"x": x} for op in FUNCTIONS}
                calls |= {op: {"x": x, "y": x[::-1]} for op in OF_TWO_OPERANDS}
                calls |= {op: {"input": self.values(dtype, (30, 99))} for op in NORMALISATIONS}
                for op, arguments in calls.items():
                    with self.subTest(op=op, dtype=dtype):
                        reply = baseline.send("POST", f"/{op}?layout=b64", encoded(arguments))
                        self.assert_same(decoded(reply.json()), self.call(op, **arguments))

    def test_integers_become_float64(self):
        self.assert_same(self.call("sqrt", x=np.array([4, 9], "uint8")), [2.0, 3.0])


class NormalisationTest(UlpTest):
    def inputs(self):
        layouts = [((70001,), 0), ((20001, 4), -1), ((4, 20001), 0), ((9, 130, 7), 1), ((5, 1), 1)]
        for dtype in FLOATS:
            for shape, axis in layouts:
                yield self.values(dtype, shape) * np.array(3, dtype), axis

    def test_softmax(self):
        for x, axis in self.inputs():
            terms = np.exp(wide(x) - x.max(axis, keepdims=True))
            exact = terms / terms.sum(axis, keepdims=True)
            self.assert_within(4, self.call("softmax", logits=x, axis=axis), exact, x)

    def test_log_softmax(self):
        for x, axis in self.inputs():
            shifted = wide(x) - x.max(axis, keepdims=True)
            exact = shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))
            tolerance = 4 * float(np.finfo(x.dtype).eps)
            got = self.call("log_softmax", logits=x, axis=axis)
            self.assert_same(got, exact.astype(x.dtype), tolerance, tolerance)

    def test_logits_that_are_not_finite_spoil_only_their_row(self):
        x = np.array([[0, -np.inf], [1e308, -1e308], [np.nan, 0], [np.inf, 0], [-np.inf, -np.inf]])
        spoilt = [[np.nan, np.nan]] * 3
        self.assert_same(self.call("softmax", logits=x), [[1, 0], [1, 0], *spoilt])
        self.assert_same(self.call("log_softmax", logits=x), [[0, -np.inf], [0, -np.inf], *spoilt])

    def test_l2_normalize(self):
        for x, axis in self.inputs():
            exact = wide(x) / np.sqrt(np.square(wide(x)).sum(axis, keepdims=True))
            self.assert_within(4, self.call("l2_normalize", x=x, axis=axis), exact, x)

    def test_squares_out_of_range(self):
        for dtype, power in [("float16", 12), ("float32", 100), ("float64", 900)]:
            x = np.ldexp([[3, 4]], [[power], [-power]]).astype(dtype)
            got = self.call("l2_normalize", x=x, axis=1, epsilon=0)
            self.assert_same(got, np.array([[0.6, 0.8]] * 2, dtype))

    def test_epsilon(self):
        x = [[0, 0], [3, 4], [6, 8], [1, "NaN"]]
        want = [[0, 0], [0.375, 0.5], [0.6, 0.8], [np.nan, np.nan]]
        self.assert_same(self.call("l2_normalize", x=x, axis=[1], epsilon=64), want)
        self.assert_same(self.call("l2_normalize", x=-2), -1.0)
        self.refused("l2_normalize", "bad_value", x=x, epsilon=-1)

    def test_axes_and_empty_inputs(self):
        for op in NORMALISATIONS:
            self.refused(op, "bad_axis", input=[1, 2], axis=1)
            self.assert_same(self.call(op, input=np.zeros((3, 0), "int8")), np.zeros((3, 0)))
