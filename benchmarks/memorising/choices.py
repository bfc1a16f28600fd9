"""Each side's settings, as the part `tune` found them."""

from hcp.training.recipe import tuned_for

Choice = dict[str, float]
# `drive` is the height of the one-hot input, `output` the output layer's share of the rate, and
# `halving` the passes until the rate has halved. A gradient spans a `chunk` of steps.
_KEYS = ("hidden", "streams", "chunk", "rate", "output", "drive", "halving")
_LSTMS = {
    "lstm_jax": {
        500: (48, 14, 20, 0.0447, 2.06, 8.91, 133.0),
        5000: (128, 70, 20, 0.0149, 2.4, 3.44, 200.0),
        12450: (160, 65, 22, 0.0181, 2.22, 3.04, 103.0),
    },
    "lstm_torch": {
        500: (64, 10, 77, 0.0811, 0.887, 7.11, 161.0),
        5000: (144, 53, 20, 0.0139, 1.93, 3.38, 215.0),
        12450: (192, 56, 31, 0.0125, 2.83, 3.6, 95.4),
    },
}


def choice_for(side: str, length: int) -> Choice:
    if side not in _LSTMS:
        return tuned_for(length)
    nearest = min(_LSTMS[side], key=lambda tuned: abs(tuned - length))
    return dict(zip(_KEYS, _LSTMS[side][nearest], strict=True))
