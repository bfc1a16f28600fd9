"""What earlier releases stored opens whole. Each folder of fixtures was made by its commit."""

import json
from pathlib import Path

import numpy as np
import pytest

import hcp
from hcp.storage.tables import read_table

FIXTURES = Path(__file__).parent / "fixtures"
TEXT = "in my purse, in my soul"
RELEASES = ["3288b07", "91108ac"]


def expected(release):
    return json.loads((FIXTURES / release / "expected.json").read_text())


@pytest.mark.parametrize("release", RELEASES)
def test_models_open_whole_and_lose_nothing_when_saved_again(release, tmp_path):
    for name, wanted in expected(release)["models"].items():
        run = hcp.load(FIXTURES / release / name)
        assert list(run.recall()) == list(wanted["recall"])
        assert run.loss.sum(dtype=float) == wanted["loss"]
        run.save(tmp_path / "again")
        with np.load(FIXTURES / release / name) as old, np.load(tmp_path / "again") as new:
            for key in set(old) - {"metadata"}:
                assert np.array_equal(old[key], new[key])
            before, after = (json.loads(file["metadata"].item()) for file in (old, new))
        assert before.pop("settings").items() <= after["settings"].items()
        assert before.items() <= after.items()


@pytest.mark.parametrize("release", RELEASES)
def test_tables_open_whole(release):
    for name, wanted in expected(release)["tables"].items():
        table, metadata = read_table(FIXTURES / release / name)
        assert (len(table), list(table)) == (wanted["rows"], wanted["columns"])
        assert sorted([*metadata, "format_version"]) == wanted["metadata"]


def test_a_stored_optimiser_continues_as_it_did_in_its_release():
    run = hcp.train(TEXT, resume=FIXTURES / "91108ac/adam.npz", iterations=5, device="cpu")
    np.testing.assert_allclose(run.loss.sum(axis=1), expected("91108ac")["resumed_loss"], 1e-5)


@pytest.mark.parametrize("name", ["3288b07/adam.npz", "version-1/ngram-0.npz"])
def test_a_model_without_a_checksum_resumes_only_on_its_own_text(name):
    old = hcp.load(FIXTURES / name)
    text = TEXT if old.model != "ngram" else old.recall()
    more = {"resume": old, "iterations": len(old.loss) + 1}
    assert len(hcp.train(text, **more).loss) == len(old.loss) + 1
    for other in (text[:12] + text[:11:-1], text[:-2] + text[-1] + text[-2]):
        assert other != text
        with pytest.raises(hcp.HcpError, match="the sequence that"):
            hcp.train(other, **more)
