"""pandas' DataFrames as columns of plain arrays, and back. Nothing here needs pandas otherwise."""

from __future__ import annotations

import datetime
import importlib
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Column:
    """A missing cell is NaN, NaT or "", and with a zone the times are in UTC."""

    values: NDArray[Any]  # text that is to be sent is an array of objects
    timezone: str | None = None


Table = dict[str, Column]


def optional_module(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def is_pandas(value: object, kind: str) -> bool:
    """Whoever has such a value has imported pandas, so others need not wait for that."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, getattr(pandas, kind))


def has_labels(value: Any) -> bool:
    """Whether its index does more than number the rows."""
    index = value.index
    return index.name is not None or index.dtype.kind not in "iu"


def is_table(value: object) -> bool:
    return is_pandas(value, "DataFrame") or (is_pandas(value, "Series") and has_labels(value))


def table_of(value: Any) -> Table:
    """An index of labels becomes the first columns, as reset_index makes it."""
    if isinstance(value, Mapping):
        return {str(name): plain_column(str(name), cells) for name, cells in value.items()}
    if not (is_pandas(value, "DataFrame") or is_pandas(value, "Series")):
        kind = f"{type(value).__module__}.{type(value).__name__}"
        raise TypeError(
            f"a table is a pandas DataFrame or Series, or a dict of columns, not {kind}"
        )
    if is_pandas(value, "Series"):
        value = value.to_frame("value" if value.name is None else value.name)
    if value.columns.nlevels > 1:
        raise TypeError("a table's columns have one level of names: join the levels into strings")
    frame = value.reset_index() if has_labels(value) else value
    table = {str(name): column_of(str(name), series) for name, series in frame.items()}
    if len(table) < len(frame.columns):
        raise ValueError("two of the frame's columns have one name: rename one")
    return table


def plain_column(name: str, cells: object) -> Column:
    if is_pandas(cells, "Series"):
        return column_of(name, cells)
    values = np.asarray(cells)
    is_text = values.dtype.kind in "UO" and all(isinstance(cell, str) for cell in values.flat)
    if values.ndim != 1 or not (is_text or values.dtype.kind in "biufMm"):
        raise TypeError(f"column {name!r} is not a vector of numbers, bools, strings or times")
    return Column(values.astype(object) if is_text else values)


def column_of(name: str, series: Any) -> Column:
    """Every kind of pandas column is settled here, so it is the same with or without pyarrow."""
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biufMm":
        return Column(series.to_numpy())
    if dtype.name == "category":
        plain = series.cat.categories.dtype
        has_no_gap = not series.hasnans or plain.kind not in "biu"
        return column_of(name, series.astype(plain if has_no_gap else object))
    kind = sys.modules["pandas"].api.types.infer_dtype(series, skipna=True)
    if kind in ("string", "unicode"):
        return Column(series.to_numpy(object, na_value=""))
    if kind == "date":
        return Column(series.to_numpy(object, na_value=None).astype("datetime64[D]"))
    if dtype.kind in "Mm":
        return time_column(series)
    if kind in ("boolean", "integer", "floating", "mixed-integer-float") or series.isna().all():
        return Column(numbers_of(name, series))
    raise TypeError(
        f"column {name!r} holds {kind} values of dtype {dtype}:"
        " make them numbers, bools, strings or times, with astype or pd.to_datetime"
    )


def time_column(series: Any) -> Column:
    zone = series.dt.tz if series.dtype.kind == "M" else None
    dtype = np.dtype(f"{series.dtype.kind}8[{series.dt.unit}]")
    times = series.to_numpy(dtype, na_value=np.array("NaT", dtype)[()])
    return Column(times, None if zone is None else zone_name(zone))


def zone_name(zone: datetime.tzinfo) -> str:
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):  # zoneinfo's, or pytz's
        return str(name)
    if (offset := zone.utcoffset(None)) is None:
        raise TypeError(f"the zone {zone!r} has no name: use tz_convert with one such as 'UTC'")
    return datetime.timezone(offset).tzname(None).removeprefix("UTC") or "UTC"


def fits_float(number: Any) -> bool:
    return not isinstance(number, (int, np.integer)) or float(number) == int(number)


def numbers_of(name: str, series: Any) -> NDArray[Any]:
    """From a nullable dtype or from objects. Integers and bools with gaps become float64."""
    is_present = series.notna().to_numpy()
    dtype = getattr(series.dtype, "numpy_dtype", np.dtype(object))
    cells = series[is_present]
    present = np.array(cells.tolist()) if dtype.hasobject else np.asarray(cells.to_numpy(dtype))
    if present.dtype.kind in "biu" and is_present.all():
        return present
    if dtype.kind != "f" and not all(map(fits_float, cells.tolist())):
        raise ValueError(
            f"column {name!r} would be float64, which cannot hold all its integers:"
            " fill its gaps, or make it strings"
        )
    numbers = np.full(len(series), np.nan, present.dtype if present.dtype.kind == "f" else float)
    numbers[is_present] = present
    return numbers


def array_of(name: str, series: Any) -> NDArray[Any]:
    """Of a Series that is no table."""
    column = column_of(name, series)
    if column.timezone:
        raise TypeError(f"{name} has a zone, which an array cannot keep: send its to_frame()")
    return column.values.astype(str) if column.values.dtype.hasobject else column.values


def series_of(pandas: ModuleType, column: Column) -> Any:
    values = column.values
    if values.dtype.kind in "UO":
        texts = pandas.Series(values, dtype=str)
        return texts.mask(texts == "")
    series = pandas.Series(values, copy=False)
    if column.timezone:
        return series.dt.tz_localize("UTC").dt.tz_convert(column.timezone)
    return series


def frame_of(table: Table) -> Any:
    """Without pandas, a dict of arrays."""
    if pandas := optional_module("pandas"):
        columns = {name: series_of(pandas, column) for name, column in table.items()}
        return pandas.DataFrame(columns, copy=False)
    return {name: column.values for name, column in table.items()}


def value_of(column: Column) -> Any:
    """Of an output that is no table. Only pandas can keep a zone: without it, times are in UTC."""
    if column.timezone and column.values.ndim <= 1 and (pandas := optional_module("pandas")):
        series = series_of(pandas, Column(column.values.reshape(-1), column.timezone))
        return series if column.values.ndim else series.iloc[0]
    return column.values
