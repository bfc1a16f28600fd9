"""What one job of a study trains. Both the plan and the job import it, so it needs no NumPy."""

from typing import Any, NamedTuple

from hcp.settings import Settings

Choice = dict[str, Any]  # the settings that tuning may choose together


class Condition(NamedTuple):
    label: str
    settings: Settings  # with its models and seeds
    options: dict[str, Any]  # for the study's kind
    candidates: list[Choice]  # none if it is not tuned
    tuning_seeds: list[int]
    widen: bool = False  # whether tuning goes on past the candidates

    @property
    def budget(self) -> str:
        """What decides its number of sweeps."""
        if "gflop" in self.options:
            return "arithmetic"
        return "passes" if "passes" in self.options else "sweeps"
