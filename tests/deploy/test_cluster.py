"""The chart against a real kube-apiserver and etcd. There is no kubelet, so no pod runs."""

import contextlib
import json
import re
import secrets
import tempfile
import unittest
from pathlib import Path

from tests.deploy.chart import ENVIRONMENT, KEYS, VARIANTS, helm, pod_template, render
from tests.deploy.programs import attempt, run, running, status_of
from tests.support.harness import ROOT, free_port
from tests.support.probes import wait_until

HERE = Path(__file__).resolve().parent
GATE = "MaxUnavailableStatefulSet"  # on by default in Kubernetes 1.35.0 to 1.35.3


def etcd(folder, port, peer_port):
    clients, peers = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{peer_port}"
    command = [
        *("etcd", "--data-dir", folder / "etcd", "--initial-cluster", f"default={peers}"),
        *("--listen-client-urls", clients, "--advertise-client-urls", clients),
        *("--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers),
    ]
    return running(command, lambda: status_of(port, "/health") == 200, env=ENVIRONMENT)


def api_server(folder, port, etcd_port, is_ready):
    """Writes folder/kubeconfig, for its one user."""
    token, key, certificate = secrets.token_hex(), folder / "key", folder / "certificate"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    run("openssl", *request.split(), "-keyout", key, "-out", certificate)
    (folder / "tokens").write_text(f"{token},test,test,system:masters\n")
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(certificate)}
    kubeconfig = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "kubeconfig").write_text(json.dumps(kubeconfig))
    flags = {
        "etcd-servers": f"http://127.0.0.1:{etcd_port}",
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "endpoint-reconciler-type": "none",
        "secure-port": port,
        "tls-cert-file": certificate,
        "tls-private-key-file": key,
        "token-auth-file": folder / "tokens",
        "authorization-mode": "RBAC",
        "service-account-issuer": cluster["server"],
        "service-account-key-file": key,
        "service-account-signing-key-file": key,
        "service-cluster-ip-range": "10.0.0.0/24",
        "feature-gates": f"{GATE}=true",
        "disable-admission-plugins": "ServiceAccount",  # no controller runs to make the accounts
    }
    command = ["kube-apiserver", *(f"--{name}={value}" for name, value in flags.items())]
    return running(command, is_ready, env=ENVIRONMENT)


def pod_of(objects):
    """The standard only warns of a workload's template, and is enforced on its pods."""
    spec = pod_template(objects)["spec"]
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "pod"}, "spec": spec}


class Cluster(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        stack = contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cls.kubeconfig = f"--kubeconfig={folder}/kubeconfig"
        port, etcd_port, peer_port = free_port(), free_port(), free_port()

        def answers(*arguments):
            return cls.kubectl(*arguments, runner=attempt).returncode == 0

        stack.enter_context(etcd(folder, etcd_port, peer_port))
        stack.enter_context(
            api_server(folder, port, etcd_port, lambda: answers("get", "--raw=/readyz"))
        )
        cls.kubectl("create", "-f", HERE / "service-monitor-crd.yaml")
        wait_until(lambda: answers("get", "servicemonitors"))
        wait_until(lambda: answers("get", "namespace", "default"))
        cls.kubectl(
            "label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted"
        )

    @classmethod
    def kubectl(cls, *arguments, runner=run, **options):
        return runner("kubectl", cls.kubeconfig, *arguments, env=ENVIRONMENT, **options)

    def submit(self, *objects):
        flags = ("--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f", "-")
        text = "".join(map(json.dumps, objects))
        return self.kubectl("create", *flags, input=text, runner=attempt)

    def test_it_accepts_every_variant(self):
        for name, values in VARIANTS.items():
            with self.subTest(name):
                objects = render(values, release=name.ljust(53, "x"))  # the longest that Helm takes
                done = self.submit(pod_of(objects), *objects.values())
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertEqual(done.stdout.count(" created "), len(objects) + 1)

    def test_it_rejects_what_is_broken(self):
        objects = render(VARIANTS["everything"])
        objects["Deployment"]["spec"]["replica"] = 1
        objects["ServiceMonitor"]["spec"]["endpoints"][0]["bearer"] = "key"
        as_root = render({"auth": KEYS, "podSecurityContext": {"runAsUser": 0}})
        for broken, reason in [
            (objects["Deployment"], 'unknown field "spec.replica"'),
            (objects["ServiceMonitor"], 'unknown field "spec.endpoints[0].bearer"'),
            (pod_of(as_root), "violates PodSecurity"),
        ]:
            done = self.submit(broken)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(reason, done.stderr)

    def upgrade(self, release, auth):
        """Gives the template of the release's pods."""
        helm("upgrade", "--install", self.kubeconfig, release, values={"auth": auth})
        return self.kubectl("get", "statefulset", release, "-o", "jsonpath={.spec.template}")

    def test_an_upgrade_replaces_the_pods_only_if_a_key_changed(self):
        first = self.upgrade("tensord-own", {"apiKeys": ["a"]})
        self.assertEqual(self.upgrade("tensord-own", {"apiKeys": ["a"]}), first)
        self.assertNotEqual(self.upgrade("tensord-own", {"apiKeys": ["b"]}), first)

    def test_so_it_does_with_an_existing_secret(self):
        self.kubectl("create", "secret", "generic", "keys", "--from-literal=api-keys=a")
        first = self.upgrade("tensord-given", {"existingSecret": "keys"})
        self.assertEqual(self.upgrade("tensord-given", {"existingSecret": "keys"}), first)
        self.kubectl("patch", "secret", "keys", "-p", '{"stringData": {"api-keys": "b"}}')
        self.assertNotEqual(self.upgrade("tensord-given", {"existingSecret": "keys"}), first)

    def run_controller(self, has_gate):
        """The controller of StatefulSets. With no kubelet every pod is as one of a bad release."""
        command = ["kube-controller-manager", self.kubeconfig, "--controllers=statefulset"]
        command += ["--leader-elect=false", "--secure-port=0", f"--feature-gates={GATE}={has_gate}"]
        self.enterContext(running(command, lambda: True, env=ENVIRONMENT))

    def field(self, kind, name, path):
        return self.kubectl("get", kind, name, "--ignore-not-found", "-o", f"jsonpath={{{path}}}")

    def await_pod(self, release, tag):
        image = f"tensord:{tag}"
        wait_until(lambda: self.field("pod", f"{release}-0", ".spec.containers[0].image") == image)

    def apply(self, release, tag, version):
        values = {"auth": KEYS, "image": {"tag": tag}}
        objects = render(values, release, flags=[f"--kube-version={version}"])
        self.kubectl("apply", "-f", "-", input=json.dumps(objects["StatefulSet"]))

    def test_a_rollback_replaces_a_pod_that_never_became_ready(self):
        self.run_controller(has_gate=False)
        release = "tensord-back"
        for tag in "good", "bad":
            values = {"auth": KEYS, "image": {"tag": tag}}
            helm("upgrade", "--install", self.kubeconfig, release, values=values)
            self.await_pod(release, tag)
        run("helm", "rollback", self.kubeconfig, release, env=ENVIRONMENT)
        self.await_pod(release, "good")

    def test_so_does_an_upgrade_where_the_gate_is_on_by_default(self):
        self.run_controller(has_gate=True)
        for tag in "bad", "good":
            self.apply("tensord-gated", tag, "v1.35.3-vendor.1")
            self.await_pod("tensord-gated", tag)

    def test_the_manual_frees_a_pod_where_the_gate_was_turned_on(self):
        self.run_controller(has_gate=True)
        self.apply("tensord", "bad", "v1.36.0")
        self.await_pod("tensord", "bad")
        self.apply("tensord", "good", "v1.36.0")
        wait_until(
            lambda: self.field("statefulset", "tensord", ".status.observedGeneration") == "2"
        )
        self.await_pod("tensord", "bad")
        manual = (ROOT / "docs/deploying.md").read_text("utf-8")
        self.kubectl(*re.search(r"`kubectl (delete pod .*?)`", manual)[1].split())
        self.await_pod("tensord", "good")
