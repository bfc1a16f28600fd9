"""Synthesis: memorising a short sound, a frame of 20 ms at a step, and playing it back."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from hcp.data.readers.sound import Sound, as_sound, read_sound
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.tasks.model import Candidates, Tally, TaskModel
from hcp.tasks.sequences import Data, Sequences
from hcp.validation import whole_number

FRAMES_A_SECOND = 50
MAX_SECONDS = 120  # of a sound to learn
MAX_SAMPLES = 10**8  # that a model plays
FRAMES_A_SPECTRUM = 4  # 80 ms, which tell neighbouring notes apart


def silence(data: Data) -> Candidates:
    """The baseline that plays nothing."""
    yield {}, lambda part: playback_error(np.zeros_like, part)


class Synthesiser(TaskModel):
    task = "sound"
    form = "(rate, samples)"
    metric = "spectral error of the playback"
    lower_is_better = True
    real = True
    baseline = staticmethod(silence)
    takes = ("--steps",)

    @classmethod
    def read(cls, path: Path, settings: Settings) -> Sound:
        return read_sound(path)

    @classmethod
    def prepare(cls, raw: Any, settings: Settings) -> Data:
        """As with a memorised text, nothing is held out: all three parts are the whole sound."""
        rate, samples = as_sound(*raw)
        width = max(1, rate // FRAMES_A_SECOND)
        if len(samples) < 3 * width:
            raise HcpError(
                f"The sound is too short: {len(samples)} samples, where {3 * width} "
                f"({3 * width / rate:.2g} seconds) are needed."
            )
        if len(samples) > MAX_SECONDS * rate:
            raise HcpError(f"The sound is over the limit of {MAX_SECONDS} seconds.")
        frames = np.pad(samples, (0, -len(samples) % width)).reshape(-1, width)
        scale = np.sqrt(np.mean(frames**2))
        if not 0 < scale < np.inf:
            raise HcpError("The sound is silent, or its samples are too large.")
        whole = Sequences.joined([frames[:-1] / scale], [frames[1:] / scale])
        codec = {"rate": int(rate), "scale": float(scale), "samples": len(samples)}
        codec["first"] = whole.inputs[0].tolist()
        return Data(whole.passages(settings.passage), whole, whole, width, codec)

    def widths(self) -> tuple[int, int]:
        return len(self.codec["first"]), len(self.codec["first"])

    def tally(self, part: Sequences) -> Tally:
        return playback_error(self.stepper(), part)

    def one_step_error(self, part: Sequences) -> float:
        """The error of each frame when the true ones before it are given, relative to the sound."""
        return float(np.sqrt(np.mean((self.outputs(part, lambda y, _: y) - part.targets) ** 2)))

    def test(self, data: Data) -> None:
        super().test(data)
        self.record["one_step_error"] = self.one_step_error(data.test)

    def facts(self) -> dict[str, Any]:
        facts = super().facts()
        if "one_step_error" not in self.record:  # the first release scored the waveform
            facts["scored by"] = "error of the playback, relative to the sound"
        return facts

    def play(self, samples: int | None = None) -> Sound:
        """Play the sound from its first frame alone, feeding the network its own output."""
        first, wanted = np.array(self.codec["first"]), self.codec["samples"]
        samples = whole_number("samples", wanted if samples is None else samples, 1, MAX_SAMPLES)
        return self._sound(free_run(self.stepper(), first, samples // len(first)), samples)

    def sound_of(self, part: Sequences) -> Sound:
        """The sound that the model was fitted to."""
        return self._sound(part.targets, self.codec["samples"])

    def _sound(self, later_frames: np.ndarray, samples: int) -> Sound:
        scaled = np.append(self.codec["first"], later_frames)[:samples]
        return Sound(self.codec["rate"], scaled * self.codec["scale"])

    def answer(self, path: Path | None, steps: int | None, seed: int) -> bytes:
        samples = steps * len(self.codec["first"]) if steps else None
        return self.play(samples).wav()


def free_run(step: Callable[[np.ndarray], np.ndarray], first: np.ndarray, count: int) -> np.ndarray:
    """The frames after `first`, each made by `step` from the one before."""
    frames = [first]
    for _ in range(count):
        frames.append(np.clip(step(frames[-1][None])[0], -1e6, 1e6))
    return np.array(frames[1:])


def playback_error(step: Callable[[np.ndarray], np.ndarray], part: Sequences) -> Tally:
    """The spectra's difference as a share of their sum: 0 is perfect, and silence has the worst, 1.

    An error of the waveform would rank silence above the right notes slightly out of phase.
    """
    played = _spectra(free_run(step, part.inputs[0], len(part.targets)))
    true = _spectra(part.targets)
    return Tally(np.array([abs(played - true).sum()]), np.array([(played + true).sum()]))


def _spectra(frames: np.ndarray) -> np.ndarray:
    width = frames.shape[1]
    span = FRAMES_A_SPECTRUM * width
    pieces = np.lib.stride_tricks.sliding_window_view(np.pad(frames.ravel(), span // 2), span)
    return abs(np.fft.rfft(pieces[::width] * np.hanning(span)))
