"""What the chart renders and refuses, and whether the server starts on it."""

import base64
import contextlib
import re
import tempfile
import unittest
from pathlib import Path

from tests.deploy.chart import CHART, KEYS, URL, VARIANTS, helm, pod_template, render
from tests.deploy.programs import attempt, run, running, send, status_of
from tests.support.harness import BINARY, free_port
from tests.support.postgres import Cluster


class Rendering(unittest.TestCase):
    def test_every_variant_passes_the_linter(self):
        for name, values in {"default": {}, **VARIANTS}.items():
            with self.subTest(name):
                self.assertIn("0 chart(s) failed", helm("lint", "--strict", values=values))

    def test_it_names_the_servers_version(self):
        version = re.search(r"appVersion: (.*)", (CHART / "Chart.yaml").read_text())[1]
        self.assertEqual(run(BINARY, "--version"), f"tensord {version}\n")

    def test_values_that_cannot_work_are_refused(self):
        for values, reason in [
            ({"replicas": 2}, "SQLite serves one replica"),
            ({"autoscaling": {"enabled": True}}, "SQLite serves one replica"),
            ({"auth": {}}, "there is no key"),
            ({"auth": {"metricsKey": "m"}}, "there is no key"),
            ({"auth": {"apiKeys": ["a"], "disabled": True}}, "exclude each other"),
            ({"auth": {"readKeys": ["a"], "existingSecret": "s"}}, "exclude each other"),
            ({"auth": {"metricsKey": "m", "existingSecret": "s"}}, "exclude each other"),
            ({"auth": {"apiKeys": ["a"]}, "serviceMonitor": {"enabled": True}}, "metricsKey"),
            ({"auth": {"apiKeys": ["a,b"]}}, "apiKeys"),
            ({"auth": {"apiKeys": [""]}}, "apiKeys"),
            ({"postgresql": {"url": URL, "existingSecret": "s"}}, "exclude each other"),
            ({"postgresql": {"url": "/data/tensord.db"}, "replicas": 2}, "url"),
            ({"settings": {"store": ":memory:"}}, "store"),
            ({"extraEnv": [{"name": "TENSORD_NO_AUTH", "value": "1"}]}, "TENSORD_NO_AUTH"),
            ({"ingress": {"enabled": True}}, "ingress.host"),
            ({"replicaCount": 2}, "replicaCount"),
        ]:
            with self.subTest(values):
                done = helm("template", "t", values={"auth": KEYS, **values}, runner=attempt)
                self.assertNotEqual(done.returncode, 0)
                self.assertIn(reason, done.stderr)

    def test_sqlite_has_one_pod_of_a_stateful_set_and_keeps_its_volume(self):
        objects = render(VARIANTS["sqlite"])
        self.assertEqual(
            set(objects), {"StatefulSet", "PersistentVolumeClaim", "Secret", "Service"}
        )
        self.assertEqual(objects["StatefulSet"]["spec"]["replicas"], 1)
        annotations = objects["PersistentVolumeClaim"]["metadata"]["annotations"]
        self.assertEqual(annotations["helm.sh/resource-policy"], "keep")
        self.assertIs(pod_template(objects)["spec"]["enableServiceLinks"], False)

    def test_an_upgrade_leaves_the_count_to_the_autoscaler(self):
        self.assertEqual(render(VARIANTS["replicas"])["Deployment"]["spec"]["replicas"], 3)
        self.assertNotIn("replicas", render(VARIANTS["everything"])["Deployment"]["spec"])

    def test_the_url_reaches_the_pod_only_through_the_secret(self):
        objects = render(VARIANTS["replicas"])
        (container,) = pod_template(objects)["spec"]["containers"]
        self.assertEqual(environment_of(container, secret_of(objects))["TENSORD_STORE"], URL)
        self.assertNotIn("--store=", str(container["args"]))
        self.assertNotIn("p%40ss", str(objects))

    def test_the_grace_period_outlasts_the_shutdown(self):
        objects = render({"auth": KEYS, "settings": {"timeout": 600.5, "shutdown-delay": 20}})
        grace = pod_template(objects)["spec"]["terminationGracePeriodSeconds"]
        self.assertGreater(grace, 600.5 + 20 + 5)


def secret_of(objects):
    data = objects["Secret"]["data"] if "Secret" in objects else {}
    return {name: base64.b64decode(text).decode() for name, text in data.items()}


def environment_of(container, secret):
    keys = {
        each["name"]: each["valueFrom"]["secretKeyRef"]["key"] for each in container["env"] or []
    }
    return {name: secret[key] for name, key in keys.items() if key in secret}


class Container(unittest.TestCase):
    @contextlib.contextmanager
    def started(self, values):
        """Does the kubelet's part, on loopback, and with scratch folders for the mounts."""
        objects = render(values)
        pod, secret, port = pod_template(objects)["spec"], secret_of(objects), free_port()
        (container,) = pod["containers"]
        (named_port,) = container["ports"]
        volumes = {volume["name"]: volume for volume in pod["volumes"]}
        moves = {f"--port={named_port['containerPort']}": f"--port={port}"}
        moves["--host=0.0.0.0"] = "--host=127.0.0.1"
        self.assertEqual("--no-auth" in container["args"], "disabled" in values["auth"])

        with tempfile.TemporaryDirectory() as scratch:
            for mount in container["volumeMounts"]:
                folder = Path(scratch) / mount["name"]
                folder.mkdir()
                moves[f"={mount['mountPath']}/"] = f"={folder}/"
                for item in volumes[mount["name"]].get("secret", {}).get("items", []):
                    (folder / item["path"]).write_text(secret[item["key"]])
            arguments = container["args"]
            for old, new in moves.items():
                self.assertIn(old, " ".join(arguments))
                arguments = [argument.replace(old, new) for argument in arguments]

            def passes(probe):
                self.assertEqual(container[probe]["httpGet"]["port"], named_port["name"])
                return status_of(port, container[probe]["httpGet"]["path"]) == 200

            environment = environment_of(container, secret)
            with running([BINARY, *arguments], lambda: passes("startupProbe"), env=environment):
                self.assertTrue(passes("livenessProbe") and passes("readinessProbe"))
                yield port

    def test_it_starts_with_every_setting_and_each_key_has_its_rights(self):
        settings = {
            "timeout": 2.5,
            "heartbeat": 5,
            "threads": 2,
            "isa": "baseline",
            "store-connections": 3,
            "max-body": "1M",
            "max-memory": 2_000_000_000,
            "max-store": "1G",
            "max-connections": 100,
            "min-rate": "1K",
            "cors-origin": ["https://a.test", "https://b.test"],
            "log-level": "off",
        }
        with self.started({"auth": KEYS, "settings": settings}) as port:

            def as_key(key, *request):
                return send(port, *request, {"Authorization": f"Bearer {key}"})

            for key, status in {"full-1": 201, "full-2": 200, "read": 403, "metrics": 403}.items():
                self.assertEqual(as_key(key, "PUT", "/variables/v", [1]).status, status, key)
            self.assertEqual(status_of(port, "/ops"), 401)
            metrics = as_key("metrics", "GET", "/metrics", None).body
            self.assertIn(b"\ntensord_memory_limit_bytes 2000000000\n", metrics)

    def test_replicas_share_the_database(self):
        values = {**VARIANTS["replicas"], "postgresql": {"url": Cluster().url()}}
        key = {"Authorization": "Bearer full-1"}
        with self.started(values) as first, self.started(values) as second:
            self.assertEqual(send(first, "PUT", "/variables/v", [7], key).status, 201)
            self.assertEqual(send(second, "GET", "/variables/v", None, key).json()["data"], [7])

    def test_it_starts_with_no_key_when_told(self):
        with self.started(VARIANTS["keyless"]) as port:
            self.assertEqual(send(port, "POST", "/mean", {"input": [1, 3]}).json()["data"], 2)
