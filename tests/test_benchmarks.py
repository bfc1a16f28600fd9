"""The benchmark's own honesty. Nothing here depends on a timing."""

import math

import numpy as np
import pytest

from benchmarks import sweeps
from benchmarks.cases import Case
from benchmarks.harness import measure
from benchmarks.memorising import peers
from benchmarks.memorising.race import Outcome


def test_a_row_that_fails_lets_the_others_run_and_fails_the_command(capsys, monkeypatch):
    monkeypatch.setattr(sweeps, "peak_flops", lambda device: 1e9)
    small = {"length": 20, "symbols": 5, "peers": ()}
    cases = [Case("Broken", options={"no_such_setting": 1}, **small), Case("Sound", **small)]
    with pytest.raises(SystemExit, match=r"These rows failed: Broken\."):
        sweeps.report(cases, repeats=1)
    rows = capsys.readouterr().out
    assert "| Broken | failed: " in rows
    assert rows.count("| Sound | ") == 2


def test_a_sides_memory_is_its_own_and_not_the_harnesss():
    ballast = np.ones(600_000_000, np.uint8)
    timings = measure(Case("Small", length=20, symbols=5, peers=()), repeats=1)
    assert 20 < timings["hcp"].megabytes < ballast.nbytes / 1e6


@pytest.mark.parametrize(
    ("times", "cell", "ratio"),
    [
        ([10, 30, 20], "20 (10 to 30)", "**10.00** (target 10)"),
        ([100, 120], "110 (100 to 120), 2 seeds", "**55.00** (target 10)"),
        ([400], "400 (one seed)", "**200.00** (target 10)"),
        ([8, math.inf], "seed 1 not in 900", "at least **4.00** (target 10, missed)"),
        ([math.inf], "seed 0 not in 900", "at least **450.00** (target 10)"),
    ],
)
def test_a_slow_or_stopped_peer_is_reported_as_such(monkeypatch, times, cell, ratio):
    outcomes = iter(times)
    monkeypatch.setattr(peers, "_race", lambda *_: Outcome(next(outcomes), 0))
    seconds = peers._seconds("lstm_jax", "text", "cpu", 1)
    assert peers._cell(seconds) == cell
    assert peers._ratio([2], seconds) == ratio
