"""95% intervals across seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

RESAMPLES = 4000
MOST = 0.8  # the share of seeds in which something must hold, in every rule


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def median(values: np.ndarray) -> Estimate:
    """With a percentile bootstrap from a fixed seed. NaN stands for a seed that has no value."""
    values = np.asarray(values, float)
    values = values[~np.isnan(values)]
    if not len(values):
        return Estimate(np.nan, np.nan, np.nan)
    medians = np.median(np.random.default_rng(0).choice(values, (RESAMPLES, len(values))), axis=1)
    low, high = np.quantile(medians, [0.025, 0.975], method="nearest")
    return Estimate(float(np.median(values)), float(low), float(high))


def share(holds: np.ndarray) -> Estimate:
    """With the exact interval of Clopper and Pearson."""
    hits, misses = np.count_nonzero(holds), np.count_nonzero(np.logical_not(holds))
    low = special.betaincinv(hits, misses + 1, 0.025) if hits else 0
    high = special.betaincinv(hits + 1, misses, 0.975) if misses else 1
    return Estimate(hits / len(holds), float(low), float(high))


def mean(values: np.ndarray, comparisons: int = 1, left_out: Sequence[float] = ()) -> Estimate:
    """With Student's t interval, which Bonferroni's rule widens for this many comparisons.

    `left_out` has the mean without each unit of a test set in turn. The jackknife's variance is
    then added to that of the seeds, with the degrees of freedom of Welch and Satterthwaite.
    """
    centre, seeds, units = float(np.mean(values)), len(values), len(left_out)
    if not np.isfinite(centre) or max(seeds, units) < 2:
        return Estimate(centre, np.nan, np.nan)
    sources = [(np.var(values, ddof=1) / seeds, seeds - 1)] if seeds > 1 else []
    sources += [(np.var(left_out) * (units - 1), units - 1)] if units > 1 else []
    variances, freedoms = np.transpose(sources)
    if not variances.any():
        return Estimate(centre, centre, centre)
    freedom = variances.sum() ** 2 / (variances**2 / freedoms).sum()
    margin = special.stdtrit(freedom, 1 - 0.025 / comparisons) * np.sqrt(variances.sum())
    return Estimate(centre, centre - margin, centre + margin)
