"""Writes docs/functions.md from a server's GET /functions. `./dev docs` runs it."""

import itertools
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from tests.support.harness import ROOT, Server

Entry = dict[str, Any]  # a function, as GET /functions describes it

REFERENCE = ROOT / "docs" / "functions.md"

INTRODUCTION = """\
# What a program may call

`./dev docs` writes this page from `GET /functions`. These are the names that
[a program](programs.md) finds in `np`, `scipy`, `pd` and on [pandas' types](pandas.md), with the
parameters that each takes. Any other parameter is refused by name. A name in **bold** is also an
array's method, and one under `ndarray` is only that.
"""


def name_text(function: Entry) -> str:
    return f"**`{function['name']}`**" if function["method"] else f"`{function['name']}`"


def family_lines(family: str, functions: list[Entry]) -> Iterator[str]:
    owner = functions[0]["owner"]
    title = f"np: {family.replace('_', ' ')}" if owner == "np" else owner
    yield from [f"## {title}", "", "| Names | Parameters |", "|---|---|"]
    by_parameters: dict[str, list[str]] = {}
    for function in functions:
        parameters = [name for name in function["parameters"] if name != "self"]
        text = "An attribute" if function["attribute"] else f"`({', '.join(parameters)})`"
        by_parameters.setdefault(text, []).append(name_text(function))
    yield from (f"| {' '.join(names)} | {text} |" for text, names in by_parameters.items())
    yield ""


def reference() -> str:
    with Server() as server:
        functions = server.succeed("GET", "/functions").json()["functions"]
    lines = [INTRODUCTION]
    for family, members in itertools.groupby(functions, itemgetter("family")):
        lines += family_lines(family, list(members))
    return "\n".join(lines)


if __name__ == "__main__":
    REFERENCE.write_text(reference(), "utf-8")
