"""The texts to tune on, and others to time. None is copied here."""

import sysconfig
from pathlib import Path

import numpy as np

from hcp.data import book
from hcp.data.downloads import fetch

LENGTHS = (500, 5000, 12_450)
TUNED_FROM = 400_000  # the book's earlier characters are timed, and never tuned on


def moby_dick(data_dir: str | None) -> str:
    return book.story(fetch(book.SOURCE, data_dir)).replace("\n", "\r\n")


def unseen() -> dict[str, str]:
    """Of the longest length. The first two come with Python."""
    from pydoc_data.topics import topics

    code = Path(sysconfig.get_path("stdlib"), "calendar.py").read_text("utf-8")
    digits = "".join(map(str, np.random.default_rng(1).integers(10, size=LENGTHS[-1])))
    texts = {"Technical prose": topics["execmodel"] + topics["import"], "Source code": code}
    return {name: text[: LENGTHS[-1]] for name, text in texts.items()} | {"Random digits": digits}
