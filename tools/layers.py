"""Checks that the folders show the design. Prints each fault, and exits with 1 if there is one.

    layers.py [ROOT]

1. server may include api, and api may include core, and never the other way.
2. No folder includes itself by way of others. A subfolder is a folder of its own.
3. No identifier in core names a thing of HTTP. Comments and strings are free, as a message may
   tell its reader which request to send.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

LAYERS = ["core", "api", "server"]  # from the bottom up
SUFFIXES = {".c", ".h", ".cpp"}

# "method", "header" and "status" alone have other meanings, such as a method of resampling.
HTTP_WORDS = re.compile(
    r"\b(https?|mhd|url|routes?|headers|etag|cookie|cors|mime|(media|content) types?|status code"
    r"|(bad|request) method|method not allowed|unauthorized|forbidden|not acceptable"
    r"|target too large)\b"
)

# A template is named by a macro, and then included by a header in another folder.
INCLUDE = re.compile(r'\s*#\s*(?:include|define\s+\w+)\s*["<]([^">]+)[">]')
COMMENT_OR_LITERAL = re.compile(r"""/\*[\s\S]*?\*/|//.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")
WORD_OF_IDENTIFIER = re.compile(r"ETag|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


class Include(NamedTuple):
    """Both paths are relative to the root."""

    source: Path
    line: int
    header: Path

    def __str__(self) -> str:
        return f"{self.source}:{self.line} includes {self.header}"


# For each folder, the other folders that it includes, and where.
Dependencies = dict[Path, dict[Path, list[Include]]]


def sources(root: Path, layer: str) -> list[Path]:
    paths = (root / layer).rglob("*")
    return sorted(path.relative_to(root) for path in paths if path.suffix in SUFFIXES)


def includes_of(root: Path, source: Path) -> Iterator[Include]:
    """Only the project's own headers, found as the compiler finds them."""
    for number, line in enumerate((root / source).read_text("utf-8").split("\n"), 1):
        if match := INCLUDE.match(line):
            candidates = (root / source.parent / match[1], root / match[1])
            header = next((path.resolve() for path in candidates if path.is_file()), None)
            if header and header.is_relative_to(root):
                yield Include(source, number, header.relative_to(root))


def layer_faults(includes: list[Include]) -> Iterator[str]:
    for include in includes:
        layer = include.source.parts[0]
        allowed = LAYERS[: LAYERS.index(layer) + 1]
        if include.header.parts[0] not in allowed:
            yield f"{include}: {layer} may include only {', '.join(allowed)}"


def shortest_cycle(dependencies: Dependencies) -> list[Path]:
    """Its folders, with the first one again at the end. Empty if there is no cycle."""
    paths = [[folder] for folder in dependencies]
    reached: set[tuple[Path, Path]] = set()
    for path in paths:  # breadth first, from all folders at once
        for folder in dependencies.get(path[-1], {}):
            if folder == path[0]:
                return [*path, folder]
            if (path[0], folder) not in reached:
                reached.add((path[0], folder))
                paths.append([*path, folder])
    return []


def cycle_faults(includes: list[Include]) -> Iterator[str]:
    """Shows each cycle's thinnest step, and takes that out before it looks for the next cycle."""
    dependencies: Dependencies = defaultdict(lambda: defaultdict(list))
    for include in includes:
        if include.source.parent != include.header.parent:
            dependencies[include.source.parent][include.header.parent].append(include)
    while cycle := shortest_cycle(dependencies):
        thinnest = min((dependencies[a][b] for a, b in zip(cycle, cycle[1:])), key=len)
        del dependencies[thinnest[0].source.parent][thinnest[0].header.parent]
        heading = f"these folders include each other: {' -> '.join(map(str, cycle))}"
        yield "\n    ".join([heading, *map(str, thinnest)])


def http_faults(root: Path) -> Iterator[str]:
    for source in sources(root, "core"):
        text = (root / source).read_text("utf-8")
        code = COMMENT_OR_LITERAL.sub(lambda match: " " + "\n" * match[0].count("\n"), text)
        for number, line in enumerate(code.split("\n"), 1):
            for identifier in re.findall(r"\w+", line):
                if HTTP_WORDS.search(" ".join(WORD_OF_IDENTIFIER.findall(identifier)).lower()):
                    yield f"{source}:{number}: {identifier} names a thing of HTTP: move it to api"


def faults(root: Path) -> list[str]:
    paths = [source for layer in LAYERS for source in sources(root, layer)]
    if not paths:
        return [f"{root} has no sources in {', '.join(LAYERS)}"]
    includes = [include for source in paths for include in includes_of(root, source)]
    return [*layer_faults(includes), *cycle_faults(includes), *http_faults(root)]


def main() -> None:
    root = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1]
    sys.exit("\n".join(faults(root.resolve())) or None)


if __name__ == "__main__":
    main()
