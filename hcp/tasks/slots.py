"""Slot filling (Mesnil et al. 2013): a tag for each word, from a window of words around it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hcp.data.corpus import normalise
from hcp.data.readers.tagged import Sentence, check_sentence, read_tagged
from hcp.data.readers.text import read_text
from hcp.data.symbols import as_text
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.tasks.model import Candidates, Tally
from hcp.tasks.sequences import Data, Sequences, require_unicode, split, windows
from hcp.tasks.words import EDGE, WordModel, numbered, numbering, vocabulary


def commonest_tag(data: Data) -> Candidates:
    """The baseline that gives each word its commonest tag, and an unknown word that of all."""
    centre = data.train.inputs.shape[1] // 2
    counts = np.zeros((len(data.codec["words"]), data.outputs))
    np.add.at(counts, (data.train.inputs[:, centre], data.train.targets), 1)
    tie_breaker = counts.sum(axis=0) / counts.sum()
    tags = np.array(data.codec["tags"])[(counts + tie_breaker).argmax(axis=1)]
    yield {}, lambda part: span_f1(part.targets, tags[part.inputs[:, centre]], part.lengths)


class Tagger(WordModel):
    task = "slots"
    form = "a list of one or three lists of (words, tags)"
    metric = "span F1"
    baseline = staticmethod(commonest_tag)
    takes = ("FILE",)

    @classmethod
    def read(cls, path: Path, settings: Settings) -> list[list[Sentence]]:
        return read_tagged(path, settings.encoding, settings.column)

    @classmethod
    def prepare(cls, raw: Any, settings: Settings) -> Data:
        """One list of (words, tags) is split. Three are the parts as they stand."""
        if len(raw) not in (1, 3) or not all(map(len, raw)):
            raise HcpError(
                "Give a list of sentences to split, or three: training, validation, test."
            )
        parts = split(raw[0], "sentences") if len(raw) == 1 else raw
        for words, given in (sentence for part in parts for sentence in part):
            check_sentence(words, given, f"The sentence {words!r}")
        if all(tag == "O" for _, given in parts[0] for tag in given):
            raise HcpError("Every training word has the tag O, so there are no slots to learn.")
        known = vocabulary((_form(w) for words, _ in parts[0] for w in words), settings.vocabulary)
        train, valid, test = (_encoded(part, numbering(known), settings.window) for part in parts)
        # Only training needs numbers. The other parts keep their tags, which may be new ones.
        tags, numbers = np.unique(train.targets, return_inverse=True)
        require_unicode(tags)
        codec = {"words": known, "tags": tags.tolist()}
        return Data(train._replace(targets=numbers), valid, test, len(tags), codec)

    def widths(self) -> tuple[int, int]:
        return self.window_width, len(self.codec["tags"])

    def _tags(self, part: Sequences) -> np.ndarray:
        return np.array(self.codec["tags"])[self.outputs(part, lambda y, _: y.argmax(axis=1))]

    def tally(self, part: Sequences) -> Tally:
        return span_f1(part.targets, self._tags(part), part.lengths)

    def tag(self, sentence: str | Sequence[str]) -> list[tuple[str, str]]:
        """Each word with its tag. A string is split at white space."""
        given = as_text(list(sentence) if isinstance(sentence, Iterator) else sentence, "sentence")
        words = given.split() if isinstance(given, str) else list(map(str, given))
        if not words:
            return []
        tags = self._tags(_encoded([(words, words)], self.numbers, self.settings.window))
        return list(zip(words, tags.tolist(), strict=True))

    def answer(self, path: Path | None, steps: int | None, seed: int) -> bytes:
        if not path:
            raise HcpError("Give a file with a sentence on each line.")
        lines = read_text(path, self.settings.encoding).split("\n")
        sentences = [(words, words) for words in map(str.split, lines) if words]
        tags = iter(self._tags(_encoded(sentences, self.numbers, self.settings.window)))
        blocks = ("".join(f"{word}\t{next(tags)}\n" for word in words) for words, _ in sentences)
        return "\n".join(blocks).encode()


def _form(word: str) -> str:
    """The word in lower case, with 0 for each digit."""
    return re.sub(r"\d", "0", normalise(word).lower())


def _encoded(sentences: Sequence[Sentence], numbers: dict[str, int], window: int) -> Sequences:
    offsets = range(-(window // 2), window - window // 2)
    inputs = [
        windows(numbered(map(_form, words), numbers), offsets, EDGE) for words, _ in sentences
    ]
    return Sequences.joined(inputs, [np.array(tags) for _, tags in sentences])


def spans(tags: np.ndarray, lengths: np.ndarray) -> set[tuple[int, int, str]]:
    """Each span's first and last position, and its kind. As in CoNLL, a stray I- begins one."""
    firsts = set((np.cumsum(lengths) - lengths).tolist())
    before = "O"
    found: list[tuple[int, int, str]] = []
    for position, tag in enumerate(tags.tolist()):
        goes_on = tag[0] in "IMEL" and before[0] in "BIM" and tag[2:] == before[2:]
        if goes_on and position not in firsts:
            found[-1] = (found[-1][0], position, tag[2:])
        elif tag != "O":
            found.append((position, position, tag[2:]))
        before = tag
    return set(found)


def span_f1(true: np.ndarray, predicted: np.ndarray, lengths: np.ndarray) -> Tally:
    """The F1 score of whole spans, tallied by sentence."""
    sentence = np.repeat(np.arange(len(lengths)), lengths)

    def count(chosen: set[tuple[int, int, str]]) -> np.ndarray:
        return np.bincount(sentence[[first for first, _, _ in chosen]], minlength=len(lengths))

    expected, found = spans(true, lengths), spans(predicted, lengths)
    return Tally(2 * count(expected & found), count(expected) + count(found))
