"""Times and durations: against NumPy, and their zones against zoneinfo."""

from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np

from tests.support.differential import DifferentialTest
from tests.support.forms import NPY, from_npy, npy, op

UNITS = ["Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns"]
DTYPES = [f"{kind}64[{unit}]" for kind in ("datetime", "timedelta") for unit in UNITS]
NAT = -(2**63)
# Summer time of an hour and of half an hour, changes at midnight, a day skipped, and no changes.
ZONES = ["Europe/Berlin", "Australia/Lord_Howe", "America/Sao_Paulo", "Pacific/Apia", "Etc/GMT+5"]


def zoned(times, zone):
    return [time.replace(tzinfo=timezone.utc).astimezone(ZoneInfo(zone)) for time in times.tolist()]


def walls(times, zone):
    return np.array([time.replace(tzinfo=None) for time in zoned(times, zone)], times.dtype)


class TimeTest(DifferentialTest):
    def times(self, dtype, shape, nat=True):
        """Within two centuries of 1970, which every unit holds."""
        nanos = self.rng.integers(-6 * 10**18, 6 * 10**18, shape)
        times = nanos.astype(dtype.split("[")[0] + "[ns]").astype(dtype)
        times[self.rng.random(shape) < nat / 8] = "NaT"
        return times

    def near_changes(self):
        """Each half hour around some of the zones' changes, and then any times up to 3000."""
        days = ["2024-03-30", "2024-10-26", "2024-04-05", "2017-10-14", "2018-02-17", "2011-12-29"]
        steps = np.arange(100) * np.timedelta64(1800, "s")
        near = (np.array([*days, "2899-03-28"], "M8[s]")[:, None] + steps).ravel()
        return np.append(near, self.rng.integers(-3 * 10**9, 3 * 10**10, 500).astype("M8[s]"))


class Formats(TimeTest):
    def test_json_and_npy_both_ways(self):
        for dtype in DTYPES:
            times = self.times(dtype, (3, 20))
            reply = self.server.succeed("POST", "/identity", npy(times), NPY).json()
            if times.dtype.kind == "M":
                want = times.astype(str)
            else:
                want = np.where(np.isnat(times), "NaT", times.astype(np.int64).astype(object))
            self.assertEqual(reply, {"dtype": dtype, "shape": [3, 20], "data": want.tolist()})
            back = self.server.succeed("POST", "/identity?format=npy", {"input": reply})
            self.assert_same(from_npy(back.body), times)

    def test_the_ends_of_every_unit_read_back(self):
        for dtype in DTYPES:
            ends = np.array([NAT + 1, -1, 2**63 - 1] * 400).astype(dtype)
            reply = self.server.succeed("POST", "/identity", npy(ends), NPY).json()
            self.assert_same(self.call("identity", input=reply), ends)

    def test_null_is_nat(self):
        body = {"input": ["2024-02-29T01:00+01:00", None], "dtype": "datetime64[s]"}
        reply = self.server.succeed("POST", "/identity?nonfinite=null", body)
        self.assertEqual(reply.json()["data"], ["2024-02-29T00:00:00", None])

    def test_a_literal_adapts_only_if_it_is_exact(self):
        days = np.array(["2024-01-31", "2024-02-01"], "M8[D]")
        self.assert_same(self.call("less", x=days, y="2024-02"), [True, False])
        for text in ("2024-01-31T12", "2023-02-29", "20240131", "2024-01-31T00:00+01:00", 1.5):
            self.refused("less", "bad_value", x=days, y=text)
        self.refused("identity", "bad_value", input="2263-01-01", dtype="datetime64[ns]")

    def test_csv_both_ways(self):
        text = b"2024-02-29T01:02:03.500\nNaT\n"
        path = "/identity?format=csv&dtype=datetime64[ms]&header=false"
        reply = self.server.succeed("POST", path, text, {"Content-Type": "text/csv"})
        self.assertEqual(reply.body, text)

    def test_kserve_carries_ticks(self):
        ticks = {"datatype": "INT64", "shape": [1], "parameters": {"dtype": "datetime64[h]"}}
        body = {"inputs": [{"name": "input", "data": [49], **ticks}], "parameters": {"unit": "day"}}
        reply = self.server.succeed("POST", "/v2/models/time_floor/infer", body)
        self.assertEqual(reply.json()["outputs"], [{"name": "output", "data": [48], **ticks}])

    def test_a_variable_keeps_its_unit(self):
        times = self.times("datetime64[ms]", 5)
        self.server.succeed("PUT", "/variables/times", npy(times), NPY)
        self.server.succeed("POST", "/append", {"name": "times", "value": ["2024-01-01"]})
        stored = from_npy(self.server.succeed("GET", "/variables/times?format=npy").body)
        self.assert_same(stored, np.append(times, np.datetime64("2024-01-01")))


class AnyTensor(TimeTest):
    def test_cast_between_units(self):
        for before in DTYPES:
            times = self.times(before, 50)
            for after in DTYPES:
                # NumPy's own arithmetic overflows between the mean month and fractions of a second.
                uneven = {before[-3:], after[-3:]} & {"[Y]", "[M]"} and before[0] == "t"
                if before[0] == after[0] and not (uneven and "s]" in before + after):
                    self.assert_same(self.call("cast", x=times, dtype=after), times.astype(after))

    def test_cast_never_wraps(self):
        far = np.array(["2000-01-01"] * 5000 + ["2263-01-01"], "M8[D]")
        for x in (far, far.astype("M8[Y]"), np.array(1e19), np.array(2**63, np.uint64)):
            self.refused("cast", "bad_value", x=x, dtype="datetime64[ns]")
        self.refused("less", "bad_value", x=far, y=far, dtype="datetime64[ns]")
        self.refused("cast", "bad_dtype", x=far, dtype="timedelta64[D]")

    def test_numbers(self):
        times = self.times("timedelta64[s]", 100)
        ticks = times.astype(np.int64)
        for name, argument in (("cast", "x"), ("bitcast", "input")):
            self.assert_same(self.call(name, **{argument: times}, dtype="int64"), ticks)
            self.assert_same(self.call(name, **{argument: ticks}, dtype="timedelta64[s]"), times)
        seconds = times / np.timedelta64(1, "s")
        self.assert_same(self.call("cast", x=times, dtype="float64"), seconds)
        self.assert_same(self.call("cast", x=seconds, dtype="timedelta64[s]"), times)
        self.refused("bitcast", "bad_dtype", input=times, dtype="int32")

    def test_comparisons(self):
        x, y = self.times("datetime64[Y]", (300, 1)), self.times("datetime64[Y]", 300)
        for name in ("equal", "not_equal", "less", "less_equal", "greater", "maximum", "minimum"):
            self.assert_same(self.call(name, x=x, y=y), getattr(np, name)(x, y))
        self.assert_same(self.call("is_nan", x=op("maximum", x=x, y=y)), np.isnat(x) | np.isnat(y))

    def test_extremes(self):
        times = self.times("datetime64[s]", (9000, 3))
        ids = np.arange(times.size) // 3
        for name, skipping in (("min", np.fmin), ("max", np.fmax)):
            for skip_nan in (False, True):
                want = skipping.reduce(times, 1) if skip_nan else getattr(np, name)(times, 1)
                self.assert_same(self.call(name, input=times, axis=1, skip_nan=skip_nan), want)
                for grouping in (f"segment_{name}", f"unsorted_segment_{name}"):
                    got = self.call(
                        grouping,
                        data=times.ravel(),
                        segment_ids=ids,
                        num_segments=9001,
                        skip_nan=skip_nan,
                    )
                    self.assert_same(got, np.append(want, np.datetime64("NaT")))
            got = self.call(f"arg{name}", input=times, axis=1)
            self.assert_same(got, getattr(np, f"arg{name}")(times, 1))
            self.assertTrue(np.isnat(self.call(name, input=times[:0])))

    def test_order(self):
        times = self.times("datetime64[M]", 70_000)
        ordered = np.sort(times)
        self.assert_same(self.call("sort", input=times), ordered)
        self.assert_same(self.call("argsort", input=times), np.argsort(times, kind="stable"))
        got = self.call("searchsorted", sorted_sequence=ordered, values=times[:99])
        self.assert_same(got, np.searchsorted(ordered, times[:99]))
        distinct = next(iter(self.call("unique", input=times, equal_nan=True).values()))
        self.assert_same(np.sort(distinct), np.unique(times))

    def test_sums_and_differences(self):
        times, days = self.times("datetime64[s]", (99, 1)), self.times("datetime64[M]", 99)
        spans = self.times("timedelta64[ms]", 99)
        for x, y in ((times, spans), (spans, days), (spans, spans[::-1])):
            self.assert_same(self.call("time_add", x=x, y=y), x + y)
        for x, y in ((times, days), (days, spans), (spans, spans[::-1])):
            self.assert_same(self.call("time_subtract", x=x, y=y), x - y)
        self.refused("time_add", "bad_dtype", x=times, y=days)
        self.refused("time_add", "bad_dtype", x=times, y=np.timedelta64(1, "M"))
        last, one = np.datetime64(2**63 - 1, "ns"), np.timedelta64(1, "ns")
        self.refused("time_add", "bad_value", x=last, y=one)
        self.refused("time_subtract", "bad_value", x=np.datetime64(NAT + 1, "ns"), y=one)

    def test_as_string(self):
        scales = 10.0 ** self.rng.integers(-30, 30, 500)
        floats = np.append(self.rng.normal(size=500) * scales, [0, -0.0, 1e16, 1e-4, 5, np.nan])
        times = [self.times(dtype, 20) for dtype in ("datetime64[W]", "timedelta64[h]")]
        integers = [self.values(dtype, 99, True) for dtype in ("bool", "int64", "uint64")]
        for array in (floats, *times, *integers):
            self.assertEqual(self.call("as_string", input=array).tolist(), list(map(str, array)))


class Clocks(TimeTest):
    def test_fields(self):
        fields = {
            "quarter": lambda time: (time.month + 2) // 3,
            "dayofweek": datetime.weekday,
            "dayofyear": lambda time: time.timetuple().tm_yday,
            "days_in_month": lambda time: (
                ((time.replace(day=1) + timedelta(31)).replace(day=1) - timedelta(1)).day
            ),
            "iso_year": lambda time: time.isocalendar()[0],
            "iso_week": lambda time: time.isocalendar()[1],
        }
        times = self.near_changes() + np.timedelta64(999_999, "us")
        for zone in ("UTC", *ZONES[:2]):
            shown = zoned(times, zone)
            for name in (
                *fields,
                "year",
                "month",
                "day",
                "hour",
                "minute",
                "second",
                "microsecond",
            ):
                want = [fields[name](t) if name in fields else getattr(t, name) for t in shown]
                got = self.call("time_field", input=times, field=name, timezone=zone, dtype="int64")
                self.assert_same(got, want)
        nanos = np.array([-1, NAT], "M8[ns]")
        self.assert_same(self.call("time_field", input=nanos, field="nanosecond"), [999, np.nan])
        got = self.call("time_field", input=nanos.astype("M8[M]"), field="year", dtype="int32")
        self.assert_same(got, np.array([1969, -1], np.int32))

    def test_floor(self):
        times = self.times("datetime64[us]", 40_000)
        for unit, multiple, code in (
            ("year", 1, "Y"), ("quarter", 1, "3M"), ("month", 1, "M"), ("day", 3, "3D"),
            ("hour", 5, "5h"), ("minute", 15, "15m"), ("nanosecond", 7000, "7us"),
        ):  # fmt: skip
            got = self.call("time_floor", input=times, unit=unit, multiple=multiple)
            self.assert_same(got, times.astype(f"M8[{code}]").astype(times.dtype))
        days, to_thursday = times.astype("M8[D]"), np.timedelta64(3, "D")
        want = (days + to_thursday).astype("M8[W]") - to_thursday
        self.assert_same(self.call("time_floor", input=days, unit="week"), want)
        self.refused("time_floor", "bad_value", input=days, unit="hour", multiple=5)
        self.refused("time_floor", "bad_value", input=np.datetime64(NAT + 1, "ns"), unit="day")

    def test_a_period_starts_when_the_clocks_enter_it(self):
        times = self.near_changes()[:700]
        for zone in ZONES:
            for unit, code in (("day", "M8[D]"), ("month", "M8[M]")):
                starts = self.call("time_floor", input=times, unit=unit, timezone=zone)
                period = walls(times, zone).astype(code)
                self.assert_same(walls(starts, zone).astype(code), period)
                self.assertTrue((walls(starts - 1, zone).astype(code) < period).all())
        got = self.call("time_floor", input=times, unit="hour", timezone="Europe/Berlin")
        self.assert_same(got, times.astype("M8[h]").astype(times.dtype))

    def test_to_the_clocks_and_back(self):
        times = self.near_changes()
        for zone in ZONES:
            shown = walls(times, zone)
            self.assert_same(self.call("utc_to_local", input=times, timezone=zone), shown)
            once = [
                t.utcoffset() == t.replace(fold=1 - t.fold).utcoffset() for t in zoned(times, zone)
            ]
            self.assert_same(
                self.call("local_to_utc", input=shown[once], timezone=zone), times[once]
            )
        got = self.call("utc_to_local", input=times, timezone="-03:30")
        self.assert_same(got, times - np.timedelta64(210, "m"))

    def test_times_that_the_clocks_do_not_show_once(self):
        for wall, words in (
            ("2024-03-31T02:00", "does not exist"),
            ("2024-10-27T02:59", "ambiguous"),
        ):
            for name in ("local_to_utc", "string_to_time"):
                problem = self.refused(name, "bad_value", input=wall, timezone="Europe/Berlin")
                self.assertIn(words, problem["detail"])

    def test_only_zones_are_zones(self):
        for name in (
            "", "Mars/Olympus", "Europe", "Europe/", "Europe//Berlin", "Europe/../UTC", "UTC\0",
            "/usr/share/zoneinfo/UTC", "localtime", "right/UTC", "zone.tab", "+24:00", "A" * 999,
        ):  # fmt: skip
            problem = self.refused("utc_to_local", "bad_value", input="2024-01", timezone=name)
            self.assertEqual(problem["pointer"], "/timezone")


class Texts(TimeTest):
    def test_iso_with_offsets(self):
        times = self.near_changes()
        for zone in ZONES[:3]:
            texts = self.call("time_format", input=times, timezone=zone)
            self.assertEqual(texts.tolist(), [time.isoformat() for time in zoned(times, zone)])
            self.assert_same(self.call("string_to_time", input=texts, dtype="datetime64[s]"), times)

    def test_strftime(self):
        times = self.near_changes() + np.timedelta64(1234, "us")
        layout = " ".join(f"%{letter}" for letter in "aAbBcdDefFGhHIjmMpRSTuUVwWxXyYzZ%") + " %-dé"
        got = self.call("time_format", input=times, format=layout, timezone=ZONES[0])
        self.assertEqual(got.tolist(), [time.strftime(layout) for time in zoned(times, ZONES[0])])
        for layout in ("%Q", "%", "%-", "x" * 201):
            self.refused("time_format", "bad_value", input=times, format=layout)

    def test_strptime(self):
        times = self.times("datetime64[us]", 300, nat=False).tolist()
        for layout in ("%Y%m%d%H%M%S.%f", "%a, %d %b %y %I:%M %p", "%A %B %d %Y", "%Y-%j", "%H:%M"):
            texts = [time.strftime(layout) for time in times]
            want = np.array([datetime.strptime(text, layout) for text in texts], "M8[us]")
            self.assert_same(self.call("string_to_time", input=texts, format=layout), want)

    def test_text_that_is_no_time(self):
        texts = ["1/2/2024"] * 5000 + ["30/2/2024", "", "1/2/2024 x"]
        problem = self.refused("string_to_time", "bad_value", input=texts, format="%d/%m/%Y")
        self.assertIn('"30/2/2024" at position [5000]', problem["detail"])
        got = self.call("string_to_time", input=texts, format="%d/%m/%Y", coerce=True)
        self.assert_same(got[-4:], np.array(["2024-02-01", "NaT", "NaT", "NaT"], "M8[us]"))
