"""The string ops."""

import numpy as np

from tests.support.differential import INTEGERS, DifferentialTest


def cut(text, pos, length):
    return text[pos:] if length < 0 else text[pos:][:length]


class Strings(DifferentialTest):
    def texts(self, shape):
        words = ["".join(self.rng.choice(list("ab é€😀"), size % 9)) for size in range(200)]
        return self.rng.choice(np.array(words, object), shape)

    def test_length_counts_bytes(self):
        texts = self.texts((2, 35_000))
        want = np.vectorize(lambda text: len(text.encode()))(texts)
        self.assert_same(self.call("string_length", input=texts), want)

    def test_join(self):
        a, b = self.texts((2, 5000)), self.texts((2, 5000))
        got = self.call("string_join", inputs=["€", a, b], separator=", ")
        self.assert_same(got, "€, " + a + ", " + b)
        self.assert_same(self.call("string_join", inputs=[a]), a)
        self.assertEqual(self.call("string_join", inputs=["", ""]), "")

    def test_join_errors(self):
        problem = self.refused("string_join", "bad_shape", inputs=[["a"], "b", ["c", "d"]])
        self.assertEqual(problem["pointer"], "/inputs/2")
        self.refused("string_join", "too_large", inputs=[[""] * 10**5] * 2, separator="-" * 10**7)

    def test_substr_broadcasts_and_clamps(self):
        texts = self.texts((40, 1, 1))
        steps = np.array([*range(-10, 10), -(2**63), 2**63 - 1])
        got = self.call("substr", input=texts, pos=steps[:, None], len=steps)
        self.assert_same(got, np.frompyfunc(cut, 3, 1)(texts, steps[:, None], steps))
        self.refused("substr", "bad_shape", input=["a", "b"], pos=[0, 0, 0], len=1)

    def test_substr_of_one_text_in_any_order(self):
        text = "".join(self.texts(100))
        positions = np.arange(-len(text) - 3, len(text) + 3)
        for pos in (positions, positions[::-1], self.rng.choice(positions, 10_000)):
            got = self.call("substr", input=text, pos=pos, len=3)
            self.assertEqual(got.tolist(), [cut(text, at, 3) for at in pos])

    def test_numbers_are_exact(self):
        for dtype in [*INTEGERS, "float16", "float32", "float64"]:
            want = self.values(dtype, 5000, True)
            texts = np.array([repr(value) for value in want.tolist()], object)
            self.assert_same(self.call("string_to_number", input=texts, dtype=dtype), want)

    def test_numbers_may_be_written_freely(self):
        texts = [
            " 1\t",
            "+2",
            "-007.50",
            ".5",
            "-.5e1",
            "5.",
            "5.e1",
            "000",
            "-INF",
            "+Infinity",
            "nan",
        ]
        self.assert_same(self.call("string_to_number", input=texts), [float(t) for t in texts])

    def test_what_is_no_number(self):
        for text in (
            "",
            " ",
            "-",
            ".",
            "+-1",
            "1..",
            "1..5",
            "1.2.",
            "1 2",
            "1e",
            "0x10",
            "1,5",
            "é",
        ):
            self.refused("string_to_number", "bad_value", input=text)
        for text, dtype in ("1.5", "int32"), ("256", "uint8"), ("1e39", "float32"), ("nan", "int8"):
            self.refused("string_to_number", "bad_value", input=text, dtype=dtype)
        self.refused("string_to_number", "bad_dtype", input=[1])

    def test_the_first_misfit_is_named(self):
        problem = self.refused("string_to_number", "bad_value", input=["1"] * 5000 + ["x"] * 5000)
        self.assertIn('"x" at position [5000]', problem["detail"])
