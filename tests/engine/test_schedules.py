"""Schedules other than hcp's own."""

import dataclasses

import numpy as np
import pytest

from hcp.backends.cpu import CpuBackend
from hcp.data.symbols import encode, vocabulary_of
from hcp.engine.schedules import EndlessSchedule, TextSchedule
from hcp.settings import Settings
from hcp.training.run import Run
from hcp.training.text import train_runs
from tests import oracle

TEXT = "in my purse, in my soul"
NUMBERS = encode(TEXT, vocabulary_of(TEXT))
SMALL = Settings(hidden=9, clones=2, iterations=3, sigmoid_offset=1, learning_rate=0.1)
START = Run.untrained(TEXT, "clones", SMALL, 0)


def trained(run, schedule, monkeypatch):
    monkeypatch.setattr("hcp.training.text.schedule_for", lambda *_: schedule)
    return train_runs([run], TEXT, CpuBackend(), recall=True)[0]


def test_short_sweeps_train_on_a_text_and_resume(monkeypatch):
    schedule = EndlessSchedule(NUMBERS, clones=2, steps=4)
    first = dataclasses.replace(START, settings=SMALL.replace(iterations=1))
    paused = trained(first, schedule, monkeypatch)
    run = trained(dataclasses.replace(paused, settings=SMALL), schedule, monkeypatch)

    w = {name: value.astype(float) for name, value in START.weights.items()}
    update = oracle.optimiser(w, SMALL)
    states = [(np.zeros(9), np.zeros(len(set(TEXT))))] * 2
    for done, loss in zip((0, 4, 8), run.loss, strict=True):
        places = [[(phase + done + q) % 22 for q in range(4)] for phase in (0, 11)]
        clones = [[(NUMBERS[p], NUMBERS[p + 1], p == 0) for p in own] for own in places]
        expected = oracle.sweep(w, clones, 2, states, update, SMALL)
        np.testing.assert_allclose(loss, expected, rtol=1e-5)


def test_histories_after_the_last_learner_stops_have_no_loss(monkeypatch):
    whole = train_runs([START], TEXT, CpuBackend(), recall=False)[0]
    schedule = TextSchedule(NUMBERS, "clones", SMALL)
    schedule.itinerary = lambda sweep: schedule.make_itinerary(schedule.phases, stop=5)
    loss = trained(START, schedule, monkeypatch).loss
    assert loss[0].tolist() == [*whole.loss[0, :5], *[0] * 17]


@pytest.mark.parametrize(
    ("route", "words"),
    [
        ({"phase": -1}, "leave the tape"),
        ({"phase": 0, "start": np.array([0, 1])}, "leave the tape"),
        ({"phase": 0, "start": -1, "period": 3}, "leave the tape"),
        ({"phase": 0, "period": 0}, "leave the tape"),
        ({"phase": 0, "stop": np.array([5, 23])}, "0 to 22 steps"),
        ({"phase": 0, "stop": -1}, "0 to 22 steps"),
    ],
)
def test_an_itinerary_outside_the_arrays_is_refused(route, words):
    with pytest.raises(ValueError, match=words):
        TextSchedule(NUMBERS, "clones", SMALL).make_itinerary(**route)


def test_learners_are_all_the_clones_or_one(monkeypatch):
    schedule = TextSchedule(NUMBERS, "clones", SMALL.replace(clones=5))
    schedule.learners = 3
    with pytest.raises(ValueError, match="learners"):
        trained(START, schedule, monkeypatch)
