"""A count n-gram with Katz back-off (Katz 1987).

A context is a row of symbol numbers, the most recent first. Counts up to 5 get Good-Turing
discounts. An order with too few counts for those gets absolute discounting instead.
"""

from typing import NamedTuple

import numpy as np

RELIABLE = 5


def discounted(counts: np.ndarray) -> np.ndarray:
    """The counts of one order's n-grams, less what they give up to unseen ones."""
    # n[r] is how many n-grams were seen r times.
    n = np.bincount(np.minimum(counts, RELIABLE + 2), minlength=RELIABLE + 3).astype(float)
    if n[1 : RELIABLE + 2].all():
        r = np.arange(1, RELIABLE + 1)
        common = (RELIABLE + 1) * n[RELIABLE + 1] / n[1]
        if common < 1:
            ratios = ((r + 1) * n[r + 1] / (r * n[r]) - common) / (1 - common)
            if ((ratios > 0) & (ratios <= 1)).all():
                return counts * np.append(ratios, 1)[np.minimum(counts, RELIABLE + 1) - 1]
    if n[1] and n[2]:
        return counts - n[1] / (n[1] + 2 * n[2])  # Ney et al. 1994
    return counts - 0.5


class _Order(NamedTuple):
    contexts: np.ndarray  # sorted keys: number of the context one shorter * symbols + oldest symbol
    grams: np.ndarray  # sorted keys: number of the context * symbols + successor
    probabilities: np.ndarray  # of each gram
    back_off: np.ndarray  # of each context
    commonest: np.ndarray  # successor of each context


def _find(keys: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each wanted key lies among the sorted keys, and whether it is there."""
    index = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return index, keys[index] == wanted


class Katz:
    def __init__(self, contexts: np.ndarray, successors: np.ndarray, symbols: int) -> None:
        """Count the examples. The order is one more than the contexts' width."""
        self.symbols = symbols
        self.orders: list[_Order] = []
        context = np.zeros(len(successors), np.int64)
        lower = np.full(len(successors), 1 / symbols)  # each example's probability, an order down
        for oldest in [0, *contexts.T]:  # the first order has the empty context
            keys, context = np.unique(context * symbols + oldest, return_inverse=True)
            grams, example, gram, counts = np.unique(
                context * symbols + successors,
                return_index=True,
                return_inverse=True,
                return_counts=True,
            )
            owner = grams // symbols  # each gram's context
            totals = np.bincount(owner, counts)
            complete = np.bincount(owner) == symbols  # such a context has no unseen successor
            kept = np.where(complete[owner], counts, discounted(counts))
            # Where every count is reliable nothing was freed, so count one more, unseen, event.
            totals += (np.bincount(owner, kept) >= totals) & ~complete
            probabilities = kept / totals[owner]
            freed = 1 - np.bincount(owner, probabilities)
            unseen = 1 - np.bincount(owner, lower[example])
            back_off = np.divide(freed, unseen, out=np.zeros_like(freed), where=~complete)
            ranked = np.lexsort((-lower[example], -counts, owner))
            commonest = grams[ranked[np.unique(owner, return_index=True)[1]]] % symbols
            self.orders.append(_Order(keys, grams, probabilities, back_off, commonest))
            lower = probabilities[gram]

    def probability(self, contexts: np.ndarray, successors: np.ndarray) -> np.ndarray:
        """Each successor's probability, given 0, 1, ... all of its context: [width + 1, n]."""
        context = np.zeros(len(successors), np.int64)
        known = np.ones(len(successors), bool)
        result = [np.full(len(successors), 1 / self.symbols)]
        for order, oldest in zip(self.orders, [0, *contexts.T], strict=False):
            context, found = _find(order.contexts, context * self.symbols + oldest)
            known = known & found
            gram, seen = _find(order.grams, context * self.symbols + successors)
            here = np.where(seen, order.probabilities[gram], order.back_off[context] * result[-1])
            result.append(np.where(known, here, result[-1]))
        return np.array(result[1:])

    def distributions(self, contexts: np.ndarray, widths: np.ndarray) -> np.ndarray:
        """Every symbol's probability, given the first `widths` of each context: [n, symbol]."""
        result = np.full((len(contexts), self.symbols), 1 / self.symbols)
        context = np.zeros(len(contexts), np.int64)
        known = np.ones(len(contexts), bool)
        for width, (order, oldest) in enumerate(zip(self.orders, [0, *contexts.T], strict=True)):
            context, found = _find(order.contexts, context * self.symbols + oldest)
            known &= found & (widths >= width)
            rows = np.flatnonzero(known)
            result[rows] *= order.back_off[context[rows], None]
            # The successors that a context was seen with lie side by side among the grams.
            first = order.grams.searchsorted(context[rows] * self.symbols)
            counts = order.grams.searchsorted((context[rows] + 1) * self.symbols) - first
            grams = np.arange(counts.sum()) + np.repeat(first + counts - counts.cumsum(), counts)
            successors = order.grams[grams] % self.symbols
            result[np.repeat(rows, counts), successors] = order.probabilities[grams]
        return result

    def predict(self, context: np.ndarray) -> int:
        """The commonest successor of the longest known context.

        Discounts can rank an unseen symbol above one seen once, which would be unfair in recall.
        """
        number = best = 0
        for order, oldest in zip(self.orders, [0, *context.tolist()], strict=False):
            key = number * self.symbols + oldest
            number = int(order.contexts.searchsorted(key))
            if number == len(order.contexts) or order.contexts[number] != key:
                break
            best = int(order.commonest[number])
        return best


class TextNgram:
    """The n-gram of one circular text, measured and recalled as a network is."""

    def __init__(self, text: np.ndarray, symbols: int, order: int) -> None:
        self.text = text
        self.lags = np.arange(1, min(order, len(text)))
        self.contexts = text[np.arange(len(text))[:, None] - self.lags]
        self.katz = Katz(self.contexts, text, symbols)

    def loss(self) -> np.ndarray:
        """The mean cross entropy of all positions at each history."""
        by_width = -np.log(self.katz.probability(self.contexts, self.text)).mean(axis=1)
        return by_width[np.minimum(np.arange(1, len(self.text)), len(self.lags))]

    def probabilities(self, text: np.ndarray) -> np.ndarray:
        """The probability of each symbol from position 1 on, given those before it."""
        positions = np.arange(1, len(text))
        contexts = text[np.maximum(positions[:, None] - self.lags, 0)]
        by_width = self.katz.probability(contexts, text[1:])
        return by_width[np.minimum(positions, len(self.lags)), positions - 1]

    def distributions(self, text: np.ndarray, positions: slice) -> np.ndarray:
        """Every symbol's probability after each of these positions: [position, symbol]."""
        following = np.arange(*positions.indices(len(text))) + 1
        contexts = text[np.maximum(following[:, None] - self.lags, 0)]
        return self.katz.distributions(contexts, widths=following)

    def predictions(self, prompt: np.ndarray, length: int) -> np.ndarray:
        """The symbols that recall predicts for positions 1 on, within the prompt too."""
        fed = np.zeros(length, np.int32)
        predicted = np.zeros(length, np.int32)
        fed[: len(prompt)] = prompt[:length]
        for position in range(1, length):
            predicted[position] = self.katz.predict(fed[:position][::-1][: len(self.lags)])
            if position >= len(prompt):
                fed[position] = predicted[position]
        return predicted[1:]
