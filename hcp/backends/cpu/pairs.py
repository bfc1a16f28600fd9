"""Prepares the operands of a rounded product, so that the one matrix product can take them.

Two numbers in bfloat16 fill the place of one float32. Neighbours along the inner dimension
are paired, and one instruction then multiplies both pairs and adds them.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from hcp.backends.launches import Array, Launch
from hcp.backends.operations import transposed

Zeros = Callable[[int, int, int], Array]


def with_pairs(launches: Sequence[Launch], zeros: Zeros) -> Iterator[Launch]:
    """An operand that has not changed since it was last paired, such as a weight, is kept."""
    buffers: dict[tuple[object, ...], Array] = {}
    holding: dict[tuple[object, ...], Array] = {}  # the operand that each buffer has now
    for launch in launches:
        if launch.name == "rounded_matmul":
            out, *operands = launch.arrays
            for side, operand in enumerate(operands):
                is_turned = operand.strides[2] != 4
                lying = transposed(operand) if is_turned else operand
                inner = 2 if bool(side) == is_turned else 1  # the axis, as the operand lies
                key = side, inner, lying.shape
                if key not in buffers:
                    shape = list(lying.shape)
                    shape[inner] = -(-shape[inner] // 2)
                    buffers[key] = zeros(*shape)
                if key not in holding or _layout(holding[key]) != _layout(lying):
                    name = "pair_rows" if inner == 1 else "pair_columns"
                    yield launch._replace(name=name, arrays=(buffers[key], lying), scalars=())
                    holding[key] = lying
                operands[side] = transposed(buffers[key]) if is_turned else buffers[key]
            launch = launch._replace(arrays=(out, *operands))
        yield launch
        holding = {k: v for k, v in holding.items() if not np.may_share_memory(v, launch.arrays[0])}


def _layout(array: Array) -> tuple[object, ...]:
    return array.ctypes.data, array.strides
