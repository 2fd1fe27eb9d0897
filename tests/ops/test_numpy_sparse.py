"""The sparse ops."""

import numpy as np

from tests.support.differential import NUMBERS, DifferentialTest

VAST = 10**9


def sparse(dense):
    return {"dense_shape": dense.shape, "indices": np.argwhere(dense), "values": dense[dense != 0]}


def vast(*entries):
    indices, values = [entry[:2] for entry in entries], [entry[2] for entry in entries]
    return {"dense_shape": [VAST, VAST], "indices": indices, "values": values}


class Sparse(DifferentialTest):
    def thin(self, dtype, shape, share=0.3, extremes=False):
        dense = self.values(dtype, shape, extremes)
        dense[self.rng.random(shape) > share] = 0
        return dense

    def assert_sparse(self, got, dense, present=None):
        present = dense != 0 if present is None else present
        self.assertEqual((got["dtype"], got["dense_shape"]), (dense.dtype.name, list(dense.shape)))
        self.assertTrue(got["indices"] == np.argwhere(present).tolist())
        self.assert_same(np.array(got["values"], object).astype(dense.dtype), dense[present])

    def test_both_conversions_of_every_dtype(self):
        for dtype in ["bool", *NUMBERS]:
            dense = self.thin(dtype, (7, 30_000 if dtype == "float32" else 90), 0.1, True)
            self.assert_sparse(self.call("dense_to_sparse", input=dense), dense)
            self.assert_same(self.call("sparse_to_dense", input=sparse(dense)), dense + False)

    def test_strings(self):
        entries = {"op": "dense_to_sparse", "input": [["", "a"], ["bc", ""], ["", "d"]]}
        turned = {"op": "sparse_transpose", "input": entries}
        got = self.call("sparse_to_dense", input=turned, default_value="-")
        self.assertEqual(got.tolist(), [["-", "bc", "-"], ["a", "-", "d"]])

    def test_reshape_and_transpose(self):
        dense = self.thin("int16", (30, 41, 50))
        got = self.call("sparse_reshape", input=sparse(dense), shape=[-1, 25])
        self.assert_sparse(got, dense.reshape(-1, 25))
        for perm in None, [1, -1, 0], [0, 1, 2]:
            got = self.call("sparse_transpose", input=sparse(dense), perm=perm)
            self.assert_sparse(got, dense.transpose(perm))

    def test_transpose_of_many_entries(self):
        dense = self.thin("int8", (500, 700), 0.8)
        turned = {"op": "sparse_transpose", "input": {"op": "dense_to_sparse", "input": dense}}
        flat = {
            "op": "sparse_add",
            "a": turned,
            "b": {"op": "dense_to_sparse", "input": dense.T.copy()},
        }
        self.assert_same(self.call("sparse_to_dense", input=flat), dense.T + dense.T)

    def test_reduce_sum(self):
        for dtype in "int32", "float32":
            dense = self.thin("int32", (20, 30, 40)).astype(dtype)
            for axis, keep in (None, False), (0, True), ((0, -1), False), (2, False), ((), False):
                got = self.call("sparse_reduce_sum", input=sparse(dense), axis=axis, keep_dims=keep)
                self.assert_same(got, dense.sum(axis, dtype, keepdims=keep))

    def test_add(self):
        sizes = [(dtype, 300, 0.5, 0.5) for dtype in NUMBERS]
        sizes += [("int32", 30_000, *shares) for shares in [(1, 1), (0.9, 0.001), (0, 0.7), (0, 0)]]
        for dtype, size, *shares in sizes:
            a, b = (self.thin(dtype, size, share, True) for share in shares)
            got = self.call("sparse_add", a=sparse(a), b=sparse(b))
            self.assert_sparse(got, a + b, (a != 0) | (b != 0))
            self.assert_same(self.call("sparse_add", a=a, b=sparse(b)), a + b)

    def test_matmul(self):
        sizes = [(dtype, 9, 20, 37) for dtype in NUMBERS]
        sizes += [("float32", 3, 80_000, 1), ("float64", 60, 50, 1100), ("int8", 2, 0, 3)]
        for dtype, rows, depth, columns in sizes:
            a = (self.thin("int8", (rows, depth)) % 5).astype(dtype)
            b = self.values("int8", (depth, columns)).astype(dtype)
            a[1] = 0
            want = a @ b if a.dtype.kind != "f" else (a.astype(float) @ b).astype(dtype)
            self.assert_same(self.call("sparse_dense_matmul", a=sparse(a), b=b), want)
            got = self.call("sparse_dense_matmul", a=b.T.copy(), b=sparse(a.T))
            self.assert_same(got, want.T)

    def test_vast_shapes(self):
        a, b = vast([VAST - 1, 5, 2], [0, 7, 0]), vast([VAST - 1, 5, -2], [3, 3, 1])
        got = self.call("sparse_add", a=a, b=b)
        self.assertEqual(got["indices"], [[0, 7], [3, 3], [VAST - 1, 5]])
        self.assertEqual(got["values"], [0, 1, 0])
        got = self.call("sparse_reshape", input=a, shape=[-1])
        self.assertEqual(got["indices"], [[7], [(VAST - 1) * VAST + 5]])
        self.assertEqual(self.call("dense_to_sparse", input=a)["indices"], [[VAST - 1, 5]])
        self.assert_same(self.call("sparse_reduce_sum", input=b), -1.0)
        self.refused("sparse_reduce_sum", "too_large", input=a, axis=[])

    def test_errors(self):
        a = sparse(np.int8([[100, 100, 0]]))
        self.refused("sparse_reduce_sum", "bad_value", input=a)
        self.refused("sparse_reduce_sum", "bad_axis", input=a, axis=2)
        self.refused("sparse_reshape", "bad_shape", input=a, shape=[2])
        self.refused("sparse_transpose", "bad_axis", input=a, perm=[0, 0])
        self.refused("sparse_add", "bad_shape", a=a, b=[1, 2, 3])
        self.refused("sparse_dense_matmul", "bad_shape", a=a, b=[[1], [2]])
        self.refused("sparse_dense_matmul", "bad_shape", a=a, b=[1, 2, 3])
        self.refused("sparse_dense_matmul", "bad_value", a=[[1]], b=[[1]])
