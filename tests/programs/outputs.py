"""What a program gives, in tensord and in NumPy or pandas, and whether the two agree.

An answer is a dict from each output's name to an array, or else a Refusal. A table gives an item
"OUTPUT[COLUMN]" for each column, and times with a zone have " in ZONE" after their name.
"""

import ast
import contextlib
import importlib
import re
import warnings
from dataclasses import dataclass

import numpy as np

from tests.support.forms import NPY, decoded, encoded, npy

# Relative to an element's size plus its array's typical size, since sums cancel.
TOLERANCES = {"float16": 4e-3, "float32": 3e-5, "float64": 1e-11}


@dataclass(frozen=True)
class Refusal:
    why: str


def from_json(tensors):
    arrays = {name: decoded(tensor) for name, tensor in tensors.items()}
    return {name: a.astype(str) if a.dtype == object else a for name, a in arrays.items()}


def flattened(outputs):
    """The server's outputs, as tensors that have the names of an answer."""
    tensors = {}
    for name, output in outputs.items():
        columns = output.get("columns", {None: output})
        for column, tensor in columns.items():
            tensors[item_name(name, column, tensor.get("timezone"))] = tensor
    return tensors


def item_name(output, column, zone):
    return output + ("" if column is None else f"[{column}]") + (f" in {zone}" if zone else "")


def store(server, inputs):
    for name, value in inputs.items():
        if isinstance(value, dict):
            server.succeed("PUT", f"/tables/{name}", {"columns": encoded(value)})
        else:
            server.succeed("PUT", f"/variables/{name}", npy(value), NPY)


def in_tensord(server, code, feed=None):
    request = {"code": code} | ({"feed": feed} if feed else {})
    reply = server.send("POST", "/run?layout=b64", request)
    if reply.status == 422:
        return Refusal(reply.json()["detail"])
    assert reply.status == 200, f"{reply.status} {reply.body[:500]!r} for:\n{code}"
    return from_json(flattened(reply.json()))


def evaluate(code, names):
    """The value of the last expression, or of a call of the last function."""
    module = ast.parse(code)
    if isinstance(module.body[-1], ast.FunctionDef):
        last = f"{module.body[-1].name}()"
    else:
        last = compile(ast.Expression(module.body.pop().value), "<program>", "eval")
    exec(compile(module, "<program>", "exec"), names)
    return eval(last, names)


def pandas():
    """Only the oracle has it."""
    module = importlib.import_module("pandas")
    assert int(module.__version__.split(".")[0]) >= 3, "pandas 2 has other dtypes"
    return module


def column_item(output, column, values):
    """The item for a Series or an Index, in which a missing string is the empty one."""
    zone = getattr(values.dtype, "tz", None)
    if values.dtype == "str":
        return item_name(output, column, None), values.fillna("").to_numpy(str)
    array = np.array(values.array.tz_convert(None) if zone else values)
    return item_name(output, column, zone and re.sub("UTC(?=.)", "", str(zone))), array


def items_of(output, value):
    """A named index becomes the first columns, and an unnamed one is dropped."""
    pd = pandas()
    if isinstance(value, pd.Series | pd.DataFrame) and set(value.index.names) != {None}:
        value = value.to_frame(value.name or "value") if value.ndim == 1 else value
        value = value.reset_index()
    if isinstance(value, pd.DataFrame):
        return [column_item(output, str(name), column) for name, column in value.items()]
    if isinstance(value, pd.Series | pd.Index):
        return [column_item(output, None, value)]
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        name, array = column_item(output, None, pd.Series([value]))
        return [(name, array.reshape(()))]
    array = np.array(value)
    is_text = array.dtype == object and all(isinstance(item, str) for item in array.flat)
    return [(output, array.astype(str) if is_text else array)]


def in_numpy(code, inputs):
    assert np.lib.NumpyVersion(np.__version__) >= "2.0.0", "NumPy 1 promotes by other rules"
    pd = pandas()
    names = {"np": np, "pd": pd, "scipy": importlib.import_module("scipy")} | {
        name: pd.DataFrame(value) if isinstance(value, dict) else value.copy()
        for name, value in inputs.items()
    }
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(None):
            value = evaluate(code, names)
        if isinstance(value, tuple):
            value = dict(enumerate(value))
        named = value if isinstance(value, dict) else {"result": value}
        outputs = dict(item for name, part in named.items() for item in items_of(str(name), part))
    except Exception as error:
        return Refusal(f"{type(error).__name__}: {error}")
    if any(array.dtype == object for array in outputs.values()):
        return Refusal("TypeError: an output is not an array of numbers or strings")
    return outputs


def are_close(got, want, tolerance):
    wide = np.result_type(want.dtype, float)
    got, want = got.astype(wide), want.astype(wide)
    sizes = np.sort(np.abs(want[np.isfinite(want) & (want != 0)]))
    typical = sizes[(sizes.size - 1) // 2] if sizes.size else 0
    with np.errstate(all="ignore"):
        return np.isclose(got, want, tolerance, tolerance * typical, equal_nan=True)


def array_difference(got, want, precision):
    if got.dtype != want.dtype and not got.dtype.kind == want.dtype.kind == "U":
        return f"the dtype is {got.dtype}, not {want.dtype}"
    if got.shape != want.shape:
        return f"the shape is {got.shape}, not {want.shape}"
    if want.dtype.kind in "fc":
        same = are_close(got, want, max(TOLERANCES[want.real.dtype.name], TOLERANCES[precision]))
    else:
        same = (got == want) | ((got != got) & (want != want))  # NaT is like NaT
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


def verdict(got, want):
    """One of same, raises, refused and different, and why."""
    if isinstance(got, Refusal):
        return "raises" if isinstance(want, Refusal) else "refused", got.why
    if isinstance(want, Refusal):
        return "different", f"answered, where NumPy raises {want.why}"
    found = difference(got, want)
    return "different" if found else "same", found
