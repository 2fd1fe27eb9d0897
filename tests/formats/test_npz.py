""".npz answers, against NumPy's reader and Python's zipfile."""

import io
import struct
import unittest
import zipfile

import numpy as np

from tests.formats.test_npy import DTYPES, SHAPES, noise
from tests.support.forms import encoded, op
from tests.support.harness import Server

NPZ = "application/x-npz"


class NpzTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--store", ":memory:")
        cls.addClassCleanup(cls.server.close)

    def test_comments_name_a_columns_table_and_zone(self):
        at = {"dtype": "datetime64[s]", "timezone": "Asia/Tokyo", "data": ["2024-01-01T00:00Z"]}
        self.server.succeed("PUT", "/tables/t", {"columns": {"at": at, "v": [1]}})
        body = {"code": "{'a': t, 'b': t['at'], 'c': 1}"}
        reply = self.server.succeed("POST", "/run", body, {"Accept": NPZ})
        members = zipfile.ZipFile(io.BytesIO(reply.body)).infolist()
        self.assertEqual(
            {member.filename: member.comment for member in members},
            {
                "a.at.npy": b'{"table":"a","timezone":"Asia/Tokyo"}',
                "a.v.npy": b'{"table":"a"}',
                "b.npy": b'{"timezone":"Asia/Tokyo"}',
                "c.npy": b"",
            },
        )
        self.assertEqual(np.load(io.BytesIO(reply.body))["b"], np.datetime64("2024-01-01"))

    def archive(self, path, body=None, method="POST"):
        reply = self.server.succeed(method, path, body, {"Accept": NPZ})
        self.assertEqual(reply.headers["Content-Type"], NPZ)
        return reply.body

    def lists(self, *request):
        with np.load(io.BytesIO(self.archive(*request))) as arrays:
            return [(name, array.tolist()) for name, array in arrays.items()]

    def refusal(self, nodes):
        reply = self.server.send("POST", "/run?format=npz", {"nodes": nodes})
        self.assertEqual(reply.status, 406, reply.body)
        return reply.json()["detail"]

    def test_every_dtype_and_shape_arrives_whole_and_aligned(self):
        shapes = [*SHAPES, (150_000,)]
        arrays = [noise(np.dtype(dtype), shape) for dtype in DTYPES for shape in shapes]
        arrays.append(np.array(["Küche", ""]))
        named = {"é" * i: array for i, array in enumerate(arrays)}
        body = self.archive("/run", {"nodes": encoded(named)})
        with np.load(io.BytesIO(body)) as loaded:
            self.assertEqual(list(loaded), list(named))
            for name, want in named.items():
                got = loaded[name]
                self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape))
                self.assertEqual(got.tobytes(), want.tobytes())
        for member in zipfile.ZipFile(io.BytesIO(body)).infolist():
            checksum, *lengths = struct.unpack_from("<14xI8xHH", body, member.header_offset)
            self.assertEqual(checksum, member.CRC)
            self.assertEqual((member.header_offset + 30 + sum(lengths)) % 64, 0)

    def test_the_names(self):
        top, parts = {"input": [5, 9, 7], "k": 1}, {"value": [1, 2]}
        self.assertEqual(self.lists("/abs", {"x": -2}), [("result", 2)])
        self.assertEqual(self.lists("/top_k", top), [("values", [9]), ("indices", [1])])
        self.assertEqual(self.lists("/unstack", parts), [("0", 1), ("1", 2)])
        nodes = {"z": 3, "top": op("top_k", **top), "parts": op("unstack", **parts)}
        self.assertEqual(
            self.lists("/run", {"nodes": nodes}),
            [("z", 3), ("top.values", [9]), ("top.indices", [1]), ("parts.0", 1), ("parts.1", 2)],
        )
        self.server.succeed("PUT", "/variables/v", [4, 5])
        self.assertEqual(self.lists("/variables/v", None, "GET"), [("result", [4, 5])])

    def test_more_arrays_than_a_plain_zip_counts(self):
        body = self.archive("/unstack", {"value": op("range", start=0, limit=66_000)})
        with np.load(io.BytesIO(body)) as loaded:
            self.assertEqual((len(loaded), loaded["65999"]), (66_000, 65_999))

    def test_no_arrays(self):
        self.assertEqual(self.lists("/unstack", {"value": []}), [])

    def test_what_it_cannot_hold(self):
        sparse = {"dense_shape": [2], "indices": [[1]], "values": [5]}
        self.assertIn("sparse_to_dense", self.refusal({"a": 1, "b": sparse}))
        self.assertIn("bfloat16", self.refusal({"a": {"dtype": "bfloat16", "data": 1}}))
        twins = {"a.0": 1, "b": 2, "a": op("unstack", value=[1])}
        self.assertIn('two arrays named "a.0"', self.refusal(twins))

    def test_it_is_offered_but_not_read(self):
        body = self.archive("/abs", {"x": 1})
        reply = self.server.send("POST", "/abs", body, {"Content-Type": NPZ})
        self.assertEqual(reply.status, 415)
        self.assertNotIn(NPZ, reply.json()["detail"].partition("expected")[2])
        reply = self.server.send("POST", "/abs", {"x": 1}, {"Accept": "application/zip"})
        self.assertIn(NPZ, reply.json()["detail"])
