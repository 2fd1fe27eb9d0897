"""Small Zarr stores, as dicts from keys to bytes. They need no zarr, so any test can use them.

live_zarr.py has the stores that zarr itself writes, and checks that it reads these."""

import ctypes
import gzip
import json
import struct
import zlib

import numpy as np

BYTES = {"name": "bytes", "configuration": {"endian": "little"}}
GROUPS = {
    3: ("zarr.json", b'{"zarr_format":3,"node_type":"group"}'),
    2: (".zgroup", b'{"zarr_format":2}'),
}


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return data + struct.pack("<I", crc ^ 0xFFFFFFFF)


def blosc(data):
    out, size = ctypes.create_string_buffer(len(data) + 16), ctypes.c_size_t
    length = ctypes.CDLL("libblosc.so.1").blosc_compress_ctx(
        5, 1, size(4), size(len(data)), data, out, size(len(out)), b"lz4", size(0), 1
    )
    return out.raw[:length]


def zstd(data):
    out, size = ctypes.create_string_buffer(2 * len(data) + 99), ctypes.c_size_t
    length = ctypes.CDLL("libzstd.so.1").ZSTD_compress(
        out, size(len(out)), data, size(len(data)), 1
    )
    return out.raw[:length]


def shuffle(data):
    return np.frombuffer(data, "u1").reshape(-1, 4).T.tobytes()


# For each, how to encode and its settings.
CODECS = {
    "zstd": (zstd, {"level": 1, "checksum": False}),
    "gzip": (gzip.compress, {"level": 9}),
    "blosc": (blosc, {"cname": "lz4", "clevel": 5}),
    "crc32c": (crc32c, {}),
    "numcodecs.zlib": (zlib.compress, {"level": 6}),
    "numcodecs.shuffle": (shuffle, {"elementsize": 4}),
}


def encode(chunk, codecs, order):
    if chunk.dtype.kind == "O":
        texts = [text.encode() for text in chunk.ravel(order)]
        data = struct.pack("<I", len(texts))
        data += b"".join(struct.pack("<I", len(text)) + text for text in texts)
    else:
        data = chunk.tobytes(order)
    for name in codecs:
        data = CODECS[name][0](data)
    return data


def cut(data, shape, fill):
    """Each chunk's coordinates and elements, with the edges filled."""
    for place in np.ndindex(*(-(-size // step) for size, step in zip(data.shape, shape))):
        part = data[(*(slice(i * n, (i + 1) * n) for i, n in zip(place, shape)), ...)]
        chunk = np.full(shape, fill, data.dtype)
        chunk[(*map(slice, part.shape), ...)] = part
        yield place, chunk


def pack_shard(shard, chunks, codecs, order, fill):
    """A chunk that is all the fill value is left out."""
    body, index = b"", []
    for _, chunk in cut(shard, chunks, fill):
        data = b"" if (chunk == fill).all() else encode(chunk, codecs, order)
        index += [len(body), len(data)] if data else [2**64 - 1] * 2
        body += data
    return body + crc32c(np.array(index, "<u8").tobytes())


def format_2(data, chunks, codecs, order):
    steps = [{"id": name.split(".")[-1]} | CODECS[name][1] for name in codecs]
    filters = [{"id": "vlen-utf8"}] * (data.dtype.kind == "O") + steps[:-1]
    return {
        "dtype": data.dtype.str,
        "chunks": chunks,
        "order": order,
        "filters": filters or None,
        "compressor": steps[-1] if steps else None,
    }


def format_3(data, chunks, codecs, order, shards):
    endian = "big" if data.dtype.byteorder == ">" else "little"
    is_text = data.dtype.kind == "O"
    steps = [("transpose", {"order": [*range(data.ndim)][::-1]})] * (order == "F")
    steps += [("vlen-utf8", {}) if is_text else ("bytes", {"endian": endian})]
    steps += [(name, CODECS[name][1]) for name in codecs]
    steps = [{"name": name, "configuration": settings} for name, settings in steps]
    if shards:
        settings = {
            "chunk_shape": chunks,
            "codecs": steps,
            "index_codecs": [BYTES, {"name": "crc32c"}],
        }
        steps = [{"name": "sharding_indexed", "configuration": settings}]
    return {
        "node_type": "array",
        "data_type": "string" if is_text else data.dtype.name,
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": shards or chunks}},
        "chunk_key_encoding": {"name": "default"},
        "codecs": steps,
    }


def array(data, chunks, *, version=3, codecs=("zstd",), order="C", shards=None, fill=0, **more):
    """`more` replaces fields of the metadata."""
    data = np.asarray(data)
    metadata = {"zarr_format": version, "shape": data.shape, "fill_value": fill}
    if version == 2:
        metadata |= format_2(data, chunks, codecs, order) | {"fill_value": None}
    else:
        metadata |= format_3(data, chunks, codecs, order, shards)
    objects = {"zarr.json" if version == 3 else ".zarray": json.dumps(metadata | more).encode()}
    for place, chunk in cut(data, shards or chunks, fill):
        key = "/".join(["c", *map(str, place)]) if version == 3 else ".".join(map(str, place))
        objects[key or "0"] = (
            pack_shard(chunk, chunks, codecs, order, fill)
            if shards
            else encode(chunk, codecs, order)
        )
    return objects


def under(prefix, objects):
    return {f"{prefix}/{key}": data for key, data in objects.items()}


def group(members, version=3):
    objects = dict([GROUPS[version]])
    for name, member in members.items():
        objects |= under(name, member)
    return objects


def write(folder, objects):
    for key, data in objects.items():
        (folder / key).parent.mkdir(parents=True, exist_ok=True)
        (folder / key).write_bytes(data)
    return folder
