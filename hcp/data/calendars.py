"""Lays a series on regular steps, such as months or opening hours, and continues them."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from hcp.errors import HcpError

DAY = 86_400  # seconds
MOST_MISSING, LARGEST = 0.1, 1e100
_JITTER = 0.3  # of a step, as when a holiday moves a weekly date
_USUAL_DAYS = {7, 28, 29, 30, 31, 90, 91, 92, 365, 366, 1826, 1827, 3652, 3653}  # to ten years


class Calendar(NamedTuple):
    unit: str  # months, seconds or numbers
    step: float  # in that unit
    last: Any  # the local time of the last row
    day: int = 1  # of the month, where 31 is its end
    week: str = "1"  # for each step in the week after `last`: 1 if it is open, and 0 if closed
    zone: str | None = None

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> Self:
        """From a model's file. Earlier releases marked working days from Monday, as `weekdays`."""
        fields = dict(stored)
        weekdays = fields.pop("weekdays", "")
        if fields["unit"] == "weekdays":
            tomorrow = pd.Timestamp(fields["last"]).day_of_week + 1
            fields.update(unit="seconds", step=DAY, week=weekdays[tomorrow:] + weekdays[:tomorrow])
        return cls(**fields)

    def following(self, count: int) -> list[str]:
        """The next times, as text."""
        weeks, nth = np.divmod(np.arange(count), len(self._open()))
        ahead = weeks * len(self.week) + self._open()[nth] + 1
        if self.unit == "numbers":
            return [f"{self.last + self.step * n:.12g}" for n in ahead]
        if self.unit == "months":
            months = np.datetime64(self.last[:7]) + int(self.step) * ahead
            ends = (months + 1).astype("datetime64[D]") - 1
            times = np.minimum(months.astype("datetime64[D]") + (self.day - 1), ends)
        else:
            last = np.datetime64(pd.Timestamp(self.last).tz_localize(None), "us")
            times = last + np.round(1e6 * self.step * ahead).astype(int)
        if self.zone:
            return [str(time) for time in self._in_zone(times, ahead)]
        precision = "s" if self.step % 1 == 0 else "ms" if self.step >= 0.001 else "us"
        if self.unit == "months" or self.step % DAY == 0:
            precision = "D"
        return [str(time).replace("T", " ") for time in times.astype(f"datetime64[{precision}]")]

    def _in_zone(self, local: np.ndarray, ahead: np.ndarray) -> pd.DatetimeIndex:
        """Hours that never close go on through a change of the clocks. Other times follow it."""
        if self.unit == "seconds" and self.step < DAY and "0" not in self.week:
            elapsed = pd.to_timedelta(self.step * ahead, "s")
            return (pd.Timestamp(self.last) + elapsed).tz_convert(self.zone)
        summer = np.ones(len(local), bool)
        return pd.DatetimeIndex(local).tz_localize(self.zone, summer, nonexistent="shift_forward")

    def _open(self) -> np.ndarray:
        return np.flatnonzero(np.array(list(self.week)) == "1")

    def seasons(self) -> list[int] | None:
        """The open steps in a day, a week and a year. None if the times are only numbers."""
        if self.unit == "numbers":
            return None
        if self.unit == "months":
            lengths = [12 / self.step]
        else:
            day, week = DAY / self.step, 7 * DAY / self.step
            if "0" in self.week:
                day, week = len(np.unique(self._open() % day)), len(self._open())
            lengths = [day, week, week * 365.25 / 7]
        return [round(length) for length in lengths if length >= 2]

    def in_words(self) -> list[str]:
        """Sentences that give the step."""
        step = f"{self.step:g}"
        if self.unit == "months":
            step = f"{self.step:g} month(s)"
        elif self.unit == "seconds":
            units = {DAY: "day", 3600: "hour", 60: "minute", 1: "second"}
            seconds = next((seconds for seconds in units if self.step % seconds == 0), 1)
            step = f"{self.step / seconds:g} {units[seconds]}(s)"
        if "0" not in self.week:
            return [f"A step is {step}."]
        return [f"A step is {step}.", f"Only {len(self._open())} steps a week are open."]


class Series(NamedTuple):
    values: np.ndarray  # one a step, and NaN where it is missing
    calendar: Calendar | None


def on_steps(values: pd.Series, times: pd.Series | None) -> tuple[Series, list[str]]:
    """The series from its first value to its last, and sentences that account for every row.

    Both arguments are indexed by line, and `times` has the rows' order.
    """
    if (values.abs() >= LARGEST).any():
        line = values.abs().idxmax()
        raise HcpError(f"The value in line {line} is infinite, or over {LARGEST:g}. Write NA.")
    repeated = _repeated_by_clocks(times) if times is not None else []
    values = values if times is None else values[times.index].drop(repeated)
    if not values.count():
        raise HcpError("The series is too short, or all of it is a gap.")
    span = values.loc[values.first_valid_index() : values.last_valid_index()]
    said = [f"It has {span.count():,} values, from line {span.index[0]} to line {span.index[-1]}."]
    positions, calendar = np.arange(len(span)), None
    if times is not None and len(span) > 1:
        times = times[span.index]
        first, last = (str(times.iloc[n]).removesuffix(" 00:00:00") for n in (0, -1))
        said.append(f"They run from {first.removesuffix('.0')} to {last.removesuffix('.0')}.")
        if times.dtype.kind == "M" or counts_evenly(times):
            positions, calendar = _place(times)
            said += calendar.in_words()

    steps = int(positions[-1]) + 1
    if steps > span.count():
        said.append(f"{steps - span.count():,} of the series' {steps:,} steps are missing.")
    if steps - span.count() > max(MOST_MISSING * steps, 4):
        advice = "That is over a tenth: fill the gaps, or cut the series."
        if steps > len(span):
            advice += " To take the rows as equal steps, set `time` to none."
        raise HcpError(f"{said[-1]} {advice}")
    if len(values) > len(span):
        said.append(f"{len(values) - len(span):,} row(s) before or after them have no value.")
    if len(repeated):
        lines = ", ".join(map(str, repeated[:6]))
        said.append(f"Passed over {len(repeated)} row(s) that a clock change repeats: {lines}.")
    series = np.full(steps, np.nan)
    series[positions] = span
    return Series(series, calendar), said


def runs_at_night(dates: pd.Series) -> bool:
    """Whether some are in the hours in which clocks are changed."""
    return bool(dates.dt.hour.between(1, 3).any())


def counts_evenly(numbers: pd.Series, strictly: bool = False) -> bool:
    """Whether they rise or fall by one step. Unless `strictly`, a few steps or numbers may lack."""
    gaps = (numbers if strictly else numbers.dropna()).diff().iloc[1:]
    if not gaps.count():
        return False
    steps = gaps / gaps.median()
    whole = ((steps - steps.round()).abs() < 0.05) & (steps > 0.5)
    single = (steps < 1.5).mean()
    return bool(whole.all() and (single == 1 if strictly else single > 0.8))


def on_a_calendar(dates: pd.Series) -> bool:
    """Whether most are a usual step apart, such as an hour, a week or a month."""
    gaps = (dates.sort_values() if dates.is_unique else dates).diff().dt.total_seconds().abs()
    gaps = gaps[gaps > 0]
    step = gaps.quantile(0.5, interpolation="lower")
    usual = 1000 * DAY % (1000 * step) == 0 or step / DAY in _USUAL_DAYS
    return bool(usual and gaps.between(0.85 * step, 1.15 * step).mean() > 0.6)


def unevenness(dates: pd.Series) -> float:
    """How many times the shortest gap goes into the longest."""
    gaps = dates.drop_duplicates().sort_values().diff().dt.total_seconds()
    return np.round(gaps.max() / gaps.min())


def _repeated_by_clocks(times: pd.Series) -> list[int]:
    """The lines that repeat one hour of a night in each year. Any other repetition is refused."""
    again = times[times.duplicated()]
    if again.empty:
        return []
    if times.dtype.kind == "M" and pd.Timedelta(0) < times.diff().median() <= pd.Timedelta(hours=1):
        hours = again.dt.tz_localize(None).dt.floor("h").drop_duplicates()
        if again.is_unique and (hours.dt.hour < 4).all() and hours.dt.year.is_unique:
            return again.index.tolist()
    raise HcpError(
        f"Lines {(times == again.iloc[0]).idxmax()} and {again.index[0]} have the same time. If "
        "the table holds several series, keep the rows of one. Otherwise set `time` to the column "
        "that orders the rows, or to none for the file's order."
    )


def _place(times: pd.Series) -> tuple[np.ndarray, Calendar]:
    """The number of each row's step, from 0, for two or more different times in their order."""
    if times.dtype.kind != "M":
        positions, step = _in_steps(times.to_numpy(float), times.index)
        return positions, Calendar("numbers", step, float(times.iloc[-1]))
    last, local = times.iloc[-1], times.dt.tz_localize(None)
    zone = getattr(last.tz, "key", None) or getattr(last.tz, "zone", None) or last.strftime("%z")
    calendar = Calendar("seconds", 0, last.isoformat(), zone=zone or None)
    days = local.to_numpy("datetime64[D]")
    clock = times if runs_at_night(local) else local
    seconds = (clock - clock.iloc[0]).dt.total_seconds().to_numpy()
    daily = np.median(np.diff(seconds)) > 0.8 * DAY and np.diff(days).all()
    if daily:  # then the time of day does not matter
        seconds = (days - days[0]).astype(float) * DAY

    usual, months = np.median(np.diff(seconds)), days.astype("datetime64[M]").astype(int)
    if usual >= 28 * DAY and np.diff(months).all():
        positions, step = _in_steps(months, times.index)
        day = 31 if local.dt.is_month_end.mean() > 0.5 else int(local.dt.day.median())
        return positions, calendar._replace(unit="months", step=step, day=day)
    if daily and usual < 5 * DAY and local.dt.day_of_week.nunique() < 7 and len(days) > 7:
        positions, step = (days - days[0]).astype(int), float(DAY)  # as Monday, Wednesday, Friday
    else:
        positions, step = _in_steps(seconds, times.index)
    if step < 1 or DAY % step:
        return positions, calendar._replace(step=step)

    is_open = _open_steps(positions, int(DAY // step), local.iloc[0])
    weeks, within = np.divmod(positions, len(is_open))
    week = "".join(map(str, np.roll(is_open, -positions[-1] - 1).astype(int)))
    calendar = calendar._replace(step=step, week=week if "0" in week else "1")
    return weeks * is_open.sum() + np.cumsum(is_open)[within] - 1, calendar


def _open_steps(positions: np.ndarray, day: int, first: pd.Timestamp) -> np.ndarray:
    """For each step of the week from `first`, whether it is open: nights and weekends are not.

    A time is closed if it keeps coming round and never has a row. A `day` is this many steps.
    """
    week, span = np.arange(7 * day), positions[-1] + 1
    if span >= 2 * len(week):
        return np.isin(week, positions % len(week))
    is_open = np.isin(week % day, positions % day) | (span < 2 * day)
    if span > len(week):
        since_midnight = int((first - first.normalize()).total_seconds() * day / DAY)
        weekday = (week + since_midnight) // day % 7
        is_open &= np.isin(weekday, weekday[positions % len(week)])
    return is_open


def _in_steps(times: np.ndarray, lines: pd.Index) -> tuple[np.ndarray, float]:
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
