"""matmul and einsum."""

import itertools
import os
import string
from pathlib import Path

import numpy as np

from tests.support.differential import FLOATS, NUMBERS, DifferentialTest
from tests.support.forms import decoded, encoded
from tests.support.harness import Server, whole_log

# Shapes of a and b that reach each way of splitting the work, and each kernel.
PRODUCTS = (
    ([1, 1], [1, 1]),
    ([3, 0], [0, 2]),
    ([0, 3], [3, 2]),
    ([129, 70], [70, 257]),  # tiles, the last with one row or one column
    ([777, 530], [530, 200]),  # strips, the last narrow, shallow and with few rows
    ([2, 256, 512], [2, 512, 64]),  # too few strips to share out
    ([300, 40], [40, 1]),
    ([1, 40], [40, 300]),
    ([150, 1], [1, 140]),
    ([1, 50_001], [50_001, 1]),  # layers
    ([2, 2, 33_001], [33_001, 3]),
    ([9, 1, 17_000], [9, 17_000, 2]),  # steps
    ([9000, 2, 3], [9000, 3, 2]),
    ([50, 1, 7, 3, 4], [3, 1, 4, 17]),
    ([40, 5, 20], [20, 20]),  # one taller matrix
    ([12, 12], [3, 2, 12, 12]),
)

EQUATIONS = (
    *("ij", "ji", "ij->ji", "ii", "ii->i", "iji->j", "ijk->kj", "ij->", "->", "...->..."),
    *("ij,jk->ik", "ij,jk", "ij,kj->ki", "ba,Ab", "i,i", "ij,ij->j", "ij,ji->", "ijk,lm->mi"),
    *("i,j", "i,i->i", "ij,j->ij", ",ij->ji", ",->"),
    *("bij,bjk->bik", "ibj,jkb->kbi", "ijk,jkl->il", "ijk,kjl->li"),
    *("...ij,...jk", "i...j,j...->...i"),
    *("ij,jk,kl->il", "i,ij,j", "ij,ij,ij->i", "iij,jkk,l->il", "ij,kl,jk,li->"),
)


class LinearAlgebra(DifferentialTest):
    def whole(self, dtype, shape):
        """Floats whose products sum exactly in any order, and integers that overflow."""
        if dtype in FLOATS:
            return np.asarray(self.rng.integers(-3, 4, shape), dtype)
        return self.values(dtype, shape, extremes=True)

    def check_matmul(self, a, b, flips):
        wide = "float64" if a.dtype.kind == "f" else a.dtype
        want = (a.astype(wide) @ b.astype(wide)).astype(a.dtype)
        a, b = (x.swapaxes(-1, -2) if flip else x for x, flip in zip((a, b), flips, strict=True))
        with self.subTest(a=a.shape, b=b.shape, dtype=a.dtype, flips=flips):
            got = self.call("matmul", a=a, b=b, transpose_a=flips[0], transpose_b=flips[1])
            self.assert_same(got, want)

    def check_einsum(self, equation, inputs):
        dtype = inputs[0].dtype
        wide = [x.astype(float) if dtype.kind == "f" else x for x in inputs]
        with self.subTest(equation=equation, shapes=[x.shape for x in inputs], dtype=dtype):
            got = self.call("einsum", equation=equation, inputs=inputs)
            self.assert_same(got, np.einsum(equation, *wide).astype(dtype))

    def test_matmul_of_each_dtype(self):
        for dtype, flip_b in itertools.product(NUMBERS, (False, True)):
            a, b = self.whole(dtype, [2, 19, 37]), self.whole(dtype, [37, 35])
            self.check_matmul(a, b, (False, flip_b))

    def test_matmul_of_each_shape(self):
        for shapes, dtype in itertools.product(PRODUCTS, ("float32", "float64", "int16")):
            a, b = (self.whole(dtype, shape) for shape in shapes)
            for flips in itertools.product((False, True), repeat=2):
                self.check_matmul(a, b, flips)

    def test_narrow_matrices_times_vectors(self):
        for width, height, dtype in itertools.product(range(2, 10), (67, 17_001), FLOATS[1:]):
            a = self.whole(dtype, [height, width])
            a[5, 0] = np.nan  # which a read past the end of the row before must not spread
            self.check_matmul(a, self.whole(dtype, [width, 1]), (False, False))
            self.check_matmul(a.T, self.whole(dtype, [height, 1]), (True, False))
            self.check_matmul(self.whole(dtype, [1, height]), a, (False, False))
            self.check_matmul(self.whole(dtype, [1, width]), a.T, (False, True))

    def test_nan_and_infinity_reach_their_row_and_column(self):
        for size, dtype in itertools.product((3, 40), FLOATS):
            a, b = self.whole(dtype, [size, size]), self.whole(dtype, [size, size])
            a[1, 2], b[0, 1] = np.nan, np.inf
            self.check_matmul(a, b, (False, False))

    def test_long_sums_are_accurate(self):
        tenths = np.full(500_000, 0.1, "float32")
        got = self.call("einsum", equation="i->", inputs=[tenths])
        self.assert_same(got, np.float32(50_000), rtol=2e-7)
        got = self.call("einsum", equation="i,i", inputs=[tenths, tenths])
        self.assert_same(got, np.float32(5000), rtol=1e-6)

    def test_threads_do_not_change_the_bits_and_blas_starts_none(self):
        a, b = self.values("float32", [300, 700]), self.values("float32", [700, 400])
        with Server("--threads", 1, prefix=["env", "OPENBLAS_NUM_THREADS=4"]) as other:
            process = Path(f"/proc/{other.process.pid}")
            self.assertEqual(other.send("GET", "/healthz").status, 200)
            threads = os.listdir(process / "task")
            self.assertNotIn("openblas", (process / "maps").read_text())
            reply = other.send("POST", "/matmul?layout=b64", encoded({"a": a, "b": b}))
            self.assertIn("openblas", (process / "maps").read_text())
            self.assertEqual(os.listdir(process / "task"), threads)
        self.assert_same(self.call("matmul", a=a, b=b), decoded(reply.json()))
        self.assert_same(decoded(reply.json()), a @ b, atol=0.01)

    def assert_blas_core(self, setting, core):
        square = self.values("float32", [40, 40])
        with Server(prefix=["env", *setting, "OPENBLAS_VERBOSE=2"]) as other:
            reply = other.send("POST", "/matmul?layout=b64", encoded({"a": square, "b": square}))
            self.assertIn(f"Core: {core}\n", whole_log(other))
        self.assert_same(decoded(reply.json()), square @ square, atol=0.01)

    def test_blas_uses_the_widest_instructions_whatever_it_takes_the_cpu_for(self):
        features = Path("/proc/cpuinfo").read_text().split()
        if "avx2" not in features:
            self.skipTest("OpenBLAS chooses for itself on this CPU")
        core = "SkylakeX" if "avx512vl" in features else "Haswell"
        self.assert_blas_core(["-u", "OPENBLAS_CORETYPE"], core)
        self.assert_blas_core(["OPENBLAS_CORETYPE="], core)

    def test_blas_uses_the_core_that_the_operator_chose(self):
        if "sse4_2" not in Path("/proc/cpuinfo").read_text().split():
            self.skipTest("this CPU cannot run the code for a Nehalem")
        self.assert_blas_core(["OPENBLAS_CORETYPE=Nehalem"], "Nehalem")

    def test_a_product_past_its_deadline_gives_no_partial_answer(self):
        with Server("--timeout", 0.1, "--threads", 1) as other:
            for dtype in ("float64", "int32"):
                square = {"op": "ones", "shape": [2500, 2500], "dtype": dtype}
                reply = other.send("POST", "/einsum", {"equation": "ij,jk", "inputs": [square] * 2})
                self.assertEqual(reply.json()["code"], "deadline")

    def test_einsum_equations(self):
        for equation, dtype in itertools.product(EQUATIONS, ("float16", "float64", "int8")):
            sizes = dict(zip("ijklmabA.", [7, 18, 5, 3, 2, 4, 6, 2, 2], strict=True))
            terms = equation.split("->")[0].split(",")
            self.check_einsum(equation, [self.whole(dtype, [sizes[c] for c in t]) for t in terms])

    def test_random_einsum_equations(self):
        for dtype in ["float64", "uint32"] * 150:
            sizes = dict(zip("abcde", self.rng.choice([0] + [1, 2, 3, 9] * 8, 5), strict=True))
            terms, inputs = [], []
            for _ in range(self.rng.integers(1, 5)):
                letters = "".join(self.rng.choice(list(sizes), self.rng.integers(4)))
                batch = [[], [1], [3], [2, 1], [2, 3]][self.rng.integers(5)]
                terms.append(f"{letters[:1]}...{letters[1:]}")
                shape = [sizes[letter] for letter in letters]
                inputs.append(self.whole(dtype, shape[:1] + batch + shape[1:]))
            used = ["...", *sorted(set("".join(terms)) - {"."})]
            kept = [name for name in used if name == "..." or self.rng.random() < 0.5]
            self.check_einsum(
                f"{', '.join(terms)} -> {''.join(self.rng.permutation(kept))}", inputs
            )

    def test_einsum_finds_an_order_for_a_long_chain(self):
        """Taken as written, the first products would have 4^50 elements."""
        links = [*range(0, 50, 2), *range(1, 50, 2)]
        matrices = self.whole("int64", [50, 4, 4])
        equation = ",".join(string.ascii_letters[i : i + 2] for i in links) + "->aY"
        got = self.call("einsum", equation=equation, inputs=[matrices[i] for i in links])
        self.assert_same(got, np.linalg.multi_dot(matrices))

    def test_vast_empty_factors(self):
        a, b = np.zeros([2, 0, 10**12]), np.zeros([10**12, 0])
        self.assertEqual(self.call("matmul", a=a, b=b).shape, (2, 0, 0))
        self.assert_same(self.call("einsum", equation="ijk,kj->i", inputs=[a, b]), np.zeros(2))
        self.refused("matmul", "too_large", a=b, b=a)

    def test_mistakes(self):
        wide = np.zeros([2, 3])
        for a, b, pointer in (
            (wide[0], wide, "/a"),
            (wide, wide, "/b"),
            (np.zeros([2, 1, 1]), np.zeros([3, 1, 1]), "/b"),
        ):
            self.assertEqual(self.refused("matmul", "bad_shape", a=a, b=b)["pointer"], pointer)
        for equation, inputs, code, pointer in (
            ("ij,jk", [wide, wide], "bad_shape", "/inputs/1"),
            ("ii", [wide], "bad_shape", "/inputs/0"),
            ("i", [wide], "bad_shape", "/inputs/0"),
            ("ijk...", [wide], "bad_shape", "/inputs/0"),
            ("...,...", [wide, wide.T], "bad_shape", "/inputs/1"),
            ("ij,jk", [wide], "bad_value", "/equation"),
            ("," * 100, [1], "bad_value", "/equation"),
            ("ij->k", [wide], "bad_value", "/equation"),
            ("ij->ii", [wide], "bad_value", "/equation"),
            ("...j->j", [wide], "bad_value", "/equation"),
            ("...i...", [wide], "bad_value", "/equation"),
            ("i.j", [wide], "bad_value", "/equation"),
            ("ié", [wide], "bad_value", "/equation"),
            ("ij->i->", [wide], "bad_value", "/equation"),
            ("a" * 33, [wide], "too_large", "/equation"),
            (" " * 5000, [1], "too_large", "/equation"),
            (",".join(string.ascii_letters), [[1]] * 52, "too_large", "/equation"),
            ("," * 64, [1] * 65, "too_large", "/inputs"),
        ):
            with self.subTest(equation=equation[:20]):
                problem = self.refused("einsum", code, equation=equation, inputs=inputs)
                self.assertEqual(problem["pointer"], pointer)
