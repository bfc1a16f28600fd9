import subprocess
import sys

import numpy as np
import pytest

import hcp
from hcp.backends.cpu import CpuBackend
from hcp.cli import main
from hcp.data.symbols import encode, vocabulary_of
from hcp.training.build import build
from hcp.training.loop import train
from hcp.training.memorising import Attempt, memorise_text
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
    for array in sweep.optimiser.arrays:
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


def test_memorising_without_kernels():
    run = hcp.memorise(UNSEEN, kernels=False, device="cpu")
    assert (run.recall(), run.settings.kernels) == (UNSEEN, False)
