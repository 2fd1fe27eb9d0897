"""The sorted, unsorted and sparse segment ops."""

import math

import numpy as np

from tests.support.differential import FLOATS, INTEGERS, NUMBERS, DifferentialTest
from tests.support.forms import encoded
from tests.support.harness import Server

TOLERANCE = {"float16": 1e-3, "float32": 2e-7, "float64": 1e-13}
UFUNCS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}

# Rows, their shape and segments: tiny and long segments, moved and picked rows, several digits.
LAYOUTS = [
    (300_000, (), 3),
    (150_000, (), 70_000),
    (50, (), 5000),
    (20_000, (3,), 100),
    (9000, (40,), 2),
    (300, (2, 650), 7),
]


def grouped(ufunc, data, ids, count, empty):
    """Floats are reduced in extended precision."""
    order = np.flatnonzero(ids >= 0)
    order = order[np.argsort(ids[order], kind="stable")]
    present, starts = np.unique(ids[order], return_index=True)
    wide = np.longdouble if data.dtype.kind == "f" else data.dtype
    result = np.full((count, *data.shape[1:]), empty, wide)
    result[present] = ufunc.reduceat(data[order], starts, dtype=wide)
    return result


def per_row(counts, like):
    return counts.reshape(-1, *[1] * (like.ndim - 1))


class Unsorted(DifferentialTest):
    def test_sums_and_means_in_every_layout(self):
        for (rows, trailing, count), dtype in zip(LAYOUTS * 2, FLOATS * 2 + FLOATS[::-1] * 2):
            data, ids = self.values(dtype, (rows, *trailing)), self.rng.integers(-1, count, rows)
            sums = grouped(np.add, data, ids, count, 0)
            sizes = per_row(np.bincount(ids[ids >= 0], minlength=count).clip(1), sums)
            for op, want, skip_nan in ("sum", sums, False), ("mean", sums / sizes, rows % 7 > 3):
                with self.subTest(op=op, rows=rows, dtype=dtype):
                    arguments = {"segment_ids": ids, "num_segments": count, "skip_nan": skip_nan}
                    got = self.call(f"unsorted_segment_{op}", data=data, **arguments)
                    self.assert_same(got, want.astype(dtype), TOLERANCE[dtype], 1e-15)

    def test_integer_sums_in_every_layout(self):
        for rows, trailing, count in LAYOUTS:
            data, ids = self.values("int32", (rows, *trailing)), self.rng.integers(-1, count, rows)
            got = self.call("unsorted_segment_sum", data=data, segment_ids=ids.astype("int32"))
            self.assert_same(got, grouped(np.add, data, ids, ids.max() + 1, 0))

    def test_integer_sums_at_the_ends_of_each_range(self):
        for dtype in INTEGERS:
            limits, ids = np.iinfo(dtype), np.arange(2050) % 1025
            for end, step in (limits.max, 1), (limits.min, -1 if limits.min else 0):
                data = np.zeros(2050, dtype)
                data[[1024, -1]] = end - step, step
                got = self.call("unsorted_segment_sum", data=data, segment_ids=ids)
                self.assert_same(got, np.array([0] * 1024 + [end], dtype))
                data[1024] = end
                if step:
                    self.refused("unsorted_segment_sum", "bad_value", data=data, segment_ids=ids)

    def test_extremes_of_every_dtype(self):
        for dtype in NUMBERS:
            limits = np.finfo(dtype) if dtype in FLOATS else np.iinfo(dtype)
            data, ids = self.values(dtype, (900, 2), True), self.rng.integers(-1, 300, 900)
            empties = {"min": limits.max, "max": limits.min, "prod": 1}
            for op, empty in (empties | ({"sum": 0} if dtype in FLOATS else {})).items():
                with self.subTest(op=op, dtype=dtype):
                    arguments = {"data": data, "segment_ids": ids, "num_segments": 310}
                    got = self.call(f"unsorted_segment_{op}", **arguments)
                    want = grouped(UFUNCS[op], data, ids, 310, empty).astype(dtype)
                    tolerance = TOLERANCE.get(dtype, 0)
                    self.assert_same(got, want, tolerance, 1e-300 if tolerance else 0)

    def test_bfloat16_has_its_own_extreme(self):
        body = {"data": [1], "segment_ids": [1], "dtype": "bfloat16"}
        reply = self.server.send("POST", "/unsorted_segment_min?layout=b64", body)
        self.assertEqual(reply.json()["b64"], "f3+APw==")  # 0x7F7F, then 0x3F80

    def test_float64_is_exact_and_does_not_overflow(self):
        data, ids = [1e308, 1e16, 1e308, 1.0, -1e16], [0, 1, 0, 1, 1]
        got = self.call("unsorted_segment_mean", data=data, segment_ids=ids)
        self.assert_same(got, [1e308, 1 / 3])
        data = self.rng.standard_normal(400_000) * 10.0 ** self.rng.integers(-8, 8, 400_000)
        ids = np.arange(400_000) % 2
        got = self.call("unsorted_segment_sum", data=data, segment_ids=ids)
        self.assert_same(got, [math.fsum(data[::2]), math.fsum(data[1::2])])

    def test_the_bits_ignore_threads_and_instruction_sets(self):
        data, ids = self.values("float32", 400_000), self.rng.integers(0, 9, 400_000)
        first = self.call("unsorted_segment_mean", data=data, segment_ids=ids)
        self.server = Server("--threads", 1, "--isa", "baseline")
        self.addCleanup(self.server.close)
        self.assert_same(self.call("unsorted_segment_mean", data=data, segment_ids=ids), first)

    def test_options(self):
        arguments = {"data": [1, None, 3, None], "segment_ids": [2, 2, 2, 0], "empty_value": -1}
        got = self.call("unsorted_segment_mean", **arguments, skip_nan=True)
        self.assert_same(got, [np.nan, -1, 2])
        got = self.call("unsorted_segment_sum", **arguments, dtype="float32")
        self.assert_same(got, np.float32([np.nan, -1, np.nan]))

    def test_ids_of_any_rank(self):
        data = np.arange(8).reshape(2, 2, 2)
        got = self.call("unsorted_segment_sum", data=data, segment_ids=[[1, 0], [-1, 1]])
        self.assert_same(got, [[2, 3], [6, 8]])
        got = self.call("unsorted_segment_sum", data=data, segment_ids=1)
        self.assert_same(got, np.stack([0 * data, data]))

    def test_nothing_to_group(self):
        got = self.call("unsorted_segment_prod", data=[5, 6], segment_ids=[-1, -9], num_segments=2)
        self.assert_same(got, [1.0, 1.0])
        self.assert_same(self.call("unsorted_segment_sum", data=[5], segment_ids=[-7]), [])
        vast = np.zeros((10**12, 0))
        got = self.call("unsorted_segment_sum", data=vast, segment_ids=vast, num_segments=1)
        self.assert_same(got, [0.0])

    def test_errors(self):
        op = "unsorted_segment_sum"
        problem = self.refused(op, "bad_value", data=[1, 2], segment_ids=[0, 2], num_segments=2)
        self.assertIn("segment_ids[1] is 2", problem["detail"])
        self.refused(op, "bad_value", data=[1], segment_ids=[0], num_segments=-1)
        self.refused(op, "bad_value", data=np.int8([100, 1, 100]), segment_ids=[1, 0, 1])
        self.refused(op, "bad_shape", data=[1, 2], segment_ids=[0])
        self.refused(op, "bad_shape", data=[1, 2], segment_ids=[[0], [0]])
        self.refused(op, "too_large", data=[1], segment_ids=[2**63 - 1])
        self.refused(op, "too_large", data=np.zeros([1] * 32), segment_ids=0)


class Sorted(DifferentialTest):
    def test_every_layout(self):
        for rows, trailing, count in LAYOUTS:
            data = self.values("int32", (rows, *trailing))
            ids = np.sort(self.rng.integers(0, count, rows))
            for op in "sum", "min":
                got = self.call(f"segment_{op}", data=data, segment_ids=ids, num_segments=count)
                self.assert_same(got, grouped(UFUNCS[op], data, ids, count, 0))

    def test_equal_windows_with_gaps(self):
        for length in 1, 3, 8, 100:
            ids = np.arange(270_001) // length
            ids += np.cumsum(self.rng.random(ids.size) < 0.0005)
            data = self.values("int32", ids.size)
            want = grouped(np.add, data, ids, ids[-1] + 1, 0) / np.bincount(ids).clip(1)
            got = self.call("segment_mean", data=data, segment_ids=ids.astype("int32"))
            self.assert_same(got, want.astype("int32"))

    def test_picked_rows_in_every_layout(self):
        for (picks, trailing, count), dtype in zip(LAYOUTS, FLOATS[::-1] * 2):
            data, indices = self.values(dtype, (99, *trailing)), self.rng.integers(0, 99, picks)
            ids = np.sort(self.rng.integers(0, count, picks))
            sums = grouped(np.add, data[indices], ids, ids[-1] + 1, 0)
            sizes = per_row(np.bincount(ids).clip(1), sums)
            for op, divisor in {"sum": 1, "mean": sizes, "sqrt_n": np.sqrt(sizes)}.items():
                with self.subTest(op=op, picks=picks):
                    arguments = {"data": data, "indices": indices, "segment_ids": ids}
                    got = self.call(f"sparse_segment_{op}", **arguments)
                    self.assert_same(got, (sums / divisor).astype(dtype), TOLERANCE[dtype], 1e-15)

    def test_a_long_picked_segment_that_overflows(self):
        ids = np.zeros(300_000, "int8")
        self.refused(
            "sparse_segment_sum", "bad_value", data=np.int16([1]), indices=ids, segment_ids=ids
        )
        got = self.call("sparse_segment_mean", data=[1e308], indices=ids, segment_ids=ids)
        self.assert_same(got, [1e308])

    def test_sqrt_n_with_nan(self):
        arguments = {"data": [3, None], "indices": [0, 0, 1, 0, 0], "segment_ids": [1] * 5}
        self.assert_same(self.call("sparse_segment_sqrt_n", **arguments), [0, np.nan])
        got = self.call("sparse_segment_sqrt_n", **arguments, dtype="float32")
        self.assert_same(got, np.float32([0, np.nan]))
        got = self.call("sparse_segment_sqrt_n", **arguments, skip_nan=True, empty_value=7)
        self.assert_same(got, [7.0, 6.0])

    def test_errors(self):
        for code, pointer, data, indices, ids in [
            ("bad_value", "/indices", [1, 2], [2], [0]),
            ("bad_value", "/indices", [1, 2], [-1], [0]),
            ("bad_value", "/indices", [], [0], [0]),
            ("bad_value", "/segment_ids/1", [1, 2], [0, 0], [1, 0]),
            ("bad_value", "/segment_ids/0", [1, 2], [0], [-1]),
            ("bad_shape", "/segment_ids", [1, 2], [0], [0, 0]),
            ("bad_shape", "/indices", [1, 2], [[0]], [0]),
            ("bad_shape", "/data", 1, [0], [0]),
        ]:
            arguments = {"data": data, "indices": indices, "segment_ids": ids}
            problem = self.refused("sparse_segment_sum", code, **arguments)
            self.assertEqual(problem["pointer"], pointer)

    def test_int32_ids_get_the_answers_of_int64_ones(self):
        ascending = np.sort(self.rng.integers(0, 9000, 600_000))
        for at, odd, options in [
            (0, 0, {}),
            (0, -1, {}),
            (262_144, -(2**31), {}),
            (300_001, 3, {}),
            (599_999, 2**31 - 1, {"num_segments": 9000}),
            (599_999, 2**31 - 1, {"data": np.zeros((600_000, 4), "float64")}),
        ]:
            ids = ascending.copy()
            ids[at] = odd
            arguments = {"data": np.arange(ids.size, dtype="float32")} | options
            wide, narrow = (
                self.server.send("POST", "/segment_mean", encoded(arguments | {"segment_ids": own}))
                for own in (ids, ids.astype("int32"))
            )
            self.assertEqual(wide.status == 200, odd == 0)
            self.assertEqual(narrow.body, wide.body)
