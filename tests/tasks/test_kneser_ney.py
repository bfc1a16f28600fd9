import itertools

import numpy as np
import pytest

from hcp.tasks.kneser_ney import KneserNey


@pytest.mark.parametrize("order", [1, 2, 4])
def test_every_context_has_a_distribution_without_a_zero(order):
    text = np.random.default_rng(0).zipf(1.5, 400).clip(max=6).tolist()
    model = KneserNey([tuple(text[n : n + order]) for n in range(390)], symbols=8)
    for context in itertools.product([0, 1, 2, 6], repeat=order - 1):
        chances = [model.probability((*context, symbol)) for symbol in range(8)]
        assert sum(chances) == pytest.approx(1)
        assert min(chances) > 0


def test_a_word_that_follows_many_is_likelier_in_a_new_context_than_a_commoner_one():
    francisco, glasses = 0, 1
    grams = [(2, francisco)] * 9 + [(before, glasses) for before in (3, 4, 5)]
    model = KneserNey(grams, symbols=7)
    freed = (0.5 + 0.5) / 7
    assert model.probability((6, francisco)) == pytest.approx((1 - 0.5 + freed) / 4)
    assert model.probability((6, glasses)) == pytest.approx((3 - 0.5 + freed) / 4)
