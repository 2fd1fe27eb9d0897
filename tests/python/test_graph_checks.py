"""What is found out about a stored graph without running it: by PUT, and by /shapes."""

from forms import op, placeholder, ref, variable
from graphs import CENTRE, VAST, GraphCase, described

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


class PutTest(GraphCase):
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

    def test_a_literal_that_no_dtype_holds_is_refused(self):
        for literal, at in (["a", 1], 1), ([True, 2], 1), ([[0.5], [False]], "1/0"):
            with self.subTest(literal):
                self.check_problem(self.put({"x": literal}), "bad_value", f"/nodes/x/{at}")
                unused = self.put({"x": literal, "y": 1}, fetch="y")
                self.check_problem(unused, "bad_value", f"/nodes/x/{at}")
                operand = self.put({"x": op("equal", x=variable("v"), y=literal)})
                self.check_problem(operand, "bad_value", f"/nodes/x/y/{at}")

    def test_a_literal_may_wait_for_a_variables_dtype(self):
        for literal in ["-1", 2], [2**64 - 1], [True, 0], ["a", None]:
            self.store({"x": op("equal", x=variable("v"), y=literal)})

    def test_a_fetched_literal_must_hold_as_its_own_dtype(self):
        nodes = {"x": [2**53 + 1], "y": op("negative", x=ref("x"), dtype="int64")}
        self.store(nodes)
        self.check_problem(self.put(nodes, fetch=["x", "y"]), "bad_value", "/nodes/x/0")
