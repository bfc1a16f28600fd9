"""Gathers all runs' losses into one table."""

import numpy as np
import pyarrow as pa

from hcp.pipeline.stages import Job
from hcp.storage.tables import write_table
from hcp.training.run import Run


def run(job: Job) -> None:
    tables, devices = [], set()
    for path in job.inputs:
        trained = Run.from_file(path)
        size = trained.loss.size
        own = {"model": pa.repeat(trained.model, size), "seed": np.full(size, trained.seed)}
        tables.append(pa.table(own | trained.loss_columns()))
        devices.add(trained.device)
    metadata = {"settings": job.settings.experiment(), "devices": sorted(devices)}
    write_table(job.outputs[0], pa.concat_tables(tables), metadata)
