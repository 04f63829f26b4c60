"""A table of hashed words, word pairs and Chinese characters that gives any text a vector."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import iadd, matmul
from typing import NamedTuple

import numpy as np

from emojigraph.encoders.quantized import Quantized
from emojigraph.numeric import Flags, Floats, Ints
from emojigraph.numeric.dense import norms, product, unit
from emojigraph.numeric.ragged import gather, lengths_of, offsets_of
from emojigraph.numeric.sparse_rows import SparseRows
from emojigraph.storage.state import Saved
from emojigraph.text import grams
from emojigraph.text.grams import Grams, Index
from emojigraph.text.terms import Terms

_IN_CACHE = 800  # posts


class Bags(NamedTuple):
    """The keys of each post, and the terms that each key was made from."""

    keys: Ints
    offsets: Ints
    first: Ints
    second: Ints


def bags_of(text: Terms, by_term: Grams) -> Bags:
    """For each term of each post: the pair that it starts, itself, and its Chinese characters.

    `by_term` is `grams.word_parts` of the same names.
    """
    parts, part_offsets = by_term
    # Leave a slot for the pair in front of each term's parts.
    positions, starts = gather(part_offsets + np.arange(len(part_offsets)), text.ids)
    keys = np.insert(parts, part_offsets[:-1], 0)[positions]
    keys[starts[:-1]] = grams.runs(text.hashes.take(text.ids), text.offsets, 2)
    first = text.ids.repeat(np.diff(starts))
    second = first.copy()
    second[starts[:-2]] = text.ids[1:]
    return Bags(keys, starts[text.offsets], first, second)


class Sums:
    """For each post, a sum of rows from some tables, at length one. Each part is (posts × rows counts, table)."""

    def __init__(self, *parts: tuple[SparseRows, Floats]) -> None:
        self._parts = parts

    def _stretches(self) -> Iterator[Floats]:
        tables = [table for _, table in self._parts]
        for counts in zip(*(counts.stretches(_IN_CACHE) for counts, _ in self._parts), strict=True):
            yield reduce(iadd, map(matmul, counts, tables))

    def dense(self) -> Floats:
        return np.concatenate(list(map(unit, self._stretches())))

    def __matmul__(self, weights: Floats) -> Floats:
        """`dense() @ weights`, in a third of the time, since the sums never leave the processor's cache."""
        return np.concatenate([product(sums, weights) / norms(sums) for sums in self._stretches()])


@dataclass(frozen=True, eq=False)
class NgramTable(Saved):
    index: Index
    table: Quantized

    @property
    def width(self) -> int:
        return int(self.table.values.shape[1])

    def encode(self, terms: Terms) -> Floats:
        """A unit vector for each post's text, emojis aside; zeros if none of it is known."""
        return self.sums(terms).dense()

    def knows(self, keys: Ints) -> Flags:
        return self.index.find(keys) < len(self.index)

    def extended_to(self, keys: Ints) -> Index:
        """An index of its own keys and some more."""
        return Index(np.union1d(self.index.keys, keys))

    def vectors_of(self, keys: Ints) -> Floats:
        """Each key's row, or zeros."""
        return self.table.floats.take(self.index.find(keys), 0, mode="clip") * self.knows(keys)[:, None]

    def sums(self, terms: Terms) -> Sums:
        text = terms.without_emojis
        parts, table = self._rows(*grams.word_parts(terms))
        # Each distinct term is summed once, and most of them have no row at all.
        known = (lengths := lengths_of(parts.offsets)) > 0
        by_term = replace(parts, offsets=offsets_of(lengths[known]).astype(parts.columns.dtype)) @ table
        columns = np.where(known, known.cumsum(dtype=np.int32) - 1, len(by_term)).take(text.ids)
        pairs = self._rows(grams.runs(text.hashes.take(text.ids), text.offsets, 2), text.offsets)
        return Sums((SparseRows.counting(columns, text.offsets, len(by_term)), by_term), pairs)

    def _rows(self, keys: Ints, offsets: Ints) -> tuple[SparseRows, Floats]:
        bags = SparseRows.counting(self.index.find(keys), offsets, len(self.index))
        if len(bags.columns) > len(self.index) // 8:
            return bags, self.table.floats
        # A few posts do not repay unpacking the whole table.
        own = np.arange(len(bags.columns), dtype=np.int32)
        return SparseRows(bags.values, own, bags.offsets, len(own)), self.table.take(bags.columns)
