"""How tables reach a program and leave it. test_programs.py has what pandas computes."""

import json
from urllib.parse import urlencode

from tests.programs.test_wire import PYTHON, WireCase
from tests.support.events import Events
from tests.support.harness import Server
from tests.support.probes import metric

CSV = {"Content-Type": "text/csv"}
SALES = b"day,shop,n\n2024-03-30,a,1\n2024-03-31,b,2\n2024-03-31,a,4\n"
RECORDS = [{"shop": "a", "n": 1}, {"n": 2, "shop": "b"}, {"shop": "a", "n": 4}]
TOTALS = "sales.groupby('shop').n.sum()"


def columns(table):
    return {name: tensor["data"] for name, tensor in table["columns"].items()}


class TableCase(WireCase):
    def store(self, method="PUT", body=SALES):
        self.server.succeed(method, "/tables/sales", body, CSV)

    def assert_totals(self, reply):
        self.assertEqual(reply.status, 200, reply.body)
        self.assertEqual(columns(reply.json()["result"]), {"shop": ["a", "b"], "n": [5, 2]})


class FeedingTest(TableCase):
    def test_as_a_body_in_each_format(self):
        path = "/run?" + urlencode({"code": TOTALS})
        lines = "\n".join(map(json.dumps, RECORDS)).encode()
        typed = {"columns": {"shop": ["a", "b", "a"], "n": [1, 2, 4]}}
        self.assert_totals(self.server.send("POST", path, SALES, CSV))
        self.assert_totals(
            self.server.send("POST", path, lines, {"Content-Type": "application/x-ndjson"})
        )
        for table in (RECORDS, typed):
            self.assert_totals(self.server.send("POST", path, table))
            self.assert_totals(self.post(TOTALS, sales=table))

    def test_a_stored_function_with_a_form(self):
        code = b"def f(sales: pd.DataFrame, k: int = 1):\n return sales.groupby('shop').n.sum() * k"
        self.server.succeed("PUT", "/graphs/g", code, PYTHON)
        part = b'--e\r\nContent-Disposition: form-data; name="file"; filename="s.csv"\r\n'
        part += b"\r\n%s\r\n--e--\r\n"
        headers = {"Content-Type": "multipart/form-data; boundary=e"}
        self.assert_totals(self.server.send("POST", "/graphs/g/run", part % SALES, headers))
        self.assert_totals(self.server.send("POST", "/graphs/g/run?dtypes=n:float32", SALES, CSV))

    def test_a_csv_is_a_table_if_it_has_a_header_and_no_annotation_says_otherwise(self):
        def std(code, body):
            reply = self.server.send("POST", "/run?" + urlencode({"code": code}), body, CSV)
            return self.data(reply)["result"]

        self.assertEqual(std("x.std(axis=0)", b"0,0\n2,4\n"), [1, 2])
        self.assertEqual(std("x.a.var()", b"a,b\n0,0\n2,4\n"), 2)
        self.assertEqual(
            std("def f(x: np.ndarray):\n return x.std(axis=0)", b"a,b\n0,0\n2,4\n"), [1, 2]
        )

    def test_the_same_text_follows_other_columns(self):
        for table in ([{"a": 1, "b": 2}], [{"b": 3, "a": 4}], [{"a": "x"}]):
            self.assertEqual(self.result("t.a", t=table), [table[0]["a"]])


class StoredTableTest(TableCase):
    def test_appends_and_replacements_are_seen(self):
        self.store()
        events = Events(self.server.port, "/watch?" + urlencode({"code": "{'out': sales.n.sum()}"}))
        self.addCleanup(events.close)
        held = {"If-None-Match": self.get(TOTALS).headers["ETag"]}
        self.assertEqual((events.summary(), self.get(TOTALS, held).status), (7, 304))
        self.store("POST")
        self.assertEqual((events.summary(), self.get(TOTALS, held).status), (14, 200))
        self.store(body=b"n,shop\n9,z\n")
        self.assertEqual(events.summary(), 9)
        self.assertEqual(columns(self.get(TOTALS).json()["result"]), {"shop": ["z"], "n": [9]})

    def test_only_the_columns_that_are_used_are_loaded(self):
        rows, store = 20_000, ("--store", f"{self.server.folder.name}/wide.db")
        names = [f"c{i}" for i in range(20)]
        table = {"columns": {name: [i] * rows for i, name in enumerate(names)}}
        with Server(*store) as writer:
            writer.succeed("PUT", "/tables/wide", table)
        with Server(*store) as self.server:
            self.assertEqual(self.result("wide[wide.c1 > 0].c2.sum()"), 2 * rows)
            self.assertLess(metric(self.server, "memory_used_bytes"), 5 * 8 * rows)
            peeks = "sum(float(wide[name].max()) for name in wide.columns)"
            self.assertEqual(self.result(peeks), sum(range(20)))


class AnswerTest(TableCase):
    def setUp(self):
        super().setUp()
        self.store()

    def test_records_and_csv(self):
        self.assertEqual(
            self.get(TOTALS, layout="records").json(),
            [{"shop": "a", "n": 5}, {"shop": "b", "n": 2}],
        )
        self.assertEqual(
            self.get(TOTALS, format="csv").body.split(), [b'"shop","n"', b'"a",5', b'"b",2']
        )
        self.assertEqual(self.get("{'v': sales.n.sum()}", layout="records").json(), [{"v": 7}])
        several = self.get("sales, 1", layout="records")
        self.assert_refused(several, "bad_media_type", '"fetch"', status=406)
        self.assertEqual(len(self.get("sales, 1", layout="records", fetch="0").json()), 3)

    def test_one_column_can_be_fetched(self):
        self.assertEqual(self.data(self.get(TOTALS, fetch="result.n")), {"result.n": [5, 2]})

    def test_a_zone_goes_with_its_tensor(self):
        code = "sales.day.dt.tz_localize('UTC').dt.tz_convert('Europe/Berlin').head(1)"
        tensor = self.get(code).json()["result"]
        self.assertEqual(tensor["timezone"], "Europe/Berlin")
        self.assertRegex(tensor["data"][0], r"^2024-03-30T01:00:00(\.0+)?\+01:00$")

    def test_kserve_gets_a_tensor_for_each_column(self):
        self.server.succeed("PUT", "/graphs/g", {"code": TOTALS})
        for wanted in ({}, {"outputs": [{"name": "result"}]}):
            answer = self.server.succeed(
                "POST", "/v2/models/graph.g/infer", {"inputs": []} | wanted
            ).json()
            outputs = {output["name"]: output["data"] for output in answer["outputs"]}
            self.assertEqual(outputs, {"result.shop": ["a", "b"], "result.n": [5, 2]})
