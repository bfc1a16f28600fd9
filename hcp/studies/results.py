"""Joins the cells of a study into its table, and answers its question from that table.

A case is one combination of the varied settings. The rule is applied to each case on its own, so
that runs with different settings are never pooled.
"""

import importlib
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import pandas as pd

from hcp.analysis.verdicts import WORDS
from hcp.studies.condition import TRAINER
from hcp.studies.rules import Criteria, Finding, Table
from hcp.studies.spec import Answer, Application, Study
from hcp.studies.wording import fill


class FinishedCell(NamedTuple):
    values: Mapping[str, Any]  # of `vary`
    rows: pd.DataFrame
    record: Mapping[str, Any]  # the condition's settings and options, as its job stored them
    device: str = ""

    @classmethod
    def of(cls, values: Mapping[str, Any], rows: pd.DataFrame, stored: Mapping[str, Any]) -> Self:
        """From the table that a condition's job wrote."""
        return cls(values, rows, stored["settings"], stored["device"])


class Case(NamedTuple):
    values: Mapping[str, Any]  # of `vary`
    rows: pd.DataFrame
    finding: Finding


def join(cells: Sequence[FinishedCell], shown: Sequence[str]) -> pd.DataFrame:
    """All the cells' rows, with a column for each setting that is varied, tuned or `shown`."""
    tuned = [key for cell in cells for chosen in cell.rows.chosen for key in json.loads(chosen)]
    keys = list(dict.fromkeys([*tuned, *shown]))
    table = pd.concat([_with_columns(cell, keys, shown) for cell in cells], ignore_index=True)
    for key in {*keys, *cells[0].values}:
        types = {type(value) for value in table[key].dropna()}
        if len(types) > 1:  # as in 1, 5 and `full`, which Parquet cannot hold in one column
            table[key] = table[key].map(str, na_action="ignore")
    return table


def _with_columns(cell: FinishedCell, keys: Sequence[str], shown: Sequence[str]) -> pd.DataFrame:
    """A trainer's settings have any names. They replace no column that a rule reads."""
    options = cell.record["options"]
    is_trainer = bool(cell.record.get("trainer"))
    fixed = options if is_trainer or "baseline" in options else cell.record["settings"] | options
    choices = [json.loads(chosen) for chosen in cell.rows.chosen]
    columns = {}
    for key in keys:
        if is_trainer and key in shown:
            columns[key] = [fixed.get(key) for _ in choices]
        elif key not in cell.rows:
            columns[key] = [(fixed | choice).get(key) for choice in choices]
    columns["family"] = [
        TRAINER if is_trainer else family_of(model, cell.record["settings"] | options | choice)
        for model, choice in zip(cell.rows.model, choices, strict=True)
    ]
    return cell.rows.assign(**columns | dict(cell.values))


def family_of(model: str, settings: Mapping[str, Any]) -> str:
    """The kind of method that a run belongs to. Each has one colour, in all figures."""
    if model not in ("clones", "regular"):
        return "baseline"
    if settings["frozen"] or settings.get("reservoir") or settings["feedback"] == "none":
        return "no learned feedback"
    goes_back = settings["depth"] != 1 and settings.get("backpropagate", True)
    return "bptt" if goes_back or settings.get("through_time") else model


def case_name(values: Mapping[str, Any], study: Study | None = None) -> str:
    """The name of some varied values: `hidden 8`, or the label that the study gives it."""
    names = []
    for key, value in values.items():
        if study and key in study.labels:
            place = [str(one) for one in study.vary[key]].index(str(value))
            names.append(study.labels[key][place])
        else:
            names.append(f"{key} {value}")
    return ", ".join(names)


def case_title(values: Mapping[str, Any], study: Study) -> str:
    """The name of some varied values, with a capital."""
    name = case_name(values, study)
    return name[:1].upper() + name[1:]


def labelled(table: pd.DataFrame, keys: Sequence[str], study: Study) -> pd.DataFrame:
    """The table, with these varied settings as a part of each condition's name."""
    if not keys or table.empty:
        return table
    records: Any = table[list(keys)].to_dict("records")
    return table.assign(condition=table.condition + ", " + [case_name(r, study) for r in records])


def conclude(table: pd.DataFrame, study: Study) -> dict[str, Any]:
    """The `rule`, `summary`, `answer`, `outcomes` and `details` that are stored with a table."""
    kind = study.traits
    summary: Table = []
    lines = []
    outcomes = []
    details = []
    for values, _, finding in judged_cases(table, study):
        answer = study.answers.get(finding.outcome) or _answer_to(finding, kind.answers)
        line = fill(answer, finding.facts)
        name = case_name(values, study)
        if values.keys() & study.labels.keys():
            lines.append(f"{case_title(values, study)}: {line}")
            summary += [_with_case(row, {"Case": name}) for row in finding.table]
        else:
            lines.append(f"With {name}: {line}" if values else line)
            summary += [_with_case(row, values) for row in finding.table]
        outcomes.append(finding.outcome)
        if detail := finding.detail:
            details.append(
                {
                    "question": f"{kind.detail} ({name})" if values else kind.detail,
                    "answer": fill(_answer_to(detail, kind.detail_answers), detail.facts),
                    "summary": detail.table,
                }
            )
    margin = [f"{study.margin:g}"] if study.margin else []
    return {
        "rule": fill(kind.rule, {"margin": margin}),
        "summary": summary,
        "answer": "\n".join(lines),
        "outcomes": outcomes,
        "details": details,
    }


def judged_cases(table: pd.DataFrame, study: Study) -> Iterator[Case]:
    """Each case, with what the rule finds in its rows."""
    kind = study.traits
    rule = importlib.import_module(study.modules()[0]).conclude
    criteria = Criteria(study.reference, study.margin, task="", target={}, claims=WORDS)
    if isinstance(study, Application):
        criteria = criteria._replace(task=study.task, target=study.target)
    keys = [key for key in study.vary if key not in kind.series]
    if not keys:
        yield Case({}, table, rule(table, criteria))
    elif len(study.conditions) == 1 and kind.has_reference:
        # The cases of a lone condition are compared with each other.
        rows = labelled(table, keys, study)
        yield Case({}, rows, rule(rows, criteria._replace(reference=None)))
    else:
        for _, rows in table.groupby(keys, sort=False, dropna=False):
            values: Any = rows[keys].to_dict("records")[0]
            yield Case(values, rows, rule(rows, criteria))


def _answer_to(finding: Finding, answers: Mapping[str, Answer]) -> Answer:
    return answers.get(finding.outcome) or answers["otherwise"]


def _with_case(row: Mapping[str, Any], case: Mapping[str, Any]) -> dict[str, Any]:
    """The row, with the case's columns after its first."""
    first = next(iter(row))
    return {first: row[first], **case, **row}
