"""The server's refusals and failures, as exceptions."""

from __future__ import annotations

import json
import re
import unicodedata
from typing import Any


class Error(Exception):
    """A problem that the server reported. Branch on `code`, such as "bad_program" or "not_found".

    `line` and `column` count from 1, and are None unless a program is at fault. The message then
    shows that line of `source`. An answer that is not tensord's, such as a proxy's, has no code.
    """

    def __init__(self, problem: dict[str, Any], source: str | None = None) -> None:
        super().__init__(problem, source)
        self.status: int = problem["status"]
        self.code: str | None = problem.get("code")
        self.detail: str = problem.get("detail", "")
        self.pointer: str | None = problem.get("pointer")
        self.line: int | None = problem.get("line")
        self.column: int | None = problem.get("column")
        self.source = source

    def __str__(self) -> str:
        message = f"{self.code or self.status}: {self.detail}"
        lines = re.split(r"\r\n?|\n", self.source) if self.source else []
        if self.line is None or not 1 <= self.line <= len(lines):
            return message
        text, number = lines[self.line - 1], str(self.line)
        indent = "".join(map(blank_for, text[: (self.column or 1) - 1]))
        return f"{message}\n  {number} | {text}\n  {' ' * len(number)} | {indent}^"


def blank_for(character: str) -> str:
    """What takes the same room on a terminal."""
    if character == "\t":
        return character
    return "  " if unicodedata.east_asian_width(character) in "WF" else " "


def problem_in(status: int, media_type: str, body: bytearray) -> dict[str, Any]:
    if media_type == "application/problem+json":
        return {"status": status, **json.loads(body)}
    return {"status": status, "detail": body[:200].decode(errors="replace").strip()}
