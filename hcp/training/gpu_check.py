"""`hcp gpu-check`: every kernel against its definition, and short trainings against the CPU."""

import sys
from collections.abc import Sequence
from unittest import mock

import numpy as np

from hcp.backends.base import Backend
from hcp.backends.choice import open_backend
from hcp.backends.launches import Launch
from hcp.data.corpus import extract
from hcp.data.symbols import encode, vocabulary_of
from hcp.engine.inference import Recall
from hcp.engine.schedules import BatchSchedule, TextSchedule, make_tape
from hcp.engine.weights import initialise
from hcp.engine.whitening import WhitenedAdam
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.training.build import Setup, build
from hcp.training.check import TOLERANCE, relative_error, training_error

KERNEL_TOLERANCE = 1e-4
_THROUGH_TIME = Settings(
    depth=3, ends="drop", activation="tanh", initialisation="glorot", optimiser="adam",
    learning_rate=1e-3, clip=0.1, clones=3, hidden=40,
)  # fmt: skip


def _setups(length: int) -> dict[str, Setup]:
    """Together with a recall, these launch every kernel."""
    corpus, paper = extract(Settings(length=length)).text, Settings()
    text, symbols = encode(corpus, vocabulary_of(corpus)), len(set(corpus))
    weights = [initialise(symbols, paper, seed) for seed in (0, 1)]

    def batches(tape: np.ndarray, inputs: int, **tables: np.ndarray) -> Setup:
        schedule = BatchSchedule(tape, np.array([5, 7]), 2, "clones", _THROUGH_TIME, 0)
        return Setup(_THROUGH_TIME, schedule, [initialise(3, _THROUGH_TIME, 0, inputs) | tables])

    rounded, elman = paper.replace(precision="bfloat16"), _THROUGH_TIME.replace(feedback="hidden")
    reals, rows = np.random.default_rng(0).normal(size=(symbols + 13, 3)), np.arange(12)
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


def _kernel_errors(backend: Backend, setup: Setup, recall: bool) -> dict[str, float]:
    """Each kernel's largest relative error against its definition on the host, on equal inputs."""
    with mock.patch.object(backend, "compile", wraps=backend.compile) as listener:
        sweep = build(backend, setup)
        sweep(0)
        if recall:
            Recall(sweep.network, np.zeros(1, int), 2)
    backend.write(sweep.clock, 0)
    launches: Sequence[Launch] = [one for call in listener.call_args_list for one in call.args[0]]
    errors: dict[str, float] = {}
    for launch in launches:
        copies = {id(array): backend.read(array) for array in launch.arrays}  # one may come twice
        expected = [copies[id(array)] for array in launch.arrays]
        launch.definition(*expected, *launch.scalars)
        backend.compile([launch])(1)
        error = max(map(relative_error, map(backend.read, launch.arrays), expected))
        errors[launch.name] = max(error, errors.get(launch.name, 0))
    return errors


def check_gpu(length: int = 100) -> None:
    backend = open_backend("gpu")
    print(f"{backend.description}; {backend.versions}")
    results = []
    for name, setup in _setups(length).items():
        for kernel, error in _kernel_errors(backend, setup, recall=name == "clones").items():
            results.append((f"{name}: kernel {kernel}", error, KERNEL_TOLERANCE))
        plain = setup._replace(settings=setup.settings.replace(kernels=False))
        for way, own in {"one sweep": setup, "one sweep in plain CuPy": plain}.items():
            results.append((f"{name}: {way}", training_error(backend, own), TOLERANCE))
    for name, error, tolerance in results:
        print(f"{name:36} relative error {error:.1e}  {'ok' if error <= tolerance else 'MISMATCH'}")
    sys.stdout.flush()
    if failed := [name for name, error, tolerance in results if error > tolerance]:
        raise HcpError(f"The GPU disagrees with the CPU in {', '.join(failed)}.")
    print("The GPU agrees with the CPU.", flush=True)
