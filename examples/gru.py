"""Two trainers of a PyTorch GRU: by backpropagation through time, and by parallel clones.

hcp compare examples/tide.txt --method gru=examples/gru.py:train
python examples/gru.py examples/tide.txt
"""

import itertools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from torch import nn

import hcp

Predict = Callable[[np.ndarray], np.ndarray]
Episodes = Callable[[int], tuple[np.ndarray, np.ndarray]]
HIDDEN, WINDOW, CLONES = 64, 50, 50


class Network(nn.Module):
    def __init__(self, symbols: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(symbols, HIDDEN)
        self.gru = nn.GRU(HIDDEN, HIDDEN)
        self.head = nn.Linear(HIDDEN, symbols)

    def forward(self, inputs: torch.Tensor, state: torch.Tensor | None) -> tuple[torch.Tensor, ...]:
        outputs, after = self.gru(self.embed(inputs), state)
        return self.head(outputs), after.detach()  # no gradient passes to an earlier call

    @torch.no_grad()
    def predict(self, numbers: np.ndarray) -> np.ndarray:
        sums, _ = self(torch.tensor(numbers), None)
        return sums.softmax(dim=1).numpy()


def learn(optimiser: torch.optim.Optimizer, sums: torch.Tensor, targets: np.ndarray) -> None:
    """One update. A target of -1 is not learned."""
    if (targets >= 0).any():
        optimiser.zero_grad()
        nn.functional.cross_entropy(sums, torch.tensor(targets), ignore_index=-1).backward()
        optimiser.step()


def train(
    numbers: np.ndarray,
    symbols: int,
    seed: int,
    learning_rate: float = 0.01,
    episodes: Episodes | None = None,
) -> Iterator[tuple[int, Predict]]:
    """One stream reads the text, and learns after each window."""
    torch.manual_seed(seed)
    network = Network(symbols)
    optimiser = torch.optim.Adam(network.parameters(), learning_rate)
    inputs, targets = numbers[:-1], numbers[1:]
    for passes in itertools.count(1):
        if episodes:  # in the study of the cue, each pass has a new text
            inputs, targets = episodes(passes - 1)
        state = None
        for start in range(0, len(inputs), WINDOW):
            window = slice(start, start + WINDOW)
            sums, state = network(torch.tensor(inputs[window]), state)
            learn(optimiser, sums, targets[window])
        yield passes, network.predict


train.grid = {"learning_rate": [0.001, 0.003, 0.01, 0.03]}  # type: ignore[attr-defined]


def train_clones(
    numbers: np.ndarray, symbols: int, seed: int, learning_rate: float = 0.003
) -> Iterator[tuple[int, Predict]]:
    """Clones read the text on hcp's schedule, and learn after each step."""
    torch.manual_seed(seed)
    network = Network(symbols)
    optimiser = torch.optim.Adam(network.parameters(), learning_rate)
    clones = min(CLONES, len(numbers) - 1)
    state = torch.zeros(1, clones, HIDDEN)
    for sweep in itertools.count():
        for step in hcp.schedule(numbers, sweep=sweep, clones=clones):
            state = state * torch.tensor(~step.fresh)[:, None]
            sums, state = network(torch.tensor(step.inputs)[None], state)
            learn(optimiser, sums[0], step.targets)
        yield clones * (sweep + 1), network.predict


def main(path: str, prompt: int = 10, most_sweeps: int = 200) -> None:
    """Train by clones until every prediction after the prompt is right, and print them."""
    text = Path(path).read_text(encoding="utf-8")
    symbols, numbers = np.unique(list(text), return_inverse=True)
    for passes, predict in itertools.islice(train_clones(numbers, len(symbols), 0), most_sweeps):
        predicted = text[:prompt] + "".join(symbols[predict(numbers)[prompt - 1 : -1].argmax(1)])
        if predicted == text:
            print(f"After {passes} passes:")
            break
    print(predicted)


if __name__ == "__main__":
    main(sys.argv[1])
