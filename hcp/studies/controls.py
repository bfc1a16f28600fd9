"""Trainers whose result is known by construction. They show whether a measure can see it."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from hcp.studies.trainers import Predict

Episodes = Callable[[int], tuple[np.ndarray, np.ndarray]]
Yields = Iterator[tuple[int, Predict]]
SURE = 10  # the log odds that a control gives to what it has learned


def growing_ngram(
    numbers: np.ndarray,
    symbols: int,
    seed: int,
    highest: int = 10**6,
    episodes: Episodes | None = None,
) -> Yields:
    """An n-gram whose order is its passes, up to the `highest`.

    It resolves conflicts in the order of their levels, and none helps it with another.
    """
    targets = episodes(0)[1] if episodes else numbers[1:]
    for passes in itertools.count(1):
        yield passes, _ngram(numbers, targets, symbols, order=min(passes, highest))


def _ngram(numbers: np.ndarray, targets: np.ndarray, symbols: int, order: int) -> Predict:
    def contexts(sequence: np.ndarray) -> list[bytes]:
        return [
            sequence[max(0, end - order) : end].tobytes() for end in range(1, len(sequence) + 1)
        ]

    def predict(sequence: np.ndarray) -> np.ndarray:
        counts: dict[bytes, np.ndarray] = defaultdict(lambda: np.full(symbols, np.exp(-SURE)))
        for context, target in zip(contexts(numbers), targets, strict=False):
            if target >= 0:
                counts[context][target] += 1
        rows = np.array([counts[context] for context in contexts(sequence)])
        return rows / rows.sum(axis=1, keepdims=True)

    return predict


def shuffled(numbers: np.ndarray, symbols: int, seed: int) -> Yields:
    """A table by position, which learns each successor at a random time, whatever its conflicts."""
    times = np.random.default_rng(seed).uniform(30, 300, len(numbers))
    return _by_position(numbers, symbols, times)


def by_heart(numbers: np.ndarray, symbols: int, seed: int, slips: int = 0) -> Yields:
    """A table by position, which knows any text after one pass, but for its last `slips`."""
    known = numbers.copy()
    wrong = slice(len(numbers) - slips, None)
    known[wrong] = (known[wrong] + 1) % symbols
    return _by_position(known, symbols, np.ones(len(numbers)))


def climber(numbers: np.ndarray, symbols: int, seed: int, episodes: Episodes) -> Yields:
    """A table by position, in which conflicts propagate.

    Each position climbs from one of its conflicts to the next deeper one, in a time that is the
    square of the step. A rival whose successor is not learned gives it no hold.
    """
    _, targets = episodes(0)
    shared = np.zeros(len(numbers), int)  # how much context each position shares with this one
    times = np.zeros(len(numbers))
    for position, symbol in enumerate(numbers):
        shared = np.where(numbers == symbol, np.append(0, shared[:-1]) + 1, 0)
        is_rival = (targets >= 0) & (targets != targets[position])
        levels = np.unique([0, *shared[is_rival]])
        times[position] = 1 + (np.diff(levels) ** 2).sum()
    return _by_position(numbers, symbols, times)


def _by_position(numbers: np.ndarray, symbols: int, times: np.ndarray) -> Yields:
    """A model that grows sure of each position's successor, and has learned it at that time."""
    successors = np.eye(symbols)[np.roll(numbers, -1)]
    for passes in itertools.count(1):
        odds = np.exp(SURE * np.minimum(passes / times, 1)[:, None] * successors)
        table = odds / odds.sum(axis=1, keepdims=True)
        yield passes, lambda sequence, table=table: table[: len(sequence)]  # type: ignore[misc]


def as_claimed(
    numbers: np.ndarray, symbols: int, seed: int, model: str, sweeps: int, opposite: bool = False
) -> Yields:
    """A table by position, whose loss and recall are as the paper describes those of `model`.

    Its `opposite` follows the other model's description, from the last sweep back to the first.
    """
    random = np.random.default_rng(seed)
    progress = np.linspace(0, 1, sweeps)[:, None]
    history = np.arange(len(numbers))
    if (model == "clones") != opposite:
        onset = np.where(history < 12, 0.3 + 0.03 * history, 1)  # of an upswing
        first = random.uniform(0.5, 1) * (1 + 2 / (1 + history))
        losses = first * np.exp(-4 * np.minimum(progress, onset)) + (progress - onset).clip(0)
        is_wrong = np.zeros(len(numbers), bool)
    else:
        zigzag = 0.3 * (-1.0) ** (np.arange(sweeps)[:, None] + history)
        zigzag -= zigzag[:, :-1].mean(axis=1, keepdims=True)  # so that it leaves the total alone
        losses = 2 - 0.1 * progress + zigzag
        share_wrong = 0.95 if seed % 2 else 0.7  # on either side of the paper's 407 errors
        is_wrong = random.random(len(numbers)) < share_wrong
    for passes, own in enumerate(losses[::-1] if opposite else losses, 1):
        yield passes, _with_losses(numbers, symbols, own, is_wrong)


def _with_losses(
    numbers: np.ndarray, symbols: int, losses: np.ndarray, is_wrong: np.ndarray
) -> Predict:
    """The rest of a position's probability is spread evenly, or if it is wrong, on one symbol."""
    successors = np.eye(symbols)[np.roll(numbers, -1)]
    evenly = (1 - successors) / (symbols - 1)
    rest = np.where(is_wrong[:, None], np.roll(successors, 1, axis=1), evenly)
    chances = np.exp(-losses)[:, None]
    table = chances * successors + (1 - chances) * rest
    return lambda sequence: table[: len(sequence)]
