"""Scores and probabilities of a long text, against PyTorch's `nn.RNN` with the same weights."""

import timeit
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import nn

import hcp
from benchmarks.markdown import ratio, row, spread, table
from hcp.data.symbols import encode

LENGTH = 200_000
ELMAN: dict[str, Any] = {"activation": "tanh", "feedback": "hidden", "initialisation": "glorot"}


def report(repeats: int) -> None:
    text = "".join(map(chr, np.random.default_rng(0).integers(32, 112, LENGTH)))
    print(f"{LENGTH:,} characters. Seconds, median (range) of {repeats}.")
    table("Work", "hcp", "nn.RNN", "Ratio", "hcp's peak MB", "Result MB")
    for hidden in (64, 256, 1024):
        run = hcp.train(text[:2000], hidden=hidden, clones=1, iterations=1, depth="full", **ELMAN)
        for name, peer in _peers(run).items():
            ours = getattr(run, name)
            tracemalloc.start()
            result = ours(text)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            np.testing.assert_allclose(result, peer(text), rtol=1e-2, atol=1e-4)
            seconds = [_seconds(side, text, repeats) for side in (ours, peer)]
            megabytes = [f"{size / 1e6:.0f}" for size in (peak, np.asarray(result).nbytes)]
            row(f"`{name}`, {hidden} units", *map(spread, seconds), ratio(seconds, 1), *megabytes)


def _seconds(work: Callable[[str], Any], text: str, repeats: int) -> list[float]:
    return timeit.repeat(lambda: work(text), number=1, repeat=repeats)


def _peers(run: hcp.Run) -> dict[str, Callable[[str], Any]]:
    symbols, hidden = len(run.vocabulary), run.settings.hidden
    weights = {name: torch.tensor(value) for name, value in run.weights.items()}
    rnn = nn.RNN(symbols, hidden).requires_grad_(False)
    rnn.weight_ih_l0.copy_(weights["w_hidden"][:symbols].T)
    rnn.weight_hh_l0.copy_(weights["w_hidden"][symbols : symbols + hidden].T)
    rnn.bias_ih_l0.copy_(weights["b_hidden"])
    rnn.bias_hh_l0.zero_()

    def logits(text: str) -> tuple[Any, Any]:
        numbers = torch.tensor(encode(text, run.vocabulary)).long()
        with torch.inference_mode():
            states, _ = rnn(torch.eye(symbols)[numbers])
            return torch.addmm(weights["b_output"], states, weights["w_output"]), numbers

    def score(text: str) -> float:
        outputs, numbers = logits(text)
        return float(nn.functional.cross_entropy(outputs[:-1], numbers[1:]))

    return {"score": score, "probabilities": lambda text: logits(text)[0].softmax(1).numpy()}
