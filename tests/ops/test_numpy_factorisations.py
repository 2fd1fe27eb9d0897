"""Factorisations and solvers: against NumPy and certified values, and beside other requests."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.support.differential import DifferentialTest
from tests.support.forms import NPY, decoded, encoded, npy
from tests.support.harness import Client, Server

# The data and certified values are NIST's Statistical Reference Datasets, for linear regression.
# Longley (1967), Journal of the American Statistical Association 62: y, then six predictors.
LONGLEY = (
    (60323, 83.0, 234289, 2356, 1590, 107608, 1947),
    (61122, 88.5, 259426, 2325, 1456, 108632, 1948),
    (60171, 88.2, 258054, 3682, 1616, 109773, 1949),
    (61187, 89.5, 284599, 3351, 1650, 110929, 1950),
    (63221, 96.2, 328975, 2099, 3099, 112075, 1951),
    (63639, 98.1, 346999, 1932, 3594, 113270, 1952),
    (64989, 99.0, 365385, 1870, 3547, 115094, 1953),
    (63761, 100.0, 363112, 3578, 3350, 116219, 1954),
    (66019, 101.2, 397469, 2904, 3048, 117388, 1955),
    (67857, 104.6, 419180, 2822, 2857, 118734, 1956),
    (68169, 108.4, 442769, 2936, 2798, 120445, 1957),
    (66513, 110.8, 444546, 4681, 2637, 121950, 1958),
    (68655, 112.6, 482704, 3813, 2552, 123366, 1959),
    (69564, 114.2, 502601, 3931, 2514, 125368, 1960),
    (69331, 115.7, 518173, 4806, 2572, 127852, 1961),
    (70551, 116.9, 554894, 4007, 2827, 130081, 1962),
)
LONGLEY_COEFFICIENTS = (
    -3482258.63459582,
    15.0618722713733,
    -0.0358191792925910,
    -2.02022980381683,
    -1.03322686717359,
    -0.0511041056535807,
    1829.15146461355,
)
LONGLEY_DEVIATION = 304.854073561965

# Many to a piece, a piece each, and long enough to run beside the pool.
STACKS = ((3000, 3, 3), (2, 3, 37, 37), (5, 210, 210))


def close(got, want, tolerance=1e-9):
    np.testing.assert_equal(got.shape, want.shape)
    np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance)


def normal(*shape):
    return np.random.default_rng(1).standard_normal(shape)


class FactorisationTest(DifferentialTest):
    def outputs(self, op, **arguments):
        reply = self.server.succeed("POST", f"/{op}?layout=b64", encoded(arguments)).json()
        return decoded(reply) if "dtype" in reply else [decoded(t) for t in reply.values()]

    def program(self, code, **feed):
        request = {"code": code, "feed": encoded(feed)}
        return [
            decoded(t)
            for t in self.server.succeed("POST", "/run?layout=b64", request).json().values()
        ]

    def test_solutions_of_stacks(self):
        for shape in STACKS:
            a = normal(*shape) + shape[-1] * 2 * np.eye(shape[-1])
            b = normal(shape[-1], 2)
            close(a @ self.outputs("matrix_solve", matrix=a, rhs=b), 0 * a[..., :2] + b)
            close(self.outputs("matrix_inverse", input=a), np.linalg.inv(a))
            for got, want in zip(
                self.outputs("log_matrix_determinant", input=-a), np.linalg.slogdet(-a)
            ):
                close(got, want)

    def test_factors_of_stacks(self):
        for shape in (*STACKS, (300, 7), (7, 300)):
            a = normal(*shape)
            q, r = self.outputs("qr", input=a)
            close(q @ np.triu(r), a)
            s, u, v = self.outputs("svd", input=a)
            close(s, np.linalg.svd(a, compute_uv=False))
            close(u * s[..., None, :] @ v.swapaxes(-1, -2), a)
            gram = a @ a.swapaxes(-1, -2) + np.eye(shape[-2])
            close(self.outputs("cholesky", input=gram), np.linalg.cholesky(gram))
            e, v = self.outputs("self_adjoint_eig", input=gram)
            close(v * e[..., None, :] @ v.swapaxes(-1, -2), gram)

    def test_complex_factors(self):
        for shape in (50, 2, 2), (2, 70, 70), (200, 40), (40, 200):
            a = normal(*shape) + 1j * normal(*shape)[..., ::-1] ** 2
            s, u, v = self.outputs("svd", input=a)
            close(u * s[..., None, :] @ v.conj().swapaxes(-1, -2), a)
            gram = a @ a.conj().swapaxes(-1, -2)
            for op in "self_adjoint_eig", "eig":
                e, v = self.outputs(op, input=gram)
                close(gram @ v, v * e[..., None, :])

    def test_a_product_with_its_own_transpose(self):
        for shape in (300, 290), (20_000, 130):  # by tiles, and by layers
            a = normal(*shape)
            code = "td.matmul(a, a, True), td.matmul(b, b, False, True)"
            for got in self.program(code, a=a, b=a.T.copy()):
                close(got, a.T @ a)

    def test_longley(self):
        for copies in 1, 1000:  # the second is tall enough to go by blocks
            table = np.tile(LONGLEY, (copies, 1))
            code = "np.linalg.lstsq(np.c_[np.ones(len(t)), t[:, 1:]], t[:, 0], rcond=1e-15)"
            solution, residuals, rank, _ = self.program(code, t=table)
            np.testing.assert_allclose(solution, LONGLEY_COEFFICIENTS, rtol=1e-8)
            np.testing.assert_allclose(np.sqrt(residuals / copies / 9), LONGLEY_DEVIATION, 1e-9)
            self.assertEqual(rank, 7)

    def test_wampler(self):
        """Wampler1 and Wampler2 are exact quintics at 0 to 20."""
        x = np.arange(21.0)
        for certified in np.ones(6), 10.0 ** np.arange(-5, 1):
            (found,) = self.program("np.polyfit(x, y, 5)", x=x, y=np.polyval(certified, x))
            np.testing.assert_allclose(found, certified, rtol=1e-7)

    def test_a_call_that_might_pass_the_timeout_is_not_begun(self):
        with Server("--timeout", 2) as server:
            reply = server.send("POST", "/run", {"code": "np.linalg.svd(np.eye(2000)).S"})
            self.assertEqual(reply.json()["code"], "deadline")
            self.assertIn("cannot be interrupted", reply.json()["detail"])

    def test_a_long_call_holds_up_no_other_request(self):
        """If it held its thread, one product would wait for nearly all of it."""
        product = {"a": {"variable": "small"}, "b": {"variable": "small"}}
        for threads in 1, 2:
            with Server("--threads", threads) as server, ThreadPoolExecutor() as executor:
                server.succeed("PUT", "/variables/small", npy(normal(64, 64)), NPY)
                server.succeed("PUT", "/variables/large", npy(normal(threads, 900, 900)), NPY)
                request = {"code": "np.linalg.svd(large).S.max()"}
                times = [time.monotonic()]
                other = Client(server.port)
                self.addCleanup(other.close)
                long = executor.submit(other.succeed, "POST", "/run", request)
                while not long.done():
                    server.succeed("POST", "/matmul?layout=b64", product)
                    times.append(time.monotonic())
                    time.sleep(0.005)
                long.result()
                self.assertLess(np.diff(times).max(), max(0.25, (times[-1] - times[0]) * 0.6))
