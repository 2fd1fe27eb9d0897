"""Variables as a client sees them: versions, conditions, repeats, slices and concurrent writes."""

import threading

import numpy as np

from tests.support.forms import NPY, decoded, npy, op, variable
from tests.support.stateful import StoreTest

MIB = 1 << 20


def sliced(array, part):
    return eval(f"array[{part}]", {"array": array}) if part else array


def sparse_form(array):
    held = array != ("" if array.dtype == object else 0)
    return {"dense_shape": array.shape, "indices": np.argwhere(held), "values": array[held]}


def random_strings(rng, shape, longest):
    lengths = rng.integers(0, longest, shape).ravel()
    texts = [f"{i}é\0"[:length].ljust(length, "x") for i, length in enumerate(lengths)]
    return np.array(texts, object).reshape(shape)


class VersionTest(StoreTest):
    def setUp(self):
        super().setUp()
        self.start()

    def test_each_write_has_a_higher_version_and_a_new_tag(self):
        replies = [self.put("v", [1, 2], status=201), self.put("v", [1, 2], status=200)]
        self.assertEqual(
            replies[0].json(), {"name": "v", "dtype": "float64", "shape": [2], "version": 1}
        )
        for name in ["assign", "assign_add", "assign_sub", "append"]:
            replies.append(self.send("POST", f"/{name}", {"name": "v", "value": [1, 2]}))
        self.delete("v", status=204)
        self.delete("v", status=404)
        self.start()
        replies.append(self.put("v", [1, 2], status=201))
        self.assertEqual([reply.json()["version"] for reply in replies], [1, 2, 3, 4, 5, 6, 7])
        self.assertEqual(len({reply.headers["ETag"] for reply in replies}), 7)

    def test_a_current_tag_gets_304(self):
        old, tag = (self.put("v", [i]).headers["ETag"] for i in range(2))
        self.start()
        for held in [tag, f"W/{tag}", f"{old}, {tag}", "*"]:
            reply = self.send("GET", "/variables/v", None, {"If-None-Match": held}, 304)
            self.assertEqual((reply.body, reply.headers["ETag"]), (b"", tag))
        reply = self.send("GET", "/variables/v", None, {"If-None-Match": old}, 200)
        self.assertEqual((reply.headers["ETag"], reply.headers["Cache-Control"]), (tag, "no-cache"))
        self.send("GET", "/variables/w", None, {"If-None-Match": "*"}, 404)

    def test_each_format_has_its_own_tag_and_a_write_takes_any(self):
        held = {"If-None-Match": self.put("v", [1]).headers["ETag"], "Accept": "text/csv"}
        reply = self.send("GET", "/variables/v", None, held, 200)
        tag = reply.headers["ETag"]
        self.assertEqual(reply.body, b"1.0\n")
        self.send("GET", "/variables/v", None, held | {"If-None-Match": tag}, 304)
        self.put("v", [2], {"If-None-Match": tag}, status=412)
        self.put("v", [2], {"If-Match": tag}, status=200)

    def test_writes_honour_their_conditions(self):
        self.put("v", [0], {"If-Match": "*"}, status=412)
        old = self.put("v", [1], {"If-None-Match": "*"}, status=201).headers["ETag"]
        tag = self.put("v", [2], {"If-Match": old}).headers["ETag"]
        write = {"name": "v", "value": [9]}
        for failing in [{"If-Match": old}, {"If-None-Match": "*"}, {"If-None-Match": tag}]:
            problem = self.put("v", [9], failing, status=412).json()
            self.assertEqual(problem["code"], "version_mismatch")
            self.delete("v", failing, status=412)
            self.send("POST", "/append", write, failing, 412)
            self.send("POST", "/run", {"nodes": {"n": op("assign", **write)}}, failing, 412)
        self.assert_holds("v", [2.0])
        self.delete("v", {"If-Match": tag}, status=204)

    def test_one_of_many_racing_conditional_writes_wins(self):
        headers = {"If-Match": self.put("v", 0).headers["ETag"]}
        race = [lambda client: client.send("PUT", "/variables/v", 1, headers).status] * 8
        self.assertEqual(sorted(self.in_parallel(race)), [200] + [412] * 7)

    def test_a_request_that_fails_changes_nothing(self):
        self.put("v", [1, 2])
        before = self.listing()
        added = op("append", name="v", value=[3])
        nodes = {
            "new": op("assign", name="w", value=1),
            "bad": op("gather", params=[1], indices=added),
        }
        self.send("POST", "/run", {"nodes": nodes}, status=422)
        self.assertEqual(self.listing(), before)
        self.assert_holds("v", [1.0, 2.0])

    def test_mistakes_are_named(self):
        self.put("v", np.zeros((2, 3), "int32"))
        self.put("scalar", 1)
        self.put("sparse", sparse_form(np.eye(2)))
        self.put("vast", {"shape": [1 << 62, 0], "data": []})
        for name, arguments, code in [
            ("assign", {"value": [1]}, "bad_shape"),
            ("assign", {"value": np.zeros((2, 3))}, "bad_dtype"),
            ("assign", {"name": "-v", "value": 1}, "bad_value"),
            ("assign_add", {"value": 0.5}, "bad_value"),
            ("assign_add", {"value": [1, 2]}, "bad_shape"),
            ("assign_add", {"name": "absent", "value": 1}, "not_found"),
            ("scatter_update", {"indices": [2], "updates": 0}, "bad_value"),
            ("scatter_update", {"indices": [1], "updates": [1, 2, 3]}, "bad_shape"),
            ("append", {"value": [1, 2, 3]}, "bad_shape"),
            ("append", {"value": [[1, 2, 3]], "keep_last": 0}, "bad_value"),
            ("append", {"name": "scalar", "value": 1}, "bad_shape"),
            ("append", {"name": "sparse", "value": [[1, 2]]}, "bad_shape"),
            ("append", {"name": "vast", "value": variable("vast")}, "too_large"),
        ]:
            with self.subTest(f"{name} {arguments}"):
                reply = self.send(
                    "POST", f"/{name}", {"name": "v"} | arguments, status=(404, 413, 422)
                )
                self.assertEqual(reply.json()["code"], code)
        self.assertEqual({row["version"] for row in self.listing().values()}, {1})

    def test_a_copy_outlives_its_source(self):
        texts = np.array(["a", "", "ccc"], object)
        for source in [texts, texts[:0], np.arange(5), np.zeros((3, 0))]:
            self.put("source", source)
            self.start()
            self.get("source")
            self.put("copy", variable("source"))
            self.put("reversed", variable("source") | {"slice": "::-1"})
            self.put("shape", op("shape", input=variable("source")))
            self.delete("source")
            self.assert_holds("copy", source)
            self.assert_holds("reversed", source[::-1])
            self.assertEqual(tuple(self.get("shape")), source.shape)


class IdempotencyTest(StoreTest):
    KEY = {"Idempotency-Key": "4f1d"}

    def setUp(self):
        super().setUp()
        self.start()

    def append(self, value=1, headers=KEY, **options):
        return self.send("POST", "/append", {"name": "v", "value": value}, headers, **options)

    def test_a_repeat_gets_the_first_answer_even_after_a_crash(self):
        first = self.append(status=201)
        self.assertNotIn("Idempotent-Replayed", first.headers)
        self.append(2, {})
        for _ in range(2):
            again = self.append(status=201)
            self.assertEqual(
                (again.body, again.headers["ETag"]), (first.body, first.headers["ETag"])
            )
            self.assertEqual(again.headers["Idempotent-Replayed"], "true")
            self.assert_holds("v", [1.0, 2.0])
            self.kill()
            self.start()

    def test_concurrent_repeats_write_once(self):
        answers = self.in_parallel(
            [lambda client: self.append(client=client, status=201).body] * 12
        )
        self.assertEqual(len(set(answers)), 1)
        self.assert_holds("v", [1.0])

    def test_another_request_with_the_key_is_refused(self):
        self.append()
        self.assertIn("Idempotency-Key", self.append(2, status=422).json()["detail"])
        self.delete("v", self.KEY, status=422)
        self.append(2, {"Idempotency-Key": "k" * 256}, status=422)
        self.assert_holds("v", [1.0])

    def test_a_failure_does_not_use_the_key(self):
        self.delete("v", self.KEY, status=404)
        headers = self.KEY | {"If-Match": self.put("v", 1).headers["ETag"]}
        self.delete("v", headers, status=204)
        self.put("v", 2)
        self.delete("v", headers, status=204)
        self.assert_holds("v", 2.0)

    def test_a_long_answer_is_repeated_as_a_list_of_versions(self):
        self.put("v", np.zeros(MIB // 2))
        run = {"nodes": {"sum": op("assign_add", name="v", value=1)}}
        self.assertGreater(len(self.send("POST", "/run", run, self.KEY).body), MIB)
        self.assertEqual(
            self.send("POST", "/run", run, self.KEY, 200).json(),
            {"variables": [{"name": "v", "dtype": "float64", "shape": [MIB // 2], "version": 2}]},
        )
        self.assert_holds("v", 1.0, "-1")

    def test_a_key_lasts_a_day_and_any_write_then_clears_it_away(self):
        def wait(hours):
            self.stop()
            self.sql(f"UPDATE records SET version = version - {3600 * hours} WHERE kind = 3")
            self.start()

        self.append()
        for hours, rows in [(23, 1), (2, 2)]:
            wait(hours)
            self.append()
            self.assert_holds("v", np.ones(rows))
        wait(25)
        self.put("w", 1)
        self.assertEqual(self.sql("SELECT name FROM records WHERE kind = 3"), [])


class SliceTest(StoreTest):
    PARTS = [
        *("0", "-1", "1:1", "5:2", "3:", ":-3", "2:9", "-999:999", ":", "...", "None"),
        *("::2", "::3", "1::7", "::-1", "-2::-5", "8:1:-2", "::40", "::-33"),
        *("4,1", ":,0", "...,-1", "2:5,::-1", "None,3", "7:,2:2"),
        *("1:9:3,None,1:", "::-4,...,::2", "3,...,None"),
    ]

    def assert_slices(self, name, array, parts):
        """Hot, as it was written, and cold. A slice of every row loads it, so those come last."""
        rows = np.arange(len(array))
        parts = sorted(parts, key=lambda part: sliced(rows, part.split(",")[0]).size == rows.size)
        for _ in ["hot", "cold"]:
            for part in parts:
                self.assert_holds(name, sliced(array, part), part)
            self.start()

    def test_numbers(self):
        self.start()
        for dtype in ["bool", "int8", "float16", "uint32", "float64"]:
            array = self.rng.integers(0, 2 if dtype == "bool" else 100, (50, 4, 3)).astype(dtype)
            self.put("v", array)
            self.assert_slices("v", array, self.PARTS)

    def test_rows_that_straddle_chunks(self):
        self.start()
        for width in [3, 50_001, 140_000]:  # the last row is longer than a chunk
            array = np.arange(420_000 // width * width).reshape(-1, width)
            edge = MIB // 8 // width
            self.put("v", npy(array), NPY)
            parts = [f"{edge}", f"{edge + 1}", f"{edge}:{edge + 2}", f"{edge + 1}:0:-1,-1", "-1"]
            parts += [f"::{step},:2" for step in [2, -3, edge // 2 + 2, edge + 2, -2 * edge - 2]]
            self.assert_slices("v", array, parts)

    def test_strings(self):
        self.start()
        array = random_strings(self.rng, (50, 3), 40)
        array[[0, 20, 21], [0, 2, 0]] = ["a" * (MIB // 2), "b" * (MIB // 2), "c" * (MIB + 1)]
        self.put("v", array)
        self.assert_slices("v", array, [*self.PARTS, "20", "21", "19:23"])

    def test_sparse_variables(self):
        self.start()
        held = self.rng.random((50, 4, 3)) < 0.3
        texts = random_strings(self.rng, held.shape, 9)
        for array in [held * self.rng.random(held.shape), np.where(held, texts, ""), 0.0 * held]:
            self.put("v", sparse_form(array))
            self.assert_slices("v", array, self.PARTS)
            whole = self.send("GET", "/variables/v").json()
            self.assertEqual(whole["dense_shape"], [50, 4, 3])
            self.assertEqual(whole["indices"], np.argwhere(array).tolist())

    def test_a_sparse_variable_too_large_to_be_dense(self):
        self.start()
        rows = self.rng.choice(10**12, 200_000, replace=False)
        values = np.arange(1.0, len(rows) + 1)
        indices = np.stack([rows, rows % 3], 1)
        self.put("v", {"dense_shape": [10**12, 3], "indices": indices, "values": values})
        self.start()
        for i in [0, rows.argmin(), rows.argmax()]:
            self.assert_holds("v", values[i] * np.eye(3)[rows[i] % 3], f"{rows[i]}")
        self.send("GET", "/variables/v?slice=:,0", status=413)

    def test_bad_slices(self):
        self.start()
        self.put("v", [1, 2])
        for part in ["2", "-3", "0,0", "::0", "x"]:
            problem = self.send("GET", f"/variables/v?slice={part}", status=422).json()
            self.assertEqual(problem["pointer"], "/slice")
        self.send("DELETE", "/variables/v?slice=0", status=422)


class ModelTest(StoreTest):
    """Random writes and reads, beside the same ones in NumPy."""

    def follow(self, make_rows, steps):
        self.start()
        self.model, self.make_rows = make_rows(3), make_rows
        self.put("v", self.model)
        moves = [self.append] * 9 + [self.read_part] * 5 + [self.read_all] * 3
        moves += [self.append_twice, self.append_twice, self.rewrite]
        for step in range(steps):
            self.rng.choice(moves)()
            if step % 40 == 39:
                self.start()
        self.read_all()

    def next_append(self):
        rows = self.make_rows(self.rng.choice([0, 1, 1, 1, 2, 5, 30]))
        keep = int(self.rng.integers(1, 200)) if self.rng.random() < 0.2 else None
        self.model = np.concatenate([self.model, rows])[-keep if keep else 0 :]
        return {"name": "v", "value": rows, "keep_last": keep}

    def append(self):
        self.assertEqual(
            tuple(self.call("append", **self.next_append())["shape"]), self.model.shape
        )

    def append_twice(self):
        before = self.model
        first, second = self.next_append(), self.next_append()
        nothing = op("index", input=op("append", **first), slice=":0")
        second["value"] = op("concat", values=[nothing, second["value"]], axis=0)
        nodes = {"after": op("append", **second), "before": variable("v") | {"slice": "-2:"}}
        got = decoded(self.send("POST", "/run?layout=b64", {"nodes": nodes}).json())
        self.assertTrue(np.array_equal(got["after"], self.model))
        self.assertTrue(np.array_equal(got["before"], before[-2:]))

    def rewrite(self):
        if self.rng.random() < 0.5:
            self.model = self.make_rows(len(self.model))
            self.call("assign", name="v", value=self.model)
        else:
            indices, updates = self.rng.integers(0, len(self.model), 9), self.make_rows(9)
            self.call("scatter_update", name="v", indices=indices, updates=updates)
            for index, row in zip(indices, updates):
                self.model[index] = row

    def read_part(self):
        start, stop = self.rng.integers(-len(self.model), len(self.model), 2)
        part = f"{start}:{stop}:{self.rng.choice([1, 1, 2, 7, -1, -3])}"
        self.assert_holds("v", sliced(self.model, part), part)

    def read_all(self):
        self.assert_holds("v", self.model)

    def test_narrow_rows(self):
        self.follow(lambda count: self.rng.integers(0, 1 << 15, (count, 3), "int16"), 400)

    def test_rows_that_fill_chunks(self):
        self.follow(lambda count: self.rng.random((count, 1500)), 120)

    def test_strings(self):
        self.follow(lambda count: random_strings(self.rng, (count, 2), 12_000), 120)


class MemoryTest(StoreTest):
    def test_variables_are_evicted(self):
        self.start("--max-memory", "8M")
        arrays = [np.arange(MIB // 4) + i for i in range(10)]
        for i, array in enumerate(arrays):
            self.put(f"v{i}", npy(array), NPY)
        for i in [*range(10), *self.rng.permutation(10)]:
            self.assertEqual(self.call("sum", input=variable(f"v{i}"))["data"], arrays[i].sum())

    def test_one_variable_outgrows_memory(self):
        self.start("--max-memory", "8M")
        array = np.arange(3 * MIB).reshape(-1, 4)
        for rows in np.split(array, 12):
            self.send("POST", "/append?name=v", npy(rows), NPY)
        for _ in range(2):
            self.assertEqual(self.listing()["v"]["shape"], list(array.shape))
            for part in ["0", "-1", "65000:66000", "::1000", "::-70001,1"]:
                self.assert_holds("v", sliced(array, part), part)
            self.assertIn(
                "--max-memory", self.send("GET", "/variables/v", status=413).json()["detail"]
            )
            self.call("append", name="v", value=-array[:2], keep_last=len(array) - 40_000)
            array = np.concatenate([array, -array[:2]])[40_002:]
            self.start("--max-memory", "8M")
        self.delete("v")
        self.assertEqual(self.sql("SELECT count(*) FROM chunks"), [(0,)])

    def test_a_value_is_built_only_if_it_is_used(self):
        self.start("--max-memory", "8M")
        for _ in range(12):
            self.call("append", name="v", value={"op": "ones", "shape": [MIB // 8]})
        size = 12 * MIB // 8
        self.assertEqual(self.call("size", input={"variable": "v"})["data"], size)
        first = {"op": "size", "input": {"op": "append", "name": "v", "value": 5}}
        count = {"op": "cast", "x": first, "dtype": "float64"}
        second = {"op": "append", "name": "v", "value": count}
        self.assertEqual(self.call("shape", input=second)["data"], [size + 2])
        self.assert_holds("v", np.array([1.0, 5, size + 1]), "-3:")

        self.call("assign", name="w", value=[1])
        count["x"]["input"]["name"] = "w"
        self.call("assign_add", name="w", value=count)
        self.assert_holds("w", np.array([3.0, 7]))

    def test_a_slice_does_not_keep_its_variable_in_the_way(self):
        self.start("--max-memory", "8M")
        self.call("assign", name="v", value={"op": "ones", "shape": [600_000]})
        wide = {"op": "tile", "input": {"variable": "v", "slice": ":2"}, "multiples": [300_000]}
        replies = [self.server.send("POST", "/sum", {"input": wide}) for _ in range(2)]
        self.assertEqual(replies[-1].json()["data"], 600_000)

    def test_nor_does_its_shape(self):
        self.start("--max-memory", "8M")
        self.call("assign", name="v", value={"op": "ones", "shape": [600_000]})
        self.call("sum", input=variable("v"))  # so that the next request needs no store
        as_large = op("ones", shape=op("shape", input=variable("v")))
        self.assertEqual(self.call("sum", input=as_large)["data"], 600_000)


class ConcurrencyTest(StoreTest):
    increments = 3200

    def setUp(self):
        super().setUp()
        self.start()

    def repeat(self, times, path, body):
        return lambda client: [
            self.send("POST", path, body, client=client).json() for _ in range(times)
        ]

    def beside_readers(self, writers, check):
        """Two clients call `check` over and over until the writers are done."""
        finished = threading.Event()

        def write(_):
            try:
                self.in_parallel(writers)
            finally:
                finished.set()

        def read(client):
            check(client)
            while not finished.is_set():
                check(client)

        self.in_parallel([read, read, write])

    def test_no_update_is_lost(self):
        for path, value in [("/assign_add", 1), ("/assign", op("add", x=variable("v"), y=1))]:
            first = self.put("v", 0).json()["version"] + 1
            write = self.repeat(self.increments // 16, path, {"name": "v", "value": value})
            answers = self.in_parallel([write] * 16)
            self.assert_holds("v", float(self.increments))
            versions = sorted(answer["version"] for some in answers for answer in some)
            self.assertEqual(versions, list(range(first, first + self.increments)))

    def test_opposite_orders_finish_and_nobody_sees_half(self):
        def transfer(source, target):
            taken = op("assign_sub", name=source, value=1)
            given = op("assign_add", name=target, value=op("ones_like", input=taken))
            return self.repeat(40, "/run", {"nodes": {"total": op("sum", input=given)}})

        def check(client):
            both = op("add", x=variable("a"), y=variable("b"))
            reply = self.send("POST", "/abs", {"x": both}, client=client)
            self.assertEqual(reply.json()["data"], [0] * 100)

        self.put("a", np.zeros(100))
        self.put("b", np.zeros(100))
        self.beside_readers([transfer("a", "b")] * 4 + [transfer("b", "a")] * 3, check)
        self.assert_holds("b", np.full(100, 40.0))

    def test_no_read_goes_back_behind_an_acknowledged_write(self):
        acknowledged = 0

        def store(count, client=None):
            self.put("v", count, client=client)
            graph = {"nodes": {"n": op("minimum", x=variable("v"), y=count)}}
            self.send("PUT", "/graphs/v", graph, client=client)

        def write(client):
            nonlocal acknowledged
            for count in range(1, 150):
                store(count, client)
                acknowledged = count
                check(client)

        def check(client):
            least = acknowledged
            reply = self.send("GET", "/graphs/v/run", client=client)
            self.assertGreaterEqual(reply.json()["n"]["data"], least)

        store(0)
        self.beside_readers([write], check)

    def test_there_is_no_write_skew(self):
        """Run one after another, each leaves the larger of the two one higher."""

        def overtake(name):
            larger = op("maximum", x=variable("a"), y=variable("b"))
            return self.repeat(50, "/assign", {"name": name, "value": op("add", x=larger, y=1)})

        self.put("a", 0)
        self.put("b", 0)
        self.in_parallel([overtake("a"), overtake("b")] * 3)
        self.assertEqual(max(self.get("a"), self.get("b")), 300)

    def test_readers_follow_a_moving_window(self):
        def check(client):
            for part in ["", "-50:"]:
                self.assertEqual(set(np.diff(self.get("v", part, client))), {1})

        following = op("add", x=variable("v") | {"slice": "-3:"}, y=3)
        append = {"name": "v", "value": following}
        self.put("v", np.arange(300))
        writers = [
            self.repeat(100, "/append", append | {"keep_last": keep}) for keep in [None, 300]
        ]
        self.beside_readers(writers, check)
        self.assert_holds("v", 899, "-1")
