"""How programs are sent, fed, stored, cached, watched and served."""

import json
import threading
import time
import unittest
from urllib.parse import urlencode

import numpy as np

from tests.support.events import Events
from tests.support.forms import npy
from tests.support.harness import Client, Server
from tools.functions_reference import REFERENCE, reference

PYTHON = {"Content-Type": "text/x-python"}
SCALED = """\
def scaled(x, k: int = 2, how: str = 'sum'):
    return {'out': (x * k).sum() if how == 'sum' else x.max()}
"""


def form(fields, files):
    parts = [f'name="{name}"\r\n\r\n{text}'.encode() for name, text in fields.items()]
    parts += [
        f'name="{name}"; filename="{name}.npy"\r\n\r\n'.encode() + npy(array)
        for name, array in files.items()
    ]
    body = b"".join(b"--edge\r\nContent-Disposition: form-data; %s\r\n" % part for part in parts)
    return body + b"--edge--\r\n", {"Content-Type": "multipart/form-data; boundary=edge"}


class WireCase(unittest.TestCase):
    flags = ()

    def setUp(self):
        self.server = self.enterContext(Server("--store", ":memory:", "--threads", 2, *self.flags))

    def data(self, reply):
        self.assertEqual(reply.status, 200, reply.body)
        return {name: tensor["data"] for name, tensor in reply.json().items()}

    def post(self, code, **feed):
        return self.server.send("POST", "/run", {"code": code, "feed": feed})

    def result(self, code, **feed):
        return self.data(self.post(code, **feed))["result"]

    def get(self, code, headers=None, **query):
        return self.server.send("GET", "/run?" + urlencode({"code": code, **query}), None, headers)

    def set(self, name, value):
        self.server.succeed("PUT", f"/variables/{name}", value)

    def stored(self, name):
        return self.server.succeed("GET", f"/variables/{name}").json()["data"]

    def assert_refused(self, reply, code, words, position=None, status=422):
        problem = reply.json()
        self.assertEqual((reply.status, problem.get("code")), (status, code), problem)
        self.assertIn(words, problem["detail"])
        if position:
            self.assertEqual((problem["line"], problem["column"]), position, problem)


class SendingTest(WireCase):
    def test_json_bare_text_a_query_and_a_form(self):
        code, x = "x.sum(0)", [[1, 2], [3, 4]]
        query = urlencode({"x": json.dumps(x)})
        replies = [
            self.post(code, x=x),
            self.server.send("POST", f"/run?{query}", code.encode(), PYTHON),
            self.get(code, x=json.dumps(x)),
            self.server.send("POST", "/run", *form({"code": code}, {"x": np.array(x, float)})),
            self.server.send(
                "POST",
                f"/run?code={code}",
                npy(np.array(x, float)),
                {"Content-Type": "application/x-npy"},
            ),
        ]
        for reply in replies:
            self.assertEqual(
                reply.json(), {"result": {"dtype": "float64", "shape": [2], "data": [4, 6]}}
            )

    def test_a_declared_charset(self):
        headers = {"Content-Type": "text/x-python; charset=latin1"}
        reply = self.server.send("POST", "/run", "{'é': 1}".encode("latin1"), headers)
        self.assertEqual(self.data(reply), {"é": 1})

    def test_outputs(self):
        self.assertEqual(self.data(self.post("1, [2.5]")), {"0": 1, "1": [2.5]})
        self.assertEqual(
            self.data(self.post("a = np.ones(1)\n{'p': a, 'q': a}")), {"p": [1], "q": [1]}
        )
        self.assertEqual(self.data(self.get("{'p': 1, 'q': 2}", fetch="q")), {"q": 2})
        self.assert_refused(
            self.get("{'mean': 1}", fetch="maen"), "bad_graph", 'Did you mean "mean"'
        )
        for code in ("{'a': {'b': 1}}", "None", "np.sum", "{1: 1, '1': 2}", "{None: 1}"):
            self.assert_refused(self.post(code), "bad_program", "output", (1, 1))

    def test_code_or_nodes(self):
        both = self.server.send("POST", "/run", {"code": "1", "nodes": {"a": 1}})
        self.assert_refused(both, "bad_graph", "both")
        self.assert_refused(self.server.send("GET", "/run"), "missing_argument", "code=")
        graph = {"nodes": {"code": {"op": "placeholder"}}}
        self.assertEqual(self.data(self.server.send("POST", "/run?code=7", graph)), {"code": 7})

    def test_the_code_parameter_has_any_letter_case(self):
        self.assertEqual(self.data(self.server.send("GET", "/run?x=2&Code=x*y&y=3")), {"result": 6})
        self.assert_refused(self.server.send("GET", "/run?code=1&CODE=2"), "bad_value", "twice")

    def test_errors_point_at_the_text(self):
        self.assert_refused(self.post("a = 1\nb = (a +\n"), "bad_program", "")
        shapes = self.post("a = np.ones(3)\nb = 1 + (a * np.ones(4))\nb")
        self.assertEqual(
            (shapes.status, shapes.json()["line"], shapes.json()["pointer"]), (422, 2, "/code")
        )
        while_running = self.post("n = 1\ntd.gather(x, i)", x=[1], i=[5])
        self.assertEqual((while_running.status, while_running.json()["line"]), (422, 2))
        self.assert_refused(self.post("1 + missing"), "bad_program", "missing", (1, 5))


class FeedTest(WireCase):
    def test_a_feed_hides_a_variable_and_a_builtin(self):
        self.set("x", [1, 2])
        self.assertEqual(self.result("x.sum()"), 3)
        self.assertEqual(self.result("x.sum()", x=[5]), 5)
        self.assertEqual(self.result("x + variables['x']", x=10), [11, 12])
        self.assertEqual(self.result("np.minimum(x, max)", max=1), [1, 1])

    def test_any_tensor_form(self):
        self.set("v", [1, 2, 3])
        self.assertEqual(self.result("x * 2", x={"variable": "v", "slice": "1:"}), [4, 6])
        self.assertEqual(self.result("x * 2", x={"op": "sum", "input": {"variable": "v"}}), 12)
        typed = self.post("x + 1", x={"dtype": "int8", "data": [1]}).json()["result"]
        self.assertEqual(typed["dtype"], "int8")

    def test_whole_literals_may_index(self):
        code = "np.arange(10, 20)[i].sum() + len(range(n - 1)) + np.arange(5)[:n].sum()"
        self.assertEqual(self.result(code, i=[1, 2], n=3), 28)
        self.assertEqual(self.post("np.arange(3)[i]", i=[0.5]).status, 422)
        self.assertEqual(
            self.post("np.arange(3)[i]", i={"dtype": "float64", "data": [1]}).status, 422
        )

    def test_annotations_and_defaults(self):
        self.assertEqual(self.data(self.post(SCALED, x=[1, 2])), {"out": 6})
        self.assertEqual(self.data(self.post(SCALED, x=[1, 2], k=3)), {"out": 9})
        self.assertEqual(self.data(self.get(SCALED, x="1,2", how="max")), {"out": 2})
        self.assertEqual(self.result("def f(n: int):\n return n + 1", n=2**60), 2**60 + 1)
        self.assertEqual(
            self.data(self.get("def f(s: str):\n return s", s="007")), {"result": "007"}
        )
        self.assert_refused(self.post(SCALED), "missing_argument", "x is not fed", (1, 12))
        self.assertEqual(self.post(SCALED, x=1, k=1.5).status, 422)
        self.assert_refused(self.post(SCALED, x=1, hw="a"), "unknown_argument", '"how"')

    def test_a_variable_is_needed_only_where_it_is_reached(self):
        self.assertEqual(self.result("1 if k else absent", k=True), 1)
        self.assert_refused(self.post("variables['a-b']"), "bad_program", "no variable", (1, 1))
        self.assert_refused(self.post("variables['a' + 'b']"), "bad_program", 'variables["ab"]')


class CacheTest(WireCase):
    """The same text, again and again, must follow all that its trace depends on."""

    def test_feeds(self):
        for _ in range(2):
            for x in ([1, 2], [3, 4], [5], [[1], [2]]):
                self.assertEqual(self.result("x.sum() * len(x)", x=x), np.sum(x) * len(x))
            for k in (1, 2, 0):
                self.assertEqual(self.result("sum(range(k + 1))", k=k), sum(range(k + 1)))

    def test_variables(self):
        for v in ([1, 2], [3, 4], [5], ["a", "b"], ["c", "d"]):
            self.set("v", v)
            self.assertEqual(self.result("v[::-1]"), v[::-1])
        self.server.succeed("DELETE", "/variables/v")
        self.assertEqual(self.post("v[::-1]").status, 422)

    def test_values_that_decide_a_branch_a_size_or_an_index(self):
        for v in ([1, 0], [0, 0], [1, 1], [1, 0]):
            self.set("v", {"dtype": "int64", "data": v})
            self.assertEqual(self.result("10 if v.sum() > 0 else 20"), 10 if sum(v) else 20)
            self.assertEqual(self.result("len(v[v > 0])"), sum(v))
            self.assertEqual(self.result("len(x[x > 0])", x=v), sum(v))
            self.assertEqual(
                self.result("td.segment_sum([1, 1], np.sort(v))"), np.bincount(v).tolist()
            )

    def test_clients_at_once(self):
        code, wrong = "{'s': np.array(['a', 'b'])[i], 'n': x * k}", []

        def call(k):
            client = Client(self.server.port)
            for i in range(100):
                body = {"code": code, "feed": {"i": [i % 2], "x": [i], "k": k}}
                if self.data(client.send("POST", "/run", body)) != {
                    "s": ["ab"[i % 2]],
                    "n": [i * k],
                }:
                    wrong.append((k, i))
            client.close()

        threads = [threading.Thread(target=call, args=(k % 2,)) for k in range(4)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        self.assertEqual(wrong, [])

    def test_a_loop_that_peeks_each_time_round(self):
        code = "n = 0\nwhile x.max() > 1:\n    x = x * 0.99\n    n += 1\nn"
        self.assertEqual(self.result(code, x=[1e9, 1]), int(np.ceil(np.log(1e-9) / np.log(0.99))))

    def test_etags(self):
        self.set("v", [1])
        held = {"If-None-Match": self.get("v.sum()").headers["ETag"]}
        self.assertEqual(self.get("v.sum()", held).status, 304)
        self.assertEqual(self.get("v.max()", held).status, 200)
        self.set("v", [2])
        self.assertEqual(self.data(self.get("v.sum()", held)), {"result": 2})

    def test_the_clock_is_read_for_each_request(self):
        code, before = "pd.Timestamp.now().timestamp()", time.time()
        first, second = self.get(code), self.get(code)
        self.assertEqual(
            (first.headers["ETag"], second.headers["Cache-Control"]), (None, "no-store")
        )
        earlier, later = self.data(first)["result"], self.data(second)["result"]
        self.assertTrue(before - 1e-3 < earlier < later < time.time() + 1e-3, (earlier, later))

    def test_unseeded_draws(self):
        code = "td.random_uniform([4]), td.random_uniform([4])"
        first, second = self.get(code), self.get(code)
        self.assertEqual(
            (first.headers["ETag"], second.headers["Cache-Control"]), (None, "no-store")
        )
        draws = [*self.data(first).values(), *self.data(second).values()]
        self.assertEqual(len({tuple(draw) for draw in draws}), 4)
        self.assert_refused(self.post("float(td.random_uniform([]))"), "bad_program", "seed")


class StoredTest(WireCase):
    def test_it_is_given_back_as_it_was_sent(self):
        text = "{'a': 1}  # é\r\n".encode()
        self.server.succeed("PUT", "/graphs/bare", text, PYTHON)
        self.server.succeed("PUT", "/graphs/json", {"code": "1, 2", "fetch": "1"})
        bare = self.server.send("GET", "/graphs/bare")
        self.assertEqual((bare.body, bare.headers.get_content_type()), (text, "text/x-python"))
        self.assertEqual(
            self.server.send("GET", "/graphs/json").json(), {"code": "1, 2", "fetch": "1"}
        )
        self.assertEqual(self.data(self.server.send("GET", "/graphs/bare/run")), {"a": 1})
        self.assertEqual(self.data(self.server.send("GET", "/graphs/json/run")), {"1": 2})

    def test_bad_text_is_not_stored(self):
        reply = self.server.send("PUT", "/graphs/g", b"a = 1\nb = = 2\nb", PYTHON)
        self.assert_refused(reply, "bad_program", "", (2, 5))
        self.assertEqual(self.server.send("GET", "/graphs/g").status, 404)

    def test_a_new_version_takes_over(self):
        for factor in (2, 3):
            self.server.succeed("PUT", "/graphs/g", {"code": f"x * {factor}"})
            reply = self.server.send("GET", "/graphs/g/run?x=5")
            self.assertEqual(self.data(reply), {"result": 5 * factor})

    def test_shapes(self):
        self.set("v", [[1, 2]])
        self.server.succeed(
            "PUT", "/graphs/g", {"code": "def f(k: int = 1):\n return td.assign('w', v.sum(k))"}
        )
        nodes = self.server.succeed("GET", "/graphs/g/shapes").json()["nodes"]
        self.assertEqual(
            nodes,
            {"k": {"dtype": "int64", "shape": []}, "result": {"dtype": "float64", "shape": [1]}},
        )
        self.assertEqual(self.server.send("GET", "/variables/w").status, 404)
        self.server.succeed("PUT", "/graphs/g", {"code": "x + 1"})
        nodes = self.server.succeed("GET", "/graphs/g/shapes").json()["nodes"]
        self.assertEqual(nodes, {"x": {"dtype": None, "shape": None}})

    def test_watching(self):
        self.server.succeed("PUT", "/graphs/g", {"code": "{'out': v.sum() * k}"})
        query = urlencode({"code": "{'out': v.sum() * k}", "k": 2})
        streams = [
            Events(self.server.port, path) for path in ("/graphs/g/watch?k=2", f"/watch?{query}")
        ]
        self.assertEqual([events.summary() for events in streams], ["bad_program"] * 2)
        for v in ([1], [1, 2]):
            self.set("v", v)
            self.assertEqual([events.summary() for events in streams], [2 * sum(v)] * 2)
        [events.close() for events in streams]
        self.assert_refused(self.server.send("GET", "/watch?code=1+%2B"), "bad_program", "")

    def test_kserve(self):
        self.server.succeed("PUT", "/graphs/g", SCALED.encode(), PYTHON)
        inputs = self.server.succeed("GET", "/v2/models/graph.g").json()["inputs"]
        self.assertEqual(
            [(i["name"], i.get("optional")) for i in inputs],
            [("x", None), ("k", True), ("how", True)],
        )
        request = {
            "inputs": [{"name": "x", "datatype": "FP32", "shape": [2], "data": [1, 2]}],
            "parameters": {"k": 3},
        }
        for wanted in ({}, {"outputs": [{"name": "out"}]}):
            answer = self.server.succeed(
                "POST", "/v2/models/graph.g/infer", request | wanted
            ).json()
            self.assertEqual(
                answer["outputs"], [{"name": "out", "datatype": "FP32", "shape": [], "data": [9]}]
            )
        refused = self.server.send("POST", "/v2/models/graph.g/infer", {"inputs": []})
        self.assertIn("line 1, column 12: x is not fed", refused.json()["error"])


class WritingTest(WireCase):
    def test_writes_happen_in_order_whether_or_not_their_results_are_used(self):
        code = "for k in range(3):\n    td.append('log', [k + 0.5])\ntd.assign('last', x)\n1"
        for times in (1, 2):
            self.assertEqual(self.result(code, x=[times]), 1)
            self.assertEqual(self.stored("log"), [0.5, 1.5, 2.5] * times)
            self.assertEqual(self.stored("last"), [times])

    def test_a_last_line_that_writes_a_part_is_no_output(self):
        for code, outputs in [
            ("td.append('log', [1])", {}),
            ("x = [2]\ntd.append('log', x)", {}),
            ("td.scatter_update('log', [0], 3)", {}),
            ("{'log': td.append('log', [4])}", {"log": [3, 2, 4]}),
            ("x = td.scatter_update('log', [0], 5)\nx", {"result": [5, 2, 4]}),
            ("def f():\n    return td.append('log', [6])", {"result": [5, 2, 4, 6]}),
            ("td.append('log', [7])[-1]", {"result": 7}),
        ]:
            self.assertEqual(self.data(self.post(code)), outputs, code)

    def test_a_name_keeps_the_value_from_before(self):
        self.set("n", 1)
        self.assertEqual(self.data(self.post("td.assign_add('n', 5), n")), {"0": 6, "1": 1})
        self.assertEqual(self.result("n = n.copy(); n += 1; n"), 7)
        self.assertEqual(self.stored("n"), 6)

    def test_all_or_nothing(self):
        self.assertEqual(self.post("td.assign('a', 1)\ntd.gather(x, i)", x=[1], i=[5]).status, 422)
        self.assertEqual(self.result("if k:\n    td.assign('a', 1)\n2", k=False), 2)
        self.assertEqual(self.server.send("GET", "/variables/a").status, 404)

    def test_a_name_cannot_be_hidden(self):
        for code in ("f = td.assign\nf('a', 1)", "td.assign('a' + 'b', 1)", "td.assign('a b', 1)"):
            self.assert_refused(self.post(code), "bad_program", "stand in the call")
        self.assertEqual(self.server.send("GET", "/variables").json(), {"variables": []})

    def test_a_get_may_not_write(self):
        self.assert_refused(self.get("td.assign('a', 1)"), "bad_method", "POST", status=405)

    def test_a_repeat_with_a_key_writes_once(self):
        for _ in range(2):
            self.server.succeed(
                "POST", "/run", {"code": "td.append('a', [1])"}, {"Idempotency-Key": "k"}
            )
        self.assertEqual(self.stored("a"), [1])


class ReadKeyTest(WireCase):
    flags = ("--api-key", "secret-full", "--read-key", "secret-read")

    def test_it_cannot_write_by_any_spelling(self):
        self.server.headers = {"Authorization": "Bearer secret-read"}
        self.assertEqual(self.result("np.arange(3).sum()"), 3)
        for code in (
            "td.assign('a', 1)",
            "td.Assign(name='a', value=1)",
            "t = td\n[t.append('a', [k]) for k in range(2)]",
            "from td import assign\nassign('a', 1)",
            "(lambda f: f('a', 1))(td.assign)",
        ):
            self.assertIn(self.post(code).status, (403, 422), code)
        self.assertEqual(self.post("x", x={"op": "assign", "name": "a", "value": 1}).status, 403)
        self.assertEqual(self.server.send("GET", "/variables").json(), {"variables": []})


class ListingTest(WireCase):
    def test_the_manual_has_the_list(self):
        self.assertTrue(REFERENCE.read_text("utf-8") == reference(), "it is stale: run ./dev docs")

    def test_a_program_finds_each_function(self):
        functions = self.server.succeed("GET", "/functions").json()["functions"]
        names = [function["name"] for function in functions if function["owner"] == "np"]
        self.assertGreater(len(names), 200)
        spelled = [f"np.{name}".replace("np.ndarray", "np.ones(1)") for name in names]
        self.assertEqual(self.result(f"len([{', '.join(spelled)}])"), len(names))
