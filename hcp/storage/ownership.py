"""The one rule for users' files: hcp replaces a file only if it is as hcp left it.

Any other file is first moved aside, as `<name>.kept.<suffix>`. So whatever hcp cannot prove to be
its own counts as the user's. The proof is the file's hash. For a folder that hcp manages, the hash
is in a **receipt**, in that folder's `.receipts`. A file that the user names has no such folder,
and ends in its own hash, the **seal**. Imports no NumPy.
"""

import contextlib
import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from hcp.errors import HcpError
from hcp.storage.files import is_writable, write_bytes
from hcp.storage.hashes import file_digest

log = logging.getLogger(__name__)
_SEAL = "<!-- hcp {:.16} -->\n"  # a comment in SVG, and after the end of what PNG and zip read
SEAL_BYTES = len(_SEAL.format("0" * 16))


def is_as_left(path: Path, folder: Path | None = None) -> bool:
    """Whether this file is as hcp left it: by its receipt in this folder, or else by its seal."""
    if folder:
        return read_receipt(path, folder).get("written") == file_digest(path)
    with path.open("rb") as file:
        expected = _seal_of(file, path.stat().st_size - SEAL_BYTES)
        return file.read() == expected


def keep_aside(path: Path, folder: Path | None = None) -> Path | None:
    """Move a user's file out of the way, and return its new name. Leave one of hcp's."""
    if not path.exists() or not path.stat().st_size or is_as_left(path, folder):
        return None
    return path.rename(free_name(path, "kept"))


def report_kept(path: Path, kept: Path) -> None:
    """Tell the user of a file that was moved aside, unless hcp has made the very same again."""
    if path.is_file() and kept.is_file() and file_digest(path) == file_digest(kept):
        kept.unlink()
    else:
        log.warning("%s was not as hcp left it. It is kept as %s.", path, kept.name)


@contextlib.contextmanager
def make_way(path: Path, folder: Path | None = None, force: bool = False) -> Iterator[None]:
    """Keep a user's file at this path, while the block writes a new one there."""
    kept = None if force else keep_aside(path, folder)
    try:
        yield
    finally:
        if kept:
            report_kept(path, kept)


def check_output(
    path: Path, kind: str, is_kind: Callable[[Path], bool], force: bool, inputs: Iterable[Path] = ()
) -> None:
    """Before any work, refuse an output that cannot be written, or that looks like a mistake."""
    if not is_writable(path.parent):
        raise HcpError(f"Cannot write {path}: {path.parent} is not a writable folder.")
    if not path.exists():
        return
    if not path.is_file():
        raise HcpError(f"Cannot write {path}: it is a folder or a device.")
    if any(holds(path, given) for given in inputs):
        raise HcpError(f"Cannot write {path}: it is the input file.")
    if not force and path.stat().st_size and not is_kind(path):
        raise HcpError(
            f"Cannot write {path}: it exists, and is not {kind}. "
            "Choose another name, or replace it with --force (in Python, force=True)."
        )


def holds(path: Path, other: Path) -> bool:
    """Whether `other` is this file under any name, or lies within this folder."""
    if not path.exists() or not other.exists():
        return False
    return any(map(path.samefile, [other, *other.resolve().parents]))


def free_name(path: Path, word: str) -> Path:
    """The path, or if it is taken one beside it: `a.word.npz`, then `a.word-2.npz`."""
    candidate, number = path, 0
    while candidate.exists():
        number += 1
        mark = word if number == 1 else f"{word}-{number}"
        candidate = path.with_name(f"{path.stem}.{mark}{path.suffix}")
    return candidate


def read_receipt(path: Path, folder: Path) -> dict[str, Any]:
    """What was noted of a file in this folder. It is empty if the receipt is missing or damaged."""
    try:
        return dict(json.loads(_receipt_path(path, folder).read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def write_receipt(path: Path, folder: Path, written: str | None, **notes: Any) -> None:
    """Note a file in this folder. `written` is its hash as hcp wrote it, if hcp did."""
    write_bytes(_receipt_path(path, folder), json.dumps({"written": written, **notes}).encode())


def _receipt_path(path: Path, folder: Path) -> Path:
    return folder / ".receipts" / f"{path.relative_to(folder)}.json"


def append_seal(file: IO[bytes]) -> None:
    """End a file, which is open for reading too, with the hash of all that it holds."""
    file.write(_seal_of(file, file.seek(0, os.SEEK_END)))


def _seal_of(file: IO[bytes], size: int) -> bytes:
    """The seal for a file's first bytes, after which this leaves the file's position."""
    hashed = hashlib.sha256()
    file.seek(0)
    while size > 0 and (chunk := file.read(min(size, 1 << 20))):
        hashed.update(chunk)
        size -= len(chunk)
    return _SEAL.format(hashed.hexdigest()).encode()
