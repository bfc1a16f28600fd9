"""Tunes and trains one condition of a study."""

import importlib
import logging

import pandas as pd

from hcp.backends.choice import open_backend
from hcp.settings import Settings
from hcp.stages.job import Job
from hcp.studies.spec import Condition
from hcp.studies.trials import run_condition
from hcp.tables import write_table
from hcp.text.corpus import extract


def run(job: Job) -> None:
    logging.getLogger("hcp.training").setLevel(logging.WARNING)
    logging.getLogger("hcp.progress").setLevel(logging.WARNING)
    condition = Condition(**job.options["condition"])
    corpus = extract(Settings(**condition.settings), *(path.read_bytes() for path in job.inputs))
    kind = importlib.import_module(f"hcp.studies.{job.options['kind']}")
    backend = open_backend(job.settings.device)
    table = pd.concat(
        run_condition(kind, condition, model, corpus.text, backend) for model in condition.models
    )
    metadata = {"settings": job.options["condition"], "device": backend.description}
    write_table(job.outputs[0], table, metadata)
