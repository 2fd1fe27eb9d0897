"""Dask arrays whose blocks are requests to replicas. Dask is imported when one is made."""

from __future__ import annotations

import copy
import importlib
import itertools
import json
import math
import operator
import re
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import blocks, trial, wire
from .blocks import COMBINERS, Description, Job, Outputs, RemoteArray, RemoteOutput
from .client import Variable, variable_of
from .errors import Error
from .failover import Failover
from .source import program_of
from .splitting import Split, in_given_form, split_of
from .transport import pauses

UNCHUNKED_BLOCK = 1 << 24  # elements in a block of an array that is stored in one piece
FAN_IN = 8  # partial results that one task combines


class Replicas:
    """Servers that mount the same sources, among which Dask's tasks spread their requests.

    A request that finds one down, silent for `timeout` seconds or overloaded goes to the next, for
    up to `retries` more rounds of them all. `cafile` is a private authority's certificate, at a
    path that the workers have too.
    """

    def __init__(
        self,
        urls: str | Sequence[str],
        key: str | None = None,
        *,
        timeout: float = 60,
        retries: int = 5,
        cafile: str | None = None,
    ) -> None:
        listed = tuple(url.rstrip("/") for url in ([urls] if isinstance(urls, str) else urls))
        if not listed:
            raise ValueError("there are no URLs: expected one for each replica")
        self._failover = Failover(listed, key, timeout, retries, cafile)

    def array(self, name: str, chunks: Any = None) -> Any:
        """A source's array, in its own chunks unless told. What is not sliced away travels."""
        arrays, _ = self._listing(name)
        if name not in arrays:
            raise ValueError(f"no source lists the array {name!r}: see Client.variables()")
        array = arrays[name]
        dtype = np.dtype("object" if array.dtype == "string" else array.dtype)
        remote = RemoteArray(dtype, array.shape, self._failover, name)
        chunks = chunks or array.chunks or (-1 if dtype.hasobject else "auto")
        return from_remote(remote, chunks, task_name(name, self._failover.urls, array, chunks))

    def map_blocks(
        self,
        program: Callable[..., Any] | str,
        dimension: str,
        /,
        *,
        size: int | None = None,
        feeds: Mapping[str, ArrayLike] | None = None,
        check: bool = True,
    ) -> Any:
        """The answer of a program that keeps a dimension: a Dask array, or a tuple or dict of them.

        It runs once for each `size` positions of the dimension, and sees only those of each array
        that has it. So no position's result may depend on another block. `check` tries that now.
        """
        job = self._job(program, dimension, size, feeds)
        wholes = job.describe(range(job.split.length))
        if len(job.spans) == 1:  # there is nothing to concatenate, or to add
            return reduction(job, "sum", wholes)
        described = trial.describe_blocks(job)
        pieces = {name: [block[name] for block in described] for name in wholes}
        axes = {name: trial.kept_axis(job, name, wholes[name], pieces[name]) for name in wholes}

        def join(parts: Sequence[Outputs]) -> Outputs:
            return {n: np.concatenate([part[n] for part in parts], axes[n]) for n in axes}

        if check:
            advice = "split along another dimension, or do that step in Dask, on the result"
            trial.try_seam(job, join, advice)
        return in_given_form(
            {
                name: concatenation(job, name, wholes[name], pieces[name], axes[name])
                for name in axes
            }
        )

    def reduce(
        self,
        program: Callable[..., Any] | str,
        dimension: str,
        combine: str,
        /,
        *,
        size: int | None = None,
        feeds: Mapping[str, ArrayLike] | None = None,
        check: bool = True,
    ) -> Any:
        """As map_blocks, for a program that reduces over the dimension.

        The blocks' answers are combined by "sum", "min", "max", "nanmin" or "nanmax". For a mean,
        have the program give a sum and a count, and divide them afterwards.
        """
        advice = "for a mean, give a sum and a count, and divide after they are combined"
        if combine not in COMBINERS:
            raise ValueError(
                f"cannot combine by {combine!r}, only {', '.join(COMBINERS)}: {advice}"
            )
        job = self._job(program, dimension, size, feeds)
        wholes = job.describe(range(job.split.length))
        if any(block != wholes for block in trial.describe_blocks(job)):
            raise ValueError(f"the program's shapes depend on {dimension!r}: use map_blocks")
        if check and len(job.spans) > 1:
            trial.check_slices(job)
            join = partial(blocks.combine, combine)
            trial.try_seam(job, join, f"{combine!r} does not combine it; {advice}")
            if combine != "sum" and job.split.largest.dtype.startswith("float"):
                advice = 'combine np.nanmax by "nanmax" and np.max by "max", and so for min'
                trial.try_seam(job, join, advice, with_gap=True)
        return reduction(job, combine, wholes)

    def _listing(self, text: str) -> tuple[dict[str, Variable], set[str]]:
        """The sources' arrays and names. It waits for any that `text` may name to be listed."""
        words = re.findall(r"[\w-]+", text)
        for attempt, pause in enumerate(pauses()):
            listing = json.loads(self._failover.request("GET", "/variables").body)
            sources = listing.get("sources", [])
            down = next((s for s in sources if "error" in s and s["name"] in words), None)
            if not down:
                break
            if attempt >= self._failover.retries:
                detail = f"the source {down['name']} cannot be listed: {down['error']}"
                raise Error({"status": 503, "code": "source_unavailable", "detail": detail})
            time.sleep(pause)
        arrays = {v["name"]: variable_of(v) for v in listing["variables"] if "source" in v}
        return arrays, {source["name"] for source in sources}

    def _job(
        self,
        program: Callable[..., Any] | str,
        dimension: str,
        size: int | None,
        feeds: Mapping[str, object] | None,
    ) -> Job:
        if size is not None and operator.index(size) < 1:
            raise ValueError(f"the size is {size}: expected 1 or more positions in a block")
        code = program if isinstance(program, str) else program_of(program)
        body = wire.json_body({"code": code})
        signature = self._failover.request("POST", "/signature", body, source=code)
        if writes := json.loads(signature.body)["writes"]:
            raise ValueError(f"the program writes {writes}, but a block may run twice: only read")
        split = split_of(code, dimension, *self._listing(code))
        return Job(
            self._failover, split, copy.deepcopy(dict(feeds or {})), size or usual_size(split)
        )


def usual_size(split: Split) -> int:
    array = split.largest
    if array.chunks:
        return array.chunks[split.axes[array.name]]
    return max(1, UNCHUNKED_BLOCK * split.length // max(1, math.prod(array.shape)))


def task_name(label: str, *identity: object) -> str:
    """The same in every process. No API key goes into it."""
    return f"tensord-{label}-{importlib.import_module('dask.base').tokenize(*identity)}"


def job_name(job: Job, label: str, *identity: object) -> str:
    return task_name(label, job.failover.urls, repr(job.split), job.feeds, job.size, *identity)


def from_remote(remote: Description, chunks: object, name: str) -> Any:
    meta = np.empty((0,) * remote.ndim, remote.dtype)
    return importlib.import_module("dask.array").from_array(remote, chunks, name, meta=meta)


def concatenation(
    job: Job, name: str, whole: Description, pieces: Sequence[Description], axis: int
) -> Any:
    lengths = tuple(piece.shape[axis] for piece in pieces)
    starts = (0, *itertools.accumulate(lengths[:-1]))
    chunks = tuple(lengths if i == axis else (size,) for i, size in enumerate(whole.shape))
    remote = RemoteOutput(whole.dtype, whole.shape, job, name, axis, starts)
    return from_remote(remote, chunks, job_name(job, "map", name))


def reduction(job: Job, how: str, wholes: Mapping[str, Description]) -> object:
    """One request gives all of a block's outputs, and a tree of tasks combines them."""
    fetch, merge = job_name(job, "reduce", how), job_name(job, "combine", how)
    graph: dict[object, object] = {
        (fetch, i): (partial(job.partial_results, span, wholes),)
        for i, span in enumerate(job.spans)
    }
    level = list(graph)
    while len(level) > 1:
        groups = [level[i : i + FAN_IN] for i in range(0, len(level), FAN_IN)]
        level = [(merge, len(graph) + i) for i in range(len(groups))]
        graph |= {key: (partial(blocks.combine, how), group) for key, group in zip(level, groups)}

    def output(name: str, whole: Description) -> Any:
        layer = job_name(job, "output", how, name)
        last = {
            (layer, *[0] * whole.ndim): (partial(blocks.take_output, name, whole.dtype), *level)
        }
        chunks = tuple((size,) for size in whole.shape)
        return importlib.import_module("dask.array").Array(graph | last, layer, chunks, whole.dtype)

    return in_given_form({name: output(name, whole) for name, whole in wholes.items()})
