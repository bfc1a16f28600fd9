"""Judges the paper's claims."""

from hcp.analysis.verdicts import judge_tables
from hcp.pipeline.stages import Job
from hcp.storage.tables import read_table, write_table


def run(job: Job) -> None:
    loss, metadata = read_table(job.inputs[0])
    recall, _ = read_table(job.inputs[1])
    if job.settings.seeds_start_alike:  # copies of one run are no further evidence
        loss, recall = (table[table.seed == table.seed.iloc[0]] for table in (loss, recall))
    write_table(job.outputs[0], judge_tables(loss, recall), metadata)
