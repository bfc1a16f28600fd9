import re
import subprocess
import sys

import pandas as pd
import pytest

import hcp
from hcp.cli import main
from hcp.storage.locks import lock
from tests.workflow.project import ENVIRONMENT, SUBMIT, TEXT, wait_for

FIXED = ["--hidden=8", "--iterations=3", "--sigmoid-offset=0", "--device=cpu"]


def compare(folder, *arguments):
    done = subprocess.run(
        [sys.executable, "-m", "hcp", "compare", "a $b$.txt", "-o", "où ça", *FIXED, *arguments],
        cwd=folder, env=ENVIRONMENT, capture_output=True, encoding="utf-8", check=False,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    return sorted(re.findall(r"(\w+), seed (\d): training", done.stderr))


def test_a_sweep_on_a_cluster_has_the_losses_of_single_runs(tmp_path):
    (tmp_path / "a $b$.txt").write_text(TEXT)
    (tmp_path / "submit").write_text(SUBMIT)
    (tmp_path / "submit").chmod(0o755)
    cluster = ["--profile", "workflow/profiles/generic", "--seconds-between-status-checks=1"]
    cluster += ["--cluster-generic-submit-cmd", f"{tmp_path / 'submit'} 1 2 3"]
    compare(tmp_path, "--seeds=2", "--vary=learning-rate=0.1,1e38", *cluster)
    assert (tmp_path / "où ça/workflow/submitted").read_text().count("\n") == 6

    runs = pd.read_parquet(tmp_path / "où ça/runs.parquet")
    assert len(runs.drop_duplicates(["method", "learning_rate", "seed"])) == len(runs) == 12
    own = {"clones": {"clones": 50}, "regular": {"model": "regular"}}
    own["bptt"] = own["regular"] | {"depth": 25, "clip": 1}
    for row in runs.query("learning_rate <= 1").itertuples():
        settings = {"hidden": 8, "iterations": 3, "sigmoid_offset": 0, "monitors": False}
        alone = hcp.train(
            TEXT, seed=row.seed, learning_rate=row.learning_rate, **settings, **own[row.method]
        )
        assert row.final_loss == pytest.approx(alone.loss[-1].sum(), rel=1e-4)
    summary = pd.read_csv(tmp_path / "où ça/summary.csv").set_index(["learning_rate", "method"])
    medians = runs.groupby(["learning_rate", "method"]).final_loss.median()
    assert summary.final_loss[0.1].to_dict() == pytest.approx(medians[0.1].to_dict())
    assert "a $b$.txt" in (tmp_path / "où ça/report.html").read_text()


@pytest.mark.slow
def test_a_wider_comparison_trains_only_what_is_new(tmp_path):
    (tmp_path / "a $b$.txt").write_text(TEXT)
    assert len(compare(tmp_path, "--seeds=1", "--learning-rate=0.1")) == 3
    assert {seed for _, seed in compare(tmp_path, "--seeds=2", "--learning-rate=0.1")} == {"1"}
    assert len(compare(tmp_path, "--seeds=2", "--vary=learning_rate=0.1,1")) == 6
    assert not compare(tmp_path, "--seeds=2", "--vary=learning_rate=0.1,1")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--vary hiden=1,2", "Did you mean `hidden`"),
        ("--vary hidden=8,x", "`hidden`"),
        ("--vary hidden=8,16 --hidden 8", "given twice"),
        ("--vary hidden=8,9 --vary clip=1,2 --vary depth=1,2", "At most two"),
        ("--passes 5 --iterations 5", "`iterations` and `passes`"),
        ("--seeds 0", "`seeds`"),
        ("-o .", "report.html: it exists"),
    ],
)
def test_a_bad_comparison_is_refused_and_writes_nothing(
    tmp_path, monkeypatch, capsys, arguments, words
):
    monkeypatch.chdir(tmp_path)
    for name in ("a.txt", "report.html"):
        (tmp_path / name).write_text(TEXT)
    assert main(["compare", "a.txt", *arguments.split()]) == 1
    assert words in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == [TEXT] * 2


COMPARE = [sys.executable, "-m", "hcp", "compare", "a.txt", "-o", "out", "--seeds=1"]
COMPARE += ["--hidden=8", "--sigmoid-offset=0", "--learning-rate=1", "--device=cpu"]


def test_an_edited_summary_and_report_are_kept(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    command = [*COMPARE, "--iterations=2"]
    subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, check=True)
    summary = (tmp_path / "out/summary.csv").read_text()
    for name in ("summary.csv", "report.html"):
        (tmp_path / "out" / name).write_text("mine")
    subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, check=True)
    kept = {path.name: path.read_text() for path in tmp_path.rglob("*.kept*")}
    assert kept == {"summary.kept.csv": "mine", "report.kept.html": "mine"}
    assert (tmp_path / "out/summary.csv").read_text() == summary


def test_killing_it_ends_its_workflow(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    with subprocess.Popen(
        [*COMPARE, "--iterations=900000"], cwd=tmp_path, env=ENVIRONMENT, stderr=subprocess.PIPE
    ) as process:
        wait_for(lambda: list(tmp_path.rglob("*.unfinished")))
        process.kill()
    wait_for(lambda: lock(tmp_path / "out/workflow/results/studies/.lock", wait=False), 20).close()
    jobs = ["pgrep", "--full", 'launch.py.*iterations": 900000']
    wait_for(lambda: subprocess.run(jobs, check=False).returncode == 1, 20)
