"""Whether clones do more than average a gradient, and how many of them are enough.

The **load** is rate x length / ((1 - momentum) x N), where an update averages N gradients. It is
the sum of the steps that the positions take in one pass, each by its own gradient.
"""

import math

import numpy as np
import pandas as pd

from hcp.analysis.estimates import MOST, Estimate, interval, mean, number, out_of
from hcp.engine.inference import Follower
from hcp.studies import rules
from hcp.studies.rules import Criteria, Fact, Finding, Groups
from hcp.studies.text_trials import TextTrials, Trial
from hcp.studies.trials import Row
from hcp.training.run import Run

LEARNED = 0.98  # the share of right predictions
EDGE = 250  # the load up to which a text is learned in time, as fitted to trial runs
FACTOR = 1.5  # the tolerance of that law, and of equal numbers of passes
PAPERS_TIME = 200  # rate x updates / ((1 - momentum) x length), in the paper's 100 sweeps
EQUAL_PASSES, EQUAL_SWEEPS = 600, 100  # two budgets at which the table compares all conditions
FOLLOWED = ("accuracy", "activity", "slope", "noise_scale")


def follow(run: Run, numbers: np.ndarray) -> np.ndarray:
    """The values of `FOLLOWED`, as frozen weights read the text.

    The noise scale is the total variance of the positions' gradients, over their mean's square.
    """
    follower = Follower(run.weights, run.settings, len(numbers))
    states = np.concatenate([piece.astype(float) for _, piece in follower.read(numbers[:-1], None)])
    h, y = states[:, follower.network.h], states[:, follower.network.y]
    one_hot = np.eye(len(run.vocabulary))[numbers]
    ones = np.ones((len(h), 1))
    previous = np.vstack([np.zeros(h.shape[1] + y.shape[1]), np.hstack([h, y])[:-1]])
    slopes = h * (1 - h)
    errors = y - one_hot[1:]

    # In each layer, a position's gradient is the outer product of what enters and what comes back.
    hidden_layer = (
        np.hstack([one_hot[:-1], previous, ones]),
        errors @ run.weights["w_output"].T * slopes,
    )
    output_layer = np.hstack([h, ones]), errors
    mean_of_squares = square_of_mean = 0.0
    for enters, returns in (hidden_layer, output_layer):
        mean_of_squares += ((enters**2).sum(axis=1) * (returns**2).sum(axis=1)).mean()
        square_of_mean += ((enters.T @ returns / len(h)) ** 2).sum()
    noise_scale = mean_of_squares / square_of_mean - 1 if square_of_mean else np.nan
    accuracy = np.mean(y.argmax(axis=1) == numbers[1:])
    return np.array([accuracy, h.mean(), slopes.mean(), noise_scale])


class Measure(TextTrials):
    watches = True

    def look(self, trial: Trial, chances: np.ndarray) -> np.ndarray:
        assert trial.trained
        return follow(trial.trained, trial.numbers)

    def is_settled(self, trial: Trial) -> bool:
        return bool(trial.seen) and trial.seen[-1][0] >= LEARNED

    def merit(self, trial: Trial) -> float:
        return -self._passes_to_learn(trial)

    def _passes_to_learn(self, trial: Trial) -> float:
        return trial.passes[-1] if self.is_settled(trial) else math.inf

    def measure(self, trial: Trial) -> list[Row]:
        settings = trial.settings
        size = self.size(settings, trial.text)
        step = settings.learning_rate / (1 - settings.momentum)
        averaged = size.learners * size.depth
        in_time = PAPERS_TIME * averaged / step  # passes
        courses = dict(zip(FOLLOWED, np.reshape(trial.seen, (-1, len(FOLLOWED))).T, strict=True))
        passes = self._passes_to_learn(trial)
        row = {
            "load": step * len(trial.text) / averaged,
            "characters": len(trial.text),
            "passes": trial.budget,
            "sweeps": settings.iterations,
            "passes_to_learn": passes,
            "sweeps_to_learn": passes / size.learners,
            "learned_in_time": passes <= in_time,
            "best_accuracy": courses["accuracy"][np.array(trial.passes) <= in_time].max(initial=0),
            "passes_by_sweep": trial.passes,
        }
        return [row | {f"{name}_by_sweep": values.tolist() for name, values in courses.items()}]


def conclude(table: pd.DataFrame, criteria: Criteria) -> Finding:
    """Whether one stream matches the reference's clones once it has their load."""
    groups = rules.by_condition(table)
    reference = criteria.reference or next(iter(groups))
    streams = matched_streams(groups, reference)
    ratios = {
        label: _ratio_of_passes(groups[label], groups[reference], len(streams)) for label in streams
    }
    learners = [label for label, rows in groups.items() if rules.is_reliable(_ever_learned(rows))]
    overloaded = [
        label
        for label, rows in groups.items()
        if rows.model.iloc[0] == "clones" and _expected(rows) == "fails"
    ]
    is_matched = all(one.low > 1 / FACTOR and one.high < FACTOR for one in ratios.values())
    is_behind = any(label not in learners or one.low > FACTOR for label, one in ratios.items())
    bears_more = any(rules.is_reliable(groups[label].learned_in_time) for label in overloaded)

    if rules.failed_controls(table, detected=learners):
        outcome = "blind"
    elif not streams or reference not in learners:
        outcome = "alone"
    elif is_behind or bears_more:
        outcome = "more"
    else:
        outcome = "averaging" if is_matched else "undecided"
    summary = [
        {
            "Training": label,
            "Load": number(groups[label].load.iloc[0]),
            "Seeds that learn": out_of(_ever_learned(groups[label])),
            "Passes until learned": number(groups[label].passes_to_learn.median()),
            "Ratio to the reference": interval(ratios[label]) if label in ratios else "",
            **_last_values(groups[label]),
        }
        for label in main_conditions(groups, reference)
    ]
    facts: dict[str, Fact] = {
        "reference": [reference],
        "streams": {label: number(groups[label].passes_to_learn.median()) for label in streams},
        "passes": number(groups[reference].passes_to_learn.median()),
        "overloaded": len(overloaded),
    }
    return Finding(outcome, facts, summary, _law(groups))


def matched_streams(groups: Groups, reference: str) -> list[str]:
    """The conditions with one stream that have the reference's load, length and offset."""
    alike = ["load", "characters", "sigmoid_offset"]
    wanted = groups[reference][alike].iloc[0]
    return [
        label
        for label, rows in groups.items()
        if label != reference
        and rows.model.iloc[0] == "regular"
        and np.allclose(rows[alike].iloc[0], wanted)
    ]


def main_conditions(groups: Groups, reference: str) -> list[str]:
    """The reference, its matched streams, and the controls."""
    controls = [label for label, rows in groups.items() if rows.control.notna().any()]
    return list(dict.fromkeys([reference, *matched_streams(groups, reference), *controls]))


def _ever_learned(rows: pd.DataFrame) -> pd.Series:
    return rows.passes_to_learn < np.inf


def _ratio_of_passes(rows: pd.DataFrame, reference: pd.DataFrame, comparisons: int) -> Estimate:
    """The geometric mean over paired seeds. One that never learns counts with its whole budget."""
    ours = rows.passes_to_learn.clip(upper=rows.passes).to_numpy()
    theirs = reference.passes_to_learn.clip(upper=reference.passes).to_numpy()
    return Estimate(*np.exp(mean(np.log(ours / theirs), comparisons)))


def _last_values(rows: pd.DataFrame) -> dict[str, str]:
    """The medians at the last look."""
    headings = {"activity": "Mean activity", "slope": "Mean slope", "noise_scale": "Noise scale"}
    return {
        heading: number(rows[f"{name}_by_sweep"].str[-1].astype(float).median())
        for name, heading in headings.items()
    }


def _expected(rows: pd.DataFrame) -> str:
    """What the law says of a condition: nothing, if its load is near the edge."""
    excess = round(math.log(rows.load.iloc[0] / EDGE, FACTOR), 6)
    if excess <= -1:
        return "learns"
    return "fails" if excess >= 1 else ""


def _law(groups: Groups) -> Finding:
    """Whether each condition does as the law says, above all those that it was not fitted to."""
    table = []
    agrees = {}
    for label, rows in groups.items():
        expected = _expected(rows)
        if expected:
            agrees[label] = (rows.learned_in_time == (expected == "learns")).mean() >= MOST
        table.append(
            {
                "Training": label,
                "Load": number(rows.load.iloc[0]),
                "The law says that it": expected,
                "Learned in time": out_of(rows.learned_in_time),
                f"Within {EQUAL_PASSES} passes": _within(rows, "passes", EQUAL_PASSES),
                f"Within {EQUAL_SWEEPS} sweeps": _within(rows, "sweeps", EQUAL_SWEEPS),
            }
        )
    unseen = {label: agrees[label] for label in agrees if groups[label].unseen.eq(True).all()}
    facts: dict[str, Fact] = {
        "unseen": out_of(unseen.values()),
        "all": out_of(agrees.values()),
        "enough": out_of(agrees[label] for label in agrees if _expected(groups[label]) == "learns"),
        "exceptions": [label for label in agrees if not agrees[label]],
    }
    if not unseen:
        return Finding("untested", facts, table)
    return Finding("holds" if all(unseen.values()) else "fails", facts, table)


def _within(rows: pd.DataFrame, unit: str, budget: int) -> str:
    """How many seeds have learned within a budget, unless some were stopped before it."""
    spent = rows[f"{unit}_to_learn"]
    is_known = (spent < np.inf) | (rows[unit] >= budget)
    return out_of(spent <= budget) if is_known.all() else ""
