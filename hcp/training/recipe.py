"""The settings and initial weights that memorise a text fastest, chosen from the text itself.

The recurrent weights start as two rings, in which each unit passes its value to the next (the
simple cycle of Rodan and Tino 2011). One ring learns. The other is fixed and gets so faint an input
that it stays nearly linear, and so it still tells apart two passages after a long repeat.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hcp.data.conflicts import conflict_levels
from hcp.engine.schedules import EndlessSchedule
from hcp.engine.size import Size
from hcp.engine.weights import Weights, named, ring
from hcp.settings import GIVEN, Settings

DEEP = 200  # from this conflict level on, the fixed ring is too faint to be read without a boost
DEEPEST_ROUNDED = 1000  # conflict level. The faint ring may lose a much deeper one in bfloat16.
FEWEST_ROUNDED = 96  # hidden units. With fewer, rounding the operands costs what it gains.
# The benchmark's part `tune` found these on later chapters of Moby Dick. The last two are
# extrapolated, so that the weights grow as the text does.
_LENGTHS = (500, 5000, 12450, 50_000, 200_000, 2_000_000)
_TUNED = {
    "plastic": (32, 96, 144, 320, 640, 2016),
    "fixed": (32, 32, 48, 64, 96, 160),
    "clones": (30, 54, 90, 264, 516, 1026),
    "depth": (4, 10, 16, 21, 21, 21),
    "rate": (0.0839, 0.0285, 0.0418, 0.0198, 0.011, 0.0042),
    "recurrent": (0.224, 0.197, 0.112, 0.108, 0.105, 0.1),
    "output": (1.5, 2.01, 1.62, 1.45, 1.45, 1.45),
    "gain": (0.863, 0.849, 0.812, 0.858, 0.86, 0.86),
    "drive": (2.39, 1.24, 3.03, 2.28, 2.3, 2.3),
    "faint": (0.0851, 0.0521, 0.062, 0.0697, 0.06, 0.06),
    "readout": (0.614, 0.983, 0.574, 0.333, 0.33, 0.33),
    "halving": (67.3, 34.7, 34.2, 33.2, 33, 33),
    "amplification": (2.58, 4.47, 4.45, 9.19, 13, 23),
}
MULTIPLES = {"plastic": 16, "fixed": 16, "clones": 6, "depth": 1}  # that suit the matrix product


def tuned_for(length: int) -> dict[str, float]:
    """The tuned values for a text of this length, interpolated on logarithmic scales."""
    return {
        key: math.exp(np.interp(math.log(length), np.log(_LENGTHS), np.log(values)))
        for key, values in _TUNED.items()
    }


@dataclass(frozen=True)
class Recipe:
    plastic: int  # units in the ring that learns
    fixed: int  # units in the fixed ring
    clones: int
    depth: int
    rate: float
    recurrent: float  # the recurrent weights' share of the rate
    gain: float  # of the ring that learns
    drive: float  # deviation of its input weights
    faint: float  # deviation of the fixed ring's input weights
    readout: float  # scale of the output weights
    halving: float  # passes over the text until the rate has halved
    amplification: float = 0  # the most that whitening multiplies a direction by, or 0 for none
    output: float = 1  # the output weights' share of the rate
    boost: float = 1  # of the weights from the fixed ring, and of their rate
    kernels: bool = True
    rounded: bool = False  # whether training may begin in bfloat16

    @classmethod
    def of(
        cls, text: np.ndarray, depth: int | None = None, base: dict[str, float] | None = None
    ) -> "Recipe":
        """The recipe for a text. `depth` replaces the tuned depth, and `base` all tuned values."""
        tuned: dict[str, Any] = dict(base or tuned_for(len(text)))
        # A deep conflict needs a longer and fainter fixed ring, which leaves more to the other.
        conflict = max(1, int(conflict_levels(text).max()))
        faint = max(3 / conflict, 0.2 / conflict**0.5)
        if conflict >= DEEP:
            # The ring then forgets little over the repeat, and counts as if its values were 0.3.
            tuned["faint"] = 1 / conflict
            tuned["boost"] = 0.3 * conflict**0.5
            tuned["fixed"] = max(tuned["fixed"], 64)
            tuned["plastic"] += 32
            tuned["rate"] *= 0.5
        elif faint < tuned["faint"]:
            tuned["faint"] = faint
            tuned["fixed"] = max(tuned["fixed"], 5 * conflict**0.5)
            tuned["plastic"] += 32
            tuned["rate"] *= 0.7
        if depth:  # more clones make up for the predictions that a shallower update loses
            tuned["clones"] *= min(3, max(1, tuned["depth"] / depth))
            tuned["depth"] = depth
        for key, unit in MULTIPLES.items():
            tuned[key] = unit * max(1, round(tuned[key] / unit))
        is_large = tuned["plastic"] + tuned["fixed"] >= FEWEST_ROUNDED
        return cls(**tuned, rounded=is_large and conflict <= DEEPEST_ROUNDED)

    def enlarged(self) -> "Recipe":
        """A recipe with a larger network, for a text that this one has failed on."""
        return replace(
            self,
            plastic=16 * math.ceil(self.plastic * 1.5 / 16),
            fixed=2 * self.fixed,
            boost=2 * self.boost if self.boost > 1 else 1,
            rate=0.7 * self.rate,
            faint=0.5 * self.faint,
        )

    def settings(self) -> Settings:
        return Settings(
            corpus=GIVEN,
            length="all",
            hidden=self.plastic + self.fixed,
            clones=self.clones,
            depth=self.depth,
            learning_rate=self.rate,
            activation="tanh",
            feedback="hidden",
            optimiser="adam",
            kernels=self.kernels,
            precision="bfloat16" if self.rounded else "float32",
        )

    def schedule(self, text: np.ndarray) -> EndlessSchedule:
        """A schedule whose sweep is about one pass over the text, but from 16 to 256 steps."""
        whole = Size.of_text(self.settings(), "clones", len(text), symbols=1)
        wanted = min(max(whole.steps / whole.clones, 16), 256)
        steps = min(whole.depth * math.ceil(wanted / whole.depth), whole.steps)
        return EndlessSchedule(text, whole.clones, steps)

    def boosts(self) -> np.ndarray:
        """Each hidden unit's factor for the weights that leave it, and for their rate."""
        return np.repeat([1, self.boost], (self.plastic, self.fixed))

    def weights(self, symbols: int, seed: int) -> Weights:
        random = np.random.default_rng(seed)
        hidden = self.plastic + self.fixed
        w_hidden = np.zeros((2 * symbols + hidden, hidden), np.float32)
        w_hidden[:symbols] = random.standard_normal((symbols, hidden), np.float32)
        w_hidden[:symbols] *= np.repeat([self.drive, self.faint], (self.plastic, self.fixed))
        recurrent = w_hidden[symbols : symbols + hidden]
        recurrent[: self.plastic, : self.plastic] = self.gain * ring(self.plastic)
        recurrent[self.plastic :, self.plastic :] = ring(self.fixed)
        w_output = random.standard_normal((hidden, symbols), np.float32)
        w_output *= self.readout / hidden**0.5
        w_output *= self.boosts()[:, None]
        return named(
            w_hidden, np.zeros(hidden, np.float32), w_output, np.zeros(symbols, np.float32)
        )
