"""Runs the programs that a deployment is made of."""

import contextlib
import http.client
import socket
import subprocess
import tempfile
import time

from harness import Client


def attempt(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def run(*command, **options):
    """Gives the command's output, or fails with the end of all that it printed."""
    done = attempt(*command, **options)
    assert done.returncode == 0, (
        f"{command} exited with {done.returncode}:\n{done.stdout[-4000:]}{done.stderr[-4000:]}"
    )
    return done.stdout


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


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


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "the wait was in vain"
        time.sleep(0.05)


@contextlib.contextmanager
def running(command, is_ready, **options):
    """Gives the process once it is ready, and kills it afterwards."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        try:
            wait_until(lambda: process.poll() is not None or is_ready())
            if process.poll() is not None:
                log.seek(0)
                raise AssertionError(f"{command} ended: {log.read()[-4000:].decode()}")
            yield process
        finally:
            process.kill()
            process.wait()
