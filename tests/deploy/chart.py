"""The Helm chart, and sets of values for it."""

import atexit
import json
import os
import shutil
import tempfile

import yaml

from tests.deploy.programs import run
from tests.support.harness import ROOT

CHART = ROOT / "docker/helm/tensord"

# With no kubeconfig and none of a pod's variables, no program here can find a cluster of yours.
ENVIRONMENT = {"PATH": os.environ["PATH"], "HOME": tempfile.mkdtemp(), "KUBECONFIG": os.devnull}
atexit.register(shutil.rmtree, ENVIRONMENT["HOME"])

KEYS = {"apiKeys": ["full-1", "full-2"], "readKeys": ["read"], "metricsKey": "metrics"}
URL = "postgresql://tensord:p%40ss@database/tensord"
VARIANTS = {
    "sqlite": {"auth": KEYS},
    "keyless": {
        "auth": {"disabled": True},
        "persistence": {"existingClaim": "mine"},
        "serviceMonitor": {"enabled": True},
    },
    "replicas": {"auth": KEYS, "postgresql": {"url": URL}, "replicas": 3},
    "everything": {
        "image": {"repository": "team/tensord", "tag": "1", "pullSecrets": ["pull"]},
        "auth": {"existingSecret": "keys"},
        "postgresql": {"existingSecret": "database"},
        "settings": {"store-connections": 4},
        "autoscaling": {"enabled": True},
        "disruptionBudget": {"maxUnavailable": "25%"},
        "service": {"type": "NodePort", "port": 80, "annotations": {"a": "b"}},
        "ingress": {
            "enabled": True,
            "className": "c",
            "host": "*.tensord.test",
            "tlsSecret": "tls",
        },
        "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
        "podAnnotations": {"note": 'a: "b"\nc'},
        "nodeSelector": {"kubernetes.io/arch": "arm64"},
        "tolerations": [{"key": "compute", "operator": "Exists"}],
        "extraEnv": [{"name": "PGSSLROOTCERT", "value": "/ca/ca.crt"}],
        "extraVolumes": [{"name": "ca", "secret": {"secretName": "ca"}}],
        "extraVolumeMounts": [{"name": "ca", "mountPath": "/ca"}],
    },
}


def helm(*arguments, values, runner=run):
    command = ["helm", *arguments, CHART, "--values", "-"]
    return runner(*command, input=json.dumps(values), env=ENVIRONMENT)


def render(values, release="tensord", flags=()):
    """The objects, by kind."""
    documents = yaml.safe_load_all(helm("template", release, *flags, values=values))
    return {document["kind"]: document for document in documents if document}


def pod_template(objects):
    return (objects.get("Deployment") or objects["StatefulSet"])["spec"]["template"]
