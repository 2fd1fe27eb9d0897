"""Draws docs/performance.svg from the tables of ratios in docs/performance.md."""

import math
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
TITLES = {
    "Whole requests": "Times faster than the faster of Bun and FastAPI with NumPy",
    "Kernels": "Times faster than the faster of TensorFlow and NumPy",
}
ROW = re.compile(r"^\| `(\S+)` \|.*\| (?:([\d.]+)|None) \| \*\*([\d.]+)\*\*", re.MULTILINE)
WIDTH, LEFT, DOUBLING, LINE = 640, 220, 90, 20
STYLE = """
text { font: 12px sans-serif; fill: #24292f } .title { font-weight: bold }
line { stroke: #d0d7de } .target { stroke: #24292f; stroke-width: 2 }
.met { fill: #8b8ff0 } .under { fill: #e8a15a }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } line { stroke: #444c56 } .target { stroke: #e6edf3 }
}
"""


def x_of(ratio: float) -> float:
    return round(LEFT + DOUBLING * math.log2(ratio), 1)


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y + 4}" {attributes}>{words}</text>'


def bar(y: int, name: str, target: str, ratio: str) -> str:
    left, right = sorted([x_of(1), x_of(float(ratio))])
    mark = x_of(float(target)) if target else None
    kind = "under" if target and float(ratio) < float(target) else "met"
    return "".join(
        [
            text(0, y, name),
            text(LEFT - 50, y, f"{ratio}×", 'text-anchor="end"'),
            f'<rect class="{kind}" x="{left}" y="{y - 6}" width="{right - left:.1f}" height="12"/>',
            f'<line class="target" x1="{mark}" x2="{mark}" y1="{y - 8}" y2="{y + 8}"/>'
            if mark
            else "",
        ]
    )


def main() -> None:
    page = (DOCS / "performance.md").read_text("utf-8")
    sections = dict(section.split("\n", 1) for section in page.split("\n## "))
    shapes, y = [], LINE // 2
    for heading, title in TITLES.items():
        rows = ROW.findall(sections[heading])
        bottom = y + LINE * (len(rows) + 1)
        shapes.append(text(0, y, title, 'class="title"'))
        for ratio in 1, 2, 4, 8, 16:
            x = x_of(ratio)
            shapes.append(
                f'<line x1="{x}" x2="{x}" y1="{y + LINE // 2}" y2="{bottom - LINE // 2}"/>'
            )
            shapes.append(text(x, bottom, f"{ratio}×", 'text-anchor="middle"'))
        shapes += [bar(y + LINE * (i + 1), *row) for i, row in enumerate(rows)]
        y = bottom + 2 * LINE
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y - LINE}">'
    lines = [head, f"<style>{STYLE}</style>", *shapes, "</svg>\n"]
    (DOCS / "performance.svg").write_text("\n".join(lines), "utf-8")


main()
