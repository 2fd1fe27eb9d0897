"""Stores that zarr and xarray write are read as they read them. It needs the oracle's Python."""

import itertools
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numcodecs
import numpy as np
import pandas as pd
import xarray as xr
import zarr
from zarr import codecs

from tests.sources import zarr_stores
from tests.sources.mounting import MountTest, compute, listed, read
from tests.sources.object_server import ObjectServer, serve_remote
from tests.support.harness import Client
from tests.support.probes import memory_of

CUBE = np.random.default_rng(1).integers(1, 120, (5, 7, 9))
DTYPES = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16 M8[ns] M8[D] M8[us] m8[s] U5 S5 T"


def weather():
    chance = np.random.default_rng(2)
    air = chance.normal(280, 9, (24, 5, 6)).astype("f4")
    air[:8, 0] = air[16:] = np.nan
    axes = ("time", "lat", "lon")
    coordinates = {"time": pd.date_range("2020", periods=24, freq="MS"), "lat": np.arange(5.0)}
    coordinates |= {
        "lon": list("abcdeé"),
        "name": ("lat", np.array(["x", "", "yy", "z", "ü"], "O")),
    }
    variables = {"air": (axes, air, {"units": "K", "worst": np.nan}), "packed": (axes, air)}
    variables |= {"marked": (axes, air), "wet": (axes, air > 280), "level": 850}
    return xr.Dataset(variables, coordinates)


def write_weather(path, version, shards=None, **options):
    cut = {"chunks": (4, 5, 3)} | ({"shards": shards} if shards else {})
    packing = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 280.0, "_FillValue": -32768}
    encoding = {"air": cut, "packed": cut | packing, "marked": cut | {"_FillValue": -9999.5}}
    weather().to_zarr(path, zarr_format=version, encoding=encoding, **options)
    return path


def objects_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def write_repeated(folder, objects, count):
    """Each further chunk along the first of three axes is a hard link to the first."""
    zarr_stores.write(folder, objects)
    for i in range(1, count):
        (folder / f"c/{i}/0").mkdir(parents=True)
        (folder / f"c/{i}/0/0").hardlink_to(folder / "c/0/0/0")
    return folder


class LiveTest(MountTest):
    def setUp(self):
        super().setUp()
        self.enterContext(warnings.catch_warnings(action="ignore"))

    def assert_is_weather(self, server, prefix, path):
        entries = listed(server)
        for name, variable in xr.open_zarr(path, chunks=None).variables.items():
            with self.subTest(prefix=prefix, name=name):
                self.assert_same(read(server, f"{prefix}.{name}"), variable.values)
                self.assertEqual(entries[f"{prefix}.{name}"]["dimensions"], [*variable.dims])
        attributes = {"units": "K", "worst": "NaN", "coordinates": "name"}
        self.assertEqual(entries[f"{prefix}.air"]["attributes"], attributes)


class ZarrTest(LiveTest):
    def check(self, cases, version):
        """Each case is data and zarr's options. Its last rows are never written."""
        root = zarr.create_group(self.folder / str(version), zarr_format=version)
        for number, (data, options) in enumerate(cases):
            options = {"chunks": (2, 3, 4)} | options
            root.create_array(f"a{number}", shape=data.shape, dtype=data.dtype, **options)
            root[f"a{number}"][:3] = data[:3]
        server = self.serve({"z": self.folder / str(version)})
        for number, (data, options) in enumerate(cases):
            with self.subTest(version=version, dtype=data.dtype, options=options):
                expected = root[f"a{number}"][...]
                self.assert_same(read(server, f"z.a{number}"), expected)
                self.assert_same(read(server, f"z.a{number}", "1:,::4,2"), expected[1:, ::4, 2])

    def test_every_dtype_in_either_byte_order(self):
        arrays = [CUBE.astype(dtype) for dtype in DTYPES.split()]
        swapped = [data.astype(data.dtype.newbyteorder()) for data in arrays[:-1]]
        big = {"serializer": codecs.BytesCodec(endian="big")}
        self.check([(data, {"fill_value": None}) for data in arrays + swapped], 2)
        filled = [(data, {"fill_value": data[0, 0, 0]}) for data in arrays]
        self.check([(data, {}) for data in arrays] + filled + [(x, big) for x in arrays[:-1]], 3)

    def test_format_2s_codecs_orders_and_separators(self):
        n = numcodecs
        inside = itertools.product(["lz4", "lz4hc", "zstd", "zlib", "blosclz"], [0, 1, 2])
        options = [{"compressors": n.Blosc(name, shuffle=shuffle)} for name, shuffle in inside]
        options += [
            {"compressors": c} for c in (None, n.Zstd(checksum=True), n.GZip(), n.Zlib(), n.LZ4())
        ]
        filters = [n.Delta("<f4"), n.Shuffle(4), n.BitRound(3), n.Quantize(1, "<f4"), n.CRC32()]
        filters += [n.Adler32(), n.Fletcher32(), n.CRC32(location="end"), n.CRC32C()]
        options += [{"filters": [one]} for one in filters]
        options += [{"order": "F"}, {"order": "F", "filters": [n.Delta("<f4")]}]
        options += [{"chunk_key_encoding": {"name": "v2", "separator": "/"}}]
        cases = [((CUBE / 7).astype("f4"), one) for one in options]
        cases += [(CUBE.astype(t), {"filters": [n.Delta(t)]}) for t in ("u1", "<i2", "<i8")]
        self.check([(data, {"fill_value": None} | one) for data, one in cases], 2)

    def test_format_3s_codecs_shards_and_keys(self):
        turn, other = codecs.TransposeCodec(order=(1, 2, 0)), codecs.TransposeCodec(order=(0, 2, 1))
        compressors = [None, codecs.GzipCodec(), codecs.BloscCodec(), codecs.numcodecs.LZ4()]
        compressors += [[codecs.Crc32cCodec(), codecs.GzipCodec(), codecs.ZstdCodec()]]
        options = [{"compressors": one} for one in compressors]
        options += [{"filters": one} for one in ([turn], [turn, other])]
        options += [{"filters": [codecs.numcodecs.Delta(dtype="int32")]}]
        options += [
            {"chunk_key_encoding": {"name": name, "separator": separator}}
            for name, separator in itertools.product(["default", "v2"], "./")
        ]
        shards = [None, (4, 6, 8), {"shape": (6, 3, 12), "index_location": "start"}]
        cases = [(CUBE.astype("i4"), one | {"shards": s}) for one in options for s in shards]
        inner = codecs.ShardingCodec(chunk_shape=(2, 2, 2), codecs=[other, codecs.BytesCodec()])
        turned = {"chunks": (4, 6, 8), "filters": [turn], "serializer": inner, "compressors": None}
        self.check([*cases, (CUBE, turned), (CUBE.astype("T"), {"shards": (4, 6, 8)})], 3)

    def test_zarr_reads_the_stores_that_other_tests_write(self):
        data = CUBE.astype(">i4")
        forms = {"version": 2}, {"order": "F"}, {"shards": [4, 6, 4]}
        for number, (codec, form) in enumerate(itertools.product(zarr_stores.CODECS, forms)):
            objects = zarr_stores.array(data, [2, 3, 4], codecs=[codec], **form)
            path = zarr_stores.write(self.folder / str(number), objects)
            np.testing.assert_array_equal(zarr.open_array(path)[...], data)

    def test_ten_times_the_budget_is_reduced_within_it(self):
        field = np.random.default_rng(3).integers(0, 999, (4, 512, 512)).astype("f4")
        objects = zarr_stores.array(field, field.shape, shape=[640, 512, 512])
        write_repeated(self.folder, objects, 160)
        web = self.enterContext(ObjectServer({"zarr.json": objects["zarr.json"]}))
        web.objects |= dict.fromkeys((f"c/{i}/0/0" for i in range(160)), objects["c/0/0/0"])
        with serve_remote({"near": self.folder, "far": web.url}, "--max-memory=64M") as server:
            for name in "near", "far":
                self.assert_same(compute(server, f"{name}.max(axis=0)"), field.max(axis=0))
            self.assertLess(memory_of(server.process, "VmHWM"), 128 * 2**20)

    def test_long_series_are_flattened_without_a_fetch_for_each_block(self):
        """With no ETag, a chunk that has left the cache is fetched again."""
        cube = np.random.default_rng(5).integers(0, 9, (1440, 48, 96)).astype("i4")
        web = self.enterContext(ObjectServer(zarr_stores.array(cube, [1440, 12, 12], codecs=[])))
        web.has_etags = False
        with serve_remote({"z": web.url}, "--max-memory=16M") as server:
            for code, passes in [
                ("np.bincount(z.ravel())", 4),
                ("np.bincount(z.ravel(), weights=z.ravel())", 4),
                ("z[z > 3].max()", 40),  # and over 400 blocks
            ]:
                self.assert_same(compute(server, code), eval(code, {"np": np, "z": cube}))
                self.assertLessEqual(len(web.take_statuses("c/")), passes * 32, code)

    def test_many_readers_of_blosc_stay_within_the_budget(self):
        field = np.random.default_rng(4).normal(280, 1, (3, 512, 512)).astype("f4")
        objects = zarr_stores.array(field, field.shape, codecs=["blosc"], shape=[600, 512, 512])
        server = self.serve({"z": write_repeated(self.folder, objects, 200)}, "--max-memory=128M")

        def ask(i):
            with closing(Client(server.port)) as client:
                return compute(client, f"z[{i * 12}:{i * 12 + 60}].max()")

        with ThreadPoolExecutor(40) as pool:
            self.assertEqual([*pool.map(ask, range(40))], [field.max()] * 40)
        self.assertLess(memory_of(server.process, "VmHWM"), (128 + 64) * 2**20)


class XarrayTest(LiveTest):
    def test_a_dataset_in_a_folder_and_behind_a_web_server(self):
        forms = {"two": (2,), "three": (3,), "sharded": (3, (8, 5, 6))}
        paths = {name: write_weather(self.folder / name, *form) for name, form in forms.items()}
        paths["bare"] = write_weather(self.folder / "bare", 2, consolidated=False)
        web = self.enterContext(ObjectServer(objects_in(self.folder)))
        sources = paths | {f"web_{name}": f"{web.url}/{name}" for name in forms}
        server = self.enterContext(serve_remote(sources))
        for name in sources:
            self.assert_is_weather(server, name, paths[name.removeprefix("web_")])
        mean = compute(server, "np.nanmean(web_sharded.air[:16], axis=0)")
        np.testing.assert_allclose(mean, weather().air[:16].mean("time"), 1e-6)

    def test_nested_groups_and_an_append(self):
        for version in 2, 3:
            path = self.folder / str(version)
            write_weather(path, version, group="sea/top")
            server = self.serve({"z": path})
            self.assert_is_weather(server, "z.sea.top", path / "sea/top")
            weather()[["air"]].to_zarr(path, group="sea/top", append_dim="time")
            self.assert_same(read(server, "z.sea.top.air"), np.tile(weather().air, (2, 1, 1)))
