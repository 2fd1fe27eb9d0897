"""How a call is bound: tensor forms, the dtype of a literal, the query and the errors."""

import itertools
import unittest

from tests.support.harness import Server


def sparse(shape, indices, values, **more):
    return {"dense_shape": shape, "indices": indices, "values": values, **more}


class ContractTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server()
        cls.addClassCleanup(cls.server.close)

    def call(self, path, body):
        reply = self.server.send("POST", path, body)
        self.assertEqual(reply.status, 200, reply.body)
        return reply.json()

    def test_a_vast_result_points_at_its_cause(self):
        vast = 1 << 62
        for path, body, pointer in (
            ("/segment_mean", {"data": [1], "segment_ids": [vast]}, "/segment_ids"),
            (
                "/segment_sum",
                {"data": [1], "segment_ids": [0], "num_segments": vast},
                "/num_segments",
            ),
            ("/bincount", {"arr": [vast]}, "/arr"),
            ("/bincount", {"arr": [1], "minlength": vast}, "/minlength"),
            ("/eye", {"num_rows": 2, "num_columns": vast}, "/num_columns"),
            ("/one_hot", {"indices": [0], "depth": vast}, "/depth"),
            ("/sum", {"input": {"op": "zeros", "shape": [vast, vast]}}, "/input/shape"),
        ):
            problem = self.server.send("POST", path, body).json()
            self.assertEqual((problem["code"], problem["pointer"]), ("too_large", pointer))

    def test_every_answer_is_a_valid_input(self):
        tensors = [
            "NaN",
            {"dtype": "float16", "data": [[0.1, "NaN"], [-0.0, 65504]]},
            {"dtype": "uint64", "data": 2**64 - 1},
            {"dtype": "bool", "shape": [2, 0, 3], "data": []},
            {"dtype": "string", "data": ["NaN", "", "\0é"]},
            sparse([2, 3], [[1, 2], [0, 1]], [-(2**63), 7], dtype="int64"),
            sparse([4, 0], [], [], dtype="string"),
            sparse([], [[]], ["NaN"]),
        ]
        options = ["", "layout=flat", "layout=b64", "nonfinite=null", "int64=string"]
        for tensor, option in itertools.product(tensors, options):
            with self.subTest(f"{tensor} {option}"):
                graph = {"nodes": {"t": tensor}}
                again = {"nodes": self.call(f"/run?{option}", graph)}
                self.assertEqual(self.call("/run", again), self.call("/run", graph))

    def test_any_form_serves_as_an_index(self):
        self.server.send("PUT", "/variables/one", [1])
        for axis in [
            1.0,
            {"dtype": "float16", "data": [1]},
            {"dtype": "uint8", "shape": [], "b64": "AQ=="},
            sparse([1], [[0]], [1]),
            {"op": "rank", "input": [5], "output": "output"},
            {"op": "unique", "x": [1, 1], "output": 0},
            {"variable": "one", "slice": "0"},
        ]:
            answer = self.call("/sum", {"input": [[1, 2], [3, 4]], "axis": axis})
            self.assertEqual(answer["data"], [3, 7], axis)

    def test_the_like_ops_read_only_the_shape_when_given_a_dtype(self):
        for op, body, dtype, data in [
            ("zeros_like", {"input": [1.5], "dtype": "int32"}, "int32", [0]),
            ("ones_like", {"input": ["a", "b"], "dtype": "bool"}, "bool", [True, True]),
            ("zeros_like", {"input": [[300]], "dtype": "string"}, "string", [[""]]),
            ("ones_like", {"input": {"dtype": "int8", "data": 5}}, "int8", 1),
            ("zeros_like", {"input": [True]}, "bool", [False]),
        ]:
            answer = self.call(f"/{op}", body)
            self.assertEqual((answer["dtype"], answer["data"]), (dtype, data))

    def test_mistakes_are_pointed_at(self):
        int8, int16 = ({"dtype": dtype, "data": [1]} for dtype in ("int8", "int16"))
        for path, body, code, pointer, phrase in [
            ("/mean?axis=0", {"input": [1], "axis": 0}, "bad_value", "/axis", "once"),
            ("/mean?axes=0", {"input": [1]}, "unknown_argument", "/axes", '"axis"'),
            (
                "/mean",
                {"input": [1], "keepDims": 1, "keep_dims": 1},
                "bad_json",
                "/keep_dims",
                "twice",
            ),
            ("/mean", {"input": {"date": [1]}}, "unknown_argument", "/input/date", '"data"'),
            (
                "/mean",
                {"input": {"dtype": "int8", "data": None}},
                "missing_argument",
                "/input",
                '"data"',
            ),
            ("/mean", {"input": {"ref": "x"}}, "bad_graph", "/input", '"nodes"'),
            ("/mean", {"input": [int8, int8]}, "bad_value", "/input", '"stack"'),
            ("/mean", {"input": sparse([2], [[2]], [1])}, "bad_value", "/input/indices/0", "[2]"),
            ("/add", {"x": int8, "y": int16}, "bad_dtype", "/y", "cast"),
            ("/add", {"x": int8, "y": [1, 300]}, "bad_value", "/y/1", "int8"),
            ("/quantile?q=.5", {"input": [1]}, "bad_value", "/q", "such as 0.5"),
            (
                "/abs",
                {"x": {"dtype": "int32", "b64": "AAA="}},
                "bad_shape",
                "/x/b64",
                "multiple of 4",
            ),
            ("/abs", '{"x": 1}'.encode("utf-16"), "bad_json", None, "UTF-8"),
            ("/ones_like", {"input": ["a"]}, "bad_dtype", "/input", "string"),
        ]:
            with self.subTest(f"{path} {body}"):
                problem = self.server.send("POST", path, body).json()
                self.assertEqual((problem["code"], problem.get("pointer")), (code, pointer))
                self.assertIn(phrase, problem["detail"])
