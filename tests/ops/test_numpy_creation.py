"""The ops that make a tensor from a few numbers, random ones included."""

import math

import numpy as np

from tests.support.differential import FLOATS, INTEGERS, NUMBERS, DifferentialTest
from tests.support.forms import decoded
from tests.support.harness import Server

LONG = 150_001  # several pieces, and a part of a block


class Creation(DifferentialTest):
    def test_uniform_tensors(self):
        for dtype in [*NUMBERS, "bool"]:
            for shape in ([], [3, 0], [7, 300]):
                like = self.values(dtype, shape, extremes=dtype != "bool")
                for op in ("zeros", "ones"):
                    want = getattr(np, op)(shape, dtype)
                    self.assert_same(self.call(op, shape=shape, dtype=dtype), want)
                    self.assert_same(self.call(f"{op}_like", input=like), want)
        value = np.int16(-7)
        self.assert_same(self.call("fill", dims=[600_001], value=value), np.full(600_001, value))
        self.assertEqual(self.call("zeros", shape=[10**12, 0]).shape, (10**12, 0))

    def test_strings(self):
        self.assertEqual(self.call("fill", dims=[2], value="süd").tolist(), ["süd", "süd"])
        self.assertEqual(self.call("zeros", shape=[2], dtype="string").tolist(), ["", ""])
        self.assertEqual(self.call("zeros_like", input=["a", "b"]).tolist(), ["", ""])
        self.refused("ones_like", "bad_dtype", input=["a"])

    def test_constant(self):
        value = self.values("float32", [2, 3], extremes=True)
        self.assert_same(self.call("constant", value=value), value)
        self.assert_same(self.call("constant", value=value, shape=[3, 2]), value.reshape(3, 2))
        self.assert_same(self.call("constant", value=[5], shape=[2, 2]), np.full([2, 2], 5.0))
        self.refused("constant", "bad_shape", value=value, shape=[4])
        self.refused("constant", "bad_shape", value=[], shape=[1])

    def test_eye(self):
        for rows, columns in ((0, 3), (1, 1), (3, 500), (500, 3)):
            got = self.call("eye", num_rows=rows, num_columns=columns, dtype="int8")
            self.assert_same(got, np.eye(rows, columns, dtype="int8"))
        self.assert_same(self.call("eye", num_rows=4), np.eye(4))

    def test_integer_ranges_are_exact_from_end_to_end(self):
        for dtype in INTEGERS:
            low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
            step = (high - low) // LONG + 1
            for ends in [(low, high, step), (5, 5, 1)] + [(high, low, -step)] * (low < 0):
                named = dict(zip(("start", "limit", "delta"), ends, strict=True))
                want = np.array(range(*ends), dtype)
                self.assert_same(self.call("range", **named, dtype=dtype), want)

    def test_float_ranges(self):
        self.assert_same(self.call("range", limit=LONG), np.arange(float(LONG)))
        got = self.call("range", start=1, limit=-2, delta=-0.7)
        self.assert_same(got, 1 - 0.7 * np.arange(5))
        got = self.call("range", start=-1.5e308, limit=1.6e308, delta=1e308)
        self.assert_same(got, [-1.5e308, -0.5e308, 0.5e308, 1.5e308], rtol=1e-15)
        self.assert_same(self.call("range", limit=1e-300, delta=1e300), [0.0])
        self.assertEqual(len(self.call("range", limit=0.3, delta=0.1, dtype="float32")), 3)
        self.assertEqual(len(self.call("range", limit=1, delta=0.1, dtype="float16")), 10)
        got = self.call("range", start=1.1, limit=11.6, delta=0.7, dtype="float32")
        self.assertEqual(len(got), 15)
        self.assertEqual(len(self.call("range", start=1, limit=4096, dtype="float16")), 4095)

    def test_linspace(self):
        for dtype in FLOATS:
            for num in (0, 1, 2, 49, LONG):
                got = self.call("linspace", start=-3, stop=7.5, num=num, dtype=dtype)
                self.assert_same(got, np.linspace(-3, 7.5, num).astype(dtype))
        got = self.call("linspace", start=-1e308, stop=1e308, num=3)
        self.assert_same(got, [-1e308, 0, 1e308])

    def test_mistakes(self):
        for op, code, pointer, arguments in (
            ("zeros", "bad_shape", "/shape", {"shape": [2, -1]}),
            ("zeros", "too_large", "/shape", {"shape": [1] * 33}),
            ("fill", "bad_shape", "/value", {"dims": [2], "value": [1, 2]}),
            ("eye", "bad_value", "/num_columns", {"num_rows": 2, "num_columns": -1}),
            ("range", "bad_value", "/delta", {"limit": -1}),
            ("range", "bad_value", "/delta", {"limit": 3, "delta": 0, "dtype": "uint8"}),
            ("range", "bad_value", "/limit", {"limit": "NaN"}),
            ("range", "too_large", "/limit", {"limit": 1e300, "delta": 1e-300}),
            ("range", "too_large", "/limit", {"limit": 2**64 - 1, "dtype": "uint64"}),
            ("linspace", "bad_value", "/num", {"start": 0, "stop": 1, "num": -1}),
            ("linspace", "bad_value", "/stop", {"start": 0, "stop": "Infinity", "num": 0}),
            ("random_uniform", "bad_value", "/maxval", {"shape": [0], "minval": 2}),
            ("random_uniform", "bad_value", "/maxval", {"shape": [], "maxval": np.int8(0)}),
            ("random_normal", "bad_value", "/stddev", {"shape": [1], "stddev": -1}),
            ("random_normal", "bad_dtype", "/dtype", {"shape": [1], "dtype": "int32"}),
        ):
            with self.subTest(op=op, arguments=arguments):
                self.assertEqual(self.refused(op, code, **arguments)["pointer"], pointer)
        self.refused("eye", "too_large", num_rows=2**62)


class Random(DifferentialTest):
    def test_uniform_floats_are_those_of_numpys_philox(self):
        for seed in (0, 7, -1):
            want = np.random.Generator(np.random.Philox(key=seed % 2**64)).uniform(-2, 6, LONG)
            got = self.call("random_uniform", shape=[LONG], minval=-2, maxval=6, seed=seed)
            self.assert_same(got, want)

    def test_rounding_never_reaches_maxval(self):
        for dtype in FLOATS:
            for maxval in np.array([-3, 0, 1], dtype):
                below = np.nextafter(maxval, np.array(-9, dtype))
                minval = np.nextafter(below, np.array(-9, dtype))
                got = self.call("random_uniform", shape=[999], minval=minval, maxval=maxval, seed=1)
                self.assertEqual(set(got), {minval, below})
        got = self.call("random_uniform", shape=[999], minval=-1e308, maxval=1e308, seed=1)
        self.assertAlmostEqual((got / 1e308).std(), 3**-0.5, delta=0.05)

    def test_integers_are_unbiased(self):
        for dtype in INTEGERS:
            low = np.iinfo(dtype).min
            got = self.call(
                "random_uniform", shape=[6000], minval=low, maxval=low + 6, dtype=dtype, seed=2
            )
            self.assertEqual(got.dtype, dtype)
            np.testing.assert_allclose(np.bincount((got - got.min()).astype(int)), [1000] * 6, 0.15)
            self.assertEqual(got.min(), low)
        # Without the second draws, half of these would be multiples of 3.
        got = self.call("random_uniform", shape=[9000], maxval=3 << 62, dtype="uint64", seed=2)
        np.testing.assert_allclose(np.bincount((got % np.uint64(3)).astype(int)), [3000] * 3, 0.1)

    def test_normal_numbers_are_the_box_muller_transform_of_the_stream(self):
        distance, direction = np.random.Philox(key=3).random_raw([LONG // 2 + 1, 2]).T
        radius = np.sqrt(-2 * np.log(1 - (distance >> 12) * 2.0**-52))
        angle = ((direction >> 12) * 2.0**-52 - 0.5) * np.pi / 2
        angle = np.where(direction & 2, np.pi / 2 - angle, angle) + np.pi * (direction & 1)
        want = (radius * [np.cos(angle), np.sin(angle)]).T.ravel()[:LONG]
        self.assert_same(self.call("random_normal", shape=[LONG], seed=3), want, atol=1e-14)

    def test_normal_numbers_have_the_distribution(self):
        got = self.call("random_normal", shape=[LONG], mean=5, stddev=2, dtype="float32", seed=4)
        for z in np.arange(-4, 4.1, 0.5):
            share = (1 + math.erf(z / math.sqrt(2))) / 2
            error = math.sqrt(share * (1 - share) / LONG)
            self.assertAlmostEqual((got < 5 + 2 * z).mean(), share, delta=4 * error)
        self.assertLess(abs(np.corrcoef(got[1:], got[:-1])[0, 1]), 0.01)

    def test_a_seed_gives_the_same_bits_on_any_server(self):
        arguments = {"shape": [LONG], "seed": 5}
        with Server("--threads", 1, "--isa", "baseline") as other:
            for op in ("random_uniform", "random_normal"):
                there = decoded(other.send("POST", f"/{op}?layout=b64", arguments).json())
                self.assert_same(self.call(op, **arguments), there)

    def test_no_seed_gives_new_values(self):
        for op in ("random_uniform", "random_normal"):
            self.assertEqual(len({*self.call(op, shape=[4]), *self.call(op, shape=[4])}), 8)
