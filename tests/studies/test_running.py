"""Whole studies: every shipped one at smoke size, and a user's own through the workflow."""

import base64
import csv
import importlib
import re

import pandas as pd
import pytest
import yaml
from rapidfuzz.distance import Levenshtein

import hcp
from hcp.backends.cpu import CpuBackend
from hcp.report.figures.study import draw
from hcp.storage.files import PACKAGE, ROOT
from hcp.storage.hashes import source_files
from hcp.storage.tables import read_table
from hcp.studies import results
from hcp.studies.cells import cells_of
from hcp.studies.spec import KINDS
from tests.studies.examples import OWN_STUDY, shipped
from tests.workflow.project import TEXT, Project

FORMULA = "=1+1"


@pytest.mark.parametrize("name", [path.stem for path in sorted(ROOT.glob("config/studies/*"))])
def test_a_shipped_study_is_trained_answered_and_drawn_at_smoke_size(name, monkeypatch):
    monkeypatch.setattr("hcp.studies.kinds.depth.CAPACITY_STEPS", 100)
    study = shipped(name)
    measure = importlib.import_module(study.modules()[0]).Measure
    cells = []
    for values, condition in cells_of(study, {}, smoke=True):
        rows = []
        for model in condition.settings.models:
            trials = measure(condition, model, None, CpuBackend())
            tuning = trials.tune()
            rows += [row for seed in trials.seeds for row in trials.rows_of(tuning, seed)]
        record = {"settings": condition.settings.select("training"), "options": condition.options}
        cells.append(results.FinishedCell(values, pd.DataFrame(rows), record))
    table = results.join(cells, study.shown_settings())

    assert set(study.traits.columns) <= set(table)
    found = results.conclude(table, study)
    assert set(found["outcomes"]) <= set(study.traits.outcomes)
    if study.kind in ("recall", "baselines"):  # whose controls hold at any size
        assert "blind" not in found["outcomes"]
    assert re.fullmatch(r"([A-Z][^{}\n]*\.\n?)+", found["answer"])
    assert len(pd.concat(draw(study, table).numbers))


@pytest.mark.parametrize("module", [*(f"kinds.{kind}" for kind in KINDS), "baseline_trials"])
def test_no_training_job_depends_on_a_file_of_sentences(module):
    sentences = {*PACKAGE.glob("studies/*.toml"), *PACKAGE.glob("analysis/*.toml")}
    assert len(sentences) == 2
    assert sentences <= source_files("hcp.pipeline.stages.study")
    sentences |= {*PACKAGE.glob("report/*"), PACKAGE / "studies/compare.py"}
    assert not sentences & source_files("hcp.pipeline.stages.condition", f"hcp.studies.{module}")


def run_mine(project, hidden, *arguments, **settings):
    own = {"conditions": {FORMULA: {"iterations": 3}}, "vary": {"hidden": hidden}, "seeds": 2}
    (project.folder / "config/studies").mkdir(parents=True, exist_ok=True)
    (project.folder / "config/studies/mine.yaml").write_text(yaml.safe_dump(OWN_STUDY | own))
    return project.run("study_mine", *arguments, corpus="text.txt", **settings)


def trained_seeds(output):
    return sorted(re.findall(r"seed (\d+): training", output))


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    """A project in which a user's study has run, with what the workflow printed."""
    project = Project.create(tmp_path_factory.mktemp("studied") / "project")
    (project.folder / "tiny.json").write_text('{"name": "tiny", "device": "cpu", "figure_dpi": 30}')
    return project, run_mine(project, [8, 32])


def test_a_users_study_gives_the_rows_of_single_runs_and_says_its_answer(studied):
    project, output = studied
    table, stored = read_table(project.results / "studies/mine.parquet")
    assert list(zip(table.hidden, table.seed, strict=True)) == [(8, 0), (8, 1), (32, 0), (32, 1)]
    for row in table.itertuples():
        alone = hcp.train(TEXT, seed=row.seed, hidden=row.hidden, iterations=3, device="cpu")
        assert row.final_distance == Levenshtein.distance(alone.recall(), TEXT)
    assert f"Does <size> matter?\n{stored['answer']}" in output
    assert "results/tiny/studies/mine.summary.csv" in output
    page = (project.results / "studies/mine.html").read_text()
    assert "Does &lt;size&gt; matter?" in page
    assert "corpus = text.txt" in page


def test_a_conditions_name_is_no_formula_in_any_csv(studied):
    folder = studied[0].results / "studies"
    for name, rows in {"mine.csv": 4, "mine.summary.csv": 2, "figures/mine.csv": 4}.items():
        cells = [
            cell for row in csv.reader((folder / name).read_text().splitlines()) for cell in row
        ]
        assert [cell[:5] for cell in cells if FORMULA in cell] == [f"'{FORMULA}"] * rows
    (embedded,) = re.findall(r"data:text/csv;base64,([^\"]*)", (folder / "mine.html").read_text())
    assert base64.b64decode(embedded) == (folder / "figures/mine.csv").read_bytes()
    assert set(pd.read_parquet(folder / "mine.parquet").condition) == {FORMULA}


def test_only_new_cells_and_seeds_are_trained(studied, tmp_path):
    project = studied[0].copy(tmp_path / "project")
    assert trained_seeds(run_mine(project, [8, 16], seeds=3)) == ["0", "1", "2", "2"]


def test_a_cell_that_another_study_has_trained_is_not_trained_again(studied, tmp_path):
    project = studied[0].copy(tmp_path / "project")
    conditions = {"same": {"iterations": 3, "hidden": 32}, "new": {"iterations": 3, "hidden": 4}}
    other = OWN_STUDY | {"conditions": conditions, "seeds": 2}
    (project.folder / "config/studies/other.yaml").write_text(yaml.safe_dump(other))
    assert trained_seeds(project.run("study_other", corpus="text.txt")) == ["0", "1"]
    mine, theirs = (
        pd.read_parquet(project.results / f"studies/{name}.parquet") for name in ("mine", "other")
    )
    assert list(theirs.condition) == ["new", "new", "same", "same"]
    assert list(theirs.final_distance[2:]) == list(mine.final_distance[2:])


@pytest.mark.slow
def test_forcing_a_study_trains_it_again(studied, tmp_path):
    project = studied[0].copy(tmp_path / "project")
    assert trained_seeds(run_mine(project, [8], "--force")) == ["0", "1"]


def test_rewording_trains_nothing_and_a_new_measure_does(studied, tmp_path):
    project = studied[0].copy(tmp_path / "project")
    project.edit("hcp/studies/kinds.toml", "not reliably", "not always")
    project.edit("hcp/analysis/claims.toml", "exactly", "without an error")
    study = project.folder / "config/studies/mine.yaml"
    study.write_text(study.read_text().replace("matter", "count"))
    answering = {"study", "page_of_study", "study_mine"}
    assert project.plan("study_mine", corpus="text.txt") == answering
    project.edit("hcp/studies/kinds/recall.py", "given - 1 :", "given - 2 :")
    assert project.plan("study_mine", corpus="text.txt") == answering | {"study_condition"}


def test_a_shipped_study_follows_the_command_line_into_a_folder_of_its_own(project):
    (project.folder / "tiny.json").write_text("{}")
    output = project.run("study_ends", "--dry-run", corpus="text.txt", hidden=8)
    assert re.search(r"results/text-\S+/studies/ends.parquet", output)


@pytest.mark.slow
def test_the_workflow_puts_every_study_and_a_users_own_into_one_report(project):
    (project.folder / "config/studies").mkdir(parents=True)
    (project.folder / "config/studies/mine.yaml").write_text(yaml.safe_dump(OWN_STUDY))
    project.run("studies", smoke=True)
    page = (project.folder / "results/smoke/studies/report.html").read_text()
    assert page.count('class="study"') == 1 + len(list(ROOT.glob("config/studies/*")))
    assert "answers mean nothing" in page


@pytest.mark.slow
def test_the_manuals_new_kind_of_study_runs(project):
    manual = (ROOT / "docs/studies.md").read_text()
    module, entry = re.findall(r"^```(?:py|toml)\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
    project.edit("hcp/studies/kinds.toml", "[recall]", f"{entry}\n[recall]")
    (project.checkout / "hcp/studies/kinds/final_loss.py").write_text(module)
    own = {"kind": "final_loss", "figure": [{"x": "loss", "label": "Loss"}]}
    own["conditions"] = {"idle": {"learning_rate": 1e-6}, "learning": {"learning_rate": 0.1}}
    (project.folder / "config/studies").mkdir(parents=True)
    (project.folder / "config/studies/mine.yaml").write_text(yaml.safe_dump(OWN_STUDY | own))
    assert "The loss is lowest with learning." in project.run("study_mine")
