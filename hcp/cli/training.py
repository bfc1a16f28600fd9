"""The commands that train one model."""

import argparse
import contextlib
import dataclasses
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from hcp import api
from hcp.cli.parser import settings_in
from hcp.cli.streams import Division, Passage, read_passage
from hcp.data import book
from hcp.errors import HcpError, Interrupted, NotMemorisedError
from hcp.parsing import parse
from hcp.settings import Settings, keys
from hcp.storage.ownership import free_name, is_as_left
from hcp.training.model import check_model_output

log = logging.getLogger(__name__)
_CONTINUE = "Saved the model so far. Continue it with --resume %s."


def train(arguments: argparse.Namespace) -> None:
    from rapidfuzz.distance import Levenshtein

    given = settings_in(arguments)
    passed_on = [*keys("training", "weights"), "batch", "device"]
    options = {key: given[key] for key in passed_on if key in given}
    division = Division(arguments.lines or bool(arguments.more), arguments.lines, arguments.tokens)
    resumed = None
    cut: dict[str, Any] = {"length": "all"} if division.tokens else {}
    if arguments.resume:
        resumed = _only_model(arguments) if arguments.resume is True else arguments.resume
        earlier = api.load(resumed)
        if not isinstance(earlier, api.Run):
            raise HcpError(f"{resumed} is a model from `hcp fit`, which cannot be resumed.")
        if not arguments.output and arguments.piped != "resume":
            arguments.output = resumed
        cut = earlier.settings.select("text") | {"prompt": earlier.settings.prompt}
        if not arguments.lines and not arguments.tokens:
            division = Division.of(earlier)
        options["resume"] = earlier
    if not division.separate:
        options["length"] = "all"  # the passage is cut already

    settings = parse(cut | given)
    others = [*arguments.more, *filter(None, [settings.weights])]
    output = _output(arguments, Path(settings.corpus), [*_text_files(settings), *map(Path, others)])
    passage = read_passage(settings, arguments, division)
    options |= {"separate": division.separate, "threads": arguments.threads}
    save = _saver(passage, arguments.force, whole_files=division.separate and not division.lines)
    unfinished = output if output == resumed else free_name(output, "unfinished")
    with _keeping(save, unfinished, _CONTINUE):
        run = api.train(passage.text, arguments.method, arguments.seed, **options)
    save(run, output)
    if division.separate:
        _say(f"Saved {output}. Its mean loss is {run.score(passage.text):.3g} nats.", passage)
    else:
        distance = Levenshtein.distance(run.recall(), passage.text)
        _say(f"Saved {output}. Its recall has edit distance {distance}.", passage)


def memorise(arguments: argparse.Namespace) -> None:
    cut: dict[str, Any] = {"length": "all"}
    resumed = earlier = None
    if arguments.resume:
        resumed = _only_model(arguments) if arguments.resume is True else arguments.resume
        earlier = api.load(resumed)
        if not arguments.output and arguments.piped != "resume":
            arguments.output = resumed
        cut = earlier.settings.select("text") | {"kernels": earlier.settings.kernels}
    settings = parse(cut | settings_in(arguments))
    output = _output(arguments, Path(settings.corpus), _text_files(settings))
    passage = read_passage(settings, arguments)
    save = _saver(passage, arguments.force)
    unfinished = output if output == resumed else free_name(output, "unfinished")
    with _keeping(save, unfinished, _CONTINUE):
        run = api.memorise(
            passage.text,
            seed=arguments.seed,
            time_limit=arguments.time_limit,
            device=settings.device,
            threads=arguments.threads,
            kernels=settings.kernels,
            depth=arguments.steps,
            resume=earlier,
            checkpoint=lambda run: save(run, unfinished),
        )
    save(run, output)
    if unfinished != output and unfinished.exists() and is_as_left(unfinished):
        unfinished.unlink()  # this run's own checkpoint
    _say(f"Saved {output}. Its recall is perfect.", passage)


def fit(arguments: argparse.Namespace) -> None:
    given, data = settings_in(arguments), arguments.data
    vectors = [Path(given["embeddings"])] if "embeddings" in given else []
    output = _output(arguments, data, [data, *data.glob("seq.*"), *data.glob("*/seq.*"), *vectors])

    def save(model: Any, path: Path) -> None:
        model.save(path, arguments.force)

    with _keeping(save, free_name(output, "unfinished")):
        method, seed = arguments.method or "clones", arguments.seed or 0
        fitted = api.fit(arguments.task, data, method, seed, arguments.threads, **given)
    save(fitted, output)
    log.info("Saved %s. %s", output, fitted.scores())


def _only_model(arguments: argparse.Namespace) -> Path:
    """What a bare `--resume` continues: the one model that this command can have saved."""
    output: Path = arguments.output or Path(f"{Path(arguments.corpus).stem}.npz")
    marks = "unfinished" if arguments.output else "unfinished|model"
    name = rf"{re.escape(output.stem)}(\.({marks})(-\d+)?)*{re.escape(output.suffix)}"
    models = sorted(path for path in output.parent.glob("*") if re.fullmatch(name, path.name))
    if len(models) > 1:
        listed = ", ".join(map(str, models))
        raise HcpError(f"`--resume` could mean any of {listed}. Name one after it.")
    return models[0] if models else output


def _text_files(settings: Settings) -> list[Path]:
    return [Path(settings.corpus), Path(settings.data_dir or "", book.SOURCE.name)]


def _output(arguments: argparse.Namespace, source: Path, inputs: Iterable[Path]) -> Path:
    """Where to save the model, checked before any work. A name of our own replaces nothing."""
    output: Path = arguments.output or free_name(Path(f"{source.absolute().stem}.npz"), "model")
    check_model_output(output, arguments.force, inputs)
    return output


def _saver(passage: Passage, force: bool, **changes: Any) -> Callable[[api.Run, Path], None]:
    """A function that saves a run, with the settings that cut out its text."""

    def save(run: api.Run, path: Path) -> None:
        settings = run.settings.replace(**passage.origin)
        dataclasses.replace(run, settings=settings, **changes).save(path, force)

    return save


def _say(result: str, passage: Passage) -> None:
    log.info("%s", " ".join([result, *passage.changes]))


@contextlib.contextmanager
def _keeping(
    save: Callable[[Any, Path], None], path: Path, message: str = "Saved the model so far as %s."
) -> Iterator[None]:
    """Save the model that Ctrl-C or the time limit leaves."""
    try:
        yield
    except (Interrupted, NotMemorisedError) as error:
        if error.run:
            save(error.run, path)
            log.info(message, path)
        raise
