"""Batches of sequences, with each input and head, against float64 and finite differences."""

import dataclasses

import numpy as np
import pytest

from hcp.backends.cpu import CpuBackend
from hcp.settings import Settings
from hcp.tasks.fitting import initial_weights, setup_of
from hcp.tasks.sequences import Data, Sequences
from hcp.training.build import build
from hcp.training.gpu_check import relative_error
from tests import oracle
from tests.engine.test_sweep import finite_differences

LENGTHS = np.array([5, 1, 7, 2, 4])
SMALL = Settings(
    hidden=5,
    batch=3,
    clones=3,
    embedding=2,
    ends="restart",
    activation="tanh",
    initialisation="glorot",
    learning_rate=0.1,
)


def made_up(inputs, targets, settings):
    random, count = np.random.default_rng(0), LENGTHS.sum()
    x = random.integers(6, size=(count, 3)) if inputs == "words" else random.normal(size=(count, 2))
    y = random.integers(4, size=count) if targets == "labels" else random.normal(size=(count, 4))
    train, codec = Sequences(x, y, LENGTHS), {"words": "abcdef"} if inputs == "words" else {}
    return train, initial_weights(Data(train, train, train, 4, codec), settings, 0)


def clones_of(train, sequences, model, settings):
    """Each clone's readings, from the description in the manual."""
    clones = []
    for number in sequences:
        length, start = LENGTHS[number], LENGTHS[:number].sum()
        count = 1 if model == "regular" else length if settings.clones == "all" else settings.clones
        for phase in sorted({n * length // count for n in range(count)}):
            order = [*range(phase, length), *range(phase if settings.ends != "drop" else 0)]
            zeroed = {phase, 0} if settings.ends == "restart" else {phase}
            clones.append(
                [(train.inputs[start + p], train.targets[start + p], p in zeroed) for p in order]
            )
    return clones


@pytest.mark.parametrize("inputs", ["vectors", "words"])
@pytest.mark.parametrize("targets", ["labels", "reals"])
@pytest.mark.parametrize(
    ("model", "variant"),
    [
        ("clones", {}),
        ("clones", {"ends": "circular", "clones": "all", "depth": 3, "feedback": "output"}),
        ("clones", {"ends": "drop", "depth": 2, "activation": "sigmoid", "sigmoid_offset": 1}),
        ("regular", {"depth": "full", "optimiser": "adam", "learning_rate": 0.01, "clip": 0.5}),
        ("regular", {"feedback": "hidden", "depth": 4}),
        ("clones", {"kernels": False, "depth": 2}),
    ],
)
def test_batches_match_the_oracle(backend, inputs, targets, model, variant):
    settings = dataclasses.replace(SMALL, **variant)
    train, start = made_up(inputs, targets, settings)
    sweep = build(backend, setup_of(train, start, model, settings, seed=0))
    w = {name: value.astype(float) for name, value in start.items()}
    update, seen = oracle.optimiser(w, settings), []
    for number in range(4):
        seen.append(sweep.schedule.sequences(number).tolist())
        clones = clones_of(train, seen[-1], model, settings)
        states = [(None, None)] * len(clones)
        expected = oracle.sweep(w, clones, len(clones), states, update, settings)
        np.testing.assert_allclose(sweep(number)[0], expected, rtol=1e-4)
    assert sorted(seen[0] + seen[1]) == sorted(seen[2] + seen[3]) == [0, 1, 2, 3, 4]
    assert seen[:2] != seen[2:]
    for name, trained in sweep.network.weights()[0].items():
        assert relative_error(trained - start[name], w[name] - start[name]) < 1e-4


@pytest.mark.parametrize("inputs", ["vectors", "words"])
@pytest.mark.parametrize("targets", ["labels", "reals"])
def test_the_gradient_of_a_padded_batch_matches_finite_differences(inputs, targets):
    settings = dataclasses.replace(SMALL, batch=5, depth="full", learning_rate=1)
    train, start = made_up(inputs, targets, settings)
    sweep = build(CpuBackend(), setup_of(train, start, "clones", settings, seed=0))
    sweep(0)
    clones = clones_of(train, range(5), "clones", settings)

    def loss(w):
        return np.mean([x for c in clones for x in oracle.run_clone(w, c, (None, None), None)[0]])

    exact = {name: value.astype(float) for name, value in start.items()}
    for name, numeric in finite_differences(loss, exact).items():
        np.testing.assert_allclose(
            start[name] - sweep.network.weights()[0][name], numeric, atol=2e-6
        )
