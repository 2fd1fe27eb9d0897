"""The programs that stream over a large table, against a live pandas."""

import unittest

import numpy as np
import pandas as pd

from tests.programs.outputs import in_numpy, in_tensord, verdict
from tests.support import readings
from tests.support.harness import Server

ROWS = 280_000
AS_STORED = f"""
df['local'] = df.local.dt.tz_localize('UTC').dt.tz_convert('{readings.ZONE}')
df['site'] = df.site.where(df.site != '')
"""


class LargeTableTest(unittest.TestCase):
    def test_streaming_gives_pandas_answers(self):
        parts = [readings.draw_rows(start) for start in range(0, ROWS, readings.ROWS_AT_ONCE)]
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        inputs = {"df": pd.DataFrame(columns), "places": readings.PLACES}
        with Server("--store", ":memory:", "--max-memory", "32M") as server:
            readings.store_readings([server], ROWS)
            for name, code in readings.PROGRAMS.items():
                with self.subTest(name):
                    got = in_tensord(server, readings.WITHOUT_ROOM + code)
                    want = in_numpy(AS_STORED + code, inputs)
                    self.assertEqual(verdict(got, want), ("same", None))
