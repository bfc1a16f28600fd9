"""Which methods memorise the text in most seeds, and which of them needs the least arithmetic."""

import json
from typing import Any

import numpy as np
import pandas as pd

from hcp.analysis.intervals import MOST
from hcp.analysis.phrases import listing, number
from hcp.studies.comparison import by_condition
from hcp.studies.finding import Finding
from hcp.studies.spec import Study

_MEDIANS = ("passes_to_perfect", "gflop_to_perfect", "final_distance", "final_loss")


def conclude(table: pd.DataFrame, study: Study) -> Finding:
    summary = list(map(_summary, by_condition(table).values()))
    counts = listing("{memorised} of {seeds} with {method}".format_map(row) for row in summary)
    clause = f"the seeds that memorised the text are {counts}"
    reliable = [row for row in summary if row["memorised"] >= MOST * row["seeds"]]
    if not reliable:
        return Finding(summary, f"{clause}, so no method is reliable within this budget")
    cheapest = min(reliable, key=lambda row: row["gflop_to_perfect"])
    cost = f"a median of {number(cheapest['gflop_to_perfect'])} GFLOP"
    least = f"of the reliable methods, {cheapest['method']} took the least arithmetic, {cost}"
    return Finding(summary, f"{clause}; {least}")


def _summary(rows: pd.DataFrame) -> dict[str, Any]:
    first = rows.iloc[0]
    row = {"method": first.method, "seeds": len(rows), "passes": int(first.passes)}
    row["memorised"] = int(np.isfinite(rows.first_perfect).sum())
    row |= {column: float(np.median(rows[column])) for column in _MEDIANS}
    return row | json.loads(first.chosen) | {"at_edge": bool(first.at_edge)}
