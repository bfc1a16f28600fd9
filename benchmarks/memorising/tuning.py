"""The one search for every side's settings: an evolution strategy, on one core's time."""

import math
import time

import numpy as np

from benchmarks.harness import first_cores, process
from benchmarks.memorising.choices import Choice, choice_for
from benchmarks.memorising.race import race
from benchmarks.memorising.texts import LENGTHS, TUNED_FROM, moby_dick
from hcp.training.recipe import MULTIPLES

GENERATIONS, PAIRS = 6, 4  # a pair of candidates lies on opposite sides of the centre
PARENTS = (0.45, 0.3, 0.17, 0.08)  # the weights of the best candidates in the next centre
STEP, SHORT_STEPS = 0.3, {"gain": 0.05, "plastic": 0.18, "hidden": 0.18}  # in logarithms
UNITS = MULTIPLES | {"hidden": 16, "streams": 1, "chunk": 1}


def search(side: str, length: int, book: str) -> Choice:
    """From the side's present settings. Each generation has a new passage and seed."""
    random, start = np.random.default_rng(0), choice_for(side, length)
    steps = np.array([SHORT_STEPS.get(key, STEP) for key in start])
    centre = np.log(list(start.values()))

    def choice_at(point: np.ndarray) -> Choice:
        choice = {
            key: float(f"{value:.3g}") for key, value in zip(start, np.exp(point), strict=True)
        }
        units = {key: UNITS[key] for key in choice.keys() & UNITS.keys()}
        return choice | {key: n * max(1, round(choice[key] / n)) for key, n in units.items()}

    race(side, book[TUNED_FROM:][:500], 0, 1)  # loads the libraries
    limit = 60.0
    for seed in range(GENERATIONS):
        text = book[TUNED_FROM + seed * length :][:length]
        moves = random.normal(size=(PAIRS, len(centre))) * steps
        points, outcomes = centre + np.vstack([moves, -moves]), []
        for point in points:  # one that is stopped ranks by its loss
            outcomes.append(
                race(side, text, seed, limit, choice_at(point), clock=time.process_time)
            )
            limit = min(limit, 1.6 * outcomes[-1].seconds)
        ranks = sorted(range(len(points)), key=outcomes.__getitem__)
        centre = PARENTS @ points[ranks[: len(PARENTS)]]
        best = outcomes[ranks[0]].seconds
        limit = 2 * (best if math.isfinite(best) else limit)
        print(f"{side}, {length:,} characters, generation {seed + 1}: {best:.3g} s", flush=True)
    return choice_at(centre)


def tune(data_dir: str | None) -> None:
    """Prints the settings for `choices.py` and for `hcp/training/recipe.py`."""
    work = [(side, length) for side in ("hcp", "lstm_jax", "lstm_torch") for length in LENGTHS]
    for side, length in [*work, ("hcp", 50_000)]:
        with process(first_cores(1)) as worker:
            print(side, length, worker.submit(search, side, length, moby_dick(data_dir)).result())
