"""Each op has an example that works, a conformance case and an entry in the reference."""

import unittest

from tests.ops.conformance.run import load_cases
from tests.support.harness import Server
from tools.ops_reference import REFERENCE, catalogue, reference, send_example


def ops_named(value):
    """The values of "op", at any depth."""
    if isinstance(value, dict):
        if isinstance(value.get("op"), str):
            yield value["op"]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from ops_named(item)


class CatalogueTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server()
        cls.addClassCleanup(cls.server.close)
        cls.ops = catalogue(cls.server)
        assert cls.ops

    def test_each_example_succeeds(self):
        for op in self.ops:
            with self.subTest(op["name"]):
                reply = send_example(self.server, op)
                self.assertIn(reply.status, (200, 201), reply.body)

    def test_each_op_is_served_alone_and_by_its_alias(self):
        for op in self.ops:
            for name in {op["name"], op.get("alias", op["name"])}:
                self.assertEqual(self.server.send("GET", f"/ops/{name}").json(), op)

    def test_each_op_has_a_case_that_checks_its_answer(self):
        covered = set(ops_named([case for case in load_cases() if "expect" in case]))
        missing = [op["name"] for op in self.ops if op["name"] not in covered]
        self.assertEqual(missing, [], "add cases to tests/ops/conformance/more.jsonl")

    def test_the_reference_is_current(self):
        if REFERENCE.read_text("utf-8") != reference():
            self.fail("docs/ops.md is stale: run ./dev docs")
