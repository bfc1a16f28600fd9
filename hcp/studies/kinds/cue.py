"""How long a gap of random distractors a cue survives. An episode is `axzw?A` or `bwwy?B`."""

import dataclasses
import functools

import numpy as np
import pandas as pd

from hcp.analysis.estimates import out_of
from hcp.backends.operations import NO_TARGET
from hcp.data.symbols import decode
from hcp.settings import Settings
from hcp.studies import rules
from hcp.studies.rules import Criteria, Fact, Finding, Table, shown_reach, start_name
from hcp.studies.text_trials import Episodes, TextTrials, Trial
from hcp.studies.trials import Row
from hcp.training.inspection import probabilities
from hcp.training.run import Run

SYMBOLS = "?ABabwxyz"  # in sorted order, so that a symbol's place here is its number
QUESTION, ANSWERS, CUES, DISTRACTORS = map(SYMBOLS.index, "?Aaw")  # the first of each sort
EPISODES_A_SWEEP = 16
TEST_EPISODES = 200
SOLVED = 0.95  # the share of answers that a seed must get right


def episodes(gaps: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """An episode for each gap, as symbol numbers. A gap is the steps from cue to question."""
    ends = np.cumsum(gaps + 2)
    which = random.integers(2, size=len(gaps))
    text = random.integers(DISTRACTORS, len(SYMBOLS), ends[-1])
    text[ends - gaps - 2] = CUES + which
    text[ends - 2] = QUESTION
    text[ends - 1] = ANSWERS + which
    return text


def latch(run: Run) -> Run:
    """Weights set by hand: one unit that `a` turns on, `b` turns off, and that holds itself."""
    weights = {name: np.zeros_like(array) for name, array in run.weights.items()}
    weights["b_hidden"][0] = run.settings.sigmoid_offset - 10
    weights["w_hidden"][CUES, 0] = 40
    weights["w_hidden"][CUES + 1, 0] = -40
    weights["w_hidden"][len(SYMBOLS), 0] = 20
    weights["w_output"][0, ANSWERS] = 2
    weights["b_output"][ANSWERS + 1] = 1
    return dataclasses.replace(run, weights=weights)


def lesson(seed: int, length: int, number: int) -> tuple[np.ndarray, np.ndarray]:
    """The text for the sweep of this number, and each position's target.

    Only its answers are learned, since all else in it is chance. Its gaps are log-uniform up to the
    test's, so that short ones can lead the way.
    """
    random = np.random.default_rng([seed, 0, number])
    longest = length // EPISODES_A_SWEEP - 2
    enough = length // 3 + 1  # episodes, since the shortest has three symbols
    gaps = ((longest + 1) ** random.random(enough)).astype(int)
    text = episodes(gaps, random)[:length]
    return text, np.append(np.where(text[:-1] == QUESTION, text[1:], NO_TARGET), NO_TARGET)


class Measure(TextTrials):
    recalls = False
    rounds = (1,)  # every candidate is at chance for long, so an early round would choose by luck

    def task(self, settings: Settings, seed: int) -> tuple[str, Settings]:
        episode = self.options["gap"] + 2
        depth = episode if self.options.get("through_time") else settings.depth
        numbers, _ = lesson(seed, EPISODES_A_SWEEP * episode, 0)
        text = decode(numbers, SYMBOLS)
        return text, self.within_budget(settings.replace(depth=depth), text)

    def vocabulary(self, text: str) -> str:
        return SYMBOLS

    def episodes(self, trial: Trial) -> Episodes:
        return functools.partial(lesson, trial.seed, len(trial.text))

    def merit(self, trial: Trial) -> float:
        """The share of right answers in new episodes, with frozen weights."""
        predict = trial.predict
        if self.options.get("latch") and trial.initial:
            predict = functools.partial(probabilities, latch(trial.initial))
        if predict is None:
            return 0.0
        random = np.random.default_rng([trial.seed, 1])
        text = episodes(np.full(TEST_EPISODES, self.options["gap"]), random)
        asked = np.flatnonzero(text == QUESTION)
        return float(np.mean(predict(text)[asked].argmax(axis=1) == text[asked + 1]))

    def measure(self, trial: Trial) -> list[Row]:
        accuracy = self.merit(trial)
        return [{"gap": self.options["gap"], "accuracy": accuracy, "solved": accuracy >= SOLVED}]


def conclude(table: pd.DataFrame, criteria: Criteria) -> Finding:
    """Whether one-step clones reach the largest gap from every start, from some or from none."""
    table = rules.with_own_starts(table, "gap")
    reaches = rules.reaches(table, "gap")
    largest = int(table.gap.max())
    at_largest = table[table.gap == largest]
    trained = at_largest[at_largest.latch.ne(True)]
    solvers = [label for label, solved in _solved(trained) if rules.is_reliable(solved)]
    clones = _one_step_clones(table).condition.unique()
    by_start = reaches.loc[clones].max().dropna()  # the best of the clones' reaches
    best_starts = by_start.index[(by_start == by_start.max()) & (by_start > 0)]
    clones_solved = [solved for _, solved in _solved(_one_step_clones(at_largest))]
    facts: dict[str, Fact] = {
        "longest": {str(label): shown_reach(gap) for label, gap in reaches.max(axis=1).items()},
        "largest": largest,
        "solvers": list(dict.fromkeys(solvers)),
        "first": shown_reach(next(iter(by_start), 0)),
        "best": shown_reach(by_start.max()),
        "best_start": [start_name(start) for start in best_starts],
        "seeds": out_of(max(clones_solved, key=sum, default=[])),
    }

    if not len(clones):
        outcome = "no_clones"
    elif not solvers:
        outcome = "broken"
    elif (by_start == largest).all():
        outcome = "always"
    else:
        outcome = "sometimes" if (by_start == largest).any() else "never"
    summary = rules.table_of_reaches(reaches, "Longest gap reliably held by")
    detail = Finding("solved" if solvers else "unsolved", {"largest": largest}, _by_gap(table))
    return Finding(outcome, facts, summary, detail)


def _one_step_clones(table: pd.DataFrame) -> pd.DataFrame:
    is_one_step = rules.is_one_step(table) & table.through_time.ne(True)
    return table[(table.model == "clones") & is_one_step]


def _solved(table: pd.DataFrame) -> list[tuple[str, pd.Series]]:
    """Which seeds succeed, for each condition from each start, with the condition's name."""
    groups = table.groupby(["condition", "initialisation"], sort=False)
    return [(str(label), rows.solved) for (label, _), rows in groups]


def _by_gap(table: pd.DataFrame) -> Table:
    return [
        {"Training": f"{label}, from {start_name(start)}"}
        | {f"Gap {gap!s}": out_of(solved) for gap, solved in rows.groupby("gap").solved}
        for (start, label), rows in table.groupby(["initialisation", "condition"], sort=False)
    ]
