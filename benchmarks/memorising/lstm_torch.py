"""PyTorch's LSTM, with fused Adam."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import nn

from benchmarks.memorising.choices import Choice
from benchmarks.memorising.race import PIECE
from benchmarks.memorising.streams import IGNORED, streams_of


class Learner:
    def __init__(self, numbers: np.ndarray, choice: Choice, seed: int, device: str) -> None:
        torch.manual_seed(seed)
        torch.set_flush_denormal(True)
        place, symbols = "cuda" if device == "gpu" else "cpu", int(numbers.max()) + 1
        hidden, self.choice, self.passes = int(choice["hidden"]), choice, 0.0
        self.lstm = nn.LSTM(symbols, hidden, device=place)
        self.head = nn.Linear(hidden, symbols, device=place)
        groups = [{"params": part.parameters()} for part in (self.lstm, self.head)]
        self.optimiser = torch.optim.Adam(groups, fused=True)
        text, inputs, self.targets = (
            torch.tensor(array, dtype=torch.long, device=place)
            for array in (numbers[:-1], *streams_of(numbers, choice))
        )
        one_hot = choice["drive"] * torch.eye(symbols, device=place)
        self.text, self.inputs = one_hot[text], one_hot[inputs]
        self.state = torch.zeros(2, 1, inputs.shape[2], hidden, device=place)

    def train(self) -> float:
        rate = self.choice["rate"] / (1 + self.passes / self.choice["halving"])
        for group, share in zip(
            self.optimiser.param_groups, (1, self.choice["output"]), strict=True
        ):
            group["lr"] = rate * share
        state = torch.cat([torch.zeros_like(self.state[:, :, :1]), self.state[:, :, :-1]], dim=2)
        total = torch.zeros((), device=state.device)
        for inputs, wanted in zip(self.inputs, self.targets, strict=True):
            outputs, new = self.lstm(inputs, tuple(state))
            state, sums = torch.stack(new).detach(), self.head(outputs).flatten(0, 1)
            summed = nn.functional.cross_entropy(
                sums, wanted.flatten(), ignore_index=IGNORED, reduction="sum"
            )
            self.optimiser.zero_grad()
            (summed / wanted.numel()).backward()
            self.optimiser.step()
            total += summed.detach()
        self.state, self.passes = state, self.passes + 1
        return float(total) / len(self.text)

    def predictions(self) -> Iterator[np.ndarray]:
        state = None
        for piece in self.text.split(PIECE):
            with torch.no_grad():
                outputs, state = self.lstm(piece, state)
                predicted = self.head(outputs).argmax(1)
            yield predicted.cpu().numpy()
