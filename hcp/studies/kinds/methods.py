"""Which methods of training memorise a text, and at what cost: the study of `hcp compare`."""

import contextlib
import json
import math
import time
from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from hcp.analysis.estimates import number, out_of
from hcp.errors import DivergedError
from hcp.settings import Settings
from hcp.studies import rules
from hcp.studies.kinds import recall
from hcp.studies.rules import Criteria, Fact, Finding
from hcp.studies.text_trials import Trial
from hcp.studies.trials import SURVIVORS, Row
from hcp.training.run import Run
from hcp.training.text import train_runs


class Measure(recall.Measure):
    def measure(self, trial: Trial) -> list[Row]:
        (row,) = super().measure(trial)
        run = trial.trained
        losses = run.loss.sum(axis=1, dtype=float).tolist() if run else []
        recalls = run.recalls if run else []
        own = {
            "method": self.condition.label,
            "final_loss": losses[-1] if run else np.inf,
            "loss_by_sweep": losses,
            "distance_by_sweep": [Levenshtein.distance(one, trial.text) for one in recalls],
        }
        return [own | row]

    def expected_seconds(self) -> float:
        """How long tuning and all the seeds will take on this machine."""
        choice = self.candidates[0] if self.candidates else {}
        text, settings = self.task(self.settings.replace(**choice), 0)
        first_round = len(self.candidates) * self.rounds[0]
        second_round = math.ceil(SURVIVORS * len(self.candidates)) * (1 - self.rounds[0])
        runs = (first_round + second_round) * len(self.tuning_seeds) + len(self.seeds)
        return runs * settings.iterations * self._seconds_a_sweep(settings, text)

    def _seconds_a_sweep(self, settings: Settings, text: str) -> float:
        """The time of a second sweep over the start of the text, scaled up to all of it."""
        settings = settings.replace(iterations=2)
        start = text[: max(100, settings.prompt + 2)]
        whole, part = self.size(settings, text), self.size(settings, start)
        whole.check_memory(self.backend.memory())
        ends = []

        def note_time(_: object) -> None:
            ends.append(time.perf_counter())

        with contextlib.suppress(DivergedError):
            run = Run.untrained(start, self.model, settings, 0)
            train_runs([run], start, self.backend, self.recalls, note_time, 0)
        if len(ends) != 2:
            return 0
        return (ends[1] - ends[0]) * whole.flops() / part.flops()


def conclude(table: pd.DataFrame, criteria: Criteria) -> Finding:
    """Which methods memorise the text in most seeds, and which needs the least arithmetic."""
    groups = rules.by_condition(table)
    gflop = recall.gflop_of_reliable(groups)
    facts: dict[str, Fact] = {
        "memorised": {label: out_of(recall.ever_perfect(rows)) for label, rows in groups.items()},
        "cheapest": rules.winners(gflop, min),
        "gflop": number(min(gflop.values(), default=np.nan)),
    }
    if len(groups) == 1:
        outcome = "alone"
    elif gflop:
        outcome = "reliable"
    else:
        outcome = "unreliable"
    return Finding(outcome, facts, [_summary(rows) for rows in groups.values()])


def _summary(rows: pd.DataFrame) -> dict[str, Any]:
    """One method's row of `summary.csv`, in which numbers stay numbers."""
    first = rows.iloc[0]
    medians = ("passes_to_perfect", "gflop_to_perfect", "final_distance", "final_loss")
    return {
        "method": first.method,
        "seeds": len(rows),
        "passes": int(first.passes),
        "memorised": int(recall.ever_perfect(rows).sum()),
        **{column: float(np.median(rows[column])) for column in medians},
        **json.loads(first.chosen),
        "at_edge": bool(first.at_edge),
    }
