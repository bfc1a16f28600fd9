"""What the models of words share: a vocabulary, and learned vectors for it."""

import functools
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from hcp.data.readers.word2vec import check_vectors_output, write_vectors
from hcp.storage.ownership import make_way
from hcp.tasks.model import TaskModel
from hcp.tasks.sequences import require_unicode
from hcp.training.model import Shapes
from hcp.validation import path_of

UNKNOWN, EDGE = 0, 1


def vocabulary(words: Iterable[str], size: int) -> list[str]:
    """The unknown word, what lies beyond a sequence's edge, and the commonest words."""
    counts = Counter(word for word in words if word not in ("<unk>", "<edge>"))
    require_unicode(counts)
    return ["<unk>", "<edge>", *(word for word, _ in counts.most_common(size))]


def numbering(words: Sequence[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(words)}


def numbered(words: Iterable[str], numbers: dict[str, int]) -> np.ndarray:
    return np.array([numbers.get(word, UNKNOWN) for word in words], np.int32)


class WordModel(TaskModel):
    """A model whose input is the learned vectors of a window of words."""

    @functools.cached_property
    def numbers(self) -> dict[str, int]:
        return numbering(self.codec["words"])

    @property
    def window_width(self) -> int:
        return self.settings.window * self.weights["embeddings"].shape[1]

    def shapes(self) -> Shapes:
        table = len(self.codec["words"]), self.weights["embeddings"].shape[1]
        return {**super().shapes(), "embeddings": table}

    def vectors(self, inputs: np.ndarray) -> np.ndarray:
        return self.weights["embeddings"][inputs].reshape(len(inputs), -1)

    def export_embeddings(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Write the vectors as word2vec text. Only such a file is replaced, unless by `force`."""
        check_vectors_output(path_of(path), force)
        vectors = dict(zip(self.codec["words"], self.weights["embeddings"], strict=True))
        with make_way(Path(path), force=force):
            write_vectors(Path(path), vectors)
