"""An application: each method's score on a task's test data, after tuning on validation data."""

import json
import logging
import time
from typing import Any

import numpy as np
import pandas as pd

from hcp.analysis import intervals
from hcp.backends.base import Backend
from hcp.errors import DivergedError, HcpError
from hcp.settings import Settings
from hcp.studies import wording
from hcp.studies.spec import Application, Condition
from hcp.studies.trials import at_edge
from hcp.tasks.baselines import BASELINES
from hcp.tasks.fitting import fit_model
from hcp.tasks.model import Model
from hcp.tasks.registry import task_named, with_defaults
from hcp.tasks.sequences import Data
from hcp.tasks.sound import Synthesiser

log = logging.getLogger(__name__)


def settings_of(task: type[Model], condition: Condition, choice: dict[str, Any]) -> Settings:
    return Settings(**with_defaults(task, condition.settings | choice))


def run_condition(
    task: type[Model], raw: Any, condition: Condition, backend: Backend
) -> list[dict[str, Any]]:
    """A row for each seed. The first also chooses the settings, without the test data."""
    worst = np.inf if task.lower_is_better else 0.0
    best_of = min if task.lower_is_better else max
    prepared: dict[tuple[int, ...], Data] = {}

    def data_for(choice: dict[str, Any]) -> Data:
        settings = settings_of(task, condition, choice)
        shape = settings.window, settings.passage, settings.vocabulary
        if shape not in prepared:
            prepared[shape] = task.prepare(raw, settings)
        return prepared[shape]

    def fitted(choice: dict[str, Any], seed: int) -> Model | None:
        settings, data = settings_of(task, condition, choice), data_for(choice)
        started = time.process_time()
        try:
            model = fit_model(task, data, condition.models[0], settings, seed, backend)
        except DivergedError:
            return None
        model.record["cpu_seconds"] = time.process_time() - started
        log.info(
            "%s, seed %d, %s: validation %.4g", condition.label, seed, choice, validation(model)
        )
        return model

    def validation(model: Model | None) -> float:
        return model.record["validation"] if model else worst

    def row(seed: int, choice: dict[str, Any], valid: float, test: float) -> dict[str, Any]:
        chosen = {"chosen": json.dumps(choice), "at_edge": at_edge(choice, condition)}
        return {
            "condition": condition.label,
            "seed": seed,
            "validation": valid,
            "test": test,
            **chosen,
        }

    if name := condition.options.get("baseline"):
        known, data = {f.__name__: f for f in BASELINES[task.task]}, data_for({})
        if name not in known:
            raise HcpError(f"The baselines of {task.task} are {', '.join(known)}, not {name}.")
        choice, score = best_of(known[name](data), key=lambda candidate: candidate[1](data.valid))
        return [row(0, choice, score(data.valid), score(data.test)) | {"recurrent": False}]

    first, *others = condition.seeds
    tried = ((choice, fitted(choice, first)) for choice in condition.candidates or [{}])
    choice, winner = best_of(tried, key=lambda candidate: validation(candidate[1]))
    recurrent, rows = settings_of(task, condition, choice).feedback != "none", []
    for seed, model in [(first, winner), *((seed, fitted(choice, seed)) for seed in others)]:
        test = model.evaluate(data_for(choice).test) if model else worst
        rows.append(row(seed, choice, validation(model), test) | {"recurrent": recurrent})
        rows[-1] |= {key: model.record[key] for key in ("epoch", "cpu_seconds")} if model else {}
        if isinstance(model, Synthesiser) and seed == first:
            rows[-1]["wav"] = model.play().wav()
    return rows


def conclude(table: pd.DataFrame, study: Application) -> tuple[list[dict[str, str]], str]:
    task = task_named(study.task)
    sign = -1 if task.lower_is_better else 1
    groups = {str(label): rows for label, rows in table.groupby("condition", sort=False)}
    summary = [
        {
            "Method": label,
            f"Test {task.metric}": wording.interval(intervals.mean(rows.test.to_numpy()), 4),
            "Validation": f"{rows.validation.mean():.4g}",
            "CPU seconds a run": f"{rows.cpu_seconds.mean():.1f}" if len(rows) > 1 else "",
            "Tuning chose": wording.chosen(rows),
        }
        for label, rows in groups.items()
    ]
    recurrent = [label for label, rows in groups.items() if rows.recurrent.iloc[0]]
    best = max(recurrent, key=lambda label: sign * groups[label].validation.mean())
    score = groups[best].test.mean()
    answer = [f"Best recurrent model on validation: {best}. Its test {task.metric} is {score:.4g}."]
    if study.target:
        against = study.target.get("against")
        bar = study.target["value"] * (groups[against].test.mean() if against else 1)
        answer.append(
            f"The target of {bar:.4g} is {'met' if sign * (score - bar) >= 0 else 'missed'}."
        )

    reference, outcomes = study.reference or recurrent[0], {}
    for label in recurrent:
        gain = intervals.mean(
            sign * (groups[label].test.to_numpy() - groups[reference].test.to_numpy())
        )
        word = (
            "better than"
            if gain.low > 0
            else "worse than"
            if gain.high < 0
            else "not clearly apart from"
        )
        outcomes[label] = f"{word} {reference}"
    del outcomes[reference]
    return summary, " ".join([*answer, wording.grouped(outcomes)])
