"""Finds the dates of a table's rows, from what its columns hold. pandas reads them."""

import warnings
from typing import NamedTuple

import pandas as pd

from hcp.data.calendars import runs_at_night
from hcp.data.readers.cells import YEAR, as_text, plain_numbers, sample_of, usual_kind
from hcp.errors import HcpError

_ZONE = r"(?<=:\d\d)(\.\d+)? ?(Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?)$"
_THREE_NUMBERS = r"^(\d\d?)[-./](\d\d?)[-./](\d{4}|\d\d)\b,?"
_FISCAL = rf"^(?:FY ?)?({YEAR})[-/](\d\d|{YEAR})$"  # as in 2020/21, which is no month
_ORDERS = {"dmy": r"\3-\2-\1", "mdy": r"\3-\1-\2", "ymd": r"\1-\2-\3"}
_QUARTERS = {"1": "-01", "2": "-04", "3": "-07", "4": "-10"}
_FORMATS = ["ISO8601", "%Y%m", "%y-%m-%d", "%y-%m-%d %H:%M", "%y-%m-%d %H:%M:%S", "%b-%y", "%y-%b"]
_FORMATS += [
    "%b %y",
    "%d-%b-%y",
    "%d%b%Y",
    "%m/%Y",
    "%m.%Y",
    "%YM%m",
    "%Y M%m",
    "%G-W%V-%u",
    "FY%Y",
]


class Times(NamedTuple):
    columns: list[str]
    values: pd.Series  # dates or numbers, by line, and missing where a row has none


def find_times(rows: pd.DataFrame, first: str, order: str | None) -> Times | None:
    """The finest dates, or else a column that counts the rows. Only the `first` may have flaws."""
    numeric = [name for name in rows.columns if usual_kind(rows[name]) == "number"]
    found = [times for name in rows.columns if (times := dates_from(name, rows, order))]
    found = [times for times in found if times.columns[0] not in numeric] or found
    if found:
        return max(found, key=lambda times: times.values.nunique())
    for name in numeric:
        numbers = plain_numbers(rows[name])
        if evenness(numbers) == 1 or (name == first and evenness(numbers.dropna()) > 0.8):
            return Times([name], numbers)
    return None


def evenness(times: pd.Series, tolerance: float = 0.02) -> float:
    """The share of the gaps that are the usual one, or 0 if any is far shorter or turns back."""
    gaps = (times.diff().dt.total_seconds() if times.dtype.kind == "M" else times.diff()).iloc[1:]
    steps = gaps / gaps.median()
    return steps.between(1 - tolerance, 1 + tolerance).mean() if steps.min() >= 0.7 else 0


def dates_from(name: str, rows: pd.DataFrame, order: str | None) -> Times | None:
    """The dates in this column. While they repeat, a month, day or hour beside them is added."""
    dates = _dates(rows[name], order)
    if dates is None:
        return None
    used, text, at = [name], as_text(rows[name]), list(rows).index(name)
    beside = [*rows.columns[at + 1 : at + 4], *rows.columns[:at][-2:]]
    for other in 2 * beside:  # a day that stands before its month gets a second turn
        if other in used or dates.dropna().is_unique:
            continue
        numbers, part = plain_numbers(rows[other]), as_text(rows[other]).str.zfill(2)
        if dates.dt.day.max() > 1 and numbers.nunique() not in (0, 24):
            continue  # beside a whole date, other numbers than 24 hours may name several series
        if numbers.max() == 4 and dates.dt.month.max() == 1:
            part = "Q" + as_text(numbers)
        finer = _written_dates(text + " " + part, order)
        if finer.nunique() > dates.nunique() and finer.count() > 0.9 * dates.count():
            used, text, dates = [*used, other], text + " " + part, finer
    known = dates.dropna()
    known = known.sort_values() if known.is_unique else known.drop_duplicates()
    if len(known) == 1 or (usual_kind(rows[name]) == "number" and evenness(known, 0.15) < 0.6):
        return None  # such as the day of the export, or prices that happen to look like years
    return Times(used, dates)


def _dates(column: pd.Series, order: str | None) -> pd.Series | None:
    """None if the column holds no dates. Those that cannot be read are missing."""
    if column.dtype.kind == "M":
        return column
    if usual_kind(column) != "number":
        return _written_dates(column, order) if usual_kind(column) == "date" else None
    numbers, some = plain_numbers(column), sample_of(column)
    low, high, step = numbers.min(), numbers.max(), numbers.sort_values().diff().median()
    if as_text(some).str.fullmatch(rf"\d\d\.{YEAR}").mean() > 0.9:
        return _parsed(as_text(column))
    if as_text(plain_numbers(some).dropna()).str.fullmatch(rf"{YEAR}(?:\d\d){{0,2}}").mean() == 1:
        return _parsed(as_text(numbers))  # such as 2024, 202401 and 20240131
    if 20_000 < low <= high < 60_000 and (step <= 1 or step // 1 in (7, 30, 31, 91, 92, 365)):
        return pd.to_datetime(numbers, unit="D", origin="1899-12-30").dt.round("s")  # as in Excel
    if 6e8 < low <= high < 3e9 or 6e11 < low <= high < 3e12:  # Unix time
        return pd.to_datetime(numbers, unit="s" if high < 3e9 else "ms").dt.round("ms")
    return None


def _written_dates(text: pd.Series, order: str | None) -> pd.Series:
    """Of the ways to read a date such as 01/02/03, the one that spaces the rows most evenly."""
    year, following = sample_of(text).str.extract(_FISCAL).astype(float).to_numpy().T
    if ((following - year) % 100 == 1).mean() > 0.9:
        return _parsed(text.str.replace(_FISCAL, r"\1", regex=True))
    if sample_of(text).str.match(_THREE_NUMBERS).mean() <= 0.5:
        return _in_their_zone(text)
    readings = {
        name: _in_their_zone(text.str.replace(_THREE_NUMBERS, _ORDERS[name], regex=True))
        for name in ([order] if order else _ORDERS)
    }
    most = max(dates.count() for dates in readings.values())
    best = {name: dates for name, dates in readings.items() if dates.count() == most}
    if {"dmy", "mdy"} <= best.keys() and not best["dmy"].rank().equals(best["mdy"].rank()):
        line = text.index[best["dmy"].rank() > best["mdy"].rank()][0]
        raise HcpError(
            f"In {text[line]!r} (line {line}), day and month could be swapped, and that would "
            "change the order of the rows. Set `dates` to dmy or mdy."
        )
    return max(best.values(), key=lambda dates: evenness(dates.dropna().sort_values(), 0.15))


def _in_their_zone(text: pd.Series) -> pd.Series:
    """Dates with offsets from UTC all get the latest one's."""
    if not sample_of(text).str.extract(_ZONE)[1].any():
        return _parsed(text)
    local = _parsed(text.str.replace(_ZONE, r"\1", regex=True))
    offsets = text[local.sort_values(na_position="first").index].str.extract(_ZONE)[1].dropna()
    zone = pd.to_datetime([f"2000-01-01 00:00 {offsets.iloc[-1]}"], errors="coerce").tz
    if runs_at_night(local):
        return _parsed(text).dt.tz_localize("UTC").dt.tz_convert(zone)
    return local.dt.tz_localize(zone)


def _parsed(text: pd.Series) -> pd.Series:
    """By the first format that fits most, and in UTC if they have offsets."""
    if sample_of(text).str.contains("[WQq]").any():  # a week or a quarter stands for its first day
        text = text.str.replace(r"^(\d{4}-W\d\d)$", r"\1-1", regex=True)
        text = text.str.replace(r"^(Q[1-4])\W?(\d{4})$", r"\2\1", regex=True)
        text = text.str.replace(r"\W?[Qq]([1-4])$", lambda match: _QUARTERS[match[1]], regex=True)
    sample = sample_of(text[text != ""])
    for form in [*_FORMATS, "mixed"]:
        if _in_format(sample, form).count() > len(sample) / 2:
            return _in_format(text, form)
    return _in_format(text, "ISO8601")


def _in_format(text: pd.Series, form: str) -> pd.Series:
    if form == "mixed":  # which would make up a year, or take a 13th month for a day
        text = text.where(text.str.match(rf"(?!\d{{4}}\D(?:1[3-9]|[2-9]\d)).*\b{YEAR}\b"), "")
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(text, format=form, errors="coerce", utc=True)
    dates = dates.dt.tz_localize(None).dt.as_unit("us")  # nanoseconds span under three centuries
    if "%y" in form:  # a year of two digits is not far in the future
        far = dates.dt.year > pd.Timestamp.now().year + 10
        dates = dates.mask(far, dates - pd.DateOffset(years=100))
    return dates
