"""Reads a file such as templates.txt, and fills its templates in."""

import re
from dataclasses import dataclass
from pathlib import Path

OPERAND = re.compile(r"\{(\w+)\}")
INNERMOST_CHOICE = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Template:
    leeway: str  # the first column
    text: str
    condition: str

    def fill(self, rng, operand):
        """Its text and its condition. `operand` gives the text for a name."""
        text = OPERAND.sub(r"@\1@", self.text)
        while "{" in text:
            text = INNERMOST_CHOICE.sub(lambda match: rng.choice(match[1].split("|")), text)
        return (
            re.sub(r"@(\w+)@", lambda match: operand(match[1]), text),
            OPERAND.sub(lambda match: operand(match[1]), self.condition),
        )


def load(name):
    """The templates, and a weight for each."""
    text = Path(__file__).with_name(name).read_text("utf-8")
    parts, templates, weights = re.split(r"(?m)^\[\w+ (\d+)\]$", text), [], []
    for weight, family in zip(parts[1::2], parts[2::2]):
        lines = family.strip().splitlines()
        for line in lines:
            statement, _, condition = line[2:].partition(" ; ")
            templates.append(Template(line[0], statement, condition or "True"))
            weights.append(int(weight) / len(lines))
    return templates, weights


TEMPLATES, WEIGHTS = load("templates.txt")
