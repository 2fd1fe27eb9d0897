"""Fourier transforms: their values, their error, and their bits on any CPU."""

import itertools
import time

import numpy as np

from tests.support.differential import DifferentialTest
from tests.support.forms import decoded, encoded
from tests.support.harness import Server

OPS = "fft", "ifft", "rfft", "irfft"
LENGTHS = (
    *(64, 97, 210, 251, 1000, 2048, 2 * 7 * 11 * 13),  # radices, in the cache
    *(337, 2 * 509, 1021),  # convolutions
    *(4100, 3**8, 4 * 31 * 127, 4099),  # two sides
    *(2**17, 3**5 * 5**3 * 2, 2 * 20_011, 347 * 360),  # shared among threads
)


def exact_bins(signal, bins, sign):
    """Sums in long double, from the definition."""
    positions = np.arange(len(signal))
    angles = sign * 8 * np.arctan(np.longdouble(1)) * positions / len(signal)
    roots = np.cos(angles) + 1j * np.sin(angles)
    return np.array([(signal * roots[positions * k % len(signal)]).sum() for k in bins])


def exact_transform(signal, sign):
    """Split by the length's smallest factor, down to the definition."""
    length = len(signal)
    factor = next((f for f in range(2, 128) if length % f == 0), length)
    if length <= 256 or factor == length:
        return exact_bins(signal, range(length), sign)
    angles = sign * 8 * np.arctan(np.longdouble(1)) * np.arange(length) / length
    roots, bins = np.cos(angles) + 1j * np.sin(angles), np.arange(length)
    return sum(
        np.tile(exact_transform(signal[j::factor], sign), factor) * roots[j * bins % length]
        for j in range(factor)
    )


class Spectra(DifferentialTest):
    def signal(self, op, shape, dtype="float64"):
        real = self.values(dtype, shape)
        return real if op.startswith("r") else real + 1j * self.values(dtype, shape)

    def assert_near(self, got, want, tolerance=1e-14):
        self.assertEqual(got.shape, want.shape)
        self.assertLessEqual(np.linalg.norm(got - want), tolerance * np.linalg.norm(want))

    def test_every_short_length_and_each_way_of_splitting_a_long_one(self):
        for op, length in itertools.product(OPS, [*range(1, 51), *LENGTHS]):
            with self.subTest(op=op, length=length):
                x = self.signal(op, [11 if length < 3000 else 2 if length < 50_000 else 1, length])
                got = self.call(op, input=x, fft_length=length)
                self.assert_near(got, getattr(np.fft, op)(x, length))

    def test_axes_lengths_norms_and_dtypes(self):
        settings = zip([0, 1, -1, 1], [None, 4, 15, 300], ["ortho", "forward", "backward", "ortho"])
        for op, dtype, (axis, length, norm) in itertools.product(
            OPS, ["float32", "float64"], settings
        ):
            with self.subTest(op=op, dtype=dtype, axis=axis, length=length):
                x = self.signal(op, [6, 9, 10], dtype)
                given = {"fft_length": length} if length else {}
                got = self.call(op, input=x, axis=axis, norm=norm, **given)
                self.assertEqual((got.real.dtype, got.dtype.kind), (dtype, "cf"[op == "irfft"]))
                want = getattr(np.fft, op)(x.astype(np.result_type(x, float)), length, axis, norm)
                self.assert_near(got, want, 4 * np.finfo(dtype).eps)

    def test_two_axes(self):
        for op in OPS:
            with self.subTest(op):
                x, peer = self.signal(op, [3, 70, 45]), getattr(np.fft, op + "2")
                self.assert_near(self.call(op + "2d", input=x), peer(x))
                self.assert_near(
                    self.call(op + "2d", input=x, fft_length=[9, 51]), peer(x, [9, 51])
                )

    def test_the_error_is_within_twice_numpys(self):
        for length in 97, 251, 337, 1000, 1018, 1021, 2002, 4096, 4100, 2 * 3**7, 16 * 263:
            real = self.values("float64", [length])
            signal = real + 1j * self.values("float64", [length])
            spectrum = exact_transform(real, -1)[: length // 2 + 1]
            for op, x, exact in (
                ("fft", signal, exact_transform(signal, -1)),
                ("rfft", real, spectrum),
                ("irfft", spectrum.astype(complex), real),
            ):
                with self.subTest(op=op, length=length):
                    ours = np.linalg.norm(self.call(op, input=x, fft_length=length) - exact)
                    theirs = np.linalg.norm(getattr(np.fft, op)(x, length) - exact)
                    self.assertLessEqual(ours, 2 * theirs)

    def test_a_nan_stays_in_its_own_line(self):
        x = self.values("float64", [9, 30])
        x[4, 7] = np.nan
        self.assert_same(np.isnan(self.call("rfft", input=x)), np.isnan(np.fft.rfft(x)))

    def test_the_bits_depend_on_neither_threads_nor_instructions(self):
        with Server("--threads", 1, "--isa", "baseline", "--timeout", 300) as plain:
            for op, shape in itertools.product(["fft", "rfft"], [[90, 840], [70_000], [20_011]]):
                with self.subTest(op=op, shape=shape):
                    x = self.signal(op, shape)
                    reply = plain.send("POST", f"/{op}?layout=b64", encoded({"input": x}))
                    self.assertEqual(
                        decoded(reply.json()).tobytes(), self.call(op, input=x).tobytes()
                    )

    def test_a_long_transform_stops_at_the_deadline(self):
        with Server("--timeout", 0.02) as hasty:
            started = time.monotonic()
            reply = hasty.send("POST", "/fft", {"input": [1], "fft_length": 2_000_003})
            self.assertEqual(reply.json()["code"], "deadline")
            self.assertLess(time.monotonic() - started, 10)

    def test_a_computed_length_and_axis_leave_the_dtype_known(self):
        x = self.values("float32", [3, 5])
        code = "td.abs(td.rfft(x, td.argmax(x[0] * 0 + [0, 0, 0, 0, 1]), axis=td.argmin(x[0] * 0)))"
        reply = self.server.succeed(
            "POST", "/run?layout=b64", encoded({"code": code, "feed": {"x": x}})
        )
        want = np.abs(np.fft.rfft(x, 4, 0)).astype("float32")
        self.assert_same(decoded(reply.json())["result"], want, 1e-5)

    def test_cached_tables_give_way_when_memory_is_short(self):
        with Server("--max-memory", "16M", "--timeout", 300) as small:
            for length in [*range(20_011, 20_211, 10), 20_011]:
                code = f"np.fft.fft([2.0], {length}).real.min()"
                found = small.succeed("POST", "/run", {"code": code}).json()["result"]["data"]
                self.assertAlmostEqual(found, 2)

    def test_empty_inputs(self):
        self.assert_same(self.call("rfft", input=np.zeros([0, 8])), np.zeros([0, 5], complex))
        padded = self.call("fft", input=np.zeros([2, 0]), fft_length=3)
        self.assert_same(padded, np.zeros([2, 3], complex))

    def test_refusals(self):
        for op, code, arguments in (
            ("fft", "bad_shape", {"input": []}),
            ("irfft", "bad_shape", {"input": [1]}),
            ("fft2d", "bad_shape", {"input": [1, 2]}),
            ("fft2d", "bad_shape", {"input": [[1]], "fft_length": 2}),
            ("fft", "bad_value", {"input": [1], "fft_length": 0}),
            ("fft", "bad_value", {"input": [1], "fft_length": 2**62}),
            ("fft", "too_large", {"input": [[1], [2]], "fft_length": 2**32}),
            ("rfft", "bad_dtype", {"input": np.ones(2, complex)}),
        ):
            with self.subTest(op=op, arguments=arguments):
                self.refused(op, code, **arguments)
