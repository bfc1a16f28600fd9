"""Trials of an application's baseline, which is no network, and is tuned on validation data."""

from collections.abc import Sequence
from pathlib import Path

from hcp.studies.condition import Choice
from hcp.studies.trials import Row, Trials
from hcp.tasks import baselines
from hcp.tasks.baselines import Score
from hcp.tasks.model import TaskModel
from hcp.tasks.registry import model_class


class Measure(Trials[Score]):
    """A baseline brings its own candidates, already fitted, and has no random seed."""

    def load(self, data: Path | None) -> None:
        self.task: type[TaskModel] = model_class(self.options["task"])
        self.model = self.options["baseline"]
        self.data = self.task.prepared(data, self.settings)
        self.fitted = list(getattr(baselines, self.model)(self.data))
        self.candidates = [choice for choice, _ in self.fitted]
        self.seeds = (0,)
        self.tuning_seeds = [0]

    def run(self, choice: Choice, seed: int, share: float, earlier: Score | None) -> Score:
        return self.fitted[self.candidates.index(choice)][1]

    def badness(self, trials: Sequence[Score]) -> tuple[float]:
        return (self.task.badness(trials[0](self.data.valid).score()),)

    def rows(self, trial: Score) -> list[Row]:
        test = trial(self.data.test)
        row = {"validation": trial(self.data.valid).score(), "test": test.score()}
        return [row | {"left_out": test.left_out(), "recurrent": False}]
