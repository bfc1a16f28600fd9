"""How numbers are written in tables and sentences."""

from collections.abc import Iterable

import numpy as np

from hcp.analysis.intervals import Estimate


def number(value: float) -> str:
    """A number with three significant digits, or with all its digits from 100 on."""
    if value == np.inf:
        return "never"
    if not np.isfinite(value):
        return "n/a"
    if 100 <= abs(value) < 1e9:
        return f"{value:,.0f}"
    return f"{value:.3g}"


def rounded(value: float, decimals: int) -> str:
    """A number with at most this many decimals, and at most one significant digit more."""
    if abs(value) < 10**decimals:
        return f"{round(value, decimals):z.{decimals + 1}g}"
    return number(value)


def interval(estimate: Estimate, decimals: int = 2) -> str:
    """An estimate with its range, as in `0.5 (0.4 to 0.6)`."""
    value, low, high = (rounded(one, decimals) for one in estimate)
    return value if low == high else f"{value} ({low} to {high})"


def out_of(holds: Iterable[object]) -> str:
    """How many of the values are true, as in `8 of 10`."""
    values = [bool(value) for value in holds]
    return f"{sum(values)} of {len(values)}"
