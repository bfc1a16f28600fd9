"""Each condition against the reference, by its share of sweeps with perfect recall."""

import numpy as np
import pandas as pd

from hcp.analysis import intervals
from hcp.analysis.intervals import MOST
from hcp.analysis.phrases import interval, listing, out_of
from hcp.studies.comparison import by_condition, having, outcome_of
from hcp.studies.finding import Finding
from hcp.studies.spec import Study

_RECALL_IS = {
    "better": "steadier with {}",
    "equivalent": "as steady with {}",
    "undecided": "not clearly apart with {}",
    "worse": "less steady with {}",
    "fails": "not reliably perfect with {}",
}


def is_reliable(rows: pd.DataFrame) -> bool:
    return bool(np.isfinite(rows.first_perfect).mean() >= MOST)


def compare(
    rows: pd.DataFrame, reference: pd.DataFrame, margin: float | None, comparisons: int
) -> tuple[str, str]:
    """The paired difference in the share of perfect sweeps, and what it means."""
    differences = rows.share_perfect.to_numpy() - reference.share_perfect.to_numpy()
    gain = intervals.mean(differences, max(1, comparisons))
    outcome = "reference" if rows is reference else outcome_of(gain, margin)
    return "" if rows is reference else interval(gain), outcome if is_reliable(rows) else "fails"


def middle(values: pd.Series) -> str:
    return interval(intervals.median(values.to_numpy()))


def conclude(table: pd.DataFrame, study: Study) -> Finding:
    groups = by_condition(table)
    reference = study.reference or next(iter(groups))
    summary, outcomes = [], {}
    for label, rows in groups.items():
        gain, outcomes[label] = compare(rows, groups[reference], study.margin, len(groups) - 1)
        summary.append(
            {
                "Condition": label,
                "Seeds ever perfect": out_of(np.isfinite(rows.first_perfect)),
                "First perfect sweep": middle(rows.first_perfect),
                "Gain in share of perfect sweeps": gain,
                "Outcome": outcomes[label],
            }
        )

    others = {label: outcome for label, outcome in outcomes.items() if label != reference}
    as_good, behind = having(others, "better", "equivalent"), having(others, "worse", "fails")
    facts = {"as_good": as_good, "behind": behind, "failing": having(outcomes, "fails")}
    facts["reliable"] = [label for label in outcomes if label not in facts["failing"]]
    if as_good:
        outcome = "all" if len(as_good) == len(others) else "some"
    else:
        outcome = "none" if len(behind) == len(others) else "unclear"
    listed = {name: _listed(labels) for name, labels in facts.items()}
    return Finding(summary, _clause(outcomes, reference), outcome, listed)


def _listed(labels: list[str]) -> str:
    """In quotation marks, if the list would otherwise be unclear."""
    unclear = any(" and " in label or "," in label for label in labels)
    return listing(f'"{label}"' if unclear else label for label in labels)


def _clause(outcomes: dict[str, str], reference: str) -> str:
    parts = [f'reliably perfect with "{reference}"'] * (outcomes[reference] != "fails")
    for outcome, phrase in _RECALL_IS.items():
        if labels := having(outcomes, outcome):
            parts.append(phrase.format(listing(f'"{label}"' for label in labels)))
    return f"recall is {listing(parts)}"
