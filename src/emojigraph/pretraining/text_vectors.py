"""A table of hashed words, word pairs and Chinese characters that gives any text a vector."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import iadd, matmul
from typing import NamedTuple

import numpy as np
from scipy import sparse

from emojigraph.arrays import (
    Floats,
    Ints,
    count_matrix,
    gather,
    lengths_of,
    norms,
    offsets_of,
    product,
    row_stretches,
    rows_matrix,
    unit,
)
from emojigraph.storage.folder import State
from emojigraph.text import grams
from emojigraph.text.grams import Grams, Index
from emojigraph.text.terms import Terms

_IN_CACHE = 800  # posts


@dataclass(frozen=True, eq=False)
class Quantized:
    """Rows of bytes with a scale each: a quarter of the size, at an error of under 1% of a row's length."""

    values: Ints
    scales: Floats

    @classmethod
    def of(cls, vectors: Floats) -> "Quantized":
        scales = (np.abs(vectors).max(1, initial=1e-12) / 127).astype(np.float32)
        return cls(np.rint(vectors / scales[:, None]).astype(np.int8), scales)

    @cached_property
    def floats(self) -> Floats:
        return self.values * self.scales[:, None]

    def take(self, rows: "Ints | list[int]") -> Floats:
        return self.values.take(rows, 0) * self.scales.take(rows)[:, None]

    def state(self) -> State:
        return State({}, {"values": self.values, "scales": self.scales})

    @classmethod
    def restore(cls, state: State) -> "Quantized":
        return cls(**state.arrays)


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

    def __init__(self, *parts: tuple[sparse.csr_array, Floats]) -> None:
        self._parts = parts

    def _stretches(self) -> Iterator[Floats]:
        tables = [table for _, table in self._parts]
        for counts in zip(*(row_stretches(counts, _IN_CACHE) for counts, _ in self._parts), strict=True):
            yield reduce(iadd, map(matmul, counts, tables))

    def dense(self) -> Floats:
        return np.concatenate(list(map(unit, self._stretches())))

    def __matmul__(self, weights: Floats) -> Floats:
        """`dense() @ weights`, in a third of the time, since the sums never leave the processor's cache."""
        return np.concatenate([product(sums, weights) / norms(sums) for sums in self._stretches()])


@dataclass(frozen=True, eq=False)
class TextVectors:
    index: Index
    table: Quantized

    @property
    def width(self) -> int:
        return int(self.table.values.shape[1])

    def encode(self, terms: Terms) -> Floats:
        """A unit vector for each post's text, emojis aside; zeros if none of it is known."""
        return self.sums(terms).dense()

    def sums(self, terms: Terms) -> Sums:
        text = terms.without_emojis
        parts, table = self._rows(*grams.word_parts(terms))
        # Each distinct term is summed once, and most of them have no row at all.
        known = (lengths := lengths_of(parts.indptr)) > 0
        by_term = (
            rows_matrix(parts.data, parts.indices, offsets_of(lengths[known]).astype(parts.indices.dtype), len(table))
            @ table
        )
        columns = np.where(known, known.cumsum(dtype=np.int32) - 1, len(by_term)).take(text.ids)
        pairs = self._rows(grams.runs(text.hashes.take(text.ids), text.offsets, 2), text.offsets)
        return Sums((count_matrix(columns, text.offsets, len(by_term)), by_term), pairs)

    def _rows(self, keys: Ints, offsets: Ints) -> tuple[sparse.csr_array, Floats]:
        bags = count_matrix(self.index.find(keys), offsets, len(self.index))
        if len(bags.indices) > len(self.index) // 8:
            return bags, self.table.floats
        # A few posts do not repay unpacking the whole table.
        own = np.arange(len(bags.data), dtype=np.int32)
        return rows_matrix(bags.data, own, bags.indptr, len(own)), self.table.take(bags.indices)

    def state(self) -> State:
        return State({}, {"keys": self.index.keys}).with_part("table", self.table.state())

    @classmethod
    def restore(cls, state: State) -> "TextVectors":
        return cls(Index(state.arrays["keys"]), Quantized.restore(state.part("table")))
