"""A stored graph's definition and plans are reused, and no answer shows it."""

import itertools
import random
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.support.forms import op, placeholder, ref, variable
from tests.support.graphs import GraphCase
from tests.support.harness import Client, Server
from tests.support.probes import metric, wait_until

MIB = 1 << 20
RUN = "/graphs/g/run"


def typed(dtype, data):
    return {"dtype": dtype, "data": data}


def chain(links):
    """Its last node is `links` more than its placeholder."""
    nodes = {"0": placeholder(default=0)}
    return nodes | {str(i + 1): op("add", x=ref(str(i)), y=1) for i in range(links)}


class CacheCase(GraphCase):
    flags = ("--store", ":memory:")

    def assert_as_if_posted(self, nodes, **request):
        """For the stored graph with those nodes. Twice, so that the second run finds a plan."""
        posted = self.server.send("POST", "/run", {"nodes": nodes, **request})
        for _ in range(2):
            stored = self.server.send("POST", RUN, request)
            self.assertEqual((stored.status, stored.body), (posted.status, posted.body), request)
        return posted.status

    def set(self, name, value):
        self.ok("PUT", f"/variables/{name}", value)


class Versions(CacheCase):
    def test_each_version_is_run_as_it_is(self):
        for step in range(1, 4):
            self.store({"y": op("add", x=10, y=step)})
            self.assertEqual([self.data("GET", RUN) for _ in range(2)], [{"y": 10 + step}] * 2)
        self.store({"z": op("stack", values=["a", "b"])})
        self.assertEqual(self.data("GET", RUN), {"z": ["a", "b"]})

    def test_a_graph_that_is_deleted_and_stored_again(self):
        for step in range(3):
            self.store({"y": op("add", x=10, y=step)})
            self.assertEqual([self.data("GET", RUN) for _ in range(2)], [{"y": 10 + step}] * 2)
            self.server.succeed("DELETE", "/graphs/g")
            self.assertEqual(self.server.send("GET", RUN).status, 404)

    def test_a_refused_version_changes_nothing(self):
        self.store({"y": op("add", x=1, y=2)})
        self.assertEqual(self.data("GET", RUN), {"y": 3})
        reply = self.server.send("PUT", "/graphs/g", {"nodes": {"y": 5}}, {"If-None-Match": "*"})
        self.assertEqual((reply.status, self.data("GET", RUN)), (412, {"y": 3}))

    def test_runs_beside_replacements_see_one_whole_version(self):
        def version(step):
            return {"size": op("size", input=ref("fill")), "fill": [step] * step, "step": step}

        def read(_):
            with closing(Client(self.server.port)) as client:
                last = 1
                while last < 40:
                    answer = client.succeed("GET", f"{RUN}?fetch=size,fill,step").json()
                    step = answer["size"]["data"]
                    self.assertEqual(answer["fill"]["data"], [answer["step"]["data"]] * step)
                    self.assertGreaterEqual(step, last)
                    last = step

        self.store(version(1))
        with ThreadPoolExecutor(4) as pool:
            readers = pool.map(read, range(4))
            for step in range(2, 41):
                self.store(version(step))
            list(readers)


class Plans(CacheCase):
    def test_feeds_and_fetches_in_any_sequence(self):
        nodes = {
            "x": placeholder(default=[[1, 2], [3, 4]]),
            "axis": placeholder(dtype="int32", default=0),
            "size": placeholder(dtype="int64", default=[-1]),
            "shape": op("shape", input=ref("x")),
            "ones": op("ones", shape=ref("shape")),
            "flat": op("reshape", tensor=ref("x"), shape=ref("size")),
            "sum": op("sum", input=op("exp", x=op("negative", x=ref("x"))), axis=ref("axis")),
            "parts": op("unstack", value=ref("x")),
        }
        self.set("small", [[5, 6]])
        self.set("large", [[1, 2, 3], [4, 5, 6]])
        sparse = {"dense_shape": [2, 2], "indices": [[0, 1]], "values": [5]}
        tensors = [
            None,
            7,
            [1, 2],
            [[1, 2]],
            [[1], [2]],
            [[5, 6], [7, 8]],
            [],
            [[1, 2], [3]],
            ["a"],
        ]
        tensors += [sparse, sparse | {"indices": [[0, 0], [1, 1]], "values": [1, 2]}]
        tensors += [typed("int8", [[1, 2], [3, 4]]), [[True, False], [True, True]]]
        tensors += [variable("small"), variable("large"), variable("large", slice="1:")]
        tensors += [variable("absent"), op("eye", num_rows=2), op("eye", num_rows=3)]
        fetches = [None, ["sum"], ["flat"], ["ones", "shape"], ["shape", "ones"], ["parts"], ["x"]]
        self.store(nodes)
        chance, statuses = random.Random(1), []
        for _ in range(400):
            feed = {
                "x": chance.choice(tensors),
                "axis": chance.choice([None, 0, -1, [0, 1]]),
                "size": chance.choice([None, [1, -1], [-1, 1]]),
            }
            given = [item for item in feed.items() if item[1] is not None]
            chance.shuffle(given)
            statuses.append(
                self.assert_as_if_posted(nodes, feed=dict(given), fetch=chance.choice(fetches))
            )
        self.assertGreater(statuses.count(200), 150)
        self.assertGreater(statuses.count(422), 20)

    def test_literals_follow_a_variables_dtype_and_shape(self):
        nodes = {
            "scaled": op("multiply", x=op("add", x=variable("v"), y=100), y=[200]),
            "tail": op("add", x=variable("v", slice="1:"), y=0.5),
            "zeros": op("zeros", shape=op("shape", input=variable("v"))),
        }
        self.store(nodes)
        values = [typed(dtype, [1, 2]) for dtype in ("float32", "uint8", "int8", "int64")]
        values += [[1, 2, 3], [[1, 2], [3, 4]], 1, ["a", "b"]]
        values += [
            {"dense_shape": [3], "indices": [[i] for i in range(n)], "values": [5] * n}
            for n in (1, 2)
        ]
        statuses = set()
        for value, fetch in itertools.product(values * 2, nodes):
            self.set("v", value)
            statuses.add(self.assert_as_if_posted(nodes, fetch=[fetch]))
        self.server.succeed("DELETE", "/variables/v")
        self.assertEqual(self.assert_as_if_posted(nodes), 404)
        self.assertEqual(statuses, {200, 422})

    def test_variables_whose_values_decide_a_shape(self):
        nodes = {
            "filled": op("shape", input=op("ones", shape=variable("v"))),
            "sliced": op("ones", shape=variable("v", slice="1:")),
            "named": variable("v"),
            "indirect": op("ones", shape=op("identity", input=ref("named"))),
            "aliased": ref("named"),
            "by_alias": op("ones", shape=ref("aliased")),
            "segments": op("segment_sum", data=[1, 2], segment_ids=variable("v")),
        }
        self.store(nodes)
        for sizes in [1, 2], [2, 3], [0, 1], [1, 2]:
            self.set("v", typed("int64", sizes))
            for fetch in nodes:
                self.assertEqual(self.assert_as_if_posted(nodes, fetch=[fetch]), 200)
            self.assertEqual(self.data("GET", f"{RUN}?fetch=filled"), {"filled": sizes})

    def test_a_variable_that_the_graph_writes(self):
        self.store({"rows": op("append", name="log", value=1), "n": op("size", input=ref("rows"))})
        for _ in range(2):
            self.assertEqual(
                [self.data("POST", RUN) for _ in range(3)], [{"n": n} for n in (1, 2, 3)]
            )
            self.server.succeed("DELETE", "/variables/log")
        for dtype in "int8", "float32", "int8":
            self.set("log", typed(dtype, [5]))
            rows = self.ok("POST", f"{RUN}?fetch=rows").json()["rows"]
            self.assertEqual(rows, typed(dtype, [5, 1]) | {"shape": [2]})

    def test_shapes_follow_the_variables(self):
        self.store({"y": op("transpose", x=variable("described"))})
        for rows in 1, 2, 1:
            self.set("described", [[0] * 3] * rows)
            shapes = self.ok("GET", "/graphs/g/shapes").json()["nodes"]
            self.assertEqual(shapes["y"]["shape"], [3, rows])

    def test_random_numbers_are_drawn_anew(self):
        self.store({"y": op("random_uniform", shape=[], dtype="float64")})
        self.assertEqual(len({self.data("GET", RUN)["y"] for _ in range(5)}), 5)


class Constants(CacheCase):
    def test_no_run_changes_them(self):
        numbers = list(range(5000))
        self.store({"y": op("negative", x=numbers), "z": op("assign", name="kept", value=numbers)})
        for _ in range(3):
            self.assertEqual(self.data("POST", RUN), {"y": [-n for n in numbers], "z": numbers})
            self.ok("POST", "/assign_add", {"name": "kept", "value": 1})

    def test_concurrent_runs_share_strings(self):
        words = ["plain", "esc\naped", "", "x" * 300]
        nodes = {
            "word": placeholder(dtype="string"),
            "same": op("identity", input=words),
            "column": op("reshape", tensor=words, shape=[-1, 1]),
            "picked": op("gather", params=words, indices=[3, 1]),
            "blank": op("identity", input=["", ""]),
            "none": op("identity", input=typed("string", [])),
            "default": placeholder(dtype="string", default=words),
            "joined": op("concat", values=[words, ref("word")], axis=0),
        }
        expected = {"same": words, "column": [[word] for word in words], "default": words}
        expected |= {"picked": [words[3], words[1]], "blank": ["", ""], "none": []}

        def run(number):
            with closing(Client(self.server.port)) as client:
                for step in range(15):
                    word = f"{number} {step}"
                    answer = client.succeed("POST", RUN, {"feed": {"word": [word]}}).json()
                    data = {name: tensor["data"] for name, tensor in answer.items()}
                    self.assertEqual(data, expected | {"joined": [*words, word]})

        for _ in range(4):
            self.store(nodes)
            with ThreadPoolExecutor(6) as pool:
                list(pool.map(run, range(6)))

    def test_a_plan_outlives_the_definition_that_it_was_made_from(self):
        """Two first runs each bind the graph, and either's parts may be the ones that are kept."""
        words = [f"word {i}" for i in range(3000)]

        def run(_):
            with closing(Client(self.server.port)) as client:
                return client.succeed("GET", RUN).json()["y"]["data"]

        for _ in range(10):
            self.store({"y": op("reverse", tensor=words, axis=[0])})
            with ThreadPoolExecutor(4) as pool:
                self.assertEqual(list(pool.map(run, range(8))), [words[::-1]] * 8)


class Memory(unittest.TestCase):
    def start(self, budget):
        self.server = self.enterContext(
            Server("--store", ":memory:", "--max-memory", budget, "--timeout", 600)
        )

    def result(self, path, body=None):
        (tensor,) = self.server.succeed("POST", path, body).json().values()
        return tensor["data"]

    def test_the_cache_gives_way(self):
        self.start("16M")
        for name in range(12):
            self.server.succeed("PUT", f"/graphs/g{name}", {"nodes": chain(2000)})
            self.assertEqual(self.result(f"/graphs/g{name}/run?0={name}"), 2000 + name)
        self.assertGreater(metric(self.server, "memory_used_bytes"), 8 * MIB)
        count = 13 * MIB // 8
        large = op("sum", input=op("range", limit=count, dtype="int64"))
        self.assertEqual(self.result("/run", {"nodes": {"y": large}}), count * (count - 1) // 2)
        wait_until(lambda: metric(self.server, "memory_used_bytes") < 3 * MIB)
        self.assertEqual(self.result("/graphs/g11/run?0=1"), 2001)

    def test_plans_for_ever_more_shapes_stay_within_it(self):
        self.start("8M")
        nodes = chain(300) | {"y": op("size", input=ref("300"))}
        self.server.succeed("PUT", "/graphs/g", {"nodes": nodes})
        for size in range(1, 200):
            self.assertEqual(self.result(RUN, {"feed": {"0": [0] * size}}), size)

    def test_old_versions_do_not_pile_up(self):
        self.start("256M")
        used = []
        for _ in range(10):
            self.server.succeed("PUT", "/graphs/g", {"nodes": chain(1000)})
            self.assertEqual(self.result(RUN), 1000)
            used.append(metric(self.server, "memory_used_bytes"))
        self.assertLess(used[-1], 1.5 * used[0])

    def test_twenty_thousand_posted_nodes_fit_in_64m(self):
        self.start("64M")
        self.assertEqual(self.result("/run", {"nodes": chain(20_000)}), 20_000)
        backwards = dict(reversed(chain(20_000).items()))
        self.assertEqual(self.result("/run", {"nodes": backwards}), 20_000)
