"""A table of hashed words, word pairs and Chinese characters that gives any text a vector."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from emojigraph.arrays import Floats, Ints, count_matrix, gather, rows_matrix, unit
from emojigraph.storage.folder import State
from emojigraph.text import grams
from emojigraph.text.grams import Index
from emojigraph.text.terms import Terms

_FEW_KEYS = 2000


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


def bags_of(text: Terms) -> Bags:
    """For each term of each post: the pair that it starts, itself, and its Chinese characters."""
    parts, part_offsets = grams.word_parts(text)
    # Leave a slot for the pair in front of each term's parts.
    positions, starts = gather(part_offsets + np.arange(len(part_offsets)), text.ids)
    keys = np.insert(parts, part_offsets[:-1], 0)[positions]
    keys[starts[:-1]] = grams.runs(text.hashes[text.ids], text.offsets, 2)
    first = text.ids.repeat(np.diff(starts))
    second = first.copy()
    second[starts[:-2]] = text.ids[1:]
    return Bags(keys, starts[text.offsets], first, second)


@dataclass(frozen=True, eq=False)
class TextVectors:
    index: Index
    table: Quantized

    @property
    def width(self) -> int:
        return int(self.table.values.shape[1])

    def encode(self, terms: Terms) -> Floats:
        """A unit vector for each post's text, emojis aside; zeros if none of it is known."""
        text = terms.without_emojis
        parts, pairs = grams.word_parts(text), grams.runs(text.hashes[text.ids], text.offsets, 2)
        words = text.counts @ self._sums(*parts)
        return unit(words + self._sums(pairs, text.offsets))

    def _sums(self, keys: Ints, offsets: Ints) -> Floats:
        bags = count_matrix(self.index.find(keys), offsets, len(self.index))
        if len(keys) > _FEW_KEYS:
            return bags @ self.table.floats
        # A few posts do not repay unpacking the whole table.
        return rows_matrix(
            bags.data, np.arange(len(bags.data), dtype=np.int32), bags.indptr, len(bags.data)
        ) @ self.table.take(bags.indices)

    def state(self) -> State:
        return State({}, {"keys": self.index.keys}).with_part("table", self.table.state())

    @classmethod
    def restore(cls, state: State) -> "TextVectors":
        return cls(Index(state.arrays["keys"]), Quantized.restore(state.part("table")))
