"""The applications' data, written in the formats that users bring. `docs/tasks.md` has credits."""

import io
import itertools
from collections.abc import Mapping

import numpy as np

from hcp.data import book
from hcp.data.readers.sound import Sound
from hcp.data.readers.tagged import PARTS
from hcp.errors import HcpError

Files = dict[str, bytes]
# A scale up and down, in semitones. A note that comes twice is a conflict, as in a text.
NOTES = (0, 2, 4, 5, 7, 9, 7, 5, 4, 2, 0, -1)


def write(name: str, downloads: Mapping[str, bytes]) -> Files:
    """An example's files. Without its downloads, they are a tiny stand-in for the smoke run."""
    try:
        return _WRITERS[name](downloads)
    except ImportError as error:
        raise HcpError(f"{error}. Install the extra `applications`.") from None


def _sunspots(_: Mapping[str, bytes]) -> Files:
    from statsmodels.datasets import sunspots

    return {"data": sunspots.load_pandas().data.to_csv(index=False).encode()}


def _melody(_: Mapping[str, bytes]) -> Files:
    rate = 8000
    time = np.arange(int(0.16 * rate)) / rate
    envelope = np.minimum(1, 200 * time) * np.minimum(1, 100 * time[::-1]) * np.exp(-10 * time)
    notes = [np.sin(2 * np.pi * 392 * 2 ** (note / 12) * time) * envelope / 2 for note in NOTES]
    return {"data": Sound(rate, np.concatenate(notes)).wav()}


def _digits(_: Mapping[str, bytes]) -> Files:
    from sklearn.datasets import load_digits

    digits, file = load_digits(), io.BytesIO()
    np.savez(file, sequences=digits.images, labels=digits.target)
    return {"data": file.getvalue()}


def _book(downloads: Mapping[str, bytes]) -> Files:
    ebook = downloads.get(book.SOURCE.name)
    return {"data": (book.story(ebook) if ebook else book.EXCERPT).encode()}


def _snips(downloads: Mapping[str, bytes]) -> Files:
    if downloads:
        return {name.replace("snips", "data"): content for name, content in downloads.items()}
    requests = list(itertools.product(("play", "find", "add"), ("red", "slow", "old", "new")))
    words = "".join(f"{verb} the {kind} song\n" for verb, kind in requests).encode()
    files = {"seq.in": words, "seq.out": b"O O B-kind I-kind\n" * len(requests)}
    return {f"data/{part}/{name}": content for part in PARTS for name, content in files.items()}


_WRITERS = {
    "sunspots": _sunspots,
    "melody": _melody,
    "digits": _digits,
    "moby-dick": _book,
    "snips": _snips,
}
