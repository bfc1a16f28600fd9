"""How long a gap of random distractors a cue survives. An episode is `axzw?A` or `bwwy?B`."""

import dataclasses
import functools

import numpy as np
import pandas as pd

from hcp.backends.operations import NO_TARGET
from hcp.data.symbols import decode
from hcp.settings import Settings
from hcp.studies.reach import conclude_along
from hcp.studies.rules import Criteria, Finding
from hcp.studies.text_trials import Episodes, TextTrials, Trial
from hcp.studies.trainers import Predict
from hcp.studies.trials import Row
from hcp.training.inspection import probabilities
from hcp.training.run import Run

SYMBOLS = "?ABabwxyz"  # in sorted order, so that a symbol's place here is its number
QUESTION, ANSWERS, CUES, DISTRACTORS = map(SYMBOLS.index, "?Aaw")  # the first of each sort
EPISODES_A_SWEEP = 16
TEST_GAPS = (2, 5, 10, 20, 50, 100, 200, 500)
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
    longest, so that short ones can lead the way.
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
        return float(np.mean([row["accuracy"] for row in self.measure(trial)]))

    def measure(self, trial: Trial) -> list[Row]:
        """A row for each gap up to the longest in training, all with the same weights."""
        predict = trial.predict
        if self.options.get("latch") and trial.initial:
            predict = functools.partial(probabilities, latch(trial.initial))
        longest = self.options["gap"]
        rows = []
        for gap in [*(gap for gap in TEST_GAPS if gap < longest), longest]:
            accuracy = _accuracy(predict, gap, trial.seed) if predict else 0.0
            row = {"test_gap": gap, "accuracy": accuracy, "solved": accuracy >= SOLVED}
            rows.append(row | {"one_step": trial.is_one_step})
        return rows


def _accuracy(predict: Predict, gap: int, seed: int) -> float:
    """The share of right answers in new episodes."""
    text = episodes(np.full(TEST_EPISODES, gap), np.random.default_rng([seed, 1]))
    asked = np.flatnonzero(text == QUESTION)
    return float(np.mean(predict(text)[asked].argmax(axis=1) == text[asked + 1]))


def conclude(table: pd.DataFrame, criteria: Criteria) -> Finding:
    return conclude_along(table, "test_gap", "Gap")
