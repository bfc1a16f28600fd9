"""The loss that a text's conflicts force."""

import numpy as np

from hcp.backends.operations import PERIOD, PHASE, STOP, SYMBOL, TARGET, ZERO_AGAIN
from hcp.data.conflicts import refine
from hcp.engine.schedules import TextSchedule


def entropy_floor(schedule: TextSchedule) -> np.ndarray:
    """At each history, the entropy of the next character given all that a clone has read.

    Clones share their weights, so no loss is lower. Clones that were not zeroed together have
    read more than the history says, and their floor is 0.
    """
    floor = np.zeros(schedule.steps)
    if schedule.keeps_state:
        return floor
    clones = np.arange(schedule.clones)
    contexts = np.zeros(len(clones), np.int64)
    itinerary = schedule.itinerary(0)
    for q in range(len(floor)):
        active = itinerary[clones, STOP] > q
        clones, contexts = clones[active], contexts[active]
        if not len(clones):
            break
        own = itinerary[clones]
        readings = schedule.tape[(own[:, PHASE] + q) % own[:, PERIOD]]
        # Two clones share a context while they read the same symbols, and are zeroed alike.
        contexts = refine(contexts, 2 * readings[:, SYMBOL] + (own[:, ZERO_AGAIN] == q))
        outcomes = refine(contexts, readings[:, TARGET])
        alike = np.bincount(contexts)[contexts]
        surprise = np.log(alike / np.bincount(outcomes)[outcomes]).sum()
        floor[q] = surprise / np.count_nonzero(itinerary[:, STOP] > q)
        # A clone whose context is its own alone can never be surprised again.
        clones, contexts = clones[alike > 1], contexts[alike > 1]
    return floor
