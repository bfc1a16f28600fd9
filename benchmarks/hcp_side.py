"""Our side of a case."""

from collections.abc import Callable

import numpy as np

from benchmarks.cases import Case
from hcp.backends.choice import open_backend
from hcp.engine.network import Network
from hcp.engine.sweep import Sweep
from hcp.run import Run
from hcp.text.symbols import decode
from hcp.training import Trainer


def prepare(case: Case, model: str) -> Callable[[], np.ndarray]:
    backend = open_backend(case.device)
    if case.steps is None and (case.length, case.symbols) == (500, 42):
        # What `hcp.train` and the workflow's jobs do for each sweep.
        text = decode(case.text(), "".join(map(chr, range(case.symbols))))
        runs = [Run.untrained(text, model, case.settings, seed) for seed in range(case.seeds)]
        trainer = Trainer(runs, text, backend, recall=False)

        def advance() -> np.ndarray:
            trainer.advance()
            return trainer.losses[-1][:, 0]

        return advance

    sweep = Sweep(
        Network(backend, case.weights(), case.settings), case.text(), model, case.settings
    )

    def some_steps() -> np.ndarray:
        sweep.rewind(0)
        sweep.programs[0][0](case.timed_steps // sweep.size.depth)
        return backend.read(sweep.history)[:, 0, : case.timed_steps]

    return some_steps


def gpu_bytes() -> int:
    import cupy

    return cupy.get_default_memory_pool().total_bytes()
