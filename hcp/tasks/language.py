"""A language model of words."""

import functools
import itertools
import logging
import re
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np

from hcp.data.corpus import normalise
from hcp.data.readers.text import read_text
from hcp.data.symbols import as_text
from hcp.engine.ngram import Katz
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.tasks.model import MAX_STEPS, Candidates, Tally
from hcp.tasks.sequences import Data, Sequences, split, windows
from hcp.tasks.words import EDGE, UNKNOWN, WordModel, numbered, numbering, vocabulary
from hcp.validation import whole_number

log = logging.getLogger(__name__)
PIECES = 20  # into which a text without chapters is cut
SHORTEST_CHAPTER = 100  # words, so that the lines of a table of contents do not count
MOST_UNKNOWN = 0.5
# Scripts without spaces: Thai and Lao, Burmese, Khmer, Japanese kana, and Chinese characters.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\uff66-\uff9f"
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)
_JOINED = UNSPACED + "\u3001-\u303f\uff01-\uff65"  # those scripts with their punctuation


def tokens(text: str, by_character: bool = True) -> list[str]:
    """Lower-case words, and punctuation marks. `by_character` splits scripts without spaces."""
    text = normalise(text).lower().translate(str.maketrans("\u2018\u2019\u201c\u201d", "''\"\""))
    alone = re.escape("".join(c for c in set(text) if unicodedata.category(c)[0] in "PS") + "'")
    if by_character:
        alone += UNSPACED
    return re.findall(rf"[^\s{alone}]+(?:'[^\s{alone}]+)*|-+|\S", text)


def katz(data: Data) -> Candidates:
    """Katz's n-gram models of 1 to 5 words. They read the text in one stream, not in passages."""
    lags = range(-1, -5, -1)
    counted = Katz(windows(data.train.targets, lags, EDGE), data.train.targets, data.outputs)

    def score(order: int, part: Sequences) -> Tally:
        by_order = counted.probability(windows(part.targets, lags, EDGE), part.targets)
        return perplexity(by_order[order - 1], part)

    for order in range(1, len(lags) + 2):
        yield {"order": order}, functools.partial(score, order)


class LanguageModel(WordModel):
    task = "language"
    form = "a list of lines"
    metric = "perplexity"
    lower_is_better = True
    baseline = staticmethod(katz)
    takes = ("FILE", "--steps", "--seed")

    @classmethod
    def read(cls, path: Path, settings: Settings) -> list[str]:
        return [read_text(path, settings.encoding)]

    @classmethod
    def prepare(cls, raw: Any, settings: Settings) -> Data:
        """Every fifth chapter is held out, or in a text without chapters every fifth piece."""
        text = "\n".join(raw)
        by_character = bool(re.search(f"[{UNSPACED}]", text))
        if by_character:
            log.warning(
                "The text has a script without spaces, such as Chinese, Japanese or Thai. "
                "Each of its characters is read as one word."
            )
        chapters = list(map(tokens, re.split(r"(?im)^(?=chapter +[\dIVXLC]+\b)", text)))
        words = list(itertools.chain(*chapters))
        if len(words) < 2 * PIECES:
            raise HcpError(
                f"The text is too short: {len(words)} words, where {2 * PIECES} are needed."
            )
        if sum(len(chapter) >= SHORTEST_CHAPTER for chapter in chapters) >= 10:
            cuts = np.cumsum([0, *map(len, chapters)])
            cuts = np.append(0, cuts[1:][np.diff(cuts) >= SHORTEST_CHAPTER])
            cuts[-1] = len(words)
        else:
            cuts = np.linspace(0, len(words), PIECES + 1).astype(int)
        parts = split([words[a:b] for a, b in itertools.pairwise(cuts)], "chapters")

        known = vocabulary(itertools.chain(*parts[0]), settings.vocabulary)
        train, valid, test = (_encoded(part, numbering(known), settings.window) for part in parts)
        codec = {"words": known, "by_character": by_character}
        return Data(train.passages(settings.passage), valid, test, len(known), codec)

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
        words = self._words(text, "text")
        if not words:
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
        text = self._words(prompt, "prompt")
        given = len(text)
        read = [EDGE] * window + numbered(text, self.numbers).tolist()
        for position in range(given + words):
            x = self.vectors(np.array([read[position : position + window]]))
            y = stepper(x)[0].astype(float)
            if position >= given:
                y[[UNKNOWN, EDGE]] = 0
                read.append(random.choice(len(y), p=y / y.sum()))
                text.append(self.codec["words"][read[-1]])
        if self.codec.get("by_character"):
            return re.sub(f"(?<=[{_JOINED}]) (?=[{_JOINED}])", "", " ".join(text))
        return " ".join(text)

    def _words(self, text: Any, name: str) -> list[str]:
        """A string or a list of words, split as the training text was."""
        given = as_text(text, name)
        joined = given if isinstance(given, str) else " ".join(map(str, given))
        return tokens(joined, self.codec.get("by_character", False))

    def answer(self, path: Path | None, steps: int | None, seed: int) -> bytes:
        text = read_text(path, self.settings.encoding) if path else ""
        if path and not steps:
            if seed:
                raise HcpError("`--seed` is for sampling words. Give `--steps` too.")
            return f"{self.score(text):.6g}\n".encode()
        return f"{self.sample(steps or 50, text, seed)}\n".encode()


def _unknown(share: float, where: str) -> str:
    message = f"Unknown words are {share:.1%} of {where}."
    if share <= MOST_UNKNOWN:
        return message
    return (
        f"{message} Above a half there is no score, since it would mostly reward predicting "
        "`unknown`. Raise `vocabulary`, or train on more text."
    )


def perplexity(probabilities: np.ndarray, part: Sequences) -> Tally:
    """The perplexity, tallied by chapter, since a chapter's words are not independent."""
    surprises = -np.log(np.maximum(probabilities, 1e-37), dtype=float)
    return Tally(np.add.reduceat(surprises, part.ends - part.lengths), part.lengths, np.exp)


def _encoded(chapters: list[list[str]], numbers: dict[str, int], window: int) -> Sequences:
    targets = [numbered(chapter, numbers) for chapter in chapters]
    return Sequences.joined([windows(words, range(-window, 0), EDGE) for words in targets], targets)
