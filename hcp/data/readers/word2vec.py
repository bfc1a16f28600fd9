"""Word vectors as text: word2vec's line `count width`, which GloVe lacks, then a word a line."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from hcp.data.corpus import read_chunks
from hcp.data.readers.text import fields
from hcp.errors import HcpError
from hcp.storage.files import write_bytes
from hcp.storage.ownership import check_output


def _lines(path: Path, encoding: str) -> Iterator[str]:
    rest = ""
    for chunk in read_chunks(path, encoding):
        *lines, rest = (rest + chunk).split("\n")
        yield from lines
    yield rest


def read_vectors(path: Path, wanted: Collection[str], encoding: str) -> dict[str, np.ndarray]:
    """The vectors of these lower-case words: from that very spelling, or else from the first."""
    lines = enumerate(_lines(path, encoding), 1)
    filled: Iterator[tuple[int, str]] = ((n, s.strip(" \t")) for n, s in lines if s.strip())
    first = next(filled, (1, ""))
    heading = fields(first[1])
    if len(heading) == 2 and all(re.fullmatch("[0-9]{1,10}", field) for field in heading):
        announced, width = map(int, heading)
    else:
        announced, width, filled = None, len(heading) - 1, itertools.chain([first], filled)

    vectors: dict[str, np.ndarray] = {}
    count = 0
    for number, line in filled:
        count += 1
        word = re.split("[ \t]", line, maxsplit=1)[0]
        if word in wanted or (word.lower() in wanted and word.lower() not in vectors):
            numbers = fields(line)[1:]
            if len(numbers) > width > 0 and not re.fullmatch(r"[-+.\deE]+", numbers[0]):
                continue  # a phrase that begins with the word
            try:
                vector = np.array(numbers, np.float32).reshape(max(width, 1))
                vectors[word.lower()] = np.asarray_chkfinite(vector)
            except ValueError:
                raise HcpError(f"Line {number} of {path} lacks {width} numbers.") from None
    if announced not in (None, count):
        raise HcpError(f"{path} announces {announced} words and has {count}.")
    if not vectors:
        raise HcpError(f"{path} has none of the training words.")
    return vectors


def check_vectors_output(path: Path, force: bool, inputs: Iterable[Path] = ()) -> None:
    def holds_vectors(path: Path) -> bool:
        """Only those that hcp exported, which begin with the unknown word."""
        with path.open("rb") as file:
            return re.match(rb"\d+ \d+\n<unk> ", file.read(64)) is not None

    check_output(path, "exported word vectors", holds_vectors, force, inputs)


def write_vectors(path: Path, vectors: Mapping[str, np.ndarray]) -> None:
    lines = [f"{len(vectors)} {len(next(iter(vectors.values())))}"]
    lines += [
        " ".join([word.replace(" ", "_"), *map(str, vector)]) for word, vector in vectors.items()
    ]
    write_bytes(path, "\n".join([*lines, ""]).encode())
