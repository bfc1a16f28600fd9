"""A trainer in plain NumPy: one hidden layer that sees the last few symbols, and has no memory.

hcp compare examples/tide.txt --method window=examples/window.py:train
"""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

Predict = Callable[[np.ndarray], np.ndarray]
Episodes = Callable[[int], tuple[np.ndarray, np.ndarray]]
WIDTH, HIDDEN = 12, 64


def windows(numbers: np.ndarray, symbols: int) -> np.ndarray:
    """A row for each position, with its last `WIDTH` symbols one-hot, side by side."""
    one_hot = np.vstack([np.zeros((WIDTH - 1, symbols)), np.eye(symbols)[numbers]])
    return np.hstack([one_hot[lag : lag + len(numbers)] for lag in range(WIDTH)])


def train(
    numbers: np.ndarray,
    symbols: int,
    seed: int,
    learning_rate: float = 1.0,
    episodes: Episodes | None = None,
) -> Iterator[tuple[int, Predict]]:
    """Gradient descent, with one update for each pass."""
    w_hidden = np.random.default_rng(seed).normal(0, WIDTH**-0.5, (WIDTH * symbols, HIDDEN))
    w_output = np.zeros((HIDDEN, symbols))

    def forward(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        h = np.tanh(x @ w_hidden)
        sums = h @ w_output
        odds = np.exp(sums - sums.max(axis=1, keepdims=True))
        return h, odds / odds.sum(axis=1, keepdims=True)

    def predict(sequence: np.ndarray) -> np.ndarray:
        return forward(windows(sequence, symbols))[1]

    inputs, targets = numbers[:-1], numbers[1:]
    for passes in itertools.count(1):
        if episodes:  # in the study of the cue, each pass has a new text
            inputs, targets = episodes(passes - 1)
        scored = targets >= 0
        x = windows(inputs, symbols)[scored]
        h, y = forward(x)
        error = (y - np.eye(symbols)[targets[scored]]) / len(x)
        w_hidden -= learning_rate * x.T @ (error @ w_output.T * (1 - h**2))
        w_output -= learning_rate * h.T @ error
        yield passes, predict


train.grid = {"learning_rate": [0.3, 1, 3, 10, 30]}  # type: ignore[attr-defined]
