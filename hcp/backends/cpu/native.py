"""The compiled kernels, kept in a file. It loads far faster than Numba can be imported."""

import contextlib
import ctypes
import functools
import hashlib
import logging
import os
from collections.abc import Callable
from pathlib import Path

import llvmlite
from llvmlite import binding as llvm

from hcp.errors import HcpError
from hcp.storage.files import is_writable, write_bytes
from hcp.storage.hashes import code_digest, digest
from hcp.storage.locks import wait_for

log = logging.getLogger(__name__)
HERE = Path(__file__).parent
NAME = "hcp_replay"  # of the object code's one public function
# What the kernels are compiled from. The two files that are left out only call them.
SOURCES = {*HERE.glob("*.py"), HERE.parent / "operations.py"} - {
    HERE / "__init__.py",
    Path(__file__),
}
_CHECKSUM_BYTES = 32
# Numba's options that change no compiled code. joblib sets the second in its workers.
_IRRELEVANT = ("NUMBA_CACHE_DIR", "NUMBA_NUM_THREADS", "NUMBA_THREADING_LAYER", "NUMBA_CUDA")


@functools.cache
def load_replay() -> Callable[..., None]:
    """`replay.replay` as a C function, which runs without Python's lock."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    code = object_code()
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    function = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 7)(engine.get_function_address(NAME))
    function.owners = engine, code  # type: ignore[attr-defined]  # they must live as long as it
    return function


@functools.cache
def target() -> tuple[str, str]:
    """The processor and features that Numba compiles for."""
    name = os.environ.get("NUMBA_CPU_NAME", llvm.get_host_cpu_name())
    return name, os.environ.get("NUMBA_CPU_FEATURES", llvm.get_host_cpu_features().flatten())


def object_code() -> bytes:
    """The kernels from their file. If it is missing or damaged, they are compiled and saved."""
    name = _file_name()
    folders = _folders()
    if code := _stored(folders, name):
        return code
    home = next(filter(is_writable, folders), None)
    if home is None:
        log.warning(
            "Compiling the kernels. To keep them, set NUMBA_CACHE_DIR to a writable folder."
        )
        return _compiled()
    # A full disk loses only the cache. Of processes that start together, the first compiles.
    with contextlib.suppress(HcpError), wait_for(home / "kernels.lock"):
        code = _stored(folders, name)
        if code is None:
            code = _compiled()
            write_bytes(home / name, hashlib.sha256(code).digest() + code)
    return code or _compiled()


def _stored(folders: list[Path], name: str) -> bytes | None:
    for folder in folders:
        with contextlib.suppress(OSError):
            stored = (folder / name).read_bytes()
            checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if hashlib.sha256(code).digest() == checksum:
                return code
    return None


def _compiled() -> bytes:
    from hcp.backends.cpu.replay import compile_replay

    return compile_replay(NAME)


def _file_name() -> str:
    """A name for this code on this processor: the nodes of a cluster may share a folder."""
    options = {
        key: value
        for key, value in os.environ.items()
        if key.startswith("NUMBA_") and not key.startswith(_IRRELEVANT)
    }
    key = digest(
        llvm.get_process_triple(), target(), options, llvmlite.__version__, code_digest(SOURCES)
    )
    return f"kernels-{key}.bin"


def _folders() -> list[Path]:
    """Where the file may be, in order of preference."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    if chosen:
        return [Path(chosen)]
    folders = [HERE / "__pycache__"]
    with contextlib.suppress(RuntimeError):  # a user may have no home
        folders.append(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "hcp"))
    return folders
