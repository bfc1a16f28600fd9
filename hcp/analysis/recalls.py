"""Scores what a run recalled."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from hcp.data.symbols import decode, encode
from hcp.engine.inference import FEEDBACKS
from hcp.training.run import Run


def score(run: Run, predicted: np.ndarray, text: str) -> dict[str, Any]:
    """Of one recall. The prompt counts as given, and its errors separately."""
    recalled, within_prompt = run.text_of(predicted), encode(run.prompt, run.vocabulary)[1:]
    guessed = predicted[: len(within_prompt)]
    return {
        "edit_distance": Levenshtein.distance(recalled, text),
        "prompt_errors": np.count_nonzero(guessed != within_prompt),
        "prompt_predictions": decode(guessed, run.vocabulary),
        "text": recalled,
    }


def scores(run: Run, text: str) -> Iterator[dict[str, Any]]:
    """A row for each sweep and feedback."""
    for iteration, predictions in enumerate(run.predictions, 1):
        for feedback, predicted in zip(FEEDBACKS, predictions, strict=True):
            keys = {"model": run.model, "seed": run.seed, "iteration": iteration}
            yield keys | {"feedback": feedback} | score(run, predicted, text)
