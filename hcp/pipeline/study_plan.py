"""What the Snakefile needs to know of the studies and the applications. Imports no NumPy."""

import contextlib
import dataclasses
import functools
import math
from pathlib import Path
from typing import Any

import yaml

from hcp.data import book
from hcp.data.corpus import needs_book
from hcp.engine.size import Size
from hcp.errors import HcpError
from hcp.pipeline.folders import DOWNLOADS, studies_folder
from hcp.pipeline.plan import corpus_files, text_size
from hcp.pipeline.requests import request
from hcp.settings import Settings
from hcp.storage.files import ROOT
from hcp.studies.cells import Cell, cells_of
from hcp.studies.condition import Condition, file_of
from hcp.studies.spec import Application, Study
from hcp.studies.study_file import read_study
from hcp.tasks.sources import EXAMPLES

FORMS = {"studies": Study, "applications": Application}
_TRAINER_MINUTES = 240  # a guess, since hcp cannot know
TRAINER_MB = 4000
_text_size = functools.cache(text_size)


def _sources(study: Study, condition: Condition) -> list[str]:
    """The user's files that a condition reads."""
    settings = condition.settings
    if not isinstance(study, Application):
        trainer = file_of(condition.trainer) if condition.trainer else None
        return corpus_files(settings) + ([trainer] if trainer else [])
    sources = [settings.embeddings] if settings.embeddings else []
    if study.data not in EXAMPLES:
        parts = Path(study.data).rglob("seq.*")  # if it is a folder of tagged sentences
        sources += sorted(map(str, parts)) or [study.data]
    return sources


class Studies:
    """The project's own, and those in the working folder's `config/<collection>`.

    Methods take a rule's wildcards: `collection`, `study` and `condition`.
    """

    def __init__(self, settings: Settings, given: list[str]) -> None:
        """`given` names the settings from the command line, which the studies then follow."""
        values = settings.experiment() | settings.select("task")
        self.settings = settings
        self.asked = {key: value for key, value in values.items() if key in given}
        self.results = studies_folder(settings, self.asked)
        self.files = {
            collection: {
                path.stem: path
                for root in (ROOT, Path())
                for path in sorted((root / "config" / collection).glob("*.y*ml"))
            }
            for collection in FORMS
        }
        self._read = functools.cache(self._read_uncached)
        self._first_jobs = functools.cache(self._first_jobs_uncached)

    def _read_uncached(self, collection: str, name: str) -> tuple[Any, list[Cell]]:
        path = self.files[collection][name]
        try:
            if name == "report" or not name.replace("-", "_").isidentifier():
                raise HcpError("Give the file another name, of letters, digits, - and _.")
            study = read_study(yaml.safe_load(path.read_bytes()), FORMS[collection])
            cells = cells_of(study, self.asked, self.settings.smoke)
            for cell in cells:
                for source in _sources(study, cell.condition):
                    if not Path(source).exists():
                        raise HcpError(f"The file {source!r} is missing: it does not exist.")
                _text_size(cell.condition.settings)  # which refuses a text that is unfit
            return study, cells
        except (HcpError, yaml.YAMLError) as error:
            raise HcpError(f"In {path}: {' '.join(str(error).split())}") from None

    def names(self, collection: str) -> list[str]:
        """The studies of a collection, in the order of their report."""
        return sorted(
            self.files[collection], key=lambda name: self._read(collection, name)[0].position
        )

    def _first_jobs_uncached(self, collection: str) -> dict[tuple[str, str], tuple[str, str]]:
        """By its kind and its work, the study and the job of the first cell that does it."""
        first: dict[tuple[str, str], tuple[str, str]] = {}
        for name in self.files[collection]:
            with contextlib.suppress(HcpError):  # it is reported when that study is asked for
                study, cells = self._read(collection, name)
                for cell in cells:
                    first.setdefault((study.kind, cell.work), (name, cell.job))
        return first

    def jobs(self, w: Any) -> list[tuple[str, str]]:
        """The study and the job that train each cell. Cells that do the same work share one."""
        study, cells = self._read(w.collection, w.study)
        if isinstance(study, Application):  # whose work also depends on its task and data
            return [(w.study, cell.job) for cell in cells]
        first = self._first_jobs(w.collection)
        return [first[study.kind, cell.work] for cell in cells]

    def _job(self, w: Any) -> tuple[Any, Condition]:
        study, cells = self._read(w.collection, w.study)
        return study, next(cell.condition for cell in cells if cell.job == w.condition)

    def inputs(self, w: Any) -> list[Path]:
        """What the workflow must make before a condition: the book, or an example's data."""
        study, own = self._job(w)
        if isinstance(study, Application) and study.data in EXAMPLES:
            return [self.results / "applications" / "data" / study.data]
        return [DOWNLOADS / book.SOURCE.name] if needs_book(own.settings) else []

    def downloads(self, example: str) -> list[str]:
        return [] if self.settings.smoke else [source.name for source in EXAMPLES[example]]

    def condition_request(self, w: Any) -> str:
        study, own = self._job(w)
        data = None
        if isinstance(study, Application):
            own = own._replace(options=own.options | {"task": study.task})
            data = None if study.data in EXAMPLES else study.data
        modules = study.modules(own.options)
        if own.trainer.startswith("hcp.") and not file_of(own.trainer):  # one of our controls
            modules.append(own.trainer.partition(":")[0])
        condition = {key: value for key, value in own._asdict().items() if key != "settings"}
        sources = _sources(study, own)
        return request("condition", own.settings, modules, sources, condition=condition, data=data)

    def study_request(self, w: Any) -> str:
        study, cells = self._read(w.collection, w.study)
        return request(
            "study",
            self.settings,
            study.modules(),
            cells=[
                (cell.condition.label, cell.values, job)
                for cell, job in zip(cells, self.jobs(w), strict=True)
            ],
            study=dataclasses.asdict(study),
            asked={} if self.settings.smoke else self.asked,
        )

    def has_trainer(self, w: Any) -> bool:
        return bool(self._job(w)[1].trainer)

    def size(self, w: Any) -> Size:
        """The rough size of one run, for a cluster's limits. All applications count alike."""
        settings = self._job(w)[1].settings
        if w.collection == "applications":
            return Size.of_text(Settings(), "clones", 500, 1000)
        return Size.of_text(settings, settings.models[0], *_text_size(settings))

    def minutes(self, w: Any, attempt: int) -> int:
        """A cluster's time limit for a condition, with its tuning."""
        own = self._job(w)[1]
        if own.trainer:
            return attempt * _TRAINER_MINUTES
        runs = len(own.settings.models) * (len(own.settings.seed_list) + len(own.candidates))
        size = self.size(w)
        sweeps = (
            own.options.get("passes", 0) / size.learners
            + own.options.get("gflop", 0) * 1e9 / size.flops()
        )
        size = dataclasses.replace(size, iterations=math.ceil(sweeps) or size.iterations)
        return attempt * (15 + math.ceil(runs * size.seconds("cpu") / 60))
