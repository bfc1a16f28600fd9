"""When a conflict is resolved, by the margin between two rival positions.

The margin is the log odds of the first position's successor over the second's at the first
position, less the same at the second. A model that cannot tell the two positions apart has a margin
of 0, whichever successor it favours, so no guess passes for a resolution.
"""

from abc import abstractmethod

import numpy as np

from hcp.studies.text_trials import TextTrials, Trial, losses_of


def margins(chances: np.ndarray, numbers: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """In nats, for each row of two positions."""
    first, second = pairs.T

    def loss(at: np.ndarray, successor_of: np.ndarray) -> np.ndarray:
        return losses_of(chances[at], numbers[successor_of + 1])

    return loss(first, second) - loss(first, first) + loss(second, first) - loss(second, second)


def first_above(passes: np.ndarray, values: np.ndarray, threshold: float) -> np.ndarray:
    """When each column of values first reaches the threshold, or infinity.

    Each rises from 0, and in a straight line from one look to the next.
    """
    passes = np.append(0, passes)
    values = np.vstack([np.zeros(values.shape[1]), values])
    is_above = values >= threshold
    reached = np.flatnonzero(is_above.any(axis=0))
    after = is_above.argmax(axis=0)[reached]
    low, high = values[after - 1, reached], values[after, reached]
    times = np.full(values.shape[1], np.inf)
    share = (threshold - low) / (high - low)
    times[reached] = passes[after - 1] + share * (passes[after] - passes[after - 1])
    return times


class MarginTrials(TextTrials):
    """Follows some pairs of rivals with frozen weights, until all of them are resolved."""

    watches = True
    highest = 4.0  # nats, the threshold at which a run may stop

    @abstractmethod
    def pairs(self, text: str) -> np.ndarray:
        """Rival positions, as [pair, 2]."""

    def look(self, trial: Trial, chances: np.ndarray) -> np.ndarray:
        return margins(chances, trial.numbers, self.pairs(trial.text))

    def is_settled(self, trial: Trial) -> bool:
        return bool(trial.seen) and np.max(trial.seen, axis=0).min() >= self.highest

    def times(self, trial: Trial, threshold: float) -> np.ndarray:
        """The passes until each pair's margin first reached the threshold."""
        values = np.reshape(trial.seen, (len(trial.passes), len(self.pairs(trial.text))))
        return first_above(np.array(trial.passes), values, threshold)
