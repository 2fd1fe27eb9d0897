"""Random chains of pandas' methods, each of which its seed decides."""

import random
import re
import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tests.programs.generated.frames import STARTS, ZONES, TableOperands, Unsuited, draw_frame
from tests.programs.generated.templates import load

TEMPLATES, WEIGHTS = load("table_templates.txt")
MAX_STATEMENTS = 5
MAX_CELLS = 5000
RAISING_SHARE = 0.5  # of programs, which end at the first statement at which pandas raises


@dataclass(frozen=True)
class TableProgram:
    tables: dict
    statements: tuple  # the one at position i is called ti
    outputs: tuple  # positions

    @property
    def code(self):
        """Only the statements that the outputs need."""
        result = ", ".join(f"t{i}" for i in self.outputs)
        for i, text in reversed(list(enumerate(self.statements))):
            if re.search(rf"\bt{i}\b", result):
                result = f"t{i} = {text}\n{result}"
        return result + "\n"

    @property
    def used_tables(self):
        words = set(re.findall(r"\w+", self.code))
        return {name: frame for name, frame in self.tables.items() if name in words}

    def __str__(self):
        shown = (
            f"{name}: {', '.join(map(str, frame.dtypes))}\n{frame.to_csv(index=False)}"
            for name, frame in self.used_tables.items()
        )
        return "".join(shown) + self.code


def can_be_answered(value):
    """Whether a table or a tensor can hold it. Text is `str`, so `object` is a mixture."""
    if isinstance(value, pd.Series):
        value = value.to_frame(value.name or "value")
    if not isinstance(value, pd.DataFrame):
        return value is not pd.NaT
    names = [*value.columns, *filter(None, value.index.names)]
    is_named = all(isinstance(name, str) for name in names) and len(set(names)) == len(names)
    is_mixed = np.dtype(object) in list(value.dtypes)
    return is_named and not is_mixed and len(value.columns) > 0 and value.size <= MAX_CELLS


def generate(seed):
    rng = random.Random(seed)
    start, zone = rng.choice(STARTS), rng.choice(ZONES)
    tables = {name: draw_frame(rng, start, zone) for name in ("extra", "df")}
    length, may_raise = rng.randint(1, MAX_STATEMENTS), rng.random() < RAISING_SHARE
    values, statements = dict(tables), []
    while len(statements) < length:
        [template] = rng.choices(TEMPLATES, WEIGHTS)
        try:
            text, condition = template.fill(rng, TableOperands(rng, values, start))
        except Unsuited:
            continue
        if not eval(condition, dict(values)):
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                value = eval(text, {"np": np, "pd": pd} | values)
        except AttributeError:  # no template lacks one, so this is a fault inside pandas
            continue
        except Exception:
            if may_raise:
                return TableProgram(tables, (*statements, text), (len(statements),))
            continue
        if can_be_answered(value):
            if template.leeway == "=":
                values[f"t{len(statements)}"] = value
            statements.append(text)
    return TableProgram(tables, tuple(statements), tuple(range(length)))


def smaller(program):
    """Each program with only one output, or with fewer rows in a table."""
    for i in program.outputs if len(program.outputs) > 1 else ():
        yield replace(program, outputs=(i,))
    for name, frame in program.used_tables.items():
        rows = len(frame)
        halves = [range(rows // 2), range(rows // 2, rows)] if rows > 3 else []
        for dropped in [*halves, *range(rows if rows > 1 else 0)]:
            fewer = frame.drop(index=dropped).reset_index(drop=True)
            yield replace(program, tables=program.tables | {name: fewer})


def shrink(program, still_fails):
    while found := next(filter(still_fails, smaller(program)), None):
        program = found
    return program
