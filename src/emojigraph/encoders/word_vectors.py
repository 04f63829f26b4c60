"""word2vec and fastText vectors: skip-gram with negative sampling, kept under hashes."""

import math
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from emojigraph.encoders.quantized import Quantized
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.compiled import compiled
from emojigraph.numeric.dense import dot, unit
from emojigraph.numeric.hashing import stirred
from emojigraph.numeric.ragged import lengths_of, offsets_of
from emojigraph.numeric.sparse_rows import SparseRows
from emojigraph.storage.state import Saved
from emojigraph.text.grams import Index
from emojigraph.text.terms import Terms

_WIDTH, _WINDOW, _NEGATIVES, _RATE, _SUBSAMPLING = 100, 5, 5, 0.025, 1e-3  # word2vec's usual settings
_BUCKETS, _SHORTEST_RUN, _LONGEST_RUN = 30_000, 3, 6
_WORDS_READ, _EPOCHS = 3_000_000, (3, 30)  # a small corpus is read more often
_LONGEST_WORD = 40
_NOISE = 1 << 18


@dataclass(frozen=True, eq=False)
class WordVectors(Saved):
    index: Index
    table: Quantized
    """A row for each key of the index, one of zeros, and then any of fastText's buckets."""

    @classmethod
    def train(cls, terms: Terms, seed: int, subwords: bool = False) -> "WordVectors":
        """On one thread, since threads would make the result differ from run to run."""
        random, uses = np.random.default_rng(seed), np.bincount(terms.ids, minlength=len(terms.names))
        common = np.flatnonzero((uses > 1) & (terms.hashes > 0))
        keys, firsts = np.unique(terms.hashes[common], return_index=True)
        index, buckets = Index(keys), _BUCKETS * subwords
        words = index.find(terms.hashes)
        known = terms.keep(words[terms.ids] < len(index))
        shares = np.bincount(words[known.ids], minlength=len(index)) / max(len(known.ids), 1)
        runs = [_buckets_of(terms.names[i], buckets) if subwords else [] for i in common[firsts]]
        parts = _rows(
            [[word, *(len(index) + run for run in own)] for word, own in enumerate(runs)], len(index) + buckets
        )
        inputs = random.uniform(-1 / _WIDTH, 1 / _WIDTH, (parts.width, _WIDTH)).astype(np.float32)
        outputs = np.zeros((len(index), _WIDTH), np.float32)
        epochs = int(np.clip(_WORDS_READ // max(len(terms.ids), 1), *_EPOCHS)) * bool(len(index))
        for epoch in range(epochs):
            share = shares[words[known.ids]]
            read = known.keep(random.random(len(share)) < np.sqrt(_SUBSAMPLING / share) + _SUBSAMPLING / share)
            rates = (_RATE * (1 - (epoch + np.linspace(0, 1, len(read.ids))) / epochs)).astype(np.float32)
            noise = random.permutation(np.arange(len(index)).repeat(random.multinomial(_NOISE, _smoothed(shares))))
            arrays = parts.columns, parts.offsets, noise, inputs, outputs, random.integers(2**63, dtype=np.uint64)
            _skip_gram(words[read.ids], read.offsets, rates, *arrays)
        vectors = parts @ inputs / lengths_of(parts.offsets)[:, None].astype(np.float32)
        return cls(index, Quantized.of(np.vstack([vectors, np.zeros((1, _WIDTH), np.float32), inputs[len(index) :]])))

    def of(self, terms: Terms) -> Floats:
        """A unit vector for each distinct term, or zeros. fastText builds an unseen word's from its letters."""
        rows, first_bucket = self.index.find(terms.hashes), len(self.index) + 1
        vectors = self.table.floats[rows]
        if len(buckets := self.table.floats[first_bucket:]):
            unseen = np.flatnonzero(rows == len(self.index))
            vectors[unseen] = _rows([_buckets_of(terms.names[i], len(buckets)) for i in unseen], len(buckets)) @ buckets
        return unit(vectors)


def _smoothed(shares: Floats) -> Floats:
    return shares**0.75 / (shares**0.75).sum()


def _rows(rows: list[list[int]], width: int) -> SparseRows:
    return SparseRows.counting(
        np.fromiter(chain.from_iterable(rows), np.int32), offsets_of(list(map(len, rows))), width
    )


def _buckets_of(word: str, buckets: int) -> list[int]:
    """Of each run of its characters, by fastText's hash: FNV-1a over signed bytes. Saved models depend on it."""
    marked, found = f"<{word[:_LONGEST_WORD]}>", []
    for start in range(len(marked)):
        key = 0x811C9DC5
        for length, character in enumerate(marked[start : start + _LONGEST_RUN], 1):
            for byte in memoryview(character.encode()).cast("b"):
                key = (key ^ byte) * 0x01000193 & 0xFFFFFFFF
            found += [key % buckets] * (length >= _SHORTEST_RUN)
    return found


@compiled(cost=2000)
def _skip_gram(
    words: Ints, posts: Ints, rates: Floats, parts: Ints, spans: Ints, noise: Ints, inputs: Floats, outputs: Floats,
    key: Any,
) -> None:  # fmt: skip
    """One pass. The mean of a word's `parts` of the inputs learns to tell its neighbours' outputs from the noise's."""
    mean, change = np.empty(_WIDTH, np.float32), np.empty(_WIDTH, np.float32)
    for post in range(len(posts) - 1):
        for place in range(posts[post], posts[post + 1]):
            own, mean[:], change[:] = parts[spans[words[place]] : spans[words[place] + 1]], 0, 0
            for row in own:
                for k in range(_WIDTH):
                    mean[k] += inputs[row, k] / np.float32(len(own))
            key = stirred(key, place)
            reach = 1 + np.int64(key % np.uint64(_WINDOW))
            for near in range(max(place - reach, posts[post]), min(place + reach + 1, posts[post + 1])):
                for draw in range(_NEGATIVES + 1 if near != place else 0):
                    key = stirred(key, draw)
                    target = noise[key % np.uint64(_NOISE)] if draw else words[near]
                    chance = (1 + math.tanh(dot(mean, outputs[target]) / 2)) / 2
                    step = np.float32(rates[place] * ((not draw) - chance))
                    for k in range(_WIDTH):
                        change[k] += step * outputs[target, k]
                        outputs[target, k] += step * mean[k]
            for row in own:
                for k in range(_WIDTH):
                    inputs[row, k] += change[k]
