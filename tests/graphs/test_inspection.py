"""What an editor asks about a graph without running it."""

import unittest

from tests.support.harness import Server

PYTHON = {"Content-Type": "text/x-python"}


class Inspection(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--store", ":memory:")
        cls.addClassCleanup(cls.server.close)

    def signature(self, code):
        signature = self.server.send("POST", "/signature", {"code": code}).json()
        return [tuple(feed.values()) for feed in signature["feeds"]], signature["writes"]

    def test_the_signature_of_a_def_is_its_parameters(self):
        code = "def f(x, t: pd.DataFrame, k: int = 2):\n    return td.append('log', x * scale)"
        feeds = [("x", "any", "error"), ("t", "table", "error"), ("k", "int64", "default")]
        self.assertEqual(self.signature(code), (feeds, ["log"]))

    def test_the_signature_of_an_expression_is_its_free_names(self):
        feeds = [("x", "any", "variable"), ("é", "any", "error")]
        self.assertEqual(self.signature("y = 2\nnp.abs(x) * len(é) * y"), (feeds, []))

    def test_a_signature_names_the_place_of_a_syntax_error(self):
        problem = self.server.send("POST", "/signature", b"x = 1\nx + )", PYTHON).json()
        self.assertEqual(
            (problem["code"], problem["line"], problem["column"]), ("bad_program", 2, 5)
        )
        self.assertEqual(self.server.send("POST", "/signature", {}).status, 422)

    def test_the_graphs_that_use_a_name(self):
        graphs = {
            "escaped": b'{"nodes": {"n": {"variable": "r\\u0061in"}}}',
            "longer": {"nodes": {"rain": {"variable": "rainfall"}}},
            "quoted": {"code": "len('rain')"},
            "reads": {"code": "rain.sum()"},
            "writes": {"nodes": {"n": {"op": "assign", "name": "rain", "value": 1}}},
        }
        for name, graph in graphs.items():
            self.server.succeed("PUT", f"/graphs/{name}", graph)
        users = self.server.send("GET", "/graphs?uses=rain").json()["graphs"]
        self.assertEqual([graph["name"] for graph in users], ["escaped", "reads", "writes"])

    def test_shapes_can_leave_out_a_branch_that_clashes(self):
        nodes = {
            "fine": {"op": "abs", "x": {"variable": "three"}},
            "clash": {"op": "add", "x": {"ref": "fine"}, "y": [1, 2]},
        }
        self.server.succeed("PUT", "/graphs/g", {"nodes": nodes})
        self.server.succeed("PUT", "/variables/three", [1, 2, 3])
        self.assertEqual(self.server.send("GET", "/graphs/g/shapes").status, 422)
        known = self.server.send("GET", "/graphs/g/shapes?fetch=fine").json()["nodes"]
        self.assertEqual(known, {"fine": {"dtype": "float64", "shape": [3]}})


if __name__ == "__main__":
    unittest.main()
