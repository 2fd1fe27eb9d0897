"""Mounted arrays are what xarray opens, to the bit. It needs the oracle's Python."""

import itertools
import re
import warnings

import netCDF4
import numpy as np
import pandas as pd
import xarray as xr
import zarr

from tests.sources.mounting import FERRET, MountTest, compute, listed, read, run
from tests.support.harness import ROOT, Server

NUMBERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "f4", "f8"]


def plain(value):
    """An attribute as the listing has it."""
    value = np.asarray(value).tolist()
    if isinstance(value, list):
        return [plain(item) for item in value]
    return {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}.get(repr(value), value)


def packings():
    """Each gives raw elements and their attributes."""
    chance = np.random.default_rng(1)
    coefficients = [None, np.float32(0.37), np.float64(1.013)]
    for code, scale, offset, gap in itertools.product(
        NUMBERS, [*coefficients, np.int16(3)], coefficients, ["", "fill", "missing", "nan"]
    ):
        dtype = np.dtype(code)
        if dtype.kind == "f":
            raw = np.append(chance.normal(size=40) * 1e3, [0.0, -0.0, np.nan]).astype(dtype)
        else:
            raw = chance.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, 40, dtype)
        attributes = {"scale_factor": scale, "add_offset": offset}
        attributes |= {
            "fill": {"_FillValue": raw[3]},
            "missing": {"missing_value": np.array([raw[5], 0, 0.1], "f8")},
            "nan": {"_FillValue": dtype.type(np.nan)} if dtype.kind == "f" else {},
            "": {},
        }[gap]
        is_integer = isinstance(scale, np.int16) and offset is None
        if not (is_integer and (gap or dtype.kind == "f")):  # xarray fails, or casts a NaN
            yield raw, {name: value for name, value in attributes.items() if value is not None}
    for code, word in ("i1", "true"), ("i2", "true"), ("i4", "false"), ("u2", "false"):
        raw = np.array([-2, -1, 0, 1]).astype(code)
        for more in {}, {"_FillValue": raw[1]}, {"scale_factor": np.float32(0.5)}:
            yield raw, {"_Unsigned": word} | more
    yield np.array([1, -1], "i2"), {"units": "days", "_FillValue": np.int16(-1)}
    yield np.array([1, 2], "f4"), {"units": "days"}
    yield np.array([0, 1], "i1"), {"dtype": "bool"}


def countings():
    """The same, for times."""
    chance = np.random.default_rng(2)
    counts = np.sort(chance.uniform(0, 20000, 60))
    for reference in [
        *("1900-01-01", "1950-1-1 0:0:0", "2000-01-01T12:30:15Z", "1970-01-01 00:00:00 UTC"),
        *("1992-10-8 15:15:42.5 -6:00", "2001-02-03 04:05:06+05:30", "2001-02-03T04:05-0800"),
        *("1980", "1980-06", "19800102", "1980/01/02", "2019-01-01 00:00:00 0:00"),
        *("15-JAN-1901 06:00:00", "1970-01-01 06", "1970-01-01 00:00:00.000000001"),
    ]:
        for code in "f8", "i4":
            yield counts.astype(code), {"units": f"hours since {reference}"}
    for unit in [
        "days",
        "Day",
        "minutes",
        "seconds",
        "milliseconds",
        "microseconds",
        "nanoseconds",
        "hrs",
        "d",
        "sec",
    ]:
        for code in "f8", "f4", "i2", "u4":
            yield counts.astype(code), {"units": f"{unit} since 1950-01-01"}
    for calendar in "standard", "Gregorian", "proleptic_gregorian", "noleap", "360_day", "julian":
        for reference, start in [
            *(("1-1-1 00:00:0.0", 711000), ("1500-02-28", 150000), ("1582-10-15", 140000)),
            *(("1700-01-01", 95000), ("1950-01-01", 0), ("1950-01-01", 200000)),
            *(("1950-01-01", -200000), ("0001-01-01", 0), ("1600-01-01 00:00 +02:00", 140000)),
        ]:
            attributes = {"units": f"days since {reference}", "calendar": calendar}
            yield start + counts, attributes
            yield (start + counts).astype("i4"), attributes
    units = {"units": "days since 2000-01-01"}
    yield np.array([1, -9, 3], "i4"), units | {"_FillValue": np.int32(-9)}
    yield np.array([np.nan, 1.25, np.nan]), units
    yield np.array([1, 2, 3], "i2"), units | {"scale_factor": np.float32(0.3)}
    yield np.array([1, 2, 3]), {"units": "months since 2000-01-01"}
    yield np.array([1, 2, 3]), {"units": "days since 0000-01-01"}
    yield np.array([1, 2, 3]), {"units": "days since the start"}


def sample():
    """A dataset, and the encodings for xarray to write it with."""
    chance = np.random.default_rng(3)
    time = pd.date_range("2020-01-01", periods=48, freq="30D")
    air = chance.normal(280, 10, (48, 9, 11))
    air[chance.random(air.shape) < 0.1] = np.nan
    cube = ("time", "lat", "lon")
    spans = np.array([1, 90, "NaT"], "m8[s]")
    dataset = xr.Dataset(
        {
            "air": (cube, air.astype("f4"), {"units": "K", "levels": [1, 2]}),
            "packed": (cube, air),
            "filled": (cube, air.astype("f4")),
            "land": (("lat", "lon"), air[0] > 280),
            "time_bnds": (("time", "ends"), np.stack([time, time + pd.Timedelta("1h")], axis=1)),
            "seen": ("site", np.array(["2020-01-01T00:00:00.5", "NaT", "1999"], "M8[ns]")),
            "span": ("site", spans),
            "fine_span": ("site", spans.astype("m8[ns]") + np.timedelta64(1, "ns")),
            "site_name": ("site", ["Tromsø", "", "Lima"]),
            "level": 850.0,
        },
        {"time": ("time", time, {"bounds": "time_bnds"}), "lat": np.linspace(-80, 80, 9)},
    )
    return dataset, {
        "packed": {"dtype": "i2", "scale_factor": 0.01, "add_offset": 280.0, "_FillValue": -32768},
        "filled": {"_FillValue": 1e20},
        "time": {"units": "hours since 1900-01-01", "dtype": "f8"},
    }


class XarrayTest(MountTest):
    def setUp(self):
        super().setUp()
        self.enterContext(warnings.catch_warnings(action="ignore"))

    def assert_matches(self, server, entry, expected):
        self.assert_same(read(server, entry["name"]), expected.values)
        self.assertEqual(entry["dimensions"], list(expected.dims))
        self.assertEqual(entry["shape"], list(expected.shape))
        if expected.dtype.kind not in "OSUT":
            self.assertEqual(entry["dtype"], expected.dtype.name)
        attributes = {name: plain(value) for name, value in expected.attrs.items()}
        entry["attributes"].pop("coordinates", None)
        self.assertEqual(entry["attributes"], attributes)

    def assert_mounts(self, path, **options):
        """Where xarray gives no datetime64, the numbers must be those of decode_times=False."""
        server = self.serve({"s": path})
        entries = listed(server)
        with xr.open_dataset(path, decode_cf=False, **options) as raw:
            raw.load()
        self.assertEqual(set(entries), {f"s.{name}" for name in raw.variables})
        try:
            whole = xr.decode_cf(raw.copy(deep=True))
        except ValueError:
            whole = None
        for name, variable in raw.variables.items():
            with self.subTest(name, dtype=variable.dtype, attributes=variable.attrs):
                alone = xr.Dataset({name: variable})
                try:
                    expected = (xr.decode_cf(alone.copy()) if whole is None else whole)[name].load()
                except ValueError:
                    expected = None
                is_time = "since" in str(variable.attrs.get("units"))
                if expected is None or (is_time and expected.dtype.kind != "M"):
                    expected = xr.decode_cf(alone, decode_times=False)[name]
                self.assert_matches(server, entries[f"s.{name}"], expected)

    def write_netcdf(self, arrays):
        with netCDF4.Dataset(self.folder / "s.nc", "w") as file:
            for number, (raw, attributes) in enumerate(arrays):
                others = dict(attributes)
                axis = file.createDimension(f"x{number}", len(raw))
                fill = others.pop("_FillValue", None)
                variable = file.createVariable(f"v{number}", raw.dtype, axis, fill_value=fill)
                variable[:] = raw
                variable.setncatts(others)
        return self.folder / "s.nc"

    def write_zarr(self, arrays):
        group = zarr.open_group(self.folder / "s.zarr", zarr_format=2)
        for number, (raw, attributes) in enumerate(arrays):
            others = {name: np.asarray(value).tolist() for name, value in attributes.items()}
            others["_ARRAY_DIMENSIONS"] = [f"x{number}"]
            fill = others.pop("_FillValue", None)
            group.create_array(f"v{number}", data=raw, fill_value=fill, attributes=others)
        return self.folder / "s.zarr"

    def test_packed_netcdf(self):
        self.assert_mounts(self.write_netcdf(packings()))

    def test_packed_zarr(self):
        self.assert_mounts(self.write_zarr(packings()), engine="zarr")

    def test_times(self):
        self.assert_mounts(self.write_netcdf(countings()))

    def test_netcdf_that_xarray_wrote(self):
        dataset, encoding = sample()
        for kind in "NETCDF4", "NETCDF4_CLASSIC", "NETCDF3_64BIT":
            written = dataset if kind == "NETCDF4" else dataset.drop_vars("fine_span")
            chunks = {} if "3" in kind else {"air": {"zlib": True, "chunksizes": (5, 4, 3)}}
            written.to_netcdf(self.folder / kind, format=kind, encoding=encoding | chunks)
            self.assert_mounts(self.folder / kind, engine="netcdf4")

    def test_zarr_that_xarray_wrote(self):
        dataset, encoding = sample()
        for version, is_consolidated in itertools.product([2, 3], [True, False]):
            path = self.folder / f"{version}-{is_consolidated}"
            dataset.chunk(time=7, lon=4).to_zarr(
                path, zarr_format=version, consolidated=is_consolidated, encoding=encoding
            )
            self.assert_mounts(path, engine="zarr")

    def test_characters_in_zarr(self):
        group = zarr.open_group(self.folder / "s.zarr", zarr_format=2)
        letters = np.array([b"ab", b"c\0d", b""], "S3").view("S1").reshape(3, 3)
        for name, data, dimensions in [
            ("joined", letters, ["x", "length"]),
            ("word", letters[0], ["length"]),
            ("apart", letters, ["y", "x"]),
        ]:
            attributes = {"_ARRAY_DIMENSIONS": dimensions}
            group.create_array(name, data=data, fill_value=None, attributes=attributes)
        server = self.serve({"s": self.folder / "s.zarr"})
        for name, expected in xr.open_dataset(self.folder / "s.zarr", engine="zarr").items():
            self.assert_matches(server, listed(server)[f"s.{name}"], expected)
        self.assertEqual(read(server, "s.joined", "::-1").tolist(), ["", "c\0d", "ab"])

    def test_a_store_that_is_one_array(self):
        zarr.create_array(self.folder / "a", data=np.arange(6).reshape(2, 3))
        server = self.serve({"a": self.folder / "a"})
        self.assertEqual(listed(server)["a"]["dimensions"], ["dim_0", "dim_1"])
        self.assertEqual(compute(server, "a.T.sum(axis=0) + a.shape[0]").tolist(), [5, 14])

    def test_the_guide(self):
        code = re.search(r"```python\n(.*?)```", (ROOT / "docs/sources.md").read_text(), re.S)[1]
        path = FERRET / "monthly_navy_winds.cdf"
        answer = run(self.serve({"navy": path}, "--max-memory", "16M"), code).json()
        wind = xr.open_dataset(path).UWND.astype("f8")
        for name, expected in {
            "area_mean": wind.weighted(np.cos(np.deg2rad(wind.FNOCY))).mean(["FNOCY", "FNOCX"]),
            "january": wind.groupby("TIME.month").mean().sel(month=1),
            "series": wind[:, 36, 72],
        }.items():
            np.testing.assert_allclose(answer[name]["data"], expected, atol=1e-5)
        self.assert_same(np.array(answer["time"]["data"], "M8[ns]"), wind.TIME.values)

    def test_ferret_files(self):
        paths = sorted(path for path in FERRET.iterdir() if path.suffix in (".cdf", ".nc"))
        self.assertGreaterEqual(len(paths), 10)
        for path in paths:
            self.assert_mounts(path, engine="netcdf4")

    def test_a_missing_plugin_is_not_called_damage(self):
        encoding = {"v": {"compression": "zstd"}}
        xr.Dataset({"v": ("x", np.zeros(999))}).to_netcdf(self.folder / "f", encoding=encoding)
        without_plugins = ["env", f"HDF5_PLUGIN_PATH={self.folder}"]
        with Server(f"--source=s={self.folder}/f", prefix=without_plugins) as server:
            self.assert_refused(run(server, "s.v.sum()"), 502, "needs an HDF5 plugin")

    def test_chunks_larger_than_a_block(self):
        values = np.random.default_rng(4).integers(-99, 99, (6, 700, 900)).astype("i2")
        encoding = {"v": {"zlib": True, "complevel": 1, "chunksizes": (4, 500, 600)}}
        xr.Dataset({"v": (("t", "y", "x"), values)}).to_netcdf(self.folder / "f", encoding=encoding)
        server = self.serve({"s": self.folder / "f"}, "--max-memory", "16M")
        self.assert_same(compute(server, "s.v.max(axis=0)"), values.max(axis=0))
        self.assert_same(read(server, "s.v", "1::2,::-7,595:605"), values[1::2, ::-7, 595:605])
