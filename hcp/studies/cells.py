"""Expands a study into its cells: every condition at every value of `vary`. Imports no NumPy."""

import dataclasses
import itertools
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from hcp.errors import HcpError
from hcp.parsing import parse
from hcp.settings import FIELDS, Settings, keys
from hcp.storage.hashes import digest
from hcp.studies.condition import Choice, Condition, checked_grid, combinations, file_of
from hcp.studies.spec import Application, Study
from hcp.tasks.registry import TASKS
from hcp.validation import convert, require_known

Values = dict[str, Any]
# The keys in each set decide the same thing, so a condition may have only one of them.
_RIVALS = ({"gflop", "passes", "iterations"}, {"through_time", "depth"})
_OPTION_TYPES = {
    "int": int,
    "float": float,
    "bool": bool,
    "str": str,
    "control": Literal["positive", "negative"],
}
_SMOKE_BUDGETS = {"gflop": 0.01, "passes": 4}
_SMOKE_COUNT = 2  # of seeds, of candidates, and of the values of a varied key


class Cell(NamedTuple):
    values: Values  # of `vary`
    condition: Condition

    @property
    def job(self) -> str:
        """The name of its job. Cells that train alike share it, and more seeds do not change it."""
        label, settings, *rest = self.condition
        content = settings.select("text", "training", "task"), settings.models, rest
        readable = re.sub(r"[^A-Za-z0-9]+", "-", label)[:40]
        return f"{readable}-{digest(label, content)[:8]}".strip("-")

    @property
    def work(self) -> str:
        """A hash of all that its rows depend on, apart from its label and its study's kind."""
        _, settings, *rest = self.condition
        scopes = settings.select("text", "training", "task")
        return digest(scopes, settings.models, settings.seed_list, rest)


def cells_of(study: Study, asked: Mapping[str, Any], smoke: bool = False) -> list[Cell]:
    """All cells of a study. `asked` has the command line's settings, which replace its own."""
    accepted = _accepted(study, asked, smoke)
    varied = {}
    for key, given in study.vary.items():
        values = [_converted(study, key, value) for value in given]
        if len(set(values)) < len(values):
            raise HcpError(f"`vary` has a value of `{key}` twice.")
        varied[key] = values[:_SMOKE_COUNT] if smoke else values
    cells = []
    for point, label in itertools.product(combinations(varied), study.conditions):
        if _is_excluded(study, point | {"condition": label}):
            continue
        try:
            make = _of_trainer if "trainer" in study.conditions[label] else _condition
            cells.append(Cell(point, make(study, label, point, accepted, smoke)))
        except HcpError as error:
            raise HcpError(f"Condition {label!r}: {error}") from None

    labels = [cell.condition.label for cell in cells]
    points = {tuple(cell.values.values()) for cell in cells}
    if not cells or (study.reference and labels.count(study.reference) < len(points)):
        raise HcpError("`exclude` should leave some cells, and the `reference` beside each.")
    tuned = [own.get("tuned", study.settings.get("tuned")) for own in study.conditions.values()]
    if study.grids and not any([*tuned, *varied.get("tuned", [])]):
        raise HcpError("`grids` is not used: no condition has `tuned: true`.")
    if study.widen and not study.grids:
        raise HcpError("`widen` is not used: the study has no `grids`.")
    if all(cell.condition.trainer for cell in cells):
        for key in [*study.settings, *study.vary, *accepted]:
            if _is_for_our_methods(key):
                raise HcpError(f"`{key}` is not used: a trainer takes only its own `grid`.")
    if study.kind == "baselines":
        _check_budgets([cell.condition for cell in cells])
    return cells


def _is_excluded(study: Study, cell: Values) -> bool:
    """Whether some entry of `exclude` lists the cell's value for each of its keys."""
    for entry in study.exclude:
        if all(str(cell[key]) in map(str, values) for key, values in entry.items()):
            return True
    return False


def _accepted(study: Study, asked: Mapping[str, Any], smoke: bool) -> Values:
    """The asked settings that the study follows. Only a smoke run passes over any."""
    decided = set(study.vary).union(*study.conditions.values(), *study.cases.values())
    if smoke:
        free = set(study.usable()) - decided - study.smoke_settings.keys()
        return {key: value for key, value in asked.items() if key in free}
    for key in asked:
        if key not in (*study.usable(), "seeds", "models"):
            raise HcpError(f"`{key}` cannot be given here: the study has no use for it.")
        if key in decided:
            raise HcpError(
                f"`{key}` cannot be given here: the study's conditions set it themselves."
            )
    return dict(asked)


def _condition(study: Study, label: str, point: Values, asked: Values, smoke: bool) -> Condition:
    """One condition at one combination of `vary`, with all its settings decided."""
    own, options = _written(study, label)
    ignored = convert("ignores", own.pop("ignores", []), list[str])
    require_known("key in `ignores`", ignored, study.vary)
    require_known("setting", own, [*study.usable(), "models", "tuned"])
    point = {key: value for key, value in point.items() if key not in ignored}
    for key, value in _spelt_out(study, point).items():
        if key in own or key in options:
            raise HcpError(f"`{key}` is both set and varied. Remove one, or list it in `ignores`.")
        if key in FIELDS or key == "tuned":
            own[key] = value
        else:
            options[key] = value
    tuned = convert("tuned", own.pop("tuned", False), bool)
    given = {"models": study.traits.models or ["clones"], "seeds": study.seeds, **own, **asked}
    options = _checked_options(study, options, given, tuned)
    if smoke:
        given |= {key: value for key, value in study.smoke_settings.items() if key not in point}
        given["seeds"] = 1 if study.seeds == 1 else _SMOKE_COUNT
        options |= {key: value for key, value in _SMOKE_BUDGETS.items() if key in options}

    settings = parse(study.defaults(given))
    _check_models(study, settings.models)
    candidates = _candidates(study, given) if tuned else []
    if smoke:
        candidates = candidates[:_SMOKE_COUNT]
    tuning_seeds = study.tuning_seeds
    if isinstance(study, Application):
        tuning_seeds = list(parse({"seeds": tuning_seeds or settings.seed_list[:1]}).seed_list)
    elif candidates:
        _check_tuning_seeds(tuning_seeds, settings)
    widen = study.widen and bool(candidates) and not smoke and "baseline" not in options
    return Condition(label, settings, options, candidates, tuning_seeds, widen)


def _spelt_out(study: Study, point: Values) -> Values:
    """The varied values, with a case's own settings and options in place of its name."""
    if "case" not in point:
        return point
    others = {key: value for key, value in point.items() if key != "case"}
    of_case = study.cases[point["case"]]
    for key in others.keys() & of_case.keys():
        raise HcpError(f"`{key}` is both varied and set by a case. Remove one.")
    return others | {key: _converted(study, key, value) for key, value in of_case.items()}


def _of_trainer(study: Study, label: str, point: Values, asked: Values, smoke: bool) -> Condition:
    """A condition with a trainer. Of all that the study sets, it takes only the task's part."""
    own = dict(study.conditions[label])
    trainer = convert("trainer", own.pop("trainer"), str)
    file_of(trainer)  # which refuses another form
    grid = checked_grid(own.pop("grid", {}))
    is_control = "control" in _written(study, label)[1]
    if not (study.traits.takes_trainers or (study.traits.takes_control_trainers and is_control)):
        raise HcpError(f"A study of the kind `{study.kind}` takes no `trainer` as a method.")
    for key in own:
        if _is_for_our_methods(key) or key not in (*FIELDS, "options", "ignores"):
            raise HcpError(f"`{key}` does not apply to a trainer. Its own settings go in `grid`.")

    if "ignores" in own:
        own["ignores"] = [key for key in own["ignores"] if not _is_for_our_methods(key)]
    shared, point, asked = map(_for_trainers, (study.settings, point, asked))
    own |= {"models": list(study.traits.models or ["regular"]), "monitors": False}
    cases = {name: _for_trainers(values) for name, values in study.cases.items()}
    plain = dataclasses.replace(study, settings=shared, cases=cases, conditions={label: own})
    condition = _condition(plain, label, point, asked, smoke)
    for key in filter(_is_for_our_methods, condition.options):
        raise HcpError(f"The option `{key}` does not apply to a trainer.")
    _check_tuning_seeds(study.tuning_seeds, condition.settings)
    grid = {key: list(map(_with_exponent_read, values)) for key, values in grid.items()}
    return condition._replace(trainer=trainer, grid=grid)


def _is_for_our_methods(key: str) -> bool:
    """Whether this key says how hcp's own methods train, and so nothing of the task."""
    of_methods = (*keys("training"), "models", "tuned", "gflop", "through_time", "latch")
    return key in of_methods and key not in ("iterations", "prompt")


def _for_trainers(values: Values) -> Values:
    return {key: value for key, value in values.items() if not _is_for_our_methods(key)}


def _with_exponent_read(value: Any) -> Any:
    """YAML takes 1e-3 for a word."""
    return float(value) if re.fullmatch(r"[-+]?[\d.]+[eE][-+]?\d+", str(value)) else value


def _check_tuning_seeds(seeds: list[int], settings: Settings) -> None:
    if not seeds or set(seeds) & set(settings.seed_list):
        raise HcpError("There should be tuning seeds, which differ from the measured ones.")
    parse({"seeds": seeds})


def _written(study: Study, label: str) -> tuple[Values, Values]:
    """The settings and the options that the file gives a condition: the shared, then its own."""
    shared = dict(study.settings)
    own = dict(study.conditions[label])
    shared_options = convert("options", shared.pop("options", {}), Values)
    own_options = convert("options", own.pop("options", {}), Values)
    for rivals in _RIVALS:
        if rivals & {*own, *own_options}:  # a condition's own budget takes the shared one's place
            for key in rivals:
                shared.pop(key, None)
                shared_options.pop(key, None)
    return shared | own, shared_options | own_options


def _checked_options(study: Study, options: Values, given: Values, tuned: bool) -> Values:
    require_known("option", options, study.traits.options)
    options = {key: _converted(study, key, value) for key, value in options.items()}
    for key in (*study.traits.needs, *study.traits.series):
        if key not in options:
            raise HcpError(f"It needs the option `{key}`, in `options` or in `vary`.")
    decided = {*options, *given}
    if tuned:
        decided.update(*study.grids)
    for rivals in _RIVALS:
        both = sorted(rivals & decided)
        if len(both) > 1:
            raise HcpError(f"`{both[0]}` and `{both[1]}` decide the same thing. Give only one.")
    if isinstance(study, Application) and "baseline" in options:
        require_known("baseline", [options["baseline"]], TASKS[study.task].baselines)
    return options


def _check_models(study: Study, models: tuple[str, ...]) -> None:
    needed = study.traits.models
    if needed and sorted(models) != sorted(needed):
        raise HcpError(f"`models` should be {' and '.join(needed)}.")
    if not needed and len(models) > 1:
        raise HcpError("`models` should name one model. Give each a condition of its own.")
    if "ngram" in models and study.traits.needs_network:
        raise HcpError("`models` should be clones or regular.")


def _check_budgets(conditions: list[Condition]) -> None:
    with_clones = {one.budget for one in conditions if "clones" in one.settings.models}
    if any(one.budget not in with_clones for one in conditions):
        raise HcpError("Each kind of budget needs a condition with clones, as its reference.")


def _candidates(study: Study, given: Values) -> list[Choice]:
    """The choices that tuning has: the grids' combinations, without the settings that are given."""
    if not study.grids:
        raise HcpError("It is `tuned`, but the study has no `grids`.")
    points = [point for grid in study.grids for point in combinations(grid)]
    if "optimiser" in given:  # it keeps only the grids that are meant for it, if there are any
        points = [one for one in points if one.get("optimiser") == given["optimiser"]] or points
    candidates = []
    for point in points:
        require_known("setting in `grids`", point, study.usable())
        settings = parse(study.defaults(point | given))
        free = point.keys() - given.keys()
        if "optimiser" in free and "learning_rate" not in given:
            free.add("learning_rate")  # each optimiser has a default rate of its own
        choice = {key: getattr(settings, key) for key in FIELDS if key in free}
        if choice not in candidates:
            candidates.append(choice)
    return [] if candidates == [{}] else candidates


def _converted(study: Study, key: str, value: Any) -> Any:
    """One value of a setting or of an option, in its proper type."""
    if key == "tuned":
        return convert(key, value, bool)
    if key == "case" and study.cases:
        return value
    require_known("setting or option", [key], [*study.usable(), *study.traits.options])
    if key in FIELDS:
        return convert(key, value, FIELDS[key].type)
    value = convert(key, value, _OPTION_TYPES[study.traits.options[key]])
    if type(value) in (int, float) and value <= 0:
        raise HcpError(f"The option `{key}` should be above 0.")
    return value
