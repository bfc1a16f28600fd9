"""The regular steps on which a series' times lie, such as months or opening hours."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hcp.errors import HcpError

DAY = 86_400  # seconds
_JITTER = 0.3  # of a step, as when a holiday moves a weekly date


class Calendar(NamedTuple):
    unit: str  # months, seconds or numbers; or in the models of earlier releases, weekdays
    step: float  # in that unit
    last: Any  # the time of the last row, with its offset from UTC if steps ignore the clocks
    day: int = 1  # of the month, where 31 is its end
    week: str = "1"  # for each step in the week after `last`: 1 if it is open, and 0 if closed
    zone: str = ""
    weekdays: str = ""  # for that unit, the open ones from Monday

    def following(self, count: int) -> list[str]:
        """The next times, as text."""
        weeks, nth = np.divmod(np.arange(count), len(self._open()))
        ahead = weeks * len(self.week) + self._open()[nth] + 1
        if self.unit == "numbers":
            return [f"{self.last + self.step * n:.12g}" for n in ahead]
        if self.unit == "weekdays":
            return [
                str(day) for day in np.busday_offset(self.last[:10], ahead, weekmask=self.weekdays)
            ]
        if self.unit == "months":
            months = np.datetime64(self.last[:7]) + int(self.step) * ahead
            ends = (months + 1).astype("datetime64[D]") - 1
            times = pd.DatetimeIndex(np.minimum(months + np.timedelta64(self.day - 1, "D"), ends))
        else:
            elapsed = np.round(1e6 * self.step * ahead).astype("timedelta64[us]")
            times = pd.Timestamp(self.last) + pd.TimedeltaIndex(elapsed)
        if self.zone and not times.tz:
            times = times.tz_localize(self.zone, np.ones(count, bool), nonexistent="shift_forward")
        if self.zone:
            return [str(time) for time in times.tz_convert(self.zone)]
        precision = "s" if self.step % 1 == 0 else "ms" if self.step >= 0.001 else "us"
        if self.unit == "months" or self.step % DAY == 0:
            precision = "D"
        return [str(time).replace("T", " ") for time in times.to_numpy(f"datetime64[{precision}]")]

    def _open(self) -> np.ndarray:
        return np.flatnonzero([mark == "1" for mark in self.week])

    def seasons(self) -> list[int] | None:
        """The open steps in a day, a week and a year. None if the times are only numbers."""
        if self.unit == "numbers":
            return None
        day, week = DAY / self.step, 7 * DAY / self.step
        if "0" in self.week:
            day, week = len(np.unique(self._open() % day)), len(self._open())
        lengths = [12 / self.step] if self.unit == "months" else [day, week, week * 365.25 / 7]
        return [round(length) for length in lengths if length >= 2]

    def step_in_words(self) -> str:
        if self.unit == "seconds":
            return str(timedelta(seconds=self.step)).removesuffix(", 0:00:00")
        return f"{self.step:g} month(s)" if self.unit == "months" else f"{self.step:g}"


class Series(NamedTuple):
    values: np.ndarray  # one a step, and NaN where it is missing
    calendar: Calendar | None


def runs_at_night(dates: pd.Series) -> bool:
    """Whether some are in the hours in which clocks are changed."""
    return bool(dates.dt.hour.between(1, 3).any())


def place(times: pd.Series) -> tuple[np.ndarray, Calendar]:
    """The number of each row's step, from 0, for two or more different times in their order."""
    if times.dtype.kind != "M":
        positions, step = _in_steps(times.to_numpy(float), times.index)
        return positions, Calendar("numbers", step, float(times.iloc[-1]))
    last, clock = times.iloc[-1], times.dt.tz_localize(None)
    zone = getattr(last.tz, "key", None) or getattr(last.tz, "zone", None) or last.strftime("%z")
    months, days = (clock.to_numpy(f"datetime64[{unit}]").astype(int) for unit in "MD")
    if np.diff(months).all():  # one row a month, on whatever day
        positions, step = _in_steps(months, times.index)
        day = 31 if clock.dt.is_month_end.mean() > 0.5 else int(clock.dt.day.median())
        return positions, Calendar("months", step, last.isoformat(), day, zone=zone)
    if not np.diff(days).all():
        clock = times if runs_at_night(times) else clock
        positions, step = _in_steps((clock - clock.iloc[0]).dt.total_seconds(), times.index)
    elif np.median(np.diff(days)) < 5 and len(set(days % 7)) < 7:  # as Monday, Wednesday, Friday
        positions, step = days - days[0], DAY
    else:  # one row a day or fewer, at whatever time
        positions, step = _in_steps(days * DAY, times.index)
    week = "1"
    if step >= 1 and DAY % step == 0:
        positions, week = _without_closed_steps(positions, int(DAY // step), clock.iloc[-1])
    return positions, Calendar("seconds", step, clock.iloc[-1].isoformat(), week=week, zone=zone)


def _without_closed_steps(
    positions: np.ndarray, day: int, last: datetime
) -> tuple[np.ndarray, str]:
    """The positions among the open steps, of which a `day` has so many, and the calendar's week.

    A time of the day or the week is closed if it keeps coming round and never has a row.
    """
    week, span = np.arange(7 * day), positions[-1] + 1
    weeks, within = np.divmod(positions - span, len(week))
    is_open = np.isin(week, within)
    if span < 2 * len(week):  # too short to tell each day's own hours
        weekday = (week + 1 + (60 * last.hour + last.minute) * day // 1440) // day % 7
        open_day = np.isin(weekday, weekday[within]) | (span <= len(week))
        is_open = open_day & (np.isin(week % day, within % day) | (span < 2 * day))
    positions = weeks * is_open.sum() + np.cumsum(is_open)[within]
    return positions - positions[0], "1" if is_open.all() else "".join(np.where(is_open, "1", "0"))


def _in_steps(times: np.ndarray | pd.Series, lines: pd.Index) -> tuple[np.ndarray, float]:
    gaps = np.diff(times)
    step = float(f"{np.quantile(gaps, 0.4, method='nearest'):.10g}")
    steps = np.round(gaps / step)
    uneven = (steps < 1) | (abs(gaps / step - steps) > _JITTER + 0.02 * steps) | (steps > 1e12)
    if uneven.any():
        raise HcpError(
            f"The time in line {lines[int(uneven.argmax()) + 1]} is not on the usual steps. "
            "Correct it, or set `time` to none to take the rows in their order, as equal steps."
        )
    return np.append(0, np.cumsum(steps)).astype(int), step
