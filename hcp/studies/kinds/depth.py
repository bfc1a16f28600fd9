"""How deep a planted conflict a network resolves, and how much of its past its state holds."""

import numpy as np
import pandas as pd

from hcp.data.conflicts import one_conflict
from hcp.data.symbols import encode
from hcp.settings import Settings
from hcp.studies.reach import conclude_along
from hcp.studies.rules import Criteria, Finding
from hcp.studies.text_trials import TextTrials, Trial, losses_of
from hcp.studies.trials import Row
from hcp.training.inspection import hidden_states
from hcp.training.run import Run

SURE = 0.8  # the probability that both successors need. A win by a hair does not count.
CAPACITY_STEPS = 4000
SMALLEST_TRACE = 1e-7  # float32 shows no smaller difference of states


class Measure(TextTrials):
    recalls = False
    rounds = (1,)  # many a run that succeeds is still at chance after a quarter

    def task(self, settings: Settings, seed: int) -> tuple[str, Settings]:
        text = one_conflict(self.options["level"], seed)
        return text, self.within_budget(settings, text)

    def merit(self, trial: Trial) -> float:
        """Whether it is resolved, and then how nearly. A loss would prefer a safe guess."""
        _, losses = _at_conflict(trial)
        lesser = float(np.exp(-losses.max()))
        return (lesser > SURE) + lesser / 10

    def measure(self, trial: Trial) -> list[Row]:
        accuracy, losses = _at_conflict(trial)
        row = {
            "accuracy": accuracy,
            "solved": np.exp(-losses.max()) > SURE,
            "conflict_loss": losses.mean(),
            "one_step": trial.is_one_step,
        }
        for stage, run in (("before", trial.initial), ("after", trial.trained)):
            row[f"capacity_{stage}"] = capacity(run) if run else np.nan
            row[f"trace_{stage}"] = trace(run, trial.text) if run else np.nan
        return [row | {"level": self.options["level"]}]


def _ends(text: str) -> list[int]:
    """Where the two copies of the planted passage end."""
    return [text.index("?"), text.rindex("?")]


def _at_conflict(trial: Trial) -> tuple[float, np.ndarray]:
    """The share of the two successors that frozen weights predict, and the loss of each."""
    if trial.predict is None:
        return 0.0, np.full(2, np.inf)
    ends = _ends(trial.text)
    chances = trial.predict(trial.numbers)[ends]
    targets = trial.numbers[1:][ends]
    accuracy = np.mean(chances.argmax(axis=1) == targets)
    return float(accuracy), losses_of(chances, targets)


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
    return conclude_along(table, "level", "Level")
