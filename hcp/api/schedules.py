"""The engine's schedule, for training a network of your own with parallel clones."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from hcp.backends import operations
from hcp.backends.cpu import CpuBackend
from hcp.backends.launches import noted
from hcp.backends.operations import FRESH, SYMBOL, TARGET
from hcp.data.symbols import as_text, encode, vocabulary_of
from hcp.engine.schedules import TextSchedule
from hcp.errors import HcpError
from hcp.parsing import parse_for
from hcp.validation import convert, whole_number


class Step(NamedTuple):
    """Each has a value for each clone."""

    inputs: np.ndarray
    targets: np.ndarray  # -1 for a clone that has dropped out
    fresh: np.ndarray  # zero this clone's state first


def schedule(
    numbers: Any, sweep: int = 0, model: str = "clones", **settings: Any
) -> Iterator[Step]:
    """The steps of one sweep. `clones`, `ends` and `zeroing` are keywords.

    With `model="regular"` there is one clone, which reads from the first symbol to the last.
    Integers are passed on as they are. Characters and strings are numbered in sorted order.
    """
    model = convert("model", model, Literal["clones", "regular"])
    allowed = ["ends", "zeroing"] if model == "regular" else ["clones", "ends", "zeroing"]
    parsed = parse_for("schedule", allowed, settings).replace(monitors=False)
    text = as_text(numbers)
    sweep = whole_number("sweep", sweep, 0, 10**9)
    if len(text) < 2:
        raise HcpError("The sequence is too short: it needs two symbols.")
    if isinstance(text[0], str):
        text = encode(text, vocabulary_of(text))
    elif min(text) < 0 or max(text) >= 2**31:
        raise HcpError("The integers of `numbers` should be from 0 to 2^31 - 1.")
    return _steps(TextSchedule(np.array(text), model, parsed), sweep)


def _steps(plan: TextSchedule, sweep: int) -> Iterator[Step]:
    backend = CpuBackend()
    tape, itinerary = (backend.copy(a, 1, np.int32) for a in (plan.tape, plan.itinerary(sweep)))
    reading, clock = backend.zeros(1, plan.clones, 3, np.int32), backend.zeros(1, 1, 1, np.int32)
    read = backend.compile(noted(operations.read, reading, tape, itinerary, clock), kernels=False)
    for q in range(plan.steps):
        clock[...] = q
        read(1)
        columns = reading[0].T.astype(np.int64)
        yield Step(columns[SYMBOL], columns[TARGET], (columns[FRESH] == 1) | (sweep == q == 0))
