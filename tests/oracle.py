"""The method in float64, one clone at a time, written plainly. It shares no code with hcp."""

import numpy as np


def step(w, x, h, y, offset):
    """From an input vector and the previous state to the concatenated input and the new state."""
    u = np.concatenate([x, h, y])
    h = 1 / (1 + np.exp(-(u @ w["w_hidden"] + w["b_hidden"] - offset)))
    z = h @ w["w_output"] + w["b_output"]
    y = np.exp(z - z.max())
    return u, h, y / y.sum()


def run_clone(w, readings, state, offset):
    """Read (symbol, target, zeroed) triples. Returns losses, summed gradient and state."""
    hidden, symbols = w["w_output"].shape
    eye, (h, y), trace = np.eye(symbols), state, []
    for symbol, target, zeroed in readings:
        if zeroed:
            h, y = np.zeros(hidden), np.zeros(symbols)
        u, h, y = step(w, eye[symbol], h, y, offset)
        trace.append((u, h, y, target, zeroed))

    gradient = {name: np.zeros_like(value) for name, value in w.items()}
    du = np.zeros(2 * symbols + hidden)
    for u, h_t, y_t, target, zeroed in reversed(trace):
        dh, dy = du[symbols : symbols + hidden], du[symbols + hidden :]
        dz = y_t - eye[target] + (np.diag(y_t) - np.outer(y_t, y_t)) @ dy
        da = (w["w_output"] @ dz + dh) * h_t * (1 - h_t)
        gradient["w_output"] += np.outer(h_t, dz)
        gradient["b_output"] += dz
        gradient["w_hidden"] += np.outer(u, da)
        gradient["b_hidden"] += da
        du = w["w_hidden"] @ da * (not zeroed)
    return [-np.log(y_t[target]) for _, _, y_t, target, _ in trace], gradient, (h, y)


def readings_of(text, phase, sweep, settings):
    """What one clone reads in one sweep."""
    length, result = len(text), []
    for q in range(length - 1):
        position, zeroed = phase + q, q == 0
        if settings.ends == "drop" and position >= length - 1:
            break
        if settings.ends == "restart" and position >= length - 1:
            position -= length - 1
            zeroed = position == 0
        if settings.zeroing != "sweep":
            position += sweep * (length - 1)
            zeroed = settings.zeroing == "staggered" and q == phase
        result.append((text[position % length], text[(position + 1) % length], zeroed))
    return result


def train(weights, text, model, settings):
    """Returns the loss as [iteration, history], and the final weights."""
    w = {name: value.astype(float) for name, value in weights.items()}
    hidden, symbols = w["w_output"].shape
    steps = len(text) - 1
    count = steps if settings.clones == "all" else min(settings.clones, steps)
    count = 1 if model == "regular" and not settings.monitors else count
    phases = [n * steps // count for n in range(count)]
    depth = steps if settings.depth == "full" else settings.depth
    states = [(np.zeros(hidden), np.zeros(symbols))] * count
    update = optimiser(w, settings)

    loss = np.full((settings.iterations, steps, count), np.nan)
    for sweep in range(settings.iterations):
        readings = [readings_of(text, phase, sweep, settings) for phase in phases]
        for q in range(0, steps, depth):
            total, predictions = dict.fromkeys(w, 0), 0
            for n in range(count):
                chunk = readings[n][q : q + depth]
                losses, gradient, states[n] = run_clone(
                    w, chunk, states[n], settings.sigmoid_offset
                )
                loss[sweep, q : q + len(losses), n] = losses
                if model == "clones" or n == 0:
                    total = {name: total[name] + gradient[name] for name in w}
                    predictions += len(losses)
            update({name: total[name] / predictions for name in w})
    return np.nanmean(loss, axis=2), w


def optimiser(w, settings):
    hidden, symbols = w["w_output"].shape
    first, second, updates = dict.fromkeys(w, 0), dict.fromkeys(w, 0), 0

    def update(g):
        nonlocal updates
        updates += 1
        if settings.frozen or settings.feedback not in ("both", "hidden"):
            g["w_hidden"][symbols : symbols + hidden] = 0
        if settings.frozen or settings.feedback not in ("both", "output"):
            g["w_hidden"][symbols + hidden :] = 0
        norm = np.sqrt(sum((value**2).sum() for value in g.values()))
        for name in w:
            slope = g[name] * min(1, settings.clip / norm) if settings.clip else g[name]
            if settings.optimiser == "momentum":
                first[name] = settings.momentum * first[name] + settings.learning_rate * slope
                w[name] -= first[name]
            else:
                first[name] = 0.9 * first[name] + 0.1 * slope
                second[name] = 0.999 * second[name] + 0.001 * slope**2
                mean, square = first[name] / (1 - 0.9**updates), second[name] / (1 - 0.999**updates)
                w[name] -= settings.learning_rate * mean / (np.sqrt(square) + 1e-8)

    return update


def recall(w, prompt, length, feedback, offset):
    """The prediction for every position from 1."""
    hidden, symbols = w["w_output"].shape
    eye, h, y, predicted = np.eye(symbols), np.zeros(hidden), np.zeros(symbols), []
    for position in range(length - 1):
        if position < len(prompt):
            x = eye[prompt[position]]
        else:
            x = y if feedback == "soft" else eye[y.argmax()]
        _, h, y = step(w, x, h, y, offset)
        predicted.append(y.argmax())
    return predicted
