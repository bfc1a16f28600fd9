"""Each method's score on a task's test data, after tuning on its validation data."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hcp.analysis.estimates import Estimate, interval, mean, number, rounded
from hcp.errors import DivergedError
from hcp.settings import Settings
from hcp.studies import rules
from hcp.studies.condition import Choice
from hcp.studies.rules import Criteria, Fact, Finding, Groups, Scale, estimate_of_test, having
from hcp.studies.trials import Row, Trials
from hcp.tasks.fitting import Fitting
from hcp.tasks.model import TaskModel
from hcp.tasks.registry import model_class
from hcp.tasks.sequences import Data
from hcp.tasks.sound import Synthesiser
from hcp.training.loop import train

log = logging.getLogger(__name__)
DECIMALS = 3  # of a score


class Fitted(NamedTuple):
    settings: Settings
    model: TaskModel | None  # None if it diverged


class Measure(Trials[Fitted]):
    """Fits a network. The tuning seeds choose its settings, without the test data."""

    def load(self, data: Path | None) -> None:
        self.task: type[TaskModel] = model_class(self.options["task"])
        self.path = data
        self.worst = np.inf if self.task.lower_is_better else 0.0
        self._prepared: dict[tuple[Any, ...], Data] = {}

    def prepared(self, settings: Settings) -> Data:
        """The data, which is read once for each shape that the candidates give it."""
        shape = settings.window, settings.passage, settings.vocabulary, settings.detrend
        if shape not in self._prepared:
            self._prepared[shape] = self.task.prepared(self.path, settings)
        return self._prepared[shape]

    def run(self, choice: Choice, seed: int, share: float, earlier: Fitted | None) -> Fitted:
        settings = self.settings.replace(**choice)
        data = self.prepared(settings)
        started = time.process_time()
        try:
            model = train(Fitting(self.task, data, self.model, settings, seed), self.backend)
        except DivergedError:
            return Fitted(settings, None)
        model.record["cpu_seconds"] = time.process_time() - started
        score = model.record["validation"]
        log.info("%s, seed %d, %s: validation %.4g", self.condition.label, seed, choice, score)
        return Fitted(settings, model)

    def badness(self, trials: Sequence[Fitted]) -> tuple[float]:
        scores = [model.record["validation"] if model else self.worst for _, model in trials]
        return (self.task.badness(float(np.mean(scores))),)

    def rows(self, trial: Fitted) -> list[Row]:
        settings, model = trial
        row: Row = {"validation": self.worst, "test": self.worst, "left_out": np.zeros(0)}
        row |= {"recurrent": settings.feedback != "none", "feedback": settings.feedback}
        if model is None:
            return [row]
        part = self.prepared(settings).test
        test = model.tally(part)
        row |= {key: model.record[key] for key in ("validation", "epoch", "cpu_seconds")}
        row |= {"test": test.score(), "left_out": test.left_out(), "epochs": settings.iterations}
        if isinstance(model, Synthesiser):
            row["one_step_error"] = model.one_step_error(part)
            if model.record["seed"] == self.seeds[0]:
                row |= {"wav": model.play().wav(), "original_wav": model.sound_of(part).wav()}
        return [row]


def conclude(table: pd.DataFrame, criteria: Criteria) -> Finding:
    """Whether the reference is behind ordinary training, ahead of it, or neither."""
    task = model_class(criteria.task)
    sign = -1 if task.lower_is_better else 1
    groups = rules.by_condition(table)
    references = _references(groups, criteria.reference)
    compared = {label: own for label, own in references.items() if label != own}
    gains = {
        label: _gain(groups[label], groups[reference], sign, len(compared))
        for label, reference in compared.items()
    }
    outcomes = {label: rules.outcome_of(gain, criteria.margin) for label, gain in gains.items()}
    verdicts = dict.fromkeys(references, "reference") | outcomes
    tests = {label: estimate_of_test(rows) for label, rows in groups.items()}

    direction = "lower is better" if task.lower_is_better else "higher is better"
    heading = f"Mean test {task.metric} ({direction})"
    summary = []
    for label, rows in groups.items():
        row = {"Method": label, heading: interval(tests[label], DECIMALS)}
        if "one_step_error" in table:
            errors = rows.one_step_error.dropna()
            shown = interval(mean(errors), DECIMALS) if len(errors) else ""
            row["One-step error (silence has 1)"] = shown
        summary.append(row | {"Against the reference": verdicts.get(label, "")})

    ordinary = {outcomes[label] for label in outcomes if groups[label].model.iloc[0] != "clones"}
    if not ordinary:
        outcome = "alone"
    elif "better" in ordinary:
        outcome = "behind"
    elif ordinary == {"worse"}:
        outcome = "ahead"
    else:
        outcome = "undecided" if "undecided" in ordinary else "equivalent"
    facts: dict[str, Fact] = {
        **{name: having(outcomes, name) for name in ("better", "equivalent", "undecided", "worse")},
        "reference": list(dict.fromkeys(references.values())),
        "metric": task.metric,
        "scores": {label: rounded(rows.test.mean(), DECIMALS) for label, rows in groups.items()},
    }
    scores = rules.by_seed(groups, "test")
    scales = [Scale("test", f"Test {task.metric} ({direction})", scores, tests)]
    if compared:
        paired = {label: sign * (scores[label] - scores[own]) for label, own in compared.items()}
        margins = [-criteria.margin, criteria.margin] if criteria.margin else []
        scales.append(Scale("gain", "Gain over the reference", paired, gains, margins, 0))
    return Finding(outcome, facts, summary, _validation(groups, criteria, sign), verdicts, scales)


def _networks(groups: Groups) -> list[str]:
    """The conditions that are recurrent networks, or if there are none, any networks."""
    networks = [k for k, rows in groups.items() if rows.model.iloc[0] in ("clones", "regular")]
    return [label for label in networks if groups[label].recurrent.iloc[0]] or networks


def _references(groups: Groups, given: str | None) -> dict[str, str]:
    """For each network, the study's reference, or else the first with the same feedback."""
    first_with: dict[str, str] = {}
    references = {}
    for label in _networks(groups):
        first = first_with.setdefault(groups[label].feedback.iloc[0], label)
        references[label] = given or first
    return references


def _gain(rows: pd.DataFrame, reference: pd.DataFrame, sign: int, comparisons: int) -> Estimate:
    """The paired gain in the test score, allowing for the size of the test set."""
    ours, theirs = rules.left_out(rows), rules.left_out(reference)
    by_unit = np.subtract(ours, theirs).tolist() if len(ours) == len(theirs) else []
    differences = rows.test.to_numpy() - reference.test.to_numpy()
    return mean(sign * differences, comparisons, by_unit)


def _validation(groups: Groups, criteria: Criteria, sign: int) -> Finding:
    """Which networks validation would choose, and whether their test scores meet the target."""
    validation = {label: round(rows.validation.mean(), DECIMALS) for label, rows in groups.items()}
    chosen = rules.winners({label: sign * validation[label] for label in _networks(groups)}, max)
    target = criteria.target.get("value", np.nan)  # which no score meets or misses
    if "against" in criteria.target:
        target *= groups[criteria.target["against"]].test.mean()
    tests = {label: estimate_of_test(groups[label]) for label in chosen}
    facts: dict[str, Fact] = {
        "chosen": chosen,
        "target": number(target),
        "meeting": [label for label, test in tests.items() if sign * test.value >= sign * target],
        "missing": [label for label, test in tests.items() if sign * test.value < sign * target],
        "doubtful": [label for label, test in tests.items() if test.low <= target <= test.high],
    }

    table = []
    for label, rows in groups.items():
        known = rows.reindex(columns=["epoch", "epochs", "cpu_seconds"]).median()
        trained = known.notna().all()  # a baseline is not, nor is a run that diverged
        table.append(
            {
                "Method": label,
                "Validation": number(validation[label]),
                "Best epoch": f"{known.epoch:,.0f} of {known.epochs:,.0f}" if trained else "",
                "CPU seconds a run": f"{known.cpu_seconds:.1f}" if trained else "",
            }
        )
    return Finding("chosen", facts, table)
