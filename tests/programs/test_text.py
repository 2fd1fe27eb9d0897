"""What the case files cannot hold: a text's odd bytes, and the positions of refusals."""

import unittest

from tests.support.harness import Server

PYTHON = {"Content-Type": "text/x-python"}


class TextTest(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Server("--store", ":memory:"))

    def test_line_ends_a_byte_order_mark_and_indentation(self):
        code = "if 1:\n  a = '''b\nc'''\na"
        for text in code.replace("\n", "\r\n"), code.replace("\n", "\r"), "\ufeff" + code:
            reply = self.server.succeed("POST", "/run", {"code": text})
            self.assertEqual(reply.json()["result"]["data"], "b\nc")
        reply = self.server.succeed("POST", "/run", {"code": "\n\tif 1:\n\t\ta = 2\n\ta\n  "})
        self.assertEqual(reply.json()["result"]["data"], 2)

    def test_a_refusal_points_at_the_start_of_its_expression(self):
        for code, position in [
            ("a = 1\r\n'é€' * (a + 1) + (a / 0)", (2, 19)),
            ("(1 + 2) * None", (1, 1)),
            ("def f(n):\n    return 1 + len(n)\nf(3)", (2, 16)),
            ("f = lambda: 1\n[f() + '']", (2, 2)),
            ("'''\n''' + f'''\n {1 + nothing}'''", (3, 7)),
            ("a = [1,\n     2 3]", (2, 8)),
            ("a = 1\nb = \0", (2, 5)),
            ("if 1:\n        a = 1\n\ta", (3, 2)),
            ("1\nfor i in ():\n    pass", (2, 1)),
        ]:
            with self.subTest(code):
                problem = self.server.send("POST", "/run", code.encode(), PYTHON).json()
                self.assertEqual((problem.get("line"), problem.get("column")), position, problem)
