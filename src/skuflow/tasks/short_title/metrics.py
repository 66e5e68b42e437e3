"""How good short titles are, on each slice."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt
import polars as pl
from sacrebleu.metrics.bleu import BLEU

from skuflow.models.predictor import Predicts
from skuflow.models.short_title.rules import Truncation
from skuflow.tasks.evaluation import Evaluation, Guard, Indices, mean_of
from skuflow.tasks.short_title.rouge import Variant, rouge
from skuflow.tasks.short_title.slices import slices
from skuflow.tasks.task import Material
from skuflow.text.brands import spellings
from skuflow.text.fold import identity
from skuflow.text.width import width

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INPUTS = ("title", "brand", "commodity")
VARIANTS: tuple[Variant, ...] = ("1", "2", "L")
THRESHOLDS = [step / 20 for step in range(1, 20)]


def evaluate(model: Predicts, rows: pl.DataFrame, material: Material) -> Evaluation:
    references, bleu, limit = rows["short_title"].to_list(), BLEU(tokenize="zh"), material.options.width
    branded, named = _named(rows["brand"]), _named(rows["commodity"])
    metrics: dict[str, float] = {}
    f1: dict[str, npt.NDArray[np.float64]] = {}
    guards, outputs = {}, {}
    parts = slices(rows)
    # In one call, so that a teacher's encoder reads once what the slices share.
    shortened = model.predict(pl.concat(part.select(INPUTS) for part in parts.values()))["short_title"].fill_null("")
    for number, (name, part) in enumerate(parts.items()):
        written = outputs[name] = shortened.slice(number * rows.height, rows.height)
        # A champion that was made for a greater width earns nothing where it overflows today's.
        served = pl.Series([text * _fits(text, cell, limit) for text, cell in zip(written, part["brand"], strict=True)])
        for variant in VARIANTS:
            values = rouge(served, references, variant)
            f1[f"{variant}/{name}"] = values[:, 2]
            for suffix, mean in zip(("_precision", "_recall", ""), values.mean(0), strict=True):
                metrics[f"rouge{variant}{suffix}/{name}"] = float(mean)
        metrics[f"bleu/{name}"] = min(bleu.corpus_score(served.to_list(), [references]).score / 100, 1.0)
        if len(named):
            metrics[f"commodity_retention/{name}"] = float(holds(served, rows["commodity"])[named].mean())
        if len(branded):
            kept = holds(served, part["true_brand"])
            metrics[f"brand_error/{name}"] = float((~kept[branded]).mean())
            guards[f"brand_kept/{name}"] = Guard(branded, mean_of(kept))
        if len(branded) and hasattr(model, "unguarded"):
            own = model.unguarded(part[branded].select(INPUTS))
            metrics[f"unguarded_brand_error/{name}"] = float((~holds(own, part["true_brand"].gather(branded))).mean())

    means = {f"rouge{variant}": (f1[f"{variant}/given"] + f1[f"{variant}/title_only"]) / 2 for variant in VARIANTS}
    examples = rows.select(
        *INPUTS,
        reference="short_title",
        **outputs,
        truncation=pl.Series(Truncation(limit).unguarded(rows)),
        rouge1=pl.Series(means["rouge1"]).round(3),
    )
    tables = {"examples": examples.sample(min(50, rows.height), seed=0), "worst": examples.sort("rouge1").head(50)}
    figures = {"slices": partial(_plot_slices, metrics, list(outputs))}
    if hasattr(model, "at_thresholds"):
        tables["thresholds"] = threshold_curve(model, parts["title_only"])
        figures["thresholds"] = partial(_plot_thresholds, tables["thresholds"])
    return Evaluation(
        metrics={name: float(values.mean()) for name, values in means.items()} | metrics,
        scorers={name: mean_of(values) for name, values in means.items()},
        guards=guards,
        tables=tables,
        figures=figures,
        notes={"bleu_signature": str(bleu.get_signature())},
    )


def holds(outputs: Iterable[str], cells: Iterable[str | None]) -> npt.NDArray[np.bool_]:
    """Whether each output has one of its cell's spellings whole."""
    pairs = zip(map(identity, outputs), map(spellings, cells), strict=True)
    return np.array([any(identity(name) in output for name in names) for output, names in pairs], np.bool_)


def threshold_curve(model: Any, rows: pl.DataFrame) -> pl.DataFrame:
    """ROUGE-1 at each threshold of a model that keeps or drops words (ERS-NET's figure 3)."""
    outputs = model.at_thresholds(rows.select(INPUTS), THRESHOLDS)
    values = np.array([rouge(output, rows["short_title"]).mean(0) for output in outputs])
    return pl.DataFrame(values, schema=["precision", "recall", "f1"]).insert_column(
        0, pl.Series("threshold", THRESHOLDS)
    )


def _fits(output: str, brand: str | None, limit: float) -> bool:
    return width(output) <= limit or identity(output) in map(identity, spellings(brand))


def _named(cells: pl.Series) -> Indices:
    return np.flatnonzero([bool(spellings(cell)) for cell in cells])


def _plot_slices(metrics: dict[str, float], names: list[str]) -> "Figure":
    from skuflow.tasks.plots import new_figure

    figure, axes = new_figure("Short titles on each slice")
    shown = [name for name in ("rouge1", "rouge2", "rougeL", "bleu", "brand_error") if f"{name}/given" in metrics]
    for at, name in enumerate(names):
        heights = [100 * metrics[f"{metric}/{name}"] for metric in shown]
        axes.bar_label(axes.bar(np.arange(len(shown)) + at * 0.28, heights, 0.27, label=name), fmt="%.1f", fontsize=8)
    axes.set_xticks(np.arange(len(shown)) + 0.14 * (len(names) - 1), shown)
    axes.legend(frameon=False)
    return figure


def _plot_thresholds(curve: pl.DataFrame) -> "Figure":
    from skuflow.tasks.plots import new_figure

    figure, axes = new_figure("ROUGE-1 from the title alone, by threshold")
    for name in curve.columns[1:]:
        axes.plot(curve["threshold"], curve[name], label=name)
    axes.set_xlabel("Keep a word whose probability is above")
    axes.legend(frameon=False)
    return figure
