"""What one job of a study trains. Both the plan and the job import it, so it needs no NumPy."""

import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple

from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.validation import convert

Choice = dict[str, Any]  # the settings that tuning may choose together
TRAINER = "trainer"  # the `model` in the rows of a method that is not hcp's own
PICKLED = ".pickle"  # the suffix of a trainer that was handed over from Python


class Condition(NamedTuple):
    label: str
    settings: Settings  # with its models and seeds
    options: dict[str, Any]  # for the study's kind
    candidates: list[Choice]  # none if it is not tuned
    tuning_seeds: list[int]
    widen: bool = False  # whether tuning goes on past the candidates
    trainer: str = ""  # where its function is, if the method is not hcp's own
    grid: Mapping[str, list[Any]] = {}  # of the trainer's own settings

    @property
    def budget(self) -> str:
        """What decides its number of sweeps."""
        if "gflop" in self.options:
            return "arithmetic"
        return "passes" if "passes" in self.options else "sweeps"


def file_of(trainer: str) -> str | None:
    """The file that holds a trainer. None if it is named by its module."""
    if trainer.endswith(PICKLED):
        return trainer
    place, _, function = trainer.rpartition(":")
    if function.isidentifier() and place.endswith(".py"):
        return place
    if function.isidentifier() and all(map(str.isidentifier, place.split("."))):
        return None
    raise HcpError(f"A trainer should be named as in my.py:train, not as {trainer!r}.")


def checked_grid(grid: Any) -> dict[str, list[Any]]:
    """A trainer's settings, each with the values that tuning may choose from."""
    lists: dict[str, list[Any]] = convert("grid", grid, dict[str, list[Any]])
    for key, values in lists.items():
        if not values or not all(isinstance(one, int | float | str | None) for one in values):
            raise HcpError(f"`grid: {key}` should list one or more numbers or words.")
    return lists


def combinations(grid: Mapping[str, list[Any]]) -> list[Choice]:
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
