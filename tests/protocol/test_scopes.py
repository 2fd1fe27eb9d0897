"""A key with graphs= runs and watches those graphs, and reaches nothing else."""

import contextlib
import gzip
import json
import re
import tempfile
import unittest
from pathlib import Path
from urllib.parse import quote

import numpy as np

from tests.support.events import Events
from tests.support.forms import NPY, npy
from tests.support.keys import KeyedServer, bearer

KEYS = "page graphs=monthly,sales-*,*.v2\nother graphs=hidden-graph\nreader\n"
PAGE = bearer("page")
FORBIDDEN = (403, "forbidden")

# Whatever the key must not learn has "hidden" in its name, or 777 for a value.
HIDDEN = {"variable": "hidden_pay"}
GRAPHS = {
    "monthly": {
        "nodes": {
            "x": {"op": "placeholder", "default": 1},
            "hidden_node": HIDDEN,
            "hidden_write": {"op": "assign_add", "name": "hidden_pay", "value": 1},
            "hidden_ones": [1, 1],
            "n": {"op": "sum", "input": {"ref": "hidden_ones"}},
            "hidden_pair": {"op": "top_k", "input": {"ref": "hidden_node"}, "k": 1},
            "hidden_scaled": {"op": "multiply", "x": {"ref": "x"}, "y": {"ref": "hidden_ones"}},
            "out": {"op": "sum", "input": {"ref": "hidden_scaled"}},
        },
        "fetch": ["out", "n"],
    },
    "sales-def": {
        "code": "def f(x=1):\n return {'out': np.sum(x) * len(hidden_pay), 'hidden': hidden_pay}",
        "fetch": ["out"],
    },
    "sales-free": {"code": "{'out': (hidden_pay[hidden_ids] > 0).sum() * x, 'n': max(1, 2)}"},
    "sales-both": {"code": "hidden_pay[hidden_ids].sum() * x * len(variables['hidden_ids'])"},
    "sales-total": {"code": "{'out': hidden_ids.sum()}"},
    "sales-echo": {"code": "{'out': x.sum()}"},
    "sales-column": {"code": "def f(c: str):\n    return {'out': hidden_table[['a']][c].sum()}"},
    "sales-chosen": {
        "code": "def f(v: str):\n"
        "    return {'out': variables[v] * len(variables['hidden_pay']) * len(hidden_ids)}"
    },
    "sales-table": {
        "code": "t = hidden_table[['a']]\n"
        "{'t': t, 'n': 1, 't.a': hidden_pay, 't.b': hidden_pay, 'u': hidden_table}",
        "fetch": ["t", "n"],
    },
    "sales-absent": {"nodes": {"out": {"variable": "hidden_absent"}}},
    "sales-broken": {"code": "assert hidden_pay[0] < 0, f'hidden {int(hidden_pay[0])}'\n1"},
    "sales-misspelt": {"code": "hidden_pay.hidden_method()"},
    "sales-writes": {"nodes": {"out": {"op": "assign_add", "name": "hidden_pay", "value": 1}}},
    "sales-writes2": {"code": "td.assign('hidden_pay', [0.0])"},
    "hidden-graph": {"nodes": {"out": HIDDEN}},
}

NOT_PLAIN = [
    HIDDEN,
    {"VARIABLE": "hidden_pay"},
    {"variable": "absent"},
    {"variable": "hidden_table", "column": "hidden_column"},
    {"ref": "hidden_node"},
    {"op": "negative", "x": 1},
    {"O_p": "no_such_op"},
    {"op": "assign", "name": "v", "value": 1},
    {"dense_shape": [2], "indices": [[0], [1]], "values": HIDDEN},
    {"dense_shape": [2], "indices": {"op": "zeros", "shape": [1, 1]}, "values": [1]},
]


def form(disposition, content):
    body = f"--b\r\nContent-Disposition: form-data; {disposition}\r\n\r\n{content}\r\n--b--\r\n"
    return body.encode(), {"Content-Type": "multipart/form-data; boundary=b"}


def infer(name):
    return f"/v2/models/graph.{name}/infer"


class ScopeTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = server = cls.enterClassContext(KeyedServer(KEYS))
        server.succeed("PUT", "/variables/hidden_pay", [777, 777])
        server.succeed("PUT", "/variables/hidden_ids", {"dtype": "int64", "data": [0, 1]})
        server.succeed("PUT", "/tables/hidden_table", [{"a": 1, "hidden_column": 777}])
        for name, graph in GRAPHS.items():
            server.succeed("PUT", f"/graphs/{name}", graph)

    def send(self, method, path, body=None, headers=None):
        """It fails if the answer has a hidden thing that the request did not."""
        reply = self.server.send(method, path, body, PAGE | (headers or {}))
        asked = path + str(body)
        for told in re.findall(r"hidden[\w-]*|777", reply.body.decode(errors="replace")):
            self.assertIn(told, asked, reply.body)
        return reply

    def verdict(self, *request):
        reply = self.send(*request)
        return reply.status, reply.json().get("code")

    def out(self, *request):
        reply = self.send(*request)
        self.assertEqual(reply.status, 200, reply.body)
        return reply.json()["out"]["data"]

    def watch(self, path, key="page"):
        events = Events(self.server.port, path, bearer(key))
        return self.enterContext(contextlib.closing(events))

    def assert_alike(self, template, names):
        """A refusal of one name differs from that of another only by the name."""
        told = set()
        for name in names:
            method, path, body = json.loads(json.dumps(template).replace("NAME", name))
            reply = self.send(method, path, body)
            self.assertEqual(reply.status, 403, (template, name, reply.body))
            told.add(reply.body.decode().replace(name, "NAME"))
        self.assertEqual(len(told), 1, told)

    def test_it_runs_its_graphs_with_plain_feeds(self):
        for name in ("monthly", "sales-def", "sales-free"):
            with self.subTest(name):
                path = f"/graphs/{name}/run"
                self.assertEqual(self.out("GET", f"{path}?x=3&fetch=out"), 6)
                for x in (3, {"dtype": "float64", "data": 3}):
                    self.assertEqual(self.out("POST", path, {"feed": {"x": x}}), 6)
                if name != "sales-free":  # where any of three names could take a file
                    self.assertEqual(self.out("POST", path, npy(np.array(3.0)), NPY), 6)
                self.assertEqual(self.out("POST", path, *form('name="x"', 3)), 6)
                x = {"name": "x", "datatype": "FP64", "shape": [], "data": [3]}
                reply = self.send(
                    "POST", infer(name), {"inputs": [x], "outputs": [{"name": "out"}]}
                )
                self.assertEqual(reply.json()["outputs"][0]["data"], [6])
                self.assertEqual(self.watch(f"/graphs/{name}/watch?x=3").summary(), 6)

    def test_patterns_match_whole_names(self):
        for name in ("sales-", "sales-2026.q1", "a.v2", "monthly.v2"):
            self.assertEqual(self.verdict("GET", f"/graphs/{name}/run"), (404, "not_found"), name)
        for name in ("month", "monthly2", "Monthly", "amonthly", "sales", "asales-1", "a_v2"):
            self.assertEqual(self.verdict("GET", f"/graphs/{name}/run"), FORBIDDEN, name)

    def test_every_route_is_closed_but_runs_watches_and_those_that_need_no_key(self):
        opened, strangers = set(), {"Authorization": "none"}
        for pattern, item in self.server.succeed("GET", "/openapi.json").json()["paths"].items():
            name = "graph.monthly" if pattern.startswith("/v2") else "monthly"
            path = re.sub(r"{\w+}", name, pattern.replace("{version}", "1"))
            for method in {"GET", "POST", "PUT", "DELETE"} & {key.upper() for key in item}:
                probe = "HEAD" if path.endswith("/watch") and method == "GET" else method
                if self.server.send(probe, path, None, strangers).status != 401:
                    self.assertNotEqual(self.server.send(probe, path, None, PAGE).status, 403)
                elif self.send(probe, path).status != 403:
                    opened.add(f"{method} {re.sub(r'{[a-z]+}', '*', pattern)}")
        expected = {"GET /graphs/*/run", "POST /graphs/*/run", "GET /graphs/*/watch"}
        expected |= {"POST /watch"}
        expected |= {"POST /v2/models/*/infer", "POST /v2/models/*/versions/*/infer"}
        self.assertEqual(opened, expected)

    def test_nothing_else_is_told_apart(self):
        requests = [("GET", "/meen"), ("GET", "/mean"), ("GET", "/a/b/c"), ("GET", "/run?code=1")]
        requests += [("GET", "/watch?code=1"), ("OPTIONS", "/graphs/monthly/run")]
        self.assertEqual(len({self.send(*request).body for request in requests}), 1)
        self.assertEqual(self.verdict("GET", "/meen"), FORBIDDEN)
        self.assertEqual(self.verdict("GET", "/graphs/monthly/run?code=1"), FORBIDDEN)
        for model in ("mean", "meen", "monthly"):
            reply = self.send("POST", f"/v2/models/{model}/infer", {"inputs": []})
            self.assertEqual(reply.status, 403, reply.body)

    def test_another_graph_is_refused_whether_or_not_it_exists(self):
        for template in [
            ("GET", "/graphs/NAME/run", None),
            ("POST", "/graphs/NAME/run", {"wrong": 1}),
            ("GET", "/graphs/NAME/watch", None),
            ("POST", infer("NAME"), {"inputs": []}),
            ("POST", "/v2/models/graph.NAME/versions/9/infer", {"inputs": []}),
        ]:
            self.assert_alike(template, ["hidden-graph", "absent"])

    def test_other_fetches_are_refused_whether_or_not_they_exist(self):
        for graph, names in [
            ("monthly", ["hidden_node", "hidden_write", "hidden_pair.values", "hidden_nod"]),
            ("sales-def", ["hidden", "absent", "outer.absent"]),
        ]:
            for template in [
                ("GET", f"/graphs/{graph}/run?fetch=out,NAME", None),
                ("POST", f"/graphs/{graph}/run", {"FETCH": "NAME"}),
                ("POST", infer(graph), {"inputs": [], "outputs": [{"name": "NAME"}]}),
            ]:
                self.assert_alike(template, names)
            path = f"/graphs/{graph}/run"
            self.assertEqual(self.verdict("POST", path, *form('name="fetch"', names[0])), FORBIDDEN)

    def test_a_column_of_its_own_table_is_fetched_and_no_output_named_like_one(self):
        path = "/graphs/sales-table/run?fetch="
        for name in ("t.a", "t.b"):  # so that the wider key's traces are there to be shared
            self.assertEqual(self.server.send("GET", path + name).json()[name]["data"], [777] * 2)
        self.assertEqual(self.send("GET", path + "t.a").json()["t.a"]["data"], [1])
        asked = {"inputs": [], "outputs": [{"name": "t.a"}, {"name": "n"}]}
        outputs = self.send("POST", infer("sales-table"), asked).json()["outputs"]
        self.assertEqual([each["data"] for each in outputs], [[1], [1]])
        refusals = [self.send("GET", path + name) for name in ("t.b", "t.absent", "n.absent")]
        self.assertEqual(
            {(reply.status, reply.body) for reply in refusals}, {(422, refusals[0].body)}
        )
        self.assertEqual(self.verdict("GET", path + "u.a"), FORBIDDEN)

    def test_only_parameters_are_fed(self):
        tensor = {"name": "NAME", "datatype": "INT64", "shape": [1], "data": [0]}
        for graph, names in [
            ("monthly", ["hidden_ones", "hidden_node", "absent"]),
            ("sales-def", ["hidden_pay", "absent"]),
            ("sales-free", ["hidden_ids", "hidden_pay", "absent", "max"]),
            ("sales-both", ["hidden_ids", "absent"]),
        ]:
            for template in [
                ("GET", f"/graphs/{graph}/run?x=1&NAME=[0]", None),
                ("POST", f"/graphs/{graph}/run", {"feed": {"x": 1, "NAME": [0]}}),
                ("POST", infer(graph), {"inputs": [tensor], "parameters": {"x": 1}}),
            ]:
                self.assert_alike(template, names)

    def test_a_file_takes_no_variables_place_and_learns_no_name(self):
        ones, path = npy(np.ones(3)), "/graphs/sales-total/run"
        self.assertEqual(self.out("POST", "/graphs/sales-echo/run", ones, NPY), 3)
        self.assertEqual(self.verdict("POST", path, ones, NPY), FORBIDDEN)
        self.assertEqual(
            self.verdict("POST", path, *form('name="a"; filename="a.json"', 1)), FORBIDDEN
        )
        for request in [
            (path, ones[:-1], NPY),
            (path, b"a,b\n1\n", {"Content-Type": "text/csv"}),
            (path, *form('name="a"; filename="a.json"', "[[1], [1, 2]]")),
            (infer("sales-total"), b"123", {"Inference-Header-Content-Length": "0"}),
        ]:
            self.assertIn(self.send("POST", *request).status, range(400, 500))

    def test_a_feed_is_never_a_variable_a_node_or_an_op(self):
        for graph in ("monthly", "sales-def"):
            path = f"/graphs/{graph}/run"
            for feed in NOT_PLAIN:
                text, body = json.dumps(feed), {"feed": {"x": feed}}
                zipped = gzip.compress(json.dumps(body).encode()), {"Content-Encoding": "gzip"}
                for request in [
                    ("POST", path, body),
                    ("POST", path, *zipped),
                    ("GET", f"{path}?x={quote(text)}"),
                    ("POST", path, *form('name="x"', text)),
                    ("POST", path, *form('name="x"; filename="x.json"', text)),
                    ("POST", infer(graph), {"inputs": [], "parameters": {"x": text}}),
                ]:
                    reply = self.send(*request)
                    self.assertEqual(reply.status, 403, (request, reply.body))
                watch = self.watch(f"/graphs/{graph}/watch?x={quote(text)}")
                self.assertEqual(watch.summary(), "forbidden")
                watch.close()
            for feed in ([HIDDEN], [[1, HIDDEN]], {"data": HIDDEN}, {"data": [HIDDEN]}):
                self.assertIn(self.send("POST", path, {"feed": {"x": feed}}).status, (403, 422))

    def test_errors_keep_their_code_and_tell_nothing_of_the_graph(self):
        for name, query, headers in [
            ("monthly", "?x=1,2,3", {}),
            ("sales-absent", "", {}),
            ("sales-broken", "", {}),
            ("sales-misspelt", "", {}),
            ("sales-column", "?c=b", {}),
            ("sales-def", "", {"If-Match": '"0"'}),
        ]:
            with self.subTest(name):
                path = f"/graphs/{name}/run{query}"
                whole = self.server.send("GET", path, None, bearer("reader") | headers).json()
                told = self.send("GET", path, None, headers).json()
                self.assertEqual(set(told), {"status", "title", "code", "detail"})
                self.assertEqual(told["code"], whole["code"])
                self.assertIn("A key without graphs= is told the details", told["detail"])
                if not headers:
                    self.assertEqual(self.watch(path.replace("/run", "/watch")).next()[1], told)
        for name in ("sales-absent", "sales-broken", "sales-misspelt"):
            error = self.send("POST", infer(name), {"inputs": []}).json()["error"]
            self.assertRegex(error, "^the graph")

    def test_errors_in_its_own_feeds_are_explained(self):
        for name in ("monthly", "sales-def"):
            request = ("POST", f"/graphs/{name}/run", {"feed": {"x": [[1], [1, 2]]}})
            self.assertEqual(self.send(*request).json(), self.server.send(*request).json())

    def test_errors_in_how_it_asks_for_a_watch_are_explained(self):
        for request in [
            ("POST", "/watch", {"watches": []}),
            ("POST", "/watch", {"watches": [{"grahp": "monthly"}]}),
            ("POST", "/watch", {"watches": [{"graph": "no name"}]}),
            ("POST", "/watch", {"watches": [{"graph": "monthly", "body": {}}]}),
        ]:
            self.assertEqual(self.send(*request).json(), self.server.send(*request).json())

    def test_a_parameter_cannot_name_a_variable(self):
        for name in ("hidden_pay", "hidden_ids", "hidden_table", "absent"):
            path = f"/graphs/sales-chosen/run?v={name}"
            self.assertEqual(self.verdict("GET", path), (422, "bad_program"), name)

    def test_it_never_writes_nor_replays_a_write(self):
        once = {"Idempotency-Key": "once"}
        self.server.succeed("PUT", "/graphs/sales-count", {"code": "td.assign('count', 777)"})
        self.server.succeed("POST", "/graphs/sales-count/run", {}, once)
        for name in ("sales-writes", "sales-writes2", "sales-count"):
            self.assertEqual(self.verdict("POST", f"/graphs/{name}/run", {}, once), FORBIDDEN)
            self.assertEqual(self.send("POST", infer(name), {"inputs": []}).status, 403)
            self.assertEqual(self.verdict("GET", f"/graphs/{name}/run"), (405, "bad_method"))
        self.assertEqual(self.server.send("GET", "/variables/hidden_pay").json()["data"], [777] * 2)

    def test_an_etag_serves_only_where_the_run_would(self):
        for path, status in [
            ("/graphs/monthly/run", 304),
            ("/graphs/monthly/run?fetch=hidden_node", 403),
            ("/graphs/sales-free/run?x=1&hidden_ids=[0]", 403),
            ("/graphs/hidden-graph/run", 403),
        ]:
            tag = self.server.succeed("GET", path).headers["ETag"]
            for held in (tag, "*") if "sales" not in path else ("*",):
                reply = self.send("GET", path, None, {"If-None-Match": held})
                self.assertEqual((reply.status, "ETag" in reply.headers), (status, status == 304))

    def test_it_shares_no_watch_with_a_wider_key(self):
        path = "/graphs/monthly/watch?fetch=hidden_node"
        for keys in (("reader", "page"), ("page", "reader")):
            watches = {key: self.watch(path, key) for key in keys}
            self.assertEqual(watches["reader"].next()[1]["hidden_node"]["data"], [777, 777])
            self.assertEqual(watches["page"].summary(), "forbidden")
            path += ",n"

    def test_a_watch_takes_it_as_a_token_and_follows_writes(self):
        self.server.succeed("PUT", "/graphs/sales-live", {"code": "{'out': live.sum()}"})
        for path in ("/graphs/hidden-graph/watch?", "/watch?code=1&"):
            events = Events(self.server.port, f"{path}access_token=page")
            self.assertEqual(self.enterContext(contextlib.closing(events)).response.status, 403)
        events = Events(self.server.port, "/graphs/sales-live/watch?access_token=page")
        self.enterContext(contextlib.closing(events))
        self.assertEqual(events.next()[0], "problem")
        self.server.succeed("PUT", "/variables/live", [1, 2])
        self.assertEqual(events.summary(), 3)

    def test_each_run_of_a_stream_of_several_is_kept_to_the_scope(self):
        cases = [
            ({"graph": "monthly", "query": {"x": "3"}}, "result"),
            ({"graph": "sales-def", "body": '{"feed": {"x": 3}}'}, "result"),
            ({"graph": "sales-broken"}, "bad_program"),
            ({"graph": "sales-writes"}, "bad_method"),
            ({"graph": "hidden-graph"}, "forbidden"),
            ({"graph": "absent"}, "forbidden"),
            ({"query": {"code": "hidden_pay"}}, "forbidden"),
            ({"body": json.dumps({"nodes": {"out": HIDDEN}})}, "forbidden"),
            ({"graph": "monthly", "query": {"fetch": "hidden_node"}}, "forbidden"),
            ({"graph": "monthly", "body": json.dumps({"feed": {"x": HIDDEN}})}, "forbidden"),
            ({"graph": "sales-free", "query": {"x": "1", "hidden_ids": "[0]"}}, "forbidden"),
        ]
        body = {"watches": [watch for watch, _ in cases]}
        for key in ("reader", "page"):  # so that the wider key's answers are there to be shared
            events = Events(self.server.port, "/watch", bearer(key), body=body)
            self.enterContext(contextlib.closing(events))
            told = {}
            while len(told) < len(cases):
                position, name, data = events.next_numbered()
                told[position] = data.get("code", name), data
        for position, (watch, expected) in enumerate(cases):
            self.assertEqual(told[position][0], expected, watch)
            for word in re.findall(r"hidden[\w-]*|777", json.dumps(told[position][1])):
                self.assertIn(word, json.dumps(watch))
        sneaking = {"watches": [{"graph": "sales-a/../hidden-graph"}]}
        self.assertEqual(self.verdict("POST", "/watch", sneaking), (422, "bad_value"))


class SourceScopeTest(unittest.TestCase):
    def test_a_source_is_reached_only_through_the_graphs(self):
        store = Path(self.enterContext(tempfile.TemporaryDirectory())) / "hidden.zarr"
        (store / "a").mkdir(parents=True)
        (store / ".zgroup").write_text('{"zarr_format": 2}')
        array = {"zarr_format": 2, "shape": [2], "chunks": [2], "dtype": "<f8", "order": "C"}
        array |= {"compressor": None, "filters": None, "fill_value": 0}
        (store / "a/.zarray").write_text(json.dumps(array))
        (store / "a/0").write_bytes(np.array([1.0, 2.0]).tobytes())
        server = self.enterContext(KeyedServer(KEYS, "--source", f"hidden={store}"))
        server.succeed("PUT", "/graphs/monthly", {"code": "hidden.a.sum() * x"})

        def run(**feed):
            return server.send("POST", "/graphs/monthly/run", {"feed": feed}, PAGE)

        self.assertEqual(run(x=2).json()["result"]["data"], 6)
        self.assertEqual(run(x={"variable": "hidden.a"}).status, 403)
        self.assertEqual(run(x=1, hidden=[{"a": 1}]).status, 403)
        (store / "a/0").write_bytes(b"short")
        self.assertEqual((damaged := run(x=2)).json()["code"], "bad_source")
        self.assertNotIn(b"hidden", damaged.body)
