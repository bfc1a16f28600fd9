"""Compares one run with the published ones: by the losses themselves, or by a test of their level.

Other hardware rounds differently, and training magnifies that until a seed behaves like another
seed. `docs/method.md` says how often the test errs.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats

PERIODS = ((1, 1), (2, 5), (6, 20), (21, 100))  # of sweeps
MODELS = 2
FALSE_ALARMS = 0.01  # the chance that an honest run fails, over all models and periods
MIN_SEEDS = 5


def differing_losses(ours: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame | None:
    """The losses that differ from the published ones, or None if no run is in both tables."""
    both = ours.merge(
        published, on=["model", "seed", "iteration", "history"], suffixes=("", "_published")
    )
    if both.empty:
        return None
    # A library's logarithm may change a last digit.
    return both[~np.isclose(both.loss, both.loss_published, rtol=1e-5, atol=1e-9)]


def summed_by_model(study: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each model's summed loss as [seed, sweep], from the rows of a study of verdicts."""
    trained = study[study.family != "trainer"]  # a control is none of the models
    by_model = trained.groupby("model").loss_by_sweep
    return {str(model): np.stack(list(own)) for model, own in by_model}


def compare(ours: Mapping[str, np.ndarray], reference: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Welch's test of each period's mean log loss, from each model's summed loss [seed, sweep]."""
    rows = []
    for model in sorted(ours.keys() & reference.keys()):
        for first, last in PERIODS:
            if last > ours[model].shape[1]:
                break
            here = np.log(ours[model][:, first - 1 : last]).mean(axis=1)
            published = np.log(reference[model][:, first - 1 : last]).mean(axis=1)
            chance = stats.ttest_ind(here, published, equal_var=False).pvalue
            rows.append(
                {
                    "model": model,
                    "sweeps": f"{first} to {last}",
                    "loss": np.exp(here.mean()),
                    "published": np.exp(published.mean()),
                    "P": chance,
                    "agrees": chance > FALSE_ALARMS / (MODELS * len(PERIODS)),
                }
            )
    return pd.DataFrame(rows)
