"""Trains one model for one seed or a batch, into checkpoints. The outputs are only markers."""

import contextlib
import dataclasses
import hashlib
import logging
from collections import defaultdict
from pathlib import Path

from hcp.data.symbols import vocabulary_of
from hcp.errors import HcpError
from hcp.pipeline.checkpoints import checkpoint_of, unfinished_mark
from hcp.pipeline.requests import code_of
from hcp.pipeline.stages import Job, read_corpus
from hcp.storage.archive import read_arrays
from hcp.storage.files import write_bytes
from hcp.storage.hashes import digest
from hcp.storage.locks import Lock, lock, wait_for
from hcp.training.build import open_backend
from hcp.training.run import Run
from hcp.training.starting import read_weights
from hcp.training.text import train_runs

log = logging.getLogger(__name__)
SAVE_INTERVAL = 4.0


def run(job: Job) -> None:
    corpus, *initial = job.inputs
    text, settings, model = read_corpus(corpus), job.settings, job.options["model"]
    checkpoints = {}
    for seed, path, marker in sorted(zip(job.options["seeds"], initial, job.outputs, strict=True)):
        weights = read_weights(path, vocabulary_of(text), settings)
        untrained = Run.untrained(text, model, settings, seed, weights)
        checkpoints[seed] = Checkpoint(checkpoint_of(marker), untrained)

    def save(runs: list[Run]) -> None:
        for one in runs:
            checkpoints[one.seed].save(one)

    with contextlib.ExitStack() as locks:
        by_progress = defaultdict(list)
        for checkpoint in checkpoints.values():
            locks.enter_context(checkpoint.claim())
            so_far = checkpoint.load(settings.device)
            by_progress[len(so_far.loss)].append(so_far)
        for finished in by_progress.pop(settings.iterations, []):
            log.info("%s, seed %d: already trained", model, finished.seed)
        for runs in by_progress.values():
            with open_backend(settings.device) as backend:
                save(train_runs(runs, text, backend, True, save, SAVE_INTERVAL))

    for marker in job.outputs:
        write_bytes(marker, b"")


class Checkpoint:
    """The progress of one model and seed. It outlives its job, so that more sweeps continue it."""

    def __init__(self, path: Path, untrained: Run) -> None:
        self.path, self.untrained = path, untrained

    def key(self, device: str) -> str:
        """A hash of all that the run depends on, apart from its number of sweeps."""
        run = self.untrained
        weights = [hashlib.sha256(array.tobytes()).hexdigest() for array in run.weights.values()]
        training = run.settings.select("training") | {"iterations": None}
        return digest(run.sha256, run.model, weights, training, code_of(device, "train"))

    def claim(self) -> Lock:
        """Lock it, since a cluster job can outlive its workflow and meet its own successor."""
        path = self.path.with_suffix(".lock")
        held = lock(path, wait=False)
        if held is None:
            log.info("Waiting for another job that is training %s", self.path.stem)
            held = wait_for(path)
        return held

    def save(self, run: Run) -> None:
        mark = unfinished_mark(self.path)
        mark.touch()
        run.write(self.path, key=self.key(_kind_of_device(run)))
        if len(run.loss) == run.settings.iterations:
            mark.unlink()

    def load(self, device: str) -> Run:
        """The run so far, if this device can continue it, and else the untrained one."""
        if not self.path.exists():
            return self.untrained
        try:
            arrays, metadata = read_arrays(self.path)
            saved = Run.restored(self.path, arrays, metadata)
        except HcpError as error:
            log.warning("Starting again, because the checkpoint is unusable: %s", error)
            return self.untrained
        left = self.untrained.settings.iterations - len(saved.loss)
        # Half on one kind of device and half on another would equal no unbroken run.
        usable = left == 0 or (left > 0 and _kind_of_device(saved) == device)
        if usable and metadata.get("key") == self.key(_kind_of_device(saved)):
            return dataclasses.replace(saved, settings=self.untrained.settings)
        return self.untrained


def _kind_of_device(run: Run) -> str:
    return "gpu" if run.device.startswith("GPU") else "cpu"
