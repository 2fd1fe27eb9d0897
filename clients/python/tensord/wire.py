"""Arrays, tables and literals as the server reads and writes them."""

from __future__ import annotations

import base64
import io
import json
import math
import secrets
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Union

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from . import frames
from .frames import Column, Table
from .source import ends_in_a_dict

ARROW = "application/vnd.apache.arrow.stream"
NPY = "application/x-npy"
NPZ = "application/x-npz"

Array = NDArray[Any]
Bytes = Union[bytes, memoryview]

# Of a zip member's header: its signature, then the lengths of its name and its extra fields.
ZIP_HEADER = struct.Struct("<4s22xHH")
# Of its entry in the directory: those two lengths, and its comment's.
ZIP_ENTRY = struct.Struct("<28xHHH12x")


@dataclass(frozen=True)
class Body:
    """Its pieces borrow the arrays' memory."""

    media_type: str
    pieces: list[Bytes]


def is_literal(value: object) -> bool:
    """NumPy's float64 is a float too, but it keeps its dtype."""
    return isinstance(value, (bool, int, float, str)) and not isinstance(value, np.generic)


def as_array(name: str, value: object) -> Array:
    if frames.is_pandas(value, "Series"):
        value = frames.array_of(name, value)
    array = np.asarray(value, order="C")
    if array.dtype.hasobject and array.size and all(isinstance(x, str) for x in array.flat):
        return array.astype(str)
    if array.dtype.hasobject or isinstance(value, np.ma.MaskedArray):
        raise TypeError(
            f"{name} is a {type(value).__name__}, not a plain array of numbers, bools or strings"
        )
    return array


def listed(array: Array) -> Any:
    """As nested lists of what JSON holds: a time is ISO 8601, and a duration a count.

    A complex number is [re, im].
    """
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], -1)
    if array.dtype.kind in "Mm":
        array = array.astype(str if array.dtype.kind == "M" else np.int64)
    return array.tolist()


def npy_body(name: str, value: object) -> Body:
    array, header = as_array(name, value), io.BytesIO()
    npy.write_array_header_1_0(header, npy.header_data_from_array_1_0(array))
    return Body(NPY, [header.getvalue(), array.reshape(-1).view(np.uint8).data])


def json_body(value: object) -> Body:
    """NumPy's values may stand in it, as in a list of rows."""
    text = json.dumps(value, default=lambda part: listed(as_array("an element", part)))
    return Body("application/json", [text.encode()])


def typed_column(column: Column) -> dict[str, object]:
    values = column.values
    if values.dtype.hasobject:
        return {"dtype": "string", "data": values.tolist()}
    elements = base64.b64encode(values.astype(values.dtype.newbyteorder("<")).tobytes())
    zone = {"timezone": column.timezone} if column.timezone else {}
    return {"dtype": values.dtype.name, "b64": elements.decode(), **zone}


def typed_table(table: Table) -> dict[str, object]:
    return {"columns": {name: typed_column(column) for name, column in table.items()}}


def fits_arrow(dtype: np.dtype[Any]) -> bool:
    return dtype.kind not in "Mm" or np.datetime_data(dtype)[0] in ("s", "ms", "us", "ns")


def arrow_column(pyarrow: Any, column: Column) -> Any:
    if column.values.dtype.hasobject:
        return pyarrow.array(column.values, pyarrow.large_string())
    array = pyarrow.array(column.values.astype(column.values.dtype.newbyteorder("="), copy=False))
    if column.timezone:
        return array.cast(pyarrow.timestamp(array.type.unit, column.timezone))
    return array


def table_body(value: object) -> Body:
    """As Arrow if pyarrow is there and can, and otherwise in the typed form of JSON."""
    table = frames.table_of(value)
    pyarrow = frames.optional_module("pyarrow")
    if not pyarrow or not all(fits_arrow(column.values.dtype) for column in table.values()):
        return json_body(typed_table(table))
    arrays = pyarrow.table({name: arrow_column(pyarrow, column) for name, column in table.items()})
    sink = pyarrow.BufferOutputStream()
    with pyarrow.ipc.new_stream(sink, arrays.schema) as stream:
        stream.write_table(arrays)
    return Body(ARROW, [memoryview(sink.getvalue())])


def form_body(fields: Mapping[str, str], feeds: Mapping[str, object]) -> Body:
    boundary = secrets.token_hex(16)
    pieces: list[Bytes] = []

    def add(name: str, filename: str | None, content: list[Bytes]) -> None:
        file = f'; filename="{filename}"' if filename else ""
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"{file}\r\n\r\n'
        pieces.extend([head.encode(), *content, b"\r\n"])

    for name, text in fields.items():
        add(name, None, [text.encode()])
    for name, value in feeds.items():
        if not name.isidentifier():
            raise ValueError(f"the feed {name!r} has no name that a program could use")
        if is_literal(value):  # as a plain field, one named format or code would be an option
            add(name, "feed.json", json_body(value).pieces)
        elif frames.is_table(value):
            body = table_body(value)
            add(name, "feed.arrows" if body.media_type == ARROW else "feed.json", body.pieces)
        else:
            add(name, "feed.npy", npy_body(name, value).pieces)
    pieces.append(f"--{boundary}--\r\n".encode())
    return Body(f"multipart/form-data; boundary={boundary}", pieces)


def query_value(name: str, value: object) -> str:
    if is_literal(value):
        return json.dumps(value)
    if frames.is_table(value):
        return json.dumps(typed_table(frames.table_of(value)), separators=(",", ":"))
    array = as_array(name, value)
    dtype = "string" if array.dtype.kind == "U" else array.dtype.name
    tensor = {"dtype": dtype, "shape": array.shape, "data": listed(array.ravel())}
    return json.dumps(tensor, separators=(",", ":"))


def read_npy(body: bytearray, offset: int = 0) -> tuple[Array, int]:
    """The array, which shares the body's memory, and where its file ends."""
    start = offset + 10 + int.from_bytes(body[offset + 8 : offset + 10], "little")
    shape, _, dtype = npy.read_array_header_1_0(io.BytesIO(body[offset + 8 : start]))
    array = np.frombuffer(body, dtype, math.prod(shape), start).reshape(shape)
    return array, start + array.nbytes


def read_npz(body: bytearray) -> dict[str, Any]:
    """Unlike numpy.load it copies nothing, as the server's members are plain and aligned.

    A member's comment says if it is a column of a table, and if it has a zone.
    """
    arrays, offset = {}, 0
    while body.startswith(b"PK\3\4", offset):
        _, name_length, extra_length = ZIP_HEADER.unpack_from(body, offset)
        offset += ZIP_HEADER.size
        name = body[offset : offset + name_length].decode().removesuffix(".npy")
        arrays[name], offset = read_npy(body, offset + name_length + extra_length)
    outputs: dict[str, Any] = {}
    for name, array in arrays.items():
        *lengths, comment_length = ZIP_ENTRY.unpack_from(body, offset)
        offset += ZIP_ENTRY.size + sum(lengths) + comment_length
        comment = json.loads(body[offset - comment_length : offset]) if comment_length else {}
        column = Column(array, comment.get("timezone"))
        if (table := comment.get("table")) is None:
            outputs[name] = column
        else:
            outputs.setdefault(table, {})[name.removeprefix(f"{table}.")] = column
    return {
        name: frames.value_of(output) if isinstance(output, Column) else frames.frame_of(output)
        for name, output in outputs.items()
    }


def read_output(output: dict[str, Any]) -> Any:
    """A table or a tensor in JSON."""
    if "columns" in output:
        return frames.frame_of({name: read_column(c) for name, c in output["columns"].items()})
    return frames.value_of(read_column(output))


def read_column(tensor: dict[str, Any]) -> Column:
    return Column(read_json(tensor), tensor.get("timezone"))


def read_arrow(pyarrow: Any, body: bytearray) -> Any:
    """A DataFrame. A date becomes a time in seconds, as pandas makes one of NumPy's."""
    table = pyarrow.ipc.open_stream(body).read_all()
    seconds = pyarrow.timestamp("s")
    fields = [f.with_type(seconds) if f.type == pyarrow.date32() else f for f in table.schema]
    return table.cast(pyarrow.schema(fields)).to_pandas()


def read_json(tensor: dict[str, Any]) -> Array:
    """One that was asked for with layout=b64."""
    if "b64" in tensor:
        elements = bytearray(base64.b64decode(tensor["b64"]))
        return np.frombuffer(elements, tensor["dtype"]).reshape(tensor["shape"])
    if tensor["dtype"] != "string" or "data" not in tensor:
        raise TypeError("NumPy cannot hold a sparse tensor: use td.sparse_to_dense")
    return np.array(tensor["data"], str).reshape(tensor["shape"])


def as_given(outputs: dict[str, Any], source: str) -> Any:
    """One array, a tuple or a dict. The outputs' names say which, unless a dict has those keys."""
    if not outputs or ends_in_a_dict(source):
        return outputs
    if list(outputs) == ["result"]:
        return outputs["result"]
    if list(outputs) == [str(i) for i in range(len(outputs))]:
        return tuple(outputs.values())
    return outputs
