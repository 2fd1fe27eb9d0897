"""Writes docs/ops.md from a server's catalogue and its answers. `./dev docs` runs it."""

import itertools
import json
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from tests.support.harness import ROOT, Reply, Server

Entry = dict[str, Any]  # an op, an argument or an output, as GET /ops describes it

REFERENCE = ROOT / "docs" / "ops.md"

INTRODUCTION = """\
# The operations

`./dev docs` writes this page from `GET /ops`, with the server's own answer to each example.

Every op also takes [`dtype`](api.md#the-dtype-of-a-literal), and its first tensor also answers to
`input`. An axis lies in `[-rank, rank)`. Ops that share their arguments are listed together. The
examples that change a variable start with `v` as `[[1,2],[3,4]]`.
[Arithmetic](api.md#arithmetic) has the rules that all ops share.
"""

SIGNED = ["int8", "int16", "int32", "int64"]
INTEGERS = [*SIGNED, "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "bfloat16", "float32", "float64"]
UNITS = ["Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns"]
TIMES = [f"datetime64[{unit}]" for unit in UNITS]
DURATIONS = [f"timedelta64[{unit}]" for unit in UNITS]
DTYPE_GROUPS = {  # the widest first
    "any dtype": ["bool", *INTEGERS, *FLOATS, "string", *TIMES, *DURATIONS],
    "numbers": INTEGERS + FLOATS,
    "floats": FLOATS,
    "integers": INTEGERS,
    "signed integers": SIGNED,
    "times": TIMES,
    "durations": DURATIONS,
    "times in days or finer": TIMES[3:],
    "durations in days or finer": DURATIONS[3:],
    "times in seconds or finer": TIMES[6:],
}


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def catalogue(server: Server) -> list[Entry]:
    ops: list[Entry] = server.send("GET", "/ops").json()["ops"]
    return ops


def takes(op: Entry, name: str) -> bool:
    return any(argument["name"] == name for argument in op["arguments"])


def send_example(server: Server, op: Entry) -> Reply:
    if takes(op, "name"):
        server.send("PUT", "/variables/v", [[1, 2], [3, 4]])
    return server.send("POST", f"/{op['name']}", op["example"])


def dtypes_text(dtypes: list[str]) -> str:
    words = []
    for word, group in DTYPE_GROUPS.items():
        if set(group) <= set(dtypes):
            words.append(word)
            dtypes = [dtype for dtype in dtypes if dtype not in group]
    return ", ".join(words + [f"`{dtype}`" for dtype in dtypes])


def table_row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def argument_row(argument: Entry) -> str:
    kind = argument["kind"]
    if "choices" in argument:
        kind = ", ".join(f"`{choice}`" for choice in argument["choices"])
    elif kind == "tensor" and "dtypes" in argument:
        kind += f": {dtypes_text(argument['dtypes'])}"
    default = argument.get("absent", "required")
    if "default" in argument:
        default = f"`{compact(argument['default'])}`"
    return table_row(f"`{argument['name']}`", kind, default, argument["summary"])


def output_text(output: Entry) -> str:
    notes = ["a list"] * output["list"] + [f"`{output.get('dtype')}`"] * ("dtype" in output)
    return f"`{output['name']}`" + (f" ({', '.join(notes)})" if notes else "")


def facts(op: Entry) -> Iterator[str]:
    """The sentences that follow an op's summary."""
    promotion = "; integers become `float64`" if op["promotes_integers"] else ""
    yield f"Takes {dtypes_text(op['dtypes'])}{promotion}."
    if op["needs_dtype"]:
        yield "`dtype` is required."
    first, *others = op["outputs"]
    if others or first["list"]:
        yield f"Gives {', '.join(map(output_text, op['outputs']))}."
    elif "dtype" in first:
        yield f"Gives `{first['dtype']}`."
    if "alias" in op:
        yield f"Also `{op['alias']}`."


def example_lines(server: Server, op: Entry) -> Iterator[str]:
    reply = send_example(server, op)
    if reply.status >= 300:
        raise RuntimeError(f"the example of {op['name']} fails: {reply.body.decode()}")
    yield f"POST /{op['name']} {compact(op['example'])}"
    if not takes(op, "seed") or "seed" in op["example"]:  # or else each answer is different
        yield reply.body.decode().strip()


def group_lines(server: Server, ops: list[Entry]) -> Iterator[str]:
    """Ops with the same arguments."""
    yield from ["", f"### {', '.join(op['name'] for op in ops)}", ""]
    for op in ops:
        yield f"- **`{op['name']}`**: {op['summary']} {' '.join(facts(op))}"
    yield from ["", table_row("Argument", "Kind", "Default", "Meaning"), "|---|---|---|---|"]
    yield from map(argument_row, ops[0]["arguments"])
    yield from ["", "```"]
    for op in ops:
        yield from example_lines(server, op)
    yield "```"


def reference_lines(server: Server) -> Iterator[str]:
    by_family = itertools.groupby(catalogue(server), itemgetter("family"))
    families = {title: list(ops) for title, ops in by_family}
    yield from [INTRODUCTION, table_row("Family", "Ops"), "|---|---|"]
    for title, ops in families.items():
        anchor = "".join(c for c in title.lower().replace(" ", "-") if c.isalnum() or c in "-_")
        yield table_row(f"[{title}](#{anchor})", " ".join(f"`{op['name']}`" for op in ops))
    for title, ops in families.items():
        yield from ["", f"## {title}"]
        for _, group in itertools.groupby(ops, itemgetter("arguments")):
            yield from group_lines(server, list(group))


def reference() -> str:
    with Server() as server:
        return "\n".join(reference_lines(server)) + "\n"


if __name__ == "__main__":
    REFERENCE.write_text(reference(), "utf-8")
