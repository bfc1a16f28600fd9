"""What a trained run does at each position, when it is fed the true sequence from a zero state."""

import numpy as np

from hcp.backends.cpu import CpuBackend
from hcp.engine.inference import Recall
from hcp.engine.network import Network
from hcp.engine.ngram import TextNgram
from hcp.errors import HcpError
from hcp.training.run import Run


def predictions(run: Run, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each position but the last: the likeliest next symbol, and the loss of the true one."""
    if run.model == "ngram":
        ngram = TextNgram(run.weights["text"], len(run.vocabulary), run.settings.order)
        return ngram.predictions(numbers, len(numbers)), -np.log(ngram.probabilities(numbers))
    network = Network(CpuBackend(), [run.weights], run.settings)
    recall = Recall(network, numbers, len(numbers), soft=False)
    steps = zip(recall.states(), numbers[1:], strict=True)
    chances = np.array([state[network.y][target] for state, target in steps], float)
    return recall.predicted[0, 0], -np.log(np.maximum(chances, np.finfo(np.float32).tiny))


def hidden_states(run: Run, numbers: np.ndarray) -> np.ndarray:
    """The hidden state after reading each symbol: [position, hidden]."""
    if run.model == "ngram":
        raise HcpError("An n-gram has no hidden states.")
    network = Network(CpuBackend(), [run.weights], run.settings)
    recall = Recall(network, numbers, len(numbers) + 1, soft=False)
    return np.array([state[network.h].copy() for state in recall.states()])
