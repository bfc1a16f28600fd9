"""Joins a study's conditions into its tables, answers its question, and draws its figure."""

import pandas as pd

from hcp.pipeline.stages import Job
from hcp.report.figures.files import write_figure
from hcp.report.figures.study import draw
from hcp.storage.files import write_bytes
from hcp.storage.tables import as_csv, read_table, write_table
from hcp.studies import results
from hcp.studies.spec import study_of

# These columns hold sounds or lists, which a CSV file has no place for.
_NOT_IN_CSV = ["wav", "original_wav", "left_out", "loss_by_sweep", "distance_by_sweep"]


def run(job: Job) -> None:
    study = study_of(job.options["study"])
    by_job = {path.stem: read_table(path) for path in job.inputs if path.suffix == ".parquet"}
    cells = []
    for values, name in job.options["cells"]:
        rows, stored = by_job[name]
        cells.append(results.FinishedCell(values, rows, stored["settings"]))
    table = results.join(cells, study.shown_settings())
    found = results.conclude(table, study)
    metadata = {
        "study": job.options["study"],
        "asked": job.options["asked"],
        "settings": [cell.record for cell in cells],
        "devices": sorted({stored["device"] for _, stored in by_job.values()}),
        **found,
    }
    table_path, rows_path, summary_path, answer_path, *figures = job.outputs
    write_table(table_path, table, metadata)
    write_bytes(rows_path, as_csv(table.drop(columns=_NOT_IN_CSV, errors="ignore")).encode())
    write_bytes(summary_path, as_csv(pd.DataFrame(found["summary"])).encode())
    write_bytes(answer_path, f"{study.question}\n{found['answer']}\n".encode())
    write_figure(lambda: draw(study, table), figures, job.settings)
