"""An n-gram with interpolated, modified Kneser-Ney smoothing (Chen and Goodman 1998)."""

from collections import Counter

Gram = tuple[int, ...]  # a context, the oldest symbol first, and then its successor


class KneserNey:
    def __init__(self, grams: list[Gram], symbols: int) -> None:
        """Count the examples, which all have the model's order as their length."""
        self.symbols = symbols
        self.orders: list[_Order] = []  # the lowest first
        counts = Counter(grams)
        for _ in grams[0]:
            self.orders.insert(0, _Order(counts))
            # A lower order counts after how many different symbols each of its grams was seen.
            counts = Counter(gram[1:] for gram in counts)

    def probability(self, gram: Gram) -> float:
        """The probability of the gram's last symbol, after the others."""
        result = 1 / self.symbols
        for length, order in enumerate(self.orders, 1):
            result = order.probability(gram[-length:], lower=result)
        return result


class _Order:
    def __init__(self, counts: Counter[Gram]) -> None:
        self.counts = counts
        self.discounts = _discounts(Counter(counts.values()))
        self.totals: Counter[Gram] = Counter()  # of each context
        self.freed: dict[Gram, float] = {}  # by its discounts, for the order below
        for gram, count in counts.items():
            context = gram[:-1]
            self.totals[context] += count
            self.freed[context] = self.freed.get(context, 0) + self.discounts[min(count, 3)]

    def probability(self, gram: Gram, lower: float) -> float:
        context = gram[:-1]
        if context not in self.totals:
            return lower
        count = self.counts[gram]
        kept = count - self.discounts[min(count, 3)]
        return (kept + self.freed[context] * lower) / self.totals[context]


def _discounts(n: Counter[int]) -> list[float]:
    """For a count of 0, 1, 2 and more, where n[r] grams were seen r times. By default a half."""
    discounts = [0.0, 0.5, 0.5, 0.5]
    for r in (1, 2, 3):
        if n[1] and n[r]:
            estimate = r - (r + 1) * n[1] / (n[1] + 2 * n[2]) * n[r + 1] / n[r]
            if 0 < estimate < r:
                discounts[r] = estimate
    return discounts
