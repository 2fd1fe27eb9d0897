"""Runs statements in NumPy, and finds those whose answer NumPy leaves open.

Beside the true run go shadows, in which each float result is moved as far as its template's leeway
allows. A statement stands only if every shadow still has the same values, to well within the
tolerance. So sin(x) may be floored, compared or subtracted wherever its last bits do not matter.
"""

import warnings
from dataclasses import dataclass

import numpy as np
import scipy

from tests.programs.outputs import TOLERANCES, are_close

DIRECTIONS = 1, -1, None, None  # how each shadow moves its results: up, down or at random
MAX_ELEMENTS = 20_000
MAX_FLOAT16_TERMS = 16  # NumPy may round each partial sum to float16


class LeftOpen(Exception):
    """NumPy does not define the statement's result."""


class NumPyRaises(Exception):
    pass


@dataclass(frozen=True)
class Statement:
    text: str
    target: str  # the name that it binds, or writes through
    leeway: str = "="
    condition: str = "True"

    def __str__(self):
        return self.text


def is_float(value):
    return np.asarray(value).dtype.kind == "f"


def fits(value, dtype, margin=0):
    """Whether a cast is defined, as that of a NaN, or of a float out of range, is not."""
    if np.dtype(dtype).kind not in "iu" or not (is_float(value) or margin):
        return True
    limits, value = np.iinfo(dtype), np.asarray(value, float)
    return np.all((value >= limits.min + margin) & (value < limits.max - margin))


def is_product_defined(*factors):
    """A BLAS may skip its work for a lone factor of 0, and so lose a NaN."""
    has_lone_zero = any(np.size(factor) == 1 and not np.any(factor) for factor in factors)
    return not has_lone_zero or all(np.isfinite(factor).all() for factor in factors)


CONDITION_NAMES = {f.__name__: f for f in (is_float, fits, is_product_defined)} | {"np": np}


def moved(value, leeway, direction, rng):
    """A copy, in the same memory order."""
    if leeway == "=" or not is_float(value):
        return value
    array = np.array(value)
    signs = np.full(array.shape, direction) if direction else rng.choice([-1, 1], array.shape)
    if leeway != "0":
        step = max(TOLERANCES[array.dtype.name] / 8, np.finfo(array.dtype).eps)
        near = array.astype(float) * (1 + signs * step * rng.uniform(0.6, 1, array.shape))
        near = near.astype(array.dtype)
        array[...] = np.where(near == array, np.nextafter(array, np.sign(array) * np.inf), near)
        np.copyto(array, value, where=np.equal(value, 0))
    if leeway != "~":
        np.copyto(array, 0.0 * signs, where=array == 0)
    return array if isinstance(value, np.ndarray) else type(value)(array)


def are_alike(shadow, value):
    shadow, value = np.asarray(shadow), np.asarray(value)
    if (shadow.dtype, shadow.shape) != (value.dtype, value.shape):
        return False
    if shadow.tobytes() == value.tobytes():
        return True
    return is_float(value) and are_close(shadow, value, TOLERANCES[value.dtype.name] / 2).all()


def check_sums_are_tame(operands, result):
    """Moving the terms does not show what these lose, or where their partial sums overflow."""
    for operand in map(np.asarray, operands):
        is_narrow = np.float16 in (operand.dtype, result.dtype)
        if is_narrow and operand.size > MAX_FLOAT16_TERMS:
            raise LeftOpen
        sizes = np.abs(operand[np.isfinite(operand)].astype(float))
        if is_float(result) and np.any(sizes > np.sqrt(np.finfo(result.dtype).max).clip(0, 2**24)):
            raise LeftOpen


class Rehearsal:
    """After a statement that fails, its values are of no further use."""

    def __init__(self):
        self.values, self.shadows = {}, [{} for _ in DIRECTIONS]
        self.rng = np.random.default_rng(0)

    def feed(self, feeds):
        for values in self.values, *self.shadows:
            values.update({name: array.copy() for name, array in feeds.items()})

    def run(self, statement):
        """Raises LeftOpen or NumPyRaises unless the statement stands."""
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            code = compile(statement.text, "<statement>", "exec")
            self.run_truly(statement, code)
            for shadow, direction in zip(self.shadows, DIRECTIONS):
                self.run_in_shadow(statement, code, shadow, direction)

    def run_truly(self, statement, code):
        operands = [self.values[name] for name in code.co_names if name in self.values]
        try:
            is_defined = eval(statement.condition, CONDITION_NAMES | self.values)
        except Exception:
            is_defined = False
        if not is_defined:
            raise LeftOpen
        limits = "raise" if statement.leeway == "+" else "ignore"
        try:
            with np.errstate(over=limits, under=limits):
                exec(code, {"np": np, "scipy": scipy}, self.values)
        except FloatingPointError:
            raise LeftOpen from None
        except Exception as error:
            if statement.leeway == "+":  # as when weights sum to 0
                check_sums_are_tame(operands, np.float64(0))
            raise NumPyRaises from error
        value = self.values[statement.target]
        result = np.asarray(value)
        if isinstance(value, list) or result.dtype.kind not in "biuf" or result.size > MAX_ELEMENTS:
            raise LeftOpen
        if statement.leeway == "+":
            check_sums_are_tame(operands, result)

    def run_in_shadow(self, statement, code, shadow, direction):
        target, leeway = statement.target, statement.leeway
        is_write, names = target in shadow, dict(shadow)
        if leeway == "+" and not is_write:  # moving the terms shows what cancels
            for name in filter(shadow.__contains__, code.co_names):
                names[name] = moved(shadow[name], "~", None, self.rng)
        try:
            if not eval(statement.condition, CONDITION_NAMES | names):
                raise LeftOpen
            exec(code, {"np": np, "scipy": scipy}, names)
        except Exception:
            raise LeftOpen from None
        result = moved(names[target], leeway, direction, self.rng)
        if is_write and result is not names[target]:
            if not names[target].flags.writeable:  # ufunc.at writes even so
                raise LeftOpen
            names[target][...] = result
        else:
            shadow[target] = result
        if not all(
            are_alike(shadow[n], self.values[n]) for n in (shadow if is_write else [target])
        ):
            raise LeftOpen
