"""Local Zarr stores: every layout is read exactly, and damage is never taken for a fill value."""

import itertools
import json
import os
import shutil
import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np

from tests.sources.mounting import MountTest, compute, listed, read, run
from tests.sources.zarr_stores import CODECS, array, crc32c, group, write, zstd
from tests.support.harness import Client
from tests.support.probes import metric, wait_until

CUBE = np.arange(1, 7 * 9 * 11 + 1, dtype="f4").reshape(7, 9, 11)
ROW = np.arange(1, 9, dtype="i4")


class ZarrTest(MountTest):
    def mount(self, members, *flags, version=3):
        return self.serve({"z": write(self.folder / "z", group(members, version))}, *flags)

    def assert_refused(self, server, name, words, status=502):
        reply = server.send("GET", f"/variables/z.{name}")
        self.assertEqual(reply.status, status, (name, reply.body[:300]))
        self.assertIn(words, reply.json()["detail"], name)
        self.assertNotIn(str(self.folder), reply.json()["detail"])


class LayoutTest(ZarrTest):
    def test_any_slice_of_any_layout(self):
        chance = np.random.default_rng(1)
        members, expected = {}, {}
        for number in range(60):
            shape = chance.integers(1, 12, chance.integers(1, 5)).tolist()
            chunks = chance.integers(1, 7, len(shape)).tolist()
            dtype = chance.choice(["<i4", ">i4", "<f8", ">f4", ">c8", "<u8"])
            data = (chance.integers(0, 999, shape) * (chance.random(shape) < 0.7)).astype(dtype)
            version = 2 if number % 3 == 0 else 3
            members[f"a{number}"] = array(
                data,
                chunks,
                version=version,
                codecs=[*CODECS][::-1][number % 7 :][:2],
                order=chance.choice(["C", "F"]),
                shards=[size * 2 for size in chunks] if number % 3 == 1 else None,
                **{"fill_value": [0, 0]} if data.dtype.kind == "c" and version == 3 else {},
            )
            expected[f"z.a{number}"] = data
        server = self.mount(members)
        for name, data in expected.items():
            self.assert_same(read(server, name), data)
            for _ in range(4):
                steps = chance.choice([1, 2, 5, -1, -3], data.ndim)
                part = [f"{chance.integers(n)}::{step}" for n, step in zip(data.shape, steps)]
                with self.subTest(name=name, part=part):
                    wanted = eval(f"data[{','.join(part)}]")
                    self.assert_same(read(server, name, ",".join(part)), wanted)

    def test_text_scalars_and_empty_arrays(self):
        words = np.array([["é", "", "ab" * 3000], ["日本", "x", "y"]], object)
        arrays = {
            "any": (words, array(words, [2, 2], order="F", fill="")),
            "any2": (words, array(words, [1, 2], version=2, codecs=["gzip"], fill="")),
            "padded": (words, array(words.astype(">U6000"), [1, 2], version=2, fill="")),
            "bytes": (["ab", ""], array([b"ab", b""], [3], version=2, fill=b"")),
            "scalar": (2.5, array(2.5, [])),
            "scalar2": (2.5, array(2.5, [], version=2)),
            "empty": (np.zeros((0, 3)), array(np.zeros((0, 3)), [1, 3])),
            "flags": ([True, False], array(np.array([7, 0], "u1"), [2], data_type="bool")),
        }
        server = self.mount({name: objects for name, (_, objects) in arrays.items()})
        for name, (data, _) in arrays.items():
            with self.subTest(name):
                self.assert_same(read(server, f"z.{name}"), data)

    def test_a_missing_chunk_is_the_fill_value(self):
        fills = {
            "u8": (2**64 - 1, 2**64 - 1),
            "i8": (-(2**63), -(2**63)),
            "f4": ("0x3fc00000", 1.5),
            "f2": ("-Infinity", -np.inf),
            "f8": (np.nan, np.nan),  # which Python writes bare
            "c16": ([1, "NaN"], complex(1, np.nan)),
            "bool": (True, True),
        }
        members = {
            dtype: {"zarr.json": array(np.zeros(3, dtype), [2], fill_value=fill)["zarr.json"]}
            for dtype, (fill, _) in fills.items()
        }
        server = self.mount(members)
        for dtype, (_, value) in fills.items():
            self.assert_same(read(server, f"z.{dtype}"), np.full(3, value, dtype))

    def test_groups_are_listed_and_a_root_array_has_the_sources_name(self):
        described = array(ROW, [3], dimension_names=["x"], attributes={"top": np.inf})
        inner = group({"deep": group({"salt": described})})
        store = write(self.folder / "z", group({"sea": inner, "bad": {"zarr.json": b"{"}}))
        server = self.serve({"z": store, "lone": store / "sea/deep/salt"})
        entries = listed(server)
        self.assertEqual([*entries], ["lone", "z.sea.deep.salt"])
        self.assertEqual(entries["lone"]["dimensions"], ["x"])
        self.assertEqual(entries["lone"]["chunks"], [3])
        self.assertEqual(entries["lone"]["attributes"], {"top": "Infinity"})
        self.assert_same(compute(server, "lone + z.sea.deep.salt"), 2 * ROW)
        self.assert_refused(server, "sea.deep.salt.c.0", "no such array", 404)


class DamageTest(ZarrTest):
    def test_a_damaged_chunk_is_named(self):
        harms = {"empty": lambda data: b"", "cut": lambda data: data[:-3]}
        harms["noise"] = lambda data: bytes(byte ^ 0x55 for byte in data) + b"1234"
        members = {}
        for codec, (harm, change) in itertools.product([None, *CODECS], harms.items()):
            objects = array(ROW, [4], codecs=[codec] if codec else [])
            members[f"{codec}_{harm}".replace(".", "_")] = objects | {"c/1": change(objects["c/1"])}
        for name, count in ("short", 3), ("long", 5), ("vast", 10**7):
            members[name] = array(ROW, [4]) | {"c/1": zstd(bytes(4 * count))}
        members["folder"] = {k.replace("c/1", "c/1/0"): v for k, v in array(ROW, [4]).items()}
        server = self.mount(members)
        for name in members:
            self.assert_refused(server, name, f"'{name}/c/1'")
            self.assert_same(read(server, f"z.{name}", ":4"), ROW[:4])

    def test_a_damaged_shard(self):
        objects = array(ROW, [4], shards=[8], codecs=[])
        body = ROW.tobytes()

        def shard(*index):
            return objects | {"c/0": body + crc32c(struct.pack("<4Q", *index))}

        cases = {
            "checksum is wrong": objects | {"c/0": objects["c/0"][:-1]},
            "too short to hold its index": objects | {"c/0": b""},
            "too short to hold a chunk": shard(0, 16, 1000, 16),
            "gives a chunk 0 bytes": shard(0, 16, 16, 0),
            "gives a chunk 16 bytes": shard(0, 16, 2**64 - 1, 16),
            "gives a chunk 1099511627776 bytes": shard(0, 16, 16, 2**40),
        }
        server = self.mount({f"a{i}": objects for i, objects in enumerate(cases.values())})
        for i, words in enumerate(cases):
            self.assert_refused(server, f"a{i}", words)

    def test_metadata_that_cannot_be_read_says_why_and_hides_nothing(self):
        def grid(*shape):
            return {"name": "regular", "configuration": {"chunk_shape": shape}}

        cases = {
            "'bz2'": {"codecs": ["bytes", {"name": "numcodecs.bz2"}]},
            "lacks the codec 'bytes'": {"codecs": []},
            '"r24"': {"data_type": "r24"},
            '"rectilinear"': {"chunk_grid": {"name": "rectilinear"}},
            "sizes above 0": {"chunk_grid": grid(0)},
            "pass the limit": {"chunk_grid": grid(2**40)},
            "fits int64": {"shape": [2**40, 2**40]},
            "[-1]": {"shape": [-1]},
            "fill_value 0.5": {"fill_value": 0.5},
            "'storage_transformers'": {"storage_transformers": ["x"]},
            "separator": {
                "chunk_key_encoding": {"name": "v2", "configuration": {"separator": "/../"}}
            },
            "transposes by": {"codecs": [{"name": "transpose", "configuration": {"order": [1]}}]},
        }
        members = {}
        for i, change in enumerate(cases.values()):
            metadata = json.loads(array(ROW, [4])["zarr.json"]) | change
            members[f"a{i}"] = {"zarr.json": json.dumps(metadata).encode()}
        server = self.mount(members | {"good": array(ROW, [4])})
        for i, words in enumerate(cases):
            self.assert_refused(server, f"a{i}", words)
        self.assertLessEqual({"z.a0", "z.good"}, set(listed(server)))

    def test_no_link_leads_out_and_no_pipe_is_waited_for(self):
        outside = write(self.folder / "z2", array(ROW, [4]))
        server = self.mount({name: array(ROW, [4]) for name in ("out", "dangling", "pipe", "good")})
        store = self.folder / "z"
        for name in "out", "dangling", "pipe":
            (store / name / "c/1").unlink()
        (store / "out/c/1").symlink_to(outside / "c/1")
        (store / "dangling/c/1").symlink_to("nothing")
        os.mkfifo(store / "pipe/c/1")
        (store / "whole").symlink_to("../z2")
        (store / "alias").symlink_to(store / "good")
        for name in "out", "dangling", "whole":
            self.assert_refused(server, name, "symbolic link")
        self.assert_refused(server, "pipe", "not a regular file")
        self.assert_same(read(server, "z.alias"), ROW)

    def test_a_store_that_has_gone_is_not_empty(self):
        server = self.mount({"a": array(ROW, [4])})
        self.assert_same(read(server, "z.a"), ROW)
        shutil.rmtree(self.folder / "z")
        self.assert_refused(server, "a", "folder cannot be opened", 503)
        (self.folder / "z").mkdir()
        self.assert_refused(server, "a", "no Zarr store")


class CacheTest(ZarrTest):
    def test_every_change_is_seen_at_once(self):
        server = self.mount({"warm": array(ROW, [4])})
        for shards, step in itertools.product([None, [8]], range(20)):
            data = np.resize(ROW + step, 8 + step // 10)
            write(self.folder / "z/a", array(data, [4], shards=shards, codecs=[]))
            self.assert_same(read(server, "z.a"), data)

    def test_a_scan_stays_within_the_budget(self):
        chunk = np.arange(2**18, dtype="f4") % 7
        objects = array(chunk[None], [1, chunk.size], shape=[160, chunk.size])
        objects |= {f"c/{i}/0": objects["c/0/0"] for i in range(160)}
        server = self.mount({"a": objects}, "--max-memory=16M")
        self.assert_same(compute(server, "z.a.sum(dtype='float64')"), 160 * chunk.sum(dtype="f8"))
        self.assert_same(read(server, "z.a", ":,5"), np.full(160, 5, "f4"))
        self.assertLess(metric(server, "memory_used_bytes"), 13 * 2**20)

    def test_many_arrays_at_once_share_the_budget(self):
        objects = array(np.ones((1, 2**14)), [1, 2**14], shape=[32, 2**14])
        objects |= {f"c/{i}/0": objects["c/0/0"] for i in range(32)}
        server = self.mount({f"a{i}": objects for i in range(40)}, "--max-memory=32M")
        terms = " + ".join(f"z.a{i}[:, ::64]" for i in range(40))
        self.assert_same(compute(server, f"({terms}).max()"), 40.0)

    def test_a_chunk_that_can_never_fit_is_too_large(self):
        noise = np.random.default_rng(1).integers(0, 256, 10 << 20, "u1")
        members = {"both": array(noise, [noise.size]), "one": array(ROW, [5 << 20])}
        server = self.mount(members, "--max-memory=16M")
        for name in members:
            self.assert_refused(server, f"{name}?slice=:2", "--max-memory", 413)
        for code in ["z.one[0]", "z.one[:2].sum()"]:
            detail = run(server, code).json()["detail"]
            self.assertTrue(detail.endswith("store the array in smaller chunks"), detail)

    def test_a_request_that_leaves_no_room_for_chunks_blames_no_other(self):
        members = {"a": array(np.arange(2**20), [2**15], codecs=())}
        server = self.mount(members, "--max-memory=8M")
        reply = run(server, "np.cumsum(z.a[:970_000]).max()")
        self.assertEqual(reply.status, 413, reply.body)
        self.assertIn("cumsum", reply.json()["detail"])
        for size in range(880_000, 960_000, 10_000):
            for code in "np.cumsum(x > 5).max()", "x = x * 1; x[x % 9 == 0] += 1; x.max()":
                reply = run(server, f"x = z.a[:{size}]\n{code}")
                self.assertEqual(reply.status, 413, (size, reply.body))

    def test_the_ways_of_xarray_get_advice(self):
        server = self.mount({"a": array(ROW, [4])})
        for code in ["z.a.sel(x=1)", "z.a.isel(x=1)", "z.a.values", "z.a.dt.month"]:
            self.assertIn("has no labels", run(server, code).json()["detail"])

    def test_a_large_local_array_is_cached_once_it_is_read_again(self):
        objects = array(np.ones((1, 2**17)), [1, 2**17], shape=[64, 2**17])
        objects |= {f"c/{i}/0": objects["c/0/0"] for i in range(64)}
        server = self.mount({"a": objects}, "--max-memory=1G")

        def scan():
            self.assert_same(read(server, "z.a", ":,5"), np.ones(64))
            return metric(server, "memory_used_bytes") / 2**20

        self.assertLess(scan(), 40)
        wait_until(lambda: scan() > 60)

    def test_readers_share_the_cache(self):
        members = {"a": array(CUBE, [2, 4, 5]), "b": array(CUBE, [1, 2, 3], shards=[4, 4, 6])}
        server = self.mount(members)

        def ask(i):
            with closing(Client(server.port)) as client:
                return run(client, f"(z.a[{i % 7}] + z.b[{i % 7}]).max()")

        with ThreadPoolExecutor(8) as pool:
            for i, reply in enumerate(pool.map(ask, range(40))):
                self.assert_gives(reply, 2 * CUBE[i % 7].max())
