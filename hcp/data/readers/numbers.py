"""A column of numbers, as spreadsheets and agencies write them. Cells are indexed by line."""

import numpy as np
import pandas as pd

from hcp.errors import HcpError

_MISSING = r"(?i)|n\.?/?[ad]\.?|<na>|nan|null|none|missing|[-.\u2013\u2014?:*]+|#[A-Z/]+\d?[!?]?"
_SIGN = r"[A-Z]{0,2}[$\xa2-\xa5\u20a0-\u20c0]"  # of a currency
_UNIT = rf"(?:{_SIGN}|[A-Z]{{3}}|kr\.?|z\u0142|K\u010d|%)"
_DIGITS = r"[.,]?\d(?:[\d.,'\u2019]| (?=\d{3}\b))*(?:[eE][-+]?\d+)?"  # with any marks between
_DOTTED_DATE = r"\d\d?\.\d\d?\.(?:\d\d){1,2}$"
_NUMBER = rf"(?!{_DOTTED_DATE})\(?[-+]?(?:{_UNIT} ?)?-?{_DIGITS}(?: ?{_UNIT})?[-)]?"
_GROUPED = r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d*)?"
_WITH_POINT = rf"[-+]?(?:{_GROUPED}|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"


def as_cells(column: pd.Series) -> pd.Series:
    """Cells as Python's strings. pandas 3 would use Arrow's, which have other patterns."""
    if column.dtype.kind == "f":
        column = column.map("{:.15g}".format, na_action="ignore")
    return column.astype(object).where(column.notna(), "").map(str).astype(object)


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.str.fullmatch(_MISSING).astype(bool)


def is_number(cells: pd.Series) -> pd.Series:
    return cells.str.fullmatch(_NUMBER).astype(bool)


def holds_numbers(column: pd.Series) -> bool:
    """Whether most of the cells that are not missing are numbers."""
    if column.dtype.kind != "O":
        return column.dtype.kind == "f"
    cells = sample_of(column)
    return bool(2 * is_number(cells).sum() > (~is_missing(cells)).sum())


def sample_of(cells: pd.Series) -> pd.Series:
    """A few hundred cells from all over a column, which are enough to tell what it holds."""
    return cells.iloc[:: len(cells) // 200 + 1]


def first_line(marked: pd.Series) -> int:
    return int(marked.index[int(marked.argmax())])


def from_first_to_last(marked: pd.Series) -> pd.Series:
    """Marks every row from the first marked one to the last."""
    return marked.cummax() & marked[::-1].cummax()[::-1]


def without_words_around(column: pd.Series) -> pd.Series:
    """Without the rows above and below the values, such as a unit or a source."""
    cells = as_cells(column)
    like_a_value = is_number(cells) | cells.str.match(r"-?\d")
    return cells[from_first_to_last(like_a_value) | is_missing(cells) | (not like_a_value.any())]


def without_totals(values: pd.Series) -> pd.Series:
    """The values above any of the last three that is their sum, and far larger than each."""
    for n in range(max(1, len(values) - 3), len(values)):
        total, above = values.iloc[n], values.iloc[:n]
        if abs(total) > 3 * above.abs().max() and np.isclose(total, above.sum(), rtol=1e-3):
            return above
    return values


def as_numbers(cells: pd.Series, decimal: str | None, point_is_usual: bool) -> pd.Series:
    """NaN where one is missing. The column must leave no doubt of its unit and decimal mark."""
    known = cells[~is_missing(cells)]
    numeric = is_number(known)
    _require_one_unit(known[numeric])
    bare = known.str.replace(rf"{_UNIT}|[ '\u2019]", "", regex=True).where(numeric, "")
    bare = bare.str.replace(r"^\((.*)\)$|^([^-]*)-$", r"-\1\2", regex=True)  # as accounts negate
    spellings = {"point": bare, "comma": bare.str.translate(str.maketrans(",.", ".,"))}
    readings = [
        text.where(text.str.fullmatch(_WITH_POINT), "nan").str.replace(",", "").astype(float)
        for mark, text in spellings.items()
        if decimal in (None, mark)
    ]
    best, other = max(readings, key=pd.Series.count), readings[-1]
    if best.isna().any():
        line = first_line(best.isna())
        raise HcpError(
            f"Line {line} has {known[line]!r}, which is not a number like the others. "
            "Write it as they are written, or as NA if it is missing."
        )
    in_doubt = not point_is_usual or bare.str.contains(",").any()
    if in_doubt and other.notna().all() and (best != other).any():
        line = first_line(best != other)
        raise HcpError(
            f"{known[line]!r} in line {line} is {best[line]:.12g} if `decimal` is point, and "
            f"{other[line]:.12g} if it is comma. One mark may be for thousands: set `decimal`."
        )
    return best.reindex(cells.index)


def _require_one_unit(cells: pd.Series) -> None:
    units = cells.str.extract(f"({_UNIT})", expand=False).fillna("").astype(object)
    if units.str.fullmatch(_SIGN).any():  # accounts put the sign on some rows only
        units = units[units != ""]
    if units.nunique() > 1:
        one, other = units.drop_duplicates().index[:2]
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
