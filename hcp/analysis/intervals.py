"""95% intervals across seeds."""

from typing import NamedTuple

import numpy as np
from scipy import special

RESAMPLES = 4000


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


def mean(values: np.ndarray) -> Estimate:
    """With Student's t interval."""
    centre, count = float(np.mean(values)), len(values)
    if count < 2:
        return Estimate(centre, np.nan, np.nan)
    margin = special.stdtrit(count - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(count)
    return Estimate(centre, centre - margin, centre + margin)
