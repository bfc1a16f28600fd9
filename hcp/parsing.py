"""Turns what a user gives into `Settings`: each by its type, then together. Imports no NumPy."""

from collections.abc import Collection, Mapping
from typing import Any

from hcp.errors import HcpError
from hcp.settings import (
    ADAM_RATE,
    FIELDS,
    MAX_SEED,
    MAX_SEEDS,
    ModelName,
    Settings,
    limits_of,
)
from hcp.validation import convert, require_known, whole_number


def parse(values: Mapping[str, Any]) -> Settings:
    """Checked settings, with the defaults for those that are not given."""
    require_known("setting", values, FIELDS)
    given = dict(values)
    if isinstance(given.get("models"), str):
        given["models"] = [given["models"]]
    for key, value in given.items():
        given[key] = convert(key, value, FIELDS[key].type, **limits_of(key))

    if given.get("optimiser") == "adam":
        given.setdefault("learning_rate", ADAM_RATE)
    if Settings(**given).seeds_start_alike:
        given.setdefault("seeds", 1)
    settings = Settings(**given)
    _check_seeds_and_models(settings)
    _check_text(settings)
    _check_training(settings)
    return settings


def parse_for(
    function: str,
    allowed: Collection[str],
    values: Mapping[str, Any],
    model: Any = "clones",
    seed: Any = 0,
) -> Settings:
    """The settings of one run, from the keywords of a function that takes only some of them."""
    for key in values:
        if key in FIELDS and key not in allowed:
            raise HcpError(f"The setting `{key}` has no meaning for `{function}`.")
    models = [convert("model", model, ModelName)]
    seeds = [whole_number("seed", seed, 0, MAX_SEED)]
    return parse({**values, "models": models, "seeds": seeds})


def _check_seeds_and_models(settings: Settings) -> None:
    count = settings.seeds if isinstance(settings.seeds, int) else len(settings.seeds)
    if not 1 <= count <= MAX_SEEDS:
        raise HcpError(f"`seeds` should give 1 to {MAX_SEEDS} seeds, not {count}.")
    for seed in settings.seed_list:
        whole_number("seeds", seed, 0, MAX_SEED)
    if len(set(settings.seed_list)) < count:
        raise HcpError("`seeds` has a seed twice.")
    if not settings.models or len(set(settings.models)) < len(settings.models):
        raise HcpError("`models` should name one or more models, each of them once.")


def _check_text(settings: Settings) -> None:
    if settings.start is not None and not settings.start.strip():
        raise HcpError("`start` is blank.")
    if settings.occurrence and settings.start is None:
        raise HcpError("`occurrence` chooses among the matches of `start`. Set that too.")
    try:
        "".encode(settings.encoding)
    except (LookupError, ValueError):
        raise HcpError(
            f"`encoding` should be a text encoding, not {settings.encoding!r}."
        ) from None


def _check_training(settings: Settings) -> None:
    if settings.zeroing != "sweep" and settings.ends != "circular":
        raise HcpError(f"With `zeroing` = {settings.zeroing}, `ends` should be circular.")
    rotates = settings.initialisation in ("orthogonal", "ring")
    if rotates and settings.feedback not in ("both", "hidden"):
        raise HcpError(
            f"With `initialisation` = {settings.initialisation}, `feedback` should be both or "
            "hidden."
        )
    feedback_learns = settings.feedback != "none" and not (settings.frozen or settings.reservoir)
    if settings.recurrent_rate != 1 and not feedback_learns:
        raise HcpError("`recurrent_rate` needs feedback weights that learn, and here none do.")
    if settings.weights is not None:
        for key in ("initialisation", "drive"):
            if getattr(settings, key) != FIELDS[key].default:
                raise HcpError(f"`{key}` shapes random weights, so it cannot go with `weights`.")
        if settings.models == ("ngram",):
            raise HcpError("An n-gram is counted from its text, so it takes no `weights`.")
