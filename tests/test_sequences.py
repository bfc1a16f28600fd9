"""Probabilities, scores and samples, separate sequences, and the feedback's own rate."""

import collections
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hcp
from hcp.cli import main
from hcp.data.symbols import encode
from hcp.engine.weights import initialise
from hcp.training.run import Run
from hcp.training.text import train_runs
from tests import oracle

TEXT = "in my purse, in my soul"
SMALL = {"hidden": 12, "sigmoid_offset": 1, "device": "cpu"}
NAMES = ["anna", "bo", "hannah", "bob", "noah", "ann"]


def by_the_oracle(run, symbols):
    weights = {name: value.astype(float) for name, value in run.weights.items()}
    one_hot = np.eye(len(run.vocabulary))
    h, y, outputs = np.zeros(run.settings.hidden), np.zeros(len(one_hot)), []
    for number in encode(symbols, run.vocabulary):
        _, h, y = oracle.step(weights, one_hot[number], h, y, run.settings.sigmoid_offset)
        outputs.append(y)
    return np.array(outputs)


@pytest.mark.parametrize("length", [1, 2, 39, 41, 1003])
def test_probabilities_and_the_score_are_the_oracles(length):
    run = hcp.train(TEXT, iterations=5, **SMALL)
    other = "".join(np.random.default_rng(0).choice(list(run.vocabulary), length))
    wanted = by_the_oracle(run, other)
    np.testing.assert_allclose(run.probabilities(other), wanted, atol=1e-5)
    if length > 1:
        chances = wanted[np.arange(length - 1), encode(other[1:], run.vocabulary)]
        assert run.score(other) == pytest.approx(-np.log(chances).mean(), 1e-5)


@pytest.mark.parametrize("order", [1, 2, 5])
def test_an_ngrams_probabilities_sum_to_one_and_give_its_losses(order):
    run, other = hcp.train(TEXT * 2 + "s", "ngram", order=order), "my soul, in purse, pi"
    chances = run.probabilities(other)
    np.testing.assert_allclose(chances.sum(axis=1), 1, 1e-5)
    for end in (1, 2, 9, len(other)):
        losses = [run.inspect(other[:end] + symbol).loss.iloc[-1] for symbol in run.vocabulary]
        np.testing.assert_allclose(-np.log(chances[end - 1]), losses, 1e-5, 1e-6)
    assert run.score(other) == pytest.approx(run.inspect(other).loss.mean())


@pytest.mark.parametrize("model", ["clones", "ngram"])
@pytest.mark.parametrize("temperature", [0.5, 1, 3])
def test_samples_are_drawn_by_the_probabilities(model, temperature):
    run = hcp.train("abacabbcaabc", model, iterations=2, order=2, **SMALL)
    sample = run.sample("ab", 4000, temperature, seed=1)
    assert (sample[:2], len(sample)) == ("ab", 4000)
    odds = run.probabilities(sample)[1:-1] ** (1 / temperature)
    expected = odds / odds.sum(axis=1, keepdims=True)
    drawn = np.eye(3)[encode(sample[2:], run.vocabulary)]
    for symbol in "abc":  # after each symbol, each is drawn as often as expected
        after = np.array(list(sample[1:-1])) == symbol
        deviation = np.sqrt((expected * (1 - expected))[after].sum(axis=0))
        assert (abs((drawn - expected)[after].sum(axis=0)) <= 4 * deviation + 1).all()
    assert run.sample("ab", 50, temperature, seed=1) == sample[:50] != run.sample("ab", 50)


def test_a_cold_sample_is_the_recall_of_any_kind_of_sequence():
    run = hcp.memorise(np.array([ord(c) for c in TEXT], np.uint8))
    for temperature in (0, 1e-9):
        sample = run.sample(length=len(TEXT), temperature=temperature)
        assert (sample.dtype, sample.tobytes()) == (np.uint8, TEXT.encode())


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda run: run.score("in my !"), "'!'"),
        (lambda run: run.probabilities("in my !"), "'!'"),
        (lambda run: run.sample("!"), "'!'"),
        (lambda run: run.sample(""), "empty"),
        (lambda run: run.sample(temperature=-1), "`temperature`"),
        (lambda run: hcp.train(NAMES, separate=True, weights=run), "`separate`"),
        (lambda run: hcp.train(TEXT, separate=True), "list"),
        (lambda run: hcp.train(["ab", [1, 2]], separate=True), "same kind"),
        (lambda run: hcp.train(["a" * 200_001], separate=True), "limit"),
        (lambda run: hcp.train(NAMES, separate=True, zeroing="never"), "`zeroing`"),
        (lambda run: hcp.train(NAMES, "ngram", separate=True), "n-gram"),
        (lambda run: hcp.train(TEXT, batch=2), "`batch`"),
        (lambda run: hcp.train(TEXT, recurrent_rate=0.1, frozen=True), "`recurrent_rate`"),
    ],
)
def test_what_cannot_be_honoured_is_refused(call, words):
    with pytest.raises(hcp.HcpError, match=words):
        call(hcp.train(TEXT, iterations=1, **SMALL))


def test_no_state_or_prediction_crosses_between_separate_sequences():
    """With weights that hardly move, the training's loss is that of each sequence alone."""
    run = hcp.train(NAMES, "regular", separate=True, iterations=1, learning_rate=1e-12, **SMALL)
    by_history = collections.defaultdict(list)
    for name in NAMES:
        chances = by_the_oracle(run, [None, *name])
        np.testing.assert_allclose(run.probabilities(name), chances[1:], atol=1e-5)
        for history, target in enumerate(encode([*name, None], run.vocabulary)):
            by_history[history].append(-np.log(chances[history, target]))
    np.testing.assert_allclose(run.loss[0], list(map(np.mean, by_history.values())), 1e-5)
    assert run.score(NAMES) == pytest.approx(np.concatenate(list(by_history.values())).mean(), 1e-5)
    assert run.score("bo") == run.score(["bo"])


def test_separate_sequences_are_learned_with_their_ends_and_resume_to_the_same_bits(tmp_path):
    settings = {"hidden": 32, "sigmoid_offset": 0, "learning_rate": 0.02}
    settings["depth"] = "full"
    whole = hcp.train(NAMES, separate=True, batch=4, iterations=200, **settings)
    samples = collections.Counter(whole.sample(seed=seed) for seed in range(100))
    assert {name for name, _ in samples.most_common(6)} == set(NAMES)
    assert whole.recall("h") == "hannah"
    assert whole.vocabulary == [*"abhno", None]
    assert whole.inspect("noah").correct.all()

    hcp.train(NAMES, separate=True, batch=4, iterations=3, **settings).save(tmp_path / "run")
    resumed = hcp.train(NAMES, resume=tmp_path / "run", iterations=200)
    assert np.array_equal(resumed.loss, whole.loss)
    with pytest.raises(hcp.HcpError, match="`batch` cannot change"):
        hcp.train(NAMES, resume=resumed, batch=2)


@pytest.mark.parametrize("optimiser", ["momentum", "adam"])
def test_the_recurrent_rate_scales_the_step_of_the_feedback_weights_alone(backend, optimiser):
    def step(share):
        given = {"optimiser": optimiser, "depth": "full", "recurrent_rate": share, "iterations": 1}
        settings = hcp.train(TEXT, **given, **SMALL).settings
        (run,) = train_runs([Run.untrained(TEXT, "clones", settings, 0)], TEXT, backend, False)
        initial = initialise(len(run.vocabulary), settings, 0)
        return {name: run.weights[name] - initial[name] for name in initial}

    expected, scaled = step(1), step(0.25)
    expected["w_hidden"][len(set(TEXT)) :] *= 0.25
    assert abs(expected["w_hidden"][-1]).max() > 1e-5
    for name in expected:
        np.testing.assert_allclose(scaled[name], expected[name], atol=3e-7)


@pytest.mark.parametrize("level", [1, 2, 3, 4, 13, 14, 300])
def test_a_planted_text_has_its_level_and_no_deeper(level):
    for seed in range(5):
        assert hcp.conflicts(hcp.planted(level, seed)).max() == level
    assert hcp.conflicts("ss ss,").tolist() == [1, 2, 0, 1, 2, 0]


def test_the_regular_schedule_reads_the_sequence_once_in_order():
    steps = list(hcp.schedule([5, 6, 7], model="regular"))
    assert np.array(steps)[:, :, 0].tolist() == [[5, 6, True], [6, 7, False]]


@pytest.mark.parametrize(
    ("files", "options", "sequences"),
    [
        (["\ufeffanna\r\n\r\nbo\r\nbob"], "--lines", ["anna", "bo", "bob"]),
        (["anna\nbo", "bob"], "", ["anna\nbo", "bob"]),
        (["do re\nre  mi\n", "mi"], "--lines --tokens", [["do", "re"], ["re", "mi"], ["mi"]]),
        (["do re\nmi", "mi"], "--tokens", [["do", "re", "mi"], ["mi"]]),
        (["do re\nmi do re mi"], "--tokens", None),
    ],
)
def test_the_commands_give_what_python_gives(
    tmp_path, monkeypatch, capsys, files, options, sequences
):
    def printed(*words):
        assert main(words) == 0
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    names = [f"{n}.txt" for n in range(len(files))]
    for name, content in zip(names, files, strict=True):
        Path(name).write_bytes(content.encode())
    printed("train", *names, *options.split(), "--iterations=1", "--hidden=8")
    printed("train", *names, "--resume", "--iterations=2")
    data = sequences or files[0].split()
    run = hcp.train(data, separate=bool(sequences), iterations=2, hidden=8)
    assert np.array_equal(hcp.load("0.npz").loss, run.loss)

    assert float(printed("score", "0.npz", *names)) == pytest.approx(run.score(data), 1e-5)
    table = pd.read_csv(io.StringIO(printed("score", "0.npz", *names, "--probabilities")))
    wanted = np.vstack([run.probabilities(one) for one in sequences or [data]])
    np.testing.assert_allclose(table.iloc[:, -len(run.vocabulary) :], wanted, 1e-5)
    between = " " if "--tokens" in options else ""
    samples = "".join(f"{between.join(run.sample(length=9, seed=seed))}\n" for seed in (3, 4))
    assert printed("sample", "0.npz", "--length=9", "--seed=3", "--count=2") == samples
