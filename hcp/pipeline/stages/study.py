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
    tables = [path for path in job.inputs if path.suffix == ".parquet"]
    by_job = {(path.parent.name, path.stem): read_table(path) for path in tables}
    cells = []
    for label, values, trained_by in job.options["cells"]:
        rows, stored = by_job[tuple(trained_by)]  # perhaps under another study's label
        record = stored["settings"] | {"label": label}
        cells.append(FinishedCell(values, rows.assign(condition=label), record, stored["device"]))
    table_path, rows_path, summary_path, answer_path, *figures = job.outputs
    asked = job.options["asked"]
    table, found = write_study(study, cells, asked, table_path, summary_path, figures, job.settings)
    plain = table.loc[:, ~table.columns.str.fullmatch(_NOT_IN_CSV)]
    write_bytes(rows_path, as_csv(plain).encode())
    write_bytes(answer_path, f"{study.question}\n{found['answer']}\n".encode())
