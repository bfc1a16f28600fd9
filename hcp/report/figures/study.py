"""A study's figure: its kind's own, or the panels that its file lists."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hcp.analysis.estimates import mean, median
from hcp.report.figures import claims, evidence, load, methods
from hcp.report.figures.style import (
    GREY,
    Drawing,
    band,
    legend_below,
    line_looks,
    literal,
    panels,
    plain_log_ticks,
)
from hcp.studies.results import case_title, labelled
from hcp.studies.rules import Scale, by_condition, median_scale
from hcp.studies.spec import Study

Panel = Mapping[str, Any]


def draw(study: Study, table: pd.DataFrame) -> Drawing:
    if study.panels:
        return _listed(study, table)
    named = labelled(table, list(study.vary), study)
    match study.kind:
        case "methods":
            return methods.draw(table, list(study.vary))
        case "load":
            return load.draw(named, None if study.vary else study.reference)
        case "verdicts":
            return claims.of_study(named)
        case "depth":
            return evidence.of_reach(study, table, "level", "Conflict level")
        case "cue":
            return evidence.of_reach(study, table, "test_gap", "Gap")
        case _:
            return evidence.of_scales(study, table)


def _listed(study: Study, table: pd.DataFrame) -> Drawing:
    kind = study.panels[0].get("kind", "points")
    parts = list(_parts(study, table, kind))
    colours = evidence.colours_of([rows for _, rows in parts])
    if kind == "points":
        strips = [
            evidence.Strip(panel.get("title", ""), _scale(rows, panel)) for panel, rows in parts
        ]
        return evidence.of_strips(strips, colours)
    alike = len({panel["y"] for panel, _ in parts}) == 1
    figure, all_axes = panels(len(parts), sharey=alike)
    for axes, (panel, rows) in zip(all_axes, parts, strict=True):
        axes.set_title(literal(textwrap.fill(panel.get("title", ""), 28)))
        _curves(axes, rows, panel, line_looks(colours), shares_y=alike)
    legend_below(figure)
    return figure


def _parts(study: Study, table: pd.DataFrame, kind: str) -> Iterator[tuple[Panel, pd.DataFrame]]:
    """Each panel with its rows, or a panel for each value of its `split`.

    A varied key that the panel does not show in another way becomes a part of the rows' names.
    """
    for panel in study.panels:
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


def _scale(table: pd.DataFrame, panel: Panel) -> Scale:
    thresholds = [panel["chance"]] if "chance" in panel else []
    is_log = bool(panel.get("log"))
    return median_scale(by_condition(table), panel["x"], panel["label"], thresholds, is_log)


def _curves(
    axes: Axes, table: pd.DataFrame, panel: Panel, looks: Mapping[str, Any], shares_y: bool
) -> None:
    """The median of the seeds, or with `share` their mean, and its 95% interval."""
    for n, (label, rows) in enumerate(by_condition(table).items()):
        by_x = {x: own.to_numpy(float) for x, own in rows.groupby(panel["x"])[panel["y"]]}
        if panel.get("share"):
            estimates = np.clip([mean(values) for values in by_x.values()], 0, 1)
        else:
            estimates = np.array([median(values) for values in by_x.values()])
        look = looks[label] | {"markersize": max(3, 7 - n), "mfc": "none", "linewidth": 1.2}
        band(axes, list(by_x), estimates, label, (panel["x"], panel["y"]), **look)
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
