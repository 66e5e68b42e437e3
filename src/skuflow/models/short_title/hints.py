"""What a character network is told beside the characters: where each stands, what repeats, where words start
and end, and what is given."""

import numpy as np

from ..characters.features import Ids
from .cuts import Numbers
from .listings import BRAND, COMMODITY, FREE, LOOSE_COMMODITY, OTHER_SPELLING, Listings

_NEAR = np.array([0, 1, 2, 3, 4, 5, 6, 7, 8, 8, 9, 9, 10, 10, 10, *[11] * 5, *[12] * 8, *[13] * 12, 14])
_MOST_GIVEN = 12
SIZES = (15 * 4, 3 * 4 * 2 * 4, (OTHER_SPELLING + 1) * 2 * 4, _MOST_GIVEN + 1)


def hints(listings: Listings) -> Ids:
    """(characters, 4), each channel in the range of its entry in `SIZES`."""
    rows, codes, roles = listings.rows, listings.codes, listings.roles
    remaining = listings.lengths[rows] - listings.positions - 1
    table = np.zeros((len(codes), len(SIZES)), np.int32)
    table[:, 0] = _NEAR.take(listings.positions, mode="clip") * 4 + np.minimum(remaining // 6, 3)

    character = listings.repeats
    pairs = character << 21 | np.roll(codes, -1) * (remaining > 0)
    _, pair_firsts, pair, pair_counts = np.unique(pairs, return_index=True, return_inverse=True, return_counts=True)
    table[:, 1] = (np.minimum(np.bincount(character), 3)[character] - 1) * 8 + (
        np.minimum(pair_counts[pair], 4) - 1
    ) * 2
    table[pair_firsts, 1] += 1
    starts = listings.segments.starts
    table[:, 1] = table[:, 1] * 4 + starts * 2 + np.roll(starts, -1)

    if listings.names:
        commodity = (roles == COMMODITY) | (roles == LOOSE_COMMODITY)

        def count(flags: np.ndarray, groups: Numbers) -> Numbers:
            return np.bincount(groups[flags], minlength=len(codes))[groups]

        named = 2 * (count(roles == BRAND, rows) > 0) + (count(commodity, rows) > 0)
        table[:, 2] = (roles * 2 + (count(commodity, character) > 0)) * 4 + named
        table[:, 3] = np.minimum(count((roles != FREE) & (roles != OTHER_SPELLING), rows), _MOST_GIVEN)
    return table
