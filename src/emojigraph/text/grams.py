"""N-grams as 32-bit keys, so that a model holds no text. Saved models depend on these hashes: they never change."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.compiled import compiled, inlined
from emojigraph.numeric.ragged import offsets_of
from emojigraph.storage.state import Saved
from emojigraph.text.scripts import is_han
from emojigraph.text.terms import WORD, Terms

_PRIME, _SPREAD, _STIR, _SHIFT = np.array([0x01000193, 0x9E3779B1, 0x85EBCA6B, 15], np.uint32)
_LETTERS = 4
_STRETCH = 1024  # keys
_LONGEST_TERM = 40  # characters; what is longer is no word, and its n-grams would only cost time


class Grams(NamedTuple):
    """The keys of each row, where a row is a post or a distinct term."""

    keys: Ints
    offsets: Ints


@inlined
def mix(first: Any, second: Any) -> Any:
    """The key of one thing followed by another."""
    mixed = np.uint32(first * _SPREAD)
    return np.uint32(np.uint32((mixed ^ (mixed >> _SHIFT)) + second) * _STIR)


@inlined
def letter_keys(points: Any) -> Any:
    return mix(points, _PRIME)


@compiled(cost=3)
def runs(hashes: Ints, offsets: Ints, length: int) -> Ints:
    """The key of the run of that length which starts at each place, or 0 where it would leave its row."""
    keys = np.zeros(len(hashes), np.uint32)
    for row in range(len(offsets) - 1):
        for start in range(offsets[row], offsets[row + 1] - length + 1):
            keys[start] = hashes[start]
            for place in range(start + 1, start + length):
                keys[start] = mix(keys[start], hashes[place])
    return keys


@compiled(cost=10)
def letter_runs(points: Ints, offsets: Ints) -> tuple[Ints, Ints]:
    """For each `spelled` term: the keys of its runs of one to four characters, the spaces around it included."""
    keys, starts, count = np.empty(_LETTERS * len(points), np.uint32), np.zeros(len(offsets), np.int64), 0
    letters = np.empty(_LONGEST_TERM + 2, np.uint32)
    for term in range(len(offsets) - 1):
        size = min(offsets[term + 1] - offsets[term], len(letters))
        for i in range(size):
            letters[i] = letter_keys(points[offsets[term] + i if i < size - 1 else offsets[term + 1] - 1])
        for start in range(size):
            for end in range(start, min(start + _LETTERS, size)):
                keys[count] = letters[end] if end == start else mix(keys[count - 1], letters[end])
                count += 1
        starts[term + 1] = count
    return keys[:count], starts


def word_parts(terms: Terms) -> Grams:
    """For each distinct term: its own key, and then one for each Chinese character in it."""
    return Grams(*parts_of_words(*terms.spelled, terms.hashes, terms.kinds))


@compiled(cost=1)
def parts_of_words(points: Ints, offsets: Ints, hashes: Ints, kinds: Ints) -> tuple[Ints, Ints]:
    keys, starts, count = np.empty(len(points), np.uint32), np.zeros(len(offsets), np.int64), 0
    for term in range(len(hashes)):
        keys[count] = hashes[term]
        count += 1
        for point in points[offsets[term] : offsets[term + 1]]:
            if kinds[term] == WORD and is_han(point):
                keys[count] = letter_keys(point)
                count += 1
        starts[term + 1] = count
    return keys[:count], starts


@dataclass(frozen=True, eq=False)
class Index(Saved):
    """Numbers a set of keys."""

    keys: Ints
    """Sorted, and without 0."""

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def lookup(self) -> Ints:
        """For `place_of`: the keys, one past them all, where each bucket of keys starts, and how many keys there are.

        Hashes are even, so most buckets hold one key at most.
        """
        buckets = 2 * len(self.keys) + 1
        starts = offsets_of(np.bincount(self.keys.astype(np.int64) * buckets >> 32, minlength=buckets))[:-1]
        return np.concatenate([self.keys, [2**32 - 1], starts, [len(self.keys)]]).astype(np.uint32)

    def find(self, keys: Ints) -> Ints:
        """Each key's number, or `len(self)` if it is not in the set."""
        return places(keys, self.lookup)


@inlined
def place_of(key: Any, lookup: Ints) -> int:
    return _place_from(_bucket_of(key, lookup), key, lookup)


@inlined
def _bucket_of(key: Any, lookup: Ints) -> Any:
    count = np.int64(lookup[-1])
    return np.int64(lookup[count + 1 + (np.int64(key) * (2 * count + 1) >> 32)])


@inlined
def _place_from(place: Any, key: Any, lookup: Ints) -> Any:
    while lookup[place] < key:
        place += 1
    return np.int64(place) if lookup[place] == key else np.int64(lookup[-1])


@compiled(cost=3)
def places(keys: Ints, lookup: Ints) -> Ints:
    """In passes with no branch to guess, so that the waits for memory overlap."""
    found = np.empty(len(keys), np.int32)
    for first in range(0, len(keys), _STRETCH):
        last = min(first + _STRETCH, len(keys))
        for i in range(first, last):
            found[i] = _bucket_of(keys[i], lookup)
        for i in range(first, last):
            found[i] += lookup[found[i]] < keys[i]
        for i in range(first, last):
            found[i] = _place_from(found[i], keys[i], lookup)
    return found


@compiled(cost=5)
def rows_of(keys: Ints, lookup: Ints, table: Floats) -> Floats:
    """Each key's row of a table, whose last row is for any key that the index lacks."""
    rows = np.empty((len(keys), table.shape[1]), np.float32)
    for i, place in enumerate(places(keys, lookup)):
        for k in range(table.shape[1]):
            rows[i, k] = table[place, k]
    return rows
