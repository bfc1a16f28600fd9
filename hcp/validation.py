"""Checks the settings that a user gives. Imports no NumPy."""

import difflib
import functools
import math
import operator
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Literal, get_args, get_origin

from hcp.arguments import plain, whole_number
from hcp.errors import HcpError
from hcp.settings import DEFAULT_RATES, FIELDS, MAX_LENGTH, MAX_SEEDS, ModelName, Settings

_WITHIN: dict[str, Callable[[Any, Any], bool]] = {
    "ge": operator.ge,
    "gt": operator.gt,
    "le": operator.le,
    "lt": operator.lt,
    "min_length": lambda value, least: len(value) >= least,
}


def parse(values: Mapping[str, Any]) -> Settings:
    """Validate settings from a user. Strings are converted: "1e-3" is a number."""
    values = {key: plain(value) for key, value in values.items()}
    require_known("setting", values, FIELDS)
    for key, value in values.items():
        if isinstance(value, bool) and "bool" not in str(FIELDS[key].type):
            raise _bad(key, value, "it is not a yes-or-no setting")
    if isinstance(optimiser := values.get("optimiser"), str) and optimiser in DEFAULT_RATES:
        values.setdefault("learning_rate", DEFAULT_RATES[optimiser])
    if isinstance(values.get("models"), str):
        values = {**values, "models": [values["models"]]}
    # Importing pydantic takes longer than a short recall, whose settings need no conversion.
    if all(_is_ready(key, value) for key, value in values.items()):
        values.update({key: tuple(value) for key, value in values.items() if type(value) is list})
        settings = Settings(**values)
    else:
        settings = _converted(values)
    _check_together(settings)
    return settings


def _is_ready(key: str, value: Any) -> bool:
    """Whether it plainly has the setting's type and range. If not, pydantic decides."""
    field = FIELDS[key]
    limits = () if value is None else field.metadata.keys() & _WITHIN.keys()
    within = (_WITHIN[name](value, field.metadata[name]) for name in limits)
    return _is_exactly(field.type, value) and all(within)


def _is_exactly(kind: Any, value: Any) -> bool:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return type(value) is str and value in parts
    if origin is tuple:
        return type(value) is list and all(_is_exactly(parts[0], item) for item in value)
    if origin:  # a union
        return any(_is_exactly(part, value) for part in parts)
    return type(value) is kind and (kind is not float or math.isfinite(value))


def _converted(values: dict[str, Any]) -> Settings:
    from pydantic import ValidationError

    try:
        settings: Settings = _adapter(Settings).validate_python(values)
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        reasons = dict.fromkeys(e["msg"] for e in error.errors() if e["loc"][0] == key)
        raise _bad(key, values[key], _reworded(" or ".join(reasons))) from None
    return settings


def parse_for(
    function: str, allowed: Collection[str], values: Mapping[str, Any], **single: Any
) -> Settings:
    """The settings of one run. `single` may have its `model` and its `seed`."""
    if unused := sorted((values.keys() & FIELDS.keys()) - set(allowed)):
        raise HcpError(f"The setting `{unused[0]}` has no meaning for `{function}`.")
    model, seed = (
        single.get("model", "clones"),
        whole_number("seed", single.get("seed", 0), 0, 2**63 - 1),
    )
    if model not in get_args(ModelName):
        raise _bad("model", model, "it should be clones, regular or ngram")
    return parse({**values, "models": [model], "seeds": [seed]})


def require_known(what: str, names: Iterable[Any], known: Collection[str]) -> None:
    for name in names:
        if not isinstance(name, str) or name not in known:
            close = difflib.get_close_matches(str(name), known, n=1)
            hint = (
                f"Did you mean `{close[0]}`?" if close else f"Known: {', '.join(known) or 'none'}."
            )
            raise HcpError(f"Unknown {what} `{name}`. {hint}")


def convert(key: str, value: Any, kind: Any) -> Any:
    """One value from a user's file, in its proper type."""
    from pydantic import ValidationError

    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f", at {part}" for part in first["loc"][:1] if isinstance(value, dict))
        raise HcpError(f"Bad `{key}`{place}: {_reworded(first['msg'])}.") from None


def schema() -> dict[str, Any]:
    """The JSON schema of a config file."""
    return {**_adapter(Settings).json_schema(), "additionalProperties": False}


@functools.cache
def _adapter(kind: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter, with_config

    config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)
    if kind is Settings:
        return TypeAdapter(with_config(config)(Settings))
    return TypeAdapter(kind, config=config)


def _reworded(message: str) -> str:
    return message.replace("Input", "it").replace("tuple", "list").replace("dictionary", "mapping")


def _bad(key: str, value: Any, reason: str) -> HcpError:
    return HcpError(f"Bad setting `{key}` = {value!r}: {reason}.")


def _check_together(settings: Settings) -> None:
    def require(condition: bool, key: str, reason: str) -> None:
        if not condition:
            raise _bad(key, getattr(settings, key), reason)

    for key in ("length", "clones", "depth"):
        value = getattr(settings, key)
        within = isinstance(value, str) or 1 <= value <= MAX_LENGTH
        require(within, key, f"it should be from 1 to the limit of {MAX_LENGTH:,}")
    count = settings.seeds if isinstance(settings.seeds, int) else len(settings.seeds)
    require(1 <= count <= MAX_SEEDS, "seeds", f"there should be 1 to {MAX_SEEDS} seeds")
    require(all(0 <= seed < 2**63 for seed in settings.seed_list), "seeds", "use 0 to 2^63 - 1")
    require(len(set(settings.seed_list)) == count, "seeds", "a seed is repeated")
    require(len(set(settings.models)) == len(settings.models), "models", "a model is repeated")
    require(settings.start is None or bool(settings.start.strip()), "start", "it is blank")
    require(settings.start is not None or not settings.occurrence, "occurrence", "set `start` too")
    require(settings.zeroing == "sweep" or settings.ends == "circular", "zeroing",
            "it needs `ends` to be circular")  # fmt: skip
    rotates = settings.initialisation in ("orthogonal", "ring")
    require(not rotates or settings.feedback in ("both", "hidden"), "initialisation",
            "it needs `feedback` to be both or hidden")  # fmt: skip
    try:
        "".encode(settings.encoding)
    except LookupError:
        require(False, "encoding", "there is no such text encoding")
