"""Conflicts, where the same context has different successors."""

import string

import numpy as np

_LETTERS = list(string.ascii_letters)
_FILLER = 20  # letters before each copy of a planted passage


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

    successors, levels = np.roll(text, -1)[order], np.zeros(len(text), np.int32)
    before = _shared_with_last_dissenter(shared, successors)
    after = _shared_with_last_dissenter(shared[::-1], successors[::-1])[::-1]
    levels[order] = np.maximum(before, after)
    return levels


def text_of_level(level: int, seed: int) -> str:
    """A random text with a planted conflict of this level, and no deeper one.

    Its passage comes twice, after different brackets and before different digits. All else is
    letters, which for a low level cannot repeat, and for a high one seldom repeat for as long.
    """
    random = np.random.default_rng([seed, level])
    while True:
        count = level - 1 + 2 * _FILLER
        letters = "".join(random.choice(_LETTERS, count, replace=count > len(_LETTERS)))
        passage, before, between = (
            letters[2 * _FILLER :],
            letters[:_FILLER],
            letters[_FILLER:][:_FILLER],
        )
        text = f"{before}({passage}?1{between}){passage}?2"
        if conflict_levels(np.array(list(map(ord, text)))).max() == level:
            return text


def _shared_with_last_dissenter(shared: np.ndarray, successors: np.ndarray) -> np.ndarray:
    """A running minimum, which starts again wherever the successor changes."""
    restarts = np.append(0, np.cumsum(successors[1:] != successors[:-1])) * (shared.max() + 1)
    return np.minimum.accumulate(np.append(0, shared) - restarts) + restarts
