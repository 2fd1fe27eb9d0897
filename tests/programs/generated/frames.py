"""Random tables, and the operands that table_templates.txt names."""

import numpy as np
import pandas as pd

from tests.support.forms import encoded

MAX_ROWS = 40
WORDS = ["attic", "roof", "Roof", " cellar ", "Küche", "a"]
ZONES = [None, None, "UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata"]
STARTS = ["2024-03-09", "2024-03-29", "2024-10-25", "2023-12-29", "1969-12-29"]  # near a change
PERIODS = ["6h", "90min", "D", "D", "2D", "W", "MS", "ME", "QS", "YE"]

# The kinds of dtype that each name of a column may have.
KINDS = {"any": "biufOMm", "key": "biOfM", "number": "if", "flag": "b", "text": "O", "time": "M"}


class Unsuited(Exception):
    """No value suits an operand."""


def draw_frame(rng, start, zone):
    """Values repeat, and floats are quarters, so that their sums are exact in any order."""
    rows = rng.choice([0, 1, 2, 3, *[rng.randint(4, MAX_ROWS)] * 12])

    def cells(choices, missing_share=0.0):
        return [None if rng.random() < missing_share else rng.choice(choices) for _ in range(rows)]

    def gaps():
        return rng.choice([0, 0, 0, 0.1, 0.1, 0.3, 0.3, 0.9])

    minutes = cells(range(0, 6 * 24 * 60, rng.choice([7, 30, 720])), rng.choice([0, gaps()]))
    times = pd.Timestamp(start) + pd.to_timedelta(pd.Series(minutes, dtype=float), unit="min")
    times = times.dt.as_unit(rng.choice(["s", "us", "us", "ns"]))
    if rng.random() < 0.5:
        times = times.sort_values(ignore_index=True)
    columns = {
        "k": pd.Series(cells(range(3)), dtype="int64"),
        "n": pd.Series(cells(range(-9, 10)), dtype=rng.choice(["int64", "int64", "int32"])),
        "x": pd.Series(cells(range(-40, 41), gaps()), dtype=float) / 4,
        "y": pd.Series(cells(range(4), gaps()), dtype=float),
        "ok": pd.Series(cells([False, True]), dtype=bool),
        "name": pd.Series(cells(rng.sample(WORDS, 3), gaps()), dtype="str"),
        "when": times.dt.tz_localize("UTC").dt.tz_convert(zone),
    }
    return pd.DataFrame(columns)


def typed_form(frame):
    def tensor(column):
        if column.dtype == "str":
            return {"dtype": "string", "shape": [len(column)], "data": list(column.fillna(""))}
        zone = getattr(column.dtype, "tz", None)
        array = np.array(column.dt.tz_convert(None) if zone else column)
        return encoded({"": array})[""] | ({"timezone": str(zone)} if zone else {})

    return {"columns": {name: tensor(column) for name, column in frame.items()}}


def is_timed(value):
    is_of_times = isinstance(value, pd.DataFrame) and isinstance(value.index, pd.DatetimeIndex)
    return is_of_times and value.index.is_monotonic_increasing


class TableOperands:
    """Gives the text for each name of one statement, and the same text if it is asked again."""

    def __init__(self, rng, values, start):
        self.rng, self.values, self.start, self.drawn = rng, values, start, {}

    def __call__(self, name):
        if name not in self.drawn:
            kind = name.rstrip("0123456789")
            self.drawn[name] = self.column(kind) if kind in KINDS else getattr(self, kind)()
        return self.drawn[name]

    def latest(self, suits):
        """Mostly the last value that suits, so that statements form chains."""
        names = [name for name, value in self.values.items() if suits(value)]
        if not names:
            raise Unsuited
        return names[-1] if self.rng.random() < 0.7 else self.rng.choice(names)

    def column(self, kind):
        dtypes = self.values[self("df")].dtypes
        names = [name for name, dtype in dtypes.items() if dtype.kind in KINDS[kind]]
        if not names:
            raise Unsuited
        return repr(self.rng.choice(names))

    def df(self):
        return self.latest(lambda value: isinstance(value, pd.DataFrame))

    def other(self):
        return "extra"

    def timed(self):
        if any(map(is_timed, self.values.values())):
            return self.latest(is_timed)
        time = self("time")
        return f"{self('df')}.dropna(subset={time}).set_index({time}).sort_index(kind='stable')"

    def s(self):
        def suits(value):
            return isinstance(value, pd.Series) and value.dtype.kind in "if"

        if any(map(suits, self.values.values())) and self.rng.random() < 0.6:
            return self.latest(suits)
        return f"{self('df')}[{self.column('number')}]"

    def mask(self):
        kind, test = self.rng.choice(
            [
                ("number", " > 0"),
                ("number", " != 1"),
                ("number", ".between(-2, 2)"),
                ("number", ".isin([0, 2, 0.5])"),
                ("any", ".notna()"),
                ("flag", ""),
                ("text", " == 'roof'"),
                ("text", " != 'attic'"),
                ("time", f" >= {self('moment')}"),
            ]
        )
        return f"{self.rng.choice(['', '', '~'])}({self('df')}[{self.column(kind)}]{test})"

    def groups(self):
        keys = self.rng.choice([self("key"), self("key"), f"[{self('key')}, {self('key2')}]"])
        option = self.rng.choice(["", "", "", ", as_index=False", ", sort=False", ", dropna=False"])
        return f"{self('df')}.groupby({keys}{option})"

    def moment(self):
        day = pd.Timestamp(self.start) + pd.Timedelta(days=self.rng.randrange(6))
        return repr(day.strftime(self.rng.choice(["%Y-%m-%d", "%Y-%m-%d 12:00", "%Y-%m"])))

    def period(self):
        return repr(self.rng.choice(PERIODS))

    def n(self):
        return str(self.rng.choice([0, 1, 2, 3, 5]))
