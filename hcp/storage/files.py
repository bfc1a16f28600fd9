"""Where hcp's files lie, how one is written whole, and its version stamp. Imports no NumPy."""

import contextlib
import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from hcp.errors import HcpError

PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package. A checkout has it beside the package.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parent
PUBLISHED = ROOT / "results" / "published"

FORMAT_VERSION = 1  # of the files that `docs/formats.md` describes
_HOST = re.sub(r"\W", "_", os.uname().nodename)[:64]
_SILENT_SECONDS = 86_400  # after which a writer on another host is taken for dead


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes this name only once it is complete and on the disk."""
    partial = path.parent / f".{os.urandom(8).hex()}.{_HOST}.{os.getpid()}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("x+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise HcpError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def clear_abandoned(folder: Path) -> None:
    """Remove the partial files of killed writers. A cluster job may still be writing its own."""
    for partial in folder.rglob(".*.*.*.partial"):
        host, process = partial.name.split(".")[-3:-1]
        with contextlib.suppress(OSError, ValueError):
            silent = time.time() - partial.stat().st_mtime > _SILENT_SECONDS
            if silent or (host == _HOST and _has_ended(int(process))):
                partial.unlink()


def _has_ended(process: int) -> bool:
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return True
    return False


def is_writable(folder: Path) -> bool:
    """Whether files can be made in this folder, once it exists."""
    nearest = next(p for p in (folder, *folder.absolute().parents) if os.access(p, os.F_OK))
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def stamp(metadata: Mapping[str, Any]) -> str:
    return json.dumps({"format_version": FORMAT_VERSION, **metadata})


def unstamp(record: str | bytes, path: Path) -> dict[str, Any]:
    metadata: dict[str, Any] = json.loads(record)
    version = metadata.pop("format_version")
    if version > FORMAT_VERSION:
        raise HcpError(
            f"{path} has format version {version}, which is newer than this hcp can read "
            f"({FORMAT_VERSION}). Upgrade hcp."
        )
    return metadata
