"""The Python API."""

import dataclasses
from typing import Any

from hcp.backends.choice import open_backend
from hcp.errors import HcpError
from hcp.run import Run, load
from hcp.settings import GIVEN, Settings, keys, parse
from hcp.size import Size, host_memory
from hcp.text.corpus import check
from hcp.training import train_runs

__all__ = ["Run", "load", "train"]


def train(
    text: str,
    model: str = "clones",
    seed: int = 0,
    recall: bool = False,
    threads: int | None = None,
    **settings: Any,
) -> Run:
    """Train one model on the text, exactly as given.

    Any training setting is a keyword, as are `device` and `length` (by default, all of the text).
    With `recall`, the text is recalled after every sweep, into `Run.recalls`.
    `threads` changes the speed on a CPU and never the result.
    """
    if not isinstance(text, str):
        raise HcpError(f"The text should be a str, not {type(text).__name__}.")
    parsed = parse({"length": "all", **settings, "models": [model], "seeds": [seed]})
    if unused := sorted(settings.keys() - {*keys("training"), "device", "length"}):
        raise HcpError(f"`{unused[0]}` is a setting of the workflow. `train` takes text as given.")
    text = text if parsed.length == "all" else text[: parsed.length]
    check(text, parsed.prompt + 2 if recall else 2, "text")
    return train_one(text, dataclasses.replace(parsed, corpus=GIVEN), recall, threads)


def train_one(text: str, settings: Settings, recall: bool, threads: int | None) -> Run:
    """Train the settings' first model and seed."""
    if threads is not None and not 1 <= threads <= 1024:
        raise HcpError(f"`threads` should be from 1 to 1024, not {threads}.")
    model, seed = settings.models[0], settings.seed_list[0]
    backend = open_backend(settings.device, threads)
    if backend.kind == "cpu":
        Size.of(settings, model, len(text), len(set(text))).check_memory(host_memory())
    return train_runs([Run.untrained(text, model, settings, seed)], text, backend, recall)[0]
