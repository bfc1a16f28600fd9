"""The smoothing of the models that release 91108ac stored, so that they forecast as they did.

It averages up to some hundred sets of rates. Nothing fits one now: see `smoothing.py`.
"""

from typing import Any

import numpy as np

from hcp.tasks.smoothing import early_values, season_shape


class AveragedSmoothing:
    """Holt and Winters' recursions, for all the stored rates at once, from a series' start."""

    def __init__(self, stored: dict[str, Any], values: np.ndarray) -> None:
        self.rates = {key: np.array(stored[key]) for key in ("level", "slope", "shape", "damping")}
        shape = season_shape(values, stored["season"])
        times, early = early_values(values, shape)
        slope, start = np.polyfit(times, early, 1)
        trending = self.rates["damping"] > 0
        self.level = np.where(trending, start - slope, early[: max(len(shape), 4)].mean())
        self.slope = np.where(trending, slope, 0)
        self.shape = np.add.outer(shape, np.zeros_like(self.level))
        self.time = 0

    def advance(self, value: float | None) -> float:
        """What it expects of the next value. It then takes in `value`, or else its own forecast."""
        rates, phase = self.rates, self.time % len(self.shape)
        self.slope = rates["damping"] * self.slope
        by_each = self.level + self.slope + self.shape[phase]
        expected = float(by_each.mean())
        if value is None:
            value = expected
        surprise = 0 if np.isnan(value) else value - by_each
        self.level = self.level + self.slope + rates["level"] * surprise
        self.slope = self.slope + rates["level"] * rates["slope"] * surprise
        self.shape[phase] += rates["shape"] * (1 - rates["level"]) * surprise
        self.time += 1
        return expected
