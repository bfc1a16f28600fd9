"""How both LSTMs read the text: in streams, each of which starts where the one before it ended."""

import math

import numpy as np

from benchmarks.memorising.choices import Choice

IGNORED = -100  # the target of a step beyond the text's end


def streams_of(numbers: np.ndarray, choice: Choice) -> tuple[np.ndarray, np.ndarray]:
    """Inputs and targets, as [chunk, step, stream]."""
    count = len(numbers) - 1
    steps = count / choice["streams"]
    chunks = max(1, round(steps / choice["chunk"]))
    chunk = math.ceil(steps / chunks)
    streams = math.ceil(count / (chunks * chunk))
    places = np.arange(streams * chunks * chunk).reshape(streams, chunks, chunk).transpose(1, 2, 0)
    return numbers[places % count], np.where(places < count, numbers[1:][places % count], IGNORED)
