"""Other people's methods, in each kind of study that takes them."""

import importlib
import json
import runpy
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hcp
from hcp.backends.cpu import CpuBackend
from hcp.data.symbols import decode, encode
from hcp.errors import HcpError
from hcp.report.figures.study import draw
from hcp.storage.files import ROOT
from hcp.studies import results
from hcp.studies.cells import cells_of
from hcp.studies.kinds import cue, recall
from tests.studies.examples import OWN_STUDY, read

TEXT = "in my purse, in my soul, in my hat"
# An n-gram whose order is its passes, unless that is given.
COUNTS = """
import itertools
import numpy as np

def counted(text, symbols, order):
    table = {}
    for place in range(len(text) - 1):
        context = tuple(text[max(0, place + 1 - order) : place + 1])
        table.setdefault(context, np.full(symbols, 1e-3))[text[place + 1]] += 1
    def predict(numbers):
        contexts = [tuple(numbers[max(0, n + 1 - order) : n + 1]) for n in range(len(numbers))]
        rows = np.array([table.get(context, np.ones(symbols)) for context in contexts])
        return rows / rows.sum(axis=1, keepdims=True)
    return predict

def train(numbers, symbols, seed, order=None, **others):
    for passes in itertools.count(1):
        yield passes, counted(numbers, symbols, order or passes)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "text.txt").write_text(TEXT)


def table_of(source, condition=(), conditions=(), **keys):
    """The study and its rows, with this file's `train` as the condition `mine`."""
    with open("my.py", "w") as file:  # noqa: PTH123
        file.write(source)
    mine = {"trainer": "my.py:train", "options": {"passes": 20}} | dict(condition)
    own = {"seeds": 2, "settings": {"corpus": "text.txt"}}
    own["conditions"] = dict(conditions) | {"mine": mine}
    study = read(OWN_STUDY | own | keys)
    cells = []
    for values, one in cells_of(study, {}):
        measure = importlib.import_module(study.modules()[0]).Measure
        trials = measure(one, one.settings.models[0], None, CpuBackend())
        tuning = trials.tune()
        rows = [row for seed in trials.seeds for row in trials.rows_of(tuning, seed)]
        record = one._asdict() | {"settings": one.settings.select("training")}
        cells.append(results.FinishedCell(values, pd.DataFrame(rows), record))
    return study, results.join(cells, study.shown_settings())


def with_body(body):
    head = "def train(numbers, symbols, seed):\n    good = counted(numbers, symbols, 2)\n"
    return COUNTS + head + textwrap.indent(body, "    ")


def test_a_trainer_is_perfect_once_its_order_passes_the_deepest_conflict():
    needed = hcp.conflicts(TEXT).max() + 1
    _, table = table_of(COUNTS)
    assert table.passes_to_perfect.tolist() == [needed] * 2
    assert table.share_perfect.tolist() == [(21 - needed) / 20] * 2
    assert (
        table[["passes", "final_distance", "share_after"]].to_numpy().tolist() == [[20, 0, 1]] * 2
    )
    assert table[["gflop_to_perfect", "updates_to_perfect", "sweeps"]].isna().all(axis=None)


def test_hcps_own_network_gets_the_same_rows_as_a_trainer():
    settings = {"hidden": 24, "sigmoid_offset": 0, "clones": 5}
    source = f"""
import hcp
def train(numbers, symbols, seed):
    run = hcp.train(numbers, seed=seed, iterations=1, **{settings})
    while True:
        yield 5 * len(run.loss), run.probabilities
        run = hcp.train(numbers, resume=run, iterations=len(run.loss) + 1)
"""
    budget = {"options": {"passes": 100}}
    _, table = table_of(source, budget, {"ours": settings | budget})
    columns = ["seed", "passes", "passes_to_perfect", "share_perfect", "final_distance"]
    ours, mine = (rows[columns].to_numpy() for _, rows in table.groupby("condition", sort=False))
    np.testing.assert_allclose(ours, mine)
    assert table.final_distance.max() > 0


@given(st.text("abc", min_size=4, max_size=60), st.integers(1, 4), st.integers(0, 99))
def test_a_recall_with_guesses_is_the_plain_one(text, order, seed):
    table = np.random.default_rng(seed).random((3**order, 3))

    def predict(numbers):
        return table[np.convolve(numbers, 3 ** np.arange(order))[: len(numbers)]]

    plain = text[:2]
    while len(plain) < len(text):
        plain += decode(predict(encode(plain, "abc"))[-1:].argmax(axis=1), "abc")
    assert recall.recall_by(predict, text, "abc", 2) == plain


@pytest.mark.parametrize(
    ("passes", "last"),
    [("range(7, 999, 7)", 14), ("[3]", 3), ("[50, 100]", 50), ("np.arange(0, 99, 0.1)", 20)],
)
def test_it_stops_within_the_budget(passes, last):
    _, table = table_of(with_body(f"for passes in {passes}: yield passes, good"))
    assert table.passes.tolist() == pytest.approx([last] * 2)


def test_it_is_tuned_on_other_seeds_and_a_nan_only_loses():
    source = """
def train(numbers, symbols, seed, order, scale, passes, _train=train):
    with open("seen", "a") as file: print(order, seed, file=file)
    for done, predict in _train(numbers, symbols, seed, order):
        yield done, lambda numbers: predict(numbers) * (np.nan if order == 13 else scale / 1e-3)
train.grid = {"order": [13, 1, 12, 2], "scale": [5, 6], "passes": ["no column"]}
"""
    _, table = table_of(COUNTS + source, {"grid": {"scale": ["1e-3"]}})
    assert json.loads(table.chosen[0]) == {"order": 12, "scale": 0.001, "passes": "no column"}
    assert table[["order", "passes", "at_edge"]].to_numpy().tolist() == [[12, 20, False]] * 2
    assert {(order, seed) for order, seed in np.loadtxt("seen") if seed < 100} == {(12, 0), (12, 1)}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("yield 1, good\nraise ValueError('boom')", r"ValueError: boom \(line 22 of my.py\)"),
        ("yield 1, good\nraise SystemExit(0)", "SystemExit"),
        ("yield 1, lambda n: 1 / 0", "ZeroDivisionError"),
        ("yield 1, (", "SyntaxError"),
        ("return good", "generator function"),
        ("return\nyield", "without a `yield`"),
        ("yield good", "yield `passes, predict`"),
        ("yield 1, good\nyield 1, good", "from 1 to 1"),
        ("yield 1, good\nyield 99, good", "past the budget of 20"),
        ("yield 1, lambda n: good(n)[:-1]", r"shape \(33, 16\), where \(34, 16\)"),
        ("yield 1, lambda n: good(n) * np.nan", "NaN"),
        ("yield 1, lambda n: good(n) * 2", "sum to 2"),
        ("yield 1, lambda n: np.log(good(n))", "negative"),
        ("yield 1, lambda n: np.eye(symbols)[np.roll(n, -1)]", "read ahead"),
    ],
)
def test_a_fault_names_the_trainer_and_its_cause(body, cause):
    with pytest.raises(HcpError, match=f"The trainer `mine` failed.*{cause}"):
        table_of(with_body(body))


@pytest.mark.parametrize(
    ("condition", "keys", "words"),
    [
        ({"trainer": "my.py"}, {}, "my.py:train"),
        ({"trainer": "my.py:trian"}, {}, "no function `trian`"),
        ({"hidden": 8}, {}, "`hidden` does not apply"),
        ({"rate": 8}, {}, "go in `grid`"),
        ({"grid": {"order": 3}}, {}, "`grid: order` should be a list"),
        ({"options": {"gflop": 1}}, {}, "`gflop` does not apply"),
        ({}, {"vary": {"hidden": [1, 2]}}, "`hidden` is not used"),
        ({}, {"kind": "gradients", "figure": [{"x": "lag", "label": ""}]}, "takes no `trainer`"),
        ({}, {"kind": "verdicts", "figure": []}, "takes no `trainer` as a method"),
    ],
)
def test_what_a_trainer_cannot_follow_is_refused(condition, keys, words):
    with pytest.raises(HcpError, match=words):
        table_of(COUNTS, condition, **keys)


@pytest.mark.parametrize("starts", [{}, {"initialisation": ["toolbox", "ring"]}])
def test_a_trainer_reaches_as_deep_as_its_order(starts, monkeypatch):
    monkeypatch.setattr("hcp.studies.kinds.depth.CAPACITY_STEPS", 100)
    study, table = table_of(
        COUNTS,
        {"grid": {"order": [9], "depth": [1]}},
        {"ours": {"hidden": 4, "iterations": 1}},
        kind="depth",
        settings={},
        vary={"level": [4, 8, 9]} | starts,
        figure=[{"kind": "curves", "x": "level", "y": "accuracy", "label": ""}],
    )
    summary = results.conclude(table, study)["summary"]
    assert (summary[-1]["Training"], summary[-1]["Reach"]) == ("mine", "8")
    assert "mine" in "".join(pd.concat(draw(study, table).numbers).series)


def test_a_window_holds_a_cue_as_long_as_it_sees_it():
    study, table = table_of(
        (ROOT / "examples/window.py").read_text(),
        {"grid": {"learning_rate": [1]}, "options": {"passes": 600, "gap": 14}},
        kind="cue",
        settings={},
        seeds=1,
        figure=[{"x": "accuracy", "label": ""}],
    )
    assert table.solved.tolist()[:2] == [True, True]
    assert table.query("test_gap == 14").accuracy.item() < 0.7
    assert results.conclude(table, study)["summary"][0]["Reach"] in ("5", "10")


def test_the_episodes_of_a_trainer_have_only_their_answers_as_targets():
    numbers, targets = cue.lesson(seed=0, length=200, number=3)
    asked = np.flatnonzero(numbers[:-1] == cue.QUESTION)
    assert np.flatnonzero(targets >= 0).tolist() == asked.tolist()
    assert targets[asked].tolist() == numbers[asked + 1].tolist()


def test_a_held_out_end_is_scored_and_never_trained_on():
    source = COUNTS + "train.grid = {'order': [2]}"
    options = {"options": {"passes": 3, "hold_out": 0.25}}
    ours = {"ours": {"hidden": 8, "iterations": 2, "options": {"hold_out": 0.25}}}
    study, table = table_of(source, options, ours, kind="methods", figure=[{"kind": "methods"}])
    numbers = encode(TEXT, sorted(set(TEXT)))
    chances = runpy.run_path("my.py")["counted"](numbers[:25], 16, 2)(numbers)
    losses = -np.log(chances[np.arange(33), numbers[1:]])
    mine = table.iloc[-1]
    assert mine.training_loss == pytest.approx(losses[:24].mean())
    assert mine.held_out_loss == pytest.approx(losses[24:].mean())
    assert np.isfinite(table.held_out_loss).all()  # though `h`, `a` and `t` come only at the end
    assert f"mine ({mine.held_out_loss:.3g})" in results.conclude(table, study)["answer"]
    assert set(pd.concat(draw(study, table).numbers).series) == {"ours", "mine"}


def test_the_rule_that_is_shown_is_the_kinds_with_the_studys_margin():
    study, table = table_of(COUNTS, rule="Whoever I like wins.", margin=0.25)
    rule = results.conclude(table, study)["rule"]
    assert "80% of seeds" in rule
    assert "within 0.25 of 0" in rule
    assert "I like" not in rule
