"""Prepares the operands of a rounded product, so that the one matrix product can take them.

Two numbers in bfloat16 fill the place of one float32. Neighbours along the inner dimension
are paired, and one instruction then multiplies both pairs and adds them.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from hcp.backends.launches import Array, Launch
from hcp.backends.rounding import COLUMNS, ROWS, with_copies

KERNELS = {ROWS: "pair_rows", COLUMNS: "pair_columns"}


def with_pairs(launches: Sequence[Launch], zeros: Callable[..., Array]) -> list[Launch]:
    def copy_for(shape: tuple[int, ...], summed: int) -> tuple[str, Array]:
        halved = list(shape)
        halved[summed] = math.ceil(shape[summed] / 2)
        return KERNELS[summed], zeros(*halved)

    return list(_without_repeats(with_copies(launches, copy_for)))


def _without_repeats(launches: Iterable[Launch]) -> Iterator[Launch]:
    """An operand that has not changed since it was last paired, such as a weight, is kept."""
    holding: dict[int, Array] = {}  # by the id of a copy, the operand that it has now
    for launch in launches:
        out = launch.arrays[0]
        if launch.name in KERNELS.values():
            operand, held = launch.arrays[1], holding.get(id(out))
            if held is not None and _layout(held) == _layout(operand):
                continue
            holding[id(out)] = operand
        else:
            holding = {key: a for key, a in holding.items() if not np.may_share_memory(a, out)}
        yield launch


def _layout(array: Array) -> tuple[object, ...]:
    return array.ctypes.data, array.strides
