"""Arrays on disk: `.npz` files with no pickles, and a JSON record in the array `metadata`."""

import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from hcp.errors import HcpError
from hcp.storage.files import replacing, stamp, unstamp
from hcp.storage.ownership import SEAL_BYTES, append_seal

# Under NumPy 2.1, earlier releases stored the option `allow_pickle` as if it were an array.
_NO_ARRAYS = ("metadata", "allow_pickle")


def write_arrays(
    path: Path, arrays: Mapping[str, Any], metadata: Mapping[str, Any], compress: bool = False
) -> None:
    """Write a sealed `.npz` file."""
    assert not any(np.asarray(array).dtype.hasobject for array in arrays.values())  # no pickles
    save = np.savez_compressed if compress else np.savez
    with replacing(path) as file:
        save(file, metadata=np.array(stamp(metadata).encode()), **arrays)
        file.seek(-2, os.SEEK_END)  # a zip file ends with the length of its comment
        file.write(SEAL_BYTES.to_bytes(2, "little"))
        append_seal(file)


def read_arrays(path: Path, *names: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The named arrays, or all, and the metadata."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            metadata = unstamp(archive["metadata"].item(), path) if "metadata" in archive else {}
            names = names or tuple(name for name in archive if name not in _NO_ARRAYS)
            return {name: archive[name] for name in names}, metadata
    except FileNotFoundError:
        raise HcpError(f"The file {str(path)!r} is missing: it does not exist.") from None
    except (
        OSError, EOFError, KeyError, ValueError, RuntimeError, TypeError, AttributeError,
        zipfile.BadZipFile, zlib.error,
    ) as error:  # fmt: skip
        raise HcpError(
            f"{path} is damaged, or is no .npz file without pickles ({error})."
        ) from error
