"""What holds for every op that summarises, scans or orders lines."""

from tests.support.differential import DifferentialTest
from tests.support.forms import decoded, encoded
from tests.support.harness import Server

OPS = {
    "variance": {"axis": 0, "skip_nan": True},
    "std": {"axis": -1},
    "logsumexp": {"axis": 0},
    "euclidean_norm": {"axis": 0},
    "quantile": {"axis": 0, "q": 0.3},
    "cumsum": {},
    "cumprod": {"axis": -1},
    "moving_mean": {"window": 50},
    "sort": {"axis": 0},
    "argsort": {"axis": 0},
    "argmax": {},
    "argmin": {"axis": -1},
}


class LinesTest(DifferentialTest):
    def test_bits_depend_on_neither_threads_nor_instructions(self):
        plain = self.enterContext(Server("--threads", 1, "--isa", "baseline"))
        for x in self.values("float64", (70_000, 2)), self.values("float32", (90, 9), True):
            for op, options in OPS.items():
                reply = plain.send("POST", f"/{op}?layout=b64", encoded({"input": x, **options}))
                got = self.call(op, input=x, **options)
                self.assertTrue(decoded(reply.json()).tobytes() == got.tobytes(), op)

    def test_bfloat16_is_a_wider_float_rounded(self):
        def cast(x, dtype):
            return {"op": "cast", "x": x, "dtype": dtype}

        def answer(node):
            return self.call("cast", x=node, dtype="float64")

        x = cast(self.values("float32", (300, 20), extremes=True), "bfloat16")
        for op, options in OPS.items():
            wide = {"op": op, "input": cast(x, "float64"), **options}
            want = answer(wide if op.startswith("arg") else cast(wide, "bfloat16"))
            with self.subTest(op=op):
                self.assert_same(answer({"op": op, "input": x, **options}), want)
