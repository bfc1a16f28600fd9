"""Fetches a public data file."""

from hcp.data.downloads import Source, fetch
from hcp.pipeline.stages import Job
from hcp.storage.files import write_bytes


def run(job: Job) -> None:
    write_bytes(job.outputs[0], fetch(Source(*job.options["source"]), job.settings.data_dir))
