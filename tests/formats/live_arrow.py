"""Arrow to and from pyarrow, pandas and polars themselves, at sizes that span many pieces."""

import datetime
import decimal
import unittest

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from tests.formats.arrow_files import every_type, saved, written
from tests.formats.test_arrow import ARROW
from tests.support.harness import Server

ROWS = 150_001


def large_frame():
    random = np.random.default_rng(1)
    words = np.array(["a", "naïve", "a text that no view can hold", None], object)
    times = pd.Series(random.integers(0, 2**50, ROWS).astype("M8[us]")).dt.tz_localize("UTC")
    return pd.DataFrame(
        {
            "at": times.dt.tz_convert("America/Lima").mask(random.random(ROWS) < 0.1),
            "k": pd.Series(random.choice(words, ROWS), dtype="str"),
            "v": np.where(random.random(ROWS) < 0.1, np.nan, random.random(ROWS)),
            "n": random.integers(-99, 99, ROWS, np.int16),
            "b": random.random(ROWS) < 0.5,
        }
    )


class LiveArrowTest(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Server("--store", ":memory:"))

    def echo(self, content):
        self.server.succeed("PUT", "/tables/t", content, ARROW)
        return self.server.succeed("GET", "/tables/t?format=arrow").body

    def table_after(self, content):
        table = pa.ipc.open_stream(self.echo(content)).read_all()
        table.validate(full=True)
        return table

    def test_large_frames_come_back(self):
        frame = large_frame()
        polars, table = pl.from_pandas(frame), pa.Table.from_pandas(frame)
        for content in [
            written(table),
            written(table.slice(0, 7), table.slice(7, 70_000), table.slice(70_007)),
            saved(frame.astype({"k": "category"}).to_feather),
            saved(frame.set_index("at").to_feather, compression="zstd"),
            saved(polars.write_ipc_stream),
            saved(polars.write_ipc, compression="lz4"),
            saved(polars.cast({"k": pl.Categorical}).write_ipc_stream, compression="zstd"),
        ]:
            pd.testing.assert_frame_equal(self.table_after(content).to_pandas(), frame)
        self.assertTrue(pl.read_ipc_stream(self.echo(content)).fill_nan(None).equals(polars))

    def test_every_type_is_written_as_itself(self):
        sent = pa.table(every_type())
        changed = dict.fromkeys(["string", "string_view", "coded"], pa.large_string())
        changed |= dict.fromkeys(["bool_gaps", "int_gaps", "null", "coded_int"], pa.float64())
        changed["date64"] = pa.timestamp("ms")
        table = self.table_after(written(sent))
        self.assertEqual(table.column_names, sent.column_names)
        for name in sent.column_names:
            expected = sent[name].cast(changed.get(name, sent[name].type), safe=False)
            self.assertEqual(table[name].type, expected.type)
            pd.testing.assert_series_equal(
                table[name].to_pandas(), expected.to_pandas(), check_names=False
            )
            if not pa.types.is_floating(expected.type):
                self.assertEqual(table[name].null_count, expected.null_count)
        self.assertEqual(pl.read_ipc_stream(self.echo(written(sent))).shape, sent.shape)

    def test_the_advice_works(self):
        decimals, runs = pa.array([decimal.Decimal("1.5")]), pc.run_end_encode([7])
        time, inexact = pa.array([datetime.time(1)]), pa.array([2**53 + 1, None])
        for array, advice, follow, first in [
            (decimals, "cast it to float64", lambda a: a.cast("float64"), 1.5),
            (decimals, "to string", lambda a: a.cast("string"), "1.5"),
            (time, "cast it to string", lambda a: a.cast("string"), "01:00:00.000000"),
            (inexact, "cast it to string", lambda a: a.cast("string"), "9007199254740993"),
            (inexact, "fill the gaps", lambda a: a.fill_null(0), 2**53 + 1),
            (runs, "run_end_decode", pc.run_end_decode, 7),
        ]:
            reply = self.server.send("PUT", "/tables/t", written({"c": array}), ARROW)
            self.assertIn(advice, reply.json()["detail"])
            self.assertEqual(self.table_after(written({"c": follow(array)}))["c"][0].as_py(), first)
