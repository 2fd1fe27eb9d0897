"""HTTP with kept connections, and retries that cannot repeat a write."""

from __future__ import annotations

import contextlib
import http.client
import os
import random
import ssl
import time
import uuid
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timezone
from email.utils import parsedate_to_datetime
from http.client import HTTPConnection, HTTPResponse
from urllib.parse import urlsplit

from .errors import Error, problem_in
from .wire import Body, Bytes

FIRST_PAUSE, MAX_PAUSE = 0.1, 8.0  # seconds, where the server names none
MAX_JOINED = 1 << 16  # bytes: a body up to this is quicker to copy than to send in pieces

# The connection failed or was cut. A timeout or a bad certificate would only come again.
BROKEN = (ConnectionError, http.client.IncompleteRead, ssl.SSLEOFError)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytearray

    def error(self, source: str | None) -> Error:
        return Error(problem_in(self.status, self.headers.get_content_type(), self.body), source)

    def is_worth_retrying(self) -> bool:
        return self.status in (429, 503) or (
            self.status == 500 and self.error(None).code == "outcome_unknown"
        )

    def retry_after(self) -> float:
        """Seconds. The header holds those or a date."""
        text = self.headers.get("Retry-After", "")
        if text.isdecimal():
            return int(text)
        try:
            return (parsedate_to_datetime(text) - datetime.now(timezone.utc)).total_seconds()
        except (TypeError, ValueError):
            return 0


def read_reply(response: HTTPResponse) -> Reply:
    """Into memory that arrays may then use, and write to."""
    if response.length:
        body = bytearray(response.length)
        if (count := response.readinto(body)) < len(body):
            raise http.client.IncompleteRead(b"", len(body) - count)
    else:
        body = bytearray(response.read())
    return Reply(response.status, response.headers, body)


def pauses() -> Iterator[float]:
    """They double, and vary so that clients that failed together do not return together."""
    pause = FIRST_PAUSE
    while True:
        yield pause * random.uniform(0.5, 1)
        pause = min(2 * pause, MAX_PAUSE)


class Transport:
    """Threads may share one: each request takes a connection for itself."""

    def __init__(
        self,
        url: str,
        key: str | None,
        timeout: float,
        retries: int,
        context: ssl.SSLContext | None,
    ) -> None:
        self.url, self.timeout, self.retries = url.rstrip("/"), timeout, retries
        self.address, self.context = urlsplit(self.url), context
        if self.address.scheme not in ("http", "https") or not self.address.hostname:
            raise ValueError(f"the URL is {url!r}: expected one such as http://localhost:8080")
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}
        self.idle: deque[HTTPConnection] = deque()
        self.process = os.getpid()

    def connect(self) -> HTTPConnection:
        host = self.address.netloc
        if self.address.scheme == "https":
            return http.client.HTTPSConnection(host, timeout=self.timeout, context=self.context)
        return HTTPConnection(host, timeout=self.timeout)

    def take_idle(self) -> HTTPConnection | None:
        if self.process != os.getpid():  # after a fork, these are the parent's
            inherited, self.idle, self.process = self.idle, deque(), os.getpid()
            for connection in inherited:
                connection.close()
        try:
            return self.idle.pop()
        except IndexError:
            return None

    def close(self) -> None:
        while connection := self.take_idle():
            connection.close()

    def start(
        self,
        connection: HTTPConnection,
        method: str,
        path: str,
        headers: dict[str, str],
        body: Body | None = None,
    ) -> HTTPResponse:
        headers = self.headers | headers
        pieces: list[Bytes] | None = None
        if body:
            length = sum(map(len, body.pieces))
            headers |= {"Content-Type": body.media_type, "Content-Length": str(length)}
            pieces = [b"".join(body.pieces)] if length <= MAX_JOINED else body.pieces
        if connection.sock is None:
            connection.connect()
        # The server may refuse a body, and hang up, before it is all sent.
        with contextlib.suppress(*BROKEN):
            connection.request(method, self.address.path + path, pieces, headers)
        return connection.getresponse()

    def exchange(self, method: str, path: str, headers: dict[str, str], body: Body | None) -> Reply:
        """One attempt. A kept connection that the server has since closed does not count as one."""
        while True:
            kept = self.take_idle()
            connection = kept or self.connect()
            try:
                reply = read_reply(self.start(connection, method, path, headers, body))
            except BaseException as error:
                connection.close()
                if kept and isinstance(error, BROKEN):
                    continue
                raise
            if connection.sock:
                self.idle.append(connection)
            return reply

    def request(
        self,
        method: str,
        path: str,
        body: Body | None = None,
        accept: str = "application/json",
        source: str | None = None,
    ) -> Reply:
        """Raises unless it succeeds. `source` is the program that an error's line refers to."""
        headers = {"Accept": accept}
        if method != "GET":
            headers["Idempotency-Key"] = str(uuid.uuid4())
        for attempt, pause in enumerate(pauses()):
            is_last = attempt >= self.retries
            try:
                reply = self.exchange(method, path, headers, body)
            except BROKEN:
                if is_last:
                    raise
                time.sleep(pause)
                continue
            if is_last or not reply.is_worth_retrying() or reply.retry_after() > self.timeout:
                break
            time.sleep(max(reply.retry_after(), 0) + pause)
        if reply.status == 507 and method == "DELETE":  # a full store has no room for the key
            reply = self.exchange(method, path, {"Accept": accept}, body)
        if reply.status >= 300:
            raise reply.error(source)
        return reply
