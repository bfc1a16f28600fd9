"""Whether positions are learned in the order of their conflict levels."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from hcp.analysis.estimates import interval, mean
from hcp.data.conflicts import conflict_levels, many_conflicts
from hcp.settings import Settings
from hcp.studies import rules
from hcp.studies.rules import Criteria, Fact, Finding
from hcp.studies.text_trials import TextTrials, Trial
from hcp.studies.trials import Row

PLANTED = 2 * (2, 4, 6, 8, 10, 12, 14, 16)  # levels, in a text of 480 characters
DEEP = 3  # random letters reach the levels below this one by chance
ORDERED = 0.1  # the correlation's interval must lie above it
_ORDER_IS = {"better": "stronger", "worse": "weaker"}


class Measure(TextTrials):
    """Notes when each position is first predicted rightly, by the weights after each sweep."""

    def task(self, settings: Settings, seed: int) -> tuple[str, Settings]:
        text = many_conflicts(PLANTED, seed) if self.options.get("planted") else self.corpus
        # With the whole text as its prompt, a recall predicts each position from the true past.
        return text, self.within_budget(settings, text).replace(prompt=len(text))

    def merit(self, trial: Trial) -> float:
        """The share of right predictions, over all sweeps."""
        return float(_right(trial).mean())

    def measure(self, trial: Trial) -> list[Row]:
        """A row for each level. Time is in passes over the text."""
        right = _right(trial)
        passes = np.array(trial.passes or [np.inf])
        first = np.where(right.any(axis=0), passes[right.argmax(axis=0)], np.inf)
        numbers = trial.numbers
        levels = conflict_levels(numbers)[:-1]
        counts = np.bincount(numbers)[numbers[1:]]  # how common each position's target is
        deep = levels >= DEEP
        whole = {
            "correlation": partial_correlation(levels, first, counts),
            "deep_correlation": partial_correlation(levels[deep], first[deep], counts[deep]),
            "share_right": np.isfinite(first).mean(),
        }
        rows = []
        for level in np.unique(levels):
            times = first[levels == level]
            row = {"level": level, "positions": len(times), "first_right": np.median(times)}
            rows.append(row | whole)
        return rows


def _right(trial: Trial) -> np.ndarray:
    """Whether each prediction is right, as [sweep, position]."""
    return np.array(trial.right or [np.zeros(len(trial.text) - 1, bool)])


def partial_correlation(x: np.ndarray, y: np.ndarray, control: np.ndarray) -> float:
    """Spearman's correlation of x and y, allowing for the control. 0 if either is constant."""
    if len(x) < 4:
        return 0.0
    known = np.column_stack([np.ones(len(x)), rankdata(control)])
    ranks = np.column_stack([rankdata(x), rankdata(y)])
    unexplained = ranks - known @ np.linalg.lstsq(known, ranks)[0]
    if unexplained.std(axis=0).min() <= 1e-6:
        return 0.0
    return float(np.corrcoef(unexplained.T)[0, 1])


def conclude(table: pd.DataFrame, criteria: Criteria) -> Finding:
    """Whether the reference learns low levels first, and more so than every other condition."""
    groups = rules.by_condition(table.drop_duplicates(["condition", "seed"]))
    reference = criteria.reference or next(iter(groups))
    gains = rules.gains_over(groups, reference, "correlation")
    outcomes = {label: rules.outcome_of(gain, criteria.margin) for label, gain in gains.items()}
    summary = []
    ordered = []
    for label, rows in groups.items():
        correlation = mean(rows.correlation)
        if correlation.low > ORDERED:
            ordered.append(label)
        outcome = outcomes.get(label, "reference")
        summary.append(
            {
                "Training": label,
                "Correlation of time with level": interval(correlation),
                "Among levels from 3": interval(mean(rows.deep_correlation)),
                "Its order is": _ORDER_IS.get(outcome, outcome),
            }
        )

    if reference not in ordered:
        outcome = "none"
    elif not outcomes:
        outcome = "alone"
    else:
        outcome = "own" if set(outcomes.values()) == {"worse"} else "shared"
    facts: dict[str, Fact] = {
        "reference": [reference],
        "ordered": ordered,
        "correlation": f"{groups[reference].correlation.mean():.2f}",
    }
    return Finding(outcome, facts, summary)
