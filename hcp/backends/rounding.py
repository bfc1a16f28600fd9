"""Matrix products in bfloat16: which launches round, and the rounded copies that they read."""

import functools
from collections.abc import Callable, Sequence

from hcp.backends import operations as ops
from hcp.backends.launches import Array, Launch, Region, noted, region_of

ROWS, COLUMNS = 1, 2  # the axes of an array
# A device's way to round an operand. From its shape and the axis that the product sums over, this
# gives the name of the kernel that rounds it, and a new array for the copy.
CopyFor = Callable[[tuple[int, int, int], int], tuple[str, Array]]


def in_bfloat16(launches: Sequence[Launch]) -> list[Launch]:
    """The same launches, with `rounded_matmul` in the place of each `matmul`."""
    result = []
    for launch in launches:
        if launch.name == "matmul":
            result += noted(ops.rounded_matmul, *launch.arrays, *launch.scalars)
        else:
            result.append(launch)
    return result


def with_copies(launches: Sequence[Launch], copy_for: CopyFor) -> list[Launch]:
    """The same launches, where each rounded product reads copies that are made just before it.

    An operand that has not changed since it was last copied, such as a weight, is left as it is.
    """
    # Operands of one shape take turns in one copy, but a product's two operands cannot.
    left_copy_for = functools.cache(copy_for)
    right_copy_for = functools.cache(copy_for)
    holding: dict[int, Region] = {}  # by the id of a copy, the operand that it has now
    result = []

    def copied(operand: Array, summed: int, copy_for: CopyFor, product: Launch) -> Array:
        is_transposed = operand.strides[COLUMNS] != operand.dtype.itemsize
        if is_transposed:  # it is copied as it lies in memory
            operand = ops.transposed(operand)
            summed = ROWS if summed == COLUMNS else COLUMNS
        name, copy = copy_for(operand.shape, summed)
        if holding.get(id(copy)) != region_of(operand):
            holding[id(copy)] = region_of(operand)
            result.append(product._replace(name=name, arrays=(copy, operand), scalars=()))
        return ops.transposed(copy) if is_transposed else copy

    for launch in launches:
        if launch.name == "rounded_matmul":
            out, left, right = launch.arrays
            left = copied(left, COLUMNS, left_copy_for, launch)
            right = copied(right, ROWS, right_copy_for, launch)
            launch = launch._replace(arrays=(out, left, right))
        result.append(launch)
        written = region_of(launch.arrays[0])
        for key in [key for key, operand in holding.items() if operand.overlaps(written)]:
            del holding[key]
    return result
