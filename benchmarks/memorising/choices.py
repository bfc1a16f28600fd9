"""Each side's settings, as the part `tune` found them."""

from hcp.training.recipe import tuned_for

Choice = dict[str, float]
# `drive` is the height of the one-hot input, `output` the output layer's share of the rate, and
# `halving` the passes until the rate has halved. A gradient spans a `chunk` of steps.
_KEYS = ("hidden", "streams", "chunk", "rate", "output", "drive", "halving")
_LSTMS = {
    "lstm_torch": {
        500: (48, 12, 42, 0.0435, 1, 9.15, 207),
        5000: (128, 64, 16, 0.02, 1, 3, 143),
        12_450: (176, 44, 32, 0.0124, 1, 3.81, 70),
    },
    "lstm_jax": {
        500: (48, 12, 16, 0.0435, 1, 9.15, 207),
        5000: (128, 64, 16, 0.02, 1, 3, 143),
        12_450: (176, 64, 24, 0.0124, 1, 3.81, 70),
    },
}


def choice_for(side: str, length: int) -> Choice:
    if side not in _LSTMS:
        return tuned_for(length)
    nearest = min(_LSTMS[side], key=lambda tuned: abs(tuned - length))
    return dict(zip(_KEYS, _LSTMS[side][nearest], strict=True))
