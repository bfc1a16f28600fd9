"""Scores a trained run: its recall after each sweep, and the checks of its last sweep."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from hcp.analysis.curves import LEVELS, rank_trend
from hcp.backends.cpu import CpuBackend
from hcp.data.symbols import decode, encode
from hcp.engine.inference import FEEDBACKS
from hcp.engine.schedules import TextSchedule
from hcp.training.build import Setup, build
from hcp.training.run import Run


def score(run: Run, predicted: np.ndarray, text: str) -> dict[str, Any]:
    """The errors of one recall. The prompt counts as given, and has its own count of errors."""
    recalled = run.text_of(predicted)
    within_prompt = encode(run.prompt, run.vocabulary)[1:]
    guessed = predicted[: len(within_prompt)]
    return {
        "edit_distance": Levenshtein.distance(recalled, text),
        "prompt_errors": np.count_nonzero(guessed != within_prompt),
        "prompt_predictions": decode(guessed, run.vocabulary),
        "text": recalled,
    }


def scores(run: Run, text: str) -> Iterator[dict[str, Any]]:
    """The score of every recall, as a row for each sweep and feedback."""
    for iteration, predictions in enumerate(run.predictions, 1):
        for feedback, predicted in zip(FEEDBACKS, predictions, strict=True):
            keys = {"model": run.model, "seed": run.seed, "iteration": iteration}
            yield keys | {"feedback": feedback} | score(run, predicted, text)


def checks_of(run: Run, text: str) -> dict[str, Any]:
    """What a run says of C1, C2 and C5, when they are measured otherwise than by their rules."""
    argmax, soft = (score(run, predicted, text) for predicted in run.predictions[-1])
    continuation = argmax["text"][len(run.prompt) :]
    return {
        "distance": argmax["edit_distance"],
        "soft_distance": soft["edit_distance"],
        "prompt_errors": argmax["prompt_errors"],
        "blank_distance": Levenshtein.distance(run.prompt.ljust(len(text)), text),
        "blank_share": continuation.count(" ") / len(continuation),
        "trend": rank_trend(run.loss[-1, :LEVELS])[0],
        "first_trend": rank_trend(run.loss[0, :LEVELS])[0],
        "frozen_trend": rank_trend(frozen_loss(run, text))[0],
    }


def frozen_loss(run: Run, text: str) -> np.ndarray:
    """The clones' mean loss at the first histories, in a sweep in which nothing is learned."""
    if run.model == "ngram":
        return run.loss[-1, :LEVELS]
    still = run.settings.replace(learning_rate=0.0, zeroing="sweep", depth=1)
    schedule = TextSchedule(encode(text, run.vocabulary), run.model, still)
    sweep = build(CpuBackend(), Setup(still, schedule, [run.weights]))
    return sweep(0, LEVELS)[0]
