"""From any model's proposal to short titles that are safe to show.

A short title fits the width, is copied from its row's text in that text's spelling, repeats nothing, cuts no word,
and keeps a given brand whole and first. Words are found, scored and ranked for the whole batch at once; only the few
best of each row are then tried one by one.
"""

from dataclasses import dataclass
from itertools import islice, pairwise
from operator import add

import numpy as np
import numpy.typing as npt
import polars as pl

from ...text.width import width
from .cuts import CHINESE, LETTER, Flags, Numbers, kinds_of, text_of, word_starts
from .listings import BRAND, COMMODITY, FREE, LOOSE_COMMODITY, OTHER_SPELLING, Listings

Values = npt.NDArray[np.floating]
Word = tuple[float, int, int, int, int]
"""Its place, start, end, width in half characters, and traits."""
OPEN_LEFT, OPEN_RIGHT, OPEN, GIVEN = 1, 2, 3, 4
"""Traits. An edge is open unless it is a Chinese character, and two open edges that meet get a space between them."""
FIRST = 1e9
LONE_GAIN = 0.15
"""What a lone Chinese character must gain. One that only fills the line is mostly part of a word that jieba lacks."""


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """What a model wishes for each character of some listings."""

    gain: Values
    """Words are taken from the highest mean gain down, while it is above 0."""
    place: Values | None = None
    """Words are written from the lowest place up. By default they keep their order, and the commodity comes last."""
    joins: Flags | None = None
    """Where a word is to be one with the word before it, as the parts of a name that the dictionary lacks are."""
    echo: Values | None = None
    """What a Chinese character's gain loses where a better word of its row has that character too."""


def compose(listings: Listings, proposal: Proposal) -> pl.DataFrame:
    """`short_title` and `warning` for each row."""
    text, folded = "".join(listings.texts), text_of(listings.codes)
    room = int(listings.limit * 2)
    words, counts = _ranked_words(listings, proposal, text, room)
    remaining = iter(words)
    titles = [_write(_select(list(islice(remaining, count)), folded, room), text) for count in counts]

    warnings = [None if title else "No word of the title fits the width of a short title." for title in titles]
    for row, (brand, commodity) in listings.names.items():
        if width(brand) > listings.limit:
            titles[row] = brand
            warnings[row] = f"The brand is wider than {listings.limit:g}. It stays whole, and the width gave way."
        elif commodity not in titles[row]:
            warnings[row] = f"The commodity {commodity} gave way: there is no room for it whole in {listings.limit:g}."
    columns = {"short_title": [title or None for title in titles], "warning": warnings}
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))


def _ranked_words(listings: Listings, proposal: Proposal, text: str, room: int) -> tuple[list[Word], list[int]]:
    """The words worth trying, row after row and best first, and how many each row has."""
    halves = 1 + (np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32) > 127)
    starts = _starts(listings, proposal, halves, room)
    ends = np.append(starts[1:], len(halves))
    rows, roles, widths = listings.rows[starts], listings.roles[starts], np.add.reduceat(halves, starts)
    kinds = kinds_of(listings.codes)

    gain = np.add.reduceat(proposal.gain, starts, dtype=np.float64) / (ends - starts)
    gain[(kinds[starts] < LETTER) | (roles == OTHER_SPELLING)] = -FIRST
    # The last word of a commodity is its head, as `电脑` is of `笔记本电脑`, so it is the last to give way.
    gain = np.where(roles == LOOSE_COMMODITY, FIRST / 4 + listings.positions[starts], gain)
    gain[roles == COMMODITY] = FIRST / 2
    gain[roles == BRAND] = FIRST
    gain[(widths > room) | (listings.codes[starts] == ord(" "))] = -np.inf
    if proposal.echo is not None:
        echoed = _outdone(np.repeat(gain, ends - starts), listings.repeats) & (kinds == CHINESE)
        gain -= (roles == FREE) * np.add.reduceat(proposal.echo * echoed, starts) / (ends - starts)

    wished = listings.roles == COMMODITY if proposal.place is None else proposal.place
    place = np.minimum.reduceat(wished, starts, dtype=np.float64)
    place[roles == LOOSE_COMMODITY] = FIRST
    place[roles == BRAND] = -FIRST

    # A row in which the model wants nothing still gets its best word.
    best = np.maximum.reduceat(gain, np.flatnonzero(listings.firsts[starts]))
    least = LONE_GAIN * ((ends - starts == 1) & (kinds[starts] == CHINESE))
    wanted = np.flatnonzero((gain > least) | ((gain == best[rows]) & np.isfinite(gain)))
    wanted = wanted[np.lexsort((-gain[wanted], rows[wanted]))]
    traits = OPEN_LEFT * (kinds[starts] != CHINESE) + OPEN_RIGHT * (kinds[ends - 1] != CHINESE)
    traits += GIVEN * (gain >= FIRST / 2)
    words = zip(*(column[wanted].tolist() for column in (place, starts, ends, widths, traits)), strict=True)
    return list(words), np.bincount(rows[wanted], minlength=len(best)).tolist()


def _outdone(values: Values, groups: Numbers) -> Flags:
    best = np.full(len(values), -np.inf)
    np.maximum.at(best, groups, values)
    return np.asarray(values < best[groups])


def _starts(listings: Listings, proposal: Proposal, halves: Numbers, room: int) -> Numbers:
    roles, walls = listings.roles, listings.walls
    whole = ~walls & ((roles == BRAND) | (roles == COMMODITY))
    plain, joined = word_starts(listings.codes, walls, listings.segments.starts, proposal.joins)
    starts = np.flatnonzero(joined)
    too_wide = np.repeat(np.add.reduceat(halves, starts) > room, np.diff(starts, append=len(roles)))
    return np.flatnonzero(np.where(too_wide, plain, joined) & ~whole)


def _select(words: list[Word], folded: str, room: int) -> list[Word]:
    """Take each word in turn that fits and says something new."""
    kept: list[Word] = []
    keys: list[str] = []
    said, spaces, any_open = "", 0, 0
    for word in words:
        _, start, end, halves, traits = word
        if halves + spaces > room:
            continue
        key = folded[start:end]
        if not traits & GIVEN and (key in said or any(map(key.__contains__, keys))):
            continue
        if not traits and end - start > 2 and any(map(said.__contains__, map(add, key, key[1:]))):
            continue  # `烧水壶` repeats `热水壶`.
        if traits & OPEN and any_open:
            needed = sum(_meet(left, right) for left, right in pairwise(sorted([*kept, word])))
            if halves + needed > room:
                continue
            spaces = needed
        kept.append(word)
        if halves > 2 or not traits & OPEN:  # `1.3mm` does not repeat `3M`.
            keys.append(key)
        said += key + "\n"
        room -= halves
        any_open |= traits & OPEN
    return kept


def _meet(left: Word, right: Word) -> bool:
    return bool(left[4] & OPEN_RIGHT and right[4] & OPEN_LEFT)


def _write(kept: list[Word], text: str) -> str:
    kept.sort()
    title, ends_open = "", 0
    for _, start, end, _, traits in kept:
        title += " " + text[start:end] if ends_open and traits & OPEN_LEFT else text[start:end]
        ends_open = traits & OPEN_RIGHT
    return title
