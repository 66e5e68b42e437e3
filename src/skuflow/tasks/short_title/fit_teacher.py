"""Fitting the fast shortener's teacher."""

import random
from dataclasses import replace

import polars as pl
import torch

from skuflow.models.layers.pretrained import Pretrained
from skuflow.models.short_title.teacher import Teacher
from skuflow.tasks.short_title import fit_fast, targets
from skuflow.tasks.short_title.settings import TeacherSettings
from skuflow.tasks.short_title.variation import Variation
from skuflow.tasks.task import Material
from skuflow.training.journal import Journal
from skuflow.training.loop import train


def fit(material: Material, settings: TeacherSettings, journal: Journal) -> Teacher:
    committee = fit_fast.fit(material, settings.committee, journal)
    torch.manual_seed(settings.seed)
    encoder = Pretrained.fetch(settings.encoder, settings.layers)
    encoder.embeddings.requires_grad_(False)
    if not settings.encoder_dropout:
        encoder.stop_dropout()
    model = Teacher(encoder, committee, settings.encoder_share, settings.lesson_size)
    variation = Variation(material.train, fit_fast.term_lists(material)[0], settings.committee.dropped_words)
    chance = random.Random(settings.seed)
    copies = [variation.copy(chance) if number % 2 else variation.rows for number in range(settings.copies)]
    examples = targets.both_ways(pl.concat(copies), model.encode, model.limit)
    dev = targets.both_ways(material.dev, model.encode, model.limit) if settings.epochs > 1 else []
    lesson = replace(
        targets.lesson(model.network, examples, dev), rates={encoder: settings.encoder_rate}, name="encoder"
    )
    train(model.network, lesson, settings, journal)
    return model
