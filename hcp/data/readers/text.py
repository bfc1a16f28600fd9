"""Whole text files, and the words in them."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hcp.data.corpus import normalise, read_chunks
from hcp.errors import HcpError

MAX_BYTES = 200_000_000
# Scripts without spaces: Thai and Lao, Burmese, Khmer, Japanese kana, and Chinese characters.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\uff66-\uff9f"
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)


def check_size(path: Path) -> None:
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise HcpError(f"The file {str(path)!r} is over the limit of {MAX_BYTES // 10**6} MB.")


def read_text(path: Path, encoding: str) -> str:
    check_size(path)
    text = "".join(read_chunks(path, encoding))
    if not text.strip():
        raise HcpError(f"The file {str(path)!r} is empty.")
    return text


def fields(line: str) -> list[str]:
    """Only ASCII spaces and tabs separate: a no-break space is a part of its word."""
    return list(filter(None, line.replace("\t", " ").split(" ")))


def tokens(text: str, by_character: bool = True) -> list[str]:
    """Lower-case words, and punctuation marks. `by_character` splits scripts without spaces."""
    text = normalise(text).lower().translate(str.maketrans("\u2018\u2019\u201c\u201d", "''\"\""))
    alone = re.escape("".join(c for c in set(text) if unicodedata.category(c)[0] in "PS") + "'")
    if by_character:
        alone += UNSPACED
    return re.findall(rf"[^\s{alone}]+(?:'[^\s{alone}]+)*|-+|\S", text)


def passed_over(lines: Mapping[Any, Any]) -> list[str]:
    """A sentence that counts these lines, given by number, and quotes the first and last few."""
    if not lines:
        return []
    numbers = list(lines)
    quoted = [f"line {n} ({str(lines[n])[:40]!r})" for n in numbers[:3] + numbers[3:][-2:]]
    if len(lines) > len(quoted):
        return [f"Passed over {len(lines):,} lines, among them {', '.join(quoted)}."]
    return [f"Passed over {', '.join(quoted)}."]
