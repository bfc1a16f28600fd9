"""Compares a backend with the CPU: kernel by kernel, and over a short training."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from hcp.backends.base import Backend, Launch, Program
from hcp.backends.cpu import CpuBackend
from hcp.engine.network import Network
from hcp.engine.recall import Recall
from hcp.engine.sweep import Sweep
from hcp.engine.weights import initialise
from hcp.errors import HcpError
from hcp.settings import Settings

KERNEL_TOLERANCE = 1e-4
TRAINING_TOLERANCE = 1e-3
CHECKED_STEPS = 8


def relative_error(actual: np.ndarray, expected: np.ndarray) -> float:
    """In the Euclidean norm. NaN counts as infinitely wrong."""
    expected = np.asarray(expected, np.float64)
    error = np.linalg.norm(actual - expected) / max(float(np.linalg.norm(expected)), 1e-30)
    return float(np.nan_to_num(error, nan=np.inf, posinf=np.inf))


def training_error(
    backend: Backend, text: np.ndarray, symbols: int, model: str, settings: Settings, runs: int
) -> float:
    """The largest relative error of one sweep's losses and weights."""

    def outcome(device: Backend) -> list[np.ndarray]:
        network = Network(device, [initialise(symbols, settings, n) for n in range(runs)], settings)
        loss = Sweep(network, text, model, settings)(0)
        return [loss, *map(device.read, network.layers)]

    return max(map(relative_error, outcome(backend), outcome(CpuBackend())))


def check_before_training(
    backend: Backend, text: np.ndarray, symbols: int, model: str, settings: Settings, runs: int
) -> None:
    # A rate that makes training chaotic would magnify rounding into a false alarm.
    calm = min(settings.learning_rate, 1e-3 if settings.optimiser == "adam" else 1)
    settings = dataclasses.replace(settings, learning_rate=calm)
    error = training_error(backend, text[: CHECKED_STEPS + 1], symbols, model, settings, runs)
    if error > TRAINING_TOLERANCE:
        raise HcpError(
            f"The GPU disagrees with the CPU (relative error {error:.1e}), so nothing was trained. "
            "Run `hcp gpu-check` to find the kernel, or set device=cpu."
        )


class _Listener:
    """A backend that also keeps the launches it compiles."""

    def __init__(self, backend: Backend) -> None:
        self.kind, self.description, self.versions = backend.kind, "", ""
        self.zeros, self.write, self.read = backend.zeros, backend.write, backend.read
        self.memory, self.backend = backend.memory, backend
        self.launches: list[Launch] = []

    def compile(self, launches: Sequence[Launch]) -> Program:
        self.launches += launches
        return self.backend.compile(launches)


def kernel_errors(
    backend: Backend, text: np.ndarray, symbols: int, model: str, settings: Settings
) -> dict[str, float]:
    """Each kernel's largest relative error, in an update and a step of recall, on equal inputs."""
    cpu = CpuBackend()

    def launches(device: Backend) -> list[Launch]:
        listener = _Listener(device)
        network = Network(listener, [initialise(symbols, settings, n) for n in (0, 1)], settings)
        sweep = Sweep(network, text, model, settings)
        sweep(0)
        device.write(sweep.clock, 0)
        Recall(network, text[:1], 2)
        return listener.launches

    errors: dict[str, float] = {}
    for ours, reference in zip(launches(backend), launches(cpu), strict=True):
        for array, source in zip(ours.arrays, reference.arrays, strict=True):
            backend.write(array, source)
        backend.compile([ours])(1)
        cpu.compile([reference])(1)
        error = max(map(relative_error, map(backend.read, ours.arrays), reference.arrays))
        errors[ours.op.name] = max(error, errors.get(ours.op.name, 0))
    return errors
