"""Trials on a text, which are tuned on other seeds than those that are measured."""

import dataclasses
import functools
import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hcp.data.corpus import extract
from hcp.data.symbols import encode, vocabulary_of
from hcp.engine.size import Size
from hcp.errors import DivergedError
from hcp.settings import Settings
from hcp.studies.condition import Choice
from hcp.studies.trainers import Predict, Trainer, Training
from hcp.studies.trials import Row, Trials, edges
from hcp.training.inspection import probabilities
from hcp.training.run import Run
from hcp.training.text import train_runs


@dataclass
class Trial:
    """One seed of one method so far. Any method fills in the first two groups alike."""

    text: str
    vocabulary: str
    seed: int
    settings: Settings
    budget: float = 0  # in passes

    predict: Predict | None = None  # None if it diverged
    passes: list[float] = field(default_factory=list)  # at each look at the model
    losses: list[float] = field(default_factory=list)  # summed over the text, at each look
    right: list[np.ndarray] = field(default_factory=list)  # each prediction, at each look

    initial: Run | None = None  # only hcp's own methods have runs
    trained: Run | None = None  # None also if it diverged
    training: Training | None = None  # only a trainer has this
    fault: DivergedError | None = None

    @functools.cached_property
    def numbers(self) -> np.ndarray:
        return encode(self.text, self.vocabulary)


class TextTrials(Trials[Trial]):
    """Trains on a text. A kind of study gives `merit` and `measure`, and may give its own text."""

    rounds: tuple[float, ...] = (1 / 4, 1)
    recalls = True  # whether it looks at the model during training, or only at the end

    def task(self, settings: Settings, seed: int) -> tuple[str, Settings]:
        """The text to train on, and the final settings."""
        return self.corpus, self.within_budget(settings, self.corpus)

    def vocabulary(self, text: str) -> str:
        return vocabulary_of(text)

    def keywords(self, trial: Trial) -> dict[str, Any]:
        """What a trainer needs for this task, besides the text."""
        return {}

    @abstractmethod
    def merit(self, trial: Trial) -> float:
        """The score by which tuning chooses. More is better."""

    @abstractmethod
    def measure(self, trial: Trial) -> list[Row]:
        """The kind's own columns, in one or more rows."""

    def load(self, data: Path | None) -> None:
        self.corpus = extract(self.settings, data.read_bytes() if data else b"").text

    @functools.cached_property
    def trainer(self) -> Trainer | None:
        """The method, unless it is hcp's own."""
        source = self.condition.trainer
        return Trainer(self.condition.label, source) if source else None

    def choices(self) -> list[Choice]:
        return self.trainer.candidates(self.condition.grid) if self.trainer else self.candidates

    def is_at_edge(self, choice: Choice) -> bool:
        if self.trainer:  # of whose settings any may be the rate
            return bool(edges(choice, self.choices()))
        return super().is_at_edge(choice)

    def run(self, choice: Choice, seed: int, share: float, earlier: Trial | None) -> Trial:
        trial = earlier or self._untrained(choice, seed)
        if trial.fault:
            return trial
        try:
            if trial.training:
                self._follow_trainer(trial, trial.training, share)
            else:
                self._train_own(trial, share)
        except DivergedError as fault:
            empty = Trial(trial.text, trial.vocabulary, seed, trial.settings, trial.budget)
            return dataclasses.replace(empty, initial=trial.initial, fault=fault)
        return trial

    def _untrained(self, choice: Choice, seed: int) -> Trial:
        own = {} if self.trainer else choice
        text, settings = self.task(self.settings.replace(**own), seed)
        trial = Trial(text, self.vocabulary(text), seed, settings)
        if self.trainer:
            trial.budget = self.options.get("passes", settings.iterations)
            keywords = choice | self.keywords(trial)
            symbols = len(trial.vocabulary)
            trial.training = Training(
                self.trainer, trial.numbers, symbols, seed, trial.budget, keywords
            )
        else:
            trial.budget = settings.iterations * self.size(settings, text).learners
            trial.initial = Run.untrained(
                text, self.model, settings, seed, vocabulary=trial.vocabulary
            )
        return trial

    def _follow_trainer(self, trial: Trial, training: Training, share: float) -> None:
        looks = training.looks(share)
        targets = trial.numbers[1:]
        for passes in looks if self.recalls else list(looks)[-1:]:
            chances = training.predict(trial.numbers)[:-1]
            trial.passes.append(passes)
            trial.losses.append(float(losses_of(chances, targets).sum()))
            trial.right.append(chances.argmax(axis=1) == targets)
        training.check_causal()
        trial.predict = training.predict

    def _train_own(self, trial: Trial, share: float) -> None:
        """The engine's way to the same record. Its recall is free, and its loss the sweep's."""
        start = trial.trained or trial.initial
        assert start
        settings = trial.settings
        shorter = settings.replace(iterations=math.ceil(share * settings.iterations))
        run = self.train(dataclasses.replace(start, settings=shorter), trial.text)
        passes_a_sweep = trial.budget / settings.iterations
        trial.passes = [passes_a_sweep * sweep for sweep in range(1, len(run.loss) + 1)]
        trial.losses = run.loss.sum(axis=1, dtype=float).tolist()
        trial.right = list(run.predictions[:, 0] == trial.numbers[1:])
        trial.predict = functools.partial(probabilities, run)
        trial.trained = run

    def train(self, run: Run, text: str) -> Run:
        return train_runs([run], text, self.backend, self.recalls)[0]

    def size(self, settings: Settings, text: str) -> Size:
        return Size.of_text(settings, self.model, len(text), len(self.vocabulary(text)))

    def within_budget(self, settings: Settings, text: str) -> Settings:
        """The settings, with as many sweeps as the option `gflop` or `passes` buys."""
        size = self.size(settings, text)
        if "gflop" in self.options:
            sweeps = self.options["gflop"] / (size.flops(monitors=False) / 1e9)
        elif "passes" in self.options:
            sweeps = self.options["passes"] / size.learners
        else:
            return settings
        return settings.replace(iterations=max(1, int(sweeps)))

    def badness(self, trials: Sequence[Trial]) -> tuple[float, float]:
        """Ranks by mean merit, and then by the last loss. Diverging is worst."""
        if any(trial.fault for trial in trials):
            return math.inf, math.inf
        merits = [self.merit(trial) for trial in trials]
        losses = [trial.losses[-1] for trial in trials]
        return -float(np.mean(merits)), float(np.mean(losses))

    def rows(self, trial: Trial) -> list[Row]:
        if trial.fault and self.trainer:  # whose NaN is more likely a mistake than a result
            raise trial.fault
        return [{"diverged": trial.fault is not None} | row for row in self.measure(trial)]


def losses_of(chances: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Each target's loss in nats, from its row of probabilities."""
    of_targets = chances[np.arange(len(targets)), targets].astype(float)
    return -np.log(np.maximum(of_targets, np.finfo(np.float32).tiny))
