"""Cuts the training text out of a file. Imports no NumPy, and reads no more than it needs."""

import codecs
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hcp.data import book
from hcp.errors import HcpError
from hcp.settings import BOOK, MAX_LENGTH, MAX_SYMBOLS, MAX_TEXT, Settings

CHUNK = 1 << 18
_NO_TEXT = re.compile("[\0\ud800-\udfff]")
_LISTED_MATCHES = 10
_PHRASE_ROOM = 4096  # how far white space may stretch a phrase across two chunks


class Corpus(NamedTuple):
    text: str
    truncated: bool  # whether the source goes on


def needs_book(settings: Settings) -> bool:
    """Whether the built-in excerpt is not enough."""
    excerpt = len(book.EXCERPT.replace("\n", settings.line_end))
    beyond = settings.length == "all" or settings.length > excerpt
    return settings.corpus == BOOK and (beyond or settings.start is not None)


def extract(settings: Settings, ebook: bytes = b"") -> Corpus:
    """The checked text that the settings describe. Pass the e-book if `needs_book`."""
    chunks: Iterable[str]
    if settings.corpus != BOOK:
        chunks = read_chunks(Path(settings.corpus), settings.encoding)
    elif needs_book(settings):
        chunks = [book.story(ebook)]
    else:
        chunks = [book.EXCERPT, "…"]
    limit = MAX_TEXT + 1 if settings.length == "all" else settings.length
    if settings.start is None:
        head = _take(iter(chunks), limit + 1)
    else:
        head = _from_phrase(iter(chunks), settings, limit + 1)
    head = head.replace("\n", settings.line_end)
    check(head[:limit], settings.prompt + 2, settings.corpus)
    return Corpus(head[:limit], len(head) > limit)


def describe(corpus: Corpus, settings: Settings) -> str:
    """A sentence that says how much of the file is used."""
    count, name = len(corpus.text), settings.corpus
    if settings.start is None and corpus.truncated:
        return f"Using only the first {count:,} characters of {name!r}. Raise `length` for more."
    if settings.start is None:
        return f"Using all {count:,} characters of {name!r}."
    if corpus.truncated:
        return f"Using only {count:,} characters of {name!r} from `start`. Raise `length` for more."
    return f"Using all {count:,} characters of {name!r} from `start` on."


def changes(corpus: Corpus, settings: Settings) -> list[str]:
    """A sentence for each way in which the text differs from its file."""
    if settings.corpus == BOOK:
        return []
    path = Path(settings.corpus)
    with path.open(encoding=settings.encoding, errors="replace", newline="") as file:
        raw = file.read(-1 if settings.start else 4 * len(corpus.text))
    unchanged = corpus.text in raw
    other_ends = set(re.findall("\r\n?|\n", raw)) - {settings.line_end}
    line_end = "LF" if settings.line_end == "\n" else "CRLF"

    sentences = []
    if raw.startswith("\ufeff") and not settings.start:
        sentences.append("The text's byte order mark was dropped.")
    if other_ends and not unchanged:
        sentences.append(f"The text's line ends became {line_end}.")
    if not unchanged and not unicodedata.is_normalized("NFC", raw):
        sentences.append("The text's accents were composed.")
    if codecs.lookup(settings.encoding).name != "utf-8":
        sentences.append("The text's encoding became UTF-8.")
    return sentences


def check(text: Sequence[Any], shortest: int, name: str) -> None:
    """Refuse a text that is too short, or over a limit."""
    if not text:
        raise HcpError(f"The corpus {name!r} is empty.")
    if len(text) < shortest:
        raise HcpError(
            f"The corpus {name!r} is too short: {len(text)} characters, where {shortest} are "
            "needed. Use a longer text, or change `length` or `prompt`."
        )
    if len(text) > MAX_TEXT:
        raise HcpError(
            f"The corpus {name!r} is over the limit of {MAX_TEXT:,} characters. Lower `length`."
        )
    if len(set(text)) > MAX_SYMBOLS:
        raise HcpError(
            f"The corpus {name!r} has a vocabulary of {len(set(text)):,} symbols, over the limit "
            f"of {MAX_SYMBOLS:,}. Lower `length`."
        )


def check_trainable(length: int) -> None:
    """Refuse a length that only `memorise` can train on."""
    if length > MAX_LENGTH:
        raise HcpError(
            f"The text is over the limit of {MAX_LENGTH:,} characters. Lower `length`, or use "
            f"`hcp memorise`, which takes {MAX_TEXT:,}."
        )


def normalise(text: str) -> str:
    """Typed text in the form that a file's text gets: composed accents and LF line ends."""
    return unicodedata.normalize("NFC", re.sub("\r\n?", "\n", text))


def read_chunks(path: Path, encoding: str) -> Iterator[str]:
    """The file's text with LF line ends, composed accents and no byte order mark."""
    not_text = HcpError(
        f"The file {str(path)!r} is binary, or is not {encoding} text. "
        "If it is text, set `encoding`, for example to utf-16 or cp1252."
    )
    try:
        with path.open(encoding=encoding) as file:
            held = file.read(1).removeprefix("\ufeff")
            while chunk := file.read(CHUNK):
                if _NO_TEXT.search(held + chunk):
                    raise not_text
                # The end waits for the next chunk, which may begin with its accents.
                text = unicodedata.normalize("NFC", held + chunk)
                held = text[-32:]
                yield text[:-32]
            yield held
    except UnicodeError:
        raise not_text from None
    except FileNotFoundError:
        raise HcpError(f"The file {str(path)!r} is missing: it does not exist.") from None
    except OSError as error:
        raise HcpError(f"Cannot read the file {str(path)!r}: {error.strerror}.") from None


def _take(chunks: Iterator[str], count: int) -> str:
    text = ""
    while len(text) < count and (chunk := next(chunks, None)) is not None:
        text += chunk
    return text[:count]


def _matches(chunks: Iterator[str], phrase: str, count: int) -> Iterator[tuple[int, str]]:
    """Each match's line number and the `count` characters from it. Any white space matches any."""
    pattern = re.compile(r"\s+".join(map(re.escape, phrase.split())))
    ahead = max(count, len(phrase) + _PHRASE_ROOM)
    window, line = "", 1
    for chunk in itertools.chain(chunks, [None]):
        window += chunk or ""
        settled = len(window) if chunk is None else max(0, len(window) - ahead)
        position = 0
        while (match := pattern.search(window, position)) and match.start() < settled:
            yield line + window.count("\n", 0, match.start()), window[match.start() :][:count]
            position = match.start() + 1
        line += window.count("\n", 0, settled)
        window = window[settled:]


def _from_phrase(chunks: Iterator[str], settings: Settings, count: int) -> str:
    """The `count` characters from the one match of `start`, or from its chosen `occurrence`."""
    phrase, occurrence = normalise(settings.start or ""), settings.occurrence
    matches = _matches(chunks, phrase, max(count, len(phrase) + 30))
    skipped = (occurrence or 1) - 1
    found = list(itertools.islice(matches, skipped, occurrence or _LISTED_MATCHES))
    if not found:
        raise HcpError(
            f"There is no match number {occurrence or 1} for `start` = {phrase!r} in "
            f"{settings.corpus!r}."
        )
    if len(found) > 1:
        listed = "; ".join(
            f"{n}: line {line}, {text[: len(phrase) + 30]!r}"
            for n, (line, text) in enumerate(found, 1)
        )
        raise HcpError(
            f"`start` = {phrase!r} has several matches. The first are {listed}. "
            "Choose one with `occurrence`, or give a longer phrase."
        )
    return found[0][1][:count]
