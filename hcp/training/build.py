"""The one way from settings, data and weights to a sweep on a device."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hcp.backends import devices
from hcp.backends.base import Backend
from hcp.backends.cpu import CpuBackend
from hcp.backends.operations import SYMBOL
from hcp.engine.inputs import Input, OneHot, Rows
from hcp.engine.network import Network, Softmax, Squared
from hcp.engine.optimisers import Optimiser, optimiser_for
from hcp.engine.schedules import Schedule
from hcp.engine.size import Size
from hcp.engine.sweep import Sweep
from hcp.engine.weights import Weights, dimensions
from hcp.settings import Settings
from hcp.validation import whole_number


@contextlib.contextmanager
def open_backend(device: str, threads: int | None = None) -> Iterator[Backend]:
    """The backend for `cpu`, `gpu` or `auto`. A CPU uses `threads`, up to its cores.

    A card is this process's own until the block ends.
    """
    if threads is not None:
        threads = min(whole_number("threads", threads, 1, 10**6), devices.cores())
    if devices.resolve(device) == "cpu":
        yield CpuBackend(threads)
        return
    from hcp.backends.gpu import GpuBackend

    with devices.claimed_card() as ordinal, contextlib.closing(GpuBackend(ordinal)) as backend:
        yield backend


class Setup(NamedTuple):
    """All that a sweep is built from.

    Real `inputs` and `targets` are tables, and then the schedule's tape has their row numbers.
    """

    settings: Settings
    schedule: Schedule
    weights: Sequence[Weights]  # for each run
    inputs: np.ndarray | None = None
    targets: np.ndarray | None = None
    plastic: int | None = None  # how many of the hidden units learn, if not all
    recorded: int = 1  # sweeps whose losses are kept in memory
    optimiser: Callable[[Network, Settings], Optimiser] = optimiser_for

    @property
    def size(self) -> Size:
        inputs, _, outputs = dimensions(self.weights[0])
        one_hot = self.inputs is None and "embeddings" not in self.weights[0]
        shape = self.schedule.steps, self.schedule.clones, self.schedule.learners, outputs
        return Size.of(self.settings, *shape, self.recorded, inputs=0 if one_hot else inputs)


def build(backend: Backend, setup: Setup) -> Sweep:
    size = setup.size
    size.check_memory(backend.memory(), len(setup.weights))
    source: Input = OneHot()
    if setup.inputs is not None:
        source = Rows(backend, setup.inputs, 1, learned=False)
    elif "embeddings" in setup.weights[0]:
        window = setup.schedule.tape.shape[1] - SYMBOL
        source = Rows(backend, setup.weights[0]["embeddings"], window, learned=True)
    head = Softmax() if setup.targets is None else Squared(backend.copy(setup.targets))
    network = Network(backend, setup.weights, setup.settings, source, head)
    network.plastic = slice(setup.plastic or network.hidden)
    optimiser = setup.optimiser(network, setup.settings)
    rounded = setup.settings.precision == "bfloat16"
    return Sweep(network, setup.schedule, size, optimiser, rounded)
