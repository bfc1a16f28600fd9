"""What both of JAX's learners need."""

from collections.abc import Callable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.memorising.race import PIECE


def adam(gradient: Any, means: Any, squares: Any, count: Any) -> tuple[Any, Any, Any]:
    """The direction at a rate of 1, and the new means and squares."""
    means = jax.tree.map(lambda m, g: m + 0.1 * (g - m), means, gradient)
    squares = jax.tree.map(lambda v, g: v + 0.001 * (g * g - v), squares, gradient)
    first, second = 1 - 0.9**count, 1 - 0.999**count
    direction = jax.tree.map(lambda m, v: m / first / (jnp.sqrt(v / second) + 1e-8), means, squares)
    return direction, means, squares


def cross_entropy(sums: Any, targets: Any) -> Any:
    """Summed. A negative target is ignored."""
    return -(jax.nn.log_softmax(sums) * jax.nn.one_hot(targets, sums.shape[-1])).sum()


def at_start(weights: list[np.ndarray]) -> tuple[Any, ...]:
    """The weights, Adam's means and squares, and its count."""
    weights = [w.astype(np.float32) for w in weights]
    means, squares = ([np.zeros_like(w) for w in weights] for _ in range(2))
    return tuple(jax.device_put((weights, means, squares, np.float32(0))))


def in_pieces(
    predict: Callable[..., Any], weights: Any, state: Any, numbers: np.ndarray
) -> Iterator[np.ndarray]:
    for piece in np.pad(numbers, (0, -len(numbers) % PIECE)).reshape(-1, PIECE):
        state, predicted = predict(weights, state, piece)
        yield np.asarray(predicted)
