"""A study runs what its file says, or is refused."""

import pytest

from hcp.errors import HcpError
from hcp.studies.cells import cells_of
from hcp.studies.compare import comparison
from tests.studies.examples import OWN_STUDY, SHIPPED, read, shipped

APPLICATION = OWN_STUDY | {
    "task": "series",
    "data": "a.csv",
    "conditions": {"net": {}, "last": {"options": {"baseline": "last_value"}}},
    "figure": [{"x": "test", "label": ""}],
}
GRIDS = [{"optimiser": ["momentum"], "learning_rate": [1, 3]}, {"optimiser": ["adam"]}]


def cells(content, asked=None):
    return cells_of(read(content), asked or {})


def only(**condition):
    return {"conditions": {"c": condition}}


def panel(**keys):
    return {"figure": [{"x": "final_distance", "label": ""} | keys]}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"kind": "none"}, "Unknown kind `none`"),
        ({"questoin": "?"}, "Did you mean `question`"),
        ({"seeds": "many"}, "`seeds`"),
        ({"conditions": {}}, "`conditions`"),
        ({"conditions": {"c": 3}}, "`conditions: c`"),
        ({"reference": "medium"}, "reference `medium`"),
        ({"kind": "gradients", "reference": "small"}, "no use for a `reference`"),
        ({"settings": {"hiden": 3}}, "`hiden`"),
        ({"settings": {"batch": 3}}, "`batch`"),
        ({"settings": {"device": "gpu"}}, "`device`"),
        (only(options={"gflops": 1}), "option `gflops`. Did you mean `gflop`"),
        (only(options={"gflop": "lots"}), "`gflop`"),
        (only(options={"gflop": 1}, iterations=3), "`gflop` and `iterations`"),
        (only(tuned=True), "no `grids`"),
        (only(models=["clones", "regular"]), "one model"),
        ({"grids": GRIDS}, "`grids` is not used"),
        (only(tuned=True) | {"grids": GRIDS, "tuning_seeds": [0]}, "tuning seeds"),
        (only(tuned=True) | {"grids": [{"hiden": [1]}]}, "`hiden`"),
        (only(tuned=True) | {"grids": [{"hidden": [0]}]}, "`hidden`"),
        ({"vary": {"hiden": [1]}}, "`hiden`"),
        ({"vary": {"hidden": []}}, "`vary`"),
        ({"vary": {"hidden": [8, "8"]}}, "twice"),
        ({"vary": {"momentum": [0, 0.5]}}, "both set and varied"),
        ({"kind": "cue"} | panel(x="accuracy"), "needs the option `gap`"),
        ({"kind": "baselines"} | only(models=["regular"]), "needs a condition with clones"),
        ({"kind": "verdicts"} | panel(x="trend") | only(models=["clones"]), "clones and regular"),
        ({"exclude": [{"hidden": [1]}]}, "key in `exclude`"),
        ({"exclude": [{"condition": ["smal"]}]}, "Did you mean `small`"),
        ({"exclude": [{"condition": ["small"]}], "reference": "small"}, "should leave some cells"),
        ({"cases": {"a": {"hiden": 1}}}, "`hiden`"),
        ({"cases": {"a": {"hidden": 1}}, "vary": {"hidden": [2]}}, "varied and set by a case"),
        ({"widen": True}, "`widen` is not used"),
        ({"margin": 0}, "`margin`"),
        ({"kind": "gradients", "margin": 1}, "`margin`"),
        ({"answers": {"evry": "yes"}}, "outcome in `answers`"),
        ({"answers": {"all": "{0.__class__}"}}, "fact in `answers`"),
        ({"answers": {"all": "yes {"}}, "braces"),
        ({"answers": {"all": ["Yes.", "{whose}"]}}, "fact in `answers`"),
        ({"answers": {"all": []}}, "needs words"),
        ({"labels": {"hidden": ["a"]}}, "key in `labels`"),
        ({"vary": {"hidden": [1, 2]}, "labels": {"hidden": ["a"]}}, "another name for each"),
        (only(tuned=True) | {"grids": GRIDS, "vary": {"tuned": [True]}}, "both set and varied"),
        (only(initialisation="ring", feedback="none"), "`feedback`"),
        (panel(split="hidden"), "key of `vary`"),
        (panel(kind="pie"), "kind of panel `pie`"),
        (panel(kind="verdicts"), "a study of that kind"),
        (panel(kind="curves"), "needs `y`"),
        (panel(x="final_distanse"), "column `final_distanse`"),
        (panel(lg=True), "`lg`"),
        (panel(where="stage == 1"), "column `stage`"),
        (APPLICATION | only(options={"baselin": "last_value"}), "Did you mean `baseline`"),
        (APPLICATION | {"conditions": {"a": {}, "b": {"options": {"baseline": "katz"}}}}, "`katz`"),
        (APPLICATION | {"reference": "last"}, "should be a network"),
        (APPLICATION | {"target": {"against": "best", "value": 1}}, "`best`"),
        (APPLICATION | {"settings": {"prompt": 3}}, "`prompt`"),
    ],
)
def test_a_bad_study_is_refused_in_the_users_words(change, words):
    with pytest.raises(HcpError, match=words) as error:
        cells(OWN_STUDY | change)
    assert "Study" not in str(error.value)


def test_a_conditions_own_budget_takes_the_place_of_the_shared_one():
    conditions = {"a": {}, "b": {"options": {"passes": 9}}}
    a, b = cells(OWN_STUDY | {"settings": {"iterations": 7}, "conditions": conditions})
    assert (a.condition.settings.iterations, b.condition.options) == (7, {"passes": 9})


def test_a_case_joins_settings_and_an_excluded_cell_is_left_out():
    cases = {"plain": {}, "ring": {"initialisation": "ring", "passes": 7}}
    exclude = [{"case": ["plain"], "condition": ["large"]}]
    found = cells(OWN_STUDY | {"cases": cases, "exclude": exclude})
    assert [
        (at["case"], one.label, one.settings.initialisation, one.options) for at, one in found
    ] == [
        ("plain", "small", "toolbox", {}),
        ("ring", "small", "ring", {"passes": 7}),
        ("ring", "large", "ring", {"passes": 7}),
    ]


def test_a_baseline_keeps_to_its_own_candidates():
    found = cells(APPLICATION | {"settings": {"tuned": True}, "grids": GRIDS, "widen": True})
    assert [cell.condition.widen for cell in found] == [True, False]


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_file_is_accepted_and_states_its_limits(name):
    study = shipped(name)
    assert cells_of(study, {})
    assert study.limits


def test_the_command_line_takes_the_place_of_a_studys_settings():
    for _, condition in cells_of(shipped("ends"), {"corpus": "my.txt", "clones": 8, "seeds": 1}):
        settings = condition.settings
        assert (settings.corpus, settings.seed_list) == ("my.txt", (0,))
        assert condition.trainer or settings.clones == 8
    for name, asked in (("ends", {"ends": "drop"}), ("long_term", {"corpus": "my.txt"})):
        with pytest.raises(HcpError, match="cannot be given here"):
            cells_of(shipped(name), asked)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, [("momentum", 1), ("momentum", 3), ("adam", 0.003)]),
        ({"optimiser": "momentum"}, [(None, 1), (None, 3)]),
        ({"learning_rate": 0.1}, [("momentum", None), ("adam", None)]),
        ({"learning_rate": 0.1, "optimiser": "adam"}, []),
    ],
)
def test_what_is_given_is_not_tuned(given, expected):
    (cell,) = cells(OWN_STUDY | only(tuned=True) | {"grids": GRIDS}, given)
    found = [(c.get("optimiser"), c.get("learning_rate")) for c in cell.condition.candidates]
    assert found == expected


def test_in_a_comparison_each_method_has_the_same_grid_and_only_clones_follow_clones():
    vary = {"learning_rate": [0.1, 1], "clones": [5, 50]}
    found = cells(comparison("?", {"depth": 7}, vary, seeds=3, options={"passes": 10}))
    assert (len(found), len({cell.job for cell in found})) == (12, 8)
    for values, (method, settings, _, candidates, *_) in found:
        assert candidates == [{"sigmoid_offset": 0}, {"sigmoid_offset": 2}]
        assert settings.learning_rate == values["learning_rate"]
        assert settings.depth == (7 if method == "bptt" else 1)
        assert method != "clones" or settings.clones == values["clones"]
