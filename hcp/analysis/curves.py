"""What the claims measure in one run's loss, given as [iteration, history]."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage, stats

LEVELS = 50
TINY = float(np.finfo(np.float32).tiny)  # stands in for a loss of exactly 0 in logs and ratios


class Measures(NamedTuple):
    """Floats for one seed, or arrays over seeds."""

    distance: np.ndarray  # of the final argmax recall
    summed: np.ndarray  # final loss over all levels
    rises: np.ndarray  # sweeps in which the summed loss rose
    descent: np.ndarray  # Spearman of summed loss with iteration
    trend: np.ndarray  # Spearman of final loss with history
    trend_p: np.ndarray
    upswings: np.ndarray  # levels in the unbroken run from level 0
    onset_trend: np.ndarray  # Spearman of their onsets with level; NaN under three upswings
    roughness: np.ndarray


def measure(loss: np.ndarray, distance: float) -> np.ndarray:
    """One seed's `Measures`, in their order."""
    loss = np.maximum(loss.astype(float), TINY)
    summed, onsets = loss.sum(axis=1), upswing_onsets(loss)
    return np.array(
        [
            distance,
            summed[-1],
            np.count_nonzero(np.diff(summed) > 0),
            rank_trend(summed)[0],
            *rank_trend(loss[-1, :LEVELS]),
            len(onsets),
            rank_trend(np.array(onsets))[0] if len(onsets) >= 3 else np.nan,
            roughness(loss),
        ]
    )


def rank_trend(values: np.ndarray) -> tuple[float, float]:
    """Spearman's correlation with position, and its P value. Equal values have no trend."""
    if len(values) < 3 or np.ptp(values) == 0:
        return 0.0, 1.0
    result = stats.spearmanr(np.arange(len(values)), values)
    return float(result.statistic), float(result.pvalue)


def upswing_onsets(loss: np.ndarray) -> list[int]:
    """Where each level's largest upswing starts, for the unbroken run of levels from 0."""
    summed = _smooth(loss.sum(axis=1))
    onsets = []
    for level in map(_smooth, loss.T[:LEVELS]):
        rises = [_largest_rise(level[start:], summed[start:]) for start in range(len(level))]
        if not max(rises):
            break
        onsets.append(int(np.argmax(rises)))
    return onsets


def _smooth(curve: np.ndarray) -> np.ndarray:
    return np.asarray(ndimage.median_filter(curve, size=5, mode="nearest"))


def _largest_rise(level: np.ndarray, summed: np.ndarray) -> float:
    """As a ratio to the first value, or 0 if no rise counts as an upswing."""
    counts = (level >= 1.1 * level[0]) & (level >= level[0] + 0.05) & (summed <= 0.9 * summed[0])
    return float(level[counts].max(initial=0) / level[0])


def roughness(loss: np.ndarray) -> float:
    if len(loss) < 3:
        return np.nan
    return float(np.median(np.abs(np.diff(np.log(loss[:, :LEVELS]), 2, axis=0))))
