"""Compares a run's losses with the published ones, and fails if they differ."""

import logging
import platform

import pandas as pd

from hcp.analysis import curves, verify
from hcp.analysis.verdicts import claim_names
from hcp.errors import HcpError
from hcp.pipeline.stages import Job
from hcp.storage.files import PUBLISHED
from hcp.storage.tables import read_table

log = logging.getLogger(__name__)


def run(job: Job) -> None:
    (claims, _), (loss, record) = map(read_table, job.inputs)
    on_cpus = all(device.startswith("CPU") for device in record["devices"])
    rounds_alike = on_cpus and platform.machine() == "x86_64"
    if not (rounds_alike and _all_seeds_match(loss)):
        _test_level(loss)

    published = _published("paper/claims")
    moved = ", ".join(claim_names(claims)[claims.verdict != published.verdict])
    if moved:
        log.info("The verdict differs from the published one for %s, as it can by chance.", moved)
    else:
        log.info("This run agrees with the published one in every verdict.")


def _published(name: str) -> pd.DataFrame:
    return read_table(PUBLISHED / f"{name}.parquet")[0]


def _all_seeds_match(loss: pd.DataFrame) -> bool:
    """False if some seed is not a published one."""
    published = _published("paper/loss")
    wrong = verify.differing_losses(loss, published)
    if wrong is None:
        return False
    if len(wrong):
        first = wrong.iloc[0]
        raise HcpError(
            f"This run's losses differ from the published ones: first in sweep {first.iteration} "
            f"of {first.model}, seed {first.seed}."
        )
    log.info("The losses are the published ones, for every seed that both runs have.")
    return bool(loss.seed.isin(published.seed.unique()).all())


def _test_level(loss: pd.DataFrame) -> None:
    summed = {model: own.sum(axis=2, dtype=float) for model, own in curves.losses(loss).items()}
    comparison = verify.compare(summed, verify.summed_by_model(_published("studies/seeds")))
    if loss.seed.nunique() < verify.MIN_SEEDS or comparison.empty:
        raise HcpError(
            "These losses can only be compared by a test, which needs "
            f"{verify.MIN_SEEDS} seeds of the clones or the regular model."
        )
    log.info("%s", comparison.to_string(index=False, float_format="{:.4g}".format))
    for row in comparison[~comparison.agrees].itertuples():
        raise HcpError(
            f"This run's loss differs from the published seeds' by more than chance: first for "
            f"{row.model} in sweeps {row.sweeps}."
        )
    log.info("The losses differ from the published seeds' by no more than chance.")
