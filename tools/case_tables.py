"""Writes core/drivers/string/case_tables.h from the Unicode data of the Python that runs it.

Run ./dev format afterwards.
"""

import sys
import unicodedata
from collections.abc import Callable
from pathlib import Path

TARGET = Path(__file__).resolve().parents[1] / "core/drivers/string/case_tables.h"
HEAD = """/* The letter cases of Unicode {} beyond ASCII, from tools/case_tables.py. */
#pragma once

#include <stdint.h>

/* Every `stride`-th character from `first` to `last` moves by `shift`. With a shift of 0 it would
 * become several, or its other case came with a later version. */
typedef struct CaseRun {{
    uint32_t first, last, stride;
    int32_t shift;
}} CaseRun;
"""

# Letters that Unicode 16 and 17 pair up. Libraries that predate those leave them as they are.
NEW_CAPITALS = {0x1C89, 0xA7CB, 0xA7CC, 0xA7CE, 0xA7D2, 0xA7D4, 0xA7DA, 0xA7DC}
NEW_CAPITALS |= {*range(0x10D50, 0x10D66), *range(0x16EA0, 0x16EB9)}
NEW_SMALLS = {0x19B, 0x264, 0x1C8A, 0xA7CD, 0xA7CF, 0xA7D3, 0xA7D5, 0xA7DB}
NEW_SMALLS |= {*range(0x10D70, 0x10D86), *range(0x16EBB, 0x16ED4)}


def runs(convert: Callable[[str], str], unsettled: set[int]) -> list[list[int]]:
    found: list[list[int]] = []
    for code in range(0x80, sys.maxunicode + 1):
        changed = "" if code in unsettled else convert(chr(code))
        if changed == chr(code):
            continue
        shift = ord(changed) - code if len(changed) == 1 else 0
        first, last, stride, former = found[-1] if found else (0, 0, 0, 0)
        if shift == former and code - last in ((1, 2) if first == last else (stride,)):
            found[-1] = [first, code, code - last, shift]
        else:
            found.append([code, code, 1, shift])
    return found


def table(name: str, convert: Callable[[str], str], unsettled: set[int]) -> str:
    rows = ", ".join("{{0x{:X}, 0x{:X}, {}, {}}}".format(*run) for run in runs(convert, unsettled))
    return f"\nstatic const CaseRun {name}[] = {{{rows}}};\n"


if __name__ == "__main__":
    tables = table("to_lower", str.lower, NEW_CAPITALS) + table("to_upper", str.upper, NEW_SMALLS)
    TARGET.write_text(HEAD.format(unicodedata.unidata_version) + tables, "ascii")
