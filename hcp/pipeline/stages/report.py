"""Writes the report."""

from hcp.pipeline.stages import Job, read_corpus
from hcp.report.replication import replication_page
from hcp.storage.files import write_bytes


def run(job: Job) -> None:
    corpus = job.inputs[0]
    page = replication_page(corpus.parent, read_corpus(corpus), job.settings)
    write_bytes(job.outputs[0], page.encode(errors="replace"))
