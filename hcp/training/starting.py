"""Initial weights from a user: a model, or a file of the four arrays."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from hcp.data.symbols import Text
from hcp.engine.weights import Weights, shapes
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.storage.archive import read_arrays
from hcp.training.model import check_weights


def network_of(settings: Settings) -> dict[str, Any]:
    """The settings that say what a network's weights mean."""
    return {
        "hidden": settings.hidden,
        "activation": settings.activation,
        "sigmoid_offset": settings.sigmoid_offset,
        "feedback": settings.feedback,
    }


def read_weights(path: Path, vocabulary: Text, settings: Settings) -> Weights:
    """The weights in a file, if they fit a network with these symbols and settings."""
    arrays, metadata = read_arrays(path)
    if metadata.get("vocabulary", vocabulary) != vocabulary or "task" in metadata:
        raise HcpError(f"The `weights` in {path} were trained on other symbols than this text's.")
    return fitting_weights(arrays, metadata.get("settings", {}), len(vocabulary), settings)


def fitting_weights(
    arrays: Mapping[str, np.ndarray], origin: Mapping[str, Any], symbols: int, settings: Settings
) -> Weights:
    """A copy of the network among these arrays. `origin` has the settings that made it, if any."""
    for key, value in network_of(settings).items():
        if origin.get(key, value) != value:
            raise HcpError(f"The `weights` have `{key}` = {origin[key]}. Give the run that too.")
    wanted = shapes(symbols, settings.hidden, symbols)
    weights = {name: arrays[name] for name in wanted if name in arrays}
    try:
        check_weights(weights, wanted)
    except ValueError as error:
        raise HcpError(f"The `weights` do not fit this text and `hidden`: {error}.") from None
    return {name: array.astype(np.float32) for name, array in weights.items()}
