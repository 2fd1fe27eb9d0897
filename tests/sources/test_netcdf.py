"""NetCDF files of each kind, their decoding, and files that change while they are mounted."""

import os
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.sources.mounting import FERRET, MountTest, compute, listed, read, run, write_netcdf
from tests.support.harness import refusal

CLASSIC = "nc3", "nc6", "nc5"
NAN = np.nan
CUBE = np.arange(12 * 40 * 50, dtype="i4").reshape(12, 40, 50)

ENCODED = """
dimensions: x = 3; two = 2; letters = 4;
variables:
  short packed(x); packed:scale_factor = 0.1f; packed:add_offset = 1.f; packed:_FillValue = -1s;
  short wide(x); wide:scale_factor = 0.1; wide:missing_value = 1s, 2s;
  byte bytes(x); bytes:_Unsigned = "true"; bytes:_FillValue = -1b;
  float gaps(x); gaps:_FillValue = 1e20f;
  byte flags(x); flags:dtype = "bool";
  char names(x, letters);
  double old(x); old:units = "hours since 1-1-1 00:00:0.0";
  int zoned(x); zoned:units = "minutes since 2000-1-1 0:0 -6:00"; zoned:_FillValue = -1;
    zoned:bounds = "edges";
  int edges(x, two);
  float spans(x); spans:units = "hours"; spans:dtype = "timedelta64[s]";
  int noleap(x); noleap:units = "days since 2000-01-01"; noleap:calendar = "noleap";
  double wild(x); wild:units = "days since 2000-01-01";
data:
  packed = 3, -1, 7; wide = 1, 2, 3; bytes = -2, -1, 1; gaps = 1, 1e20f, 3; flags = 0, 1, 2;
  names = "", "ab", "caf\\351"; old = 17067072, 17067072.5, NaN; zoned = 0, -1, 1;
  edges = 0, 1, 1, 2, 2, 3; spans = 1.5, NaNf, -1; noleap = 0, 59, 365; wild = 0, 1e9, 1;
"""


def times(*texts):
    return np.array(texts, "M8[ns]")


def cube(layout=""):
    return f"""dimensions: t = UNLIMITED; y = 40; x = 50;
        variables: int cube(t, y, x); {layout} short other(t);
        data: cube = {", ".join(map(str, CUBE.flat))};"""


def numbers(*values):
    listing = ", ".join(map(str, values))
    return f"dimensions: x = {len(values)}; variables: int v(x); data: v = {listing};"


class DecodingTest(MountTest):
    def test_arrays_are_decoded(self):
        tenth = np.float32(0.1)
        expected = {
            "packed": np.array([3, NAN, 7], "f4") * tenth + np.float32(1),
            "wide": np.array([NAN, NAN, 3 * 0.1]),
            "bytes": np.array([254, NAN, 1], "f4"),
            "gaps": np.array([1, NAN, 3], "f4"),
            "flags": np.array([False, True, True]),
            "names": np.array(["", "ab", "café"]),
            "old": times("1948-01-01", "1948-01-01T00:30", "NaT"),
            "zoned": times("2000-01-01T06:00", "NaT", "2000-01-01T06:01"),
            "edges": times("2000-01-01T06") + np.array([[0, 1], [1, 2], [2, 3]], "m8[m]"),
            "spans": np.array([5400, "NaT", -3600], "m8[s]"),
            "noleap": np.array([0, 59, 365], "i4"),
        }
        kinds = "nc3", "nc4"
        server = self.serve({k: write_netcdf(self.folder / k, ENCODED, k) for k in kinds})
        for kind in kinds:
            for name, array in expected.items():
                with self.subTest(kind=kind, name=name):
                    self.assert_same(read(server, f"{kind}.{name}"), array)
                    self.assert_same(read(server, f"{kind}.{name}", "::-2"), array[::-2])
        self.assertEqual(
            listed(server)["nc3.noleap"]["attributes"],
            {"units": "days since 2000-01-01", "calendar": "noleap"},
        )
        self.assert_refused(server.send("GET", "/variables/nc3.wild"), 422, "cannot hold")

    def test_a_type_that_no_tensor_has_spoils_only_its_array(self):
        cdl = """types: compound pair { int a; int b; }; byte enum sky { clear = 0, cloudy = 3 };
            dimensions: x = 2;
            variables: pair pairs(x); sky cover(x); string words(x); string words:tags = "a", "b";
            data: cover = cloudy, clear; words = "", "naïve";"""
        server = self.serve({"f": write_netcdf(self.folder / "f", cdl)})
        self.assertEqual(list(listed(server)), ["f.cover", "f.words"])
        self.assertEqual(listed(server)["f.words"]["attributes"], {"tags": ["a", "b"]})
        self.assert_gives(run(server, "f.cover"), [3, 0])
        self.assert_gives(run(server, "f.words"), ["", "naïve"])
        self.assert_refused(run(server, "f.pairs"), 502, "compound")


class ReadingTest(MountTest):
    def test_any_slice_of_any_layout(self):
        layouts = {
            "classic": ("", "nc3"),
            "tiny": ("cube:_ChunkSizes = 1, 3, 2;", "nc4"),
            "deflated": ("cube:_ChunkSizes = 5, 7, 50; cube:_DeflateLevel = 1;", "nc4"),
        }
        server = self.serve(
            {
                name: write_netcdf(self.folder / name, cube(layout), kind)
                for name, (layout, kind) in layouts.items()
            }
        )
        chance = random.Random(1)
        for name in layouts:
            self.assert_same(read(server, f"{name}.cube"), CUBE)
            for _ in range(25):
                parts = [
                    slice(*sorted(chance.sample(range(size), 2))[::sign], sign * step)
                    for size in CUBE.shape
                    for sign, step in [(chance.choice([1, -1]), chance.choice([1, 1, 2, 9]))]
                ]
                text = ",".join(f"{part.start}:{part.stop}:{part.step}" for part in parts)
                self.assert_same(read(server, f"{name}.cube", text), CUBE[tuple(parts)])

    def test_a_real_file_larger_than_the_budget(self):
        path = FERRET / "etopo5.cdf"
        heights = np.frombuffer(path.read_bytes()[-4 * 2161 * 4320 :], ">f4").reshape(2161, 4320)
        server = self.serve({"earth": path}, "--max-memory", "16M")
        self.assert_same(compute(server, "earth.ROSE.max(axis=0)"), heights.max(axis=0))
        self.assert_same(compute(server, "earth.ROSE[:, 1000]"), heights[:, 1000])

    def test_a_path_is_never_a_url(self):
        folder = self.folder / "http:" / "127.0.0.1:1"
        folder.mkdir(parents=True)
        write_netcdf(self.folder / "plain", numbers(1)).rename(folder / "a.nc#mode=bytes")
        server = self.serve({"f": f"{self.folder}/http://127.0.0.1:1/a.nc#mode=bytes"})
        self.assert_gives(run(server, "f.v"), [1])


class ChangeTest(MountTest):
    def test_a_file_may_be_replaced_rewritten_or_removed(self):
        for kind in "nc3", "nc4":
            path = write_netcdf(self.folder / kind, numbers(1, 2), kind)
            server = self.serve({"f": path, "g": path})
            self.assert_gives(run(server, "f.v + g.v"), [2, 4])
            write_netcdf(self.folder / "new", numbers(3, 4, 5), kind).rename(path)
            self.assert_gives(run(server, "f.v + g.v"), [6, 8, 10])
            write_netcdf(path, numbers(6, 7, 8), kind)
            self.assert_gives(run(server, "f.v + g.v"), [12, 14, 16])
            path.unlink()
            reply = run(server, "f.v")
            self.assert_refused(reply, 503, "cannot be opened")
            self.assertNotIn(str(self.folder), reply.body.decode())
            self.assertIn("error", server.succeed("GET", "/variables").json()["sources"][0])
            write_netcdf(path, numbers(9), kind)
            self.assert_gives(run(server, "f.v"), [9])

    def test_a_read_never_mixes_two_files(self):
        path = self.folder / "f"
        cdl = "dimensions: x = 3000000; variables: byte v(x); v:_FillValue = %db;"
        editions = [write_netcdf(self.folder / "e", cdl % n, "nc3").read_bytes() for n in (1, 2)]
        editions = [edition.replace(b"_FillValue", b"_NoLongerV") for edition in editions]
        path.write_bytes(editions[0])
        server = self.serve({"f": path}, "--max-memory", "8M")

        def rewrite():
            for edition in editions * 15:
                path.write_bytes(edition)
                time.sleep(0.005)

        with ThreadPoolExecutor(1) as pool:
            rewriting = pool.submit(rewrite)
            while not rewriting.done():
                reply = run(server, "np.array([f.v.min(), f.v.max()])")
                if reply.status not in (502, 503):
                    self.assertIn(reply.json()["result"]["data"], ([1, 1], [2, 2]))
        self.assert_gives(run(server, "f.v.min()"), 2)

    def test_a_truncated_file_never_gives_zeros(self):
        one_record = "dimensions: t = UNLIMITED; variables: short v(t); data: v = 1, 2, 3, 4;"
        two_records = """dimensions: t = UNLIMITED; variables: short u(t); u:a = "b"; int v(t);
            data: u = 1, 1, 1, 1; v = 1, 2, 3, 4;"""
        path = write_netcdf(self.folder / "f", numbers(1))
        server = self.serve({"f": path})
        for kind in *CLASSIC, "nc4":
            for cdl in numbers(1, 2, 3, 4), one_record, two_records:
                whole = write_netcdf(self.folder / "whole", cdl, kind)
                shutil.copy(whole, path)
                self.assert_gives(run(server, "f.v"), [1, 2, 3, 4])
                end = len(whole.read_bytes().rstrip(b"\0")) if kind in CLASSIC else 1000
                for size in end - 1, end // 2, 9, 0:
                    os.truncate(path, size)
                    self.assertEqual(run(server, "f.v").status, 502, (kind, cdl, size))
        write_netcdf(path, numbers(1, 2), "nc3")
        os.truncate(path, path.stat().st_size - 1)
        self.assertIn("truncated", refusal(f"--source=f={path}")[1])

    def test_a_damaged_chunk_is_an_error(self):
        layout = 'cube:_ChunkSizes = 12, 40, 50; cube:_Fletcher32 = "true";'
        path = write_netcdf(self.folder / "f", cube(layout))
        stored = bytearray(path.read_bytes())
        stored[stored.index(CUBE[5].tobytes())] ^= 1
        path.write_bytes(stored)
        self.assert_refused(run(self.serve({"f": path}), "f.cube.sum()"), 502, "damaged")
