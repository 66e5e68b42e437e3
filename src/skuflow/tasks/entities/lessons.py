"""What a teacher makes of titles, in the form that a student's outputs have."""

import numpy as np
import numpy.typing as npt
import polars as pl

from skuflow.models.characters.trie import Numbers
from skuflow.models.predictor import Predicts
from skuflow.tasks.entities.labels import tag_set
from skuflow.tasks.task import Material
from skuflow.text.fold import folded_codes

Targets = npt.NDArray[np.uint8]
"""(characters, 2 + types) probabilities out of 255: of continuing an entity, of no type, and of each type."""

_LESSON_SIZE = 2_000_000
_LABELLED_SHARE = 0.25
_MOST_CONSIDERED = 250_000
_QUERIES_A_TITLE = 4
_TITLES_AT_ONCE = 4096


def teach(teacher: Predicts, material: Material) -> pl.DataFrame:
    """`title` and its `targets`, flattened. A teacher that gives no probabilities is taken at its word.

    It reads the labelled titles too: they are the most like what is to come, and its doubts temper their labels' noise.
    """
    size = getattr(teacher, "lesson_size", _LESSON_SIZE)
    labelled = material.train.select("title").sample(fraction=1, shuffle=True, seed=0)
    labelled = labelled.filter(pl.col("title").str.len_chars().cum_sum() <= size * _LABELLED_SHARE)
    titles = pl.concat([labelled, unlabelled(material, size)])
    titles = titles.sort(pl.col("title").str.len_chars(), maintain_order=True)
    tags, parts = tag_set(material), [pl.DataFrame(schema={"title": pl.String, "targets": pl.Binary})]
    for rows in titles.iter_slices(_TITLES_AT_ONCE):
        lengths = rows["title"].str.len_chars().to_numpy()
        if hasattr(teacher, "tag_probabilities"):
            targets = soft_targets(teacher.tag_probabilities(rows["title"]))
        else:
            found = map(tags.encode, lengths, teacher.predict(rows)["entities"].to_list())
            targets = hard_targets(np.concatenate(list(found)), len(tags))
        cells = [part.tobytes() for part in np.split(targets, np.cumsum(lengths)[:-1])]
        parts.append(rows.with_columns(targets=pl.Series(cells)))
    return pl.concat(parts)


def soft_targets(tags: npt.NDArray[np.float32]) -> Targets:
    """From (characters, tags) probabilities."""
    begins, insides = tags[:, 1::2], tags[:, 2::2]
    targets: Targets = np.rint(255 * np.column_stack([insides.sum(1), tags[:, 0], begins + insides])).astype(np.uint8)
    return targets


def hard_targets(tags: Numbers, count: int) -> Targets:
    return soft_targets(np.eye(count, dtype=np.float32))[tags]


def unlabelled(material: Material, size: int) -> pl.DataFrame:
    """About `size` characters of the most instructive text, as a `title` column.

    A query log names far more kinds of goods than a corpus of its size does. Queries are joined to look like titles.
    """
    known = material.train["title"]
    sources = [material.extra("corpus")["title"], material.extra("queries")["query"]]
    distinct = [texts.filter(~texts.is_in(known.implode())).unique().sort() for texts in sources]
    samples = [texts.sample(min(len(texts), _MOST_CONSIDERED), seed=0) for texts in distinct]
    pool = pl.DataFrame({"title": pl.concat(samples)}).with_columns(query=pl.int_range(pl.len()) >= len(samples[0]))
    if pool.is_empty():
        return pool.select("title")
    pool = pool[np.random.default_rng(0).permutation(pool.height)]
    ranked = pool.with_row_index()[np.argsort(-_worth(known.to_list(), pool["title"].to_list()), kind="stable")]
    chosen = ranked.filter(pl.col("title").str.len_chars().cum_sum() <= size).sort("index")
    line = pl.when("query").then(-1 - pl.col("query").cum_sum().cast(pl.Int64) // _QUERIES_A_TITLE).otherwise("index")
    titles = chosen.group_by(line=line, maintain_order=True).agg(pl.col("title").str.join(""))
    return titles.select("title")


def _worth(known: list[str], texts: list[str]) -> npt.NDArray[np.float64]:
    """High for a text whose characters are like those of the `known` titles, and whose bigrams are new."""
    codes, lengths = folded_codes(known + texts)
    firsts, lengths = (np.cumsum(lengths) - lengths)[len(known) :], lengths[len(known) :]
    own, other = (np.bincount(part, minlength=codes.max() + 1) + 0.5 for part in np.split(codes, firsts[:1]))
    likeness = np.log(own / other)[codes]
    bigrams = pl.DataFrame({"bigram": codes.astype(np.int64) << 32 | np.roll(codes, -1)})
    novelty = (
        bigrams.select(((pl.len() > 1) / (1 + pl.int_range(pl.len())).sqrt()).over("bigram")).to_series().to_numpy()
    )
    worth: npt.NDArray[np.float64] = np.add.reduceat(likeness, firsts) / lengths
    return worth + np.log(np.add.reduceat(novelty, firsts) / lengths + 1e-3)
