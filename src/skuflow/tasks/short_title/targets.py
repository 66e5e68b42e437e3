"""What the five heads should answer, from labelled rows, and the loss that teaches it."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from skuflow.models.characters.features import Ids
from skuflow.models.short_title.alignment import occurrences, places
from skuflow.models.short_title.guarantee import Values
from skuflow.models.short_title.heads import HEADS, IS_BRAND, IS_COMMODITY, JOIN, KEEP, PLACE
from skuflow.models.short_title.listings import Listings, without_columns
from skuflow.tasks.short_title.variation import Variation
from skuflow.text.brands import spellings
from skuflow.text.fold import fold
from skuflow.training.loop import Lesson

Encode = Callable[[Listings], Ids]
_WEIGHTS = (1.0, 1.5, 0.5, 0.3, 2.0)


class Example(NamedTuple):
    ids: Ids
    targets: Values
    """(characters, heads); NaN where the answer is not known."""


Group = tuple[Example, ...]
"""Examples that share a batch, so that a teacher's encoder reads their title once."""


def labelled(rows: pl.DataFrame, shown: pl.DataFrame, encode: Encode, limit: float) -> list[Example]:
    """The lessons of `rows`, for a network that reads them as they are in `shown`."""
    listings = Listings.of(shown, limit)
    # Among rows that name their brands and commodities, one with neither comes from a file without those columns.
    unknown = np.nan if Listings.of(rows, limit).names else 0.0
    examples = []
    labels = rows.select("short_title", "brand", "commodity").iter_rows()
    for ids, text, (short_title, *cells) in zip(
        np.split(encode(listings), listings.offsets[1:]), map(fold, listings.texts), labels, strict=True
    ):
        short_title, targets = fold(short_title), np.zeros((len(text), HEADS), np.float32)
        at = places(short_title, text)
        targets[:, KEEP], targets[:, PLACE] = at >= 0, at / len(short_title)
        targets[1:, JOIN] = (at[:-1] >= 0) & (np.diff(at) == 1)
        for head, cell in zip((IS_BRAND, IS_COMMODITY), cells, strict=True):
            names = sorted(map(fold, spellings(cell)), key=lambda name: name not in short_title)
            for start in occurrences(names[0], text) if names else ():
                targets[start : start + len(names[0]), head] = 1
            if not any(cells):
                targets[:, head] = unknown
        examples.append(Example(ids, targets))
    return examples


def varied(variation: Variation, copies: int, seed: int, encode: Encode, limit: float) -> list[Example]:
    """The rows as they are and then made over. In turn, a row shows neither column, both, or one of them."""
    chance, examples = random.Random(seed), []
    for number in range(copies):
        rows = variation.copy(chance) if number >= 2 else variation.rows
        turn = (pl.int_range(pl.len()) + number * 5) % 12
        brand, commodity = turn.is_in([0, 2, 4, 6, 8]), turn.is_in([0, 2, 4, 6, 10])
        shown = rows.with_columns(pl.when(brand).then("brand"), pl.when(commodity).then("commodity"))
        examples += labelled(rows, shown, encode, limit)
    return examples


def both_ways(rows: pl.DataFrame, encode: Encode, limit: float) -> list[Group]:
    """Each row with its columns and without them."""
    return list(zip(*(labelled(rows, shown, encode, limit) for shown in (rows, without_columns(rows))), strict=True))


def lesson(network: nn.Module, groups: Sequence[Group], dev: Sequence[Group]) -> Lesson[Group]:
    """Epochs are judged by their loss on `dev`, which is far steadier than ROUGE on a thousand rows."""

    @torch.no_grad()
    def dev_score() -> float:
        batches = [dev[start : start + 32] for start in range(0, len(dev), 32)]
        return -sum(float(_loss(network, batch)) * len(batch) for batch in batches) / len(dev)

    return Lesson(
        examples=groups,
        length=lambda group: len(group[0].ids),
        loss=partial(_loss, network),
        dev_score=dev_score if dev else None,
    )


def _loss(network: nn.Module, groups: Sequence[Group]) -> Tensor:
    batch = [example for group in groups for example in group]
    outputs: Tensor = network([example.ids for example in batch])
    targets = torch.from_numpy(np.concatenate([example.targets for example in batch])).to(outputs.device)
    weights, targets = targets.isfinite() * outputs.new_tensor(_WEIGHTS), targets.nan_to_num()
    # Order matters only among what is kept, and a gap only beside it.
    weights[:, PLACE] *= targets[:, KEEP]
    weights[:, JOIN] *= torch.maximum(targets[:, KEEP], targets[:, KEEP].roll(1))
    losses = [
        nn.functional.binary_cross_entropy_with_logits(outputs[:, :PLACE], targets[:, :PLACE], reduction="none"),
        (outputs[:, PLACE:] - targets[:, PLACE:]).square(),
    ]
    return (torch.cat(losses, 1) * weights).sum(1).mean()
