"""What a request names is taken whole and as the reference says, or refused with the nearest."""

import math
import unittest

from harness import Server


class NamingTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--store", ":memory:")
        cls.addClassCleanup(cls.server.close)
        cls.server.send("PUT", "/variables/v", [1])
        cls.server.send("PUT", "/graphs/g", {"nodes": {"p": {"op": "placeholder", "default": 1}}})

    def refusal(self, request, status, code, body=None, headers=None):
        reply = self.server.send(*request.split(), body, headers)
        self.assertEqual((reply.status, reply.json().get("code")), (status, code), request)
        return reply.json()["detail"]

    def test_a_slip_in_the_query_is_offered_the_option(self):
        for request, nearest in [
            ("POST /abs?x=1&layot=flat", "layout"),
            ("POST /abs?x=1&nonFinit=null", "nonfinite"),
            ("POST /sum?input=1&axes=0", "axis"),
            ("POST /sum?inpt=1", "input"),
            ("POST /abs?values=1", "dtype"),
            ("GET /variables/v?fromat=csv", "format"),
            ("GET /variables/v?slic=0", "slice"),
            ("GET /graphs/g?formt=json", "format"),
            ("GET /graphs/g/run?int46=string", "int64"),
            ("GET /graphs/g/run?fech=p", "fetch"),
            ("GET /graphs/g/run?values=1", "p"),
        ]:
            detail = self.refusal(request, 422, "unknown_argument")
            self.assertIn(f'Did you mean "{nearest}"', detail)

    def test_a_body_is_offered_no_query_option(self):
        detail = self.refusal("POST /abs", 422, "unknown_argument", {"x": 1, "layout": "flat"})
        self.assertNotIn('mean "layout"', detail)

    def test_a_first_tensor_under_two_names_is_explained(self):
        detail = self.refusal("POST /add", 400, "bad_json", {"input": 1, "x": 2})
        self.assertIn("x is given twice: the first tensor also answers to input", detail)

    def test_a_nul_does_not_end_a_path_or_a_key(self):
        self.refusal("PUT /variables/v%00w", 422, "bad_value", [2])
        for request in [
            "DELETE /variables/v%00",
            "DELETE /graphs/g%00=",
            "POST /abs%00y?x=1",
            "POST /abs?x%00y=1",
            "POST /abs?x=1&dtype%00=int8",
        ]:
            self.assertIn("%00", self.refusal(request, 422, "bad_value"))
        self.assertEqual(self.server.send("GET", "/variables/v").json()["data"], [1])
        self.assertEqual(self.server.send("POST", "/string_length?input=a%00b").json()["data"], 3)

    def test_a_nul_does_not_end_a_fetch(self):
        self.refusal("GET /graphs/g/run?fetch=p%00q", 422, "bad_graph")

    def test_an_answer_needs_an_encoding_that_is_offered(self):
        for accepted in "br, identity;q=0", "*;q=0", "gzip;q=0, IDENTITY; q=0.0":
            headers = {"Accept-Encoding": accepted}
            self.refusal("PUT /variables/w", 406, "bad_media_type", 1, headers)
        self.refusal("GET /variables/w", 404, "not_found")
        for accepted in "br", "", "gzip, *;q=0", "identity, *;q=0", "gzip;q=0":
            reply = self.server.send("GET", "/variables/v", None, {"Accept-Encoding": accepted})
            self.assertEqual(reply.status, 200, accepted)

    def test_input_is_x_in_every_op_of_x_and_y(self):
        for op in self.server.send("GET", "/ops").json()["ops"]:
            if {"x", "y"} == {argument["name"] for argument in op["arguments"]}:
                path, body = "/" + op["name"], dict(op["example"])
                expected = self.server.send("POST", path, body).json()
                body["input"] = body.pop("x")
                self.assertEqual(self.server.send("POST", path, body).json(), expected, path)
        for dtype in "float16", "float32", "float64":
            reply = self.server.send("POST", "/atan2", {"input": 0, "y": 1, "dtype": dtype})
            self.assertAlmostEqual(reply.json()["data"], math.pi / 2, places=2)
