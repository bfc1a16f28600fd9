"""Estimates across seeds with their 95% intervals, and how numbers are written.

SciPy is imported where it is used, since every job of a study imports this module.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 4000
MOST = 0.8  # the share of seeds in which something must hold, in every rule


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def median(values: ArrayLike) -> Estimate:
    """The median, with a percentile bootstrap from a fixed seed. A NaN is a seed left out."""
    values = np.asarray(values, float)
    values = values[~np.isnan(values)]
    if not len(values):
        return Estimate(np.nan, np.nan, np.nan)
    resamples = np.random.default_rng(0).choice(values, (RESAMPLES, len(values)))
    low, high = np.quantile(np.median(resamples, axis=1), [0.025, 0.975], method="nearest")
    return Estimate(float(np.median(values)), float(low), float(high))


def share(holds: np.ndarray) -> Estimate:
    """The share of true values, with the exact interval of Clopper and Pearson."""
    from scipy import special

    hits = np.count_nonzero(holds)
    misses = len(holds) - hits
    low = special.betaincinv(hits, misses + 1, 0.025) if hits else 0
    high = special.betaincinv(hits + 1, misses, 0.975) if misses else 1
    return Estimate(hits / len(holds), float(low), float(high))


def mean(values: ArrayLike, comparisons: int = 1, left_out: Sequence[float] = ()) -> Estimate:
    """The mean, with Student's t interval, widened by Bonferroni's rule for many comparisons.

    `left_out` has the mean without each unit of a test set in turn. The jackknife's variance is
    then added to that of the seeds, with the degrees of freedom of Welch and Satterthwaite.
    """
    from scipy import special

    values = np.asarray(values, float)
    centre = float(np.mean(values))
    seeds, units = len(values), len(left_out)
    if not np.isfinite(centre) or max(seeds, units) < 2:
        return Estimate(centre, np.nan, np.nan)
    sources = []  # of doubt, each with its variance and its degrees of freedom
    if seeds > 1:
        sources.append((np.var(values, ddof=1) / seeds, seeds - 1))
    if units > 1:
        sources.append((np.var(left_out) * (units - 1), units - 1))
    variances, freedoms = np.transpose(sources)
    if not variances.any():
        return Estimate(centre, centre, centre)
    freedom = variances.sum() ** 2 / (variances**2 / freedoms).sum()
    margin = special.stdtrit(freedom, 1 - 0.025 / comparisons) * np.sqrt(variances.sum())
    return Estimate(centre, centre - margin, centre + margin)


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
