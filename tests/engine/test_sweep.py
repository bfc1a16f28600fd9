import dataclasses

import numpy as np
import pytest

import hcp
from hcp.analysis.floor import entropy_floor
from hcp.data.corpus import extract
from hcp.data.symbols import encode
from hcp.engine.schedules import TextSchedule
from hcp.engine.weights import initialise
from hcp.errors import DivergedError
from hcp.settings import Settings
from hcp.training.gpu_check import relative_error
from hcp.training.run import Run
from hcp.training.text import train_runs
from tests import oracle

TEXT = "in my purse, in my soul"
SMALL = Settings(hidden=19, iterations=2, sigmoid_offset=1, learning_rate=0.1, prompt=3)
VARIANTS = [
    {},
    {"sigmoid_offset": 6, "learning_rate": 1},
    {"momentum": 0, "initialisation": "glorot"},
    {"clones": 5},
    {"activation": "tanh", "initialisation": "glorot", "depth": 2},
    {"monitors": False, "depth": 4},
    {"depth": 5, "backpropagate": False},
    {"ends": "drop"},
    {"ends": "restart"},
    {"zeroing": "never", "clones": 7},
    {"zeroing": "staggered", "depth": 3},
    {"feedback": "hidden", "depth": 2},
    {"feedback": "output", "depth": 2},
    {"feedback": "none"},
    {"frozen": True, "clip": 0.2},
    {"reservoir": True, "initialisation": "ring", "clip": 0.2, "depth": 2},
    {"initialisation": "orthogonal", "drive": 0.5, "learning_rate": 0.1},
    {"depth": 5, "ends": "restart", "clip": 0.3},
    {"depth": 6, "ends": "drop", "clones": 8},
    {"depth": "full", "optimiser": "adam", "learning_rate": 0.01, "clip": 1},
    {"optimiser": "adam", "learning_rate": 0.003},
    {"kernels": False},
    {"kernels": False, "depth": 3, "optimiser": "adam", "learning_rate": 0.01, "clip": 0.1},
]


def assert_matches_oracle(backend, text, model, settings, seeds):
    starts = [Run.untrained(text, model, settings, seed) for seed in seeds]
    for start, run in zip(starts, train_runs(starts, text, backend, recall=True), strict=True):
        numbers = encode(text, run.vocabulary)
        loss, weights = oracle.train(start.weights, numbers, model, settings)
        assert np.abs(run.loss / loss - 1).max() < 1e-4
        for name, initial in start.weights.items():
            assert relative_error(run.weights[name] - initial, weights[name] - initial) < 1e-4
        for predicted, feedback in zip(run.predictions[-1], ("argmax", "soft"), strict=True):
            given = numbers[: settings.prompt]
            expected = oracle.recall(
                weights, given, len(text), feedback, oracle.offset_of(settings)
            )
            assert predicted.tolist() == expected


@pytest.mark.parametrize("model", ["clones", "regular"])
@pytest.mark.parametrize(
    "variant", VARIANTS, ids=lambda v: ",".join(map("{0[0]}={0[1]}".format, v.items()))
)
def test_losses_weights_and_recall_match_the_oracle(backend, model, variant):
    assert_matches_oracle(backend, TEXT, model, dataclasses.replace(SMALL, **variant), (0, 1))


@pytest.mark.parametrize("model", ["clones", "regular"])
def test_the_papers_network_matches_the_oracle(backend, model):
    text = extract(Settings(length=60)).text
    assert_matches_oracle(backend, text, model, Settings(iterations=1), (0,))


def finite_differences(loss, weights):
    gradient = {name: np.zeros(value.shape) for name, value in weights.items()}
    for name, value in weights.items():
        for index in np.ndindex(value.shape):
            for sign in (1, -1):
                moved = value.astype(float)
                moved[index] += sign * 1e-6
                gradient[name][index] += sign * loss({**weights, name: moved}) / 2e-6
    return gradient


@pytest.mark.parametrize("steps", [1, 4])
def test_the_oracles_gradient_matches_finite_differences_from_any_state(steps):
    weights = {k: v.astype(float) for k, v in initialise(3, Settings(hidden=4), 0).items()}
    state, readings = (np.full(4, 0.3), np.array([0.2, 0.5, 0.3])), [(0, 1, 0), (1, 2, 0)] * 2
    numeric = finite_differences(
        lambda w: sum(oracle.run_clone(w, readings[:steps], state, 1)[0]), weights
    )
    for name, gradient in oracle.run_clone(weights, readings[:steps], state, 1)[1].items():
        np.testing.assert_allclose(gradient, numeric[name], atol=1e-7)


@pytest.mark.parametrize("ends", ["circular", "drop", "restart"])
@pytest.mark.parametrize("feedback", ["both", "hidden", "output", "none"])
def test_the_engines_gradient_matches_finite_differences(ends, feedback):
    text = "abcabba"
    options = {"hidden": 4, "sigmoid_offset": 0, "ends": ends, "feedback": feedback}
    run = hcp.train(text, depth="full", iterations=1, device="cpu", **options)  # one step at rate 1
    start = {k: v.astype(float) for k, v in initialise(3, run.settings, 0).items()}
    clones = [oracle.readings_of(encode(text, "abc"), n, 0, run.settings) for n in range(6)]

    def loss(w):
        return np.mean([x for c in clones for x in oracle.run_clone(w, c, (None, None), 0)[0]])

    for name, numeric in finite_differences(loss, start).items():
        connected = start[name] != 0
        np.testing.assert_allclose(start[name] - run.weights[name], numeric * connected, atol=2e-6)


@pytest.mark.parametrize("variant", [{}, {"clones": 40}, {"ends": "drop"}, {"ends": "restart"}])
def test_the_loss_nears_the_entropy_floor_and_never_falls_below_it(variant):
    text = extract(Settings(length=120)).text
    run = hcp.train(text, hidden=64, sigmoid_offset=0, iterations=60, **variant)
    floor = entropy_floor(TextSchedule(encode(text, run.vocabulary), "clones", run.settings))
    assert (run.loss >= floor - 1e-6).all()
    assert floor[0] > 0.5
    assert run.loss[-1, 20:].mean() < 0.1


def test_clones_learn_ace_act():
    assert (
        hcp.train("ace act", iterations=1000, sigmoid_offset=0).recall("ace", length=14)
        == "ace act" * 2
    )


def test_a_seed_gives_the_same_bits_in_a_batch_as_alone_and_after_a_pause(backend, monkeypatch):
    monkeypatch.setattr("hcp.training.text.LONG_SECONDS", 0)  # so each first times a few updates
    settings = dataclasses.replace(SMALL, zeroing="never", optimiser="adam", iterations=3)
    starts = [Run.untrained(TEXT, "clones", settings, seed) for seed in (0, 1)]
    unbroken = train_runs(starts, TEXT, backend, recall=False)

    brief = [dataclasses.replace(run, settings=settings.replace(iterations=1)) for run in starts]
    paused = train_runs(brief, TEXT, backend, recall=False)
    longer = [dataclasses.replace(run, settings=settings) for run in paused]
    assert np.array_equal(train_runs(longer, TEXT, backend, False)[1].loss, unbroken[1].loss)
    if backend.kind == "cpu":
        assert np.array_equal(
            train_runs(starts[1:], TEXT, backend, False)[0].loss, unbroken[1].loss
        )


def test_initial_weights_fill_the_toolboxs_range():
    weights = initialise(42, Settings(), 0)
    assert weights["w_hidden"].shape == (340, 256)
    assert abs(weights["w_hidden"]).max() == pytest.approx(4 * np.sqrt(6 / 596), rel=1e-3)
    assert abs(weights["w_output"]).max() == pytest.approx(4 * np.sqrt(6 / 298), rel=1e-3)


def test_divergence_is_an_error():
    with pytest.raises(DivergedError, match=r"not finite.*learning_rate"):
        hcp.train(TEXT, learning_rate=1e38, sigmoid_offset=0, iterations=5, device="cpu")
