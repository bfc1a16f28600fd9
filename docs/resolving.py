"""The article's interactive figure: one run's conflicts and its recall, after every sweep."""

from typing import Any

import numpy as np
import pandas as pd

import hcp
from hcp.data.symbols import encode, vocabulary_of
from hcp.studies.kinds.order import MAIN, rivals
from hcp.studies.margins import margins

SEED = 0  # the first of the paper's experiment
LEVELS = {"1": 1, "2": 2, "3 and 4": 3, "5 and deeper": 5}  # groups, each with its lowest level


def record(text: str, **settings: Any) -> pd.DataFrame:
    """Train that seed's clones again, and measure each conflict's margin after every sweep."""
    numbers = encode(text, vocabulary_of(text))
    pairs, levels = rivals(text)
    tables = []

    def note(run: hcp.Run) -> None:
        margin = margins(run.probabilities(text), numbers, pairs).astype(np.float32)
        columns = {"position": pairs[:, 0], "level": levels, "margin": margin}
        tables.append(pd.DataFrame({"sweep": len(run.loss), **columns}))

    hcp.train(text, seed=SEED, callback=note, device="cpu", **settings)
    return pd.concat(tables, ignore_index=True)


def view(text: str, table: pd.DataFrame, recall: pd.DataFrame) -> dict[str, Any]:
    """What the page shows, from the table of `record` and the experiment's recalls."""
    groups = np.zeros(len(text), int)  # of each position, or 0 without a conflict
    groups[table.position] = np.digitize(table.level, list(LEVELS.values()))
    recalls = recall.query(f"model == 'clones' and seed == {SEED} and feedback == 'argmax'")
    sweeps = []
    for (_, rows), recalled in zip(table.groupby("sweep"), recalls.text, strict=True):
        still_open = np.zeros(len(text), int)
        unresolved = rows.position[rows.margin < MAIN]
        still_open[unresolved] = groups[unresolved]
        is_right = [ours == theirs for ours, theirs in zip(recalled, text, strict=True)]
        sweeps.append(
            {
                "open": "".join(map(str, still_open)),
                "resolved": (_counts(groups) - _counts(still_open)).tolist(),
                "recall": _visible(recalled),
                "right": [*is_right, False].index(False),
            }
        )
    totals = _counts(groups).tolist()
    is_halfway = [sum(sweep["resolved"]) >= sum(totals) / 2 for sweep in sweeps]
    return {
        "text": _visible(text),
        "seed": SEED,
        "levels": dict(zip(LEVELS, totals, strict=True)),
        "sweeps": sweeps,
        "still": is_halfway.index(True) + 1,  # the sweep that is shown without scripts
    }


def _counts(groups: np.ndarray) -> np.ndarray:
    return np.bincount(groups, minlength=len(LEVELS) + 1)[1:]


def _visible(text: str) -> str:
    return text.replace("\r", "\N{NOT SIGN}").replace("\n", "\N{PILCROW SIGN}")
