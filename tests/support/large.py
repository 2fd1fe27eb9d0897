"""What the tests of variables that are larger than memory share."""

import contextlib
import socket
import socketserver
import threading

import numpy as np

from tests.support.forms import NPY, decoded, npy
from tests.support.stateful import StoreTest

MIB = 1 << 20


class LargeTest(StoreTest):
    def fill(self, name, array, pieces):
        for piece in np.array_split(array, pieces):
            if piece.dtype.kind == "O":
                self.call("append", name=name, value=piece)
            else:
                self.send("POST", f"/append?name={name}", npy(piece), NPY)

    def run_code(self, code, client=None, **feed):
        reply = self.send("POST", "/run?layout=b64", {"code": code, "feed": feed}, client=client)
        return decoded(reply.json())["result"]

    def evaluate(self, op_name, **arguments):
        return decoded(self.send("POST", f"/{op_name}?layout=b64", arguments).json())

    def texts(self, count):
        lengths = self.rng.integers(0, 60, count)
        return np.array([f"{i}é" * length for i, length in enumerate(lengths)], object)


class CountingRelay(socketserver.ThreadingTCPServer):
    """Passes connections on to a local port, and counts the bytes that come back."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), None)
        self.target, self.port, self.received = target, self.server_address[1], 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, request, client_address):
        with socket.create_connection(("127.0.0.1", self.target)) as target:
            threading.Thread(target=self.pump, args=(request, target, 0), daemon=True).start()
            self.pump(target, request, 1)

    def pump(self, source, sink, weight):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(MIB):
                self.received += weight * len(data)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
