"""An LSTM in JAX. A whole pass over the text is one compiled scan."""

from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.memorising.choices import Choice
from benchmarks.memorising.jax_parts import adam, at_start, cross_entropy, in_pieces
from benchmarks.memorising.streams import streams_of


def _forward(weights: Any, state: Any, inputs: Any) -> tuple[Any, Any]:
    w_input, w_state, bias, w_output, b_output = weights

    def step(state: Any, drive: Any) -> Any:
        admit, forget, new, emit = jnp.split(drive + state[0] @ w_state, 4, axis=-1)
        cell = jax.nn.sigmoid(forget) * state[1] + jax.nn.sigmoid(admit) * jnp.tanh(new)
        h = jax.nn.sigmoid(emit) * jnp.tanh(cell)
        return (h, cell), h

    state, h = jax.lax.scan(step, state, w_input[inputs] + bias)
    return state, h @ w_output + b_output


@jax.jit
def _one_pass(learned: Any, state: Any, chunks: Any, rates: Any) -> Any:
    def loss(weights: Any, state: Any, inputs: Any, targets: Any) -> Any:
        state, sums = _forward(weights, state, inputs)
        return cross_entropy(sums, targets) / targets.size, state

    def update(carry: Any, chunk: Any) -> Any:
        (weights, means, squares, count), state = carry
        (mean, state), gradient = jax.value_and_grad(loss, has_aux=True)(weights, state, *chunk)
        direction, means, squares = adam(gradient, means, squares, count + 1)
        weights = [w - rate * d for w, rate, d in zip(weights, rates, direction, strict=True)]
        return ((weights, means, squares, count + 1), state), mean

    state = tuple(jnp.pad(part[:-1], [(1, 0), (0, 0)]) for part in state)
    (learned, state), losses = jax.lax.scan(update, (learned, state), chunks)
    return learned, state, losses.mean()


@jax.jit
def _predict(weights: Any, state: Any, inputs: Any) -> Any:
    state, sums = _forward(weights, state, inputs)
    return state, sums.argmax(axis=-1)


class Learner:
    def __init__(self, numbers: np.ndarray, choice: Choice, seed: int, device: str) -> None:
        symbols, hidden = int(numbers.max()) + 1, int(choice["hidden"])
        random, gates = np.random.default_rng(seed), 4 * hidden
        shapes = (symbols, gates), (hidden, gates), (gates,), (hidden, symbols), (symbols,)
        weights = [random.uniform(-1, 1, shape) / hidden**0.5 for shape in shapes]
        weights[0] *= choice["drive"]  # with its rate, as if the input were that high
        self.shares = np.array([choice["drive"], 1, 1, choice["output"], choice["output"]])
        self.learned, self.chunks = at_start(weights), jax.device_put(streams_of(numbers, choice))
        self.state = (np.zeros((self.chunks[0].shape[2], hidden), np.float32),) * 2
        self.numbers, self.choice, self.passes = numbers, choice, 0.0

    def train(self) -> float:
        rates = self.shares * self.choice["rate"] / (1 + self.passes / self.choice["halving"])
        self.learned, self.state, loss = _one_pass(self.learned, self.state, self.chunks, rates)
        self.passes += 1
        return float(loss)

    def predictions(self) -> Iterator[np.ndarray]:
        zero = np.zeros(self.state[0].shape[1], np.float32)
        return in_pieces(_predict, self.learned[0], (zero, zero), self.numbers)
