"""Broadcasting, and the elementwise ops whose results are exact."""

import numpy as np
from differential import NUMBERS, DifferentialTest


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


class ArithmeticTest(DifferentialTest):
    def test_two_operands(self):
        references = {
            "add": np.add,
            "subtract": np.subtract,
            "multiply": np.multiply,
            "maximum": np.maximum,
            "minimum": np.minimum,
        }
        for dtype in NUMBERS:
            x, y = self.values(dtype, (2, 5003), extremes=True)
            for op, reference in references.items():
                with self.subTest(op=op, dtype=dtype):
                    self.assert_same(self.call(op, x=x, y=y), reference(x, y))
