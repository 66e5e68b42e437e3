"""Shorteners whose network answers five questions about each character."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np
import polars as pl

from .cuts import before
from .guarantee import Proposal, Values, compose
from .listings import BRAND, COMMODITY, LOOSE_COMMODITY, Listings
from .shapes import Decoding
from .shortener import Shortener

KEEP, IS_BRAND, IS_COMMODITY, JOIN, PLACE = range(5)
"""Is it said in the short title? Is it in the brand, or the commodity? Does it stay with the character before it? And,
as a plain number from 0 to 1 where the others are logits, how far into the short title does it come?"""
HEADS = 5


class HeadsShortener(Shortener):
    def __init__(self, decoding: Decoding, limit: float) -> None:
        self.decoding, self.limit = decoding, limit

    @abstractmethod
    def answers(self, listings: Listings, *, roughly: bool = False) -> Values:
        """(heads, characters), with probabilities in place of logits.

        A teacher may answer `roughly`, in bf16, which is faster but lets a row's result vary with its batch.
        """

    def propose(self, listings: Listings) -> Proposal:
        return decode(listings, self.answers(listings), self.decoding)

    def unguarded(self, rows: pl.DataFrame) -> list[str]:
        """The network still reads the columns, but nothing makes it keep them."""
        listings = Listings.of(rows, self.limit)
        free = replace(listings, names={}, roles=np.zeros_like(listings.roles))
        proposal = decode(free, self.answers(listings, roughly=True), self.decoding)
        return compose(free, proposal)["short_title"].fill_null("").to_list()


def as_answers(outputs: Values) -> Values:
    """From a network's raw (characters, heads)."""
    answers = outputs.T.copy()
    answers[:PLACE] = 0.5 + 0.5 * np.tanh(0.5 * answers[:PLACE])
    return answers


def decode(listings: Listings, answers: Values, decoding: Decoding) -> Proposal:
    keep, brand, commodity, join, place = answers

    def top(values: np.ndarray) -> np.ndarray:
        return np.asarray(np.maximum.reduceat(values, listings.offsets)[listings.rows])

    # The network may be unsure which word is the commodity, but every title has one.
    commodity = commodity / (top(commodity) + 1e-6)
    if listings.names:
        brand = brand * ~top(listings.roles == BRAND)
        commodity *= ~top((listings.roles == COMMODITY) | (listings.roles == LOOSE_COMMODITY))
    # Losing a brand costs far more than a word of ROUGE, so whatever may be the brand is taken early, whole and first.
    gain = keep - decoding.threshold + decoding.brand_weight * brand + decoding.commodity_weight * commodity**2
    # A title that already fits needs no shortening.
    fits = (np.add.reduceat(1 + (listings.codes > 127), listings.offsets) <= 2 * listings.limit)[listings.rows]
    gain[fits] += 1
    doubted = brand > decoding.brand_doubt
    name, noun = doubted & (brand > 0.08 * top(brand)), commodity > 0.7
    joins = (join > decoding.join) | (name & before(name) & (join > 0.15)) | (noun & before(noun) & (join > 0.5))
    place = np.where(doubted, listings.positions - 1e6, place)
    # `keep` is high wherever a title repeats what the short title says once.
    return Proposal(gain=gain, place=place, joins=joins, echo=decoding.echo * keep**2 * ~fits)
