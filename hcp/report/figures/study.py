"""A study's figure, from the list of panels in its file."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hcp.analysis.estimates import mean, median, number
from hcp.report.figures import claims, load, methods
from hcp.report.figures.style import (
    GREY,
    MARKERS,
    Drawing,
    band,
    keep,
    legend_below,
    literal,
    panels,
    plain_log_ticks,
)
from hcp.studies.condition import TRAINER
from hcp.studies.results import case_title, labelled
from hcp.studies.rules import by_condition, estimate_of_test
from hcp.studies.spec import Application, Study
from hcp.tasks.registry import model_class

Panel = Mapping[str, Any]
FAR = 1.5  # times the networks' range, beyond which a baseline's score would squash theirs


def draw(study: Study, table: pd.DataFrame) -> Drawing:
    kind = study.figure[0].get("kind", "points")
    if kind == "methods":
        return methods.draw(table, list(study.vary))
    if kind == "load":
        return load.draw(
            labelled(table, list(study.vary), study), None if study.vary else study.reference
        )
    if kind == "verdicts":
        return claims.of_study(by_condition(labelled(table, list(study.vary), study)))

    parts = list(_parts(study, table, kind))
    if kind == "curves":
        alike = len({panel["y"] for panel, _ in parts}) == 1
        figure, all_axes = panels(len(parts), sharey=alike)
    else:
        alike = len({panel["x"] for panel, _ in parts}) == 1
        height = 1 + 0.3 * max(rows.condition.nunique() for _, rows in parts)
        figure, all_axes = panels(len(parts), height, sharex=alike, sharey=True)
    for axes, (panel, rows) in zip(all_axes, parts, strict=True):
        axes.set_title(literal(textwrap.fill(panel.get("title", ""), 28)))
        if kind == "curves":
            _curves(axes, rows, panel, shares_y=alike)
        elif isinstance(study, Application):
            _scores(axes, rows, panel, study.task)
        else:
            _points(axes, rows, panel)
    if kind == "curves":
        legend_below(figure)
    return figure


def _parts(study: Study, table: pd.DataFrame, kind: str) -> Iterator[tuple[Panel, pd.DataFrame]]:
    """Each panel with its rows, or a panel for each value of its `split`.

    A varied key that the panel does not show in another way becomes a part of the rows' names.
    """
    for panel in study.figure:
        rows = table.query(panel["where"]) if "where" in panel else table
        shown = [panel.get("split"), panel.get("by")]
        if kind == "curves":
            shown.append(panel["x"])
        if key := panel.get("by"):
            rows = rows.assign(condition=[case_title({key: value}, study) for value in rows[key]])
        rows = labelled(rows, [key for key in study.vary if key not in shown], study)
        if key := panel.get("split"):
            for value, own in rows.groupby(key, sort=False):
                yield {**panel, "title": case_title({key: value}, study)}, own
        else:
            yield panel, rows


def _is_control(rows: pd.DataFrame) -> bool:
    return "control" in rows and bool(rows.control.notna().any())


def _points(axes: Axes, table: pd.DataFrame, panel: Panel) -> None:
    """A dot for each seed and a bar at the median. Seeds with no finite value are counted."""
    groups = by_condition(table)
    for place, (label, rows) in enumerate(groups.items()):
        values = rows[panel["x"]].to_numpy(float)
        heights = place + np.linspace(-0.2, 0.2, len(values))
        finite = np.isfinite(values)
        colour = GREY if _is_control(rows) else "C0"
        axes.plot(values[finite], heights[finite], "o", color=colour, markersize=3.5, alpha=0.7)
        middle = np.median(values)
        if np.isfinite(middle):
            axes.plot(middle, place, "|", color="black", markersize=15)
        if np.isnan(values).all():
            _note(axes, 0.01, place, "unknown", color=GREY, size="small")
        elif not finite.all():
            never = f"never: {np.count_nonzero(~finite)}"
            _note(axes, 1.01, place, never, color="C1", size="small")
        title = f"{axes.get_title('left')} {panel['label']}".strip()
        keep(axes, panel=title, condition=label, seed=rows.seed, value=values)
    axes.set_yticks(range(len(groups)), [textwrap.fill(k, 20) for k in groups], parse_math=False)
    axes.set(xlabel=literal(textwrap.fill(panel["label"], 26)), ylim=(len(groups) - 0.5, -0.5))
    axes.grid(axis="y", color="#eeeeee")
    if "chance" in panel:
        axes.axvline(panel["chance"], color=GREY, linestyle="--", linewidth=1)
    shown = np.ma.masked_invalid(table[panel["x"]].to_numpy(float))
    if panel.get("log") and shown.count():
        lowest = 10 ** np.floor(np.log10(shown.min() / 1.1))
        highest = 10 ** np.ceil(np.log10(shown.max()))
        axes.set(xscale="log", xlim=(lowest, 1.1 * highest))
        axes.xaxis.set_minor_formatter("")
    axes.xaxis.set_major_formatter("{x:g}")


def _curves(axes: Axes, table: pd.DataFrame, panel: Panel, shares_y: bool) -> None:
    """The median of the seeds, or with `share` their mean, and its 95% interval."""
    for n, (label, rows) in enumerate(by_condition(table).items()):
        by_x = {x: own.to_numpy(float) for x, own in rows.groupby(panel["x"])[panel["y"]]}
        if panel.get("share"):
            estimates = np.clip([mean(values) for values in by_x.values()], 0, 1)
        else:
            estimates = np.array([median(values) for values in by_x.values()])
        marks = {"marker": MARKERS[n % len(MARKERS)], "markersize": max(3, 7 - n), "mfc": "none"}
        line = {"color": f"C{n}", "linewidth": 1.2}
        if _is_control(rows):
            line |= {"color": GREY, "linestyle": ":"}
        elif rows.model.iloc[0] == TRAINER:  # the user's own stands out
            line |= {"color": "black", "linewidth": 2}
            marks["markersize"] = 7
        band(axes, list(by_x), estimates, label, **marks, **line)
    if "chance" in panel:
        axes.axhline(panel["chance"], color=GREY, linestyle="--", linewidth=1, label="chance")
    axes.set_xlabel(literal(panel.get("x_label", panel["x"].capitalize())))
    place = axes.get_subplotspec()
    if not shares_y or (place and place.is_first_col()):
        axes.set_ylabel(literal(panel["label"]))
    if panel.get("log"):
        ticks = np.unique(table[panel["x"]])
        axes.set_xscale("log")
        axes.set_xticks(ticks, list(map(str, ticks)), rotation=90 if len(ticks) > 6 else 0)
        axes.minorticks_off()
    elif table[panel["x"]].dtype.kind == "i":
        axes.locator_params(axis="x", integer=True)
    if panel.get("log_y"):
        axes.set_yscale("log")
        plain_log_ticks(axes)


def _scores(axes: Axes, table: pd.DataFrame, panel: Panel, task: str) -> None:
    """An application's scores: a dot for each seed, and the mean with its interval.

    A baseline that lies far from the networks is given as a number.
    """
    column = panel["x"]
    groups = by_condition(table)
    means = {
        name: estimate_of_test(rows) if column == "test" else mean(rows[column])
        for name, rows in groups.items()
    }
    networks = table[table.model.isin(["clones", "regular"])]
    spread = [*networks[column], *np.ravel([means[name] for name in networks.condition.unique()])]
    finite = np.ma.masked_invalid(spread).compressed()
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 0)

    for place, (name, rows) in enumerate(groups.items()):
        score = means[name]
        values = rows[column].to_numpy(float)
        estimate = {"mean": score.value, "low": score.low, "high": score.high}
        keep(axes, score=column, method=name, seed=rows.seed, value=values, **estimate)
        if score.value > high + FAR * (high - low):
            _note(axes, 0.99, place, f"{number(score.value)} \N{RIGHTWARDS ARROW}", ha="right")
        elif score.value < low - FAR * (high - low):
            _note(axes, 0.01, place, f"\N{LEFTWARDS ARROW} {number(round(score.value, 3))}")
        else:
            colour = {"clones": "C0", "regular": "C1"}.get(rows.model.iloc[0], GREY)
            heights = place + np.linspace(0.1, 0.35, len(values))
            axes.plot(values, heights, "o", color=colour, markersize=3, alpha=0.7)
            axes.plot([score.low, score.high], [place - 0.1] * 2, color="black", linewidth=1.2)
            axes.plot(score.value, place - 0.1, "D", color="black", markersize=4)
    direction = "lower is better" if model_class(task).lower_is_better else "higher is better"
    axes.set_yticks(range(len(groups)), [textwrap.fill(k, 20) for k in groups], parse_math=False)
    axes.set(xlabel=f"{literal(panel['label'])}\n({direction})", ylim=(len(groups) - 0.4, -0.6))
    axes.locator_params(axis="x", nbins=4)
    axes.xaxis.set_major_formatter("{x:g}")


def _note(axes: Axes, across: float, place: int, text: str, **look: Any) -> None:
    """Write in a condition's row, at this share of the panel's width."""
    axes.text(across, place, text, transform=axes.get_yaxis_transform(), va="center", **look)
