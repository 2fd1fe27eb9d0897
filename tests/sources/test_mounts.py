"""A source's arrays are read-only variables, wherever a variable can be read."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.sources.mounting import MountTest, listed, run, write_netcdf
from tests.support.described import Description
from tests.support.events import Events
from tests.support.harness import Client, Server, refusal
from tests.support.postgres import new_schema, schema_url

ERA = r"""
dimensions: time = 3; lat = 2; none = UNLIMITED;
variables:
  short air(time, lat); air:scale_factor = 0.5; air:_FillValue = -1s; air:units = "K";
    air:valid_range = 0.1, Infinity;
  int time(time); time:units = "days since 2024-01-01";
  int air.flags(lat);
  int wind\ speed(lat);
  int wind+speed(time);
  int air_flags(time);
  int air\ flags(lat);
  int empty(none, lat);
data:
  air = 2, 4, 6, 8, 10, -1; time = 0, 1, 2; air.flags = 7, 8; wind\ speed = 5, 6;
group: ocean { group: deep { variables: int salt(lat); data: salt = 34, 35; } }
"""
AIR = {"variable": "era.air", "slice": ":2"}


class MountedTest(MountTest):
    def setUp(self):
        super().setUp()
        self.file = write_netcdf(self.folder / "era.nc", ERA)


class ChunksTest(MountTest):
    def test_an_array_in_chunks_is_listed_with_their_shape(self):
        cdl = "dimensions: y = 6; x = 5; variables: int a(y, x), b(y, x); a:_ChunkSizes = 4, 2;"
        entries = listed(self.serve({"f": write_netcdf(self.folder / "f.nc", cdl)}))
        self.assertEqual(entries["f.a"]["chunks"], [4, 2])
        self.assertNotIn("chunks", entries["f.b"])


class ReadTest(MountedTest):
    def setUp(self):
        super().setUp()
        self.server = self.serve({"era": self.file, "map": self.file})

    def test_every_way_to_read_a_variable_reads_an_array(self):
        send = self.server.send
        self.assert_gives(send("GET", "/variables/era.air?slice=1::-1,1"), [4, 2])
        self.assert_gives(send("GET", "/variables/era.empty"), [])
        self.assert_gives(send("POST", "/sum", {"input": AIR}), 10)
        self.assert_gives(run(self.server, "x.sum()", feed={"x": AIR}), 10)
        graph = {"nodes": {"out": {"op": "sum", "input": AIR, "axis": 0}}}
        self.assertEqual(send("POST", "/run", graph).json()["out"]["data"], [4, 6])
        self.server.succeed("PUT", "/graphs/g", graph)
        self.assertEqual(send("GET", "/graphs/g/run").json()["out"]["data"], [4, 6])
        self.assertEqual(send("GET", "/graphs/g/shapes").json()["nodes"]["out"]["shape"], [2])
        inferred = self.server.succeed("POST", "/v2/models/graph.g/infer", {"inputs": []})
        self.assertEqual(inferred.json()["outputs"][0]["data"], [4, 6])

    def test_programs_name_arrays_as_attributes_or_items(self):
        for code, expected in {
            "era.air[0]": [1, 2],
            "variables['era.air'][0]": [1, 2],
            "era['air'][0]": [1, 2],
            "era.air.T[0]": [1, 3, 5],
            "np.nansum(era.air) + era.air.shape[0]": 18,
            "era.ocean.deep.salt.sum()": 69,
            "era.wind_speed + variables['era.air.flags'] + era.air[0]": [13, 16],
            "era.time[1:]": ["2024-01-02T00:00:00.000000000", "2024-01-03T00:00:00.000000000"],
            "def f(i: int = 1):\n    return era.air[i]": [3, 4],
            "map.air[0]": [1, 2],
            "era.air[0] if True else era.absent": [1, 2],
            "era = np.arange(3)\nera.T": [0, 1, 2],
        }.items():
            with self.subTest(code):
                self.assert_gives(run(self.server, code), expected)
        self.assert_gives(run(self.server, "era.T", feed={"era": [7]}), [7])

    def test_a_result_can_be_stored(self):
        self.server.succeed("POST", "/run", {"code": "td.assign('first', era.air[0])"})
        self.assert_gives(run(self.server, "first + era.air[1]"), [4, 6])

    def test_a_misspelt_name_gets_a_suggestion(self):
        advice = 'Did you mean "era.time"?'
        self.assert_refused(self.server.send("GET", "/variables/era.tme"), 404, advice)
        for code in "era.tme", "era.tme.shape", "variables['era.tme']":
            self.assert_refused(run(self.server, code), 422, advice)
        self.assert_refused(run(self.server, "era.ocean.deep.slat"), 422, '"era.ocean.deep.salt"')

    def test_a_group_is_no_array(self):
        for name in "era", "era.ocean":
            self.assert_refused(self.server.send("GET", f"/variables/{name}"), 404, "is a group")
        self.assert_refused(run(self.server, "era.mean()"), 422, "as era.NAME")
        self.assert_refused(run(self.server, "ds = era\nds.air"), 422, "as era.NAME")
        self.assertEqual(run(self.server, "era").status, 422)
        self.assertEqual(self.server.send("GET", "/tables/era.air").status, 422)
        for name in "era.", "era..air", "era.air.", "era...etc.passwd":
            self.assertEqual(self.server.send("GET", f"/variables/{name}").status, 404)

    def test_nothing_under_its_name_is_written(self):
        for name in "era", "era.air", "era.new":
            for method, path, body in [
                ("PUT", f"/variables/{name}", [1]),
                ("DELETE", f"/variables/{name}", None),
                ("PUT", f"/tables/{name}", {"a": [1]}),
                ("DELETE", f"/tables/{name}", None),
                ("POST", "/assign", {"name": name, "value": [1]}),
                ("POST", "/run", {"code": f"td.assign('{name}', 1)"}),
            ]:
                self.assert_refused(self.server.send(method, path, body), 403, "read-only")
        self.server.succeed("PUT", "/variables/era5", [1])

    def test_the_listing_merges_arrays_with_variables(self):
        for name in "a", "f":
            self.server.succeed("PUT", f"/variables/{name}", [1])
        reply = self.server.succeed("GET", "/variables")
        variables = listed(self.server)
        self.assertEqual(list(variables), sorted(variables))
        arrays = "air", "air.flags", "air_flags", "empty", "ocean.deep.salt", "time", "wind_speed"
        self.assertEqual(
            [name for name in variables if not name.startswith("map.")],
            ["a", *(f"era.{name}" for name in arrays), "f"],
        )
        self.assertEqual(
            variables["era.air"],
            {"name": "era.air", "dtype": "float64", "shape": [3, 2], "source": "era"}
            | {"dimensions": ["time", "lat"]}
            | {"attributes": {"units": "K", "valid_range": [0.1, "Infinity"]}},
        )
        for name in "era.air_flags", "era.wind_speed":  # which two arrays would each have
            shape = self.server.succeed("GET", f"/variables/{name}").json()["shape"]
            self.assertEqual(variables[name]["shape"], shape)
        self.assertEqual(variables["era.time"]["dtype"], "datetime64[ns]")
        self.assertEqual(reply.json()["sources"], [{"name": "era"}, {"name": "map"}])
        self.assertNotIn(str(self.folder).encode(), reply.body)
        description = Description(self.server.send("GET", "/openapi.json").json())
        self.assertIsNone(description.answer_fault("GET", "/variables", reply))

    def test_no_answer_can_be_cached(self):
        self.server.succeed("PUT", "/graphs/g", {"code": "era.air[0]"})
        for path in "/variables/era.air", "/graphs/g/run", "/run?code=era.air":
            reply = self.server.send("GET", path, None, {"If-None-Match": "*"})
            self.assertEqual((reply.status, reply.headers["ETag"]), (200, None))
            self.assertEqual(reply.headers["Cache-Control"], "no-store")
        reply = self.server.send("GET", "/variables/era.air", None, {"If-Match": '"0"'})
        self.assert_refused(reply, 412, "has no ETag")

    def test_graphs_that_use_an_array_are_found(self):
        self.server.succeed("PUT", "/graphs/g", {"code": "era['air'] + x.T"})
        for name, count in {"era.air": 1, "era.time": 0, "x": 1, "x.T": 0}.items():
            graphs = self.server.succeed("GET", f"/graphs?uses={name}").json()["graphs"]
            self.assertEqual(len(graphs), count, name)

    def test_a_watch_is_refused(self):
        with closing(Events(self.server.port, "/watch?code=era.air")) as events:
            name, problem = events.next()
        self.assertEqual(name, "problem")
        self.assertIn("cannot be watched", problem["detail"])

    def test_more_clients_than_a_source_takes_at_once_are_all_answered(self):
        def ask(_):
            with closing(Client(self.server.port)) as client:
                return run(client, "era.air[0] + map.air[1]").json()["result"]["data"]

        with ThreadPoolExecutor(80) as pool:
            self.assertEqual(list(pool.map(ask, range(160))), [[4, 6]] * 160)


class StartTest(MountedTest):
    def test_a_wrong_source_stops_the_start(self):
        (self.folder / "text").write_text("not NetCDF")
        for sources, words in [
            (["era"], "not NAME=LOCATION"),
            (["era="], "not NAME=LOCATION"),
            ([f"e.ra={self.file}"], "not NAME=LOCATION"),
            ([f"np={self.file}"], "programs already use that name"),
            ([f"era={self.file}"] * 2, "two sources have that name"),
            ([f"era={self.folder}/absent"], "absent: No such file"),
            ([f"era={self.folder}/text"], "is not NetCDF"),
        ]:
            status, printed = refusal(*(f"--source={source}" for source in sources))
            self.assertEqual(status, 1, printed)
            self.assertIn(words, printed)

    def test_the_config_file_and_the_environment_mount_too(self):
        config = self.folder / "config.json"
        config.write_text(json.dumps({"source": [f"a={self.file}", f"b={self.file}"]}))
        environment = ["env", f"TENSORD_SOURCE=a={self.file},b={self.file}"]
        for server in Server("--config", config), Server(prefix=environment):
            with server:
                self.assert_gives(run(server, "a.air[0] + b.air[0]"), [2, 4])

    def test_a_source_may_not_hide_a_stored_variable(self):
        for name in "era", "era.old":
            store = self.folder / f"{name}.db"
            with Server("--store", store) as server:
                for stored in name, "era-5", "era5":
                    server.succeed("PUT", f"/variables/{stored}", [1])
            status, printed = refusal("--store", store, f"--source=era={self.file}")
            self.assertEqual(status, 1)
            self.assertIn(f'would hide the stored variable "{name}"', printed)
            server = self.serve({"er": self.file}, "--store", store)
            self.assert_gives(server.send("GET", f"/variables/{name}"), [1])

    def test_a_scoped_key_reads_only_through_its_graph(self):
        keys = self.folder / "keys"
        keys.write_text("public-key-0123456789 graphs=g\n")
        server = self.serve({"era": self.file}, "--read-key-file", keys, "--api-key", "full")
        server.succeed("PUT", "/graphs/g", {"code": "era.air[0]"}, {"Authorization": "Bearer full"})
        server.headers = {"Authorization": "Bearer public-key-0123456789"}
        self.assert_gives(server.send("GET", "/graphs/g/run"), [1, 2])
        self.assertEqual(server.send("GET", "/graphs/g/run?era=1").status, 403)
        self.assertEqual(server.send("GET", "/variables/era.air").status, 403)

    def test_libnetcdf_is_loaded_only_for_a_file(self):
        for sources in {}, {"era": self.file}:
            with open(f"/proc/{self.serve(sources).process.pid}/maps") as maps:
                self.assertEqual("libnetcdf" in maps.read(), bool(sources))


class SharedStoreTest(MountedTest):
    def test_a_name_that_another_replica_stores_is_not_hidden(self):
        store = "--store", schema_url(new_schema())
        plain, mounting = self.serve({}, *store), self.serve({"era": self.file}, *store)
        self.assert_gives(run(mounting, "era.air[0]"), [1, 2])
        plain.succeed("PUT", "/variables/era.air", [9])
        self.assert_refused(run(mounting, "era.air[0]"), 502, "is a stored variable")
        self.assert_gives(run(plain, "variables['era.air']"), [9])
        self.assertIn("would hide", refusal(*store, f"--source=era={self.file}")[1])


class StalledSourceTest(MountedTest):
    def test_it_holds_up_only_its_own_readers(self):
        silent = self.enterContext(socket.create_server(("127.0.0.1", 0), backlog=512))
        location = f"http://127.0.0.1:{silent.getsockname()[1]}/secret"
        server = self.serve({"era": self.file, "far": location}, "--timeout", 100)
        for _ in range(250):  # more than there are threads for requests
            waiting = self.enterContext(closing(Client(server.port)))
            waiting.connection.request("GET", "/variables/far.air")
        reply = server.succeed("GET", "/variables")
        self.assertIn("era.air", [variable["name"] for variable in reply.json()["variables"]])
        self.assertIn("error", reply.json()["sources"][1])
        self.assertNotIn(b"secret", reply.body)
        server.succeed("PUT", "/variables/x", [1, 1])
        self.assert_gives(run(server, "era.air[0] + x"), [2, 3])
