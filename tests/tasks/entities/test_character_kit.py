import random

import numpy as np
import pytest
import torch

from skuflow.models.characters.features import TERM_LENGTHS, Features
from skuflow.models.lookup import Lookup
from skuflow.training.characters.export import export
from skuflow.training.characters.learning import by_text, learn_features
from skuflow.training.characters.network import CharacterNetwork
from skuflow.training.characters.settings import CharacterSettings

LETTERS = "ab手机🔥"


def strings(draw, count, shortest, longest):
    return ["".join(draw.choices(LETTERS, k=draw.randint(shortest, longest))) for _ in range(count)]


@pytest.mark.parametrize("seed", range(3))
def test_features_agree_with_a_plain_search(seed):
    draw = random.Random(seed)
    grams = [list(LETTERS[:-1]), sorted(set(strings(draw, 12, 2, 2)))]
    terms, texts = set(strings(draw, 400, 3, 8)), strings(draw, 40, 1, 14)
    expected = []
    for text in texts:
        found = [(a, b) for a in range(len(text)) for b in range(a + 2, len(text) + 1) if text[a:b] in terms]
        for at in range(len(text)):
            numbers = [[*known, gram := text[at : at + n]].index(gram) + 1 for n, known in enumerate(grams, 1)]
            numbers = [number % (len(known) + 1) for number, known in zip(numbers, grams, strict=True)]
            starting = max((min(b - a, 6) for a, b in found if a == at), default=0)
            ending = max((min(b - a, 6) for a, b in found if b == at + 1), default=0)
            inside = any(a < at < b - 1 for a, b in found)
            expected.append([*numbers, 0, (starting * TERM_LENGTHS + ending) * 2 + inside])
    assert Features.of(grams, [[], sorted(terms)]).encode(texts)[0].tolist() == expected


@pytest.mark.parametrize(("longest_gram", "extra_sizes"), [(1, []), (3, [4])])
def test_the_exported_network_follows_torch_and_ignores_its_batch(longest_gram, extra_sizes):
    texts = [*strings(random.Random(0), 150, 1, 30), "手机" * 700]
    settings = CharacterSettings(longest_gram=longest_gram, hidden_size=32, dilations=(1, 8, 1))
    features, _ = learn_features(texts, [], settings)
    ids, lengths = features.encode(texts)
    ids = np.hstack([ids, *(ids[:, :1] % size for size in extra_sizes)])
    torch.manual_seed(0)
    network, rows = CharacterNetwork(features, 3, settings, extra_sizes=extra_sizes), by_text(ids, lengths)

    runner = export(network, rows)
    scores, exact = runner(ids, lengths), network(rows).detach().numpy()
    assert np.abs(scores - exact).mean() < 0.1 * exact.std(0).mean()
    np.testing.assert_array_equal(scores, np.concatenate([runner(row, np.array([len(row)])) for row in rows]))


@pytest.mark.parametrize("size", [1, 2, 1000])
def test_a_lookup_finds_each_key_at_its_place_and_any_other_at_0(size):
    numbers = np.random.default_rng(size).choice(2**62, 2 * size, replace=False)
    found = Lookup(numbers[:size]).find(numbers)
    assert found.tolist() == [*range(size), *[0] * size]
