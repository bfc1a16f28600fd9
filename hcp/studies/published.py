"""A published study: a changed copy of its file, its rows, and a check of new rows against them."""

import dataclasses
import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hcp.engine.size import clones_and_learners
from hcp.errors import HcpError
from hcp.storage.files import PUBLISHED
from hcp.storage.tables import read_table
from hcp.studies.cells import Cell, cells_of
from hcp.studies.results import FinishedCell, case_name
from hcp.studies.spec import study_of
from hcp.studies.wording import listing
from hcp.validation import convert, require_known, whole_number

log = logging.getLogger(__name__)
_TIMES = ("seconds_to_perfect", "cpu_seconds")  # columns that no run repeats


class Published:
    def __init__(self, name: str) -> None:
        paths = [*PUBLISHED.glob("studies/*.parquet"), *PUBLISHED.glob("applications/*.parquet")]
        by_name = {path.stem: path for path in sorted(paths)}
        require_known("study", [name], by_name)
        self.collection = by_name[name].parent.name
        self.table, self.stored = read_table(by_name[name])
        self.study = study_of(self.stored["study"])
        self.cells = cells_of(self.study, {})

    def changed(
        self,
        trainers: Mapping[str, Mapping[str, Any]],
        again: Sequence[str],
        only: Any,
        seeds: Any,
        passes: int | None,
    ) -> dict[str, Any]:
        """The study's file with these trainers, `only` some varied values, and its first seeds."""
        content = dataclasses.asdict(self.study)
        for key, values in convert("only", only, dict[str, Any]).items():
            places = self._places(key, values)
            for lists in (content["vary"], content["labels"]):
                if key in lists:
                    lists[key] = [lists[key][place] for place in places]
            for entry in content["exclude"]:
                if key in entry:
                    entry[key] = [value for value in entry[key] if value in content["vary"][key]]
        if content["vary"].get("tuned") == [False]:
            content |= {"grids": [], "widen": False}
        if seeds is not None:
            all_seeds = self.cells[0].condition.settings.seed_list
            content["seeds"] = list(all_seeds[: whole_number("seeds", seeds, 1, len(all_seeds))])
        for name, condition in trainers.items():
            options = {"passes": passes or self._passes()}
            content["conditions"][name] = {**condition, "options": options}
        if trainers:
            content["limits"] += " A trainer has its own network and initial weights in every case."
        if trainers or only:  # of which the study's own sentences do not speak
            content["answers"] = {}
        trained = listing(f"'{name}'" for name in [*trainers, *again])
        content["limits"] += f" This run trained {trained}. Any other rows are the published ones."
        return content

    def _places(self, key: str, values: Any) -> list[int]:
        """Where these values are among those of a varied key."""
        require_known("key in `only`", [key], self.study.vary)
        known = [str(value).lower() for value in self.study.vary[key]]
        listed = [values] if np.ndim(values) == 0 else values
        wanted = [str(value).lower() for value in listed]
        require_known(f"value of {key}", wanted, known)
        return [place for place, value in enumerate(known) if value in wanted]

    def _passes(self) -> float:
        """The study's budget in passes, or if it counts sweeps, the passes of its reference."""
        conditions = {cell.condition.label: cell.condition for cell in self.cells}
        if budgets := [
            one.options["passes"] for one in conditions.values() if one.budget == "passes"
        ]:
            return float(max(budgets))
        settings = conditions[self.study.reference or next(iter(conditions))].settings
        _, learners = clones_and_learners(settings, settings.models[0], int(settings.length) - 1)
        return settings.iterations * learners

    def finished(self, cell: Cell) -> FinishedCell:
        """The published rows of a cell, for its seeds."""
        names = [(one.condition.label, one.values) for one in self.cells]
        record = self.stored["settings"][names.index((cell.condition.label, cell.values))]
        rows = self.table[self.table.condition == cell.condition.label]
        for key, value in cell.values.items():
            rows = rows[rows[key].astype(str) == str(value)]
        if "baseline" not in cell.condition.options:  # which has one row, whatever the seeds
            rows = rows[rows.seed.isin(cell.condition.settings.seed_list)]
        return FinishedCell(cell.values, rows, record, "; ".join(self.stored["devices"]))

    def check(self, cell: Cell, rows: pd.DataFrame) -> None:
        """Raise an error unless these new rows of a cell are the published ones."""
        name = case_name({"condition": cell.condition.label} | cell.values)
        theirs = self.finished(cell).rows
        if len(rows) != len(theirs):
            raise HcpError(f"For {name} there are {len(rows)} rows, and {len(theirs)} published.")
        for column in rows.columns.drop(list(_TIMES), errors="ignore"):
            for seed, new, old in zip(rows.seed, rows[column], theirs[column], strict=True):
                if not _agree(new, old):
                    raise HcpError(
                        f"For {name}, `{column}` of seed {seed} is not the published one. Only an "
                        "x86 processor is expected to repeat our numbers."
                    )
        log.info("For %s, all rows agree with the published ones.", name)


def _agree(new: Any, old: Any) -> bool:
    """Numbers agree to three digits, since a library's linear algebra may round otherwise."""
    if isinstance(new, str | bytes):
        return bool(new == old)
    new, old = np.asarray(new, float), np.asarray(old, float)
    return new.shape == old.shape and np.allclose(new, old, 1e-3, 1e-9, equal_nan=True)
