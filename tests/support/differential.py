"""Comparing ops with NumPy, at sizes that reach the vector and threaded paths."""

import unittest

import numpy as np

from tests.support.forms import decoded, encoded
from tests.support.harness import Server

SIGNED = ["int8", "int16", "int32", "int64"]
INTEGERS = [*SIGNED, "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]  # NumPy has no bfloat16
NUMBERS = INTEGERS + FLOATS


class DifferentialTest(unittest.TestCase):
    """One server for each class, and a freshly seeded generator for each test."""

    @classmethod
    def setUpClass(cls):
        cls.server = Server("--threads", 3, "--timeout", 300)
        cls.addClassCleanup(cls.server.close)

    def setUp(self):
        self.rng = np.random.default_rng(1)
        self.addCleanup(np.seterr, **np.seterr(all="ignore"))

    def call(self, op, **arguments):
        """Arrays go in and come out as arrays."""
        reply = self.server.send("POST", f"/{op}?layout=b64", encoded(arguments))
        self.assertEqual(reply.status, 200, reply.body[:500])
        return decoded(reply.json())

    def refused(self, op, code, **arguments):
        """Returns the problem."""
        reply = self.server.send("POST", f"/{op}", encoded(arguments))
        self.assertEqual(reply.json().get("code"), code, reply.body[:500])
        return reply.json()

    def values(self, dtype, shape, extremes=False):
        """Modest values or, one time in 16, NaN, an infinity, a zero or an extreme of the dtype."""
        if dtype == "bool":
            return np.asarray(self.rng.random(shape) < 0.5)
        if dtype in FLOATS:
            limits = np.finfo(dtype)
            array = np.asarray(4 * self.rng.standard_normal(shape), dtype)
            odd = [np.nan, np.inf, -np.inf, 0.0, -0.0, limits.max, limits.min, limits.tiny / 2]
        else:
            limits = np.iinfo(dtype)
            array = np.asarray(self.rng.integers(max(limits.min, -100), 100, shape), dtype)
            odd = [0, limits.max, limits.min]
        if extremes:
            chosen = np.asarray(self.rng.random(shape) < 1 / 16)
            array[chosen] = self.rng.choice(np.array(odd, dtype), chosen.sum())
        return array

    def assert_same(self, got, want, rtol=0.0, atol=0.0):
        """The same dtype, shape and values. NaN equals NaN."""
        want = np.asarray(want)
        self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape))
        if rtol or atol:
            np.testing.assert_allclose(got.astype(float), want.astype(float), rtol, atol)
        else:
            np.testing.assert_array_equal(got, want)
