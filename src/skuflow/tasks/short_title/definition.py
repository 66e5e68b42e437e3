"""The short-title task."""

import polars as pl

from skuflow.data.kind import Kind, Rule
from skuflow.tasks.short_title import two_tabs
from skuflow.tasks.short_title.settings import (
    EntityTaggerSettings,
    FastSettings,
    Options,
    PointerSettings,
    RuleSettings,
    TaggerSettings,
    TeacherSettings,
)
from skuflow.tasks.task import Architecture, Task
from skuflow.text.brands import PLACEHOLDER


def _characters(*columns: str) -> pl.Expr:
    text = pl.concat_str(columns, ignore_nulls=True).str.normalize("NFKC").str.to_lowercase()
    return text.str.extract_all(r"[\p{L}\p{N}]")


_SHORT, _SOURCE = _characters("short_title"), _characters("title", "brand", "commodity")


def _brand_retention() -> pl.Expr:
    brand, output = pl.col("brand").str.to_lowercase(), pl.col("short_title").str.to_lowercase()
    names = brand.str.extract_all(r"[^/／|()（）\s]+")
    kept = [output.str.contains(name, literal=True) for name in (names.list.first(), names.list.last())]
    return pl.when(~brand.str.contains(f"^(?:{PLACEHOLDER.pattern})$")).then(pl.any_horizontal(kept))


TASK = Task(
    kind=Kind(
        name="short_title",
        text="title",
        labels={"short_title": pl.String()},
        optional=("brand", "commodity"),
        parsers=(two_tabs.parse,),
        rules=(
            Rule("the short title is longer than the text that it shortens", _SHORT.list.len() <= _SOURCE.list.len()),
            Rule(
                "most of the short title is not copied from the title, the brand or the commodity",
                2 * _SHORT.list.set_difference(_SOURCE).list.len() < _SHORT.list.n_unique(),
            ),
        ),
        several_labels=True,
    ),
    summary="Shortens a product title to one line of a phone, in the title's own words and with its brand.",
    inputs=("title", "brand", "commodity"),
    outputs={"short_title": pl.String()},
    options=Options,
    architectures={
        "rule": Architecture(
            settings=RuleSettings,
            fit="skuflow.tasks.short_title.fit_rules:fit",
            summary="The title's leading words, or its best words by TextRank. It learns nothing.",
        ),
        "tagger": Architecture(
            settings=TaggerSettings,
            fit="skuflow.tasks.short_title.fit_tagger:fit",
            summary="Keeps or drops each jieba word: ERS-NET, plain self-attention or LSTM-Del.",
        ),
        "entity_tagger": Architecture(
            settings=EntityTaggerSettings,
            fit="skuflow.tasks.short_title.fit_tagger:fit",
            summary="ERS-NET, taught to keep only the few words whose entities weigh most.",
            needs=("entities",),
        ),
        "pointer": Architecture(
            settings=PointerSettings,
            fit="skuflow.tasks.short_title.fit_pointer:fit",
            summary="An LSTM decoder that can only copy: MS-Pointer, Ptr-Net or Ptr-Concat.",
        ),
        "fast": Architecture(
            settings=FastSettings,
            fit="skuflow.tasks.short_title.fit_fast:fit",
            summary="A small 8-bit character network that finds the brand and commodity, and picks and orders words.",
            uses=("corpus", "brands", "products"),
        ),
        "teacher": Architecture(
            settings=TeacherSettings,
            fit="skuflow.tasks.short_title.fit_teacher:fit",
            summary="The fast network's heads on a pretrained encoder, averaged with a committee of fast networks.",
            uses=("corpus", "queries", "brands", "products"),
        ),
    },
    signals={"brand retention": _brand_retention(), "characters a short title": pl.col("short_title").str.len_chars()},
    teach="skuflow.tasks.short_title.lessons:teach",
    metric="rouge1",
    evaluate="skuflow.tasks.short_title.metrics:evaluate",
    trivial="skuflow.tasks.short_title.fit_rules:trivial",
)
