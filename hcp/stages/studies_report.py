"""Writes the page of all studies."""

from hcp.files import write_bytes
from hcp.report.studies import studies_page
from hcp.stages.job import Job
from hcp.tables import read_table


def run(job: Job) -> None:
    tables, figures = job.inputs[::2], job.inputs[1::2]
    sections = [
        {"name": table.stem, **read_table(table)[1], "png": figure.read_bytes()}
        for table, figure in zip(tables, figures, strict=True)
    ]
    write_bytes(job.outputs[0], studies_page(sections, job.settings.smoke).encode())
