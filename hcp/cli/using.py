"""The commands that use a saved model, and two that need none."""

import argparse
import logging
import sys
from pathlib import Path
from typing import Any

from hcp.cli.parser import build_parser, settings_in
from hcp.cli.streams import read_passage, write_out
from hcp.data.corpus import normalise
from hcp.errors import HcpError
from hcp.settings import GIVEN
from hcp.storage.ownership import append_seal, check_output, make_way
from hcp.validation import parse

log = logging.getLogger(__name__)


def _text_model(path: Path) -> Any:
    from hcp.api import Run, load

    model = load(path)
    if not isinstance(model, Run):
        raise HcpError(f"{path} is a model from `hcp fit`. Use `hcp apply`.")
    return model


def recall(arguments: argparse.Namespace) -> None:
    """Print a model's recall. Integers and tokens are given and printed with spaces between."""
    run, prompt = _text_model(arguments.model), arguments.prompt
    if prompt is not None and not isinstance(run.vocabulary, str):
        symbols = {str(symbol): symbol for symbol in run.vocabulary}
        words = prompt.split()
        prompt = [symbols[word] for word in words] if symbols.keys() >= set(words) else words
    elif prompt is not None and run.settings.corpus != GIVEN:
        prompt = normalise(prompt).replace("\n", run.settings.line_end)
    text = run.recall(prompt, arguments.length, arguments.feedback)
    if not isinstance(text, str):
        write_out(" ".join(map(str, text)) + "\n")
    elif sys.stdout.isatty():
        write_out(text + "\n")
    else:
        write_out(text)


def inspect(arguments: argparse.Namespace) -> None:
    from hcp.storage.tables import as_csv

    run, picture = _text_model(arguments.model), arguments.figure
    if picture:
        if picture.suffix not in (".png", ".svg"):
            raise HcpError("`--figure` should end in .png or .svg.")
        from hcp.report.figures import files, text

        inputs = [arguments.model, Path(arguments.corpus)]
        check_output(picture, "a figure from hcp", files.is_figure, arguments.force, inputs)
    settings = parse(run.settings.select("text") | {"prompt": 1} | settings_in(arguments))
    table = run.inspect(read_passage(settings, arguments).text)
    write_out(as_csv(table, float_format="%.4g", lineterminator="\r\n"))
    log.info("%d of %d predictions are wrong.", (~table.correct).sum(), len(table))
    if picture:
        with make_way(picture, force=arguments.force):
            files.save(text.inspection(table), picture, settings.figure_dpi)
        with picture.open("r+b") as file:
            append_seal(file)


def apply(arguments: argparse.Namespace) -> None:
    from hcp.api import Run, load
    from hcp.data.readers.word2vec import check_vectors_output

    fitted = load(arguments.model)
    if isinstance(fitted, Run):
        raise HcpError(f"{arguments.model} is a model of a memorised text. Use `hcp recall`.")
    if arguments.seed < 0 or not (arguments.steps is None or 1 <= arguments.steps <= 10**6):
        raise HcpError("`--steps` should be from 1 to 1,000,000, and `--seed` 0 or more.")
    if arguments.dates:
        if fitted.task != "series" or arguments.export_embeddings:
            raise HcpError("`--dates` is only for the forecast of a series.")
        forecast = fitted.forecast(arguments.steps or 10, arguments.input, dates=True)
        write_out(forecast.to_csv(float_format=fitted.written))
    elif not arguments.export_embeddings:
        write_out(fitted.respond(arguments.input, arguments.steps, arguments.seed))
    elif arguments.input or arguments.steps:
        raise HcpError("`--export-embeddings` takes neither an input file nor `--steps`.")
    elif "embeddings" in fitted.weights:
        check_vectors_output(arguments.export_embeddings, arguments.force, [arguments.model])
        fitted.export_embeddings(arguments.export_embeddings, arguments.force)
    else:
        raise HcpError(f"{arguments.model} is not a model of words, so it has no embeddings.")


def info(arguments: argparse.Namespace) -> None:
    from hcp.api import load

    model = load(arguments.model)
    settings = {key: value for key, value in model.stored_settings().items() if value is not None}
    facts = {key: value for key, value in model.facts().items() if value is not None}
    lines = [f"{key}: {value}" for key, value in facts.items()]
    lines += ["settings:", *(f"  {key}: {value}" for key, value in settings.items())]
    write_out("\n".join(lines) + "\n")


def gpu_check(arguments: argparse.Namespace) -> None:
    from hcp.backends.devices import obstacle

    if reason := obstacle():
        write_out(f"Skipped: {reason}.\n")
        return
    from hcp.training.gpu_check import check_gpu

    check_gpu()


def completion(arguments: argparse.Namespace) -> None:
    import shtab

    parser = build_parser()
    (commands,) = (action.choices for action in parser._actions if action.metavar == "COMMAND")
    for command in commands.values():  # type: ignore[union-attr]
        for action in command._actions:
            if action.metavar in ("FILE", "MODEL", "FOLDER", "PNG"):
                action.complete = shtab.FILE
    write_out(shtab.complete(parser, arguments.shell) + "\n")
