"""What `hcp.train` starts from: random weights, another model's weights, or a run to resume."""

import dataclasses
import logging
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from hcp.api.run import Run
from hcp.backends.cpu import CpuBackend
from hcp.backends.devices import host_memory
from hcp.data.symbols import Text, checksum, encode, vocabulary_of
from hcp.engine.size import Size
from hcp.errors import DivergedError, HcpError
from hcp.parsing import parse_for
from hcp.settings import GIVEN, Settings, keys
from hcp.training.starting import fitting_weights, network_of, read_weights
from hcp.training.text import train_runs

log = logging.getLogger(__name__)


def settings_for(
    given: dict[str, Any], named: dict[str, Any], separate: bool, resume: Run | None, weights: Any
) -> Settings:
    """The settings of a training. `named` has any `model` and `seed`."""
    allowed = {*keys("training", "weights"), "device"}
    defaults: dict[str, Any] = {}
    if separate:
        allowed = (allowed - {"prompt", "zeroing", "monitors", "order"}) | {"batch"}
        defaults["ends"] = "restart"  # so that a clone meets each start as a sample does
        # The paper's rate of 1 needs hundreds of clones, and few read the end of a long sequence.
        defaults["optimiser"] = "momentum" if "momentum" in given else "adam"
    else:
        allowed.add("length")
        defaults["length"] = resume.settings.length if resume else "all"
    if resume:
        defaults["kernels"] = resume.settings.kernels
    if isinstance(weights, Run):
        if bool(weights.sequences) != separate:
            raise HcpError("`separate` should be as it was when the `weights` were trained.")
        defaults |= network_of(weights.settings)
    function = "train(separate=True)" if separate else "train"
    return parse_for(function, allowed, defaults | given, **named).replace(corpus=GIVEN)


def untrained(text: Text, settings: Settings, origin: Any) -> Run:
    """A new run, with the weights of its seed or of the `origin`: a model, or a file of arrays."""
    model, seed = settings.models[0], settings.seed_list[0]
    vocabulary = origin.vocabulary if isinstance(origin, Run) else vocabulary_of(text)
    # Before any weights are drawn on the host. The sweep's own size is checked later.
    Size.of_text(settings, model, 2, len(vocabulary)).check_memory(host_memory())
    weights = None
    if isinstance(origin, Run):
        weights = fitting_weights(origin.weights, vars(origin.settings), len(vocabulary), settings)
    elif origin is not None:
        weights = read_weights(Path(origin), vocabulary, settings)
    run = Run.untrained(text, model, settings, seed, weights)
    return dataclasses.replace(run, vocabulary=vocabulary)


def resumed(run: Run, text: Text, asked: Settings, given: Collection[str]) -> Run:
    """The run, ready to go on. `given` names what the user set in `asked`; the rest is as saved."""
    # hcp 0.1.0, which stored no checksum, marked a model from `memorise` only by its short sweeps.
    if run.memorised or (not run.sha256 and run.loss.shape[1] != run.length - 1):
        raise HcpError("`resume` should be a model from `train` or from the workflow.")
    saved = vars(run.settings) | {"model": run.model, "seed": run.seed}
    wanted = vars(asked) | {"model": asked.models[0], "seed": asked.seed_list[0]}
    for key in [*keys("training"), "batch", "model", "seed"]:
        if key in given and key != "iterations" and wanted[key] != saved[key]:
            raise HcpError(f"`{key}` cannot change on resuming: the run has {saved[key]!r}.")

    done = len(run.loss)
    total = asked.iterations if "iterations" in given else run.settings.iterations
    if total < done:
        raise HcpError(f"`iterations` counts all sweeps, and the run has had {done} already.")
    if not _was_trained_on(run, text):
        raise HcpError(
            "`resume` needs the sequence that the run was trained on. To train its weights on "
            "another, give it as `weights`."
        )
    if not run.sha256 and run.model != "ngram" and done < total:
        log.warning(
            "This model has no optimiser state, as hcp 0.1.0 saved none. Training continues from "
            "its weights, so it will differ from an unbroken run."
        )
    settings = run.settings.replace(iterations=total, device=asked.device)
    return dataclasses.replace(run, settings=settings, sha256=checksum(text))


def check_unfinished(run: Run, text: Text, **given: Any) -> None:
    """Refuse a run that `memorise` cannot continue on this text, with what is not None here."""
    if not run.progress:
        raise HcpError("`resume` should be an unfinished model from `memorise`.")
    if run.sha256 != checksum(text):
        raise HcpError("`resume` needs the sequence that the run was trained on.")
    saved = vars(run.settings) | {"seed": run.seed}
    for key, value in given.items():
        if value not in (None, saved[key]):
            raise HcpError(f"`{key}` cannot change on resuming: the run has {saved[key]!r}.")


def _was_trained_on(run: Run, text: Text) -> bool:
    if run.sha256:
        return run.sha256 == checksum(text)
    # hcp 0.1.0 stored no checksum. But only the same text gives the same first sweep again.
    if len(text) != run.length or vocabulary_of(text) != run.vocabulary:
        return False
    if run.model == "ngram":
        return np.array_equal(run.weights["text"], encode(text, run.vocabulary))
    fresh = Run.untrained(text, run.model, run.settings.replace(iterations=1), run.seed)
    try:
        (again,) = train_runs([fresh], text, CpuBackend(), recall=False)
    except DivergedError:
        return False
    return np.allclose(again.loss[0], run.loss[0], rtol=1e-4, atol=1e-5)
