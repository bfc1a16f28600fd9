"""Which position each clone reads at each step, and when its state is zeroed.

The text is laid out once as a tape of cues. A clone at phase p reads tape[p + q] at step q, so the
kernels know nothing of circular or other ends.
"""

import numpy as np

from hcp.backends.base import NO_TARGET, TARGET
from hcp.settings import Settings
from hcp.size import Size

NEVER = -1


class Schedule:
    def __init__(self, text: np.ndarray, size: Size, settings: Settings) -> None:
        self.size = size
        self.zeroing = settings.zeroing
        self.phases = np.arange(size.clones) * size.steps // size.clones

        length = len(text)
        place = np.arange(2 * length)
        position = place % (size.steps if settings.ends == "restart" else length)
        target = text[(position + 1) % length]
        if settings.ends == "drop":
            target = np.where(place < size.steps, target, NO_TARGET)
        fresh = (position == 0) & (settings.ends == "restart")
        self.tape = np.column_stack([text[position], target, fresh]).astype(np.int32)

    def clones(self, sweeps_done: int) -> np.ndarray:
        """Each clone's phase in the next sweep, and the step at which its state is zeroed."""
        if self.zeroing == "sweep":
            return np.column_stack([self.phases, np.zeros_like(self.phases)])
        # A state that outlives its sweep must go on from where it stopped.
        phases = (self.phases + sweeps_done * self.size.steps) % (self.size.steps + 1)
        zeroed = self.phases if self.zeroing == "staggered" else np.full_like(phases, NEVER)
        return np.column_stack([phases, zeroed])

    def shares(self) -> np.ndarray:
        """For each step, 1 / the number of predictions that its update averages."""
        steps, depth = self.size.steps, self.size.depth
        last_target = np.flatnonzero(self.tape[:, TARGET] != NO_TARGET)[-1]
        learners = self.phases[: self.size.learners]
        active = np.searchsorted(learners, last_target - np.arange(steps), side="right")
        return 1 / np.add.reduceat(active, np.arange(0, steps, depth))[np.arange(steps) // depth]
