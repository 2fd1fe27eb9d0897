""".npy in and out, against NumPy's own writer and reader."""

import io
import itertools
import unittest

import numpy as np

from tests.support.forms import NPY, from_npy
from tests.support.harness import Server

DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
SHAPES = [(), (0,), (3, 0, 2), (5,), (2, 3), (2, 1, 3, 4), (1,) * 32]


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_header(header, data=b""):
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + data


def header_of(descr, shape):
    return str({"descr": descr, "fortran_order": False, "shape": shape})


def noise(dtype, shape):
    """Any bits at all, but for booleans."""
    size = int(np.prod(shape)) * dtype.itemsize
    octets = np.random.default_rng(size).integers(2 if dtype.kind == "b" else 256, size=size)
    return octets.astype("u1").view(dtype).reshape(shape)


class NpyTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--max-memory", "256M")
        cls.addClassCleanup(cls.server.close)

    def load(self, reply):
        self.assertEqual(reply.status, 200, reply.body)
        self.assertEqual(reply.headers["Content-Type"], "application/x-npy")
        return from_npy(reply.body)

    def echo(self, file):
        return self.load(self.server.send("POST", "/identity?format=npy", file, NPY))

    def check_same_bits(self, got, array):
        want = array.astype(array.dtype.newbyteorder("<"))
        self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape))
        self.assertEqual(got.tobytes(), want.tobytes())

    def check_problem(self, reply, status, code, phrase):
        self.assertEqual((reply.status, reply.json()["code"]), (status, code), reply.body)
        self.assertIn(phrase, reply.json()["detail"])

    def test_every_dtype_byte_order_and_layout(self):
        for code, ends, order, shape in itertools.product(DTYPES, "<>", "CF", SHAPES):
            with self.subTest(f"{ends}{code} {order} {shape}"):
                array = np.array(noise(np.dtype(ends + code), shape), order=order)
                self.check_same_bits(self.echo(saved(array)), array)

    def test_arrays_large_enough_for_threads(self):
        for code, order in itertools.product(["?", "<f4", ">f8"], "CF"):
            array = np.array(noise(np.dtype(code), (301, 7, 101)), order=order)
            self.check_same_bits(self.echo(saved(array)), array)

    def test_every_version(self):
        array = np.arange(6.0).reshape(2, 3)
        for version in (1, 0), (2, 0), (3, 0):
            self.check_same_bits(self.echo(saved(array, version)), array)

    def test_headers_of_other_writers(self):
        array = np.float64([[1, 2]])
        for header in [
            "{'descr': '<f8', 'fortran_order': False, 'shape': (1L, 2L), }\n",
            '{"shape":(1,2),"fortran_order":False,"descr":"<f8"}',
        ]:
            self.check_same_bits(self.echo(with_header(header, array.tobytes())), array)

    def test_strings(self):
        words = [["", "é", "a\0b"], ["😀😀", "plain", '"\n']]
        for dtype, order in itertools.product(["<U9", ">U5"], "CF"):
            self.assertEqual(self.echo(saved(np.array(words, dtype, order=order))).tolist(), words)
        self.assertEqual(self.echo(saved(np.char.encode(words, "utf-8"))).tolist(), words)
        for array in np.array("one"), np.array([""]), np.zeros((0, 2), "U3"):
            got = self.echo(saved(array))
            self.assertEqual((got.shape, got.tolist()), (array.shape, array.tolist()))

    def test_a_file_is_the_first_tensor_or_a_variable(self):
        array = np.asfortranarray(np.arange(6, dtype=">i2").reshape(2, 3))
        answer = self.server.send("POST", "/mean?axis=0&dtype=float32", saved(array), NPY).json()
        self.assertEqual(answer, {"dtype": "float32", "shape": [3], "data": [1.5, 2.5, 3.5]})
        self.assertEqual(self.server.send("PUT", "/variables/v", saved(array), NPY).status, 201)
        reply = self.server.send(
            "GET", "/variables/v?slice=1", None, {"Accept": NPY["Content-Type"]}
        )
        self.check_same_bits(self.load(reply), array[1])

    def test_what_no_tensor_holds_is_refused_with_the_fix(self):
        for array, *problem in [
            (np.array([{}, 1], object), 400, "bad_format", "pickled"),
            (np.clongdouble([1j]), 422, "bad_dtype", "complex128"),
            (np.array(["2012-01-01"], "M8[2D]"), 422, "bad_dtype", "astype('int64')"),
            (np.array([1], "m8[ps]"), 422, "bad_dtype", "astype('int64')"),
            (np.zeros(2, [("a", "f4"), ("b", "i4")]), 422, "bad_dtype", "one field"),
            (np.zeros(2, "V2"), 422, "bad_dtype", "bfloat16"),
            (np.array([b"ok", b"\xff"]), 422, "bad_value", "string 1"),
            (np.array(["\ud800"]), 422, "bad_value", "string 0"),
        ]:
            self.check_problem(self.server.send("POST", "/identity", saved(array), NPY), *problem)

    def test_broken_files_are_refused(self):
        file, archive = saved(np.arange(3.0)), io.BytesIO()
        np.savez(archive, x=[1])
        for body, *problem in [
            (archive.getvalue(), 400, "bad_format", ".npz"),
            (b"[1, 2, 3]", 400, "bad_format", "not a .npy"),
            (file[:-1], 400, "bad_format", "23 bytes of data: expected 24"),
            (file + file, 400, "bad_format", "one array"),
            (file.replace(b"NUMPY\1", b"NUMPY\4"), 400, "bad_format", "version 4"),
            (with_header(header_of("<f8", (-1,))), 400, "bad_format", "a size"),
            (with_header(header_of("<f8", (2**61, 8))), 400, "bad_format", "0 bytes"),
            (with_header(header_of("<f8", (1,) * 33), bytes(8)), 413, "too_large", "rank"),
            (with_header(header_of("<U0", (10**9,))), 413, "too_large", "--max-memory"),
            (with_header(header_of("<f8", (10**30, 0))), 413, "too_large", "limit"),
            *((file[:length], 400, "bad_format", ".npy") for length in range(len(file))),
        ]:
            self.check_problem(self.server.send("POST", "/identity", body, NPY), *problem)
        unlabelled = self.server.send("POST", "/identity", file)
        self.check_problem(unlabelled, 400, "bad_json", "application/x-npy")

    def test_what_a_file_cannot_hold_is_not_acceptable(self):
        for op, body, phrase in [
            ("identity", {"input": [1], "dtype": "bfloat16"}, "float32"),
            ("identity", {"input": ["a\0"]}, "JSON"),
            ("dense_to_sparse", {"input": [1]}, "sparse_to_dense"),
            ("top_k", {"input": [1]}, '"output"'),
        ]:
            reply = self.server.send("POST", f"/{op}?format=npy", body)
            self.check_problem(reply, 406, "bad_media_type", phrase)
        picked = self.server.send("POST", "/top_k?format=npy&output=indices", {"input": [1, 5]})
        self.assertEqual(self.load(picked).tolist(), [1])
