"""Strided views, updates, repeats, checked casts and indices that count from the end."""

import itertools

import numpy as np

from tests.support.differential import DifferentialTest

DTYPES = ["uint8", "float16", "float32", "int64"]
VIEWS = [
    lambda x: x,
    lambda x: x.T,
    lambda x: x[1:, ::-2],
    lambda x: x[::-1, ::-1].T,
    lambda x: x[3],
    lambda x: x[:, 5],
    lambda x: x[2, 4, ...],
    lambda x: x[:0],
    lambda x: x.reshape(-1)[:: x.shape[1] + 1],
    lambda x: x.reshape(2, -1, x.shape[1]).transpose(2, 0, 1)[1::3],
]


def layout(view, whole):
    offset = view.ctypes.data - whole.ctypes.data
    return {
        "shape": list(view.shape),
        "strides": [stride // view.itemsize for stride in view.strides],
        "offset": offset // view.itemsize,
    }


class Strided(DifferentialTest):
    def test_reading_and_replacing_a_view(self):
        for dtype, shape in zip(DTYPES, [(700, 901), (6, 7), (34, 17), (400, 300)]):
            for number, view in enumerate(VIEWS):
                x = self.values(dtype, shape)
                with self.subTest(dtype=dtype, view=number):
                    where = layout(view(x), x)
                    self.assert_same(self.call("as_strided", input=x, **where), view(x))
                    for skipped in range(view(x).ndim + 1):
                        want, updates = x.copy(), self.values(dtype, view(x).shape[skipped:])
                        view(want)[...] = updates
                        got = self.call("as_strided_update", input=x, updates=updates, **where)
                        self.assert_same(got, want)

    def test_windows_overlap(self):
        x = self.values("float64", (100003,))
        windows = np.lib.stride_tricks.sliding_window_view(x, 5)
        self.assert_same(self.call("as_strided", input=x, **layout(windows, x)), windows)

    def test_what_leads_outside_is_refused(self):
        for shape, strides, offset in [
            ([5], [1], 0),
            ([2], [-1], 0),
            ([], [], 4),
            ([1], [1], -1),
            ([3, 3], [2**63 - 1, -(2**63)], 0),
        ]:
            where = {"input": [1, 2, 3, 4], "shape": shape, "strides": strides, "offset": offset}
            self.refused("as_strided", "bad_value", **where)
            self.refused("as_strided_update", "bad_value", updates=0, **where)
        self.refused("as_strided", "bad_shape", input=[1], shape=[1], strides=[1, 1])

    def test_an_update_meets_no_element_twice(self):
        for strides in [1, 1], [0, 1], [-1, 1]:
            where = {"shape": [2, 2], "strides": strides, "offset": 1}
            self.refused("as_strided_update", "bad_value", input=[1, 2, 3, 4], updates=0, **where)


class Scattering(DifferentialTest):
    def test_the_last_update_wins(self):
        for dtype, (shape, depth, batch) in itertools.product(
            DTYPES,
            [
                ((31, 7, 3), 1, (4, 5)),
                ((31, 7, 3), 3, (70001,)),
                ((31, 7, 3), 2, ()),
                ((31, 7, 3), 2, (0,)),
                ((50, 600), 1, (3000,)),
            ],
        ):
            x, indices = (
                self.values(dtype, shape),
                self.rng.integers(0, shape[:depth], (*batch, depth)),
            )
            for updates in self.values(dtype, batch + shape[depth:]), self.values(dtype, ()):
                want = x.copy()
                want[tuple(np.moveaxis(indices, -1, 0))] = updates
                got = self.call(
                    "tensor_scatter_nd_update", tensor=x, indices=indices, updates=updates
                )
                self.assert_same(got, want)

    def test_errors(self):
        op = "tensor_scatter_nd_update"
        self.refused(op, "bad_value", tensor=[1, 2], indices=[[2]], updates=0)
        self.refused(op, "bad_value", tensor=[1, 2], indices=[[-1]], updates=0)
        self.refused(op, "bad_shape", tensor=[1, 2], indices=[[0]], updates=[1, 2])


class Resolving(DifferentialTest):
    def test_negative_indices_count_from_the_end(self):
        for lowest in 0, -9:
            indices = self.rng.integers(lowest, 9, (3, 50021))
            self.assert_same(self.call("resolve_indices", indices=indices, size=9), indices % 9)

    def test_the_first_stray_is_named(self):
        for stray, size in (9, 9), (-10, 9), (-(2**63), 2**63 - 1):
            indices = np.array([0] * 70000 + [stray, 2**63 - 1])
            problem = self.refused("resolve_indices", "bad_value", indices=indices, size=size)
            self.assertIn(f"index {stray} is out of range", problem["detail"])
        self.refused("resolve_indices", "bad_value", indices=0, size=0)
        self.refused("resolve_indices", "bad_value", indices=[], size=-1)


class CheckedCasts(DifferentialTest):
    def test_the_ends_of_each_range(self):
        for dtype in "int8", "uint16", "int64", "uint64":
            lowest, highest = np.iinfo(dtype).min, np.iinfo(dtype).max
            beyond = float(highest + 1)
            for x in np.array([lowest, np.nextafter(beyond, 0)]), np.uint64([highest]):
                self.assert_same(self.call("checked_cast", x=x, dtype=dtype), x.astype(dtype))
            for stray in beyond, 2.0 * lowest - 1, np.nan, np.inf:
                x = np.append(np.zeros(70001), stray)
                self.refused("checked_cast", "bad_value", x=x, dtype=dtype)
        self.refused("checked_cast", "bad_value", x=np.uint64([2**63]), dtype="int64")
        self.refused("checked_cast", "bad_value", x=np.int8([-1]), dtype="uint64")


class Repeating(DifferentialTest):
    def test_one_count_or_one_for_each(self):
        for dtype, (shape, axis) in itertools.product(
            DTYPES, [((70001,), 0), ((5, 17, 3), 1), ((33, 4), -1), ((0, 2), 0)]
        ):
            x = self.values(dtype, shape)
            for repeats in 0, 3, [2], self.rng.integers(0, 4, shape[axis]):
                got = self.call("repeat", input=x, repeats=repeats, axis=axis)
                self.assert_same(got, np.repeat(x, repeats, axis))

    def test_errors(self):
        self.refused("repeat", "bad_value", input=[1, 2], repeats=[1, -1])
        self.refused("repeat", "bad_shape", input=[1, 2], repeats=[1, 2, 3])
        self.refused("repeat", "too_large", input=[1, 2], repeats=[2**63 - 1, 2**63 - 1])
