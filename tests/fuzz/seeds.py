"""What each fuzzer starts from: the ops' examples, the conformance cases, and past findings."""

import gzip
import io
import json
import keyword
import re
import zlib
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from PIL import Image
from zarr_seeds import ZARR_WORDS, zarr_seeds

from tests.programs import cases as programs

THEN = b"\n--\n"

# Each input that once showed a fault.
FINDINGS = {
    "csv": [
        b"\0header=false&delimiter=comma\nsep= x",
        b'\0header=false\n"sep=;"',
        b"\0comment=#&column=x\n# x y",
    ],
    "formats": [b"\x061e999x"],
    "request": [
        b'PUT /graphs/g\n\n{"nodes":{"NaN":[NaN,-Infinity,Infinity]}}' + THEN + b"GET /graphs/g",
        b"POST /transpose\nContent-Type: text/csv\n\nx,y\0z,t\n1,2,a\n3,4,b\n",
    ],
}

SLICES = ["1, 2:5, ::-1", "..., None, -1", "-9223372036854775808:9223372036854775807:-3"]
NUMBERS = [" +1.5e3 ", "007", ".5", "-inf", "NaN", "18446744073709551615", "4.9e-324", "65504"]
SETTINGS = ["256M", "1.5 GiB", "8080", "30s", "avx2", "true", "warn", "a, b"]
EXTREMES = [
    "0, 1, -1, 2147483647, 2147483648, 4294967296, 1000000000000, 9223372036854775807",
    "-9223372036854775808, 18446744073709551615, 9007199254740993, 1e308, 1e-320, -0.0",
]
FIELDS = b"""GET /?layout=flat&nonfinite=null&int64=string&axis=0,1
Accept: application/x-npy;q=0.5, */*; q=0.1
Content-Type: application/json; charset=utf-8
If-Match: W/"0123456789abcdef", "1"
If-None-Match: *
"""
ACCESS = b"""PUT /variables/v
Host: %s
Origin: http://%s:80
Authorization: Bearer %s
"""
HOSTS = [b"127.0.0.1", b"[::1]", b"a.localhost", b"tensord.example"]
SHEETS = [
    (b"", b"a,b\n1.5,NA\n-2e3,\n"),
    (b"columns=B,0", b'\xef\xbb\xbfsep=;\r\nTitle;;\r\n\r\na;b;\r\n1,5;"2,25";\r\n;;\r\n'),
    (b"column=note", b'n\tnote\r1\t"=a ""b""\nc"\r2\t\xc3\xa9\r'),
    (b"decimal=comma&header=false&blank_rows=keep", b"1.234,5\n\n+7\n1 000\n"),
    (b"delimiter=pipe&skip_rows=1&skip_footer=1", b'a "title"\nTRUE|false\nTotal|1\n'),
    (b"", b",a,b\n0,1.5,2\n1,3,4\n"),
    (b"columns=1,b", b"n,\xe4,b\nx,1,2\ny,3,4\n,4,6\n"),
    (b"", b"2020,2021\n1,2\n\nSource: none,\n"),
    (b"comment=#&column=x", b'# a "rig\n# x y\n1.5  2 # one\n# b\n3 4\n'),
    (b"header_rows=2&missing=?,-999", b"t|cost\ns|USD\n12,5 %|($1,5)\n?|-999,0\n"),
    (b"column=y", b'"x" "y"\n"1" 5" 2\n"2" a 4\n'),
]
CSV_WORDS = ["\r\n", '""', "sep=", "#N/A", "TRUE", "1,234", "1.234", "Total", "\u00a0", "\u2212"]
CSV_WORDS += ["header=true&", "delimiter=space&", "decimal=point&", "skip_rows=0&", "column=1&"]
CSV_WORDS += ["comment=#&", "missing=?&", "header_rows=2&", "# ", "$", "\u20ac", "%", "None"]
TABLES = [
    b'\nday,cost\n3/31/24 2:05 PM,"$1,200.50"\n"Sun, 31 Mar 2024",(5.00)\n',
    b"a:int8,t:datetime64[s]\na,t,a,\n007,1711848600,12%,01.02.2024\n",
    b'a:string\n{"columns":{"a":{"dtype":"float16","shape":[1],"b64":"ADw="},"b":[null]}}',
    b't:datetime64[ns]\n{"columns":{"t":{"dtype":"datetime64[s]","timezone":"Europe/Berlin",'
    b'"data":["2024-03-31T03:30",null]},"d":{"dtype":"timedelta64[D]","data":[1,"NaT"]}}}',
    b'\n{"a":"},{","b":1}\n{"a":"},{","b":2}\n',
]
TABLE_WORDS = [*CSV_WORDS[:10], "null", "true", "NaT", '"Infinity"', "\\u0000", "},{", "+02:00"]
TABLE_WORDS += [" AM", " UTC", "March", "2024-10-27T02:30", ":datetime64[D]", ":timedelta64[h]"]
TABLE_WORDS += [":uint64", ":bool", ":float32", ":string", *", ".join(EXTREMES).split(", ")]
IMAGE_WORDS = ["IHDR", "PLTE", "tRNS", "IDAT", "IEND", "zTXt", "eXIf", "Exif", "JFIF", "Adobe"]
STORIES = [
    [b"GET /ops/mean", b"HEAD /healthz", b"GET /readyz", b"GET /metrics"],
    [
        b'PUT /variables/s\n\n{"dense_shape":[4,9],"indices":[[0,1],[3,2]],"values":[5,6]}',
        b"GET /variables/s?slice=1:,::-2",
        b'POST /assign_add\n\n{"name":"s","value":1}',
        b"GET /variables",
    ],
    [
        b'PUT /variables/t\nIdempotency-Key: k\n\n[["a","b"],["c","d"]]',
        b'PUT /variables/t\nIdempotency-Key: k\n\n[["a","b"],["c","d"]]',
        b'POST /scatter_update\n\n{"name":"t","indices":[1],"updates":[["e","f"]]}',
        b'POST /append?keep_last=2\n\n{"name":"t","value":[["g","h"]]}',
        b"GET /variables/t?slice=-1",
        b"DELETE /variables/t\nIf-Match: *",
    ],
    [
        b'PUT /graphs/g\n\n{"nodes":{"x":{"op":"placeholder"},"y":[1,null]},"fetch":["x"]}',
        b"GET /graphs/g/run?x=1,2&fetch=x,y",
        b"GET /graphs/g",
        b"GET /graphs",
    ],
]


def load_cases():
    paths = sorted((Path(__file__).parents[1] / "ops" / "conformance").glob("*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def body_of(case):
    compact = json.dumps(case.get("request"), separators=(",", ":"))
    return (compact if "request" in case else case.get("body", "")).encode()


def request_of(case):
    target = unquote(case.get("path") or "/" + case["op"])
    headers = "".join(f"{name}: {value}\n" for name, value in case.get("headers", {}).items())
    return f"{case.get('method', 'POST')} {target}\n{headers}\n".encode() + body_of(case)


def npy_files():
    grid = np.arange(6).reshape(2, 3)
    arrays = [grid.astype(code) for code in ("?", "i1", ">i4", "<u8", "f2", "f4", "S2", ">U2")]
    for array in [*arrays, grid.T, np.float64(1), np.zeros((0, 3))]:
        for version in (1, 0), (3, 0):
            file = io.BytesIO()
            np.lib.format.write_array(file, np.asanyarray(array), version)
            yield file.getvalue()


def image_files():
    """Each with its media type."""
    colors = Image.fromarray(np.arange(9 * 5 * 3, dtype="u1").reshape(9, 5, 3))
    forms = [(mode, "png", {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I")]
    forms += [(mode, "png", {"transparency": 0}) for mode in ("L", "P")]
    forms += [(mode, "jpeg", {"optimize": True}) for mode in ("L", "RGB", "CMYK")]
    forms += [("RGB", "jpeg", {"progressive": True})]
    turned = Image.Exif()
    turned[0x0112] = 6
    forms += [("RGB", kind, {"exif": turned}) for kind in ("png", "jpeg")]
    for mode, kind, options in forms:
        file = io.BytesIO()
        colors.convert(mode).save(file, kind, **options)
        yield f"image/{kind}".encode(), file.getvalue()


def csv_seeds(_):
    return (bytes([dtype]) + b"\n".join(sheet) for dtype in (0, 1, 5, 12, 14) for sheet in SHEETS)


def table_seeds(_):
    paths = sorted((Path(__file__).parents[1] / "formats" / "tables").glob("p*"))
    files = [*(path.read_bytes() for path in paths), *(file for _, file in SHEETS)]
    tables = [*TABLES, *(b"\n" + file for file in files)]
    return (bytes([choice]) + table for choice in (0, 1, 2, 248, 249) for table in tables)


def image_seeds(_):
    return (bytes([dtype]) + file for dtype in (0, 6, 7) for _, file in image_files())


def form_bodies():
    """Their boundary is "b"."""
    part = b'--b\r\nContent-Disposition: form-data; name="%s"%s\r\n\r\n%s\r\n'
    files = [
        (b'; filename="a.csv"', b"a,b\n1,2\n"),
        (b'; filename="a.json"', b"[[1,2]]"),
        (b"; filename*=utf-8''a.npy", next(npy_files())),
        (b"\r\nContent-Type: text/csv; charset=utf-16", "1,2\n".encode("utf-16")),
        (b"\r\nContent-Transfer-Encoding: binary", next(image_files())[1]),
    ]
    for file in files:
        yield part % (b"values", *file) * 2 + part % (b"axis", b"", b"0") + b"--b--\r\n"


def gzipped(text):
    return gzip.compress(text, mtime=0)


def gzip_seeds(_):
    plain = [b"", b'{"input":[1,2,3]}', bytes(100000), bytes(range(256))]
    streams = [pack(text) for text in plain for pack in (zlib.compress, gzipped)]
    return (bytes([limit]) + stream * n for limit in (9, 255) for stream in streams for n in (1, 2))


def json_seeds(cases):
    bodies = [body_of(case) for case in cases if case.get("family") == "contract"]
    bodies += [body_of(case) for case in cases[::8]]
    yield from (bytes([i % 32]) + body for i, body in enumerate(bodies))
    arrays = [f"[{numbers}]".encode() for numbers in EXTREMES]
    arrays += [b"[[0.12345678901234567, 2],\n [3e2, -4.5]]", b'["AACAPw==", "\\ud83d\\ude00"]']
    yield from (bytes([choice]) + array for choice in (*range(15), 0xEC) for array in arrays)


def formats_seeds(cases):
    equations = {case["request"]["equation"] for case in cases if "equation" in arguments(case)}
    by_parser = [
        npy_files(),
        (b"\3\4\5\7" + spec.encode() for spec in SLICES),
        (b"\1\2\2\3\2\3\2" + str(equation).encode() for equation in equations),
        (bytes([dtype]) + number.encode() for dtype in range(12) for number in NUMBERS),
        [FIELDS, b"GET /?format=npy\nContent-Encoding: identity\n"],
        [b"float32 77 0 -1 2 3", b"string -5 10 2 1000000000000 4"],
        (setting.encode() for setting in SETTINGS),
        (ACCESS % (host, host, key) for host in HOSTS for key in (b"writer", b"reader")),
        form_bodies(),
        (path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("formats/arrow/*"))),
    ]
    return (bytes([parser]) + seed for parser, seeds in enumerate(by_parser) for seed in seeds)


def arguments(case):
    return case["request"] if isinstance(case.get("request"), dict) else {}


def inference(model, inputs, tail=b"", **members):
    """A KServe request. An input is its name, datatype, shape, and data or size in `tail`."""
    members["inputs"] = [
        {"name": name, "datatype": datatype, "shape": shape}
        | ({"parameters": {"binary_data_size": data}} if isinstance(data, int) else {"data": data})
        for name, datatype, shape, data in inputs
    ]
    text = json.dumps(members, separators=(",", ":"))
    length = f"Inference-Header-Content-Length: {len(text)}\n" if tail else ""
    return f"POST /v2/models/{model}/infer\nIdempotency-Key: k\n{length}\n{text}".encode() + tail


def kserve_seeds(cases):
    binary = {"binary_data_output": True}
    for name, request in {case.get("op"): arguments(case) for case in cases}.items():
        yield inference(name, [], parameters=request | binary)
        yield inference(name, [("input", "FP32", [2, 2], 16)], bytes(16))
    rows = ("x", "FP64", [2, 1], [[1], [2]])
    words = [("values.0", "BYTES", [2], 9), ("values.1", "BYTES", [1], ["b"])]
    yield inference("concat", [*words, ("axis", "INT8", [1], 1)], b"\1\0\0\0a" + bytes(5), id="a")
    yield inference(
        "mean/versions/1", [("keep_dims", "BOOL", [], 1)], b"\1", parameters={"input": "1,2"}
    )
    picks = [{"name": "s.1", "parameters": {"binary_data": True}}, {"name": "k.indices"}]
    nodes = {
        "x": {"op": "placeholder", "shape": [None, 1]},
        "s": {"op": "unstack", "value": {"ref": "x"}},
        "k": {"op": "top_k", "input": {"variable": "v", "slice": "1:"}},
        "a": {"op": "append", "name": "v", "value": {"ref": "x"}},
    }
    stored = [
        inference("assign", [("value", "FP64", [2, 1], 16)], bytes(16), parameters={"name": "v"}),
        b"PUT /graphs/g\n\n" + json.dumps({"nodes": nodes}).encode(),
    ]
    for request in [
        inference("graph.g", [rows], outputs=picks),
        inference("graph.g", [rows], parameters=binary).replace(b": k", b": j"),
        b"GET /v2/models/graph.g/versions/1",
        b"GET /v2/models/graph.g/ready",
        b"GET /graphs/g/shapes",
        b"POST /v2/repository/index",
    ]:
        yield THEN.join([*stored, request, request])
    yield THEN.join([b"GET /v2", b"GET /v2/health/ready", b"GET /v2/models/split"])


def request_seeds(cases):
    yield from kserve_seeds(cases)
    yield from map(request_of, cases)
    # A case that needs stored things follows the first write and the last few before it.
    for family in "graphs", "state":
        story = [request_of(case) for case in cases if case.get("family") == family]
        for end in range(2, len(story) + 1):
            writes = [request for request in story[: end - 1] if request.startswith(b"PUT")]
            yield THEN.join([*writes[:1], *writes[-2:], *story[end - 2 : end]])
    for file in npy_files():
        yield THEN.join(
            [
                b"PUT /variables/v\nContent-Type: application/x-npy\n\n" + file,
                b'POST /append?name=v\nIdempotency-Key: k\n\n{"value":{"variable":"v"}}',
                b"GET /variables/v?slice=::-1&format=npy",
                b'PUT /graphs/g\n\n{"nodes":{"x":{"op":"placeholder"}}}',
                b"POST /graphs/g/run\nContent-Type: application/x-npy\n\n" + file,
            ]
        )
    for sheet in SHEETS:
        yield b"POST /transpose?format=csv&%s\nContent-Type: text/csv\n\n%s" % sheet
    for form in form_bodies():
        yield b"POST /concat\nContent-Type: multipart/form-data; boundary=b\n\n" + form
    for image in image_files():
        yield b"POST /resize?size=3,4&format=png\nContent-Type: %s\n\n%s" % image
    yield from (THEN.join(story) for story in STORIES)


def program_seeds(_):
    return (case.code.encode() for family in programs.families() for case in programs.load(family))


def program_words(ops):
    """Python's keywords, and whatever the cases use as an attribute or a keyword argument."""
    words = {word.encode() for word in [*keyword.kwlist, *", ".join(EXTREMES).split(", ")]}
    words.update(f"td.{op['name']}(".encode() for op in ops)
    words.update([b"\n    ", b"f'{", b"...", b"::-1", b"[:0]", b"[x > 0]", b"2**127", b"()"])
    return sorted(words.union(re.findall(rb"(?:np)?\.[a-z]\w*|\w+=", b"".join(program_seeds(())))))


def varied_examples(op):
    """With strings, and with tensors that are large enough to be done in pieces."""
    names = [argument["name"] for argument in op["arguments"] if argument["kind"] == "tensor"]
    values = [[["b", "a"], ["", "b"]]] if "string" in op["dtypes"] else []
    for shape, dtype in ([70000], "int32"), ([33000, 2], "float32"), ([130, 130], "float64"):
        values.append(
            {"op": "random_uniform", "shape": shape, "dtype": dtype, "maxval": 99999, "seed": 1}
        )
    for value in values if names else ():
        request = {**op["example"], **{name: value for name in names if name in op["example"]}}
        yield {"path": f"/{op['name']}?format=npy", "request": request}


def seeds(target, ops):
    """`ops` is the catalogue, as GET /ops gives it."""
    cases = load_cases() + [{"op": op["name"], "request": op["example"]} for op in ops]
    if target == "request":
        cases += [case for op in ops for case in varied_examples(op)]
    makers = [json_seeds, formats_seeds, request_seeds, program_seeds]
    makers += [csv_seeds, table_seeds, image_seeds, gzip_seeds, zarr_seeds]
    make = next(maker for maker in makers if maker.__name__ == f"{target}_seeds")
    return [*make(cases), *FINDINGS.get(target, ())]


def dictionary(target, ops):
    """Words for the fuzzer to insert."""
    if target == "program":
        return program_words(ops)
    if target == "zarr":
        return ZARR_WORDS
    if own := {"csv": CSV_WORDS, "table": TABLE_WORDS, "image": IMAGE_WORDS, "gzip": ["\0\0"]}.get(
        target
    ):
        return [word.encode() for word in own]
    words = {"null", "true", "false", "NaN", "-Infinity", "[]", "[[", "],[", "\\u0000", "\\ud800"}
    words.update(", ".join(EXTREMES).split(", "))
    if target != "json":
        words.update(dtype for op in ops for dtype in op["dtypes"])
        words.update(["...", "->", "None", "::-1", "True", "'descr'", "'shape'", "q=", "*/*"])
    if target == "request":
        keys = {"op", "ref", "variable", "slice", "output", "b64", "nodes", "feed", "fetch"}
        for op in ops:
            words.add(op["name"])
            keys.update(argument["name"] for argument in op["arguments"])
            words.update(*(argument.get("choices", ()) for argument in op["arguments"]))
        words.update(f'"{key}":' for key in keys)
        words.update(['"dtype":"int8",', '"dtype":"float16",', '"dtype":"string",', THEN.decode()])
        words.update(["?layout=b64", "?layout=flat", "?format=npy", "Idempotency-Key: k\n"])
        words.add('{"dtype":"float32","shape":[1000000000000,0],"data":[]}')
        words.add('{"dense_shape":[3,1000000000000],"indices":[[0,1]],"values":[5]}')
        words.add('{"op":"random_uniform","shape":[70,300],"seed":1}')
    return [word.encode() for word in sorted(words)]
