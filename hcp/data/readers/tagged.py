"""Sentences with a tag for each word: SNIPS's layout, or CoNLL columns."""

import logging
import re
import statistics
from pathlib import Path

from hcp.data.readers.text import fields, passed_over, read_text
from hcp.errors import HcpError

log = logging.getLogger(__name__)
Sentence = tuple[list[str], list[str]]  # words and tags
PARTS = ("train", "valid", "test")
_TAG = re.compile(r"O|[BIESLUM]-\S+")
_CHUNK = re.compile(r"O|.-(ADJP|ADVP|CONJP|INTJ|LST|NP|PP|PRT|SBAR|UCP|VP)")  # as in CoNLL-2003


def read_tagged(path: Path, encoding: str, column: str | None = None) -> list[list[Sentence]]:
    """The sentences of a file or a folder: in three parts if the folder has them, else in one."""
    if not path.is_dir():
        return [_conll(path, encoding, column)]
    if column:
        raise HcpError(f"`column` has no meaning for the folder {path}.")
    folders = [path] if (path / "seq.in").exists() else [path / part for part in PARTS]
    return [_parallel(folder, encoding) for folder in folders]


def check_sentence(words: list[str], tags: list[str], where: str) -> Sentence:
    if len(words) != len(tags) or not len(words):
        raise HcpError(f"{where} has {len(words)} words and {len(tags)} tags.")
    for tag in tags:
        if not _TAG.fullmatch(tag):
            raise HcpError(f"{where} has the tag {tag!r}. Tags are O, or like B-city and I-city.")
    return words, tags


def _parallel(folder: Path, encoding: str) -> list[Sentence]:
    words = read_text(folder / "seq.in", encoding).rstrip().split("\n")
    tags = read_text(folder / "seq.out", encoding).rstrip().split("\n")
    if len(words) != len(tags):
        raise HcpError(f"In {folder}, seq.in has {len(words)} lines and seq.out {len(tags)}.")
    pairs = enumerate(zip(map(fields, words), map(fields, tags), strict=True), 1)
    return [check_sentence(*pair, f"Line {n} in {folder}") for n, pair in pairs if any(pair)]


def _conll(path: Path, encoding: str, column: str | None) -> list[Sentence]:
    """Reads a word from each line. A blank line ends a sentence."""
    lines = read_text(path, encoding).split("\n")
    rows = [fields(line) for line in lines]
    if 2 * sum("\t" in line for line in lines) > sum(map(bool, rows)):
        rows = [[cell.strip(" ") for cell in line.rstrip("\t ").split("\t")] for line in lines]
    usual = [row for row in rows if any(row) and not row[0].startswith("#")] or [[""]]
    width = max(2, statistics.mode(map(len, usual)))
    word, tag = _columns(path, [row for row in usual if len(row) == width], width, column)

    sentences: list[Sentence] = [([], [])]
    skipped = {}
    for n, row in enumerate(rows, 1):
        tagged = len(row) == width and _TAG.fullmatch(row[tag])
        comment = lines[n - 1].startswith("#") and not (tagged and word == 0 and "=" not in row[1:])
        heading = row is usual[0] and len(usual) > 1 and not any(map(_TAG.fullmatch, row))
        if not any(row):
            sentences.append(([], []))
        elif comment or heading or row[0] == "-DOCSTART-":
            skipped[n] = lines[n - 1]
        elif len(row) != width:
            raise HcpError(
                f"Line {n} of {path} has {len(row)} columns, and should have {width}. "
                "A word may hold a space only if tabs separate the columns."
            )
        else:
            check_sentence([row[word]], [row[tag]], f"Line {n} of {path}")
            sentences[-1][0].append(row[word])
            sentences[-1][1].append(row[tag])
    said = [f"In {path}, column {word + 1} has the words and column {tag + 1} their tags."]
    if skipped:
        said += [*passed_over(skipped), "Each was taken for a heading or a comment."]
    log.log(logging.WARNING if skipped else logging.INFO, "%s", " ".join(said))
    return [sentence for sentence in sentences if sentence[0]]


def _columns(path: Path, rows: list[list[str]], width: int, chosen: str | None) -> tuple[int, int]:
    """The positions of the words and of the tags."""

    def share(n: int, pattern: re.Pattern[str]) -> float:
        return sum(bool(pattern.fullmatch(row[n])) for row in rows) / max(len(rows), 1)

    tags = [n for n in range(width) if share(n, _TAG) > 0.5] or [width - 1]
    if len(tags) > 1 and share(tags[0], _CHUNK) == 1 and share(tags[0], re.compile("O")) < 1:
        del tags[0]
    if chosen is not None:
        tags = [n for n in range(width) if str(n + 1) == chosen]
        if not tags:
            raise HcpError(f"For {path}, `column` should be the tags' number, from 1 to {width}.")
    if len(tags) > 1:
        numbers = " and ".join(str(n + 1) for n in tags)
        raise HcpError(f"In {path}, columns {numbers} hold tags. Set `column` to the one to learn.")
    others = [n for n in range(width) if n != tags[0]]
    numbered = len(others) > 1 and share(others[0], re.compile(r"\d+")) > 0.9
    return others[1] if numbered else others[0], tags[0]
