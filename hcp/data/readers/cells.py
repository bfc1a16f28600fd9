"""What the cells of a table hold, and how its numbers are written. Columns are indexed by line."""

import re
import statistics

import numpy as np
import pandas as pd

from hcp.errors import HcpError

YEAR = r"(?:1[5-9]|2[01])\d\d"
_SIGN = r"[A-Z]{0,2}[$\xa2-\xa5\u20a0-\u20c0]"  # of a currency
_CURRENCY = rf"{_SIGN}|kr\.?|z\u0142|K\u010d|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_UNIT = rf"(?:{_CURRENCY}|%|(?!{_MONTH})[A-Z]{{3}})"
_DIGITS = r"(?!\d+\.\d\d?\.\d+$)[.,]?\d(?:[\d.,'\u2019]| (?=\d{3}\b))*(?:[eE][-+]?\d+)?"
_GROUPED = r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d*)?"
_WITH_POINT = rf"[-+]?(?:{_GROUPED}|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
_MISSING = r"|n\.?/?[ad]\.?|<na>|nan|null|none|missing|[-.\u2013\u2014?:*]+|#[A-Z/]+\d?[!?]?"
_PATTERNS = {
    "missing": f"(?i:{_MISSING})",
    "number": rf"\(?[-+]?(?:(?:{_CURRENCY}|%) ?)?-?{_DIGITS}(?: ?{_UNIT})?[-)]?",
    "date": rf"({YEAR}[-./ MmQq年]|.*([-./ Y]|{_MONTH}){YEAR}\b(?!-)|\d\d?[-./]\w+[-./]\d\d\b).*"
    rf"|{_MONTH}[- ]\d\d|\d\d-{_MONTH}",
    "word": r"(?!\W*\d).*",
    "clock": r"\d+:\d\d.*",
}
_KINDS = re.compile("|".join(f"(?P<{name}>{form})" for name, form in _PATTERNS.items()), re.DOTALL)


def kind(cell: str) -> str:
    """The first of the kinds above that the cell fits, or else `other`, as 12 kg and 159² are."""
    match = _KINDS.fullmatch(cell)
    return str(match.lastgroup) if match else "other"


def usual_kind(column: pd.Series) -> str:
    """The kind of most of the cells that are not missing."""
    kinds = map(kind, as_text(sample_of(column)))
    return statistics.mode([name for name in kinds if name != "missing"] or ["missing"])


def sample_of(column: pd.Series) -> pd.Series:
    """A few hundred cells from all over a column, which are enough to tell what it holds."""
    return column.iloc[:: len(column) // 200 + 1]


def as_text(column: pd.Series) -> pd.Series:
    """Cells as Python's strings. pandas 3 would use Arrow's, which have other patterns."""
    write = "{:.15g}".format if column.dtype.kind == "f" else str
    return column.map(write).astype(object).where(column.notna(), "")


def plain_numbers(column: pd.Series) -> pd.Series:
    """Numbers as a count or a date is written. NaN for any other cell, such as one with a unit."""
    numbers = pd.to_numeric(as_text(column).str.replace(",", "."), errors="coerce").astype(float)
    return numbers.where(numbers.abs() < 1e18)


def as_numbers(cells: pd.Series, decimal: str | None, point_is_usual: bool) -> pd.Series:
    """NaN where one is missing. The column must leave no doubt of its unit and decimal mark."""
    if point_is_usual and decimal != "comma" and cells.str.fullmatch(r"-?\d+\.?\d*").all():
        return cells.astype(float)  # the commonest case, read several times as fast
    kinds = cells.map(kind)
    written = cells[kinds == "number"]
    _require_one_unit(written)
    bare = written.str.replace(rf"{_UNIT}|[ '\u2019]", "", regex=True)
    bare = bare.str.replace(r"^\((.*)\)$|^([^-]*)-$", r"-\1\2", regex=True)  # as accounts negate
    readings = [_read(bare, mark) for mark in ([decimal] if decimal else ["point", "comma"])]
    best, other = max(readings, key=pd.Series.count), readings[-1]
    unread = cells[kinds != "missing"].drop(best.dropna().index)
    if len(unread):
        raise HcpError(
            f"Line {unread.index[0]} has {unread.iloc[0]!r}, which is not a number like the "
            "others. Write it as they are written, or as NA if it is missing."
        )
    in_doubt = not point_is_usual or bare.str.contains(",").any()
    if in_doubt and other.notna().all() and (best != other).any():
        line = best.index[best != other][0]
        raise HcpError(
            f"{cells[line]!r} in line {line} is {best[line]:.12g} if `decimal` is point, and "
            f"{other[line]:.12g} if it is comma. One mark may be for thousands: set `decimal`."
        )
    return best.reindex(cells.index)


def _read(bare: pd.Series, decimal: str) -> pd.Series:
    """The numbers that this decimal mark gives, and NaN for those that it does not fit."""
    text = bare.str.translate(str.maketrans(",.", ".,")) if decimal == "comma" else bare
    return text.where(text.str.fullmatch(_WITH_POINT), "nan").str.replace(",", "").astype(float)


def _require_one_unit(cells: pd.Series) -> None:
    units = cells.str.extract(f"({_UNIT}|$)", expand=False).drop_duplicates()
    if units.str.fullmatch(_SIGN).any():  # accounts put the sign on some rows only
        units = units[units != ""]
    if len(units) > 1:
        one, other = units.index[:2]
        raise HcpError(
            f"Line {one} has {cells[one]!r} and line {other} has {cells[other]!r}, which are in "
            "different units. Write all values in one unit."
        )


def sentinels(values: pd.Series) -> list[float]:
    """Numbers such as -99.99 and 9999 that lie so far from all others as to mean `missing`."""
    large = np.unique(values[values.abs() >= 99])
    nines = [value for value in large if set(f"{abs(value):.10g}") <= {"9", "."}]
    others = values[~values.isin(nines)]
    low, high = others.min(), others.max()
    below = [value for value in nines if value < 0 and (low >= 0 or value < 2 * low - high)]
    above = [value for value in nines if value >= 999 and value > high + 5 * (high - low)]
    return below + above
