"""Finds each position's conflict level, and the entropy floor at each history."""

import numpy as np
import pandas as pd

from hcp.analysis.floor import entropy_floor
from hcp.data.conflicts import conflict_levels
from hcp.engine.schedules import TextSchedule
from hcp.pipeline.stages import Job
from hcp.storage.archive import read_arrays
from hcp.storage.tables import write_table


def run(job: Job) -> None:
    text = read_arrays(job.inputs[0], "symbols")[0]["symbols"]
    settings = job.settings
    floor = entropy_floor(TextSchedule(text, "clones", settings))
    tables = (
        {"position": np.arange(len(text)), "level": conflict_levels(text)},
        {"history": np.arange(len(floor)), "floor": floor},
    )
    own = {"clones": settings.clones, "ends": settings.ends, "zeroing": settings.zeroing}
    recorded = settings.select("text") | own
    for path, columns in zip(job.outputs, tables, strict=True):
        write_table(path, pd.DataFrame(columns), {"settings": recorded})
