"""Random texts in which a passage comes twice, with different successors."""

import string
from collections.abc import Sequence

import numpy as np


def one_conflict(level: int, seed: int) -> str:
    """A text with one conflict of this level.

    Both copies of the passage end in `?`. Only the bracket before them tells `1` from `2`.
    """
    random = np.random.default_rng([seed, level])
    alphabet = "abcdefgh"
    passage = _letters(random, level - 1, alphabet) + "?"
    before = _letters(random, 20, alphabet)
    between = _letters(random, 20, alphabet)
    return f"{before}({passage}1{between}){passage}2"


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


def _letters(random: np.random.Generator, count: int, alphabet: str) -> str:
    return "".join(random.choice(list(alphabet), count))
