"""Whether a batch of titles, and what a model makes of them, differs from what came before."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import chdtrc

from skuflow.tasks.task import Task
from skuflow.text.fold import fold
from skuflow.text.segment import words

SAMPLE = 5000
KNOWN = "drift_known.parquet"
REFERENCE = "drift_reference.parquet"
_SIGNIFICANCE = 0.001


@dataclass(frozen=True)
class Finding:
    task: str
    against: str
    signal: str
    index: float
    """The population stability index."""
    drifted: bool
    before: str
    now: str


def known_tokens(titles: pl.Series) -> pl.DataFrame:
    """The characters and words of the training titles."""
    tokens = {token for title in titles for token in (*fold(title), *words(title))}
    return pl.DataFrame({"token": sorted(tokens)}, {"token": pl.String})


def signals(scored: pl.DataFrame, task: Task, known: pl.DataFrame) -> pl.DataFrame:
    """One column for each signal and one row for each scored row."""
    tokens, titles = set(known["token"]), scored["title"].to_list()

    def unknown(parts: list[str] | str) -> float:
        return (len(parts) - sum(map(tokens.__contains__, parts))) / len(parts)

    text: dict[str, pl.Series | pl.Expr] = {
        "unknown characters": pl.Series([unknown(fold(title)) for title in titles], dtype=pl.Float64),
        "unknown words": pl.Series([unknown(words(title)) for title in titles], dtype=pl.Float64),
        "title length": pl.col("title").str.len_chars(),
    }
    return scored.select(**text, **task.signals)


def compare(before: pl.DataFrame, now: pl.DataFrame, task: str, against: str, threshold: float) -> list[Finding]:
    """A signal has drifted when its index passes the threshold and chance cannot explain the difference."""
    findings = []
    for name in (name for name in now.columns if name in before.columns):
        old, new = before[name].drop_nulls(), now[name].drop_nulls()
        if old.is_empty() or new.is_empty():
            continue
        bins = _bins(pl.concat([old, new], how="vertical"))
        counts = np.array([np.bincount(part, minlength=bins.max() + 1) for part in np.split(bins, [len(old)])]) + 0.5
        shares = counts / counts.sum(1, keepdims=True)
        index = float(((shares[1] - shares[0]) * np.log(shares[1] / shares[0])).sum())
        expected = np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
        chance = chdtrc(max(counts.shape[1] - 1, 1), ((counts - expected) ** 2 / expected).sum())
        drifted = bool(index > threshold and chance < _SIGNIFICANCE)
        findings.append(Finding(task, against, name, round(index, 3), drifted, _summary(old), _summary(new)))
    return findings


def _bins(values: pl.Series) -> np.ndarray:
    """Tenths for numbers; for names, the twenty commonest and one bin for the rest."""
    if values.dtype == pl.String:
        common = values.rename("value").value_counts().sort("count", "value", descending=True)["value"].head(20)
        places = values.replace_strict(common, range(len(common)), default=len(common)).to_numpy()
    else:
        numbers = values.cast(pl.Float64).to_numpy()
        edges = np.unique(np.quantile(numbers, np.linspace(0.1, 0.9, 9)))
        # A value on an edge gets a bin of its own where it is common, as 0 unknown words and 1 for "kept" are.
        places = np.searchsorted(edges, numbers, "right") * 2
        places -= np.isin(numbers, [edge for edge in edges if (numbers == edge).mean() > 0.1])
    return np.unique(places, return_inverse=True)[1]


def _summary(values: pl.Series) -> str:
    if values.dtype == pl.String:
        name = values.mode().sort()[0]
        return f"{(values == name).to_numpy().mean():.0%} {name}"
    return f"mean {values.cast(pl.Float64).to_numpy().mean():.3g}"
