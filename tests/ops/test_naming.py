"""What a request names is taken whole and as the reference says, or refused with a name
that is near, if there is one."""

import math
import unittest

from tests.support.harness import Server, refusal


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
            ("GET /variables/v?fromat=csv", "format"),
            ("GET /variables/v?slic=0", "slice"),
            ("GET /graphs/g?formt=json", "format"),
            ("GET /graphs/g/run?int46=string", "int64"),
            ("GET /graphs/g/run?fech=p", "fetch"),
        ]:
            detail = self.refusal(request, 422, "unknown_argument")
            self.assertIn(f'Did you mean "{nearest}"', detail)

    def test_a_slip_in_an_op_is_offered_the_op(self):
        for given, meant in [
            ("maen", "mean"),
            ("sun", "sum"),
            ("Segment-Mean", "segment_mean"),
            ("segmentmaen", "segment_mean"),
            ("reduce_men", "reduce_mean"),
            ("tf.reduce_mean", "reduce_mean"),
            ("reduce_cumsum", "cumsum"),
            ("nanmean", "mean"),
            ("concatenate", "concat"),
            ("arange", "range"),
            ("clip", "clip_by_value"),
            ("variable", "/variables"),
            ("health", "/healthz"),
        ]:
            detail = self.refusal(f"POST /{given}", 404, "not_found")
            self.assertIn(f'Did you mean "{meant}"', detail)

    def test_every_op_is_found_without_its_last_letter_but_one(self):
        for op in self.server.send("GET", "/ops").json()["ops"]:
            reply = self.server.send("GET", f"/ops/{op['name'][:-2]}{op['name'][-1]}")
            # Some are another op's name, and one letter is too little to go by.
            if reply.status != 200 and len(op["name"]) > 2:
                self.assertIn("Did you mean", reply.json()["detail"])

    def test_a_far_name_is_told_what_is_expected_and_offered_nothing(self):
        graph = {"nodes": {"x": 1, "total": 2}}
        for request, body, expected in [
            *((f"POST /{op}", None, "GET /ops") for op in ("dwt", "conv2d", "schur", "q", "_")),
            ("POST /abs", {"x": {"op": "integrate"}}, "GET /ops"),
            ("GET /ops/dwt", None, "GET /ops"),
            ("POST /segment_mean?axis=0", None, "It takes data, segment_ids"),
            ("POST /abs?values=1", None, "It takes x or dtype"),
            ("POST /abs?y=1", None, "It takes x or dtype"),
            ("POST /abs", {"x": {"data": 1, "axis": 0}}, "It takes data, dtype or shape"),
            ("POST /abs?x=1&dtype=quaternion", None, "Expected bool, int8"),
            ("POST /run", graph | {"fetch": "y"}, 'Expected one of "x", "total"'),
            ("POST /run", graph | {"feed": {"y": 1}}, "It takes no feed"),
            ("GET /graphs/g/run?values=1", None, 'Expected "p"'),
        ]:
            detail = self.server.send(*request.split(), body).json()["detail"]
            self.assertIn(expected, detail)
            self.assertNotIn("Did you mean", detail)

    def test_a_node_is_offered_in_its_own_case(self):
        detail = self.refusal("GET /graphs/g/run?P=1", 422, "unknown_argument")
        self.assertIn('Did you mean "p"', detail)

    def test_a_setting_is_offered_only_if_it_is_near(self):
        self.assertIn('Did you mean "max-memory"', refusal("--max_memroy", "1G")[1])
        self.assertIn('no setting "colour". See --help', refusal("--colour", "red")[1])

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
