"""What hcp made may be made again. What a user made or edited is never lost, and never ignored."""

import os
import shutil
import tomllib

import numpy as np
import pytest
import yaml

import hcp
from hcp.engine.weights import initialise
from hcp.pipeline import hooks
from hcp.settings import Settings
from hcp.storage.locks import lock
from tests.workflow.project import REPOSITORY, TEXT, rules_in, trained_in, wait_for
from tests.workflow.test_faults import ONE, WEIGHTS, wait_until_held

MINE = b"my own notes"
OF_SEED_1 = initialise(len(set(TEXT)), Settings(hidden=8), seed=1)


@pytest.mark.parametrize("release", ["3288b07", "91108ac"])
def test_an_earlier_releases_folder_loses_nothing(project, release):
    shutil.copytree(REPOSITORY / f"tests/fixtures/{release}/results", project.results.parent)
    np.savez(project.results / "weights/initial-0.npz", **OF_SEED_1)
    (project.results / "loss.parquet").write_bytes(MINE)
    names = ["weights/initial-0.npz", "weights/clones-0.npz", "loss.parquet", "corpus.txt"]
    before = [(project.results / name).read_bytes() for name in names]

    output = project.run("train", seeds=1, models="[clones]")
    assert "initial-0.kept.npz" in output
    kept = project.kept()
    assert [kept["initial-0.kept.npz"], kept["clones-0.kept.npz"]] == before[:2]
    assert kept["loss.kept.parquet"] == MINE
    assert "corpus.kept.txt" not in kept  # it came out the same
    assert (project.results / "corpus.txt").read_bytes() == before[3]


def test_without_receipts_only_what_differs_is_kept(finished):
    shutil.rmtree(finished.results / ".receipts")
    (finished.results / "loss.parquet").write_bytes(MINE)
    assert not trained_in(finished.run("train"))
    assert finished.kept() == {"loss.kept.parquet": MINE}


def test_another_runs_weights_are_neither_scored_nor_lost_whatever_their_date(finished):
    path, before = finished.folder / WEIGHTS, finished.table("loss")
    hcp.train(TEXT, hidden=8, iterations=3, prompt=3, recall=True, momentum=0).save(path)
    os.utime(path, (0, 0))
    other = path.read_bytes()
    assert "kept as clones-0.kept.npz" in finished.run("train")
    assert finished.kept() == {"clones-0.kept.npz": other}
    assert finished.table("loss").equals(before)


def test_a_file_that_is_put_in_place_during_a_run_is_kept(project):
    project.hold_training()
    with project.started(WEIGHTS, **ONE) as driver:
        wait_until_held(project)
        (project.folder / WEIGHTS).write_bytes(MINE)
        (project.folder / "hold").unlink()
        assert driver.wait(60) == 0
    assert project.kept() == {"clones-0.kept.npz": MINE}


def test_an_edited_text_or_start_is_refused_with_its_setting(finished):
    np.savez(finished.results / "weights/initial-0.npz", **OF_SEED_1)
    (finished.results / "encoded.npz").unlink()
    output = finished.run(fails=True)
    assert "initial-0.npz was edited" in output
    assert "`weights`" in output
    assert not rules_in(output)

    (finished.results / "corpus.txt").write_text(TEXT.upper())
    assert "give it as `corpus`" in finished.run("encode", fails=True)
    assert (finished.results / "corpus.txt").read_text() == TEXT.upper()


def test_the_corpus_is_never_an_output(project):
    project.results.mkdir(parents=True)
    (project.folder / "text.txt").rename(project.results / "corpus.txt")
    (project.folder / "link.txt").symlink_to(project.results / "corpus.txt")
    assert "would replace its input" in project.run("corpus", corpus="link.txt", fails=True)
    assert "kept as corpus.kept.txt" in project.run("corpus", corpus="moby-dick")
    assert project.kept() == {"corpus.kept.txt": TEXT.encode()}


def test_own_weights_are_an_input_that_outlasts_deleting_and_copying(project, tmp_path):
    def assert_trained_from(seed, place):
        expected = hcp.train(TEXT, seed=seed, hidden=8, iterations=3, device="cpu")
        assert np.array_equal(hcp.load(place.folder / WEIGHTS).loss, expected.loss)

    np.savez(project.folder / "mine-0.npz", **OF_SEED_1)
    own = {"weights": "mine-{seed}.npz"}
    project.run(WEIGHTS, **own)
    assert_trained_from(1, project)

    copy = project.copy(tmp_path / "copy")
    shutil.rmtree(copy.folder / ".snakemake")
    (copy.results / "encoded.npz").unlink()
    assert not trained_in(copy.run("encode", WEIGHTS, **own))
    assert_trained_from(1, copy)

    np.savez(copy.folder / "mine-0.npz", **initialise(len(set(TEXT)), Settings(hidden=8), seed=2))
    os.utime(copy.folder / "mine-0.npz", (0, 0))
    copy.run(WEIGHTS, **own)
    assert_trained_from(2, copy)


def test_seeds_that_share_their_weights_count_as_one(project):
    hcp.train(TEXT, hidden=8, iterations=1, sigmoid_offset=0).save(project.folder / "model")
    assert "`sigmoid_offset` = 0" in project.run(WEIGHTS, weights="model", fails=True)
    project.run("statistics", weights="model", sigmoid_offset=0, batch_seeds=True)
    assert project.table("loss").seed.nunique() == 2
    assert project.table("claims").seeds.max() == 1


def test_deleting_all_output_deletes_the_checkpoints_and_keeps_an_edited_file(finished):
    (finished.results / "report.html").write_bytes(MINE)
    finished.run("--touch")  # which makes it current, and leaves it the user's
    finished.run("--delete-all-output")
    assert finished.kept() == {"report.kept.html": MINE}
    assert not list(finished.results.rglob("*.npz"))
    assert trained_in(finished.run(WEIGHTS)) == ["clones, seed 0"]


def test_as_a_module_it_locks_keeps_and_forces(project):
    project.as_module('prefix: "part"')
    project.results = project.folder / "part/results/tiny"
    settings = {"seeds": 1, "models": "[clones]"}
    with lock(project.results / ".lock", wait=False):
        assert "Another run is working" in project.run("hcp_train", fails=True, **settings)

    (project.results / "loss.parquet").write_bytes(MINE)
    assert "The parent starts." in project.run("hcp_train", **settings)
    assert project.kept() == {"loss.kept.parquet": MINE}
    output = project.run("hcp_train", "--forcerun", "hcp_train", **settings)
    assert trained_in(output) == ["clones, seed 0"]


def test_a_study_never_compares_conditions_on_different_texts(project):
    study = {
        "question": "Which?",
        "rule": "Either.",
        "seeds": 1,
        "settings": {"corpus": "text.txt", "hidden": 8, "iterations": 2},
        "conditions": {"one": {"clones": 2}, "other": {"clones": 3}},
        "figure": [{"x": "share_perfect", "label": "Share"}],
    }
    (project.folder / "config/studies").mkdir(parents=True)
    (project.folder / "config/studies/own.yaml").write_text(yaml.safe_dump(study))
    (project.folder / "tiny.json").write_text('{"name": "tiny", "device": "cpu", "figure_dpi": 30}')
    conditions = "results/tiny/studies/conditions/own"
    # The second job waits before it reads anything.
    waits = f"len(glob.glob('{conditions}/*.parquet')) == 1 and os.path.exists('hold')"
    waiting = f"import glob, time\n    while {waits}: time.sleep(0.05)\n    os._exit(main())"
    project.edit("hcp/pipeline/stages/launch.py", "os._exit(main())", waiting)
    (project.folder / "hold").touch()

    table = project.results / "studies/own.parquet"
    with project.started(table.relative_to(project.folder), cores=1) as driver:
        wait_for(lambda: list(project.results.glob(".receipts/studies/conditions/own/*.json")))
        (project.folder / "text.txt").write_text(TEXT[::-1])
        (project.folder / "hold").unlink()
        assert "text.txt changed while the workflow ran" in driver.communicate(timeout=60)[0]
    assert not table.exists()
    assert project.run(table.relative_to(project.folder)).count("seed 0: training") == 1
    assert table.exists()


def test_a_snakemake_whose_internals_were_not_tested_is_refused(monkeypatch):
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    (wanted,) = [one for one in project["dependencies"] if one.startswith("snakemake")]
    assert wanted.endswith(f",<{hooks.FIRST_UNTESTED}")
    monkeypatch.setattr("snakemake.__version__", hooks.FIRST_UNTESTED)
    with pytest.raises(hcp.HcpError, match="too new"):
        hooks.plan_for(None, {})
