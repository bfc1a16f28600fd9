"""How the engine asks for work: it calls operations, and each only notes a launch for a backend.

Every array is [run, row, column], and runs never interact. A kernel takes raw addresses, so each
launch is checked first against the shapes and types that its operation declares.
"""

import functools
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, NamedTuple, ParamSpec, TypeAlias

import numpy as np

Array: TypeAlias = Any  # a NumPy or a CuPy array, as the backend made it
Layout: TypeAlias = tuple[tuple[int, ...], tuple[int, ...], np.dtype]  # shape, strides and type
P = ParamSpec("P")


class Launch(NamedTuple):
    """One call of an operation."""

    name: str  # of its kernel; an operation from outside `operations` has its module's name too
    definition: Callable[..., None]
    arrays: tuple[Array, ...]
    scalars: tuple[float, ...]


class Region(NamedTuple):
    """Where the first run of an array lies, in bytes. The other runs lie alike."""

    start: int
    row_length: int
    row_stride: int
    rows: int

    @property
    def end(self) -> int:
        return self.start + (self.rows - 1) * self.row_stride + self.row_length

    def overlaps(self, other: "Region") -> bool:
        """Whether they may share an element."""
        return self.start < other.end and other.start < self.end

    def lines_up_with(self, other: "Region") -> bool:
        """Whether only rows of the same number can share an element."""
        strides = {region.row_stride for region in (self, other) if region.rows > 1}
        end = max(self.start + self.row_length, other.start + other.row_length)
        both_rows = end - min(self.start, other.start)
        return len(strides) <= 1 and all(both_rows <= stride for stride in strides)


def address_of(array: Array) -> int:
    return array.ctypes.data if isinstance(array, np.ndarray) else array.data.ptr


def region_of(array: Array) -> Region:
    _, rows, columns = array.shape
    _, row_stride, column_stride = array.strides
    row_length = (columns - 1) * column_stride + array.dtype.itemsize
    return Region(address_of(array), row_length, row_stride, rows)


_notes: ContextVar[list[Launch]] = ContextVar("notes")


def noted(work: Callable[..., Any], *arguments: Any) -> list[Launch]:
    """Call `work`, and return a launch for each operation that it called. None of them has run."""
    token = _notes.set([])
    try:
        work(*arguments)
        return _notes.get()
    finally:
        _notes.reset(token)


def operation(**shapes: str) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """Make array code an operation. Its arrays come first, and then any numbers.

    An array's shape is "rows columns", with "int" before it for int32 and "T" after it if it may be
    transposed. A size is a name, a number or a formula, and `name>x` also sets a lower limit.
    """

    def decorate(definition: Callable[P, None]) -> Callable[P, None]:
        name = f"{definition.__module__}.{definition.__name__}"
        name = name.removeprefix("hcp.backends.operations.")
        parameters = definition.__code__.co_varnames[: definition.__code__.co_argcount]

        @functools.cache
        def check(layouts: tuple[Layout, ...], scalars: tuple[float, ...]) -> None:
            numbers = dict(zip(parameters[len(shapes) :], scalars, strict=True))
            fault = _fault(shapes, layouts, numbers)
            if fault:
                raise TypeError(f"In {name}: {fault}.")

        @functools.wraps(definition)
        def note(*arguments: Any) -> None:
            arrays, scalars = arguments[: len(shapes)], arguments[len(shapes) :]
            check(tuple([(a.shape, a.strides, a.dtype) for a in arrays]), scalars)
            _notes.get().append(Launch(name, definition, arrays, scalars))

        note.shapes = shapes  # type: ignore[attr-defined]
        return note  # type: ignore[return-value]

    return decorate


def _fault(shapes: dict[str, str], layouts: tuple[Layout, ...], numbers: dict[str, Any]) -> str:
    """What is wrong with an operation's arrays, or an empty string."""
    sizes = dict(numbers)  # a name stands for the first size that it meets
    dimensions = []
    may_transpose = True  # one array at most
    for (name, declared), (shape, strides, dtype) in zip(shapes.items(), layouts, strict=True):
        wanted = np.dtype(np.int32 if declared.startswith("int ") else np.float32)
        if len(shape) != 3 or 0 in shape or dtype != wanted:
            return f"{name} should be {wanted} [run, row, column], not {dtype} {shape}"
        if strides[2] != dtype.itemsize:
            if not (may_transpose and declared.endswith(" T") and strides[1] == dtype.itemsize):
                return f"the columns of {name} should lie side by side"
            may_transpose = False
        rows, columns = declared.removeprefix("int ").removesuffix(" T").split()
        for formula, size in zip(("runs", rows, columns), shape, strict=True):
            sizes.setdefault(formula.partition(">")[0], size)
            dimensions.append((name, formula, size))
    for name, formula, size in dimensions:
        if not eval(_condition(formula), {"size": size}, sizes):
            return f"{name} has the size {size} where it should have {formula}, with {sizes}"
    return ""


@functools.cache
def _condition(formula: str) -> Any:
    """Code that tests a size. As Python chains comparisons, `size == fields>2` tests both."""
    return compile(f"size == {formula}", "<shape>", "eval")
