"""What each kind of study measures, and the tuner."""

import json
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hcp
from hcp.backends.cpu import CpuBackend
from hcp.data.conflicts import conflict_levels, many_conflicts, one_conflict
from hcp.data.symbols import decode, encode, vocabulary_of
from hcp.engine.weights import initialise
from hcp.settings import Settings
from hcp.studies.condition import Condition
from hcp.studies.kinds import cue, depth, gradients, order, recall, verdicts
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


def test_the_order_of_learning_is_that_of_inspecting_each_sweep():
    settings = SMALL | {"iterations": 12, "clones": 5}
    table = rows(order, settings).query("seed == 1").set_index("level")
    runs = [hcp.train(TEXT, seed=1, **settings | {"iterations": n}) for n in range(1, 13)]
    right = pd.DataFrame([run.inspect(TEXT).correct for run in runs], index=range(5, 65, 5))
    first = right.idxmax().where(right.any(), np.inf)
    assert table.first_right.to_dict() == first.groupby(levels_of(TEXT)[:-1]).median().to_dict()


def test_a_partial_correlation_follows_its_textbook_formula():
    control, *noise = np.random.default_rng(0).normal(size=(3, 200))
    x, y = control + noise
    (_, xy, xc), (_, _, yc), _ = stats.spearmanr([x, y, control], axis=1).statistic
    expected = (xy - xc * yc) / np.sqrt((1 - xc**2) * (1 - yc**2))
    assert order.partial_correlation(x, y, control) == pytest.approx(expected)
    assert order.partial_correlation(x, np.full(200, np.inf), control) == 0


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
