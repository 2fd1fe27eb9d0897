"""Rewrites a program so that it sees one block of each source's array that has some dimension."""

from __future__ import annotations

import ast
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .client import Variable

# It follows the program, whose value is `_result`. A name's start tells a dict from a tuple.
NAMING = """
import numpy as _np
if isinstance(_result, dict):
    _outputs = {f'key_{_name}': _np.asarray(_value) for _name, _value in _result.items()}
elif isinstance(_result, tuple):
    _outputs = {f'item_{_name}': _np.asarray(_value) for _name, _value in enumerate(_result)}
else:
    _outputs = {'result': _np.asarray(_result)}
"""

# Answers that can be made of `_outputs`. The second has each one's dtype, and its shape after an
# axis of length 0, so nothing is computed for it.
EVERY_OUTPUT = "_outputs"
DESCRIPTIONS = "{_name: _np.zeros((0, *_a.shape), _a.dtype) for _name, _a in _outputs.items()}"

# It precedes a program whose slices are measured, and MEASURES is then the answer.
MEASURING = """
import numpy as _np
_measures = []
def _measure(_site, _array, _sliced):
    if isinstance(_array, _np.ndarray):
        _measures.append([_site, _array.size, _sliced(_array).size])
    return _array
"""
MEASURES = "_np.array(_measures, int).reshape(len(_measures), 3)"


def in_given_form(outputs: Mapping[str, object]) -> object:
    """The value, tuple or dict that NAMING took apart."""
    if "result" in outputs:
        return outputs["result"]
    if "item_0" in outputs:
        return tuple(outputs.values())
    return {name.removeprefix("key_"): value for name, value in outputs.items()}


def text_in(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def dotted_name(node: ast.AST) -> str:
    """The variable that `era.air`, `era["air"]` or `variables["era.air"]` would be, or else ""."""
    if isinstance(node, ast.Name):
        return node.id
    if not isinstance(node, (ast.Attribute, ast.Subscript)):
        return ""
    first = dotted_name(node.value)
    last = node.attr if isinstance(node, ast.Attribute) else text_in(node.slice)
    return last if first == "variables" else first and last and f"{first}.{last}"


class Substitution(ast.NodeTransformer):
    """Puts an expression in place of each read of some variables, and notes all other names."""

    def __init__(self, expressions: Mapping[str, str]) -> None:
        self.expressions = expressions
        self.replaced: list[str] = []
        self.others: set[str] = set()

    def visit(self, node: ast.AST) -> ast.AST:
        name = node.arg if isinstance(node, ast.arg) else dotted_name(node)
        if name in self.expressions and isinstance(getattr(node, "ctx", None), ast.Load):
            self.replaced.append(name)
            return ast.parse(self.expressions[name], mode="eval").body
        if isinstance(node, ast.Call) and dotted_name(node.func).startswith("td."):
            self.others.update(map(text_in, [*node.args, *(k.value for k in node.keywords)]))
        count = len(self.replaced)
        self.generic_visit(node)
        if len(self.replaced) == count:
            self.others.add(name)
        return node


class Measuring(ast.NodeTransformer):
    """Has each slice with a start or a stop note how many elements it is given, and keeps."""

    def __init__(self) -> None:
        self.sites: list[str] = []

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        text = ast.unparse(node)
        self.generic_visit(node)
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        is_bounded = any(isinstance(p, ast.Slice) and (p.lower or p.upper) for p in parts)
        if is_bounded and isinstance(node.ctx, ast.Load):
            index = ", ".join(map(slice_only, parts))
            site, array = len(self.sites), ast.unparse(node.value)
            call = f"_measure({site}, ({array}), lambda _array: _array[{index}])"
            node.value = ast.parse(call, mode="eval").body
            self.sites.append(text)
        return node


def slice_only(part: ast.expr) -> str:
    """A part of an index as it is if it is a slice, None or an ellipsis, and otherwise a colon."""
    text = ast.unparse(part)
    return text if isinstance(part, ast.Slice) or text in ("...", "None", "np.newaxis") else ":"


def with_answer(tree: ast.Module, answer: str) -> str:
    """The program, with an expression of `_outputs` as its answer. It takes the same feeds."""
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr):
        tree.body[-1] = ast.parse(f"_result = ({ast.unparse(last.value)})").body[0]
        return f"{ast.unparse(tree)}\n{NAMING}{answer}\n"
    if not isinstance(last, ast.FunctionDef):
        raise ValueError("the program gives nothing: end it with an expression or a def")
    passed = [parameter.arg for parameter in last.args.posonlyargs]
    passed += [f"{p.arg}={p.arg}" for p in last.args.args + last.args.kwonlyargs]
    body = f"_result = {last.name}({', '.join(passed)}){NAMING}return {answer}"
    head = f"def _block({ast.unparse(last.args)}):"
    return f"{ast.unparse(tree)}\n\n" + f"{head}\n{body}".replace("\n", "\n    ") + "\n"


@dataclass(frozen=True)
class Split:
    """A program, and the axis on which each of its arrays has the dimension, if it has."""

    code: str
    dimension: str
    axes: dict[str, int]
    largest: Variable

    @property
    def length(self) -> int:
        return self.largest.shape[self.axes[self.largest.name]]

    def text(self, span: range, answer: str, gap_end: int = 0) -> str:
        """For a span of the dimension. Before `gap_end` the largest array is made NaN."""
        blocks = {
            name: f"variables[{name!r}][{':, ' * axis}{span.start}:{span.stop}]"
            for name, axis in self.axes.items()
        }
        if gap_end > span.start:
            name = self.largest.name
            later_axes = ", None" * (len(self.largest.shape) - self.axes[name] - 1)
            is_gap = f"_np.arange({span.start}, {span.stop})[:{later_axes}] < {gap_end}"
            blocks[name] = f"_np.where({is_gap}, _np.nan, {blocks[name]})"
        tree = ast.parse(self.code)
        Substitution(blocks).visit(tree)
        return ("import numpy as _np\n" if gap_end else "") + with_answer(tree, answer)

    def measured(self) -> tuple[Split, list[str]]:
        """One that can answer MEASURES, and the text of each slice that those number."""
        measuring = Measuring()
        code = MEASURING + ast.unparse(measuring.visit(ast.parse(self.code)))
        return replace(self, code=code), measuring.sites


def split_of(code: str, dimension: str, arrays: Mapping[str, Variable], sources: set[str]) -> Split:
    """Raises if the program might reach an array in some way that would leave it whole."""
    mentions = Substitution(dict.fromkeys(arrays, "_"))
    mentions.visit(ast.parse(code))
    if stray := [name for name in mentions.others if name.partition(".")[0] in sources]:
        raise ValueError(
            f"the program has {max(stray, key=len)}, which does not read a listed array: use a "
            'source\'s name only as in era.air or variables["era.air"]'
        )
    used = [arrays[name] for name in sorted(set(mentions.replaced))]
    axes = {a.name: axis for a in used for axis in axes_named(a, dimension)}
    if not axes:
        known = sorted({name for array in used for name in array.dimensions or ()})
        raise ValueError(f"no array in the program has the dimension {dimension!r}, only {known}")
    lengths = {name: arrays[name].shape[axis] for name, axis in axes.items()}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"the arrays have different lengths along {dimension!r}: {lengths}")
    largest = max((arrays[name] for name in axes), key=lambda array: math.prod(array.shape))
    return Split(code, dimension, axes, largest)


def axes_named(array: Variable, dimension: str) -> list[int]:
    axes = [axis for axis, name in enumerate(array.dimensions or ()) if name == dimension]
    if len(axes) > 1:
        raise ValueError(f"{array.name} has {dimension!r} twice: split along another dimension")
    return axes
