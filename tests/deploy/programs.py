"""Runs the programs that a deployment is made of."""

import contextlib
import http.client
import subprocess
import tempfile

from tests.support.harness import Client
from tests.support.probes import wait_until


def attempt(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def run(*command, **options):
    """Gives the command's output, or fails with the end of all that it printed."""
    done = attempt(*command, **options)
    assert done.returncode == 0, (
        f"{command} exited with {done.returncode}:\n{done.stdout[-4000:]}{done.stderr[-4000:]}"
    )
    return done.stdout


def send(port, *request):
    """One request, on a connection of its own."""
    with contextlib.closing(Client(port)) as client:
        return client.send(*request)


def status_of(port, path):
    """None if nothing answers."""
    try:
        return send(port, "GET", path).status
    except (OSError, http.client.HTTPException):
        return None


@contextlib.contextmanager
def running(command, is_ready, **options):
    """Gives the process once it is ready, and kills it afterwards."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        try:
            wait_until(lambda: process.poll() is not None or is_ready(), seconds=300)
            if process.poll() is not None:
                log.seek(0)
                raise AssertionError(f"{command} ended: {log.read()[-4000:].decode()}")
            yield process
        finally:
            process.kill()
            process.wait()
