"""A refused file's options as data, and the preview that tries them without storing."""

import unittest
from urllib.parse import urlencode

from tests.support.harness import Server

CSV = {"Content-Type": "text/csv"}
MANY = [f"a rather long name {i}" for i in range(20)]

# A file, the options that it is sent with, and those that its refusal offers.
TENSORS = [
    ("Date,Sales to date,Sales\nMon,1,2\n", {}, ["columns=Sales to date,Sales", "dtype=string"]),
    (
        f"day,{','.join(MANY)}\nMon{',1' * 20}\n",
        {},
        [f"columns={','.join(MANY)}", "dtype=string"],
    ),
    ('day,"a,b","5"" or 6"\nMon,1,2\n', {}, ['columns="a,b","5"" or 6"', "dtype=string"]),
    (",a,b\n7,1,2\n9,3,4\n", {}, ["columns=a,b", "columns=0,a,b"]),
    ("a,b\n1,2\n3,?\n5,6\n", {"missing": "-999"}, ["missing=-999,?", "dtype=string"]),
    ("a,b\n1,2\n3,\0?\n5,6\n", {}, ["missing=\0?", "dtype=string"]),
    ("a\n1\n\n2\n", {}, ["blank_rows=keep", "blank_rows=skip"]),
    ("a\n9007199254740993\n", {}, ["dtype=int64", "dtype=string"]),
    ("2020,2021\n1.5,2.5\n", {}, ["header=true", "header=false", "skip_rows=1"]),
    ("a,b\nkg,kg\n1,2\n", {}, ["missing=kg", "header_rows=2", "skip_rows=1", "header_rows=1"]),
]
TABLES = [
    ("d,v\n01/02/2024,1\n", {}, ["date_order=dmy", "date_order=mdy", "dtypes=d:string"]),
    ("k,v\na,1\nb,?\n", {"dtypes": "k:string"}, ["missing=?", "dtypes=k:string,v:string"]),
    ("k,v\na,1.5\n", {"dtypes": "v:int64"}, ["dtypes=v:float64"]),
    ('k,v\na,"1,234"\n', {}, ["decimal=point", "decimal=comma", "dtypes=v:string"]),
    ("k,v\na,1\nb,2\nTotal,3\n", {}, ["skip_footer=1", "skip_footer=0"]),
]


class Offers(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--store", ":memory:")
        cls.addClassCleanup(cls.server.close)

    def post(self, path, text, query):
        return self.server.send("POST", f"{path}?{urlencode(query)}", text.encode(), CSV)

    def check(self, path, cases):
        for text, query, expected in cases:
            with self.subTest(text):
                problem = self.post(path, text, query).json()
                offers = [(offer["name"], offer["value"]) for offer in problem["options"]]
                self.assertEqual(["=".join(offer) for offer in offers], expected)
                self.assertEqual(self.post(path, text, query | dict(offers[:1])).status, 200)
                for offer in offers[1:]:
                    again = self.post(path, text, query | dict([offer])).json()
                    self.assertNotEqual(again.get("detail"), problem["detail"])

    def test_each_offer_for_a_tensor_settles_its_doubt(self):
        self.check("/identity", TENSORS)

    def test_each_offer_for_a_table_settles_its_doubt(self):
        self.check("/preview", TABLES)

    def test_a_doubt_that_many_threads_meet_is_offered_once(self):
        problem = self.post("/identity", ",a,b\n" + "7,1,2\n" * 200_000, {}).json()
        self.assertEqual([offer["value"] for offer in problem["options"]], ["a,b", "0,a,b"])

    def test_a_file_in_a_list_keeps_its_offers(self):
        part = '--B\r\nContent-Disposition: form-data; name="values"; filename="a.csv"\r\n\r\n'
        form = f"{part}a\n1\n\r\n{part}a\n9007199254740993\n\r\n--B--\r\n".encode()
        headers = {"Content-Type": "multipart/form-data; boundary=B"}
        problem = self.server.send("POST", "/concat", form, headers).json()
        self.assertRegex(problem["detail"], r"^values\[1\]: ")
        self.assertEqual([offer["value"] for offer in problem["options"]], ["int64", "string"])

    def test_a_list_too_long_for_a_url_is_not_offered(self):
        names = ",".join(f"{'n' * 100}{i}" for i in range(200))
        problem = self.post("/identity", f"day,{names}\nMon{',1' * 200}\n", {}).json()
        self.assertEqual(problem["options"], [{"name": "dtype", "value": "string"}])

    def test_a_preview_judges_every_row_and_stores_nothing(self):
        text = "k,v\n" + "".join(f"r{i},{i}\n" for i in range(5000)) + "r,0.5\n"
        preview = self.post("/preview", text, {}).json()
        self.assertEqual(preview["rows"], 5001)
        self.assertEqual(self.server.send("GET", "/tables").json(), {"tables": []})
        self.server.succeed("PUT", "/tables/t", text.encode(), CSV)
        self.addCleanup(self.server.succeed, "DELETE", "/tables/t")
        self.assertEqual(preview["head"], self.server.send("GET", "/tables/t?rows=0:10").json())
        self.assertEqual(preview["head"]["columns"]["v"]["dtype"], "float64")


if __name__ == "__main__":
    unittest.main()
