"""Figures of the paper's claims: the evidence for each verdict, and verdicts side by side."""

import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd

from hcp.analysis.claims import CLAIMS, NOT_APPLICABLE, all_verdicts, runs_in_study
from hcp.analysis.verdicts import claim_names, table_of
from hcp.report.figures.style import COLOURS, GREY, Drawing, keep, legend_below, panels
from hcp.studies.rules import methods_and_controls

_MARKS = {
    "replicated": ("o", "#1a7040"),
    "partly": ("D", "#946200"),
    "not replicated": ("X", "#b3261e"),
    NOT_APPLICABLE: ("_", GREY),
}


def evidence(claims: pd.DataFrame, words: Mapping[str, str]) -> Drawing:
    """For each claim, every seed's value beside that in its rule. `words` rename verdicts."""
    figure, all_axes = panels(len(claims), height=1.25, needs=3.2)
    rows = claims.to_dict("records")
    for axes, name, row in zip(all_axes, claim_names(claims), rows, strict=True):
        axes.set_title(textwrap.fill(f"{row['claim']}. {row['statement']}", 40), size="small")
        _, colour = _MARKS[row["verdict"]]
        verdict = words.get(row["verdict"], row["verdict"])
        axes.set_title(verdict, loc="right", color=colour, weight="bold", size="small")
        axes.set_xlabel(row["measure"], fontsize="small", labelpad=1)
        own = (row["model"], row["by_seed"], 0)
        beside = ("regular", row["beside"], -1.1)
        for model, values, place in (own, beside):
            colour = COLOURS["regular" if model == "regular" else "clones"]
            heights = place + np.linspace(-0.35, 0.35, len(values))
            axes.plot(values, heights, "o", color=colour, markersize=3, alpha=0.7)
            judged = {"claim": name, "verdict": verdict, "measure": row["measure"]}
            measured = np.asarray(values, float)
            keep(axes, **judged, model=model, measured=measured, threshold=row["bar"])
        axes.plot([row["low"], row["high"]], [0.75, 0.75], color="black", linewidth=1.5)
        axes.plot(row["measured"], 0.75, "|", color="black", markersize=7)
        axes.axvline(row["bar"], color=GREY, linestyle="--", linewidth=1)
        axes.set(yticks=[], ylim=(-1.7 if len(row["beside"]) else -0.6, 1.1))
        axes.spines.left.set_visible(False)
        axes.locator_params(axis="x", nbins=5)
        if row["low"] == row["high"] == row["bar"]:
            axes.update_datalim([(row["bar"] + 4, 0)])
        axes.tick_params(labelsize="small")
    return figure


def of_study(table: pd.DataFrame) -> Drawing:
    """A lone condition's evidence, or else the verdicts of every condition and control."""
    groups, controls = methods_and_controls(table)
    if len(groups) == 1:
        return evidence(table_of(runs_in_study(*groups.values())), {})
    runs = {label: runs_in_study(rows) for label, rows in (groups | controls).items()}
    figure, (axes,) = panels(1, height=1 + 0.35 * len(runs))
    for place, (label, own) in enumerate(runs.items()):
        verdicts = np.array(list(all_verdicts(own).values()))
        for verdict in np.unique(verdicts):
            marker, colour = _MARKS[verdict]
            columns = np.flatnonzero(verdicts == verdict)
            axes.plot(columns, np.full(len(columns), place), marker, color=colour, label=verdict)
        keep(axes, condition=label, claim=list(CLAIMS), verdict=verdicts)
    axes.set_xticks(range(len(CLAIMS)), list(CLAIMS), rotation=90)
    axes.set_yticks(range(len(runs)), [textwrap.fill(k, 14) for k in runs], parse_math=False)
    axes.set_ylim(len(runs) - 0.5, -0.5)
    legend_below(figure)
    return figure
