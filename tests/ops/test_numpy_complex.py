"""Complex numbers: their forms on the wire, and their ops against NumPy on each instruction set."""

import io
import unittest

import numpy as np

from tests.support.forms import NPY, decoded, encoded, npy, op
from tests.support.harness import Server

PAIRS = {"dtype": "complex128", "shape": [2], "data": [[1.5, -2], [0, "NaN"]]}
UNARY = {
    "abs": np.abs,
    "angle": np.angle,
    "conj": np.conj,
    "exp": np.exp,
    "log": np.log,
    "negative": np.negative,
    "reciprocal": np.reciprocal,
    "sqrt": np.sqrt,
    "square": np.square,
}
BINARY = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "pow": np.power,
}


def draw(shape, dtype):
    parts = np.random.default_rng(len(shape)).uniform(-1, 1, (2, *shape))
    return (parts[0] + 1j * parts[1]).astype(dtype)


def run(server, name, **arguments):
    reply = server.send("POST", f"/{name}?layout=b64", encoded(arguments))
    return decoded(reply.json())


class ComplexTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(Server())

    def identity(self, tensor, query=""):
        return self.server.send("POST", f"/identity{query}", {"input": tensor})

    def assert_close(self, got, want):
        self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape))
        tolerance = 200 * np.finfo(want.dtype).eps
        np.testing.assert_allclose(got, want, tolerance, tolerance)

    def test_an_element_is_a_pair(self):
        self.assertEqual(self.identity(PAIRS).json(), PAIRS)
        self.assertEqual(
            self.identity({"dtype": "complex128", "data": PAIRS["data"]}).json(), PAIRS
        )
        column = PAIRS | {"shape": [2, 1]}
        self.assertEqual(self.identity(column, "?layout=flat").json(), column)
        self.assertEqual(self.identity(column).json()["data"], [[[1.5, -2]], [[0, "NaN"]]])
        for shape, data in ([], [1, 2]), ([2, 0], [[], []]):
            tensor = {"dtype": "complex64", "shape": shape, "data": data}
            self.assertEqual(self.identity(tensor).json(), tensor)

    def test_numbers_that_are_not_pairs_are_real(self):
        for given in {"data": [1, 2, 3]}, {"data": [1, 2], "shape": [2]}:
            answer = self.identity({"dtype": "complex64", **given}).json()
            self.assertEqual(answer["data"], [[number, 0] for number in given["data"]])

    def test_npy_in_either_byte_order(self):
        for dtype in "<c8", ">c8", "<c16", ">c16":
            z = np.asfortranarray(draw((3, 5), dtype))
            reply = self.server.send("POST", "/identity?format=npy", npy(z), NPY)
            np.testing.assert_array_equal(np.load(io.BytesIO(reply.body)), z)

    def test_a_variable(self):
        self.assertLess(self.server.send("PUT", "/variables/z", PAIRS).status, 300)
        self.assertEqual(self.identity({"variable": "z"}).json(), PAIRS)

    def test_refusals(self):
        sparse = {"dtype": "complex64", "dense_shape": [2], "indices": [0], "values": [1]}
        for method, target, body, words in [
            ("POST", "/identity?format=csv", {"input": PAIRS}, "CSV cannot hold complex128"),
            ("POST", "/identity?format=png", {"input": PAIRS | {"shape": [1, 2]}}, "complex128"),
            ("POST", "/identity", {"input": sparse}, "sparse tensor cannot hold"),
            ("POST", "/max", {"input": PAIRS}, "real, imag or abs"),
            ("POST", "/cast", {"x": PAIRS, "dtype": "float64"}, "real, imag or abs"),
            ("POST", "/sum", {"input": PAIRS, "skip_nan": True}, "skip_nan"),
            ("PUT", "/tables/t", {"columns": {"z": PAIRS}}, "a column cannot hold"),
        ]:
            with self.subTest(target):
                self.assertIn(words, self.server.send(method, target, body).json()["detail"])

    def test_elementwise_ops_give_the_same_bits_on_the_baseline(self):
        with Server("--isa", "baseline") as baseline:
            for dtype in "complex64", "complex128":
                x, y = draw((2, 9001), dtype)
                for name, peer in (UNARY | BINARY).items():
                    given = {"x": x, "y": y} if name in BINARY else {"input": x}
                    with self.subTest(name=name, dtype=dtype):
                        got = run(self.server, name, **given)
                        self.assert_close(got, peer(*given.values()))
                        self.assertEqual(got.tobytes(), run(baseline, name, **given).tobytes())

    def test_sums_and_products(self):
        for dtype in "complex64", "complex128":
            z = draw((3, 20, 70), dtype)
            for axis in range(3):
                for name in "sum", "mean", "prod", "cumsum", "cumprod":
                    with self.subTest(name=name, axis=axis):
                        got = run(self.server, name, input=z, axis=axis)
                        self.assert_close(got, getattr(np, name)(z, axis))
            got = run(self.server, "cumprod", x=z[0], exclusive=True, reverse=True)
            self.assert_close(got[:-1], np.cumprod(z[0, :0:-1], 0)[::-1])
            self.assertTrue(np.all(got[-1] == 1))
            got = run(self.server, "matmul", a=z, b=op("conj", input=z[0]), transpose_b=True)
            self.assert_close(got, z @ z[0].conj().T)


if __name__ == "__main__":
    unittest.main()
