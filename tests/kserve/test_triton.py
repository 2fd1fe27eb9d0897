"""NVIDIA's own client against tensord. docs/kserve.md says how to run it."""

import contextlib
import io
import itertools
import re
import unittest

import numpy as np
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from tests.support.harness import ROOT, Server

ROWS = np.array([[1, 2, 3, 4], [4, 3, 2, 1], [5, 6, 7, 8]], np.float32)
WORDS = np.array(["", "naïve", "a\0b", '"😀"'], object)
GRAPH = {
    "x": {"op": "placeholder", "dtype": "float32", "shape": [None, 4]},
    "tags": {"op": "placeholder", "dtype": "string", "shape": [None]},
    "m": {"op": "mean", "input": {"ref": "x"}, "axis": 0},
    "centred": {"op": "subtract", "x": {"ref": "x"}, "y": {"ref": "m"}},
    "flipped": {"op": "reverse", "input": {"ref": "tags"}, "axis": 0},
}


def key():
    """New headers for each call, since the client adds its own to them."""
    return {"Authorization": "Bearer secret"}


def given(name, array, is_binary=True, datatype=None):
    tensor = triton.InferInput(name, list(array.shape), datatype or np_to_triton_dtype(array.dtype))
    tensor.set_data_from_numpy(array, binary_data=is_binary)
    return tensor


class TritonTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        server = Server("--api-key", "secret")
        cls.addClassCleanup(server.close)
        assert server.send("PUT", "/graphs/centre", {"nodes": GRAPH}, key()).status == 201
        cls.client = triton.InferenceServerClient(f"127.0.0.1:{server.port}")
        cls.addClassCleanup(cls.client.close)

    def check(self, model, inputs, expected, **options):
        """In each of JSON and binary, either way."""
        for binary_in, binary_out in itertools.product((False, True), repeat=2):
            with self.subTest(model, binary_in=binary_in, binary_out=binary_out):
                result = self.client.infer(
                    model,
                    [given(name, array, binary_in) for name, array in inputs.items()],
                    outputs=[triton.InferRequestedOutput(name, binary_out) for name in expected],
                    headers=key(),
                    **options,
                )
                for name, array in expected.items():
                    self.assertEqual("data" in result.get_output(name), not binary_out)
                    got = result.as_numpy(name)
                    if array.dtype == object and binary_out:
                        got = np.vectorize(bytes.decode, [object])(got)
                    np.testing.assert_array_equal(got, array, strict=True)

    def test_mean(self):
        self.check("mean", {"input": ROWS}, {"output": np.array(ROWS.mean())})
        self.check("mean", {"input": ROWS, "axis": np.array([1])}, {"output": ROWS.mean(1)})
        kept = {"output": ROWS.mean(keepdims=True)}
        self.check("mean", {"input": ROWS}, kept, parameters={"axis": "0,1", "keep_dims": True})

    def test_segment_mean(self):
        inputs = {"data": ROWS, "segment_ids": np.array([0, 0, 1], np.int32)}
        self.check("segment_mean", inputs, {"output": np.stack([ROWS[:2].mean(0), ROWS[2]])})

    def test_reshape_of_each_datatype(self):
        arrays = [ROWS.astype(code) for code in "?bhiqBHIQefd"]
        arrays += [WORDS, np.array([np.nan, -np.inf]), np.array([0, 2**64 - 1], np.uint64)]
        for array in arrays:
            inputs = {"tensor": array, "shape": np.array([-1, 2])}
            self.check("reshape", inputs, {"output": array.reshape(-1, 2)})

    def test_bfloat16_and_the_clients_defaults(self):
        result = self.client.infer(
            "negative",
            [given("x", ROWS, datatype="BF16")],
            model_version="1",
            request_id="r1",
            sequence_id=3,
            priority=1,
            timeout=10**6,
            headers=key(),
        )
        self.assertEqual(result.get_response()["id"], "r1")
        self.assertEqual(result.get_output("output")["datatype"], "BF16")
        np.testing.assert_array_equal(result.as_numpy("output"), -ROWS)

    def test_a_stored_graph(self):
        expected = {"flipped": WORDS[::-1], "centred": ROWS[:2] - ROWS[:2].mean(0)}
        self.check("graph.centre", {"x": ROWS[:2], "tags": WORDS}, expected)

    def test_compression_both_ways(self):
        many = np.tile(ROWS, (2000, 1))
        for sent, accepted in itertools.product(("gzip", "deflate"), repeat=2):
            options = {
                "request_compression_algorithm": sent,
                "response_compression_algorithm": accepted,
            }
            self.check("negative", {"x": many}, {"output": -many}, **options)
            with self.assertRaisesRegex(InferenceServerException, 'needs "y"'):
                self.client.infer("add", [given("x", many)], headers=key(), **options)

    def test_health_and_metadata(self):
        client = self.client
        self.assertTrue(client.is_server_live() and client.is_server_ready())
        self.assertEqual(client.get_server_metadata(key())["name"], "tensord")
        self.assertTrue(client.is_model_ready("graph.centre", "1", key()))
        self.assertFalse(client.is_model_ready("graph.centre", "2", key()))
        self.assertFalse(client.is_model_ready("nothing", headers=key()))
        mean = client.get_model_metadata("mean", headers=key())
        self.assertEqual(mean["outputs"], [{"name": "output", "datatype": "FP64", "shape": [-1]}])
        graph = client.get_model_metadata("graph.centre", headers=key())
        self.assertEqual(graph["inputs"][0], {"name": "x", "datatype": "FP32", "shape": [-1, 4]})
        self.assertEqual([output["name"] for output in graph["outputs"]], ["centred", "flipped"])
        names = {model["name"] for model in client.get_model_repository_index(key())}
        self.assertLessEqual({"mean", "segment_mean", "reshape", "graph.centre"}, names)

    def test_errors(self):
        rows = [given("input", ROWS)]
        not_text = [given("x", np.array([b"\xff"], object))]
        classes = [triton.InferRequestedOutput("output", class_count=2)]
        shared = triton.InferInput("input", [1], "FP32")
        shared.set_shared_memory("region", 4)
        for status, phrase, model, inputs, options in [
            ("401", "needs a key", "mean", rows, {"headers": None}),
            ("404", 'Did you mean "mean"', "maen", rows, {}),
            ("422", 'parameter "axis": axis 2', "mean", rows, {"parameters": {"axis": 2}}),
            ("422", 'input "x": string 0 is not UTF-8', "unique", not_text, {}),
            ("422", "classification", "mean", rows, {"outputs": classes}),
            ("422", "shared memory", "mean", [shared], {}),
        ]:
            with self.assertRaises(InferenceServerException) as caught:
                self.client.infer(model, inputs, **{"headers": key()} | options)
            self.assertEqual(caught.exception.status(), status)
            self.assertIn(phrase, caught.exception.message())

    def test_the_manuals_example(self):
        page = (ROOT / "docs" / "kserve.md").read_text("utf-8")
        code = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
        with Server() as server, contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(code.replace("localhost:8080", f"127.0.0.1:{server.port}"), {})
        self.assertEqual(printed.getvalue(), code.rpartition("# ")[2])


if __name__ == "__main__":
    unittest.main()
