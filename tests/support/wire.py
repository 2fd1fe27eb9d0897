"""Clients that stop part-way, which http.client will not do."""

import json
import re
import socket

from tests.support.probes import metric, wait_until


def long_run(links, size=700):
    """A body for /run that takes little memory, and some tens of milliseconds for each link."""
    nodes = {"0": {"op": "ones", "shape": [size, size], "dtype": "int64"}}
    for i in range(links):
        nodes[str(i + 1)] = {"op": "matmul", "a": {"ref": str(i)}, "b": {"ref": "0"}}
    return {"nodes": nodes | {"out": {"op": "count_nonzero", "input": {"ref": str(links)}}}}


def start_long_write(server, wire):
    """Returns once a run of some minutes, which ends by writing the variable v, is computing."""
    graph = long_run(2000)
    graph["nodes"]["keep"] = {"op": "assign", "name": "v", "value": {"ref": "out"}}
    wire.write(request_bytes("POST", "/run", graph))
    wait_until(lambda: metric(server, "memory_used_bytes") > 13_000_000)  # the graph takes less
    return wire


def request_bytes(method, path, body=b"", length=None, headers=""):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    length = len(body) if length is None else length
    head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {length}\r\n"
    return f"{head}\r\n".encode() + body


class Wire:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=120)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")

    def write(self, data):
        self.socket.sendall(data)
        return self

    def read_head(self):
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            if not (line := self.reader.readline()):
                raise ConnectionError("closed without an answer")
            head += line
        return head

    def read_reply(self):
        """The status and the body."""
        head = self.read_head()
        length = re.search(rb"Content-Length: (\d+)", head)
        return int(head[9:12]), self.reader.read(int(length[1])) if length else b""

    def read_to_end(self):
        """How many bytes come before the server closes the connection."""
        count = 0
        try:
            while piece := self.reader.read1():
                count += len(piece)
        except ConnectionResetError:
            pass
        return count

    def close(self):
        self.reader.close()
        self.socket.close()
