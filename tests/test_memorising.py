import dataclasses
import re
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest

import hcp
from hcp.backends.cpu import CpuBackend
from hcp.cli import main
from hcp.data.symbols import encode, vocabulary_of
from hcp.engine.inference import Proofreader
from hcp.engine.network import Network
from hcp.engine.schedules import EndlessSchedule
from hcp.training import memorising
from hcp.training.attempt import Attempt
from hcp.training.build import build
from hcp.training.loop import train
from hcp.training.memorising import memorise_text
from hcp.training.recipe import Recipe
from tests import oracle

UNSEEN = (
    "Ein Wal, ein Aal und noch ein Wal.\nКит плывёт, кит поёт.\n鯨は泳ぐ、鯨は歌う。\n" * 2
    + "Ende\n"
)
DIGITS = "".join(map(str, np.random.default_rng(0).integers(10, size=3000)))


def test_a_file_is_memorised_whole_and_recalled_in_a_new_process(tmp_path):
    text = UNSEEN + DIGITS[:600]
    (tmp_path / "text").write_bytes(text.encode())
    assert main(["memorise", str(tmp_path / "text"), "-o", str(tmp_path / "model")]) == 0
    (tmp_path / "text").unlink()
    command = [sys.executable, "-m", "hcp", "recall", tmp_path / "model"]
    assert subprocess.check_output(command) == text.encode()


def test_the_weights_and_ten_characters_are_all_that_recall_needs():
    run = hcp.memorise(UNSEEN, device="cpu")
    numbers = encode(UNSEEN, run.vocabulary)
    predicted = oracle.recall(run.weights, numbers[:10], len(UNSEEN), "argmax", None)
    assert predicted[9:] == numbers[10:].tolist()
    assert (run.prompt, len(run.predictions)) == (UNSEEN[:10], 0)


@pytest.mark.parametrize(
    "text",
    [
        "a" * 12,
        "ab" * 100,
        "x" * 40 + "y",
        DIGITS[:200] + "a" + DIGITS[:200] + "b",
        "q" + "hi " * 40 + "!",
    ],
    ids=range(5),
)
def test_repetitive_texts(text):
    assert hcp.memorise(text, time_limit=120, device="cpu").recall() == text


@pytest.mark.parametrize("seed", range(3))
def test_one_step_gradients_resolve_a_conflict_a_thousand_deep(seed):
    passage = DIGITS[1000 * seed :][:1000]
    text = f"It begins ({passage}a, and again [{passage}b."
    run = hcp.memorise(text, seed, depth=1, time_limit=120, device="cpu")
    assert (run.recall(), run.settings.depth) == (text, 1)
    assert run.inspect(text).level.max() == 1000


def test_its_sweeps_match_the_oracle_and_the_fixed_ring_stays_fixed(backend):
    recipe = Recipe(7, 3, 4, 2, 0.01, 1, 1.1, 0.4, 0.03, 1, np.inf)
    text = UNSEEN[:23]
    attempt, numbers = Attempt(text, recipe, 0, np.inf), encode(text, vocabulary_of(text))
    start = recipe.weights(len(set(text)), 0)
    w = {name: value.astype(float) for name, value in start.items()}
    states, adam = (
        [(np.zeros(10), np.zeros(len(set(text))))] * 4,
        oracle.optimiser(w, recipe.settings()),
    )

    def update(gradient):
        gradient["w_hidden"][:, 7:] = gradient["b_hidden"][7:] = 0
        adam(gradient)

    attempt.total = 2
    train(attempt, backend)
    for done, loss in zip((0, 16), attempt.losses, strict=True):
        places = [[(phase + done + q) % 22 for q in range(16)] for phase in (0, 5, 11, 16)]
        clones = [[(numbers[p], numbers[p + 1], p == 0) for p in own] for own in places]
        expected = oracle.sweep(w, clones, 4, states, update, recipe.settings())
        np.testing.assert_allclose(loss, expected, rtol=1e-4)
    assert np.array_equal(attempt.weights()[0]["w_hidden"][:, 7:], start["w_hidden"][:, 7:])


def whitened_sweep(backend, recipe):
    attempt = Attempt(UNSEEN, recipe, 0, np.inf)
    attempt.start(build(backend, attempt.setup))
    attempt.prepare(0)
    attempt.sweep(0)
    attempt.renew(1)
    return attempt.sweep


def test_whitening_evens_out_strong_directions_and_spares_the_faintest(backend):
    sweep = whitened_sweep(
        backend, Recipe(7, 3, 12, 4, 0.01, 1, 0.9, 1, 0.01, 1, np.inf, amplification=9)
    )
    states = backend.read(sweep.steps.state)[0, :, :11].astype(float)
    variances, directions = np.linalg.eigh(states.T @ states / len(states))
    turned = directions.T @ backend.read(sweep.optimiser.whitener)[0] @ directions
    gains, strong = np.diag(turned), variances > 0.02
    np.testing.assert_allclose(turned, np.diag(gains), atol=1e-3)
    assert 3 <= strong.sum() < 11
    assert np.all(abs(gains * np.sqrt(variances) - 0.8)[strong] < 0.21)
    assert 8.5 < gains.max() < 9.001


def test_a_whitened_update_is_adam_in_whitened_coordinates(backend):
    sweep = whitened_sweep(
        backend, Recipe(7, 3, 12, 4, 0.01, 1, 0.9, 1, 0.1, 1, np.inf, amplification=9)
    )
    for array in sweep.optimiser.arrays[:-1]:
        backend.write(array, 0)
    before = [backend.read(layer)[0] for layer in sweep.network.layers]
    sweep(1, 4)  # Adam's first step is the rate times the gradient's sign
    p = backend.read(sweep.optimiser.whitener)[0].astype(float)
    for old, new, g in zip(before, sweep.network.layers, sweep.gradient.layers, strict=True):
        white = p @ backend.read(g)[0, -11:]
        change = backend.read(new)[0, -11:] - old[-11:]
        np.testing.assert_allclose(change, -0.01 * p @ (white / (abs(white) + 1e-8)), atol=1e-4)


@pytest.mark.parametrize("gains", [False, True])
def test_bfloat16_is_used_only_where_it_pays_and_loses_nothing(gains, monkeypatch):
    monkeypatch.setattr(CpuBackend, "gains_from_rounding", lambda self: gains)
    deep = f"({DIGITS[:1500]}a[{DIGITS[:1500]}b"
    for text, suits in ((DIGITS, True), (DIGITS[:100], False), (deep, False)):
        run = hcp.memorise(text, device="cpu")
        assert (run.settings.precision == "bfloat16") == (gains and suits)
        assert run.recall() == text


def test_float32_takes_over_when_bfloat16_is_slow_to_finish():
    recipe = Recipe(2, 1, 12, 4, 0.05, 0.07, 1.1, 0.4, 0.03, 1, 140, rounded=True)
    attempt, rounded = Attempt(DIGITS[:193], recipe, 0, np.inf), []
    attempt.total = 70
    train(attempt, CpuBackend(), lambda _: rounded.append(attempt.sweep.rounded), 0)
    assert rounded == [True] * 61 + [False] * 9


def test_the_same_seed_gives_the_same_model_with_any_threads():
    one, two = (hcp.memorise(DIGITS, threads=n, device="cpu") for n in (1, 2))
    assert np.array_equal(one.weights["w_output"], two.weights["w_output"])


def test_a_network_that_is_too_small_is_enlarged():
    tiny = Recipe(2, 1, 12, 4, 0.05, 0.07, 1.1, 0.4, 0.03, 1, 140)
    run = memorise_text(DIGITS[:300], 0, CpuBackend(), 120, tiny)
    assert run.recall() == DIGITS[:300]
    assert run.settings.hidden > 3


def test_out_of_time_is_an_error_that_keeps_the_best_model(tmp_path, capsys):
    (tmp_path / "text").write_text(DIGITS)
    arguments = ["memorise", str(tmp_path / "text"), "-o", str(tmp_path / "model")]
    assert main([*arguments, "--time-limit", "1e-6"]) == 1
    assert "not memorised within" in capsys.readouterr().err
    kept = hcp.load(tmp_path / "model").recall()
    assert (len(kept), kept[:10]) == (len(DIGITS), DIGITS[:10])
    assert kept != DIGITS


def test_out_of_time_leaves_an_earlier_model_and_says_where_the_new_one_is(tmp_path, caplog):
    (tmp_path / "text").write_text(DIGITS[:400])
    arguments = ["memorise", str(tmp_path / "text"), "-o", str(tmp_path / "m.npz")]
    assert main(arguments) == 0
    for beside in ("m.unfinished.npz", "m.unfinished-2.npz"):
        assert main([*arguments, "--time-limit", "1e-6"]) == 1
        assert beside in caplog.text
        assert hcp.load(tmp_path / beside).recall() != DIGITS[:400]
    assert hcp.load(tmp_path / "m.npz").recall() == DIGITS[:400]


def test_an_interrupted_run_continues_to_the_bits_of_an_unbroken_one(tmp_path, monkeypatch):
    whole, kept = hcp.memorise(DIGITS, device="cpu"), []
    monkeypatch.setattr(memorising, "CHECKPOINT_INTERVAL", 0)
    monkeypatch.setattr(memorising, "BEST_INTERVAL", 0)
    hcp.memorise(DIGITS, device="cpu", checkpoint=kept.append)
    assert len(kept) == len(whole.loss) - 1
    kept[len(kept) // 2].save(tmp_path / "half")
    continued = hcp.memorise(DIGITS, device="cpu", resume=tmp_path / "half")
    assert np.array_equal(continued.loss, whole.loss)
    assert np.array_equal(continued.weights["w_hidden"], whole.weights["w_hidden"])
    assert (continued.progress, continued.memory) == (None, ())

    for text, run, options, words in [
        (DIGITS, whole, {}, "unfinished model"),
        (DIGITS[1:], kept[0], {}, "the sequence that"),
        (DIGITS, kept[0], {"seed": 3}, "`seed` cannot change"),
        (DIGITS, dataclasses.replace(kept[0], progress={"recipe": {}}), {}, "damaged"),
    ]:
        with pytest.raises(hcp.HcpError, match=words):
            hcp.memorise(text, resume=run, **options)


def test_the_command_continues_its_model_and_leaves_no_checkpoint(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(memorising, "CHECKPOINT_INTERVAL", 0)
    monkeypatch.setattr(memorising, "BEST_INTERVAL", 0)
    (tmp_path / "text").write_text(DIGITS)
    assert main(["memorise", "text", "--length=400", "--seed=2", "--time-limit=1e-6"]) == 1
    assert main(["recall", "text.npz"]) == 0
    assert "has not finished memorising" in caplog.text
    assert main(["memorise", "text", "--resume"]) == 0
    assert (hcp.load("text.npz").recall(), hcp.load("text.npz").seed) == (DIGITS[:400], 2)
    assert main(["memorise", "text", "-o", "text.npz"]) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["text", "text.npz"]


def test_proofreading_gives_the_predictions_of_a_reading_from_the_start(backend):
    run = hcp.train(DIGITS[:150], hidden=12, iterations=3, sigmoid_offset=0, device="cpu")
    numbers = encode(DIGITS[:150], run.vocabulary)
    schedule = EndlessSchedule(numbers, clones=4, steps=7)
    network = Network(backend, [run.weights], run.settings)
    proofreader = Proofreader(network, backend.copy(schedule.tape, dtype=np.int32), clones=4)
    predicted = proofreader(schedule.itinerary(3), np.ones(network.width))
    assert np.array_equal(predicted, run.probabilities(DIGITS[:149]).argmax(axis=1))


def test_a_long_text_is_proofread_and_then_recalled_once(monkeypatch, caplog):
    monkeypatch.setattr("hcp.training.attempt.LONG", len(DIGITS))
    with caplog.at_level("INFO", "hcp"):
        assert hcp.memorise(DIGITS, device="cpu").recall() == DIGITS
    assert caplog.text.count("no errors are left") == 1


@pytest.mark.parametrize(("given", "limit"), [(None, 4 * 49 * 30), (5000, 5000)])
def test_a_long_text_gets_a_time_limit_to_match_unless_one_is_given(given, limit, caplog):
    keeper = memorising.Timekeeper(given, None)
    started = time.monotonic() - 30
    attempt = SimpleNamespace(text=range(10**6), passes=1, started_after=0, started=started)
    with caplog.at_level("INFO", "hcp"):
        keeper.watch(attempt, None)
    assert attempt.deadline - keeper.started == pytest.approx(limit, rel=0.1)
    assert re.search(r"should take about 2\d min", caplog.text)


def test_a_text_too_long_to_train_on_can_be_scored():
    long = "ab" * 100_001
    with pytest.raises(hcp.HcpError, match=r"limit of 200,000.*memorise`, which takes 2,000,000"):
        hcp.train(long)
    assert hcp.memorise(long[:40], device="cpu").score(long) < 1
    with pytest.raises(hcp.HcpError, match="limit of 2,000,000"):
        hcp.memorise(10 * long)


def test_memorising_without_kernels():
    run = hcp.memorise(UNSEEN, kernels=False, device="cpu")
    assert (run.recall(), run.settings.kernels) == (UNSEEN, False)


def test_a_repeat_as_long_as_the_books_licence_is_memorised_in_bfloat16():
    text = f"{DIGITS[:400]}({DIGITS[400:660]}a{DIGITS[660:900]}[{DIGITS[400:660]}b"
    recipe = Recipe.of(encode(text, vocabulary_of(text)))
    attempt = Attempt(text, recipe, 0, np.inf)
    run = train(attempt, CpuBackend())
    assert attempt.sweep.rounded  # to the end
    assert run.recall() == text
