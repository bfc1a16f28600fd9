"""What the Snakefile needs to know of the studies. Imports no NumPy."""

import dataclasses
import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hcp.errors import HcpError
from hcp.fingerprint import code_digest, digest
from hcp.layout import RESULTS, ROOT
from hcp.plan import request
from hcp.settings import Settings
from hcp.size import Size
from hcp.studies.spec import Condition, read_study
from hcp.text.corpus import extract, needs_book


class Studies:
    def __init__(self, settings: Settings, load_yaml: Callable[[Path], Any]) -> None:
        """The project's own studies, and those in the working folder's `config/studies`."""
        self.settings = settings
        self.results = RESULTS / "smoke" / "studies" if settings.smoke else RESULTS / "studies"
        folders = (ROOT / "config" / "studies", Path("config", "studies"))
        files = {path.stem: path for folder in folders for path in sorted(folder.glob("*.yaml"))}
        studies = [(name, read_study(name, load_yaml(path))) for name, path in files.items()]
        self.studies = dict(sorted(studies, key=lambda item: item[1].position))
        self.conditions = functools.cache(self._conditions)

    def _conditions(self, study: str) -> dict[str, Condition]:
        try:
            return self.studies[study].expand(self.settings.smoke)
        except HcpError as error:
            raise HcpError(f"In the study {study}: {error}") from None

    def _settings(self, study: str, condition: str) -> Settings:
        return Settings(**self.conditions(study)[condition].settings)

    def needs_book(self, study: str, condition: str) -> bool:
        return needs_book(self._settings(study, condition))

    def condition_request(self, study: str, condition: str) -> str:
        kind, settings = self.studies[study].kind, self._settings(study, condition)
        return request(
            "condition",
            {},
            kind=kind,
            kind_code=code_digest(f"hcp.studies.{kind}"),
            condition=dataclasses.asdict(self.conditions(study)[condition]),
            content=None if needs_book(settings) else digest(extract(settings)),
        )

    def study_request(self, study: str) -> str:
        own = dataclasses.asdict(self.studies[study])
        return request("study", {"figure_dpi": self.settings.figure_dpi}, study=own)

    def size(self, study: str, condition: str) -> Size:
        """Of one run, roughly, for a cluster's limits."""
        own, settings = self.conditions(study)[condition], self._settings(study, condition)
        length = settings.length if isinstance(settings.length, int) else Settings.length
        return Size.of(settings, own.models[0], int(length), 100)

    def minutes(self, study: str, condition: str, attempt: int) -> int:
        own = self.conditions(study)[condition]
        runs = len(own.models) * (len(own.seeds) + len(own.candidates) * len(own.tuning_seeds))
        return attempt * (15 + math.ceil(runs * self.size(study, condition).seconds("cpu") / 60))
