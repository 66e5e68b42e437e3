"""Fitting the fast shortener."""

from dataclasses import replace

import torch
from torch.nn.utils.parametrize import register_parametrization

from skuflow.models.characters.runner import Runner
from skuflow.models.short_title import hints
from skuflow.models.short_title.fast import FastShortener
from skuflow.models.short_title.heads import HEADS
from skuflow.models.short_title.shapes import Decoding
from skuflow.tasks.short_title import targets
from skuflow.tasks.short_title.lessons import taught_examples
from skuflow.tasks.short_title.settings import FastSettings
from skuflow.tasks.short_title.variation import Variation
from skuflow.tasks.short_title.word_vectors import MOST_TITLES, WithWords, learn_word_vectors
from skuflow.tasks.task import Material
from skuflow.text.brands import spellings
from skuflow.training.characters.export import export
from skuflow.training.characters.learning import learn_features
from skuflow.training.characters.network import CharacterNetwork
from skuflow.training.journal import Journal
from skuflow.training.loop import train


def fit(material: Material, settings: FastSettings, journal: Journal) -> FastShortener:
    rows, limit = material.train, material.options.width
    lessons = material.taught if material.taught is not None and material.taught.height else None
    titles = [*rows["title"], *(() if lessons is None else lessons["title"])]
    brands, products = term_lists(material)
    features, pretrained = learn_features(titles, [brands, products], settings)
    corpus = material.extra("corpus")["title"].head(MOST_TITLES)
    lexicon, vectors = learn_word_vectors(dict.fromkeys([*rows["title"], *corpus]), settings.seed)
    decoding = Decoding(**settings.model_dump(include=set(Decoding.model_fields)))
    encode = FastShortener(features, lexicon, [], decoding, limit).encode
    taught = [] if lessons is None else taught_examples(lessons, encode, limit)
    variation = Variation(rows, brands, settings.dropped_words)
    dev = targets.both_ways(material.dev, encode, limit)

    def member(number: int) -> Runner:
        seed = settings.seed * settings.members + number
        examples = targets.varied(variation, settings.copies, seed, encode, limit) + taught
        torch.manual_seed(seed)
        network = CharacterNetwork(features, HEADS, settings, pretrained=pretrained, extra_sizes=[*hints.SIZES, 0])
        register_parametrization(network.channels, "weight", WithWords(vectors, settings.channel_size), unsafe=True)
        name = f"member{number}" if settings.members > 1 else ""
        # Nothing is padded, so batches need not be of like length.
        lesson = replace(targets.lesson(network, [(one,) for one in examples], dev), length=lambda _: 0, name=name)
        train(network, lesson, settings.model_copy(update={"seed": seed}), journal)
        return export(network, [example.ids for example in examples])

    return FastShortener(features, lexicon, [member(number) for number in range(settings.members)], decoding, limit)


def term_lists(material: Material) -> list[list[str]]:
    brands, products = (material.extra(kind)["term"] for kind in ("brands", "products"))
    return [[name for cell in brands for name in spellings(cell)], products.to_list()]
