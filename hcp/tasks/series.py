"""Forecasting a series of numbers. The network learns what its trend and season leave."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hcp.data.calendars import Calendar, Series
from hcp.data.readers.series import as_series, read_series
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.tasks.model import MAX_STEPS, Candidates, Tally, TaskModel
from hcp.tasks.sequences import Data, Sequences, windows
from hcp.tasks.smoothing import Outlook, Smoothing, choose
from hcp.tasks.stored_smoothing import AveragedSmoothing
from hcp.validation import of_type, whole_number

SHORTEST = 20
KEPT, KEPT_SEASONS = 2000, 10  # a forecast starts from this many values, or seasons if more


class Original(NamedTuple):
    """A part's values from the series' beginning, and what the smoothing expected of each."""

    values: np.ndarray
    expected: np.ndarray


def last_value(data: Data) -> Candidates:
    """The baseline that expects no change."""
    yield {}, lambda part: error(filled(part.original.values)[:-1], part)


def simple_rule(data: Data) -> Candidates:
    """The last value, or the value of a season ago plus the last season's growth."""
    season = _season(data.codec)

    def score(part: Sequences) -> Tally:
        past = filled(part.original.values)[:-1]
        now, then, after = windows(past, (0, -season, 1 - season), past[0]).T
        return error(after + now - then, part)

    yield from last_value(data)
    if season > 1:
        yield {"season": season}, score


class Forecaster(TaskModel):
    """Its codec has the scale of the network's inputs, and where a forecast starts.

    That is the `recent` values or, with a smoothing, their `surprises` and its `outlook`.
    """

    task = "series"
    form = "a row of numbers"
    metric = "root mean squared error"
    lower_is_better = True
    real = True
    baseline = staticmethod(simple_rule)

    @classmethod
    def read(cls, path: Path, settings: Settings) -> Series:
        return read_series(path, settings)

    @classmethod
    def prepare(cls, raw: Any, settings: Settings) -> Data:
        """The first 70% trains, the next 15% validates, and the last 15% is the test."""
        if not isinstance(raw, Series | pd.DataFrame) and (settings.column or settings.decimal):
            raise HcpError("`column` and `decimal` have no meaning for a row of numbers.")
        values, calendar = raw if isinstance(raw, Series) else as_series(raw, settings)
        if len(values) < SHORTEST:
            raise HcpError(
                f"The series is too short: {len(values)} steps, where {SHORTEST} are needed."
            )
        first, second = int(0.7 * len(values)), int(0.85 * len(values))
        codec: dict[str, Any] = {"never_negative": not (values < 0).any()}
        if calendar:
            codec["calendar"] = calendar._asdict()
        smoothing = None
        if settings.detrend:
            seasons = calendar.seasons() if calendar else None
            smoothing = choose(values[:first], seasons, positive=not (values <= 0).any())
        if smoothing:
            steady = np.log(values) if smoothing.logarithmic else values
            expected, _ = smoothing.follow(steady, steady[:first])
            left, mean = steady - expected, 0.0
            codec |= _after_the_whole_series(smoothing, steady)
        else:
            expected = np.zeros(len(values))
            left, mean = values, np.nanmean(values[:first])
            codec["recent"] = _for_json(_recent(values, 1))
        scale = np.nanstd(left[:first]) or 1.0
        codec |= {"mean": float(mean), "scale": float(scale)}
        scaled = (left - mean) / scale
        inputs = windows(filled(scaled), range(1 - settings.window, 1), 0)

        def part(start: int, stop: int) -> Sequences:
            """Read from the series' beginning, with NaN for the targets before `start`."""
            targets = np.where(np.arange(stop) < start, np.nan, scaled[:stop])[1:, None]
            whole = Sequences.joined([inputs[: stop - 1]], [targets])
            return whole._replace(original=Original(values[:stop], expected[:stop]))

        train = part(0, first).passages(settings.passage)
        return Data(train, part(first, second), part(second, len(values)), 1, codec)

    @property
    def logarithmic(self) -> bool:
        return "smoothing" in self.codec and self.codec["smoothing"]["logarithmic"]

    def widths(self) -> tuple[int, int]:
        return self.settings.window, 1

    def tally(self, part: Sequences) -> Tally:
        outputs = self.outputs(part, lambda y, _: y[:, 0])
        return error(self._in_own_units(part.original.expected[1:], outputs), part)

    def forecast(self, steps: int = 10, history: Any = None, dates: bool = False) -> Any:
        """Continue `history`, or by default the series that the model was fitted to.

        With `dates`, the result is a pandas Series, indexed by the calendar's next times as text.
        """
        steps = whole_number("steps", steps, 1, MAX_STEPS)
        dates = of_type("dates", dates, int, "True or False")
        known, calendar = self._history(history)
        if dates and not calendar:
            raise HcpError("This series has no dates. Give a table with a column of times.")
        if known is None:
            left = np.array(self.codec["surprises"], float)
            expected = Outlook(**self.codec["outlook"]).ahead(steps)
        else:
            left, expected = self._smoothed(known, steps)
        forecast = self._in_own_units(expected, self._continued(left, steps))
        if self.codec.get("never_negative") and (known is None or np.nanmin(known) >= 0):
            forecast = np.maximum(forecast, 0)
        if dates and calendar:
            index = pd.Index(calendar.following(steps), name="date")
            return pd.Series(forecast, index, name="forecast")
        return forecast

    def _history(self, history: Any) -> tuple[np.ndarray | None, Calendar | None]:
        """The values to continue, or None if the stored outlook serves, and their calendar."""
        if isinstance(history, str | os.PathLike):
            return read_series(Path(history), self.settings)
        if isinstance(history, pd.DataFrame):
            return as_series(history, self.settings)
        if history is not None:  # it has no columns, so only `time: none` can bear on it
            time = "none" if str(self.settings.time).lower() == "none" else None
            return as_series(history, self.settings.replace(time=time))
        known = np.array(self.codec["recent"], float) if "recent" in self.codec else None
        calendar = Calendar(**self.codec["calendar"]) if "calendar" in self.codec else None
        return known, calendar

    def _smoothed(self, known: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
        """What the smoothing leaves of these values, and what it expects of the next steps."""
        if "smoothing" not in self.codec:
            return known, np.zeros(steps)
        stored, season = self.codec["smoothing"], _season(self.codec)
        values = _recent(known, season)
        if np.count_nonzero(~np.isnan(values)) <= 2 * season:
            raise HcpError(f"The history is too short: it needs {2 * season + 1} steps.")
        if self.logarithmic:
            if (values <= 0).any():
                raise HcpError("This model forecasts only positive series. Fit one to this series.")
            values = np.log(values)
        if "rates" in stored:
            expected, outlook = Smoothing(**stored).follow(values, values)
            return values - expected, outlook.ahead(steps)
        averaged = AveragedSmoothing(stored, values)
        left = values - [averaged.advance(value) for value in values]
        return left, np.array([averaged.advance(None) for _ in range(steps)])

    def _continued(self, left: np.ndarray, steps: int) -> np.ndarray:
        """The network's outputs after it has read `left`, when it is fed its own."""
        scaled = filled((left - self.codec["mean"]) / self.codec["scale"])
        stepper = self.stepper()
        for x in windows(scaled, range(1 - self.settings.window, 1), 0):
            y = stepper(x[None])[0, 0]
        outputs = np.zeros(steps)
        for n in range(steps):
            outputs[n] = y
            x = np.append(x[1:], y)
            y = stepper(x[None])[0, 0]
        return outputs

    def _in_own_units(self, expected: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """The smoothing's part plus the network's, in float64, which a large mean needs."""
        both = expected + (outputs.astype(float) * self.codec["scale"] + self.codec["mean"])
        return np.exp(np.minimum(both, 700)) if self.logarithmic else both

    def answer(self, path: Path | None, steps: int | None, seed: int) -> bytes:
        forecast = self.forecast(steps or 10, path)
        return "".join(f"{self.written(value)}\n" for value in forecast).encode()

    @staticmethod
    def written(value: float) -> str:
        """A forecast as it is printed."""
        return f"{value:.3f}" if abs(value) >= 1e7 else f"{value:.10g}"

    def scores(self) -> str:
        if self.record["epoch"] > 0:
            return super().scores()
        unused = "No epoch clearly improved on the trend and season, so the forecast is theirs."
        return f"{super().scores()} {unused}"

    def facts(self) -> dict[str, Any]:
        season = _season(self.codec)
        taken = "a trend" if season == 1 else f"a trend and a season of {season} steps"
        if self.logarithmic:
            taken += ", in logarithms"
        if "smoothing" not in self.codec:
            taken = "nothing"
        return super().facts() | {"taken out first": taken}


def filled(values: np.ndarray) -> np.ndarray:
    """The values with the last known one in each gap, as the network and baselines read them."""
    last_known = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))
    return np.nan_to_num(values[last_known])


def error(predicted: np.ndarray, part: Sequences) -> Tally:
    """The root mean squared error of predictions for positions 1 on, in the series' own units."""
    scored = ~np.isnan(part.targets[:, 0])
    return Tally.mean((predicted - part.original.values[1:])[scored] ** 2, np.sqrt)


def _after_the_whole_series(chosen: Smoothing, values: np.ndarray) -> dict[str, Any]:
    """The codec's entries for forecasting. Unlike the scores, they have rates from all values."""
    recent = _recent(values, chosen.season)
    smoothing = Smoothing.fitted(recent, chosen.season, chosen.logarithmic)
    expected, outlook = smoothing.follow(recent, recent)
    surprises = _for_json(recent - expected)
    return {"smoothing": smoothing._asdict(), "outlook": outlook._asdict(), "surprises": surprises}


def _season(codec: dict[str, Any]) -> int:
    return codec["smoothing"]["season"] if "smoothing" in codec else 1


def _recent(values: np.ndarray, season: int) -> np.ndarray:
    return values[-max(KEPT, KEPT_SEASONS * season) :]


def _for_json(values: np.ndarray) -> list[float | None]:
    return [None if np.isnan(value) else value for value in values.tolist()]
