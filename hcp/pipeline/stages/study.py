"""Joins a study's conditions into its tables, answers its question, and draws its figure."""

from hcp.pipeline.stages import Job
from hcp.report.study_files import write_study
from hcp.storage.files import write_bytes
from hcp.storage.tables import as_csv, read_table
from hcp.studies.results import FinishedCell
from hcp.studies.spec import study_of

# These columns hold sounds or lists, which a CSV file has no place for.
_NOT_IN_CSV = "wav|original_wav|left_out|.*_by_sweep"


def run(job: Job) -> None:
    study = study_of(job.options["study"])
    by_job = {path.stem: read_table(path) for path in job.inputs if path.suffix == ".parquet"}
    cells = [FinishedCell.of(values, *by_job[name]) for values, name in job.options["cells"]]
    table_path, rows_path, summary_path, answer_path, *figures = job.outputs
    asked = job.options["asked"]
    table, found = write_study(study, cells, asked, table_path, summary_path, figures, job.settings)
    plain = table.loc[:, ~table.columns.str.fullmatch(_NOT_IN_CSV)]
    write_bytes(rows_path, as_csv(plain).encode())
    write_bytes(answer_path, f"{study.question}\n{found['answer']}\n".encode())
