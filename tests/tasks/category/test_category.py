import math
import warnings

import numpy as np
import polars as pl
import pytest
import torch
from scipy import sparse

from skuflow.models.category.bilstm import BiLstm, Shape, content_words
from skuflow.models.category.grams import outline, styles, tail
from skuflow.tasks.category import fit_linear
from skuflow.tasks.category.fit_bilstm import icf, idf
from skuflow.tasks.category.metrics import Majority, evaluate
from skuflow.tasks.category.settings import LinearSettings
from skuflow.tasks.task import Material
from skuflow.text.fold import folded_codes
from skuflow.training.journal import Journal

ROWS = pl.DataFrame(
    {"title": ["apple手机壳", "华为手机", "小米手机", "东北大米"], "category": ["数码$^", "数码$^", "数码$^", "粮油"]}
)
MATERIAL = Material(train=ROWS, dev=ROWS, options=None)


def test_metrics_match_values_worked_out_on_paper():
    result = evaluate(Majority(MATERIAL), ROWS, MATERIAL)
    expected = {"accuracy": 3 / 4, "macro_f1": 3 / 7, "weighted_f1": 9 / 14, "f1/数码$^": 6 / 7, "f1/粮油": 0}
    assert result.metrics == pytest.approx(expected)
    assert result.tables["worst_errors"]["title"].to_list() == ["东北大米"]


def test_the_confusion_matrix_has_a_glyph_for_every_character(tmp_path):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        evaluate(Majority(MATERIAL), ROWS, MATERIAL).figures["confusion_matrix"]().savefig(tmp_path / "matrix.png")
    assert (tmp_path / "matrix.png").stat().st_size > 5000


def test_icf_favours_a_word_of_one_category_where_idf_sees_no_difference():
    titles, labels = [[2, 3], [2], [3], [4]], np.array([0, 0, 1, 1])
    assert idf(titles, 5) == pytest.approx([0, 0, math.log(2), math.log(2), math.log(4)])
    assert icf(titles, labels, 5) == pytest.approx([0, 0, math.log(2.4), math.log(1.2), math.log(2.4)])


def test_stop_words_and_punctuation_are_dropped():
    assert content_words("【新款】宝宝的 奶瓶") == ["新款", "宝宝", "奶瓶"]


def test_an_outline_does_not_run_into_the_next_title():
    signs, lengths = outline(folded_codes(["500ML生抽*2", "9"]))
    assert lengths.tolist() == [6, 2]
    assert "".join(map(chr, np.delete(signs, [5, 7]))) == "0a一*00"


def test_a_tail_skips_sizes_and_may_be_empty():
    codes, lengths = tail(folded_codes(["海天特级生抽500ml", "A4", "米"]))
    assert ("".join(map(chr, codes)), lengths.tolist()) == ("级生抽米", [3, 0, 1])


def test_a_title_has_one_of_four_styles():
    titles = ["500g" + "生抽" * 8, "500g生抽", "A4", "生抽500g", "生抽"]
    assert styles(folded_codes(titles)).tolist() == [0, 1, 1, 2, 3]


def test_a_word_may_point_to_another_class_in_each_style():
    filed = {"{}g蜂蜜": "冲调", "蜂蜜{}g": "粮油", "{}g芝麻": "粮油", "芝麻{}g": "冲调"}
    rows = pl.DataFrame(
        [(title.format(size), category) for title, category in filed.items() for size in range(10, 20)],
        schema=["title", "category"],
        orient="row",
    )
    settings = LinearSettings(longest_gram=1, style_weight=1)
    model = fit_linear.fit(Material(train=rows, dev=rows, options=None), settings, Journal())
    unseen = pl.DataFrame({"title": [title.format(750) for title in filed]})
    assert model.predict(unseen)["category"].to_list() == list(filed.values())


def test_purity_is_the_smoothed_share_of_an_n_grams_commonest_class():
    rows = sparse.csr_array([[0, 0.3, 0.7, 0], [0, 0.2, 0.1, 0], [0, 0, 0.9, 0.4]])
    assert fit_linear.purity(rows, np.array([0, 0, 1])) == pytest.approx([0, 2 / 2.5, 2 / 3.5, 1 / 1.5])


def test_script_and_width_do_not_change_the_prediction():
    model = fit_linear.fit(MATERIAL, LinearSettings(outline_weight=0.3, tail_weight=0.3), Journal())
    output = model.predict(pl.DataFrame({"title": ["ＡＰＰＬＥ手機殼", "apple手机壳", "东北大米"]}))
    assert output.row(0) == output.row(1)
    assert output["category"].to_list() == ["数码$^", "数码$^", "粮油"]


@pytest.mark.parametrize("pooling", ["last", "learned", "tfidf", "icf"])
def test_every_weight_gets_a_gradient(pooling):
    network = BiLstm(
        Shape(pooling=pooling, vocabulary_size=6, embedding_size=4, hidden_size=3, dropout=0, classes=["a", "b"])
    )
    network(torch.tensor([[2, 3, 4], [5, 2, 0]])).square().sum().backward()
    assert all(weight.grad.abs().sum() > 0 for weight in network.parameters())
