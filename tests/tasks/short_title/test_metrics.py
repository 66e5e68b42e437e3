"""Each expected value is worked out in the comment beside it."""

import math
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from skuflow.models.short_title.rules import Truncation
from skuflow.tasks.short_title.metrics import evaluate
from skuflow.tasks.short_title.rouge import rouge, units
from skuflow.tasks.short_title.settings import Options
from skuflow.tasks.short_title.slices import slices
from skuflow.tasks.task import Material
from skuflow.text.brands import spellings
from skuflow.text.fold import identity

ROWS = pl.DataFrame(
    [
        ("夏季新款宽松百搭男士森马纯棉短袖", "森马纯棉短袖", "Semir/森马", "短袖"),
        ("华为智能手机", "华为手机", "华为", "手机"),
        ("加厚收纳箱", "加厚收纳箱", "其他", "收纳箱"),
    ],
    schema=["title", "short_title", "brand", "commodity"],
    orient="row",
)


def evaluated(model, rows=ROWS, width=10):
    return evaluate(model, rows, Material(train=rows, dev=rows, options=Options(width=width)))


def writing(*outputs):
    return SimpleNamespace(predict=lambda rows: pl.DataFrame({"short_title": outputs * (len(rows) // len(outputs))}))


def test_units_are_ascii_runs_and_other_characters():
    assert units("华为Mate60 Pro+手机") == ["华", "为", "mate60", "pro", "+", "手", "机"]


@pytest.mark.parametrize("variant", ["1", "2", "L"])
@pytest.mark.parametrize("text", ["纯棉短袖", "手机壳", "伞", "iPhone15"])
def test_a_text_against_itself_scores_one(text, variant):
    assert rouge([text], [text], variant).tolist() == [[1, 1, 1]]


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ("1", [4 / 5, 4 / 6, 8 / 11]),  # 手 机 华 为 of 5 units and of 6
        ("2", [2 / 4, 2 / 5, 4 / 9]),  # 手机 and 华为 of 4 pairs and of 5
        ("L", [2 / 5, 2 / 6, 4 / 11]),  # only one of them, since they changed places
    ],
)
def test_rouge(variant, expected):
    assert rouge(["手机华为P40"], ["华为p30手机壳"], variant)[0] == pytest.approx(expected)


def test_a_repeated_unit_counts_once_and_no_output_scores_nothing():
    assert rouge(["手手手机", None], ["手机", "手机"]) == pytest.approx(np.array([[2 / 4, 1, 4 / 6], [0, 0, 0]]))


def test_bleu():
    evaluation = evaluated(writing("森马纯棉短裤"), ROWS[0])
    # 5 of 6 characters, 4 of 5 pairs, 3 of 4 and 2 of 3, at equal length.
    assert evaluation.metrics["bleu/given"] == pytest.approx((5 / 6 * 4 / 5 * 3 / 4 * 2 / 3) ** (1 / 4))
    assert "tok:zh" in evaluation.notes["bleu_signature"]


def test_brand_errors_count_only_rows_with_a_brand_and_any_whole_spelling_will_do():
    evaluation = evaluated(writing("SEMIR短袖", "华手机", "加厚"))
    assert evaluation.metrics["brand_error/given"] == 1 / 2
    assert evaluation.metrics["commodity_retention/given"] == pytest.approx(2 / 3)


def test_each_slice_guards_the_served_brand_on_the_rows_with_one():
    evaluation = evaluated(Truncation(10))
    scores = {name: guard.score(guard.rows) for name, guard in evaluation.guards.items()}
    # From the title alone, the first row is full before its brand.
    assert scores == {"brand_kept/given": 1, "brand_kept/title_only": 0.5, "brand_kept/respelled": 1}
    assert all(guard.rows.tolist() == [0, 1] for guard in evaluation.guards.values())
    assert evaluation.metrics["unguarded_brand_error/given"] == 0.5


def test_the_gate_metric_is_the_mean_with_and_without_the_columns():
    evaluation = evaluated(Truncation(10))
    given, alone = evaluation.metrics["rouge1/given"], evaluation.metrics["rouge1/title_only"]
    assert alone == pytest.approx((0 + 8 / 10 + 1) / 3)
    assert given == pytest.approx((8 / 16 + 8 / 10 + 1) / 3)  # 森马夏季新款宽松短袖
    assert (
        evaluation.metrics["rouge1"] == evaluation.scorers["rouge1"](np.arange(3)) == pytest.approx((given + alone) / 2)
    )
    assert {"title", "reference", "given", "title_only", "truncation"} <= set(evaluation.tables["examples"].columns)
    assert evaluation.figures["slices"]().axes


def test_an_output_wider_than_todays_width_scores_nothing():
    assert evaluated(writing(*ROWS["short_title"]), width=5).metrics["rouge1"] == pytest.approx(2 / 3)


def test_rows_without_brands_have_no_guard_and_no_nan():
    evaluation = evaluated(
        Truncation(10), ROWS.with_columns(pl.lit(None, pl.String).alias(c) for c in ROWS.columns[2:])
    )
    assert not evaluation.guards
    assert all(map(math.isfinite, evaluation.metrics.values()))


def test_no_respelled_brand_is_spelled_as_in_its_title():
    rows = pl.DataFrame({"brand": ["华为", "vivo"] * 20}).with_columns(
        title=pl.format("{}手机{}", "brand", pl.int_range(40)), commodity=pl.lit("手机")
    )
    respelled = slices(rows)["respelled"]
    for (title, cell), brand in zip(respelled.select("title", "brand").iter_rows(), rows["brand"], strict=True):
        assert cell not in title
        assert identity(brand) in map(identity, spellings(cell))
