"""Character n-grams of many titles at once, as tf-idf rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
import numpy.typing as npt
from scipy import sparse

from ...settings import Settings
from ..lookup import Lookup

Codes = tuple[npt.NDArray[np.int32], npt.NDArray[np.int64]]
"""Titles as `folded_codes` gives them."""

_BITS = 21  # A code point's width, so that three fit one integer.
_EDGE = 1  # Stands before and after each title. Folding leaves no control character that could clash with it.
_LONG = 20


class View(Settings):
    """One way to read a title."""

    longest: int
    weight: float = 1.0
    part: Literal["text", "outline", "tail"] = "text"
    by_style: bool = False
    """An n-gram of up to two characters is another feature in each of the `styles`."""


def outline(titles: Codes) -> Codes:
    """Each run of digits, letters or Chinese as one sign, then a sign for the length: `500ml生抽*2` is `9a汉*9`.

    Shops write titles in ways of their own and file the same goods under different classes. This tells them apart.
    """
    codes, lengths = titles
    signs = codes.copy()
    for first, last in ("09", "az", "\u4e00\u9fff"):
        signs[(codes >= ord(first)) & (codes <= ord(last))] = ord(first)
    starts = np.cumsum(lengths) - lengths
    kept = np.concatenate([[True], signs[1:] != signs[:-1]])
    kept[starts] = True
    counts = np.add.reduceat(kept, starts, dtype=np.int64)
    size = (_EDGE + 1 + np.log(lengths) * 3).astype(np.int32)
    return np.insert(signs[kept], np.cumsum(counts), size), counts + 1


def tail(titles: Codes) -> Codes:
    """The last three Chinese characters, where a short title names the goods themselves."""
    codes, lengths = titles
    chinese = (codes >= 0x4E00) & (codes <= 0x9FFF)
    counts = np.add.reduceat(chinese, np.cumsum(lengths) - lengths, dtype=np.int64)
    following = np.repeat(np.cumsum(counts), counts) - np.arange(counts.sum())
    return codes[chinese][following <= 3], np.minimum(counts, 3)


def styles(titles: Codes) -> npt.NDArray[np.int64]:
    """0 for a long title; of the short ones, 1 if it opens with ASCII, 2 if it only closes with it, and else 3.

    `500g生抽` and `生抽500g` come from different shops, and a word may point to another class in each.
    """
    codes, lengths = titles
    ends = np.cumsum(lengths)
    return np.select([lengths >= _LONG, codes[ends - lengths] < 128, codes[ends - 1] < 128], [0, 1, 2], 3)


def gram_keys(titles: Codes, view: View) -> tuple[npt.NDArray[np.int64], npt.NDArray[np.int64]]:
    """An exact key for each n-gram, title after title, and where each title's keys start. 0 stands for no n-gram."""
    codes, lengths = titles if view.part == "text" else {"outline": outline, "tail": tail}[view.part](titles)
    starts = np.concatenate([[0], np.cumsum(lengths + 1)])
    size, longest = starts[-1], view.longest
    line = np.full(size + longest, _EDGE, np.int64)
    line[np.arange(len(codes)) + np.repeat(np.arange(1, len(lengths) + 1), lengths)] = codes
    keys = np.empty((size, longest), np.int64)
    keys[:, 0] = line[:size]
    for extra in range(1, longest):
        keys[:, extra] = keys[:, extra - 1] << _BITS | line[extra : size + extra]
    if longest == 3:
        keys[line[1 : size + 1] == _EDGE, 2] = 0  # It would reach into the next title.
    if view.by_style:
        keys |= np.repeat(styles(titles) << 2 * _BITS, lengths + 1)[:, None]
    return keys.ravel(), starts * longest


@dataclass(frozen=True)
class Grams:
    view: View
    keys: npt.NDArray[np.int64]
    """The first stands for no known n-gram."""
    idf: npt.NDArray[np.float32]

    @classmethod
    def count(cls, titles: Codes, view: View) -> Self:
        keys = np.unique(gram_keys(titles, view)[0])
        keys = np.append(0, keys[keys > _EDGE])
        rows = cls(view, keys, np.ones(len(keys), np.float32)).rows(titles)
        idf = np.log((1 + rows.shape[0]) / (1 + np.bincount(rows.indices, minlength=len(keys)))) + 1
        return cls(view, keys, idf.astype(np.float32))

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.keys)

    def rows(self, titles: Codes) -> sparse.csr_array:
        """(titles, known n-grams): the idf of each n-gram that is present, scaled to the view's weight."""
        keys, starts = gram_keys(titles, self.view)
        columns = self._lookup.find(keys)
        known = np.flatnonzero(columns)
        starts = np.searchsorted(known, starts).astype(np.int32)
        shape = (len(starts) - 1, len(self.keys))
        rows = sparse.csr_array((np.ones(len(known), bool), columns[known].astype(np.int32), starts), shape)
        rows.sum_duplicates()
        values, counts = self.idf.take(rows.indices), np.diff(rows.indptr)
        some = counts > 0
        norms = np.sqrt(np.add.reduceat(values**2, rows.indptr[:-1][some]))
        rows.data = values * np.repeat(self.view.weight / norms, counts[some])
        return rows
