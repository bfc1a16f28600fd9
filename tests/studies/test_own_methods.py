"""`compare` and `study` with a user's methods, through real runs of the workflow."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import hcp
from hcp.cli import main
from hcp.storage.tables import read_table
from hcp.studies.cells import cells_of
from hcp.studies.published import Published
from hcp.studies.study_file import read_study
from tests.studies.examples import SHIPPED
from tests.studies.test_trainers import COUNTS, TEXT
from tests.workflow.project import ENVIRONMENT

SMALL = {"hidden": 8, "learning_rate": 1, "sigmoid_offset": 0, "passes": 12, "device": "cpu"}
FRAGILE = """
import pathlib
import counts

def train(numbers, symbols, seed):
    if seed == 1 and pathlib.Path("broken").exists():
        raise MemoryError("no room")
    yield from counts.train(numbers, symbols, seed)
"""


def command(folder, *words):
    return subprocess.run(
        [sys.executable, "-m", "hcp", *words],
        cwd=folder, env=ENVIRONMENT, capture_output=True, encoding="utf-8", check=False,
    )  # fmt: skip


def trained(done):
    return sorted(re.findall(r"(\w+), seed (\d+): training", done.stderr))


@pytest.mark.slow
def test_a_fault_keeps_finished_seeds_and_an_edit_reruns_only_that_trainer(tmp_path):
    for name, text in {"a.txt": TEXT, "my.py": FRAGILE, "counts.py": COUNTS, "broken": ""}.items():
        (tmp_path / name).write_text(text)
    words = ["compare", "a.txt", "--seeds=2", "--method=gru=my.py:train"]
    words += [f"--{key.replace('_', '-')}={value}" for key, value in SMALL.items()]

    failed = command(tmp_path, *words)
    assert failed.returncode == 1
    assert "`gru` failed. MemoryError: no room (line 7 of my.py)" in failed.stderr.splitlines()[-1]
    assert len(failed.stderr.splitlines()) < 20
    (tmp_path / "broken").unlink()
    assert [seed for name, seed in trained(command(tmp_path, *words)) if name == "gru"] == ["1"]
    assert not trained(command(tmp_path, *words))
    for name in ("my.py", "counts.py"):
        with (tmp_path / name).open("a") as file:
            file.write("edited = True\n")
        assert trained(command(tmp_path, *words)) == [("gru", "0"), ("gru", "1")]


def test_a_function_made_in_this_process_is_compared_on_a_sequence_as_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cell = {"__name__": "__main__"}
    exec(COUNTS, cell)
    cell["train"].grid = {"order": [1, 12]}
    text = TEXT.replace(",", "\r").replace("y", "\u0301")
    summary = hcp.compare(text, output="out", methods={"$mine$": cell["train"]}, seeds=1, **SMALL)

    summary = summary.set_index("method")
    assert summary.loc["$mine$", ["memorised", "order", "passes"]].tolist() == [1, 12, 12]
    assert np.isnan(summary.gflop_to_perfect["$mine$"])
    alone = hcp.train(text, "regular", hidden=8, sigmoid_offset=0, iterations=12, monitors=False)
    assert summary.final_loss["regular"] == pytest.approx(alone.loss[-1].sum(), rel=1e-5)
    assert pd.read_csv("out/summary.csv").method.tolist() == summary.index.tolist()


ORDER = 1


def of_this_module(numbers, symbols, seed):
    counts = {}
    exec(COUNTS, counts)
    yield from counts["train"](numbers, symbols, seed, ORDER)


@pytest.mark.slow
def test_a_modules_function_runs_with_its_values_as_they_are_now(monkeypatch):
    monkeypatch.setitem(globals(), "ORDER", 5)
    only = {"level": 4, "case": "from a ring with tanh"}
    summary = hcp.study("depth", methods={"mine": of_this_module}, seeds=1, only=only)
    assert summary.set_index("Training").Reach["mine"] == "4 or more"


def test_a_method_stands_beside_the_published_rows_and_a_cell_of_ours_is_checked(
    tmp_path, published
):
    (tmp_path / "my.py").write_text(COUNTS + "train.grid = {'order': [6]}")
    words = ["--only=level=4,16", "--only=case=from a ring with tanh", "--seeds=2"]
    done = command(tmp_path, "study", "depth", "--method=mine=my.py:train", *words)
    assert {name for name, _ in trained(done)} == {"mine"}, done.stderr
    table = pd.read_parquet(tmp_path / "depth-study/runs.parquet")
    mine = table.query("condition == 'mine'")
    assert mine.groupby("level").solved.all().to_dict() == {4: True, 16: False}
    theirs = read_table(published / "studies/depth.parquet")[0]
    both = table.merge(theirs, on=["condition", "case", "level", "seed"])
    assert len(both) == len(table) - len(mine) > 0
    assert both.conflict_loss_x.equals(both.conflict_loss_y)


@pytest.mark.slow
@pytest.mark.parametrize("label", ["restart", "table with one slip"])
def test_a_rerun_cell_agrees_with_its_published_rows(tmp_path, label):
    done = command(tmp_path, "study", "ends", f"--rerun={label}", "--only=tuned=false", "--seeds=1")
    assert "all rows agree with the published ones" in done.stderr


def test_a_row_that_differs_from_the_published_one_is_an_error():
    ends = Published("ends")
    cell = ends.cells[0]
    rows = ends.finished(cell).rows[["seed", "chosen", "share_perfect"]].copy()
    ends.check(cell, rows)
    rows.loc[rows.seed == 3003, "share_perfect"] += 0.01
    with pytest.raises(hcp.HcpError, match="`share_perfect` of seed 3003 is not the published"):
        ends.check(cell, rows)


@pytest.mark.parametrize("name", SHIPPED)
def test_every_published_study_takes_a_trainer_or_says_that_its_kind_does_not(name):
    published = Published(name)
    content = published.changed({"mine": {"trainer": "my.py:train"}}, [], {}, 1, None)
    if not published.study.traits.takes_trainers:
        with pytest.raises(hcp.HcpError, match="takes no `trainer`"):
            cells_of(read_study(content, type(published.study)), {})
        return
    ours = [one for one in cells_of(read_study(content), {}) if not one.condition.trainer]
    assert [len(published.finished(cell).rows.seed.unique()) for cell in ours] == [1] * len(ours)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("compare a.txt --method my.py:train", "a name, = and a value"),
        ("compare a.txt --method clones=a.py:train", "name of its own"),
        ("compare a.txt --method x=no.py:train", "'no.py' is missing"),
        ("compare a.txt --method x=a.py", "as in my.py:train"),
        ("compare a.txt --hold-out 1", "`hold_out` should be below 1"),
        ("study dept --rerun x", "Did you mean `depth`"),
        ("study ends", "a condition to rerun: circular; drop out; restart"),
        ("study ends --rerun restart --only tuned=maybe", "value of tuned"),
        ("study ends --rerun restart --only level=4", "key in `only`"),
        ("study depth --rerun BPTT --only level=1024", "no cell of `BPTT`"),
        ("study ends --rerun restart --passes 3", "your own methods"),
        ("study ends --rerun restart --seeds 11", "at most 10"),
    ],
)
def test_a_bad_request_is_refused_and_writes_nothing(
    tmp_path, monkeypatch, capsys, words, complaint
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text(TEXT)
    (tmp_path / "a.py").write_text(COUNTS)
    assert main(words.split()) == 1
    assert complaint in capsys.readouterr().err
    assert len(list(tmp_path.iterdir())) == 2
