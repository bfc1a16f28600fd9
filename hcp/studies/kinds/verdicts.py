"""The paper's claims again, under other settings or on other seeds."""

from pathlib import Path

import numpy as np
import pandas as pd

from hcp.analysis import claims, curves
from hcp.analysis.estimates import interval, median, out_of
from hcp.analysis.recalls import checks_of
from hcp.backends.base import Backend
from hcp.studies.condition import Choice, Condition
from hcp.studies.kinds import recall
from hcp.studies.rules import Criteria, Fact, Finding, Groups, having, methods_and_controls
from hcp.studies.text_trials import Trial, losses_of
from hcp.studies.trials import Row

# The columns of `checks_of` that stay empty for a control, and for a run that diverged.
_UNKNOWN = (
    "soft_distance",
    "prompt_errors",
    "blank_distance",
    "blank_share",
    "first_trend",
    "frozen_trend",
)


class Measure(recall.Measure):
    """A control plays both models. It reads the text from its start, so a history is a position."""

    def __init__(
        self, condition: Condition, model: str, data: Path | None, backend: Backend
    ) -> None:
        super().__init__(condition, model, data, backend)
        self.model = model
        self.watches = bool(condition.trainer)

    def keywords(self, trial: Trial) -> Choice:
        return {"model": self.model, "sweeps": trial.settings.iterations}

    def look(self, trial: Trial, chances: np.ndarray) -> np.ndarray:
        return losses_of(chances, trial.numbers[1:])

    def measure(self, trial: Trial) -> list[Row]:
        sweeps = trial.settings.iterations
        levels = len(trial.text) - 1
        checks = dict.fromkeys(_UNKNOWN, np.nan)
        if trial.trained:
            loss = trial.trained.loss
            checks = checks_of(trial.trained, trial.text)
        elif trial.training:
            loss = np.array(trial.seen)
        else:
            loss = np.geomspace(np.ones(levels), 1e30, sweeps)  # it grows without limit
        values = curves.measure(loss, recall.final_distance(trial))
        row = {
            "sweeps": sweeps,
            "levels": levels,
            **dict(zip(curves.Measures._fields, values, strict=True)),
            **checks,
            "loss_by_sweep": loss.sum(axis=1, dtype=float).tolist(),
        }
        return [row]


def conclude(table: pd.DataFrame, criteria: Criteria) -> Finding:
    """One condition's verdicts, or which of them differ from the first condition's."""
    groups, controls = methods_and_controls(table)
    groups = groups or controls
    verdicts = {label: _verdicts(rows) for label, rows in groups.items()}
    reference, *others = verdicts
    first = verdicts[reference]
    heading = f"Verdicts that differ from those of {reference}"
    summary = []
    moving: set[str] = set()
    for label in others:
        moved = {name: found for name, found in verdicts[label].items() if found != first[name]}
        changes = [f"{name}: {first[name]} → {found}" for name, found in moved.items()]
        summary.append({"Condition": label, heading: "; ".join(changes) or "none"})
        moving.update(moved)

    facts: dict[str, Fact] = {
        "steady": [name for name in first if name not in moving],
        "moving": [name for name in first if name in moving],
        "tests": len(first),
        "held": len(having(first, "replicated")),
        "partly": len(having(first, "partly")),
        "failed": len(having(first, "not replicated")),
        "unjudged": having(first, claims.NOT_APPLICABLE),
        "blind": _blind_claims(controls),
    }
    readings = None
    if moving:
        outcome = "some" if facts["steady"] else "all"
    elif others:
        outcome = "none"
    else:
        rows = groups[reference]
        exact = {one: out_of(rows.distance[rows.model == one] == 0) for one in claims.BOTH}
        readings = Finding("counted", exact, claims.other_readings(rows, criteria.claims))
        outcome, summary = "alone", _claims(rows, criteria)
    return Finding("blind" if facts["blind"] else outcome, facts, summary, readings)


def _verdicts(rows: pd.DataFrame) -> dict[str, str]:
    return claims.all_verdicts(claims.runs_in_study(rows))


def _blind_claims(controls: Groups) -> list[str]:
    """The claims that do not replicate in a positive control, or even partly do in a negative."""
    blind: set[str] = set()
    for rows in controls.values():
        is_positive = rows.control.iloc[0] == "positive"
        wrong = "not replicated" if is_positive else "replicated"
        blind.update(having(_verdicts(rows), wrong, "partly"))
    return [name for name in claims.CLAIMS if name in blind]


def _claims(table: pd.DataFrame, criteria: Criteria) -> list[Row]:
    runs = claims.runs_in_study(table)
    rows = []
    for name, claim in claims.CLAIMS.items():
        words = criteria.claims[name]
        is_judged = not claims.unmet_needs(claim, runs)
        reason = words["reason"].format_map(claims.facts_of(claim, runs)) if is_judged else ""
        rows.append(
            {
                "Claim": f"{name.split()[0]}. {words['statement']}",
                "Measure": words["measure"],
                "Paper": words["paper"],
                "Here": interval(median(claim.value(runs))),
                "Verdict": claims.verdict(claim, runs),
                "Why": reason,
            }
        )
    return rows
