"""Twelve-step forecasts of real series, against a rule of thumb and exponential smoothing."""

import functools
import importlib.util
import itertools
import logging
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import hcp
from benchmarks.markdown import row, table
from hcp.data.readers.series import as_series, read_series
from hcp.settings import Settings

STEPS, ORIGINS = 12, 6


class Real(NamedTuple):
    name: str
    source: str  # a file in `series/` below the data folder, or a package's data set
    column: str
    year: int  # steps
    regular: bool  # whether it has a trend or a season
    tuned_on: bool


SERIES = [
    Real("Airline passengers", "airline-passengers.csv", "Passengers", 12, True, True),
    Real("Carbon dioxide", "co2-2018.csv", "Average", 12, True, True),
    Real("Pacific temperature", "elnino", "temperature", 12, True, True),
    Real("US real GDP", "macrodata", "realgdp", 4, True, True),
    Real("Sunspots", "sunspots", "SUNACTIVITY", 1, False, True),
    Real("Melbourne's daily minimum", "daily-min-temperatures.csv", "Temp", 365, True, True),
    Real("US consumer prices", "macrodata", "cpi", 4, True, True),
    Real("US unemployment", "macrodata", "unemp", 4, False, True),
    Real("German inflation", "interest_inflation", "Dp", 4, True, True),
    Real("The Nile's flow", "nile", "volume", 1, False, True),
    Real("Electrical equipment", "elec_equip", "STS.M.I7.W.TOVT.NS0016.4.000", 12, True, False),
    Real("Danish real money", "danish_data", "lrm", 4, True, False),
    Real("Danish bond rate", "danish_data", "ibo", 4, False, False),
    Real("US construction jobs", "vega:us-employment", "construction", 12, False, False),
    Real("US government jobs", "vega:us-employment", "government", 12, False, False),
    Real("Seattle's daily maximum", "vega:seattle-weather", "temp_max", 365, True, False),
    Real("Seattle's wind", "vega:seattle-weather", "wind", 365, True, False),
    Real("IBM's share price", "vega:stocks", "price", 12, False, False),
    Real("US miles driven", "vega:driving", "miles", 1, True, False),
    Real("English wheat price", "vega:wheat", "wheat", 1, False, False),
]


def load(real: Real, data_dir: str | None) -> pd.Series | None:
    settings = Settings(column=real.column)
    if real.source.endswith(".csv"):
        path = Path(data_dir or "", "series", real.source)
        if not path.exists():
            return None
        values = read_series(path, settings).values
    elif real.source.startswith("vega:"):
        if not importlib.util.find_spec("vega_datasets"):
            return None
        frame = importlib.import_module("vega_datasets").data(real.source.removeprefix("vega:"))
        if real.source == "vega:stocks":
            frame = frame[frame.symbol == "IBM"]
        values = frame[real.column].to_numpy(float)
    else:
        frame = importlib.import_module(f"statsmodels.datasets.{real.source}").load_pandas().data
        if real.source == "elnino":
            frame = frame.melt("YEAR", var_name="month", value_name=real.column)
        values = as_series(frame, settings).values
    frequency = {365: "D", 12: "MS", 4: "QS", 1: "YS"}[real.year]
    return pd.Series(values, pd.date_range("1700", periods=len(values), freq=frequency))


def ours(past: pd.Series, year: int) -> np.ndarray:
    return hcp.fit("series", past, device="cpu").forecast(STEPS)


def simple_rule(past: pd.Series, year: int) -> np.ndarray:
    """Last year's values, plus last year's growth for each year ahead."""
    values, ahead = past.ffill().to_numpy(), np.arange(STEPS)
    growth = values[-year:].mean() - values[-2 * year : -year].mean()
    return values[ahead % year - year] + growth * (ahead // year + 1)


def holt_winters(past: pd.Series, year: int, always_trend: bool) -> np.ndarray:
    """statsmodels' exponential smoothing, in the form that has the lowest AICc."""
    from statsmodels.tsa.holtwinters import ExponentialSmoothing

    values, fits = past.interpolate().to_numpy(), []
    seasons: list[str | None] = [None]
    if year > 1:
        seasons += ["add", "mul"] if values.min() > 0 else ["add"]
    trends: list[tuple[str | None, bool]] = [("add", False)]
    if not always_trend:
        trends += [(None, False), ("add", True)]
    start = "heuristic" if year > 12 else "estimated"
    with warnings.catch_warnings(action="ignore"):
        for season, (trend, damped) in itertools.product(seasons, trends):
            form = {"seasonal_periods": year if season else None, "initialization_method": start}
            fits.append(ExponentialSmoothing(values, trend, damped, season, **form).fit())
        return min(fits, key=lambda fit: fit.aicc).forecast(STEPS)


def error(method: Callable[..., Any], series: pd.Series, year: int) -> float:
    """Each origin gets a fit of its own. They are 12 steps apart, or less in a short series."""
    apart = min(61 if year == 365 else STEPS, len(series) // 15)
    origins = len(series) - STEPS - apart * np.arange(ORIGINS)
    misses = [method(series[:n], year) - series.to_numpy()[n : n + STEPS] for n in origins]
    return float(np.sqrt(np.nanmean(np.square(misses))))


def report(data_dir: str | None) -> None:
    logging.getLogger("hcp").setLevel(logging.ERROR)
    table("Series", "Tuned on", "hcp", "Simple rule", "Holt-Winters", "Ratio", "CPU seconds a fit")
    ratios: dict[bool, list[float]] = {True: [], False: []}
    for real in SERIES:
        series = load(real, data_dir)
        if series is None:
            row(real.name, "", f"{real.source} was not found", "", "", "", "")
            continue
        started = time.process_time()
        own = error(ours, series, real.year)
        seconds = (time.process_time() - started) / ORIGINS
        rule = error(simple_rule, series, real.year)
        forms = (functools.partial(holt_winters, always_trend=always) for always in (False, True))
        peer = min(error(form, series, real.year) for form in forms)  # with hindsight
        ratios[real.tuned_on].append(own / peer)
        name = f"{real.name}*" if real.regular else real.name
        shown = f"{own:.3g} (missed)" if real.regular and own > rule else f"{own:.3g}"
        cells = shown, f"{rule:.3g}", f"{peer:.3g}", f"{own / peer:.2f}", f"{seconds:.1f}"
        row(name, "yes" if real.tuned_on else "no", *cells)
    groups = {
        "Mean of all": ratios[True] + ratios[False],
        "Mean of those not tuned on": ratios[False],
    }
    for name, group in groups.items():
        if group:
            row(name, "", "", "", "", f"**{np.mean(group):.2f}**", "")
