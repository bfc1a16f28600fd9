"""A network's weights on the host, in the layout of the weights files."""

from typing import TypeAlias

import numpy as np

from hcp.settings import Settings

# The arrays of `shapes`, and for a model of words its `embeddings`.
Weights: TypeAlias = dict[str, np.ndarray]


def shapes(inputs: int, hidden: int, outputs: int) -> dict[str, tuple[int, ...]]:
    return {
        "w_hidden": (inputs + hidden + outputs, hidden),  # rows: input, previous h, previous y
        "b_hidden": (hidden,),
        "w_output": (hidden, outputs),
        "b_output": (outputs,),
    }


def named(
    w_hidden: np.ndarray, b_hidden: np.ndarray, w_output: np.ndarray, b_output: np.ndarray
) -> Weights:
    return {"w_hidden": w_hidden, "b_hidden": b_hidden, "w_output": w_output, "b_output": b_output}


def dimensions(weights: Weights) -> tuple[int, int, int]:
    """The numbers of inputs, hidden units and outputs."""
    hidden, outputs = weights["w_output"].shape
    return len(weights["w_hidden"]) - hidden - outputs, hidden, outputs


def only_units(weights: Weights, units: slice) -> Weights:
    """The network without its other hidden units."""
    inputs, hidden, _ = dimensions(weights)
    of_input, of_hidden, of_output = np.split(weights["w_hidden"], [inputs, inputs + hidden])
    w_hidden = np.vstack([of_input, of_hidden[units], of_output])[:, units]
    b_hidden, w_output = weights["b_hidden"][units], weights["w_output"][units]
    return named(w_hidden, b_hidden, w_output, weights["b_output"])


def initialise(symbols: int, settings: Settings, seed: int, inputs: int | None = None) -> Weights:
    """A seed's initial weights, which are the same for every model and device.

    `symbols` is the number of outputs, and by default also of inputs.
    """
    random = np.random.default_rng(seed)
    gain = 4 if settings.initialisation == "toolbox" else 1
    hidden = settings.hidden
    inputs = inputs or symbols

    def layer(fan_in: int, fan_out: int) -> tuple[np.ndarray, np.ndarray]:
        bound = gain * np.sqrt(6 / (fan_in + fan_out))
        drawn = random.uniform(-bound, bound, (fan_in + 1, fan_out)).astype(np.float32)
        return drawn[:-1], drawn[-1]

    weights = named(*layer(inputs + hidden + symbols, hidden), *layer(hidden, symbols))
    weights["w_hidden"][:inputs] *= settings.drive
    if settings.initialisation == "ring":
        _set_rotation(weights, ring(hidden), settings)
    elif settings.initialisation == "orthogonal":
        _set_rotation(weights, orthogonal(hidden, random), settings)
    # A missing connection is a block of zeros that never learns, so one equation serves all.
    if settings.feedback in ("output", "none"):
        weights["w_hidden"][inputs : inputs + hidden] = 0
    if settings.feedback in ("hidden", "none"):
        weights["w_hidden"][inputs + hidden :] = 0
    return weights


def ring(units: int) -> np.ndarray:
    """Each unit passes its value to the next: the simple cycle of Rodan and Tino (2011)."""
    return np.roll(np.eye(units), 1, axis=1)


def orthogonal(units: int, random: np.random.Generator) -> np.ndarray:
    """A random orthogonal matrix, drawn uniformly."""
    q, r = np.linalg.qr(random.standard_normal((units, units)))
    return q * np.sign(np.diag(r))


def _set_rotation(weights: Weights, rotation: np.ndarray, settings: Settings) -> None:
    """Make the feedback rotate small changes of the hidden state, so that none fades or grows.

    The biases rest each unit in the middle of its range, and the weights undo its slope there.
    """
    inputs, hidden, _ = dimensions(weights)
    middle, slope, offset = 0.5, 0.25, settings.sigmoid_offset
    if settings.activation == "tanh":
        middle, slope, offset = 0, 1, 0
    weights["w_hidden"][inputs : inputs + hidden] = rotation / slope
    weights["w_hidden"][inputs + hidden :] = 0
    weights["b_hidden"][:] = offset - middle * rotation.sum(axis=0) / slope
