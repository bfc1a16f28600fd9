"""A network's weights on the host, in the layout of the weights files."""

from typing import NamedTuple

import numpy as np

from hcp.settings import Settings


class Weights(NamedTuple):
    w_hidden: np.ndarray  # rows: input, previous hidden, previous output
    b_hidden: np.ndarray
    w_output: np.ndarray  # hidden x symbols
    b_output: np.ndarray


def initialise(symbols: int, settings: Settings, seed: int, inputs: int | None = None) -> Weights:
    """Uniform weights and biases, the same for every model and device.

    `symbols` is the number of outputs, and by default also of inputs.
    """
    random = np.random.default_rng(seed)
    gain = {"toolbox": 4, "glorot": 1}[settings.initialisation]
    hidden, inputs = settings.hidden, inputs or symbols

    def layer(fan_in: int, fan_out: int) -> tuple[np.ndarray, np.ndarray]:
        bound = gain * np.sqrt(6 / (fan_in + fan_out))
        drawn = random.uniform(-bound, bound, (fan_in + 1, fan_out)).astype(np.float32)
        return drawn[:-1], drawn[-1]

    weights = Weights(*layer(inputs + hidden + symbols, hidden), *layer(hidden, symbols))
    # A missing connection is a block of zeros that never learns, so one equation serves all.
    if settings.feedback in ("output", "none"):
        weights.w_hidden[inputs : inputs + hidden] = 0
    if settings.feedback in ("hidden", "none"):
        weights.w_hidden[inputs + hidden :] = 0
    return weights
