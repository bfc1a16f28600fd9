"""The commands that use a saved model, and two that need none."""

import argparse
import logging
import sys
from pathlib import Path
from typing import Any

from hcp.cli.parser import build_parser, settings_in
from hcp.cli.streams import Division, read_passage, write_out
from hcp.data.corpus import normalise
from hcp.errors import HcpError
from hcp.parsing import parse
from hcp.settings import GIVEN, Settings
from hcp.storage.ownership import append_seal, check_output, make_way
from hcp.validation import whole_number

log = logging.getLogger(__name__)


def _text_model(path: Path) -> Any:
    from hcp.api import Run, load

    model = load(path)
    if not isinstance(model, Run):
        raise HcpError(f"{path} is a model from `hcp fit`. Use `hcp apply`.")
    return model


def recall(arguments: argparse.Namespace) -> None:
    run = _text_model(arguments.model)
    if run.progress:
        log.warning("This model has not finished memorising. Continue with `memorise --resume`.")
    text = run.recall(_prompt(run, arguments.prompt), arguments.length, arguments.feedback)
    is_exact = isinstance(text, str) and not sys.stdout.isatty()  # so that it equals its file
    write_out(text if is_exact else f"{_written(text)}\n")


def sample(arguments: argparse.Namespace) -> None:
    run = _text_model(arguments.model)
    prompt = _prompt(run, arguments.prompt)
    for n in range(whole_number("--count", arguments.count, 1, 10**6)):
        text = run.sample(prompt, arguments.length, arguments.temperature, arguments.seed + n)
        write_out(f"{_written(text)}\n")


def score(arguments: argparse.Namespace) -> None:
    run = _text_model(arguments.model)
    whole = {"length": "all", "start": None, "occurrence": None}
    sequences = _read_for(run, arguments, run.settings.select("text") | whole)
    if not arguments.probabilities:
        write_out(f"{run.score(sequences if run.sequences else sequences[0]):.6g}\n")
        return
    from pandas import DataFrame

    from hcp.storage.tables import as_csv

    # In quotes, so that a space shows, and no symbol is taken for one of the other headings.
    headings = ["end" if symbol is None else repr(symbol) for symbol in run.vocabulary]
    for number, sequence in enumerate(sequences):
        table = DataFrame(run.probabilities(sequence), columns=headings)
        table.insert(0, "symbol", list(sequence))
        table.insert(0, "position", table.index)
        if run.sequences:
            table.insert(0, "sequence", number)
        write_out(as_csv(table, float_format="%.6g", lineterminator="\r\n", header=number == 0))


def _prompt(run: Any, typed: str | None) -> Any:
    """A prompt as its file would have been read. Integers and tokens have spaces between them."""
    if typed is None:
        return None
    if not isinstance(run.prompt, str):
        return _as_symbols(run, normalise(typed).split())
    if run.settings.corpus == GIVEN:
        return typed
    return normalise(typed).replace("\n", run.settings.line_end)


def _as_symbols(run: Any, words: list[str]) -> list[Any]:
    """The words as the model's own symbols, which may be integers."""
    symbols = {str(symbol): symbol for symbol in run.vocabulary if symbol is not None}
    for word in words:
        if word not in symbols:
            raise HcpError(f"Unknown symbol {word!r}: it is not in the training text.")
    return [symbols[word] for word in words]


def _written(text: Any) -> str:
    return text if isinstance(text, str) else " ".join(map(str, text))


def _read_for(run: Any, arguments: argparse.Namespace, cut: dict[str, Any]) -> list[Any]:
    """The sequences in a command's files, which are divided as the model's own were."""
    division = Division.of(run)
    settings = parse(cut | {"prompt": 1} | settings_in(arguments))
    text = read_passage(settings, arguments, division).text
    sequences = text if division.separate else [text]
    return [_as_symbols(run, one) for one in sequences] if division.tokens else sequences


def inspect(arguments: argparse.Namespace) -> None:
    from hcp.storage.tables import as_csv

    run, picture = _text_model(arguments.model), arguments.figure
    if picture:
        if picture.suffix not in (".png", ".svg"):
            raise HcpError("`--figure` should end in .png or .svg.")
        from hcp.report.figures import files, text

        inputs = [arguments.model, Path(arguments.corpus)]
        check_output(picture, "a figure from hcp", files.is_figure, arguments.force, inputs)
    sequence, *others = _read_for(run, arguments, run.settings.select("text"))
    if others:
        raise HcpError(
            "`inspect` takes one sequence. For several, use `hcp score --probabilities`."
        )
    table = run.inspect(sequence)
    write_out(as_csv(table, float_format="%.4g", lineterminator="\r\n"))
    log.info("%d of %d predictions are wrong.", (~table.correct).sum(), len(table))
    if picture:
        with make_way(picture, force=arguments.force):
            files.save(text.inspection(table), picture, Settings().figure_dpi)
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
