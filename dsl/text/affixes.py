"""Finds the plain starts and ends of words, such as `asyl*` and `*verfahren`, in a trie of their letters."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..native.arrays import Array, with_room
from ..native.intrinsics import unsigned
from ..native.jit import Held, hold, hold_later, inline, kernel, quick_kernel

_BETWEEN, _LETTER_BITS = 0x0A, 21


class _Trie(NamedTuple):
    """Node 0 is the root for starts, and node 1 that for ends, which are read backwards."""

    edges: Array  # int64, in two columns, by open addressing: a node and a letter, and where they lead; or zeros
    numbers: Array  # int32, by node: the affix that ends there, or -1


class Affixes:
    def __init__(self, numbers: Mapping[str, int]) -> None:
        """`numbers` has those of the wildcards."""
        edges, ends = dict[int, int](), dict[int, int]()
        for affix, number in numbers.items():
            node = int(affix[0] == "*")
            for letter in affix[:0:-1] if node else affix[:-1]:
                node = edges.setdefault(node << _LETTER_BITS | ord(letter), len(edges) + 2)
            ends[node] = number
        trie = _Trie(np.zeros((2 << len(edges).bit_length(), 2), np.int64), np.full(len(edges) + 2, -1, np.int32))
        trie.numbers[list(ends)] = list(ends.values())
        keys = np.fromiter(edges, np.int64, len(edges))
        slots, nodes = _home(keys, len(trie.edges)), np.arange(2, len(keys) + 2)
        while len(keys):  # in each round, every free slot takes one of the edges that want it
            is_free = trie.edges[slots, 1] == 0
            trie.edges[slots[is_free], 1] = nodes[is_free]
            is_placed = trie.edges[slots, 1] == nodes
            trie.edges[slots[is_placed], 0] = keys[is_placed]
            keys, nodes, slots = keys[~is_placed], nodes[~is_placed], (slots[~is_placed] + 1) % len(trie.edges)
        self._trie = hold_later(trie, _hold_trie)

    def of(self, words: list[str]) -> Array:
        """For each affix of each word in turn: the word's place, and then 32 bits of the affix's number."""
        return _find(np.frombuffer("\n".join([*words, ""]).encode("utf-32-le"), np.int32), self._trie)


def _home(key: Any, size: int) -> Any:
    return key * 0x2545F4914F6CDD1D >> 32 & size - 1


_home_of_one = inline(_home)


@kernel
def _hold_trie(trie: _Trie) -> Held[_Trie]:
    return hold(trie)


@quick_kernel
def _find(text: Array, held: Held[_Trie]) -> Array:
    edges, numbers = held.value
    found, count, place, start = np.empty(len(text) // 2, np.int64), 0, 0, 0
    for end in range(len(text)):
        if text[end] == _BETWEEN:
            if count + 2 * (end - start) >= len(found):
                found = with_room(found, count + 2 * (end - start) + 1)
            for root in range(2):
                node = root
                for i in range(end - start):
                    node = _follow(edges, node << _LETTER_BITS | text[unsigned(end - 1 - i if root else start + i)])
                    if not node:
                        break
                    found[unsigned(count)] = place << 32 | numbers[unsigned(node)]
                    count += numbers[unsigned(node)] >= 0
            place, start = place + 1, end + 1
    return found[:count]


@inline
def _follow(edges: Array, key: int) -> int:
    slot = _home_of_one(key, len(edges))
    while edges[unsigned(slot), 0] != key and edges[unsigned(slot), 1]:
        slot = slot + 1 & len(edges) - 1
    return edges[unsigned(slot), 1]
