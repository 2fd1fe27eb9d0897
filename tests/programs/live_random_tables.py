"""Random programs on tables, in the server and in a live pandas 3.

As a program, this tries the seeds from FIRST up to LAST, and counts the reasons for refusals too.
"""

import sys
import unittest
from collections import Counter

from tests.programs.generated.frames import typed_form
from tests.programs.generated.table_generator import generate, shrink
from tests.programs.outputs import in_numpy, in_tensord, verdict
from tests.support.harness import Server

SEEDS = range(750)
MAX_REFUSED = 0.1  # of the programs that pandas answers


def judge(server, program, is_stored):
    feeds = {name: typed_form(frame) for name, frame in program.used_tables.items()}
    for name, table in feeds.items() if is_stored else ():
        server.succeed("PUT", f"/tables/{name}", table)
    got = in_tensord(server, program.code, None if is_stored else feeds)
    return verdict(got, in_numpy(program.code, program.used_tables))


def outcomes(seeds):
    """Odd seeds store their tables, and even ones feed them. A difference comes shrunk."""
    with Server("--store", ":memory:") as server:
        for seed in seeds:

            def judged(program, is_stored=seed % 2):
                return judge(server, program, is_stored)

            program = generate(seed)
            outcome, why = judged(program)
            if outcome == "different":
                program = shrink(program, lambda smaller: judged(smaller)[0] == "different")
                why = f"seed {seed} is different: {judged(program)[1]}\n{program}"
            yield seed, outcome, why


class RandomTablesTest(unittest.TestCase):
    def test_no_answer_differs_and_few_are_refused(self):
        counts = Counter()
        for _, outcome, why in outcomes(SEEDS):
            if outcome == "different":
                self.fail(why)
            counts[outcome] += 1
        answered = counts["same"] + counts["refused"]
        self.assertLessEqual(counts["refused"], MAX_REFUSED * answered, counts)
        self.assertGreater(answered, 0.8 * len(SEEDS), counts)
        self.assertGreater(counts["raises"], 0, counts)


def main(first, last):
    counts, refusals = Counter(), {}
    for seed, outcome, why in outcomes(range(int(first), int(last))):
        counts[outcome] += 1
        if outcome == "different":
            print(why, flush=True)
        elif outcome == "refused":
            refusals.setdefault(why, []).append(seed)
    for why, seeds in sorted(refusals.items(), key=lambda item: -len(item[1])):
        print(f"{len(seeds)} refused, as seed {seeds[0]} is: {why}")
    print(dict(counts))
    return int(counts["different"] > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
