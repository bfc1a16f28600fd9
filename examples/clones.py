"""The paper's method in plain NumPy: `python examples/clones.py` takes about five minutes."""

import numpy as np

MODEL = "clones"  # or "regular"
SEED = 0
SWEEPS = 100
HIDDEN = 256
RATE = 1.0
MOMENTUM = 0.5
OFFSET = 6.0  # subtracted inside the sigmoid
PROMPT = 10  # characters given before recall begins
TEXT = """CHAPTER 1. Loomings.\n\n
Call me Ishmael. Some years ago--never mind how long precisely--having
little or no money in my purse, and nothing particular to interest me on
shore, I thought I would sail about a little and see the watery part of
the world. It is a way I have of driving off the spleen and regulating
the circulation. Whenever I find myself growing grim about the mouth;
whenever it is a damp, drizzly November in my soul; whenever I find
myself involuntarily pausing before coffin """.replace("\n", "\r\n")

symbols, S = np.unique(list(TEXT), return_inverse=True)  # S is the text as numbers
L, V, N = len(S), len(symbols), len(S) - 1  # characters, symbols and clones
one_hot = np.eye(V)
random = np.random.default_rng(SEED)


def layer(inputs: int, outputs: int) -> np.ndarray:
    """Random weights, whose last row is the biases."""
    bound = 4 * np.sqrt(6 / (inputs + outputs))
    return random.uniform(-bound, bound, (inputs + 1, outputs))


def forward(x: np.ndarray, h: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, ...]:
    """One step, with a row for each clone: the hidden layer's input u, and the new h and y."""
    u = np.column_stack([one_hot[x], h, y, np.ones(len(x))])
    h = 1 / (1 + np.exp(OFFSET - u @ w_hidden))
    z = h @ w_output[:-1] + w_output[-1]
    y = np.exp(z - z.max(axis=1, keepdims=True))
    return u, h, y / y.sum(axis=1, keepdims=True)


w_hidden, w_output = layer(V + HIDDEN + V, HIDDEN), layer(HIDDEN, V)  # shared by all clones
v_hidden, v_output = np.zeros_like(w_hidden), np.zeros_like(w_output)  # their velocities
n = np.arange(N)
share = np.full(N, 1 / N) if MODEL == "clones" else n == 0  # of each clone in the gradient
loss = np.zeros((SWEEPS, L - 1))
for sweep in range(SWEEPS):
    h, y = np.zeros((N, HIDDEN)), np.zeros((N, V))
    for q in range(L - 1):
        # Clone n reads character n + q of the circular text, and predicts the next.
        u, h, y = forward(S[(n + q) % L], h, y)
        target = S[(n + q + 1) % L]
        loss[sweep, q] = -np.log(y[n, target]).mean()
        # The gradient of this step's loss alone: the previous h and y count as constants.
        error = (y - one_hot[target]) * share[:, None]
        slope = error @ w_output[:-1].T * h * (1 - h)
        v_output = MOMENTUM * v_output + RATE * np.vstack([h.T @ error, error.sum(axis=0)])
        v_hidden = MOMENTUM * v_hidden + RATE * (u.T @ slope)
        w_output -= v_output
        w_hidden -= v_hidden
    print(f"Sweep {sweep + 1}: summed loss {loss[sweep].sum():.4g}")

# Recall: feed the prompt from a zero state, and then the network's own predictions.
recalled = list(S[:PROMPT])
h, y = np.zeros((1, HIDDEN)), np.zeros((1, V))
for q in range(L - 1):
    _, h, y = forward(np.array([recalled[q]]), h, y)
    if q + 1 >= PROMPT:
        recalled.append(y.argmax())
print("".join(symbols[recalled]))
