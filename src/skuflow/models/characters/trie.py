"""Finding many strings in many texts at once."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import numpy.typing as npt

from ..lookup import Lookup

Numbers = npt.NDArray[np.int64]
Codes = npt.NDArray[np.int32]

_CODE_BITS = 21


def places(lengths: Numbers) -> tuple[Numbers, Numbers]:
    """For each character of texts laid end to end, how many of its text's characters are before it, and after it."""
    before = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return before, np.repeat(lengths, lengths) - before - 1


class Trie:
    """Node 0 is the root, and `edges[n]` is the parent and the last character of node n, in one number."""

    def __init__(self, edges: Numbers) -> None:
        self.edges, self._lookup = edges, Lookup(edges)

    @classmethod
    def build(cls, strings: Sequence[str]) -> tuple[Self, Numbers]:
        """The trie of these strings, and the node of each."""
        nodes: dict[int, int] = {-1: 0}
        ends = []
        for string in strings:
            node = 0
            for char in string:
                node = nodes.setdefault(node << _CODE_BITS | ord(char), len(nodes))
            ends.append(node)
        return cls(np.fromiter(nodes, np.int64)), np.array(ends, np.int64)

    def walk(self, codes: Codes, after: Numbers) -> Iterator[tuple[int, Numbers, Numbers]]:
        """For each length from 1 up: the positions where a prefix of that length starts, and its nodes."""
        starts, nodes, length = np.arange(len(codes)), np.zeros(len(codes), np.int64), 0
        while len(starts):
            nodes = self._lookup.find(nodes << _CODE_BITS | codes[starts + length])
            found = np.flatnonzero(nodes)
            starts, nodes, length = starts[found], nodes[found], length + 1
            yield length, starts, nodes
            room = np.flatnonzero(after[starts] >= length)
            starts, nodes = starts[room], nodes[room]
