"""The one way to compare two conditions: by the paired difference over their seeds."""

import numpy as np
import pandas as pd

from hcp.analysis.intervals import Estimate, mean


def by_condition(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {str(label): rows for label, rows in table.groupby("condition", sort=False)}


def left_out(rows: pd.DataFrame) -> list[float]:
    """An application's mean test score without each unit in turn. None if a seed diverged."""
    complete = all(map(len, rows.left_out))
    return np.mean(list(rows.left_out), axis=0).tolist() if complete else []


def estimate_of_test(rows: pd.DataFrame) -> Estimate:
    """It allows for the seeds, and for the size of the test set."""
    return mean(rows.test.to_numpy(), left_out=left_out(rows))


def outcome_of(gain: Estimate, margin: float | None) -> str:
    """For a gain in a score of which more is better. Without a margin, nothing is equivalent."""
    if margin and -margin < gain.low and gain.high < margin:
        return "equivalent"
    return "better" if gain.low > 0 else "worse" if gain.high < 0 else "undecided"


def having(outcomes: dict[str, str], *wanted: str) -> list[str]:
    return [label for label, outcome in outcomes.items() if outcome in wanted]
