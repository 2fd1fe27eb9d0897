"""Certificates that openssl makes, and a client of HTTPS."""

import http.client
import ssl
import subprocess

from tests.support.harness import Client

FOR_LOOPBACK = "-addext subjectAltName=IP:127.0.0.1"


def openssl(folder, command):
    subprocess.run(["openssl", *command.split()], cwd=folder, capture_output=True, check=True)


def make_certificate(folder, name, options=""):
    openssl(
        folder,
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
        f"-subj /CN={name} -keyout {name}.key -out {name}.pem {options}",
    )


def self_signed(folder):
    """The flags of a server on loopback, and an SSL context that trusts it."""
    make_certificate(folder, "own", FOR_LOOPBACK)
    flags = ["--tls-cert", folder / "own.pem", "--tls-key", folder / "own.key"]
    return flags, ssl.create_default_context(cafile=folder / "own.pem")


class SecureClient(Client):
    def __init__(self, port, context):
        self.connection = http.client.HTTPSConnection(
            "127.0.0.1", port, timeout=120, context=context
        )
