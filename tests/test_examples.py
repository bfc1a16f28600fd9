"""Runs the programs and the notebook in `examples/`."""

import json
import re
import sys

import numpy as np
import pandas as pd
import pytest

import hcp
from hcp.data.book import EXCERPT
from hcp.data.corpus import extract
from hcp.settings import Settings
from tests.workflow.project import REPOSITORY, copy_checkout
from tests.workflow.test_runs import sh


def run_clones(monkeypatch, **constants):
    """Run `clones.py` with other values for its constants, and return its variables."""
    source = (REPOSITORY / "examples/clones.py").read_text()
    for name, value in constants.items():
        assignment = re.search(rf'^{name} = (""".*?"""|\S+)', source, re.DOTALL | re.MULTILINE)
        source = source.replace(assignment[0], f"{name} = {value!r}", 1)
    variables = {}
    with monkeypatch.context() as without_hcp:
        for module in [name for name in sys.modules if name.partition(".")[0] == "hcp"]:
            without_hcp.setitem(sys.modules, module, None)
        exec(source, variables)
    return variables


@pytest.mark.parametrize(("model", "seed"), [("clones", 0), ("regular", 3)])
def test_the_plain_numpy_method_gives_hcps_losses(model, seed, monkeypatch):
    plain = run_clones(monkeypatch, TEXT=EXCERPT[:60], MODEL=model, SEED=seed, SWEEPS=3)
    run = hcp.train(plain["TEXT"], model, seed, iterations=3, device="cpu")
    np.testing.assert_allclose(plain["loss"], run.loss, rtol=1e-4)


def test_the_plain_numpy_method_has_the_papers_text(monkeypatch):
    assert run_clones(monkeypatch, SWEEPS=0)["TEXT"] == extract(Settings()).text


def test_the_plain_numpy_method_recalls_a_text(monkeypatch, capsys):
    text = "in my purse, in my soul"
    run_clones(monkeypatch, TEXT=text, SWEEPS=30, HIDDEN=40, OFFSET=0)
    assert capsys.readouterr().out.endswith(f"\n{text}\n")


@pytest.mark.examples
def test_the_notebook_installs_hcp_and_runs_and_then_the_gru_memorises(tmp_path):
    """In an environment that has only Jupyter, as a new user's would."""
    examples, python = copy_checkout(tmp_path / "hcp") / "examples", tmp_path / "env/bin/python"
    sh(sys.executable, "-m", "venv", tmp_path / "env", cwd=tmp_path)
    sh(python, "-m", "pip", "install", "--quiet", "nbclient", "ipykernel", cwd=tmp_path)
    path = f"{python.parent}:/usr/bin:/bin"
    sh(python.with_name("jupyter-execute"), "--inplace", "tour.ipynb", cwd=examples, PATH=path)
    cells = json.loads((examples / "tour.ipynb").read_text())["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 4
    assert any("level" in "".join(o.get("data", {}).get("text/html", [])) for o in outputs)
    printed = "".join(line for o in outputs if o.get("name") == "stdout" for line in o["text"])
    assert "a ferry, and nobody asked the gulls.\n" in printed
    assert "echo state (2 of 2)" in printed

    sh(python, "-m", "pip", "install", "--quiet", "torch==2.13.0", cwd=tmp_path)
    assert sh(python, "gru.py", "tide.txt", cwd=examples).endswith(
        (examples / "tide.txt").read_text() + "\n"
    )
    words = ["compare", "tide.txt", "--length=40", "--hidden=8", "--passes=60", "--seeds=1"]
    sh(python, "-m", "hcp", *words, "--method=gru=gru.py:train", cwd=examples)
    summary = pd.read_csv(examples / "tide-comparison/summary.csv").set_index("method")
    assert summary.memorised["gru"] == 1
