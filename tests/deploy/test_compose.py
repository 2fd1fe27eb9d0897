"""The Compose file, and the settings of its proxy and its Prometheus."""

import contextlib
import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path

import yaml
from harness import BINARY, ROOT, Client, Server, free_port
from postgres import Cluster
from probes import wait_until
from programs import attempt, run, running, send, status_of

DOCKER = ROOT / "docker"
SECRETS = {"TENSORD_API_KEY": "full", "TENSORD_READ_KEY": "read", "POSTGRES_PASSWORD": "p@ss/word"}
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
            self.assertEqual(replica["environment"]["PGPASSWORD"], SECRETS["POSTGRES_PASSWORD"])
            self.assertTrue(
                Path(replica["build"]["context"], replica["build"]["dockerfile"]).exists()
            )
        for service in services.values():
            for mount in service.get("volumes", []):
                self.assertTrue(mount["type"] == "volume" or Path(mount["source"]).is_file(), mount)

    def test_a_replica_starts_on_its_variables(self):
        services = json.loads(compose_config(SECRETS).stdout)["services"]
        database, port = Cluster(), free_port()
        owner = services["postgres"]["environment"]
        user, password = owner["POSTGRES_USER"], owner["POSTGRES_PASSWORD"]
        database.sql(
            f"CREATE USER {user} PASSWORD '{password}'; CREATE DATABASE {user} OWNER {user}"
        )
        variables = services["tensord-1"]["environment"]
        url = variables["TENSORD_STORE"]
        self.assertIn("@postgres/", url)
        variables["TENSORD_STORE"] = url.replace("@postgres/", f"@127.0.0.1:{database.port}/")
        command = [BINARY, "--port", str(port)]
        with running(command, lambda: status_of(port, "/readyz") == 200, env=variables):
            for key, status in {"full": 201, "read": 403}.items():
                reply = send(port, "PUT", "/variables/v", [1], {"Authorization": f"Bearer {key}"})
                self.assertEqual(reply.status, status)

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
