"""A batch of rows as the text that their short titles may be copied from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import numpy.typing as npt
import polars as pl

from ...text.brands import spellings
from ...text.fold import fold, folded_codes
from ...text.width import width
from .cuts import Flags, Numbers, Segments, is_letter, needs_space

FREE, BRAND, COMMODITY, LOOSE_COMMODITY, OTHER_SPELLING = range(5)
"""A character's role. A loose commodity is one too wide to stand whole beside the brand."""


@dataclass(frozen=True)
class Listings:
    """Each row's text is its title, with the given brand before it and the commodity after it if the title lacks them.

    Arrays have one entry for each character of all the texts, end to end.
    """

    limit: float
    titles: list[str]
    texts: list[str]
    names: dict[int, tuple[str, str]]
    """The brand and the commodity, in one spelling each, of the rows that give either."""
    codes: npt.NDArray[np.int32]
    """Folded."""
    lengths: Numbers
    roles: npt.NDArray[np.int8]

    @classmethod
    def of(cls, rows: pl.DataFrame, limit: float) -> Self:
        titles = rows["title"].to_list()
        texts, names, marks = titles.copy(), {}, []
        given = rows.select("brand", "commodity").with_row_index()
        for row, brand, commodity in given.filter(pl.any_horizontal(pl.nth(1, 2).is_not_null())).iter_rows():
            texts[row], names[row], spans = _locate(titles[row], spellings(brand), spellings(commodity), limit)
            marks += [(row, *span) for span in spans]
        codes, lengths = folded_codes(texts)
        roles = np.zeros(len(codes), np.int8)
        offsets = (lengths.cumsum() - lengths).tolist()
        for row, start, end, role in marks:
            roles[offsets[row] + start : offsets[row] + end] = role
        return cls(limit, titles, texts, names, codes, lengths, roles)

    @cached_property
    def offsets(self) -> Numbers:
        return np.asarray(self.lengths.cumsum() - self.lengths)

    @cached_property
    def rows(self) -> Numbers:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def positions(self) -> Numbers:
        """Where each character stands in its own text."""
        return np.arange(len(self.codes)) - self.offsets[self.rows]

    @cached_property
    def firsts(self) -> Flags:
        return np.asarray(self.positions == 0)

    @cached_property
    def repeats(self) -> Numbers:
        """One number for all the places at which a text has the same character."""
        return np.unique(self.rows << 21 | self.codes, return_inverse=True)[1]

    @cached_property
    def walls(self) -> Flags:
        """Where a text or a given name starts or ends."""
        return np.asarray(self.firsts | (self.roles != np.roll(self.roles, 1)))

    @cached_property
    def segments(self) -> Segments:
        return Segments(self.codes, self.walls)


def without_columns(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(brand=pl.lit(None, pl.String), commodity=pl.lit(None, pl.String))


def _locate(
    title: str, brands: tuple[str, ...], commodities: tuple[str, ...], limit: float
) -> tuple[str, tuple[str, str], list[tuple[int, int, int]]]:
    """The row's text, its two names as that text spells them, and spans with roles, of which later ones prevail."""
    folded = fold(title)
    commodity = _choose(commodities, title, folded, limit, 0)[0]
    brand, start = _choose(brands, title, folded, limit, width(commodity))
    key = fold(brand)
    if brand and start < 0:
        title, folded, start = f"{brand} {title}", f"{key} {folded}", 0
    spans = [
        (found, found + len(other), OTHER_SPELLING)
        for other in map(fold, brands if len(brands) > 1 else ())
        if other != key and (found := _find(other, folded)) >= 0
    ]
    if brand:
        spans.append((start, start + len(brand), BRAND))
        folded = folded[:start] + "\0" * len(brand) + folded[start + len(brand) :]
        if fold(commodity) in key:  # `伞` is already said by `天堂伞`.
            commodity = ""
        elif (inner := _find(key, fold(commodity))) >= 0:
            commodity = max(commodity[:inner].strip(), commodity[inner + len(key) :].strip(), key=len)
    if commodity:
        if (start := _find(fold(commodity), folded)) < 0:
            title, start = f"{title} {commodity}", len(title) + 1
        commodity = title[start : start + len(commodity)]
        needed = width(brand + commodity) + (0.5 if brand and needs_space(brand[-1], commodity[0]) else 0)
        spans.append((start, start + len(commodity), COMMODITY if needed <= limit else LOOSE_COMMODITY))
    return title, (brand, commodity), spans


def _choose(names: tuple[str, ...], title: str, folded: str, limit: float, beside: float) -> tuple[str, int]:
    """One spelling and its start in the title, or -1. It is one that fits, then one that the title uses."""
    choices = []
    for name in names:
        start = _find(fold(name), folded)
        choices.append((name if start < 0 else title[start : start + len(name)], start))
    if len(choices) > 1:
        choices.sort(key=lambda choice: (width(choice[0]) > limit, width(choice[0]) + beside > limit, choice[1] < 0))
    return choices[0] if choices else ("", -1)


def _find(name: str, text: str) -> int:
    """The first place where `name` is no part of a longer run of letters and digits, as `3m` is of `1.3mm`; or -1."""
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        cuts_left = start > 0 and is_letter(name[0]) and is_letter(text[start - 1])
        if not (cuts_left or (end < len(text) and is_letter(name[-1]) and is_letter(text[end]))):
            break
        start = text.find(name, start + 1)
    return start
