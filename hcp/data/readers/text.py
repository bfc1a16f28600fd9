"""What the readers of text files share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hcp.data.corpus import read_chunks
from hcp.errors import HcpError

MAX_BYTES = 200_000_000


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


def passed_over(lines: Mapping[Any, object]) -> list[str]:
    """A sentence that counts these lines, given by number, and quotes the first and last few."""
    numbers = list(lines)
    quoted = ", ".join(f"line {n} ({str(lines[n])[:40]!r})" for n in numbers[:3] + numbers[3:][-2:])
    if len(lines) > 5:
        return [f"Passed over {len(lines):,} lines, among them {quoted}."]
    return [f"Passed over {quoted}."] if lines else []
