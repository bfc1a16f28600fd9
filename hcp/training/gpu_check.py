"""Checks a GPU against the CPU: briefly before each training, and fully in `hcp gpu-check`."""

import sys
from collections.abc import Iterator

import numpy as np

from hcp.backends.base import Backend
from hcp.backends.cpu import CpuBackend
from hcp.engine.inference import Recall
from hcp.engine.schedules import BatchSchedule, TextSchedule, make_tape
from hcp.engine.weights import initialise
from hcp.engine.whitening import WhitenedAdam
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.training.build import Setup, build, open_backend

TOLERANCE = 1e-3
KERNEL_TOLERANCE = 1e-4
BRIEF_STEPS = 8


def check_before_training(gpu: Backend, setup: Setup) -> None:
    """Raise an error unless the first few steps of this training agree with the CPU's."""
    # A rate that makes training chaotic would magnify rounding into a false alarm.
    settings = setup.settings
    if settings.optimiser != "momentum":
        calm_rate = 1e-3
    elif settings.activation == "tanh":
        calm_rate = 0.01
    else:
        calm_rate = 1
    brief = settings.replace(
        learning_rate=min(settings.learning_rate, calm_rate),
        depth=min(setup.size.depth, BRIEF_STEPS),
    )
    error = _training_error(gpu, setup._replace(settings=brief), BRIEF_STEPS)
    if error > TOLERANCE:
        raise HcpError(
            f"The GPU disagrees with the CPU (relative error {error:.1e}), so nothing was trained. "
            "Run `hcp gpu-check` to find the kernel, or set device=cpu."
        )


def check_gpu(length: int = 100) -> None:
    """Print each kernel's error against its definition, and short trainings' against the CPU."""
    with open_backend("gpu") as gpu:
        print(f"{gpu.description}; {gpu.versions}")
        results = list(_errors(gpu, length))
    for name, error, tolerance in results:
        print(f"{name:36} relative error {error:.1e}  {'ok' if error <= tolerance else 'MISMATCH'}")
    sys.stdout.flush()
    failed = [name for name, error, tolerance in results if error > tolerance]
    if failed:
        raise HcpError(f"The GPU disagrees with the CPU in {', '.join(failed)}.")
    print("The GPU agrees with the CPU.", flush=True)


def _errors(gpu: Backend, length: int) -> Iterator[tuple[str, float, float]]:
    """Each check's name, error and tolerance."""
    for name, setup in _setups(length).items():
        for kernel, error in _kernel_errors(gpu, setup, recall=name == "clones").items():
            yield f"{name}: kernel {kernel}", error, KERNEL_TOLERANCE
        plain = setup._replace(settings=setup.settings.replace(kernels=False))
        yield f"{name}: one sweep", _training_error(gpu, setup), TOLERANCE
        yield f"{name}: one sweep in plain CuPy", _training_error(gpu, plain), TOLERANCE


def relative_error(actual: np.ndarray, expected: np.ndarray) -> float:
    """The error's Euclidean norm, as a share of the expected one. NaN is infinitely wrong."""
    expected = np.asarray(expected, np.float64)
    error = np.linalg.norm(actual - expected) / max(float(np.linalg.norm(expected)), 1e-30)
    return float(np.nan_to_num(error, nan=np.inf, posinf=np.inf))


def _training_error(gpu: Backend, setup: Setup, steps: int | None = None) -> float:
    """The largest relative error of the first sweep's losses and weights."""

    def outcome(backend: Backend) -> list[np.ndarray]:
        sweep = build(backend, setup)
        return [sweep(0, steps), *map(backend.read, sweep.network.layers)]

    return max(map(relative_error, outcome(gpu), outcome(CpuBackend())))


def _kernel_errors(gpu: Backend, setup: Setup, recall: bool) -> dict[str, float]:
    """Each kernel's largest relative error against its definition on the host, on equal inputs."""
    sweep = build(gpu, setup)
    sweep(0)  # so that the arrays hold values like those in training
    gpu.write(sweep.clock, 0)
    gpu.write(sweep.gradient.done, 0)
    launches = sweep.launches(sweep.size.depth)
    if recall:
        launches += Recall(sweep.network, np.zeros(1, int), 2).launches
    errors: dict[str, float] = {}
    for launch in launches:
        copies = {id(array): gpu.read(array) for array in launch.arrays}  # one may come twice
        expected = [copies[id(array)] for array in launch.arrays]
        launch.definition(*expected, *launch.scalars)
        gpu.compile([launch])(1)
        error = max(map(relative_error, map(gpu.read, launch.arrays), expected))
        errors[launch.name] = max(error, errors.get(launch.name, 0))
    return errors


def _setups(length: int) -> dict[str, Setup]:
    """Small trainings that, together with a recall, launch every kernel."""
    random = np.random.default_rng(0)
    symbols = 42  # as in the paper's text
    text = random.integers(symbols, size=length)
    paper = Settings()
    weights = [initialise(symbols, paper, seed) for seed in (0, 1)]
    rounded = paper.replace(precision="bfloat16")
    deep = Settings(
        depth=3,
        ends="drop",
        activation="tanh",
        initialisation="glorot",
        optimiser="adam",
        learning_rate=1e-3,
        clip=0.1,
        clones=3,
        hidden=40,
    )
    elman = deep.replace(feedback="hidden")

    def batches(tape: np.ndarray, inputs: int, **embeddings: np.ndarray) -> Setup:
        schedule = BatchSchedule(tape, np.array([5, 7]), 2, "clones", deep, seed=0)
        return Setup(deep, schedule, [initialise(3, deep, 0, inputs) | embeddings])

    reals = random.normal(size=(symbols, 3))
    rows = np.arange(12)
    return {
        "clones": Setup(paper, TextSchedule(text, "clones", paper), weights),
        "regular": Setup(paper, TextSchedule(text, "regular", paper), weights),
        "bfloat16": Setup(rounded, TextSchedule(text[:12], "clones", rounded), weights),
        "whitened": Setup(
            elman,
            TextSchedule(text[:12], "clones", elman),
            [initialise(symbols, elman, 0)],
            optimiser=WhitenedAdam,
        ),
        "vectors": batches(make_tape(rows, rows + 1), 3)._replace(inputs=reals, targets=reals),
        "words": batches(make_tape(np.c_[text[:12], text[1:13]], rows % 3), 6, embeddings=reals),
    }
