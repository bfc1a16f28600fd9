"""The tasks by name, and their settings. Imports no NumPy."""

import importlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from hcp.errors import HcpError
from hcp.settings import keys

_TEXT_ONLY = ("prompt", "zeroing", "monitors", "order")
FIT_KEYS = [key for key in keys("training", "task") if key not in _TEXT_ONLY]
FIT_KEYS += ["encoding", "device"]
# Beyond memorising the paper's text, these train far better than the paper's choices.
SHARED = {
    "activation": "tanh",
    "initialisation": "glorot",
    "optimiser": "adam",
    "feedback": "hidden",
    "ends": "restart",
    "clones": 8,
    "clip": 1,
}
MOMENTUM_RATE = 0.03  # each task's own rate is for Adam
_OF_WORDS = ("encoding", "window", "vocabulary", "embedding", "embeddings")


class Task(NamedTuple):
    """What is known of a task without importing its module, which has the task's name."""

    model_class: str
    baselines: tuple[str, ...]  # functions in `baselines.py`, which an application may name
    uses: tuple[str, ...]  # of the settings that only some tasks have a use for
    defaults: dict[str, Any]


TASKS = {
    "series": Task(
        "Forecaster",
        baselines=("simple_rule", "last_value", "autoregression"),
        uses=("encoding", "passage", "window", "column", "time", "decimal", "dates", "detrend"),
        defaults={
            "hidden": 16,
            "iterations": 300,
            "learning_rate": 0.003,
            "batch": 4,
            "passage": 24,
            "window": 2,
            "noise": 0.05,
        },
    ),
    "sound": Task(
        "Synthesiser",
        baselines=("silence", "last_frame", "frame_autoregression"),
        uses=("passage",),
        defaults={
            "hidden": 192,
            "iterations": 1000,
            "learning_rate": 0.003,
            "passage": 500,
            "noise": 0.1,
            "depth": "full",  # one-step gradients fail on the melody of the applications
        },
    ),
    "classify": Task(
        "Classifier",
        baselines=("commonest_label", "logistic_regression"),
        uses=(),
        defaults={"hidden": 192, "iterations": 150, "learning_rate": 0.003, "noise": 0.3},
    ),
    "language": Task(
        "LanguageModel",
        baselines=("katz", "kneser_ney"),
        uses=(*_OF_WORDS, "passage"),
        defaults={
            "hidden": 128,
            "iterations": 6,
            "learning_rate": 0.004,
            "batch": 64,
            "clones": 4,
            "vocabulary": 3000,
            "noise": 3,
        },
    ),
    "slots": Task(
        "Tagger",
        baselines=("commonest_tag",),
        uses=(*_OF_WORDS, "column"),
        defaults={
            "hidden": 128,
            "iterations": 12,
            "learning_rate": 0.002,
            "batch": 32,
            "clones": 4,
            "window": 7,
            "embedding": 64,
            "noise": 2,
        },
    ),
}


def module_of(task: str) -> str:
    if not isinstance(task, str) or task not in TASKS:
        raise HcpError(f"Unknown task {task!r}. The tasks are {', '.join(TASKS)}.")
    return f"{__package__}.{task}"


def model_class(task: str) -> Any:
    """The task's subclass of `TaskModel`."""
    return getattr(importlib.import_module(module_of(task)), TASKS[task].model_class)


def unused_keys(task: str) -> set[str]:
    """The settings that only other tasks have a use for."""
    return {key for other in TASKS.values() for key in other.uses} - set(TASKS[task].uses)


def with_defaults(task: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The given settings over the task's defaults. One that the task would ignore is refused."""
    unused = sorted(unused_keys(task) & given.keys())
    if unused:
        raise HcpError(f"The setting `{unused[0]}` has no meaning for the task `{task}`.")
    if {"embedding", "embeddings"} <= given.keys():
        raise HcpError("The file of `embeddings` sets their width, so leave out `embedding`.")
    defaults = SHARED | TASKS[task].defaults
    if str(given.get("optimiser")) == "momentum":
        defaults["learning_rate"] = MOMENTUM_RATE
    return {**defaults, **given}
