"""The settings and initial weights that memorise a text fastest, chosen from the text itself.

The recurrent weights start as two rings, in which each unit passes its value to the next (the
simple cycle of Rodan and Tino 2011). One ring learns. The other is fixed and gets so faint an input
that it stays nearly linear, and so it still tells apart two passages after a long repeat.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from hcp.engine.weights import Weights
from hcp.settings import GIVEN, Settings
from hcp.text.conflicts import conflict_levels

DEEPEST = 2000  # conflicts are not followed further
# Tuned on Moby Dick at these lengths. Other lengths are interpolated, or take the nearest.
_TUNED = {
    "length": (500, 5000, 12450),
    "depth": (4, 13, 13),
    "gain": (1.15, 1.0, 1.0),
    "drive": (0.43, 0.21, 0.21),
    "readout": (1.0, 0.43, 0.43),
    "recurrent": (0.07, 0.08, 0.05),
}


@dataclass(frozen=True)
class Recipe:
    plastic: int  # units in the ring that learns
    memory: int  # units in the fixed ring
    clones: int
    depth: int
    rate: float
    recurrent: float  # the recurrent weights' share of the rate
    gain: float  # of the ring that learns
    drive: float  # deviation of its input weights
    faint: float  # deviation of the fixed ring's input weights
    readout: float  # scale of the output weights
    halving: float = 140  # passes over the text until the rate has halved

    @classmethod
    def of(cls, text: np.ndarray) -> "Recipe":
        length, conflict = len(text), max(1, int(conflict_levels(text, DEEPEST).max()))
        tuned = {
            name: float(np.interp(math.log(length), np.log(_TUNED["length"]), values))
            for name, values in _TUNED.items()
        }
        plastic = 16 * round((1.75 * length**0.5 + 30) / 16)
        return cls(
            plastic=plastic,
            memory=16 * math.ceil(conflict**0.5 / 4),
            clones=12 * max(1, round(1.65 * length**0.43 / 12)),
            depth=round(tuned["depth"]),
            rate=0.05 * min(1, 80 / plastic) ** 0.35,
            recurrent=tuned["recurrent"],
            gain=tuned["gain"],
            drive=tuned["drive"],
            faint=min(0.03, 0.2 / conflict**0.5),
            readout=tuned["readout"],
        )

    def enlarged(self) -> "Recipe":
        """For a text that this one has failed on."""
        larger = {"plastic": 16 * math.ceil(self.plastic * 1.5 / 16), "memory": 2 * self.memory}
        return replace(self, **larger, rate=0.7 * self.rate, faint=0.5 * self.faint)

    def settings(self) -> Settings:
        return Settings(
            corpus=GIVEN,
            length="all",
            hidden=self.plastic + self.memory,
            clones=self.clones,
            depth=self.depth,
            learning_rate=self.rate,
            activation="tanh",
            feedback="hidden",
            optimiser="adam",
        )

    def weights(self, symbols: int, seed: int) -> Weights:
        random, sizes = np.random.default_rng(seed), (self.plastic, self.memory)
        hidden = sum(sizes)
        w_hidden = np.zeros((2 * symbols + hidden, hidden), np.float32)
        w_hidden[:symbols] = random.standard_normal((symbols, hidden), np.float32)
        w_hidden[:symbols] *= np.repeat([self.drive, self.faint], sizes)
        for ring, gain in zip(np.split(np.arange(hidden), sizes[:1]), (self.gain, 1), strict=True):
            w_hidden[symbols + np.roll(ring, 1), ring] = gain
        w_output = random.standard_normal((hidden, symbols), np.float32) * (
            self.readout / hidden**0.5
        )
        return Weights(
            w_hidden, np.zeros(hidden, np.float32), w_output, np.zeros(symbols, np.float32)
        )
