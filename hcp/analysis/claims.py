"""The paper's claims, and the rules that judge them. `docs/method.md` explains the rules.

In the rules, `c` and `r` are the measures of the clones and the regular model, paired by seed.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hcp.analysis.curves import LEVELS, TINY, Measures
from hcp.analysis.intervals import median

BOTH = ("clones", "regular")


class Rule(NamedTuple):
    text: str
    holds: Callable[[Measures, Measures], bool | np.bool_ | np.ndarray]  # an array: "in most seeds"


class Claim(NamedTuple):
    claim: str
    models: tuple[str, ...]
    statement: str
    paper: str
    measure: str
    value: Callable[[Measures, Measures], np.ndarray]
    main: Rule
    weaker: Rule
    levels: int = 0
    aside: Callable[[Measures, Measures], str] = lambda c, r: ""


def _loss_ratio(c: Measures, r: Measures) -> np.ndarray:
    return np.asarray(r.summed / c.summed)


def _roughness_ratio(c: Measures, r: Measures) -> np.ndarray:
    return np.asarray(np.maximum(r.roughness, TINY) / np.maximum(c.roughness, TINY))


def _monotonic(model: str) -> Claim:
    def own(c: Measures, r: Measures) -> Measures:
        return c if model == "clones" else r

    return Claim(
        "C4", (model,), f"The summed loss of the {model} model falls monotonically", "0",
        "sweeps in which it rises", lambda c, r: own(c, r).rises,
        Rule("no rise", lambda c, r: own(c, r).rises == 0),
        Rule("Spearman with iteration at most -0.9", lambda c, r: own(c, r).descent <= -0.9),
    )  # fmt: skip


CLAIMS = (
    Claim(
        "C1", ("clones",), "Clones recall the text exactly", "0",
        "edit distance", lambda c, r: c.distance,
        Rule("distance 0", lambda c, r: c.distance == 0),
        Rule("median at most 25", lambda c, r: np.median(c.distance) <= 25),
    ),
    Claim(
        "C2", ("regular",), "The regular model fails to recall it", "407",
        "edit distance", lambda c, r: r.distance,
        Rule("407 within the range", lambda c, r: r.distance.min() <= 407 <= r.distance.max()),
        Rule("median above 250", lambda c, r: np.median(r.distance) > 250),
        aside=lambda c, r: f"Seeds range from {r.distance.min():.0f} to {r.distance.max():.0f}.",
    ),
    Claim(
        "C3", BOTH, "The clones' summed loss is much smaller", "much smaller",
        "final ratio, regular to clones", _loss_ratio,
        Rule("interval above 10", lambda c, r: median(_loss_ratio(c, r)).low > 10),
        Rule("interval above 1", lambda c, r: median(_loss_ratio(c, r)).low > 1),
    ),
    _monotonic("clones"),
    _monotonic("regular"),
    Claim(
        "C5", ("clones",), "The clones' final loss falls with history", "-0.97",
        "Spearman over 50 levels", lambda c, r: c.trend,
        Rule("at most -0.9", lambda c, r: c.trend <= -0.9),
        Rule("negative with P < 0.001", lambda c, r: (c.trend < 0) & (c.trend_p < 0.001)),
        LEVELS,
    ),
    Claim(
        "C6", ("regular", "clones"), "The regular model's final loss has no such trend", "0.05",
        "Spearman over 50 levels", lambda c, r: r.trend,
        Rule("P > 0.1", lambda c, r: r.trend_p > 0.1),
        Rule("weaker than the clones'", lambda c, r: abs(r.trend) < abs(c.trend)),
        LEVELS,
    ),
    Claim(
        "C7", BOTH, "Loss turns back up in many short histories for clones, in few for regular",
        "10 to 15 (regular: 2 or 3)", "levels with an upswing, for clones", lambda c, r: c.upswings,
        Rule(
            "medians at least 10 and at most 3",
            lambda c, r: np.median(c.upswings) >= 10 and np.median(r.upswings) <= 3,
        ),
        Rule("more levels for clones", lambda c, r: c.upswings > r.upswings),
        LEVELS,
        lambda c, r: "For regular: {:g} ({:g} to {:g}).".format(*median(r.upswings)),
    ),
    Claim(
        "C8", ("clones",), "For clones the upswing starts later with more history", "later",
        "Spearman of onset with level", lambda c, r: c.onset_trend,
        Rule("at least 0.5", lambda c, r: c.onset_trend >= 0.5),
        Rule("positive", lambda c, r: c.onset_trend > 0),
        LEVELS,
        lambda c, r: f"Seeds with under three upswings: {np.isnan(c.onset_trend).sum()}.",
    ),
    Claim(
        "C9", BOTH, "The clones' curves are smooth, the regular ones noisy", "smoother",
        "roughness ratio, regular to clones", _roughness_ratio,
        Rule("interval above 2", lambda c, r: median(_roughness_ratio(c, r)).low > 2),
        Rule("interval above 1", lambda c, r: median(_roughness_ratio(c, r)).low > 1),
        LEVELS,
    ),
)  # fmt: skip
