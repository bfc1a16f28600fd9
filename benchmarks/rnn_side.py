"""Elman networks from PyTorch's own parts: `nn.RNN`, `nn.Embedding`, autograd and fused Adam."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from benchmarks.cases import Case
from benchmarks.hcp_side import batches
from hcp.backends.cpu import CpuBackend
from hcp.backends.operations import PERIOD, PHASE, START, ZERO_AGAIN


def prepare(case: Case, model: str) -> Callable[[], np.ndarray]:
    torch.set_num_threads(case.cores)
    torch.set_flush_denormal(True)
    ours, train, initial = batches(case, model, CpuBackend())
    weights = {name: torch.tensor(value) for name, value in initial.items()}
    inputs, hidden, depth = ours.network.inputs, ours.network.hidden, ours.size.depth
    rnn, head = nn.RNN(inputs, hidden), nn.Linear(hidden, ours.network.outputs)
    embed = nn.Identity()
    if "embeddings" in weights:
        embed = nn.Sequential(
            nn.Embedding.from_pretrained(weights["embeddings"], False), nn.Flatten(2)
        )
    with torch.no_grad():
        rnn.weight_ih_l0.copy_(weights["w_hidden"][:inputs].T)
        rnn.weight_hh_l0.copy_(weights["w_hidden"][inputs : inputs + hidden].T)
        rnn.bias_ih_l0.copy_(weights["b_hidden"])
        rnn.bias_hh_l0.zero_().requires_grad_(False)
        head.load_state_dict({"weight": weights["w_output"].T, "bias": weights["b_output"]})
    learned = [p for part in (embed, rnn, head) for p in part.parameters() if p.requires_grad]
    optimiser = torch.optim.Adam(learned, case.settings.learning_rate, fused=True)
    x, targets = torch.tensor(train.inputs), torch.tensor(train.targets)
    criterion = nn.MSELoss() if targets.ndim == 2 else nn.CrossEntropyLoss()

    # The batch is laid out beforehand, which our side does within its time.
    plan, steps = ours.schedule.itinerary(0), np.arange(case.timed_steps)[:, None]
    positions = torch.tensor(plan[:, START] + (plan[:, PHASE] + steps) % plan[:, PERIOD])
    x, targets = x[positions], targets[positions]
    kept = torch.tensor(plan[:, ZERO_AGAIN] != steps)[:, None, :, None]

    def run() -> np.ndarray:
        state, losses = torch.zeros(1, len(plan), hidden), []
        for q in range(0, case.timed_steps, depth):
            states, state = rnn(embed(x[q : q + depth]), state.detach() * kept[q])
            loss = criterion(head(states).flatten(0, 1), targets[q : q + depth].flatten(0, 1))
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(learned, case.settings.clip, foreach=True)
            optimiser.step()
            losses.append(loss.detach())
        return torch.stack(losses).numpy()[None]

    return run
