"""Chains of elementwise ops, which run without storing what lies between them."""

import random
import unittest

import numpy as np

from tests.support.forms import NPY, from_npy, npy
from tests.support.harness import Server

UNARY = ["abs", "negative", "square", "relu", "sign", "round", "tanh"]
BINARY = ["add", "subtract", "multiply", "maximum", "minimum", "squared_difference"]
COMPARISONS = ["less", "greater", "greater_equal", "not_equal"]
SHAPES = [[70001], [300, 257], [9, 5000], [3, 70001], [30000, 3], [5, 90, 60, 3], [9000, 2, 2]]


def draw_leaf(rng, shape, dtype):
    if rng.random() < 0.2:
        return rng.choice([0, 1, 2, 3])
    if rng.random() < 0.4:
        shape = [size if rng.random() < 0.5 else 1 for size in shape][rng.randrange(len(shape)) :]
    noise = {"op": "random_uniform", "shape": shape, "minval": -3, "maxval": 3}
    return {"op": "cast", "x": noise | {"seed": rng.randrange(999)}, "dtype": dtype}


def draw_nodes(rng, shape, dtype):
    """A tree of ops whose root, the last, has that shape."""
    nodes = {}

    def add(node):
        nodes[f"n{len(nodes)}"] = node
        return {"ref": f"n{len(nodes) - 1}"}

    def grow(depth):
        if depth == 0:
            return add(
                {
                    "op": "cast",
                    "x": {"op": "random_normal", "shape": shape, "seed": len(nodes)},
                    "dtype": dtype,
                }
            )
        x, kind = grow(depth - 1), rng.random()
        if kind < 0.3:
            return add({"op": rng.choice(UNARY if "float" in dtype else UNARY[:-1]), "x": x})
        if kind < 0.35:
            return add({"op": "pow", "x": x, "y": rng.choice([2, 3])})
        y = grow(rng.randrange(min(depth, 3))) if kind < 0.6 else draw_leaf(rng, shape, dtype)
        x, y = rng.sample([x, y], 2)
        if rng.random() < 0.8:
            return add({"op": rng.choice(BINARY), "x": x, "y": y})
        condition = add({"op": rng.choice(COMPARISONS), "x": x, "y": y})
        return add({"op": "where", "condition": condition, "x": grow(0), "y": 1})

    return nodes, grow(rng.choice([1, 2, 3, 5, 20]))


def awkward_leaves():
    """Nodes that end with "x", a large float64 tensor of some unusual origin."""
    ramp = {"op": "range", "limit": 65536}
    grid = {"op": "reshape", "tensor": ramp, "shape": [32, 2048]}
    sparse = {"dense_shape": [20, 2000], "indices": [[0, 1], [19, 1999]], "values": [5, 7]}
    kept = {"op": "boolean_mask", "tensor": ramp, "mask": {"op": "greater", "x": ramp, "y": 9}}
    return {
        "sparse": {"x": {"op": "placeholder", "default": sparse}},
        "of open shape": {"x": {"op": "placeholder", "shape": [None], "default": kept}},
        "a second output": {
            "parts": {"op": "split", "value": grid, "num_or_size_splits": 2},
            "x": {"ref": "parts", "output": 1},
        },
        "written": {"x": {"op": "assign", "name": "v", "value": grid}},
        "of rank 32": {"x": {"op": "reshape", "tensor": ramp, "shape": [1, 2] * 16}},
        "empty": {"x": {"op": "zeros", "shape": [65536, 0]}},
        "summed only by the rescue": {"x": {"op": "fill", "dims": [65536], "value": 1e308}},
    }


class Fusion(unittest.TestCase):
    def assert_same_when_stored(self, server, nodes, root):
        # A second reader has a node's result stored.
        readers = {f"size-{name}": {"op": "size", "input": {"ref": name}} for name in nodes}
        readers.pop("size-parts", None)  # a list has no size
        answers = [
            server.send("POST", "/run?layout=b64", {"nodes": nodes | more | {"out": root}})
            for more in ({}, readers)
        ]
        self.assertEqual(answers[0].status, 200, answers[0].body[:300])
        self.assertTrue(answers[0].json()["out"] == answers[1].json()["out"], (root, nodes))

    def test_a_chain_gives_the_bits_of_its_ops_one_by_one(self):
        rng = random.Random(1)
        with Server() as server:
            for case in range(70):
                shape = SHAPES[case % len(SHAPES)]
                dtype = rng.choice(["float32", "float64", "float16", "bfloat16", "int16", "int64"])
                nodes, root = draw_nodes(rng, shape, dtype)
                if case % 3:
                    axes = [axis for axis in range(len(shape)) if rng.random() < 0.6]
                    op = rng.choice(["mean", "max", "count_nonzero"])
                    root = {"op": op, "input": root, "axis": axes}
                self.assert_same_when_stored(server, nodes, root)

    def test_a_chain_takes_leaves_of_any_origin(self):
        links = {
            "less": {"op": "subtract", "x": {"ref": "x"}, "y": [0.1]},
            "most": {"op": "maximum", "x": {"ref": "less"}, "y": {"ref": "x"}},
        }
        with Server() as server:
            for origin, nodes in awkward_leaves().items():
                for op in "negative", "mean":
                    with self.subTest(origin=origin, op=op):
                        root = {"op": op, "input": {"ref": "most"}}
                        self.assert_same_when_stored(server, nodes | links, root)

    def test_an_integer_dtype_truncates_before_an_op_promotes(self):
        quarters = {"op": "divide", "x": {"op": "range", "limit": 100_000}, "y": 4}
        wholes = np.arange(100_000) // 4
        with Server() as server:
            for node, want in (
                ({"op": "sqrt", "x": quarters}, np.sqrt(wholes)),
                ({"op": "divide", "x": quarters, "y": 2}, wholes / 2),
            ):
                reply = server.send("POST", "/identity", {"input": node | {"dtype": "int32"}})
                np.testing.assert_array_equal(reply.json()["data"], want)

    def test_a_chain_needs_no_memory_for_what_lies_between(self):
        rng = np.random.default_rng(1)
        x, y = rng.standard_normal((2, 2048, 2048), dtype=np.float32)
        squares = np.square(x - y).astype(np.float64)
        difference = {"op": "subtract", "x": {"variable": "x"}, "y": {"variable": "y"}}
        with Server("--max-memory", "40M") as server:  # 8M more than the variables
            for name, array in ("x", x), ("y", y):
                reply = server.send("PUT", f"/variables/{name}", npy(array), NPY)
                self.assertEqual(reply.status, 201, reply.body)
            for axis in None, 0, 1:
                request = {"input": {"op": "square", "x": difference}, "axis": axis}
                reply = server.send("POST", "/mean", request)
                self.assertEqual(reply.status, 200, reply.body)
                np.testing.assert_array_equal(
                    np.float32(reply.json()["data"]), np.float32(squares.mean(axis))
                )
            stored = server.send("POST", "/median", {"input": {"op": "square", "x": difference}})
            self.assertIn("--max-memory", stored.json()["detail"])

    def test_an_error_in_a_chain_points_at_its_node(self):
        ramp = {"op": "range", "limit": 100_000, "dtype": "int32"}
        quotient = {"op": "floordiv", "x": 7, "y": {"op": "subtract", "x": ramp, "y": 70_000}}
        too_wide = {"op": "add", "x": ramp, "y": 2**40}
        with Server() as server:
            for node, words in (quotient, "[70000]"), (too_wide, "int32"):
                problem = server.send("POST", "/sum", {"input": {"op": "abs", "x": node}}).json()
                self.assertEqual(problem["pointer"], "/input/x/y")
                self.assertIn(words, problem["detail"])

    def test_results_too_vast_for_the_cache(self):
        rng = np.random.default_rng(2)
        with Server() as server:

            def call(op, x, query=""):
                reply = server.send("POST", f"/{op}?format=npy{query}", npy(x), NPY)
                return from_npy(reply.body)

            for shape in (2048, 2064), (2051, 2049):
                x = rng.standard_normal(shape, dtype=np.float32)
                np.testing.assert_array_equal(call("negative", x), -x)
                np.testing.assert_array_equal(call("add", x, "&y=2"), x + 2)
                row = np.arange(shape[1], dtype=np.float32)
                query = "&y=" + ",".join(str(int(value)) for value in row)
                np.testing.assert_array_equal(call("multiply", x, query), x * row)
                np.testing.assert_array_equal(call("transpose", x), x.T)
                terms = np.exp(x.astype(float))
                exact = terms / terms.sum(1, keepdims=True)
                self.assertLess(np.abs(call("softmax", x) / exact - 1).max(), 4e-7)
            holes = np.where(rng.integers(0, 2, 2**24 + 77, bool), np.float32("nan"), np.float32(1))
            np.testing.assert_array_equal(call("is_nan", holes), np.isnan(holes))
            for dtype, shape in (
                ("uint8", (4100, 4111)),
                ("int16", (70, 120_001)),
                ("int64", (9, 240_000)),
            ):
                x = rng.integers(0, 99, shape, dtype=dtype)
                np.testing.assert_array_equal(call("transpose", x), x.T)
                np.testing.assert_array_equal(call("transpose", x.T.copy()), x)
