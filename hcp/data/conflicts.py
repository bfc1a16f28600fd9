"""Conflicts, where the same context has different successors: finding them, and planting them."""

import string
from collections.abc import Sequence

import numpy as np


def refine(groups: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Split the groups by label, and number the parts from 0, in the order of both."""
    keys = groups.astype(np.int64) * (int(labels.max()) + 1) + labels
    return np.unique(keys, return_inverse=True)[1]


def conflict_levels(text: np.ndarray) -> np.ndarray:
    """For each position of the circular text, the largest k at which its last k characters occur
    elsewhere with another successor, or 0.

    With the positions sorted by their contexts, read backwards, the longest match with another
    successor is the nearest such position on either side.
    """
    order, before, after = _nearest_dissent(text)
    levels = np.zeros(len(text), np.int32)
    levels[order] = np.maximum(before, after)
    return levels


def deepest_rivals(text: np.ndarray) -> np.ndarray:
    """For each position with a conflict, a position with which it has that of its level."""
    order, before, after = _nearest_dissent(text)
    successors = np.roll(text, -1)[order]
    changes = np.flatnonzero(successors[1:] != successors[:-1])
    stretch = np.searchsorted(changes, np.arange(len(text)))  # of one successor
    last_before = np.append(0, changes)[stretch]
    first_after = np.append(changes + 1, 0)[stretch]
    rivals = np.zeros(len(text), np.int32)
    rivals[order] = order[np.where(before >= after, last_before, first_after)]
    return rivals


def _nearest_dissent(text: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sorted positions, and the context that each shares with the nearest one that has another
    successor: before it, and after it."""
    ranks = [text]  # of each position's last 1, 2, 4, ... characters
    while (span := 2 ** (len(ranks) - 1)) < len(text):
        ranks.append(refine(ranks[-1], np.roll(ranks[-1], span)))
        if ranks[-1].max() == len(text) - 1:
            break
    order = np.argsort(ranks[-1])
    shared = np.zeros(len(text) - 1, np.int64)  # characters of context, between neighbours
    for power, rank in reversed(list(enumerate(ranks))):
        ours, theirs = (order[:-1] - shared) % len(text), (order[1:] - shared) % len(text)
        shared += 2**power * (rank[ours] == rank[theirs])

    successors = np.roll(text, -1)[order]
    before = _shared_with_last_dissenter(shared, successors)
    after = _shared_with_last_dissenter(shared[::-1], successors[::-1])[::-1]
    return order, before, after


def _shared_with_last_dissenter(shared: np.ndarray, successors: np.ndarray) -> np.ndarray:
    """A running minimum, which starts again wherever the successor changes."""
    restarts = np.append(0, np.cumsum(successors[1:] != successors[:-1])) * (shared.max() + 1)
    return np.minimum.accumulate(np.append(0, shared) - restarts) + restarts


def one_conflict(level: int, seed: int, alphabet: str = "abcdefgh") -> str:
    """A random text with a planted conflict of this level.

    Both copies of the passage end in `?`. Only the bracket before them tells `1` from `2`.
    """
    random = np.random.default_rng([seed, level])
    passage = _letters(random, level - 1, alphabet) + "?"
    before = _letters(random, 20, alphabet)
    between = _letters(random, 20, alphabet)
    return f"{before}({passage}1{between}){passage}2"


def text_of_level(level: int, seed: int) -> str:
    """A text like `one_conflict`'s, in which chance has made no deeper conflict."""
    random = np.random.default_rng(seed)
    while True:
        text = one_conflict(level, int(random.integers(2**63)), string.ascii_letters)
        if conflict_levels(np.array(list(map(ord, text)))).max() == level:
            return text


def many_conflicts(levels: Sequence[int], seed: int) -> str:
    """A text with a conflict of each level.

    The two copies of each passage differ in the letter before them, and in the one after.
    """
    random = np.random.default_rng([seed, *levels])
    alphabet = string.ascii_lowercase
    pieces = []
    for level in levels:
        passage = _letters(random, level, alphabet)
        before = random.choice(list(alphabet), 2, replace=False)
        after = random.choice(list(alphabet), 2, replace=False)
        pieces += [f"{before[n]}{passage}{after[n]}" for n in range(2)]
    return "".join(_letters(random, 4, alphabet) + piece for piece in random.permutation(pieces))


def with_ladder(level: int, seed: int, is_below: bool) -> str:
    """A text with a conflict of this level between `1` and `2`, and a ladder of shorter ones.

    Each rung is a conflict between `3` and `4`, of an even level. If the ladder is below the deep
    conflict, its rungs are ends of the deep passage, and else of another. All else is the same.
    """
    random = np.random.default_rng([seed, level])
    alphabet = string.ascii_lowercase
    deep = _letters(random, level - 1, alphabet) + "?"
    other = _letters(random, level - 1, alphabet) + "!"
    stem = deep if is_below else other
    pieces = [f"({deep}1", f"){deep}2", f"[{other}5"]
    for rung in range(2, level, 2):
        pieces += [f"({stem[-rung:]}3", f"){stem[-rung:]}4"]
    return "".join(_letters(random, 3, alphabet) + piece for piece in random.permutation(pieces))


def _letters(random: np.random.Generator, count: int, alphabet: str) -> str:
    return "".join(random.choice(list(alphabet), count))
