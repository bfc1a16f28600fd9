"""`hcp compare`: writes a study, and has the workflow run it."""

import argparse
import contextlib
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from hcp.backends import devices
from hcp.cli import workflow
from hcp.cli.parser import BRITISH, COMPARED_KEYS, settings_in
from hcp.cli.streams import read_passage, write_out
from hcp.errors import HcpError
from hcp.parsing import parse
from hcp.settings import MAX_SEEDS, Settings
from hcp.storage.files import write_bytes
from hcp.storage.hashes import file_digest
from hcp.storage.locks import lock
from hcp.storage.ownership import check_output, make_way, write_receipt
from hcp.storage.tables import read_table
from hcp.studies import wording
from hcp.studies.cells import Cell, cells_of
from hcp.studies.compare import PASSES, comparison
from hcp.studies.kinds.methods import Measure
from hcp.studies.study_file import read_study
from hcp.training.build import open_backend
from hcp.training.progress import duration
from hcp.validation import require_known, whole_number

log = logging.getLogger(__name__)
_STUDY = "config/studies/compare.yaml"
_FILES = {
    "report.html": "compare.html",
    "summary.csv": "compare.summary.csv",
    "runs.parquet": "compare.parquet",
}
_START_SECONDS, _JOB_SECONDS = 6, 1.5  # of the workflow and its report, and of each job


def compare(arguments: argparse.Namespace) -> None:
    settings = parse(settings_in(arguments))
    corpus = Path(settings.corpus)
    folder = arguments.output or Path(f"{corpus.stem}-comparison")
    work = folder / "workflow"
    is_comparison = (work / _STUDY).exists()
    for path in [*(folder / name for name in _FILES), work / "text.txt"]:
        check_output(
            path, "part of a comparison", lambda _: is_comparison, arguments.force, [corpus]
        )

    passage = read_passage(settings, arguments)
    name = Path(str(passage.origin["corpus"])).name
    study = _study(arguments, settings, name, len(passage.text))
    cells = cells_of(read_study(study), {})
    words = _snakemake_arguments(arguments, settings)
    held = lock(work / ".lock", wait=False)
    if held is None:
        raise HcpError(f"Another comparison is working in {folder}.")
    with held:
        as_yaml = yaml.safe_dump(study, sort_keys=False, allow_unicode=True)
        _write(work / _STUDY, as_yaml.encode(), folder)
        _write(work / "text.txt", passage.text.encode(), folder)
        _announce(cells, work, arguments)
        if not workflow.run_within(work, words):
            raise HcpError("The comparison stopped. The same command continues it.")
        for name, made in _FILES.items():
            _write(folder / name, (work / "results/studies" / made).read_bytes(), folder)

    metadata = read_table(folder / "runs.parquet")[1]
    write_out(f"{wording.as_text(metadata['summary'])}\n\n{metadata['answer']}\n")
    log.info("Wrote %s.", ", ".join(str(folder / name) for name in _FILES))


def _write(path: Path, content: bytes, folder: Path) -> None:
    """Write a file of the comparison in this folder, and keep an edited one."""
    with make_way(path, folder):
        write_bytes(path, content)
    write_receipt(path, folder, written=file_digest(path))


def _study(arguments: argparse.Namespace, settings: Settings, name: str, length: int) -> Any:
    """The content of the study's file."""
    given = {key: getattr(settings, key) for key in COMPARED_KEYS if key in arguments}
    vary: dict[str, list[Any]] = {}
    for option in arguments.vary:
        key, _, values = option.partition("=")
        key = key.strip().replace("-", "_")
        key = BRITISH.get(key, key)
        require_known("setting in `--vary`", [key], COMPARED_KEYS)
        if key in vary or key in given:
            raise HcpError(f"`{key}` is given twice. Give it, or vary it, once.")
        vary[key] = [getattr(parse({key: value.strip()}), key) for value in values.split(",")]

    passes = None
    if arguments.passes is not None:
        passes = whole_number("--passes", arguments.passes, 1, 10**6)
    elif "iterations" not in {*given, *vary}:
        passes = PASSES
    seeds = whole_number("--seeds", arguments.count, 1, MAX_SEEDS)
    line_ends = "lf" if settings.line_end == "\n" else "crlf"
    text = {"corpus": "text.txt", "length": length, "newline": line_ends}
    question = f"Which kind of training memorises these {length:,} characters of {name}?"
    return comparison(question, given | text, vary, seeds, passes)


def _announce(cells: Sequence[Cell], work: Path, arguments: argparse.Namespace) -> None:
    """Say how long the comparison should take, from a short trial of each job on this machine."""
    jobs = {cell.job: cell.condition for cell in cells}
    backend, quiet = open_backend("cpu", 1), logging.getLogger("hcp.training")
    quiet.setLevel(logging.WARNING)
    with contextlib.chdir(work):
        trials = [Measure(own, own.settings.models[0], None, backend) for own in jobs.values()]
    seconds = [_JOB_SECONDS + one.expected_seconds() for one in trials]
    quiet.setLevel(logging.NOTSET)
    cores = min(arguments.cores or devices.cores(), devices.cores(), len(jobs))
    total = _START_SECONDS + max(sum(seconds) / cores, *seconds)
    message = (
        "Expect about %s for %d jobs on %d of this machine's cores, less any work done before."
    )
    log.info(message, duration(total), len(jobs), cores)


def _snakemake_arguments(arguments: argparse.Namespace, settings: Settings) -> list[str]:
    words = ["study_compare", "--quiet", "all"]
    if arguments.cores is not None:
        words.append(f"--cores={whole_number('--cores', arguments.cores, 1, 10**6)}")
    if arguments.profile:
        words += ["--profile", arguments.profile]
    return [*words, *arguments.snakemake, "--config", f"device={settings.device}"]
