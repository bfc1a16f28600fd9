"""The trend and the season of a series, by statsmodels' exponential smoothing with a damped trend.

Each value is what the smoothing expected, plus a surprise. The network learns the surprises.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

HORIZON = 4  # a smoothing is judged by its forecasts of up to this many steps
WORTH = 0.9  # a trend or a season must leave at most this share of the error
LONG_SEASON = 30  # a longer season keeps one shape, since statsmodels' filter would be too slow
HARMONICS = 4  # the waves in the shape of a long season that was seen only a few times
_JUDGED, _FITTED = 4000, 1000  # the latest values that choose the form, and that set the rates
# The first guess and the limits of each rate. The slope's is a share of the level's, and the
# shape's a share of what the level leaves.
_RATES = {
    "level": (0.35, 0.05, 1),
    "slope": (0.03, 0.01, 0.3),
    "shape": (0.6, 0.3, 1),
    "damping": (0.98, 0.8, 1),
}


class Outlook(NamedTuple):
    """Where a smoothing stands after a series' last value. It forecasts without statsmodels."""

    level: float
    slope: float
    damping: float
    shape: list[float]  # of the coming season

    def ahead(self, steps: int) -> np.ndarray:
        growth = np.cumsum(self.damping ** np.arange(1, steps))
        return self.level + self.slope * np.append(0, growth) + np.resize(self.shape, steps)


class Smoothing(NamedTuple):
    """A form of smoothing and its rates. It is given logarithms if it is `logarithmic`."""

    season: int  # its length, or 1
    logarithmic: bool
    rates: list[float]  # in the order of `_RATES`

    @classmethod
    def fitted(cls, values: np.ndarray, season: int, logarithmic: bool) -> "Smoothing":
        """The smoothing of this form with the least error on the latest values."""
        from scipy.optimize import minimize

        latest = values[-max(_FITTED, 3 * season) :]
        following = _Filter(latest, latest, season)
        guess = [guess for guess, _, _ in _RATES.values()]
        limits = [(low, high) for _, low, high in _RATES.values()]
        unit = following.error(guess) or 1
        best = minimize(lambda rates: following.error(rates) / unit, guess, bounds=limits, tol=1e-4)
        return cls(season, logarithmic, best.x.tolist())

    def follow(self, values: np.ndarray, sample: np.ndarray) -> tuple[np.ndarray, Outlook]:
        """What it expects of each value, and its outlook after them. `sample` sets its start."""
        following = _Filter(values, sample, self.season)
        states = following.states(self.rates)
        _, level, slope, *seasonal = states[:, -1].tolist()
        if seasonal:  # the next step's part of the season, and then the past ones, latest first
            coming = [seasonal[0], *reversed(seasonal[1:])]
        else:
            coming = np.roll(following.fixed_shape, -len(values)).tolist()
        fixed = np.resize(following.fixed_shape, len(values))
        expected = following.model["design"][0] @ states[:, :-1] + fixed
        return expected, Outlook(level, slope, self.rates[-1], coming)


class _Filter:
    """statsmodels' model of some values, less the shape of a long season. It takes NaN."""

    def __init__(self, values: np.ndarray, sample: np.ndarray, season: int) -> None:
        from statsmodels.tsa.statespace.exponential_smoothing import ExponentialSmoothing

        shape = season_shape(sample, season)
        slope, start = np.polyfit(*early_values(sample, shape), 1)
        changing = 1 < season <= LONG_SEASON
        self.fixed_shape = np.zeros(1) if changing else shape
        self.values = values - np.resize(self.fixed_shape, len(values))
        self.model = ExponentialSmoothing(
            self.values,
            trend=True,
            damped_trend=True,
            seasonal=season if changing else None,
            initialization_method="known",
            initial_level=start - slope,
            initial_trend=slope,
            initial_seasonal=shape[::-1] if changing else None,
            concentrate_scale=False,
        )
        self.model.ssm.set_conserve_memory(
            memory_no_predicted_cov=True, memory_no_filtered=True, memory_no_gain=True
        )

    def states(self, rates: Sequence[float]) -> np.ndarray:
        """[part, position]: the state that is expected at each value, and after the last."""
        level, slope, shape, damping = rates
        seasonal = [shape * (1 - level)] if self.model.seasonal else []
        variance = 1  # which has no bearing on a forecast
        self.model.update([level, slope * level, *seasonal, damping, variance])
        return self.model.ssm.filter().predicted_state

    def error(self, rates: Sequence[float]) -> float:
        """The root mean squared error of the forecasts of 1 to `HORIZON` steps."""
        states, reading = self.states(rates), self.model["design"][0]
        misses = []
        for further in range(HORIZON):
            misses.append(self.values[further:] - reading @ states[:, : -1 - further])
            reading = reading @ self.model["transition"]
        return float(np.sqrt(np.nanmean(np.concatenate(misses) ** 2)))


def choose(train: np.ndarray, seasons: Sequence[int] | None, positive: bool) -> Smoothing | None:
    """The simplest smoothing that is clearly the best, or None if none beats the series' mean.

    `seasons` are the calendar's. Without a calendar, the strongest cycle is tried. Logarithms are
    tried if the whole series is `positive`.
    """
    train = train[-_JUDGED:]
    if seasons is None:
        seasons = _cycles(train)
    forms = [False, True] if positive else [False]
    best, least = None, float(np.nanstd(train))
    for season in (1, *(season for season in seasons if 2 * season < len(train))):
        error, smoothing = min(_judged(train, season, logarithmic) for logarithmic in forms)
        if error < WORTH * least:
            best, least = smoothing, error
    return best


def _judged(train: np.ndarray, season: int, logarithmic: bool) -> tuple[float, Smoothing]:
    """The error of this form in the series' own units, and its smoothing."""
    values = np.log(train) if logarithmic else train
    smoothing = Smoothing.fitted(values, season, logarithmic)
    # A season's shape was fitted to these same values, and a logarithm's errors are relative.
    free = (2 * HARMONICS if season > LONG_SEASON else season - 1) / len(train)
    error = _Filter(values, values, season).error(smoothing.rates)
    error *= np.sqrt((1 + free) / (1 - free))
    if logarithmic:
        error *= np.exp(np.nanmean(values))
    return float(error), smoothing


def early_values(sample: np.ndarray, shape: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first few times that have a value, and those values without their season."""
    count = max(3 * len(shape), min(12, len(sample) // 3))
    times = np.flatnonzero(~np.isnan(sample))[:count]
    return times, sample[times] - shape[times % len(shape)]


def season_shape(values: np.ndarray, season: int) -> np.ndarray:
    """The mean departure from a running mean, at each step of the season."""
    if season == 1:
        return np.zeros(1)
    times = np.arange(len(values))
    whole = np.interp(times, times[~np.isnan(values)], values[~np.isnan(values)])
    weights = np.convolve(np.ones(season), [0.5, 0.5]) if season % 2 == 0 else np.ones(season)
    inner = times[season // 2 : len(times) - season // 2]
    departures = whole[inner] - np.convolve(whole, weights / season, "valid")
    shape = np.bincount(inner % season, departures) / np.bincount(inner % season)
    waves = np.fft.rfft(shape - shape.mean())
    if season > LONG_SEASON and len(values) < 20 * season:
        waves[HARMONICS + 1 :] = 0
    return np.fft.irfft(waves, season)


def _cycles(values: np.ndarray) -> list[int]:
    """The shortest lag at which the series' changes are most alike, if they are alike at all."""
    changes = np.nan_to_num(np.diff(values) - np.nanmean(np.diff(values)))
    lags = np.arange(2, min(400, len(changes) // 2))
    alike = np.array([changes[lag:] @ changes[:-lag] / (len(changes) - lag) for lag in lags])
    peaks = lags[1:-1][(alike[1:-1] >= alike[:-2]) & (alike[1:-1] >= alike[2:])]
    strength = alike[peaks - 2]
    if not len(peaks) or strength.max() < 0.2 * changes.var():
        return []
    return [int(peaks[strength >= 0.8 * strength.max()][0])]
