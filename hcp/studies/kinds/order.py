"""Whether conflicts are resolved in the order of their levels, and whether clones cause that."""

import functools
import math

import numpy as np
import pandas as pd

from hcp.analysis.estimates import interval, mean, number
from hcp.data.conflicts import conflict_levels, deepest_rivals, many_conflicts
from hcp.data.symbols import encode, vocabulary_of
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.studies import rules
from hcp.studies.margins import MarginTrials
from hcp.studies.rules import Criteria, Fact, Finding, Groups, Scale, having
from hcp.studies.text_trials import Trial
from hcp.studies.trials import Row

PLANTED = 2 * (2, 4, 6, 8, 10, 12, 14, 16)  # levels, in a text of 480 characters
THRESHOLDS = (1, 2, 4)  # of the margin, in nats
MAIN = 2  # the threshold at which methods are compared
PACE = 0.1  # the share of the budget by which half of the pairs should have reached it
DEEP = 5  # the lowest level that counts as deep, in the table
ORDERED = 0.1  # the correlation's interval must lie above it
_ORDER_IS = {"better": "stronger", "worse": "weaker"}
_VERDICTS = {"better": "more ordered", "worse": "less ordered", "equivalent": "as ordered"}


def rivals(text: str) -> tuple[np.ndarray, np.ndarray]:
    """Each position in a conflict with its deepest rival, as [position, 2], and their levels."""
    numbers = encode(text, vocabulary_of(text))
    levels = conflict_levels(numbers)
    pairs = np.column_stack([np.arange(len(text)), deepest_rivals(numbers)])
    is_usable = (levels > 0) & (pairs.max(axis=1) < len(text) - 1)  # the last has no successor
    if not is_usable.any():
        raise HcpError("The text has no conflict, so there is no order to measure.")
    return pairs[is_usable], levels[is_usable]


@functools.lru_cache(maxsize=8)
def rival_pairs(text: str) -> tuple[np.ndarray, np.ndarray]:
    """The `rivals`, with each pair only once."""
    pairs, levels = rivals(text)
    pairs, places = np.unique(np.sort(pairs), axis=0, return_index=True)
    return pairs, levels[places]


class Measure(MarginTrials):
    highest = max(THRESHOLDS)

    def task(self, settings: Settings, seed: int) -> tuple[str, Settings]:
        text = many_conflicts(PLANTED, seed) if self.options.get("planted") else self.corpus
        return text, self.within_budget(settings, text)

    def pairs(self, text: str) -> np.ndarray:
        return rival_pairs(text)[0]

    def merit(self, trial: Trial) -> float:
        """How near its pace is to the common one. The fastest would be over within one look."""
        median = min(float(np.median(self.times(trial, MAIN))), 2 * trial.budget)
        return -abs(math.log(median / (PACE * trial.budget)))

    def measure(self, trial: Trial) -> list[Row]:
        """A row for each threshold. Time is a share of the budget."""
        _, levels = rival_pairs(trial.text)
        rows = []
        for threshold in THRESHOLDS:
            times = pd.Series(self.times(trial, threshold))
            rows.append(
                {
                    "threshold": threshold,
                    "correlation": rank_correlation(levels, times),
                    "share_resolved": np.isfinite(times).mean(),
                    "shallow_time": times[levels == 1].median() / trial.budget,
                    "deep_time": times[levels >= DEEP].median() / trial.budget,
                }
            )
        return rows


def rank_correlation(x: np.ndarray, y: pd.Series) -> float:
    """Spearman's correlation, or 0 if either is constant."""
    ranks = pd.DataFrame({"x": x, "y": y}).rank()
    return 0.0 if ranks.nunique().min() < 2 else float(ranks.x.corr(ranks.y))


def conclude(table: pd.DataFrame, criteria: Criteria) -> Finding:
    """Whether the reference resolves short conflicts first, and whether clones do so the most."""
    groups = rules.by_condition(table)
    methods = rules.by_condition(table[table.control.isna() & (table.threshold == MAIN)])
    reference = criteria.reference or next(iter(methods or groups))
    ordered = [label for label, rows in groups.items() if _shows_order(rows)]
    against = _against_clones(methods, criteria.margin)

    summary = []
    verdicts = {}
    for label, rows in groups.items():
        row = {"Training": label}
        for threshold, own in rows.groupby("threshold"):
            row[f"Correlation at a margin of {threshold}"] = interval(mean(own.correlation))
        main = rows[rows.threshold == MAIN]
        row["Time at level 1 (% of the budget)"] = number(100 * main.shallow_time.median())
        row[f"Time from level {DEEP}"] = number(100 * main.deep_time.median())
        row["Order"] = "yes" if label in ordered else "not shown"
        standing = against.get(label, "")
        summary.append(row | {"Against its clones": _ORDER_IS.get(standing, standing)})
        verdicts[label] = _VERDICTS.get(standing, "ordered") if label in ordered else "none found"

    if rules.failed_controls(table, detected=ordered):
        outcome = "blind"
    elif reference not in ordered:
        outcome = "none"
    elif not against:
        outcome = "alone"
    else:
        outcome = "own" if set(against.values()) == {"worse"} else "shared"
    facts: dict[str, Fact] = {
        "reference": [reference],
        "correlation": f"{groups[reference].query(f'threshold == {MAIN}').correlation.mean():.2f}",
        "ordered": len(methods.keys() & ordered),
        "methods": len(methods),
        "weaker": having(against, "worse"),
        "stronger": having(against, "better"),
    }
    values = rules.by_seed(rules.by_condition(table[table.threshold == MAIN]), "correlation")
    means = {label: mean(own) for label, own in values.items()}
    scale = Scale("correlation", "Correlation of time with level", values, means, [ORDERED])
    return Finding(outcome, facts, summary, verdicts=verdicts, scales=[scale])


def _shows_order(rows: pd.DataFrame) -> bool:
    return all(mean(own).low > ORDERED for _, own in rows.groupby("threshold").correlation)


def _against_clones(methods: Groups, margin: float | None) -> dict[str, str]:
    """Each method's order, against that of the first clones with the same optimiser and tuning."""

    def match(rows: pd.DataFrame) -> tuple[object, bool]:
        return rows.optimiser.iloc[0], rows.chosen.iloc[0] != "{}"

    clones: dict[tuple[object, bool], str] = {}
    for label, rows in methods.items():
        if rows.model.iloc[0] == "clones":
            clones.setdefault(match(rows), label)
    theirs = {label: clones.get(match(rows), label) for label, rows in methods.items()}
    compared = {label: own for label, own in theirs.items() if own != label}
    outcomes = {}
    for label, own in compared.items():
        gains = methods[label].correlation.to_numpy() - methods[own].correlation.to_numpy()
        outcomes[label] = rules.outcome_of(mean(gains, len(compared)), margin)
    return outcomes
