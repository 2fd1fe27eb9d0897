"""Random programs, each of which its seed decides."""

import ast
import random
import re
from dataclasses import dataclass, replace

import numpy as np

from tests.programs.generated.operands import Operands, literal
from tests.programs.generated.rehearsal import LeftOpen, NumPyRaises, Rehearsal, Statement
from tests.programs.generated.templates import TEMPLATES, WEIGHTS

MAX_STATEMENTS = 8  # and the probes of the last
PROBED_SHARE = 0.1  # of statements
RAISING_SHARE = 0.15  # of programs, which end at the first statement at which NumPy raises


@dataclass(frozen=True)
class Program:
    feeds: dict
    statements: tuple
    outputs: tuple

    @property
    def code(self):
        return "".join(f"{line}\n" for line in [*self.statements, ", ".join(self.outputs)])

    @property
    def used_feeds(self):
        words = set(re.findall(r"\w+", self.code))
        return {name: array for name, array in self.feeds.items() if name in words}

    def __str__(self):
        fed = (f"{name} = {literal(array)}  # fed\n" for name, array in self.used_feeds.items())
        return "".join(fed) + self.code

    def rehearsed(self):
        rehearsal = Rehearsal()
        rehearsal.feed(self.feeds)
        for statement in self.statements:
            rehearsal.run(statement)
        return rehearsal

    def is_defined(self):
        """A statement at which NumPy raises must be needed, since the server runs no other."""
        try:
            rehearsal = replace(self, statements=self.statements[:-1]).rehearsed()
        except (LeftOpen, NumPyRaises):
            return False
        try:
            rehearsal.run(self.statements[-1])
        except NumPyRaises as raised:
            is_needed = self.statements[-1].target in self.outputs
            return is_needed and not isinstance(raised.__cause__, NameError)
        except LeftOpen:
            return False
        return set(self.outputs) <= set(rehearsal.values)


def draw_statement(rng, values):
    """And the inputs that it brings."""
    [template] = rng.choices(TEMPLATES, WEIGHTS)
    operands = Operands(rng, values)
    text, condition = template.fill(rng, operands)
    if isinstance(ast.parse(text).body[0], ast.Expr) and ".at(" not in text:
        target = f"t{len(values) + len(operands.feeds)}"
        text = f"{target} = {text}"
    else:
        target = operands.subject
    return Statement(text, target, template.leeway, condition), operands.feeds


def probes(rng, statement, values):
    """A write that shows whether a statement's result shares memory, or is a scalar."""
    name = rng.choice([word for word in re.findall(r"\w+", statement.text) if word in values])
    alias = f"t{len(values)}"
    return [(Statement(f"{alias} = {name}", alias), {}), (Statement(f"{alias} += True", alias), {})]


def generate(seed):
    rng = random.Random(seed)
    length, may_raise = rng.randint(1, MAX_STATEMENTS), rng.random() < RAISING_SHARE
    program, rehearsal, planned = Program({}, (), ()), Rehearsal(), []
    while planned or len(program.statements) < length:
        statement, feeds = planned.pop(0) if planned else draw_statement(rng, rehearsal.values)
        longer = Program(program.feeds | feeds, (*program.statements, statement), ())
        try:
            rehearsal.feed(feeds)
            rehearsal.run(statement)
        except (LeftOpen, NumPyRaises) as failure:
            if may_raise and isinstance(failure, NumPyRaises):
                return replace(longer, outputs=(statement.target,))
            rehearsal = program.rehearsed()
        else:
            program = longer
            if not planned and rng.random() < PROBED_SHARE:
                planned = probes(rng, statement, rehearsal.values)
    # What is no output may be fused away, and what is one shows a write through a view.
    last = program.statements[-1].target
    others = [name for name in rehearsal.values if name != last and rng.random() < 0.6]
    return replace(program, outputs=(*others, last))


def smaller(program):
    """Each program with one output or statement fewer, or with an input in a statement's place."""
    statements = program.statements
    for name in program.outputs if len(program.outputs) > 1 else ():
        yield replace(program, outputs=(name,))
    for i in reversed(range(len(statements) if len(statements) > 1 else 0)):
        rest = statements[:i] + statements[i + 1 :]
        yield replace(program, statements=rest)
        target = statements[i].target
        if statements[i].text.startswith(f"{target} = ") and i + 1 < len(statements):
            value = replace(program, statements=statements[: i + 1]).rehearsed().values[target]
            yield Program(program.feeds | {target: np.array(value)[()]}, rest, program.outputs)


def shrink(program, still_fails):
    while found := next((p for p in smaller(program) if p.is_defined() and still_fails(p)), None):
        program = found
    return program
