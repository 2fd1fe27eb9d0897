"""Tables from and to CSV and JSON: what each file is read as, what is refused, and that the advice
of a refusal works. The files in tables/ are as pandas 3 and polars write one DataFrame."""

import csv
import datetime
import io
import json
import random
import struct
from pathlib import Path

from tests.support.harness import Server
from tests.support.replies import ReplyTest

US, NS = "datetime64[us]", "datetime64[ns]"
TYPES = {".csv": "text/csv", ".json": "application/json", ".jsonl": "application/x-ndjson"}

# A column's cells, and its dtype and values.
COLUMNS = [
    (["1", "-2", "+3"], "int64", [1, -2, 3]),
    (["1", "", "NA"], "float64", [1, "NaN", "NaN"]),
    (["1.0", "2.0"], "float64", [1, 2]),
    (["1e3", "-inf", ".5"], "float64", [1000, "-Infinity", 0.5]),
    (["", ""], "float64", ["NaN", "NaN"]),
    (["18446744073709551615", "1"], "uint64", [2**64 - 1, 1]),
    (["18446744073709551616", "1"], "string", None),
    (["9007199254740993", ""], "string", None),
    (["10001", "02134"], "string", None),
    (["TRUE", "false"], "bool", [True, False]),
    (["True", "", "False"], "float64", [1, "NaN", 0]),
    (["$1,200.50", "(5.00)", "$ -", "-$3"], "float64", [1200.5, -5, 0, -3]),
    (["12%", "", "7.5%"], "float64", [0.12, "NaN", 0.075]),
    (["12%", "13"], "string", None),
    (["$1", "€2"], "string", None),
    (["1", "2", "3+"], "string", None),
    (["NA", "ZA", "", "?"], "string", None),
    (["1.2.10", "1.3.11"], "string", None),
    (["2024-02-28", "2024-02-30"], "string", None),
    (["2023-04", "2012-13"], "string", None),
    (["2024-03-31T01:00:00.000000001"] * 2, NS, ["2024-03-31T01:00:00.000000001"] * 2),
    (["9999-12-31", "NaT", "NA"], US, ["9999-12-31T00:00:00.000000", "NaT", "NaT"]),
]

DATES = {
    "2024-03-31T00:00:00": [
        *["2024-03-31", "2024/03/31", "2024.03.31", "2024-3-31", "31.03.2024", "31.3.2024"],
        *["31/03/2024", "31-03-2024", "3/31/2024", "3/31/24", "31 Mar 2024", "31-Mar-24"],
        *["31. March 2024", "Mar 31, 2024", "Sunday, March 31, 2024", "3/31/2024 12:00 AM"],
    ],
    "2024-03-01T00:00:00": ["2024-03", "March 2024"],
    "2024-03-31T14:05:00": ["3/31/2024 2:05 PM", "3/31/24, 2:05\u202fpm", "31.03.2024 14:05"],
    "2024-03-31T12:05:09": ["2024/03/31 12:05:09", "Mar 31, 2024 12:05:09 p.m."],
    "1969-03-31T09:05:00": ["3/31/69 9:05", "1969-03-31 9:05"],
}
ZONED = ["2024-03-31T01:30Z", "2024-03-31 03:30:00+02:00", "2024-03-30T20:30:00-0500"]
ZONED += ["2024-03-31 01:30:00 UTC", "Sun, 31 Mar 2024 01:30:00 GMT", "31/03/2024 03:30 +0200"]

# A file, the words of its refusal, the advice among them, and the column "a" that this gives.
ADVICE = [
    ("a,b\n01/02/2024,1\n", 'row 2 of the CSV has "01/02/2024"', "date_order=dmy", "2024-02-01"),
    ("a,b\n01.02.2024,1\n", "different dates", "date_order=mdy", "2024-01-02"),
    ("a,b\n24/03/31,1\n", "different dates", "date_order=ymd", "2024-03-31"),
    ("a,b\n13/01/2024,1\n01/13/2024,2\n", "but row 3 has", "dtypes=a:string", "13/01/2024"),
    ("a,b\n2024-01-01T00:00Z,1\n2024-01-02,2\n", "an offset on", "dtypes=a:string", "2024-01-01T"),
    ("a,b\n1,1\n?,2\n", 'row 3, column 1 ("a")', "missing=%3F", "1.0"),
    ("b,a\n1,2024-01-01\n2,-\n", "among numbers or dates", "missing=-", "2024-01-01T"),
    ("b,a\n1,1\n2,#DIV/0!\n", "#DIV/0!", "dtypes=a:string", "1"),
    ("a,b\n1,1\na,b\n2,2\n", "second header", "dtypes=a:string", None),
    ("b,a\n-,$\n1,5\n2,6\n", "units", "header_rows=2", "5"),
    ('a,b\n"1,234",1\n', "thousands", "decimal=point", "1234"),
    ('a,b\n"1,234",1\n', "thousands", "decimal=comma", "1.234"),
    ('a,b\n"1,234",1\n', "thousands", "dtypes=a:string", "1,234"),
    ("a,b\n0.5,1\n9007199254740993,2\n", "lose digits", "dtypes=a:float64", "0.5"),
    ("a,b\nx,1\ny,2\nTotal,3\n", "footer", "skip_footer=1", "x"),
    ("a,2019,2020\nx,1.5,2.5\ny,3.5,4.5\n", "a name or data", "header=true", "x"),
    ('[{"a":1},{"a":"2"}]', "mixes numbers and strings", "dtypes=a:float64", "1.0"),
    ('[{"a":9007199254740993},{"a":null}]', "lose digits", "dtypes=a:string", "9007199254740993"),
]

REFUSED = [
    ('[{"a":1},{"a":{"b":1}}]', "", 422, 'record 2 has an object under the key "a"'),
    ('{"a":[1],"b":2}', "", 422, 'record 1 has an array under the key "a"'),
    ('{"data":[{"a":1}]}', "", 422, 'record 1 has an array under the key "data"'),
    ('{"columns":["a"],"data":[[1]]}', "", 422, 'to_json(orient="records")'),
    ('{"a":[1],"b":[1,2]}', "", 422, 'column "b" has 2 rows, but "a" has 1'),
    ("[[1,2]]", "", 422, "record 1 is an array"),
    ('[{"a":1,"\\u0061":2}]', "", 400, "this key is repeated"),
    ('[{"a":1},]', "", 400, "expected a record after the comma"),
    ('[{"a":1}', "", 400, "where the text ends"),
    ('[{"a":1} {"a":2}]', "", 400, "expected ',' or ']'"),
    ('{"a":1}\n{"a":01}', "", 400, "line 2, column 6"),
    ("[]", "", 422, "no columns"),
    ('{"columns":{"a":[1],"b":[1,2]}}', "", 422, 'column "b" has 2 rows, but "a" has 1'),
    ('{"columns":{"a":[[1]]}}', "", 422, "expected a flat array"),
    ('{"columns":{"a":{"data":[1],"shape":[2]}}}', "", 422, "expected [1]"),
    ('{"columns":{"a":{"data":[1],"timezone":"UTC"}}}', "", 422, "such as datetime64[us]"),
    ("zip,v\n1,2\n", "dtypes=zipp:string", 422, 'Did you mean "zip"?'),
    ("zip,v\n1,2\n", "dtypes=zip:text,v:int8", 422, 'there is no dtype "text"'),
    ("a,b\n1,1\n\n300,2\n", "dtypes=a:int8", 422, 'row 4 of the CSV has "300" in column "a"'),
    ("a,b\n13/01/2024,1\n", "date_order=mdy", 422, "no date in the date_order"),
    ("a,b\n1,2\n", "date_order=day", 422, "dmy, mdy or ymd"),
    (b"a,b\n1,x\n2,\xe4\n", "", 400, "row 3, column 2 of the CSV is not valid UTF-8"),
]

# The stored dtype, a cell that does not fit, and the dtype that the refusal names.
WIDENINGS = [
    ("int64", "1", "1.5", "float64"),
    ("int64", "1", "", "float64"),
    ("int8", "1", "300", "int64"),
    ("float32", "1.5", "1e300", "float64"),
    ("float64", "1.5", "x", "string"),
    ("bool", "true", "", "float64"),
    ("datetime64[D]", "2024-01-01", "2024-01-01 12:00", US),
    (US, "2024-01-01", "2024-01-01T00:00:00.000000001", NS),
]


def csv_file(rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue()


def random_table(rng, rows):
    def text():
        return "t" + "".join(rng.choices(['"', ",", "\n", "é", "\\", "},{", ";", " x", "𝄞"], k=3))

    def time():
        since = datetime.timedelta(microseconds=rng.randrange(10**16))
        return (datetime.datetime(1850, 1, 1) + since).isoformat(timespec="microseconds")

    def real():
        value = struct.unpack("d", struct.pack("Q", rng.getrandbits(62)))[0]
        return rng.choice([value, -value, round(rng.gauss(0, 100), 2), "NaN", "-Infinity"])

    makers = {
        "int64": lambda: rng.getrandbits(rng.choice([3, 63])) * rng.choice([1, -1]),
        "float64": real,
        "bool": lambda: rng.random() < 0.5,
        "string": lambda: rng.choice([text(), text(), ""]),
        US: lambda: rng.choice([time(), time(), "NaT"]),
    }
    dtypes = ["int64", *rng.choices(list(makers), k=rng.randrange(1, 6))]
    return {
        f"c{i}{text()}": {"dtype": d, "shape": [rows], "data": [makers[d]() for _ in range(rows)]}
        for i, d in enumerate(dtypes)
    }


class TableTextTest(ReplyTest):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--store", ":memory:")
        cls.addClassCleanup(cls.server.close)

    def send(self, file, query="", method="PUT", media_type=None):
        body = file.encode() if isinstance(file, str) else file
        media_type = media_type or TYPES[".json" if body[:1] in b"[{" else ".csv"]
        return self.server.send(method, f"/tables/t?{query}", body, {"Content-Type": media_type})

    def get(self, query=""):
        return self.server.succeed("GET", f"/tables/t?{query}").body

    def read(self, *request, **options):
        reply = self.send(*request, **options)
        self.assertLess(reply.status, 300, reply.body)
        return json.loads(self.get())["columns"]

    def data(self, *request, **options):
        return [(name, c["data"]) for name, c in self.read(*request, **options).items()]

    def column(self, cells, query=""):
        return self.read(csv_file([("n", "a"), *enumerate(cells)]), query)["a"]

    def test_files_of_pandas_and_polars(self):
        paths = sorted(Path(__file__).with_name("tables").glob("p*"))
        self.assertEqual(len(paths), 6)
        times = ["2024-03-31T01:30:00.250000", "NaT", "1999-12-31T23:59:59.000000"]
        zoned = ["2024-03-31T00:30:00.000000+00:00", "2024-03-31T01:30:00.000000+00:00", "NaT"]
        expected = {
            "time": {"dtype": US, "data": times},
            "zoned": {"dtype": US, "timezone": "UTC", "data": zoned},
            "city": {"dtype": "string", "data": ["Zürich", "", 'a/b, "c"\nd']},
            "n": {"dtype": "int64", "data": [1, -2, 2**53 + 1]},
            "v": {"dtype": "float64", "data": [0.1, "NaN", -2.5e-7]},
            "ok": {"dtype": "bool", "data": [True, False, True]},
        }
        for path in paths:
            with self.subTest(path.name):
                found = self.read(path.read_bytes(), media_type=TYPES[path.suffix])
                self.assertEqual(
                    list(found.items()), [(n, c | {"shape": [3]}) for n, c in expected.items()]
                )

    def test_a_column_takes_the_dtype_that_holds_all_its_cells(self):
        for cells, dtype, values in COLUMNS:
            with self.subTest(cells):
                found = self.column(cells)
                self.assertEqual((found["dtype"], found["data"]), (dtype, values or cells))

    def test_the_last_of_many_rows_counts(self):
        for usual, last, dtype, first in [
            ("1", "0.5", "float64", 1),
            ("1", "x", "string", "1"),
            ("01/02/2024", "13/02/2024", US, "2024-02-01T00:00:00.000000"),
            ("01/02/2024", "02/13/2024", US, "2024-01-02T00:00:00.000000"),
        ]:
            found = self.column([usual] * 20_000 + [last])
            self.assertEqual((found["dtype"], set(found["data"][:-1])), (dtype, {first}))

    def test_dates_as_people_save_them(self):
        for time, spellings in DATES.items():
            for cell in spellings:
                with self.subTest(cell):
                    self.assertEqual(self.column([cell, ""])["data"], [time + ".000000", "NaT"])
        found = self.column(ZONED)
        self.assertEqual(found["timezone"], "UTC")
        self.assertEqual(set(found["data"]), {"2024-03-31T01:30:00.000000+00:00"})

    def test_sheets(self):
        german = "Umsatz;;\r\n;;\r\nTag;Betrag;Ort\r\n31.03.2024;1.200,50 €;Köln\r\n;;\r\n"
        self.assertEqual(
            self.data(german.encode("cp1252"), media_type="text/csv; charset=windows-1252"),
            [("Tag", ["2024-03-31T00:00:00.000000"]), ("Betrag", [1200.5]), ("Ort", ["Köln"])],
        )
        day = "2024-03-31T00:00:00.000000"
        for file, expected in [
            ("\ufeffname\tcity\nAnn\tOslo\n", [("name", ["Ann"]), ("city", ["Oslo"])]),
            ("day\n31 Mar 2024\n31 Mar 2024\n", [("day", [day, day])]),
            ("Log\nday,who\n2024-03-31,Ann\n", [("day", [day]), ("who", ["Ann"])]),
            ("1,2\n3,5\n", [("0", [1, 3]), ("1", [2, 5])]),
            ("# x,y\n1,2\n", [("x", [1]), ("y", [2])]),
            (",a\n0,5\n1,6\n", [("a", [5, 6])]),
            (",a\n4,5\n9,6\n", [("Unnamed: 0", [4, 9]), ("a", [5, 6])]),
            ("a,a,a.1,\n1,2,3,4\n", [("a", [1]), ("a.2", [2]), ("a.1", [3]), ("Unnamed: 3", [4])]),
            ("a,b\n", [("a", []), ("b", [])]),
        ]:
            with self.subTest(file):
                self.assertEqual(self.data(file), expected)

    def test_a_first_row_like_the_others_is_not_taken_for_names(self):
        for file in "2024-03-30,Ann\n2024-03-31,Bob\n", "Ann,Oslo\nBob,Oslo\n", "Ann,NA\nBob,5\n":
            self.assert_refused(self.send(file), 400, "header=false")

    def test_dtypes(self):
        query = "dtypes=a,b:c:float32,zip:int16,day:datetime64[D],t:datetime64[s]"
        found = self.read('"a,b:c",zip,day,t\n0.1,007,20240331,1711848600\n', query)
        self.assertEqual(
            [(column["dtype"], *column["data"]) for column in found.values()],
            [
                ("float32", 0.1),
                ("int16", 7),
                ("datetime64[D]", "2024-03-31"),
                ("datetime64[s]", "2024-03-31T01:30:00"),
            ],
        )
        typed = '{"columns":{"a":{"dtype":"float64","data":[1152921504606846976]}}}'
        self.assertEqual(self.data(typed, "dtypes=a:int64"), [("a", [2**60])])

    def test_advice_works(self):
        for file, words, advice, first in ADVICE:
            with self.subTest(file, advice=advice):
                detail = self.send(file).json()["detail"]
                self.assertIn(words, detail)
                self.assertIn(advice, detail)
                if first is None:  # every column needs it
                    advice, first = advice + ",b:string", "1"
                found = str(self.read(file, advice)["a"]["data"][0])
                self.assertEqual(found[: len(first)] if "2024" in first else found, first)

    def test_refusals(self):
        for file, query, status, words in REFUSED:
            with self.subTest(file):
                self.assert_refused(self.send(file, query), status, words)

    def test_a_column_can_be_widened_as_the_refusal_says(self):
        for dtype, cell, misfit, wider in WIDENINGS:
            with self.subTest(dtype, misfit=misfit):
                self.read(f"n,a\n1,{cell}\n", f"dtypes=a:{dtype}")
                more = f"n,a\n2,{cell}\n3,{misfit}\n"
                reply = self.send(more, "header_rows=1", "POST")
                self.assert_refused(reply, 422, f'row 3 of the CSV has "{misfit}" in column "a"')
                self.assert_refused(reply, 422, f"widen=a:{wider}.")
                converted = self.read(self.get(), f"dtypes=a:{wider}")["a"]
                self.read(f"n,a\n1,{cell}\n", f"dtypes=a:{dtype}")
                found = self.read(more, f"header_rows=1&widen=a:{wider}", "POST")["a"]
                self.assertEqual((found["dtype"], found["shape"]), (wider, [3]))
                self.assertEqual(found["data"][:1], converted["data"])

    def test_an_append_is_read_as_the_stored_columns_are(self):
        time = {"dtype": "datetime64[s]", "timezone": "Europe/Berlin", "data": []}
        self.read(json.dumps({"columns": {"t": time, "zip": {"dtype": "string", "data": []}}}))
        self.read("zip,t\n10001,2024-03-31 03:30\n2,2024-03-31T00:30Z\n", method="POST")
        self.read("[]", method="POST")
        self.assertEqual(
            self.data('{"t":1711848600000,"zip":3}', "dtypes=t:datetime64[ms]", "POST"),
            [
                ("t", [f"2024-03-31T0{t}:00" for t in ("3:30:00+02", "1:30:00+01", "3:30:00+02")]),
                ("zip", ["10001", "2", "3"]),
            ],
        )
        for file, words in [
            ("t,zip\n2024-03-31 02:30,1\n", "skips or repeats"),
            ("t,zip\n2024-10-27 02:30,1\n", "skips or repeats"),
            ('{"t":1711848600000,"zip":""}', "dtypes=t:datetime64[ms]"),
            ('{"t":1711848600,"zip":""}', "counts seconds since 1970, give dtypes=t:datetime64[s]"),
            ('{"zip":""}', 'the JSON has no column "t"'),
            ("t,zip,v\n2024-01-01,1,1\n", 'the table has no column "v"'),
        ]:
            self.assert_refused(self.send(file, method="POST"), 422, words)
        self.read("t\n2024-01-01\n")
        self.assert_refused(self.send("t\n2024-01-01T00:00Z\n", method="POST"), 422, "has none")

    def test_records_have_keys_in_any_order_or_none(self):
        file = '[{"a":1,"s":"\\u00e9\\/"},{},{"s":null,"b":true,"\\u0061":NaN},{"a":"Infinity"}]'
        self.assertEqual(
            self.data(file),
            [
                ("a", [1, "NaN", "NaN", "Infinity"]),
                ("s", ["é/", "", "", ""]),
                ("b", ["NaN", "NaN", 1, "NaN"]),
            ],
        )

    def test_an_object_of_arrays_has_a_column_for_each(self):
        file = '{ "v\\"" : [1, null], "s": ["x", "y"]}'
        self.assertEqual(self.data(file), [('v"', [1, "NaN"]), ("s", ["x", "y"])])

    def test_many_records_with_braces_in_strings_and_a_late_key(self):
        records = [{"n": i, "s": '},{"n":0,"s":""}\n{' * (i % 7)} for i in range(12_000)]
        records[9000]["late"] = 1
        lines = "\n".join(map(json.dumps, records))
        for file in json.dumps(records), json.dumps(records, indent=1), lines:
            found = dict(self.data(file))
            self.assertEqual(found["n"], list(range(12_000)))
            self.assertEqual(found["s"], [record["s"] for record in records])
            self.assertEqual(found["late"], ["NaN"] * 9000 + [1] + ["NaN"] * 2999)
        broken = lines.replace('"n": 7000', '"n": x').replace('"n": 11000', '"n": y')
        self.assert_refused(self.send(broken), 400, "line 7001, column 7")

    def test_records_feed_a_program_past_the_limit_on_values(self):
        records = ",".join(['{"a":1,"b":2,"c":"]"}'] * 260_000)
        body = f'{{"feed":{{"x":[{records}],"k":2}},"code":"x.b.sum() * k"}}'.encode()
        self.assertEqual(
            self.server.succeed("POST", "/run", body).json()["result"]["data"], 1040000
        )

    def test_answers(self):
        self.read(
            '[{"=a":"@x","v":1.5,"t":"2024-03-31"},{"v":"Infinity"},{}]', "dtypes=t:datetime64[D]"
        )
        self.assertEqual(
            self.get("format=csv&decimal=comma").decode(),
            '"\'=a";"v";"t"\n"\'@x";1,5;2024-03-31\n;Infinity;\n;;""\n',
        )
        records = [
            {"=a": "@x", "v": 1.5, "t": "2024-03-31"},
            *[{"=a": None, "v": None, "t": None}] * 2,
        ]
        self.assertEqual(json.loads(self.get("layout=records&nonfinite=null")), records)
        lines = self.get("format=ndjson&nonfinite=null").splitlines()
        self.assertEqual(list(map(json.loads, lines)), records)

    def test_a_tensor_is_no_table(self):
        lines = {"Content-Type": TYPES[".jsonl"]}
        self.assert_refused(
            self.server.send("POST", "/abs", b'{"x":1}', lines), 415, "holds a table"
        )
        self.assert_refused(self.server.send("POST", "/abs?x=1&format=ndjson"), 406, "is a tensor")
        self.assert_refused(self.server.send("POST", "/abs?x=1&layout=records"), 422, "is a tensor")
        graph = {"nodes": {"dtypes": {"op": "placeholder"}}}
        self.assertEqual(
            self.server.succeed("POST", "/run?dtypes=3", graph).json()["dtypes"]["data"], 3
        )

    def test_random_tables_come_back_through_every_format(self):
        for seed in range(25):
            rng = random.Random(seed)
            table = random_table(rng, 6000 if seed == 0 else rng.randrange(1, 40))
            for query in "layout=b64", "layout=records", "format=ndjson", "format=csv":
                with self.subTest(seed=seed, query=query):
                    self.assertEqual(self.read(json.dumps({"columns": table})), table)
                    twice = self.read(self.get(query), method="POST")
                    self.assertEqual(
                        [(name, column["data"]) for name, column in twice.items()],
                        [(name, column["data"] * 2) for name, column in table.items()],
                    )
