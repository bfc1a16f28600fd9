import os
import shutil

import numpy as np
import pytest

import hcp
from hcp.pipeline.requests import settings_read
from hcp.settings import FIELDS, keys
from hcp.storage.files import PACKAGE
from hcp.storage.hashes import source_files
from tests.workflow.project import TEXT, rules_in, trained_in

DRAWING = {"figure", "report"}
TABLES = {"train", "recall", "statistics"} | DRAWING
TRAINING = {"train_model", "export"} | TABLES
ALL_FOUR = ["clones, seed 0", "clones, seed 1", "regular, seed 0", "regular, seed 1"]
# In the order in which they run.
STAGES = ["corpus", "encode", "initialise", "train", "export", "collect", "recall", "statistics"]
STAGES += ["figure", "report"]
FIRST_READER = {
    **dict.fromkeys(keys("training"), "train"),
    **dict.fromkeys([*keys("text"), "prompt"], "corpus"),
    **dict.fromkeys(["hidden", "feedback", "initialisation", "drive", "weights"], "initialise"),
    **dict.fromkeys(["activation", "sigmoid_offset"], "initialise"),
    **dict.fromkeys(["seeds", "models"], "collect"),
    **dict.fromkeys(keys("figures"), "figure"),
    "batch": "train",  # which also serves separate sequences
    "figure_pdf": None,  # it only adds outputs
}


@pytest.mark.parametrize("key", FIELDS)
def test_the_first_stage_that_a_setting_reruns(key):
    first = next((stage for stage in STAGES if key in settings_read(stage)), None)
    assert first == FIRST_READER.get(key)


@pytest.mark.parametrize(
    ("path", "first"),
    [
        ("backends/cpu/matmul.py", "train"),
        ("analysis/claims.py", "statistics"),
        ("report/figures/loss.py", "figure"),
        ("report/viewer.js", "report"),
        ("report/page.css", "report"),
        ("parsing.py", None),
        ("pipeline/hooks.py", None),
        ("cli/parser.py", None),
    ],
)
def test_the_first_stage_that_an_edit_reruns(path, first):
    assert (PACKAGE / path).exists()
    users = (s for s in STAGES if PACKAGE / path in source_files(f"hcp.pipeline.stages.{s}"))
    assert next(users, None) == first


def test_snakemake_reruns_what_reads_a_setting_and_all_that_follows(finished):
    assert finished.plan(clones=3) - {"figures"} == TRAINING | {"conflicts"}
    assert finished.plan(figure_dpi=40, data_dir="a", device="auto") - {"figures"} == DRAWING


def test_comments_docstrings_wording_and_the_gpus_code_rerun_nothing(finished):
    os.utime(finished.folder / "text.txt")
    finished.edit("hcp/engine/sweep.py", '"""', '# A remark.\n\n"""In other words: ')
    finished.edit("hcp/backends/cpu/kernels.py", "\ndef ", "\n# A remark.\ndef ")
    finished.edit("hcp/backends/gpu/kernels.cu", "\n", "\nint unused;\n")
    finished.edit("hcp/settings.py", '"Hidden units."', '"How many hidden units."')
    assert "Nothing to be done" in finished.run()
    assert finished.run("train", iterations=4).count("continuing after sweep 3") == 4


def test_edited_code_trains_again_unless_the_results_are_touched(finished):
    finished.edit("hcp/pipeline/stages/initialise.py", "settings, seed)", "settings, seed + 7)")
    before = finished.table("loss")
    finished.run("--touch")
    assert not finished.plan()
    assert finished.table("loss").equals(before)

    finished.edit("hcp/pipeline/stages/initialise.py", "+ 7", "+ 8")
    assert trained_in(finished.run("train")) == ALL_FOUR
    expected = hcp.train(TEXT, seed=8, hidden=8, iterations=3, device="cpu")
    assert np.array_equal(hcp.load(finished.results / "weights/clones-0.npz").loss, expected.loss)
    assert not finished.kept()


@pytest.mark.slow
def test_an_edited_kernel_is_recompiled_and_no_checkpoint_is_reused(finished):
    finished.edit("hcp/backends/cpu/kernels.py", "summed / max(", "2 * summed / max(")
    before = finished.table("loss").loss
    assert trained_in(finished.run("train")) == ALL_FOUR
    assert np.array_equal(finished.table("loss").loss, 2 * before)


def test_new_content_at_the_same_path_retrains_in_place(finished):
    (finished.folder / "text.txt").write_text(TEXT[::-1])
    assert trained_in(finished.run("recall")) == ALL_FOUR
    assert finished.table("recall").text[0].startswith(TEXT[::-1][:3])


def test_more_seeds_train_only_the_new_ones_and_removed_ones_leave(finished):
    before = finished.table("loss")
    assert trained_in(finished.run("train", seeds=3)) == ["clones, seed 2", "regular, seed 2"]
    output = finished.run("train", seeds=5, batch_seeds=True, models="[regular]")
    assert trained_in(output) == ["regular, seed 3, 4"]
    kept = finished.table("loss").query("seed < 2").loss
    assert np.array_equal(kept, before.query("model == 'regular'").loss)

    assert not trained_in(finished.run("statistics", seeds="[3,1]", models="[regular]"))
    for table in map(finished.table, ("loss", "recall")):
        assert (set(table.seed), set(table.model)) == ({1, 3}, {"regular"})


def test_batching_and_cores_change_no_bit(project, finished_original):
    project.run("train", "recall", batch_seeds=True, cores=1)
    for name in ("loss", "recall"):
        assert project.table(name).equals(finished_original.table(name))


def test_a_deleted_output_is_rebuilt_with_no_training(finished):
    figure = finished.results / "figures/loss.svg"
    weights = finished.results / "weights/clones-1.npz"
    before = {path: path.read_bytes() for path in (figure, weights)}
    figure.unlink()
    output = finished.run()
    assert rules_in(output) == DRAWING

    weights.unlink()
    assert finished.plan() == TRAINING
    assert not trained_in(output + finished.run(weights.relative_to(finished.folder)))
    assert {path: path.read_bytes() for path in before} == before


def test_more_iterations_continue_and_fewer_retrain(finished):
    weights = "results/tiny/weights/regular-1.npz"
    whole = hcp.train(TEXT, "regular", 1, hidden=8, iterations=5, device="cpu")
    assert "continuing after sweep 3" in finished.run(weights, iterations=5)
    assert np.array_equal(hcp.load(finished.folder / weights).loss, whole.loss)

    output = finished.run(weights)
    assert trained_in(output) == ["regular, seed 1"]
    assert "continuing" not in output
    assert np.array_equal(hcp.load(finished.folder / weights).loss, whole.loss[:3])


def test_forcing_retrains(finished):
    assert finished.plan("--forcerun", "figures") - {"figures"} == DRAWING
    one = finished.run("results/tiny/weights/regular-1.npz", "--force")
    assert trained_in(one) == ["regular, seed 1"]
    assert trained_in(finished.run("--forcerun", "train", "--until", "train")) == ALL_FOUR
    output = finished.run("results/tiny/weights/clones-0.npz", "--forcerun", "train_model")
    assert trained_in(output) == ["clones, seed 0"]


def test_results_are_judged_without_snakemakes_own_records(finished):
    shutil.rmtree(finished.folder / ".snakemake")
    assert not finished.plan()
    assert trained_in(finished.run("train", momentum=0)) == ALL_FOUR
    assert not finished.kept()
