"""The long tables as arrays, one a model, with seeds in the order of the table."""

import numpy as np
import pandas as pd


def losses(loss: pd.DataFrame) -> dict[str, np.ndarray]:
    """[seed, iteration, history]"""
    shape = (-1, loss.iteration.max(), loss.history.max() + 1)
    return {
        str(model): rows.to_numpy().reshape(shape)
        for model, rows in loss.groupby("model", sort=False, observed=True).loss
    }


def distances(recall: pd.DataFrame, feedback: str = "argmax") -> dict[str, np.ndarray]:
    """[seed, iteration]"""
    chosen = recall[recall.feedback == feedback]
    return {
        str(model): rows.to_numpy().reshape(-1, recall.iteration.max())
        for model, rows in chosen.groupby("model", sort=False, observed=True).edit_distance
    }
