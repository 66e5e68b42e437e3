"""What a teacher answers on unlabelled text, and those answers as a student's examples."""

import numpy as np
import polars as pl

from skuflow.models.short_title.guarantee import Values
from skuflow.models.short_title.heads import HEADS, IS_BRAND, IS_COMMODITY, HeadsShortener
from skuflow.models.short_title.listings import Listings, without_columns
from skuflow.tasks.short_title.targets import Encode, Example
from skuflow.tasks.task import Material

_LESSON_SIZE = 3_000_000
_QUERIES_A_TITLE = 4


def teach(teacher: HeadsShortener, material: Material) -> pl.DataFrame:
    """`answers` from each title alone, and with the names that are found in it as given."""

    def answers(model: HeadsShortener, rows: pl.DataFrame) -> list[Values]:
        listings = Listings.of(rows, material.options.width)
        return np.split(model.answers(listings, roughly=True).T, listings.offsets[1:])

    parts = [pl.DataFrame(schema=dict.fromkeys(["title", "brand", "commodity"], pl.String) | {"answers": pl.Binary})]
    for some in unlabelled(material, getattr(teacher, "lesson_size", _LESSON_SIZE)).iter_slices(4096):
        alone = without_columns(some)
        found = answers(getattr(teacher, "committee", teacher), alone)
        named = alone.with_columns(
            pl.Series(name, map(_surest, some["title"], (values[:, head] for values in found)), pl.String)
            for name, head in (("brand", IS_BRAND), ("commodity", IS_COMMODITY))
        )
        rows = pl.concat([alone, named]).sort("title", maintain_order=True)
        parts.append(rows.with_columns(answers=pl.Series([a.astype("<f2").tobytes() for a in answers(teacher, rows)])))
    return pl.concat(parts)


def unlabelled(material: Material, size: int) -> pl.DataFrame:
    """At most `size` characters as a `title` column: the corpus, and then queries made to look like titles.

    A title names its goods several times over, so the queries that are joined are those that end alike.
    """
    queries = material.extra("queries")["query"].unique().sort().shuffle(seed=0).to_frame()
    alike = queries.sort(pl.col("query").str.tail(2), maintain_order=True)
    joined = alike.group_by(pl.int_range(pl.len()) // _QUERIES_A_TITLE, maintain_order=True).agg(
        title=pl.col("query").str.join("")
    )
    titles = pl.concat(rows["title"].shuffle(seed=0) for rows in (material.extra("corpus"), joined))
    titles = titles.filter(~titles.is_in(material.train["title"].implode())).unique(maintain_order=True)
    return titles.filter(titles.str.len_chars().cum_sum() <= size).to_frame()


def _surest(title: str, chances: Values) -> str | None:
    start = end = int(chances.argmax())
    while start > 0 and chances[start - 1] > 0.5:
        start -= 1
    while end < len(title) and chances[end] > 0.5:
        end += 1
    return title[start:end].strip() or None


def taught_examples(lessons: pl.DataFrame, encode: Encode, limit: float) -> list[Example]:
    listings = Listings.of(lessons, limit)
    pairs = zip(np.split(encode(listings), listings.offsets[1:]), lessons["answers"], strict=True)
    return [Example(ids, np.frombuffer(data, "<f2").reshape(-1, HEADS).astype(np.float32)) for ids, data in pairs]
