"""Every baseline that an application can name. None is a network.

A task's simplest is in the task's own module, since `hcp fit` prints it. Stronger ones are here.
"""

import functools
from typing import Any

import numpy as np

from hcp.errors import HcpError
from hcp.tasks import language, series, sound
from hcp.tasks.classify import commonest_label as commonest_label
from hcp.tasks.kneser_ney import Gram, KneserNey
from hcp.tasks.language import katz as katz
from hcp.tasks.model import Candidates, Tally
from hcp.tasks.model import Score as Score
from hcp.tasks.sequences import Data, Sequences, windows
from hcp.tasks.series import last_value as last_value
from hcp.tasks.series import simple_rule as simple_rule
from hcp.tasks.slots import commonest_tag as commonest_tag
from hcp.tasks.sound import silence as silence
from hcp.tasks.words import EDGE


def autoregression(data: Data) -> Candidates:
    """Least squares from the last few values to the next."""
    known = data.train.original.values
    mean, scale = np.nanmean(known), np.nanstd(known) or 1.0

    def lagged(part: Sequences, order: int) -> np.ndarray:
        scaled = (series.filled(part.original.values)[:-1] - mean) / scale
        past = windows(scaled, range(1 - order, 1), 0)
        return np.column_stack([past, np.ones(len(past))])

    def score(order: int, weights: np.ndarray, part: Sequences) -> Tally:
        return series.error(lagged(part, order) @ weights * scale + mean, part)

    targets = (known[1:] - mean) / scale
    for order in range(1, min(30, len(targets) // 3) + 1):
        usable = (np.arange(len(targets)) >= order - 1) & ~np.isnan(targets)
        fitted = np.linalg.lstsq(lagged(data.train, order)[usable], targets[usable])
        yield {"order": order}, functools.partial(score, order, fitted[0])


def last_frame(data: Data) -> Candidates:
    """Plays each frame again, and so the first one for ever."""
    yield {}, lambda part: sound.playback_error(lambda frame: frame, part)


def frame_autoregression(data: Data) -> Candidates:
    """Least squares from the last few frames to the next."""
    frames = data.train.inputs

    def score(order: int, weights: np.ndarray, part: Sequences) -> Tally:
        past = [np.zeros_like(frames[:1])] * order

        def step(frame: np.ndarray) -> np.ndarray:
            past.append(frame)
            return np.hstack(past[-order:]) @ weights

        return sound.playback_error(step, part)

    for order in (1, 2, 4, 8, 16, 32):
        padded = np.pad(frames, [(order - 1, 0), (0, 0)])
        lagged = np.hstack([padded[lag : lag + len(frames)] for lag in range(order)])
        weights = np.linalg.lstsq(lagged, data.train.targets, rcond=1e-6)[0]
        yield {"order": order}, functools.partial(score, order, weights)


def kneser_ney(data: Data) -> Candidates:
    """Kneser and Ney's n-gram models of 2 to 5 words, which read the text as Katz's do."""

    def grams(part: Sequences, order: int) -> list[Gram]:
        return list(map(tuple, windows(part.targets, range(1 - order, 1), EDGE).tolist()))

    def score(model: KneserNey, part: Sequences) -> Tally:
        chances = list(map(model.probability, grams(part, len(model.orders))))
        return language.perplexity(np.array(chances), part)

    for order in range(2, 6):
        model = KneserNey(grams(data.train, order), data.outputs)
        yield {"order": order}, functools.partial(score, model)


def logistic_regression(data: Data) -> Candidates:
    """A linear classifier that sees all of a sequence's steps at once."""
    from sklearn.linear_model import LogisticRegression

    if len({int(n) for part in data[:3] for n in part.lengths}) > 1:
        raise HcpError("Logistic regression needs sequences of one length.")

    def flat(part: Sequences) -> tuple[np.ndarray, np.ndarray]:
        return part.inputs.reshape(len(part.lengths), -1), part.targets[part.ends - 1]

    def score(fitted: Any, part: Sequences) -> Tally:
        inputs, labels = flat(part)
        return Tally.mean(fitted.predict(inputs) == labels)

    for inverse_penalty in (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100):
        fitted = LogisticRegression(C=inverse_penalty, max_iter=5000).fit(*flat(data.train))
        yield {"C": inverse_penalty}, functools.partial(score, fitted)
