"""What `compare` and `study` do, in Python and on the command line alike."""

import contextlib
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hcp.api.study_folder import StudyFolder
from hcp.backends import devices
from hcp.backends.cpu import CpuBackend
from hcp.errors import HcpError
from hcp.parsing import parse
from hcp.settings import MAX_SEEDS
from hcp.studies.cells import Cell, cells_of
from hcp.studies.compare import COMPARED_KEYS, METHODS, PASSES, comparison
from hcp.studies.kinds.methods import Measure
from hcp.studies.published import Published
from hcp.studies.study_file import read_study
from hcp.training.progress import duration
from hcp.validation import convert, require_known, whole_number

log = logging.getLogger(__name__)
_START_SECONDS, _JOB_SECONDS = 4, 1.5  # of the workflow and its report, and of each job
_MAX_PASSES = 10**6


def compare(
    text: str,
    name: str,
    given: Mapping[str, Any],
    *,
    output: Path,
    methods: Any,
    seeds: Any,
    passes: Any,
    vary: Any,
    hold_out: Any,
    cores: Any,
    force: bool,
    sources: Sequence[Path] = (),
    words: Sequence[str] = (),
) -> dict[str, Any]:
    """Compare methods on a text that a file can hold, with the `given` settings.

    `sources` are files that it must not replace, and `words` go to Snakemake.
    """
    settings = parse(given)
    fixed = {key: getattr(settings, key) for key in COMPARED_KEYS if key in given}
    varied = _varied(vary, fixed)
    options = {}
    if passes is not None:
        options["passes"] = whole_number("passes", passes, 1, _MAX_PASSES)
    elif "iterations" not in {*fixed, *varied}:
        options["passes"] = PASSES
    if hold_out is not None:
        options["hold_out"] = convert("hold_out", hold_out, float, gt=0, lt=1)
    line_ends = "lf" if settings.line_end == "\n" else "crlf"
    fixed |= {"corpus": "text.txt", "length": len(text), "newline": line_ends}
    question = f"Which kind of training memorises these {len(text):,} symbols of {name}?"
    seeds = whole_number("seeds", seeds, 1, MAX_SEEDS)

    folder = StudyFolder(output, "compare", force)
    folder.inputs["text.txt"] = text.encode()
    folder.sources += sources
    content = comparison(question, fixed, varied, seeds, options)
    content["conditions"] |= folder.trainers(methods, list(METHODS))
    study = read_study(content)
    cells = cells_of(study, {})
    words = _arguments(cores, words, device=settings.device)
    with folder.working(content):
        _announce(cells, folder.work, cores)
        return folder.report(study, folder.train(cells, words))


def _varied(vary: Any, fixed: Mapping[str, Any]) -> dict[str, list[Any]]:
    varied = {}
    for key, values in convert("vary", vary or {}, dict[str, list[Any]]).items():
        require_known("setting in `vary`", [key], COMPARED_KEYS)
        if key in fixed:
            raise HcpError(f"`{key}` is given twice. Give it, or vary it, once.")
        varied[key] = [getattr(parse({key: value}), key) for value in values]
    return varied


def _announce(cells: Sequence[Cell], work: Path, cores: int | None) -> None:
    """Say how long our methods should take, from a short trial of each job on this machine."""
    jobs = {cell.job: cell.condition for cell in cells if not cell.condition.trainer}
    backend = CpuBackend(1)
    quiet = logging.getLogger("hcp.training")
    level = quiet.level
    quiet.setLevel(logging.WARNING)
    try:
        with contextlib.chdir(work):
            trials = [Measure(own, own.settings.models[0], None, backend) for own in jobs.values()]
        seconds = [_JOB_SECONDS + one.expected_seconds() for one in trials]
    finally:
        quiet.setLevel(level)
    cores = min(cores or devices.cores(), devices.cores(), len(jobs))
    total = _START_SECONDS + max(sum(seconds) / cores, *seconds)
    message = (
        "Expect about %s for %d jobs on %d of this machine's cores, less any work done before."
    )
    log.info(message, duration(total), len(jobs), cores)
    if any(cell.condition.trainer for cell in cells):
        log.info("Your own methods take their time besides.")


def study(
    name: str,
    *,
    output: Path,
    methods: Any,
    rerun: Any,
    only: Any,
    seeds: Any,
    passes: Any,
    cores: Any,
    force: bool,
    data_dir: str | None,
    words: Sequence[str] = (),
) -> dict[str, Any]:
    """Train some methods, or some of our conditions, in a study whose other rows are published."""
    published = Published(name)
    ours = list(published.study.conditions)
    folder = StudyFolder(output, name, force, published.collection)
    trainers = folder.trainers(methods, ours)
    again = convert("rerun", [rerun] if isinstance(rerun, str) else rerun or [], list[str])
    require_known("condition", again, ours)
    if not trainers and not again:
        raise HcpError(f"Give a method, or a condition to rerun: {'; '.join(ours)}.")
    if passes is not None:
        passes = whole_number("passes", passes, 1, _MAX_PASSES)
        if not trainers:
            raise HcpError("`passes` is the budget of your own methods, and none is given.")

    content = published.changed(trainers, again, only or {}, seeds, passes)
    changed = read_study(content, type(published.study))
    cells = cells_of(changed, {})
    to_train = [cell for cell in cells if cell.condition.label in (*trainers, *again)]
    for label in set(again) - {cell.condition.label for cell in to_train}:
        raise HcpError(f"The study has no cell of `{label}` with these values of `only`.")
    context = {"data_dir": str(Path(data_dir).absolute())} if data_dir else {}
    words = _arguments(cores, words, device="cpu", **context)  # as for the published rows
    with folder.working(content):
        trained = folder.train(to_train, words)
        finished = [
            trained[to_train.index(cell)] if cell in to_train else published.finished(cell)
            for cell in cells
        ]
        found = folder.report(changed, finished)
    for cell, own in zip(to_train, trained, strict=True):
        if cell.condition.label in again:
            published.check(cell, own.rows)
    return found


def _arguments(cores: Any, words: Sequence[str], **config: str) -> list[str]:
    """Snakemake's arguments, besides the targets."""
    arguments = [*words, "--config", *(f"{key}={value}" for key, value in config.items())]
    if cores is not None:
        arguments.append(f"--cores={whole_number('cores', cores, 1, 10**6)}")
    return arguments
