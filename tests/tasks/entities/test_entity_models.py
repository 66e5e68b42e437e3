import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from skuflow.errors import SettingsError
from skuflow.models.bundle import load_bundle
from skuflow.models.entities.student import decode
from skuflow.pipeline.params import load_params
from skuflow.registry.packing import pack
from skuflow.tasks.entities.definition import TASK
from skuflow.tasks.entities.lessons import teach, unlabelled
from skuflow.text.fold import fold
from skuflow.training.journal import Journal
from tests.specimens.entities import MARKED, changes, labelled, material, tiny_encoder

PARAMS = load_params(Path(__file__).parents[3] / "params.yaml")


def fit(name, folder, rows=None, **more):
    return PARAMS.candidate("entities", name, changes(name, folder) | more).fit(rows or material(), Journal())


def found(model, *titles):
    return model.predict(pl.DataFrame({"title": titles}))["entities"].to_list()


@pytest.fixture(scope="module", params=["crf", "student_alone", "published"])
def model(request, tmp_path_factory):
    return fit(request.param, tmp_path_factory.mktemp("encoder"))


def test_spans_cover_the_title_s_own_characters(model):
    titles = ["华为  Mate60 手机", "🔥华为手机", "σπδ耳机", "5㎏Ⅲ℃大米"]
    for title, entities in zip(titles, found(model, *titles), strict=True):
        assert [title[entity["start"] : entity["end"]] for entity in entities] == [e["text"] for e in entities]
    assert {"start": 3, "end": 5, "type": "product", "text": "手机"} in found(model, "🔥华为手机")[0]


def test_width_case_and_script_change_only_the_copied_text(model):
    expected = labelled("[ＡＰＰＬＥ:brand][手機殼:product]防摔", "[apple:brand][手机壳:product]防摔")
    assert found(model, *expected["title"]) == expected["entities"].to_list()


def test_two_entities_in_one_run_of_letters_and_digits(model):
    assert [entity["text"] for entity in found(model, "iPhone15128G")[0]] == ["iPhone15", "128G"]


def test_a_title_alone_and_beside_a_much_longer_one(model):
    titles = ["小米耳机", "新款华为手机" * 9]
    assert found(model, *titles, "降噪华为耳机" * 160)[:2] == [found(model, title)[0] for title in titles]


def test_it_names_its_brand_and_product_types(model):
    assert model.roles == {"brand": "brand", "product": "product"}


@pytest.mark.parametrize("family", ["bert", "roformer"])
def test_a_title_longer_than_the_window_has_entities_in_its_tail_and_the_bundle_needs_no_encoder(tmp_path, family):
    rows = labelled(*MARKED, "包邮防摔" * 6 + "[小米:brand][耳机:product]")
    encoder = tiny_encoder(tmp_path / "own", family, window=20)
    model = fit("published", tmp_path, replace(material(), train=rows, dev=rows), encoder=encoder, fgm=0)
    assert model.network.encoder.model.config.model_type == family
    pack(model, TASK, tmp_path / "bundle")
    shutil.rmtree(encoder)
    long = labelled("包邮防摔" * 30 + "[小米:brand][耳机:product]")
    assert found(load_bundle(tmp_path / "bundle"), *long["title"]) == long["entities"].to_list()


def test_an_encoder_that_cannot_be_loaded_is_a_settings_error(tmp_path):
    with pytest.raises(SettingsError, match="could not be loaded"):
        fit("published", tmp_path, encoder=str(tmp_path))


def test_a_bound_on_characters_lowers_the_epochs(tmp_path):
    size = material().train["title"].str.len_chars().sum()
    for bound, epochs in [(size * 2 + 5, 2), (size // 2, 1)]:
        journal, settings = Journal(), changes("idcnn_crf", tmp_path) | {"max_characters": bound}
        PARAMS.candidate("entities", "idcnn_crf", settings).fit(material(), journal)
        assert len(journal.curves["loss"]) == epochs


def test_lessons_hold_the_teacher_s_entities(model):
    lessons = teach(model, replace(material(), extras={"corpus": pl.DataFrame({"title": ["華為降噪耳机新款"]})}))
    targets = np.frombuffer(lessons.filter(title="華為降噪耳机新款")["targets"].item(), np.uint8).reshape(8, -1)
    assert (targets[:, 0] > 127).tolist() == [0, 1, 0, 0, 0, 1, 0, 0]
    assert targets[:, 1:].argmax(1).tolist() == [1, 1, 0, 0, 3, 3, 0, 0]


def test_a_teacher_reads_the_labelled_titles_too_up_to_a_quarter_of_its_lesson(tmp_path):
    rows, teacher = replace(material(), extras={}), fit("crf", tmp_path)
    assert sorted(teach(teacher, rows)["title"]) == sorted(rows.train["title"])
    teacher.lesson_size = 60
    assert 0 < teach(teacher, rows)["title"].str.len_chars().sum() <= 15


def test_unlabelled_text_fits_its_size_joins_queries_and_leaves_out_training_titles():
    corpus = pl.DataFrame({"title": ["包邮防摔", "华为耳机", "华为耳机"]})
    rows = replace(material(), extras={"corpus": corpus, "queries": pl.DataFrame({"query": ["手机", "大米"]})})
    assert set(unlabelled(rows, 99)["title"]) in ({"华为耳机", "手机大米"}, {"华为耳机", "大米手机"})
    assert 0 < unlabelled(rows, 5)["title"].str.len_chars().sum() <= 5


def test_a_student_learns_what_only_its_teacher_knows(tmp_path):
    extra = labelled(*(f"{start}[牙膏:product]" for start in ("新款", "包邮", "防摔", "降噪")))
    teacher = fit("crf", tmp_path, replace(material(), train=pl.concat([material().train, extra])))
    rows = replace(material(), dev=extra, extras={"corpus": extra.select("title")})
    student = fit("student_alone", tmp_path, replace(rows, taught=teach(teacher, rows)))
    assert [fold(entity["text"]) for entity in found(student, "新款牙膏")[0]] == ["牙膏"]
    assert not [pin for pin in pack(student, TASK, tmp_path).requirements if pin.startswith(("torch", "transformers"))]


def test_a_piece_is_an_entity_when_its_probabilities_multiply_past_the_threshold():
    scores = np.log(np.array([[9, 1, 4], [3, 1, 4], [1 / 9, 9, 1]], np.float32))  # 0.75 x 0.9 x 0.8 = 0.54
    assert decode(scores, np.array([3]), 0.53).tolist() == [1, 2, 0]
    assert decode(scores, np.array([3]), 0.55).tolist() == [0, 0, 0]
    assert decode(scores, np.array([1, 2]), 0.53).tolist() == [1, 1, 0]
