"""A proxy in front of a test's server, which fails when it is told to."""

import contextlib
import http.server
import threading
import time
from collections import namedtuple

from tests.support.harness import Client

Seen = namedtuple("Seen", "time port headers body")
LOSE_THE_ANSWER = "the server gets the request, and the connection is then cut"
HANG_UP_AFTER = "the answer arrives, and the connection is then closed with no warning"


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(Seen(time.monotonic(), self.client_address[1], self.headers, body))
        fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, tuple):
            self.answer(*fault)
            return
        with contextlib.closing(Client(self.server.target)) as client:
            path = self.path.removeprefix("/prefix")
            reply = client.send(self.command, path, body, dict(self.headers))
        self.close_connection = bool(fault)
        if fault != LOSE_THE_ANSWER:
            self.answer(reply.status, reply.headers, reply.body)

    do_GET = do_PUT = do_POST = do_DELETE = relay

    def answer(self, status, headers, body):
        self.send_response_only(status)
        for name, value in ({"Content-Length": len(body)} | dict(headers)).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


class Relay(http.server.ThreadingHTTPServer):
    """Each request takes the first of `faults`: one of the above, or (status, headers, body)."""

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), Handler)
        self.target, self.faults, self.seen = target, [], []
        self.url = f"http://127.0.0.1:{self.server_port}/prefix/"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
