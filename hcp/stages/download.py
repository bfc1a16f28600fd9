"""Fetches a public data file."""

from hcp.datasets import Source, fetch
from hcp.files import write_bytes
from hcp.stages.job import Job


def run(job: Job) -> None:
    write_bytes(job.outputs[0], fetch(Source(*job.options["source"]), job.settings.data_dir))
