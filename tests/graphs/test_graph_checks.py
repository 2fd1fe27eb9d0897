"""What is found out about a stored graph without running it: by PUT, and by /shapes."""

import json
import sqlite3
import tempfile
import unittest
from contextlib import closing

from tests.ops.conformance.run import load_cases
from tests.support.forms import op, placeholder, ref, variable
from tests.support.graphs import CENTRE, VAST, GraphCase, described
from tests.support.harness import Server

UNKNOWN = described(None, None)


class ShapesTest(GraphCase):
    flags = ("--max-memory", "16M")

    def shapes(self):
        return self.ok("GET", "/graphs/g/shapes").json()["nodes"]

    def test_without_variables_it_answers_as_put_does(self):
        nodes = CENTRE | {
            "parts": op("split", value=ref("x"), num_or_size_splits=3, axis=1),
            "best": op("top_k", input=ref("m"), k=2),
            "absent": variable("absent", slice="1:"),
            "grown": op("append", name="absent", value=ref("x")),
            "usual": placeholder(default=[1, 2]),
        }
        put = self.ok("PUT", "/graphs/g", {"nodes": nodes, "fetch": "m"})
        self.assertEqual(self.ok("GET", "/graphs/g/shapes").body, put.body)

    def test_it_follows_the_variables_and_writes_nothing(self):
        nodes = {
            "rows": variable("v", slice="1:"),
            "mean": op("mean", input=ref("rows"), axis=0),
            "more": op("assign_add", name="v", value=1),
        }
        self.assertEqual(self.store(nodes)["mean"], UNKNOWN)
        for dtype, shape in ("float32", [4, 2]), ("float16", [3, 5, 1]):
            self.ok("PUT", "/variables/v", op("zeros", shape=shape, dtype=dtype))
            before = self.ok("GET", "/variables").body
            expected = {
                "rows": described(dtype, [shape[0] - 1, *shape[1:]]),
                "mean": described(dtype, shape[1:]),
                "more": described(dtype, shape),
            }
            self.assertEqual(self.shapes(), expected)
            self.assertEqual(self.ok("GET", "/variables").body, before)

    def test_a_later_writer_does_not_assume_the_stored_shape(self):
        self.ok("PUT", "/variables/log", [1, 2])
        first = op("append", name="log", value=[3])
        self.store({"a": first, "b": op("append", name="log", value=ref("a"))})
        self.assertEqual([node["shape"] for node in self.shapes().values()], [[3], [None]])

    def test_a_variable_is_not_loaded(self):
        for _ in range(5):
            self.ok("POST", "/append", {"name": "big", "value": op("zeros", shape=[500, 1000])})
        self.ok("PUT", "/variables/vast", VAST)
        self.store({"big": variable("big"), "vast": variable("vast")})
        self.assertEqual(self.server.send("GET", "/graphs/g/run").status, 413)
        shapes = [node["shape"] for node in self.shapes().values()]
        self.assertEqual(shapes, [[2500, 1000], VAST["dense_shape"]])

    def test_errors(self):
        self.ok("PUT", "/variables/w", [1, 2])
        self.store({"y": op("add", x=variable("w"), y=[1, 2, 3])})
        run, shapes = (self.server.send("GET", f"/graphs/g/{end}") for end in ("run", "shapes"))
        self.assertEqual((shapes.status, shapes.body), (422, run.body))
        self.check_problem(self.server.send("GET", "/graphs/none/shapes"), "not_found", None)
        self.check_problem(self.server.send("GET", "/graphs/g/shapes?x"), "unknown_argument", "/x")


# An op, the argument at fault and the code, for a call in which X is not known until a run.
X = ref("x")
FAULTS = [
    *(("index", "slice", "bad_value", {"input": X, "slice": s}) for s in ("1:x", "::0", "...,...")),
    *(
        ("einsum", "equation", "bad_value", {"equation": text, "inputs": [X, X]})
        for text in ("i?,j", "ij", "i,j->k", "i,j->ii", "...i...,j")
    ),
    ("einsum", "inputs/1", "bad_shape", {"equation": "i,jk", "inputs": [X, [1]]}),
    ("sum", "axis", "bad_axis", {"input": X, "axis": [1, 1]}),
    ("reverse", "axis", "bad_axis", {"tensor": X, "axis": [-1, -1]}),
    ("l2_normalize", "axis", "bad_axis", {"x": X, "axis": [0, 0]}),
    ("moving_mean", "axis", "bad_axis", {"input": [1], "window": X, "axis": 1}),
    ("transpose", "perm", "bad_axis", {"x": X, "perm": [0, 2]}),
    ("sparse_transpose", "perm", "bad_axis", {"input": X, "perm": [1, -1]}),
    ("roll", "shift", "bad_shape", {"input": X, "shift": [1, 2], "axis": 0}),
    ("tile", "multiples", "bad_value", {"input": X, "multiples": [-1]}),
    ("tile", "multiples", "too_large", {"input": X, "multiples": [1] * 33}),
    ("pad", "paddings", "bad_value", {"tensor": X, "paddings": [[0, 0], [0, -1]]}),
    ("pad", "paddings", "bad_shape", {"tensor": X, "paddings": [1, 1]}),
    ("split", "num_or_size_splits", "bad_value", {"value": X, "num_or_size_splits": 0}),
    ("split", "num_or_size_splits", "bad_shape", {"value": X, "num_or_size_splits": [-1, -1]}),
    ("sparse_reshape", "shape", "bad_shape", {"input": X, "shape": [-2]}),
    ("slice", "begin", "bad_value", {"input": X, "begin": [-1], "size": X}),
    ("slice", "size", "bad_value", {"input": X, "begin": X, "size": [-2]}),
    ("slice", "size", "bad_shape", {"input": X, "begin": [0], "size": [1, 1]}),
    ("gather", "indices", "bad_value", {"params": X, "indices": [0, -1]}),
    ("gather_nd", "indices", "bad_value", {"params": X, "indices": [[-1]]}),
    ("gather_nd", "indices", "bad_shape", {"params": X, "indices": 0}),
    ("scatter_nd", "shape", "bad_shape", {"indices": X, "updates": X, "shape": [-1]}),
    ("boolean_mask", "mask", "bad_shape", {"tensor": X, "mask": True}),
    ("one_hot", "depth", "bad_value", {"indices": X, "depth": -1}),
    ("top_k", "k", "bad_value", {"input": X, "k": -1}),
    ("moving_mean", "window", "bad_value", {"input": X, "window": 0}),
    ("l2_normalize", "epsilon", "bad_value", {"x": X, "epsilon": -1}),
    ("quantile", "q", "bad_value", {"input": X, "axis": X, "q": 50}),
    ("unsorted_segment_quantile", "q", "bad_value", {"data": X, "segment_ids": X, "q": -1}),
    ("histogram_fixed_width", "nbins", "bad_value", {"values": X, "value_range": X, "nbins": 0}),
    ("histogram_fixed_width", "value_range", "bad_value", {"values": X, "value_range": [1, 0]}),
    ("searchsorted", "sorted_sequence", "bad_shape", {"sorted_sequence": 1, "values": X}),
    ("segment_sum", "segment_ids/1", "bad_value", {"data": X, "segment_ids": [1, 0]}),
    ("segment_sum", "segment_ids", "bad_shape", {"data": X, "segment_ids": [[0]]}),
    ("segment_sum", "segment_ids", "bad_value", {"data": X, "segment_ids": [2], "num_segments": 2}),
    ("segment_max", "num_segments", "bad_value", {"data": X, "segment_ids": X, "num_segments": -1}),
    ("sparse_segment_sum", "indices", "bad_value", {"data": X, "indices": [-1], "segment_ids": X}),
    ("matmul", "b", "bad_shape", {"a": X, "b": [1, 2]}),
    ("sparse_dense_matmul", "b", "bad_shape", {"a": X, "b": [1, 2]}),
    ("resize", "size", "bad_value", {"images": X, "size": [0, 1]}),
    ("fill", "dims", "bad_shape", {"dims": [-1], "value": X}),
    ("eye", "num_columns", "bad_value", {"num_rows": X, "num_columns": -1}),
    ("range", "delta", "bad_value", {"limit": X, "delta": 0}),
    ("range", "start", "bad_value", {"start": "NaN", "limit": X}),
    ("linspace", "num", "bad_value", {"start": X, "stop": 1, "num": -1}),
    ("linspace", "stop", "bad_value", {"start": X, "stop": "Infinity", "num": X}),
    ("random_normal", "stddev", "bad_value", {"shape": [1], "mean": X, "stddev": -1}),
    ("random_uniform", "maxval", "bad_value", {"shape": X, "minval": 2, "maxval": 1}),
    ("append", "keep_last", "bad_value", {"name": "v", "value": X, "keep_last": 0}),
]


class PutTest(GraphCase):
    flags = ("--store", ":memory:")

    def put(self, nodes, **more):
        return self.server.send("PUT", "/graphs/g", {"nodes": nodes, **more})

    def test_a_slice_that_no_variable_could_take_is_refused(self):
        nodes = {"one": 1, "part": variable("v")}
        for spec in "1:x", "::0", "...,...", "1.5", 1.5, "1;2":
            with self.subTest(spec):
                nodes["part"]["slice"] = spec
                self.check_problem(self.put(nodes, fetch="one"), "bad_value", "/nodes/part/slice")
        for spec in "-9, ::-1, None, ...", "", 7, ",".join(["0"] * 32):
            self.store({"part": variable("v", slice=spec)})

    def test_an_argument_that_no_feed_or_variable_could_suit_is_refused(self):
        for name, at, code, arguments in FAULTS:
            for x in placeholder(), variable("v"):
                with self.subTest(name=name, arguments=arguments, x=x):
                    reply = self.put({"x": x, "y": op(name, **arguments)}, fetch="x")
                    self.check_problem(reply, code, f"/nodes/y/{at}")

    def test_negative_indices_are_refused_whatever_the_sizes(self):
        reply = self.put(
            {"y": op("gather", params=X, indices=[-1]), "x": placeholder(shape=[None])}
        )
        self.check_problem(reply, "bad_value", "/nodes/y/indices")

    def test_an_axis_that_no_tensor_has_is_refused_by_every_op(self):
        tried = 0
        for each in self.ok("GET", "/ops").json()["ops"]:
            first, *rest = (argument["name"] for argument in each["arguments"])
            if "axis" in rest:
                tensor = [X] if each["arguments"][0]["kind"] == "tensors" else X
                arguments = each["example"] | {first: tensor, "axis": 32}
                reply = self.put({"x": variable("v"), "y": op(each["name"], **arguments)})
                self.check_problem(reply, "bad_axis", "/nodes/y/axis")
                tried += 1
        self.assertGreater(tried, 30)

    def test_a_call_that_runs_is_stored_with_any_one_tensor_unknown(self):
        kinds = {
            each["name"]: {argument["name"]: argument["kind"] for argument in each["arguments"]}
            for each in self.ok("GET", "/ops").json()["ops"]
        }
        calls = [
            c for c in load_cases() if c.get("op") in kinds and {"request", "expect"} <= set(c)
        ]
        self.assertGreater(len(calls), 1000)
        for case in calls:
            nodes = {"x": variable("v")}
            for name, value in case["request"].items():
                kind = kinds[case["op"]].get(name, "text")
                if kind not in ("flag", "choice", "text", "shape"):
                    unknown = [X, *value[1:]] if kind == "tensors" else X
                    nodes[name + "?"] = op(case["op"], **case["request"] | {name: unknown})
            reply = self.put(nodes, fetch="x")
            self.assertLess(reply.status, 300, (case["id"], reply.body))

    def test_a_literal_that_no_dtype_holds_is_refused(self):
        for literal, at in (["a", 1], 1), ([True, 2], 1), ([[0.5], [False]], "1/0"):
            with self.subTest(literal):
                self.check_problem(self.put({"x": literal}), "bad_value", f"/nodes/x/{at}")
                unused = self.put({"x": literal, "y": 1}, fetch="y")
                self.check_problem(unused, "bad_value", f"/nodes/x/{at}")
                operand = self.put({"x": op("equal", x=variable("v"), y=literal)})
                self.check_problem(operand, "bad_value", f"/nodes/x/y/{at}")

    def test_a_literal_that_no_dtype_of_its_op_holds_is_refused(self):
        for name, literal, code in [
            ("add", "a", "bad_value"),
            ("add", True, "bad_dtype"),
            ("logical_and", 2, "bad_value"),
        ]:
            reply = self.put({"x": op(name, x=variable("v"), y=literal)})
            self.check_problem(reply, code, "/nodes/x/y")
        self.store({"x": op("add", x=variable("v"), y="-1")})

    def test_a_literal_may_wait_for_a_variables_dtype(self):
        for literal in ["-1", 2], [2**64 - 1], [True, 0], ["a", None]:
            self.store({"x": op("equal", x=variable("v"), y=literal)})

    def test_a_fetched_literal_must_hold_as_its_own_dtype(self):
        nodes = {"x": [2**53 + 1], "y": op("negative", x=ref("x"), dtype="int64")}
        self.store(nodes)
        self.check_problem(self.put(nodes, fetch=["x", "y"]), "bad_value", "/nodes/x/0")


class StoredFaultTest(unittest.TestCase):
    def test_a_graph_that_was_stored_with_a_fault_can_be_used_and_mended(self):
        nodes = {"x": placeholder(), "y": op("index", input=X, slice="1:2"), "z": op("abs", x=X)}
        sound = json.dumps({"nodes": nodes}).encode()
        faulty = sound.replace(b"1:2", b"1:x")
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/store.db"
            with Server("--store", path) as server:
                for name in "a", "b":
                    server.succeed("PUT", f"/graphs/{name}", sound)
            with closing(sqlite3.connect(path)) as store, store:
                store.execute("UPDATE records SET value = ? WHERE kind = 2", [faulty])
            with Server("--store", path) as server:
                listed = server.succeed("GET", "/graphs").json()["graphs"]
                self.assertEqual([graph["name"] for graph in listed], ["a", "b"])
                self.assertIn(b'"graph.a"', server.succeed("POST", "/v2/repository/index").body)
                self.assertEqual(server.succeed("GET", "/graphs/a").body, faulty)
                run = server.succeed("GET", "/graphs/a/run?x=-1&fetch=z")
                self.assertEqual(run.json()["z"]["data"], 1)
                for end in "run?x=1,2", "shapes":
                    problem = server.send("GET", f"/graphs/a/{end}").json()
                    self.assertEqual(problem["pointer"], "/nodes/y/slice")
                self.assertEqual(server.succeed("PUT", "/graphs/a", sound).status, 200)
                self.assertEqual(server.succeed("DELETE", "/graphs/b").status, 204)
