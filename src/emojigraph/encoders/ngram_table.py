"""A table of hashed words, word pairs and Chinese characters that gives any text a vector."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from emojigraph.encoders.quantized import Quantized
from emojigraph.numeric import Flags, Floats, Ints
from emojigraph.numeric.compiled import compiled, inlined
from emojigraph.numeric.dense import normalise
from emojigraph.numeric.ragged import gather
from emojigraph.storage.state import Saved
from emojigraph.text import grams
from emojigraph.text.grams import Grams, Index, mix
from emojigraph.text.terms import WORD, Terms

_GATHERED = 256  # rows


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


@dataclass(frozen=True, eq=False)
class NgramTable(Saved):
    index: Index
    table: Quantized

    @property
    def width(self) -> int:
        return int(self.table.values.shape[1])

    def encode(self, terms: Terms) -> Floats:
        """A unit vector for each post's text, emojis aside; zeros if none of it is known."""
        (keys, spans), table = grams.word_parts(terms), self.table
        by_term = terms.kinds, terms.hashes, self.index.find(keys), spans
        return text_vectors(terms.ids, terms.offsets, *by_term, self.index.lookup, table.values, table.scales)

    def knows(self, keys: Ints) -> Flags:
        return self.index.find(keys) < len(self.index)

    def extended_to(self, keys: Ints) -> Index:
        """An index of its own keys and some more."""
        return Index(np.union1d(self.index.keys, keys))

    def vectors_of(self, keys: Ints) -> Floats:
        """Each key's row, or zeros."""
        return self.table.floats.take(self.index.find(keys), 0, mode="clip") * self.knows(keys)[:, None]


@compiled(cost=100)
def text_vectors(
    ids: Ints,
    offsets: Ints,
    kinds: Ints,
    hashes: Ints,
    parts: Ints,
    spans: Ints,
    lookup: Ints,
    table: Ints,
    scales: Floats,
) -> Floats:
    """The rows of the keys that `bags_of` lists, summed. `parts` are the rows of the terms' own keys."""
    own = ids[offsets[0] : offsets[-1]]
    keys, before = np.zeros(len(own), np.uint32), 0
    for i in range(len(own)):
        keys[i] = mix(hashes[own[before]], hashes[own[i]])
        before = i if kinds[own[i]] >= WORD else before
    pairs, vectors = grams.places(keys, lookup), np.zeros((len(offsets) - 1, table.shape[1]), np.float32)
    rows = np.empty(_GATHERED, np.int64)  # they are found first, so that the waits for their memory overlap
    for post in range(len(vectors)):
        count, has_pair = 0, 0
        for place in range(offsets[post], offsets[post + 1]):
            term = ids[place]
            for i in range(spans[term] - has_pair, spans[term + 1] if kinds[term] >= WORD else -1):
                rows[count] = parts[i] if i >= spans[term] else pairs[place - offsets[0]]
                count += rows[count] < len(table)
                if count == _GATHERED:
                    count = _add_rows(vectors, post, rows, count, table, scales)
            has_pair |= int(kinds[term] >= WORD)
        _add_rows(vectors, post, rows, count, table, scales)
        normalise(vectors[post])
    return vectors


@inlined
def _add_rows(vectors: Floats, post: int, rows: Ints, count: int, table: Ints, scales: Floats) -> int:
    for i in range(count):
        row = rows[i]
        scale = scales[row]
        for k in range(table.shape[1]):
            vectors[post, k] += np.float32(table[row, k]) * scale
    return 0
