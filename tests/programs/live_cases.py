"""The recordings and the server, against a live NumPy 2. `-k FAMILY` picks a file."""

import unittest

from tests.programs import cases, recordings
from tests.programs.inputs import RECORDED_SEED, inputs, named_in, tables
from tests.programs.outputs import in_numpy, in_tensord, store
from tests.support.harness import Server

FURTHER_SEEDS = 2, 3, 4


@cases.for_each_family
class RecordingsTest(unittest.TestCase):
    def check_family(self, family):
        arrays = inputs(RECORDED_SEED) | tables(RECORDED_SEED)
        wrong = [
            case.name
            for case, answer in recordings.load(family)
            if not case.words and not recordings.agree(case, answer, in_numpy(case.code, arrays))
        ]
        self.assertEqual(wrong, [], f"NumPy gives other answers: run ./dev record {family}")


@cases.for_each_family
class FurtherSeedsTest(unittest.TestCase):
    def check_family(self, family):
        """One server sees every seed, so a trace that kept an earlier value is found."""
        answered, faults = [case for case in cases.load(family) if not case.words], []
        with Server("--store", ":memory:") as server:
            for seed in FURTHER_SEEDS:
                arrays = inputs(seed) | named_in("".join(c.code for c in answered), tables(seed))
                store(server, arrays)
                for case in answered:
                    got, want = in_tensord(server, case.code), in_numpy(case.code, arrays)
                    if fault := case.fault(got, want):
                        faults.append(f"{case.name}, at seed {seed}: {fault}")
        if faults:
            self.fail("\n".join(["", *faults]))
