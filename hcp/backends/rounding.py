"""Gives each rounded product copies of its operands, in the form that a device multiplies."""

import functools
from collections.abc import Callable, Iterator, Sequence

from hcp.backends.launches import Array, Launch
from hcp.backends.operations import transposed

# From an operand's shape and the axis that is summed over: a kernel's name, and the copy it fills.
CopyFor = Callable[[tuple[int, int, int], int], tuple[str, Array]]
ROWS, COLUMNS = 1, 2


def with_copies(launches: Sequence[Launch], copy_for: CopyFor) -> Iterator[Launch]:
    """An operand is copied as it lies in memory. Those of one side and form share their copy."""
    copiers = functools.cache(copy_for), functools.cache(copy_for)
    for launch in launches:
        if launch.name == "rounded_matmul":
            out, *operands = launch.arrays
            for side, operand in enumerate(operands):
                is_turned = operand.strides[COLUMNS] != 4
                lying = transposed(operand) if is_turned else operand
                summed = COLUMNS if bool(side) == is_turned else ROWS
                name, copy = copiers[side](lying.shape, summed)
                yield launch._replace(name=name, arrays=(copy, lying), scalars=())
                operands[side] = transposed(copy) if is_turned else copy
            launch = launch._replace(arrays=(out, *operands))
        yield launch
