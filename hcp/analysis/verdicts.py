"""The table of the paper's claims: each one's words, values, verdict and evidence."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hcp.analysis import claims, curves
from hcp.analysis.claims import BOTH, CLAIMS, Claim, Rule, Runs, verdict
from hcp.analysis.curves import Measures, measure
from hcp.analysis.estimates import median, out_of, share
from hcp.settings import Settings

WORDS = tomllib.loads(Path(__file__).with_name("claims.toml").read_text("utf-8"))
_RESAMPLES = 100
_PLAUSIBLE = 5  # of the resamples must give a verdict, for it to be plausible


def judge_tables(loss: pd.DataFrame, recall: pd.DataFrame) -> pd.DataFrame:
    """One row a claim, from an experiment's tables of losses and of recalls."""
    final = {model: by_sweep[:, -1] for model, by_sweep in curves.distances(recall).items()}
    return judge(curves.losses(loss), final)


def judge(losses: Mapping[str, np.ndarray], distances: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """One row a claim, from each model's loss [seed, iteration, history] and final distances."""
    by_model = {
        model: np.array(list(map(measure, losses[model], distances[model]))) for model in losses
    }
    _, sweeps, levels = next(iter(losses.values())).shape
    return table_of(claims.runs_of(by_model, sweeps, levels))


def table_of(runs: Runs) -> pd.DataFrame:
    """One row a claim, with the columns of `claims.parquet`."""
    return pd.DataFrame([_row(name, claim, runs) for name, claim in CLAIMS.items()])


def verdict_words(settings: Settings) -> dict[str, str]:
    """Other words for some verdicts, since only the paper's own experiment can replicate it."""
    return WORDS["elsewhere"] if settings.departures() else {}


def claim_names(table: pd.DataFrame) -> pd.Series:
    """Each row's name: `C1`, or `C4 for clones` where a claim has a row for each model."""
    is_repeated = table.claim.duplicated(keep=False)
    return table.claim.mask(is_repeated, table.claim + " for " + table.model)


def _row(name: str, claim: Claim, runs: Runs) -> dict[str, Any]:
    words = WORDS[name]
    by_seed = claim.value(runs)
    estimate = median(by_seed)
    return {
        "claim": name.split()[0],
        "model": "both" if claim.models == BOTH else claim.models[0],
        "statement": words["statement"],
        "paper": words["paper"],
        "measure": words["measure"],
        "measured": estimate.value,
        "low": estimate.low,
        "high": estimate.high,
        "seeds": runs.seeds,
        "by_seed": by_seed.tolist(),
        "beside": claim.beside(runs).tolist() if claim.beside else [],
        "bar": float(claim.bar),
        "verdict": verdict(claim, runs),
        "evidence": " ".join(_evidence(claim, runs, words)),
        "plausible": _plausible_verdicts(claim, runs),
    }


def _evidence(claim: Claim, runs: Runs, words: Mapping[str, str]) -> list[str]:
    """The sentences that say why a claim has its verdict."""
    if needs := claims.unmet_needs(claim, runs):
        amounts = {"seeds": runs.min_seeds, "sweeps": claims.MIN_SWEEPS, "levels": claim.levels}
        return [WORDS["needs"][need].format_map(amounts) for need in needs]
    sentences = [words["main"], _result(claim.main, runs)]
    if verdict(claim, runs) != "replicated":
        sentences += [words["weaker"], _result(claim.weaker, runs)]
    if "aside" in words:
        sentences.append(words["aside"].format_map(claims.facts_of(claim, runs)))
    return sentences


def _result(rule: Rule, runs: Runs) -> str:
    holds = rule(runs)
    if isinstance(holds, np.ndarray):
        return WORDS["result"]["by_seed"].format(count=out_of(holds), share=share(holds))
    return WORDS["result"]["holds" if holds else "fails"]


def _plausible_verdicts(claim: Claim, runs: Runs) -> list[str]:
    """The verdicts that other seeds, or other hardware's rounding, could well have given."""
    counts: Counter[str] = Counter()
    for draw in np.random.default_rng(0).integers(runs.seeds, size=(_RESAMPLES, runs.seeds)):
        clones = Measures(*np.array(runs.clones)[:, draw])
        regular = Measures(*np.array(runs.regular)[:, draw])
        counts[verdict(claim, runs._replace(clones=clones, regular=regular))] += 1
    frequent = {found for found, count in counts.items() if count >= _PLAUSIBLE}
    return sorted(frequent | {verdict(claim, runs)})
