"""Writes core/drivers/string/case_tables.h from the Unicode data of the Python that runs it.

Run ./dev format afterwards.
"""

import sys
import unicodedata
from collections.abc import Callable
from pathlib import Path

TARGET = Path(__file__).resolve().parents[1] / "core/drivers/string/case_tables.h"
HEAD = """/* The cases of Unicode {}'s letters beyond ASCII. tools/case_tables.py writes this file. */
#pragma once

#include <stdint.h>

/* Every `stride`-th character from `first` to `last` moves by `shift`. With a shift of 0 it would
 * become several. */
typedef struct CaseRun {{
    uint32_t first, last, stride;
    int32_t shift;
}} CaseRun;
"""


def runs(convert: Callable[[str], str]) -> list[list[int]]:
    found: list[list[int]] = []
    for code in range(0x80, sys.maxunicode + 1):
        changed = convert(chr(code))
        if changed == chr(code):
            continue
        shift = ord(changed) - code if len(changed) == 1 else 0
        first, last, stride, former = found[-1] if found else (0, 0, 0, 0)
        if shift == former and code - last in ((1, 2) if first == last else (stride,)):
            found[-1] = [first, code, code - last, shift]
        else:
            found.append([code, code, 1, shift])
    return found


def table(name: str, convert: Callable[[str], str]) -> str:
    rows = ", ".join("{{0x{:X}, 0x{:X}, {}, {}}}".format(*run) for run in runs(convert))
    return f"\nstatic const CaseRun {name}[] = {{{rows}}};\n"


if __name__ == "__main__":
    tables = table("to_lower", str.lower) + table("to_upper", str.upper)
    TARGET.write_text(HEAD.format(unicodedata.unidata_version) + tables, "ascii")
