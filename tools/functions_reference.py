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

`./dev docs` writes this page from `GET /functions`. These are the names that [a program](programs.md)
finds in `np`, with the parameters that each takes. Any other parameter is refused by name. A name in
**bold** is also an array's method, and one under `ndarray` is only that.
"""


def name_text(function: Entry) -> str:
    return f"**`{function['name']}`**" if function["method"] else f"`{function['name']}`"


def family_lines(family: str, functions: list[Entry]) -> Iterator[str]:
    yield from [
        f"## {family.replace('_', ' ').capitalize()}",
        "",
        "| Names | Parameters |",
        "|---|---|",
    ]
    by_parameters: dict[str, list[str]] = {}
    for function in functions:
        by_parameters.setdefault(", ".join(function["parameters"]), []).append(name_text(function))
    for parameters, names in by_parameters.items():
        yield f"| {' '.join(names)} | `({parameters})` |"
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
