"""Curves of loss and recall: reading them from their tables, and what the claims measure."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

LEVELS = 50  # the histories that C5 to C9 look at
TINY = float(np.finfo(np.float32).tiny)  # stands in for a loss of exactly 0 in logs and ratios


class Measures(NamedTuple):
    """What the claims need to know of one model's runs, each as an array over seeds."""

    distance: np.ndarray  # of the final argmax recall
    summed: np.ndarray  # final loss over all levels
    rises: np.ndarray  # sweeps in which the summed loss rose
    descent: np.ndarray  # Spearman of summed loss with iteration
    trend: np.ndarray  # Spearman of final loss with history
    trend_p: np.ndarray
    upswings: np.ndarray  # levels in the unbroken run from level 0
    onset_trend: np.ndarray  # Spearman of their onsets with level; NaN under three upswings
    roughness: np.ndarray


def losses(loss: pd.DataFrame) -> dict[str, np.ndarray]:
    """The table of losses as an array [seed, iteration, history] for each model."""
    shape = (-1, loss.iteration.max(), loss.history.max() + 1)
    return {
        str(model): rows.to_numpy().reshape(shape)
        for model, rows in loss.groupby("model", sort=False, observed=True).loss
    }


def distances(recall: pd.DataFrame, feedback: str = "argmax") -> dict[str, np.ndarray]:
    """The edit distances in the table of recalls, as an array [seed, iteration] for each model."""
    chosen = recall[recall.feedback == feedback]
    return {
        str(model): rows.to_numpy().reshape(-1, recall.iteration.max())
        for model, rows in chosen.groupby("model", sort=False, observed=True).edit_distance
    }


def measure(loss: np.ndarray, distance: float) -> np.ndarray:
    """One seed's `Measures` in their order, from its loss as [iteration, history]."""
    loss = np.maximum(loss.astype(float), TINY)
    summed = loss.sum(axis=1)
    onsets = upswing_onsets(loss)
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
    """A running median of five. SciPy 1.15's filter runs past the end of a shorter curve."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(curve, 2, mode="edge"), 5)
    return np.sort(windows)[:, 2]


def _largest_rise(level: np.ndarray, summed: np.ndarray) -> float:
    """The highest upswing as a ratio to the level's first value, or 0 if there is none."""
    has_risen = (level >= 1.1 * level[0]) & (level >= level[0] + 0.05)
    sum_has_fallen = summed <= 0.9 * summed[0]
    return float(level[has_risen & sum_has_fallen].max(initial=0) / level[0])


def roughness(loss: np.ndarray) -> float:
    """The median absolute second difference of the log loss."""
    if len(loss) < 3:
        return np.nan
    return float(np.median(np.abs(np.diff(np.log(loss[:, :LEVELS]), 2, axis=0))))
