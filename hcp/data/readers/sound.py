"""WAV files, as one channel of samples between -1 and 1."""

import io
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile

from hcp.data.readers.text import check_size
from hcp.errors import HcpError
from hcp.validation import whole_number

_OPEN_ENDED = 0x7F00_0000  # a size from here on only means that the file was written to a pipe
_NO_SIZE = re.compile(rb"\A(RIFF.{8,200}?data)\0{4}", re.DOTALL)  # and so does 0


class Sound(NamedTuple):
    rate: int
    samples: np.ndarray

    def wav(self) -> bytes:
        file = io.BytesIO()
        whole = np.clip(np.round(self.samples * 2**15), -(2**15), 2**15 - 1).astype(np.int16)
        soundfile.write(file, whole, self.rate, format="WAV")
        return file.getvalue()


def as_sound(rate: Any, samples: Any) -> Sound:
    """Channels are averaged. Integers span their type's range, and Python's own are 16 bits."""
    stored = np.asarray(samples)
    samples = stored.astype(float, casting="same_kind")
    if stored.dtype.kind in "iu":
        bits = 8 * stored.itemsize
        if bits == 64:
            bits = 16 if (abs(samples) <= 2**15).all() else 32
        samples = samples / 2 ** (bits - 1) - (1 if stored.dtype.kind == "u" else 0)
    if samples.ndim not in (1, 2) or not np.isfinite(samples).all():
        raise HcpError("A sound's samples should be finite, as [sample] or [sample, channel].")
    mono = samples.mean(axis=1) if samples.ndim == 2 else samples
    return Sound(whole_number("rate", rate, 1, 10**6), mono)


def read_sound(path: Path) -> Sound:
    check_size(path)
    try:
        content = _NO_SIZE.sub(b"\\1\xff\xff\xff\xff", path.read_bytes())
        with soundfile.SoundFile(io.BytesIO(content)) as file:
            rate, samples, remarks = file.samplerate, file.read(), file.extra_info
    except (OSError, ValueError, soundfile.SoundFileError) as error:
        cause = getattr(error, "error_string", error)
        raise HcpError(f"Cannot read {path} as a WAV file: {cause}") from None
    announced = re.search(r"^data : (\d+) \(should be", remarks, re.MULTILINE)
    frames = re.search(r"^  Frames +: (\d+)", remarks, re.MULTILINE)  # which RF64 announces
    cut = announced and 0 < int(announced[1]) < _OPEN_ENDED
    if cut or (frames and len(samples) < int(frames[1]) < _OPEN_ENDED):
        raise HcpError(f"The WAV file {path} is cut short: it announces more samples than it has.")
    return as_sound(rate, samples)
