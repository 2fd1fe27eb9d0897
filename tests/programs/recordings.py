"""NumPy 2's answers to the cases, kept in answers/ so that the tests need no NumPy 2.

As a program, this records the families that its arguments name, or all of them.
"""

import functools
import hashlib
import json
import sys

from tests.programs import cases
from tests.programs.inputs import RECORDED_SEED, inputs, named_in, tables
from tests.programs.outputs import Refusal, difference, from_json, in_numpy
from tests.support.forms import encoded

FOLDER = cases.FOLDER.with_name("answers")


@functools.cache
def inputs_digest():
    return hashlib.sha256(json.dumps(encoded(inputs(RECORDED_SEED))).encode()).digest()


@functools.cache
def table_digests():
    return {
        name: hashlib.sha256(json.dumps(encoded(table)).encode()).digest()
        for name, table in tables(RECORDED_SEED).items()
    }


def digest(case):
    """Changes with the program, the arrays, or a table that it names."""
    parts = inputs_digest(), *named_in(case.code, table_digests()).values(), case.code.encode()
    return hashlib.sha256(b"".join(parts)).hexdigest()[:8]


def read(family):
    """From a case's name and digest to its answer."""
    path = FOLDER / f"{family}.jsonl"
    lines = path.read_text("ascii").splitlines() if path.exists() else []
    return {
        (name, mark): Refusal(answer) if isinstance(answer, str) else from_json(answer)
        for name, mark, answer in map(json.loads, lines)
    }


def write(family, answers):
    with (FOLDER / f"{family}.jsonl").open("w", encoding="ascii") as file:
        for key, answer in answers.items():
            value = answer.why if isinstance(answer, Refusal) else encoded(answer)
            print(json.dumps([*key, value], separators=(",", ":")), file=file)


def load(family):
    """Each case and its answer, which is None if it must be refused."""
    found, answers = cases.load(family), read(family)
    keys = {(case.name, digest(case)) for case in found if not case.words}
    if stale := sorted({name for name, _ in keys ^ answers.keys()}):
        raise AssertionError(f"run ./dev record {family}: stale answers for {', '.join(stale)}")
    return [(case, answers.get((case.name, digest(case)))) for case in found]


def agree(case, recorded, live):
    if isinstance(recorded, dict) and isinstance(live, dict):
        return difference(recorded, live, case.precision) is None
    return isinstance(recorded, Refusal) and isinstance(live, Refusal)


def record(family):
    """An answer that still agrees is kept, so that another CPU's last bits change no line."""
    arrays, old, new, faults = inputs(RECORDED_SEED) | tables(RECORDED_SEED), read(family), {}, []
    for case in cases.load(family):
        if case.words:
            continue
        key, live = (case.name, digest(case)), in_numpy(case.code, arrays)
        if isinstance(live, Refusal) and not case.may_be_refused:
            faults.append(f"{family}: {case.name} raises {live.why}")
        else:
            new[key] = old[key] if agree(case, old.get(key), live) else live
    write(family, new)
    return faults


def main(names):
    if unknown := set(names) - set(cases.families()):
        return f"there is no family {min(unknown)}: expected {', '.join(cases.families())}"
    return "\n".join(fault for name in names or cases.families() for fault in record(name)) or 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
