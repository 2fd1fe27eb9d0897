"""The programs in cases/, and what each asks of the server. README.md gives their format."""

import re
from dataclasses import dataclass
from functools import partialmethod
from pathlib import Path
from typing import Optional

from tests.programs.outputs import Refusal, difference

FOLDER = Path(__file__).resolve().parent / "cases"
HEADING = re.compile(
    r"(?P<name>[^\s?]+)(?P<optional>\?)?(?: ~ (?P<precision>\w+)| ! (?P<words>.+))?"
)


@dataclass(frozen=True)
class Case:
    name: str
    code: str
    may_be_refused: bool = False
    precision: str = "float64"  # the narrowest float that its answers pass through
    words: Optional[str] = None  # if it must be refused, what the detail holds

    def fault(self, got, want):
        """What is wrong with the server's answer, or None. Each is outputs or a Refusal."""
        if isinstance(got, Refusal):
            if self.words:
                return None if self.words in got.why else f"no {self.words!r} in: {got.why}"
            is_right = self.may_be_refused or isinstance(want, Refusal)
            return None if is_right else f"refused: {got.why}"
        if self.words:
            return "answered, and must be refused"
        if isinstance(want, Refusal):
            return f"answered, where NumPy raises {want.why}"
        return difference(got, want, self.precision)


def families():
    return sorted(path.stem for path in FOLDER.glob("*.txt"))


def parse(text):
    parts = re.split(r"^# %% (.*)\n", text, flags=re.MULTILINE)
    cases = {}
    for heading, code in zip(parts[1::2], parts[2::2]):
        if not (match := HEADING.fullmatch(heading.strip())):
            raise ValueError(f"{heading!r} is not NAME, NAME?, NAME ~ DTYPE or NAME ! WORDS")
        name, optional, precision, words = match.groups()
        if name in cases:
            raise ValueError(f"two cases are named {name}")
        cases[name] = Case(
            name, code.rstrip() + "\n", bool(optional), precision or "float64", words
        )
    return list(cases.values())


def load(family):
    return parse((FOLDER / f"{family}.txt").read_text("utf-8"))


def for_each_family(test_class):
    """Gives the class a test_FAMILY for each file, which calls its check_family."""
    for family in families():
        setattr(test_class, f"test_{family}", partialmethod(test_class.check_family, family))
    return test_class
