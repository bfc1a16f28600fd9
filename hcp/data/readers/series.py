"""A series from a file or from memory. Each row is used, refused, or counted in one message."""

import logging
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hcp.data.calendars import Series, place
from hcp.data.readers.cells import as_numbers, as_text, kind, plain_numbers, sentinels, usual_kind
from hcp.data.readers.table import Table, distinct, read_table
from hcp.data.readers.text import passed_over, read_text
from hcp.data.readers.times import Times, dates_from, evenness, find_times
from hcp.errors import HcpError
from hcp.settings import Settings

log = logging.getLogger(__name__)
MOST_MISSING, LARGEST = 0.1, 1e100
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
    rows.index, rows.columns = rows.index + 1, distinct(list(map(str, frame.columns)))
    return _from_table(Table(rows, rows.iloc[:, 0]), settings)


def _plain(column: pd.Series) -> pd.Series:
    """A column in memory as floats, as dates, or else as text."""
    held = pd.api.types.infer_dtype(column)
    if held in ("floating", "integer", "mixed-integer-float", "decimal"):
        return pd.Series(column.to_numpy(float, na_value=np.nan))
    if held in ("period", "date", "datetime64"):
        dates = column.dt.to_timestamp() if held == "period" else pd.to_datetime(column)
        return dates.dt.as_unit("us")
    return as_text(column)


def _from_table(table: Table, settings: Settings) -> Series:
    name, times = _chosen_columns(table.rows, settings)
    values, said = table.rows[name], [f"The series is {name!r}."]
    if times:
        stamps, repeated = _in_order(times, table.rows, name, bool(settings.time))
        values = values[stamps.index]
        said.append(f"Its times are {', '.join(map(repr, times.columns))}.")
        if repeated:
            said.append(f"It leaves out {repeated} row(s) that a clock change repeats.")
    else:
        said.append("The rows keep their order.")
    if values.dtype.kind != "f":
        cells = as_text(values) if times else _without_words_around(as_text(values))
        values = as_numbers(cells, settings.decimal, table.point_is_usual)
        for mark in sentinels(values):
            values = values.mask(values == mark)
            said.append(f"{mark:g} counts as missing.")
        values = values if times else _without_totals(values)
    if not values.count():
        raise HcpError(f"The column {name!r} is too short, or all a gap. Write a number a row.")
    values = values.loc[values.first_valid_index() : values.last_valid_index()]
    series, account = _on_steps(values, times.values[values.index] if times else None)
    said += account + passed_over(table.lines.drop(values.index).to_dict())
    all_used = len(table.lines) == len(series.values) == values.count()
    log.log(logging.INFO if all_used else logging.WARNING, "%s", " ".join(said))
    return series


def _chosen_columns(rows: pd.DataFrame, settings: Settings) -> tuple[str, Times | None]:
    """The name of the values' column, and the rows' times."""
    candidates = [name for name in rows.columns if usual_kind(rows[name]) == "number"]
    if settings.column is not None:
        candidates = [_named("column", settings.column, rows)]
    others = rows.drop(columns=candidates) if len(candidates) == 1 else rows
    times = None
    if settings.time is None:
        times = find_times(others, rows.columns[0], settings.dates)
    elif settings.time.lower() != "none":
        name = _named("time", settings.time, others)
        times = dates_from(name, others, settings.dates) or Times([name], plain_numbers(rows[name]))
    candidates = [name for name in candidates if not times or name not in times.columns]
    if len(candidates) == 1 and settings.column is None:
        candidates += _rivals(candidates[0], rows, times)
    if len(candidates) == 1:
        return candidates[0], times
    names = ", ".join(map(repr, (candidates or list(rows.columns))[:20]))
    hint = _ACROSS if len(candidates) >= 4 else ""
    raise HcpError(f"Set `column` to the one with the series' values: {names}.{hint}")


def _rivals(name: str, rows: pd.DataFrame, times: Times | None) -> list[str]:
    """The columns without numbers that may be meant as values, with this one as their times."""
    counts = evenness(plain_numbers(rows[name]).dropna()) > 0.8
    if counts and name == rows.columns[0] and not times:
        return list(rows.columns[1:])
    unread = [other for other in rows.columns if usual_kind(rows[other]) in ("missing", "other")]
    return unread if counts or not times else []


def _named(setting: str, wanted: str, rows: pd.DataFrame) -> str:
    matches = [name for name in rows.columns if name.casefold() == wanted.casefold()]
    if len(matches) != 1:
        raise HcpError(f"`{setting}` is {wanted!r}, and should be one of {list(rows.columns)}.")
    return matches[0]


def _in_order(times: Times, rows: pd.DataFrame, name: str, chosen: bool) -> tuple[pd.Series, int]:
    """The times of the rows that have one, and the number of others that a clock change repeats."""
    stamps, written = times.values.dropna(), rows[times.columns[0]]
    valued = rows.index[as_text(rows[name]).str.contains(r"\d")]
    for line in valued[1:-1].difference(stamps.index):  # a live quote or a total may be at an end
        if stamps.empty or re.match(r"[^#]*\d", str(written[line])):
            raise HcpError(
                f"Line {line} has {written[line]!r}, which is no time like the others. Write "
                "dates as 2024-01-31, or set `time` to none for the file's order."
            )
    if chosen or stamps.dtype.kind == "M":
        stamps = stamps.sort_values(kind="stable")
    again = stamps[stamps.duplicated()]
    if again.empty:
        return stamps, 0
    if stamps.dtype.kind == "M" and stamps.diff().median() <= pd.Timedelta(hours=1):
        hours = again.dt.tz_localize(None).dt.floor("h").drop_duplicates()
        if again.is_unique and (hours.dt.hour < 4).all() and hours.dt.year.is_unique:
            return stamps.drop(again.index), len(again)
    raise HcpError(
        f"Lines {(stamps == again.iloc[0]).idxmax()} and {again.index[0]} have the same time. If "
        "the table holds several series, keep the rows of one. Otherwise set `time` to the column "
        "that orders the rows, or to none for the file's order."
    )


def _without_words_around(cells: pd.Series) -> pd.Series:
    """Without the rows above and below the values, such as a unit or a source."""
    like_a_value = cells.map(kind).isin(["number", "other"])
    return cells[like_a_value.cummax() & like_a_value[::-1].cummax()[::-1]]


def _without_totals(values: pd.Series) -> pd.Series:
    """The values above any of the last three that is their sum, and far larger than each."""
    for n in range(max(1, len(values) - 3), len(values)):
        total, above = values.iloc[n], values.iloc[:n]
        if abs(total) > 3 * above.abs().max() and np.isclose(total, above.sum(), rtol=1e-3):
            return above
    return values


def _on_steps(values: pd.Series, times: pd.Series | None) -> tuple[Series, list[str]]:
    """The series with NaN in each step that has no row, and sentences on what it spans."""
    if (values.abs() >= LARGEST).any():
        raise HcpError(f"The value in line {values.abs().idxmax()} is infinite or huge. Write NA.")
    said = [f"It has {values.count():,} values, from line {values.index[0]} to {values.index[-1]}."]
    positions, calendar = np.arange(len(values)), None
    if times is not None and len(times) > 1 and (times.dtype.kind == "M" or evenness(times) > 0.8):
        positions, calendar = place(times)
        first, last = as_text(times.iloc[[0, -1]]).str.removesuffix(" 00:00:00")
        said.append(f"They run from {first} to {last}, in steps of {calendar.step_in_words()}.")
        if "0" in calendar.week:
            said.append(f"Only {calendar.week.count('1')} steps a week are open.")
    steps = int(positions[-1]) + 1
    if missing := steps - values.count():
        said.append(f"{missing:,} of the series' {steps:,} steps are missing.")
    if missing > max(MOST_MISSING * steps, 4):
        raise HcpError(
            f"{said[-1]} That is over a tenth: fill the gaps, or cut the series. If rows are "
            "absent, setting `time` to none takes the others as equal steps."
        )
    return Series(values.set_axis(positions).reindex(range(steps)).to_numpy(), calendar), said
