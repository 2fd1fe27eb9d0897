"""Starts the tensord that $TENSORD names, on a free loopback port, and calls it."""

import atexit
import http.client
import json
import os
import re
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Optional

ROOT = Path(__file__).resolve().parents[2]
BINARY = str(Path(os.environ.get("TENSORD", ROOT / "build" / "tensord")).resolve())
PATIENCE = 300  # seconds for a process to start or end, which sanitisers on a busy machine need

# What requests and fetch send unless told otherwise. Benchmarks send it too.
USUAL_HEADERS = {"Accept": "*/*", "Accept-Encoding": "gzip, deflate"}


def free_port():
    """It stays bound, so the system hands it to nobody else, even while its server restarts."""
    holder = socket.socket()
    atexit.register(holder.close)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # so that a server may listen
    holder.bind(("127.0.0.1", 0))
    return holder.getsockname()[1]


def exit_status(process):
    """Waits for a process that was told to end. One that will not is killed, and that fails."""
    try:
        return process.wait(PATIENCE)
    finally:
        process.kill()


class Reply:
    def __init__(self, response):
        self.status, self.headers, self.body = response.status, response.headers, response.read()

    def json(self):
        return json.loads(self.body)


class Client:
    """One keep-alive connection."""

    headers = None  # for every request

    def __init__(self, port):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)

    def send(
        self, method: str, path: str, body: Any = None, headers: Optional[dict[str, str]] = None
    ) -> Reply:
        """A body that is not bytes is sent as JSON."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        self.connection.request(method, path, body, (self.headers or {}) | (headers or {}))
        return Reply(self.connection.getresponse())

    def succeed(self, method, path, body=None, headers=None):
        """Sends a request, and raises unless it succeeds."""
        reply = self.send(method, path, body, headers)
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path} answers {reply.status}: {reply.body[:300]!r}")
        return reply

    def close(self):
        self.connection.close()


class Server(Client):
    """Runs in a scratch folder of its own. Closing it checks that it exits cleanly."""

    def __init__(self, *flags, prefix=(), headers=None):
        self.headers = headers
        self.folder = tempfile.TemporaryDirectory()
        self.log = Path(self.folder.name) / "log"
        with self.log.open("w") as log:
            command = [*prefix, BINARY, "--port", "0", *map(str, flags)]
            self.process = subprocess.Popen(command, cwd=self.folder.name, stdout=log, stderr=log)
        deadline = time.monotonic() + PATIENCE
        while not (ready := re.search(r"listening on \S+:(\d+)\n", self.log.read_text())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"tensord did not start: {self.log.read_text()}")
            time.sleep(0.005)
        self.port = int(ready[1])
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__(self.port)

    def close(self, expected_status=0):
        super().close()
        self.process.terminate()
        status, log = exit_status(self.process), self.log.read_text(errors="replace")
        self.folder.cleanup()
        assert status == expected_status, f"tensord exited with {status}: {log[-6000:]}"

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()


def refusal(*flags, prefix=()):
    """Runs a tensord that should not start. Gives its exit status and all that it printed."""
    command = [*prefix, BINARY, "--port", "0", "--store", ":memory:", *map(str, flags)]
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=60, check=False
    )
    return done.returncode, done.stdout.decode(errors="replace")


def whole_log(server):
    """Stops the server, which writes the lines that still wait, and gives all that it printed."""
    server.process.terminate()
    exit_status(server.process)
    return server.log.read_text("ascii")
