"""A program that asks for a vast array is refused before anything is built."""

import unittest

from tests.support.harness import Server

PROGRAMS = [
    "np.zeros(10**12)",
    "np.full((10**6, 10**6), 1.5)",
    "np.arange(1e13)",
    "np.linspace(0, 1, 10**12)",
    "np.eye(10**6)",
    "np.diag([1], 10**18)",
    "np.repeat([1, 2], 10**12)",
    "np.tile([1, 2], (10**9, 10**9))",
    "np.pad(np.ones((2, 2)), 10**9)",
    "np.broadcast_to(1, (2**40, 2**40))",
    "np.meshgrid(np.arange(10**6), np.arange(10**6))",
    "np.lib.stride_tricks.sliding_window_view(np.arange(10**6), 500_000)",
    "np.ones(1)[(None,) * 32]",
]


class VastArraysTest(unittest.TestCase):
    def test_each_is_too_large_at_its_line(self):
        with Server("--store", ":memory:") as server:
            for program in PROGRAMS:
                with self.subTest(program):
                    problem = server.send("POST", "/run", {"code": f"1\n{program}"}).json()
                    self.assertEqual((problem["code"], problem["line"]), ("too_large", 2))

    def test_vast_windows_are_reduced_without_being_built(self):
        code = """w = np.lib.stride_tricks.sliding_window_view(np.arange(200_000), 100_001)
tuple(f(w, 1)[7] for f in (np.sum, np.mean, np.min, np.max, np.median, np.var))"""
        with Server("--store", ":memory:") as server:
            outputs = server.succeed("POST", "/run", {"code": code}).json()
        *exact, variance = (output["data"] for output in outputs.values())
        self.assertEqual(exact, [50_007 * 100_001, 50_007, 7, 100_007, 50_007])
        self.assertAlmostEqual(variance, (100_001**2 - 1) / 12, delta=1e-3)
