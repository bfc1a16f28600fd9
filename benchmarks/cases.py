"""The work that is timed."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hcp.data.corpus import extract
from hcp.data.symbols import encode, vocabulary_of
from hcp.engine.size import Size
from hcp.engine.weights import Weights, initialise
from hcp.settings import Settings
from hcp.tasks.registry import SHARED


@dataclass(frozen=True)
class Case:
    name: str
    target: float | tuple[float, ...] = 1.0  # times as fast as the best peer, or as each
    models: tuple[str, ...] = ("clones",)
    device: str = "cpu"
    cores: int = 1
    seeds: int = 1
    length: int = 500
    symbols: int = 42
    steps: int | None = None  # of a sweep, where a whole one is long
    sweeps: int = 1  # in one timing, where one is short
    options: dict[str, Any] = field(default_factory=dict)
    task: str = ""  # a batch of `reals`, `labels` or `words`, with `symbols` outputs
    recall: bool = False  # after each sweep, as in the workflow. Only hcp does it.
    peers: tuple[str, ...] = ("jax", "torch")

    @property
    def settings(self) -> Settings:
        return Settings(**self.options)

    def size(self, model: str) -> Size:
        return Size.of_text(self.settings, model, self.length, self.symbols)

    @property
    def timed_steps(self) -> int:
        return self.steps or self.length - 1

    def flops(self) -> float:
        whole = sum(self.size(model).flops() for model in self.models)
        return whole * self.seeds * self.sweeps * self.timed_steps / (self.length - 1)

    def text(self) -> np.ndarray:
        """The paper's text at its size, and random symbols at any other."""
        if (self.length, self.symbols) == (500, 42):
            corpus = extract(Settings()).text
            return encode(corpus, vocabulary_of(corpus))
        return np.random.default_rng(0).integers(self.symbols, size=self.length, dtype=np.int32)

    def weights(self) -> list[Weights]:
        return [initialise(self.symbols, self.settings, seed) for seed in range(self.seeds)]


BOTH = ("clones", "regular")


def _sizes(device: str) -> list[Case]:
    return [
        Case("50 characters", device=device, length=50, sweeps=50),
        Case("5,000 characters", device=device, length=5000, steps=50),
        Case("32 hidden units", device=device, options={"hidden": 32}, sweeps=5),
        Case("1,024 hidden units", device=device, options={"hidden": 1024}, steps=50),
        Case("1,000 symbols", device=device, length=2000, symbols=1000, steps=20),
    ]


def _task(
    name: str, task: str, steps: int, outputs: int, sweeps: int, **options: Any
) -> list[Case]:
    """With clones, and with backpropagation through time."""
    shared = {**SHARED, "learning_rate": 1e-3, **options}
    case = Case(name, length=steps + 1, symbols=outputs, sweeps=sweeps, task=task, peers=("rnn",))
    return [
        replace(case, name=f"{name}, clones", options=shared | {"depth": 1}),
        replace(
            case, name=f"{name}, BPTT", models=("regular",), options={"depth": "full"} | shared
        ),
    ]


_ROUNDED = {"precision": "bfloat16"}
_TEXT = {"window": 42, "batch": 1, "depth": 25}
CASES = {
    "tasks": [
        _task("Text, 32 units", "labels", 500, 42, 10, hidden=32, **_TEXT)[1],
        _task("Text, 256 units", "labels", 500, 42, 10, hidden=256, **_TEXT)[1],
        _task("Text, 1,024 units", "labels", 500, 42, 1, hidden=1024, **_TEXT)[1],
        _task("Text, 64 streams", "labels", 500, 42, 1, **_TEXT | {"batch": 64})[1],
        *_task("Series", "reals", 24, 1, 50, hidden=16, batch=4, window=3),
        *_task("Sound", "reals", 127, 160, 5, hidden=192, batch=1, window=160),
        *_task("Digits", "labels", 8, 10, 50, hidden=192, window=8),
        *_task(
            "Language",
            "words",
            32,
            3000,
            2,
            hidden=128,
            batch=64,
            clones=4,
            vocabulary=3000,
            depth=8,
        ),
        *_task(
            "Slots",
            "words",
            9,
            72,
            20,
            hidden=128,
            batch=32,
            clones=4,
            vocabulary=11000,
            window=7,
            embedding=64,
        ),
    ],
    "cpu": [
        Case("One core, clones", 1.2),
        Case("One core, regular", 1.2, models=("regular",)),
        Case("Two cores, one run", 1.2, cores=2, sweeps=2),
        *_sizes("cpu"),
    ],
    # JAX gains nothing from bfloat16 on a CPU, so it stays in float32.
    "bfloat16": [
        Case("One core, clones", (2, 1.5), options=_ROUNDED),
        Case("One core, regular", models=("regular",), options=_ROUNDED),
        *(replace(case, options=case.options | _ROUNDED) for case in _sizes("cpu")),
    ],
    "gpu": [
        Case("10 seeds of both models", 2, BOTH, "gpu", seeds=10),
        Case("One seed of both models", 2, BOTH, "gpu"),
        Case("10 seeds, and hcp also recalls", 2, BOTH, "gpu", seeds=10, recall=True),
        Case("One seed, and hcp also recalls", 2, BOTH, "gpu", recall=True),
        *_sizes("gpu"),
    ],
}
