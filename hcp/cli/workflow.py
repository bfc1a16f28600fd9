"""The commands that run the workflow: `hcp run`, `hcp compare` and `hcp study`."""

import argparse
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hcp.cli.parser import BRITISH, settings_in
from hcp.errors import HcpError
from hcp.pipeline import command

log = logging.getLogger(__name__)


def run(arguments: argparse.Namespace) -> None:
    command.run_here(arguments.snakemake)


def compare(arguments: argparse.Namespace) -> None:
    from hcp.api import studies
    from hcp.cli.streams import read_passage
    from hcp.parsing import parse

    given = settings_in(arguments)
    corpus = Path(given["corpus"])
    passage = read_passage(parse(given), arguments)
    output = arguments.output or Path(f"{corpus.stem}-comparison")
    found = studies.compare(
        passage.text,
        Path(str(passage.origin["corpus"])).name,
        given,
        output=output,
        vary=_lists("--vary", arguments.vary),
        hold_out=arguments.hold_out,
        sources=[corpus],
        **_shared(arguments),
    )
    _show(found, output)


def study(arguments: argparse.Namespace) -> None:
    from hcp.api import studies

    output = arguments.output or Path(f"{arguments.study}-study")
    found = studies.study(
        arguments.study,
        output=output,
        rerun=arguments.rerun,
        only=_lists("--only", arguments.only),
        data_dir=getattr(arguments, "data_dir", None),
        **_shared(arguments),
    )
    _show(found, output)


def _shared(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options that both commands have."""
    profile = ["--profile", arguments.profile] if arguments.profile else []
    return {
        "methods": _pairs("--method", arguments.methods),
        "seeds": arguments.count,
        "passes": arguments.passes,
        "cores": arguments.cores,
        "force": arguments.force,
        "words": [*profile, *arguments.snakemake],
    }


def _pairs(option: str, given: Sequence[str]) -> dict[str, str]:
    """Each use of an option that takes NAME=VALUE."""
    pairs = {}
    for text in given:
        name, equals, value = map(str.strip, text.partition("="))
        if not equals:
            raise HcpError(f"`{option}` takes a name, = and a value, not {text!r}.")
        if name in pairs:
            raise HcpError(f"`{name}` is given twice. Give it once.")
        pairs[name] = value
    return pairs


def _lists(option: str, given: Sequence[str]) -> dict[str, list[str]]:
    """Each use of an option that takes a setting's name and some values."""
    spelt = []
    for text in given:
        key, equals, values = text.partition("=")
        key = key.strip().replace("-", "_")
        spelt.append(BRITISH.get(key, key) + equals + values)
    pairs = _pairs(option, spelt)
    return {key: list(map(str.strip, values.split(","))) for key, values in pairs.items()}


def _show(found: Mapping[str, Any], output: Path) -> None:
    from hcp.api.study_folder import FILES
    from hcp.cli.streams import write_out
    from hcp.studies.wording import as_text

    write_out(f"{as_text(found['summary'])}\n\n{found['answer']}\n")
    log.info("Wrote %s.", ", ".join(str(output / name) for name in FILES))
