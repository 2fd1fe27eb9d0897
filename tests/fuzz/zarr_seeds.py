"""Small stores for zarr.c to start from, and words for it to insert."""

import json

import numpy as np

from tests.sources.zarr_stores import CODECS, array, group

WORDS = b"""
    null NaN -Infinity 1e999 18446744073709551615 1152921504606846976 65536 [] {} "0x7fc00000"
    "float16" "complex64" "bool" "string" "<U2" "|S3" "|O" ">M8[s]" "F" "/" "v2" "start" "big"
    "lz4" "delta" "crc32" "adler32" "fletcher32" "bitround" "vlen-bytes" "transpose" "dtype":"<i2",
    "index_location":"start", "dimension_separator":"/", "storage_transformers":[],
"""
ZARR_WORDS = WORDS.split()


def stores():
    grid, words = np.arange(6, dtype="i4").reshape(2, 3), np.array(["é", "", "abc"], object)
    for codec in CODECS:
        yield array(grid, [2, 2], codecs=[codec], order="F")
        yield array(grid.astype(">f4"), [2, 2], codecs=[codec], version=2)
        sharded = array(grid, [1, 2], codecs=[codec], shards=[2, 4])
        unchecked = sharded["zarr.json"].replace(b', {"name": "crc32c"}', b"")
        yield from (sharded, {"zarr.json": unchecked, "c/0/0": sharded["c/0/0"][:-4]})
    for codec in "lz4", "delta", "crc32", "adler32", "fletcher32":
        yield array(grid, [2, 3], version=2, codecs=[], compressor={"id": codec, "dtype": "<i4"})
    for version in 2, 3:
        yield array(words, [2], version=version, codecs=[], fill="")
        yield array(1j, [], version=version, fill_value=[0, "NaN"])
    yield array(words.astype("U3"), [2], version=2, codecs=[], fill="", fill_value="x")
    yield array([b"ab"], [1], version=2, codecs=[], fill=b"", fill_value="YQ==")
    time = {"name": "numpy.datetime64", "configuration": {"unit": "s", "scale_factor": 1}}
    yield array([1, 2], [1], codecs=[], data_type=time, fill_value="NaT")
    text = {"name": "fixed_length_utf32", "configuration": {"length_bytes": 4}}
    yield array(grid, [2, 3], codecs=[], data_type=text, fill_value="")

    member = array([1.5], [1], dimension_names=["x"], attributes={"_FillValue": "AAAAAAAA+H8="})
    root = {"node_type": "group", "consolidated_metadata": {"metadata": {"a": {}}}}
    yield group({"a": member}) | {"zarr.json": json.dumps(root).encode()}
    member = array([1.5], [1], version=2) | {".zattrs": b'{"_ARRAY_DIMENSIONS":["x"],"a":NaN}'}
    yield group({"a": member}, 2) | {".zmetadata": b'{"metadata":{"a/.zarray":{}}}'}


def zarr_seeds(_cases):
    for store in stores():
        yield b"\n--\n".join(key.encode() + b"\n" + data for key, data in store.items())
