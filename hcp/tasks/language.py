"""A language model of words."""

import itertools
import logging
import re
from pathlib import Path
from typing import Any

import numpy as np

from hcp.data.readers.text import read_text, tokens
from hcp.data.symbols import as_text
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.tasks.model import MAX_STEPS
from hcp.tasks.sequences import Data, Sequences, split, windows
from hcp.tasks.tallies import Tally
from hcp.tasks.words import EDGE, UNKNOWN, WordModel, numbered, numbering, vocabulary
from hcp.validation import whole_number

log = logging.getLogger(__name__)
PIECES, MOST_UNKNOWN = 20, 0.5


class LanguageModel(WordModel):
    task, metric, lower_is_better = "language", "perplexity", True
    form = "a list of lines"

    @classmethod
    def read(cls, path: Path, settings: Settings) -> list[str]:
        return [read_text(path, settings.encoding)]

    @classmethod
    def prepare(cls, raw: Any, settings: Settings) -> Data:
        """From a text's lines. Whole chapters are held out, or if it has none, twentieths."""
        chapters = list(map(tokens, re.split(r"(?im)^(?=chapter +[\dIVXLC]+\b)", "\n".join(raw))))
        words = list(itertools.chain(*chapters))
        if len(words) < 2 * PIECES:
            raise HcpError(
                f"The text is too short: {len(words)} words, where {2 * PIECES} are needed."
            )
        # Lines of a table of contents are too short to be chapters.
        if sum(len(chapter) >= 100 for chapter in chapters) >= 10:
            cuts = np.cumsum([0, *map(len, chapters)])
            cuts = np.append(0, cuts[1:][np.diff(cuts) >= 100])
            cuts[-1] = len(words)
        else:
            cuts = np.linspace(0, len(words), PIECES + 1).astype(int)
        parts = split([words[a:b] for a, b in itertools.pairwise(cuts)], "chapters")

        known = vocabulary(itertools.chain(*parts[0]), settings.vocabulary)
        train, valid, test = (_encoded(part, numbering(known), settings.window) for part in parts)
        return Data(train.passages(settings.passage), valid, test, len(known), {"words": known})

    def widths(self) -> tuple[int, int]:
        return self.window_width, len(self.codec["words"])

    def tally(self, part: Sequences) -> Tally:
        chances = self.outputs(part, lambda y, at: y[np.arange(len(y)), part.targets[at]])
        return perplexity(chances, part)

    def test(self, data: Data) -> None:
        super().test(data)
        self.record["unknown"] = float(np.mean(data.test.targets == UNKNOWN))
        if self.record["unknown"] > MOST_UNKNOWN:
            self.record.update(validation=None, test=None, baseline_test=None)

    def scores(self) -> str:
        share = _unknown(self.record["unknown"], "the test")
        return share if self.record["test"] is None else f"{super().scores()} {share}"

    def score(self, text: Any) -> float:
        """The text's perplexity. Words outside the vocabulary all count as the one unknown word."""
        if not (words := _words(text, "text")):
            raise HcpError("The text to score is empty.")
        part = _encoded([words], self.numbers, self.settings.window)
        share = float(np.mean(part.targets == UNKNOWN))
        if share > MOST_UNKNOWN:
            raise HcpError(_unknown(share, "the text"))
        log.info("%s", _unknown(share, "the text"))
        return self.evaluate(part)

    def sample(self, words: int = 50, prompt: Any = "", seed: int = 0) -> str:
        """The prompt, and this many words drawn from the model. It never draws the unknown word."""
        words = whole_number("words", words, 0, MAX_STEPS)
        random = np.random.default_rng(whole_number("seed", seed, 0, 2**63 - 1))
        stepper, window = self.stepper(), self.settings.window
        text = _words(prompt, "prompt")
        given, read = len(text), [EDGE] * window + numbered(text, self.numbers).tolist()
        for position in range(given + words):
            x = self.vectors(np.array([read[position : position + window]]))
            y = stepper(x)[0].astype(float)
            if position >= given:
                y[[UNKNOWN, EDGE]] = 0
                read.append(random.choice(len(y), p=y / y.sum()))
                text.append(self.codec["words"][read[-1]])
        return " ".join(text)

    def respond(self, path: Path | None, steps: int | None, seed: int) -> bytes:
        text = read_text(path, self.settings.encoding) if path else ""
        if path and not steps:
            return f"{self.score(text):.6g}\n".encode()
        return f"{self.sample(steps or 50, text, seed)}\n".encode()


def _words(text: Any, name: str) -> list[str]:
    """Of a string, or of a list of words."""
    given = as_text(text, name)
    return tokens(given if isinstance(given, str) else " ".join(map(str, given)))


def _unknown(share: float, where: str) -> str:
    message = f"Unknown words are {share:.1%} of {where}."
    if share <= MOST_UNKNOWN:
        return message
    return (
        f"{message} Above a half there is no score, since it would mostly reward predicting "
        "`unknown`. Raise `vocabulary`, or train on more text."
    )


def perplexity(probabilities: np.ndarray, part: Sequences) -> Tally:
    """A unit is a chapter, since its words are not independent."""
    surprises = -np.log(np.maximum(probabilities, 1e-37), dtype=float)
    return Tally(np.add.reduceat(surprises, part.ends - part.lengths), part.lengths, np.exp)


def _encoded(chapters: list[list[str]], numbers: dict[str, int], window: int) -> Sequences:
    targets = [numbered(chapter, numbers) for chapter in chapters]
    return Sequences.joined([windows(words, range(-window, 0), EDGE) for words in targets], targets)
