"""Requests that only read, and so may go to whichever replica answers."""

from __future__ import annotations

import functools
import hashlib
import http.client
import ssl
import time
from dataclasses import dataclass, field

from .transport import Reply, Transport, pauses
from .wire import Body

SHUNNED_SECONDS = 30  # for which a replica that gave no answer is asked last

# What a replica that is down or silent causes.
UNREACHABLE = (OSError, http.client.HTTPException)

# By URL. Like the connections, it belongs to the process, so each task gains by the earlier ones.
shunned_until: dict[str, float] = {}


@functools.lru_cache
def transport_to(url: str, key: str | None, timeout: float, cafile: str | None) -> Transport:
    context = ssl.create_default_context(cafile=cafile) if cafile else None
    return Transport(url, key, timeout, 0, context)


def another_may_answer(reply: Reply) -> bool:
    """A 502 or a 504 with no code is a proxy's, whose replica has gone."""
    return reply.is_worth_retrying() or (reply.status in (502, 504) and not reply.error(None).code)


@dataclass(frozen=True)
class Failover:
    """It holds no connection, so it can be pickled. Dask logs its repr, which has no key."""

    urls: tuple[str, ...]
    key: str | None = field(repr=False)
    timeout: float
    retries: int
    cafile: str | None

    def transports(self, subject: str) -> list[Transport]:
        """In the order to try. A subject starts at the same replica, which may have it cached."""

        def rank(url: str) -> tuple[bool, bytes]:
            is_shunned = shunned_until.get(url, 0) > time.monotonic()
            return is_shunned, hashlib.sha256(f"{url} {subject}".encode()).digest()

        urls = sorted(self.urls, key=rank)
        return [transport_to(url, self.key, self.timeout, self.cafile) for url in urls]

    def request(
        self,
        method: str,
        path: str,
        body: Body | None = None,
        accept: str = "application/json",
        source: str | None = None,
    ) -> Reply:
        """As Transport.request, where each try is a round of all the replicas."""
        failure: Exception
        for attempt, pause in enumerate(pauses()):
            waits = []
            for transport in self.transports(source or path):
                try:
                    reply = transport.exchange(method, path, {"Accept": accept}, body)
                except UNREACHABLE as error:
                    shunned_until[transport.url] = time.monotonic() + SHUNNED_SECONDS
                    failure = error
                    continue
                if reply.status < 300:
                    return reply
                failure = reply.error(source)
                if not another_may_answer(reply):
                    raise failure
                waits.append(max(reply.retry_after(), 0))
            wait = min(waits, default=0)
            if attempt >= self.retries or wait > self.timeout:
                break
            time.sleep(wait + pause)
        raise failure
