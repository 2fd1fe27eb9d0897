"""What a program gives, in tensord and in NumPy, and whether the two agree.

An answer is a dict from each output's name to an array, or else a Refusal.
"""

import ast
import contextlib
import warnings
from dataclasses import dataclass

import numpy as np

from tests.support.forms import NPY, decoded, npy

# Relative to an element's size plus its array's typical size, since sums cancel.
TOLERANCES = {"float16": 4e-3, "float32": 3e-5, "float64": 1e-11}


@dataclass(frozen=True)
class Refusal:
    why: str


def from_json(tensors):
    arrays = {name: decoded(tensor) for name, tensor in tensors.items()}
    return {name: a.astype(str) if a.dtype == object else a for name, a in arrays.items()}


def store(server, arrays):
    for name, array in arrays.items():
        server.succeed("PUT", f"/variables/{name}", npy(array), NPY)


def in_tensord(server, code, feed=None):
    request = {"code": code} | ({"feed": feed} if feed else {})
    reply = server.send("POST", "/run?layout=b64", request)
    if reply.status == 422:
        return Refusal(reply.json()["detail"])
    assert reply.status == 200, f"{reply.status} {reply.body[:500]!r} for:\n{code}"
    return from_json(reply.json())


def evaluate(code, names):
    """The value of the last expression, or of a call of the last function."""
    module = ast.parse(code)
    if isinstance(module.body[-1], ast.FunctionDef):
        last = f"{module.body[-1].name}()"
    else:
        last = compile(ast.Expression(module.body.pop().value), "<program>", "eval")
    exec(compile(module, "<program>", "exec"), names)
    return eval(last, names)


def in_numpy(code, arrays):
    assert np.lib.NumpyVersion(np.__version__) >= "2.0.0", "NumPy 1 promotes by other rules"
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(None):
            value = evaluate(code, {"np": np} | {name: a.copy() for name, a in arrays.items()})
        if isinstance(value, tuple):
            value = dict(enumerate(value))
        named = value if isinstance(value, dict) else {"result": value}
        outputs = {str(name): np.array(part) for name, part in named.items()}
    except Exception as error:
        return Refusal(f"{type(error).__name__}: {error}")
    if any(array.dtype == object for array in outputs.values()):
        return Refusal("TypeError: an output is not an array of numbers or strings")
    return outputs


def are_close(got, want, tolerance):
    got, want = got.astype(float), want.astype(float)
    sizes = np.sort(np.abs(want[np.isfinite(want) & (want != 0)]))
    typical = sizes[(sizes.size - 1) // 2] if sizes.size else 0
    with np.errstate(all="ignore"):
        return np.isclose(got, want, tolerance, tolerance * typical, equal_nan=True)


def array_difference(got, want, precision):
    if got.dtype != want.dtype and not got.dtype.kind == want.dtype.kind == "U":
        return f"the dtype is {got.dtype}, not {want.dtype}"
    if got.shape != want.shape:
        return f"the shape is {got.shape}, not {want.shape}"
    if want.dtype.kind == "f":
        same = are_close(got, want, max(TOLERANCES[want.dtype.name], TOLERANCES[precision]))
    else:
        same = got == want
    if np.all(same):
        return None
    first = np.unravel_index(np.argmin(same), want.shape)
    return (
        f"{np.size(same) - np.count_nonzero(same)} of {want.size} differ: "
        f"{[int(i) for i in first]} is {got[first].item()!r}, not {want[first].item()!r}"
    )


def difference(got, want, precision="float64"):
    """The first way in which two dicts of outputs differ, or None."""
    if list(got) != list(want):
        return f"the outputs are {list(got)}, not {list(want)}"
    for name in want:
        if found := array_difference(got[name], want[name], precision):
            return f"output {name}: {found}"
    return None
