"""The one validator: checks a value from a user against a type annotation. Imports no NumPy."""

import contextlib
import difflib
import math
import operator
import os
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from hcp.errors import HcpError

YES, NO = ("true", "yes", "on", "1", "t", "y"), ("false", "no", "off", "0", "f", "n")
_KIND_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a finite number",
    str: "text",
    NoneType: "null",
    list: "a list",
    tuple: "a list",
    dict: "a mapping",
}
_LIMITS: dict[str, tuple[Callable[[Any, Any], bool], str]] = {
    "ge": (operator.ge, "`{name}` should be at least {limit:,}, not {value}."),
    "gt": (operator.gt, "`{name}` should be above {limit:,}, not {value}."),
    "le": (operator.le, "`{name}` should be at most {limit:,}, not {value}."),
    "lt": (operator.lt, "`{name}` should be below {limit:,}, not {value}."),
}


def convert(name: str, value: Any, kind: Any, **limits: float) -> Any:
    """The value as this type, or an error that names it. Text is read too: "1e-3" is a number.

    The `limits` are any of `ge`, `gt`, `le` and `lt`, and apply if the value is a number.
    """
    value, choices = plain(value), _choices(kind)
    for choice in choices:
        with contextlib.suppress(ValueError, OverflowError):
            return _within(name, _as_kind(name, value, choice), limits)
    expected = " or ".join(map(_name_of, choices))
    raise _unfit(name, value, expected)


def of_type(name: str, value: Any, kind: Any, expected: str) -> Any:
    """An argument that must have this class already, which `expected` names in a user's words."""
    value = plain(value)
    if not isinstance(value, kind):
        raise _unfit(name, value, expected)
    return value


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """An argument that counts something. NumPy's integers will do, and so will 2.0."""
    number = of_type(name, value, int | float, _KIND_NAMES[int])
    return convert(name, number, int, ge=low, le=high)


def path_of(value: Any) -> Path:
    """An argument that names a file."""
    path = of_type("path", value, str, "a file's path")
    with contextlib.suppress(UnicodeError):
        if b"\0" not in os.fsencode(path):
            return Path(path)
    raise _unfit("path", path, "a file's path")


def require_known(what: str, names: Iterable[Any], known: Collection[str]) -> None:
    """Refuse the first name that is not known, and suggest the nearest one."""
    for name in names:
        if isinstance(name, str) and name in known:
            continue
        if close := difflib.get_close_matches(str(name), known, n=1):
            raise HcpError(f"Unknown {what} `{name}`. Did you mean `{close[0]}`?")
        raise HcpError(f"Unknown {what} `{name}`. Known: {', '.join(known) or 'none'}.")


def plain(value: Any) -> Any:
    """NumPy's numbers and arrays, tuples and paths, as Python's numbers, lists and strings."""
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _choices(kind: Any) -> tuple[Any, ...]:
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def _as_kind(name: str, value: Any, kind: Any) -> Any:
    """Raises a `ValueError` if the value has another form, or an `HcpError` for an item in it."""
    origin, parts = get_origin(kind), get_args(kind)
    is_scalar = isinstance(value, str | int | float) and not isinstance(value, bool)
    if kind is Any or (kind is NoneType and value is None):
        return value
    if origin is Literal and value in parts:
        return value
    if origin in (list, tuple) and isinstance(value, list):
        return origin(convert(name, item, parts[0]) for item in value)
    if origin is dict and isinstance(value, Mapping):
        return {
            convert(name, key, parts[0]): convert(f"{name}: {key}", item, parts[1])
            for key, item in value.items()
        }
    if kind is bool and str(value).lower() in (*YES, *NO):
        return str(value).lower() in YES
    if kind is str and is_scalar:
        return str(value)
    if kind is float and is_scalar and math.isfinite(float(value)):
        return float(value)
    if kind is int and is_scalar and float(value).is_integer():
        # A seed can have more digits than a float holds.
        return int(value) if str(value).isdecimal() else int(float(value))
    raise ValueError


def _within(name: str, value: Any, limits: Mapping[str, float]) -> Any:
    if isinstance(value, int | float):
        for relation, limit in limits.items():
            holds, complaint = _LIMITS[relation]
            if not holds(value, limit):
                raise HcpError(complaint.format(name=name, limit=limit, value=value))
    return value


def _name_of(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return " or ".join(get_args(kind))
    return _KIND_NAMES[get_origin(kind) or kind]


def _unfit(name: str, value: Any, expected: str) -> HcpError:
    return HcpError(f"`{name}` should be {expected}, not {reprlib.repr(value)}.")
