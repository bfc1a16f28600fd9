"""The Python API. `docs/python.md` is its manual."""

import contextlib
import dataclasses
import functools
import logging
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from hcp.api import origins
from hcp.api.methods import compare, study
from hcp.api.run import Run
from hcp.api.schedules import schedule
from hcp.backends import devices
from hcp.data.conflicts import conflict_levels, text_of_level
from hcp.data.corpus import check, check_trainable
from hcp.data.symbols import as_separate, as_text, encode, joined, vocabulary_of
from hcp.engine.size import Size
from hcp.errors import HcpError, Interrupted, NotMemorisedError
from hcp.parsing import parse, parse_for
from hcp.settings import FIELDS, MAX_LENGTH, MAX_SEED, Settings
from hcp.storage.archive import read_arrays
from hcp.tasks.registry import FIT_KEYS, model_class, with_defaults
from hcp.training import loop
from hcp.training.build import open_backend
from hcp.training.memorising import memorise_text
from hcp.training.model import is_model
from hcp.training.recipe import Recipe
from hcp.training.text import train_runs
from hcp.validation import of_type, path_of, whole_number

__all__ = ["Run", "compare", "conflicts", "fit", "load", "memorise", "planted", "schedule"]
__all__ += ["study", "train"]


def train(
    text: Any,
    model: str | None = None,
    seed: int | None = None,
    recall: bool = False,
    threads: int | None = None,
    *,
    callback: Callable[[Run], Any] | None = None,
    resume: Any = None,
    weights: Any = None,
    separate: bool | None = None,
    **settings: Any,
) -> Run:
    """Train one model (`clones`, seed 0) on a string, list or array, exactly as given.

    Any training setting is a keyword, as are `device` and `length` (by default, all of the text).
    With `recall`, the text is recalled after every sweep, into `Run.recalls`.
    `callback(run)` follows every sweep, and a true result stops the training.
    `resume` is a run, or its file, to continue until it has had `iterations` sweeps in all.
    `weights` is a run, or its file, whose network is trained on with a fresh optimiser.
    With `separate`, `text` is a list of sequences, and no state crosses from one to the next.
    `threads` changes the speed on a CPU and never the result.
    """
    separate = of_type("separate", separate, bool | None, "True or False")
    recall = of_type("recall", recall, bool, "True or False")
    of_type("callback", callback, Callable | None, "a function")
    if resume is not None and weights is not None:
        raise HcpError("`resume` continues a run, and `weights` starts a new one. Give only one.")
    named = {"model": model, "seed": seed}
    named = {key: value for key, value in named.items() if value is not None}

    if resume is not None:
        resume = _text_model("resume", resume)
        separate = bool(resume.sequences) if separate is None else separate
    if weights is not None:
        settings["weights"] = "<model>" if isinstance(weights, Run) else weights
        if isinstance(weights, Run) or is_model(read_arrays(path_of(weights))[1]):
            weights = _text_model("weights", weights)
    parsed = origins.settings_for(settings, named, bool(separate), resume, weights)
    device = _device(parsed, threads)

    if separate:
        sequences = as_separate(text, "text")
        sequence = joined(sequences)
        if recall or parsed.models == ("ngram",):
            raise HcpError("`recall` and the n-gram are for one text, not for `separate` ones.")
    else:
        sequence = as_text(text, "text")
        sequence = sequence if parsed.length == "all" else sequence[: parsed.length]
        check_trainable(len(sequence))

    if resume is not None:
        start = origins.resumed(resume, sequence, parsed, {*settings, *named})
        if recall and not len(start.predictions):
            raise HcpError("`recall` cannot begin on resuming: no earlier sweep was recalled.")
        recall = len(start.predictions) > 0
    elif separate:
        start = origins.untrained(sequence, parsed, weights).separately(sequences)
        start = dataclasses.replace(start, dtype=_dtype(next(iter(text))))
    else:
        check(sequence, parsed.prompt + 2 if recall else 2, "text")
        start = origins.untrained(sequence, parsed, weights)
        start = dataclasses.replace(start, dtype=_dtype(text))
    if callback and start.model == "ngram":
        raise HcpError("An n-gram is counted in one pass, so it takes no `callback`.")

    with _handing_over(lambda runs: runs[0]), open_backend(device, threads) as backend:
        if not callback:
            return train_runs([start], sequence, backend, recall)[0]
        watch = functools.partial(_call_back, callback)
        return train_runs([start], sequence, backend, recall, watch, interval=0)[0]


def memorise(
    text: Any,
    seed: int | None = None,
    time_limit: float | None = None,
    device: str = "auto",
    threads: int | None = None,
    kernels: bool = True,
    depth: int | None = None,
    *,
    resume: Any = None,
    checkpoint: Callable[[Run], Any] | None = None,
) -> Run:
    """Train until a string, list or array is recalled perfectly from its first 10 symbols.

    `depth` fixes how many steps a gradient spans: with 1, there is no backpropagation through time.
    After `time_limit` seconds this raises `NotMemorisedError`, whose `run` is the best model.
    The limit is by default 600 seconds, or for a long text four times what it should take.
    `checkpoint(run)` gets the model so far once a minute, and `resume` continues such a model.
    """
    sequence = as_text(text, "text")
    given = {"device": device, "kernels": kernels}
    parsed = parse_for("memorise", given, given, seed=0 if seed is None else seed)
    check(sequence, parsed.prompt + 2, "text")
    of_type("checkpoint", checkpoint, Callable | None, "a function")
    of_type("time_limit", time_limit, int | float | None, "a number")
    if time_limit is not None and not time_limit > 0:
        raise HcpError(f"The time limit should be above 0 seconds, not {time_limit}.")
    if depth is not None:
        depth = whole_number("depth", depth, 1, MAX_LENGTH)
    origin: Recipe | Run
    if resume is None:
        recipe = Recipe.of(encode(sequence, vocabulary_of(sequence)), depth)
        origin = dataclasses.replace(recipe, kernels=parsed.kernels)
        settings = origin.settings()
    else:
        origin = _text_model("resume", resume)
        origins.check_unfinished(origin, sequence, seed=seed, depth=depth, kernels=kernels)
        settings, seed = origin.settings, origin.seed
    size = Size.of_text(settings, "clones", len(sequence), len(set(sequence)))
    device = _device(parsed, threads, size.repays_a_card(sweeps=1))

    def public(run: Any) -> Run:
        return Run.of(run, dtype=_dtype(text))

    with _handing_over(public), open_backend(device, threads) as backend:
        keep = (lambda run: checkpoint(public(run))) if checkpoint else None
        return public(memorise_text(sequence, int(seed or 0), backend, time_limit, origin, keep))


def fit(
    task: str,
    data: Any,
    model: str = "clones",
    seed: int = 0,
    threads: int | None = None,
    **settings: Any,
) -> Any:
    """Train a model of a task on a file's path, or on data in memory (see `docs/tasks.md`).

    The model's `record` has its validation and test scores.
    """
    from hcp.tasks.fitting import Fitting

    kind = model_class(task)
    parsed = parse_for("fit", FIT_KEYS, with_defaults(task, settings), model=model, seed=seed)
    prepared = kind.prepared(data, parsed)
    course = Fitting(kind, prepared, model, parsed, parsed.seed_list[0])
    large = course.setup.size.repays_a_card(parsed.iterations * course.sweeps_a_round)
    device = _device(parsed, threads, large)

    def tested(fitted: Any) -> Any:
        fitted.test(prepared)
        return fitted

    with _handing_over(tested), open_backend(device, threads) as backend:
        return tested(loop.train(course, backend, interval=0))


def conflicts(sequence: Any) -> np.ndarray:
    """Each position's conflict level, in the sequence taken as a circle (see `docs/method.md`)."""
    text = as_text(sequence)
    check(text, 2, "sequence")
    return conflict_levels(encode(text, vocabulary_of(text)))


def planted(level: int, seed: int = 0) -> str:
    """A random text whose deepest conflict has this level."""
    level = whole_number("level", level, 1, MAX_LENGTH // 2 - 50)
    return text_of_level(level, whole_number("seed", seed, 0, MAX_SEED))


def load(path: str | os.PathLike[str]) -> Any:
    """Open a saved `Run`, such as a file in the workflow's `weights` folder, or a task's model."""
    file = path_of(path)
    arrays, metadata = read_arrays(file)
    if not is_model(metadata) or not isinstance(metadata.get("settings"), dict):
        raise HcpError(f"{path} holds no trained model.")
    if newer := metadata["settings"].keys() - FIELDS.keys():
        raise HcpError(f"{path} was made by a newer hcp, with `{newer.pop()}`. Upgrade hcp.")
    try:
        parse(metadata["settings"])
        kind = model_class(metadata["task"]) if "task" in metadata else Run
    except HcpError as error:
        raise HcpError(f"{path} is damaged, or needs a newer hcp. {error}") from None
    return kind.restored(file, arrays, metadata)


def _text_model(name: str, value: Any) -> Run:
    """An argument that is a run, or the path of one."""
    run = load(value) if isinstance(value, str | os.PathLike) else value
    if not isinstance(run, Run):
        raise HcpError(f"`{name}` should be a model of a text, or the path of one.")
    return run


def _call_back(callback: Callable[[Run], Any], runs: list[Run]) -> Any:
    """Show a callback the run so far, which it may keep and cannot change."""
    (run,) = runs
    weights = {name: _read_only(array) for name, array in run.weights.items()}
    shown = dataclasses.replace(
        run,
        weights=dict(weights),
        loss=_read_only(run.loss),
        predictions=_read_only(run.predictions),
        memory=tuple(map(_read_only, run.memory)),
    )
    stop = callback(shown)
    if any(shown.weights.get(name) is not array for name, array in weights.items()):
        raise HcpError("A callback cannot change the weights. Stop, change them, and `resume`.")
    return stop


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view


def _dtype(sequence: Any) -> str | None:
    """The type of an array's items, so that recall can give such an array back."""
    if not hasattr(sequence, "dtype") or np.ndim(sequence) == 0:
        return None
    dtype = np.asarray(sequence).dtype
    return "str" if dtype.kind in "UT" else dtype.name


def _device(settings: Settings, threads: int | None, large: bool = True) -> str:
    """`cpu` or `gpu`. With `device=auto`, only large work goes to a card."""
    if threads is not None and not settings.kernels:
        raise HcpError(
            "Without `kernels`, NumPy has the threads. Set OMP_NUM_THREADS, not `threads`."
        )
    small = settings.device == "auto" and not large
    return devices.resolve("cpu" if small else settings.device)


@contextlib.contextmanager
def _handing_over(finish: Callable[[Any], Any]) -> Iterator[None]:
    """Give the model that an early end leaves the same form as a finished one."""
    try:
        yield
    except (Interrupted, NotMemorisedError) as error:
        if error.run:
            error.run = finish(error.run)
        raise


class _UnlessHandled(logging.Handler):
    """Prints hcp's messages in a program that has not set up logging."""

    def emit(self, record: logging.LogRecord) -> None:
        if logging.getLogger("hcp").handlers == [self] and not logging.getLogger().handlers:
            print(self.format(record), file=sys.stderr)


logging.getLogger("hcp").addHandler(_UnlessHandled())
