"""Importing CuPy, which needs a folder for its compiled kernels."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hcp.storage.files import is_writable


def import_cupy() -> Any:
    """CuPy. Where its folder at home cannot be written, this process gets a temporary one."""
    at_home = Path(os.path.expanduser("~/.cupy/kernel_cache"))  # noqa: PTH111, as CuPy finds it
    if "CUPY_CACHE_DIR" not in os.environ and not is_writable(at_home):
        os.environ["CUPY_CACHE_DIR"] = tempfile.mkdtemp(prefix="hcp-")
        atexit.register(shutil.rmtree, os.environ["CUPY_CACHE_DIR"], ignore_errors=True)
    import cupy

    return cupy
