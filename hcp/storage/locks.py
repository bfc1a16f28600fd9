"""Locks that end with their process, however it ends. Imports no NumPy.

They are POSIX record locks, which NFS, Lustre and GPFS honour across nodes. On GPFS, `flock` holds
only within one node.
"""

import errno
import fcntl
import logging
import os
import threading
import time
from pathlib import Path
from typing import Self

from hcp.errors import HcpError

log = logging.getLogger(__name__)
# A record lock belongs to a whole process, so within one these keep its holders apart.
_IN_THIS_PROCESS: dict[Path, threading.Lock] = {}


class Lock:
    """The lock file at a path. It is held until it is closed."""

    def __init__(self, path: Path, own: threading.Lock) -> None:
        self.own = own
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self.file = path.open("ab")
        except OSError as error:
            own.release()
            raise HcpError(f"Cannot write {path}: {error.strerror}.") from None

    def sign(self) -> None:
        """Put this process's number in the file, for those that wait."""
        self.file.truncate(0)
        self.file.write(str(os.getpid()).encode())
        self.file.flush()

    def close(self) -> None:
        if not self.file.closed:
            self.file.close()
            self.own.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def lock(path: Path, wait: bool) -> Lock | None:
    """Take the lock. None if another has it and `wait` is false."""
    own = _IN_THIS_PROCESS.setdefault(path.resolve(), threading.Lock())
    if not own.acquire(blocking=wait):
        return None
    held = Lock(path, own)
    try:
        fcntl.lockf(held.file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EAGAIN):
            held.close()
            return None
        log.warning("%s has no file locks: start only one run at a time there.", path.parent)
    return held


def wait_for(path: Path) -> Lock:
    """Take the lock, once it is free."""
    held = lock(path, wait=True)
    assert held is not None
    return held


def end_with_parent() -> None:
    """End this process once its parent has ended, so that it works on and locks nothing alone."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, args=[os.getppid()], daemon=True).start()
