"""What the tests of graphs share."""

import unittest

from tests.support.forms import op, placeholder, ref
from tests.support.harness import Server


def described(dtype, shape):
    return {"dtype": dtype, "shape": shape}


CENTRE = {
    "centred": op("subtract", x=ref("x"), y=ref("m")),
    "m": op("mean", input=ref("x"), axis=0),
    "x": placeholder(dtype="float32", shape=[None, 3]),
}
VAST = {"dense_shape": [10**9, 10**9], "indices": [[5, 7]], "values": [2]}


class GraphCase(unittest.TestCase):
    flags = ()

    @classmethod
    def setUpClass(cls):
        cls.server = Server(*cls.flags)
        cls.addClassCleanup(cls.server.close)

    def ok(self, method, path, body=None, headers=None):
        reply = self.server.send(method, path, body, headers)
        self.assertIn(reply.status, (200, 201), reply.body)
        return reply

    def data(self, *request):
        return {name: tensor["data"] for name, tensor in self.ok(*request).json().items()}

    def run_nodes(self, nodes, **more):
        return self.data("POST", "/run", {"nodes": nodes, **more})

    def store(self, nodes, **more):
        return self.ok("PUT", "/graphs/g", {"nodes": nodes, **more}).json()["nodes"]

    def check_problem(self, reply, code, pointer, *phrases):
        problem = reply.json()
        self.assertEqual((problem.get("code"), problem.get("pointer")), (code, pointer), problem)
        for phrase in phrases:
            self.assertIn(phrase, problem["detail"])

    def refused(self, nodes, *problem, **more):
        self.check_problem(self.server.send("POST", "/run", {"nodes": nodes, **more}), *problem)
