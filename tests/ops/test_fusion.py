"""Chains of elementwise ops, which run without storing what lies between them."""

import itertools
import random
import unittest

import numpy as np

from tests.support.forms import NPY, from_npy, npy
from tests.support.harness import Server

UNARY = ["abs", "negative", "square", "relu", "sign", "round", "tanh"]
BINARY = ["add", "subtract", "multiply", "maximum", "minimum", "squared_difference"]
COMPARISONS = ["less", "greater", "greater_equal", "not_equal"]
SHAPES = [[70001], [300, 257], [9, 5000], [3, 70001], [30000, 3], [5, 90, 60, 3], [9000, 2, 2]]
DTYPES = ["bool", "uint8", "int16", "int32", "int64", "uint64"]
DTYPES += ["float16", "bfloat16", "float32", "float64"]
# A float64 tensor of [3000, 3000] is within this limit, but the pages that would hold it are not.
NO_ROOM_FOR_SQUARE = "--max-memory", "69M"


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

    def test_a_statistic_takes_a_chain(self):
        rng = random.Random(2)
        with Server() as server:
            for case in range(70):
                shape = [*SHAPES, [600_001], [2, 131_100], [4000, 50]][case % (len(SHAPES) + 3)]
                nodes, last = draw_nodes(rng, shape, rng.choice(["float16", "float32", "float64"]))
                axes = [axis for axis in range(len(shape)) if rng.random() < 0.6]
                op = rng.choice(["std", "variance", "logsumexp", "euclidean_norm"])
                self.assert_same_when_stored(server, nodes, {"op": op, "input": last, "axis": axes})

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

    def test_a_chain_converts_leaves_of_any_origin(self):
        cast = {"op": "cast", "x": {"ref": "x"}, "dtype": "float32"}
        roots = {
            "chained": {"op": "mean", "input": {"ref": "x"}, "dtype": "float32"},
            "stored": {"op": "mean", "input": {"op": "identity", "input": cast}},
        }
        with Server() as server:
            for origin, nodes in awkward_leaves().items():
                answer = server.succeed("POST", "/run?layout=b64", {"nodes": nodes | roots}).json()
                self.assertEqual(answer["chained"], answer["stored"], origin)

    def test_a_chain_converts_as_a_cast_does(self):
        rng = np.random.default_rng(3)
        wide = rng.standard_normal(20_000) * 2.0 ** rng.integers(-30, 70, 20_000)
        # The last two would round twice on their way to a half through float32.
        wide[:6] = np.nan, np.inf, -np.inf, -0.0, 1 + 2**-11 + 2**-40, 1 + 2**-8 + 2**-40
        with Server() as server:
            server.succeed("PUT", "/variables/wide", npy(wide), NPY)
            for source, target in itertools.permutations(DTYPES, 2):
                first = {"op": "cast", "x": {"variable": "wide"}, "dtype": source}
                second = {"op": "cast", "x": {"ref": "first"}, "dtype": target}
                maximum = {"op": "maximum", "x": {"ref": "first"}, "y": 0, "dtype": target}
                with self.subTest(source=source, target=target):
                    self.assert_same_when_stored(server, {"first": first}, second)
                    root = {"op": "cast", "x": {"ref": "second"}, "dtype": "float64"}
                    self.assert_same_when_stored(server, {"first": first, "second": second}, root)
                    if target != "bool":
                        self.assert_same_when_stored(server, {"first": first}, maximum)

    def test_a_converted_operand_is_not_stored(self):
        counts = np.random.default_rng(4).integers(0, 200, (2**20, 8), dtype=np.uint8)
        x = {"variable": "counts"}
        above = {"op": "greater", "x": x, "y": 99}
        with Server("--max-memory", "68M") as server:  # they take 8M, and as int64 64M more
            server.succeed("PUT", "/variables/counts", npy(counts), NPY)
            for request, want in (
                ({"input": x, "dtype": "int64"}, counts),
                ({"input": above, "dtype": "int64"}, counts > 99),
                ({"input": {"op": "cast", "x": above, "dtype": "float64"}}, counts > 99),
                ({"input": {"op": "divide", "x": x, "y": 4}}, counts / 4),
                (
                    {"input": {"op": "divide", "x": x, "y": 4, "dtype": "int8"}},
                    counts.view("i1") / 4,
                ),
            ):
                reply = server.succeed("POST", "/sum", request | {"axis": 0})
                np.testing.assert_array_equal(reply.json()["data"], want.sum(0))
            reply = server.succeed("POST", "/std", {"input": x})
            self.assertAlmostEqual(reply.json()["data"], counts.std(), 10)

    def test_a_result_that_one_op_reads_twice_is_not_stored(self):
        nodes = {
            "rows": {"op": "reshape", "tensor": {"op": "range", "limit": 3000}, "shape": [-1, 1]},
            "gaps": {"op": "subtract", "x": {"ref": "rows"}, "y": {"op": "range", "limit": 3000}},
            "squares": {"op": "multiply", "x": {"ref": "gaps"}, "y": {"ref": "gaps"}},
            "total": {"op": "sum", "input": {"ref": "squares"}},
        }
        with Server(*NO_ROOM_FOR_SQUARE) as server:
            total = server.succeed("POST", "/run", {"nodes": nodes}).json()["total"]
            self.assertEqual(total["data"], 3000**2 * (3000**2 - 1) // 6)

    def test_a_chain_whose_size_the_data_decides(self):
        def first(count):
            ramp = {"op": "range", "limit": 3000}
            mask = {"op": "less", "x": ramp, "y": count}
            return {"op": "boolean_mask", "tensor": ramp, "mask": mask}

        def gaps(x, y):
            return {"op": "abs", "x": {"op": "subtract", "x": x, "y": {"op": "negative", "x": y}}}

        with Server(*NO_ROOM_FOR_SQUARE) as server:
            for left, right in (3000, 3000), (3000, 1), (1, 7), (0, 0), (0, 1), (1, 0):
                node, want = gaps(first(left), first(right)), np.arange(left) + np.arange(right)
                for op, answer in ("negative", -want), ("sum", want.sum()):
                    reply = server.succeed("POST", f"/{op}", {"input": node})
                    self.assertEqual(reply.json()["data"], answer.tolist())
            column = {"op": "expand_dims", "input": first(2999), "axis": 1}
            reply = server.succeed("POST", "/sum", {"input": gaps(column, first(2999))})
            self.assertEqual(reply.json()["data"], 2999**2 * 2998)
            thirds = {"op": "divide", "x": first(3000), "y": 3}
            two = {"op": "add", "x": first(1), "y": 2}
            reply = server.succeed("POST", "/pow", {"x": thirds, "y": two})
            self.assertEqual(reply.json()["data"], np.square(np.arange(3000) / 3).tolist())
            problem = server.send("POST", "/sum", {"input": gaps(first(2), first(3))}).json()
            self.assertEqual((problem["code"], problem["pointer"]), ("bad_shape", "/input/x/y"))

    def test_distances_between_short_rows(self):
        rng = np.random.default_rng(5)
        with Server() as server:
            for dtype, width in itertools.product(["f8", "f4", "i2"], [2, 3, 5, 8, 15, 16, 37]):
                points = rng.integers(-9, 9, (1501, 1, width)).astype(dtype)
                centres = rng.integers(-9, 9, (7, width)).astype(dtype)
                server.succeed("PUT", "/variables/p", npy(points), NPY)
                server.succeed("PUT", "/variables/c", npy(centres), NPY)
                gaps = {"op": "subtract", "x": {"variable": "p"}, "y": {"variable": "c"}}
                request = {"input": {"op": "square", "x": gaps}, "axis": 2}
                found = server.succeed("POST", "/sum", request).json()["data"]
                np.testing.assert_array_equal(found, ((points - centres) ** 2).sum(2))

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
