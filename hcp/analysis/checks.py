"""What one run says of C1, C2 and C5 when they are measured in other ways than their rules do."""

from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from hcp.analysis.curves import LEVELS, rank_trend
from hcp.analysis.recalls import score
from hcp.backends.cpu import CpuBackend
from hcp.data.symbols import encode
from hcp.engine.schedules import TextSchedule
from hcp.training.build import Setup, build
from hcp.training.run import Run

CHECKS = "soft_distance prompt_errors blank_distance blank_share first_trend frozen_trend"


def checks_of(run: Run, text: str) -> dict[str, Any]:
    """From the weights and the recall after the last sweep."""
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
    return build(CpuBackend(), Setup(still, schedule, [run.weights]))(0, LEVELS)[0]
