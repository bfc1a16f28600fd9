"""Each rule, on made-up curves that pass it, that pass only the weaker rule, and that fail."""

import numpy as np
import pytest
from scipy import stats

import hcp
from hcp.analysis import claims, curves, estimates, verify
from hcp.analysis.recalls import checks_of, frozen_loss
from hcp.analysis.verdicts import judge
from hcp.data.corpus import extract
from hcp.data.symbols import encode
from hcp.settings import Settings
from hcp.storage.tables import read_table
from tests import oracle

SWEEP, LEVEL = np.arange(100)[:, None], np.arange(60)
YES, PARTLY, NO = "replicated", "partly", "not replicated"


def falling(by_level=None):
    return np.exp(-SWEEP / 30) * (np.exp(-LEVEL / 100) if by_level is None else by_level)


def with_upswings(onsets):
    loss = falling()
    for level, onset in enumerate(onsets):
        loss[onset + 1 :, level] = (
            loss[onset, level] + 0.3 * np.minimum(SWEEP[1:, 0], 8)[: 99 - onset] / 8
        )
    return loss


def noisy(loss, amount):
    return loss * np.exp(amount * np.random.default_rng(0).normal(size=loss.shape))


def zigzag(slope):
    """A final loss whose trend with history is `slope` under a pattern that has none."""
    return falling(2 + np.array([1, -1, -1, 1])[LEVEL % 4] * 0.5 + slope * LEVEL)


def verdict(claim, model=None, clones=None, regular=None, distances=(0, 407), seeds=5):
    given = {"clones": clones, "regular": regular}
    losses = {k: falling() if v is None else v for k, v in given.items()}
    losses = {k: v if v.ndim == 3 else np.stack([v] * seeds) for k, v in losses.items()}
    final = {k: np.broadcast_to(d, seeds) for k, d in zip(losses, distances, strict=True)}
    by_model = {k: np.array(list(map(curves.measure, losses[k], final[k]))) for k in losses}
    runs = claims.runs_of(by_model, *losses["clones"].shape[1:])
    return claims.all_verdicts(runs)[f"{claim} for {model}" if model else claim]


BUMPED = falling()
BUMPED[50] *= 1.2
CASES = [
    ("C1", YES, {"distances": ([0, 0, 0, 0, 300], 407)}),
    ("C1", PARTLY, {"distances": ([0, 0, 25, 25, 300], 407)}),
    ("C1", NO, {"distances": ([0, 0, 26, 26, 300], 407)}),
    ("C2", YES, {"distances": (0, [10, 20, 30, 40, 407])}),
    ("C2", PARTLY, {"distances": (0, 251)}),
    ("C2", NO, {"distances": (0, 250)}),
    ("C3", YES, {"regular": falling() * 11}),
    ("C3", PARTLY, {"regular": np.stack([falling() * k for k in (2, 50, 50, 50, 50)])}),
    ("C3", NO, {"regular": falling()}),
    ("C4", YES, {"model": "clones", "regular": BUMPED}),
    ("C4", PARTLY, {"model": "regular", "regular": BUMPED}),
    ("C4", NO, {"model": "clones", "clones": falling()[::-1]}),
    ("C5", YES, {}),
    ("C5", PARTLY, {"clones": zigzag(-0.025)}),
    ("C5", NO, {"clones": falling(1 + LEVEL)}),
    ("C6", YES, {"regular": zigzag(0)}),
    ("C6", PARTLY, {"regular": zigzag(-0.025)}),
    ("C6", NO, {"regular": falling(1 + LEVEL)}),
    ("C7", YES, {"clones": with_upswings(range(5, 15)), "regular": with_upswings([5] * 3)}),
    ("C7", PARTLY, {"clones": with_upswings(range(5, 15)), "regular": with_upswings([5] * 4)}),
    ("C7", PARTLY, {"clones": with_upswings(range(5, 14))}),
    ("C7", NO, {"clones": with_upswings([5] * 4), "regular": with_upswings([5] * 4)}),
    ("C8", YES, {"clones": with_upswings([10, 20, 30])}),
    ("C8", PARTLY, {"clones": with_upswings([20, 40, 10, 30, 35])}),
    ("C8", NO, {"clones": with_upswings([30, 20, 10])}),
    ("C8", NO, {"clones": with_upswings([10, 20])}),
    ("C9", YES, {"clones": noisy(falling(), 0.01), "regular": noisy(falling(), 0.03)}),
    ("C9", PARTLY, {"clones": noisy(falling(), 0.01), "regular": noisy(falling(), 0.015)}),
    ("C9", NO, {"clones": noisy(falling(), 0.01), "regular": noisy(falling(), 0.005)}),
]


@pytest.mark.parametrize(("claim", "expected", "evidence"), CASES)
def test_rule(claim, expected, evidence):
    assert verdict(claim, **evidence) == expected


@pytest.mark.parametrize(
    ("shape", "models", "applicable"),
    [
        ((4, 100, 60), ["clones", "regular"], ""),
        ((1, 1, 1), ["clones", "regular"], ""),
        ((5, 19, 60), ["clones", "regular"], ""),
        ((5, 20, 49), ["clones", "regular"], "C1 C2 C3 C4 C4"),
        ((5, 20, 50), ["clones"], "C1 C4 C5 C8"),
        ((5, 20, 50), ["ngram"], ""),
    ],
)
@pytest.mark.filterwarnings("error")
def test_too_little_data_is_not_applicable_even_when_every_loss_is_zero(shape, models, applicable):
    table = judge(dict.fromkeys(models, np.zeros(shape)), dict.fromkeys(models, np.zeros(shape[0])))
    assert " ".join(table.claim[table.verdict != "not applicable"]) == applicable


def test_an_upswing_must_be_large_lasting_unbroken_and_against_a_falling_sum():
    assert curves.upswing_onsets(with_upswings([20, 40])) == [18, 38]  # the median is flat there
    assert not curves.upswing_onsets(with_upswings([20]) / 10)
    spike, gap, level = falling(), with_upswings([20, 20, 20]), np.ones((100, 60))
    spike[50:52, 0] = 9
    gap[:, 1] = falling()[:, 1]
    level[50:, 0] = 2
    assert [len(curves.upswing_onsets(loss)) for loss in (spike, gap, level)] == [0, 1, 0]


def test_intervals_agree_with_scipy():
    exact = stats.binomtest(8, 10).proportion_ci()
    assert estimates.share(np.arange(10) < 8) == pytest.approx((0.8, exact.low, exact.high))
    assert estimates.share(np.ones(10)) == pytest.approx((1, 0.025**0.1, 1))
    values = np.random.default_rng(1).normal(size=101)
    theirs = stats.bootstrap([values], np.median, method="percentile", rng=0).confidence_interval
    assert estimates.median(values)[1:] == pytest.approx(tuple(theirs), abs=0.03)


def test_an_interval_allows_for_comparisons_and_for_the_size_of_the_test_set():
    values = np.random.default_rng(1).normal(size=12)
    theirs = stats.ttest_1samp(values, 0).confidence_interval(1 - 0.05 / 4)
    assert estimates.mean(values, 4)[1:] == pytest.approx(tuple(theirs))

    left_out = (values.sum() - values) / 11
    alone = tuple(stats.ttest_1samp(values, 0).confidence_interval())
    assert estimates.mean([values.mean()], left_out=left_out)[1:] == pytest.approx(alone)
    seeds = np.array([0.1, 0.5, 0.3, 0.9])
    welch = stats.ttest_ind(seeds, values - values.mean(), equal_var=False).confidence_interval()
    assert estimates.mean(seeds, left_out=left_out)[1:] == pytest.approx(tuple(welch))


def test_verify_passes_the_published_seeds_against_the_thirty_others(published):
    reference = verify.summed_by_model(read_table(published / "studies/seeds.parquet")[0])
    losses = curves.losses(read_table(published / "paper/loss.parquet")[0])
    comparison = verify.compare({k: own.sum(axis=2) for k, own in losses.items()}, reference)
    assert comparison.agrees.tolist() == [True] * 8


@pytest.mark.parametrize(
    "fault", [{"momentum": 0}, {"sigmoid_offset": 0}, {"learning_rate": 1 / 3}]
)
def test_verify_fails_faulty_training_in_its_first_sweep(published, fault):
    reference = verify.summed_by_model(read_table(published / "studies/seeds.parquet")[0])
    text = extract(Settings()).text
    options = {"iterations": 1, "device": "cpu", "threads": 1}
    runs = [hcp.train(text, seed=seed, **options, **fault) for seed in range(5)]
    ours = {"clones": np.array([run.loss.sum(axis=1) for run in runs])}
    assert not verify.compare(ours, reference).agrees.any()


def test_the_frozen_loss_is_the_oracles_and_blanks_score_412():
    text = "in my purse, in my soul"
    run = hcp.train(text, recall=True, hidden=8, iterations=5, sigmoid_offset=0, device="cpu")
    still = run.settings.replace(learning_rate=0, iterations=1)
    expected = oracle.train(run.weights, encode(text, run.vocabulary), "clones", still)[0][0]
    np.testing.assert_allclose(frozen_loss(run, text), expected, rtol=1e-5)

    text = extract(Settings()).text
    run = hcp.train(text, "regular", recall=True, hidden=4, iterations=1, device="cpu")
    assert checks_of(run, text)["blank_distance"] == 412
