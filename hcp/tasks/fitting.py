"""Trains a task's model with the one sweep, over batches of M sequences x N clones."""

import logging
from pathlib import Path

import numpy as np

from hcp.backends.operations import NO_TARGET, SYMBOL
from hcp.data.readers.word2vec import read_vectors
from hcp.engine.inputs import Rows
from hcp.engine.schedules import BatchSchedule, make_tape
from hcp.engine.sweep import Sweep
from hcp.engine.weights import Weights, initialise
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.tasks.model import TaskModel
from hcp.tasks.sequences import Data, Sequences
from hcp.tasks.words import UNKNOWN, numbering
from hcp.training.build import Setup
from hcp.training.loop import Course

log = logging.getLogger(__name__)


def initial_weights(data: Data, settings: Settings, seed: int) -> Weights:
    """The network's first weights, and for a model of words its first vectors."""
    inputs = data.train.inputs.shape[1]
    embeddings = {}
    if "words" in data.codec:
        numbers = numbering(data.codec["words"])
        given = {}
        if settings.embeddings:
            given = read_vectors(Path(settings.embeddings), numbers, settings.encoding)
            log.info("%s has %d of the %d words.", settings.embeddings, len(given), len(numbers))
        width = len(next(iter(given.values()))) if given else settings.embedding
        table = np.random.default_rng([seed, 1]).normal(0, 0.1, (len(numbers), width))
        for word, vector in given.items():
            table[numbers[word]] = vector
        inputs *= width
        embeddings["embeddings"] = table.astype(np.float32)
    weights = initialise(data.outputs, settings, seed, inputs) | embeddings
    if "smoothing" in data.codec:  # the network starts by adding nothing to that forecast
        weights["w_output"][:] = weights["b_output"][:] = 0
    return weights


def setup_of(part: Sequences, weights: Weights, model: str, settings: Settings, seed: int) -> Setup:
    """What a sweep over this part needs. Its tape holds words and labels, or rows of a table."""
    positions = np.arange(len(part.inputs))
    if "embeddings" in weights:
        read, inputs = part.inputs, None
    else:
        read, inputs = positions, part.inputs
    if part.targets.ndim == 2:
        wanted = np.where(np.isnan(part.targets[:, 0]), NO_TARGET, positions)
        targets = np.nan_to_num(part.targets)
    else:
        wanted, targets = part.targets, None
    tape = make_tape(read, wanted)
    schedule = BatchSchedule(tape, part.lengths, settings.batch, model, settings, seed)
    return Setup(settings, schedule, [weights], inputs, targets)


class Fitting(Course[TaskModel]):
    """Keeps the epoch that is best on the validation part. The rate falls linearly to 0."""

    unit = "epoch"

    def __init__(
        self, task: type[TaskModel], data: Data, model: str, settings: Settings, seed: int
    ) -> None:
        if model not in ("clones", "regular"):
            raise HcpError(f"The model should be clones or regular, not {model}.")
        self.task, self.data, self.settings = task, data, settings
        self.label = f"{task.task}, {model}, seed {seed}"
        self.total = settings.iterations
        weights = initial_weights(data, settings, seed)
        self.setup = setup_of(data.train, weights, model, settings, seed)
        assert isinstance(self.setup.schedule, BatchSchedule)
        self.sweeps_a_round = self.setup.schedule.sweeps_an_epoch
        self.random = np.random.default_rng([seed, 2])
        self.record = {"model": model, "seed": seed}

    def start(self, sweep: Sweep) -> None:
        """Set the score that an epoch must reach to be kept.

        Among hundreds of epochs, one beats a smoothing by chance, so it must do so clearly.
        """
        super().start(sweep)
        self.bar = np.inf
        if "smoothing" in self.data.codec:
            self.best = self._validated()
            scored = np.count_nonzero(~np.isnan(self.data.valid.targets))
            self.bar = self.score * (1 - 2 / np.sqrt(scored))

    def prepare(self, number: int) -> None:
        if self.settings.noise and number % self.sweeps_a_round == 0:
            self._add_noise(self.data.train.inputs, self.settings.noise)
        remaining = 1 - number / (self.settings.iterations * self.sweeps_a_round)
        self.sweep.optimiser.set_rate(self.settings.learning_rate * remaining)

    def review(self, loss: np.ndarray) -> bool:
        now = self._validated()
        if now.badness(self.score) <= self.bar:
            self.best, self.bar = now, now.badness(self.score)
        return False

    def _validated(self) -> TaskModel:
        record = {"epoch": self.done, **self.record, "device": self.sweep.backend.description}
        now = self.task(self.settings, self.weights()[0], self.data.codec, record)
        self.score = now.record["validation"] = now.evaluate(self.data.valid)
        self.require_finite(np.array(self.score))
        return now

    def status(self) -> str:
        return f"validation {self.task.metric} {self.score:.4g}"

    def result(self) -> TaskModel:
        return self.best

    def _add_noise(self, inputs: np.ndarray, noise: float) -> None:
        """Give the sweep its inputs anew: rare words now and then unknown, or numbers shaken."""
        source = self.sweep.network.source
        write = self.sweep.backend.write
        assert isinstance(source, Rows)
        if source.layers:
            counts = np.bincount(inputs.ravel()) / source.window
            dropped = self.random.random(inputs.shape) < noise / (noise + counts[inputs])
            write(self.sweep.tape[:, :, SYMBOL:], np.where(dropped, UNKNOWN, inputs))
        else:
            write(source.table, inputs + self.random.normal(0, noise, inputs.shape))
