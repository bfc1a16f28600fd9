"""Today's code against the published tables."""

import dataclasses
import importlib
import json
import platform

import numpy as np
import pandas as pd
import pytest

import hcp
from hcp.analysis.verdicts import judge_tables
from hcp.backends.cpu import CpuBackend
from hcp.data.corpus import extract
from hcp.report.studies import section
from hcp.settings import Settings
from hcp.storage.tables import read_table
from hcp.studies.cells import cells_of
from hcp.studies.published import Published
from hcp.studies.results import conclude
from hcp.studies.spec import Application
from hcp.studies.trials import Tuning
from hcp.tasks import examples
from tests.studies.examples import SHIPPED, shipped

TIMES = ("seconds_to_perfect", "cpu_seconds")
X86 = platform.machine() == "x86_64"


@pytest.mark.parametrize(("model", "seed"), [("clones", 0), ("regular", 9)])
def test_the_first_sweeps_give_the_published_bits_and_recalls(published, model, seed):
    run = hcp.train(extract(Settings()).text, model, seed, True, iterations=2, device="cpu")
    own = f"model == '{model}' and seed == {seed} and iteration <= 2"
    loss = pd.read_parquet(published / "paper/loss.parquet").query(own).loss
    np.testing.assert_allclose(run.loss.ravel(), loss, rtol=0 if X86 else 1e-4)
    recall = pd.read_parquet(published / "paper/recall.parquet").query(own)
    assert run.recalls == recall.query("feedback == 'argmax'").text.tolist()


def test_the_published_claims_follow_from_the_published_losses(published):
    loss, recall, claims = (
        read_table(published / f"paper/{name}.parquet")[0] for name in ("loss", "recall", "claims")
    )
    judged = judge_tables(loss, recall)
    lists = ["plausible", "by_seed", "beside"]
    pd.testing.assert_frame_equal(judged.drop(columns=lists), claims.drop(columns=lists))
    for column in lists:
        np.testing.assert_equal(list(map(list, judged[column])), list(map(list, claims[column])))


def read_published(published, name):
    return read_table(published / SHIPPED[name].parent.name / f"{name}.parquet")


@pytest.mark.parametrize("name", SHIPPED)
def test_a_published_answer_follows_from_its_rows_and_todays_file(published, name):
    table, stored = read_published(published, name)
    assert stored["study"] == dataclasses.asdict(shipped(name))
    for key, value in conclude(table, shipped(name)).items():
        assert stored[key] == value


@pytest.mark.parametrize("name", SHIPPED)
def test_the_published_cells_hold_every_row_and_their_page_counts_the_seeds(published, name):
    study = Published(name)
    assert sum(len(study.finished(cell).rows) for cell in study.cells) == len(study.table)
    page = section(published / study.collection / f"{name}.parquet")
    assert page["seeds"] == len(study.cells[0].condition.settings.seed_list)


@pytest.mark.skipif(not X86, reason="100 sweeps magnify another processor's rounding")
@pytest.mark.parametrize(
    ("name", "label", "values", "model"),
    [
        ("fewer_clones", "5 clones", {"tuned": True}, "clones"),
        ("baselines", "50 clones, 600 passes", {}, "clones"),
        ("long_term", "16 clones", {"case": "from the paper's weights"}, "clones"),
        ("depth", "clones' output layer", {"case": "from a ring with tanh", "level": 64}, "clones"),
        ("depth", "BPTT", {"case": "from small weights with tanh", "level": 16}, "regular"),
        ("why", "125 clones at 16 times the rate", {}, "clones"),
        ("propagation", "clones with momentum", {"level": 8}, "clones"),
        ("gradients", "regular", {}, "regular"),
        ("order", "BPTT with Adam", {"case": "on planted texts"}, "regular"),
        ("melody", "BPTT", {}, "regular"),
        ("melody", "autoregression", {}, "clones"),
        pytest.param("seeds", "The paper's settings", {}, "regular", marks=pytest.mark.slow),
    ],
)
def test_a_cell_of_each_kind_gives_its_published_rows(
    published, tmp_path, name, label, values, model
):
    """For its first seed, with the settings that tuning chose."""
    study = shipped(name)
    cells = cells_of(study, {})
    (condition,) = [own for at, own in cells if (own.label, at) == (label, values)]
    data = None
    if isinstance(study, Application):
        data = tmp_path / "data"
        data.write_bytes(examples.write(study.data, {})["data"])
        condition = condition._replace(options=condition.options | {"task": study.task})
    module = study.modules(condition.options)[0]
    trials = importlib.import_module(module).Measure(condition, model, data, CpuBackend())

    table, _ = read_published(published, name)
    seed = trials.seeds[0]
    wanted = pd.Series(values | {"condition": label, "model": trials.model, "seed": seed})
    stored = table[(table[wanted.index] == wanted).all(axis=1)].to_dict("records")
    tuning = Tuning(json.loads(stored[0]["chosen"]), stored[0]["at_edge"])
    for row, expected in zip(trials.rows_of(tuning, seed), stored, strict=True):
        for key in row.keys() - TIMES:
            if isinstance(row[key], str | bytes | bool):
                assert row[key] == expected[key], key
            else:  # a library's linear algebra may round otherwise
                np.testing.assert_allclose(row[key], expected[key], 1e-3, 1e-9, err_msg=key)
