import json
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hcp
from hcp.backends.devices import cores
from hcp.storage import files
from hcp.storage.archive import read_arrays, write_arrays
from hcp.storage.tables import read_table, write_table
from hcp.tasks.registry import TASKS
from hcp.training.build import open_backend

TEXT = "\ufeffnaïve e\u0301\r\nשלום\0 <b>{{x}}</b>"
VERSION_1 = Path(__file__).parent / "fixtures" / "version-1"


def test_a_string_is_learned_exactly_as_given_and_survives_saving(tmp_path):
    run = hcp.train(TEXT, iterations=200, hidden=48, sigmoid_offset=0, seed=3, recall=True)
    assert run.loss.shape == (200, len(TEXT) - 1)
    assert run.recalls[-1] == run.recall(TEXT[:10], length=len(TEXT)) == TEXT
    run.save(tmp_path / "model")
    loaded = hcp.load(str(tmp_path / "model"))
    assert (loaded.recall(), loaded.seed, loaded.settings.hidden) == (TEXT, 3, 48)
    assert np.array_equal(loaded.loss, run.loss)
    assert [loaded.recall(length=n) for n in (1, 10, 11)] == [TEXT[:1], TEXT[:10], TEXT[:11]]


def test_the_whole_string_is_used_unless_length_says_otherwise():
    options = {"iterations": 1, "hidden": 4, "clones": 2}
    assert hcp.train("ab" * 300, **options).length == 600
    assert hcp.train("ab" * 300, length=50, **options).length == 50
    assert not hcp.train("ab" * 300, **options).recalls


@pytest.mark.parametrize("model", ["clones", "regular", "ngram"])
def test_one_repeated_symbol(model):
    run = hcp.train("a" * 20, model, iterations=2)
    assert run.recall() == "a" * 20
    assert not run.loss.any()


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("", {}, "empty"),
        ("a", {}, "too short"),
        (b"bytes", {}, "string"),
        (TEXT, {"hiden": 3}, "`hiden`"),
        (TEXT, {"newline": "lf"}, "`newline`"),
        (TEXT, {"model": "lstm"}, "`model`.*clones"),
        (TEXT, {"threads": 0}, "`threads`"),
        ("ab" * 100_000, {"depth": "full", "device": "cpu"}, "GB of memory"),
    ],
    ids=range(8),
)
def test_bad_training_input(text, options, words):
    with pytest.raises(hcp.HcpError, match=words):
        hcp.train(text, **options)


def test_bad_recall_input():
    run = hcp.train("ace act", iterations=1)
    for options, words in [
        ({"prompt": "z"}, "Unknown symbol 'z'"), ({"prompt": ""}, "empty"),
        ({"length": 0}, "`length`"), ({"feedback": "hard"}, "`feedback`"),
    ]:  # fmt: skip
        with pytest.raises(hcp.HcpError, match=words):
            run.recall(**options)


def test_files_of_format_version_1_open_whole():
    expected = json.loads((VERSION_1 / "expected.json").read_text())
    for model in ("clones", "ngram"):
        run = hcp.load(VERSION_1 / f"{model}-0.npz")
        assert run.recall() == run.recalls[-1] == expected["text"]
        assert run.loss.sum(dtype=float) == pytest.approx(expected[model])
    language = hcp.load(VERSION_1 / "language.npz")
    assert language.score("one two three") == pytest.approx(expected["perplexity"], rel=1e-5)
    loss, metadata = read_table(VERSION_1 / "loss.parquet")
    assert loss.groupby("model").loss.sum()["clones"] == pytest.approx(expected["clones"])
    assert metadata["settings"]["hidden"] == 16
    assert read_table(VERSION_1 / "recall.parquet")[0].text.iloc[-1] == expected["text"]
    assert read_table(VERSION_1 / "claims.parquet")[0].claim.nunique() == 9


def test_every_task_of_format_version_1_answers_as_it_did_when_it_was_fitted():
    expected = json.loads((VERSION_1 / "expected-tasks.json").read_text())
    series, sound, classify, slots = (hcp.load(VERSION_1 / f"{task}.npz") for task in expected)
    np.testing.assert_allclose(series.forecast(4), expected["series"], rtol=0, atol=1e-3)
    np.testing.assert_allclose(sound.play(12).samples, expected["sound"], atol=1e-5)
    assert classify.classify([[1, 2], [-1, -2]]) == expected["classify"]
    assert slots.tag("to oslo") == list(map(tuple, expected["slots"]))


def test_a_model_that_was_saved_under_numpy_2_1_opens(tmp_path):
    (tmp_path / "model").write_bytes((VERSION_1 / "clones-0.npz").read_bytes())
    with zipfile.ZipFile(tmp_path / "model", "a") as npz, npz.open("allow_pickle.npy", "w") as file:
        np.save(file, False)
    assert hcp.load(tmp_path / "model").recall() == hcp.load(VERSION_1 / "clones-0.npz").recall()


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(files, "FORMAT_VERSION", 2)
        hcp.train("ace act", iterations=1).save(tmp_path / "model")
        write_table(tmp_path / "table", pd.DataFrame({"x": [1]}), {})
    for read, name in ((hcp.load, "model"), (read_table, "table")):
        with pytest.raises(hcp.HcpError, match=r"version 2.*Upgrade"):
            read(tmp_path / name)


def test_a_file_that_is_no_model_is_refused(tmp_path):
    whole = (VERSION_1 / "clones-0.npz").read_bytes()
    for content in (b"", b"text", whole[:-100]):
        (tmp_path / "model").write_bytes(content)
        with pytest.raises(hcp.HcpError, match="damaged"):
            hcp.load(tmp_path / "model")
    with pytest.raises(hcp.HcpError, match="no trained model"):
        hcp.load(VERSION_1 / "initial-0.npz")


DAMAGE = {
    "no array": lambda a, m: a.pop("b_hidden"),
    "a row short": lambda a, m: a.update(w_hidden=a["w_hidden"][:-1]),
    "transposed": lambda a, m: a.update(w_output=a["w_output"].T),
    "NaN": lambda a, m: a["w_output"].__setitem__((0, 0), np.nan),
    "beyond float32": lambda a, m: a.update(b_output=a["b_output"].astype(float) + 1e300),
    "text": lambda a, m: a.update(b_output=a["b_output"].astype(str)),
    "another size": lambda a, m: m["settings"].update(hidden=5),
    "a bad setting": lambda a, m: m["settings"].update(feedback="sideways"),
    "no symbols": lambda a, m: m.update(vocabulary=None, codec={}),
}


@pytest.mark.parametrize("name", ["clones-0.npz", "language.npz"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_model_whose_parts_do_not_fit_is_refused(tmp_path, name, damage):
    arrays, metadata = read_arrays(VERSION_1 / name)
    DAMAGE[damage](arrays, metadata)
    write_arrays(tmp_path / "model", arrays, metadata)
    with pytest.raises(hcp.HcpError, match="model is damaged"):
        hcp.load(tmp_path / "model")


def test_numpys_numbers_are_arguments_too(tmp_path):
    plain = hcp.train("ace act", seed=3, hidden=8, iterations=2, threads=1)
    run = hcp.train("ace act", seed=np.int64(3), hidden=np.uint8(8), iterations=2.0, threads=1000)
    assert np.array_equal(run.loss, plain.loss)
    assert run.recall(np.str_("ac"), np.int32(5)) == plain.recall("ac", 5)
    for model in (
        run,
        hcp.memorise("ace act ace art", np.int64(3), np.float32(60), threads=np.int8(1)),
        hcp.fit("series", np.arange(30), seed=np.int64(3), iterations=np.int16(1)),
    ):
        model.save(tmp_path / "model")
        assert hcp.load(tmp_path / "model").settings.iterations == model.settings.iterations


def test_an_array_without_dimensions_is_its_one_value():
    assert hcp.memorise(np.array("ace act ace art")).recall() == "ace act ace art"
    with pytest.raises(hcp.HcpError, match="`text`"):
        hcp.train(np.array(5))


def test_more_threads_than_cores_are_not_started():
    with open_backend("cpu", 1000) as backend:
        assert backend.threads == cores()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: hcp.train(TEXT, threads=1.5), "`threads`"),
        (lambda: hcp.train(TEXT, threads="2"), "`threads`"),
        (lambda: hcp.train(TEXT, threads=1, kernels=False), "`threads`"),
        (lambda: hcp.train(TEXT, seed=0.5), "`seed`"),
        (lambda: hcp.train(TEXT, recall="no"), "`recall`"),
        (lambda: hcp.memorise(TEXT, time_limit="9"), "`time_limit`"),
        (lambda: hcp.memorise(TEXT, time_limit=np.nan), "time limit"),
        (lambda: hcp.train(TEXT, model=np.arange(2)), "`model`"),
        (lambda: hcp.train("a\ud800", iterations=1).inspect("aa"), "surrogate"),
        (lambda: hcp.load(VERSION_1 / "clones-0.npz").save("a\ud800"), "`path`"),
        (lambda: hcp.load("a\0"), "`path`"),
        (lambda: hcp.load(None), "`path`"),
        (lambda: hcp.load(VERSION_1 / "clones-0.npz").recall(length=2.5), "`length`"),
        (lambda: hcp.load(VERSION_1 / "clones-0.npz").save(3), "`path`"),
        (lambda: hcp.load(VERSION_1 / "language.npz").sample(-1), "`words`"),
        (lambda: hcp.load(VERSION_1 / "language.npz").score(None), "`text`"),
        (lambda: hcp.fit("series", np.arange(30), iterations=1).forecast(0), "`steps`"),
        *((partial(hcp.fit, task, 7), "data") for task in TASKS),
    ],
)
def test_a_bad_argument_is_refused_by_name(call, words):
    with pytest.raises(hcp.HcpError, match=words):
        call()


def test_saving_replaces_only_a_model(tmp_path):
    run, path = hcp.load(VERSION_1 / "clones-0.npz"), tmp_path / "thesis.npz"
    np.savez(path, results=[1, 2])
    with pytest.raises(hcp.HcpError, match="not a model"):
        run.save(path)
    assert np.load(path)["results"].tolist() == [1, 2]
    run.save(path, force=True)
    hcp.load(VERSION_1 / "ngram-0.npz").save(path)
    assert hcp.load(path).model == "ngram"
