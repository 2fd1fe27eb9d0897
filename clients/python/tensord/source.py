"""The text of programs. That of a function is its source, after that of all that it uses."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import math
import symtable
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np


def program_of(function: Callable[..., Any]) -> str:
    """A name that Python does not know either is left to the server, which reads that variable."""
    if not isinstance(function, FunctionType):
        raise TypeError(f"{function!r} is not a function: expected one made by def, or its text")
    statements: list[str] = []
    define(function.__name__, function, {}, statements)
    return "\n\n".join(statements) + "\n"


def define(name: str, value: object, defined: dict[str, object], statements: list[str]) -> None:
    """Appends the statements that give the name its value."""
    if name in defined:
        if defined[name] is not value:
            raise ValueError(f"{name} has two meanings in the functions to publish: rename one")
        return
    defined[name] = value
    if isinstance(value, ModuleType):
        alias = "" if name == value.__name__ else f" as {name}"
        statements.append(f"import {value.__name__}{alias}")
    elif statement := numpy_import(name, value):
        statements.append(statement)
    elif isinstance(value, FunctionType):
        source = source_of(name, value)
        known = value.__globals__ | enclosed(value)
        for used in free_names(source):
            if used in known and used != name:
                define(used, known[used], defined, statements)
        statements.append(source)
    else:
        statements.append(f"{name} = {constant(name, value)}")


def numpy_import(name: str, value: object) -> str | None:
    own = getattr(value, "__name__", "")
    for module in np, np.linalg, np.fft, np.lib.stride_tricks:
        if own in vars(module) and vars(module)[own] is value:
            return f"from {module.__name__} import {own}{'' if own == name else f' as {name}'}"
    return None


def constant(name: str, value: object) -> str:
    if isinstance(value, (np.number, np.bool_)):
        dtype = "bool_" if value.dtype == bool else value.dtype.name
        return f"np.{dtype}({constant(name, value.item())})"
    if type(value) is complex:
        return f"complex({constant(name, value.real)}, {constant(name, value.imag)})"
    if type(value) is float and not math.isfinite(value):
        return f"float('{value}')"
    if value is None or type(value) in (bool, int, float, str):
        return repr(value)
    if type(value) is list:
        return f"[{', '.join(constant(name, item) for item in value)}]"
    if type(value) is tuple:
        return f"({''.join(f'{constant(name, item)}, ' for item in value).rstrip()})"
    if type(value) is dict:
        items = (f"{constant(name, key)}: {constant(name, item)}" for key, item in value.items())
        return f"{{{', '.join(items)}}}"
    raise TypeError(
        f"the function uses {name}, whose {type(value).__name__} cannot be part of its text: "
        f'make it a parameter, or write it as a variable and use variables["{name}"]'
    )


def enclosed(function: FunctionType) -> dict[str, object]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):  # it has no value yet
            values[name] = cell.cell_contents
    return values


def source_of(name: str, function: FunctionType) -> str:
    """From its `def` on, at the margin. A decorator that wrapped it could not be left out."""
    is_plain = name.isidentifier() and name == function.__code__.co_name
    if not is_plain or hasattr(function, "__wrapped__"):
        raise TypeError(f"{name} is a lambda, an alias or a wrapper: define it with a plain def")
    try:
        text = inspect.getsource(function)
    except OSError:
        raise OSError(f"Python has not kept the source of {name}: publish its text") from None
    block = "if 1:\n" if text[0].isspace() else ""
    node = next(n for n in ast.walk(ast.parse(block + text)) if hasattr(n, "decorator_list"))
    lines = (block + text).split("\n")[node.lineno - 1 :]
    margin = lines[0][: node.col_offset]
    kept = set(continued_strings(node))
    return "\n".join(
        line if number in kept else line.removeprefix(margin)
        for number, line in enumerate(lines, node.lineno)
    ).rstrip()


def continued_strings(tree: ast.AST) -> Iterator[int]:
    """The lines that start inside a string, so that their indentation is part of its value."""
    for node in ast.walk(tree):
        if isinstance(node, (ast.Constant, ast.JoinedStr)):
            yield from range(node.lineno + 1, (node.end_lineno or 0) + 1)


def free_names(source: str) -> list[str]:
    """The globals that it reads, other than in annotations."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.AnnAssign):
            node.annotation = ast.Constant(None)
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    scopes = [symtable.symtable(ast.unparse(tree), "<program>", "exec")]
    for scope in scopes:
        scopes.extend(scope.get_children())
    symbols = [symbol for scope in scopes for symbol in scope.get_symbols()]
    return sorted({s.get_name() for s in symbols if s.is_global() and s.is_referenced()})


@functools.lru_cache
def ends_in_a_dict(source: str) -> bool:
    """Whether a program's last expression, or its last function's, is written as one."""
    try:
        last = ast.parse(source).body[-1]
    except SyntaxError:  # the server knows a later Python
        return False
    last = last.body[-1] if isinstance(last, ast.FunctionDef) else last
    value = last.value if isinstance(last, (ast.Expr, ast.Return)) else None
    if isinstance(value, ast.Call):
        return isinstance(value.func, ast.Name) and value.func.id == "dict"
    return isinstance(value, (ast.Dict, ast.DictComp))
