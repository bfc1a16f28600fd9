"""A series from a file or from memory. Each row is used, refused, or counted in one message."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hcp.data.calendars import Series, on_steps
from hcp.data.readers import numbers
from hcp.data.readers.table import Table, fold, read_table
from hcp.data.readers.text import passed_over, read_text
from hcp.data.readers.times import Columns, Times, find_times, ordering
from hcp.errors import HcpError
from hcp.settings import Settings

log = logging.getLogger(__name__)
_ACROSS = " A layout such as years down and months across cannot be read: write one value a row."


def read_series(path: Path, settings: Settings) -> Series:
    text = read_text(path, settings.encoding)
    try:
        return _from_table(read_table(text, settings.column), settings)
    except HcpError as error:
        raise HcpError(f"Cannot read a series from {path}. {error}") from None


def as_series(data: Any, settings: Settings) -> Series:
    """From data in memory, whose rows count as lines from 1. Numbers and dates stay as they are."""
    try:
        if not isinstance(data, pd.Series | pd.DataFrame):
            array = np.ma.asarray(data)
            data = pd.DataFrame(array.astype(np.result_type(float, array.dtype))).squeeze(axis=1)
        if isinstance(data, pd.Series):
            data, settings = data.to_frame("values"), settings.replace(column="values")
        is_count = data.index.dtype.kind in "iu" and not data.index.name and data.index.min() < 1500
        frame = data.reset_index(drop=bool(is_count), allow_duplicates=True)
        rows = pd.concat([_plain(column) for _, column in frame.items()], axis=1)
    except (OverflowError, TypeError, ValueError):
        raise HcpError("The data should be a row of numbers, or a pandas object.") from None
    rows = rows.set_axis(range(1, len(rows) + 1)).rename(columns=str)
    return _from_table(Table(rows, rows.iloc[:, 0]), settings)


def _plain(column: pd.Series) -> pd.Series:
    """A column in memory as floats, as dates, or else as text."""
    kind = pd.api.types.infer_dtype(column)
    if kind in ("floating", "integer", "mixed-integer-float", "decimal"):
        return pd.Series(column.to_numpy(float, na_value=np.nan), name=column.name)
    if kind == "period":
        column = column.dt.to_timestamp()
    if kind in ("period", "date", "datetime64"):
        return pd.to_datetime(column).dt.as_unit("us")
    return numbers.as_cells(column)


def _from_table(table: Table, settings: Settings) -> Series:
    values, times = _chosen_columns(table.rows, settings)
    said = [f"The series is {values.name!r}."]
    if times:
        values = values[_timed_rows(values, times, table.rows)]
        said.append(f"Its times are {', '.join(map(repr, table.rows.columns[times.columns]))}.")
    if values.dtype.kind != "f":
        cells = numbers.as_cells(values) if times else numbers.without_words_around(values)
        values = numbers.as_numbers(cells, settings.decimal, table.point_is_usual)
        for mark in numbers.sentinels(values):
            values = values.mask(values == mark)
            said.append(f"{mark:g} counts as missing.")
        values = values if times else numbers.without_totals(values)
    stamps = times.values[values.index] if times else None
    if times and times.orders:
        stamps = times.values[values.index].sort_values(kind="stable")
    else:
        said.append("The rows keep their order.")
    series, account = on_steps(values, stamps)
    said += account + passed_over(table.lines.drop(values.index).to_dict())
    all_used = len(table.lines) == len(series.values) and not np.isnan(series.values).any()
    log.log(logging.INFO if all_used else logging.WARNING, "%s", " ".join(said))
    return series


def _chosen_columns(rows: pd.DataFrame, settings: Settings) -> tuple[pd.Series, Times | None]:
    """The cells of the values, and the rows' times."""
    columns = {n: rows.iloc[:, n] for n in range(rows.shape[1])}
    candidates = [n for n in columns if numbers.holds_numbers(columns[n])]
    if settings.column is not None:
        candidates = [_position("column", settings.column, columns)]
    others = {n: column for n, column in columns.items() if [n] != candidates}
    times = None
    if settings.time is None:
        times = find_times(others, settings.dates)
    elif fold(settings.time) != "none":
        times = ordering(_position("time", settings.time, others), others, settings.dates)
    candidates = [n for n in candidates if not times or n not in times.columns]
    if len(candidates) == 1:
        return columns[candidates[0]], times
    names = ", ".join(repr(columns[n].name) for n in (candidates or list(columns))[:20])
    hint = _ACROSS if len(candidates) >= 4 else ""
    raise HcpError(f"Set `column` to the one with the series' values: {names}.{hint}")


def _position(setting: str, name: str, columns: Columns) -> int:
    matches = [n for n, column in columns.items() if fold(str(column.name)) == fold(name)]
    if len(matches) != 1:
        names = ", ".join(repr(column.name) for column in columns.values()) or "none"
        raise HcpError(f"`{setting}` is {name!r}, and should name just one of these: {names}.")
    return matches[0]


def _timed_rows(values: pd.Series, times: Times, rows: pd.DataFrame) -> pd.Series:
    """Marks the rows that have a time. An unreadable one is refused, but for two at the ends."""
    timed = times.values.notna()
    written = numbers.as_cells(rows.iloc[:, times.columns[0]][~timed])
    unread = written.str.contains(r"\d") & numbers.as_cells(values[~timed]).str.contains(r"\d")
    mistaken = unread & (numbers.from_first_to_last(timed)[~timed] | (unread.sum() > 2))
    if mistaken.any() or (len(timed) and not timed.any()):
        line = numbers.first_line(mistaken)
        raise HcpError(
            f"Line {line} has {written[line]!r}, which is no time like the others. Write dates as "
            "2024-01-31, or set `time` to none for the file's order."
        )
    return timed
