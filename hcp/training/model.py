"""The one way to store a trained model, and to open it again."""

import dataclasses
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from hcp.engine.weights import Weights
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.storage.archive import read_arrays, write_arrays
from hcp.storage.ownership import check_output, make_way
from hcp.validation import path_of

Shapes = Mapping[str, tuple[int, ...]]


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A trained model. Its file has the array fields as arrays, and the others as metadata."""

    settings: Settings = field(repr=False)
    weights: Weights = field(repr=False)
    # The optimiser's arrays and any lasting state, with which training can go on.
    memory: tuple[np.ndarray, ...] = field(default=(), repr=False, kw_only=True)

    @abstractmethod
    def stored_settings(self) -> dict[str, Any]: ...

    @abstractmethod
    def facts(self) -> dict[str, Any]:
        """What `hcp info` says before the settings."""

    @abstractmethod
    def check(self) -> None:
        """Raise a `ValueError` unless the parts fit each other."""

    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Store the model. It replaces only a model as hcp saved it, unless `force` is true."""
        file = path_of(path)
        check_model_output(file, force)
        with make_way(file, force=force):
            self.write(file)

    def write(self, path: Path, **notes: Any) -> None:
        """Store the model, with any notes in its metadata, whatever is at this path."""
        parts = {part.name: getattr(self, part.name) for part in dataclasses.fields(self)}
        del parts["weights"], parts["memory"]
        arrays = dict(self.weights)
        arrays |= {key: value for key, value in parts.items() if isinstance(value, np.ndarray)}
        arrays |= {f"memory_{n}": array for n, array in enumerate(self.memory)}
        metadata = {key: value for key, value in parts.items() if key not in arrays}
        write_arrays(path, arrays, metadata | notes | {"settings": self.stored_settings()})

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """The model in a file that hcp wrote."""
        return cls.restored(path, *read_arrays(path))

    @classmethod
    def restored(cls, path: Path, arrays: Mapping[str, Any], metadata: Mapping[str, Any]) -> Self:
        """The model that `write` stored, from the content of its file."""
        names = {part.name for part in dataclasses.fields(cls)}
        memory = {key: array for key, array in arrays.items() if key.startswith("memory_")}
        weights = {key: array for key, array in arrays.items() if key not in {*names, *memory}}
        parts = {key: value for key, value in {**metadata, **arrays}.items() if key in names}
        try:
            parts |= {"settings": Settings(**metadata["settings"]), "weights": weights}
            model = cls(**parts, memory=tuple(memory.values()))
            model.check()
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            cause = error if isinstance(error, ValueError) else "a part is missing or unfit"
            raise HcpError(f"{path} is damaged: {cause}.") from None
        return model


def check_weights(weights: Weights, shapes: Shapes) -> None:
    """Raise a `ValueError` unless the weights are finite and have these shapes.

    The kernels trust the shapes, and a value that is not finite would spread to all others.
    """
    for name in shapes:
        if name not in weights:
            raise ValueError(f"the array `{name}` is missing")
    for name, array in weights.items():
        if name not in shapes:
            raise ValueError(f"the array `{name}` is unknown")
        if array.shape != shapes[name]:
            raise ValueError(f"`{name}` has the shape {array.shape}, not {shapes[name]}")
        if array.dtype.kind not in "fi" or not (abs(array) <= np.finfo(np.float32).max).all():
            raise ValueError(f"`{name}` has values that are not finite numbers")


def is_model(metadata: Mapping[str, Any]) -> bool:
    return "task" in metadata or "model" in metadata


def check_model_output(path: Path, force: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path where a model cannot be saved, or that holds a file of another kind."""

    def holds_model(path: Path) -> bool:
        try:
            return is_model(read_arrays(path, "metadata")[1])
        except HcpError:
            return False

    check_output(path, "a model", holds_model, force, inputs)
