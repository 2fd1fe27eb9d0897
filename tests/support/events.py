"""A client of server-sent events, which reads only when it is asked to."""

import contextlib
import http.client
import json
import socket
import time


def parse_event(name, data):
    return name.removeprefix("event: "), json.loads(data.removeprefix("data: "))


class Events:
    def __init__(self, port, path, headers=None, context=None, receive_buffer=None, body=None):
        """With an SSL context it uses HTTPS. With a body it posts that, as JSON."""
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        plain = socket.socket()
        plain.settimeout(60)
        if receive_buffer:
            plain.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        plain.connect(("127.0.0.1", port))
        self.connection.sock = (
            context.wrap_socket(plain, server_hostname="127.0.0.1") if context else plain
        )
        self.connection.request(
            "POST" if body else "GET",
            path,
            body and json.dumps(body),
            {"Accept": "text/event-stream"} | (headers or {}),
        )
        self.response = self.connection.getresponse()

    def block(self):
        """The lines up to the next blank one, or None at a clean end of the stream."""
        lines = []
        while (line := self.response.readline()) != b"\n":
            if not line:
                assert not lines, "the stream ended inside an event"
                return None
            lines.append(line.decode().removesuffix("\n"))
        return lines

    def next_lines(self):
        """Of the next event, past any comments."""
        deadline = time.monotonic() + 120
        while (lines := self.block())[0].startswith(":"):
            assert time.monotonic() < deadline, "only heartbeats came"
        return lines

    def next(self):
        """The next event's name and JSON."""
        return parse_event(*self.next_lines())

    def next_numbered(self):
        """The next event's id, name and JSON, in a stream of several watches."""
        number, *rest = self.next_lines()
        return int(number.removeprefix("id: ")), *parse_event(*rest)

    def summary(self):
        """The next result's `out` as plain data, or the next problem's code."""
        name, data = self.next()
        return data["out"]["data"] if name == "result" else {"problem": data["code"]}[name]

    def until(self, expected):
        """Every summary up to that one."""
        seen = [self.summary()]
        while seen[-1] != expected:
            seen.append(self.summary())
        return seen

    def close(self):
        with contextlib.closing(self.connection):
            self.response.close()
