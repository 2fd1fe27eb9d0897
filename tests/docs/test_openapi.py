"""GET /openapi.json describes what the server takes and gives, and little else."""

import itertools
import json
import re
import subprocess
import unittest
from contextlib import closing

from jsonschema import Draft202012Validator

from tests.ops.conformance.run import load_cases
from tests.support.described import JSON, Description
from tests.support.events import Events
from tests.support.harness import BINARY, ROOT, Client, Server
from tools.ops_reference import catalogue, send_example

FORMATS = {"npy": "application/x-npy", "csv": "text/csv", "png": "image/png", "jpeg": "image/jpeg"}
# Cases of the leniency that the document tells of in words, and leaves out of its schemas.
OTHER_SPELLINGS = {"dtype-argument-reads", "input-alias", "null-axis"}
SPARSE = {"dense_shape": [2, 3], "indices": [[0, 1]], "values": [5]}
GRAPH = {
    "nodes": {
        "x": {"op": "placeholder", "dtype": "float32", "shape": [None], "default": [3, 1]},
        "top": {"op": "top_k", "input": {"ref": "x"}},
        "halves": {"op": "split", "value": {"ref": "x"}, "num_or_size_splits": 2},
        "best": {"ref": "top", "output": "values"},
        "stored": {"variable": "absent", "slice": "0:1"},
        "gaps": SPARSE,
    },
    "fetch": ["top", "halves", "best", "gaps"],
}


def schemas_within(part):
    for key, value in part.items() if isinstance(part, dict) else enumerate(part):
        if key == "schema":
            yield value
        elif isinstance(value, (dict, list)):
            yield from schemas_within(value)


class OpenApiTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.server = Server()
        cls.addClassCleanup(cls.server.close)
        cls.document = cls.server.send("GET", "/openapi.json").json()
        cls.description = Description(cls.document)
        cls.schemas = cls.document["components"]["schemas"]
        cls.ops = catalogue(cls.server)

    def setUp(self):
        self.server.connection.close()  # which may have idled out; the next request opens another

    def exchange(self, status, method, url, body=None, headers=None):
        """Both the request and its answer must be as described."""
        self.assertIsNone(self.description.request_fault(method, url, body, headers), url)
        reply = self.server.send(method, url, body, headers)
        self.assertEqual(reply.status, status, reply.body[:300])
        self.assertIsNone(self.description.answer_fault(method, url, reply), url)
        return reply

    def test_each_path_has_the_methods_that_the_server_allows(self):
        self.assertLessEqual({f"/{op['name']}" for op in self.ops}, set(self.document["paths"]))
        for path, item in self.document["paths"].items():
            refusal = self.server.send("PATCH", re.sub(r"{\w+}", "x", path))
            allowed = set(refusal.headers["Allow"].lower().split(", ")) - {"head"}
            self.assertEqual(set(item) - {"parameters"}, allowed, path)

    def test_each_wildcard_of_a_path_is_a_parameter(self):
        for path, item in self.document["paths"].items():
            for method in set(item) - {"parameters"}:
                listed = item.get("parameters", []) + item[method].get("parameters", [])
                parameters = map(self.description.follow, listed)
                names = [each["name"] for each in parameters if each["in"] == "path"]
                self.assertEqual(names, re.findall(r"{(\w+)}", path))

    def test_each_schema_is_one(self):
        distinct = {json.dumps(schema) for schema in schemas_within(self.document)}
        for schema in [*map(json.loads, distinct), *self.schemas.values()]:
            Draft202012Validator.check_schema(schema)

    def test_its_version_and_names_are_the_servers(self):
        version = subprocess.check_output([BINARY, "--version"], text=True)
        self.assertEqual(f"tensord {self.document['info']['version']}\n", version)
        rows = re.findall(r"^\| [45]\d\d[^|]*\|([^|]+)", (ROOT / "docs/api.md").read_text(), re.M)
        codes = re.findall(r"`(\w+)`", "".join(rows))
        self.assertCountEqual(self.schemas["ErrorCode"]["enum"], codes)
        names = [op[key] for op in self.ops for key in ("name", "alias") if key in op]
        self.assertCountEqual(self.schemas["OpName"]["enum"], names)

    def test_each_ops_example_and_its_answer(self):
        for op in self.ops:
            with self.subTest(url := f"/{op['name']}"):
                body = self.description.operation("POST", url)["requestBody"]["content"][JSON]
                self.assertEqual(body["example"], op["example"])
                self.assertIsNone(self.description.request_fault("POST", url, op["example"]))
                reply = send_example(self.server, op)
                self.assertLess(reply.status, 300)
                self.assertIsNone(self.description.answer_fault("POST", url, reply))

    def test_arguments_have_their_defaults_and_choices(self):
        for op in self.ops:
            operation = self.description.operation("POST", f"/{op['name']}")
            schema = operation["requestBody"]["content"][JSON]["schema"]
            for argument in op["arguments"]:
                described = schema["properties"][argument["name"]]
                self.assertEqual(described.get("default"), argument.get("default"))
                self.assertEqual(described.get("enum"), argument.get("choices"))
                self.assertEqual(argument["name"] in schema["required"], argument["required"])

    def test_the_conformance_cases_and_their_answers(self):
        faults, count = [], 0
        for case in load_cases():
            url = f"/{case.get('op')}"
            if "request" not in case or url not in self.document["paths"]:
                continue
            reply = self.server.send("POST", url, case["request"])
            fault = self.description.answer_fault("POST", url, reply)
            if reply.status < 300 and case["id"] not in OTHER_SPELLINGS:
                fault = fault or self.description.request_fault("POST", url, case["request"])
                count += 1
            faults += [f"{case['id']}: {fault}"] if fault else []
        self.assertEqual(faults, [])
        self.assertGreater(count, 1000)

    def test_each_layout_and_style(self):
        tensors = [[[1.5, "NaN"]], "-Infinity", {"dtype": "int64", "data": [1]}, ["a"], True, []]
        options = ["layout=flat", "layout=b64", "nonfinite=null", "int64=string"]
        for tensor, option in itertools.product(tensors, options):
            answer = self.exchange(200, "POST", f"/transpose?{option}", {"x": tensor}).json()
            self.exchange(200, "POST", "/transpose", {"x": answer})
        for option in options:
            answer = self.exchange(200, "POST", f"/dense_to_sparse?{option}", {"input": [0, "NaN"]})
            self.exchange(200, "POST", "/sparse_add", {"a": answer.json(), "b": [1, 2]})

    def test_other_formats(self):
        for name, media_type in FORMATS.items():
            with self.subTest(name):
                url = f"/ones?format={name}"
                file = self.exchange(200, "POST", url, {"shape": [2, 3]}).body
                headers = {"Content-Type": media_type}
                self.exchange(200, "POST", "/mean?axis=0,1&keep_dims=true", file, headers)
                self.exchange(200, "POST", "/top_k?k=1&output=values", file, headers)
                self.exchange(201, "PUT", f"/variables/{name}?dtype=float32", file, headers)
                self.exchange(200, "GET", f"/variables/{name}", headers={"Accept": media_type})

    def test_image_options_and_forms(self):
        self.exchange(200, "POST", "/top_k?format=npz", {"input": [1, 2], "k": 1})
        self.exchange(200, "POST", "/run?format=npz", {"nodes": {"a": 1, "b": 2}})
        photo = self.exchange(200, "POST", "/ones?format=jpeg&quality=9", {"shape": [2, 3]}).body
        self.exchange(200, "POST", "/sum?exif=ignore", photo, {"Content-Type": "image/jpeg"})
        for method, url in ("POST", "/sum"), ("PUT", "/variables/v"), ("POST", "/graphs/echo/run"):
            form = {"Content-Type": "multipart/form-data"}
            self.assertIsNone(
                self.description.request_fault(method, f"{url}?exif=ignore", b"", form)
            )

    def test_each_csv_option_and_its_choices(self):
        source = (ROOT / "api/codec/csv/options.c").read_text()
        names = re.findall(
            r'"(\w+)"', re.search(r"csv_option_names\[\] = {(.*?)}", source, re.S)[1]
        )
        parameters = self.document["components"]["parameters"]
        for name in names:
            schema = parameters[name]["schema"]
            for value in schema.get("enum") or ["false" if schema["type"] == "boolean" else 0]:
                query, headers = f"?{name}={value}", {"Content-Type": "text/csv"}
                self.exchange(200, "POST", f"/sum{query}", b"1\n2\n", headers)
                self.assertIsNone(self.description.request_fault("PUT", f"/variables/v{query}"))
        self.exchange(200, "POST", "/abs?format=csv&delimiter=tab&decimal=comma", {"x": [[1.5]]})

    def test_variables(self):
        url, once = "/variables/kept", {"Idempotency-Key": "once"}
        self.exchange(201, "PUT", url, SPARSE, {"If-None-Match": "*"})
        self.exchange(200, "GET", url)
        self.exchange(200, "GET", "/variables")
        self.exchange(200, "PUT", url, {"op": "range", "limit": 3})
        for _ in range(2):
            self.exchange(200, "POST", "/append", {"name": "kept", "value": [4]}, once)
        tag = self.exchange(200, "GET", f"{url}?slice=1:").headers["ETag"]
        self.exchange(304, "GET", f"{url}?slice=1:", headers={"If-None-Match": tag})
        self.exchange(412, "DELETE", url, headers={"If-Match": '"another"'})
        self.exchange(204, "DELETE", url)
        self.exchange(404, "GET", url)
        self.exchange(201, "POST", "/assign", {"name": "kept", "value": 1})

    def test_tables(self):
        url, rows = "/tables/rain", [{"day": "2024-03-31T00:00:00Z", "mm": 2.5}]
        self.exchange(201, "PUT", f"{url}?dtypes=mm:float32", rows)
        self.exchange(200, "POST", f"{url}?keep_last=5", rows)
        self.exchange(200, "GET", "/tables")
        self.exchange(200, "PUT", url, self.exchange(200, "GET", url).json())
        for query in "columns=mm&rows=0:1", "layout=records", "layout=b64", "format=csv":
            self.exchange(200, "GET", f"{url}?{query}")
        self.exchange(200, "POST", "/sum", {"input": {"variable": "rain", "column": "mm"}})
        self.exchange(204, "DELETE", url)
        self.exchange(404, "GET", url)

    def test_graphs(self):
        url = "/graphs/ranked"
        self.exchange(200, "POST", "/run", GRAPH | {"feed": {"x": [1, 2, 3, 4]}})
        self.exchange(201, "PUT", url, GRAPH)
        self.exchange(200, "PUT", url, GRAPH)
        self.exchange(200, "GET", url)
        self.exchange(200, "GET", f"{url}/shapes")
        self.exchange(200, "GET", "/graphs")
        self.exchange(200, "POST", f"{url}/run?layout=b64", {"feed": {"x": [5, 6]}, "fetch": "top"})
        tag = self.exchange(200, "GET", f"{url}/run?x=1,2").headers["ETag"]
        self.exchange(304, "GET", f"{url}/run?x=1,2", headers={"If-None-Match": tag})
        self.exchange(204, "DELETE", url)
        self.exchange(404, "GET", f"{url}/run")

    def test_the_examples_of_the_fixed_routes(self):
        for status, method, url in [
            (200, "POST", "/run"),
            (200, "POST", "/signature"),
            (200, "POST", "/preview"),
            (201, "PUT", "/variables/example"),
            (201, "PUT", "/tables/example-table"),
            (201, "PUT", "/graphs/example"),
            (200, "POST", "/graphs/example/run"),
        ]:
            body = self.description.follow(self.description.operation(method, url)["requestBody"])
            self.exchange(status, method, url, body["content"][JSON]["example"])

    def test_the_events_of_a_watch(self):
        url = "/graphs/watched/watch"
        with closing(Client(self.server.port)) as client:
            client.connection.request("GET", url)
            stream = client.connection.getresponse()
            content = self.description.response("GET", url, stream.status)["content"]
            self.assertIn(stream.headers.get_content_type(), content)
            events = (json.loads(line[5:]) for line in stream if line.startswith(b"data:"))
            self.assertIsNone(self.description.fault(self.schemas["Problem"], next(events)))
            self.exchange(201, "PUT", "/graphs/watched", GRAPH)
            self.assertIsNone(self.description.fault(self.schemas["Results"], next(events)))

    def test_the_events_of_several_watches(self):
        body = self.description.operation("POST", "/watch")["requestBody"]["content"][JSON]
        self.assertIsNone(self.description.fault(body["schema"], body["example"]))
        with closing(Events(self.server.port, "/watch", body=body["example"])) as events:
            content = self.description.response("POST", "/watch", events.response.status)["content"]
            self.assertIn(events.response.headers.get_content_type(), content)
            for _, name, data in events.next_numbered(), events.next_numbered():
                self.assertIsNone(
                    self.description.fault(
                        self.schemas["Results" if name == "result" else "Problem"], data
                    )
                )

    def test_kserve(self):
        for url in "/v2", "/v2/health/live", "/v2/health/ready":
            self.exchange(200, "GET", url)
        self.exchange(200, "POST", "/v2/repository/index")
        self.exchange(404, "GET", "/v2/models/meen")
        body = self.document["components"]["requestBodies"]["KServeInference"]
        for model in "/v2/models/mean", "/v2/models/mean/versions/1":
            self.exchange(200, "GET", model)
            self.exchange(200, "GET", f"{model}/ready")
            self.exchange(200, "POST", f"{model}/infer", body["content"][JSON]["example"])

    def test_the_service(self):
        for url in "/", "/tensord-chart.js", "/playground/chart.js", "/playground/ui/dom.js":
            self.exchange(200, "GET", url)
        for url in "/healthz", "/readyz", "/metrics", "/ops", "/ops/resize", "/openapi.json":
            self.exchange(200, "GET", url)
        self.exchange(404, "GET", "/ops/meen")
        self.exchange(404, "GET", "/playground/nothing")

    def test_errors(self):
        self.exchange(406, "POST", "/mean", {"input": 1}, {"Accept": "text/html"})
        self.exchange(413, "POST", "/zeros", {"shape": [2**40]})
        self.exchange(422, "POST", "/mean", {"input": [1], "axis": 1})
        with Server("--api-key", "k" * 32) as guarded:
            refused = guarded.send("POST", "/mean", {"input": 1})
        unparsed, misdirected = (
            self.server.send("POST", "/mean", b"{"),
            self.server.send("PUT", "/mean"),
        )
        for status, reply in (401, refused), (400, unparsed), (405, misdirected):
            self.assertEqual(reply.status, status)
            self.assertIsNone(self.description.answer_fault("POST", "/mean", reply))

    def test_only_the_routes_that_it_says_need_no_key(self):
        with Server("--api-key", "k" * 32) as guarded:
            for path, item in self.document["paths"].items():
                if "get" in item:
                    status = guarded.send("GET", re.sub(r"{\w+}", "x", path)).status
                    self.assertEqual(status != 401, item["get"].get("security") == [], path)

    def test_it_rejects_requests_that_the_server_refuses(self):
        for url, body in [
            ("/mean", {}),
            ("/mean", {"input": [1], "axes": 0}),
            ("/mean", {"input": [1], "axis": "rows"}),
            ("/mean", {"input": [1], "axis": 0.5}),
            ("/mean", {"input": [1], "keep_dims": "yes"}),
            ("/mean", {"input": [1], "dtype": "string"}),
            ("/mean", {"input": {"dtype": "float65", "data": [1]}}),
            ("/mean", {"input": {"data": [1], "shape": [-1]}}),
            ("/mean", {"input": {"data": [1], "b64": "AA=="}}),
            ("/mean", {"input": {"dense_shape": [2], "values": [1]}}),
            ("/mean", {"input": {"op": "meen", "input": 1}}),
            ("/mean", {"input": {"variable": "a/b"}}),
            ("/mean", {"input": [[{"data": 1}]]}),
            ("/cast", {"x": 1}),
            ("/concat", {"values": [], "axis": 0}),
            ("/resize", {"images": [[[1]]], "size": [2, 2], "method": "blurry"}),
            ("/run", {"nodes": {}}),
            ("/run", {"nodes": {"x": 1}, "fetch": 1}),
        ]:
            with self.subTest(url=url, body=body):
                self.assertIsNotNone(self.description.request_fault("POST", url, body))
                self.assertIn(self.server.send("POST", url, body).status, (404, 422))

    def test_it_rejects_answers_that_the_server_never_gives(self):
        one = {"dtype": "float64", "shape": [], "data": 1.0}
        for url, status, answer in [
            ("/mean", 200, {"dtype": "float64", "shape": []}),
            ("/mean", 200, one | {"b64": ""}),
            ("/mean", 200, one | {"shape": [None]}),
            ("/mean", 200, SPARSE | {"dtype": "float64"}),
            ("/argmax", 200, one),
            ("/top_k", 200, {"values": one}),
            ("/top_k", 200, {"values": one, "indices": one}),
            ("/split", 200, {"outputs": one}),
            ("/append", 200, one),
            ("/run", 200, {"x": 1}),
            ("/mean", 422, {"status": 422, "title": "", "code": "oops", "detail": ""}),
        ]:
            with self.subTest(url=url, answer=answer):
                (content, *_) = self.description.response("POST", url, status)["content"].values()
                self.assertIsNotNone(self.description.fault(content["schema"], answer))

    def test_its_memory_comes_from_the_budget(self):
        with Server("--max-memory", "2M", "--max-body", "1M") as server:
            self.assertEqual(server.send("GET", "/openapi.json").json()["code"], "too_large")
        with Server("--max-memory", "8M", "--max-body", "1M") as server:
            for _ in range(4):
                self.assertEqual(server.send("GET", "/openapi.json").json(), self.document)
