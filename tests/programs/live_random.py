"""Random programs in the server and in a live NumPy 2.

As a program, this tries the seeds from FIRST up to LAST, and shows each refusal too.
"""

import sys
import unittest
from collections import Counter

import numpy as np

from tests.programs.generated.generator import Program, generate, shrink
from tests.programs.generated.rehearsal import Statement
from tests.programs.outputs import in_numpy, in_tensord, verdict
from tests.support.forms import encoded
from tests.support.harness import Server

SEEDS = range(10_000)
MAX_REFUSED = 0.05  # of the programs that NumPy answers


def judge(server, program):
    feeds = program.used_feeds
    got, want = in_tensord(server, program.code, encoded(feeds)), in_numpy(program.code, feeds)
    return verdict(got, want)


def report(server, seed, outcome):
    program = shrink(generate(seed), lambda smaller: judge(server, smaller)[0] == outcome)
    return f"seed {seed} is {outcome}: {judge(server, program)[1]}\n{program}"


class RandomTest(unittest.TestCase):
    def test_no_answer_differs_and_few_are_refused(self):
        counts = Counter()
        with Server("--store", ":memory:") as server:
            for seed in SEEDS:
                outcome, _ = judge(server, generate(seed))
                if outcome == "different":
                    self.fail(report(server, seed, outcome))
                counts[outcome] += 1
        answered = counts["same"] + counts["refused"]
        self.assertLessEqual(counts["refused"], MAX_REFUSED * answered, counts)
        self.assertGreater(answered, 0.8 * len(SEEDS), counts)
        self.assertGreater(counts["raises"], 0.03 * len(SEEDS), counts)


class GeneratorTest(unittest.TestCase):
    def test_only_what_numpy_leaves_open_is_avoided(self):
        for lines, is_defined in [
            (["~ a = np.exp(x)", "= b = np.floor(a)"], True),
            (["~ a = np.log2(x)", "= b = np.floor(a)"], False),
            (["= a = np.sqrt(x)", "= b = np.floor(a)"], True),
            (["~ a = np.exp(x / 1e9)", "= b = a - 1"], False),
            (["= a = x - x[::-1]", "+ b = a.sum()"], False),
            (["0 a = np.maximum(0 * x, -0.0)", "= b = 1 / a"], False),
        ]:
            statements = tuple(Statement(line[2:], line[2], line[0]) for line in lines)
            program = Program({"x": np.array([4.0, 9.0])}, statements, ("b",))
            self.assertEqual(program.is_defined(), is_defined, lines)

    def test_a_failure_shrinks_to_its_statement(self):
        program = next(p for p in map(generate, SEEDS) if "np.sort" in str(p.statements[4:]))
        shrunk = shrink(program, lambda smaller: "np.sort" in smaller.code)
        self.assertEqual((len(shrunk.statements), len(shrunk.outputs)), (1, 1), shrunk)


def main(first, last):
    counts = Counter()
    with Server("--store", ":memory:") as server:
        for seed in range(int(first), int(last)):
            outcome, _ = judge(server, generate(seed))
            counts[outcome] += 1
            if outcome in ("different", "refused"):
                print(report(server, seed, outcome), flush=True)
    print(dict(counts))
    return int(counts["different"] > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
