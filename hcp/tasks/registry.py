"""The tasks by name, and their settings."""

import importlib
from collections.abc import Mapping
from typing import Any

from hcp.errors import HcpError
from hcp.settings import TASKS, Settings
from hcp.tasks.model import Model

# Beyond memorising the paper's text, these train far better than the paper's choices.
SHARED = {
    "activation": "tanh", "initialisation": "glorot", "optimiser": "adam", "feedback": "hidden",
    "ends": "restart", "clones": 8, "clip": 1,
}  # fmt: skip


def task_named(name: str) -> type[Model]:
    if name not in TASKS:
        raise HcpError(f"Unknown task {name!r}. The tasks are {', '.join(TASKS)}.")
    return getattr(importlib.import_module(f"hcp.tasks.{name}"), TASKS[name])


def with_defaults(task: type[Model], settings: Mapping[str, Any]) -> dict[str, Any]:
    return {**SHARED, **task.defaults, **settings}


def restored(arrays: dict[str, Any], metadata: dict[str, Any]) -> Model:
    settings = Settings(**metadata["settings"])
    return task_named(metadata["task"])(settings, metadata["codec"], arrays, metadata["record"])
