"""What a command reads and prints: its text file, standard input and standard output."""

import argparse
import contextlib
import logging
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from hcp.data import book
from hcp.data.corpus import changes, describe, extract, needs_book
from hcp.data.downloads import fetch
from hcp.data.readers.text import MAX_BYTES, read_text
from hcp.errors import HcpError
from hcp.settings import Settings

log = logging.getLogger(__name__)
_READ = ("corpus", "data", "input", "model", "embeddings", "resume", "weights")


class Passage(NamedTuple):
    """The text that a command works on."""

    text: Any  # a string, a list of tokens, or a list of separate sequences of either kind
    origin: dict[str, object]  # the settings that cut it out, to store with a model
    changes: list[str]  # sentences on how it differs from its file


class Division(NamedTuple):
    """How files are divided into sequences, and those into symbols."""

    separate: bool = False
    lines: bool = False
    tokens: bool = False

    @classmethod
    def of(cls, run: Any) -> "Division":
        """The one that a model was trained with."""
        lines = bool(run.sequences) and not run.whole_files and "\n" not in run.vocabulary
        return cls(bool(run.sequences), lines, not isinstance(run.prompt, str))


def read_passage(
    settings: Settings, arguments: argparse.Namespace, division: Division | None = None
) -> Passage:
    """Cut the text out of its file, and say how much of that is used."""
    division = division or Division()
    if division.separate:
        return _read_separate(settings, arguments, division)
    if getattr(arguments, "more", None):
        raise HcpError("This model is of one text, so give it one file.")
    ebook = fetch(book.SOURCE, settings.data_dir) if needs_book(settings) else b""
    corpus = extract(settings, ebook)
    named = settings.replace(corpus="-") if arguments.piped == "corpus" else settings
    log.info("%s", describe(corpus, named))
    if division.tokens:
        return Passage(corpus.text.split(), named.select("text"), [])
    return Passage(corpus.text, named.select("text"), changes(corpus, settings))


def _read_separate(
    settings: Settings, arguments: argparse.Namespace, division: Division
) -> Passage:
    for key in ("start", "occurrence", "length", "data_dir"):
        if key in arguments:
            raise HcpError(f"`{key}` is for one text. Separate sequences are read whole.")
    paths = [settings.corpus, *getattr(arguments, "more", [])]
    texts: list[Any] = [read_text(Path(path), settings.encoding) for path in paths]
    if division.lines:
        texts = [line for text in texts for line in text.split("\n") if line.strip()]
    if division.tokens:
        texts = [text.split() for text in texts]
    else:
        texts = [text.replace("\n", settings.line_end) for text in texts]
    log.info("Using %s separate sequences.", f"{len(texts):,}")
    named = settings.replace(corpus="-") if arguments.piped == "corpus" else settings
    return Passage(texts, named.select("text") | {"length": "all"}, [])


@contextlib.contextmanager
def standard_input(arguments: argparse.Namespace) -> Iterator[None]:
    """Put a copy of standard input in the place of a `-`, since a reader may go through twice."""
    dashes = [key for key in _READ if str(getattr(arguments, key, "")) == "-"]
    arguments.piped = dashes[0] if dashes else None
    if str(getattr(arguments, "output", "")) == "-":
        raise HcpError("`-o` should name a file. Only inputs can be -.")
    if len(dashes) > 1:
        raise HcpError("Only one input can be -, for standard input.")
    if "-" in getattr(arguments, "more", []):
        raise HcpError("Of several files, only the first can be -, for standard input.")
    if not dashes:
        yield
        return
    content = sys.stdin.buffer.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise HcpError(f"Standard input is over the limit of {MAX_BYTES // 10**6} MB.")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "stdin")
        copy.write_bytes(content)
        setattr(arguments, dashes[0], type(getattr(arguments, dashes[0]))(copy))
        try:
            yield
        except HcpError as error:
            raise HcpError(str(error).replace(str(copy), "-")) from None


def write_out(content: str | bytes) -> None:
    """Print all of this, or fail. An unbuffered stream may take only a part, and say nothing."""
    rest = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        while rest:
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        pass  # as after `| head`: the reader has all that it wants
    except OSError as error:
        raise HcpError(f"Cannot write the output: {error.strerror}.") from None
