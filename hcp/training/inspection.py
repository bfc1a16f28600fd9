"""What a trained run does at each position, when it is fed a sequence from a zero state.

A sequence is given as its symbols' numbers. For a run of separate sequences, it starts with the
boundary between them, and wherever that comes again the state is zeroed.
"""

from collections.abc import Iterator

import numpy as np

from hcp.backends.devices import host_memory
from hcp.engine.inference import Follower
from hcp.errors import HcpError
from hcp.training.run import Run


def probabilities(run: Run, numbers: np.ndarray) -> np.ndarray:
    """The probability of each symbol after each position: [position, symbol]."""
    result = _result(len(numbers), len(run.vocabulary))
    for positions, chances in _chances(run, numbers):
        result[positions] = chances
    return result


def predictions(run: Run, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each position but the last: the likeliest next symbol, and the loss of the true one."""
    if run.model == "ngram":
        ngram = run.ngram
        return ngram.predictions(numbers, len(numbers)), -np.log(ngram.probabilities(numbers))
    targets = numbers[1:]
    likeliest = np.empty(len(targets), np.int32)
    of_targets = np.empty(len(targets))
    for positions, chances in _chances(run, numbers[:-1]):
        likeliest[positions] = chances.argmax(axis=1)
        of_targets[positions] = chances[np.arange(len(chances)), targets[positions]]
    return likeliest, -np.log(np.maximum(of_targets, np.finfo(np.float32).tiny))


def losses(run: Run, numbers: np.ndarray) -> np.ndarray:
    """The loss of each symbol but the first, in nats."""
    if run.model == "ngram":  # whose predictions take far longer than its losses
        return -np.log(run.ngram.probabilities(numbers))
    return predictions(run, numbers)[1]


def hidden_states(run: Run, numbers: np.ndarray) -> np.ndarray:
    """The hidden state after reading each symbol: [position, hidden]."""
    if run.model == "ngram":
        raise HcpError("An n-gram has no hidden states.")
    follower = Follower(run.weights, run.settings, len(numbers))
    result = _result(len(numbers), run.settings.hidden)
    for positions, states in follower.read(numbers, run.boundary):
        result[positions] = states[:, follower.network.h]
    return result


def continued(run: Run, given: np.ndarray, length: int, temperature: float, seed: int) -> list[int]:
    """These numbers and those that the run draws after them, up to a length or to a boundary."""
    random = np.random.default_rng(seed)
    numbers = given.tolist()[:length]
    follower = None if run.model == "ngram" else Follower(run.weights, run.settings, length=1)
    unread = given
    while len(numbers) < length:
        if follower:
            *_, (_, states) = follower.read(unread, run.boundary)
            chances = states[0, follower.network.y]
        else:
            context = np.array(numbers[-run.settings.order :])
            chances = run.ngram.distributions(context, slice(len(context) - 1, None))[0]
        drawn = _draw(chances, temperature, random)
        if drawn == run.boundary:
            break
        numbers.append(drawn)
        unread = np.array([drawn])
    return numbers


def _result(positions: int, columns: int) -> np.ndarray:
    needed = 4 * positions * columns
    if needed > host_memory():
        raise HcpError(f"The result needs {needed / 1e9:.0f} GB of memory. Use a shorter sequence.")
    return np.empty((positions, columns), np.float32)


def _draw(chances: np.ndarray, temperature: float, random: np.random.Generator) -> int:
    """A symbol, with odds that are those of `chances` to the power of 1 / temperature."""
    odds = np.cumsum((chances.astype(float) / chances.max()) ** (1 / temperature))
    return int(odds.searchsorted(random.random() * odds[-1], side="right"))


def _chances(run: Run, numbers: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """The rows of `probabilities`, a few positions at a time."""
    if run.model == "ngram":
        rows = max(1, 1_000_000 // len(run.vocabulary))
        for start in range(0, len(numbers), rows):
            positions = slice(start, start + rows)
            yield positions, run.ngram.distributions(numbers, positions)
    else:
        follower = Follower(run.weights, run.settings, len(numbers))
        for positions, states in follower.read(numbers, run.boundary):
            yield positions, states[:, follower.network.y]
