"""What a job depends on besides its input files, derived from its source. Imports no NumPy.

A stage's code is its module and all of hcp that this imports. Its settings are those that this code
reads as `settings.<name>`. The job gets no others, so a read that is spelt otherwise fails.
"""

import functools
import inspect
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from hcp.settings import CONTEXT, FIELDS, Settings, keys
from hcp.storage.files import PACKAGE
from hcp.storage.hashes import code_digest, source, source_files

_GPU = PACKAGE / "backends" / "gpu"


class Request(NamedTuple):
    """What a rule asks of its stage. Snakemake holds it as JSON, in the parameter `request`."""

    stage: str
    modules: list[str]  # those that the stage imports by a name from a study's file
    code: str  # a hash of all that the job runs on a CPU
    settings: dict[str, Any]  # those that this code reads
    sources: list[str]  # the user's files that it reads, of which Snakemake does not know
    options: dict[str, Any]

    @classmethod
    def decoded(cls, text: str) -> Self:
        return cls(**json.loads(text))


def request(
    stage: str,
    settings: Settings,
    modules: Sequence[str] = (),
    sources: Sequence[str] = (),
    **options: Any,
) -> str:
    """The `Request` for a job, as JSON."""
    read = {key: getattr(settings, key) for key in settings_read(stage, *modules)}
    code = code_of("cpu", stage, *modules)
    return json.dumps(Request(stage, list(modules), code, read, list(sources), options)._asdict())


@functools.cache
def code_of(device: str, stage: str, *modules: str) -> str:
    """A hash of a stage's code. A job on the CPU does not depend on the GPU's."""
    paths = _files_of(stage, *modules)
    return code_digest(path for path in paths if device == "gpu" or _GPU not in path.parents)


@functools.cache
def settings_read(stage: str, *modules: str) -> list[str]:
    """The names of the settings that a stage's code reads."""
    read: set[str] = set()
    for path in _files_of(stage, *modules):
        read |= _reads(source(path), "settings")
    return [key for key in FIELDS if key in read and key not in CONTEXT]


@functools.cache
def _files_of(stage: str, *modules: str) -> set[Path]:
    return source_files(f"{__package__}.stages.{stage}", *modules)


@functools.cache
def _reads(text: str, owner: str) -> set[str]:
    """The settings that this code reads from `owner`: directly, by scope, or through a method."""
    read = set()
    for name, arguments in re.findall(rf"{owner}\.(\w+)(\([^()]*)?", text):
        if name in FIELDS:
            read.add(name)
        elif name == "select":
            read.update(keys(*re.findall(r"\w+", arguments)))
        elif member := vars(Settings).get(name):
            read.update(_reads(inspect.getsource(getattr(member, "fget", member)), "self"))
    return read
