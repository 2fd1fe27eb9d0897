"""Writes the files in arrow/ that test_arrow.py reads. It needs pyarrow, pandas 3 and polars:

build-tools/oracle/bin/python -m tests.formats.arrow_files
"""

import datetime
import decimal
import io
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

FOLDER = Path(__file__).with_name("arrow")
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
TEXTS = ["twelve bytes", None, "größer als zwölf"]


def written(*batches, new=pa.ipc.new_stream, **options):
    """Each batch is a table, or a dict of arrays."""
    tables, file = [pa.table(batch) for batch in batches], io.BytesIO()
    with new(file, tables[0].schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        for table in tables:
            writer.write_table(table)
    return file.getvalue()


def saved(save, **options):
    file = io.BytesIO()
    save(file, **options)
    return file.getvalue()


def every_type():
    columns = {
        name: pa.array([np.iinfo(name).min, 1, np.iinfo(name).max], name) for name in INTEGERS
    }
    for name in "float16", "float32", "float64":
        columns[name] = pa.array(np.array([1.5, 7, -2], name), mask=np.array([False, True, False]))
    for name in "string", "large_string", "string_view":
        columns[name] = pa.array(TEXTS, name)
    for unit in "s", "ms", "us", "ns":
        columns[f"time_{unit}"] = pa.array([1, None, -1], pa.timestamp(unit))
        columns[f"duration_{unit}"] = pa.array([1, None, -1], pa.duration(unit))
    return columns | {
        "zoned": pa.array([1711846799, None, 1711846800], pa.timestamp("s", "Europe/Berlin")),
        "date32": pa.array([1, None, -1], pa.date32()),
        "date64": pa.array([86400000, None, 0], pa.date64()),
        "bool": pa.array([True, False, True]),
        "bool_gaps": pa.array([True, None, False]),
        "int_gaps": pa.array([-(2**63), None, 2**53]),
        "null": pa.nulls(3),
        "coded": pa.array(TEXTS).dictionary_encode(),
        "coded_int": pa.array([-5, None, -5], pa.int8()).dictionary_encode(),
    }


def coded(indices, entries):
    return {"k": pa.DictionaryArray.from_arrays(pa.array(indices, pa.int8()), entries)}


def readings():
    times = pd.to_datetime(["2024-03-31 01:30", None, "2024-03-31 03:30"])
    return pd.DataFrame({"v": [1.5, None, 3], "k": TEXTS, "at": times.tz_localize("Europe/Berlin")})


def files():
    table, frame = pa.table(every_type()), readings()
    yield "types.arrows", written(table)
    yield "types-zstd.arrow", written(table, new=pa.ipc.new_file, compression="zstd")
    small = table.select(["int8", "bool", "string", "string_view", "float32"])
    yield "batches.arrows", written(small.slice(1), small.slice(0, 0), small, compression="lz4")
    yield "no-rows.arrows", written(small.slice(0, 0))
    batches = coded([1, 0], ["a", "b"]), coded([2, 0], ["a", "b", "c"]), coded([0, None], ["z"])
    yield "dictionaries.arrows", written(*batches, emit_dictionary_deltas=True)
    yield "pandas.feather", saved(frame.astype({"k": "category"}).to_feather)
    polars = pl.from_pandas(frame)
    yield "polars.arrows", saved(polars.write_ipc_stream, compression="lz4")
    yield "polars.arrow", saved(polars.cast({"k": pl.Categorical}).write_ipc)
    values = frame[["v"]]
    indexes = {
        "named": frame.set_index(["at", "k"]),
        "range": values.set_axis(pd.RangeIndex(10, 4, -2, name="n")),
        "row-numbers": values.iloc[[2, 0, 1]],
        "unnamed": values.set_axis(["a", "b", "c"]),
    }
    for name, indexed in indexes.items():
        yield f"index-{name}.arrows", written(pa.Table.from_pandas(indexed))
    refused = {
        "decimal": [decimal.Decimal("1.5")],
        "list": [[1]],
        "time": [datetime.time(1)],
        "period": pa.array(pd.period_range("2024", periods=1, freq="M").array),
        "inexact": [2**53 + 1, None],
    }
    for name, cells in refused.items():
        yield f"{name}.arrows", written({"c": cells})
    yield "zeros.arrows", written({"c": np.zeros(5_000_000)}, compression="zstd")
    yield "repeats.arrows", written(coded([0] * 20000, ["x" * 20000]), compression="zstd")


if __name__ == "__main__":
    for name, content in files():
        (FOLDER / name).write_bytes(content)
