"""The Python client's runs, variables, errors and watches, against a real server."""

import concurrent.futures
import pickle
import sys
import tempfile
import threading
import unittest
from pathlib import Path
from unittest import mock

import numpy as np

from tensord import Client, Error, Variable
from tests.clients.programs import KEY
from tests.formats.test_npy import DTYPES, SHAPES, noise
from tests.support.harness import Server, free_port
from tests.support.tls import self_signed


class ServedTest(unittest.TestCase):
    flags = ()

    def setUp(self):
        self.server = self.enterContext(Server("--store", ":memory:", *self.flags))
        self.client = self.enterContext(Client(self.server.url))

    def assert_same(self, got, want):
        want = np.asarray(want)
        self.assertIsInstance(got, np.ndarray)
        self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape))
        self.assertEqual(got.tobytes(), want.tobytes())

    def error_of(self, call, *args, **kwargs):
        with self.assertRaises(Error) as raised:
            call(*args, **kwargs)
        return raised.exception


class TablesWithoutPandasTest(ServedTest):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(sys.modules, pandas=None, pyarrow=None))

    def test_a_table_is_a_dict_of_arrays(self):
        table = {"at": np.array([0, "NaT"], "M8[m]"), "k": ["é", ""], "v": np.array([1, 2], ">i2")}
        written = self.client.write_table("t", table)
        dtypes = {"at": "datetime64[m]", "k": "string", "v": "int16"}
        self.assertEqual((written.dtypes, written.rows), (dtypes, 2))
        self.assertEqual(self.client.tables(), [written])
        read = self.client.read_table("t")
        self.assertEqual(list(read), list(table))
        for name, column in (table | {"v": np.int16([1, 2])}).items():
            self.assert_same(read[name], column)
        answer = self.client.run("{'a': t[['v']], 'a.b': 1.0}")
        self.assertEqual((list(answer), list(answer["a"])), (["a", "a.b"], ["v"]))
        self.assert_same(answer["a"]["v"], np.int16([1, 2]))
        self.client.delete_table("t")
        self.assertEqual(self.client.tables(), [])

    def test_a_column_is_a_vector(self):
        with self.assertRaisesRegex(TypeError, "column 'm' is not a vector"):
            self.client.write_table("t", {"m": [[1]]})


class RunTest(ServedTest):
    def test_every_dtype_and_shape_comes_back(self):
        for dtype in DTYPES:
            arrays = {f"a{i}": noise(np.dtype(dtype), shape) for i, shape in enumerate(SHAPES)}
            for got, want in zip(self.client.run(", ".join(arrays), **arrays), arrays.values()):
                self.assert_same(got, want)
                self.assertTrue(got.flags.writeable and got.flags.aligned)

    def test_whatever_numpy_makes_an_array_of(self):
        grid = np.arange(600_000.0).reshape(1000, -1)
        words = np.array(["Küche", ""])
        for value in grid, grid.T, grid[::-3, 5], [[1, 2]], np.float32(2), np.float64(2), words:
            self.assert_same(self.client.run("x", x=value), value)
        self.assert_same(self.client.run("x", x=np.array([1, 2], ">i2")), np.int16([1, 2]))
        self.assert_same(self.client.run("x", x=words.astype(object)), words)
        for value in None, {"a": 1}, np.ma.array([1, 2], mask=[0, 1]):
            with self.assertRaisesRegex(TypeError, "x is a "):
                self.client.run("x", x=value)

    def test_times_and_durations(self):
        days = np.array(["2024-02-28", "NaT"], "M8[D]")
        for step in np.timedelta64(36, "h"), np.array([1, "NaT"], "m8[ns]"):
            self.assert_same(self.client.run("days + step", days=days, step=step), days + step)

    def test_one_value_a_tuple_or_a_dict(self):
        self.assert_same(self.client.run("x.sum()", x=[1.0, 2.0]), 3.0)
        self.assertEqual(self.client.run("1, 2.5"), (1, 2.5))
        self.assertEqual(self.client.run("(7,)"), (7,))
        self.assertEqual(self.client.run("{'result': 1}"), {"result": 1})
        self.assertEqual(self.client.run("def f():\n return dict(result=1)"), {"result": 1})
        self.assertEqual(self.client.run("{k: 5 for k in range(2)}"), {"0": 5, "1": 5})
        self.assertEqual(
            list(self.client.run("{'z': 1, 'ü/a': 2}").items()), [("z", 1), ("ü/a", 2)]
        )

    def test_scalars_are_literals_under_any_name(self):
        got = self.client.run(
            "x[k], format, code, layout", x=[5, 6], k=1, format=np.inf, code='"12"\r\n', layout=True
        )
        self.assertEqual(got, (6, np.inf, '"12"\r\n', True))

    def test_threads_share_a_client(self):
        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            sums = pool.map(lambda n: self.client.run("x.sum()", x=np.ones(n)), range(200))
            self.assertEqual(list(sums), list(range(200)))

    def test_an_error_shows_its_line(self):
        error = self.error_of(
            self.client.run, "y = x\nif y.ndim:\n\té = '日' and np.nope(y)\né", x=[1]
        )
        self.assertEqual((error.status, error.code, error.line), (422, "bad_program", 3))
        first, *shown = str(error).split("\n")
        self.assertIn("nope", first)
        self.assertEqual(shown, ["  3 | \té = '日' and np.nope(y)", "    | \t             ^"])
        self.assertEqual(str(pickle.loads(pickle.dumps(error))), str(error))


class VariablesTest(ServedTest):
    flags = "--max-body", "1M"

    def test_write_append_read_list_and_delete(self):
        written = self.client.write("a.b", np.float32([[1, 2]]))
        self.assertEqual(written, Variable("a.b", "float32", (1, 2), 1))
        self.client.append("a.b", np.float32([[3, 4]]))
        appended = self.client.append("a.b", [np.array([5, 6]), (7, 8)], keep_last=3)
        self.assertEqual(self.client.variables(), [appended])
        self.assert_same(self.client.read("a.b"), np.float32([[3, 4], [5, 6], [7, 8]]))
        self.assert_same(self.client.read("a.b", "1:,0"), np.float32([5, 7]))
        self.client.delete("a.b")
        self.assertEqual(self.error_of(self.client.read, "a.b").code, "not_found")

    def test_a_name_cannot_reach_another_route(self):
        self.client.write("a", 1)
        self.error_of(self.client.delete, "a?b")
        self.assert_same(self.client.read("a"), 1)

    def test_a_body_that_is_refused_early_gives_the_refusal(self):
        error = self.error_of(self.client.write, "big", np.zeros(8_000_000))
        self.assertEqual(error.code, "too_large")


class AccessTest(ServedTest):
    flags = "--api-key", KEY, "--read-key", "r" * 32

    def test_keys(self):
        self.assertEqual(self.error_of(self.client.run, "1").code, "unauthorized")
        self.assertEqual(self.error_of(next, self.client.watch("1")).code, "unauthorized")
        with Client(self.server.url, KEY) as writer, Client(self.server.url, "r" * 32) as reader:
            writer.write("v", [1, 2])
            self.assertEqual(reader.run("v.sum()"), 3)
            self.assertEqual(self.error_of(reader.write, "v", 1).code, "forbidden")

    def test_https(self):
        flags, context = self_signed(Path(self.enterContext(tempfile.TemporaryDirectory())))
        url = self.enterContext(Server(*flags)).url.replace("http", "https")
        with Client(url, context=context) as client, client.watch("1 + 1") as watch:
            self.assertEqual((client.run("x.sum()", x=np.ones(50_000)), next(watch)), (50_000, 2))
        with self.assertRaisesRegex(OSError, "CERTIFICATE_VERIFY_FAILED"):
            Client(url).run("1")


class WatchTest(ServedTest):
    flags = "--heartbeat", "1"

    def test_each_change_arrives(self):
        self.client.write("v", np.int8([1, 2]))
        with self.client.watch("v + w, name", w=np.int8([10]), name="a&b") as watch:
            total, name = next(watch)
            self.assert_same(total, np.int8([11, 12]))
            self.assertEqual(name, "a&b")
            later = threading.Timer(1.3, self.client.append, ["v", 3])  # after a heartbeat
            later.start()
            self.assert_same(next(watch)[0], np.int8([11, 12, 13]))
            later.join()

    def test_a_problem_raises_and_the_watch_goes_on(self):
        with self.client.watch("late.sum()") as watch:
            self.assertIn("late", self.error_of(next, watch).detail)
            self.client.write("late", [1, 2])
            self.assertEqual(next(watch), 3)

    def test_another_thread_ends_it(self):
        watch = self.client.watch("1")
        self.assertEqual(next(watch), 1)
        threading.Timer(0.1, watch.close).start()
        self.assertEqual(list(watch), [])

    def test_it_outlasts_a_restart(self):
        port, pool = free_port(), self.enterContext(concurrent.futures.ThreadPoolExecutor(1))
        client = self.enterContext(Client(f"http://127.0.0.1:{port}"))
        watch = self.enterContext(client.watch("v"))
        self.assertRaises(ConnectionRefusedError, next, watch)
        store = Path(self.enterContext(tempfile.TemporaryDirectory())) / "store"
        with Server("--port", port, "--store", store):
            client.write("v", 1)
            self.assertEqual(next(watch), 1)
        seen = pool.submit(lambda: next(value for value in watch if value != 1))
        with Server("--port", port, "--store", store):
            client.write("v", 2)
            self.assertEqual(seen.result(60), 2)
