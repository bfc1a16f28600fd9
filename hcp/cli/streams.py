"""What a command reads and prints: its text file, standard input and standard output."""

import argparse
import contextlib
import logging
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hcp.data import book
from hcp.data.corpus import changes, describe, extract, needs_book
from hcp.data.downloads import fetch
from hcp.data.readers.text import MAX_BYTES
from hcp.errors import HcpError
from hcp.settings import Settings

log = logging.getLogger(__name__)
_READ = ("corpus", "data", "input", "model", "embeddings", "resume", "weights")


class Passage(NamedTuple):
    """The text that a command works on."""

    text: str
    origin: dict[str, object]  # the settings that cut it out, to store with a model
    changes: list[str]  # sentences on how it differs from its file


def read_passage(settings: Settings, arguments: argparse.Namespace) -> Passage:
    """Cut the text out of its file, and say how much of that is used."""
    ebook = fetch(book.SOURCE, settings.data_dir) if needs_book(settings) else b""
    corpus = extract(settings, ebook)
    named = settings.replace(corpus="-") if arguments.piped == "corpus" else settings
    log.info("%s", describe(corpus, named))
    return Passage(corpus.text, named.select("text"), changes(corpus, settings))


@contextlib.contextmanager
def standard_input(arguments: argparse.Namespace) -> Iterator[None]:
    """Put a copy of standard input in the place of a `-`, since a reader may go through twice."""
    dashes = [key for key in _READ if str(getattr(arguments, key, "")) == "-"]
    arguments.piped = dashes[0] if dashes else None
    if str(getattr(arguments, "output", "")) == "-":
        raise HcpError("`-o` should name a file. Only inputs can be -.")
    if len(dashes) > 1:
        raise HcpError("Only one input can be -, for standard input.")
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
