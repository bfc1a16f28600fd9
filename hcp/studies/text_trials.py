"""Trials on a text, which are tuned on other seeds than those that are measured."""

import dataclasses
import functools
import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hcp.data.corpus import check_trainable, extract
from hcp.data.symbols import encode, vocabulary_of
from hcp.engine.schedules import make_tape
from hcp.engine.size import Size
from hcp.errors import DivergedError
from hcp.settings import Settings
from hcp.studies.condition import Choice
from hcp.studies.trainers import Predict, Trainer, Training
from hcp.studies.trials import Row, Trials, edges
from hcp.training.inspection import probabilities
from hcp.training.loop import train
from hcp.training.run import Run
from hcp.training.text import TextCourse, train_runs

# From a sweep's number to its text, and to each position's target or `NO_TARGET`.
Episodes = Callable[[int], tuple[np.ndarray, np.ndarray]]
WATCHED_LOOKS = 100  # at least, at a trainer that yields often enough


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
    seen: list[np.ndarray] = field(default_factory=list)  # what the kind keeps of each look

    initial: Run | None = None  # only hcp's own methods have runs
    trained: Run | None = None  # None also if it diverged
    training: Training | None = None  # only a trainer has this
    fault: DivergedError | None = None

    @functools.cached_property
    def numbers(self) -> np.ndarray:
        return encode(self.text, self.vocabulary)

    @property
    def is_one_step(self) -> bool:
        """Whether it is a network of hcp's that passes no gradient back in time."""
        settings = self.settings
        return bool(self.initial) and (settings.depth == 1 or not settings.backpropagate)


class EpisodeCourse(TextCourse[Run]):
    """Gives each sweep its own text and targets."""

    def __init__(self, run: Run, text: str, episodes: Episodes) -> None:
        super().__init__([run], text, recall=False)
        self.episodes = episodes

    def prepare(self, number: int) -> None:
        self.sweep.backend.write(self.sweep.tape, make_tape(*self.episodes(number)))


class TextTrials(Trials[Trial]):
    """Trains on a text. A kind of study gives `merit` and `measure`, and may give its own text."""

    rounds: tuple[float, ...] = (1 / 4, 1)
    recalls = True  # whether it follows the recall during training
    watches = False  # whether it follows the probabilities instead, with `look`

    def task(self, settings: Settings, seed: int) -> tuple[str, Settings]:
        """The text to train on, and the final settings."""
        return self.corpus, self.within_budget(settings, self.corpus)

    def vocabulary(self, text: str) -> str:
        return vocabulary_of(text)

    def episodes(self, trial: Trial) -> Episodes | None:
        """What each sweep learns, unless that is every successor in the text."""
        return None

    def keywords(self, trial: Trial) -> Choice:
        """What a trainer is told of the task, besides its text."""
        episodes = self.episodes(trial)
        return {"episodes": episodes} if episodes else {}

    def look(self, trial: Trial, chances: np.ndarray) -> np.ndarray:
        """What to keep of the probabilities along the text: by default, which are right."""
        return chances[:-1].argmax(axis=1) == trial.numbers[1:]

    def is_settled(self, trial: Trial) -> bool:
        """Whether the measure is known, so that training can stop."""
        return False

    @abstractmethod
    def merit(self, trial: Trial) -> float:
        """The score by which tuning chooses. More is better."""

    @abstractmethod
    def measure(self, trial: Trial) -> list[Row]:
        """The kind's own columns, in one or more rows."""

    def load(self, data: Path | None) -> None:
        self.corpus = extract(self.settings, data.read_bytes() if data else b"").text
        check_trainable(len(self.corpus))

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
        if trial.fault or self.is_settled(trial):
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
        looks = training.looks(share, trial.budget / (WATCHED_LOOKS if self.watches else 1))
        for passes in looks if self.recalls or self.watches else list(looks)[-1:]:
            if self._note(trial, passes, training.predict(trial.numbers)):
                break
        training.check_causal()
        trial.predict = training.predict

    def _note(self, trial: Trial, passes: float, chances: np.ndarray) -> bool:
        """Record one look. Returns whether that settles the measure."""
        trial.passes.append(passes)
        trial.losses.append(float(losses_of(chances, trial.numbers[1:]).sum()))
        trial.seen.append(self.look(trial, chances))
        return self.is_settled(trial)

    def _train_own(self, trial: Trial, share: float) -> None:
        start = trial.trained or trial.initial
        assert start
        settings = trial.settings
        shorter = settings.replace(iterations=math.ceil(share * settings.iterations))
        start = dataclasses.replace(start, settings=shorter)
        passes_a_sweep = trial.budget / settings.iterations

        def note(runs: list[Run]) -> bool:
            (run,) = runs
            passes = passes_a_sweep * len(run.loss)
            waited = passes - (trial.passes[-1] if trial.passes else 0)
            if waited < self.options.get("look_every", 0) and len(run.loss) < shorter.iterations:
                return False
            trial.trained = run
            return self._note(trial, passes, probabilities(run, trial.numbers))

        watch, interval = (note, 0) if self.watches else (None, math.inf)
        if episodes := self.episodes(trial):
            course = EpisodeCourse(start, trial.text, episodes)
            (run,) = train(course, self.backend, watch, interval)
        else:
            recalls = self.recalls and not self.watches
            (run,) = train_runs([start], trial.text, self.backend, recalls, watch, interval)
        if not self.watches:  # the engine's own records serve: its free recall, and a sweep's loss
            trial.passes = [passes_a_sweep * sweep for sweep in range(1, len(run.loss) + 1)]
            trial.losses = run.loss.sum(axis=1, dtype=float).tolist()
            trial.seen = list(run.predictions[:, 0] == trial.numbers[1:])
        trial.predict = functools.partial(probabilities, run)
        trial.trained = run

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
