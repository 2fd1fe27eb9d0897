"""What Dask's workers run: requests for blocks, and the combining of their answers.

All of it can be pickled, and none of it needs Dask.
"""

from __future__ import annotations

import abc
import bisect
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Union

import numpy as np

from . import wire
from .failover import Failover
from .splitting import DESCRIPTIONS, EVERY_OUTPUT, Split
from .wire import NPZ, Array

Outputs = dict[str, Array]
Pick = Union[int, range]  # along one axis

COMBINERS: dict[str, np.ufunc] = {
    "sum": np.add,
    "min": np.minimum,
    "max": np.maximum,
    "nanmin": np.fmin,
    "nanmax": np.fmax,
}


@dataclass(frozen=True)
class Description:
    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    @property
    def ndim(self) -> int:
        return len(self.shape)


def run_text(failover: Failover, text: str, feeds: Mapping[str, object]) -> Outputs:
    body = wire.form_body({"code": text}, feeds)
    return wire.read_npz(failover.request("POST", "/run", body, NPZ, text).body)


def checked(array: Array, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Array:
    """Dask would take a block of any shape."""
    if array.dtype.kind == "U":
        array = array.astype(object)
    if (array.dtype, array.shape) != (dtype, shape):
        raise ValueError(
            f"a block is {array.dtype} {array.shape}, not {dtype} {shape}: the source has changed, "
            "the replicas' sources differ, or the program's shape depends on the data"
        )
    return array


@dataclass(frozen=True)
class Job:
    """A program that runs once for each span of a dimension."""

    failover: Failover
    split: Split = field(repr=False)
    feeds: dict[str, object] = field(repr=False)
    size: int  # of each span but the last

    @property
    def spans(self) -> list[range]:
        return [self.span(i, i + 1) for i in range(max(1, -(-self.split.length // self.size)))]

    def span(self, first: int, end: int) -> range:
        """Of the blocks from `first` up to `end`."""
        return range(self.split.length)[first * self.size : end * self.size]

    def run(self, span: range, answer: str = EVERY_OUTPUT, gap_end: int = 0) -> Outputs:
        return run_text(self.failover, self.split.text(span, answer, gap_end), self.feeds)

    def describe(self, span: range) -> dict[str, Description]:
        empties = self.run(span, DESCRIPTIONS)
        return {name: Description(empty.dtype, empty.shape[1:]) for name, empty in empties.items()}

    def partial_results(self, span: range, expected: Mapping[str, Description]) -> Outputs:
        outputs = self.run(span)
        return {name: checked(outputs[name], e.dtype, e.shape) for name, e in expected.items()}


def combine(how: str, parts: Sequence[Outputs]) -> Outputs:
    """Floats become double, so that many sums lose no digits. Cast the last result back."""

    def widened(array: Array) -> Array:
        return array.astype(np.result_type(array, float)) if array.dtype.kind in "fc" else array

    return {
        name: np.asarray(functools.reduce(COMBINERS[how], (widened(part[name]) for part in parts)))
        for name in parts[0]
    }


def take_output(name: str, dtype: np.dtype[Any], outputs: Outputs) -> Array:
    return outputs[name].astype(dtype, copy=False)


def subscript(picks: Sequence[Pick]) -> str:
    def text(pick: Pick) -> str:
        if isinstance(pick, int):
            return str(pick)
        return f"{pick.start}:{pick.stop if pick.stop >= 0 else ''}:{pick.step}"

    return f"[{', '.join(map(text, picks)) or '...'}]"


@dataclass(frozen=True)
class Remote(Description, abc.ABC):
    """What dask.array.from_array takes. Dask joins its own slices to the user's, and asks once."""

    @abc.abstractmethod
    def fetch(self, picks: list[Pick]) -> Array:
        """There is a pick for each axis, and no range is empty."""

    def __getitem__(self, index: tuple[Any, ...]) -> Array:
        """Each part is an int, a slice or, once at most, a list of positions."""
        for axis, part in enumerate(index):
            if isinstance(part, (list, np.ndarray)):
                cover = slice(min(part, default=0), max(part, default=0) + 1)
                block = self[(*index[:axis], cover, *index[axis + 1 :])]
                kept_axis = sum(isinstance(earlier, slice) for earlier in index[:axis])
                return block.take([position - cover.start for position in part], kept_axis)
        parts = index + (slice(None),) * (self.ndim - len(index))
        picks: list[Pick] = [range(size)[part] for size, part in zip(self.shape, parts)]
        shape = tuple(len(pick) for pick in picks if isinstance(pick, range))
        if 0 in shape:
            return np.empty(shape, self.dtype)
        return checked(self.fetch(picks), self.dtype, shape)


@dataclass(frozen=True)
class RemoteArray(Remote):
    """A source's array."""

    failover: Failover
    name: str

    def fetch(self, picks: list[Pick]) -> Array:
        return run_text(self.failover, f"variables[{self.name!r}]{subscript(picks)}", {})["result"]


@dataclass(frozen=True)
class RemoteOutput(Remote):
    """One output of a job, whose blocks lie end to end along an axis."""

    job: Job
    name: str
    axis: int
    starts: tuple[int, ...] = field(repr=False)  # of the blocks, along that axis

    def fetch(self, picks: list[Pick]) -> Array:
        """The program sees whole blocks, however little of its answer is asked for."""
        pick = picks[self.axis]
        ends = [pick, pick] if isinstance(pick, int) else sorted([pick[0], pick[-1]])
        first, last = (bisect.bisect_right(self.starts, end) - 1 for end in ends)
        start = self.starts[first]
        picks[self.axis] = (
            pick - start
            if isinstance(pick, int)
            else range(pick.start - start, pick.stop - start, pick.step)
        )
        answer = f"_outputs[{self.name!r}]{subscript(picks)}"
        return self.job.run(self.job.span(first, last + 1), answer)["result"]
