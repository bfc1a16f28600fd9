"""Tunes and trains one condition of a study or an application, keeping each finished seed."""

import contextlib
import importlib
import logging
import os
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from hcp.backends.base import Backend
from hcp.data.corpus import extract
from hcp.errors import HcpError
from hcp.pipeline.checkpoints import checkpoint_of, unfinished_mark
from hcp.pipeline.requests import code_of
from hcp.pipeline.stages import Job
from hcp.settings import BOOK, CONTEXT
from hcp.storage.files import write_bytes
from hcp.storage.hashes import commit, digest, file_digest
from hcp.storage.tables import read_table, write_table
from hcp.studies.condition import Condition
from hcp.studies.trainers import is_users
from hcp.studies.trials import Tuning
from hcp.training.build import open_backend

log = logging.getLogger(__name__)


def run(job: Job) -> None:
    logging.getLogger("hcp.training").setLevel(logging.WARNING)
    with open_backend(job.settings.device) as backend:
        _measure(job, backend)


def _measure(job: Job, backend: Backend) -> None:
    settings, described = job.settings, job.options["condition"]
    condition = Condition(settings=settings, **described)
    started_at = commit()
    checkpoint, key = checkpoint_of(job.outputs[0]), _key(job)
    rows, choices, imported = _so_far(checkpoint, key)
    job.digests.update(imported)
    write_bytes(unfinished_mark(checkpoint), b"")

    def save() -> None:
        if condition.trainer:
            _note_imports(job, imported)
        job.confirm_inputs()
        record = {"key": key, "choices": choices, "imported": imported}
        write_table(checkpoint, pd.DataFrame(rows), record)

    table = []
    for model in settings.models:
        measure = importlib.import_module(job.modules[0]).Measure
        trials = measure(condition, model, _data(job), backend)
        if model not in choices:
            choices[model] = trials.tune()
            save()
        for seed in trials.seeds:
            own = [row for row in rows if (row["model"], row["seed"]) == (trials.model, seed)]
            if not own:
                log.info("%s, seed %d: training", condition.label, seed)
                own = trials.rows_of(Tuning(*choices[model]), seed)
                rows += own
                save()
            table += own

    recorded = {"models": settings.models, "seeds": settings.seed_list, **described}
    recorded["settings"] = settings.select("text", "training", "task")
    recorded["commit"] = started_at
    metadata = {"settings": recorded, "device": "" if condition.trainer else backend.description}
    write_table(job.outputs[0], pd.DataFrame(table), metadata)
    unfinished_mark(checkpoint).unlink()


def _data(job: Job) -> Path | None:
    """The user's data, an example's or the book. A corpus of the user's is among the settings."""
    if job.options["data"]:
        return Path(job.options["data"])
    for path in job.inputs:
        return path / "data" if path.is_dir() else path
    return None


def _note_imports(job: Job, imported: dict[str, str]) -> None:
    """Count the user's modules that a trainer has imported among the files that the job read."""
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and is_users(file) and Path(file).is_file():
            name = os.path.relpath(file)
            if name not in job.digests:
                imported[name] = job.digests[name] = file_digest(Path(file))


def _key(job: Job) -> str:
    """A hash of all that the job is known to depend on before it runs, apart from its seeds."""
    settings = job.settings
    read = {key: value for key, value in vars(settings).items() if key not in (*CONTEXT, "seeds")}
    code = code_of(settings.device, "condition", *job.modules)
    files = [known for name, known in job.digests.items() if Path(name) != Path(settings.corpus)]
    text = "" if settings.corpus == BOOK else extract(settings).text  # the rest of it is not read
    return digest(read, job.options, code, files, text)


def _so_far(checkpoint: Path, key: str) -> tuple[list[Any], dict[str, Any], dict[str, str]]:
    """The finished rows, what tuning chose for each model, and the hashes of imported files."""
    with contextlib.suppress(HcpError):
        table, stored = read_table(checkpoint)
        if stored["key"] == key:
            names = [name for name in stored["imported"] if Path(name).exists()]
            imported = {name: file_digest(Path(name)) for name in names}
            if imported.items() <= stored["imported"].items():
                return table.to_dict("records"), stored["choices"], imported
    return [], {}, {}
