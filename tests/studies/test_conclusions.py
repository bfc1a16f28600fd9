"""Each kind's answer, on made-up tables."""

import re

import numpy as np
import pandas as pd
import pytest

from hcp.analysis.curves import Measures
from hcp.studies import results
from hcp.studies.spec import KINDS, Application, Study
from hcp.studies.wording import fill
from tests.studies.examples import shipped

TUNING = {"chosen": "{}", "at_edge": False, "model": "clones", "diverged": False}
HIGH, LOW = np.array([0.9, 0.8, 0.9, 0.8, 0.9]), np.array([0.2, 0.3, 0.2, 0.3, 0.2])


def conclude(kind, *parts, form=Study, **keys):
    """The kind's findings, with `facts`: each that it declares, as a user's answer quotes it."""
    table = pd.concat(parts, ignore_index=True)

    def answered(**changes):
        conditions = {label: {} for label in table.condition}
        return results.conclude(table, form("?", conditions, kind=kind, **keys | changes))

    names = KINDS[kind].facts
    quoting = "|".join(f"{{{name}}}" for name in names)
    quoted = answered(answers=dict.fromkeys(KINDS[kind].outcomes, quoting))["answer"]
    return answered() | {"facts": dict(zip(names, quoted.split("|"), strict=False))}


def answers_of(name):
    return shipped(name).answers


def rows(label, **columns):
    table = pd.DataFrame({"condition": label} | TUNING | columns)
    return table if "seed" in table else table.assign(seed=table.index)


def recalled(label, shares, cost=1, **columns):
    first = np.where(shares, 10, np.inf)
    costs = [f"{name}_to_perfect" for name in ("gflop", "passes", "updates", "seconds")]
    own = {"share_perfect": shares, "first_perfect": first, "final_distance": 0}
    return rows(label, **own | dict.fromkeys(costs, cost * first) | columns)


@pytest.mark.parametrize(
    ("fact", "written"),
    [
        (7, "7"),
        (["a"], "a"),
        (["a", "{b}", "c"], "a, {b} and c"),
        (["a, b", "c"], '"a, b" and "c"'),
        ({"a": "1", "b and c": "2"}, '"a" (1) and "b and c" (2)'),
        ([], "none"),
    ],
)
def test_only_numbers_and_names_are_filled_in(fact, written):
    assert fill("It is\n    {it}.", {"it": fact}) == f"It is {written}."


def test_a_listed_sentence_with_nobody_to_name_is_left_out():
    sentences = ["First.", "Then {a}.", "Then {b}.", "Count {n}."]
    assert fill(sentences, {"a": [], "b": ["x"], "n": 0}) == "First. Then x. Count 0."


@pytest.mark.parametrize("kind", KINDS)
def test_a_kinds_own_answers_cover_its_outcomes_and_quote_only_its_facts(kind):
    declared = KINDS[kind]
    assert "otherwise" in declared.answers or set(declared.answers) == set(declared.outcomes)
    for answer in declared.answers.values():
        assert fill(answer, dict.fromkeys(declared.facts, "x")).endswith(".")


@pytest.mark.parametrize(
    ("shares", "margin", "outcome"),
    [
        (HIGH, 0.1, "better"),
        (LOW, 0.1, "worse"),
        ([0.3, 0.9, 0.3, 0.9, 0.5], 0.1, "undecided"),
        ([0.51, 0.49, 0.5, 0.52, 0.5], 0.1, "equivalent"),
        ([0.51, 0.49, 0.5, 0.52, 0.5], None, "undecided"),
        ([0, 0, 1, 1, 1], 0.1, "fails"),
    ],
)
def test_the_rule_for_recall(shares, margin, outcome):
    found = conclude("recall", recalled("a", [0.5] * 5), recalled("b", shares), margin=margin)
    assert [row["Outcome"] for row in found["summary"]] == ["reference", outcome]


def test_more_comparisons_need_a_clearer_difference():
    reference, slight = recalled("a", [0.5] * 5), [0.52, 0.6, 0.55, 0.65, 0.58]
    assert conclude("recall", reference, recalled("b", slight))["outcomes"] == ["all"]
    many = [recalled(label, slight) for label in "bcdef"]
    assert conclude("recall", reference, *many)["outcomes"] == ["unclear"]


def test_cells_are_never_pooled():
    parts = [recalled("a", LOW, hidden=8), recalled("b", HIGH, hidden=8)]
    parts += [recalled("a", HIGH, hidden=32), recalled("b", LOW, hidden=32)]
    vary = {"hidden": [8, 32]}
    found = conclude("recall", *parts, vary=vary)
    first, second = found["answer"].splitlines()
    assert first.startswith("With hidden 8: ")
    assert "more often with b than with a" in first
    assert "less often with b than with a" in second
    assert [row["hidden"] for row in found["summary"]] == [8, 8, 32, 32]
    lone = conclude("recall", *parts[::2], vary=vary)
    assert (lone["facts"]["better"], lone["outcomes"]) == ('"a, hidden 32"', ["all"])

    answers = {"all": "Yes, {as_good} will do.", "none": "No."}
    found = conclude(
        "recall", *parts, vary=vary, answers=answers, labels={"hidden": ["few", "many"]}
    )
    assert found["answer"] == "Few: Yes, b will do.\nMany: No."


BUDGET = {"budget": "sweeps", "ngram_order": 7, "depth": 1}


@pytest.mark.parametrize("kind", ["recall", "baselines"])
@pytest.mark.parametrize(
    ("positive", "negative", "is_blind"), [(HIGH, 0, False), (0, 0, True), (HIGH, HIGH, True)]
)
def test_controls_can_stop_a_verdict_on_recall_and_never_change_one(
    kind, positive, negative, is_blind
):
    methods = recalled("c", HIGH, 9, **BUDGET), recalled("r", LOW, 5, **BUDGET, model="regular")
    unknown = {"first_perfect": np.nan, "gflop_to_perfect": np.nan, "model": "trainer"}
    controls = [
        recalled(name, shares * np.ones(5), 1, **BUDGET | unknown, control=name)
        for name, shares in (("positive", positive), ("negative", negative))
    ]
    alone, found = conclude(kind, *methods), conclude(kind, *methods, *controls)
    assert found["outcomes"] == (["blind"] if is_blind else alone["outcomes"])
    assert (found["facts"], found["summary"][:2]) == (alone["facts"], alone["summary"])
    assert [row["Condition"] for row in found["summary"][2:]] == ["positive", "negative"]
    assert "n/a" not in str(found["summary"])


@pytest.mark.parametrize(("shares", "outcome"), [(LOW, "unfair"), ([0, 0, 1, 1, 1], "fair")])
def test_only_regular_training_can_make_the_baseline_unfair(shares, outcome):
    found = conclude(
        "baselines",
        recalled("r", shares, 5, **BUDGET, model="regular"),
        recalled("c", HIGH, 9, **BUDGET),
        recalled("b", HIGH, 2, **BUDGET | {"model": "regular", "depth": 25}),
    )
    assert found["outcomes"] == [outcome]
    assert found["facts"] == {"regular": f"{np.count_nonzero(shares)} of 5", "cheapest": "b"}
    assert [row["GFLOP"] for row in found["summary"][1:]] == ["90", "20"]


def test_a_varied_setting_that_a_rule_reads_is_not_pooled_either():
    shared = {"budget": "sweeps", "ngram_order": 7}
    parts = [recalled("c", HIGH, depth=depth, **shared) for depth in (1, 5)]
    found = conclude("baselines", *parts, vary={"depth": [1, 5]})
    assert [row["Seeds ever perfect"] for row in found["summary"]] == ["5 of 5"] * 2


def method(name, shares, cost):
    return recalled(name, shares, cost, method=name, passes=9, final_loss=2)


def test_the_cheapest_method_is_a_reliable_one():
    parts = method("dear", HIGH, 30), method("cheap", [0, 1, 1, 1, 1], 2)
    rare = method("rare", [0, 0, 1, 1, 1], 1)
    facts = conclude("methods", *parts, rare)["facts"]
    assert {key: facts[key] for key in ("memorised", "cheapest", "gflop")} == {
        "memorised": "dear (5 of 5), cheap (4 of 5) and rare (3 of 5)",
        "cheapest": "cheap",
        "gflop": "20",
    }
    assert conclude("methods", rare, method("never", [0] * 5, 1))["outcomes"] == ["unreliable"]


def test_methods_that_cost_the_same_are_both_the_cheapest():
    tied = method("a", HIGH, 2), method("b", HIGH, 2.0001), method("c", HIGH, 3)
    assert "a and b took the least" in conclude("methods", *tied)["answer"]
    parts = [part.assign(**BUDGET) for part in tied]
    parts[2] = parts[2].assign(model="regular")
    assert "by a and b." in conclude("baselines", *parts, answers=answers_of("baselines"))["answer"]


def solving(label, counts, **columns):
    """From how many of ten seeds solve each of the levels 4, 8 and 16."""
    own = {"solved": [seed < count for count in counts for seed in range(10)]}
    own |= {"level": np.repeat([4, 8, 16][: len(counts)], 10), "seed": [*range(10)] * len(counts)}
    own |= {"one_step": True, "frozen": False, "reservoir": False, "control": None}
    return rows(label, **own | columns)


@pytest.mark.parametrize(
    ("clones", "frozen", "reservoir", "outcome", "reach"),
    [
        ([10, 8, 0], [10, 3, 0], [10, 0, 0], "learned", "8"),
        ([10, 8, 0], [10, 4, 0], [10, 0, 0], "neither", "8"),  # four wins in four are too few
        ([10, 10, 10], [10, 0], [10, 0, 0], "neither", "16 or more"),
        ([10, 7, 10], [0, 0, 0], [0, 0, 0], "learned", "4"),
        ([10, 7, 0], [10, 0, 0], [10, 10, 10], "lost", "4"),
        ([0, 0, 0], [0, 0, 0], [0, 0, 0], "neither", "none"),
    ],
)
def test_memory_is_learned_only_against_every_fixed_feedback(
    clones, frozen, reservoir, outcome, reach
):
    fixed = solving("frozen", frozen, frozen=True), solving("reader", reservoir, reservoir=True)
    bptt = solving("bptt", [10, 10, 0], one_step=False)
    found = conclude("depth", solving("clones", clones), *fixed, bptt)
    assert (found["outcomes"], found["summary"][0]["Reach"]) == ([outcome], reach)


@pytest.mark.parametrize(("control", "counts"), [("positive", [7, 0]), ("negative", [8, 0])])
def test_a_failed_control_leaves_the_reach_without_a_verdict(control, counts):
    parts = solving("clones", [10, 0]), solving("control", counts, control=control)
    assert conclude("depth", *parts)["outcomes"] == ["blind"]


def ordered(label, values, **columns):
    own = {"correlation": values, "shallow_time": 0.1, "deep_time": 0.2, "seed": range(5)}
    own |= {"optimiser": "adam", "control": None} | columns
    return pd.concat([rows(label, threshold=threshold, **own) for threshold in (1, 2, 4)])


@pytest.mark.parametrize(
    ("clones", "other", "positive", "negative", "outcome"),
    [
        (HIGH, LOW, HIGH, 0, "own"),
        (HIGH, HIGH, HIGH, 0, "shared"),
        (LOW / 3, LOW, HIGH, 0, "none"),
        (LOW / 3, LOW, LOW / 3, 0, "blind"),
        (HIGH, LOW, HIGH, LOW, "blind"),
    ],
)
def test_an_order_needs_its_controls_and_is_the_clones_doing_only_among_matched_methods(
    clones, other, positive, negative, outcome
):
    parts = [ordered("clones", clones), ordered("other", other, model="regular")]
    parts.append(ordered("unmatched", HIGH, model="regular", optimiser="momentum"))
    for control, values in (("positive", positive), ("negative", negative)):
        parts.append(ordered(control, values, model="trainer", optimiser=None, control=control))
    assert conclude("order", *parts, margin=0.1)["outcomes"] == [outcome]


def delayed(label, moved, masked, spread=1.05, **columns):
    noise = spread ** np.array([-1, 1] * 5, float)
    own = {"delay_elsewhere": moved * noise, "delay_masked": masked * noise, "passes_below": 9}
    return rows(label, **own | {"resolved": True, "control": None} | columns)


@pytest.mark.parametrize(
    ("method", "climber", "outcome"),
    [
        (delayed("a", 1.3, 2), 3, "helped"),
        (delayed("a", 1, 1.2), 3, "unhelped"),
        (delayed("a", 1, 2), 3, "undecided"),
        (delayed("a", 1, 1, spread=3), 3, "undecided"),
        (delayed("a", 1, 1, resolved=False), 3, "undecided"),
        (delayed("a", 1, 1), 1, "blind"),
    ],
)
def test_propagation_needs_both_delays_and_its_absence_narrow_intervals(method, climber, outcome):
    control = delayed("climber", climber, climber, control="positive")
    assert conclude("propagation", method, control)["outcomes"] == [outcome]


def loaded(label, load, passes, **columns):
    passes = passes * np.array([0.95, 1, 1.05, 1, 1])
    own = {"load": load, "characters": 500, "sigmoid_offset": 6, "passes": 1000, "sweeps": 100}
    own |= {
        "passes_to_learn": passes,
        "sweeps_to_learn": passes,
        "learned_in_time": passes < np.inf,
    }
    own |= {f"{name}_by_sweep": [[1.0]] * 5 for name in ("activity", "slope", "noise_scale")}
    return rows(label, **own | {"control": None, "unseen": None} | columns)


@pytest.mark.parametrize(
    ("stream", "overloaded", "outcome", "prediction"),
    [
        (330, np.inf, "averaging", "held"),
        (600, np.inf, "more", "held"),
        (np.inf, np.inf, "more", "held"),
        (450, np.inf, "undecided", "held"),
        (300, 300, "more", "failed"),
    ],
)
def test_clones_only_average_if_a_stream_with_their_load_keeps_up(
    stream, overloaded, outcome, prediction
):
    found = conclude(
        "load",
        loaded("clones", 62, 300),
        loaded("stream", 62, stream * np.array([1.1, 0.9, 1, 1, 1]), model="regular"),
        loaded("overloaded", 375, overloaded, unseen=True),
    )
    assert found["outcomes"] == [outcome]
    assert found["details"][0]["answer"].startswith(f"The prediction {prediction}")


@pytest.mark.parametrize(
    ("norms", "learned", "outcome"),
    [([-9, -8, -7], 0, "unlearned"), ([-9, -8, -7], 1, "mixed"), ([0, 1, -1], 0, "never")],
)
def test_gradients_are_judged_at_the_longest_lag(norms, learned, outcome):
    def lags(label, last, share):
        own = {"stage": ["before"] * 3 + ["after"] * 6, "lag": np.repeat([50, 1, 50], 3)}
        return rows(label, **own, log_norm=[-9, -9, -9, 0, 0, 0, *last], share_perfect=share)

    found = conclude("gradients", lags("a", norms, learned), lags("b", [0, 0, 0], 1))
    assert found["outcomes"] == [outcome]
    for control, wanted in (("positive", outcome), ("negative", "blind")):
        vanishing = lags("c", [-9, -9, -9], 1).assign(control=control)
        found = conclude("gradients", lags("a", norms, learned), lags("b", [0] * 3, 1), vanishing)
        assert found["outcomes"] == [wanted]


def test_verdicts():
    def both(label, distance):
        measures = dict.fromkeys(Measures._fields, 1.0) | {"sweeps": 100, "levels": 499}
        models = np.repeat(["clones", "regular"], 3)
        return rows(label, **measures | {"model": models, "distance": [distance] * 3 + [407] * 3})

    found = conclude("verdicts", both("paper", 0), both("same", 0), both("other", 99))
    changes = [list(row.values())[1] for row in found["summary"]]
    assert changes == ["none", "C1: replicated → not replicated"]
    assert (found["outcomes"], found["facts"]["moving"]) == (["some"], "C1")

    # These rows meet four rules, at least in part, which no negative control may.
    control = both("built", 0).assign(control="negative")
    found = conclude("verdicts", both("paper", 0), both("same", 0), control)
    assert found["outcomes"] == ["blind"]
    assert found["answer"].startswith("The rules of C1, C2, C6 and C8 fail a control")


def scored(label, test, model, feedback="hidden", left_out=(), **columns):
    own = {"validation": 1, "recurrent": True, "left_out": [np.array(left_out)] * len(test)}
    return rows(label, test=test, model=model, feedback=feedback, **own | columns)


def applied(task, *parts, **keys):
    return conclude("application", *parts, form=Application, task=task, data="", **keys)


@pytest.mark.parametrize(
    ("task", "outcome", "target"),
    [("series", "ahead", "0.2 is missed by a."), ("slots", "behind", "0.2 is met by b.")],
)
def test_an_application_knows_which_way_is_better(task, outcome, target):
    found = applied(
        task,
        scored("a", LOW, "clones"),
        scored("b", HIGH, "regular", validation=2),
        scored("simple", [0.1], "last_value", recurrent=False),
        target={"against": "simple", "value": 2},
    )
    assert found["outcomes"] == [outcome]
    assert found["facts"]["scores"] == "a (0.24), b (0.86) and simple (0.1)"
    assert target in found["details"][0]["answer"]


def test_networks_that_tie_on_validation_are_both_chosen():
    parts = [scored("a", LOW, "clones"), scored("b", HIGH, "regular")]
    found = applied("slots", *parts, scored("c", HIGH, "regular", validation=0.5))
    assert found["details"][0]["answer"].endswith("choose a and b.")


def test_like_is_compared_with_like_and_a_small_test_set_leaves_doubt():
    def outcomes(left_out):
        found = applied(
            "slots",
            scored("Elman clones", LOW, "clones", left_out=[0, 0, 0]),
            scored("Elman", HIGH, "regular", left_out=left_out),
            scored("Jordan clones", HIGH, "clones", "output"),
            scored("Jordan", HIGH, "regular", "output"),
            margin=0.01,
        )
        return [row["Against the reference"] for row in found["summary"]]

    assert outcomes([0, 0, 0]) == ["reference", "better", "reference", "equivalent"]
    assert outcomes([0, 0, 1])[1] == "undecided"


@pytest.mark.parametrize(
    ("study", "part"),
    [
        ("fewer_clones", recalled("lone", HIGH)),
        ("baselines", recalled("lone", HIGH, **BUDGET)),
        ("order", ordered("lone", HIGH)),
        ("depth", solving("lone", [10, 0, 0])),
    ],
)
def test_a_lone_condition_gets_no_verdict_on_a_comparison(study, part):
    found = conclude(shipped(study).kind, part, answers=answers_of(study))
    assert found["outcomes"] == ["alone"]
    assert not re.search("than|most so|Yes|No[:,]|as well", found["answer"])
    for detail in found["details"]:
        assert not re.match("Yes|No", detail["answer"])


def test_a_lone_method_is_not_the_cheapest_and_a_lone_network_not_undecided():
    assert "least" not in conclude("methods", method("lone", HIGH, 2))["answer"]
    found = applied("slots", scored("lone", HIGH, "clones"), answers=answers_of("slots"))
    assert found["outcomes"] == ["alone"]
    assert "cannot tell" not in found["answer"]
