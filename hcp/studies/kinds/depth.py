"""How deep a planted conflict a network resolves, and how much of its past its state holds."""

import numpy as np
import pandas as pd

from hcp.analysis.estimates import mean, number
from hcp.data.conflicts import one_conflict
from hcp.data.symbols import encode
from hcp.settings import Settings
from hcp.studies import rules
from hcp.studies.condition import TRAINER
from hcp.studies.rules import Criteria, Fact, Finding, shown_reach, start_name
from hcp.studies.text_trials import TextTrials, Trial, losses_of
from hcp.studies.trials import Row
from hcp.training.inspection import hidden_states
from hcp.training.run import Run

CAPACITY_STEPS = 4000
SMALLEST_TRACE = 1e-7  # float32 shows no smaller difference of states


class Measure(TextTrials):
    recalls = False

    def task(self, settings: Settings, seed: int) -> tuple[str, Settings]:
        text = one_conflict(self.options["level"], seed)
        return text, self.within_budget(settings, text)

    def merit(self, trial: Trial) -> float:
        _, loss = _at_conflict(trial)
        return -loss

    def measure(self, trial: Trial) -> list[Row]:
        accuracy, loss = _at_conflict(trial)
        row = {"accuracy": accuracy, "solved": accuracy == 1, "conflict_loss": loss}
        for stage, run in (("before", trial.initial), ("after", trial.trained)):
            row[f"capacity_{stage}"] = capacity(run) if run else np.nan
            row[f"trace_{stage}"] = trace(run, trial.text) if run else np.nan
        return [row | {"level": self.options["level"]}]


def _ends(text: str) -> list[int]:
    """Where the two copies of the planted passage end."""
    return [text.index("?"), text.rindex("?")]


def _at_conflict(trial: Trial) -> tuple[float, float]:
    """The share of the two successors that frozen weights predict, and their mean loss."""
    if trial.predict is None:
        return 0.0, np.inf
    ends = _ends(trial.text)
    chances = trial.predict(trial.numbers)[ends]
    targets = trial.numbers[1:][ends]
    accuracy = np.mean(chances.argmax(axis=1) == targets)
    return float(accuracy), float(losses_of(chances, targets).mean())


def trace(run: Run, text: str) -> float:
    """log10 of the distance between the hidden states at the passage's two ends."""
    first, second = hidden_states(run, encode(text, run.vocabulary))[_ends(text)]
    return float(np.log10(max(float(np.linalg.norm(first - second)), SMALLEST_TRACE)))


def capacity(run: Run) -> float:
    """How many past steps of two random letters a linear map can read from the state.

    It is the share of variance explained, on steps that the map has not seen, summed over lags.
    """
    bits = np.random.default_rng(run.seed).integers(2, size=CAPACITY_STEPS)
    letters = len(run.vocabulary) - 1 - bits  # the vocabulary's last two
    lags = np.arange(min(2 * run.settings.hidden, CAPACITY_STEPS // 8))
    steps = np.arange(len(lags), CAPACITY_STEPS)
    states = hidden_states(run, letters)[steps].astype(float)
    known = np.column_stack([states, np.ones(len(steps))])
    past = bits[steps[:, None] - lags]
    half = len(steps) // 2
    linear_map = np.linalg.lstsq(known[:half], past[:half])[0]
    errors = known[half:] @ linear_map - past[half:]
    explained = 1 - (errors**2).mean(axis=0) / past[half:].var(axis=0)
    return float(np.maximum(explained, 0).sum())


def conclude(table: pd.DataFrame, criteria: Criteria) -> Finding:
    """Whether the start or the number of clones moves the reach further."""
    table = rules.with_own_starts(table, "level")
    reaches = rules.reaches(table, "level")
    ours = table[table.model != TRAINER]
    one_step = ours[rules.is_one_step(ours) & ours.reservoir.ne(True)]
    learners = list(one_step.condition.unique())
    clones = list(one_step.condition[one_step.model == "clones"].unique())

    # A move is counted in steps along the levels that were tried.
    levels = np.unique([0, *table.level])
    steps = reaches.map(levels.searchsorted, na_action="ignore")
    by_start = (steps.max(axis=1) - steps.min(axis=1)).max()
    by_clones = (steps.loc[learners].max() - steps.loc[learners].min()).max()
    if len(learners) < 2 or ours.initialisation.nunique() < 2:
        outcome = "alone"
    elif by_start == by_clones:
        outcome = "neither"
    else:
        outcome = "start" if by_start > by_clones else "clones"

    deepest = reaches.max().max()
    winners = {}
    for label, own in reaches.iterrows():
        starts = own.index[own == deepest]
        if deepest > 0 and len(starts):
            winners[str(label)] = ", ".join(map(start_name, starts))
    facts: dict[str, Fact] = {
        "deepest": shown_reach(deepest),
        "winner": winners,
        "clones_first": shown_reach(reaches.loc[clones].max().iloc[0]),
        "clones_best": shown_reach(reaches.loc[clones].max().max()),
    }
    summary = rules.table_of_reaches(reaches, "Deepest level resolved by")
    return Finding(outcome, facts, summary, _learned_memory(ours, reaches, learners))


def _learned_memory(table: pd.DataFrame, reaches: pd.DataFrame, learners: list[str]) -> Finding:
    """Whether one-step training, from the first start, creates memory that was not there.

    Each training is judged at the deepest level that it resolves, or else at the lowest.
    """
    first = reaches.columns[0]
    reservoirs = list(table.condition[table.reservoir.eq(True)].unique())
    reservoir_reach = reaches.loc[reservoirs, first].max()
    summary = []
    separating = []
    creating = []
    for (start, label), all_levels in table.groupby(["initialisation", "condition"], sort=False):
        reach = reaches[start][str(label)]
        rows = all_levels[all_levels.level == max(reach, all_levels.level.min())]
        gain = mean(rows.trace_after - rows.trace_before, comparisons=max(1, len(learners)))
        if start == first and label in learners and gain.low > 0:
            separating.append(str(label))
            if reach > reservoir_reach:
                creating.append(str(label))
        summary.append(
            {
                "Training": f"{label}, from {start_name(start)}",
                "At level": f"{rows.level.iloc[0]:,}",
                "Distance of the two states": _change(10**rows.trace_before, 10**rows.trace_after),
                "Steps of new input recalled": _change(rows.capacity_before, rows.capacity_after),
            }
        )

    if not (learners and reservoirs):
        outcome = "alone"
    elif creating:
        outcome = "creates"
    else:
        outcome = "separates" if separating else "neither"
    facts: dict[str, Fact] = {
        "start": start_name(first),
        "creating": creating,
        "separating": separating,
    }
    return Finding(outcome, facts, summary)


def _change(before: pd.Series, after: pd.Series) -> str:
    """The two medians, to two significant digits."""
    medians = [float(f"{values.median():.2g}") for values in (before, after)]
    return " to ".join(map(number, medians))
