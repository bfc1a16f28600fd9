"""Scores every run's recall after every sweep, and checks its last one in other ways."""

from typing import Any

import pandas as pd

from hcp.analysis.recalls import checks_of, scores
from hcp.pipeline.stages import Job, read_corpus
from hcp.storage.tables import write_table
from hcp.training.run import Run


def run(job: Job) -> None:
    corpus, *weights = job.inputs
    text, checks = read_corpus(corpus), []
    recalls: list[dict[str, Any]] = []
    for path in weights:
        trained = Run.from_file(path)
        recalls += scores(trained, text)
        checks.append({"model": trained.model, "seed": trained.seed} | checks_of(trained, text))
    for path, rows in zip(job.outputs, (recalls, checks), strict=True):
        write_table(path, pd.DataFrame(rows), {"settings": job.settings.experiment()})
