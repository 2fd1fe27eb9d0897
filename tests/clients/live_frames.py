"""The Python client's DataFrames against a real server, with pyarrow and without."""

import contextlib
import datetime
import io
import re
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from pandas.testing import assert_frame_equal, assert_series_equal

from tensord import Client, Table, frames
from tests.support.harness import Server


def readings():
    times = pd.to_datetime(["2024-10-27 00:30", None, "2024-10-27 01:30"], utc=True)
    return pd.DataFrame(
        {
            "time": times.tz_convert("Europe/Berlin"),
            "local": times.tz_localize(None).as_unit("ns"),
            "took": pd.to_timedelta([1, None, -2], "s"),
            "city": ["Köln", None, "Köln"],
            "v": [1.5, np.nan, 4],
            "a.b": np.uint64([0, 1, 2**64 - 1]),
            "ok": [True, False, True],
        }
    )


class FramesTest(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Server("--store", ":memory:"))
        self.client = self.enterContext(Client(self.server.url))

    def stored(self, value):
        self.client.write_table("t", value)
        return self.client.read_table("t")

    def test_a_frame_survives_every_way(self):
        for frame in readings(), readings()[:0]:
            assert_frame_equal(self.client.run("df", df=frame), frame)
            assert_frame_equal(self.client.publish("df", "same")(df=frame), frame)
            assert_frame_equal(self.stored(frame), frame)
            with self.client.watch("t, df", df=frame) as answers:
                for answer in next(answers):
                    assert_frame_equal(answer, frame)

    def test_answers_are_writable(self):
        for frame in self.client.run("df", df=readings()), self.stored(readings()):
            frame.loc[0, ["v", "a.b"]] = 7
            self.assertEqual(frame.v[0], 7)

    def test_tables_stand_beside_arrays(self):
        answer = self.client.run("{'a': df[['v']], 'a.w': df.v * k}", df=readings(), k=2)
        self.assertEqual(list(answer), ["a", "a.w"])
        assert_frame_equal(answer["a"], readings()[["v"]])
        np.testing.assert_array_equal(answer["a.w"], [3, np.nan, 8], strict=True)

    def test_an_index_of_labels_becomes_columns(self):
        frame = readings()
        for value in (
            frame.set_index(["v", "city"]),
            frame.set_index("time").v,
            frame.v.set_axis([*"abc"]),
        ):
            assert_frame_equal(self.client.run("x", x=value), value.reset_index())
        assert_frame_equal(self.stored(frame[frame.ok]), frame[frame.ok].reset_index(drop=True))
        sums = self.client.run("df.groupby('city').v.sum()", df=frame)
        assert_frame_equal(sums, frame.groupby("city").v.sum().reset_index())

    def test_other_series(self):
        frame = readings()
        self.assertEqual(self.client.run("x", x=frame.city).tolist(), ["Köln", "", "Köln"])
        self.assertEqual(self.client.run("pd.Series(x).sum()", x=frame.v), 5.5)
        times, last = self.client.run("df.time, df.time.max()", df=frame.time.to_frame())
        assert_series_equal(times, frame.time, check_names=False)
        self.assertEqual(last.isoformat(), "2024-10-27T02:30:00+01:00")
        with self.assertRaisesRegex(TypeError, "to_frame"):
            self.client.run("x", x=frame.time)

    def test_other_dtypes_become_plain(self):
        times = readings().time
        offset = times.dt.tz_convert(datetime.timezone(-datetime.timedelta(hours=3.5)))
        for sent, expected in [
            (pd.Series([1, None], dtype="Int8"), [1, np.nan]),
            (pd.Series([1, 2], dtype="UInt8"), np.uint8([1, 2])),
            (pd.Series([1.5, None], dtype="Float32"), np.float32([1.5, np.nan])),
            (pd.Series([True, None], dtype="boolean"), [1, np.nan]),
            (pd.Series([True, None]), [1, np.nan]),
            (pd.Series([None, None]), [np.nan, np.nan]),
            (pd.Series(["a", None], dtype=object), ["a", None]),
            (pd.Series(["a", None], dtype="category"), ["a", None]),
            (pd.Series([5, None], dtype="Int64").astype("category"), [5, np.nan]),
            (pd.Series(pd.Categorical([5, 6], [5, 6])).where([True, False]), [5, np.nan]),
            (pd.Series([2**60, None], dtype="int64[pyarrow]"), [2.0**60, np.nan]),
            (pd.Series([datetime.date(1970, 1, 2), None]), np.array([86400, "NaT"], "M8[s]")),
            (times.copy().convert_dtypes(dtype_backend="pyarrow"), times),
            (times.dt.tz_convert("UTC"), times.dt.tz_convert("UTC")),
            (offset, offset),
        ]:
            with self.subTest(dtype=sent.dtype):
                assert_frame_equal(self.stored(sent.to_frame(0)), pd.DataFrame({"0": expected}))

    def test_what_no_column_holds_is_refused(self):
        for cells, words in [
            (["a", 1], "'c' holds mixed"),
            (pd.period_range("2024", periods=1, freq="M"), "'c' holds period"),
            (pd.array([2**53 + 1, None]), "'c' would be float64"),
            (np.array([2**53 + 1, 0.5], object), "'c' would be float64"),
            ([2**70 + 1], "'c' would be float64"),
        ]:
            with self.assertRaisesRegex((TypeError, ValueError), words):
                self.client.write_table("t", pd.DataFrame({"c": cells}))
        with self.assertRaisesRegex(ValueError, "one name"):
            self.client.run("df", df=readings()[["v", "v"]])

    def test_appends(self):
        frame = readings()[["time", "city"]]
        self.client.append_table("t", frame)
        late = pd.DataFrame({"city": [None], "time": frame.time[2:].dt.tz_convert("UTC")})
        table = self.client.append_table("t", late, keep_last=2)
        dtypes = {"time": "datetime64[us]", "city": "string"}
        self.assertEqual(table, Table("t", dtypes, 2, table.version))
        expected = pd.DataFrame({"city": ["Köln", None], "time": [frame.time[2]] * 2})
        assert_frame_equal(self.client.read_table("t", ["city", "time"]), expected)

    def test_the_manuals_example(self):
        manual = (Path(__file__).parents[2] / "docs/clients.md").read_text()
        code = re.search(r"(?s)### DataFrames.*?```python\n(.*?)```", manual)[1]
        names = {}
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(code.replace("http://localhost:8080", self.server.url), names)
        names["client"].close()
        self.assertEqual(output.getvalue(), "{'Lima': 2.0, 'Oslo': 5.0}\n['Oslo', 'Pune']\n")


class FramesWithoutPyarrowTest(FramesTest):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.object(frames, "optional_module", {"pandas": pd}.get))
