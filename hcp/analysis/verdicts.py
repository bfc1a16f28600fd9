"""Applies the claims' rules to the measures of a set of seeds."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hcp.analysis.claims import BOTH, CLAIMS, Claim, Rule
from hcp.analysis.curves import Measures, measure
from hcp.analysis.intervals import MOST, median, share
from hcp.analysis.phrases import listing, out_of

MIN_SEEDS, MIN_SWEEPS = 5, 20
NOT_APPLICABLE = "not applicable"
_RESAMPLES, _PLAUSIBLE = 100, 0.05
_VERBS = {
    "replicated": ("holds", "hold"),
    "partly": ("holds in part", "hold in part"),
    "not replicated": ("fails", "fail"),
    NOT_APPLICABLE: ("does not apply", "do not apply"),
}


def judge(losses: Mapping[str, np.ndarray], distances: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """One row a claim, from each model's loss [seed, iteration, history] and final distances."""
    by_model = {m: np.array(list(map(measure, losses[m], distances[m]))) for m in losses}
    _, sweeps, levels = next(iter(losses.values())).shape
    return judge_measures(by_model, sweeps, levels, MIN_SEEDS)


def judge_measures(
    by_model: Mapping[str, np.ndarray], sweeps: int, levels: int, min_seeds: int
) -> pd.DataFrame:
    """From each model's measures as [seed, measure]."""
    absent = np.full_like(next(iter(by_model.values())), np.nan)
    measures, seeds = np.array([by_model.get(model, absent).T for model in BOTH]), len(absent)
    rows = []
    for claim in CLAIMS:
        lacks = [f"the {model} model" for model in claim.models if model not in by_model]
        lacks += [f"{min_seeds} seeds"] * (seeds < min_seeds)
        lacks += [f"{MIN_SWEEPS} sweeps"] * (sweeps < MIN_SWEEPS)
        lacks += [f"{claim.levels} history levels"] * (levels < claim.levels)
        rows.append(_describe(claim, measures) | _decide(claim, measures, lacks))
    return pd.DataFrame(rows)


def claim_names(claims: pd.DataFrame) -> pd.Series:
    """`C1`, or `C4 for clones` where a claim has a row for each model."""
    return claims.claim.mask(claims.claim.duplicated(False), claims.claim + " for " + claims.model)


def tally(claims: pd.DataFrame) -> str:
    """As a clause."""
    counts = claims.verdict.value_counts()
    parts = [
        f"{counts[name]} {one if counts[name] == 1 else many}"
        for name, (one, many) in _VERBS.items()
        if name in counts
    ]
    return f"of {len(claims)} tests of the paper's claims, {listing(parts)}"


def verdict(claim: Claim, measures: np.ndarray) -> str:
    c, r = _pair(measures)
    if np.mean(claim.main.holds(c, r)) >= MOST:
        return "replicated"
    return "partly" if np.mean(claim.weaker.holds(c, r)) >= MOST else "not replicated"


def _pair(measures: np.ndarray) -> tuple[Measures, Measures]:
    return Measures(*measures[0]), Measures(*measures[1])


def _describe(claim: Claim, measures: np.ndarray) -> dict[str, Any]:
    by_seed = claim.value(*_pair(measures))
    measured, low, high = median(by_seed)
    return {
        "claim": claim.claim,
        "model": "both" if claim.models == BOTH else claim.models[0],
        "statement": claim.statement,
        "paper": claim.paper,
        "measure": claim.measure,
        "measured": measured,
        "low": low,
        "high": high,
        "seeds": measures.shape[2],
        "by_seed": by_seed.tolist(),
        "beside": claim.beside(*_pair(measures)).tolist() if claim.beside else [],
        "bar": float(claim.bar),
    }


def _decide(claim: Claim, measures: np.ndarray, lacks: list[str]) -> dict[str, Any]:
    if lacks:
        reason = f"Needs {', '.join(lacks)}."
        return {"verdict": NOT_APPLICABLE, "evidence": reason, "plausible": [NOT_APPLICABLE]}
    found = verdict(claim, measures)
    evidence = [f"The rule asks that {_outcome(claim.main, measures)}."]
    if found != "replicated":
        evidence.append(f"The weaker rule asks that {_outcome(claim.weaker, measures)}.")
    evidence.append(claim.aside(*_pair(measures)))

    # Which verdicts other seeds, or other hardware's rounding, could well have given.
    seeds = measures.shape[2]
    draws = np.random.default_rng(0).integers(seeds, size=(_RESAMPLES, seeds))
    counts = Counter(verdict(claim, measures[:, :, draw]) for draw in draws)
    plausible = {found, *(v for v, count in counts.items() if count >= _PLAUSIBLE * _RESAMPLES)}
    return {
        "verdict": found,
        "evidence": " ".join(evidence).strip(),
        "plausible": sorted(plausible),
    }


def _outcome(rule: Rule, measures: np.ndarray) -> str:
    holds = rule.holds(*_pair(measures))
    if not isinstance(holds, np.ndarray):
        return f"{rule.text}. That {'holds' if holds else 'fails'}"
    _, low, high = share(holds)
    found = f"{out_of(holds)} (95% interval {low:.0%} to {high:.0%})"
    return f"{rule.text}, in {MOST:.0%} of the seeds. That holds in {found}"
