"""How far along a series of levels or gaps a condition holds."""

from typing import Any

import numpy as np
import pandas as pd

from hcp.analysis.intervals import MOST
from hcp.studies.comparison import by_condition
from hcp.studies.finding import Summary

STARTS = {"toolbox": "the paper's"}  # initial weights, where their setting's name says too little


def reaches(table: pd.DataFrame, along: str) -> pd.DataFrame:
    """[condition, initialisation]: the largest value up to which most seeds solve each, or 0."""

    def reach(rows: pd.DataFrame) -> int:
        shares = rows.groupby(along).solved.mean()
        return int(max(shares.index[np.logical_and.accumulate(shares >= MOST)], default=0))

    by_start = {
        label: {start: reach(own) for start, own in rows.groupby("initialisation", sort=False)}
        for label, rows in by_condition(table).items()
    }
    return pd.DataFrame.from_dict(by_start, orient="index")


def start_name(initialisation: object) -> str:
    return STARTS.get(str(initialisation), f"the {initialisation}") + " start"


def as_text(reach: Any) -> str:
    return f"{reach:,.0f}" if reach else "none"


def as_summary(reach: pd.DataFrame, heading: str) -> Summary:
    return [
        {heading: label} | {f"From {start_name(k)}": as_text(v) for k, v in row.dropna().items()}
        for label, row in reach.iterrows()
    ]
