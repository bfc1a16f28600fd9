"""The models that release 91108ac stored open whole, and answer as they did."""

import json
import runpy
from pathlib import Path

import pytest

import hcp

FOLDER = Path(__file__).parents[1] / "fixtures" / "91108ac" / "tasks"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
answers = runpy.run_path(FOLDER / "make.py")["answers"]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_model_answers_as_it_did_and_again_after_saving(name, tmp_path):
    hcp.load(FOLDER / f"{name}.npz").save(tmp_path / "again")
    for path in (FOLDER / f"{name}.npz", tmp_path / "again"):
        said = answers(name, hcp.load(path))
        assert said.keys() == EXPECTED[name].keys()
        for key, expected in EXPECTED[name].items():
            if key in ("forecast", "continued", "samples", "perplexity"):
                assert said[key] == pytest.approx(expected, rel=1e-5, abs=1e-5), key
            else:
                assert said[key] == expected
