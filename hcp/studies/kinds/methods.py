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
from hcp.data.symbols import encode, vocabulary_of
from hcp.errors import DivergedError, HcpError
from hcp.settings import Settings
from hcp.studies import rules
from hcp.studies.kinds import recall
from hcp.studies.rules import Criteria, Fact, Finding
from hcp.studies.text_trials import Trial, losses_of
from hcp.studies.trials import SURVIVORS, Row
from hcp.training.run import Run
from hcp.training.text import train_runs

_MEDIANS = (
    "passes_to_perfect",
    "gflop_to_perfect",
    "final_distance",
    "final_loss",
    "training_loss",
    "held_out_loss",
)


class Measure(recall.Measure):
    def task(self, settings: Settings, seed: int) -> tuple[str, Settings]:
        """The corpus, without the share at its end that is held out."""
        share = self.options.get("hold_out", 0)
        held_out = math.ceil(round(share * len(self.corpus), 6))
        text = self.corpus[: max(0, len(self.corpus) - held_out)]
        if len(text) < settings.prompt + 2:
            raise HcpError(f"`hold_out` = {share:g} leaves too little of the text to train on.")
        return text, self.within_budget(settings, text)

    def vocabulary(self, text: str) -> str:
        return vocabulary_of(self.corpus)

    def measure(self, trial: Trial) -> list[Row]:
        (row,) = super().measure(trial)
        if trial.trained:
            distances = [Levenshtein.distance(one, trial.text) for one in trial.trained.recalls]
        else:  # a trainer's recall is dear, so it is made only at the end
            distances = np.where(recall.is_perfect(trial), 0, np.nan).tolist()
            distances[-1:] = [row["final_distance"]] if distances else []
        own = {
            "method": self.condition.label,
            "final_loss": trial.losses[-1] if trial.losses else np.inf,
            "passes_by_sweep": trial.passes,
            "loss_by_sweep": trial.losses,
            "distance_by_sweep": distances,
        }
        return [own | row | self._held_out(trial)]

    def _held_out(self, trial: Trial) -> Row:
        """The mean losses of a last reading of the whole corpus, before and after the cut."""
        if "hold_out" not in self.options:
            return {}
        numbers = encode(self.corpus, trial.vocabulary)
        cut = len(trial.text)
        losses = np.full(len(numbers) - 1, np.inf)
        if trial.predict:
            losses = losses_of(trial.predict(numbers), numbers[1:])
        counts = 1 + np.bincount(numbers[:cut], minlength=len(trial.vocabulary))
        return {
            "training_loss": losses[: cut - 1].mean(),
            "held_out_loss": losses[cut - 1 :].mean(),
            "frequencies_loss": -np.log(counts[numbers[cut:]] / counts.sum()).mean(),
        }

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
    """Which methods memorise the text in most seeds, and which of those spends the least."""
    groups = rules.by_condition(table)
    passes = recall.cost_of_reliable(groups, "passes_to_perfect")
    gflop = recall.cost_of_reliable(groups, "gflop_to_perfect")
    held_out = table.reindex(columns=["condition", "held_out_loss", "frequencies_loss"]).dropna()
    scores = held_out.groupby("condition", sort=False).held_out_loss.median()
    facts: dict[str, Fact] = {
        "memorised": {label: out_of(recall.ever_perfect(rows)) for label, rows in groups.items()},
        "quickest": rules.winners(passes, min),
        "passes": number(min(passes.values(), default=np.nan)),
        "cheapest": rules.winners(gflop, min),
        "gflop": number(min(gflop.values(), default=np.nan)),
        "held_out": {str(label): f"{loss:.3g}" for label, loss in scores.items()},
        "frequencies": number(held_out.frequencies_loss.median()),
    }
    if len(groups) == 1:
        outcome = "alone"
    elif passes:
        outcome = "reliable"
    else:
        outcome = "unreliable"
    return Finding(outcome, facts, [_summary(rows) for rows in groups.values()])


def _summary(rows: pd.DataFrame) -> dict[str, Any]:
    """One method's row of `summary.csv`, in which numbers stay numbers."""
    first = rows.iloc[0]
    measured = {
        "method": first.method,
        "seeds": len(rows),
        "passes": round(rows.passes.max()),
        "memorised": int(recall.ever_perfect(rows).sum()),
        **{column: float(np.median(rows[column])) for column in _MEDIANS if column in rows},
    }
    chosen = {key: value for key, value in json.loads(first.chosen).items() if key not in measured}
    return measured | chosen | {"at_edge": bool(first.at_edge)}
