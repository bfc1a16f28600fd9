"""Forecasting a series of numbers. The network learns what its trend and season leave."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hcp.data.calendars import Calendar
from hcp.data.readers.series import Series, as_series, read_series
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.tasks.model import MAX_STEPS, TaskModel
from hcp.tasks.sequences import Data, Sequences, windows
from hcp.tasks.smoothing import Filter, Smoothing, choose
from hcp.tasks.tallies import Tally
from hcp.validation import whole_number

SHORTEST, KEPT, KEPT_SEASONS = 20, 2000, 10
_PLAIN = Smoothing(season=1, logarithmic=False, level=0, slope=0, shape=0, damping=0)


class Original(NamedTuple):
    """A part's values from the series' beginning, and what the smoothing expected of each."""

    values: np.ndarray
    expected: np.ndarray


class Forecaster(TaskModel):
    task, metric, lower_is_better, real = "series", "root mean squared error", True, True
    form = "a row of numbers"

    @classmethod
    def read(cls, path: Path, settings: Settings) -> Series:
        return read_series(path, settings)

    @classmethod
    def prepare(cls, raw: Any, settings: Settings) -> Data:
        """The first 70% trains, the next 15% validates, and the last 15% is the test."""
        values, calendar = as_series(raw, settings)
        if len(values) < SHORTEST:
            raise HcpError(
                f"The series is too short: {len(values)} steps, where {SHORTEST} are needed."
            )
        first, second = int(0.7 * len(values)), int(0.85 * len(values))
        codec: dict[str, Any] = {"calendar": calendar._asdict()} if calendar else {}
        smoothing, expected = None, np.zeros(len(values))
        if settings.detrend:
            seasons = calendar.seasons() if calendar and calendar.unit != "numbers" else None
            smoothing = choose(values[:first], seasons, positive=not (values <= 0).any())
        if smoothing:
            codec["smoothing"] = smoothing._asdict()
            steady = smoothing.forward(values)
            expected = Filter(smoothing, steady[:first]).follow(steady)
        left = (smoothing or _PLAIN).forward(values) - expected
        mean, scale = 0 if smoothing else np.nanmean(left[:first]), np.nanstd(left[:first]) or 1.0
        scaled = (left - mean) / scale
        inputs = windows(filled(scaled), range(1 - settings.window, 1), 0)

        def part(start: int, stop: int) -> Sequences:
            """Read from the series' beginning, with NaN for the targets before `start`."""
            targets = np.where(np.arange(stop) < start, np.nan, scaled[:stop])[1:, None]
            whole = Sequences.joined([inputs[: stop - 1]], [targets])
            return whole._replace(original=Original(values[:stop], expected[:stop]))

        recent = _recent(values, smoothing or _PLAIN).tolist()
        codec |= {"mean": float(mean), "scale": float(scale)}
        codec["recent"] = [None if np.isnan(value) else value for value in recent]
        train = part(0, first).passages(settings.passage)
        return Data(train, part(first, second), part(second, len(values)), 1, codec)

    @property
    def smoothing(self) -> Smoothing:
        return Smoothing(**self.codec["smoothing"]) if "smoothing" in self.codec else _PLAIN

    def widths(self) -> tuple[int, int]:
        return self.settings.window, 1

    def tally(self, part: Sequences) -> Tally:
        left = self._unscaled(self.outputs(part, lambda y, _: y[:, 0]))
        return error(self.smoothing.back(part.original.expected[1:] + left), part)

    def forecast(self, steps: int = 10, history: Any = None, dates: bool = False) -> Any:
        """Continue `history`, or by default the series that the model was fitted to.

        With `dates`, the result is a pandas Series, indexed by the calendar's next times as text.
        """
        steps = whole_number("steps", steps, 1, MAX_STEPS)
        if history is None:
            calendar = Calendar(**self.codec["calendar"]) if "calendar" in self.codec else None
            known = np.array(self.codec["recent"], float)
        elif isinstance(history, str | os.PathLike):
            known, calendar = self.read(Path(history), self.settings)
        else:
            known, calendar = as_series(history, self.settings)
        if not dates:
            return self._continued(known, steps)
        if not calendar:
            raise HcpError("This series has no dates. Give a table with a column of times.")
        index = pd.Index(calendar.following(steps), name="date")
        return pd.Series(self._continued(known, steps), index, name="forecast")

    def _continued(self, known: np.ndarray, steps: int) -> np.ndarray:
        """The network and the smoothing are each fed their own forecast, and not the other's."""
        smoothing, state = self.smoothing, None
        if "smoothing" in self.codec:
            if np.count_nonzero(~np.isnan(known)) <= 2 * smoothing.season:
                raise HcpError(
                    f"The history is too short: it needs {2 * smoothing.season + 1} steps."
                )
            steady = smoothing.forward(_recent(known, smoothing))
            state = Filter(smoothing, steady)
            known = steady - state.follow(steady)
        scaled = filled((known - self.codec["mean"]) / self.codec["scale"])
        stepper = self.stepper()
        for x in windows(scaled, range(1 - self.settings.window, 1), 0):
            y = stepper(x[None])[0, 0]
        forecast = np.zeros(steps)
        for n in range(steps):
            expected = state.expected() if state else 0
            forecast[n] = expected + self._unscaled(y)
            if state:
                state.advance(expected)
            x = np.append(x[1:], y)
            y = stepper(x[None])[0, 0]
        return smoothing.back(forecast)

    def _unscaled(self, outputs: Any) -> Any:
        """In float64, since float32 has too few digits for a large mean."""
        return np.asarray(outputs, float) * self.codec["scale"] + self.codec["mean"]

    def respond(self, path: Path | None, steps: int | None, seed: int) -> bytes:
        return "".join(
            f"{self.written(value)}\n" for value in self.forecast(steps or 10, path)
        ).encode()

    @staticmethod
    def written(value: float) -> str:
        return f"{value:.3f}" if abs(value) >= 1e7 else f"{value:.10g}"

    def scores(self) -> str:
        silent = " No epoch clearly improved on the trend and season, so the forecast is theirs."
        return super().scores() + silent * (self.record["epoch"] == 0)

    def facts(self) -> dict[str, Any]:
        season, logarithmic = self.smoothing[:2]
        parts = ["a trend", *[f"a season of {season} steps"] * (season > 1)]
        taken = " and ".join(parts) + ", in logarithms" * logarithmic
        return super().facts() | {
            "taken out first": taken if "smoothing" in self.codec else "nothing"
        }


def filled(values: np.ndarray) -> np.ndarray:
    """As an input, a missing value is the last one before it."""
    last_known = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))
    return np.nan_to_num(values[last_known])


def error(predicted: np.ndarray, part: Sequences) -> Tally:
    """Of the predictions for positions 1 on, in the series' own units."""
    scored = ~np.isnan(part.targets[:, 0])
    return Tally.mean((predicted - part.original.values[1:])[scored] ** 2, np.sqrt)


def _recent(values: np.ndarray, smoothing: Smoothing) -> np.ndarray:
    return values[-max(KEPT, KEPT_SEASONS * smoothing.season) :]
