"""CSV in and out, against Python's own writer and reader."""

import csv
import io
import math
import random
import unittest

import numpy as np

from tests.support.forms import NPY, from_npy, npy
from tests.support.harness import ROOT, Server

CSV = {"Content-Type": "text/csv"}
WEATHER = (ROOT / "examples" / "seattle-weather.csv").read_text()
ROWS = list(csv.reader(io.StringIO(WEATHER)))
NAN = math.nan


def saved(rows, decimal=".", **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n", **dialect}).writerows(
        [str(cell).replace(".", decimal) for cell in row] for row in rows
    )
    return file.getvalue()


def spreadsheet_forms(rows):
    """The same table, whose first row is a header, as it may be saved."""
    gap = [""] * len(rows[0])
    title = ["Weather in Seattle; daily, 2012 on"]
    layouts = {
        "plain": rows,
        "title": [title, *rows],
        "padded title": [title + gap[1:], gap, *rows],
        "two titles": [["Weather"], ["Exported", "2024"], [], *rows],
        "blank rows": [[], rows[0], [], *rows[1:3], gap, [], *rows[3:], gap, [], []],
        "trailing delimiters": [[*row, "", ""] for row in rows],
        "margin": [["", *title, *gap[1:]], *(["", *row] for row in rows)],
        "pandas": [["", *rows[0]], *([i, *row] for i, row in enumerate(rows[1:]))],
        "R": [["", *rows[0]], *([i, *row] for i, row in enumerate(rows[1:], 1))],
        "padded cells": [[f" {cell}  " for cell in row] for row in rows],
    }
    dialects = {
        "comma": {},
        "CRLF": {"lineterminator": "\r\n"},
        "CR": {"lineterminator": "\r"},
        "semicolon": {"delimiter": ";"},
        "tab": {"delimiter": "\t"},
        "decimal comma": {"delimiter": ";", "decimal": ","},
        "tab and decimal comma": {"delimiter": "\t", "decimal": ","},
        "quoted decimal comma": {"decimal": ","},
    }
    for layout, table in layouts.items():
        for name, dialect in dialects.items():
            yield f"{layout}, {name}", saved(table, **dialect)
    yield "mark", "\ufeff" + saved(rows)
    yield "sep", "\ufeffsep=;\r\n" + saved(rows, ",", delimiter=";")
    yield "sep of a pipe", '"sep=|"\n' + saved(rows, delimiter="|")
    yield "quotes", saved(rows, quoting=csv.QUOTE_ALL)
    yield "typed title", 'The "daily" weather\n' + saved(rows)
    yield "no last newline", saved(rows).rstrip()


class CsvCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server("--max-memory", "256M", "--threads", 3)
        cls.addClassCleanup(cls.server.close)

    def send(self, path, text, method="POST"):
        return self.server.send(
            method, path, text if isinstance(text, bytes) else text.encode(), CSV
        )

    def read(self, text, query=""):
        reply = self.send(f"/identity?format=npy&{query}", text)
        self.assertEqual(reply.status, 200, reply.body)
        return from_npy(reply.body)

    def assert_reads(self, text, expected, query=""):
        with self.subTest(text=text[:80], query=query):
            np.testing.assert_array_equal(self.read(text, query), np.array(expected), strict=True)

    def assert_refused(self, text, query, status, *words):
        with self.subTest(text=text[:80], query=query):
            reply = self.send(f"/identity?{query}", text)
            self.assertEqual(reply.status, status, reply.body[:300])
            for word in words:
                self.assertIn(word, reply.json()["detail"])


class ReadingTest(CsvCase):
    def test_every_form_of_the_weather_gives_its_means(self):
        means = np.array([row[2:4] for row in ROWS[1:]], float).mean(axis=0)
        for form, text in [("the file", WEATHER), *spreadsheet_forms(ROWS)]:
            with self.subTest(form):
                reply = self.send("/mean?axis=0&columns=temp_max,temp_min", text)
                self.assertEqual(reply.status, 200, reply.body)
                np.testing.assert_allclose(reply.json()["data"], means, rtol=1e-13)

    def test_every_form_of_a_table_of_numbers_needs_no_option(self):
        for count in 1, 2, 100:
            table = [row[1:5] for row in ROWS[: count + 1]]
            for _, text in spreadsheet_forms(table):
                self.assert_reads(text, np.array(table[1:], float))

    def test_without_a_header(self):
        for text in "1,2\n3,4", "1;2;\n3;4;\n", "Title\n1,2.0\n3,4", "Title,\n\n1,2\n,\n3,4":
            self.assert_reads(text, [[1.0, 2], [3, 4]])
        self.assert_reads("0,1,2\n3,4,5", [[0.0, 1, 2], [3, 4, 5]])
        self.assert_reads("1,5;2\n3;4,25", [[1.5, 2], [3, 4.25]])
        self.assert_reads(",2,,4", [[NAN, 2, NAN, 4]])
        self.assert_reads("1,,\n4,5,6", [[1, NAN, NAN], [4, 5, 6]])
        self.assert_reads("ann,1,2\nbob,3,4", [[2.0, 1], [4, 3]], "columns=2,1&header=false")
        self.assert_reads("1,2\n3,4", [2.0, 4], "column=1")

    def test_spellings(self):
        cells = ["NA", "n/a", "#N/A", "NaN", "null", '""', "+1", "007", ".5", "5.", "-1E+2"]
        cells += ["\u22123", '" 4 "', "\u00a05\u00a0", "inf", "-Infinity"]
        values = [NAN] * 6 + [1, 7, 0.5, 5, -100, -3, 4, 5, math.inf, -math.inf]
        self.assert_reads("\n".join(["x", *cells]), values, "column=x")
        known = dict(zip([*cells, "0", "-0.5", "12", '" "'], [*values, 0, -0.5, 12, NAN]))
        mixed = random.Random(5).choices(list(known), k=5000)
        self.assert_reads("\n".join(["x", *mixed]), [known[cell] for cell in mixed], "column=x")
        self.assert_reads("a,b\nTRUE,false", [[True, False]])
        self.assert_reads("a,b\nTRUE,2\nFALSE,3", [[1.0, 2], [0, 3]])
        self.assert_reads("a;b\n1,234;2,5", [[1.234, 2.5]])
        self.assert_reads("a,b\n1.234,2", [[1.234, 2]])
        self.assert_reads("a;b\n1.234,5;1 000", [[1234.5, 1000]])
        self.assert_reads("a,b\n", np.zeros((0, 2)), "header=true")

    def test_numbers_are_exact(self):
        values = np.random.default_rng(1).integers(2**63, size=(9000, 3)).view(float)
        values = values[np.isfinite(values).all(axis=1)]
        self.assert_reads(saved(values.tolist()), values)
        self.assert_reads(saved(values.tolist(), ",", delimiter=";"), values)
        usual = np.random.default_rng(4).normal(size=(9000, 3)) * [1e-3, 1, 1e9]
        self.assert_reads(saved(usual.tolist()), usual)
        self.assert_reads("0.5\n0." + "3" * 40, [[0.5], [1 / 3]])
        self.assert_reads("1.00000005960464478", np.float32([[1.0000001]]), "dtype=float32")
        self.assert_reads("18446744073709551615", np.uint64([[2**64 - 1]]), "dtype=uint64")
        self.assert_refused("id\n9007199254740993", "", 422, "row 2, column 1", "dtype=int64")
        self.assert_refused("a,b\n1,300", "dtype=uint8", 422, 'row 2, column 2 ("b")', "255")
        self.assert_refused("a,b\n,1", "dtype=int32", 422, "row 2, column 1")

    def test_text(self):
        self.assert_reads(WEATHER, [row[5] for row in ROWS[1:]], "column=weather")
        self.assert_reads(WEATHER, ROWS[1:], "dtype=string")
        self.assert_reads(
            "t,n\nEmma,1\n1984,2\nNA,3\nKim,4", ["Emma", "1984", "NA", "Kim"], "column=t"
        )
        self.assert_reads("id,tags\n1,a;b\n2,c;d", ["a;b", "c;d"], "column=tags")
        self.assert_reads("Cities\nname,city\nann,Oslo", ["Oslo"], "column=city")
        self.assert_refused(
            WEATHER, "", 422, "columns=precipitation,temp_max,temp_min,wind", "date"
        )
        detail = self.send("/mean?column=weather", WEATHER).json()["detail"]
        self.assertIn('row 2, column 6 ("weather")', detail)

    def test_quoted_line_ends_across_a_large_file(self):
        draw = random.Random(2)
        notes = ["".join(draw.choices('é,;"\n\r x', k=30)) + "." for _ in range(9000)]
        text = saved([("n", "note"), *enumerate(notes)], quoting=csv.QUOTE_ALL)
        self.assert_reads(text, np.arange(9000.0), "column=n")
        self.assert_reads(text, notes, "column=note")

    def test_column_names(self):
        text = 'Temp, temp ,"a,b",Wind,x,x\n1,2,3,4,5,6'
        self.assert_reads(text, [[2.0, 1, 3, 4, 6]], "columns=temp,Temp,%22a,b%22,WIND,5")
        self.assert_reads(text, [[4.0, 1]], "columns=[%22Wind%22,%22Temp%22]")
        self.assert_reads("name,2020,2021\nann,1,2", [2.0], "column=2021")
        self.assert_refused(text, "column=wnid", 422, 'Did you mean "Wind"')
        self.assert_refused(text, "column=x", 422, "column 5 and column 6")
        self.assert_refused(text, "column=TEMP", 422, "column 1 and column 2")
        self.assert_refused(text, "columns=wind,Wind", 422, "twice")
        self.assert_refused(text, "column=x&columns=x", 422, "both")

    def test_each_ambiguity_names_the_option_that_settles_it(self):
        cases = [
            ('a,b\n"1,234",2', "row 2, column 1", "decimal=point", [[1234, 2]]),
            ("a;b\n1,234;2", "row 2, column 1", "decimal=comma", [[1.234, 2]]),
            ("a;b\n2,5;1.234", "row 2, column 2", "decimal=comma", [[2.5, 1234]]),
            ("a;b\n1;1.234", "row 2, column 2", "decimal=point", [[1, 1.234]]),
            ("a;b\n1.234.567;1 000", "row 2, column 1", "decimal=comma", [[1234567, 1000]]),
            ("t\n1,5\n2,5", "row 1", "decimal=comma", [[1.5], [2.5]]),
            ("t\n1,5\n2,5", "row 1", "skip_rows=1", [[1, 5], [2, 5]]),
            ("1,5\n2\n3,5", "row 2", "decimal=comma", [[1.5], [2], [3.5]]),
            ("2020,2021\n1,2", "row 1", "header=true", [[1, 2]]),
            ("2020,2021\n1,2", "row 1", "header=false", [[2020, 2021], [1, 2]]),
            ("0,1\n0.5,0.25", "row 1", "header=true", [[0.5, 0.25]]),
            ("0,1\n5,0.25", "row 1", "header=true", [[5, 0.25]]),
            (",0\n0,1.5\n1,2.5", "row 1", "header=true", [[1.5], [2.5]]),
            ("2020,2010,1990\n1,2,3", "row 1", "header=true", [[1, 2, 3]]),
            (",a,b\n0,1,2\n3,4,5", "row 3, column 1", "columns=a,b", [[1, 2], [4, 5]]),
            ("a;b\n1;2\nSumme;2", "row 3, column 1", "skip_footer=1", [[1, 2]]),
            ("a,b\n1,2\nTotal Result,2", "row 3, column 1", "skip_footer=1", [[1, 2]]),
            ("id,7\n1,2", "column 2", "header=true", [[1, 2]]),
            ("x\n1\n\n2\n\n", "row 3", "blank_rows=skip", [[1], [2]]),
            ("x\n1\n\n2\n", "row 3", "blank_rows=keep", [[1], [NAN], [2]]),
            ("a,b\n1,2\nTotal,2", "row 3, column 1", "skip_footer=1", [[1, 2]]),
            ("a,b\n1,2\n\nNotes,\nSource: me,\n,\n", "row 4, column 1", "skip_footer=2", [[1, 2]]),
        ]
        for text, place, option, expected in cases:
            self.assert_refused(text, "", 400, place, option)
            self.assert_reads(text, np.array(expected, float), option)

    def test_no_row_is_dropped(self):
        self.assert_refused("1\n2,3,4\n5,6,7", "", 400, "row 2", "column 2", "skip_rows")
        self.assert_refused("1,2\na,b,c\n5,6,7", "", 400, "row")
        self.assert_refused("bob\nann,1,2", "columns=1,2", 400, "row 1", "skip_rows=1")
        self.assert_refused("bob,,\nann,1,2", "columns=1,2", 400, "row 1", "skip_rows=0")
        self.assert_reads("bob,,\nann,1,2", [NAN, 1], "column=1&skip_rows=0&header=false")
        self.assert_refused("apple\npear", "", 400, "row 1", "header=false")
        self.assert_refused("t\noops\n1\n2", "", 422, "row 2, column 1", "skip_rows")
        self.assert_refused("a,b\n1,2\n3\n4,5", "", 400, "row 3", "column 2 is missing")
        self.assert_refused("a,b\n1,2\n3,4,5", "", 400, "row 3", "column 3 is extra")
        self.assert_refused('a,b\n1,"x\n2,y\n3,z', "column=a", 400, "row 2, column 2", "quote")
        self.assert_reads('a,b\n1,5"\n2,6"\n', [1.0, 2], "column=a")
        self.assert_refused('a,b\n1,"5" x\n2,6\n', "column=a", 400, "row 2, column 2", "quote")
        totalled = WEATHER + "Total,1,2,3,4,\n" + ",,,,,\n" * 500
        self.assert_refused(totalled, "column=wind", 400, "row 1463", "skip_footer=1")
        self.assert_reads("a,b\n1,2\n,\n3,4", [[1, 2], [NAN, NAN], [3, 4]], "blank_rows=keep")
        self.assert_reads('"sep=; or not"\n1', [1.0], "column=0")
        self.assert_reads('"sep=;"\n"a"', [["sep=;"], ["a"]], "header=false")
        self.assert_reads("name,v\nann,1\nbob,", [1, NAN], "column=v")

    def test_text_that_stands_for_a_value_is_no_header(self):
        for cell in "#DIV/0!", "#NV", "12 kg", "$5", "\u20ac5", "7%", "-":
            self.assert_refused(f"{cell}\n2\n3", "", 400, "row 1", "header=false")
            self.assert_refused(f"ann,{cell}\nbob,2", "column=1", 400, "row 1", "header=false")
            self.assert_refused(f"{cell},\n1,2", "", 400, "row 1", "skip_rows=0")
        for header in "# a,# b", "%,x1", "\u6e29\u5ea6,25%":
            self.assert_reads(f"{header}\n1,2", [[1.0, 2]])

    def test_a_total_with_no_label(self):
        self.assert_refused(WEATHER + ",,,,4735.3,\n", "column=wind", 400, "row 1463, column 5")
        self.assert_reads("n,v\na,1\nb,2\n,3", [1.0, 2], "column=v&skip_footer=1")
        self.assert_reads("n,v\na,1\n,2\nb,3\n,4", [1.0, 2, 3, 4], "column=v")
        self.assert_reads("u,v\n1,1\n2,2\n,3", [1.0, 2, 3], "column=v")

    def test_row_numbers_with_no_name(self):
        self.assert_reads('"";"a";"b"\n"1";1,5;2\n"2";NA;1e-04\n', [[1.5, 2], [NAN, 1e-4]])
        self.assert_reads(",a\n0,True\n1,False\n", [[True], [False]])
        self.assert_reads(",a\n0,7\n1,8\n", [[0.0, 7], [1, 8]], "columns=0,a")
        self.assert_reads("i,a\n0,7\n1,8\n", [[0.0, 7], [1, 8]])
        long = ",a\n" + "".join(f"{i},7\n" for i in range(30000))
        self.assert_reads(long, np.full((30000, 1), 7.0))
        self.assert_refused(long + "0,7\n", "", 400, "row 30002, column 1", "columns=a ")

    def test_only_text_that_is_read_must_be_utf8(self):
        file = "Ort;Größe;T\r\nKöln;1,5;2\r\nUlm;3;4,5\r\n".encode("cp1252")
        self.assert_reads(file, [[1.5, 2], [3, 4.5]], "columns=1,T")
        self.assert_refused(file, "", 422, "columns=1,T for the numbers")
        self.assert_refused(file, "column=Gr%C3%B6%C3%9Fe", 422, "UTF-8")
        self.assert_refused(file, "column=Ort", 400, "row 2, column 1", "UTF-8")

    def test_many_columns_of_a_wide_table(self):
        text = saved([[f"c{i}" for i in range(100000)], range(100000)])
        picks = random.Random(6).sample(range(100000), 900)
        names = [("c{}", "C{}", "{}")[i % 3].format(i) for i in picks]
        self.assert_reads(text, np.array([picks], float), "columns=" + ",".join(names))

    def test_the_type_of_a_request_with_no_body_says_nothing(self):
        nodes = {"column": {"op": "placeholder", "default": 1}}
        self.server.send("PUT", "/graphs/bodiless", {"nodes": nodes})
        reply = self.send("/graphs/bodiless/run?column=4", "", "GET")
        self.assertEqual(reply.json()["column"]["data"], 4)
        self.send("/variables/whole", "a,b\n1,2", "PUT")
        for method in "GET", "DELETE":
            self.assertEqual(self.send("/variables/whole?column=a", "", method).status, 422)

    def test_an_option_is_given_once(self):
        for query in "header=true&Header=false", "format=csv&format=json", "layout=flat&layout=b64":
            self.assert_refused("1", query, 422, "twice")

    def test_the_first_fault_of_a_large_file_is_named(self):
        for fault, query, status in ("1,x", "", 422), ("1", "", 400), ("1,2.5", "dtype=int8", 422):
            text = "a,b\r\n" + "1,2\r\n" * 50000 + (fault + "\r\n" + "1,2\r\n" * 9000) * 9
            self.assert_refused(text, query, status, "row 50002", "column 2")

    def test_what_is_not_csv(self):
        self.assert_refused("a,b\n1,2".encode("utf-16"), "", 400, "UTF-16")
        self.assert_refused(
            "a,b\n1,é".encode("latin-1"), "column=b", 400, "row 2, column 2", "UTF-8"
        )
        self.assert_refused(b"PK\3\4", "", 400, "workbook")
        self.assert_refused("", "", 400, "no rows")
        self.assert_refused("a;b\n1.5;2,5", "", 400, "row 2, column 1", "row 2, column 2")
        self.assert_refused("1", "delimiter=x", 422, "semicolon")
        self.assert_refused("1", "skip_rows=-1", 422, "skip_rows")
        self.assert_refused("1", "header=false&header_rows=2", 422, "header is false")
        self.assert_refused("1", "comment=", 422, "%23")
        self.assert_refused("1", "missing=" + ",".join("abcdefghijklmnopq"), 422, "at most 16")
        for text in WEATHER, "1,2\n3,4", '"a","b"\n1,2', "1\n2":
            detail = self.server.send("POST", "/mean", text.encode()).json()["detail"]
            self.assertIn("Content-Type: text/csv", detail)

    def test_variables_and_graphs(self):
        self.assertEqual(self.send("/variables/v?dtype=int16", "a,b\n1,2", "PUT").status, 201)
        self.assertEqual(self.send("/append?name=v&columns=a,b", "b,a\n4,3").status, 200)
        self.assertEqual(self.send("/append?name=v", "5,6.5").status, 422)
        self.assertEqual(self.server.send("GET", "/variables/v?format=csv").body, b"1,2\n3,4\n")
        nodes = {"header": {"op": "placeholder", "dtype": "float32"}}
        self.server.send("PUT", "/graphs/g", {"nodes": nodes})
        fed = self.send("/graphs/g/run?header=true&column=7", "7\n0.5").json()["header"]
        self.assertEqual(fed, {"dtype": "float32", "shape": [1], "data": [0.5]})
        reply = self.server.send("GET", "/graphs/g/run?header=1,2&format=csv")
        self.assertEqual(reply.body, b"1.0\n2.0\n")

    def test_long_rows_and_cells(self):
        self.assertEqual(self.send("/sum", "1," * 200000).json()["data"], 200000)
        reply = self.send("/string_length?column=a", 'a\n"' + "x\n" * 500000 + '"')
        self.assertEqual(reply.json()["data"], [1000000])


class WritingTest(CsvCase):
    def write(self, tensor, query=""):
        return self.server.send(
            "POST", f"/identity?{query}", {"input": tensor}, {"Accept": "text/csv"}
        )

    def test_layout(self):
        self.assertEqual(self.write(1.5).headers["Content-Type"], "text/csv; charset=utf-8")
        for tensor, query, expected in [
            (1.5, "", "1.5\n"),
            ([-1, None, "Infinity"], "", "-1.0\nNaN\nInfinity\n"),
            ([[True, False]], "delimiter=tab", "true\tfalse\n"),
            ([[1.5, 2]], "decimal=comma", "1,5;2,0\n"),
            ([[1.5, 2]], "decimal=,&delimiter=,", '"1,5","2,0"\n'),
            ([[], []], "", "\n\n"),
            ([], "", ""),
        ]:
            self.assertEqual(self.write(tensor, query).body.decode(), expected)

    def test_every_dtype_comes_back(self):
        for code in "?", "i1", "i8", "u2", "u8", "f2", "f4", "f8":
            dtype = np.dtype(code)
            octets = np.random.default_rng(3).integers(2 if code == "?" else 256, size=8400)
            array = octets.astype("u1").view(dtype).reshape(-1, 7)
            for query in "decimal=point", "decimal=comma", "decimal=comma&delimiter=comma":
                path = f"/identity?format=csv&{query}"
                text = self.server.send("POST", path, npy(array), NPY).body
                self.assert_reads(text, array, f"{query}&dtype={dtype.name}")

    def test_nonfinite_numbers_may_be_empty_cells(self):
        for tensor, query, expected in [
            ([[None, 2], [3, "Infinity"]], "delimiter=comma", ",2.0\n3.0,\n"),
            ([1, None, "-Infinity"], "delimiter=comma", '1.0\n""\n""\n'),
            ([[1, 2], [None, None], [3, 4]], "delimiter=comma", '1.0,2.0\n,""\n3.0,4.0\n'),
            ([[1, None, 3]], "delimiter=space", '1.0 "" 3.0\n'),
            ([[None, 1.5]], "delimiter=comma&decimal=comma", '"","1,5"\n'),
        ]:
            text = self.write(tensor, f"nonfinite=null&{query}").body.decode()
            self.assertEqual(text, expected)
            values = np.array(tensor, float).reshape(len(tensor), -1)
            self.assert_reads(text, np.where(np.isfinite(values), values, NAN), query)

    def test_text_comes_back(self):
        table = [["a,b", 'say "hi"'], ["", ""], [" é\r\n", "-5"]]
        text = self.write(table).body.decode()
        self.assertEqual(list(csv.reader(io.StringIO(text, newline=""))), table)
        self.assert_reads(text, table, "header=false&dtype=string")

    def test_text_is_never_a_formula(self):
        formulas = ["=1+1", "+A1", "-1+A1", "@SUM(A1)", "\t=1", "\r=1", "  =1", '\n="a"']
        rows = csv.reader(io.StringIO(self.write(formulas).body.decode(), newline=""))
        self.assertEqual(list(rows), [["'" + formula] for formula in formulas])

    def test_what_csv_cannot_hold(self):
        self.assertIn("reshape", self.write([[[1]]]).json()["detail"])
        self.assertEqual(self.write([[[1]]]).status, 406)
        self.assertEqual(self.write({"shape": [10**12, 0], "data": []}).status, 413)
        self.assertEqual(self.write([1], "header=true").status, 422)
