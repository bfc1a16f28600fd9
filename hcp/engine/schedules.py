"""Which position each clone reads at each step, and when its state is zeroed.

The data lie on a tape of readings. For each sweep a schedule gives every clone an itinerary along
that tape, so the kernels know nothing of ends, batches or padding. Both tables are described in
`hcp.backends.operations`, and `docs/extending.md` shows how to add a schedule.
"""

import math
from abc import ABC, abstractmethod
from typing import TypeAlias

import numpy as np

from hcp.backends.operations import ITINERARY_COLUMNS, NEVER, PERIOD, PHASE, START, STOP, ZERO
from hcp.engine.size import clones_and_learners, count_clones
from hcp.settings import Settings

EachClone: TypeAlias = np.ndarray | int  # a number for each clone, or one for all


def make_tape(symbols: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """A reading for each position, from its symbol or window of symbols and its target."""
    return np.column_stack([targets, np.zeros_like(targets), symbols]).astype(np.int32)


class Schedule(ABC):
    tape: np.ndarray
    steps: int  # in a sweep, at most
    clones: int
    learners: int  # all the clones, or only the first
    keeps_state = False  # whether the clones' states last from one sweep to the next

    @abstractmethod
    def itinerary(self, sweep: int) -> np.ndarray:
        """What each clone does in the sweep of this number, from `make_itinerary`."""

    def make_itinerary(
        self,
        phase: EachClone,
        start: EachClone = 0,
        period: EachClone | None = None,
        stop: EachClone | None = None,
        zero: EachClone = 0,
        zero_again: EachClone = NEVER,
    ) -> np.ndarray:
        """An itinerary. By default a clone circles the whole tape, for all steps, from zero."""
        period = len(self.tape) if period is None else period
        stop = self.steps if stop is None else stop
        itinerary = np.empty((self.clones, ITINERARY_COLUMNS), np.int64)
        for column, values in enumerate([start, period, phase, stop, zero, zero_again]):
            itinerary[:, column] = values

        # The kernels trust these numbers, and would read and write outside their arrays.
        lowest = itinerary.min(axis=0)
        end = (itinerary[:, START] + itinerary[:, PERIOD]).max()
        if min(lowest[START], lowest[PHASE]) < 0 or lowest[PERIOD] < 1 or end > len(self.tape):
            raise ValueError(f"A clone would leave the tape, which has {len(self.tape)} readings.")
        if lowest[STOP] < 0 or itinerary[:, STOP].max() > self.steps:
            raise ValueError(f"A clone should stop after 0 to {self.steps} steps.")
        return itinerary


class TextSchedule(Schedule):
    """The paper's schedule: each sweep is over one text, and the target is the next character."""

    def __init__(self, text: np.ndarray, model: str, settings: Settings) -> None:
        self.tape = make_tape(text, np.roll(text, -1))
        self.steps = len(text) - 1
        self.clones, self.learners = clones_and_learners(settings, model, self.steps)
        self.phases = np.arange(self.clones) * self.steps // self.clones  # in the paper, n itself
        self.ends = settings.ends
        self.zeroing = settings.zeroing
        self.keeps_state = settings.zeroing != "sweep"

    def itinerary(self, sweep: int) -> np.ndarray:
        if self.keeps_state:  # then each clone must go on from where it stopped
            phases = (self.phases + sweep * self.steps) % len(self.tape)
            zero = self.phases if self.zeroing == "staggered" else NEVER
            return self.make_itinerary(phases, zero=zero)
        to_the_end = self.steps - self.phases
        if self.ends == "drop":
            return self.make_itinerary(self.phases, period=self.steps, stop=to_the_end)
        if self.ends == "restart":
            return self.make_itinerary(self.phases, period=self.steps, zero_again=to_the_end)
        return self.make_itinerary(self.phases)


class EndlessSchedule(Schedule):
    """Short sweeps over one text, in which each clone goes on from where it stopped.

    A state is zeroed only at the text's start, as it will be in recall.
    """

    keeps_state = True

    def __init__(self, text: np.ndarray, clones: int, steps: int) -> None:
        self.tape = make_tape(text[:-1], text[1:])
        self.steps = steps
        self.clones = self.learners = clones
        self.phases = np.arange(clones) * len(self.tape) // clones
        self._itinerary = self.make_itinerary(self.phases)  # once, as a sweep takes microseconds

    def itinerary(self, sweep: int) -> np.ndarray:
        phases = (self.phases + sweep * self.steps) % len(self.tape)
        self._itinerary[:, PHASE] = phases
        self._itinerary[:, ZERO] = -phases % len(self.tape)
        return self._itinerary


class BatchSchedule(Schedule):
    """M sequences x N clones. Each epoch takes the sequences in a new random order, M a sweep."""

    def __init__(
        self,
        tape: np.ndarray,
        lengths: np.ndarray,
        batch: int,
        model: str,
        settings: Settings,
        seed: int,
    ) -> None:
        self.tape = tape
        self.lengths = lengths
        self.starts = np.cumsum(lengths) - lengths
        self.steps = int(lengths.max())
        self.ends = settings.ends
        self.seed = seed
        self.batch = min(batch, len(lengths))
        self.clones_a_sequence = count_clones(settings, self.steps) if model == "clones" else 1
        self.clones = self.learners = self.batch * self.clones_a_sequence
        self.sweeps_an_epoch = math.ceil(len(lengths) / self.batch)
        self._epoch: int | None = None  # the one that `_order` is for

    def sequences(self, sweep: int) -> np.ndarray:
        """The numbers of the sequences in this sweep's batch."""
        epoch, number = divmod(sweep, self.sweeps_an_epoch)
        if epoch != self._epoch:
            self._epoch = epoch
            self._order = np.random.default_rng([self.seed, epoch]).permutation(len(self.lengths))
        return self._order[number * self.batch :][: self.batch]

    def itinerary(self, sweep: int) -> np.ndarray:
        chosen = self.sequences(sweep)
        counts = np.minimum(self.lengths[chosen], self.clones_a_sequence)
        # For each clone: the sequence that it reads, and its number among that one's clones.
        owner, number = np.nonzero(np.arange(self.clones_a_sequence) < counts[:, None])
        # The clones left over are padding. They follow the first, and never have a target.
        working = len(owner)
        follows = np.arange(self.clones)
        follows[working:] = 0
        owner, number = owner[follows], number[follows]

        length = self.lengths[chosen][owner]
        phase = number * length // counts[owner]
        stop = length - phase if self.ends == "drop" else length.copy()
        stop[working:] = 0
        zero_again = length - phase if self.ends == "restart" else NEVER
        start = self.starts[chosen][owner]
        return self.make_itinerary(phase, start, length, stop, zero_again=zero_again)


def schedule_for(text: np.ndarray, model: str, settings: Settings) -> Schedule:
    """The schedule with which `hcp.train` and the workflow train on a text."""
    return TextSchedule(text, model, settings)
