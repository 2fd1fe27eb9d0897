"""Programs, variables and tables on one server."""

from __future__ import annotations

import inspect
import json
import ssl
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from numpy.typing import ArrayLike

from . import frames, wire
from .errors import Error
from .source import program_of
from .transport import Reply, Transport
from .watch import Watch
from .wire import ARROW, NPY, NPZ, Array, Body


@dataclass(frozen=True)
class Variable:
    """What the server holds under a name. A source's array has no version, but all the rest."""

    name: str
    dtype: str
    shape: tuple[int, ...]
    version: int | None
    source: str | None = None
    dimensions: tuple[str, ...] | None = None
    chunks: tuple[int, ...] | None = None  # None too if it is stored in one piece
    attributes: dict[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Table:
    """What the server holds under a table's name."""

    name: str
    dtypes: dict[str, str]  # by column, in order
    rows: int
    version: int


class Client:
    """A tensord server. Threads may share one client, which keeps its connections open.

    A request that gets 429 or 503, or loses its connection, is sent up to `retries` more times,
    under one idempotency key. `timeout` bounds each wait for the network, in seconds. `context` is
    for HTTPS with a private authority.
    """

    def __init__(
        self,
        url: str = "http://localhost:8080",
        key: str | None = None,
        *,
        timeout: float = 60,
        retries: int = 5,
        context: ssl.SSLContext | None = None,
    ) -> None:
        self._transport = Transport(url, key, timeout, retries, context)

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the idle connections."""
        self._transport.close()

    def run(self, code: str, /, **feeds: ArrayLike) -> Any:
        """The program's array or DataFrame, or its tuple or dict of them."""
        body = wire.form_body({"code": code}, feeds)
        return outputs_in(self._transport.request("POST", "/run", body, NPZ, code), code)

    def watch(self, code: str, /, **feeds: ArrayLike) -> Watch:
        """The program's answer now, and whenever a variable that it reads changes."""
        return Watch(self._transport, f"/watch?{watch_query(feeds, code=code)}", code)

    def publish(self, function: Callable[..., Any] | str, name: str | None = None) -> Program:
        """Stores a function, or a program's text, in place of any graph of that name.

        The functions, modules and constants that a function uses go with it. This also serves as a
        decorator.
        """
        if isinstance(function, str):
            source, signature = function, None
        else:
            source, signature = program_of(function), inspect.signature(function)
            name = name or function.__name__
        if not name:
            raise TypeError("a program's text needs a name: publish(text, name)")
        body = Body("text/x-python", [source.encode()])
        self._transport.request("PUT", path_of("graphs", name), body, source=source)
        return Program(self._transport, name, source, signature)

    def read(self, name: str, slice: str | None = None) -> Array:
        """The variable, or a part of it such as "0:100,::2"."""
        path = with_query(path_of("variables", name), {"slice": slice})
        reply = self._transport.request("GET", path, accept=NPY)
        return wire.read_npy(reply.body)[0]

    def write(self, name: str, value: ArrayLike) -> Variable:
        """Stores numpy.asarray(value)."""
        body = wire.npy_body(name, value)
        reply = self._transport.request("PUT", path_of("variables", name), body)
        return variable_of(json.loads(reply.body))

    def append(self, name: str, rows: ArrayLike, keep_last: int | None = None) -> Variable:
        """An array must have the variable's dtype. Python's numbers and lists take it."""
        query = {"name": name} | ({} if keep_last is None else {"keep_last": str(keep_last)})
        if wire.is_literal(rows) or isinstance(rows, (list, tuple)):
            body = wire.json_body({"value": rows})
        else:
            body = wire.npy_body(name, rows)
        reply = self._transport.request("POST", f"/append?{urlencode(query)}", body)
        return variable_of(json.loads(reply.body))

    def delete(self, name: str) -> None:
        self._transport.request("DELETE", path_of("variables", name))

    def variables(self) -> list[Variable]:
        """All of them, by name, with the arrays of each source that is up."""
        reply = self._transport.request("GET", "/variables")
        return [variable_of(record) for record in json.loads(reply.body)["variables"]]

    def read_table(
        self, name: str, columns: Sequence[str] | None = None, rows: str | None = None
    ) -> Any:
        """A DataFrame, or without pandas a dict of arrays. `rows` is a range such as "-100:"."""
        query = {"columns": None if columns is None else json.dumps(list(columns)), "rows": rows}
        path = path_of("tables", name)
        if pyarrow := frames.optional_module("pandas") and frames.optional_module("pyarrow"):
            reply = self._transport.request("GET", with_query(path, query), accept=ARROW)
            return wire.read_arrow(pyarrow, reply.body)
        reply = self._transport.request("GET", with_query(path, query | {"layout": "b64"}))
        return wire.read_output(json.loads(reply.body))

    def write_table(self, name: str, frame: Any) -> Table:
        """Stores a DataFrame, a Series, or a mapping of names to columns."""
        reply = self._transport.request("PUT", path_of("tables", name), wire.table_body(frame))
        return table_of(json.loads(reply.body))

    def append_table(self, name: str, frame: Any, keep_last: int | None = None) -> Table:
        """The columns are matched by name, and take the table's dtypes if their values fit."""
        path = with_query(path_of("tables", name), {"keep_last": keep_last})
        reply = self._transport.request("POST", path, wire.table_body(frame))
        return table_of(json.loads(reply.body))

    def delete_table(self, name: str) -> None:
        self._transport.request("DELETE", path_of("tables", name))

    def tables(self) -> list[Table]:
        """All of them, by name."""
        reply = self._transport.request("GET", "/tables")
        return [table_of(record) for record in json.loads(reply.body)["tables"]]


class Program:
    """A stored program. Call it as the function was called, or send others its `url`."""

    def __init__(
        self, transport: Transport, name: str, source: str, signature: inspect.Signature | None
    ) -> None:
        self._transport, self._signature = transport, signature
        self._path = path_of("graphs", name)
        self.name, self.source = name, source
        self.url = f"{transport.url}{self._path}/run"

    def __repr__(self) -> str:
        return f"<tensord.Program {self.url}>"

    def __call__(self, /, *args: ArrayLike | None, **kwargs: ArrayLike | None) -> Any:
        feeds = self._feeds(args, kwargs)
        body = wire.form_body({}, feeds) if feeds else None
        reply = self._transport.request("POST", f"{self._path}/run", body, NPZ, self.source)
        return outputs_in(reply, self.source)

    def watch(self, /, *args: ArrayLike | None, **kwargs: ArrayLike | None) -> Watch:
        query = watch_query(self._feeds(args, kwargs))
        return Watch(self._transport, f"{self._path}/watch?{query}", self.source)

    def delete(self) -> None:
        self._transport.request("DELETE", self._path)

    def _feeds(self, args: tuple[object, ...], kwargs: Mapping[str, object]) -> dict[str, object]:
        """None cannot be fed, but it may be the default."""
        if self._signature is None:
            if args:
                raise TypeError(f"{self.name} was published as text, so name each of its feeds")
            return dict(kwargs)
        parameters = self._signature.parameters
        return {
            name: value
            for name, value in self._signature.bind(*args, **kwargs).arguments.items()
            if not (value is None and parameters[name].default is None)
        }


def path_of(collection: str, name: str) -> str:
    return f"/{collection}/{quote(name, safe='')}"


def with_query(path: str, fields: Mapping[str, object]) -> str:
    """A field that is None is left out."""
    query = urlencode({name: value for name, value in fields.items() if value is not None})
    return f"{path}?{query}" if query else path


def watch_query(feeds: Mapping[str, object], **fields: str) -> str:
    values = [(name, wire.query_value(name, value)) for name, value in feeds.items()]
    return urlencode([("layout", "b64"), *fields.items(), *values])


def variable_of(record: dict[str, Any]) -> Variable:
    return Variable(
        record["name"],
        record["dtype"],
        tuple(record["shape"]),
        record.get("version"),
        record.get("source"),
        tuple(record["dimensions"]) if "dimensions" in record else None,
        tuple(record["chunks"]) if "chunks" in record else None,
        record.get("attributes", {}),
    )


def table_of(record: dict[str, Any]) -> Table:
    dtypes = {column["name"]: column["dtype"] for column in record["columns"]}
    return Table(record["name"], dtypes, record["rows"], record["version"])


def outputs_in(reply: Reply, source: str) -> Any:
    if reply.headers.get_content_type() == NPZ:
        return wire.as_given(wire.read_npz(reply.body), source)
    if "Idempotent-Replayed" in reply.headers:
        detail = "the program wrote its variables, but its answer was lost, and too long to keep"
    else:
        detail = f"the answer is {reply.headers.get_content_type()}: is the URL a tensord's?"
    raise Error({"status": reply.status, "detail": detail})
