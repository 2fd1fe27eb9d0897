"""Graphs, run at once and stored, as docs/graphs.md describes them."""

import json
import re
from urllib.parse import quote

import numpy as np

from tests.support.forms import NPY, npy, op, placeholder, ref
from tests.support.graphs import CENTRE, VAST, GraphCase, described
from tests.support.harness import ROOT


def typed(data, dtype):
    return {"data": data, "dtype": dtype}


class ManualTest(GraphCase):
    def test_each_request_gets_the_answer_shown(self):
        page = (ROOT / "docs" / "graphs.md").read_text("utf-8")
        lines = r"(.*(?:\n .+)*)"
        exchanges = re.findall(rf"^([A-Z]+) (/\S+){lines}\n(\d+) {lines}", page, re.MULTILINE)
        self.assertTrue(exchanges)
        self.assertEqual(len(exchanges), len(re.findall(r"^\d{3} ", page, re.MULTILINE)))
        for method, path, body, status, answer in exchanges:
            reply = self.server.send(method, path, body.encode())
            shown = answer.replace("\n     ", "")
            self.assertEqual((reply.status, reply.body.decode()), (int(status), shown))


class RunTest(GraphCase):
    def test_nodes_come_in_any_order(self):
        for nodes in CENTRE, dict(reversed(CENTRE.items())):
            answer = self.run_nodes(nodes, feed={"x": [[1, 2, 3], [3, 4, 5]]})
            self.assertEqual(answer, {"centred": [[-1, -1, -1], [1, 1, 1]]})

    def test_fetches_keep_their_order_and_come_once(self):
        nodes = {"a": 1, "b": ref("a"), "c": ref("b")}
        self.assertEqual(list(self.run_nodes(nodes, fetch=["c", "a", "c"])), ["c", "a"])
        self.assertEqual(self.run_nodes(nodes, fetch="b"), {"b": 1})

    def test_only_needed_nodes_run_and_each_once(self):
        self.ok("PUT", "/variables/count", 0)
        nodes = {
            "bump": op("assign_add", name="count", value=1),
            "twice": op("add", x=ref("bump"), y=ref("bump")),
            "unfed": placeholder(),
            "absent": {"variable": "absent"},
            "wrong": op("gather", params=[1], indices=5),
            "plain": 7,
        }
        self.assertEqual(self.run_nodes(nodes, fetch="plain"), {"plain": 7})
        self.assertEqual(self.run_nodes(nodes, fetch=["twice", "bump"]), {"twice": 2, "bump": 1})

    def test_a_default_runs_only_when_nothing_is_fed(self):
        nodes = {"x": placeholder(default=ref("y")), "y": placeholder()}
        self.assertEqual(self.run_nodes(nodes, feed={"x": 1}), {"x": 1})
        self.assertEqual(self.run_nodes(nodes, feed={"x": None, "y": 2}), {"x": 2})

    def test_a_literal_node_suits_each_reader(self):
        nodes = {
            "two": 2,
            "bytes": op("add", x=typed([1], "uint8"), y=ref("two")),
            "zeros": op("zeros", shape=ref("two")),
        }
        answer = self.ok("POST", "/run", {"nodes": nodes, "fetch": list(nodes)}).json()
        self.assertEqual([t["dtype"] for t in answer.values()], ["float64", "uint8", "float64"])
        self.assertEqual([t["data"] for t in answer.values()], [2, [3], [0, 0]])
        self.assertEqual(self.store(nodes)["two"], described("float64", []))

    def test_outputs_are_picked_by_name_or_position(self):
        nodes = {
            "top": op("top_k", input=[5, 9, 7], k=2),
            "rows": op("unstack", value=op("unique", x=[3, 3, 4], output=0)),
            "at": ref("top", output="indices"),
            "last": ref("rows", output=1),
        }
        self.assertEqual(self.run_nodes(nodes), {"at": [1, 2], "last": 4})
        beyond = nodes | {"last": ref("rows", output=2)}
        self.refused(beyond, "bad_value", "/nodes/last/output", "no output 2")
        unpicked = nodes | {"at": op("abs", x=ref("top"))}
        self.refused(unpicked, "missing_argument", "/nodes/at/x", '"output"')
        twice = nodes | {"top": nodes["top"] | {"output": "values"}}
        self.refused(twice, "bad_graph", "/nodes/at/output", 'node "top" has picked')

    def test_a_chain_of_50000_nodes(self):
        chain = {f"n{i}": op("add", x=ref(f"n{i - 1}"), y=1) for i in range(50000, 0, -1)}
        self.assertEqual(self.run_nodes(chain | {"n0": 0}), {"n50000": 50000})

    def test_a_cycle_is_named_even_if_nothing_needs_it(self):
        nodes = {"ok": 1, "a": op("abs", x=op("abs", x=ref("b"))), "b": ref("a")}
        self.refused(nodes, "bad_graph", "/nodes/b", "a -> b -> a", fetch="ok")
        self.refused({"a": ref("a")}, "bad_graph", "/nodes/a", "a -> a")

    def test_unknown_names_get_the_nearest(self):
        typo = CENTRE | {"y": op("abs", x=ref("centered"))}
        self.refused(typo, "bad_graph", "/nodes/y/x/ref", 'node "y"', 'mean "centred"')
        self.refused(CENTRE, "bad_graph", "/fetch/0", 'mean "centred"', fetch=["center"])
        self.refused(CENTRE, "unknown_argument", "/feed/X", 'mean "x"', feed={"X": 1})
        self.refused(CENTRE, "unknown_argument", "/feed/m", "not a placeholder", feed={"m": 1})

    def test_the_usual_slips_are_told_their_fix(self):
        bare_name = {"a": 1, "b": op("abs", x="a")}
        self.refused(bare_name, "bad_dtype", "/nodes/b/x", '{"ref": "a"}')
        nameless = {"a": op("abs", x=placeholder())}
        self.refused(nameless, "missing_argument", "/nodes/a/x/default", "no name")
        self.refused(CENTRE, "bad_shape", "/feed/x", "in a list", feed={"x": [1, 2, 3]})
        self.check_problem(
            self.server.send("POST", "/run", npy(1), NPY), "bad_media_type", None, "PUT"
        )
        self.store(CENTRE)
        self.check_problem(
            self.server.send("GET", "/graphs/g/run?x=1e+3"), "bad_value", "/feed/x", "%2B"
        )

    def test_a_feed_must_match(self):
        self.refused(
            CENTRE, "bad_dtype", "/feed/x", "value has dtype bool", feed={"x": [[True] * 3]}
        )
        self.refused(CENTRE, "missing_argument", "/feed/x", "float32", "[null,3]")
        self.refused(CENTRE, "bad_shape", "/feed/x", "[1,2]", "[null,3]", feed={"x": [[1, 2]]})
        self.refused(CENTRE, "bad_dtype", "/feed/x", "int8", feed={"x": typed([[1, 2, 3]], "int8")})
        self.refused(CENTRE, "bad_shape", "/feed/x/1", feed={"x": [[1, 2, 3], [4]]})
        self.refused(CENTRE, "bad_graph", "/feed/x", '"ref"', feed={"x": ref("m")})

    def test_a_failure_names_its_node_and_changes_no_variable(self):
        before = self.ok("PUT", "/variables/kept", [1, 2]).headers["ETag"]
        nodes = {
            "write": op("assign_add", name="kept", value=1),
            "create": op("assign", name="never", value=ref("write")),
            "late": op("gather", params=[1, 2], indices=ref("create")),
        }
        self.refused(nodes, "bad_value", "/nodes/late/indices", 'node "late"')
        kept = self.ok("GET", "/variables/kept")
        self.assertEqual((kept.json()["data"], kept.headers["ETag"]), ([1, 2], before))
        self.assertEqual(self.server.send("GET", "/variables/never").status, 404)

    def test_a_vast_sparse_tensor_is_measured_as_it_is(self):
        nodes = {name: op(name, input=ref("x")) for name in ("shape", "rank", "size")}
        want = {"shape": [10**9, 10**9], "rank": 2, "size": 10**18}
        self.assertEqual(self.run_nodes(nodes | {"x": VAST}), want)
        self.store(nodes | {"x": placeholder(shape=VAST["dense_shape"])})
        self.assertEqual(self.data("POST", "/graphs/g/run", {"feed": {"x": VAST}}), want)


class MemoryTest(GraphCase):
    """Each result takes 2 MB, and all of them would take five times the memory."""

    flags = ("--max-memory", "32M")

    def check_chain(self, link):
        nodes = {f"n{i + 1}": link(ref(f"n{i}")) for i in range(80)}
        nodes |= {"n0": op("zeros", shape=[250000]), "top": op("max", input=ref("n80"))}
        self.assertEqual(self.run_nodes(nodes), {"top": 80})

    def test_a_chain_frees_each_link(self):
        self.check_chain(lambda last: op("add", x=last, y=1))

    def test_a_term_is_not_made_until_the_sum_is_ready_for_it(self):
        self.check_chain(lambda last: op("add", x=op("ones", shape=[250000]), y=last))


class StoredTest(GraphCase):
    def test_life_cycle(self):
        text = b'{"nodes": {"a": [0.10, 9007199254740992]},\n "fetch": ["a"]}'
        first, second = (self.server.send("PUT", "/graphs/life", text) for _ in range(2))
        self.assertEqual((first.status, second.status), (201, 200))
        self.assertGreater(second.json()["version"], first.json()["version"])
        self.assertEqual(self.ok("GET", "/graphs/life").body, text)
        listed = {"name": "life", "version": second.json()["version"]}
        self.assertIn(listed, self.ok("GET", "/graphs").json()["graphs"])
        self.assertEqual(self.server.send("DELETE", "/graphs/life").status, 204)
        self.check_problem(self.server.send("POST", "/graphs/life/run"), "not_found", None, "life")

    def test_a_graph_takes_conditions(self):
        body = {"nodes": {"a": 1}}
        held = self.ok("PUT", "/graphs/guarded", body, {"If-None-Match": "*"}).headers["ETag"]
        for method, header, status in [
            ("PUT", "If-None-Match", 412),
            ("GET", "If-None-Match", 304),
            ("PUT", "If-Match", 200),
            ("PUT", "If-Match", 412),
            ("DELETE", "If-Match", 412),
        ]:
            reply = self.server.send(method, "/graphs/guarded", body, {header: held})
            self.assertEqual(reply.status, status, (method, header))

    def test_a_refused_graph_leaves_the_old_one(self):
        self.store({"a": 1})
        for node, *problem in [
            (op("mean", input=ref("x"), axis=2), "bad_axis", "/nodes/bad/axis"),
            (op("add", x=ref("x"), y=[1, 2]), "bad_shape", "/nodes/bad/y"),
            (op("add", x=ref("x"), y=1e300), "bad_value", "/nodes/bad/y"),
            (placeholder(shape=[2], default=[1]), "bad_shape", "/nodes/bad/default"),
            ([[1], [2, 3]], "bad_shape", "/nodes/bad/1"),
        ]:
            body = {"nodes": CENTRE | {"bad": node}, "fetch": "m"}
            self.check_problem(self.server.send("PUT", "/graphs/g", body), *problem, 'node "bad"')
        self.assertEqual(self.data("GET", "/graphs/g/run"), {"a": 1})

    def test_partial_shapes(self):
        more = {
            "any": placeholder(),
            "top": op("top_k", input=ref("x"), k=2),
            "columns": op("unstack", value=ref("x"), axis=1),
            "rows": op("unstack", value=ref("x")),
            "v": {"variable": "later"},
            "known": op("cast", x=op("reshape", tensor=ref("v"), shape=[2, 2]), dtype="int8"),
        }
        self.assertEqual(
            self.store(CENTRE | more),
            {
                "x": described("float32", [None, 3]),
                "m": described("float32", [3]),
                "centred": described("float32", [None, 3]),
                "any": described("float64", None),
                "top": {
                    "values": described("float32", [None, 2]),
                    "indices": described("int64", [None, 2]),
                },
                "columns": {"outputs": [described("float32", [None])] * 3},
                "rows": described(None, None),
                "v": described(None, None),
                "known": described("int8", [2, 2]),
            },
        )

    def test_writers_that_run_apart_are_inferred_apart(self):
        nodes = {
            "reset": op("assign", name="log", value=typed([0, 0], "int32")),
            "push": op("append", name="log", value=[1]),
        }
        self.assertEqual(self.store(nodes, fetch="push")["push"], described(None, [None]))

    def test_feeds_from_the_body_the_query_and_npy(self):
        self.store(
            {
                "x": placeholder(dtype="float32", shape=[None]),
                "scale": placeholder(dtype="float32", default=10),
                "y": op("multiply", x=ref("x"), y=ref("scale")),
            }
        )
        x = npy(np.float32([1, 2]))
        for method, query, body, headers, want in [
            ("POST", "", {"feed": {"x": [1, 2]}}, None, {"y": [10, 20]}),
            ("POST", "?scale=2", {"feed": {"x": [1, 2]}}, None, {"y": [2, 4]}),
            ("GET", "?x=[1,2]&layout=flat", None, None, {"y": [10, 20]}),
            ("GET", "?x=1,2&fetch=x,scale", None, None, {"x": [1, 2], "scale": 10}),
            ("POST", "", x, NPY, {"y": [10, 20]}),
            ("POST", "?scale=3", x, NPY, {"y": [3, 6]}),
        ]:
            self.assertEqual(self.data(method, "/graphs/g/run" + query, body, headers), want)
        self.assertEqual(self.ok("POST", "/graphs/g/run?scale=1&format=npy", x, NPY).body, x)
        twice = self.server.send("POST", "/graphs/g/run?x=1,2", {"feed": {"x": [1]}})
        self.check_problem(twice, "bad_value", "/feed/x", "twice")
        two = self.server.send("GET", "/graphs/g/run?x=1,2&fetch=x,y&format=npy")
        self.check_problem(two, "bad_media_type", None, '"fetch"')

    def test_text_in_the_query_needs_no_quotes(self):
        self.store({"s": placeholder(dtype="string")})
        for text, want in ("007", "007"), ("a,é", "a,é"), ('["a","b"]', ["a", "b"]):
            self.assertEqual(self.data("GET", f"/graphs/g/run?s={quote(text)}"), {"s": want})

    def test_the_etag_follows_all_that_decides_the_answer(self):
        nodes = {"x": placeholder(), "y": op("add", x=ref("x"), y={"variable": "base"})}
        tags = []

        def check_new_tag(query="x=1", headers=()):
            path, headers = f"/graphs/g/run?{query}", dict(headers)
            held = {"If-None-Match": ", ".join(tags)}
            tags.append(self.ok("GET", path, None, headers | held).headers["ETag"])
            head = self.ok("HEAD", path, None, headers)
            self.assertEqual((head.headers["ETag"], head.body), (tags[-1], b""))
            self.ok("PUT", "/variables/unrelated", 1)
            again = self.server.send("GET", path, None, headers | {"If-None-Match": tags[-1]})
            self.assertEqual((again.status, again.headers["ETag"]), (304, tags[-1]))

        self.ok("PUT", "/variables/base", 1)
        self.store(nodes)
        check_new_tag()
        check_new_tag("x=2")
        check_new_tag("x=1&layout=flat")
        check_new_tag(headers={"Accept": "application/x-npy"})
        self.ok("POST", "/assign_add", {"name": "base", "value": 1})
        check_new_tag()
        self.store(nodes | {"z": 1})
        check_new_tag()
        self.assertEqual(self.server.send("HEAD", "/graphs/g/run?x=a").status, 422)

    def test_what_the_url_does_not_decide_has_no_etag(self):
        self.store(
            {
                "x": placeholder(),
                "fresh": op("random_normal", shape=[2]),
                "seeded": op("random_normal", shape=[2], seed=1),
            }
        )
        self.assertIn("ETag", self.ok("GET", "/graphs/g/run?fetch=seeded").headers)
        for fetch, body in ("fresh", None), ("x", {"feed": {"x": 1}}):
            headers = self.ok("GET", f"/graphs/g/run?fetch={fetch}", body).headers
            self.assertEqual((headers["ETag"], headers["Cache-Control"]), (None, "no-store"))

    def test_a_get_never_writes(self):
        write = op("assign", name="written", value=1)
        self.store({"x": placeholder(), "write": write})
        for query in "x=1", f"fetch=x&x={quote(json.dumps(write))}":
            reply = self.server.send("GET", f"/graphs/g/run?{query}")
            self.assertEqual((reply.status, reply.headers["Allow"]), (405, "POST"))
        self.assertEqual(self.server.send("GET", "/variables/written").status, 404)
        self.assertEqual(self.data("GET", "/graphs/g/run?fetch=x&x=1"), {"x": 1})


class InferenceTest(GraphCase):
    """Each op's example, with one argument at a time hidden from inference."""

    flags = ("--store", ":memory:")

    def stand_ins(self, tensor):
        shape, dtype = tensor.get("shape", tensor.get("dense_shape")), tensor["dtype"]
        for known in shape, [None] * len(shape), None:
            yield placeholder(dtype=dtype, shape=known, default=tensor)
        self.ok("PUT", "/variables/v", tensor)
        yield {"variable": "v"}
        if "shape" in tensor:  # a known shape of an unknown dtype
            yield op("reshape", tensor={"variable": "v"}, shape=shape)

    def check_agrees(self, inferred, actual):
        if isinstance(inferred, dict) and inferred != described(None, None):
            for key, part in inferred.items():
                self.check_agrees(part, actual.get(key, actual.get("dense_shape")))
        elif isinstance(inferred, list):
            for pair in zip(inferred, actual, strict=True):
                self.check_agrees(*pair)
        elif isinstance(inferred, int | str):
            self.assertEqual(inferred, actual)

    def time_dtype(self, name, example, key, tensor, want):
        """The unit in which the op reads that literal."""
        for unit in "D", "m", "s", "us", "ns":
            typed = tensor | {"dtype": f"datetime64[{unit}]"}
            if self.server.send("POST", f"/{name}", example | {key: typed}).json() == want:
                return typed["dtype"]
        raise AssertionError(f"no unit gives the answer of {name}")

    def test_what_is_inferred_is_what_a_run_gives(self):
        for entry in self.ok("GET", "/ops").json()["ops"]:
            name, example = entry["name"], entry["example"]
            if entry["family"] in ("State", "Graph inputs"):
                continue
            want = self.ok("POST", f"/{name}", example).json()
            for argument in entry["arguments"]:
                key = argument["name"]
                if key not in example or argument["kind"] in ("flag", "choice", "text", "tensors"):
                    continue
                tensor = self.ok("POST", "/run", {"nodes": {"t": example[key]}}).json()["t"]
                dtypes = argument.get("dtypes", entry["dtypes"])
                if tensor["dtype"] == "string" and "string" not in dtypes:  # it is read as times
                    tensor["dtype"] = self.time_dtype(name, example, key, tensor, want)
                for stand_in in self.stand_ins(tensor):
                    with self.subTest(f"{name} {key} {stand_in}"):
                        node = op(name, **example | {key: ref("in")})
                        self.check_agrees(self.store({"in": stand_in, "out": node})["out"], want)
                        self.assertEqual(self.ok("POST", "/graphs/g/run").json(), {"out": want})
