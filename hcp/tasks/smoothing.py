"""The trend and the season of a series, by statsmodels' exponential smoothing with a damped trend.

Each value is what the smoothing expected, plus a surprise. The network learns the surprises.
"""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

HORIZON = 4  # a smoothing is judged by its forecasts of up to this many steps
WORTH = 0.9  # a trend or a season must leave at most this share of the error
LONG_SEASON = 30  # a longer season keeps one shape, since statsmodels' filter would be too slow
HARMONICS = 4  # the waves in the shape of a long season that was seen only a few times
_JUDGED, _FITTED = 4000, 1000  # the latest values that choose the form, and that set the rates
_FIRST_SEASONS = 5  # as in statsmodels' own heuristic, which takes no missing values
_BOUNDS = [(1e-4, 1 - 1e-4)] * 3 + [(0.8, 1)]  # of the level's, slope's and shape's rates; damping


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
    rates: list[float]  # in statsmodels' order, with the damping last

    @classmethod
    def fitted(cls, values: np.ndarray, season: int, logarithmic: bool) -> "Smoothing":
        """The smoothing of this form whose rates make the latest values likeliest."""
        latest = values[-max(_FITTED, 3 * season) :]
        model, _ = _model(latest, latest, season, concentrate_scale=True)
        with warnings.catch_warnings(action="ignore"):
            rates = model.fit(disp=False, return_params=True, optim_complex_step=False)
        if not np.isfinite(rates).all():  # a series without any noise has no likelihood
            rates = model.start_params
        return cls(season, logarithmic, rates.tolist())

    def follow(self, values: np.ndarray, sample: np.ndarray) -> tuple[np.ndarray, Outlook]:
        """Its forecasts as [steps ahead - 1, position], and its outlook. `sample` starts it."""
        from statsmodels.tsa.statespace import kalman_filter

        model, shape = _model(values, sample, self.season, concentrate_scale=False)
        unneeded = kalman_filter.MEMORY_NO_PREDICTED_COV | kalman_filter.MEMORY_NO_FILTERED
        filtered = model.filter([*self.rates, 1], return_ssm=True, conserve_memory=unneeded)
        states = filtered.predicted_state[:, :-1]
        forecasts = []
        for step in range(HORIZON):
            fixed = np.resize(np.roll(shape, -step), len(values))
            forecasts.append(model["design"] @ states + fixed)
            states = model["transition"] @ states
        _, level, slope, *seasonal = filtered.predicted_state[:, -1].tolist()
        if seasonal:  # the next step's part of the season, and then the past ones, latest first
            coming = [seasonal[0], *reversed(seasonal[1:])]
        else:
            coming = np.roll(shape, -len(values)).tolist()
        return np.vstack(forecasts), Outlook(level, slope, self.rates[-1], coming)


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
    forecasts, _ = smoothing.follow(values, values)
    misses = [values[n:] - forecasts[n, : len(values) - n] for n in range(HORIZON)]
    # A season's shape was fitted to these same values, and a logarithm's errors are relative.
    free = (2 * HARMONICS if season > LONG_SEASON else season - 1) / len(train)
    error = np.sqrt(np.nanmean(np.concatenate(misses) ** 2) * (1 + free) / (1 - free))
    if logarithmic:
        error *= np.exp(np.nanmean(values))
    return float(error), smoothing


def _model(
    values: np.ndarray, sample: np.ndarray, season: int, **options: Any
) -> tuple[Any, np.ndarray]:
    """statsmodels' model of the values, and the fixed shape that was taken out of them first."""
    from statsmodels.tsa.statespace.exponential_smoothing import ExponentialSmoothing

    changing = 1 < season <= LONG_SEASON
    shape = season_shape(sample[: _FIRST_SEASONS * season] if changing else sample, season)
    times, early = early_values(sample, shape)
    slope, start = np.polyfit(times, early, 1)
    if changing:
        options |= {"seasonal": season, "initial_seasonal": shape[::-1]}
        shape = np.zeros(1)
    model = ExponentialSmoothing(
        values - np.resize(shape, len(values)),
        trend=True,
        damped_trend=True,
        initialization_method="known",
        initial_level=start - slope,
        initial_trend=slope,
        bounds=_BOUNDS,
        **options,
    )
    return model, shape


def early_values(sample: np.ndarray, shape: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first few times that have a value, and those values without their season."""
    count = max(3 * len(shape), min(12, len(sample) // 3))
    times = np.flatnonzero(~np.isnan(sample))[:count]
    return times, sample[times] - shape[times % len(shape)]


def season_shape(values: np.ndarray, season: int) -> np.ndarray:
    """The mean departure from a running mean, at each step of the season."""
    if season == 1 or np.isnan(values).all():
        return np.zeros(season)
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
