"""A label for a whole sequence: trained at every step, and read at the last."""

from pathlib import Path
from typing import Any

import numpy as np

from hcp.data.readers.labelled import Labelled, as_sequences, read_labelled
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.tasks.model import Candidates, Tally, TaskModel
from hcp.tasks.sequences import Data, Sequences, require_unicode


def commonest_label(data: Data) -> Candidates:
    """The baseline that always gives the training part's commonest label."""
    label = np.bincount(data.train.targets[data.train.ends - 1]).argmax()
    yield {}, lambda part: Tally.mean(part.targets[part.ends - 1] == label)


class Classifier(TaskModel):
    task = "classify"
    form = "(sequences, labels)"
    metric = "accuracy"
    baseline = staticmethod(commonest_label)
    takes = ("FILE",)

    @classmethod
    def read(cls, path: Path, settings: Settings) -> Labelled:
        return read_labelled(path)

    @classmethod
    def prepare(cls, raw: Any, settings: Settings) -> Data:
        """Each class is split at random, but always alike: 60% trains and 20% validates."""
        sequences, labels = as_sequences(raw[0]), np.asarray(raw[1])
        missing = labels != labels  # only NaN differs from itself
        if labels.shape != (len(sequences),) or missing.any():
            raise HcpError(
                f"There should be one of `labels` for each of {len(sequences)} sequences."
            )
        labels = labels.astype(str) if labels.dtype.kind == "S" else labels
        classes, numbers, counts = np.unique(labels, return_inverse=True, return_counts=True)
        require_unicode(map(str, classes))
        if len(classes) < 2 or counts.min() < 5:
            raise HcpError("The data are too short: two or more classes need five sequences each.")
        shuffled = np.random.default_rng(0).permutation(len(labels))
        by_class = shuffled[np.argsort(numbers[shuffled], kind="stable")]
        fold = np.arange(len(labels)) % 5
        parts = [by_class[fold < 3], by_class[fold == 3], by_class[fold == 4]]

        seen = np.concatenate([sequences[n] for n in parts[0]])
        mean, scale = seen.mean(axis=0), seen.std(axis=0)
        codec = {"classes": classes.tolist(), "mean": mean.tolist()}
        codec["scale"] = np.where(scale > 0, scale, 1).tolist()
        train, valid, test = (_scaled([sequences[n] for n in p], numbers[p], codec) for p in parts)
        return Data(train, valid, test, len(classes), codec)

    def widths(self) -> tuple[int, int]:
        return len(self.codec["mean"]), len(self.codec["classes"])

    def _choices(self, part: Sequences) -> np.ndarray:
        return self.outputs(part, lambda y, _: y.argmax(axis=1))[part.ends - 1]

    def tally(self, part: Sequences) -> Tally:
        return Tally.mean(self._choices(part) == part.targets[part.ends - 1])

    def classify(self, sequences: Any) -> list[Any]:
        """A label for each sequence, given as [step, feature]."""
        arrays = as_sequences(sequences)
        if arrays[0].shape[1] != len(self.codec["mean"]):
            raise HcpError(f"The model reads {len(self.codec['mean'])} features at each step.")
        choices = self._choices(_scaled(arrays, np.zeros(len(arrays), int), self.codec))
        return [self.codec["classes"][choice] for choice in choices]

    def answer(self, path: Path | None, steps: int | None, seed: int) -> bytes:
        if not path:
            raise HcpError("Give a .npz file of `sequences` to classify.")
        labels = self.classify(read_labelled(path).sequences)
        return "".join(f"{label}\n" for label in labels).encode()


def _scaled(sequences: list[np.ndarray], labels: np.ndarray, codec: dict[str, Any]) -> Sequences:
    lengths = np.array(list(map(len, sequences)))
    inputs = (np.concatenate(sequences) - codec["mean"]) / codec["scale"]
    return Sequences(inputs, np.repeat(labels, lengths), lengths)
