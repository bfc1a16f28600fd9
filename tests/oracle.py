"""The method in float64, one clone at a time, written plainly. It shares no code with hcp."""

import numpy as np


def step(w, x, h, y, offset, real=False):
    """To the concatenated input and the new state. An offset of None stands for tanh."""
    u = np.concatenate([x, h, y])
    a = u @ w["w_hidden"] + w["b_hidden"]
    h = np.tanh(a) if offset is None else 1 / (1 + np.exp(-(a - offset)))
    z = h @ w["w_output"] + w["b_output"]
    y = np.exp(z - z.max())
    return u, h, z if real else y / y.sum()


def run_clone(w, readings, state, offset, through_time=True):
    """Read (input, target, zeroed) triples. Returns losses, summed gradient and state.

    An input is a symbol, a window of words, or a vector. A target is a label or a vector.
    """
    hidden, outputs = w["w_output"].shape
    eye, (h, y), trace, losses = np.eye(outputs), state, [], []
    for given, target, zeroed in readings:
        if zeroed:
            h, y = np.zeros(hidden), np.zeros(outputs)
        if "embeddings" in w:
            x = w["embeddings"][given].ravel()
        else:
            x = given if np.ndim(given) else eye[given]
        u, h, y = step(w, x, h, y, offset, real=np.ndim(target))
        trace.append((u, h, y, given, target, zeroed))
        losses.append(np.mean((y - target) ** 2) if np.ndim(target) else -np.log(y[target]))

    gradient = {name: np.zeros_like(value) for name, value in w.items()}
    dh, dy = np.zeros(hidden), np.zeros(outputs)
    for u, h_t, y_t, given, target, zeroed in reversed(trace):
        if np.ndim(target):
            dz = 2 * (y_t - target) / outputs + dy
        else:
            dz = y_t - eye[target] + (np.diag(y_t) - np.outer(y_t, y_t)) @ dy
        da = (w["w_output"] @ dz + dh) * (1 - h_t**2 if offset is None else h_t * (1 - h_t))
        gradient["w_output"] += np.outer(h_t, dz)
        gradient["b_output"] += dz
        gradient["w_hidden"] += np.outer(u, da)
        gradient["b_hidden"] += da
        dx, dh, dy = np.split(w["w_hidden"] @ da, [-hidden - outputs, -outputs])
        passes_on = through_time and not zeroed
        dh, dy = dh * passes_on, dy * passes_on
        if "embeddings" in w:
            np.add.at(gradient["embeddings"], given, dx.reshape(len(given), -1))
    return losses, gradient, (h, y)


def offset_of(settings):
    return None if settings.activation == "tanh" else settings.sigmoid_offset


def sweep(w, clones, learners, states, update, settings):
    """From each clone's readings to the loss at each history. Changes weights and states."""
    steps = max(map(len, clones))
    depth = steps if settings.depth == "full" else settings.depth
    loss = np.full((steps, len(clones)), np.nan)
    for q in range(0, steps, depth):
        total, predictions = dict.fromkeys(w, 0), 0
        for n, readings in enumerate(clones):
            chunk = readings[q : q + depth]
            losses, gradient, states[n] = run_clone(
                w, chunk, states[n], offset_of(settings), settings.backpropagate
            )
            loss[q : q + len(losses), n] = losses
            if n < learners:
                total = {name: total[name] + gradient[name] for name in w}
                predictions += len(losses)
        update({name: total[name] / predictions for name in w})
    return np.nanmean(loss, axis=1)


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
    states, learners = (
        [(np.zeros(hidden), np.zeros(symbols))] * count,
        count if model == "clones" else 1,
    )
    update, loss = optimiser(w, settings), []
    for number in range(settings.iterations):
        clones = [readings_of(text, phase, number, settings) for phase in phases]
        loss.append(sweep(w, clones, learners, states, update, settings))
    return np.array(loss), w


def optimiser(w, settings):
    hidden, symbols = w["w_output"].shape
    first, second, updates = dict.fromkeys(w, 0), dict.fromkeys(w, 0), 0

    def update(g):
        nonlocal updates
        updates += 1
        if settings.frozen or settings.feedback not in ("both", "hidden"):
            g["w_hidden"][-hidden - symbols : -symbols] = 0
        if settings.frozen or settings.feedback not in ("both", "output"):
            g["w_hidden"][-symbols:] = 0
        if settings.reservoir:
            g = {name: value * name.endswith("output") for name, value in g.items()}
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
