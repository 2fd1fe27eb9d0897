"""Every case in tests/ops/conformance/, on the default instruction set and on the baseline."""

import unittest

from tests.ops.conformance.run import failures, load_cases
from tests.support.harness import Server


class ConformanceTest(unittest.TestCase):
    def check_all_families(self, *flags):
        families = {}
        for case in load_cases():
            families.setdefault(case["family"], []).append(case)
        self.assertTrue(families)
        with Server(*flags) as server:
            for family, cases in families.items():
                failed = failures(server.connection, cases)
                with self.subTest(family):
                    if failed:
                        self.fail("\n".join([f"{len(failed)} of {len(cases)} fail", *failed[:10]]))

    def test_default_instruction_set(self):
        self.check_all_families()

    def test_baseline_on_one_thread(self):
        self.check_all_families("--isa", "baseline", "--threads", 1)

    def test_the_runner_notices_a_wrong_answer(self):
        right = {"id": "mean", "family": "reductions", "op": "mean", "request": {"input": [1, 2]}}
        wrongs = [
            {"status": 422},
            {"code": "bad_axis"},
            {"pointer": "/axis"},
            {"text": "int32"},
            {"expect": {"shape": [1]}},
            {"expect": {"values": []}},
            {"expect": {"dtype": "float64", "data": 1.50000001}},
            {"expect": {"dtype": "float64", "data": 1.5000000000000002}, "exact": True},
        ]
        with Server() as server:
            self.assertEqual(failures(server.connection, [right]), [])
            for wrong in wrongs:
                self.assertTrue(failures(server.connection, [right | wrong]), wrong)
