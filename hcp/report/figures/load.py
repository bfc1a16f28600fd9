"""The figure of why clones work: what is learned against the load, and what the units do."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hcp.report.figures.style import (
    GREY,
    MARKERS,
    Drawing,
    band,
    keep,
    legend_below,
    panels,
    plain_log_ticks,
    quartiles,
)
from hcp.studies.kinds.load import EDGE, LEARNED, main_conditions
from hcp.studies.rules import Groups, by_condition

_COURSES = {"slope": "Mean slope of the hidden units", "noise_scale": "Noise scale of the gradient"}


def draw(table: pd.DataFrame, reference: str | None) -> Drawing:
    groups = by_condition(table)
    main = main_conditions(groups, reference or next(iter(groups)))
    figure, (first, *others) = panels(3, height=3)
    _against_load(first, groups, main)
    for axes, (name, title) in zip(others, _COURSES.items(), strict=True):
        axes.set(title=title, xscale="log", yscale="log", xlabel="Passes over the text")
        for n, label in enumerate(main):
            _course(axes, groups[label], name, label, f"C{n}")
        axes.xaxis.set_major_formatter("{x:g}")
        plain_log_ticks(axes)
    legend_below(figure)
    return figure


def _against_load(axes: Axes, groups: Groups, main: list[str]) -> None:
    """A mark for each condition, at its median."""
    axes.set(title="Right predictions, in time", xscale="log", xlabel="Load", ylim=(0, 1.04))
    axes.axvline(EDGE, color=GREY, linestyle="--", linewidth=1)
    axes.axhline(LEARNED, color=GREY, linestyle=":", linewidth=1)
    for label, rows in groups.items():
        if label in main:
            n = main.index(label)
            look = {"color": f"C{n}", "marker": MARKERS[n % len(MARKERS)], "mfc": "none", "ms": 8}
        elif rows.unseen.eq(True).all():
            look = {"color": "black", "marker": "x", "label": "the prediction's conditions"}
        else:
            look = {"color": GREY, "marker": ".", "label": "other clones, rates and offsets"}
        load, accuracy = rows.load.iloc[0], rows.best_accuracy.median()
        axes.plot(load, accuracy, linestyle="", **look)  # type: ignore[arg-type]
        keep(axes, panel=axes.get_title("left"), series=label, x=[load], y=[accuracy])
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter("{x:.0%}")


def _course(axes: Axes, rows: pd.DataFrame, name: str, label: str, colour: str) -> None:
    """The seeds' median, until the first of them has learned the text and stopped."""
    trained = rows[~rows.diverged]
    if len(trained):
        passes = min(trained.passes_by_sweep, key=len)
        values = np.array([course[: len(passes)] for course in trained[f"{name}_by_sweep"]])
        band(axes, passes, quartiles(values), label, color=colour, linewidth=1.2)
