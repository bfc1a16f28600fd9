"""A study as its file describes it, and the kinds that it can have. Imports no NumPy."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from hcp.settings import FIELDS, keys
from hcp.tasks.registry import FIT_KEYS, module_of, unused_keys, with_defaults

Answer = str | list[str]  # whole sentences, as `wording.fill` takes them


class Kind(NamedTuple):
    """One entry of `kinds.toml`: what a study may ask of a kind, and the kind's own sentences."""

    rule: Answer  # what its `conclude` does, in words
    columns: Sequence[str]  # of its rows, which a figure may draw
    outcomes: Sequence[str]  # of its rule
    facts: Sequence[str]  # that its rule gives, and that an answer may quote
    answers: Mapping[str, Answer]  # for an outcome, or `otherwise`
    caption: str = ""  # how to read its own figure, if it has one
    detail: str = ""  # a further question that the same runs answer
    detail_answers: Mapping[str, Answer] = {}
    options: Mapping[str, str] = {}  # that a condition may have: each with its type's name
    needs: Sequence[str] = ()  # options that every condition must have
    series: Sequence[str] = ()  # more such options, which its rule runs along
    given: Sequence[str] = ()  # settings or options that its rule wants as columns
    own_settings: Sequence[str] = ()  # that it sets itself, or has no use for
    models: Sequence[str] = ()  # that each condition must have; by default any one
    needs_network: bool = False  # so that a model cannot be an n-gram
    takes_trainers: bool = False  # since it reads a model only through `predict`
    takes_control_trainers: bool = False  # though it takes no others
    has_reference: bool = False
    has_margin: bool = False


_ENTRIES = tomllib.loads(Path(__file__).with_name("kinds.toml").read_text("utf-8"))
KINDS = {name: Kind(**entry) for name, entry in _ENTRIES.items()}


@dataclass(frozen=True)
class Study:
    """The keys of a study's file. `docs/studies.md` says what they mean."""

    question: str
    conditions: dict[str, dict[str, Any]]
    figure: list[dict[str, Any]] = field(default_factory=list)  # by default the kind's own
    rule: str = ""  # the writer's note. The rule that is applied is the kind's.
    answers: dict[str, Answer] = field(default_factory=dict)
    limits: str = ""
    caption: str = ""
    position: int = 100  # in the report
    kind: str = "recall"
    reference: str | None = None
    seeds: int | list[int] = 5
    settings: dict[str, Any] = field(default_factory=dict)
    vary: dict[str, list[Any]] = field(default_factory=dict)
    cases: dict[str, dict[str, Any]] = field(default_factory=dict)
    exclude: list[dict[str, list[Any]]] = field(default_factory=list)
    labels: dict[str, list[str]] = field(default_factory=dict)
    grids: list[dict[str, list[Any]]] = field(default_factory=list)
    widen: bool = False
    margin: float | None = None
    tuning_seeds: list[int] = field(default_factory=lambda: [100, 101])

    smoke_settings: ClassVar[dict[str, Any]] = {
        "length": 40,
        "hidden": 12,
        "iterations": 4,
        "start": None,
        "occurrence": None,
    }

    @property
    def traits(self) -> Kind:
        return KINDS[self.kind]

    @property
    def panels(self) -> list[dict[str, Any]]:
        """The panels that the file lists, unless it asks for the kind's own figure."""
        return [panel for panel in self.figure if panel.get("kind") != self.kind]

    def shown_settings(self) -> list[str]:
        """The settings that become columns of the table, besides what is varied or tuned."""
        along_x = [panel.get("x") for panel in self.figure]
        drawn = [key for key in FIELDS if key in along_x and key not in self.traits.columns]
        return [*self.traits.given, *drawn]

    def usable(self) -> list[str]:
        """The settings that have a meaning in this study."""
        return [key for key in keys("text", "training") if key not in self.traits.own_settings]

    def defaults(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The given settings, with any defaults that differ from those of `Settings`."""
        return dict(given)

    def modules(self, options: Collection[str] = ()) -> list[str]:
        """The modules that a job imports by name. `options` are those of its condition, if any.

        The first has the class `Measure`, and a kind's also the function `conclude`.
        """
        if "baseline" in options:
            return [f"{__package__}.baseline_trials"]
        return [f"{__package__}.kinds.{self.kind}"]


@dataclass(frozen=True, kw_only=True)
class Application(Study):
    """A study of a task. It is tuned on validation data, where a study is tuned on other seeds."""

    task: str
    data: str  # an example's name, or a path
    kind: str = "application"
    tuning_seeds: list[int] = field(default_factory=list)  # by default the first measured seed
    target: dict[str, Any] = field(default_factory=dict)
    note: str = ""

    smoke_settings: ClassVar[dict[str, Any]] = {"hidden": 8, "iterations": 2}

    def usable(self) -> list[str]:
        unused = {*unused_keys(self.task), "device"}
        return [key for key in FIT_KEYS if key not in unused]

    def defaults(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return with_defaults(self.task, given)

    def modules(self, options: Collection[str] = ()) -> list[str]:
        return [*super().modules(options), module_of(self.task)]


def study_of(content: Mapping[str, Any]) -> Study:
    """A study from stored keys, which were checked when it ran."""
    form = Application if "task" in content else Study
    return form(**content)
