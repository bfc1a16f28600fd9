"""Writes an application's example data."""

from hcp.pipeline.stages import Job
from hcp.storage.files import write_bytes
from hcp.tasks import examples


def run(job: Job) -> None:
    downloads = dict(zip(job.options["names"], (p.read_bytes() for p in job.inputs), strict=True))
    for name, content in examples.write(job.options["example"], downloads).items():
        write_bytes(job.outputs[0] / name, content)
