"""The Compose file, and the settings of its proxy and its Prometheus."""

import contextlib
import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path

import yaml

from tests.deploy.programs import attempt, run, running, send, status_of
from tests.support.harness import BINARY, ROOT, Client, Server, free_port
from tests.support.postgres import Cluster, binaries
from tests.support.probes import wait_until

DOCKER = ROOT / "docker"
SECRETS = {
    "TENSORD_API_KEY": "full",
    "TENSORD_READ_KEY": "read",
    "POSTGRES_PASSWORD": "p@ss/word",
    "DATABASE_PASSWORD": "it's \\ :another",
}
REPLICAS = ["tensord-1:8080", "tensord-2:8080"]


def compose_config(variables):
    """It reads the file, and calls no engine."""
    flags = ["--file", DOCKER / "compose.yaml", "--env-file", os.devnull]
    environment = {"PATH": os.environ["PATH"], **variables}
    return attempt("docker-compose", *flags, "config", "--format=json", env=environment)


class Compose(unittest.TestCase):
    def test_it_is_accepted_and_its_files_exist(self):
        done = compose_config(SECRETS)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        services = json.loads(done.stdout)["services"]
        for address in REPLICAS:
            replica = services[address.split(":")[0]]
            self.assertEqual(replica["environment"]["PGPASSWORD"], SECRETS["DATABASE_PASSWORD"])
            self.assertTrue(
                Path(replica["build"]["context"], replica["build"]["dockerfile"]).exists()
            )
        for service in services.values():
            for mount in service.get("volumes", []):
                self.assertTrue(mount["type"] == "volume" or Path(mount["source"]).is_file(), mount)

    def test_no_secret_has_a_default(self):
        for name in SECRETS:
            done = compose_config({**SECRETS, name: ""})
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(name, done.stderr)

    def test_prometheus_accepts_its_settings(self):
        text = (DOCKER / "prometheus.yml").read_text()
        (job,) = yaml.safe_load(text)["scrape_configs"]
        self.assertEqual(job["static_configs"], [{"targets": REPLICAS}])
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(ROOT / "config/alerts.yml", folder)
            Path(folder, "read-key").write_text("read")
            Path(folder, "prometheus.yml").write_text(text.replace("/run/secrets", folder))
            self.assertIn(
                "rules found", run("promtool", "check", "config", "prometheus.yml", cwd=folder)
            )

    def test_haproxy_accepts_its_settings_with_no_warning(self):
        run("haproxy", "-c", "-dW", "-f", DOCKER / "haproxy.cfg")


class Database(unittest.TestCase):
    """The services' commands and variables, on a cluster that is set up as the image does it."""

    def setUp(self):
        self.services = json.loads(compose_config(SECRETS).stdout)["services"]
        variables = self.services["postgres"]["environment"]
        user, self.root_password = variables["POSTGRES_USER"], variables["POSTGRES_PASSWORD"]
        self.cluster = Cluster(superuser=user)
        self.addCleanup(self.cluster.stop)
        self.cluster.sql(
            f"ALTER USER {user} PASSWORD '{self.root_password}'; CREATE DATABASE {user}"
        )

    def on_loopback(self, text):
        return text.replace("@postgres/", f"@127.0.0.1:{self.cluster.port}/")

    def make_role(self):
        service = self.services["database-role"]
        (program, *arguments), (mount,) = service["command"], service["volumes"]
        arguments = [
            self.on_loopback(a.replace(mount["target"], mount["source"])) for a in arguments
        ]
        run(binaries() / program, *arguments, env=service["environment"])

    @contextlib.contextmanager
    def replica(self, **changes):
        """Gives a function that sends a request with a key."""
        variables, port = self.services["tensord-1"]["environment"] | changes, free_port()
        variables["TENSORD_STORE"] = self.on_loopback(variables["TENSORD_STORE"])
        command = [BINARY, "--port", str(port)]
        with running(command, lambda: status_of(port, "/readyz") == 200, env=variables):
            yield lambda key, *request: send(port, *request, {"Authorization": f"Bearer {key}"})

    def test_a_replica_starts_as_an_ordinary_role(self):
        self.make_role()
        with self.replica() as as_key:
            for key, status in {"full": 201, "read": 403}.items():
                self.assertEqual(as_key(key, "PUT", "/variables/v", [1]).status, status)
            powers = self.cluster.sql(
                "SELECT DISTINCT rolsuper OR rolcreaterole OR rolcreatedb OR rolreplication"
                " FROM pg_stat_activity JOIN pg_roles ON oid = usesysid"
                " WHERE application_name LIKE 'tensord%'"
            )
        self.assertEqual(powers, [("f",)])
        self.assertNotIn(self.root_password, json.dumps(self.services["tensord-1"]))

    def test_the_role_takes_over_a_store_that_the_superuser_made(self):
        as_root = {"TENSORD_STORE": "postgresql://tensord@postgres/tensord"}
        with self.replica(**as_root, PGPASSWORD=self.root_password) as old:
            self.assertEqual(old("full", "PUT", "/variables/v", [1]).status, 201)
            self.make_role()
            with self.replica() as new:
                for as_key in old, new:
                    reply = as_key("full", "POST", "/append", {"name": "v", "value": 2})
                    self.assertEqual(reply.status, 200)
                self.make_role()
                self.assertEqual(new("read", "GET", "/variables/v", None).json()["data"], [1, 2, 2])


class Proxy(unittest.TestCase):
    @contextlib.contextmanager
    def proxy(self, *servers):
        """HAProxy on the stack's settings, with loopback for every address."""
        port = free_port()
        text = (DOCKER / "haproxy.cfg").read_text()
        moves = {name: f"127.0.0.1:{server.port}" for name, server in zip(REPLICAS, servers)}
        moves.update({"bind :8080": f"bind 127.0.0.1:{port}", "maxconn 8000": "maxconn 100"})
        moves.update({"resolvers containers": "", "parse-resolv-conf": ""})
        for old, new in moves.items():
            self.assertIn(old, text)
            text = text.replace(old, new)
        with tempfile.NamedTemporaryFile("w") as file:
            Path(file.name).write_text(text)
            with running(["haproxy", "-f", file.name], lambda: status_of(port, "/readyz") == 200):
                yield port

    def test_a_replica_that_is_stopping_is_left_out_before_it_goes(self):
        with Server("--shutdown-delay", 600) as leaving, Server() as staying:
            staying.send("PUT", "/variables/here", [1])
            with self.proxy(leaving, staying) as port:

                def statuses():
                    return {send(port, "GET", "/variables/here").status for _ in range(8)}

                wait_until(lambda: statuses() == {200, 404})
                leaving.process.terminate()
                wait_until(lambda: statuses() == {200})
                self.assertEqual(status_of(leaving.port, "/healthz"), 200)

    def test_a_watch_passes_through_event_by_event(self):
        with Server() as server, self.proxy(server, server) as port:
            send(port, "PUT", "/variables/v", [1])
            graph = {"nodes": {"m": {"op": "mean", "input": {"variable": "v"}}}, "fetch": ["m"]}
            self.assertEqual(send(port, "PUT", "/graphs/g", graph).status, 201)
            with contextlib.closing(Client(port)) as watcher:
                watcher.connection.request("GET", "/graphs/g/watch")
                events = (line for line in watcher.connection.getresponse() if line[:5] == b"data:")
                for value in (1, 2, 3):
                    self.assertIn(b'"data":%d.0' % value, next(events))
                    send(port, "PUT", "/variables/v", [value + 1])
