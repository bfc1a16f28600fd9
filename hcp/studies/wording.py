"""Writes findings out: fills their facts into whole sentences, and their tables into text."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from hcp.analysis.estimates import number
from hcp.studies.rules import Fact


def fill(answer: str | Sequence[str], facts: Mapping[str, Fact]) -> str:
    """An answer with its facts in place of their `{names}`.

    Of a list of sentences, any that quotes an empty list of names is left out.
    """
    if not isinstance(answer, str):
        empty = [f"{{{name}}}" for name, fact in facts.items() if fact in ([], {})]
        answer = " ".join(one for one in answer if not any(name in one for name in empty))
    written = {name: _written(fact) for name, fact in facts.items()}
    return " ".join(answer.split()).format_map(written)


def _written(fact: Fact) -> str:
    """A fact as text. Names get quotation marks if their list would be unclear without."""
    if not isinstance(fact, list | dict):
        return str(fact)
    names = list(fact)
    if any("," in name or " and " in name for name in names):
        names = [f'"{name}"' for name in names]
    if isinstance(fact, dict):
        names = [f"{name} ({value})" for name, value in zip(names, fact.values(), strict=True)]
    return listing(names)


def listing(items: Iterable[str]) -> str:
    """A plain list, as in `a, b and c`."""
    names = list(items)
    if len(names) < 2:
        return names[0] if names else "none"
    return f"{', '.join(names[:-1])} and {names[-1]}"


def as_cells(table: Sequence[Mapping[str, Any]]) -> list[dict[str, str]]:
    """A table in which every row has every column, as text."""
    columns = dict.fromkeys(key for row in table for key in row)
    return [{key: _cell(row.get(key, "")) for key in columns} for row in table]


def as_text(table: Sequence[Mapping[str, Any]]) -> str:
    """A table for the terminal."""
    return pd.DataFrame(as_cells(table)).to_string(index=False)


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "" if math.isnan(value) else number(value)
    return str(value)
