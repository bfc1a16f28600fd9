"""Finds the time of each row of a table, from what its columns hold. pandas reads the dates."""

import warnings
from typing import NamedTuple

import pandas as pd

from hcp.data.calendars import counts_evenly, on_a_calendar, runs_at_night, unevenness
from hcp.data.readers.numbers import as_cells, first_line, holds_numbers, sample_of
from hcp.errors import HcpError

_YEAR = r"(?:1[5-9]|2[01])\d\d"
_MONTH_AND_YEAR = r"^(?:[A-Z][a-z]{2}[- ]\d\d|\d\d-[A-Z][a-z]{2})$"
# A cell that looks like a date. One that then cannot be read is refused, and never passed by.
_DATE = rf"^{_YEAR}[-./ MQ年]|[-./ Y]{_YEAR}\b(?!-)|^\d\d?[-./]\w+[-./]\d\d\b|{_MONTH_AND_YEAR}"
_ZONE = r"(?<=:\d\d)(\.\d+)? ?(Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?)$"
_THREE_NUMBERS = r"^(\d\d?)[-./](\d\d?)[-./](\d{4}|\d\d)\b,?"
_ORDERS = {"dmy": r"\3-\2-\1", "mdy": r"\3-\1-\2", "ymd": r"\1-\2-\3"}
_FORMATS = ["ISO8601", "%Y%m", "%y-%m-%d", "%y-%m-%d %H:%M", "%y-%m-%d %H:%M:%S", "%b-%y", "%y-%b"]
_FORMATS += ["%b %y", "%d-%b-%y", "%m/%Y", "%m.%Y", "%YM%m", "%Y M%m", "%G-W%V-%u"]

Columns = dict[int, pd.Series]  # by their position


class Times(NamedTuple):
    columns: list[int]
    values: pd.Series  # dates or numbers, by line, and missing where a row has none
    orders: bool = True  # or it only counts the rows


def find_times(columns: Columns, order: str | None) -> Times | None:
    """The finest dates in these columns, or else the first that counts the rows."""
    numeric = [n for n in columns if holds_numbers(columns[n])]
    found = list(filter(None, (_dates_from(n, columns, order) for n in columns)))
    found = [times for times in found if times.columns[0] not in numeric] or found
    if not found:
        counters = (n for n in numeric if counts_evenly(_numbers(columns[n]), strictly=n > 0))
        return next((Times([n], _numbers(columns[n]), orders=False) for n in counters), None)
    best = max(found, key=lambda times: times.values.nunique())
    for other in found:
        if other.values.is_unique and other.values.rank().corr(best.values.rank()) < 0.99:
            names = " and ".join(repr(columns[times.columns[0]].name) for times in (best, other))
            raise HcpError(f"The columns {names} order the rows differently. Set `time` to one.")
    return best


def _dates_from(n: int, columns: Columns, order: str | None) -> Times | None:
    """The dates in column `n`. While they repeat, a month, day or hour beside them is added."""
    dates = _dates(columns[n], order)
    if dates is None:
        return None
    used, text = [n], as_cells(columns[n])
    nearest = sorted(columns.keys() - {n}, key=lambda m: (abs(m - n), -m))[:3]
    for m in nearest + nearest[::-1]:  # a day that stands before its month gets a second turn
        if m in used or dates.dropna().is_unique:
            continue
        numbers = _numbers(columns[m])
        if dates.dt.day.max() > 1 and numbers.nunique() not in (0, 24):
            continue  # beside a whole date, other numbers than 24 hours may name several series
        part = as_cells(columns[m]).str.zfill(2)
        if numbers.max() == 4 and text.str.fullmatch(_YEAR).any():
            part = "Q" + as_cells(numbers)
        finer = _written_dates(text + " " + part, order)
        if finer.nunique() > dates.nunique() and finer.count() > 0.9 * dates.count():
            used, text, dates = [*used, m], text + " " + part, finer
    if dates.nunique() == 1 or (holds_numbers(columns[n]) and not on_a_calendar(dates.dropna())):
        return None  # such as the day of the export, or prices that happen to look like years
    return Times(used, dates)


def ordering(n: int, columns: Columns, order: str | None) -> Times:
    """The dates, numbers or times of day in the column that the user chose."""
    clock = as_cells(columns[n]).str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True)
    seconds = pd.to_timedelta(clock, errors="coerce").dt.total_seconds()
    return _dates_from(n, columns, order) or Times([n], _numbers(columns[n]).fillna(seconds))


def _numbers(column: pd.Series) -> pd.Series:
    """NaN for a cell that is no number, or has a unit."""
    if column.dtype.kind != "f":
        column = pd.to_numeric(as_cells(column).str.replace(",", "."), errors="coerce")
    return column.astype(float).where(column.abs() < 1e18)


def _dates(column: pd.Series, order: str | None) -> pd.Series | None:
    """None if the column holds no dates. Those that cannot be read are missing."""
    if column.dtype.kind == "M":
        return column
    if not holds_numbers(column):
        if as_cells(sample_of(column)).str.contains(_DATE).mean() <= 0.5:
            return None
        years = as_cells(column.str.extract(rf"^(?:FY ?)?({_YEAR})(?:[-/]\d\d)?$")[0])
        one_a_year = years.nunique() > 0.9 * len(years)  # such as FY2020, or 2020/21
        return _parsed(years) if one_a_year else _written_dates(column, order)
    numbers = _numbers(column)
    low, high = numbers.min(), numbers.max()
    if as_cells(sample_of(numbers).dropna()).str.fullmatch(rf"{_YEAR}(?:\d\d){{0,2}}").mean() == 1:
        return _parsed(as_cells(numbers))  # such as 2024, 202401 and 20240131
    if 20_000 < low <= high < 60_000:  # a spreadsheet's day numbers
        return pd.to_datetime(numbers, unit="D", origin="1899-12-30").dt.round("s")
    for scale in (1, 1000):  # Unix time, in seconds or milliseconds
        if 1e8 * scale < low <= high < 5e9 * scale:
            return pd.to_datetime(numbers / scale, unit="s").dt.round("ms")
    return None


def _written_dates(text: pd.Series, order: str | None) -> pd.Series:
    """Of the ways to read a date such as 01/02/03, the one that spaces the rows most evenly."""
    if text.str.match(_THREE_NUMBERS).mean() <= 0.5:
        return _in_their_zone(text)
    readings = {
        name: _in_their_zone(text.str.replace(_THREE_NUMBERS, _ORDERS[name], regex=True))
        for name in ([order] if order else _ORDERS)
    }
    most = max(dates.count() for dates in readings.values())
    best = {name: dates for name, dates in readings.items() if dates.count() == most}
    if {"dmy", "mdy"} <= best.keys() and not best["dmy"].rank().equals(best["mdy"].rank()):
        line = first_line(best["dmy"].rank() > best["mdy"].rank())
        raise HcpError(
            f"In {text[line]!r} (line {line}), day and month could be swapped, and that would "
            "change the order of the rows. Set `dates` to dmy or mdy."
        )
    return min(best.values(), key=unevenness)


def _in_their_zone(text: pd.Series) -> pd.Series:
    """Dates with offsets from UTC all get the latest one's."""
    local = _parsed(text.str.replace(_ZONE, r"\1", regex=True))
    zones = text.str.extract(_ZONE)[1][local.dropna().sort_values().index].dropna()
    if zones.empty:
        return local
    zone = pd.to_datetime([f"2000-01-01 00:00 {zones.iloc[-1]}"], errors="coerce").tz
    if runs_at_night(local):
        return _parsed(text).dt.tz_localize("UTC").dt.tz_convert(zone)
    return local.dt.tz_localize(zone)


def _parsed(text: pd.Series) -> pd.Series:
    """By the first format that fits most, and in UTC if they have offsets."""
    text = text.str.replace(r"^(\d{4}-W\d\d)$", r"\1-1", regex=True)
    text = text.str.replace(r"^(Q[1-4])\W?(\d{4})$", r"\2\1", regex=True)
    text = text.str.replace(r"\W?Q([1-4])$", lambda q: f"-{3 * int(q[1]) - 2:02}", regex=True)
    sample = sample_of(text[text.str.contains(r"\d\d")])
    fitting = (form for form in _FORMATS if _in_format(sample, form).count() > len(sample) / 2)
    return _in_format(text, next(fitting, "mixed"))


def _in_format(text: pd.Series, form: str) -> pd.Series:
    if form == "mixed":  # which would make up a year, or take a 13th month for a day
        text = text.where(text.str.match(rf"(?!\d{{4}}\D(?:1[3-9]|[2-9]\d)).*\b{_YEAR}\b"), "")
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(text, format=form, errors="coerce", utc=True)
    dates = dates.dt.tz_localize(None).dt.as_unit("us")  # nanoseconds span under three centuries
    if "%y" in form:  # a year of two digits is not far in the future
        far = dates.dt.year > pd.Timestamp.now().year + 10
        dates = dates.mask(far, dates - pd.DateOffset(years=100))
    return dates
