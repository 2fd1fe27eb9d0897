"""The rows of ops.py. A row's peer gets its arguments by position, and materialises its result."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import tensorflow as tf

STATE = "changes a variable, so its time is the store's: see state.py"
UNTIMED = {
    "placeholder": "only names a feed",
    **dict.fromkeys(["assign", "assign_add", "assign_sub", "scatter_update", "append"], STATE),
}

NO_FMA = "1 ulp without FMA, so that every CPU gives the same bits"
IN_DOUBLES = "worked out in doubles, to 0.6 ulp"
UNFUSED = ["exp", "expm1", "log", "log1p", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"]
WIDENED = ["expm1", "log1p", "tan", "atan", "atan2", "sinh", "cosh", "erf", "pow"]
EXPLAINED = {
    **{f"{op}/float64": NO_FMA for op in [*UNFUSED, "atan2", "pow"]},
    **dict.fromkeys(["asin", "acos", "atanh"], NO_FMA),
    **dict.fromkeys(WIDENED, IN_DOUBLES),
    "abs/float16": "goes through float32, where NumPy clears a bit",
    "exp/float16": "has float32's precision before it is rounded",
    "tanh/float16": "has float32's precision before it is rounded",
    "floordiv/uint8/scalar": "checks each block's divisors, and multiplies in 16 bits",
    "sum/float64": "its sum is compensated",
    "sum/int64": "detects overflow",
    "euclidean_norm": "sums in doubles, where BLAS sums in float32 and may overflow",
    "einsum/ij,ij->j": "stores the products, then sums them in doubles",
    "scatter_nd": "sums in doubles",
    "resize/bilinear": "blends in doubles, with exact weights",
    "bincount/weights": "its sums are compensated",
    "equal/string": "follows a pointer to each text, where NumPy's have a fixed width",
}


class Sparse(NamedTuple):
    indices: np.ndarray
    values: np.ndarray
    dense_shape: list[int]


@dataclass
class Row:
    name: str  # the op's, then any variation after a slash
    peer: Callable
    arguments: dict
    is_tensorflow: bool = False
    margin: float = 0  # where the peer sums in the dtype, and so errs by more than a few ulp
    summary: Callable = np.asarray  # what is compared

    @property
    def op(self) -> str:
        return self.name.partition("/")[0]


def numpy(name: str, peer: Callable, /, **arguments) -> Row:
    return Row(name, peer, arguments)


def tensorflow(name: str, peer: Callable, /, **arguments) -> Row:
    return Row(name, peer, arguments, is_tensorflow=True)


def roughly(rows: Iterator[Row]) -> list[Row]:
    return [replace(row, margin=2e-3) for row in rows]


def to_tensorflow(value):
    if isinstance(value, Sparse):
        return tf.SparseTensor(*value)
    if isinstance(value, list):
        return [to_tensorflow(item) for item in value]
    return tf.constant(value) if isinstance(value, np.ndarray) else value


def from_tensorflow(value):
    if isinstance(value, tf.SparseTensor):
        return [value.indices, value.values]
    if isinstance(value, tf.Tensor) and value.dtype == tf.string:
        return value.numpy().astype(str)
    return value


RNG = np.random.default_rng(8)
SIDE = 1000
N = SIDE * SIDE
SQUARE = [SIDE, SIDE]
BFLOAT16 = tf.bfloat16.as_numpy_dtype


def pair_of(dtype: str) -> tuple[np.ndarray, np.ndarray]:
    """Two matrices, of which the second is positive."""
    if "float" in dtype:
        pair = RNG.standard_normal(SQUARE), RNG.uniform(0.5, 2, SQUARE)
    else:
        limits = np.iinfo(dtype)
        pair = (
            RNG.integers(max(limits.min, -N), min(limits.max, N), SQUARE),
            RNG.integers(1, 100, SQUARE),
        )
    return tuple(matrix.astype(BFLOAT16 if dtype == "bfloat16" else dtype) for matrix in pair)


DTYPES = ["float32", "float64", "float16", "bfloat16", "int32", "int64", "uint8"]
PAIRS = {dtype: pair_of(dtype) for dtype in DTYPES}
X, Y = PAIRS["float32"]
FLAT, NARROW, CUBE = X.ravel(), X.reshape(-1, 4), X.reshape(100, 100, 100)
NEAR_ONE = 1 + X / 1000
UNIT = RNG.uniform(-1, 1, SQUARE).astype("float32")
MASK, OTHER_MASK = X > 0, Y > 1
POSITIONS, IDS = RNG.integers(0, N, N), RNG.integers(0, SIDE, N)
ROW_IDS = RNG.integers(0, SIDE, SIDE)


def each(op: str, dtypes: str = "") -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """The row's name and a pair of matrices, for float32 and these other dtypes."""
    yield op, X, Y
    for dtype in dtypes.split():
        yield f"{op}/{dtype}", *PAIRS[dtype]


FLOATS = "float64 float16"
INTEGERS = "int32 int64 uint8"
NUMBERS = f"{FLOATS} {INTEGERS}"


def arithmetic() -> Iterator[Row]:
    for op, peer, dtypes in [
        ("abs", np.abs, f"{NUMBERS} bfloat16"),
        ("negative", np.negative, "float16"),
        ("sign", np.sign, "int32"),
        ("square", np.square, ""),
        ("relu", lambda x: np.maximum(x, 0), "float16"),
        ("floor", np.floor, "float64"),
        ("ceil", np.ceil, ""),
        ("trunc", np.trunc, ""),
        ("round", np.rint, ""),
        ("signbit", np.signbit, ""),
        ("is_nan", np.isnan, FLOATS),
        ("is_inf", np.isinf, ""),
        ("is_finite", np.isfinite, ""),
    ]:
        yield from (numpy(name, peer, x=x) for name, x, _ in each(op, dtypes))
    for op, peer, dtypes in [
        ("add", np.add, f"{NUMBERS} bfloat16"),
        ("subtract", np.subtract, ""),
        ("multiply", np.multiply, INTEGERS),
        ("divide", np.divide, "float64 int32"),
        ("floordiv", np.floor_divide, INTEGERS),
        ("floormod", np.mod, f"float64 {INTEGERS}"),
        ("truncatemod", np.fmod, "float64 int32"),
        ("exact_floordiv", np.floor_divide, "float64"),
        ("copysign", np.copysign, ""),
        ("hypot", np.hypot, "float64"),
        ("logaddexp", np.logaddexp, "float64"),
        ("fmax", np.fmax, ""),
        ("fmin", np.fmin, ""),
        ("maximum", np.maximum, "float64 int32"),
        ("minimum", np.minimum, ""),
        ("squared_difference", lambda x, y: np.square(x - y), ""),
        ("equal", np.equal, "int64"),
        ("not_equal", np.not_equal, ""),
        ("less", np.less, NUMBERS),
        ("less_equal", np.less_equal, ""),
        ("greater", np.greater, ""),
        ("greater_equal", np.greater_equal, ""),
    ]:
        yield from (numpy(name, peer, x=x, y=y) for name, x, y in each(op, dtypes))
    for op, peer in [("floordiv", np.floor_divide), ("floormod", np.mod), ("add", np.add)]:
        yield from (numpy(f"{name}/scalar", peer, x=x, y=7) for name, x, _ in each(op, INTEGERS))
    yield numpy("less/scalar", np.less, x=X, y=0.5)
    yield numpy("add/row", np.add, x=X, y=Y[0])
    yield numpy("add/column", np.add, x=X, y=Y[:, :1].copy())
    yield numpy("add/narrow", np.add, x=NARROW, y=Y[0, :4])
    yield numpy("clip_by_value", np.clip, t=X, clip_value_min=-1, clip_value_max=1)
    for op in ["logical_and", "logical_or", "logical_xor"]:
        yield numpy(op, getattr(np, op), x=MASK, y=OTHER_MASK)
    integers, others = PAIRS["int32"]
    for op in ["bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift"]:
        yield numpy(op, getattr(np, op), x=integers, y=others % 32)
    yield numpy("invert", np.invert, x=integers)
    yield numpy("logical_not", np.logical_not, x=MASK)
    for source, target in [
        ("float32", "float64"),
        ("float64", "float32"),
        ("float32", "float16"),
        ("float16", "float32"),
        ("float32", "int32"),
        ("float64", "int64"),
        ("int32", "float32"),
        ("int64", "int32"),
        ("int32", "uint8"),
        ("uint8", "int32"),
        ("uint8", "float32"),
    ]:
        yield numpy(f"cast/{source}/{target}", np.ndarray.astype, x=PAIRS[source][0], dtype=target)


def functions() -> Iterator[Row]:
    for op in [
        "cbrt",
        "exp",
        "exp2",
        "expm1",
        "sin",
        "cos",
        "tan",
        "atan",
        "sinh",
        "cosh",
        "tanh",
        "asinh",
    ]:
        dtypes = FLOATS if op in ("exp", "tanh") else "float64"
        yield from (numpy(name, getattr(np, op), x=x) for name, x, _ in each(op, dtypes))
    for op in ["sqrt", "reciprocal", "log", "log2", "log10", "log1p", "acosh"]:
        yield from (numpy(name, getattr(np, op), x=y) for name, _, y in each(op, "float64"))
    for op in ["asin", "acos"]:
        yield numpy(op, getattr(np, op), x=UNIT)
        yield numpy(f"{op}/float64", getattr(np, op), x=UNIT.astype(float))
    for op in ["erf", "sigmoid", "softplus"]:
        yield from (
            tensorflow(name, getattr(tf.math, op), x=x) for name, x, _ in each(op, "float64")
        )
    yield tensorflow("rsqrt", tf.math.rsqrt, x=Y)
    yield from (numpy(name, np.atan2, y=x, x=y) for name, x, y in each("atan2", "float64"))
    yield from (numpy(name, np.pow, x=y, y=x) for name, x, y in each("pow", "float64"))
    yield numpy("pow/square", lambda x, y: x**y, x=X, y=2)
    yield numpy("pow/int32", np.pow, x=PAIRS["int32"][1], y=3)


def along_axes(name: str, peer: Callable, x: np.ndarray, key: str = "input") -> Iterator[Row]:
    yield numpy(f"{name}/inner", peer, **{key: x, "axis": 1})
    yield numpy(f"{name}/outer", peer, **{key: x, "axis": 0})


def reductions() -> Iterator[Row]:
    for op, peer, x in [
        *((op, getattr(np, op), X) for op in ["mean", "sum", "min", "max", "std", "median"]),
        ("variance", np.var, X),
        ("prod", np.prod, NEAR_ONE),
        ("count_nonzero", np.count_nonzero, X),
        ("all", np.all, Y > 0),
        ("any", np.any, Y < 0),
        ("euclidean_norm", lambda x, axis=None: np.linalg.norm(x, axis=axis), X),
    ]:
        yield numpy(op, peer, input=x)
        yield from along_axes(op, peer, x)
    for dtype in ["float64", "int32", "int64"]:
        yield numpy(f"sum/{dtype}", np.sum, input=PAIRS[dtype][1])
    for dtype in NUMBERS.split():
        yield numpy(f"max/{dtype}", np.max, input=PAIRS[dtype][0])
    yield numpy("mean/float16", np.mean, input=PAIRS["float16"][1])
    yield numpy("count_nonzero/bool", np.count_nonzero, input=MASK)
    yield from along_axes("mean/narrow", np.mean, NARROW)
    yield numpy("mean/skip_nan", lambda x, _: np.nanmean(x), input=X, skip_nan=True)
    yield tensorflow("logsumexp", tf.reduce_logsumexp, input=X, axis=1)
    yield numpy("quantile", np.quantile, input=X, q=[0.1, 0.5, 0.9])
    yield numpy("quantile_bounds", quantile_bounds, input=FLAT, q=0.9)
    yield numpy("wrapping_sum", lambda x: x.sum(dtype=np.int64), input=PAIRS["uint8"][0])
    yield numpy("assert", lambda x, holds: x if holds.all() else None, input=X, condition=Y > 0)
    yield from along_axes("cummin", np.minimum.accumulate, X, "x")
    yield from along_axes("cummax", np.maximum.accumulate, X, "x")
    for op in ["argmax", "argmin"]:
        yield numpy(op, getattr(np, op), input=FLAT)
    yield from along_axes("argmax", np.argmax, X)
    yield from (
        numpy(name, np.cumsum, x=y.ravel()) for name, _, y in each("cumsum", "float64 int64")
    )
    yield from along_axes("cumsum", np.cumsum, X, "x")
    yield from along_axes("cumprod", np.cumprod, NEAR_ONE, "x")
    yield numpy("moving_mean", moving_mean, input=FLAT, window=50)
    yield from windows()
    yield from filters()
    for op in ["softmax", "log_softmax"]:
        yield tensorflow(op, getattr(tf.nn, op), logits=X)
    yield tensorflow("softmax/outer", tf.nn.softmax, logits=X, axis=0)
    yield tensorflow("l2_normalize", tf.math.l2_normalize, x=X, axis=1)


def quantile_bounds(x: np.ndarray, q: float) -> list:
    rank, fraction = divmod(q * (x.size - 1), 1)
    neighbours = [int(rank), int(rank) + 1]
    return [*np.partition(x, neighbours)[neighbours], fraction]


def filters() -> Iterator[Row]:
    x, taps = FLAT.astype(float), np.hanning(33)

    def around(x: np.ndarray, size: int) -> np.ndarray:
        return np.lib.stride_tricks.sliding_window_view(np.pad(x, size // 2, "symmetric"), size)

    def peaks(x: np.ndarray) -> list:
        found = np.flatnonzero((x[1:-1] > x[:-2]) & (x[1:-1] > x[2:])) + 1
        return [found, found[:0], found[:0]]

    def running_sum(x: np.ndarray, _b: list, _a: list) -> list:
        sums = np.cumsum(x)
        return [sums, sums[-1:]]

    rows = [
        numpy("convolve", np.convolve, input=x, kernel=taps),
        numpy("correlate", partial(np.correlate, mode="full"), input=x, kernel=taps),
        numpy("weighted_filter", lambda x, w: around(x, len(w)) @ w, input=x, weights=taps),
        numpy("uniform_filter", lambda x, size: around(x, size).mean(1), input=x, size=9),
        numpy("rank_filter", lambda x, size: np.median(around(x, size), 1), input=x, size=9),
        numpy("iir_filter", running_sum, input=x, b=[1, 0], a=[1, -1]),
        numpy("find_peaks", peaks, input=x),
    ]
    return (replace(row, margin=1e-9) for row in rows)


def windows() -> Iterator[Row]:
    x, runs = FLAT.astype(float), np.sort(IDS)
    reductions = {"sum": np.nansum, "mean": np.nanmean, "min": np.nanmin, "max": np.nanmax}
    reductions |= {"variance": np.nanvar, "std": np.nanstd, "quantile": np.nanmedian}
    for name, reduction in reductions.items():
        peer = partial(rolling, reduction)
        yield replace(numpy(f"rolling_{name}", peer, input=x, before=9), margin=1e-9)
    yield numpy("window_bounds", window_bounds, keys=runs, back=3, ahead=3)
    for name, peer in ("mean", exponential_mean), ("variance", exponential_variance):
        yield replace(numpy(f"exponential_{name}", peer, input=x, alpha=0.5), margin=1e-9)
    for name in ["sum", "prod", "min", "max"]:
        ufunc = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}[name]
        peer = partial(segment_scan, ufunc)
        yield numpy(f"segment_cum{name}", peer, data=POSITIONS, segment_ids=runs)


def rolling(reduction: Callable, x: np.ndarray, before: int) -> np.ndarray:
    padded = np.pad(x, (before, 0), constant_values=np.nan)
    return reduction(np.lib.stride_tricks.sliding_window_view(padded, before + 1), 1)


def window_bounds(keys: np.ndarray, back: int, ahead: int) -> list[np.ndarray]:
    rows = np.arange(keys.size)
    ends = keys.searchsorted(keys + ahead, "right")
    return [rows - keys.searchsorted(keys - back), ends - rows - 1]


def decayed_sums(x: np.ndarray, factor: float) -> np.ndarray:
    """For a factor of at most a half, whose later powers vanish in a double."""
    return np.convolve(x, factor ** np.arange(60))[: x.size]


def exponential_mean(x: np.ndarray, alpha: float) -> np.ndarray:
    return decayed_sums(x, 1 - alpha) / decayed_sums(np.ones_like(x), 1 - alpha)


def exponential_variance(x: np.ndarray, alpha: float) -> np.ndarray:
    ones = np.ones_like(x)
    freedom = 1 - decayed_sums(ones, (1 - alpha) ** 2) / decayed_sums(ones, 1 - alpha) ** 2
    with np.errstate(invalid="ignore"):
        return (exponential_mean(x * x, alpha) - exponential_mean(x, alpha) ** 2) / freedom


def segment_scan(ufunc: np.ufunc, x: np.ndarray, ids: np.ndarray) -> np.ndarray:
    parts = np.split(x, np.flatnonzero(np.diff(ids)) + 1)
    return np.concatenate([ufunc.accumulate(part) for part in parts])


def moving_mean(x: np.ndarray, window: int) -> np.ndarray:
    sums = np.cumsum(x, dtype=float)
    sums[window:] -= sums[:-window]
    sums[:window] /= np.arange(1, window + 1)
    sums[window:] /= window
    return sums.astype(x.dtype)


def group_quantiles(x: np.ndarray, ids: np.ndarray, q: float) -> np.ndarray:
    groups = np.split(x[np.argsort(ids)], np.cumsum(np.bincount(ids))[:-1])
    return np.array([np.quantile(group, q) for group in groups])


def group_ids(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    _, firsts, ids = np.unique(keys, return_index=True, return_inverse=True)
    return ids, firsts


def look_up(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(right)
    return np.arange(len(left)), order[np.searchsorted(right, left, sorter=order)]


def group_variances(x: np.ndarray, ids: np.ndarray) -> np.ndarray:
    sizes = np.bincount(ids)
    return np.bincount(ids, (x - (np.bincount(ids, x) / sizes)[ids]) ** 2) / sizes


def group_firsts(x: np.ndarray, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    firsts = np.unique(ids, return_index=True)[1]
    return x[firsts], firsts


def group_ranks(ids: np.ndarray) -> np.ndarray:
    sizes = np.bincount(ids)
    return np.argsort(np.argsort(ids, kind="stable")) - (np.cumsum(sizes) - sizes)[ids]


def scatter(indices: np.ndarray, updates: np.ndarray, shape: list[int]) -> np.ndarray:
    sums = np.zeros(shape, updates.dtype)
    np.add.at(sums, indices[:, 0], updates)
    return sums


def grouping() -> Iterator[Row]:
    flat, wide = NEAR_ONE.ravel(), NEAR_ONE.reshape(-1, 100)
    wide_ids = RNG.permutation(len(wide)) % 100
    runs, wide_runs = np.sort(IDS), np.sort(wide_ids)
    for kind in ["sum", "mean", "prod", "min", "max"]:
        op = f"segment_{kind}"
        yield tensorflow(op, getattr(tf.math, op), data=flat, segment_ids=runs)
        yield tensorflow(f"{op}/wide", getattr(tf.math, op), data=wide, segment_ids=wide_runs)
        op = f"unsorted_segment_{kind}"
        peer = getattr(tf.math, op)
        yield tensorflow(op, peer, data=flat, segment_ids=IDS, num_segments=SIDE)
        yield tensorflow(f"{op}/wide", peer, data=wide, segment_ids=wide_ids, num_segments=100)
    picks = RNG.permutation(len(wide))
    for kind in ["sum", "mean", "sqrt_n"]:
        peer = getattr(tf.sparse, f"segment_{kind}")
        yield tensorflow(
            f"sparse_segment_{kind}", peer, data=wide, indices=picks, segment_ids=wide_runs
        )
    yield numpy("unsorted_segment_quantile", group_quantiles, data=FLAT, segment_ids=IDS, q=0.9)
    yield numpy("group_ids", group_ids, keys=IDS)
    yield numpy("join_indices", look_up, left=IDS, right=RNG.permutation(SIDE))
    grouped = {"data": FLAT.astype(float), "segment_ids": IDS}
    yield numpy("unsorted_segment_count", lambda x, ids: np.bincount(ids[x == x]), **grouped)
    yield numpy("unsorted_segment_variance", group_variances, **grouped)
    yield numpy("unsorted_segment_std", lambda *pair: group_variances(*pair) ** 0.5, **grouped)
    yield numpy("unsorted_segment_pick", group_firsts, **grouped)
    yield numpy("unsorted_segment_rank", group_ranks, segment_ids=IDS)
    yield numpy("reduceat", np.add.reduceat, data=flat, indices=np.arange(0, N, SIDE))
    yield numpy("bincount", np.bincount, arr=IDS)
    yield numpy("bincount/weights", np.bincount, arr=IDS, weights=PAIRS["float64"][0].ravel())
    yield numpy(
        "histogram_fixed_width",
        lambda x, span, bins: np.histogram(x, bins, span)[0],
        values=X,
        value_range=[-8, 8],
        nbins=64,
    )
    yield numpy("histogram_bin_edges", np.histogram_bin_edges, values=X, nbins=64)
    yield numpy(
        "histogram",
        lambda x, edges: np.histogram(x, len(edges) - 1, (edges[0], edges[-1]))[0],
        values=X,
        edges=np.linspace(-8, 8, 65),
    )
    for name, updates, _ in each("scatter_nd", "int32"):
        yield numpy(name, scatter, indices=POSITIONS[:, None], updates=updates.ravel(), shape=[N])
    yield numpy("scatter_nd/rows", scatter, indices=ROW_IDS[:, None], updates=X, shape=SQUARE)


def ordering() -> Iterator[Row]:
    def argsort(x: np.ndarray, axis: int = -1) -> np.ndarray:
        return np.argsort(x, axis, stable=True)

    yield from (numpy(name, np.sort, values=x.ravel()) for name, x, _ in each("sort", NUMBERS))
    yield from along_axes("sort", np.sort, X, "values")
    yield numpy("sort/narrow", np.sort, values=NARROW)
    yield from (
        numpy(name, argsort, values=x.ravel()) for name, x, _ in each("argsort", "int64 uint8")
    )
    yield numpy("argsort/inner", argsort, values=X)
    yield tensorflow("top_k", tf.math.top_k, input=FLAT, k=100)
    yield tensorflow("top_k/inner", tf.math.top_k, input=X, k=10)
    yield tensorflow("unique", tf.unique_with_counts, x=IDS)
    yield tensorflow("unique/distinct", tf.unique_with_counts, x=FLAT)
    yield numpy("searchsorted", np.searchsorted, sorted_sequence=np.sort(X[0]), values=FLAT)


def copied(view: Callable) -> Callable:
    return lambda *arguments: np.ascontiguousarray(view(*arguments))


def replaced(x: np.ndarray, index: object, updates: np.ndarray) -> np.ndarray:
    copy = x.copy()
    copy[index] = updates
    return copy


def updating() -> Iterator[Row]:
    yield numpy("checked_cast", np.ndarray.astype, x=X, dtype="int32")
    yield numpy("repeat", np.repeat, input=X[:100], repeats=10, axis=0)
    yield numpy("repeat/each", np.repeat, input=FLAT, repeats=IDS % 3)
    yield numpy(
        "resolve_indices", lambda i, n: np.where(i < 0, i + n, i), indices=POSITIONS - 9, size=N
    )
    yield numpy(
        "as_strided",
        lambda x, *_: np.lib.stride_tricks.sliding_window_view(x, 10).copy(),
        input=FLAT[:100009],
        shape=[100000, 10],
        strides=[1, 1],
    )
    yield numpy(
        "as_strided_update",
        lambda x, *given: replaced(x, np.s_[:, ::2], given[-1]),
        input=X,
        shape=[SIDE, SIDE // 2],
        strides=[SIDE, 2],
        updates=Y[:, ::2].copy(),
    )
    for name, x, at in [("", FLAT, POSITIONS), ("/rows", X, ROW_IDS)]:
        yield numpy(
            f"tensor_scatter_nd_update{name}",
            lambda x, at, new: replaced(x, at[:, 0], new),
            tensor=x,
            indices=at[:, None],
            updates=x,
        )


def movement() -> Iterator[Row]:
    yield from updating()
    yield numpy("reshape", np.reshape, tensor=X, shape=[-1, 500])
    yield numpy("expand_dims", np.expand_dims, input=X, axis=0)
    yield numpy("squeeze", np.squeeze, input=X[None])
    for op, peer in [
        ("identity", np.asarray),
        ("shape", np.shape),
        ("rank", np.ndim),
        ("size", np.size),
    ]:
        yield numpy(op, peer, input=X)
    yield from (
        numpy(name, copied(np.transpose), x=x) for name, x, _ in each("transpose", "float64 uint8")
    )
    yield numpy("transpose/narrow", copied(np.transpose), x=NARROW)
    yield numpy("transpose/cube", copied(np.transpose), x=CUBE, perm=[1, 0, 2])
    yield from along_axes("reverse", copied(np.flip), X, "tensor")
    yield numpy("roll", np.roll, input=X, shift=7, axis=1)
    yield numpy("tile", np.tile, input=X[:100, :100].copy(), multiples=[10, 10])
    yield numpy("broadcast_to", copied(np.broadcast_to), input=X[0], shape=SQUARE)
    yield numpy("broadcast_to/column", copied(np.broadcast_to), input=X[0, :, None], shape=SQUARE)
    for mode in ["constant", "reflect"]:
        yield numpy(f"pad/{mode}", np.pad, tensor=X, paddings=[[2, 2], [3, 3]], mode=mode)
    halves = [X[:500], Y[:500]]
    yield from along_axes("concat", np.concatenate, halves, "values")
    yield numpy("stack", np.stack, values=halves)
    yield numpy("stack/inner", np.stack, values=halves, axis=2)
    yield numpy(
        "unstack",
        lambda x, axis: [y.copy() for y in np.unstack(x, axis=axis)],
        value=NARROW,
        axis=1,
    )
    yield numpy(
        "split",
        lambda *given: [y.copy() for y in np.split(*given)],
        value=X,
        num_or_size_splits=4,
        axis=1,
    )
    yield numpy(
        "index", lambda x, _: x[::2, ::2].copy(), input=np.tile(X, (2, 2)), slice="::2, ::2"
    )
    yield numpy("slice", lambda x, *_: x[1:, 1:].copy(), input=X, begin=[1, 1], size=[-1, -1])
    yield numpy("gather", np.take, params=FLAT, indices=POSITIONS)
    yield numpy("gather/outer", np.take, params=X, indices=ROW_IDS, axis=0)
    yield numpy("gather/inner", np.take, params=X, indices=ROW_IDS, axis=1)
    yield numpy(
        "gather_nd",
        lambda x, at: x[at[:, 0], at[:, 1]],
        params=X,
        indices=RNG.integers(0, SIDE, (N, 2)),
    )
    yield numpy("boolean_mask", lambda x, mask: x[mask], tensor=X, mask=MASK)
    yield numpy("boolean_mask/rows", lambda x, mask: x[mask], tensor=X, mask=MASK[0])
    yield numpy(
        "unravel_index",
        lambda at, dims: np.stack(np.unravel_index(at, dims)),
        indices=POSITIONS,
        dims=SQUARE,
    )
    yield numpy("where", np.where, condition=MASK, x=X, y=Y)
    yield numpy("where/indices", np.argwhere, condition=MASK)
    yield tensorflow(
        "one_hot",
        lambda at, depth, _: tf.one_hot(at, depth),
        indices=ROW_IDS,
        depth=SIDE,
        dtype="float32",
    )


def moments(x: np.ndarray) -> np.ndarray:
    return np.array([x.size, x.mean(dtype=float), x.std(dtype=float)])


def creation() -> Iterator[Row]:
    single = {"dtype": "float32"}
    yield numpy(
        "constant",
        lambda value, shape, dtype: np.full(shape, value, dtype),
        value=3,
        shape=SQUARE,
        **single,
    )
    yield numpy("fill", np.full, dims=SQUARE, value=3, **single)
    yield numpy("zeros", lambda shape, dtype: np.full(shape, 0, dtype), shape=SQUARE, **single)
    yield numpy("ones", np.ones, shape=SQUARE, **single)
    yield numpy("zeros_like", np.zeros_like, input=X)
    yield numpy("ones_like", np.ones_like, input=X)
    for dtype in ["float32", "int64"]:
        yield numpy(
            f"range/{dtype}",
            lambda limit, dtype: np.arange(limit, dtype=dtype),
            limit=N,
            dtype=dtype,
        )
    yield numpy("linspace", np.linspace, start=0, stop=1, num=N)
    yield numpy("eye", lambda rows, dtype: np.eye(rows, dtype=dtype), num_rows=SIDE, **single)
    for op, peer in [("random_uniform", RNG.random), ("random_normal", RNG.standard_normal)]:
        for dtype in ["float32", "float64"]:
            yield Row(
                f"{op}/{dtype}",
                peer,
                {"shape": SQUARE, "dtype": dtype},
                margin=0.01,
                summary=moments,
            )


def factorisations() -> Iterator[Row]:
    """Of many small matrices. Where vectors have a free sign, only the values are found."""
    a = X.reshape(-1, 10, 10).astype(float)
    gram, rhs, none = a @ a.swapaxes(1, 2) + np.eye(10), a[..., :2].copy(), np.zeros(0)
    yield numpy("matrix_solve", np.linalg.solve, matrix=gram, rhs=rhs)
    yield numpy("matrix_inverse", np.linalg.inv, input=gram)
    yield numpy("matrix_determinant", np.linalg.det, input=gram)
    yield numpy("log_matrix_determinant", lambda x: [*np.linalg.slogdet(x)], input=gram)
    yield numpy("cholesky", np.linalg.cholesky, input=gram)
    yield numpy("qr", lambda x: [*np.linalg.qr(x)], input=a)
    yield numpy(
        "svd",
        lambda x, uv: [np.linalg.svd(x, compute_uv=uv), none, none],
        input=a,
        compute_uv=False,
    )
    yield numpy(
        "self_adjoint_eig", lambda x, _: [np.linalg.eigvalsh(x), none], input=gram, compute_v=False
    )
    yield numpy(
        "eig",
        lambda x, _: [np.linalg.eigvals(x) + 0j, none + 0j],
        input=np.triu(a),
        compute_v=False,
    )
    yield numpy(
        "matrix_solve_ls",
        lambda x, y: [np.linalg.lstsq(x, y, rcond=None)[i] for i in (0, 1, 3)],
        matrix=a.reshape(-1, 10),
        rhs=Y.reshape(-1, 10)[:, :1].astype(float),
    )


def linear_algebra() -> Iterator[Row]:
    yield from factorisations()
    yield from (numpy(name, np.matmul, a=x, b=y) for name, x, y in each("matmul", "float64"))
    yield numpy("matmul/vector", np.matmul, a=X, b=Y[0, :, None])
    yield numpy("matmul/batch", np.matmul, a=CUBE, b=CUBE)
    yield numpy("matmul/small", np.matmul, a=X.reshape(-1, 4, 4), b=Y.reshape(-1, 4, 4))
    whole = PAIRS["int32"][1]
    yield numpy("matmul/int32", np.matmul, a=whole, b=whole[:, :16].copy())
    for equation in ["ij,jk->ik", "ij,ij->i", "ij,ij->j", "ij,ij->"]:
        yield numpy(
            f"einsum/{equation}",
            lambda text, inputs: np.einsum(text, *inputs, optimize=text.endswith("ik")),
            equation=equation,
            inputs=[X, Y],
        )


def images() -> Iterator[Row]:
    image = RNG.random((600, 600, 3), "float32")
    yield tensorflow("rgb_to_grayscale", tf.image.rgb_to_grayscale, images=image)
    for method, side in [("bilinear", 800), ("nearest", 800), ("area", 224)]:
        yield tensorflow(
            f"resize/{method}", tf.image.resize, images=image, size=[side, side], method=method
        )


def strings() -> Iterator[Row]:
    texts = POSITIONS.astype("U6")
    yield numpy("string_length", np.strings.str_len, input=texts)
    for op, peer in ("starts_with", np.strings.startswith), ("ends_with", np.strings.endswith):
        yield numpy(f"string_{op}", peer, input=texts, part="12")
    yield numpy(
        "string_contains", lambda *given: np.strings.find(*given) >= 0, input=texts, part="12"
    )
    yield numpy("string_strip", np.strings.strip, input=texts, characters="1")
    yield numpy("string_lower", np.strings.lower, input=texts)
    yield numpy("string_upper", np.strings.upper, input=texts)
    yield numpy("string_join", lambda inputs: np.strings.add(*inputs), inputs=[texts, texts])
    yield tensorflow("string_to_number", tf.strings.to_number, input=texts, dtype="float32")
    yield tensorflow(
        "substr",
        lambda *given: tf.strings.substr(*given, unit="UTF8_CHAR"),
        input=texts,
        pos=1,
        len=3,
    )
    yield numpy("equal/string", np.equal, x=texts, y="123456")
    yield numpy("sort/string", np.sort, values=texts[: N // 4])


def times() -> Iterator[Row]:
    """Ascending, as a log has them. The zone keeps one offset, as NumPy has no others."""
    t = np.datetime64("2024-01-01", "us") + np.arange(N) * np.timedelta64(20, "s")
    shift, zone = np.timedelta64(9, "h"), "Asia/Tokyo"
    yield numpy("bitcast", lambda x, dtype: x.view(dtype), input=t, dtype="int64")
    yield numpy("as_string", lambda x: x.astype(str), input=POSITIONS)
    yield numpy("time_format", np.datetime_as_string, input=t)
    yield numpy("string_to_time", lambda x: x.astype(t.dtype), input=t.astype(str))
    yield numpy("time_floor", lambda x, _: x.astype("M8[D]").astype(t.dtype), input=t, unit="day")
    yield numpy(
        "time_field", lambda x, _: x.astype("M8[Y]").astype(float) + 1970, input=t, field="year"
    )
    yield numpy("utc_to_local", lambda x, _: x + shift, input=t, timezone=zone)
    yield numpy("local_to_utc", lambda x, _: x - shift, input=t, timezone=zone)
    yield numpy("time_add", np.add, x=t, y=t - t[0])
    yield numpy("time_subtract", np.subtract, x=t, y=t[::-1].copy())


def sparse_matrix(side: int, entries: int) -> Sparse:
    offsets = np.sort(RNG.choice(side * side, entries, replace=False))
    return Sparse(np.stack(np.divmod(offsets, side), 1), Y.ravel()[:entries], [side, side])


def sparse() -> Iterator[Row]:
    a, b, small = (
        sparse_matrix(10_000, N // 2),
        sparse_matrix(10_000, N // 2),
        sparse_matrix(SIDE, N // 10),
    )
    yield tensorflow("sparse_to_dense", tf.sparse.to_dense, input=small)
    yield tensorflow("dense_to_sparse", tf.sparse.from_dense, input=X * (X > 1.3))
    yield tensorflow("sparse_reshape", tf.sparse.reshape, input=a, shape=[1000, -1])
    yield tensorflow("sparse_transpose", tf.sparse.transpose, input=a)
    yield tensorflow("sparse_reduce_sum", tf.sparse.reduce_sum, input=a, axis=1)
    yield tensorflow("sparse_add", tf.sparse.add, a=a, b=b)
    yield tensorflow(
        "sparse_dense_matmul", tf.sparse.sparse_dense_matmul, a=a, b=X[:160].reshape(-1, 16)
    )


def spectra() -> Iterator[Row]:
    signals = PAIRS["float64"][0]
    for name in ["fft", "ifft", "rfft", "irfft"]:
        yield numpy(name, getattr(np.fft, name), input=signals)
        yield numpy(f"{name}2d", getattr(np.fft, f"{name}2"), input=signals)
    yield numpy("rfft/long", np.fft.rfft, input=signals.ravel())
    yield numpy("fft/prime", np.fft.fft, input=signals.ravel()[:100_003])


def complex_numbers() -> Iterator[Row]:
    z = X + 1j * Y
    yield numpy("complex", lambda real, imag: real + 1j * imag, real=X, imag=Y)
    yield numpy("real", lambda z: z.real.copy(), input=z)
    yield numpy("imag", lambda z: z.imag.copy(), input=z)
    yield numpy("conj", np.conj, input=z)
    yield numpy("angle", np.angle, input=z)
    yield numpy("abs/complex64", np.abs, x=z)
    yield numpy("multiply/complex64", np.multiply, x=z, y=z)


def all_rows() -> list[Row]:
    exact = [*arithmetic(), *functions(), *ordering(), *movement(), *creation(), *strings()]
    exact += [*times(), *complex_numbers()]
    rough = [*reductions(), *grouping(), *linear_algebra(), *spectra(), *images(), *sparse()]
    return exact + roughly(rough)
