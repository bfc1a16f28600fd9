"""Draws one figure, into all its files."""

import pandas as pd

from hcp.analysis import curves
from hcp.pipeline.stages import Job, read_corpus
from hcp.report.figures import claims, diagrams, loss, text
from hcp.report.figures.files import write_figure
from hcp.report.figures.style import Drawing
from hcp.storage.tables import read_table


def run(job: Job) -> None:
    tables = [read_table(path)[0] for path in job.inputs if path.suffix == ".parquet"]
    write_figure(lambda: _draw(job, tables), job.outputs, job.settings)


def _draw(job: Job, tables: list[pd.DataFrame]) -> Drawing:
    levels = job.settings.figure_levels
    match job.options["figure"]:
        case "method":
            return diagrams.method()
        case "network":
            return diagrams.network(len(set(read_corpus(job.inputs[0]))), job.settings)
        case "text":
            return text.draw(read_corpus(job.inputs[0]), tables[0].level.to_numpy())
        case "claims":
            return claims.evidence(tables[0])
        case "loss":
            return loss.curves(curves.losses(tables[0]), tables[0].seed[0], levels)
        case "heatmap":
            return loss.heatmap(curves.losses(tables[0]))
        case "floor":
            return loss.against_floor(curves.losses(tables[0]), tables[1].floor.to_numpy(), levels)
        case _:
            feedbacks = tables[0].feedback.unique()
            return loss.recall({name: curves.distances(tables[0], name) for name in feedbacks})
