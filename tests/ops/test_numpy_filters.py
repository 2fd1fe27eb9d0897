"""Convolutions and filters, at sizes that take several tiles and each method."""

import unittest

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tests.support.forms import NPY, decoded, encoded, npy
from tests.support.harness import Server

PAD_MODES = {
    "constant": "constant",
    "reflect": "symmetric",
    "mirror": "reflect",
    "nearest": "edge",
    "wrap": "wrap",
}


def windows(x, shape, boundary):
    margins = [(size // 2, (size - 1) // 2) for size in shape]
    return sliding_window_view(np.pad(x, margins, PAD_MODES[boundary]), shape)


class FilterTest(unittest.TestCase):
    def setUp(self):
        self.server, self.rng = self.enterContext(Server()), np.random.default_rng(1)

    def call(self, name, **arguments):
        body = {key: encoded(value) for key, value in arguments.items()}
        return decoded(self.server.succeed("POST", f"/{name}?layout=b64", body).json())

    def test_boundaries(self):
        x = self.rng.integers(-99, 99, (150, 5, 70))
        for boundary in PAD_MODES:
            for shape in (4, 1, 1), (2, 13, 1), (1, 2, 3):
                kernel, seen = self.rng.integers(-9, 9, shape), windows(x, shape, boundary)
                got = self.call(
                    "correlate", input=x, kernel=kernel, range="same", boundary=boundary
                )
                np.testing.assert_array_equal(got, np.einsum("...ijk,ijk", seen, kernel))

    def test_a_kernel_that_is_longer_than_the_input(self):
        for dtype in "int8", "uint64", "float32":
            x, kernel = (self.rng.integers(0, 9, size).astype(dtype) for size in (5, 300_000))
            got = self.call("convolve", input=x, kernel=kernel)
            np.testing.assert_array_equal(got, np.convolve(x, kernel), strict=True)
            got = self.call("correlate", input=x, kernel=kernel)
            np.testing.assert_array_equal(got, np.convolve(x, kernel[::-1]), strict=True)

    def test_ranks(self):
        x = self.rng.standard_normal((30, 70))
        for shape in (3, 3), (2, 5), (12, 13):
            ordered = np.sort(windows(x, shape, "reflect").reshape(*x.shape, -1))
            got = self.call("rank_filter", input=x, size=list(shape))
            np.testing.assert_array_equal(got, ordered[..., ordered.shape[-1] // 2])

    def test_separable_and_transformed_images(self):
        x, noise = self.rng.standard_normal((340, 350)), self.rng.standard_normal((25, 26))
        for kernel in noise, np.outer(noise[0], noise[1]):
            want = np.einsum("...ij,ij", windows(x, kernel.shape, "wrap"), kernel)
            got = self.call("correlate", input=x, kernel=kernel, range="same", boundary="wrap")
            np.testing.assert_allclose(got, want, atol=1e-11, rtol=0)

    def test_a_long_kernel_keeps_zeros_whole_numbers_and_nan_in_place(self):
        x, kernel = self.rng.random(80_000), self.rng.random(1000)
        x[20_000:25_000] = 0
        got = self.call("convolve", input=x, kernel=kernel)
        np.testing.assert_allclose(got, np.convolve(x, kernel), rtol=1e-9)
        got = self.call("convolve", input=x.round(), kernel=kernel.round())
        np.testing.assert_array_equal(got, np.convolve(x.round(), kernel.round()))
        x[50_000] = np.nan
        got = self.call("convolve", input=x, kernel=kernel)
        np.testing.assert_array_equal(np.flatnonzero(np.isnan(got)), np.arange(50_000, 51_000))


class MemoryTest(unittest.TestCase):
    def check(self, x, code, want):
        with Server("--max-memory", 4 * x.nbytes, "--threads", 2) as server:
            server.succeed("PUT", "/variables/x", npy(x), NPY)
            answer = server.succeed("POST", "/run", {"code": code}).json()
        self.assertAlmostEqual(answer["result"]["data"], want)

    def test_a_long_signal_needs_four_times_its_size(self):
        for taps in 101, 5001:
            self.check(np.ones(1_200_000), f"np.convolve(x, np.ones({taps}), 'valid').min()", taps)

    def test_a_blur_needs_four_times_its_image(self):
        image = np.full((3000, 4000), 7, np.uint8)
        self.check(image, "scipy.ndimage.uniform_filter(x, 3).min()", 7)
        self.check(image * 0, "scipy.ndimage.gaussian_filter(x, 1).max()", 0)
