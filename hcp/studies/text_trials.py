"""Trials on a text, which are tuned on other seeds than those that are measured."""

import dataclasses
import math
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hcp.data.corpus import extract
from hcp.engine.size import Size
from hcp.errors import DivergedError
from hcp.settings import Settings
from hcp.studies.condition import Choice
from hcp.studies.trials import Row, Trials
from hcp.training.run import Run
from hcp.training.text import train_runs


class Trial(NamedTuple):
    text: str
    initial: Run
    trained: Run | None  # None if it diverged


class TextTrials(Trials[Trial]):
    """Trains on a text. A kind of study gives `merit` and `measure`, and may give its own text."""

    rounds: tuple[float, ...] = (1 / 4, 1)
    recalls = True  # after every sweep

    def task(self, settings: Settings, seed: int) -> tuple[str, Settings]:
        """The text to train on, and the final settings."""
        return self.corpus, self.within_budget(settings, self.corpus)

    @abstractmethod
    def merit(self, trial: Trial) -> float:
        """The score by which tuning chooses. More is better."""

    @abstractmethod
    def measure(self, trial: Trial) -> list[Row]:
        """The kind's own columns, in one or more rows."""

    def load(self, data: Path | None) -> None:
        self.corpus = extract(self.settings, data.read_bytes() if data else b"").text

    def run(self, choice: Choice, seed: int, share: float, earlier: Trial | None) -> Trial:
        text, settings = self.task(self.settings.replace(**choice), seed)
        if earlier is None:
            untrained = Run.untrained(text, self.model, settings, seed)
            earlier = Trial(text, untrained, untrained)
        if earlier.trained is None:
            return earlier
        shorter = settings.replace(iterations=math.ceil(share * settings.iterations))
        try:
            trained = self.train(dataclasses.replace(earlier.trained, settings=shorter), text)
        except DivergedError:
            trained = None
        return Trial(text, earlier.initial, trained)

    def train(self, run: Run, text: str) -> Run:
        return train_runs([run], text, self.backend, self.recalls)[0]

    def size(self, settings: Settings, text: str) -> Size:
        return Size.of_text(settings, self.model, len(text), len(set(text)))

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
        """Ranks by mean merit, and then by the last sweep's loss. Diverging is worst."""
        losses = [trial.trained.loss[-1].mean(dtype=float) for trial in trials if trial.trained]
        if len(losses) < len(trials):
            return math.inf, math.inf
        merits = [self.merit(trial) for trial in trials]
        return -float(np.mean(merits)), float(np.mean(losses))

    def rows(self, trial: Trial) -> list[Row]:
        return [{"diverged": trial.trained is None} | row for row in self.measure(trial)]
