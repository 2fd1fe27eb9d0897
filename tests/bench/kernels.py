"""Times ops on 64 MB beside the faster of TensorFlow and NumPy, and prints the ratios.

    ./dev bench kernels [ROW...]

The peers run in this process. tensord's time is the client's clock around a HEAD of a stored graph,
which computes on stored variables and sends no body. Every answer is checked before it is timed.
Some rows also get a ceiling: the ratio of a loop from bare_loops.c and then a request for /healthz.
The loop only moves the op's bytes, or only does its multiplications.
Exits 1 when a row is under its target.
"""

import ctypes
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

import numpy as np

from tests.support.forms import NPY, from_npy, npy
from tests.support.harness import BINARY, USUAL_HEADERS, Server

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
import tensorflow as tf

RNG = np.random.default_rng(7)
AS_NPY = {"Accept": NPY["Content-Type"]}
BARE_LOOPS = ctypes.CDLL(str(Path(BINARY).with_name("libbare_loops.so")))
LEAST_WORK = {
    "transpose": BARE_LOOPS.bare_copy,
    "exp": BARE_LOOPS.bare_copy,
    "softmax": BARE_LOOPS.bare_copy,
    "add": BARE_LOOPS.bare_add,
    "matmul": BARE_LOOPS.bare_multiply,
    "chain": BARE_LOOPS.bare_read,
}
X, Y = {"variable": "0"}, {"variable": "1"}


@dataclass
class Row:
    target: float
    node: dict
    arrays: list[np.ndarray]  # X, and then Y
    tensorflow: Callable
    numpy: Optional[Callable] = None
    is_beside_numpy_alone: bool = False


def mean(target: float, array: np.ndarray, *axes: int) -> Row:
    node = {"op": "mean", "input": X, "axis": axes}
    return Row(target, node, [array], lambda x: tf.reduce_mean(x, axes), lambda x: x.mean(axes))


def segment_mean(target: float, array: np.ndarray) -> Row:
    def by_numpy(data: np.ndarray, ids: np.ndarray) -> np.ndarray:
        starts = np.flatnonzero(np.diff(ids, prepend=-1))
        return (np.add.reduceat(data, starts).T / np.diff(starts, append=len(ids))).T

    ids = np.sort(RNG.integers(len(array) // 32, size=len(array), dtype=np.int32))
    node = {"op": "segment_mean", "data": X, "segment_ids": Y}
    return Row(target, node, [array, ids], tf.math.segment_mean, by_numpy)


def all_rows() -> dict[str, Row]:
    x = RNG.standard_normal((4096, 4096), dtype=np.float32)
    y, corner = x[::-1].copy(), x[:1024, :1024].copy()
    squares = {"op": "square", "x": {"op": "subtract", "x": X, "y": Y}}
    return {
        "mean-all": mean(0.85, x, 0, 1),
        "mean-rows": mean(0.85, x, 1),
        "mean-columns": mean(1.3, x, 0),
        "mean-narrow-0": mean(5, x.reshape(-1, 4), 0),
        "mean-narrow-1": mean(2, x.reshape(-1, 4), 1),
        "mean-images": mean(2, x[:3072].reshape(64, 256, 256, 3), 1, 2),
        "segment_mean-64": segment_mean(2, x.reshape(-1, 64)),
        "segment_mean-1": segment_mean(2, x.ravel()),
        "transpose": Row(3, {"op": "transpose", "x": X}, [x], tf.transpose, lambda x: x.T.copy()),
        "add": Row(1.2, {"op": "add", "x": X, "y": Y}, [x, y], tf.add, np.add),
        "exp": Row(2, {"op": "exp", "x": X}, [x], tf.exp, np.exp),
        "softmax": Row(2, {"op": "softmax", "logits": X}, [x], tf.nn.softmax),
        "matmul": Row(
            0.9, {"op": "matmul", "a": X, "b": Y}, [corner, corner.T.copy()], tf.matmul, np.matmul
        ),
        "chain": Row(
            4,
            {"op": "mean", "input": squares},
            [x, y],
            lambda x, y: tf.reduce_mean(tf.square(x - y)),
            lambda x, y: np.mean(np.square(np.subtract(x, y))),
            is_beside_numpy_alone=True,
        ),
    }


def store_and_check(server: Server, row: Row) -> None:
    for name, array in enumerate(row.arrays):
        server.succeed("PUT", f"/variables/{name}", npy(array), NPY)
    server.succeed("PUT", "/graphs/g", {"nodes": {"out": row.node}})
    found = from_npy(server.succeed("GET", "/graphs/g/run", None, AS_NPY).body)
    exact = row.tensorflow(*(a.astype(float) if a.dtype.kind == "f" else a for a in row.arrays))
    np.testing.assert_allclose(found, exact, rtol=1e-4, atol=1e-6 * np.abs(exact).max())


def aligned_copy(array: np.ndarray) -> np.ndarray:
    room = np.empty(array.size + 16, np.float32)
    copy = room[-room.ctypes.data % 64 // 4 :][: array.size]
    copy[:] = array.ravel()
    return copy


def least_request(server: Server, loop: Callable, row: Row) -> Callable:
    arrays = [aligned_copy(row.arrays[i]) for i in (0, 0, -1)]  # the results, x and y
    arguments = [array.ctypes.data_as(ctypes.c_void_p) for array in arrays]  # which keeps each
    arguments.append(ctypes.c_size_t(arrays[0].size))

    def request() -> None:
        loop(*arguments)
        server.succeed("HEAD", "/healthz")

    return request


def measure(server: Server, row: Row, loop: Optional[Callable]) -> dict[str, float]:
    """Each side's median seconds."""
    constants = [tf.constant(array) for array in row.arrays]
    sides = {"tensord": lambda: server.succeed("HEAD", "/graphs/g/run", None, AS_NPY)}
    if loop:
        sides["least"] = least_request(server, loop, row)
    if not row.is_beside_numpy_alone:
        sides["TensorFlow"] = lambda: row.tensorflow(*constants)
    if row.numpy:
        sides["NumPy"] = lambda: row.numpy(*row.arrays)
    seconds = {side: [] for side in sides}
    for _ in range(3):
        for side, call in sides.items():
            time.sleep(0.2)  # for the last side's threads to stop spinning
            for _ in range(5):
                start = time.perf_counter()
                call()
                seconds[side].append(time.perf_counter() - start)
    return {side: statistics.median(times) for side, times in seconds.items()}


def main(names: list[str]) -> int:
    rows, met = all_rows(), []
    if unknown := set(names) - set(rows):
        sys.exit(f"there is no row {', '.join(unknown)}: expected {', '.join(rows)}")
    with Server(headers=USUAL_HEADERS) as server:
        for name in names or rows:
            row = rows[name]
            store_and_check(server, row)
            peers = measure(server, row, LEAST_WORK.get(name))
            ours, least = peers.pop("tensord"), peers.pop("least", None)
            peer = min(peers, key=peers.get)
            met.append(peers[peer] / ours >= row.target)
            print(
                f"{name:18} tensord {ours * 1e3:9.3f} ms  {peer:10} {peers[peer] * 1e3:9.3f} ms"
                f"  {peers[peer] / ours:6.2f}x  target {row.target}x{'' if met[-1] else '  UNDER'}",
                f" ceiling {peers[peer] / least:.2f}x" if least else "",
                flush=True,
            )
    print(f"{sum(met)} of {len(met)} rows meet their target")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
