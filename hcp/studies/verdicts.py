"""The paper's claims again, under other settings."""

from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from hcp.analysis import curves
from hcp.analysis.claims import BOTH
from hcp.analysis.verdicts import claim_names, judge_measures
from hcp.studies.recall import RECALL, task
from hcp.studies.spec import Study
from hcp.studies.trials import Trial

__all__ = ["RECALL", "conclude", "measure", "task"]
MIN_SEEDS = 3
FIELDS = list(curves.Measures._fields)


def measure(trial: Trial) -> list[dict[str, Any]]:
    run, trained = trial.initial, trial.trained
    sweeps, levels = run.settings.iterations, run.length - 1
    # A run that diverged has recalled nothing, and its loss grows without limit.
    loss = trained.loss if trained else np.geomspace(np.ones(levels), 1e30, sweeps)
    recalled = trained.text_of(trained.predictions[-1, 0]) if trained else ""
    values = curves.measure(loss, Levenshtein.distance(recalled, trial.text))
    shape = {"sweeps": sweeps, "levels": levels}
    return [shape | dict(zip(FIELDS, values, strict=True))]


def conclude(table: pd.DataFrame, study: Study) -> tuple[list[dict[str, str]], str]:
    summary = []
    for label, rows in table.groupby("condition", sort=False):
        measures = {model: rows[rows.model == model][FIELDS].to_numpy() for model in BOTH}
        sweeps, levels = int(rows.sweeps.iloc[0]), int(rows.levels.iloc[0])
        claims = judge_measures(measures, sweeps, levels, MIN_SEEDS)
        verdicts = dict(zip(claim_names(claims), claims.verdict, strict=True))
        summary.append({"Condition": str(label), **verdicts})
    reference, *others = summary
    sentences = []
    for row in others:
        changed = [name for name in verdicts if row[name] != reference[name]]
        sentences.append(f"{row['Condition']} changes {', '.join(changed) or 'nothing'}.")
    steady = [name for name in verdicts if all(row[name] == reference[name] for row in others)]
    return (
        summary,
        f"The same in every condition: {', '.join(steady) or 'none'}. {' '.join(sentences)}",
    )
