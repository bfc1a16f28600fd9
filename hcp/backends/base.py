"""What the engine asks of a device: arrays, and programs that repeat a list of launches."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeAlias

import numpy as np

from hcp.backends.launches import Array, Launch

Program: TypeAlias = Callable[[int], None]  # runs the launches this many times


class Backend(ABC):
    kind: str  # "cpu" or "gpu"
    description: str
    kernel_names: Collection[str]  # the operations that have a kernel here
    versions = ""  # of the libraries behind it

    @abstractmethod
    def zeros(self, runs: int, rows: int, columns: int, dtype: type = np.float32) -> Array:
        """A new array on this device."""

    @abstractmethod
    def write(self, array: Array, values: Any) -> None:
        """Copy host values, broadcast to the array's shape, into the array."""

    @abstractmethod
    def read(self, array: Array) -> np.ndarray:
        """A host copy, made after all earlier work has finished."""

    @abstractmethod
    def memory(self) -> int:
        """Bytes available for arrays."""

    @abstractmethod
    def _as_kernels(self, launches: Sequence[Launch]) -> Program:
        """A program of the launches' kernels, which does not return to Python between them."""

    @abstractmethod
    def _array_context(self) -> AbstractContextManager[Any]:
        """The context in which definitions run."""

    def gains_from_rounding(self) -> bool:
        """Whether large products are known to be faster here in bfloat16."""
        return False

    def copy(self, values: np.ndarray, runs: int = 1, dtype: type = np.float32) -> Array:
        """A new array, which holds this matrix for each run."""
        array = self.zeros(runs, values.shape[0], values.shape[1], dtype)
        self.write(array, values)
        return array

    def compile(self, launches: Sequence[Launch], kernels: bool = True) -> Program:
        """A program of these launches.

        An operation runs as its definition if it has no kernel, or if `kernels` is false.
        """
        names = self.kernel_names if kernels else ()
        parts = []
        for has_kernel, group in itertools.groupby(launches, lambda launch: launch.name in names):
            if has_kernel:
                parts.append(self._as_kernels(list(group)))
            else:
                parts.append(self._as_definitions(list(group)))

        def in_turn(repeats: int) -> None:
            for _ in range(repeats):
                for part in parts:
                    part(1)

        return parts[0] if len(parts) == 1 else in_turn

    def _as_definitions(self, launches: Sequence[Launch]) -> Program:
        def run(repeats: int) -> None:
            with self._array_context():
                for _ in range(repeats):
                    for launch in launches:
                        launch.definition(*launch.arrays, *launch.scalars)

        return run
