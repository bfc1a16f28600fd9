"""Our recipe in JAX, in float32: the same weights, schedule, rates and whitening."""

import functools
from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.memorising.choices import Choice
from benchmarks.memorising.jax_parts import adam, at_start, cross_entropy, in_pieces
from hcp.engine.whitening import whitening_rounds
from hcp.training.attempt import RENEWAL_SPACING
from hcp.training.recipe import Recipe


def _forward(weights: Any, fixed: Any, h: Any, inputs: Any, fresh: Any) -> tuple[Any, Any]:
    """The last row of `w_state` and of `w_output` is a bias. `fixed` has the fixed ring's input."""
    w_input, w_state, w_output = weights
    plastic = w_input.shape[1]

    def step(h: Any, given: Any) -> Any:
        drive, faint, fresh = given
        h = jnp.where(fresh[..., None], 0, h)
        ring = jnp.roll(jax.lax.stop_gradient(h[..., plastic:]), 1, axis=-1) + faint
        h = jnp.tanh(jnp.concatenate([h @ w_state[:-1] + drive, ring], axis=-1))
        return h, h

    _, states = jax.lax.scan(step, h, (w_input[inputs] + w_state[-1], fixed[inputs], fresh))
    return states, states @ w_output[:-1] + w_output[-1]


@jax.jit
def _sweep(
    learned: Any, fixed: Any, states: Any, p: Any, numbers: Any, places: Any, rates: Any
) -> Any:
    def loss(weights: Any, h: Any, at: Any) -> Any:
        states, sums = _forward(weights, fixed, h, numbers[at], at == 0)
        return cross_entropy(sums, numbers[at + 1]) / at.size, states

    def update(carry: Any, at: Any) -> Any:
        (weights, means, squares, count), states = carry
        (mean, states), g = jax.value_and_grad(loss, has_aux=True)(weights, states[-1], at)
        d, means, squares = adam([g[0], p @ g[1], p @ g[2]], means, squares, count + 1)
        changes = rates[0] * d[0], p @ (rates[1] * d[1]), p @ (rates[2] * d[2])
        weights = [w - change for w, change in zip(weights, changes, strict=True)]
        return ((weights, means, squares, count + 1), states), mean

    (learned, states), losses = jax.lax.scan(update, (learned, states), places)
    return learned, states, losses.mean()


@functools.partial(jax.jit, static_argnums=1)
def _whitener(states: Any, amplification: float) -> Any:
    rows = jnp.pad(states.reshape(-1, states.shape[-1]), [(0, 0), (0, 1)], constant_values=1)
    identity = jnp.eye(rows.shape[1])
    c, p = rows.T @ rows / rows.size, identity / len(identity) ** 0.5
    rounds, growth, shrinkage = whitening_rounds(amplification, len(identity))
    for _ in range(rounds):
        step = growth * identity - shrinkage * c
        c, p = step @ c @ step, p @ step
    return p


@jax.jit
def _predict(network: Any, h: Any, inputs: Any) -> Any:
    weights, fixed = network
    states, sums = _forward(weights, fixed, h, inputs, jnp.zeros(len(inputs), bool))
    return states[-1], sums.argmax(axis=-1)


class Learner:
    def __init__(self, numbers: np.ndarray, choice: Choice, seed: int, device: str) -> None:
        self.recipe = recipe = Recipe.of(numbers, base=choice)
        assert recipe.boost == 1
        symbols, plastic, hidden = numbers.max() + 1, recipe.plastic, recipe.plastic + recipe.fixed
        w = recipe.weights(symbols, seed)
        w_input, w_state = np.split(w["w_hidden"], [symbols, symbols + hidden])[:2]
        w_state = np.vstack([w_state, w["b_hidden"]])[:, :plastic]
        w_output = np.vstack([w["w_output"], w["b_output"]])
        self.learned = at_start([w_input[:, :plastic], w_state, w_output])
        self.fixed, self.text = jax.device_put((w_input[:, plastic:], numbers))
        self.numbers, self.schedule = numbers, recipe.schedule(numbers)
        self.states = np.zeros((recipe.depth, self.schedule.clones, hidden), np.float32)
        self.whitener = np.eye(hidden + 1, dtype=np.float32)
        self.shares = [
            np.append([share] * hidden, 1)[:, None] for share in (recipe.recurrent, recipe.output)
        ]
        self.passes = self.renew_after = 0.0
        self.done = 0

    def train(self) -> float:
        recipe, schedule = self.recipe, self.schedule
        if self.passes > self.renew_after:
            self.renew_after = RENEWAL_SPACING * self.passes
            self.whitener = _whitener(self.states, recipe.amplification)
        steps = (self.done + np.arange(schedule.steps)).reshape(-1, recipe.depth, 1)
        places = (schedule.phases + steps) % (len(self.numbers) - 1)
        rate = recipe.rate / (1 + self.passes / recipe.halving)
        rates = [rate, *(rate * share for share in self.shares)]
        self.learned, self.states, loss = _sweep(
            self.learned, self.fixed, self.states, self.whitener, self.text, places, rates
        )
        self.done += schedule.steps
        self.passes += places.size / len(self.numbers)
        return float(loss)

    def predictions(self) -> Iterator[np.ndarray]:
        zero = np.zeros(self.states.shape[2], np.float32)
        return in_pieces(_predict, (self.learned[0], self.fixed), zero, self.numbers)
