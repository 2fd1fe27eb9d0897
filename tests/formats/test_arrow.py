"""Arrow files that pyarrow, pandas and polars wrote (see arrow_files.py), whole and damaged."""

import struct
import unittest
from pathlib import Path

from tests.support.harness import Server

ARROW = {"Content-Type": "application/vnd.apache.arrow.stream"}
TEXTS = ["twelve bytes", "", "größer als zwölf"]
VALUES = ("float64", [1.5, "NaN", 3])
TIMES = ["2024-03-31T01:30:00.000000+01:00", "NaT", "2024-03-31T03:30:00.000000+02:00"]
READINGS = {"v": VALUES, "k": ("string", TEXTS), "at": ("datetime64[us]", "Europe/Berlin", TIMES)}


def file(name):
    return (Path(__file__).with_name("arrow") / name).read_bytes()


def every_type():
    columns = {f"int{n}": (f"int{n}", [-(2**n) // 2, 1, 2**n // 2 - 1]) for n in (8, 16, 32, 64)}
    columns |= {f"uint{n}": (f"uint{n}", [0, 1, 2**n - 1]) for n in (8, 16, 32, 64)}
    columns |= {f"float{n}": (f"float{n}", [1.5, "NaN", -2]) for n in (16, 32, 64)}
    columns |= dict.fromkeys(["string", "large_string", "string_view"], ("string", TEXTS))
    for unit, digits in ("s", 0), ("ms", 3), ("us", 6), ("ns", 9):
        after = f"00.{1:0{digits}}" if digits else "01"
        before = f"59.{'9' * digits}".rstrip(".")
        times = [f"1970-01-01T00:00:{after}", "NaT", f"1969-12-31T23:59:{before}"]
        columns[f"time_{unit}"] = f"datetime64[{unit}]", times
        columns[f"duration_{unit}"] = f"timedelta64[{unit}]", [1, "NaT", -1]
    change = ["2024-03-31T01:59:59+01:00", "NaT", "2024-03-31T03:00:00+02:00"]
    return columns | {
        "zoned": ("datetime64[s]", "Europe/Berlin", change),
        "date32": ("datetime64[D]", ["1970-01-02", "NaT", "1969-12-31"]),
        "date64": ("datetime64[ms]", ["1970-01-02T00:00:00.000", "NaT", "1970-01-01T00:00:00.000"]),
        "bool": ("bool", [True, False, True]),
        "bool_gaps": ("float64", [1, "NaN", 0]),
        "int_gaps": ("float64", [-(2**63), "NaN", 2**53]),
        "null": ("float64", ["NaN"] * 3),
        "coded": ("string", TEXTS),
        "coded_int": ("float64", [-5, "NaN", -5]),
    }


class ArrowTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.server = Server("--store", ":memory:", "--max-memory", "32M")
        cls.addClassCleanup(cls.server.close)

    def assert_reads(self, content, expected):
        """Each expected column is its dtype, its zone if it has one, and its data."""
        self.server.succeed("PUT", "/tables/t", content, ARROW)
        columns = self.server.succeed("GET", "/tables/t").json()["columns"]
        found = [
            (name, tuple(column[key] for key in ("dtype", "timezone", "data") if key in column))
            for name, column in columns.items()
        ]
        self.assertEqual(found, list(expected.items()))

    def assert_refused(self, content, status, words):
        reply = self.server.send("PUT", "/tables/t", content, ARROW)
        self.assertEqual(reply.status, status, reply.body)
        self.assertIn(words, reply.json()["detail"])

    def written(self, dtype, data):
        self.server.succeed("PUT", "/tables/t", {"columns": {"c": {"dtype": dtype, "data": data}}})
        return self.server.send("GET", "/tables/t?format=arrow")

    def test_every_type_is_read_and_written(self):
        for name in "types.arrows", "types-zstd.arrow":
            self.assert_reads(file(name), every_type())
        reply = self.server.succeed("GET", "/tables/t?format=arrow")
        self.assertEqual(reply.headers["Content-Type"], ARROW["Content-Type"])
        self.assert_reads(reply.body, every_type())

    def test_pandas_and_polars(self):
        for name in "pandas.feather", "polars.arrows", "polars.arrow":
            self.assert_reads(file(name), READINGS)

    def test_batches(self):
        names = "int8", "bool", "string", "string_view", "float32"
        columns = {name: every_type()[name] for name in names}
        joined = {name: (dtype, data[1:] + data) for name, (dtype, data) in columns.items()}
        self.assert_reads(file("batches.arrows"), joined)
        self.assert_reads(file("no-rows.arrows"), {name: (columns[name][0], []) for name in names})

    def test_dictionaries_grow_and_are_replaced(self):
        self.assert_reads(file("dictionaries.arrows"), {"k": ("string", [*"bacaz", ""])})

    def test_an_index_comes_first_unless_it_numbers_the_rows(self):
        for name, expected in {
            "named": {name: READINGS[name] for name in ("at", "k", "v")},
            "range": {"n": ("int64", [10, 8, 6]), "v": VALUES},
            "row-numbers": {"v": ("float64", [3, 1.5, "NaN"])},
            "unnamed": {"index": ("string", ["a", "b", "c"]), "v": VALUES},
        }.items():
            self.assert_reads(file(f"index-{name}.arrows"), expected)

    def test_a_file_feeds_a_program(self):
        reply = self.server.succeed("POST", "/run?code=df.v.sum()", file("pandas.feather"), ARROW)
        self.assertEqual(reply.json()["result"]["data"], 4.5)

    def test_other_types_are_refused_by_column(self):
        for name in "decimal", "list", "time":
            self.assert_refused(file(f"{name}.arrows"), 422, f'"c" has the Arrow type {name}')
        self.assert_refused(file("period.arrows"), 422, "type pandas.period")
        self.assert_refused(file("inexact.arrows"), 422, "cannot hold its 9007199254740993")

    def test_what_expands_is_bounded(self):
        for name in "zeros.arrows", "repeats.arrows":
            self.assert_refused(file(name), 413, "--max-memory")
        size = struct.pack("<q", 20000) + b"\x28\xb5\x2f\xfd"
        for declared, status, words in (2**40, 413, "--max-memory"), (20001, 400, "not expand"):
            content = file("repeats.arrows").replace(size, struct.pack("<q", declared) + size[8:])
            self.assert_refused(content, status, words)

    def test_damage_is_named(self):
        stream, coded = file("types.arrows"), file("dictionaries.arrows")
        offsets = struct.pack("<4i", 0, 12, 12, 31)
        for content, words in [
            (b"PAR1", "Parquet"),
            (b"a,b\n1,2\n", "not an Arrow stream"),
            (stream[:-20], "cut short"),
            (file("pandas.feather")[:-1], "cut short"),
            (stream * 2, "more follows the end"),
            (stream.replace("ö".encode(), b"\xff\xff"), 'row 3 of column "string" is not UTF-8'),
            (stream.replace(offsets, struct.pack("<4i", 0, 12, 12, 99)), "outside its buffer"),
            (stream.replace(offsets, struct.pack("<4i", 0, 13, 12, 31)), "outside its buffer"),
            (coded[:-16] + b"\1" + coded[-15:], 'row 5 of column "k" is not in its dictionary'),
        ]:
            self.assert_refused(content, 400, words)

    def test_any_damaged_byte_is_read_or_refused(self):
        for name in "dictionaries.arrows", "polars.arrows":
            content = file(name)
            for at in range(0, len(content), 2):
                damaged = content[:at] + bytes([content[at] ^ 0xFF]) + content[at + 1 :]
                reply = self.server.send("POST", "/run?code=len(df)", damaged, ARROW)
                self.assertIn(reply.status, (200, 400, 413, 422), (name, at, reply.body))

    def test_dtypes_that_arrow_lacks_are_widened(self):
        for dtype, data, expected in [
            ("bfloat16", [1.5], ("float32", [1.5])),
            ("datetime64[M]", ["1969-02", "NaT"], ("datetime64[D]", ["1969-02-01", "NaT"])),
            ("datetime64[h]", ["2024-01-01T05"], ("datetime64[s]", ["2024-01-01T05:00:00"])),
            ("timedelta64[W]", [-1, "NaT"], ("timedelta64[s]", [-604800, "NaT"])),
        ]:
            self.assert_reads(self.written(dtype, data).body, {"c": expected})

    def test_what_arrow_cannot_hold_is_not_acceptable(self):
        for dtype, data in ("timedelta64[M]", [1]), ("timedelta64[W]", [2**62]):
            reply = self.written(dtype, data)
            self.assertEqual(reply.status, 406)
            self.assertIn('column "c"', reply.json()["detail"])
