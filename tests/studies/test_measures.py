"""What each kind of study measures, and the tuner."""

import itertools
import json
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import hcp
from hcp.analysis import claims
from hcp.backends.cpu import CpuBackend
from hcp.data.conflicts import (
    conflict_levels,
    deepest_rivals,
    many_conflicts,
    one_conflict,
    with_ladder,
)
from hcp.data.symbols import decode, encode, vocabulary_of
from hcp.engine.weights import initialise
from hcp.settings import Settings
from hcp.studies import margins
from hcp.studies.cells import cells_of
from hcp.studies.condition import Condition
from hcp.studies.kinds import (
    application,
    cue,
    depth,
    gradients,
    load,
    order,
    propagation,
    recall,
    verdicts,
)
from hcp.studies.spec import Application
from hcp.studies.trials import beyond
from tests import oracle

TEXT = "in my purse, in my soul"
SMALL = {"hidden": 24, "iterations": 80, "sigmoid_offset": 0, "prompt": 8}


def rows(kind, settings, candidates=(), model="clones", widen=False, **options):
    class OnText(kind.Measure):
        def load(self, data):
            self.corpus = TEXT

    condition = Condition(
        "c", Settings(**settings, seeds=2), options, list(candidates), [100], widen
    )
    trials = OnText(condition, model, None, CpuBackend())
    choice = trials.tune()
    return pd.DataFrame([row for seed in trials.seeds for row in trials.rows_of(choice, seed)])


def test_tuning_picks_the_best_candidate_on_other_seeds_and_survives_divergence():
    seen = []

    class Watched(recall.Measure):
        def badness(self, trials):
            seen.extend(trial.seed for trial in trials)
            return super().badness(trials)

    kind = SimpleNamespace(Measure=Watched)
    table = rows(kind, SMALL, [{"learning_rate": rate} for rate in (1e38, 1e-4, 1, 1e-3)])
    assert set(table.chosen) == {'{"learning_rate": 1}'}
    assert not table.at_edge.any()
    assert set(seen) == {100}
    recalls = hcp.train(TEXT, seed=1, recall=True, device="cpu", **SMALL).recalls
    assert table.first_perfect[1] == recalls.index(TEXT) + 1
    assert table.share_perfect[1] == recalls.count(TEXT) / 80


def test_a_diverged_run_is_kept_as_a_failure():
    wild = SMALL | {"learning_rate": 1e38}
    table = rows(recall, wild)
    assert table.diverged.tolist() == [True, True]
    assert table.first_perfect.tolist() == [np.inf] * 2
    assert table.final_distance.tolist() == [len(TEXT)] * 2
    assert (rows(verdicts, wild).descent > 0).all()


@pytest.mark.parametrize(
    ("key", "values", "chosen", "further"),
    [
        ("learning_rate", [0.1, 0.3, 1.0], 0.1, 0.033),
        ("learning_rate", [0.1, 0.3, 1.0], 0.3, None),
        ("sigmoid_offset", [0.0, 2.0, 6.0], 0.0, -2),
        ("noise", [0.0, 0.1], 0.0, None),
        ("momentum", [0.5, 0.9], 0.9, None),
        ("window", [1, 3, 9], 9, 27),
        ("window", [1, 3, 9], 1, None),
        ("activation", ["sigmoid", "tanh"], "tanh", None),
        ("C", [0.1, 1.0], 1.0, None),  # of the logistic baseline
    ],
)
def test_what_lies_beyond_a_grid(key, values, chosen, further):
    assert beyond({key: chosen}, [{key: value} for value in values]).get(key) == further


def test_a_grid_is_widened_until_its_best_value_is_inside():
    low = [{"learning_rate": rate} for rate in (0.001, 0.004)]
    assert rows(recall, SMALL, low).at_edge.all()
    widened = rows(recall, SMALL, low, widen=True)
    assert not widened.at_edge.any()
    assert json.loads(widened.chosen[0])["learning_rate"] > 0.1
    assert np.isfinite(widened.first_perfect).all()


def test_the_cue_task_is_solved_by_a_latch_and_not_without_memory():
    text = decode(cue.episodes(np.full(50, 3), np.random.default_rng(0)), cue.SYMBOLS)
    found = re.findall(r"([ab])[wxyz]{2}\?([AB])", text)
    assert (len(found), set(found)) == (50, {("a", "A"), ("b", "B")})
    settings = {"hidden": 8, "iterations": 1}
    assert rows(cue, settings, gap=100, latch=True).solved.all()
    learning = settings | {"iterations": 100, "optimiser": "adam", "learning_rate": 0.03}
    learning |= {"sigmoid_offset": 0, "clones": 16}
    assert rows(cue, learning, gap=2, through_time=True).solved.all()
    assert rows(cue, learning | {"feedback": "none"}, gap=1).accuracy.between(0.35, 0.65).all()


def levels_of(text):
    return conflict_levels(encode(text, vocabulary_of(text)))


@pytest.mark.parametrize("level", [1, 4, 300])
def test_a_planted_conflict_has_its_level(level):
    text = one_conflict(level, seed=1)
    assert levels_of(text)[[text.index("?"), text.rindex("?")]].tolist() == [level] * 2
    assert text != one_conflict(level, seed=2)
    assert sorted(levels_of(many_conflicts([9, 14], 0)))[-4:] == [9, 9, 14, 14]


@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
@pytest.mark.parametrize("start", ["orthogonal", "ring"])
def test_a_start_that_loses_nothing_keeps_a_small_change_for_50_steps(start, activation):
    settings = Settings(hidden=20, initialisation=start, activation=activation, drive=1e-4)
    weights = {k: v.astype(float) for k, v in initialise(3, settings, seed=0).items()}
    rest = np.full(20, 0.5 * (activation == "sigmoid"))
    pair = [rest, rest + 1e-4 * np.eye(20)[0]]
    for _ in range(50):
        pair = [oracle.step(weights, np.eye(3)[0], h, np.zeros(3), oracle.offset_of(settings))[1]
                for h in pair]  # fmt: skip
    assert np.linalg.norm(pair[0] - pair[1]) == pytest.approx(1e-4, rel=0.01)


def test_a_fixed_ring_resolves_a_deep_conflict_and_a_network_without_feedback_none():
    settings = {"hidden": 32, "activation": "tanh", "optimiser": "adam", "learning_rate": 0.1}
    settings |= {"clones": 8, "reservoir": True, "drive": 0.1}
    ring = rows(depth, settings | {"initialisation": "ring"}, level=40, passes=400)
    assert ring.solved.all()
    assert ring.trace_before.equals(ring.trace_after)
    none = rows(depth, settings | {"feedback": "none"}, level=2, passes=400)
    assert not none.solved.any()
    assert (none.trace_after == -7).all()
    assert none.capacity_after.between(1, 1.1).all()  # the present step, and nothing before it


@given(st.text("abc", min_size=3, max_size=40))
def test_a_deepest_rival_shares_the_level_and_has_another_successor(text):
    numbers = encode(text, vocabulary_of(text))
    twice = text * 2
    for place, rival in enumerate(deepest_rivals(numbers)):
        if level := levels_of(text)[place]:
            ours, theirs = (twice[: len(text) + one + 1][-level:] for one in (place, rival))
            assert ours == theirs
            assert twice[place + 1] != twice[rival + 1]


def test_a_margin_is_blind_to_a_guess_and_its_time_is_interpolated():
    numbers, pair = np.array([0, 1, 0, 2]), np.array([[0, 2]])
    guess = np.tile([0.01, 0.9, 0.09], (4, 1))
    assert margins.margins(guess, numbers, pair) == pytest.approx([0])
    guess[2] = [0.1, 0.1, 0.8]
    assert margins.margins(guess, numbers, pair) == pytest.approx([np.log(10 * 8)])
    values = np.array([[4, 1, 0], [0, 3, 1]])
    assert margins.first_above(np.array([10, 30]), values, 2).tolist() == [5, 20, np.inf]


def test_the_order_of_learning_is_that_of_the_probabilities_after_each_sweep():
    settings = SMALL | {"iterations": 12, "clones": 5}
    row = rows(order, settings).query("seed == 1 and threshold == 1").iloc[0]
    pairs, levels = order.rival_pairs(TEXT)
    runs = [hcp.train(TEXT, seed=1, **settings | {"iterations": n}) for n in range(1, 13)]
    numbers = encode(TEXT, runs[0].vocabulary)
    times = []
    for i, j in pairs:
        logs = [np.log(run.probabilities(TEXT))[:, numbers[[i + 1, j + 1]]] for run in runs]
        course = [0] + [(one[i] - one[j]) @ [1, -1] for one in logs]
        after = next((n for n, margin in enumerate(course) if margin >= 1), None)
        times.append(
            np.interp(1, course[after - 1 : after + 1], [after - 1, after]) if after else np.inf
        )
    assert 0.2 < row.share_resolved == np.isfinite(times).mean()
    assert row.correlation == pytest.approx(stats.spearmanr(levels, times).statistic, abs=0.02)


def control(kind, name, **options):
    trainer = f"hcp.studies.controls:{name}"
    condition = Condition("c", Settings(), {"passes": 100} | options, [], [], trainer=trainer)
    trials = kind.Measure(condition, "regular", None, CpuBackend())
    return pd.DataFrame(trials.rows_of(trials.tune(), seed=0))


def test_the_measure_of_order_tells_its_controls_apart():
    assert control(order, "growing_ngram").correlation.min() > 0.85
    assert control(order, "shuffled").correlation.abs().max() < 0.2


def test_a_ladder_helps_a_climber_and_not_an_ngram():
    below, elsewhere = (with_ladder(8, 0, is_below) for is_below in (True, False))
    for text in (below, elsewhere):
        assert levels_of(text)[[text.index(end) - 1 for end in "12"]].tolist() == [8, 8]
    assert len(below) == len(elsewhere)
    delays = ["delay_elsewhere", "delay_masked"]
    by_steps = (1 + 8**2) / (1 + 4 * 2**2)
    assert control(propagation, "climber", level=8)[delays].to_numpy() == pytest.approx(by_steps)
    assert control(propagation, "growing_ngram", level=8)[delays].to_numpy() == pytest.approx(1)


def test_a_masked_ladder_is_not_learned_by_a_network():
    settings = Settings(hidden=24, clones=8, iterations=30, sigmoid_offset=0)
    trials = propagation.Measure(
        Condition("c", settings, {"level": 4}, [], []), "clones", None, CpuBackend()
    )
    trials.highest = np.inf
    chances = {}
    for trials.ladder in ("below", "masked"):
        trial = trials.run({}, 0, 1, None)
        rung = trial.text.index("3")
        chances[trials.ladder] = trial.predict(trial.numbers)[rung - 1, trial.numbers[rung]]
    assert chances["masked"] < 0.01 < 0.2 < chances["below"]


def test_the_noise_scale_is_that_of_each_positions_own_gradient():
    run = hcp.train(TEXT, hidden=6, iterations=20, sigmoid_offset=1, device="cpu")
    weights = {name: value.astype(float) for name, value in run.weights.items()}
    numbers = encode(TEXT, run.vocabulary)
    state, each = (np.zeros(6), np.zeros(len(run.vocabulary))), []
    for given_symbol, target in itertools.pairwise(numbers):
        _, gradient, state = oracle.run_clone(weights, [(given_symbol, target, False)], state, 1)
        each.append(np.concatenate([part.ravel() for part in gradient.values()]))
    accuracy, activity, _, noise_scale = load.follow(run, numbers)
    expected = np.var(each, axis=0).sum() / (np.mean(each, axis=0) ** 2).sum()
    assert noise_scale == pytest.approx(expected, rel=1e-3)
    assert accuracy == run.inspect(TEXT).correct.mean()
    assert activity == pytest.approx(run.states(TEXT)[:-1].mean())


def test_a_load_counts_the_averaged_gradients_and_a_run_stops_once_it_has_learned():
    stream = SMALL | {"depth": 4, "backpropagate": False, "iterations": 900, "monitors": False}
    row = rows(load, stream, model="regular", look_every=7).iloc[0]
    assert row.load == len(TEXT) / (0.5 * 4)
    assert row.passes_by_sweep == list(range(7, int(row.passes_to_learn) + 1, 7))
    assert max(row.accuracy_by_sweep[:-1]) < 0.98 <= row.accuracy_by_sweep[-1]


def test_jacobian_norms_match_finite_differences_and_stay_under_their_bound():
    run = hcp.train(TEXT, hidden=6, iterations=20, sigmoid_offset=1, device="cpu")
    weights = {name: value.astype(float) for name, value in run.weights.items()}
    inputs = np.eye(len(run.vocabulary))[encode(TEXT, run.vocabulary)]

    def advance(state, first, last):
        for x in inputs[first : last + 1]:
            state = np.concatenate(oracle.step(weights, x, state[:6], state[6:], 1)[1:])
        return state

    state, lags = advance(np.zeros(6 + inputs.shape[1]), 0, 4), [1, 3]
    for lag, found in zip(lags, gradients.log_norms(run, TEXT, [4], lags)[0], strict=True):
        nudges = 1e-5 * np.eye(len(state))
        slopes = [advance(state + d, 5, 4 + lag) - advance(state - d, 5, 4 + lag) for d in nudges]
        assert 10**found == pytest.approx(np.linalg.norm(slopes, 2) / 2e-5, rel=1e-3)
        assert found < lag * gradients.log_bound(run)


@pytest.mark.parametrize(("opposite", "wanted"), [(False, "replicated"), (True, "not replicated")])
@pytest.mark.parametrize("sweeps", [20, 100, 250])
def test_every_claims_rule_finds_what_a_control_was_built_to_show(opposite, wanted, sweeps):
    source, grid = "hcp.studies.controls:as_claimed", {"opposite": [opposite]}
    settings = Settings(seeds=3, iterations=sweeps)
    condition = Condition("c", settings, {}, [], [100], trainer=source, grid=grid)
    table = []
    for model in claims.BOTH:
        trials = verdicts.Measure(condition, model, None, CpuBackend())
        table += [row for seed in trials.seeds for row in trials.rows_of(trials.tune(), seed)]
    found = claims.all_verdicts(claims.runs_in_study(pd.DataFrame(table)))
    assert set(found.values()) == {wanted}


def test_an_application_is_tuned_by_the_mean_of_its_tuning_seeds():
    """Each seed alone would choose another rate."""
    errors = {0.1: [1, 9], 0.2: [3, 3], 0.3: [9, 1]}

    class Scripted(application.Measure):
        def run(self, choice, seed, share, earlier):
            record = {"validation": errors[choice["learning_rate"]][seed - 7]}
            return application.Fitted(self.settings, SimpleNamespace(record=record))

    own = {"tuning_seeds": [7, 8], "grids": [{"learning_rate": list(errors)}]}
    study = Application("?", {"a": {"tuned": True}}, task="series", data="sunspots", **own)
    ((_, condition),) = cells_of(study, {})
    trials = Scripted(condition._replace(options={"task": "series"}), "clones", None, CpuBackend())
    assert trials.tune().choice == {"learning_rate": 0.2}
