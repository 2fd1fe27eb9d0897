"""Every program in cases/, against NumPy 2's recorded answers. `-k FAMILY` picks a file."""

import unittest

import numpy as np

from tests.programs import cases, recordings
from tests.programs.inputs import RECORDED_SEED, inputs, named_in, tables
from tests.programs.outputs import Refusal, difference, in_tensord, store
from tests.support.harness import Server


@cases.for_each_family
class RecordedTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--store", ":memory:")
        cls.addClassCleanup(cls.server.close)
        store(cls.server, inputs(RECORDED_SEED))

    def check_family(self, family):
        """Each runs twice, since the second run may use the first's trace."""
        recorded, faults = recordings.load(family), []
        self.assertTrue(recorded)
        text = "".join(case.code for case, _ in recorded)
        store(self.server, named_in(text, tables(RECORDED_SEED)))
        for case, want in recorded:
            for run in "", " (run again)":
                if fault := case.fault(in_tensord(self.server, case.code), want):
                    faults.append(f"{case.name}{run}: {fault}")
                    break
        if faults:
            self.fail("\n".join([f"{len(faults)} of {len(recorded)} fail", *faults]))


class RunnerTest(unittest.TestCase):
    def test_a_different_array_is_noticed(self):
        want = np.array([1e300, 1.5, 2.5, np.inf, np.nan])
        self.assertIsNone(difference({"a": want * (1 + 1e-14)}, {"a": want}))
        wrongs = [want[None], want[:4], np.zeros(5, np.float32)]
        for index, value in (1, 1.5 + 1e-9), (2, np.nan), (3, -np.inf), (3, 1e308), (4, 0):
            wrongs.append(np.where(np.arange(5) == index, value, want))
        for wrong in wrongs:
            self.assertTrue(difference({"a": wrong}, {"a": want}), wrong)
        self.assertTrue(difference({"b": want}, {"a": want}))
        self.assertTrue(difference({"a": np.array(2**60 + 1)}, {"a": np.array(2**60)}))
        self.assertTrue(difference({"a": np.array(0.0)}, {"a": np.array(1e-300)}))

    def test_a_heading_says_what_may_be_refused(self):
        plain, optional, refused = cases.parse("# %% a\n1\n# %% b?\n1\n# %% c ! too long\n1\n")
        one, refusal = {"result": np.array(1)}, Refusal("it is too long")
        for case, got, want, is_right in [
            (plain, one, one, True),
            (plain, refusal, one, False),
            (plain, one, refusal, False),
            (optional, refusal, one, True),
            (optional, {"result": np.array(2)}, one, False),
            (refused, refusal, None, True),
            (refused, Refusal("it is too short"), None, False),
            (refused, one, None, False),
        ]:
            self.assertEqual(case.fault(got, want) is None, is_right, (case, got, want))

    def test_every_recording_has_its_cases(self):
        recorded = {path.stem for path in recordings.FOLDER.iterdir()}
        self.assertLessEqual(recorded, set(cases.families()))
