"""Which folder a run's results go to, and who may work in it. Imports no NumPy."""

import functools
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hcp.errors import HcpError
from hcp.settings import BOOK, Settings
from hcp.storage.files import clear_abandoned
from hcp.storage.hashes import digest
from hcp.storage.locks import Lock, lock

RESULTS = Path("results")
DOWNLOADS = RESULTS / ".data"
_RESERVED = ("published", "studies", "applications")


def results_folder(settings: Settings) -> Path:
    """The folder of the experiment with these settings."""
    name = settings.name
    if name is None:
        return RESULTS / _derived_name(settings)
    if not re.fullmatch(r"\w([\w .+=-]{0,98}\w)?", name):
        raise HcpError(
            f"Bad setting `name` = {name!r}: it should be one folder name of up to 100 letters, "
            "digits, and inner spaces or . + = - signs."
        )
    if name.casefold() in _RESERVED:
        raise HcpError(f"Bad setting `name` = {name!r}: it is reserved.")
    return RESULTS / name


def _derived_name(settings: Settings) -> str:
    departures = settings.departures()
    if not departures:
        return "paper"
    if settings.corpus != BOOK:
        departures["corpus"] = os.path.relpath(settings.corpus)
    return _name(Path(settings.corpus).stem, departures)


def studies_folder(settings: Settings, asked: Mapping[str, Any]) -> Path:
    """The folder that holds `studies` and `applications`. A user's own settings get another."""
    if settings.smoke:
        return RESULTS / "smoke"
    if settings.name is not None:
        return results_folder(settings)
    if not asked:
        return RESULTS
    named = {key: "" if key == "seeds" else value for key, value in asked.items()}
    return RESULTS / _name(Path(asked.get("corpus", "with")).stem, named)


def _name(first: str, values: Mapping[str, Any]) -> str:
    """A name that is readable as far as it can be. The hash at its end keeps experiments apart."""
    words = [first, *(f"{key}-{value}" for key, value in values.items() if key != "corpus")]
    readable = re.sub(r"[^\w.]+", "-", "-".join(words))[:60].strip("-.")
    return f"{readable or 'text'}-{digest(values)[:8]}"


def folder_of(path: Path) -> Path:
    """The `results/<name>` that holds a file, under any prefix. Outside of those, its parent."""
    return next(
        (one for one in reversed(path.parents) if one.parent.name == "results"), path.parent
    )


@functools.cache  # which keeps the lock until the process ends
def claim_folder(folder: Path) -> Lock:
    """Keep other workflows out of a results folder, and clear what a killed one left in it."""
    held = lock(folder / ".lock", wait=False)
    if held is None:
        shown = os.path.relpath(folder)
        raise HcpError(f"Another run is working in {shown}. Wait for it, or use another `name`.")
    clear_abandoned(folder)
    return held
