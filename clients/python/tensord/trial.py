"""Checks that a program gives the same answer in blocks as it does whole."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from .blocks import Description, Job, Outputs
from .splitting import MEASURES
from .wire import Array

MIN_SIDE = 8  # positions on each side of the seam that is tried
TOLERANCE = 1e-5  # of the largest magnitude: sums may round otherwise in blocks

Join = Callable[[Sequence[Outputs]], Outputs]
Descriptions = Mapping[str, Description]


def describe_blocks(job: Job) -> list[Descriptions]:
    """It asks once for each length."""
    spans = job.spans
    by_length = {len(span): job.describe(span) for span in dict.fromkeys([spans[0], spans[-1]])}
    return [by_length[len(span)] for span in spans]


def kept_axis(job: Job, name: str, whole: Description, blocks: Sequence[Description]) -> int:
    """The axis of an output along which its blocks make up the whole."""
    dimension = job.split.dimension
    if all(block == whole for block in blocks):
        raise ValueError(
            f"the program's {name} has no axis for {dimension!r}, so its blocks cannot be "
            "concatenated: use reduce, or split along a dimension that it keeps"
        )
    for axis in range(whole.ndim):
        rests = {(b.dtype, b.shape[:axis], b.shape[axis + 1 :], b.ndim) for b in [whole, *blocks]}
        if len(rests) == 1 and sum(block.shape[axis] for block in blocks) == whole.shape[axis]:
            return axis
    raise ValueError(
        f"the program's {name} has the shape {whole.shape}, which {len(blocks)} blocks like "
        f"{blocks[0].shape} do not make up: split along another dimension than {dimension!r}"
    )


def check_slices(job: Job) -> None:
    """Each block takes a slice such as [:1000] of itself, which two short blocks would not show.

    So wherever the blocks' operands add up to the whole program's, what they keep must too.
    """
    split, sites = job.split.measured()
    if not sites:
        return
    measured, spans = replace(job, split=split), job.spans

    def totals(span: range) -> Array:
        """For each site, the elements that it is given and those that it keeps."""
        measures, sums = measured.run(span, MEASURES)["result"], np.zeros((len(sites), 2), np.int64)
        np.add.at(sums, measures[:, 0], measures[:, 1:])
        return sums

    def first_fault(blocks: Array) -> str | None:
        faults = (blocks[:, 0] == whole[:, 0]) & (blocks[:, 1] != whole[:, 1])
        return sites[faults.argmax()] if faults.any() else None

    whole = totals(range(split.length))
    if not first_fault(totals(spans[0]) * (len(spans) - 1) + totals(spans[-1])):
        return
    # Bounds that follow from the data, as searchsorted's do, differ between blocks of one length.
    if site := first_fault(np.sum([totals(span) for span in spans], axis=0)):
        raise ValueError(
            f"the program's {site} counts positions of {split.dimension!r}, which start again in "
            "each block: pick by a mask of its coordinate, or split along another dimension"
        )


def agree(whole: Array, joined: Array) -> bool:
    if whole.shape != joined.shape:
        return False
    if whole.dtype.kind not in "fc":
        return np.array_equal(whole, joined, equal_nan=whole.dtype.kind in "Mm")
    tolerance = max(TOLERANCE, 4 * float(np.finfo(whole.dtype).eps))
    largest = float(np.abs(whole[np.isfinite(whole)]).max(initial=0))
    return np.allclose(whole, joined, rtol=0, atol=tolerance * largest, equal_nan=True)


def is_blank(array: Array) -> bool:
    return array.dtype.kind in "fc" and bool(np.isnan(array).all())


def try_seam(job: Job, join: Join, advice: str, with_gap: bool = False) -> None:
    """Runs the two sides of a seam between blocks apart, and then together.

    `with_gap` makes the first side NaN, which shows whether the program and `join` both skip it.
    """
    middle, side = len(job.spans) // 2, -(-MIN_SIDE // job.size)
    first = max(0, middle - side)
    spans = job.span(first, middle), job.span(middle, middle + side), job.span(first, middle + side)
    *parts, whole = (job.run(span, gap_end=spans[0].stop if with_gap else 0) for span in spans)
    place = f"{job.split.dimension} {spans[2].start}:{spans[2].stop}"
    for name, joined in join(parts).items():
        if not agree(whole[name], joined):
            raise ValueError(
                f"the program's {name} for {place} changes when that is cut in two"
                f"{', if one part is NaN' if with_gap else ''}: {advice}"
            )
        if not with_gap and is_blank(whole[name]):
            raise ValueError(
                f"the program's {name} for {place} is all NaN, as it would be if a window were "
                "longer than that: if no block depends on another, pass check=False"
            )
