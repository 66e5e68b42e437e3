"""The fast shortener's lessons, and how its answers are decoded."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from skuflow.models.short_title.guarantee import compose
from skuflow.models.short_title.heads import HEADS, IS_BRAND, IS_COMMODITY, JOIN, KEEP, PLACE, decode
from skuflow.models.short_title.hints import SIZES, hints
from skuflow.models.short_title.listings import Listings, without_columns
from skuflow.models.short_title.shapes import Decoding
from skuflow.pipeline.params import load_params
from skuflow.registry.packing import pack
from skuflow.tasks.short_title import lessons, targets
from skuflow.tasks.short_title.variation import Variation
from skuflow.training.journal import Journal
from tests.specimens import short_title as specimen

ROWS = specimen.material().train


def test_every_copy_of_a_kept_word_is_a_target():
    rows = pl.DataFrame(
        {"title": "耳机包邮华为耳机", "short_title": "华为耳机", "brand": "HUAWEI/华为", "commodity": "耳机"}
    )
    [(_, wanted)] = targets.labelled(rows, without_columns(rows), hints, 10)
    assert wanted[:, KEEP].tolist() == [1, 1, 0, 0, 1, 1, 1, 1]
    assert wanted[:, IS_BRAND].tolist() == [0, 0, 0, 0, 1, 1, 0, 0]
    assert wanted[:, IS_COMMODITY].tolist() == [1, 1, 0, 0, 0, 0, 1, 1]
    assert wanted[:, JOIN].tolist() == [0, 1, 0, 0, 0, 1, 1, 1]
    assert wanted[[0, 4, 6], PLACE].tolist() == [0.5, 0, 0.5]


def test_a_row_from_a_file_without_the_columns_does_not_teach_that_it_has_no_brand():
    rows = pl.concat([ROWS[0], without_columns(ROWS[1])])
    named, bare = targets.labelled(rows, rows, hints, 10)
    assert np.isfinite(named.targets).all()
    assert np.isnan(bare.targets[:, IS_BRAND]).all()


def test_hints_stay_in_range_and_depend_on_their_row_alone():
    rows = pl.concat([ROWS, without_columns(ROWS), ROWS.with_columns(title=pl.lit("手机" * 500))])
    together = hints(Listings.of(rows, 10))
    assert np.array_equal(together, np.vstack([hints(Listings.of(row, 10)) for row in rows.iter_slices(1)]))
    assert (together < SIZES).all()


def test_a_varied_row_can_still_be_shortened_to_its_label():
    varied = Variation(ROWS, ["倍思", "龘靐", "vivo"], dropped=0.5).copy(random.Random(0))
    assert varied["brand"].to_list() != ROWS["brand"].to_list()
    assert varied["title"].str.len_chars().sum() < ROWS["title"].str.len_chars().sum()
    assert all(set(short_title) <= set(title) for title, short_title in varied.select("title", "short_title").rows())


@pytest.mark.parametrize(("brand", "expected"), [(None, "龘靐纯棉短袖"), ("森马", "森马纯棉短袖")])
def test_what_may_be_the_brand_comes_first_unless_one_is_given(brand, expected):
    rows = pl.DataFrame({"title": "夏季新款宽松纯棉短袖龘靐", "brand": brand, "commodity": None}).cast(pl.String)
    listings = Listings.of(rows, 10)
    answers = np.zeros((HEADS, len(listings.codes)), np.float32)
    answers[KEEP, -6:-2], answers[IS_BRAND, -2:], answers[PLACE] = 0.9, 0.3, listings.positions
    assert compose(listings, decode(listings, answers, Decoding()))["short_title"][0] == expected


@pytest.mark.parametrize(("echo", "expected"), [(0, "冬季男士女士毛呢大衣"), (0.6, "冬季男士加厚毛呢大衣")])
def test_a_word_that_repeats_a_character_gives_way_to_one_that_does_not(echo, expected):
    listings = Listings.of(without_columns(pl.DataFrame({"title": ["冬季男士女士加厚毛呢大衣"]})), 10)
    answers = np.zeros((HEADS, 12), np.float32)
    answers[KEEP], answers[PLACE] = np.repeat([0.9, 0.9, 0.8, 0.7, 0.9, 0.9], 2), listings.positions
    assert compose(listings, decode(listings, answers, Decoding(echo=echo)))["short_title"][0] == expected


def test_a_teacher_reads_the_corpus_before_queries_that_end_alike_and_no_more_than_its_size():
    queries = pl.DataFrame({"query": [first + goods for first in "红绿大小" for goods in ("水杯", "雨伞")]})
    corpus = pl.DataFrame({"title": ["华为智能手机", ROWS["title"][0]]})
    material = replace(specimen.material(), extras={"corpus": corpus, "queries": queries})
    first, *joined = lessons.unlabelled(material, 100)["title"]
    assert first == "华为智能手机"
    assert sorted((title.count("水杯"), title.count("雨伞")) for title in joined) == [(0, 4), (4, 0)]
    assert lessons.unlabelled(material, 20).height == 2


def test_a_title_that_fits_stays_whole():
    listings = Listings.of(without_columns(pl.DataFrame({"title": ["男纯棉短袖"]})), 10)
    answers = np.zeros((HEADS, 5), np.float32)
    assert compose(listings, decode(listings, answers, Decoding()))["short_title"][0] == "男纯棉短袖"


def test_it_learns_from_two_columns_with_no_corpus_and_is_served_without_torch(tmp_path):
    params = load_params(Path(__file__).parents[3] / "params.yaml")
    candidate = params.candidate("short_title", "fast_alone", specimen.changes("fast_alone", tmp_path))
    material = replace(specimen.material(), train=without_columns(ROWS), dev=without_columns(ROWS), extras={})
    model = candidate.fit(material, Journal())
    assert candidate.task.evaluation(model, ROWS, material).metrics["rouge1"] > 0.9
    assert lessons.teach(model, material).is_empty()
    assert not [pin for pin in pack(model, candidate.task, tmp_path).requirements if "torch" in pin or "gensim" in pin]
