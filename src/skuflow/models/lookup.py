"""Finding many integers among many others."""

import numpy as np
import numpy.typing as npt

Numbers = npt.NDArray[np.int64]

_SCATTER = np.int64(0x1E3779B97F4A7C15)  # Multiplicative hashing.


class Lookup:
    """An open-addressed hash table, which answers for a whole array in a few array operations.

    It is several times as fast as a binary search. Place 0 stands for "not there", so the first key is never found.
    """

    def __init__(self, keys: Numbers) -> None:
        self.keys = keys
        self._bits = len(keys).bit_length() + 2
        self._slots = np.zeros(1 << self._bits, np.int32)
        places, slots = np.arange(1, len(keys)), self._home(keys[1:])
        while len(places):
            free = self._slots[slots] == 0
            self._slots[slots[free]] = places[free]
            unplaced = self._slots[slots] != places
            places, slots = places[unplaced], self._next(slots[unplaced])

    def find(self, wanted: Numbers) -> Numbers:
        """Each one's place in `keys`."""
        slots = self._home(wanted)
        places = self._slots[slots].astype(np.int64)
        waiting = np.flatnonzero((self.keys[places] != wanted) & (places > 0))
        slots = slots[waiting]
        while len(waiting):
            slots = self._next(slots)
            places[waiting] = tried = self._slots[slots]
            wrong = (self.keys[tried] != wanted[waiting]) & (tried > 0)
            waiting, slots = waiting[wrong], slots[wrong]
        return places

    def _home(self, keys: Numbers) -> Numbers:
        return (keys * _SCATTER >> (64 - self._bits)) & (len(self._slots) - 1)

    def _next(self, slots: Numbers) -> Numbers:
        return (slots + 1) & (len(self._slots) - 1)
