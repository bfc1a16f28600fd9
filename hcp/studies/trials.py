"""The runs of one condition: tuning, and then a run for each seed."""

import contextlib
import json
import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from hcp.backends.base import Backend
from hcp.errors import HcpError
from hcp.settings import FIELDS, limits_of
from hcp.studies.condition import TRAINER, Choice, Condition
from hcp.validation import convert

log = logging.getLogger(__name__)
SURVIVORS = 1 / 3  # of the candidates, from one round of tuning to the next
MAX_WIDENINGS = 8  # candidates beyond the grids
Row = dict[str, Any]
T = TypeVar("T")  # the result of one run


class Tuning(NamedTuple):
    choice: Choice
    at_edge: bool = False  # of the rates tried, or with `widen` of any setting's values


class Trials(ABC, Generic[T]):
    """Tunes a condition and measures its seeds. A subclass says how to run and to score one."""

    rounds: tuple[float, ...] = (1,)  # the share of the sweeps that each round of tuning reaches

    def __init__(
        self, condition: Condition, model: str, data: Path | None, backend: Backend
    ) -> None:
        self.condition = condition
        self.model = TRAINER if condition.trainer else model
        self.backend = backend
        self.settings = condition.settings
        self.options = condition.options
        self.candidates = condition.candidates
        self.tuning_seeds = condition.tuning_seeds
        self.seeds = self.settings.seed_list
        self._best_trials: dict[int, T] = {}  # by tuning seed
        self.load(data)

    @abstractmethod
    def load(self, data: Path | None) -> None:
        """Read what is trained on."""

    @abstractmethod
    def run(self, choice: Choice, seed: int, share: float, earlier: T | None) -> T:
        """Train for this share of the sweeps, going on from an earlier round if there was one."""

    @abstractmethod
    def badness(self, trials: Sequence[T]) -> tuple[float, ...]:
        """How badly one candidate did on the tuning seeds. The lowest wins."""

    @abstractmethod
    def rows(self, trial: T) -> list[Row]:
        """What one run adds to the study's table."""

    def choices(self) -> list[Choice]:
        """What tuning chooses from."""
        return self.candidates

    def is_at_edge(self, choice: Choice) -> bool:
        """Whether a wider grid might have had a better choice."""
        return "learning_rate" in edges(choice, self.candidates)

    def tune(self) -> Tuning:
        """Choose the best candidate, by successive halving."""
        choices = self.choices() or [{}]
        if len(choices) == 1:
            return Tuning(choices[0])
        log.info("%s: tuning among %d settings", self.condition.label, len(choices))
        field: list[tuple[Choice, dict[int, T]]] = [(choice, {}) for choice in choices]
        for share in self.rounds:
            for choice, trials in field:
                for seed in self.tuning_seeds:
                    trials[seed] = self.run(choice, seed, share, trials.get(seed))
            field.sort(key=lambda entry: self.badness(list(entry[1].values())))
            field = field[: math.ceil(SURVIVORS * len(field))]
        choice, self._best_trials = field[0]
        if self.condition.widen:
            tuning = self._widen(choice)
        else:
            tuning = Tuning(choice, self.is_at_edge(choice))
        log.info("%s: tuning chose %s", self.condition.label, tuning.choice)
        return tuning

    def _widen(self, best: Choice) -> Tuning:
        """Go on past the grids' edges, until the best value of every setting is an inner one."""
        tried = list(self.candidates)
        for _ in range(MAX_WIDENINGS):
            further = beyond(best, tried)
            if not further:
                break
            key = "learning_rate" if "learning_rate" in further else next(iter(further))
            choice = best | {key: further[key]}
            tried.append(choice)
            trials = {seed: self.run(choice, seed, 1, None) for seed in self.tuning_seeds}
            if self.badness(list(trials.values())) < self.badness(list(self._best_trials.values())):
                best = choice
                self._best_trials = trials
        return Tuning(best, bool(beyond(best, tried)))

    def rows_of(self, tuning: Tuning, seed: int) -> list[Row]:
        """Run one seed with the chosen settings, unless tuning already has, and give its rows."""
        trial = self._best_trials.get(seed) or self.run(tuning.choice, seed, 1, None)
        shared = {
            "condition": self.condition.label,
            "model": self.model,
            "seed": seed,
            "chosen": json.dumps(tuning.choice),
            "at_edge": tuning.at_edge,
        }
        return [shared | row for row in self.rows(trial)]


def edges(choice: Choice, tried: Sequence[Choice]) -> dict[str, float]:
    """For each number of the choice that is the lowest or highest tried, the one next to it.

    Only choices that agree in all else but numbers count: a rate means something else to each
    optimiser.
    """
    family = [other for other in tried if _without_numbers(other) == _without_numbers(choice)]
    neighbours = {}
    for key, value in choice.items():
        values = sorted({other[key] for other in family}) if _is_number(value) else []
        if len(values) > 1 and value in (values[0], values[-1]):
            neighbours[key] = values[1] if value == values[0] else values[-2]
    return neighbours


def beyond(choice: Choice, tried: Sequence[Choice]) -> dict[str, Any]:
    """For each setting at an edge, the next value further out, if the setting allows it."""
    further = {}
    for key, neighbour in edges(choice, tried).items():
        if key in FIELDS:  # a baseline's choice may be no setting
            outer = _one_step_on(neighbour, choice[key])
            with contextlib.suppress(HcpError):
                further[key] = convert(key, outer, FIELDS[key].type, **limits_of(key))
    return further


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _without_numbers(choice: Choice) -> dict[str, Any]:
    return {key: None if _is_number(value) else value for key, value in choice.items()}


def _one_step_on(neighbour: float, edge: float) -> float:
    """The value past the edge: by the same ratio, or across a zero by the same difference."""
    outer = edge * edge / neighbour if min(edge, neighbour) > 0 else 2 * edge - neighbour
    if isinstance(edge, int):
        return math.ceil(outer) if outer > edge else math.floor(outer)
    return float(f"{outer:.2g}")
