"""What a task defines, and what all tasks' models share: scores, running, and their file."""

import os
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from hcp.engine.inference import Stepper
from hcp.engine.weights import shapes
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.tasks.sequences import Data, Sequences
from hcp.training.model import Model, Shapes, check_weights

_SIDE_BY_SIDE = 128
MAX_STEPS = 10**6  # that a model generates


class Tally(NamedTuple):
    """A score as a function of a ratio of two sums over the test's units, such as its sentences."""

    amounts: np.ndarray  # of each unit
    counts: np.ndarray
    scale: Callable[[np.ndarray], np.ndarray] = np.asarray

    @classmethod
    def mean(
        cls, values: np.ndarray, scale: Callable[[np.ndarray], np.ndarray] = np.asarray
    ) -> "Tally":
        return cls(values, np.ones(len(values)), scale)

    def score(self) -> float:
        return float(self.scale(self.amounts.sum() / (self.counts.sum() or 1)))

    def left_out(self) -> np.ndarray:
        """The score without each unit in turn. Their spread tells what the test's size allows."""
        if len(self.counts) < 2:
            return np.zeros(0)
        rest = np.maximum(self.counts.sum() - self.counts, 1)
        return self.scale((self.amounts.sum() - self.amounts) / rest)


Score = Callable[[Sequences], Tally]
# What a baseline gives: for each of its variants, a description and a function that scores a part.
Candidates = Iterator[tuple[dict[str, Any], Score]]


@dataclass(frozen=True, eq=False)
class TaskModel(Model):
    """A trained model. Each task is a subclass, which also reads and splits the task's data."""

    task: ClassVar[str]
    metric: ClassVar[str]
    form: ClassVar[str]  # of its data in memory
    lower_is_better: ClassVar[bool] = False
    real: ClassVar[bool] = False  # whether targets are numbers, not labels
    baseline: ClassVar[Any]  # the simple one that `hcp fit` prints: `Data` to `Candidates`
    takes: ClassVar[tuple[str, ...]] = ("FILE", "--steps")  # and perhaps `--seed`, in `hcp apply`

    codec: dict[str, Any] = field(repr=False)  # scaling and vocabularies
    record: dict[str, Any] = field(default_factory=dict)  # how it was trained, and its scores

    @classmethod
    @abstractmethod
    def read(cls, path: Path, settings: Settings) -> Any:
        """A user's file, in the form that `prepare` takes."""

    @classmethod
    @abstractmethod
    def prepare(cls, raw: Any, settings: Settings) -> Data:
        """Encode the data, and split them for training, validation and the test."""

    @abstractmethod
    def tally(self, part: Sequences) -> Tally:
        """The metric on one part of the data, reading each sequence once from its start."""

    @abstractmethod
    def answer(self, path: Path | None, steps: int | None, seed: int) -> bytes:
        """What `hcp apply` prints for this input file."""

    @abstractmethod
    def widths(self) -> tuple[int, int]:
        """The inputs and outputs that the codec and the settings call for."""

    @classmethod
    def prepared(cls, data: Any, settings: Settings) -> Data:
        """The encoded and split data, from a file's path or from memory."""
        if isinstance(data, str | os.PathLike):
            return cls.prepare(cls.read(Path(data), settings), settings)
        try:
            return cls.prepare(data, settings)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise HcpError(f"The data of `{cls.task}` should be a path, or {cls.form}.") from error

    @classmethod
    def badness(cls, score: float) -> float:
        """The score with a sign that makes lower better."""
        return score if cls.lower_is_better else -score

    def respond(self, path: Path | None, steps: int | None, seed: int) -> bytes:
        """The `answer`, unless `hcp apply` was given something that this task has no use for."""
        for name, given in {"FILE": path, "--steps": steps, "--seed": seed}.items():
            if given and name not in self.takes:
                raise HcpError(f"A model of the task `{self.task}` takes no {name}.")
        return self.answer(path, steps, seed)

    def evaluate(self, part: Sequences) -> float:
        return self.tally(part).score()

    def stepper(self, rows: int = 1) -> Stepper:
        return Stepper(self.weights, self.settings, self.real, rows)

    def vectors(self, inputs: np.ndarray) -> np.ndarray:
        """The network's input vectors for these rows of `Sequences.inputs`."""
        return inputs

    def outputs(
        self, part: Sequences, keep: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Run the network on a part, and gather what `keep(outputs, positions)` picks, in order."""
        longest_first = np.argsort(-part.lengths, kind="stable")
        stepper = self.stepper(min(len(longest_first), _SIDE_BY_SIDE))
        visited, kept = [], []
        for first in range(0, len(longest_first), _SIDE_BY_SIDE):
            chosen = longest_first[first : first + _SIDE_BY_SIDE]
            lengths = part.lengths[chosen]
            starts = part.ends[chosen] - lengths
            stepper.restart()
            for step in range(lengths[0]):
                positions = starts[lengths > step] + step
                outputs = stepper(self.vectors(part.inputs[positions]))
                visited.append(positions)
                kept.append(np.array(keep(outputs, positions)))
        return np.concatenate(kept)[np.argsort(np.concatenate(visited))]

    def stored_settings(self) -> dict[str, Any]:
        return self.settings.select("training", "task") | {"encoding": self.settings.encoding}

    def test(self, data: Data) -> None:
        """Record its score on the test part, beside that of the task's simple baseline."""
        scores = [score for _, score in self.baseline(data)]
        best = min(scores, key=lambda score: self.badness(score(data.valid).score()))
        self.record["test"] = self.evaluate(data.test)
        self.record["baseline"] = self.baseline.__name__.replace("_", " ")
        self.record["baseline_test"] = best(data.test).score()

    def scores(self) -> str:
        """The sentences that `hcp fit` ends with."""
        test, bar = self.record["test"], self.record["baseline_test"]
        said = [
            f"Its {self.metric}: {self.record['validation']:.4g} in validation, {test:.4g} in the "
            f"test. The baseline ({self.record['baseline']}): {bar:.4g} in the test."
        ]
        if self.badness(test) >= self.badness(bar):
            said.append("The model does not beat it.")
        return " ".join(said)

    def facts(self) -> dict[str, Any]:
        return {"task": f"{self.task}, from `hcp fit`", "scored by": self.metric, **self.record}

    def write(self, path: Path, **notes: Any) -> None:
        super().write(path, task=self.task, **notes)

    def shapes(self) -> Shapes:
        inputs, outputs = self.widths()
        return shapes(inputs, self.settings.hidden, outputs)

    def check(self) -> None:
        check_weights(self.weights, self.shapes())
        for key in {"mean", "scale", "recent", "surprises", "first"} & self.codec.keys():
            if not np.isfinite([v for v in np.ravel(self.codec[key]) if v is not None]).all():
                raise ValueError(f"its `{key}` has values that are not finite")
