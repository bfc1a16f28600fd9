"""Writes the page of one study, or of all the studies or applications."""

from hcp.pipeline.stages import Job
from hcp.report.studies import studies_page
from hcp.storage.files import write_bytes


def run(job: Job) -> None:
    tables = [path for path in job.inputs if path.suffix == ".parquet"]
    page = studies_page(job.options["collection"], tables, job.settings.smoke)
    write_bytes(job.outputs[0], page.encode())
