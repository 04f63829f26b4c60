"""N-grams as 32-bit keys, so that a model holds no text. Saved models depend on these hashes: they never change."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from emojigraph.numeric import Ints
from emojigraph.numeric.ragged import offsets_of
from emojigraph.storage.state import Saved
from emojigraph.text.scripts import is_han
from emojigraph.text.terms import Terms
from emojigraph.text.tokens import Kind

_PRIME, _SPREAD, _STIR, _SHIFT = np.array([0x01000193, 0x9E3779B1, 0x85EBCA6B, 15], np.uint32)
_IN_CACHE = 1 << 17  # keys


class Grams(NamedTuple):
    """The keys of each row, where a row is a post or a distinct term."""

    keys: Ints
    offsets: Ints


def mix(first: Ints, second: Ints | np.uint32) -> Ints:
    """The key of one thing followed by another."""
    mixed = first * _SPREAD
    mixed ^= mixed >> _SHIFT
    mixed += second
    mixed *= _STIR
    return mixed


def all_runs(hashes: Ints, offsets: Ints, longest: int) -> Ints:
    """(positions, longest): the key of the run of each length that starts there, or 0 where it would leave its row."""
    keys, shorter = np.zeros((len(hashes), longest), np.uint32), hashes
    keys[:, 0] = hashes
    for step in range(1, longest):
        keys[:-step, step] = shorter = mix(shorter[:-1], hashes[step:])
    for step in range(1, longest):
        lasts = offsets[1:] - step
        keys[lasts[lasts >= offsets[:-1]], step:] = 0
    return keys


def runs(hashes: Ints, offsets: Ints, length: int) -> Ints:
    return np.ascontiguousarray(all_runs(hashes, offsets, length)[:, -1])


def letter_keys(points: Ints) -> Ints:
    return mix(points, _PRIME)


def word_parts(terms: Terms) -> Grams:
    """For each distinct term: its own key, and then one for each Chinese character in it."""
    points, offsets = terms.spelled
    han = (points > 0x3000).nonzero()[0]
    han = han[is_han(points[han])]
    if not len(han):
        return Grams(terms.hashes, np.arange(len(offsets)))
    rows = offsets.searchsorted(han, side="right") - 1
    in_word = terms.kinds[rows] == Kind.WORD.value
    han, rows = han[in_word], rows[in_word]
    sizes = np.bincount(rows, minlength=len(terms.hashes)) + 1
    keys = terms.hashes.repeat(sizes)
    keys[np.arange(1, len(han) + 1) + rows] = letter_keys(points[han])
    return Grams(keys, offsets_of(sizes))


@dataclass(frozen=True, eq=False)
class Index(Saved):
    """Numbers a set of keys."""

    keys: Ints
    """Sorted, and without 0."""

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def _padded(self) -> Ints:
        return np.append(self.keys, np.uint32(2**32 - 1))

    @cached_property
    def _directory(self) -> tuple[Ints, int]:
        """Where the keys with each run of leading bits start. Hashes are even, so most runs hold one key at most."""
        bits = min(max(len(self.keys).bit_length() + 1, 8), 24)
        counts = np.bincount(self.keys >> (32 - bits), minlength=1 << bits)
        return offsets_of(counts).astype(np.int32), 32 - bits

    def find(self, keys: Ints) -> Ints:
        """Each key's number, or `len(self)` if it is not in the set."""
        if len(keys) < 20_000:
            found: Ints = self.keys.searchsorted(keys).astype(np.int32)
            found[self._padded.take(found) != keys] = len(self.keys)
            return found
        return np.concatenate([self._look_up(keys[i : i + _IN_CACHE]) for i in range(0, len(keys), _IN_CACHE)])

    def _look_up(self, keys: Ints) -> Ints:
        starts, shift = self._directory
        found = starts.take(keys >> shift)
        met = self._padded.take(found)
        behind = np.flatnonzero(met < keys)
        while len(behind):
            found[behind] = later = found.take(behind) + 1
            met[behind] = next_met = self._padded.take(later)
            behind = behind[next_met < keys.take(behind)]
        return np.maximum(found, (met != keys) * np.int32(len(self.keys)))
