"""Broadcasting, and the elementwise ops whose results are exact."""

import numpy as np

from tests.support.differential import FLOATS, INTEGERS, NUMBERS, DifferentialTest


class BroadcastingTest(DifferentialTest):
    def test_shapes_about_the_block_and_piece_sizes(self):
        pairs = [
            ((), ()),
            ((1, 1), (1,)),
            ((70001,), ()),
            ((70001,), (70001,)),
            ((20001, 4), (4,)),
            ((20001, 4), (20001, 1)),
            ((301, 1), (1, 257)),
            ((70, 1025), (70, 1)),
            ((70, 1024), (1024,)),
            ((70, 1023), (70, 1)),
            ((9, 500, 17), (9, 1, 17)),
            ((9, 1, 17), (500, 1)),
            ((2, 1) * 8, (1, 2) * 8),
            ((0, 3), (3,)),
            ((3, 1), (0,)),
        ]
        for first, second in pairs:
            for dtype in ["uint8", "float16", "int32", "float64"]:
                with self.subTest(first=first, second=second, dtype=dtype):
                    x, y = self.values(dtype, first), self.values(dtype, second)
                    self.assert_same(self.call("subtract", x=x, y=y), x - y)

    def test_random_shapes_of_three_operands(self):
        for _ in range(150):
            shape = self.rng.choice([1, 2, 3, 5, 16, 37], self.rng.integers(0, 5))
            t, low, high = (
                self.values("int16", np.where(self.rng.random(len(shape)) < 0.4, 1, shape)[skip:])
                for skip in self.rng.choice([0, 0, 0, 1, 2], 3)
            )
            got = self.call("clip_by_value", t=t, clip_value_min=low, clip_value_max=high)
            self.assert_same(got, np.maximum(np.minimum(t, high), low))

    def test_shapes_that_clash(self):
        problem = self.refused("add", "bad_shape", x=np.zeros((2, 3)), y=np.zeros(2))
        self.assertEqual(problem["pointer"], "/y")
        self.assertIn("x has shape [2,3] and y has shape [2]", problem["detail"])
        problem = self.refused(
            "clip_by_value", "bad_shape", t=1, clip_value_min=[1, 2], clip_value_max=[1, 2, 3]
        )
        self.assertIn("clip_value_min has shape [2] and clip_value_max", problem["detail"])

    def test_vast_results(self):
        empty = {"shape": [10**12, 0], "data": []}
        reply = self.server.send("POST", "/add?layout=flat", {"x": empty, "y": 1})
        self.assertEqual(reply.json()["shape"], [10**12, 0])
        column = np.zeros((70000, 1), "uint8")
        self.refused("add", "too_large", x=column, y=column.T)


def widened(function):
    """Halves are computed in float32, and rounded once."""

    def reference(x, y):
        wide = "float32" if x.dtype == "float16" else x.dtype
        return function(x.astype(wide), y.astype(wide)).astype(x.dtype)

    return reference


class ArithmeticTest(DifferentialTest):
    def check(self, references, **operands):
        for op, reference in references.items():
            with self.subTest(op=op, dtype=operands["x"].dtype):
                self.assert_same(self.call(op, **operands), reference(*operands.values()))

    def test_two_operands(self):
        references = {
            "add": np.add,
            "subtract": np.subtract,
            "multiply": np.multiply,
            "maximum": np.maximum,
            "minimum": np.minimum,
            "fmax": np.fmax,
            "fmin": np.fmin,
            "squared_difference": widened(lambda x, y: np.square(x - y)),
            "divide": lambda x, y: x / y if x.dtype in FLOATS else x / y.astype(float),
        }
        for dtype in NUMBERS:
            x, y = self.values(dtype, (2, 5003), extremes=True)
            self.check(references, x=x, y=y)

    def test_one_operand(self):
        references = {
            "abs": np.abs,
            "negative": np.negative,
            "sign": np.sign,
            "square": np.square,
            "relu": lambda x: np.maximum(x, x.dtype.type(0)),
        }
        for dtype in NUMBERS:
            self.check(references, x=self.values(dtype, 5003, extremes=True))

    def test_rounding(self):
        references = {"floor": np.floor, "ceil": np.ceil, "trunc": np.trunc, "round": np.rint}
        for dtype in FLOATS:
            ties = np.arange(-9, 9, 0.25, dtype)
            self.check(references, x=np.append(self.values(dtype, 5003, extremes=True), ties))
        for dtype in INTEGERS:
            self.check(dict.fromkeys(references, np.copy), x=self.values(dtype, 99, extremes=True))

    def test_clipping(self):
        for dtype in NUMBERS:
            t, low, high = self.values(dtype, (3, 5003), extremes=True)
            got = self.call("clip_by_value", t=t, clip_value_min=low, clip_value_max=high)
            self.assert_same(got, np.maximum(np.minimum(t, high), low))

    def any_bits(self, dtype, count):
        return np.frombuffer(self.rng.bytes(count * np.dtype(dtype).itemsize), dtype)

    def test_integer_division(self):
        for dtype in INTEGERS:
            limits = np.iinfo(dtype)
            edges = np.array([limits.min, limits.min + 1, limits.max - 1, limits.max], dtype)
            edges = np.concatenate(
                [edges, np.arange(-3, 4).astype(dtype), self.any_bits(dtype, 50)]
            )
            values = np.append(edges, self.values(dtype, 50))
            references = {"floordiv": np.floor_divide, "floormod": np.mod, "truncatemod": np.fmod}
            self.check(references, x=values[:, None], y=values[values != 0])

    def test_one_divisor_for_a_whole_block(self):
        references = {"floordiv": np.floor_divide, "floormod": np.mod, "truncatemod": np.fmod}
        for dtype in INTEGERS:
            limits = np.iinfo(dtype)
            near_powers = {2**bit + step for bit in range(limits.bits + 1) for step in (-1, 0, 1)}
            divisors = {
                *near_powers,
                -1,
                -7,
                limits.min,
                *range(1, 128),
                *self.any_bits(dtype, 20).tolist(),
            }
            y = np.array(
                [[y] for y in sorted(divisors) if y and limits.min <= y <= limits.max], dtype
            )
            x = np.tile(
                np.append(self.any_bits(dtype, 600), np.array([limits.min, limits.max], dtype)),
                (len(y), 1),
            )
            x[:, :300] = x[:, :300] // y * y - (np.arange(300) % 2).astype(dtype)  # at each step
            self.check(references, x=x, y=y)
            for length in (1, 2, 63, 64, 65):
                self.check(references, x=x[0, :length], y=np.array(7, dtype))
            self.refused("floordiv", "bad_value", x=x[0], y=0)

    def test_float_division(self):
        references = {
            "floordiv": widened(lambda x, y: np.floor(x / y)),
            "exact_floordiv": np.floor_divide,
            "floormod": np.mod,
            "truncatemod": np.fmod,
        }
        for dtype in FLOATS:
            tenths = np.arange(-20, 21).astype(dtype) / np.array(10, dtype)
            odd = np.append(self.values(dtype, 160, extremes=True), self.any_bits(dtype, 40))
            values = np.concatenate([tenths, odd, np.array([np.inf, -np.inf, np.nan], dtype)])
            self.check(references, x=values[:, None], y=values)

    def test_remainders_of_any_magnitudes_are_exact(self):
        for dtype, bits in (("float32", "uint32"), ("float64", "uint64")):
            x, y = self.rng.integers(0, np.iinfo(bits).max, (2, 20_000), bits).view(dtype)
            self.assert_same(self.call("floormod", x=x, y=y), np.mod(x, y))
            self.assert_same(self.call("truncatemod", x=x, y=y), np.fmod(x, y))

    def test_signs(self):
        for dtype in FLOATS:
            x, y = (
                np.append(self.values(dtype, 5000, extremes=True), np.array([0.0, -0.0], dtype))
                .reshape(-1, 2)
                .T
            )
            self.check({"signbit": np.signbit}, x=y)
            self.check({"copysign": np.copysign}, x=x, y=y)

    def test_bits(self):
        names = ["bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift"]
        for dtype in INTEGERS:
            x = self.values(dtype, 99, extremes=True)
            y = np.append(np.arange(-2, 67).astype(dtype), x)
            self.check({name: getattr(np, name) for name in names}, x=x[:, None], y=y)
            self.check({"invert": np.invert}, x=x)
        self.refused("invert", "bad_dtype", x=np.ones(2))

    def test_integer_powers_wrap(self):
        for dtype in INTEGERS:
            x, y = self.values(dtype, (2, 2003), extremes=True)
            self.check({"pow": np.power}, x=x, y=np.maximum(y, 0))
            self.check({"pow": np.power}, x=x, y=np.array(2, dtype))

    def test_integers_without_a_result(self):
        y = np.ones((300, 300), "int16")
        for op, wrong in [("floordiv", 0), ("floormod", 0), ("truncatemod", 0), ("pow", -3)]:
            y[299, 7] = wrong
            problem = self.refused(op, "bad_value", x=5, y=y)
            self.assertEqual(problem["pointer"], "/y")
            self.assertIn(f"y is {wrong} at position [299,7]", problem["detail"])

    def test_bfloat16_is_rounded_once(self):
        x = {"dtype": "bfloat16", "data": [1, 256, 258]}
        total = {"op": "add", "x": x, "y": 1}
        self.assert_same(self.call("cast", x=total, dtype="float64"), [2.0, 256.0, 260.0])

    def test_other_dtypes_are_refused(self):
        self.refused("add", "bad_dtype", x=["a"], y=["b"])
        self.refused("abs", "bad_dtype", x=np.array([True]))


COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]


class LogicTest(DifferentialTest):
    def test_comparisons(self):
        for dtype in ["bool", *NUMBERS]:
            x = self.values(dtype, 101, extremes=True)
            for op in COMPARISONS:
                with self.subTest(op=op, dtype=dtype):
                    got = self.call(op, x=x[:, None], y=x)
                    self.assert_same(got, getattr(np, op)(x[:, None], x))

    def test_strings_compare_by_code_point(self):
        words = ["", "a", "a\0", "ab", "B", "é", "\uffff", "😀", "z" * 70000, "z" * 70001]
        x = np.array(words * 3, object)
        for op in COMPARISONS:
            with self.subTest(op=op):
                self.assert_same(self.call(op, x=x[:, None], y=x), getattr(np, op)(x[:, None], x))

    def test_booleans(self):
        x, y = self.values("bool", (2, 70001))
        for op in ["logical_and", "logical_or", "logical_xor"]:
            self.assert_same(self.call(op, x=x, y=y), getattr(np, op)(x, y))
        self.assert_same(self.call("logical_not", x=x), ~x)
        self.refused("logical_and", "bad_dtype", x=np.ones(2), y=np.ones(2))

    def test_classes_of_number(self):
        for dtype in NUMBERS:
            x = self.values(dtype, 5003, extremes=True)
            for op in ["is_nan", "is_inf", "is_finite"]:
                with self.subTest(op=op, dtype=dtype):
                    self.assert_same(self.call(op, x=x), getattr(np, op.replace("_", ""))(x))
