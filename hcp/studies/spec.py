"""A study as its config file describes it. Imports no NumPy."""

import dataclasses
import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hcp.errors import HcpError
from hcp.fingerprint import PACKAGE
from hcp.settings import Model, Settings, parse

_SMOKE = {"length": 40, "hidden": 12, "iterations": 4, "start": None}
_SMOKE_GFLOP = 0.01


@dataclass(frozen=True)
class Condition:
    label: str
    models: list[Model]
    settings: dict[str, Any]
    options: dict[str, Any]  # for the study's kind
    seeds: list[int]
    candidates: list[dict[str, Any]]  # settings to choose from; none if it is not tuned
    tuning_seeds: list[int]


@dataclass(frozen=True)
class Study:
    question: str
    rule: str
    figure: list[dict[str, Any]]
    conditions: dict[str, dict[str, Any]]
    position: int = 100  # in the report
    kind: str = "recall"
    reference: str | None = None
    seeds: int = 5
    settings: dict[str, Any] = field(default_factory=dict)
    vary: dict[str, list[Any]] = field(default_factory=dict)
    grids: list[dict[str, list[Any]]] = field(default_factory=list)
    tuning_seeds: list[int] = field(default_factory=lambda: [100, 101])

    def expand(self, smoke: bool) -> dict[str, Condition]:
        """Every condition at every value of `vary`, under a name that suits a file."""
        few = slice(2 if smoke else None)
        candidates = [point for grid in self.grids for point in _points(grid)][few]
        expanded = {}
        for label, given in self.conditions.items():
            own = {**self.settings, **given, **(_SMOKE if smoke else {})}
            models, tuned = own.pop("models", ["clones"]), own.pop("tuned", False)
            options = own.pop("options", {})
            if smoke and "gflop" in options:
                options = options | {"gflop": _SMOKE_GFLOP}
            for candidate in candidates or [{}]:
                parse({**own, **candidate, "models": models})
            for point in _points({key: values[few] for key, values in self.vary.items()}):
                name = re.sub(r"\W+", "-", " ".join(map(str, [label, *point.values()]))).strip("-")
                if name in expanded:
                    raise HcpError(f"Two conditions are both called {name}.")
                expanded[name] = Condition(
                    label, models, _valid(own), options | point, list(range(self.seeds))[few],
                    [_valid(c) for c in candidates if tuned], self.tuning_seeds,
                )  # fmt: skip
        return expanded


def read_study(name: str, content: Mapping[str, Any]) -> Study:
    try:
        study = Study(**content)
        if not (PACKAGE / "studies" / f"{study.kind}.py").is_file():
            raise HcpError(f"There is no kind {study.kind!r}.")
        if study.reference not in (None, *study.conditions):
            raise HcpError(f"The reference {study.reference!r} is not a condition.")
        if set(study.tuning_seeds) & set(range(study.seeds)) and study.grids:
            raise HcpError("The tuning seeds must differ from the measured ones.")
        return study
    except (HcpError, TypeError) as error:
        raise HcpError(f"In the study {name}: {error}") from None


def _points(grid: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def _valid(values: Mapping[str, Any]) -> dict[str, Any]:
    parsed: Settings = parse(values)
    return {key: value for key, value in dataclasses.asdict(parsed).items() if key in values}
