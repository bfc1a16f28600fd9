"""The recipe alone: what each of its parts gains, the longest texts, and the deepest conflicts."""

import resource
import string
import time
from dataclasses import replace
from typing import Any

import numpy as np

import hcp
from benchmarks.markdown import row, spread, table
from benchmarks.memorising.texts import LENGTHS, moby_dick
from hcp.backends.cpu import CpuBackend
from hcp.data.symbols import encode, vocabulary_of
from hcp.engine.weights import Weights, orthogonal
from hcp.training.memorising import memorise_text
from hcp.training.recipe import Recipe

SEEDS = range(5)


def _seconds(
    text: str, seed: int, limit: float, recipe: Recipe | None = None, depth: int | None = None
) -> float:
    started = time.perf_counter()
    try:
        if recipe:
            run = memorise_text(text, seed, CpuBackend(), limit, recipe)
        else:
            run = hcp.memorise(text, seed, limit, "cpu", depth=depth)
    except hcp.NotMemorisedError:
        return np.inf
    seconds = time.perf_counter() - started
    assert run.recall() == text
    return seconds


class _Dense(Recipe):
    def weights(self, symbols: int, seed: int) -> Weights:
        weights, units = super().weights(symbols, seed), self.plastic
        rotation = orthogonal(units, np.random.default_rng(seed))
        weights["w_hidden"][symbols : symbols + units, :units] = self.gain * rotation
        return weights


def gains(data_dir: str | None) -> None:
    """The recipe with one part taken out at a time."""
    moby = moby_dick(data_dir)
    texts = {f"{n:,}": moby[:n] for n in LENGTHS} | {
        "500, 120 repeated": moby[:270] + moby[30:150] + moby[390:500]
    }
    changes: dict[str, Any] = {
        "The recipe": lambda r: r,
        "No whitening": lambda r: replace(r, amplification=0),
        "Float32 throughout": lambda r: replace(r, rounded=False),
        "One-step gradients": lambda r: replace(r, depth=1, clones=3 * r.clones),
        "No fixed ring": lambda r: replace(r, plastic=r.plastic + r.fixed, fixed=0),
        "A random orthogonal matrix for the other ring": lambda r: _Dense(**vars(r)),
        "One rate for all weights": lambda r: replace(r, recurrent=1, output=1),
        "No decay of the rate": lambda r: replace(r, halving=np.inf),
    }
    table("Seconds, median of three seeds", *texts)
    limits: dict[str, float] = {}
    for name, change in changes.items():
        cells = []
        for label, text in texts.items():
            recipe = change(Recipe.of(encode(text, vocabulary_of(text))))
            seconds: list[float] = []
            for seed in range(3):
                if seconds.count(np.inf) < 2:
                    seconds.append(_seconds(text, seed, limits.get(label, 60), recipe))
            limits.setdefault(label, max(0.5, 5 * float(np.median(seconds))))
            median = np.median(seconds)
            cells.append(f"{median:.3g}" if median < np.inf else f"over {limits[label]:.2g}")
        row(name, *cells)


def longest(data_dir: str | None) -> None:
    """Doubles the text until ten minutes are not enough, up to 200,000 characters."""
    table("Characters", "Seconds, one seed")
    for length in (25_000, 50_000, 100_000, 200_000):
        seconds = _seconds(moby_dick(data_dir)[:length], 0, 600)
        row(f"{length:,}", f"{seconds:.0f}" if seconds < np.inf else "over 600")
        if seconds == np.inf:
            break


def book(data_dir: str | None) -> None:
    """The whole of Moby Dick, on a card if there is one, and its recall on the CPU."""
    text = moby_dick(data_dir)
    started = time.perf_counter()
    run = hcp.memorise(text)
    trained = time.perf_counter()
    assert run.recall() == text
    recalled = time.perf_counter()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    table("Characters", "Device", "Hidden units", "Seconds", "Seconds to recall", "Peak MB")
    seconds = (f"{span:.0f}" for span in (trained - started, recalled - trained))
    row(f"{len(text):,}", run.device, run.settings.hidden, *seconds, f"{peak:.0f}")


def deep(data_dir: str | None) -> None:
    """A passage that comes twice, with different successors. Each seed has a text of its own."""
    moby = moby_dick(data_dir)
    table("Conflict level", "Passage", "Gradient", "Seeds that succeed", "Seconds")
    for level, depth in ((1000, 1), (10_000, None)):
        for kind in ("Random letters", "Prose"):
            seconds = []
            for seed in SEEDS:
                random = np.random.default_rng([level, seed])
                letters = "".join(random.choice(list(string.ascii_lowercase), level + 300))
                passage = moby[600_000 + seed * level :] if kind == "Prose" else letters[300:]
                text = f"{letters[:100]}({passage[:level]}1{letters[100:200]}){passage[:level]}2"
                seconds.append(_seconds(text, seed, 120, depth=depth))
            count = f"{np.isfinite(seconds).sum()} of {len(seconds)}"
            row(f"{level:,}", kind, "One step" if depth else "The recipe's", count, spread(seconds))
