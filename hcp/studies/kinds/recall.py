"""Compares conditions by how soon and how steadily they recall the text."""

import math

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from hcp.analysis.estimates import interval, median, out_of
from hcp.studies import rules
from hcp.studies.rules import Criteria, Finding, Groups, having
from hcp.studies.text_trials import TextTrials, Trial
from hcp.studies.trials import Row


class Measure(TextTrials):
    def merit(self, trial: Trial) -> float:
        """The share of sweeps with perfect recall."""
        return float(_perfect(trial).mean())

    def measure(self, trial: Trial) -> list[Row]:
        settings = trial.initial.settings
        size = self.size(settings, trial.text)
        perfect = _perfect(trial)
        first = perfect.argmax() + 1 if perfect.any() else np.inf
        row = {
            "sweeps": settings.iterations,
            "passes": settings.iterations * size.learners,
            "first_perfect": float(first),
            "passes_to_perfect": float(first * size.learners),
            "updates_to_perfect": float(first * math.ceil(size.steps / size.depth)),
            "gflop_to_perfect": first * size.flops(monitors=False) / 1e9,
            "share_after": perfect[perfect.argmax() :].mean(),
            "share_perfect": perfect.mean(),
            "final_distance": final_distance(trial),
        }
        return [row]


def _perfect(trial: Trial) -> np.ndarray:
    """Whether the recall after each sweep is the text."""
    recalls = trial.trained.recalls if trial.trained else [""]
    return np.array([recalled == trial.text for recalled in recalls])


def final_distance(trial: Trial) -> int:
    """The edit distance of the last recall. A run that diverged has recalled nothing."""
    run = trial.trained
    recalled = run.text_of(run.predictions[-1, 0]) if run else ""
    return Levenshtein.distance(recalled, trial.text)


def ever_perfect(rows: pd.DataFrame) -> pd.Series:
    """Whether each seed's recall was perfect after some sweep."""
    return rows.first_perfect < np.inf


def gflop_of_reliable(groups: Groups) -> dict[str, float]:
    """The median arithmetic until perfect recall, of each condition that reliably gets there."""
    return {
        label: rows.gflop_to_perfect.median()
        for label, rows in groups.items()
        if rules.is_reliable(ever_perfect(rows))
    }


def steadiness(groups: Groups, reference: str, margin: float | None) -> dict[str, dict[str, str]]:
    """For each condition, its gain over the reference in perfect sweeps, and the outcome."""
    gains = rules.gains_over(groups, reference, "share_perfect")
    cells = {}
    for label, rows in groups.items():
        gain = gains.get(label)
        outcome = rules.outcome_of(gain, margin) if gain else "reference"
        cells[label] = {
            "Gain in share of perfect sweeps": interval(gain) if gain else "",
            "Outcome": outcome if rules.is_reliable(ever_perfect(rows)) else "fails",
        }
    return cells


def conclude(table: pd.DataFrame, criteria: Criteria) -> Finding:
    """Whether all, some or none of the other conditions do as well as the reference."""
    groups = rules.by_condition(table)
    reference = criteria.reference or next(iter(groups))
    compared = steadiness(groups, reference, criteria.margin)
    summary = [
        {
            "Condition": label,
            "Seeds ever perfect": out_of(ever_perfect(rows)),
            "First perfect sweep": interval(median(rows.first_perfect)),
            **compared[label],
        }
        for label, rows in groups.items()
    ]

    outcomes = {label: cells["Outcome"] for label, cells in compared.items()}
    others = {label: outcome for label, outcome in outcomes.items() if label != reference}
    facts = {name: having(others, name) for name in ("better", "equivalent", "undecided", "worse")}
    facts["as_good"] = having(others, "better", "equivalent")
    facts["behind"] = having(others, "worse", "fails")
    facts["failing"] = having(outcomes, "fails")
    facts["reliable"] = [label for label in groups if label not in facts["failing"]]
    facts["reference"] = [reference]
    if not others:
        outcome = "alone"
    elif facts["as_good"]:
        outcome = "all" if len(facts["as_good"]) == len(others) else "some"
    else:
        outcome = "none" if len(facts["behind"]) == len(others) else "unclear"
    return Finding(outcome, facts, summary)
