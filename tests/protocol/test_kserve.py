"""The KServe Open Inference Protocol, as docs/kserve.md describes it."""

import base64
import gzip
import json
import re
import struct

import numpy as np

from tests.ops.conformance.run import load_cases
from tests.support.forms import op, placeholder, ref
from tests.support.graphs import CENTRE, VAST, GraphCase
from tests.support.harness import ROOT, Server

LENGTH = "Inference-Header-Content-Length"
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = {"float16": "FP16", "bfloat16": "BF16", "float32": "FP32", "float64": "FP64"}
DATATYPES = {name: name.upper() for name in ["bool", *INTEGERS]} | FLOATS | {"string": "BYTES"}
BINARY_OUTPUT = {"binary_data_output": True}


def tensor(name, data, datatype="FP64", shape=None):
    """An input, in binary if `data` is bytes."""
    head = {"name": name, "datatype": datatype}
    if isinstance(data, bytes):
        return head | {"shape": shape, "parameters": {"binary_data_size": len(data)}, "bytes": data}
    return head | {"shape": list(np.shape(data)) if shape is None else shape, "data": data}


def is_time(form):
    return form["dtype"].startswith(("datetime64", "timedelta64"))


def strings(*texts):
    return b"".join(struct.pack("<I", len(text)) + text for text in texts)


def framed(inputs=(), padding=0, **members):
    """A request's body and headers."""
    heads = [{key: value for key, value in each.items() if key != "bytes"} for each in inputs]
    text = json.dumps({"inputs": heads, **members}).encode() + b" " * padding
    tails = [each["bytes"] for each in inputs if "bytes" in each]
    return text + b"".join(tails), {LENGTH: str(len(text))} if tails else {}


def unframed(reply):
    """The answer, with each binary output's bytes as its `data`."""
    at = int(reply.headers.get(LENGTH, len(reply.body)))
    answer = json.loads(reply.body[:at])
    for output in answer["outputs"]:
        if "data" not in output:
            size = output["parameters"].pop("binary_data_size")
            if not output["parameters"]:
                del output["parameters"]
            output["data"], at = reply.body[at : at + size], at + size
    assert at == len(reply.body)
    return answer


def wanted(*names):
    return [{"name": name} for name in names]


class KServeCase(GraphCase):
    def infer(self, model, *inputs, headers=None, **members):
        body, framing = framed(inputs, **members)
        path = f"/v2/models/{model}/infer"
        return self.server.send("POST", path, body, framing | (headers or {}))

    def outputs(self, *request, **members):
        reply = self.infer(*request, **members)
        self.assertEqual(reply.status, 200, reply.body)
        return unframed(reply)["outputs"]

    def results(self, *request, **members):
        return [(each["name"], each["data"]) for each in self.outputs(*request, **members)]

    def result(self, *request, **members):
        ((name, data),) = self.results(*request, **members)
        self.assertEqual(name, "output")
        return data

    def check_error(self, reply, status, *phrases):
        self.assertEqual(reply.status, status, reply.body)
        self.assertEqual(reply.headers["Content-Type"], "application/json")
        self.assertEqual(list(reply.json()), ["error"])
        for phrase in phrases:
            self.assertIn(phrase, reply.json()["error"])


X = tensor("input", [[1, 2], [3, 4]])


class ManualTest(KServeCase):
    def test_each_request_gets_the_answer_shown(self):
        page = (ROOT / "docs" / "kserve.md").read_text("utf-8")
        shown = re.findall(r"^([A-Z]+) (/\S+)(.*?)^(\d{3}) (.*?)\n(?! )", page, re.M | re.S)
        self.assertEqual(len(shown), 4)
        for method, path, body, status, answer in shown:
            reply = self.server.send(method, path, body.encode())
            self.assertEqual((reply.status, reply.json()), (int(status), json.loads(answer)))


class OpTest(KServeCase):
    def test_the_answer(self):
        reply = self.infer("Mean", X, id='a"\né', parameters={"axis": 0})
        output = {"name": "output", "datatype": "FP64", "shape": [2], "data": [2.0, 3.0]}
        expected = {"model_name": "Mean", "model_version": "1", "id": 'a"\né', "outputs": [output]}
        self.assertEqual(reply.json(), expected)
        self.assertRegex(reply.headers["Server-Timing"], "decode.*compute.*encode")
        self.assertNotIn(LENGTH, reply.headers)

    def test_an_argument_comes_in_any_way(self):
        for axis in [0, 1], "0,1", "[0, 1]", "null", None:
            self.assertEqual(self.result("mean", X, parameters={"axis": axis}), [2.5])
        for axis in tensor("axis", [1], "INT32"), tensor("Axis", b"\1", "UINT8", []):
            self.assertEqual(self.result("mean", X, axis), [1.5, 3.5])
        reply = self.ok("POST", "/v2/models/mean/versions/1/infer?axis=1", framed([X])[0])
        self.assertEqual(reply.json()["outputs"][0]["data"], [1.5, 3.5])
        self.assertEqual(self.result("range", parameters={"start": 1, "limit": "3"}), [1, 2])

    def test_a_single_value_may_have_shape_1(self):
        flag, dtype = tensor("keep_dims", [True], "BOOL"), strings(b"float32")
        (output,) = self.outputs("mean", X, flag, tensor("dtype", dtype, "BYTES", [1]))
        self.assertEqual((output["datatype"], output["shape"]), ("FP32", [1, 1]))
        self.assertEqual(self.result("cumsum", X, tensor("axis", [1], "INT64")), [1, 3, 3, 7])

    def test_text_stays_text(self):
        parts = [tensor(f"inputs.{i}", [word], "BYTES") for i, word in enumerate("ab")]
        for separator in "1,2", "true", '["', "\0":
            joined = [f"a{separator}b"]
            given = {"separator": separator}
            self.assertEqual(self.result("string_join", *parts, parameters=given), joined)
            as_input = tensor("separator", [separator], "BYTES")
            self.assertEqual(self.result("string_join", *parts, as_input), joined)

    def test_what_clients_add_is_ignored(self):
        reserved = {"priority": 1, "timeout": 5, "sequence_id": "s", "sequence_end": True}
        hinted = X | {"parameters": {"content_type": "np"}}
        labels = {"Content-Type": "application/octet-stream", "Accept": "application/octet-stream"}
        more = {"parameters": reserved, "model_name": "mean", "outputs": [], "headers": labels}
        self.assertEqual(self.result("mean", hinted, **more), [2.5])

    def test_lists(self):
        values = [tensor("values.1", [3]), tensor("values.0", [1, 2])]
        self.assertEqual(self.result("concat", *values, parameters={"axis": 0}), [1, 2, 3])
        halves = {"parameters": {"num_or_size_splits": 2}}
        both = [("outputs.0", [1, 2]), ("outputs.1", [3, 4])]
        self.assertEqual(self.results("split", X, **halves), both)
        self.assertEqual(self.results("split", X, **halves, outputs=wanted("outputs")), both)
        picked = self.results("split", X, **halves, outputs=wanted("outputs.1", "outputs.0"))
        self.assertEqual(picked, both[::-1])
        for name in "outputs.2", "outputs.01", "outputs.", "output", "outputs.outputs":
            reply = self.infer("split", X, **halves, outputs=wanted(name))
            self.check_error(reply, 422, f'output "{name}": ')

    def test_several_outputs(self):
        both = [("values", [2, 4]), ("indices", [1, 1])]
        self.assertEqual(self.results("top_k", X), both)
        self.assertEqual(self.results("top_k", X, outputs=wanted("indices", "values")), both[::-1])
        self.assertEqual(self.result("top_k", X, parameters={"output": "indices"}), [1, 1])
        self.check_error(self.infer("top_k", X, outputs=wanted("x")), 422, "values or indices")

    def test_a_sparse_result_is_dense(self):
        self.assertEqual(self.result("dense_to_sparse", tensor("input", [0, 5, 0])), [0, 5, 0])
        words = tensor("input", ["", "a"], "BYTES")
        dense = self.result("dense_to_sparse", words, parameters=BINARY_OUTPUT)
        self.assertEqual(dense, strings(b"", b"a"))
        self.store({"vast": VAST})
        self.check_error(self.infer("graph.g"), 413)

    def test_an_error_names_what_is_at_fault(self):
        one, two = tensor("values.0", [1]), tensor("values.2", [1])
        for model, inputs, status, *phrases in [
            ("mean", [], 422, 'needs "input"'),
            ("mean", [X, X], 422, 'input "input": ', "twice"),
            ("mean", [X, X | {"name": "input_tensor"}], 422, 'input "input_tensor": ', "twice"),
            ("mean", [X, tensor("axes", [0])], 422, 'input "axes": ', 'Did you mean "axis"'),
            ("mean", [X, tensor("axis", [2])], 422, 'input "axis": ', "out of range"),
            ("mean", [X, tensor("keep_dims", [1] * 99)], 422, 'input "keep_dims": '),
            ("mean", [X, tensor("keep_dims", ["x"], "BYTES")], 422, 'input "keep_dims": '),
            ("mean", [X, {"datatype": "FP32"}], 422, "inputs[1]: ", '"name"'),
            ("mean", [X | {"name": "input\0"}], 422, "inputs[0]: "),
            ("mean", [X | {"name": "input.0"}], 422, "not a list"),
            ("mean", [X | {"datatype": "float32"}], 422, 'input "input": ', "FP32"),
            ("mean", [X | {"datatype": None}], 422, 'input "input": ', '"datatype"'),
            ("mean", [X | {"shape": None}], 422, 'input "input": ', '"shape"'),
            ("mean", [X | {"shape": [-1, 2]}], 422, 'input "input": ', "0 or more"),
            ("mean", [X | {"shape": [3]}], 422, 'input "input": ', "4 elements"),
            ("mean", [X | {"shape": [1] * 33}], 413, 'input "input": ', "rank"),
            ("mean", [X | {"data": None}], 422, 'input "input": ', "neither"),
            ("mean", [X | {"data": [{}]}], 422, 'input "input": '),
            ("mean", [X | {"data": [[1, 2, 3], [4]]}], 422, 'input "input": ', "ragged"),
            ("mean", [tensor("input", [300], "UINT8")], 422, 'input "input": ', "300"),
            ("unique", [tensor("x", [1], "BYTES")], 422, 'input "x": ', "a string"),
            ("add", [tensor("x", [1]), tensor("y", [1], "FP32")], 422, 'input "y": ', "cast"),
            ("stack", [tensor("values", [1])], 422, '"values.0"'),
            ("stack", [one, two], 422, 'input "values.2": ', "gap"),
            ("stack", [one, two, tensor("axis", 0)], 422, '"values.1"'),
            ("stack", [one, tensor("input.0", [1])], 422, 'input "input.0": ', "repeat"),
            ("maen", [X], 404, 'Did you mean "mean"', "graph.NAME"),
            ("mean/versions/2", [X], 404, "only one is 1"),
        ]:
            with self.subTest(model, inputs=inputs):
                self.check_error(self.infer(model, *inputs), status, *phrases)

    def test_a_malformed_request(self):
        path = "/v2/models/mean/infer"
        for body in b"", b"{", b'{"inputs":[],"inputs":[]}', b"\xff":
            self.check_error(self.server.send("POST", path, body), 400)
        for members in [
            {"input": [1]},
            {"inputs": 1},
            {"inputs": [1]},
            {"outputs": ["output"]},
            {"outputs": wanted("output", "output")},
            {"parameters": []},
            {"parameters": {"binary_data_output": "yes"}},
            {"id": 5},
        ]:
            self.check_error(self.server.send("POST", path, {"inputs": [X]} | members), 422)
        self.check_error(self.server.send("POST", path, [1]), 422, "expected an object")
        self.check_error(self.server.send("POST", path + "?format=npy", {"inputs": [X]}), 406)
        for status, parameters in (422, {"axes": 0}), (422, {"axis": "x"}), (400, {"axis": "[0"}):
            self.check_error(self.infer("mean", X, parameters=parameters), status, 'parameter "ax')
        twice = self.infer("mean", X, tensor("axis", 0), parameters={"axis": 0})
        self.check_error(twice, 422, "twice")

    def test_other_extensions_are_refused(self):
        shared = {"parameters": {"shared_memory_region": "r", "shared_memory_byte_size": 8}}
        self.check_error(self.infer("mean", X | shared), 422, 'input "input": ', "shared memory")
        for asked, phrase in (shared, "shared"), ({"parameters": {"classification": 1}}, "top_k"):
            reply = self.infer("mean", X, outputs=[{"name": "output"} | asked])
            self.check_error(reply, 422, 'output "output": ', phrase)
        self.check_error(self.server.send("GET", "/v2/systemsharedmemory/status"), 404, "extension")


class BinaryTest(KServeCase):
    flags = ("--compression", "always")

    def echo(self, given, **more):
        return self.result("reshape", given, parameters={"shape": -1} | BINARY_OUTPUT, **more)

    def test_every_datatype_at_every_alignment(self):
        random = np.random.default_rng(1)
        for dtype in INTEGERS + list(FLOATS):
            size = np.dtype(dtype.removeprefix("b")).itemsize
            for padding in range(8):
                data = random.bytes(size * (300_001 if padding == 3 else 5))
                given = tensor("tensor", data, DATATYPES[dtype], [len(data) // size])
                self.assertEqual(self.echo(given, padding=padding), data, (dtype, padding))
        self.assertEqual(self.echo(tensor("tensor", b"\0\1\7", "BOOL", [3])), b"\0\1\1")
        texts = strings(b"", "é\0😀".encode(), b"x" * 70000)
        self.assertEqual(self.echo(tensor("tensor", texts, "BYTES", [3, 1])), texts)
        for datatype in DATATYPES.values():
            self.assertEqual(self.echo(tensor("tensor", b"", datatype, [0, 3])), b"")

    def test_binary_and_json_mix(self):
        parts = [b"\1\0", [2], b"\3\0"]
        values = [tensor(f"values.{i}", part, "INT16", [1]) for i, part in enumerate(parts)]
        self.assertEqual(self.result("stack", *values), [1, 2, 3])
        for default in True, False:
            outputs = [{"name": "values", "parameters": {"binary_data": not default}}]
            more = {"parameters": {"binary_data_output": default}}
            results = self.results("top_k", X, outputs=outputs + wanted("indices"), **more)
            self.assertEqual([type(data) is bytes for _, data in results], [not default, default])

    def test_the_header_counts_the_bytes_before_compression(self):
        body, headers = framed([tensor("x", bytes(8000), shape=[1000])], parameters=BINARY_OUTPUT)
        headers |= {"Content-Encoding": "gzip", "Accept-Encoding": "gzip"}
        reply = self.ok("POST", "/v2/models/exp/infer", gzip.compress(body), headers)
        reply.body = gzip.decompress(reply.body)
        self.assertEqual(unframed(reply)["outputs"][0]["data"], np.ones(1000).tobytes())

    def test_every_length_is_checked(self):
        def sized(size):
            return tensor("x", bytes(8), shape=[1]) | {"parameters": {"binary_data_size": size}}

        for given, status, phrase in [
            *((sized(size), 400, "8 bytes left") for size in (9, 2**63, 2**64 - 1)),
            *((sized(size), 422, "number of bytes") for size in (-1, 2**64, 0.5, [8], {})),
            (sized(8) | {"data": [1]}, 422, "both"),
            (tensor("x", bytes(7), shape=[1]), 422, "8 bytes for each"),
            (tensor("x", bytes(8), shape=[2**61 + 1]), 422, "8 bytes for each"),
            (tensor("x", b"", shape=[2**32, 2**32]), 422, "8 bytes for each"),
            (tensor("x", b"", shape=[2**62, 0, 2**62]), 413, "limit"),
            (tensor("x", bytes(8), "BYTES", [10**9]), 422, "4 bytes or more"),
            (tensor("x", b"\xff\xff\xff\xffa", "BYTES", [1]), 400, "string 0 runs past"),
            (tensor("x", strings(b"ab") + b"\0\0", "BYTES", [2]), 400, "string 1 runs past"),
            (tensor("x", strings(b"a", b"b"), "BYTES", [1]), 422, "5 bytes are left"),
            (tensor("x", strings(b"a", b"\xff"), "BYTES", [2]), 422, "string 1 is not UTF-8"),
        ]:
            with self.subTest(given):
                self.check_error(self.infer("unique", given), status, 'input "x": ', phrase)
        body, headers = framed([sized(8)])
        path = "/v2/models/exp/infer"
        self.check_error(self.server.send("POST", path, body + b"!", headers), 400, "1 bytes")
        self.check_error(self.server.send("POST", path, body[:-8]), 400, LENGTH)
        for length in "", "x", "-1", "1.5", str(len(body) + 1), str(2**64 + 9):
            self.check_error(self.server.send("POST", path, body, {LENGTH: length}), 400, LENGTH)


class RawTest(KServeCase):
    def raw(self, model, body, query=""):
        return self.server.send("POST", f"/v2/models/{model}/infer{query}", body, {LENGTH: "0"})

    def raw_outputs(self, *request):
        reply = self.raw(*request)
        self.assertEqual(reply.status, 200, reply.body)
        return [tuple(output.values()) for output in unframed(reply)["outputs"]]

    def test_the_open_size_follows_from_the_length(self):
        body = bytes(range(48))
        for dtype, declared, shape in [
            ("float32", [None, 3], [4, 3]),
            ("int16", [2, None, 4], [2, 3, 4]),
            ("bfloat16", [4, 6], [4, 6]),
            ("uint64", None, [6]),
        ]:
            self.store({"x": placeholder(dtype=dtype, shape=declared)})
            self.assertEqual(
                self.raw_outputs("graph.g", body), [("x", DATATYPES[dtype], shape, body)]
            )
        self.assertEqual(self.raw_outputs("graph.g", b""), [("x", "UINT64", [0], b"")])
        self.store({"x": placeholder(dtype="bool", shape=[])})
        self.assertEqual(self.raw_outputs("graph.g", b"\7"), [("x", "BOOL", [], b"\1")])

    def test_the_body_may_look_like_a_file(self):
        self.store({"x": placeholder(dtype="uint8")})
        for body in gzip.compress(b""), b"\x93NUMPY", b"\xff\xfe{}":
            self.assertEqual(self.raw_outputs("graph.g", body), [("x", "UINT8", [len(body)], body)])

    def test_every_output_is_binary(self):
        self.store(CENTRE, fetch=["m", "centred"])
        x = np.float32([[1, 2, 3], [3, 6, 9]])
        expected = [
            ("m", "FP32", [3], x.mean(0).tobytes()),
            ("centred", "FP32", [2, 3], (x - x.mean(0)).tobytes()),
        ]
        self.assertEqual(
            self.raw_outputs("graph.g/versions/" + self.version(), x.tobytes()), expected
        )

    def version(self):
        return self.ok("GET", "/v2/models/graph.g").json()["versions"][0]

    def test_a_string_is_the_whole_body(self):
        for shape in [1], [], None:
            self.store({"x": placeholder(dtype="string", shape=shape)})
            for text in b"", "né\0".encode(), strings(b"a"):
                expected = [("x", "BYTES", [1] if shape is None else shape, strings(text))]
                self.assertEqual(self.raw_outputs("graph.g", text), expected)
        self.check_error(self.raw("graph.g", b"\xff"), 422, 'input "x": ', "not UTF-8")

    def test_other_placeholders_have_a_default_or_come_in_the_query(self):
        nodes = {"x": placeholder(dtype="uint8"), "y": op("add", x=ref("x"), y=ref("k"))}
        self.store(nodes | {"k": placeholder(dtype="uint8", default=1)})
        self.assertEqual(self.raw_outputs("graph.g", b"ab"), [("y", "UINT8", [2], b"bc")])
        self.assertEqual(self.raw_outputs("graph.g", b"ab", "?k=2"), [("y", "UINT8", [2], b"cd")])
        self.store(nodes | {"k": placeholder(dtype="uint8")})
        self.check_error(self.raw("graph.g", b"ab"), 422, "2 placeholders could take it")
        self.store({"y": 1})
        self.check_error(self.raw("graph.g", b"ab"), 422, "no unfed placeholder")

    def test_a_shape_that_the_length_does_not_settle(self):
        for dtype, shape, phrase in [
            ("uint8", [None, None], "cannot settle the shape [null,null]"),
            ("uint8", [None, 0], "cannot settle the shape [null,0]"),
            ("float32", [None, 2], "has 12 bytes: expected a multiple of 8, for FP32"),
            ("float64", None, "has 12 bytes: expected a multiple of 8, for FP64"),
            ("float32", [2], "has 12 bytes: expected 8, for FP32 of shape [2]"),
            ("string", [None], "is one string"),
            ("string", [2], "is one string"),
        ]:
            self.store({"x": placeholder(dtype=dtype, shape=shape)})
            self.check_error(self.raw("graph.g", bytes(12)), 422, 'input "x": ', phrase)

    def test_an_op_takes_what_its_metadata_or_its_dtype_says(self):
        for model, query, body, datatype, result in [
            ("mean", "", np.float64([1, 2]), "FP64", np.float64(1.5)),
            ("mean", "?dtype=float32", np.float32([1, 2]), "FP32", np.float32(1.5)),
            ("cast", "?dtype=int8", np.float64([1, 2]), "INT8", np.int8([1, 2])),
            ("gather", "?params=5,6&dtype=int8", np.int64([1, 1]), "INT8", np.int8([6, 6])),
            ("index", "?slice=-1", np.float64([1, 2]), "FP64", np.float64(2)),
            ("string_length", "", np.uint8([97, 98]), "INT64", np.int64([2])),
        ]:
            expected = [("output", datatype, list(result.shape), result.tobytes())]
            self.assertEqual(self.raw_outputs(model, body.tobytes(), query), expected)

    def test_an_op_that_does_not_need_one_tensor(self):
        for model, query, phrase in [
            ("add", "", "could be x or y"),
            ("concat", "", "concat needs a list of them"),
            ("abs", "?x=1", "abs needs no more than it has"),
            ("index", "", 'index needs "slice"'),
        ]:
            self.check_error(self.raw(model, bytes(8), query), 422, phrase)


def is_repeatable_call(case):
    """A call that succeeds, and always has one result, which fits in memory when it is dense."""
    if "status" in case or not {"op", "request", "expect"} <= case.keys():
        return False
    if '"complex' in json.dumps([case["request"], case["expect"]]):  # the protocol has no datatype
        return False
    is_random = case["op"].startswith("random_") and "seed" not in case["request"]
    return (
        not is_random and case["family"] not in ("state", "graphs") and case["id"] != "vast-sparse"
    )


class SameBitsTest(KServeCase):
    """Each op's conformance cases, with their typed tensors sent as inputs."""

    def native(self, path, body):
        return self.ok("POST", path, body).json()

    def as_bytes(self, form):
        """Any form of a tensor, as the datatype, shape and bytes of its dense value."""
        if "dense_shape" in form:
            form = op("sparse_to_dense", input=form)
        dense = self.native(
            "/reshape?layout=b64", {"tensor": form, "shape": op("shape", input=form)}
        )
        if dense["dtype"] == "string":
            return "BYTES", dense["shape"], strings(*map(str.encode, dense["data"]))
        datatype = "INT64" if is_time(dense) else DATATYPES[dense["dtype"]]
        return datatype, dense["shape"], base64.b64decode(dense["b64"])

    def translated(self, request, is_binary):
        inputs, parameters = [], {"binary_data_output": is_binary}
        for key, value in request.items():
            is_list = isinstance(value, list) and value and isinstance(value[0], dict)
            forms = (
                {f"{key}.{i}": form for i, form in enumerate(value)} if is_list else {key: value}
            )
            if not all(isinstance(form, dict) and "dtype" in form for form in forms.values()):
                parameters[key] = value
            elif not all(form.keys() <= {"dtype", "shape", "data"} for form in forms.values()):
                parameters[key] = json.dumps(value)
            else:
                for name, form in forms.items():
                    datatype, shape, data = self.as_bytes(form)
                    values = np.frombuffer(data, "<i8").tolist() if is_time(form) else form["data"]
                    inputs.append(tensor(name, data if is_binary else values, datatype, shape))
                    if is_time(form):
                        inputs[-1].setdefault("parameters", {})["dtype"] = form["dtype"]
        return inputs, parameters

    def test_against_the_native_route(self):
        cases = list(filter(is_repeatable_call, load_cases()))
        self.assertGreater(len({case["op"] for case in cases}), 100)
        for i, case in enumerate(cases):
            with self.subTest(case["id"]):
                answer = self.native(f"/{case['op']}?layout=flat", case["request"])
                expected = {"output": answer} if "dtype" in answer else answer
                if "outputs" in answer:
                    expected = {f"outputs.{j}": each for j, each in enumerate(answer["outputs"])}
                inputs, parameters = self.translated(case["request"], is_binary=i % 2 == 0)
                outputs = self.outputs(case["op"], *inputs, parameters=parameters, padding=i % 7)
                self.assertEqual([output["name"] for output in outputs], list(expected))
                for output, form in zip(outputs, expected.values()):
                    self.check_same(output, form)

    def test_a_complex_result_is_refused(self):
        refused = self.infer("complex", parameters={"real": 1, "imag": 2})
        self.check_error(refused, 422, "no datatype for complex128")

    def check_same(self, output, form):
        datatype, shape, data = self.as_bytes(form)
        self.assertEqual((output["datatype"], output["shape"]), (datatype, shape))
        if is_time(form):
            self.assertEqual(output["parameters"]["dtype"], form["dtype"])
        if isinstance(output["data"], list):
            dtype = "int64" if is_time(form) else form["dtype"]
            printed = {"dtype": dtype, "shape": shape, "data": output["data"]}
            self.assertEqual(self.as_bytes(printed)[2], data)
        elif "NaN" not in form.get("data", ()):  # whose payload the native JSON has lost
            self.assertEqual(output["data"], data)
        else:
            encoded = base64.b64encode(output["data"]).decode()
            sent = {"tensor": {"dtype": form["dtype"], "b64": encoded}, "shape": -1}
            self.assertEqual(repr(self.native("/reshape", sent)["data"]), repr(form["data"]))


class GraphTest(KServeCase):
    ROWS = tensor("x", [[1, 2, 3], [3, 4, 5]], "FP32")

    def test_outputs_are_its_fetches_or_any_nodes(self):
        more = {"a.b": op("top_k", input=ref("m")), "p": op("unstack", value=ref("m"))}
        self.store(CENTRE | more, fetch=["m", "a.b"])
        usual = [("m", [2, 3, 4]), ("a.b.values", [4]), ("a.b.indices", [2])]
        self.assertEqual(self.results("graph.g", self.ROWS), usual)
        picked = self.results("graph.g", self.ROWS, outputs=wanted("p.1", "a.b.indices", "m"))
        self.assertEqual(picked, [("p.1", [3]), usual[2], usual[0]])
        for name in "n", "m.0", "p.3", "a.b.0":
            reply = self.infer("graph.g", self.ROWS, outputs=wanted(name))
            self.check_error(reply, 422, f'output "{name}": ')

    def test_feeds(self):
        self.store(CENTRE | {"city": placeholder(dtype="string", default="Oslo")})
        fed = self.results("graph.g", parameters={"x": "[[1,2,3]]", "city": "1,2"})
        self.assertEqual(fed, [("centred", [0, 0, 0]), ("city", ["1,2"])])
        self.assertEqual(self.results("graph.g", outputs=wanted("city")), [("city", ["Oslo"])])
        for inputs, *phrases in [
            ([], 'input "x" is missing'),
            ([self.ROWS | {"datatype": "FP64"}], 'input "x": ', "float32"),
            ([self.ROWS | {"shape": [6], "data": [1] * 6}], 'input "x": ', "[null,3]"),
            ([self.ROWS | {"name": "m"}], 'input "m": ', "not a placeholder"),
            ([self.ROWS | {"name": "y"}], 'input "y": ', 'Expected one of "x"'),
        ]:
            self.check_error(self.infer("graph.g", *inputs), 422, *phrases)

    def test_metadata_follows_the_variables(self):
        nodes = {
            "x": placeholder(dtype="float16", shape=[None, 3]),
            "any": placeholder(default=1),
            "w": {"variable": "weights"},
            "y": op("matmul", a=ref("x"), b=ref("w")),
            "rows": op("unstack", value=ref("x")),
        }
        self.store(nodes, fetch=["w", "y", "rows"])

        def listed(kind):
            return [tuple(each.values()) for each in self.ok("GET", path).json()[kind]]

        path = "/v2/models/graph.g"
        self.assertEqual(listed("inputs"), [("x", "FP16", [-1, 3]), ("any", "FP64", [-1], True)])
        self.assertEqual(listed("outputs")[::2], [("w", "UNKNOWN", [-1]), ("rows.0", "FP16", [-1])])
        self.ok("PUT", "/variables/weights", op("ones", shape=[3, 5], dtype="float16"))
        self.assertEqual(listed("outputs")[:2], [("w", "FP16", [3, 5]), ("y", "FP16", [-1, 5])])

    def test_only_the_stored_version_is_served(self):
        for _ in range(2):
            version = self.ok("PUT", "/graphs/v", {"nodes": {"one": 1}}).json()["version"]
        for method, end in ("GET", ""), ("GET", "/ready"), ("POST", "/infer"):
            self.ok(method, f"/v2/models/graph.v/versions/{version}{end}", {})
            for model in f"graph.v/versions/{version - 1}", "graph.none", "graph.", "graph.%ff":
                self.check_error(self.server.send(method, f"/v2/models/{model}{end}", {}), 404)
        self.assertEqual(self.infer("graph.v").json()["model_version"], str(version))
        entry = {"name": "graph.v", "version": str(version), "state": "READY"}
        self.assertIn(entry, self.ok("POST", "/v2/repository/index", {"ready": True}).json())

    def test_a_write_commits_once_for_its_key(self):
        name = {"name": "count"}
        start = tensor("value", struct.pack("<2q", 1, 2), "INT64", [2])
        self.assertEqual(self.result("assign", start, parameters=name), [1, 2])
        self.store({"n": op("assign_add", name="count", value=1)})
        for _ in range(2):
            results = self.results(
                "graph.g", parameters=BINARY_OUTPUT, headers={"Idempotency-Key": "once"}
            )
            self.assertEqual(results, [("n", struct.pack("<2q", 2, 3))])
        self.check_error(self.infer("graph.g", headers={"If-None-Match": "*"}), 412)
        self.assertEqual(self.ok("GET", "/variables/count").json()["data"], [2, 3])


class ServerTest(KServeCase):
    def test_every_op_is_a_model(self):
        ops = self.ok("GET", "/ops").json()["ops"]
        index = self.ok("POST", "/v2/repository/index").json()
        self.assertEqual([model["name"] for model in index], [each["name"] for each in ops])
        for each in ops:
            model = self.ok("GET", f"/v2/models/{each['name']}").json()
            required = [given for given in model["inputs"] if not given.get("optional")]
            self.assertEqual(
                [given["name"].removesuffix(".0") for given in required],
                [argument["name"] for argument in each["arguments"] if argument["required"]]
                + ["dtype"] * each["needs_dtype"],
            )
            self.assertEqual(len(model["outputs"]), len(each["outputs"]))
            for described in model["inputs"] + model["outputs"]:
                self.assertIn(described["datatype"], DATATYPES.values(), model)

    def test_metadata_and_unknown_routes(self):
        self.assertEqual(self.ok("GET", "/v2/").json()["extensions"], ["binary_tensor_data"])
        ready = self.ok("GET", "/v2/models/mean/ready").json()
        self.assertEqual(ready, {"name": "mean", "ready": True})
        for path in "/v2/models", "/v2/models//ready", "/v2/models/mean/config", "/v2/%ff":
            self.check_error(self.server.send("GET", path), 404, "no route")
        refused = self.server.send("GET", "/v2/models/mean/infer")
        self.check_error(refused, 405)
        self.assertEqual(refused.headers["Allow"], "POST")
        self.assertEqual(self.server.send("POST", "/v2x").json()["code"], "not_found")

    def test_metrics_do_not_grow_with_the_names_sent(self):
        self.infer("no_such_model")
        self.ok("GET", "/healthz")
        metrics = self.ok("GET", "/metrics").body.decode()
        self.assertIn('tensord_requests_total{op="/v2/models/*/infer"}', metrics)
        self.assertNotIn("no_such_model", metrics)


class GuardTest(KServeCase):
    flags = ("--api-key", "writer", "--read-key", "reader", "--max-body=1M", "--max-memory=64M")
    READER = (("Authorization", "Bearer reader"),)

    def test_only_the_probes_need_no_key(self):
        self.assertEqual(self.ok("GET", "/v2/health/live").json(), {"live": True})
        self.assertEqual(self.ok("GET", "/v2/health/ready").json(), {"ready": True})
        for path in "/v2", "/v2/models/mean", "/v2/models/mean/ready", "/v2/x":
            self.check_error(self.server.send("GET", path), 401)
        self.check_error(self.server.send("POST", "/v2/repository/index"), 401)
        self.assertEqual(self.infer("mean", X).headers["WWW-Authenticate"], "Bearer")

    def test_a_read_key_computes_but_does_not_write(self):
        key = dict(self.READER)
        self.assertEqual(self.result("mean", X, headers=key), [2.5])
        self.check_error(self.infer("assign", X, parameters={"name": "v"}, headers=key), 403)

    def test_limits(self):
        key = dict(self.READER)
        large = tensor("x", bytes(2**20), "UINT8", [2**20])
        self.check_error(self.infer("abs", large, headers=key), 413, "--max-body")
        vast = self.infer("zeros", parameters={"shape": 10**8}, headers=key)
        self.check_error(vast, 413, "--max-memory")
        nodes = {"z": op("zeros", shape=[10**6])} | {f"n{i}": ref("z") for i in range(9)}
        self.ok("PUT", "/graphs/g", {"nodes": nodes}, {"Authorization": "Bearer writer"})
        repeated = self.infer("graph.g", parameters=BINARY_OUTPUT, headers=key)
        self.check_error(repeated, 413, "--max-memory")

    def test_the_deadline(self):
        with Server("--timeout", "0.01") as server:
            noise = json.dumps(op("random_normal", shape=[10**7]))
            body = {"parameters": {"values": noise}}
            self.check_error(server.send("POST", "/v2/models/sort/infer", body), 504)
