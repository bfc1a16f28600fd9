"""This machine's cores, memory and NVIDIA cards, found with neither NumPy nor CuPy.

`python -m hcp.backends.devices` prints the package extra that suits the driver, or nothing.
"""

import contextlib
import ctypes
import functools
import importlib.util
import logging
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hcp.errors import HcpError
from hcp.storage.locks import Lock, lock

log = logging.getLogger(__name__)
_NO_DEVICE, _MAJOR, _MINOR = 100, 75, 76  # CUDA's numbers for an error and two attributes
_OLDEST_FOR_13 = (7, 5)  # CUDA 13 compiles for no lower compute capability


def cores() -> int:
    """The cores that this process may use. OMP_NUM_THREADS caps them, as it does for BLAS."""
    allowed = os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        allowed = len(os.sched_getaffinity(0))
    cap = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(allowed, int(cap))) if cap.isdigit() else allowed


@functools.cache
def host_memory() -> int:
    """Bytes of physical memory, or the container's limit if that is lower."""
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    cgroup = Path("/sys/fs/cgroup/memory.max")
    limit = cgroup.read_text().strip() if cgroup.exists() else "max"
    return physical if limit == "max" else min(physical, int(limit))


class Driver(NamedTuple):
    cuda: int  # the major version that it supports, or 0 without a driver
    cards: tuple[str, ...]  # UUIDs, in CUDA's order
    failure: int = 0  # CUDA's error code
    needs_12: bool = False  # whether a card is too old for CUDA 13


@functools.cache
def driver() -> Driver:
    """What the NVIDIA driver says of itself and its cards."""
    try:
        library = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return Driver(0, ())
    version, count = ctypes.c_int(), ctypes.c_int()
    library.cuDriverGetVersion(ctypes.byref(version))
    failure = library.cuInit(0) or library.cuDeviceGetCount(ctypes.byref(count))
    # Only the second version tells the parts of a divided card apart, and old drivers lack it.
    get_uuid = getattr(library, "cuDeviceGetUuid_v2", None) or library.cuDeviceGetUuid
    cards = []
    needs_12 = False
    for ordinal in range(count.value):
        card, uuid = ctypes.c_int(), ctypes.create_string_buffer(16)
        library.cuDeviceGet(ctypes.byref(card), ordinal)
        get_uuid(uuid, card)
        cards.append(uuid.raw.hex())
        major, minor = ctypes.c_int(), ctypes.c_int()
        library.cuDeviceGetAttribute(ctypes.byref(major), _MAJOR, card)
        library.cuDeviceGetAttribute(ctypes.byref(minor), _MINOR, card)
        needs_12 |= (major.value, minor.value) < _OLDEST_FOR_13
    failure = 0 if failure == _NO_DEVICE else failure
    return Driver(version.value // 1000, tuple(cards), failure, needs_12)


def obstacle(conda: bool = False) -> str | None:
    """Why no card can be used here, or None if one can."""
    found = driver()
    if not found.cuda:
        return "no NVIDIA driver was found"
    if found.failure:
        return f"the NVIDIA driver fails with CUDA error {found.failure} (see nvidia-smi)"
    if not found.cards:
        return "the NVIDIA driver sees no card (see nvidia-smi and CUDA_VISIBLE_DEVICES)"
    oldest = 13 if conda else 12
    if found.cuda < oldest:
        return f"the NVIDIA driver is older than CUDA {oldest}"
    if conda and found.needs_12:
        return "the card is too old for the conda environment's CUDA 13 (leave out --use-conda)"
    if not conda and not has_cupy():
        return f"CuPy is not installed (run `make setup`, or install hcp's extra `{extra()}`)"
    if not conda and extra() == "cuda12" and _has_cupy_for_13():
        return (
            "the installed CuPy is for CUDA 13, and this card or driver needs CUDA 12 (remove "
            ".venv and run `make setup`, or install hcp's extra `cuda12` in a new environment)"
        )
    return None


def _has_cupy_for_13() -> bool:
    from importlib.metadata import distributions

    return any(distributions(name="cupy-cuda13x"))


def has_cupy() -> bool:
    return importlib.util.find_spec("cupy") is not None


def resolve(device: str, conda: bool = False) -> str:
    """Turn the `device` setting into `cpu` or `gpu`. With `conda`, a job brings its own CuPy."""
    if device == "cpu":
        return "cpu"
    reason = obstacle(conda)
    if reason is None:
        return "gpu"
    if device == "gpu":
        raise HcpError(f"`device` is gpu, but {reason}. Use a working GPU, or set device=cpu.")
    if driver().cards or driver().failure:
        log.warning("Training on the CPU, because %s.", reason)
    return "cpu"


_claimed: list[int] = []  # this process's one card, while it has any


@contextlib.contextmanager
def claimed_card() -> Iterator[int]:
    """The ordinal of a card that this user's other hcp processes do not get meanwhile.

    It is the card that this process has already, or else the first to be free.
    """
    if _claimed:
        yield _claimed[0]
        return
    ordinal, held = _first_free_card()
    with held:
        _claimed.append(ordinal)
        try:
            yield ordinal
        finally:
            _claimed.clear()


def _first_free_card() -> tuple[int, Lock]:
    # Not in TMPDIR, which schedulers set anew for each job.
    paths = [Path("/tmp", f"hcp-{os.getuid()}-{uuid}.lock") for uuid in driver().cards]
    announced = False
    while True:
        for ordinal, path in enumerate(paths):
            held = lock(path, wait=False)
            if held is not None:
                held.sign()
                return ordinal, held
        if not announced:
            log.warning(
                "Waiting for a GPU, until one of these hcp processes has finished training: %s. "
                "To train on the CPU instead, set device=cpu.",
                ", ".join(path.read_text() for path in paths),
            )
            announced = True
        time.sleep(0.2)


def extra() -> str:
    """The package extra that installs CuPy for this driver, or an empty string."""
    found = driver()
    if found.cuda < 12:
        return ""
    return "cuda12" if found.cuda == 12 or found.needs_12 else "cuda13"


if __name__ == "__main__":
    print(extra())
