"""A program's answers, as the server sends them: now, and after each change."""

from __future__ import annotations

import contextlib
import json
import socket
import threading
from http.client import HTTPConnection, HTTPResponse
from typing import Any

from .errors import Error
from .transport import BROKEN, Transport, pauses, read_reply
from .wire import as_given, read_output

# The server runs the program again after these, unasked.
PASSING_PROBLEMS = {"overloaded", "store_unavailable"}
PASSING_STATUSES = {429, 502, 503, 504}  # from the server, or a proxy that cannot reach it


class Watch:
    """An iterator of answers, which reconnects for as long as it takes once it has connected.

    A run that fails raises Error, but the watch stays open: iterate again to wait for the change
    that mends it. Another thread may close it, which ends the iteration.
    """

    def __init__(self, transport: Transport, path: str, source: str) -> None:
        self._transport, self._path, self._source = transport, path, source
        self._closed = threading.Event()
        self._reading = threading.RLock()
        self._connection: HTTPConnection | None = None
        self._socket: socket.socket | None = None
        self._stream: HTTPResponse | None = None
        self._has_connected = False

    def __iter__(self) -> Watch:
        return self

    def __next__(self) -> Any:
        with self._reading:
            while True:
                name, data = self._next_event()
                if name == "result":
                    outputs = {key: read_output(value) for key, value in json.loads(data).items()}
                    return as_given(outputs, self._source)
                if name == "problem":
                    error = Error(json.loads(data), self._source)
                    if error.code not in PASSING_PROBLEMS:
                        raise error

    def __enter__(self) -> Watch:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed.set()
        if reading := self._socket:
            with contextlib.suppress(OSError):
                reading.shutdown(socket.SHUT_RDWR)  # wakes a thread that waits for an event
        with self._reading:
            self._disconnect()

    def _disconnect(self) -> None:
        for opened in self._stream, self._connection:
            if opened:
                opened.close()
        self._connection = self._socket = self._stream = None

    def _connect(self) -> float:
        """Opens the stream, or gives the seconds that the server asks to be left alone."""
        self._connection = self._transport.connect()
        self._connection.connect()
        self._socket = self._connection.sock
        headers = {"Accept": "text/event-stream"}
        response = self._transport.start(self._connection, "GET", self._path, headers)
        if response.status == 200:
            self._stream, self._has_connected = response, True
            return 0
        reply = read_reply(response)
        self._disconnect()
        if reply.status not in PASSING_STATUSES:
            raise reply.error(self._source)
        return max(reply.retry_after(), 0)

    def _next_event(self) -> tuple[str, str]:
        waits = pauses()
        while not self._closed.is_set():
            wait = 0.0
            try:
                if not self._stream:
                    wait = self._connect()
                if self._stream and not self._closed.is_set() and (event := read(self._stream)):
                    return event
            except (OSError, *BROKEN):
                if not self._has_connected and not self._closed.is_set():
                    self._disconnect()
                    raise
            self._disconnect()
            self._closed.wait(wait + next(waits))
        raise StopIteration


def read(stream: HTTPResponse) -> tuple[str, str] | None:
    """The next whole event's name and data, or None if the stream ends first."""
    fields: dict[str, str] = {}
    while (line := stream.readline()).endswith(b"\n"):
        name, _, value = line.decode().rstrip("\r\n").partition(":")
        if name:
            fields[name] = value.removeprefix(" ")
        elif not value and "data" in fields:
            return fields.get("event", ""), fields["data"]
    return None
