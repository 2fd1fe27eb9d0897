"""The Python client's Dask arrays, beside xarray. It needs the oracle's Python."""

import contextlib
import http.server
import io
import json
import logging
import pickle
import random
import re
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
import warnings
from pathlib import Path

import dask.array
import distributed
import numpy as np
import pandas as pd
import xarray as xr

from tensord import Client, Error, Replicas
from tests.sources.mounting import FERRET, serve
from tests.support.harness import ROOT, free_port
from tests.support.probes import wait_until

KEY = "a-secret-that-only-replicas-see"
DAYS, CHUNKS = 1000, (48, 20, 30)  # so the last block is shorter

AREA_MEAN = """
weights = np.cos(np.deg2rad(era.lat))
(era.air.mean(axis=2) * weights).sum(axis=1) / weights.sum()
"""
MONTHLY_SUMS = """
month = era.time.astype("datetime64[M]").astype(int) % 12
td.unsorted_segment_sum(era.air, month, 12), np.bincount(month, minlength=12)
"""


def setUpModule():
    global STORE, ERA
    unittest.enterModuleContext(warnings.catch_warnings(action="ignore"))
    STORE = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory())) / "era.zarr"
    rng = np.random.default_rng(7)
    air = rng.normal(280, 10, (DAYS, 40, 60)).astype(np.float32)
    ice = rng.random((DAYS, 40), np.float32)
    ice[:48, 3] = np.nan
    arrays = {"air": (("time", "lat", "lon"), air), "ice": (("time", "lat"), ice), "level": 850}
    coordinates = {
        "time": pd.date_range("2020", periods=DAYS, unit="ns"),
        "lat": np.linspace(-80, 80, 40),
    }
    coordinates["lon"] = [f"east {i}" for i in range(60)]
    ERA = xr.Dataset(arrays, coordinates)
    ERA.air.attrs["units"] = "K"
    ERA.to_zarr(STORE, encoding={"air": {"chunks": CHUNKS}, "ice": {"chunks": (48, 40)}})


def start_replica():
    sources = {"era": STORE, "navy": FERRET / "monthly_navy_winds.cdf"}
    return serve(sources, "--api-key", KEY, "--log-level", "info")


def answers(server):
    """The length of each answer to a program that the server has logged."""
    lines = server.log.read_text().splitlines(keepends=True)
    entries = [json.loads(line) for line in lines if '"/run"' in line and line.endswith("\n")]
    return [entry["bytes_out"] for entry in entries]


def settled_answers(server):
    """The log is written behind the answers, but in order."""
    mark = f"/mark-{random.getrandbits(64)}"
    server.send("GET", mark)
    wait_until(lambda: mark in server.log.read_text())
    return answers(server)


def area_mean():
    return ERA.air.astype(float).weighted(np.cos(np.deg2rad(ERA.lat))).mean(["lat", "lon"])


class ReplicaTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(start_replica())
        cls.replicas = Replicas(cls.server.url, KEY)
        cls.client = cls.enterClassContext(Client(cls.server.url, KEY))

    def assert_is(self, array, expected):
        expected, found = np.asarray(expected), np.asarray(array.compute())
        self.assertEqual((array.dtype, array.shape), (expected.dtype, expected.shape))
        self.assertEqual((found.dtype, found.shape), (expected.dtype, expected.shape))
        if expected.dtype.kind == "f":
            np.testing.assert_allclose(found, expected, rtol=1e-6)
        else:
            np.testing.assert_array_equal(found, expected)

    @contextlib.contextmanager
    def watching_answers(self):
        before, lengths = len(settled_answers(self.server)), []
        yield lengths
        lengths += settled_answers(self.server)[before:]


class ArrayTest(ReplicaTest):
    def test_the_listing_describes_a_sources_arrays(self):
        listed = {variable.name: variable for variable in self.client.variables()}
        air = listed["era.air"]
        self.assertEqual((air.version, air.source, air.chunks), (None, "era", CHUNKS))
        self.assertEqual((air.dimensions, air.attributes), (ERA.air.dims, {"units": "K"}))
        self.assertIsNone(listed["navy.UWND"].chunks)

    def test_arrays_have_their_values_and_chunks(self):
        self.assertEqual(self.replicas.array("era.air").chunksize, CHUNKS)
        for name in "ice", "time", "level":
            self.assert_is(self.replicas.array(f"era.{name}"), ERA[name])
        self.assert_is(self.replicas.array("era.lon"), ERA.lon.values.astype(object))
        self.assert_is(self.replicas.array("navy.UWND")[5], self.client.read("navy.UWND", "5"))
        with self.assertRaisesRegex(ValueError, "no source lists the array 'era.sea'"):
            self.replicas.array("era.sea")

    def test_any_slice_is_numpys(self):
        rng = random.Random(7)

        def part(size):
            start, stop = (rng.choice([None, rng.randrange(-size, size)]) for _ in range(2))
            steps = [slice(start, stop, step) for step in (1, 1, 7, 100, -1, -3)]
            return rng.choice([*steps, rng.randrange(-size, size)])

        ice = ERA.ice.values
        arrays = [self.replicas.array("era.ice"), self.replicas.map_blocks("era.ice * 1", "time")]
        lists = [([1, 70, 30], 5), (50, [9, 2]), (slice(40, 60), [3])]
        for index in lists + [(None, 3)] + [(part(DAYS), part(40)) for _ in range(20)]:
            for array in arrays:
                with self.subTest(index=index):
                    self.assert_is(array[index], ice[index])

    def test_a_slice_asks_only_for_itself(self):
        doubled = self.replicas.map_blocks("2 * era.air", "time", check=False)
        for array, factor in (self.replicas.array("era.air"), 1), (doubled, 2):
            with self.watching_answers() as lengths:
                self.assert_is(array[50:100, 7, 9], factor * ERA.air[50:100, 7, 9])
            self.assertEqual(len(lengths), 2)
            self.assertLess(max(lengths), 1000)


class ProgramTest(ReplicaTest):
    def test_blocks_that_keep_the_dimension_are_concatenated(self):
        series = self.replicas.map_blocks(AREA_MEAN, "time")
        self.assertEqual(series.chunks, ((48,) * 20 + (40,),))
        self.assert_is(series, area_mean())
        for code, dimension, size in [
            ("np.median(era['air'], axis=0).T", "lat", None),
            ("variables['era.ice'].cumsum(axis=0) - era.ice.mean(axis=0)", "lat", 7),
            ("era.ice.reshape(-1, 8, 40).max(axis=1)", "time", 240),
            ("era.time[::2]", "time", 100),
            ("era.air.mean()", "time", DAYS),
            ("navy.UWND[:, 3, 4] * 2", "TIME", None),
        ]:
            with self.subTest(code=code):
                array = self.replicas.map_blocks(code, dimension, size=size)
                self.assert_is(array, self.client.run(code))

    def test_a_function_is_fed_and_gives_several_arrays(self):
        def hot(limits, count: int = 1, *, scale=2):
            days = (era.air > limits).sum(axis=(1, 2))  # noqa: F821
            return {"result": days * count * scale, "time": era.time}  # noqa: F821

        limits = np.linspace(280, 300, 60)
        found = self.replicas.map_blocks(hot, "time", feeds={"limits": limits, "count": 3})
        self.assert_is(found["result"], 6 * (ERA.air.values > limits).sum(axis=(1, 2)))
        self.assert_is(found["time"], ERA.time)

    def test_partial_results_are_combined(self):
        for code, how in [
            ("era.air.sum(axis=0)", "sum"),
            ("np.histogram(era.air, 20, (240, 320))[0]", "sum"),
            ("(era.air > 318).any(axis=0)", "max"),
            ("era.ice.min(axis=0)", "min"),
            ("np.nanmax(era.ice, axis=0)", "nanmax"),
            ("era.time.max()", "max"),
        ]:
            with self.subTest(code=code):
                array = self.replicas.reduce(code, "time", how, size=48)
                self.assert_is(array, self.client.run(code))

    def test_a_block_gives_all_its_outputs_in_one_request(self):
        sums, counts = self.replicas.reduce(MONTHLY_SUMS, "time", "sum")
        with self.watching_answers() as lengths:
            climatology = (sums / counts[:, None, None]).compute()
        self.assertEqual(len(lengths), 21)
        expected = ERA.air.astype(float).groupby("time.month").mean()
        np.testing.assert_allclose(climatology, expected, rtol=1e-6)

    def test_the_manuals_example(self):
        manual = (ROOT / "docs/clients.md").read_text()
        code = re.search(r"(?s)## Dask.*?```python\n(.*?)```", manual)[1]
        script = STORE.with_name("example.py")  # so that its function has a source
        script.write_text(
            re.sub(r"Replicas\(.*\)", f"Replicas({self.server.url!r}, {KEY!r})", code)
        )
        with contextlib.redirect_stdout(io.StringIO()):
            names = runpy.run_path(str(script))
        xr.testing.assert_allclose(names["area_mean"], area_mean(), rtol=1e-6)
        expected = ERA.air.astype(float).groupby("time.month").mean()
        np.testing.assert_allclose(names["climatology"], expected, rtol=1e-6)

    def test_blocks_that_depend_on_each_other_are_refused(self):
        for code, message in [
            ("era.air - era.air.mean()", "changes when that is cut in two"),
            ("era.air / era.air.mean(axis=0)", "changes when"),
            ("era.ice.cumsum(axis=0)", "changes when"),
            ("era.time[::-1]", "changes when"),
            ("np.arange(len(era.time))", "changes when"),
            ("pd.Series(era.ice[:, 0]).rolling(30).mean()", "changes when"),
            ("pd.Series(era.ice[:, 0]).rolling(365).mean()", "all NaN"),
            ("np.diff(era.air, axis=0)", "do not make up"),
            ("era.ice @ era.ice.T", "do not make up"),
            ("era.air.mean(axis=0)", "use reduce"),
            ("era.time, era.lat", "use reduce"),
        ]:
            with self.subTest(code=code), self.assertRaisesRegex(ValueError, message):
                self.replicas.map_blocks(code, "time", size=48)

    def test_a_wrong_way_to_combine_is_refused(self):
        for code, how, message in [
            ("era.air.mean(axis=0)", "mean", "give a sum and a count"),
            ("era.air.mean(axis=0)", "sum", "give a sum and a count"),
            ("era.air.std()", "max", "does not combine it"),
            ("era.air.min(axis=0)", "max", "does not combine it"),
            ("era.air.argmax(axis=0)", "max", "does not combine it"),
            ("np.histogram(era.ice[:, 0])[0]", "sum", "does not combine it"),
            ("np.nanmax(era.ice, axis=0)", "max", "if one part is NaN"),
            ("era.ice.max(axis=0)", "nanmax", "if one part is NaN"),
            ("era.air.sum(axis=1)", "sum", "use map_blocks"),
        ]:
            with self.subTest(code=code), self.assertRaisesRegex(ValueError, message):
                self.replicas.reduce(code, "time", how)

    def test_a_slice_of_the_dimension_that_outlasts_the_trial_is_refused(self):
        for code, how in [
            ("era.air[:365].sum(axis=0)", "sum"),
            ("era.air[-365:, 3].max()", "max"),
            ("era.air.T[..., :999].sum()", "sum"),
            ("era.air[:365, era.lat > 0].sum()", "sum"),
            ("def f(n=365):\n    return era.ice[:, 0][:n].sum()", "sum"),
        ]:
            with self.subTest(code=code), self.assertRaisesRegex(ValueError, "counts positions"):
                self.replicas.reduce(code, "time", how)

    def test_slices_that_the_blocks_make_up_are_taken(self):
        air = ERA.air.values
        for code, expected in [
            ("era.air[:, 2:5].max(0)", air[:, 2:5].max(0)),
            ("era.air[5::12].max(0)", air[5::12].max(0)),
            ("era.air[:5000].reshape(-1, *era.air.shape[1:]).max()", air.max()),
            (
                "era.air[era.air[:, 0, 0] > 280, :3].max(initial=0)",
                air[air[:, 0, 0] > 280, :3].max(),
            ),
            (
                "n = np.searchsorted(era.time, np.datetime64('2021'))\nera.air[n:].max(initial=0)",
                air[366:].max(),
            ),
            (
                "n = np.searchsorted(era.time, np.datetime64('2021'))\nera.air[:n].max(initial=0)",
                air[:366].max(),
            ),
        ]:
            with self.subTest(code=code):
                self.assert_is(self.replicas.reduce(code, "time", "max"), expected)

    def test_a_program_that_cannot_be_split_is_refused(self):
        for code, dimension, message in [
            ("era.air", "depth", r"only \['lat', 'lon', 'time'\]"),
            ("era.air + era.sea", "time", "has era.sea, which does not read"),
            ("era.air + variables['era.sea']", "time", "has era.sea, which does not read"),
            ("era.air + td.variable('era.air')", "time", "has era.air, which does not read"),
            ("def f(era):\n    return era.air", "time", "has era, which does not read"),
            ("td.append('log', era.time)", "time", "a block may run twice"),
        ]:
            with self.subTest(code=code), self.assertRaisesRegex(ValueError, message):
                self.replicas.map_blocks(code, dimension)
        with self.assertRaisesRegex(Error, r"nanmeen is not supported(.|\n)*\| .*np.nanmeen"):
            self.replicas.map_blocks("np.nanmeen(era.air, 1)", "time")

    def test_a_block_of_another_shape_is_an_error(self):
        code = "era.lat[: 1 + (era.time[0] == np.datetime64('2020-02-18'))]"
        with self.assertRaisesRegex(ValueError, r"a block is float64 \(2,\), not float64 \(1,\)"):
            self.replicas.reduce(code, "time", "sum", size=48, check=False).compute()

    def test_nothing_is_computed_to_describe_a_program(self):
        """Computing it would fail."""
        array = self.replicas.map_blocks("era.ice[:, era.level]", "time", check=False)
        self.assertEqual((array.dtype, array.shape), (np.float32, (DAYS,)))
        self.assertRaises(Error, array.compute)


class TaskTest(ReplicaTest):
    def arrays(self, replicas, scale=2):
        return [
            replicas.array("era.air"),
            replicas.map_blocks("k * era.ice", "time", feeds={"k": scale}),
            replicas.reduce("k * era.air.sum()", "time", "sum", feeds={"k": scale}),
        ]

    def test_names_follow_from_the_work(self):
        names = [array.name for array in self.arrays(self.replicas)]
        script = (
            "import sys; from tensord import Replicas; assert 'dask' not in sys.modules\n"
            "replicas = Replicas(*sys.argv[1:])\n"
            "print(replicas.map_blocks('k * era.ice', 'time', feeds={'k': 2}).name)"
        )
        other = subprocess.check_output([sys.executable, "-c", script, self.server.url, KEY])
        self.assertEqual(other.decode().strip(), names[1])
        self.assertEqual([array.name for array in self.arrays(self.replicas)], names)
        self.assertFalse({array.name for array in self.arrays(self.replicas, 3)[1:]} & {*names})

    def test_tasks_are_pickled_and_show_no_key(self):
        for array in self.arrays(self.replicas):
            self.assertNotIn(KEY, repr(dict(array.dask)))
            part = array[(0,) * array.ndim]
            self.assert_is(pickle.loads(pickle.dumps(part)), part.compute())

    def test_an_overloaded_replica_is_passed_over(self):
        refused = []

        class Overloaded(http.server.BaseHTTPRequestHandler):
            def refuse(self):
                refused.append(self.rfile.read(int(self.headers.get("Content-Length", 0))))
                self.send_error(503)

            def log_message(self, *message):
                pass

            do_GET = do_POST = refuse

        busy = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Overloaded))
        threading.Thread(target=busy.serve_forever, args=[0.01]).start()
        self.addCleanup(busy.shutdown)
        urls = [f"http://127.0.0.1:{port}" for port in (busy.server_port, free_port())]
        replicas = Replicas([*urls, self.server.url], KEY, retries=0)
        self.assert_is(replicas.map_blocks(AREA_MEAN, "time"), area_mean())
        self.assertTrue(refused)
        with self.assertRaisesRegex(Error, "503"):
            Replicas(urls[0], retries=1).array("era.air")
        self.assertRaises(ConnectionRefusedError, Replicas(urls[1], retries=1).array, "era.air")
        self.assertRaisesRegex(Error, "unauthorized", Replicas(self.server.url).array, "era.air")

    def test_a_source_that_is_down_is_named(self):
        with tempfile.TemporaryDirectory() as folder:
            replicas = Replicas(self.enterContext(serve({"gone": folder})).url, retries=1)
        with self.assertRaisesRegex(Error, "source_unavailable: the source gone cannot be listed"):
            replicas.map_blocks("gone.air", "time")


class ClusterTest(unittest.TestCase):
    def test_a_replica_is_killed_midway(self):
        survivor, victim = self.enterContext(start_replica()), start_replica()
        self.addCleanup(victim.close, -signal.SIGKILL)
        self.addCleanup(victim.process.kill)
        cluster = distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            silence_logs=logging.ERROR,
        )
        scheduler = self.enterContext(distributed.Client(self.enterContext(cluster)))

        replicas = Replicas([survivor.url, victim.url], KEY)
        series = replicas.map_blocks(AREA_MEAN, "time", size=8)
        total, count = replicas.reduce("era.air.sum(), era.air.size", "time", "sum", size=8)
        before = [len(settled_answers(server)) for server in (survivor, victim)]

        # The victim answers some blocks, and is stopped so that it dies with requests under way.
        early = series[:400].persist()
        distributed.wait(early)
        served = [len(settled_answers(server)) for server in (survivor, victim)]
        self.assertTrue(all(now > then for now, then in zip(served, before)), (before, served))
        victim.process.send_signal(signal.SIGSTOP)
        futures = scheduler.compute([dask.array.concatenate([early, series[400:]]), total / count])
        wait_until(lambda: has_unread_request(victim))
        victim.process.kill()

        found, mean = scheduler.gather(futures)
        np.testing.assert_allclose(found, area_mean(), rtol=1e-6)
        np.testing.assert_allclose(mean, ERA.air.astype(float).mean(), rtol=1e-6)
        lengths = settled_answers(survivor) + answers(victim)
        self.assertEqual(len(lengths), sum(before) + 2 * DAYS // 8)
        self.assertLess(sum(lengths), ERA.air.nbytes / 50)

        pixel = replicas.array("era.air")[:, 3, 4].compute()
        np.testing.assert_array_equal(pixel, ERA.air[:, 3, 4])
        self.assertLess(max(settled_answers(survivor)), 1000)


def has_unread_request(server):
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    own = [row for row in sockets if row[1].endswith(f":{server.port:04X}")]
    return any(int(row[4].split(":")[1], 16) for row in own)
