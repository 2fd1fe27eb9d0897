"""Stored tables: their routes, appends, widening, and what they share with variables."""

import http.client
import re
import threading
from base64 import b64encode
from contextlib import closing, suppress
from urllib.parse import quote

import numpy as np

from tests.support.events import Events
from tests.support.forms import op
from tests.support.stateful import StoreTest

CSV = {"Content-Type": "text/csv"}
MIB = 1 << 20
TIMES = ["2024-03-31T01:30:00+01:00", "2024-03-31T03:30:00+02:00", "NaT"]


def typed(**columns):
    """Each column is a list, or its dtype and a list."""
    return {
        "columns": {
            name: {"dtype": column[0], "data": column[1]} if isinstance(column, tuple) else column
            for name, column in columns.items()
        }
    }


def numbered(start, stop):
    rows = range(start, stop)
    return typed(n=("int64", [*rows]), text=("string", ["é" * (i % 7) for i in rows]))


def data_of(table):
    return {name: column["data"] for name, column in table["columns"].items()}


def column(table, name, **more):
    return {"variable": table, "column": name, **more}


class TableCase(StoreTest):
    def setUp(self):
        super().setUp()
        self.start()

    def store_table(self, body, query="", headers=None, **options):
        return self.send("PUT", f"/tables/t?{query}", body, headers, **options)

    def append(self, body, query="", headers=None, **options):
        return self.send("POST", f"/tables/t?{query}", body, headers, **options)

    def read(self, query="", client=None):
        return data_of(self.send("GET", f"/tables/t?{query}", client=client).json())

    def assert_refused(self, method, path, body, *words, headers=None, status=422):
        detail = self.send(method, path, body, headers, status=status).json()["detail"]
        for word in words:
            self.assertIn(word, detail)
        return detail

    def assert_reads(self, want, query=""):
        """From the store, and then from memory."""
        self.start()
        for _ in range(2):
            self.assertEqual([*self.read(query).items()], [*want.items()])


class RouteTest(TableCase):
    def test_a_table_keeps_its_names_dtypes_and_zones(self):
        table = typed(z=("uint8", [1, 2, 3]), **{'a "b",\n/é': ("string", ["x", "", "z"])})
        table["columns"]["at"] = {
            "dtype": "datetime64[s]",
            "timezone": "Europe/Berlin",
            "data": TIMES,
        }
        written = self.store_table(table, status=201).json()
        columns = [
            {"name": name} | {key: form[key] for key in form if key != "data"}
            for name, form in table["columns"].items()
        ]
        self.assertEqual(written, {"name": "t", "version": 1, "rows": 3, "columns": columns})
        self.assert_reads(data_of(table))
        self.put("v", 1)
        self.assertEqual(self.send("GET", "/tables").json(), {"tables": [written]})
        self.assertEqual([*self.listing()], ["v"])

    def test_columns_and_rows_pick_a_part(self):
        self.store_table(numbered(0, 20))
        whole = data_of(numbered(0, 20))
        for is_cached in False, True:
            self.start()
            if is_cached:
                self.read()
            for rows in "2:5", "-3:", "::-4", "9:9", "15:99":
                want = {name: eval(f"data[{rows}]", {"data": whole[name]}) for name in whole}
                self.assertEqual(self.read(f"rows={rows}"), want)
                picked = self.read(f"columns=text,n&rows={rows}")
                self.assertEqual([*picked.items()], [*want.items()][::-1])
        self.assertEqual([*self.read("columns=" + quote('["n"]'))], ["n"])
        csv = self.send("GET", "/tables/t?rows=1:3&format=csv").body.decode()
        self.assertEqual(csv.split(), ['"n","text"', '1,"é"', '2,"éé"'])

    def test_bad_requests_are_named(self):
        self.store_table(numbered(0, 3))
        for query, words in [
            ("columns=n,m", 'no column "m": its columns are "n", "text"'),
            ("columns=n,n", "twice"),
            ("columns=[]", "expected names"),
            ("rows=1", "expected a range"),
            ("rows=a:b", "cannot read"),
            ("row=0:1", '"rows"'),
        ]:
            self.assert_refused("GET", f"/tables/t?{query}", None, words)
        for keep in "0", "-1", "1.5", "x":
            self.assert_refused("POST", f"/tables/t?keep_last={keep}", numbered(3, 4), "positive")
        self.assert_refused("PUT", "/tables/t?keep_last=1", numbered(3, 4), "keep_last")
        self.assert_refused("DELETE", "/tables/t?rows=0:1", None, "rows")
        self.assert_refused("PUT", "/tables/t", b"", "empty")
        self.assert_refused("PUT", "/tables/t", [], "column", status=(400, 422))
        for method in "GET", "DELETE":
            self.assert_refused(method, "/tables/u", None, "GET /tables lists", status=404)
        self.assertEqual(self.read(), data_of(numbered(0, 3)))

    def test_a_form_brings_one_file(self):
        part = b'--b\r\nContent-Disposition: form-data; name="f"; filename="a.csv"\r\n\r\n'
        part += b"a,b\n1,x\n\r\n"
        form = {"Content-Type": "multipart/form-data; boundary=b"}
        self.store_table(part + b"--b--\r\n", "dtypes=a:string", form)
        self.append(part + b"--b--\r\n", "", form)
        self.assertEqual(self.read(), {"a": ["1", "1"], "b": ["x", "x"]})
        self.assert_refused("PUT", "/tables/t", 2 * part + b"--b--\r\n", "2 files", headers=form)

    def test_a_replacement_and_a_delete_leave_no_chunk_behind(self):
        self.store_table(typed(a=[1], b=[2], c=[3]))
        self.store_table(typed(c=["x", "y"]), status=200)
        self.assertEqual(self.read(), {"c": ["x", "y"]})
        self.assertEqual(self.sql("SELECT variable FROM chunks"), [("t/0",)])
        self.send("DELETE", "/tables/t", status=204)
        self.assertEqual(self.sql("SELECT variable FROM chunks"), [])
        self.assertEqual(self.store_table(numbered(0, 0), status=201).json()["version"], 3)
        self.assert_reads({"n": [], "text": []})

    def test_a_name_is_a_table_or_a_variable(self):
        self.store_table(numbered(0, 3))
        self.put("v", [1])
        for request in [
            ("GET", "/variables/t", None),
            ("PUT", "/variables/t", [1]),
            ("DELETE", "/variables/t", None),
            ("POST", "/sum", {"input": {"variable": "t"}}),
            ("POST", "/append", {"name": "t", "value": 1}),
            ("POST", "/assign_add", {"name": "t", "value": 1}),
        ]:
            self.assert_refused(*request, '"t" is a table', '"column": "n"', "/tables/t")
        for request in [
            ("GET", "/tables/v", None),
            ("GET", "/tables/v?columns=n", None),
            ("PUT", "/tables/v", numbered(0, 1)),
            ("POST", "/tables/v?widen=n:float64", numbered(0, 1)),
            ("DELETE", "/tables/v", None),
            ("POST", "/sum", {"input": column("v", "n")}),
        ]:
            self.assert_refused(*request, '"v" is a variable', "/variables/v")
        self.send("DELETE", "/tables/t")
        self.assertEqual(self.put("t", [1], status=201).json()["version"], 2)

    def test_conditions_and_repeats(self):
        tag = self.store_table(numbered(0, 2), "", {"If-None-Match": "*"}).headers["ETag"]
        self.store_table(numbered(0, 2), "", {"If-None-Match": "*"}, status=412)
        self.send("GET", "/tables/t", None, {"If-None-Match": tag}, status=304)
        once = {"If-Match": tag, "Idempotency-Key": "once"}
        first, again = (self.append(numbered(2, 3), "", once) for _ in range(2))
        self.assertEqual((again.body, again.headers["Idempotent-Replayed"]), (first.body, "true"))
        self.append(numbered(3, 4), "", {"If-Match": tag}, status=412)
        self.send("GET", "/tables/t?rows=1:", None, {"If-Match": tag}, status=412)
        self.send("GET", "/tables/t", None, {"If-None-Match": tag}, status=200)
        self.assertEqual(self.read(), data_of(numbered(0, 3)))

    def test_a_graph_reads_a_column_and_a_watch_follows_it(self):
        self.store_table(numbered(0, 4))
        total = op("sum", input=column("t", "n", slice="-2:"))
        self.send("PUT", "/graphs/g", {"nodes": {"out": total}})
        with closing(Events(self.server.port, "/graphs/g/watch")) as events:
            self.assertEqual(events.summary(), 5)
            self.append(numbered(4, 5))
            self.assertEqual(events.summary(), 7)
            self.store_table(typed(m=[1]))
            self.assertEqual(events.summary(), "bad_value")
            self.store_table(typed(m=[1], n=[0.5]))
            self.assertEqual(events.summary(), 0.5)

    def test_only_the_columns_that_are_used_are_loaded(self):
        self.store_table(numbered(0, 4))
        self.stop()
        self.sql("DELETE FROM chunks WHERE variable = 't/1'")
        self.start()
        self.assertEqual(self.send("GET", "/run?code=t.n.sum()").json()["result"]["data"], 6)
        self.assertEqual(self.call("sum", input=column("t", "n"))["data"], 6)
        self.assertEqual(self.call("shape", input=column("t", "text"))["data"], [4])
        self.assertEqual(self.read("columns=n"), {"n": [0, 1, 2, 3]})
        self.assert_refused("GET", "/tables/t", None, "damaged", status=500)


class AppendTest(TableCase):
    def test_any_history_reads_as_its_rows(self):
        """Reads come now and then, so that the cache is behind by any number of appends."""
        first = stop = 0
        for _ in range(120):
            added, keep = (int(self.rng.choice(n)) for n in ([0, 1, 1, 3, 40], [2, 60, 900, 900]))
            reply = self.append(numbered(stop, stop + added), f"keep_last={keep}")
            stop += added
            first = max(first, stop - keep)
            self.assertEqual(reply.json()["rows"], stop - first)
            if self.rng.random() < 0.6:
                self.assertEqual(self.read(), data_of(numbered(first, stop)))
        self.assert_reads(data_of(numbered(first, stop)))
        self.assert_sound()

    def test_columns_are_matched_by_name(self):
        self.append(b"n,zip\n1,007\n", "dtypes=zip:string", CSV, status=201)
        self.append(b"zip,n\n010,2\n", "dtypes=zip:string", CSV, status=200)
        self.append([{"zip": "x", "n": 3}])
        self.append([])
        self.assert_reads({"n": [1, 2, 3], "zip": ["007", "010", "x"]})

    def test_it_adds_to_every_column_or_to_none(self):
        self.store_table(numbered(0, 2))
        self.assert_refused("POST", "/tables/t", [{"n": 2}], '"text"')
        self.assert_refused("POST", "/tables/t", [{"n": 2, "text": "", "more": 1}], '"more"')
        self.start("--max-store", "64K")
        self.append(typed(n=[2], text=["x" * MIB]), status=507)
        self.assert_reads(data_of(numbered(0, 2)))

    def test_the_advice_on_a_value_that_does_not_fit_works(self):
        for dtype, old, new, widened in [
            ("int64", [1, 2], "2.5", [1, 2, 2.5]),
            ("int64", [1, 2], "", [1, 2, "NaN"]),
            ("int8", [1, -2], "300", [1, -2, 300]),
            ("int64", [1, 2], "B12", ["1", "2", "B12"]),
            ("float64", [1.5, "NaN"], "high", ["1.5", "", "high"]),
            ("bool", [True], "maybe", ["True", "maybe"]),
            (
                "datetime64[s]",
                ["2024-01-01T00:00:00"],
                "2024-01-01T00:00:00.250000",
                None,
            ),
        ]:
            with self.subTest(dtype=dtype, new=new):
                self.store_table(typed(k=["a"] * len(old), v=(dtype, old)))
                rows = f"k,v\nb,{new}\n".encode()
                detail = self.assert_refused("POST", "/tables/t", rows, '"v"', headers=CSV)
                [advice] = re.findall(r"widen=v:[\w\[\]]+", detail)
                self.append(rows, advice, CSV)
                got = self.read()["v"]
                if widened:
                    self.assertEqual(got, widened)
                else:
                    self.assertEqual([*map(np.datetime64, got)], [*map(np.datetime64, [*old, new])])

    def test_a_widened_column_goes_on_taking_rows(self):
        self.store_table(numbered(0, 9))
        self.append(numbered(9, 10), "keep_last=6")
        self.read()
        self.append([{"n": 10.5, "text": "x"}], "widen=n:float64&keep_last=4")
        self.append([{"n": 11.5, "text": "y"}], "widen=n:float64")
        want = {"n": [7, 8, 9, 10.5, 11.5], "text": ["", "é", "éé", "x", "y"]}
        self.assertEqual(self.read(), want)
        self.assert_reads(want)

    def test_times_widened_to_text_keep_their_offsets(self):
        times = {"dtype": "datetime64[s]", "timezone": "Europe/Berlin", "data": TIMES}
        self.store_table({"columns": {"at": times}})
        reply = self.append([{"at": "soon"}], "widen=at:string")
        self.assertEqual(reply.json()["columns"], [{"name": "at", "dtype": "string"}])
        self.assert_reads({"at": [*TIMES[:2], "", "soon"]})

    def test_widening_changes_no_value(self):
        table = typed(
            a=("int64", [2**53 + 1, -1]), b=("int64", [2**63 - 1, 0]), c=("float64", [0.1, 0.2])
        )
        self.store_table(table)
        for widen, words in [
            ("a:float64", "would change"),
            ("b:float64", "would change"),
            ("a:uint64", "no wider"),
            ("a:int32", "no wider"),
            ("c:float32", "no wider"),
            ("c:datetime64[s]", "no wider"),
            ("d:string", 'no column "d"'),
            ("a", "a colon"),
        ]:
            self.assert_refused("POST", f"/tables/t?widen={widen}", [], words)
        self.assertEqual(self.read(), data_of(table))
        self.append([], "widen=a:string&widen=b:int64,c:string")
        self.assert_reads(data_of(table) | {"a": [str(2**53 + 1), "-1"], "c": ["0.1", "0.2"]})

    def test_a_table_may_outgrow_memory(self):
        self.start("--max-memory", "16M", "--max-body", "4M")
        for i in range(20):
            self.append(typed(n=[i], text=[chr(ord("a") + i) * MIB]))
        self.assertEqual(self.read("columns=n"), {"n": [*range(20)]})
        self.assertTrue(self.read("rows=-1:") == {"n": [19], "text": ["t" * MIB]})
        self.send("GET", "/tables/t", status=413)

    def test_so_may_its_columns_together(self):
        self.start("--max-memory", "16M", "--max-body", "4M")
        ones = {
            "dtype": "uint8",
            "shape": [MIB // 8],
            "b64": b64encode(bytes([1]) * (MIB // 8)).decode(),
        }
        self.store_table(
            {"columns": dict.fromkeys("abcd", ones)}, "dtypes=a:int64,b:int64,c:int64,d:int64"
        )
        for _ in range(4):
            self.append({"columns": dict.fromkeys("abcd", ones)})
        for name in "abcd":
            self.assertEqual(self.call("sum", input=column("t", name))["data"], 5 * MIB // 8)
        self.send("GET", "/tables/t?layout=b64", status=413)

    def test_readers_see_whole_appends_and_a_crash_tears_none(self):
        self.store_table(numbered(0, 1))
        acknowledged, has_written = 1, threading.Semaphore(0)

        def write(client):
            nonlocal acknowledged
            with suppress(ConnectionError, http.client.HTTPException):
                while True:
                    self.append(numbered(acknowledged, acknowledged + 3), client=client)
                    acknowledged += 3
                    has_written.release()

        def read(client):
            with suppress(ConnectionError, http.client.HTTPException):
                while True:
                    got = self.read(client=client)
                    self.assertEqual(got, data_of(numbered(0, len(got["n"]))))

        def kill(_):
            for _ in range(10):
                has_written.acquire(timeout=60)
            self.server.process.kill()

        for _ in range(4):
            self.in_parallel([write, read, read, kill])
            self.kill()
            self.start()
            got = self.read()
            self.assertIn(len(got["n"]), [acknowledged, acknowledged + 3])
            acknowledged = len(got["n"])
            self.assertEqual(got, data_of(numbered(0, acknowledged)))
        self.assertGreater(acknowledged, 100)
