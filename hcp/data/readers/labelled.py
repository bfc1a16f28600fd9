"""A `.npz` file of sequences and their labels."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hcp.data.readers.text import check_size
from hcp.errors import HcpError
from hcp.storage.archive import read_arrays


class Labelled(NamedTuple):
    sequences: list[np.ndarray]  # each [step, feature]
    labels: np.ndarray | None


def as_sequences(sequences: Any) -> list[np.ndarray]:
    try:
        arrays = [np.asarray(sequence).astype(float, casting="same_kind") for sequence in sequences]
    except (TypeError, ValueError):
        raise HcpError("The sequences should hold only real numbers.") from None
    arrays = [array[:, None] if array.ndim == 1 else array for array in arrays]
    features = {array.shape[1:] for array in arrays}
    if len(features) != 1 or any(array.ndim != 2 or not array.size for array in arrays):
        raise HcpError("Each sequence should be [step, feature], not empty, and as wide as all.")
    for number, array in enumerate(arrays):
        if not np.isfinite(array).all():
            raise HcpError(f"Sequence {number} has a gap. For padding, give `lengths`.")
    return arrays


def read_labelled(path: Path) -> Labelled:
    """`sequences` is [sequence, step, feature]. `lengths` cuts off padding, if it is there."""
    check_size(path)
    arrays = read_arrays(path)[0]
    if "sequences" not in arrays or arrays.keys() - {"sequences", "labels", "lengths"}:
        raise HcpError(f"{path} has {list(arrays)}, not `sequences`, `labels` and any `lengths`.")
    padded = arrays["sequences"]
    if padded.ndim not in (2, 3):
        raise HcpError(f"In {path}, `sequences` should be [sequence, step, feature].")
    count, longest = padded.shape[:2]
    lengths = arrays.get("lengths", np.full(count, longest))
    fitting = lengths.shape == (count,) and lengths.dtype.kind in "iu"
    if not fitting or not ((lengths >= 1) & (lengths <= longest)).all():
        raise HcpError(f"In {path}, `lengths` should give each sequence 1 to {longest} steps.")
    sequences = [sequence[:length] for sequence, length in zip(padded, lengths, strict=True)]
    return Labelled(as_sequences(sequences), arrays.get("labels"))
