"""Sequences of any lengths, laid end to end."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from hcp.errors import HcpError

T = TypeVar("T")


class Sequences(NamedTuple):
    inputs: np.ndarray  # [position, feature] of reals, or [position, window] of word numbers
    targets: np.ndarray  # [position, output] of reals, or [position] of labels
    lengths: np.ndarray
    original: Any = None  # whatever else the task needs to score this part

    @classmethod
    def joined(cls, inputs: Sequence[np.ndarray], targets: Sequence[np.ndarray]) -> "Sequences":
        return cls(
            np.concatenate(inputs), np.concatenate(targets), np.array(list(map(len, inputs)))
        )

    @property
    def ends(self) -> np.ndarray:
        return np.cumsum(self.lengths)

    def passages(self, steps: int) -> "Sequences":
        """Each sequence cut into pieces of this length, and its rest."""
        cuts = [np.append(np.arange(0, length, steps), length) for length in self.lengths]
        return self._replace(lengths=np.concatenate([np.diff(cut) for cut in cuts]))


class Data(NamedTuple):
    """A task's data, encoded and split."""

    train: Sequences
    valid: Sequences
    test: Sequences
    outputs: int
    codec: dict[str, Any]  # scaling and vocabularies, from the training part alone


def require_unicode(words: Iterable[str]) -> None:
    """Refuses half of a surrogate pair, which a Python string can hold and no file can."""
    for word in words:
        if re.search("[\ud800-\udfff]", word):
            raise HcpError(f"{word!r} is no Unicode text: it has a lone surrogate.")


def split(items: Sequence[T], what: str) -> list[list[T]]:
    """Of every ten items, the fifth is for validation and the tenth for the test."""
    if len(items) < 10:
        raise HcpError(f"The data are too short: {len(items)} {what}, where 10 are needed.")
    train = [item for n, item in enumerate(items) if n % 5 != 4]
    return [train, list(items[4::10]), list(items[9::10])]


def windows(values: np.ndarray, offsets: Sequence[int], padding: float) -> np.ndarray:
    """For each position, the values at these offsets from it."""
    reach = max(map(abs, offsets))
    padded = np.pad(values, reach, constant_values=padding)
    return padded[np.arange(len(values))[:, None] + reach + np.array(offsets)]
